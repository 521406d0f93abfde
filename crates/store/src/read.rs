//! Reading the state, and history.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crossing_model::{
    Build, Checklist, Device, DeviceId, Feature, FeatureId, GivenVerdict, Goal, GoalId, Idea, Project,
    ProjectId, Status,
};
use rusqlite::Params;
use serde::de::DeserializeOwned;

use crate::{Error, Store};

impl Store {
    /// Every project, with its open goals and its latest one.
    pub fn projects(&self) -> Result<Vec<Project>, Error> {
        let mut projects: Vec<Project> = self.records("SELECT state FROM projects ORDER BY rowid", [])?;
        for project in &mut projects {
            let goals =
                self.records("SELECT state FROM goals WHERE project = ? AND loaded", [project.id.as_str()])?;
            self.load(project, goals)?;
            let ideas: Vec<Idea> =
                self.records("SELECT state FROM ideas WHERE project = ?", [project.id.as_str()])?;
            project.ideas = ideas.into_iter().map(|idea| (idea.id, Arc::new(idea))).collect();
            let triggers: Vec<crossing_model::Trigger> =
                self.records("SELECT state FROM triggers WHERE project = ?", [project.id.as_str()])?;
            project.triggers =
                triggers.into_iter().map(|it| (it.settings.name.clone(), Arc::new(it))).collect();
            let builds: Vec<Build> =
                self.records("SELECT state FROM builds WHERE project = ?", [project.id.as_str()])?;
            project.builds = builds.into_iter().map(|build| (build.id, Arc::new(build))).collect();
        }
        Ok(projects)
    }

    /// Adds one goal of its history to a project, or all of them.
    pub fn load_history(&self, project: &mut Project, goal: Option<GoalId>) -> Result<(), Error> {
        let (first, last) = goal.map_or((0, i64::MAX), |goal| (goal.0 as i64, goal.0 as i64));
        let sql = "SELECT state FROM goals WHERE project = ? AND id BETWEEN ? AND ? AND NOT loaded";
        let goals = self.records(sql, (project.id.as_str(), first, last))?;
        self.load(project, goals)
    }

    /// Adds one feature to a project that lacks it, with its goal but without the goal's other features.
    pub fn load_feature(&self, project: &mut Project, id: &FeatureId) -> Result<(), Error> {
        if !project.features.contains_key(id)
            && let Some(feature) = self.feature(&project.id, id)?
        {
            if !project.goals.contains_key(&feature.goal) {
                let sql = "SELECT state FROM goals WHERE project = ? AND id = ?";
                let goals: Vec<Goal> = self.records(sql, (project.id.as_str(), feature.goal.0 as i64))?;
                project.goals.extend(goals.into_iter().map(|goal| (goal.id, Arc::new(goal))));
            }
            project.features.insert(id.clone(), Arc::new(feature));
        }
        Ok(())
    }

    /// Adds what an import needs of a project's history: the features that the checklist names and, if it has ideas,
    /// the goals that brought any.
    pub fn load_for_import(&self, project: &mut Project, checklist: &Checklist) -> Result<(), Error> {
        let (id, names) = (project.id.clone(), checklist.names());
        if !checklist.ideas.is_empty() {
            let sql = "SELECT state FROM goals INDEXED BY goals_with_backlog WHERE project = ?
                       AND json_valid(state) AND json_array_length(state, '$.checklist.ideas') > 0";
            let goals: Vec<Goal> = self.records(sql, [id.as_str()])?;
            project.goals.extend(goals.into_iter().map(|goal| (goal.id, Arc::new(goal))));
        }
        let sql = "SELECT json_quote(id) FROM features INDEXED BY features_by_listing WHERE project = ?
                   AND json_valid(state) AND json_type(state, '$.listed') = 'object'
                   AND coalesce(state ->> '$.listed.key', state ->> '$.plan.title') IN (SELECT value FROM json_each(?))";
        let listed: Vec<FeatureId> = self.records(sql, (id.as_str(), serde_json::to_string(&names)?))?;

        // `:` follows the digits, so the range has the name with each number after it.
        let sql = "SELECT json_quote(features.id) FROM json_each(?2) CROSS JOIN features INDEXED BY features_by_name
                   WHERE project = ?1 AND features.id COLLATE NOCASE BETWEEN value AND value || '-:'
                   UNION SELECT json_quote(id) FROM features INDEXED BY features_beyond_ascii
                   WHERE project = ?1 AND id GLOB '*[^ -~]*'";
        let names: BTreeSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        let mut named: Vec<FeatureId> = self.records(sql, (id.as_str(), serde_json::to_string(&names)?))?;
        named.retain(|id| {
            let id = id.as_str().to_lowercase();
            names.contains(&id) || id.rsplit_once('-').is_some_and(|(stem, _)| names.contains(stem))
        });
        listed.iter().chain(&named).try_for_each(|id| self.load_feature(project, id))
    }

    fn load(&self, project: &mut Project, goals: Vec<Goal>) -> Result<(), Error> {
        for goal in goals {
            let sql = "SELECT state FROM features WHERE project = ? AND goal = ?";
            for feature in self.records::<Feature>(sql, (project.id.as_str(), goal.id.0 as i64))? {
                project.features.insert(feature.id().clone(), Arc::new(feature));
            }
            project.goals.insert(goal.id, Arc::new(goal));
        }
        Ok(())
    }

    pub fn find_feature(
        &self,
        project: &ProjectId,
        id: &FeatureId,
    ) -> Result<Option<(GoalId, Status)>, Error> {
        let sql = "SELECT json_array(goal, status) FROM features WHERE project = ? AND id = ?";
        Ok(self.records(sql, [project.as_str(), id.as_str()])?.pop())
    }

    pub fn feature(&self, project: &ProjectId, id: &FeatureId) -> Result<Option<Feature>, Error> {
        let sql = "SELECT state FROM features WHERE project = ? AND id = ?";
        Ok(self.records(sql, [project.as_str(), id.as_str()])?.pop())
    }

    /// Oldest first.
    pub fn verdicts(&self, project: &ProjectId, id: &FeatureId) -> Result<Vec<GivenVerdict>, Error> {
        let sql = "SELECT state -> 'verdicts' FROM features WHERE project = ? AND id = ?";
        Ok(self.records(sql, [project.as_str(), id.as_str()])?.pop().unwrap_or_default())
    }

    /// Every feature that the project has ever had.
    pub fn feature_statuses(&self, project: &ProjectId) -> Result<BTreeMap<FeatureId, Status>, Error> {
        let sql = "SELECT json_group_object(id, status) FROM features WHERE project = ?";
        Ok(self.records(sql, [project.as_str()])?.pop().unwrap_or_default())
    }

    /// At least those features that have one of these ids, letter case aside.
    pub fn features_named<'a>(
        &self,
        project: &ProjectId,
        ids: impl Iterator<Item = &'a FeatureId>,
    ) -> Result<BTreeMap<FeatureId, Status>, Error> {
        let sql = "SELECT json_array(id, status) FROM features INDEXED BY features_by_name
                   WHERE project = ?1 AND id COLLATE NOCASE IN (SELECT value FROM json_each(?2))
                   UNION ALL SELECT json_array(id, status) FROM features INDEXED BY features_beyond_ascii
                   WHERE project = ?1 AND id GLOB '*[^ -~]*'";
        let ids = serde_json::to_string(&Vec::from_iter(ids.map(|id| id.as_str().to_lowercase())))?;
        Ok(self.records::<(FeatureId, Status)>(sql, [project.as_str(), ids.as_str()])?.into_iter().collect())
    }

    /// The ids of the latest goals' features.
    pub fn latest_features(&self, project: &ProjectId, limit: u32) -> Result<Vec<FeatureId>, Error> {
        let sql = "SELECT json_quote(id) FROM
                   (SELECT id FROM features WHERE project = ? ORDER BY goal DESC LIMIT ?) ORDER BY id";
        self.records(sql, (project.as_str(), limit))
    }

    pub fn devices(&self) -> Result<Vec<Device>, Error> {
        self.records("SELECT state FROM devices ORDER BY rowid", [])
    }

    pub fn ledger<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        Ok(self.records("SELECT state FROM ledger", [])?.pop())
    }

    /// What a request with this key was answered before.
    pub fn answer<T: DeserializeOwned>(&self, device: &DeviceId, key: &str) -> Result<Option<T>, Error> {
        Ok(self
            .records("SELECT answer FROM answers WHERE device = ? AND key = ?", [device.as_str(), key])?
            .pop())
    }

    fn records<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>, Error> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows = statement.query_map(params, |row| row.get::<_, String>(0))?;
        rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
    }
}
