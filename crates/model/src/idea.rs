//! A thought that is saved, to be made a goal later. Nothing runs for it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Code, IdeaId, Problem, Project, Spec, Timestamp};

pub const MAX_IDEAS: usize = 1000;
/// The daemon and every device hold the words of them all.
const MAX_TOTAL_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Idea {
    pub id: IdeaId,
    pub title: String,
    pub spec: Spec,
    pub saved_at: Timestamp,
}

impl Project {
    /// Words for an idea that has gone meanwhile become a new one, so that they are not lost.
    pub(crate) fn save_idea(
        &mut self,
        idea: Option<IdeaId>,
        spec: Spec,
        now: Timestamp,
    ) -> Result<(), Problem> {
        let others = self.ideas.values().filter(|it| Some(it.id) != idea);
        if others.map(|it| it.spec.text.len()).sum::<usize>() + spec.text.len() > MAX_TOTAL_BYTES {
            let (name, limit) = (&self.name, MAX_TOTAL_BYTES >> 20);
            return Err(too_many(format!("The ideas of {name} may have {limit} MiB of text in all.")));
        }
        let id = match idea.filter(|id| self.ideas.contains_key(id)) {
            Some(id) => id,
            None if self.ideas.len() >= MAX_IDEAS => {
                return Err(too_many(format!("{} has {MAX_IDEAS} ideas, which is the limit.", self.name)));
            }
            None => {
                self.last_idea.0 += 1;
                self.last_idea
            }
        };
        self.ideas.insert(id, Arc::new(Idea { id, title: spec.title(), spec, saved_at: now }));
        Ok(())
    }

    pub(crate) fn delete_idea(&mut self, id: IdeaId) -> Result<(), Problem> {
        self.ideas.remove(&id).map(drop).ok_or_else(|| no_such_idea(id))
    }
}

fn too_many(message: String) -> Problem {
    Problem::new(Code::TooLarge, message).hint("Delete some, or make them goals.")
}

pub fn no_such_idea(id: IdeaId) -> Problem {
    Problem::new(
        Code::NotFound,
        format!("There is no idea {id}. It may have become a goal, or been deleted."),
    )
    .hint("`crossing idea` lists the ideas.")
}
