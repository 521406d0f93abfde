//! A project's state, as the files that Flywheel goes on from. It is written one feature at a time.

mod board;
mod entries;
mod logs;
mod update;

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{Code, Config, FeatureId, Problem, Status, Timestamp};
use crossing_protocol::{CardView, FeatureView, IdeasView};

pub use self::board::Board;
use self::logs::Log;
use self::update::Update;
use super::document::{Document, Entry, Outline};
use super::edited::{Edited, End, Layout};
use super::json::Json;
use super::{BACKLOG, CHECKLIST, CONFIG, Files, INIT, LOG, profile};

const EMPTY: &str = "{\n  \"version\": 1,\n  \"features\": []\n}\n";

pub struct Exported {
    /// Those that are new or have changed.
    pub files: BTreeMap<String, Edited>,
    pub items: usize,
    /// Where both sides have changed something, and the file has won.
    pub warnings: Vec<String>,
}

pub struct Export<'a> {
    names: Names<'a>,
    checklist: Edited,
    /// Those that it has.
    entries: BTreeMap<&'a FeatureId, Outline>,
    /// Where it gains the others, if there are any.
    end: Option<End>,
    log: Log,
    /// The other files, and the names of those that the folder holds.
    files: Files,
    present: BTreeSet<String>,
    items: usize,
    warnings: Vec<String>,
}

/// What one feature's entry needs to know of the others.
struct Names<'a> {
    board: &'a Board,
    /// What the exported file calls each.
    ids: BTreeMap<&'a FeatureId, Json>,
    /// Those that hold a split item's work, and which of them are merged.
    parts: BTreeMap<&'a FeatureId, bool>,
    /// The one that Flywheel would take next.
    next: Option<&'a FeatureId>,
}

impl<'a> Export<'a> {
    /// `files` is what the folder holds. A file that it lacks starts from the latest import of Flywheel's files.
    pub fn begin(board: &'a Board, mut files: Files) -> Result<Self, Problem> {
        let present = files.keys().cloned().collect();
        for (name, text) in &board.files {
            files.entry(name.clone()).or_insert_with(|| text.clone());
        }
        let mut checklist = Edited::new(files.remove(CHECKLIST).unwrap_or_else(|| EMPTY.to_owned()));
        let document = Document::parse(CHECKLIST, checklist.original())?;
        let last = document.entries.last().filter(|_| document.ends_in_list);
        let (end, listed) = (last.map(|last| checklist.end_after(&last.range)), document.entries.len());
        let taken = document.entries.iter().filter_map(|it| it.item.listed.key.clone()).collect();

        let (mut names, mut entries) = (Names::of(board), BTreeMap::new());
        for (entry, feature) in board::pairs(document.entries, &board.features) {
            let id = entry.id.clone().unwrap_or_else(|| feature.plan.title.as_str().into());
            names.ids.insert(&feature.plan.id, id);
            entries.insert(&feature.plan.id, entry);
        }
        let mut warnings = Vec::new();
        let missing = names.name_missing(taken, &mut warnings);
        if listed + missing == 0 {
            return Err(Problem::new(Code::NotFound, "There is no feature to export.")
                .hint("Start a goal, or import a checklist."));
        }
        let end = match end {
            None if missing > 0 => Some(entries::end_of_list(&mut checklist)?),
            end => end,
        };
        let log = Log::new(files.remove(LOG).unwrap_or_default());
        Ok(Self { names, checklist, entries, end, log, files, present, items: listed + missing, warnings })
    }

    /// Takes each of the board's features in turn, with its card if it has a commit.
    pub fn add(&mut self, feature: &FeatureView, card: Option<&CardView>) {
        let (names, feature) = (&self.names, card.map_or(feature, |card| &card.feature));
        if !names.ids.contains_key(&feature.plan.id) {
            return;
        }
        let source = names.board.source(&feature.plan.id);
        let source = source.as_ref();
        let mut updated = |layout: &Layout, text: &str, entry: &Entry| {
            layout.change(text, |object| {
                Update { names, feature, card, source, entry, object }.write(&mut self.warnings);
            })
        };
        if let Some(outline) = self.entries.get(&feature.plan.id) {
            let text = &self.checklist.original()[outline.range.clone()];
            let text = updated(&self.checklist.layout_at(outline.range.start), text, &outline.entry(text));
            self.checklist.edit(outline.range.clone(), text);
        } else if let Some(end) = &mut self.end {
            let entry = names.entry(feature, source);
            let text = updated(end.layout(), &end.layout().write(entry.json.clone()), &entry);
            self.checklist.append(end, &text);
        }
        card.into_iter().for_each(|card| self.log.add(card, names));
    }

    pub fn finish(self, ideas: &IdeasView, config: &Config) -> Exported {
        let Self {
            names: Names { board, .. }, mut checklist, log, mut files, present, items, warnings, ..
        } = self;
        entries::add_wrappers(&mut checklist, &board.wrappers);
        let backlog = logs::backlog(board, ideas, &files).map(|backlog| (BACKLOG.to_owned(), backlog));
        files.entry(CONFIG.to_owned()).or_insert_with(|| profile::config(config));
        // Flywheel stops where this is missing or fails.
        let setup = config.workspace.setup.as_deref().unwrap_or_default();
        files
            .entry(INIT.to_owned())
            .or_insert_with(|| format!("#!/usr/bin/env bash\nset -eo pipefail\n{setup}\n"));
        let mut files: BTreeMap<_, _> =
            files.into_iter().map(|(name, text)| (name, Edited::new(text))).collect();
        files.extend(
            [(CHECKLIST.to_owned(), checklist), (LOG.to_owned(), log.finish())].into_iter().chain(backlog),
        );
        files.retain(|name, file| file.is_changed() || !present.contains(name));
        Exported { files, items, warnings }
    }
}

impl<'a> Names<'a> {
    fn of(board: &'a Board) -> Self {
        let listings = board.features.iter().flat_map(|it| &it.listed);
        let mut parts: BTreeMap<_, _> = listings.flat_map(|it| &it.parts).map(|id| (id, false)).collect();
        for feature in board.features.iter().filter(|it| it.status == Status::Merged) {
            parts.entry(&feature.plan.id).and_modify(|is_merged| *is_merged = true);
        }
        let open = board.features.iter().filter(|it| it.status.needs_agent());
        let next = open.min_by_key(|it| (it.status != Status::NeedsFix, it.plan.priority));
        Self { board, ids: BTreeMap::new(), parts, next: next.map(|it| &it.plan.id) }
    }
}

/// When it was implemented, and when the owner verified it.
fn times(card: &CardView) -> (Option<Timestamp>, Option<Timestamp>) {
    let is_verified = matches!(card.feature.status, Status::Verified | Status::Merged);
    let implemented = card.history.iter().rev().find_map(|attempt| attempt.ended_at);
    (implemented, card.verdicts.last().filter(|_| is_verified).map(|verdict| verdict.at))
}

fn time(at: Timestamp) -> String {
    jiff::Timestamp::from_second((at.0 / 1000) as i64).unwrap_or_default().to_string()
}
