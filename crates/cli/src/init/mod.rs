//! `crossing init`: registers a repository, writes its first `crossing.toml`, and says what is missing.
//!
//! Invariant: a `crossing.toml` that is there is never written to.

mod draft;
mod files;
mod stack;
#[cfg(test)]
mod tests;

use std::io::Write;

use crossing_agents::Vendor;
use crossing_git::Repository;
use crossing_model::{CONFIG_FILE, Code, Config, Problem, Role, list};
use crossing_protocol::Initialised;

use self::draft::Draft;
use self::files::Files;
use crate::args::Format;
use crate::draw::next;
use crate::home::Home;
use crate::project::{Project, current_folder};
use crate::terminal::{self, Page, Tone, align, line};
use crate::{cannot, daemon, input};

pub async fn init(moved_from: Option<String>, format: Format) -> Result<(), Problem> {
    let mut outcome = Initialised::default();
    let page = set_up(moved_from, &mut outcome).await.map_err(|problem| outcome.missing.push(problem)).ok();
    if format.json {
        terminal::print_json(&outcome)?;
    } else if let Some(page) = page {
        terminal::print(page)?;
    }
    outcome.warnings.iter().for_each(|warning| terminal::complain("Warning", Tone::Warn, warning));
    let last = outcome.missing.pop();
    outcome.missing.iter().for_each(|problem| terminal::complain("Error", Tone::Bad, problem));
    last.map_or(Ok(()), Err)
}

/// Fills in `outcome` as far as it gets.
async fn set_up(moved_from: Option<String>, outcome: &mut Initialised) -> Result<Page, Problem> {
    let repository = Repository::discover(&current_folder()?).await?;
    let path = repository.root().join(CONFIG_FILE);
    let (done, mut warnings) = match path.symlink_metadata() {
        Ok(_) => (format!("Kept {}.", path.display()), Vec::new()),
        Err(_) => write_config(&repository, &mut outcome.wrote).await?,
    };
    let config = input::config(&path)?;

    let home = Home::locate()?;
    let connection = daemon::connect(&home).await?;
    if let Some(old) = moved_from {
        let project = crate::project::named(&connection, &old).await?.id;
        let path = repository.root().display().to_string();
        connection.command(crossing_protocol::Command::MoveProject { project, path }).await?;
    }
    let (project, mut missing, probe) = tokio::join!(
        Project::register(home, connection, repository.root()),
        repository.missing(),
        daemon::probe_sandbox()
    );
    missing.extend(probe.err());
    let project = project?.view().await?;

    let mut page = Page::from(line().plain(done));
    summary(&mut page, &config, config.branch.as_ref().unwrap_or(&project.branch));
    page.gap();
    page.push(line().plain(format!("Registered {}.", project.entry.name)));
    if missing.is_empty() {
        next::steps(&mut page, [next::start()]);
    }
    warnings.extend(missing_tools(&config));
    (outcome.project, outcome.missing, outcome.warnings) = (Some(project.entry.id), missing, warnings);
    Ok(page)
}

/// Returns what it did, and what the owner should know.
async fn write_config(
    repository: &Repository,
    wrote: &mut Option<String>,
) -> Result<(String, Vec<Problem>), Problem> {
    let path = repository.root().join(CONFIG_FILE);
    let branch = repository.current_branch().await?.ok_or_else(|| {
        Problem::new(Code::WrongState, "No branch is checked out.")
            .hint("Switch to the branch that features should merge into, and run `crossing init` again.")
    })?;
    let files = Files::list(repository.root())?;
    let stacks = stack::recognise(&files);
    let agent = ["claude", "codex"].into_iter().find(|program| is_installed(program)).unwrap_or("claude");
    let text = Draft { branch: &branch, agent, stacks: &stacks }.text();
    std::fs::File::create_new(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(cannot(format!("write {}", path.display())))?;
    *wrote = Some(text);
    if stacks.iter().all(|stack| stack.checks.is_empty()) {
        let message = format!("Wrote {}, but found no command that checks this project.", path.display());
        return Err(Problem::new(Code::BadConfig, message).hint(
            "Add one that fails when the project is broken, and run `crossing init` again:\n\
             [[check]]\nname = \"test\"\nrun = \"./run-tests\"\n\
             In a new project, name the command that is to work, and start the first goal with --repair.",
        ));
    }

    let mut warnings: Vec<_> = stacks.iter().flat_map(|stack| stack.advice.clone()).collect();
    let mut absent: Vec<_> =
        stacks.iter().map(|stack| stack.program).filter(|it| !is_installed(it)).collect();
    absent.dedup();
    if !absent.is_empty() {
        warnings.push(format!("The checks need what is not on your PATH: {}.", list(&absent)));
    }
    let shared = stacks.iter().flat_map(|stack| stack.shared.iter().map(|path| stack.path(path)));
    let untracked: Vec<_> = shared.filter(|path| files.is_untracked(path)).collect();
    if !untracked.is_empty() {
        warnings.push(format!("Agents and checks see only commits. Commit {}.", list(&untracked)));
    }
    let titles: Vec<_> = stacks.iter().map(stack::Stack::title).collect();
    let warnings = warnings.into_iter().map(|warning| Problem::new(Code::Environment, warning)).collect();
    Ok((format!("Wrote {} for {}.", path.display(), list(&titles)), warnings))
}

fn summary(page: &mut Page, config: &Config, branch: &str) {
    let agent = config.agent.for_role(Role::Maker).label;
    let mut rows = vec![("Branch", branch), ("Agent", &agent)];
    rows.extend(config.workspace.setup.as_deref().map(|setup| ("Setup", setup)));
    rows.extend(config.checks.iter().map(|check| ("Check", check.run.as_str())));
    rows.extend(
        config
            .screenshots
            .iter()
            .filter_map(|step| Some(("Screenshot", step.url.as_ref().or(step.run.as_ref())?.as_str()))),
    );
    for (lead, (_, value)) in align(rows.iter().map(|(name, _)| [line().faint(name)])).into_iter().zip(&rows)
    {
        page.prose(lead, Tone::Plain, value);
    }
}

fn missing_tools(config: &Config) -> impl Iterator<Item = Problem> {
    let program = Vendor::of(config.agent.for_role(Role::Maker).kind).map(Vendor::program);
    let agent = program.filter(|program| !is_installed(program)).map(|program| {
        Problem::new(Code::Environment, format!("The agent `{program}` is not on your PATH."))
            .hint("Install it, or name another under [agent] in crossing.toml.")
    });
    let needs_browser = config.screenshots.iter().any(|step| step.url.is_some());
    agent.into_iter().chain(needs_browser.then(crossing_evidence::find_browser).and_then(Result::err))
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}
