//! Writes into an entry what has changed in Crossing.
//!
//! Invariant: a field that has been changed in the file too is left as the file has it.

use crossing_model::{Block, FeatureId, Fix, ItemState, PlannedFeature, Status};
use crossing_protocol::{CardView, FeatureView, Why};
use jsonc_parser::cst::CstObject;

use super::super::document::Entry;
use super::super::item;
use super::super::json::{self, Json, Loose, is_among, set};
use super::{Names, time, times};

pub(super) const FLYWHEEL_STATUSES: [&str; 8] =
    ["pending", "in-progress", "implemented", "verified", "completed", "needs-fix", "blocked", "split"];
/// Flywheel has no such status, and builds no item that is blocked.
pub(super) const DROPPED: &str = "It was dropped.";
/// The status that an export last wrote, by which the next knows whether someone else has changed it.
const WRITTEN: &str = "crossing_status";

type Field = (&'static str, fn(&PlannedFeature) -> Json);

const FIELDS: [Field; 5] = [
    ("title", |plan| json::of(&plan.title)),
    ("description", |plan| json::of(&plan.description)),
    ("priority", |plan| json::of(&plan.priority)),
    ("files_owned", |plan| json::of(&plan.files_owned)),
    ("test_scenarios", |plan| json::of(&plan.test_scenarios)),
];

/// `completed` is Flywheel's word for finished work of which it is not known who has confirmed it.
pub(super) fn word_for(state: ItemState) -> &'static str {
    match state {
        ItemState::Open => "pending",
        ItemState::Finished => "completed",
        ItemState::NeedsFix => "needs-fix",
        ItemState::Blocked | ItemState::Dropped => "blocked",
        ItemState::Split => "split",
    }
}

pub(super) struct Update<'a> {
    pub names: &'a Names<'a>,
    pub feature: &'a FeatureView,
    pub card: Option<&'a CardView>,
    /// As it was imported.
    pub source: Option<&'a Entry>,
    /// As the file has it, and its syntax tree.
    pub entry: &'a Entry,
    pub object: &'a CstObject,
}

impl Update<'_> {
    pub fn write(&self, warnings: &mut Vec<String>) {
        let Self { feature, source, entry, object, .. } = *self;
        let mut clash = |key: &str| {
            let id = &feature.plan.id;
            warnings
                .push(format!("The {key} of {id} differs in Crossing and in the file, which keeps its own."));
        };
        let is_blank = |value: &Json| *value == Json::Null || value.elements().is_empty();
        for (key, field) in FIELDS {
            let (ours, theirs) = (field(&feature.plan), field(&entry.item.plan));
            let came = source.map(|source| field(&source.item.plan));
            let written = entry.json.get(key);
            if is_blank(&ours) || [Some(&theirs), came.as_ref(), written].contains(&Some(&ours)) {
                continue;
            }
            // What was not understood is not overwritten either.
            let is_free = written.is_none_or(is_blank);
            if is_free || !is_blank(&theirs) && came == Some(theirs) {
                set(object, key, ours);
            } else {
                clash(key);
            }
        }
        self.add_dependencies();

        let ours = self.status();
        let theirs = entry.json.first_text(&item::STATUSES);
        let came = source.map_or(ItemState::Open, |source| source.item.state);
        let (moved_here, moved_there) = match entry.json.first_text(&[WRITTEN]) {
            Some(written) => (ours != written, theirs != Some(written)),
            None => (ours != word_for(came), entry.item.state != came && came != ItemState::Dropped),
        };
        let is_inherited = feature.status == Status::Inherited && entry.item.state == ItemState::Finished;
        if !moved_here || is_inherited || theirs == Some(ours) {
            return;
        }
        // Under another title it may be another item, which nobody has built or verified.
        let title = &entry.item.plan.title;
        if *title != feature.plan.title && source.is_some_and(|it| it.item.plan.title != *title) {
            return clash("title, and so the status,");
        }
        // An item that needs a fix is finished when its fixes are, and then no longer has any.
        if moved_there && !(feature.status == Status::Split && theirs == Some("needs-fix")) {
            return clash("status");
        }
        self.write_status(ours);
    }

    fn status(&self) -> &'static str {
        let Self { names, feature, source, .. } = *self;
        let is_merged = |id: &FeatureId| names.parts.get(id) == Some(&true);
        let is_fixed = || {
            source.is_some_and(|it| it.json.first_text(&item::STATUSES) == Some("needs-fix"))
                && feature.listed.iter().flat_map(|listed| &listed.parts).all(is_merged)
        };
        match feature.status {
            Status::Pending => "pending",
            Status::InProgress => "in-progress",
            Status::Implemented => "implemented",
            Status::Verified | Status::Merged => "verified",
            Status::NeedsFix => "needs-fix",
            Status::Blocked | Status::Dropped => "blocked",
            Status::Inherited => "completed",
            Status::Split if is_fixed() => "implemented",
            Status::Split => "split",
        }
    }

    fn write_status(&self, status: &str) {
        let Self { feature, card, entry: Entry { json, .. }, object, .. } = *self;
        set(object, "status", status.into());
        let is_finished = item::state_named(status) == Some(ItemState::Finished);
        // A flag that said otherwise would win when the file is read again.
        let flags = json.entries().iter().filter(|(key, _)| is_among(key, &item::FLAGS));
        for (key, _) in flags.filter(|(_, value)| matches!(value, Json::Bool(_))) {
            set(object, key, is_finished.into());
        }
        let reason = match &feature.why {
            _ if feature.status == Status::Dropped => Some(DROPPED),
            Some(Why::Fix { fix: Fix::SentBack { note } }) => Some(note.as_str()),
            Some(Why::Blocked { block: Block::Question { question } }) => Some(question.as_str()),
            _ => feature.reason.as_deref(),
        };
        let key = [("blocked", "blocked_reason"), ("needs-fix", "needs_fix_reason")].into_iter();
        for ((_, key), reason) in key.filter(|(word, _)| *word == status).zip(reason) {
            let earlier = json.first_text(&[key]).filter(|earlier| !reason.contains(earlier));
            match earlier {
                Some(earlier) if earlier.contains(reason) => {}
                Some(earlier) => set(object, key, format!("{reason}\nEarlier: {earlier}").into()),
                None => set(object, key, reason.into()),
            }
        }
        let (implemented, verified) = card.filter(|_| is_finished).map(times).unwrap_or_default();
        for (key, at) in [
            ("completed_by_session", implemented),
            ("implemented_at", implemented),
            ("verified_at", verified),
        ] {
            match at {
                Some(at) => set(object, key, time(at).into()),
                None if key == "verified_at" && json.get(key).is_some() && json.get(WRITTEN).is_some() => {
                    set(object, key, Json::Null);
                }
                None => {}
            }
        }
        feature.commit.iter().for_each(|commit| set(object, "crossing_commit", commit.as_str().into()));
        set(object, WRITTEN, status.into());
    }

    /// Those gained here. None is taken away or put back, and a split item goes on standing for its parts.
    fn add_dependencies(&self) {
        let Self { names, feature, source, entry, object, .. } = *self;
        let is_named = |id: &&Json| {
            let mut named = source.into_iter().chain([entry]).flat_map(|it| &it.item.plan.dependencies);
            named.any(|it| id.text().is_some_and(|id| is_among(id, &[it.as_str()])))
        };
        let gained = feature.plan.dependencies.iter().filter(|id| !names.parts.contains_key(id));
        for id in gained.filter_map(|id| names.ids.get(id)).filter(|id| !is_named(id)) {
            if let Some(list) = object.array_value_or_create("dependencies") {
                list.append(id.clone());
            }
        }
    }
}
