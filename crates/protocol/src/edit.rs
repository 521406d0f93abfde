//! A view as its difference from the one before, so that a change costs the link its own size.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use ts_rs::TS;

use crate::{Changes, ViewKey};

/// One message of a stream that was asked for edits.
#[derive(Debug, Serialize, TS)]
pub struct EditedChanges {
    #[serde(flatten)]
    pub changes: Changes,
    /// Each stands for a `put`, and applies to the view as this very stream last gave it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<(ViewKey, Edit)>>", optional)]
    pub edits: Vec<(ViewKey, Edit)>,
}

/// Turns one JSON value into another.
#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Edit {
    Value(#[ts(type = "unknown")] Box<RawValue>),
    /// Of an object that keeps its keys.
    Members(Vec<(String, Edit)>),
    /// Of a list that keeps its length.
    Items(Vec<(u32, Edit)>),
    /// From this place, so many items give way to these.
    Splice(u32, u32, #[ts(type = "unknown[]")] Vec<Box<RawValue>>),
}

type Object<'a> = BTreeMap<String, &'a RawValue>;

impl Edit {
    pub fn between(old: &RawValue, new: &RawValue) -> Self {
        if let Some((old, new)) = parts::<Object>(old).zip(parts::<Object>(new))
            && old.keys().eq(new.keys())
        {
            return Self::Members(edits(old, new.into_values()));
        }
        let Some((old, new)) = parts::<Vec<&RawValue>>(old).zip(parts::<Vec<&RawValue>>(new)) else {
            return Self::Value(new.to_owned());
        };
        if old.len() == new.len() {
            return Self::Items(edits((0..).zip(old), new));
        }
        let is_same = |(old, new): &(&&RawValue, &&RawValue)| old.get() == new.get();
        let start = old.iter().zip(&new).take_while(is_same).count();
        let (old, new) = (&old[start..], &new[start..]);
        let end = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
        let items = new[..new.len() - end].iter().map(|&item| item.to_owned()).collect();
        Self::Splice(start as u32, (old.len() - end) as u32, items)
    }

    /// Nothing, if it was made for a value of another shape.
    pub fn applied_to(self, old: &RawValue) -> Option<Box<RawValue>> {
        match self {
            Self::Value(value) => Some(value),
            Self::Members(edits) => {
                let mut members: BTreeMap<String, Box<RawValue>> = parts(old)?;
                for (key, edit) in edits {
                    let member = members.get_mut(&key)?;
                    *member = edit.applied_to(member)?;
                }
                to_raw_value(&members).ok()
            }
            Self::Items(edits) => {
                let mut items: Vec<Box<RawValue>> = parts(old)?;
                for (place, edit) in edits {
                    let item = items.get_mut(place as usize)?;
                    *item = edit.applied_to(item)?;
                }
                to_raw_value(&items).ok()
            }
            Self::Splice(start, count, new) => {
                let items: Vec<&RawValue> = parts(old)?;
                let (before, rest) = items.split_at_checked(start as usize)?;
                let new: Vec<&RawValue> = new.iter().map(|item| &**item).collect();
                to_raw_value(&[before, &new, rest.get(count as usize..)?].concat()).ok()
            }
        }
    }
}

fn parts<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Option<T> {
    serde_json::from_str(value.get()).ok()
}

fn edits<'a, K>(
    old: impl IntoIterator<Item = (K, &'a RawValue)>,
    new: impl IntoIterator<Item = &'a RawValue>,
) -> Vec<(K, Edit)> {
    let changed = old.into_iter().zip(new).filter(|((_, old), new)| old.get() != new.get());
    changed.map(|((key, old), new)| (key, Edit::between(old, new))).collect()
}
