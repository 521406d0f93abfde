//! Lines for the handoff log and the backlog. Both are only added to.

use std::collections::BTreeSet;

use crossing_model::Status;
use serde::Serialize;
use serde_json::{Value, json};

use super::super::companions::{ideas, records};
use super::super::json::Loose;
use super::super::{BACKLOG, Files, LOG};
use super::{Board, Export, time, times};

#[derive(Serialize)]
struct LogEntry<'a> {
    timestamp: String,
    feature_id: &'a str,
    feature_title: &'a str,
    status: &'a str,
    changes: Vec<&'a str>,
    tests: Value,
    next_priority: Option<&'a str>,
    notes: String,
    user_verification: Value,
    crossing_commit: &'a str,
}

#[derive(Serialize)]
struct BacklogEntry<'a> {
    id: String,
    text: &'a str,
    related_to: Option<&'a str>,
    captured_at: String,
}

impl Export<'_> {
    /// One entry for each commit that is implemented, and another once it is verified.
    pub(super) fn log(&self, files: &Files) -> String {
        let logged = records(files, LOG, &mut Vec::new());
        let open = self.features.iter().filter(|it| it.status.needs_agent());
        let next = open.min_by_key(|it| (it.status != Status::NeedsFix, it.plan.priority));
        let next_priority = next.and_then(|it| self.ids.get(&it.plan.id)?.text());
        let entries = self.board.cards.iter().filter_map(|card| {
            let (feature, (implemented, verified)) = (&card.feature, times(card));
            let commit =
                feature.commit.as_ref().filter(|_| feature.status.is_waiting() || verified.is_some())?;
            let unmerged = format!("Not on the branch when this was written. Its commit is {commit}.");
            let notes = card.report.as_ref().and_then(|report| report.notes.clone());
            let notes = feature.status.is_waiting().then_some(unmerged).into_iter().chain(notes);
            Some(LogEntry {
                timestamp: time(verified.or(implemented)?),
                feature_id: self.ids.get(&feature.plan.id)?.text()?,
                feature_title: &feature.plan.title,
                status: if verified.is_some() { "verified" } else { "implemented" },
                changes: card.report.iter().map(|report| report.summary.as_str()).collect(),
                // No commit is delivered otherwise.
                tests: json!({ "all_passing": true }),
                next_priority,
                notes: notes.collect::<Vec<_>>().join(" "),
                user_verification: match verified {
                    Some(at) => json!({ "status": "user-verified", "verified_at": time(at) }),
                    None => json!({ "status": "deferred" }),
                },
                crossing_commit: commit.as_str(),
            })
        });
        let logged: BTreeSet<_> = logged
            .iter()
            .filter_map(|it| it.first_text(&["crossing_commit"]).zip(it.first_text(&["status"])))
            .collect();
        let mut entries: Vec<_> =
            entries.filter(|it| !logged.contains(&(it.crossing_commit, it.status))).collect();
        entries.sort_by(|a, b| a.timestamp.cmp(&b.timestamp));
        appended(files.get(LOG), entries)
    }
}

/// An idea that was imported and has left the backlog since stays out.
pub(super) fn backlog(board: &Board, files: &Files) -> String {
    let backlogs = board.sources.values().chain([files]);
    let known: Vec<_> = backlogs.flat_map(|files| ideas(files, &mut Vec::new())).collect();
    let records = records(files, BACKLOG, &mut Vec::new());
    let taken: BTreeSet<_> = records.iter().filter_map(|record| record.first_text(&["id"])).collect();
    let ids = (records.len() + 1..).map(|number| format!("idea-{number:03}"));
    let new = board.ideas.ideas.iter().filter(|idea| known.iter().all(|text| text != idea.spec.text.trim()));
    let entries = new.zip(ids.filter(|id| !taken.contains(id.as_str()))).map(|(idea, id)| BacklogEntry {
        id,
        text: idea.spec.text.trim(),
        related_to: None,
        captured_at: time(idea.saved_at),
    });
    appended(files.get(BACKLOG), entries)
}

fn appended(text: Option<&String>, entries: impl IntoIterator<Item = impl Serialize>) -> String {
    let mut text = text.cloned().unwrap_or_default();
    for entry in entries {
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text += &(serde_json::to_string(&entry).expect("an entry is plain data") + "\n");
    }
    text
}
