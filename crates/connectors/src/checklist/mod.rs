//! Checklists that other tools keep: Flywheel's files, `feature_list.json` and `prd.json`. Text in, text out.
//!
//! Invariant: an export edits the text that is there, so what Crossing does not understand stays as it was.

mod companions;
mod document;
mod edited;
mod export;
mod item;
mod json;
mod nodes;
mod profile;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crossing_model::{Checklist, Code, Problem};

use self::document::Document;
pub use self::edited::Edited;
pub use self::export::{Board, Export, Exported};

pub const FOLDER: &str = ".flywheel";
pub const CHECKLIST: &str = "feature-checklist.json";
/// It is there while one of Flywheel's sessions runs.
pub const RELAY_STEP: &str = ".relay-step";
/// What a checklist is called, in the order in which a folder is searched.
pub const NAMES: [&str; 4] = [CHECKLIST, ".flywheel/feature-checklist.json", "feature_list.json", "prd.json"];

const LOG: &str = "claude-progress.jsonl";
const BACKLOG: &str = "backlog.jsonl";
const CONFIG: &str = "flywheel-config.json";
const INIT: &str = "init.sh";
pub const FLYWHEEL_FILES: [&str; 7] =
    [CHECKLIST, LOG, BACKLOG, CONFIG, "claude-progress-archive.jsonl", INIT, "init.ps1"];
/// The handoff logs of the other kinds, which are prose.
const NOTES: [&str; 2] = ["claude-progress.txt", "progress.txt"];

const MAX_BYTES: usize = 1 << 20;

/// Texts by file name.
pub type Files = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Reading {
    pub checklist: Checklist,
    /// What was left out, or guessed.
    pub warnings: Vec<String>,
}

/// `beside` gives the text of a file in the same folder.
pub fn read(
    name: &str,
    text: &str,
    mut beside: impl FnMut(&str) -> Option<String>,
) -> Result<Reading, Problem> {
    if text.len() > MAX_BYTES {
        let message = format!(
            "{name} has {} KiB, and the limit is {} KiB.",
            text.len().div_ceil(1024),
            MAX_BYTES >> 10
        );
        return Err(Problem::new(Code::TooLarge, message).hint("Split it into several files."));
    }
    let mut document = Document::parse(name, text)?;
    if document.entries.is_empty() {
        return Err(Problem::new(Code::Invalid, format!("{name} has no list of items.")).hint(
            "A checklist is a list of objects with titles, by itself or under \"features\", \"userStories\" or \"tasks\".",
        ));
    }
    let mut warnings = std::mem::take(&mut document.warnings);
    let names: &[&str] = if document.is_flywheel { &FLYWHEEL_FILES[1..] } else { &NOTES };
    let mut files: Files = names.iter().filter_map(|&name| Some((name.to_owned(), beside(name)?))).collect();
    let (title, about) = document.heading(text);
    let mut items: Vec<_> =
        document.entries.iter().map(|it| it.entry(&text[it.range.clone()]).item).collect();
    let profile = files.get(CONFIG).and_then(|text| profile::apply(text, &mut items, &mut warnings));
    let handoff = companions::handoff(&files, &mut warnings);
    let ideas = companions::ideas(&files, &mut warnings);
    // Only their ends are used, and no export writes them.
    files.retain(|name, _| !NOTES.contains(&name.as_str()));
    files.insert(name.to_owned(), text.to_owned());
    let checklist = Checklist { name: name.to_owned(), title, about, items, handoff, ideas, profile, files };
    Ok(Reading { checklist, warnings })
}
