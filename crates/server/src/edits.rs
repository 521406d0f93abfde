//! What one stream has sent, so that it can send a large view's next state as an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use crossing_protocol::{Changes, Edit, EditedChanges, View, ViewKey};
use serde_json::value::to_raw_value;

/// A smaller view is sent whole, which costs both sides less.
const EDITED_FROM_BYTES: usize = 8 << 10;

/// The views are the engine's own, so holding them costs nothing until they change.
#[derive(Default)]
pub struct Sent(BTreeMap<ViewKey, Arc<View>>);

impl Sent {
    pub fn shorten(&mut self, mut changes: Changes) -> EditedChanges {
        if changes.reset {
            self.0.clear();
        }
        for key in &changes.removed {
            self.0.remove(key);
        }
        let mut edits = Vec::new();
        changes.put.retain(|(key, view)| {
            let Some(edit) = self.0.insert(key.clone(), Arc::clone(view)).and_then(|old| edit(&old, view))
            else {
                return true;
            };
            edits.push((key.clone(), edit));
            false
        });
        EditedChanges { changes, edits }
    }
}

fn edit(old: &View, new: &View) -> Option<Edit> {
    let new = to_raw_value(new).ok().filter(|new| new.get().len() >= EDITED_FROM_BYTES)?;
    let edit = Edit::between(&to_raw_value(old).ok()?, &new);
    (to_raw_value(&edit).ok()?.get().len() < new.get().len()).then_some(edit)
}
