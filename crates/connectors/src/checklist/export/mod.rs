//! A project's state, as the files that Flywheel goes on from.

mod entries;
mod logs;
mod update;

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{Code, Config, FeatureId, GoalId, Known, Problem, Stage, Status, Timestamp, recognise};
use crossing_protocol::{CardView, FeatureView, GoalView, IdeasView};

use super::document::{Document, Entry};
use super::json::{Json, Loose};
use super::{BACKLOG, CHECKLIST, CONFIG, FLYWHEEL_FILES, Files, INIT, LOG, item, profile};

const EMPTY: &str = "{\n  \"version\": 1,\n  \"features\": []\n}\n";

pub struct Board<'a> {
    /// All of them, oldest first.
    pub goals: &'a [GoalView],
    /// Of the features that have a commit. Their evidence, descriptions and scenarios are not needed.
    pub cards: &'a [CardView],
    pub ideas: &'a IdeasView,
    /// What each goal was imported from.
    pub sources: &'a BTreeMap<GoalId, Files>,
    pub config: &'a Config,
}

pub struct Exported {
    pub files: Files,
    pub items: usize,
    /// Where both sides have changed something, and the file has won.
    pub warnings: Vec<String>,
}

/// What an export knows of the features.
struct Export<'a> {
    board: &'a Board<'a>,
    features: Vec<&'a FeatureView>,
    cards: BTreeMap<&'a FeatureId, &'a CardView>,
    /// Those that hold a split item's work.
    parts: BTreeSet<&'a FeatureId>,
    /// Each as it was imported.
    sources: BTreeMap<&'a FeatureId, &'a Entry>,
    /// What the exported file calls each.
    ids: BTreeMap<&'a FeatureId, Json>,
}

/// `present` is what the folder holds. A file that it lacks starts from the latest import of Flywheel's files.
pub fn export(board: &Board, present: &Files) -> Result<Exported, Problem> {
    let mut imports = Vec::new();
    for view in board.goals.iter().filter(|view| !view.features.is_empty()) {
        if let (Some(imported), Some(files)) = (&view.checklist, board.sources.get(&view.goal.id)) {
            let text = files.get(&imported.name).map_or("", String::as_str);
            imports.push((view, files, text, Document::parse(&imported.name, text)?));
        }
    }
    let mut files = Files::new();
    for (_, kept, text, _) in imports.iter().filter(|(.., document)| document.is_flywheel) {
        files.extend(
            FLYWHEEL_FILES.iter().filter_map(|&name| Some((name.to_owned(), kept.get(name)?.clone()))),
        );
        files.insert(CHECKLIST.to_owned(), (*text).to_owned());
    }
    files.extend(present.clone());

    let standing = board.goals.iter().flat_map(|view| {
        view.features.iter().filter(|it| it.status != Status::Dropped || view.goal.stage != Stage::Discarded)
    });
    let features: Vec<_> = standing.collect();
    let mut export = Export {
        board,
        cards: board.cards.iter().map(|card| (&card.feature.plan.id, card)).collect(),
        parts: features.iter().copied().flat_map(|it| &it.listed).flat_map(|listed| &listed.parts).collect(),
        features,
        sources: BTreeMap::new(),
        ids: BTreeMap::new(),
    };
    for (view, .., document) in &imports {
        let own: Vec<_> = view.features.iter().collect();
        export.sources.extend(pairs(document, &own).map(|(entry, feature)| (&feature.plan.id, entry)));
    }

    let document = Document::parse(CHECKLIST, files.get(CHECKLIST).map_or(EMPTY, String::as_str))?;
    for (entry, feature) in pairs(&document, &export.features.clone()) {
        let id = entry.json.first(&item::IDS).cloned();
        export.ids.insert(&feature.plan.id, id.unwrap_or_else(|| feature.plan.title.as_str().into()));
    }
    let mut warnings = Vec::new();
    export.add_missing(&document, &mut warnings)?;
    for (.., text, _) in imports.iter().filter(|(.., source)| !source.is_flywheel) {
        entries::add_wrapper(&document, text)?;
    }
    // A document takes many times the memory of its text.
    let text = document.root.to_string();
    drop(document);
    let document = Document::parse(CHECKLIST, &text)?;
    if document.entries.is_empty() {
        return Err(Problem::new(Code::NotFound, "There is no feature to export.")
            .hint("Start a goal, or import a checklist."));
    }
    pairs(&document, &export.features).for_each(|(entry, it)| export.update(entry, it, &mut warnings));

    files.insert(CHECKLIST.to_owned(), document.root.to_string());
    let (log, backlog) = (export.log(&files), logs::backlog(board, &files));
    files.insert(LOG.to_owned(), log);
    files.extend((!backlog.is_empty()).then(|| (BACKLOG.to_owned(), backlog)));
    files.entry(CONFIG.to_owned()).or_insert_with(|| profile::config(board.config));
    // Flywheel stops where this is missing or fails.
    let setup = board.config.workspace.setup.as_deref().unwrap_or_default();
    files
        .entry(INIT.to_owned())
        .or_insert_with(|| format!("#!/usr/bin/env bash\nset -eo pipefail\n{setup}\n"));
    Ok(Exported { files, items: document.entries.len(), warnings })
}

/// The entries that stand for a feature, each with it.
fn pairs<'d, 'f>(
    document: &'d Document,
    features: &[&'f FeatureView],
) -> impl Iterator<Item = (&'d Entry, &'f FeatureView)> + use<'d, 'f> {
    let known = features.iter().map(|it| Known { goal: it.goal, plan: &it.plan, listed: it.listed.as_ref() });
    let places = recognise(document.entries.iter().map(|entry| &entry.item), &known.collect::<Vec<_>>());
    let found =
        document.entries.iter().zip(places).filter_map(|(entry, place)| Some((entry, features[place?])));
    found.collect::<Vec<_>>().into_iter()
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
