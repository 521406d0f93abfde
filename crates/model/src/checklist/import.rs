//! Makes a goal of the items that the project does not have yet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::links::Links;
use super::{Checklist, ChecklistItem, Import, Imported, ItemState, Known, Listing, Repair, recognise};
use crate::replan::{id_stem, unused_id};
use crate::{
    Block, Code, Digest, Facts, Feature, FeatureId, Fix, Goal, GoalId, MAX_CHECKLIST_ITEMS, MAX_SPEC_BYTES,
    PlanContext, PlannedFeature, Problem, Project, Spec, Stage, Status, Timestamp, check_text, plan,
};

/// Leaves room for a number that makes it unique.
const MAX_KEY_BYTES: usize = 100;
const MAX_REPAIRS: usize = 200;

impl Checklist {
    /// An import needs no other part of the history than the features that these name: as their id, letter case and
    /// a number after it aside, or as their id in a checklist or, where they had none, their title.
    pub fn names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for item @ ChecklistItem { plan, listed, .. } in &self.items {
            names.extend([stem(item), listed.key.as_ref().unwrap_or(&listed.title).clone()]);
            names.extend(plan.dependencies.iter().chain([&plan.id]).map(FeatureId::to_string));
        }
        names
    }
}

fn usable_key(item: &ChecklistItem) -> Option<String> {
    item.listed.key.clone().filter(|key| key.len() <= MAX_KEY_BYTES && plan::id_fault(key).is_none())
}

/// Its id, but for a number that makes it unique.
fn stem(item: &ChecklistItem) -> String {
    let words = item.listed.key.as_ref().filter(|key| key.contains(char::is_alphanumeric));
    usable_key(item).unwrap_or_else(|| id_stem(words.unwrap_or(&item.plan.title)))
}

impl Project {
    /// Nothing, if every item is known.
    pub(crate) fn import(
        &mut self,
        checklist: &Checklist,
        all_reviews: bool,
        facts: &Facts,
    ) -> Result<Option<GoalId>, Problem> {
        let Checklist { name, items, .. } = checklist;
        if items.len() > MAX_CHECKLIST_ITEMS {
            let message =
                format!("{name} has {} items, and the limit is {MAX_CHECKLIST_ITEMS}.", items.len());
            return Err(Problem::new(Code::TooLarge, message).hint("Split it into several files."));
        }
        let digest = |(name, text): (&String, &String)| (name.clone(), Digest::of(text.as_bytes()));
        let files: BTreeMap<_, _> = checklist.files.iter().map(digest).collect();
        self.discard_earlier_reading(checklist, &files, facts.now)?;
        let whole = self.with_history(facts);
        self.take_ideas(checklist, &whole, facts.now)?;

        let found = whole.find_items(items);
        self.inherit_finished(items, &found);
        if found.iter().all(Option::is_some) {
            return Ok(None);
        }
        let mut repairs = Vec::new();
        let ids = whole.ids_for(items, &found, &mut repairs);
        let about =
            checklist.about.clone().unwrap_or_else(|| format!("Build the unfinished items of {name}."));
        check_text(&about, "checklist's description", MAX_SPEC_BYTES)?;
        let goal = Goal {
            title: checklist.title.clone().unwrap_or_else(|| name.clone()),
            spec: Arc::new(Spec { text: about, pictures: Vec::new() }),
            version: 1,
            all_reviews,
            ..Goal::default()
        };
        let goal = self.add_goal(goal, facts.now);

        let links = Links::new(items, &ids, &whole);
        let new: Vec<usize> = (0..items.len()).filter(|&place| found[place].is_none()).collect();
        for (&place, position) in new.iter().zip(0..) {
            let mut feature = feature_of(&items[place], &ids[place], links.parts(place), facts.now);
            feature.listed.iter_mut().filter(|_| all_reviews).for_each(|listed| listed.reviews = None);
            self.features.insert(ids[place].clone(), Arc::new(Feature { goal, position, ..feature }));
        }
        self.link(&links, &new, &mut repairs);
        self.settle_import(goal, name, &whole)?;

        repairs.truncate(MAX_REPAIRS);
        let (profile, known) = (checklist.profile.clone().filter(|_| !all_reviews), items.len() - new.len());
        self.goal_mut(goal).checklist = Some(Arc::new(Import {
            source: Imported { name: name.clone(), files, profile, known: known as u32, repairs },
            handoff: checklist.handoff.clone(),
            ideas: checklist.ideas.iter().map(|text| Digest::of(text.as_bytes())).collect(),
        }));
        Ok(Some(goal))
    }

    fn with_history(&self, facts: &Facts) -> Self {
        let mut whole = facts.history.clone().unwrap_or_default();
        whole.features.retain(|_, feature| !self.goals.contains_key(&feature.goal));
        whole.goals.extend(self.goals.clone());
        whole.features.extend(self.features.clone());
        whole
    }

    /// An owner who corrects the file before Go gets the corrected plan, unless they have changed the first one.
    fn discard_earlier_reading(
        &mut self,
        checklist: &Checklist,
        files: &BTreeMap<String, Digest>,
        now: Timestamp,
    ) -> Result<(), Problem> {
        let found = self.find_items(&checklist.items);
        let is_earlier = |goal: &&Arc<Goal>| {
            goal.checklist
                .as_ref()
                .is_some_and(|it| it.source.name == checklist.name && it.source.files != *files)
                && (goal.stage == Stage::AwaitingGo || goal.stage.is_stuck())
                && goal.version == 1
                && found.iter().flatten().any(|feature| feature.goal == goal.id)
        };
        let earlier: Vec<GoalId> = self.goals.values().filter(is_earlier).map(|goal| goal.id).collect();
        earlier.into_iter().try_for_each(|goal| self.discard(goal, now).map(drop))
    }

    fn take_ideas(&mut self, checklist: &Checklist, whole: &Self, now: Timestamp) -> Result<(), Problem> {
        let earlier = whole.goals.values().filter_map(|goal| goal.checklist.as_ref());
        let mut seen: BTreeSet<Digest> = earlier.flat_map(|import| import.ideas.clone()).collect();
        seen.extend(self.ideas.values().map(|idea| Digest::of(idea.spec.text.trim().as_bytes())));
        for text in checklist.ideas.iter().filter(|text| seen.insert(Digest::of(text.as_bytes()))) {
            check_text(text, "idea", MAX_SPEC_BYTES)?;
            self.save_idea(None, Spec { text: text.clone(), pictures: Vec::new() }, now)?;
        }
        Ok(())
    }

    /// For each item, the feature that already stands for it.
    fn find_items(&self, items: &[ChecklistItem]) -> Vec<Option<Arc<Feature>>> {
        // Giving a goal up is no verdict on its items.
        let stands =
            |it: &&Arc<Feature>| it.status != Status::Dropped || self.goal_of(it).stage != Stage::Discarded;
        let mut features: Vec<_> = self.features.values().filter(stands).collect();
        features.sort_by_key(|feature| feature.position);
        let known =
            features.iter().map(|it| Known { goal: it.goal, plan: &it.plan, listed: it.listed.as_ref() });
        let found = recognise(items, &known.collect::<Vec<_>>()).into_iter().zip(items);
        found
            .map(|(place, item)| {
                let feature = features[place?];
                let is_open =
                    matches!(item.state, ItemState::Open | ItemState::NeedsFix | ItemState::Blocked);
                // Flywheel counts from `feat-001` again after a reset.
                let is_another = feature.status == Status::Merged
                    && feature.plan.title != item.plan.title
                    && feature.listed.as_ref().is_some_and(|it| it.title != item.listed.title);
                let is_reopened = is_open && (feature.status == Status::Inherited || is_another);
                (!is_reopened).then(|| Arc::clone(feature))
            })
            .collect()
    }

    /// What the other tool has finished meanwhile is not made again, unless work on it has begun here.
    fn inherit_finished(&mut self, items: &[ChecklistItem], found: &[Option<Arc<Feature>>]) {
        let finished = items.iter().zip(found).filter(|(item, _)| item.state == ItemState::Finished);
        for id in finished.filter_map(|(_, feature)| Some(feature.as_ref()?.id())) {
            if self.unfinished(id).is_some_and(|it| it.attempts.is_empty() && it.hand.is_none()) {
                let feature = self.feature_mut(id);
                (feature.status, feature.block, feature.fix) = (Status::Inherited, None, None);
                let goal = feature.goal;
                self.goal_mut(goal).version += 1;
                if self.goals[&goal].stage != Stage::Running && self.plan_of(goal).features.is_empty() {
                    self.goal_mut(goal).stage = Stage::Closed;
                }
            }
        }
    }

    /// An item keeps its own id wherever it can, so those are given out first.
    fn ids_for(
        &self,
        items: &[ChecklistItem],
        found: &[Option<Arc<Feature>>],
        repairs: &mut Vec<Repair>,
    ) -> Vec<FeatureId> {
        let mut taken: BTreeSet<_> = self.features.keys().map(|id| id.as_str().to_lowercase()).collect();
        let own = items.iter().zip(found).map(|(item, found)| match found {
            Some(feature) => Some(feature.id().clone()),
            None => usable_key(item).filter(|key| taken.insert(key.to_lowercase())).map(FeatureId::new),
        });
        let own: Vec<_> = own.collect();
        let mut coin = |item: &ChecklistItem| {
            let id = unused_id(&stem(item), &taken);
            taken.insert(id.as_str().to_lowercase());
            repairs
                .extend(item.listed.key.clone().map(|other| Repair::Renamed { feature: id.clone(), other }));
            id
        };
        own.into_iter().zip(items).map(|(id, item)| id.unwrap_or_else(|| coin(item))).collect()
    }

    /// Orders and validates what came with its files and scenarios.
    fn settle_import(&mut self, goal: GoalId, name: &str, before: &Self) -> Result<(), Problem> {
        let plan = self.plan_of(goal);
        if plan.features.is_empty() {
            self.goal_mut(goal).stage = Stage::Closed;
            return Ok(());
        }
        self.goal_mut(goal).stage = Stage::AwaitingGo;
        let ids: Vec<_> = plan.features.iter().map(|feature| feature.id.clone()).collect();
        let ready: Vec<_> = ids.iter().filter(|id| !self.features[*id].unplanned).cloned().collect();
        self.order_by_files(goal, &ready);
        let all = before.features.values().chain(self.features.values());
        let others = all.filter(|it| it.goal != goal || it.status.is_final());
        let existing = others.map(|it| (it.id().clone(), it.status)).collect();
        let reasons = plan.validate_partly(&PlanContext { shared: &[], existing: &existing }, &ids);
        if reasons.is_empty() {
            return Ok(());
        }
        let reasons = crate::problem::listed(&reasons);
        Err(Problem::new(
            Code::BadPlan,
            format!("{name} cannot be a plan, so nothing was imported:{reasons}"),
        )
        .hint("Correct it, and import it again."))
    }
}

fn feature_of(item: &ChecklistItem, id: &FeatureId, parts: Vec<FeatureId>, now: Timestamp) -> Feature {
    let reason = item.listed.reason.clone();
    let mut feature = Feature {
        plan: PlannedFeature { id: id.clone(), dependencies: Vec::new(), ..item.plan.clone() },
        listed: Some(Listing { parts, ..item.listed.clone() }),
        ..Feature::default()
    };
    match item.state {
        ItemState::Open => {}
        ItemState::Finished => feature.status = Status::Inherited,
        ItemState::Split => feature.status = Status::Split,
        ItemState::Dropped => feature.status = Status::Dropped,
        ItemState::Blocked => feature.block(Block::Imported { reason }, now),
        ItemState::NeedsFix => {
            let note =
                reason.unwrap_or_else(|| "It was made before, and does not meet its criteria.".to_owned());
            feature.fix = Some(Fix::SentBack { note });
            feature.queue();
        }
    }
    feature.unplanned = !feature.status.is_final() && feature.plan.is_incomplete();
    feature
}
