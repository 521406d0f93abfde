//! `import` and `export`.

use std::fs::{File, Permissions};
use std::io::{BufRead as _, BufReader, BufWriter, Write as _};
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};

use clap::Args;
use crossing_connectors::checklist::{
    self, Board, Edited, FLYWHEEL_FILES, FOLDER, Files, NAMES, RELAY_STEP, Reading,
};
use crossing_model::{CONFIG_FILE, Code, Problem, Status, list};
use crossing_protocol::ProjectCommand;
use futures_util::TryStreamExt as _;
use serde_json::json;

use crate::args::Format;
use crate::draw::{self, count};
use crate::project::{Project, all_goals};
use crate::terminal::{self, Page, Tone, line};
use crate::{cannot, input};

#[derive(Args)]
pub struct Import {
    /// Flywheel's feature-checklist.json or its folder, a feature_list.json or a prd.json
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Give every change every review layer, whatever Flywheel's profile says
    #[arg(long)]
    all_reviews: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Export {
    /// Where to write. By default .flywheel, at the root of the project
    folder: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

/// The checklists that a folder holds.
pub fn find(folder: &Path) -> Vec<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).filter(|path| path.is_file()).collect()
}

pub fn read(path: &Path) -> Result<Reading, Problem> {
    let (folder, mut unread) = (path.parent().unwrap_or(path), Vec::new());
    let name =
        path.file_name().filter(|_| path != "-").map_or("standard input".into(), |it| it.to_string_lossy());
    let beside = |name: &str| {
        let path = Some(folder.join(name)).filter(|it| path != "-" && it.is_file())?;
        input::text(&path).inspect_err(|problem| unread.push(format!("{problem} It is left out."))).ok()
    };
    let mut reading = checklist::read(&name, &input::text(path)?, beside)?;
    reading.warnings.extend(unread.into_iter().chain(relay_in(folder)));
    Ok(reading)
}

fn relay_in(folder: &Path) -> Option<String> {
    let step = folder.join(RELAY_STEP);
    step.exists()
        .then(|| format!("Flywheel may be at work on the same items, since {} exists.", step.display()))
}

fn warn(warnings: Vec<String>) {
    for warning in warnings {
        terminal::complain("Warning", Tone::Warn, &Problem::new(Code::Invalid, warning));
    }
}

pub async fn import(Import { mut path, all_reviews, format }: Import) -> Result<(), Problem> {
    if path.is_dir() {
        path = find(&path).into_iter().next().ok_or_else(|| {
            Problem::new(Code::NotFound, format!("{} holds no checklist.", path.display()))
                .hint(format!("Name the file. In a folder, these are looked for: {}.", list(&NAMES)))
        })?;
    }
    let Reading { checklist, warnings } =
        read(&path).map_err(|it| Problem { message: format!("{it}\nNothing was imported."), ..it })?;
    let project = Project::here_or_new().await?;
    let (name, items, ideas) =
        (checklist.name.clone(), checklist.items.len(), project.ideas().await?.ideas.len());
    let reply = project.send(ProjectCommand::Import { checklist: Box::new(checklist), all_reviews }).await?;
    warn(warnings);
    let goal = project.goals(reply.goals).await?.pop();
    if format.json {
        return terminal::print_json(&goal);
    }
    let mut page = goal.as_ref().map_or_else(Page::default, super::start::plan_and_next);
    page.gap();
    page.push(line().plain(match &goal {
        Some(view) => draw::checklist::outcome(&name, view),
        None => format!("The project already has every item of {name} ({items}), so no goal was added."),
    }));
    let ideas = project.ideas().await?.ideas.len().saturating_sub(ideas);
    if ideas > 0 {
        page.push(
            line().plain(format!(
                "Its backlog gave {}. `crossing idea` lists them.",
                count(ideas as u64, "idea")
            )),
        );
    }
    terminal::print(page)
}

pub async fn export(Export { folder, format }: Export) -> Result<(), Problem> {
    let project = Project::here().await?;
    let view = project.view().await?;
    let root = PathBuf::from(&view.entry.path);
    let folder = folder.unwrap_or_else(|| root.join(FOLDER));
    let unwritten = |it: Problem| Problem { message: format!("{it}\nNothing was written."), ..it };
    let present = FLYWHEEL_FILES.iter().filter(|name| folder.join(name).exists());
    let present = present.map(|&name| Ok((name.to_owned(), input::exported(&folder.join(name))?)));
    let present = present.collect::<Result<Files, Problem>>().map_err(unwritten)?;
    let (ideas, config) = (project.ideas().await?, input::config(&root.join(CONFIG_FILE))?);

    let (mut board, mut goals) = (Board::default(), project.each_goal(all_goals(&view)));
    while let Some(goal) = goals.try_next().await? {
        let mut files = Files::new();
        for (name, blob) in goal.checklist.iter().flat_map(|imported| &imported.files) {
            files.insert(
                name.clone(),
                String::from_utf8_lossy(&project.connection.blob(blob).await?).into_owned(),
            );
        }
        board.add(goal, files).map_err(unwritten)?;
    }
    let features = || board.features().iter();
    let mut export = checklist::Export::begin(&board, present).map_err(unwritten)?;
    let mut cards = project.each_card(features().filter(|it| it.commit.is_some()).map(|it| &it.plan.id));
    for feature in features() {
        let card = if feature.commit.is_some() { cards.try_next().await? } else { None };
        export.add(feature, card.as_ref());
    }
    let mut exported = export.finish(&ideas, &config);

    for (name, text) in &exported.files {
        let path = folder.join(name);
        write(&path, text).map_err(cannot(format!("write {}", path.display())))?;
    }
    let unmerged: Vec<_> = features().filter(|it| it.status.is_waiting()).map(|it| &it.plan.id).collect();
    if !unmerged.is_empty() {
        exported
            .warnings
            .push(format!("Flywheel will not find the work of {} until it is merged.", list(&unmerged)));
    }
    if features().any(|it| it.status == Status::InProgress) {
        exported
            .warnings
            .push("Agents are still at work here. Run `crossing stop` before Flywheel goes on.".to_owned());
    }
    warn(exported.warnings.into_iter().chain(relay_in(&folder)).collect());
    let written: Vec<_> = exported.files.keys().collect();
    if format.json {
        let folder = folder.to_string_lossy();
        return terminal::print_json(
            &json!({ "folder": folder, "items": exported.items, "written": written }),
        );
    }
    let (folder, items) = (folder.display(), count(exported.items as u64, "item"));
    terminal::print(line().plain(match &written[..] {
        [] => format!("{folder} is up to date, with {items}."),
        names => format!("Wrote {} in {folder}, which has {items}.", list(names)),
    }))
}

/// Whole or not at all. A file that is there keeps its mode and its line ends, and a link its target.
fn write(path: &Path, text: &Edited) -> std::io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().expect("a file lies in a folder");
    std::fs::create_dir_all(folder)?;
    let has_crlf = File::open(&path).is_ok_and(|old| {
        BufReader::new(old).split(b'\n').map_while(Result::ok).any(|line| line.ends_with(b"\r"))
    });
    let mode = if text.pieces().next().is_some_and(|it| it.starts_with("#!")) { 0o777 } else { 0o666 };
    let file = tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    let mut out = BufWriter::new(file);
    for piece in text.pieces() {
        if has_crlf {
            out.write_all(piece.replace('\n', "\r\n").as_bytes())
        } else {
            out.write_all(piece.as_bytes())
        }?;
    }
    let file = out.into_inner()?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}
