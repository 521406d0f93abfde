//! What an export keeps of a project's goals, which may be more than are worth holding at once.

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{FeatureId, Known, Problem, Stage, Status, recognise};
use crossing_protocol::{FeatureView, GoalView};

use super::super::document::{Document, Entry, Outline};
use super::super::json::Json;
use super::super::{CHECKLIST, FLYWHEEL_FILES, Files, companions};

#[derive(Default)]
pub struct Board {
    /// One that has a commit lacks its description and scenarios, which come with its card.
    pub(super) features: Vec<FeatureView>,
    /// Each as it was imported, with its text.
    sources: BTreeMap<FeatureId, (Outline, String)>,
    /// Flywheel's, as they were last imported.
    pub(super) files: Files,
    /// What other kinds of checklist had around their items.
    pub(super) wrappers: Vec<(String, Json)>,
    /// Those that were imported.
    pub(super) ideas: BTreeSet<String>,
}

impl Board {
    /// Takes every goal, oldest first, each with the files that it was imported from.
    pub fn add(&mut self, view: GoalView, mut files: Files) -> Result<(), Problem> {
        self.ideas.extend(companions::ideas(&files, &mut Vec::new()));
        if let Some(imported) = view.checklist.as_ref().filter(|_| !view.features.is_empty()) {
            let text = files.remove(&imported.name).unwrap_or_default();
            let document = Document::parse(&imported.name, &text)?;
            if !document.is_flywheel {
                self.wrappers.extend(document.wrapper(&text));
            }
            for (outline, feature) in pairs(document.entries, &view.features) {
                let own = text[outline.range.clone()].to_owned();
                self.sources.insert(feature.plan.id.clone(), (outline, own));
            }
            if document.is_flywheel {
                self.files
                    .extend(files.into_iter().filter(|(name, _)| FLYWHEEL_FILES.contains(&name.as_str())));
                self.files.insert(CHECKLIST.to_owned(), text);
            }
        }
        for mut feature in view.features {
            if feature.commit.is_some() {
                (feature.plan.description, feature.plan.test_scenarios) = (None, Vec::new());
            }
            if feature.status != Status::Dropped || view.goal.stage != Stage::Discarded {
                self.features.push(feature);
            }
        }
        Ok(())
    }

    pub fn features(&self) -> &[FeatureView] {
        &self.features
    }

    pub(super) fn source(&self, id: &FeatureId) -> Option<Entry> {
        self.sources.get(id).map(|(outline, text)| outline.entry(text))
    }

    pub(super) fn source_id(&self, id: &FeatureId) -> Option<Json> {
        self.sources.get(id)?.0.id.clone()
    }
}

/// The entries that stand for a feature, each with it.
pub(super) fn pairs(
    entries: Vec<Outline>,
    features: &[FeatureView],
) -> impl Iterator<Item = (Outline, &FeatureView)> {
    let known = features.iter().map(|it| Known { goal: it.goal, plan: &it.plan, listed: it.listed.as_ref() });
    let places = recognise(entries.iter().map(|entry| &entry.item), &known.collect::<Vec<_>>());
    entries.into_iter().zip(places).filter_map(move |(entry, place)| Some((entry, &features[place?])))
}
