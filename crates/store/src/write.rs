//! Writing one change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crossing_model::{Device, DeviceId, Goal, Project, ProjectId, Timestamp};
use rusqlite::{Params, Transaction};
use serde::Serialize;
use serde_json::to_string as json;

use crate::search::words_of;
use crate::{Error, Store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// Survives the daemon being killed. A power cut may undo it, and then the work is done again.
    Crash,
    /// Survives a power cut, as anything acknowledged must.
    PowerCut,
}

/// Nothing of it is stored until it is committed.
pub struct Change<'a> {
    pub(crate) transaction: Transaction<'a>,
}

impl Store {
    pub fn change(&mut self, durability: Durability) -> Result<Change<'_>, Error> {
        let synchronous = match durability {
            Durability::Crash => "NORMAL",
            Durability::PowerCut => "FULL",
        };
        self.connection.pragma_update(None, "synchronous", synchronous)?;
        Ok(Change { transaction: self.connection.transaction()? })
    }
}

impl Change<'_> {
    /// Writes what differs between two states of a project.
    pub fn project(&self, before: &Project, after: &Project) -> Result<(), Error> {
        let id = after.id.as_str();
        self.run(
            "INSERT INTO projects VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2",
            (id, json(after)?),
        )?;
        for goal in changed(&before.goals, &after.goals) {
            let sql =
                "INSERT INTO goals VALUES (?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET loaded = 1, state = ?3";
            self.run(sql, (id, goal.id.0 as i64, json(goal)?))?;
        }
        for feature in before.features.keys().filter(|feature| !after.features.contains_key(feature)) {
            self.run("DELETE FROM features WHERE project = ? AND id = ?", [id, feature.as_str()])?;
        }
        for feature in changed(&before.features, &after.features) {
            let (goal, status) = (feature.goal.0 as i64, feature.status.to_string());
            let sql = "INSERT OR REPLACE INTO features VALUES (?, ?, ?, ?, ?)";
            self.run(sql, (id, feature.id().as_str(), goal, status, json(feature)?))?;
        }
        for build in before.builds.keys().filter(|build| !after.builds.contains_key(build)) {
            self.run("DELETE FROM builds WHERE project = ? AND id = ?", (id, build.0 as i64))?;
        }
        for build in changed(&before.builds, &after.builds) {
            self.run(
                "INSERT OR REPLACE INTO builds VALUES (?, ?, ?)",
                (id, build.id.0 as i64, json(build)?),
            )?;
        }
        for idea in before.ideas.keys().filter(|idea| !after.ideas.contains_key(idea)) {
            self.run("DELETE FROM ideas WHERE project = ? AND id = ?", (id, idea.0 as i64))?;
        }
        for idea in changed(&before.ideas, &after.ideas) {
            self.run("INSERT OR REPLACE INTO ideas VALUES (?, ?, ?)", (id, idea.id.0 as i64, json(idea)?))?;
        }
        for name in before.triggers.keys().filter(|name| !after.triggers.contains_key(name)) {
            self.run("DELETE FROM triggers WHERE project = ? AND name = ?", [id, name.as_str()])?;
        }
        for trigger in changed(&before.triggers, &after.triggers) {
            let row = (id, trigger.settings.name.as_str(), json(trigger)?);
            self.run("INSERT OR REPLACE INTO triggers VALUES (?, ?, ?)", row)?;
        }
        for goal in reworded(before, after) {
            let row = (id, goal.id.0 as i64, words_of(after, goal));
            self.run("INSERT OR REPLACE INTO words VALUES (?, ?, ?)", row)?;
        }
        for goal in after.history() {
            self.run("UPDATE goals SET loaded = 0 WHERE project = ? AND id = ?", (id, goal.0 as i64))?;
        }
        Ok(())
    }

    pub fn device(&self, device: &Device) -> Result<(), Error> {
        let sql = "INSERT INTO devices VALUES (?1, ?2) ON CONFLICT DO UPDATE SET state = ?2";
        self.run(sql, (device.id.as_str(), json(device)?))
    }

    pub fn ledger(&self, ledger: &impl Serialize) -> Result<(), Error> {
        self.run("REPLACE INTO ledger VALUES (1, ?)", [json(ledger)?])
    }

    pub fn event(
        &self,
        at: Timestamp,
        project: Option<&ProjectId>,
        device: Option<&DeviceId>,
        event: &impl Serialize,
    ) -> Result<(), Error> {
        let row = (at.0 as i64, project.map(ProjectId::as_str), device.map(DeviceId::as_str), json(event)?);
        self.run("INSERT INTO events (at, project, device, event) VALUES (?, ?, ?, ?)", row)
    }

    pub fn answer(&self, device: &DeviceId, key: &str, answer: &impl Serialize) -> Result<(), Error> {
        self.run("INSERT INTO answers VALUES (?, ?, ?)", (device.as_str(), key, json(answer)?))
    }

    pub fn commit(self) -> Result<(), Error> {
        Ok(self.transaction.commit()?)
    }

    pub(crate) fn run(&self, sql: &str, params: impl Params) -> Result<(), Error> {
        self.transaction.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }
}

/// The goals whose title or features' titles have changed. A spec never does.
fn reworded<'a>(before: &'a Project, after: &'a Project) -> impl Iterator<Item = &'a Goal> {
    let retitled = changed(&before.features, &after.features)
        .filter(|new| before.features.get(new.id()).is_none_or(|old| old.plan.title != new.plan.title));
    let removed =
        before.features.values().map(AsRef::as_ref).filter(|old| !after.features.contains_key(old.id()));
    let planned: BTreeSet<_> = retitled.chain(removed).map(|feature| feature.goal).collect();
    after.goals.values().map(AsRef::as_ref).filter(move |goal| {
        planned.contains(&goal.id) || before.goals.get(&goal.id).is_none_or(|old| old.title != goal.title)
    })
}

/// The model copies a goal or feature when it changes it, so an unchanged one is the very same.
fn changed<'a, K: Ord, T>(
    before: &'a BTreeMap<K, Arc<T>>,
    after: &'a BTreeMap<K, Arc<T>>,
) -> impl Iterator<Item = &'a T> {
    let is_new = |(key, value): &(&K, &Arc<T>)| before.get(key).is_none_or(|old| !Arc::ptr_eq(old, value));
    after.iter().filter(is_new).map(|(_, value)| value.as_ref())
}
