//! A checklist that another tool has kept, and what is remembered of it once it is a goal.
//!
//! Invariant: what a checklist calls finished is `inherited`. It has no evidence and no verdict, and never gets one.

mod fill;
mod import;
mod links;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::fill::Filling;
use crate::{Digest, Feature, FeatureId, GoalId, NotRun, PlannedFeature, ReviewLayer};

pub const MAX_CHECKLIST_ITEMS: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Checklist {
    /// The name of its file.
    pub name: String,
    pub title: Option<String>,
    /// What it says of the whole.
    pub about: Option<String>,
    pub items: Vec<ChecklistItem>,
    /// Oldest first.
    pub handoff: Vec<Handoff>,
    pub ideas: Vec<String>,
    /// The name of the review profile that chose its items' layers.
    pub profile: Option<String>,
    /// The text of its file and of those beside it, by name, which an export starts from.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ChecklistItem {
    /// Its `id` is the one that an earlier export gave it, if any. Its `dependencies` are as the file has them.
    pub plan: PlannedFeature,
    pub state: ItemState,
    /// Its `parts` are as the file has them.
    pub listed: Listing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ItemState {
    #[default]
    Open,
    Finished,
    NeedsFix,
    Blocked,
    /// Other items hold its work.
    Split,
    Dropped,
}

/// What a feature was in its checklist.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Listing {
    /// Its id there, which may be neither safe nor unique.
    pub key: Option<String>,
    /// The checklist never gives that id to another item, as Flywheel's does not.
    pub lasting: bool,
    pub title: String,
    /// Why it was blocked, or needed a fix.
    pub reason: Option<String>,
    pub parts: Vec<FeatureId>,
    /// The layers that the review profile allows.
    pub reviews: Option<Vec<ReviewLayer>>,
}

/// One entry of another tool's handoff log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Handoff {
    /// The id in the checklist of the item that it is about.
    pub key: Option<String>,
    pub text: String,
}

/// The checklist that a goal came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub source: Imported,
    pub handoff: Vec<Handoff>,
    /// Of the texts of its ideas, so that none comes twice.
    pub ideas: Vec<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Imported {
    pub name: String,
    /// Blobs, by file name.
    pub files: BTreeMap<String, Digest>,
    pub profile: Option<String>,
    /// How many of its items the project already had.
    pub known: u32,
    pub repairs: Vec<Repair>,
}

/// Where a checklist could not be taken as it stood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Repair {
    Renamed { feature: FeatureId, other: String },
    Dangling { feature: FeatureId, other: String },
    Loop { feature: FeatureId, other: String },
}

impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Renamed { feature, other } => {
                write!(f, "\"{other}\" is called {feature} here, since its id is taken or cannot be used.")
            }
            Self::Dangling { feature, other } => {
                write!(f, "{feature} does not wait for \"{other}\", which does not exist.")
            }
            Self::Loop { feature, other } => {
                write!(f, "{feature} does not wait for \"{other}\", since that would make a cycle.")
            }
        }
    }
}

/// What an item can be recognised by.
pub struct Known<'a> {
    pub goal: GoalId,
    pub plan: &'a PlannedFeature,
    pub listed: Option<&'a Listing>,
}

impl Known<'_> {
    /// An id alone says little, since each new `prd.json` counts from `US-001` again.
    fn is(&self, ChecklistItem { plan, listed: item, .. }: &ChecklistItem) -> bool {
        let is_titled = self.plan.title == item.title || self.listed.is_some_and(|it| it.title == item.title);
        self.plan.id == plan.id
            || match self.listed {
                Some(own) if own.key == item.key => {
                    is_titled || own.key.is_some() && own.lasting && item.lasting
                }
                _ => is_titled && item.key.as_deref() == Some(self.plan.id.as_str()),
            }
    }
}

/// For each item, the place in `known` of the feature that it is. The latest goal counts, and no feature twice.
pub fn recognise<'a>(
    items: impl IntoIterator<Item = &'a ChecklistItem>,
    known: &[Known],
) -> Vec<Option<usize>> {
    // An item can only be a feature that shares one of these names with it.
    let mut named: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (place, Known { plan, listed, .. }) in known.iter().enumerate() {
        let as_listed = listed.iter().flat_map(|it| match &it.key {
            Some(key) => vec![key.as_str()],
            None => vec![it.title.as_str(), plan.title.as_str()],
        });
        as_listed.chain([plan.id.as_str()]).for_each(|name| named.entry(name).or_default().push(place));
    }
    let mut is_taken = vec![false; known.len()];
    let find = |item: &ChecklistItem| {
        let names = [item.plan.id.as_str(), item.listed.key.as_deref().unwrap_or(&item.listed.title)];
        let places = names.into_iter().filter_map(|name| named.get(name)).flatten().copied();
        let fitting = places.filter(|&place| !is_taken[place] && known[place].is(item));
        let place = fitting.min_by_key(|&place| (Reverse(known[place].goal), place))?;
        is_taken[place] = true;
        Some(place)
    };
    items.into_iter().map(find).collect()
}

impl Feature {
    pub fn skips_review(&self, layer: ReviewLayer) -> Option<NotRun> {
        (!self.listed.as_ref()?.reviews.as_ref()?.contains(&layer)).then_some(NotRun::Profile)
    }
}
