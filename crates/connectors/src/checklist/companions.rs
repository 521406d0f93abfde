//! The handoff log and the backlog that lie beside a checklist.

use crossing_model::{Handoff, list};

use super::item::lines;
use super::json::{self, Json, Loose};
use super::{BACKLOG, Files, LOG, NOTES};

/// As many as Flywheel keeps before it rotates them out.
const MAX_ENTRIES: usize = 50;
const MAX_ENTRY_CHARS: usize = 1500;
const MAX_NOTES_CHARS: usize = 6000;
/// What of an entry can help the next maker.
const TOLD: [&str; 8] = [
    "timestamp",
    "feature_id",
    "feature_title",
    "status",
    "notes",
    "changes",
    "fix_items",
    "user_verification",
];

pub fn handoff(files: &Files, warnings: &mut Vec<String>) -> Vec<Handoff> {
    let records = records(files, LOG, warnings);
    let entry = |record: &Json| {
        let told =
            TOLD.iter().filter_map(|name| Some(format!("{name}: {}", lines(record.get(name)?).join("; "))));
        let text: String = told.collect::<Vec<_>>().join("\n").chars().take(MAX_ENTRY_CHARS).collect();
        (!text.is_empty())
            .then(|| Handoff { key: record.first_text(&["feature_id"]).map(str::to_owned), text })
    };
    let ends = NOTES.iter().filter_map(|name| {
        let text = files.get(*name)?.trim();
        let start = text.char_indices().rev().take(MAX_NOTES_CHARS).last()?.0;
        Some(Handoff { key: None, text: text[start..].to_owned() })
    });
    records[records.len().saturating_sub(MAX_ENTRIES)..].iter().filter_map(entry).chain(ends).collect()
}

pub fn ideas(files: &Files, warnings: &mut Vec<String>) -> Vec<String> {
    let text =
        |record: &Json| record.first_text(&["text", "idea", "title", "description"]).map(str::to_owned);
    records(files, BACKLOG, warnings).iter().filter_map(text).collect()
}

/// A damaged line costs only itself.
pub fn records(files: &Files, name: &str, warnings: &mut Vec<String>) -> Vec<Json> {
    let (mut records, mut damaged) = (Vec::new(), Vec::new());
    for line in each_record(files.get(name).map_or("", String::as_str)) {
        match line {
            Ok(record) => records.push(record),
            Err(number) => damaged.push(number),
        }
    }
    if !damaged.is_empty() {
        warnings
            .push(format!("{name} is read without what is not a JSON object, at line {}.", list(&damaged)));
    }
    records
}

/// Or the number of a line that is none.
pub fn each_record(text: &str) -> impl Iterator<Item = Result<Json, usize>> {
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| {
        json::read("", line).ok().filter(|it| matches!(it, Json::Object(_))).ok_or(number)
    })
}
