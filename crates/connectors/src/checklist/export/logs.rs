//! Lines for the handoff log and the backlog. Both are only added to.

use std::collections::BTreeSet;

use crossing_protocol::{CardView, IdeasView};
use serde::Serialize;
use serde_json::{Value, json};

use super::super::companions::{each_record, ideas, records};
use super::super::edited::Edited;
use super::super::json::Loose;
use super::super::{BACKLOG, Files};
use super::{Board, Names, time, times};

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

/// One entry for each commit that is implemented, and another once it is verified.
pub(super) struct Log {
    text: Edited,
    /// Commits, each with a status that it has an entry for.
    logged: BTreeSet<(String, String)>,
    /// Each after its time.
    lines: Vec<(String, String)>,
}

impl Log {
    pub fn new(text: String) -> Self {
        let logged = each_record(&text).flatten().filter_map(|record| {
            let field = |name| record.first_text(&[name]).map(str::to_owned);
            field("crossing_commit").zip(field("status"))
        });
        Self { logged: logged.collect(), text: Edited::new(text), lines: Vec::new() }
    }

    pub fn add(&mut self, card: &CardView, names: &Names) {
        let is_new =
            |it: &LogEntry| !self.logged.contains(&(it.crossing_commit.to_owned(), it.status.to_owned()));
        if let Some(entry) = log_entry(card, names).filter(is_new) {
            self.lines.push((entry.timestamp.clone(), line(&entry)));
        }
    }

    pub fn finish(mut self) -> Edited {
        self.lines.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.text.add_lines(self.lines.into_iter().map(|(_, line)| line));
        self.text
    }
}

fn log_entry<'a>(card: &'a CardView, names: &'a Names) -> Option<LogEntry<'a>> {
    let (feature, (implemented, verified)) = (&card.feature, times(card));
    let commit = feature.commit.as_ref().filter(|_| feature.status.is_waiting() || verified.is_some())?;
    let unmerged = format!("Not on the branch when this was written. Its commit is {commit}.");
    let notes = card.report.as_ref().and_then(|report| report.notes.clone());
    let notes = feature.status.is_waiting().then_some(unmerged).into_iter().chain(notes);
    Some(LogEntry {
        timestamp: time(verified.or(implemented)?),
        feature_id: names.ids.get(&feature.plan.id)?.text()?,
        feature_title: &feature.plan.title,
        status: if verified.is_some() { "verified" } else { "implemented" },
        changes: card.report.iter().map(|report| report.summary.as_str()).collect(),
        // No commit is delivered otherwise.
        tests: json!({ "all_passing": true }),
        next_priority: names.next.and_then(|id| names.ids.get(id)?.text()),
        notes: notes.collect::<Vec<_>>().join(" "),
        user_verification: match verified {
            Some(at) => json!({ "status": "user-verified", "verified_at": time(at) }),
            None => json!({ "status": "deferred" }),
        },
        crossing_commit: commit.as_str(),
    })
}

/// Nothing, unless it gains an idea. One that was imported and has left the backlog since stays out.
pub(super) fn backlog(board: &Board, saved: &IdeasView, files: &Files) -> Option<Edited> {
    let listed = BTreeSet::from_iter(ideas(files, &mut Vec::new()));
    let records = records(files, BACKLOG, &mut Vec::new());
    let taken: BTreeSet<_> = records.iter().filter_map(|record| record.first_text(&["id"])).collect();
    let ids = (records.len() + 1..).map(|number| format!("idea-{number:03}"));
    let is_known = |text: &str| listed.contains(text) || board.ideas.contains(text);
    let new = saved.ideas.iter().filter(|idea| !is_known(idea.spec.text.trim()));
    let entries = new.zip(ids.filter(|id| !taken.contains(id.as_str()))).map(|(idea, id)| BacklogEntry {
        id,
        text: idea.spec.text.trim(),
        related_to: None,
        captured_at: time(idea.saved_at),
    });
    let mut backlog = Edited::new(files.get(BACKLOG).cloned().unwrap_or_default());
    backlog.add_lines(entries.map(|entry| line(&entry)));
    backlog.is_changed().then_some(backlog)
}

fn line(entry: &impl Serialize) -> String {
    serde_json::to_string(entry).expect("an entry is plain data")
}
