//! `start` and `go`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use crossing_model::{Code, FeatureId, Halt, MAX_PICTURES, Picture, Problem, Spec, Stage};
use crossing_protocol::{GoalSummary, GoalView, ProjectCommand, Reply};

use super::plan::Seen;
use crate::args::Format;
use crate::draw::{next, plan};
use crate::input;
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

#[derive(Args)]
pub struct Start {
    /// A Markdown file, or - for standard input. The local pictures that it links to go with it
    #[arg(value_name = "SPEC.md", required_unless_present_any = ["plan", "idea"], value_hint = ValueHint::FilePath)]
    pub spec: Option<PathBuf>,
    /// One more picture for the planner and the makers
    #[arg(long = "image", value_name = "FILE")]
    pub images: Vec<PathBuf>,
    /// Run this ready plan in place of a spec, or - for standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["spec", "images"])]
    pub plan: Option<PathBuf>,
    /// Make this saved idea a goal, in place of a spec
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["spec", "images", "plan"], value_parser = super::idea::number)]
    pub idea: Option<crossing_model::IdeaId>,
    /// Start only when the goal before it has finished
    #[arg(long, conflicts_with = "plan")]
    pub queue: bool,
    /// Run the plan without waiting for `crossing go`. If the planner has questions, it goes by what it assumed
    #[arg(long, short)]
    pub yes: bool,
    /// Start although the checks fail on the target branch, as in a new project
    #[arg(long)]
    pub repair: bool,
    /// Give even a small change every review layer
    #[arg(long)]
    pub all_reviews: bool,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    pub until: super::loops::Until,
}

pub async fn start(options: Start) -> Result<(), Problem> {
    let Start { spec, images, plan, idea, queue, yes, repair, all_reviews, format, until } = options;
    let file =
        plan.as_ref().or(spec.as_ref()).map(|path| input::text(path).map(|text| (path, text))).transpose()?;
    let mut project = Project::here_or_new().await?;
    warn_if_behind(&project).await?;
    if let (Some(looping), Some((path, text))) = (until.looping(), &file) {
        let spec = upload(&project, path, text.clone(), &images).await?;
        let command = ProjectCommand::StartLoop { spec, looping, repair, all_reviews, queue };
        return super::loops::start(&mut project, command, format).await;
    }
    let start =
        |spec| ProjectCommand::Start { spec, go: yes, repair, all_reviews, queue, idea, origin: None };
    let command = match file {
        Some((_, text)) if plan.is_some() => ProjectCommand::StartPlan { plan: text, repair, all_reviews },
        Some((path, text)) => start(upload(&project, path, text, &images).await?),
        None => start(super::idea::find(&project, idea.expect("clap requires one of the three")).await?.spec),
    };
    let reply = project.send(command).await?;
    for goal in planned(&mut project, &reply).await? {
        if format.json {
            terminal::print_json(&goal)?;
        }
        check_under_way(&goal.goal)?;
        if !format.json {
            terminal::print(plan_and_next(&goal))?;
        }
    }
    Ok(())
}

pub async fn go(goal: Option<Seen>, first: Option<FeatureId>, repair: bool) -> Result<(), Problem> {
    let mut project = Project::here().await?;
    let before = project.view().await?;
    let had_plan = |id| {
        before
            .goals
            .iter()
            .any(|goal| goal.id == id && matches!(goal.stage, Stage::AwaitingGo | Stage::Running))
    };
    let (goal, seen) = (goal.map(|it| it.goal), goal.and_then(|it| it.version));
    let reply = project.send(ProjectCommand::Go { goal, repair, seen, first }).await?;
    for goal in planned(&mut project, &reply).await? {
        check_under_way(&goal.goal)?;
        terminal::print(if had_plan(goal.goal.id) {
            with_next(Page::default(), &goal)
        } else {
            plan_and_next(&goal)
        })?;
    }
    Ok(())
}

async fn warn_if_behind(project: &Project) -> Result<(), Problem> {
    let crossing_protocol::BehindView { branch, remote, commits } = project.behind().await?;
    if commits > 0 {
        let lag = crate::draw::count(commits.into(), "commit");
        let message = format!("\"{branch}\" is {lag} behind {remote}, and work is built on it as it is.");
        let problem =
            Problem::new(Code::Environment, message).hint("Run `git pull` there to build on the newest.");
        terminal::complain("Warning", Tone::Warn, &problem);
    }
    Ok(())
}

/// The spec at `path`, with its pictures in the daemon's hands.
pub async fn upload(
    project: &Project,
    path: &Path,
    text: String,
    images: &[PathBuf],
) -> Result<Spec, Problem> {
    let mut linked = input::linked_pictures(&text, path.parent().unwrap_or(path));
    // A spec may name a picture that the work is to make.
    linked.retain(|(name, path)| {
        let exists = path.is_file();
        if !exists {
            let message = format!("The spec links to {name}, which does not exist, and goes without it.");
            terminal::complain("Warning", Tone::Warn, &Problem::new(Code::NotFound, message));
        }
        exists
    });
    Ok(Spec { text, pictures: upload_pictures(project, linked, images).await? })
}

/// Those that a text links to, by what it calls them, and then those that were given. Each goes once.
pub async fn upload_pictures(
    project: &Project,
    linked: Vec<(String, PathBuf)>,
    images: &[PathBuf],
) -> Result<Vec<Picture>, Problem> {
    let given = images
        .iter()
        .map(|path| (path.file_name().unwrap_or_default().to_string_lossy().into(), path.clone()));
    let mut pictures: Vec<Picture> = Vec::new();
    for (name, path) in linked.into_iter().chain(given) {
        let blob = project.connection.upload(input::picture(&path)?).await.map_err(|problem| Problem {
            message: format!("Cannot use {}. {problem}", path.display()),
            ..problem
        })?;
        if pictures.iter().all(|picture| picture.blob != blob) {
            pictures.push(Picture { name, blob });
        }
        if pictures.len() > MAX_PICTURES {
            let message = format!("There are more than {MAX_PICTURES} pictures, which is the limit.");
            return Err(Problem::new(Code::TooLarge, message).hint("Leave some out, or split the work."));
        }
    }
    Ok(pictures)
}

/// The reply's goals, once none is being checked or planned.
pub async fn planned(project: &mut Project, reply: &Reply) -> Result<Vec<GoalView>, Problem> {
    let ours = |id| reply.goals.contains(&id);
    let is_preparing = |goal: &GoalSummary| {
        goal.busy && (goal.revising || matches!(goal.stage, Stage::Checking | Stage::Planning))
    };
    project
        .follow(&reply.cursor, ours, |view| !view.goals.iter().any(|it| ours(it.id) && is_preparing(it)))
        .await?;
    project.goals(reply.goals.iter().copied()).await
}

pub fn check_under_way(goal: &GoalSummary) -> Result<(), Problem> {
    let id = goal.id;
    if let Some(problem) = next::stuck(goal) {
        return Err(problem);
    }
    let is_unplanned = matches!(goal.stage, Stage::Checking | Stage::Planning);
    if goal.stage == Stage::Discarded {
        Err(Problem::new(Code::WrongState, format!("Goal {id} was discarded.")))
    } else if is_unplanned || matches!(goal.halt, Some(Halt::Trouble { .. })) {
        let reason = goal.reason.as_deref().unwrap_or_default();
        Err(Problem::new(Code::WrongState, format!("Goal {id} is halted. {reason}"))
            .hint(format!("Run `crossing resume {id}` to go on.")))
    } else {
        Ok(())
    }
}

pub fn plan_and_next(view: &GoalView) -> Page {
    with_next(plan::plan(view), view)
}

fn with_next(mut page: Page, view: &GoalView) -> Page {
    let (goal, id) = (&view.goal, view.goal.id);
    if goal.waits_for_go {
        next::go(&mut page, goal, Some(view));
    } else if goal.stage == Stage::Queued {
        page.heading(&format!("Goal {id} is queued. {}", goal.reason.as_deref().unwrap_or_default()));
        next::steps(&mut page, [next::wait(), (format!("go {id}"), "start it now")]);
    } else if goal.halt.is_some() {
        page.heading(&format!("Goal {id} is halted."));
        next::steps(&mut page, [next::resume(Some(id))]);
    } else if goal.busy {
        page.gap();
        page.push(line().strong(format!("Goal {id} is running.")));
        next::steps(&mut page, [next::wait()]);
    }
    page
}
