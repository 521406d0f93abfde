//! The rules of a plan. Each reason is a sentence that tells a planner or a person what to change.

use std::collections::{BTreeMap, VecDeque};

use super::{Plan, PlannedFeature};
use crate::mistakes::{nearest, quoted};
use crate::ownership::is_config_file;
use crate::pattern::{Allowance, MAX_PATTERNS, TooHard, overlaps, relative_path};
use crate::{CONFIG_FILE, FeatureId, Patterns, Status, list};

pub(super) const MAX_FEATURES: usize = 1000;
const MAX_DEPENDENCIES: usize = 20_000;
pub(super) const MAX_SCENARIOS: usize = 100;
/// An id becomes a file name under `.git/refs`, where 255 bytes is the limit.
const MAX_ID_BYTES: usize = 120;
const MAX_TITLE_CHARS: usize = 300;
const MAX_REASONS: usize = 200;
/// Each compares a missing id with every one that there is.
const MAX_SUGGESTIONS: usize = 10;

pub struct PlanContext<'a> {
    pub shared: &'a [String],
    /// The ids that are taken in the project. A feature may depend on any that is not dropped.
    pub existing: &'a BTreeMap<FeatureId, Status>,
}

impl Plan {
    /// Every reason to refuse it.
    pub fn validate(&self, context: &PlanContext) -> Vec<String> {
        self.validate_partly(context, &[])
    }

    /// The same, but that `unplanned` need no scenario and overlap nothing.
    pub(crate) fn validate_partly(&self, context: &PlanContext, unplanned: &[FeatureId]) -> Vec<String> {
        bounded(self.reasons(Some(context), unplanned))
    }

    pub(super) fn reasons(&self, context: Option<&PlanContext>, unplanned: &[FeatureId]) -> Vec<String> {
        let mut reasons = self.sizes();
        if !reasons.is_empty() {
            return reasons;
        }
        let taken = context.into_iter().flat_map(|context| context.existing.keys());
        let taken: BTreeMap<_, _> = taken.map(|id| (id.as_str().to_lowercase(), id)).collect();
        let planned: Vec<bool> = self.features.iter().map(|it| !unplanned.contains(&it.id)).collect();
        let (mut seen, mut allowance) = (BTreeMap::new(), Allowance::default());
        for (index, feature) in self.features.iter().enumerate() {
            let (id, mut faults) = (feature.id.as_str(), faults(feature, planned[index], &mut allowance));
            if let Some(other) = taken.get(&id.to_lowercase()) {
                faults.push(format!("needs another id: this project already has \"{other}\""));
            } else if let Some(other) = seen.insert(id.to_lowercase(), index).filter(|_| !id.is_empty()) {
                faults.push(format!("has the same id as feature {}, letter case aside", other + 1));
            }
            reasons.extend(faults.into_iter().map(|fault| format!("{} {fault}.", subject(index, id))));
        }
        reasons.extend(super::question::reasons(&self.questions));
        let graph = Graph::new(&self.features);
        reasons.extend(graph.cycles());
        if let Some(context) = context.filter(|_| !allowance.is_spent()) {
            reasons.extend(graph.missing(context.existing).take(MAX_REASONS + 1));
            reasons.extend(graph.overlaps(context.shared, &planned));
        }
        reasons
    }

    fn sizes(&self) -> Vec<String> {
        if self.features.is_empty() {
            return vec!["The plan has no \"features\". It needs at least one.".to_owned()];
        }
        let total = |count: fn(&PlannedFeature) -> usize| self.features.iter().map(count).sum();
        let sizes = [
            ("features", self.features.len(), MAX_FEATURES),
            ("patterns", total(|feature| feature.files_owned.len()), MAX_PATTERNS),
            ("dependencies", total(|feature| feature.dependencies.len()), MAX_DEPENDENCIES),
        ];
        sizes.into_iter().filter_map(|(what, count, max)| too_many(what, count, max)).collect()
    }
}

pub(super) fn too_many(what: &str, count: usize, max: usize) -> Option<String> {
    (count > max).then(|| format!("The plan has {count} {what}, and the limit is {max}. Split it."))
}

pub(super) fn subject(index: usize, id: &str) -> String {
    if id.is_empty() { format!("Feature {}", index + 1) } else { format!("Feature {}", quoted(id)) }
}

pub(super) fn bounded(mut reasons: Vec<String>) -> Vec<String> {
    if reasons.len() > MAX_REASONS {
        reasons.truncate(MAX_REASONS);
        reasons.push(format!("Only the first {MAX_REASONS} reasons are shown."));
    }
    reasons
}

/// What is wrong with one feature by itself, as predicates.
fn faults(feature: &PlannedFeature, is_planned: bool, allowance: &mut Allowance) -> Vec<String> {
    let mut faults = Vec::from_iter(id_fault(feature.id.as_str()));
    if feature.title.trim().is_empty() {
        faults.push("has no \"title\"".to_owned());
    } else if feature.title.chars().count() > MAX_TITLE_CHARS || feature.title.contains(char::is_control) {
        faults.push(format!("needs a title of one line and at most {MAX_TITLE_CHARS} characters"));
    }
    match feature.test_scenarios.len() {
        0 if is_planned => faults
            .push("has no \"test_scenarios\". It needs at least one, with given, when and then".to_owned()),
        0..=MAX_SCENARIOS => {}
        _ => faults.push(format!("has too many scenarios: the limit is {MAX_SCENARIOS}")),
    }
    for (scenario, number) in feature.test_scenarios.iter().zip(1..) {
        let parts =
            [("\"given\"", &scenario.given), ("\"when\"", &scenario.when), ("\"then\"", &scenario.then)];
        let missing: Vec<_> =
            parts.iter().filter(|(_, text)| text.trim().is_empty()).map(|part| part.0).collect();
        if !missing.is_empty() {
            faults.push(format!("lacks {} in scenario {number}", list(&missing)));
        }
        if scenario.run.as_ref().is_some_and(|run| run.trim().is_empty() || run.contains('\0')) {
            faults.push(format!("has a \"run\" in scenario {number} that is no command"));
        }
    }
    for pattern in &feature.files_owned {
        if let Err(error) = allowance.admit(pattern) {
            faults.push(format!("cannot own one of its files. {}", error.trim_end_matches('.')));
        } else if relative_path(pattern).is_ok_and(|path| is_config_file(&path)) {
            faults.push(format!("cannot own {CONFIG_FILE}, which only the owner may change"));
        }
    }
    faults
}

/// An id is typed on a command line and is part of a git ref.
pub(crate) fn id_fault(id: &str) -> Option<String> {
    // Many scripts write their vowels and tones as combining marks, which are not alphanumeric.
    let is_mark = |c| unicode_ident::is_xid_continue(c) && !matches!(c, '\u{200c}' | '\u{200d}');
    let rule = if id.is_empty() {
        return Some("has no \"id\"".to_owned());
    } else if id.len() > MAX_ID_BYTES {
        &format!("is at most {MAX_ID_BYTES} bytes long")
    } else if !id.chars().all(|c| c.is_alphanumeric() || is_mark(c) || matches!(c, '.' | '-')) {
        "has only letters, digits, `.`, `-` and `_`"
    } else if !id.starts_with(char::is_alphanumeric) {
        "starts with a letter or a digit"
    } else if id.contains("..") || id.ends_with('.') || id.to_lowercase().ends_with(".lock") {
        "has no `..`, and does not end in `.` or `.lock`"
    } else {
        return None;
    };
    Some(format!("needs an id that {rule}"))
}

/// The dependencies inside a plan, by position.
struct Graph<'a> {
    features: &'a [PlannedFeature],
    positions: BTreeMap<&'a FeatureId, usize>,
    /// `via[a][b]` is there if `a` depends on `b`, however indirectly: the step before `b` on a shortest way.
    via: Vec<Vec<Option<u16>>>,
}

impl<'a> Graph<'a> {
    fn new(features: &'a [PlannedFeature]) -> Self {
        let positions: BTreeMap<_, _> = features.iter().map(|feature| &feature.id).zip(0..).collect();
        let direct = |feature: &PlannedFeature| -> Vec<usize> {
            feature.dependencies.iter().filter_map(|id| positions.get(id).copied()).collect()
        };
        let edges: Vec<_> = features.iter().map(direct).collect();
        let search = |start| {
            let (mut via, mut queue) = (vec![None; features.len()], VecDeque::<usize>::from([start]));
            while let Some(from) = queue.pop_front() {
                for &to in &edges[from] {
                    if via[to].is_none() {
                        via[to] = u16::try_from(from).ok();
                        queue.push_back(to);
                    }
                }
            }
            via
        };
        Self { features, via: (0..features.len()).map(search).collect(), positions }
    }

    fn depends(&self, a: usize, b: usize) -> bool {
        self.via[a][b].is_some()
    }

    fn name(&self, index: usize) -> String {
        quoted(self.features[index].id.as_str())
    }

    fn cycles(&self) -> Vec<String> {
        let (mut reasons, mut named) = (Vec::new(), vec![false; self.features.len()]);
        for start in (0..self.features.len()).filter(|&start| self.depends(start, start)) {
            if named[start] {
                continue;
            }
            let back = |at: &usize| self.via[start][*at].map(usize::from).filter(|before| *before != start);
            let mut cycle: Vec<_> = std::iter::successors(Some(start), back).chain([start]).collect();
            cycle.reverse();
            cycle.iter().for_each(|&index| named[index] = true);
            let names: Vec<_> = cycle.into_iter().map(|index| self.name(index)).collect();
            reasons.push(format!("The dependencies form a cycle: {}.", names.join(" → ")));
        }
        reasons
    }

    fn missing(&self, existing: &BTreeMap<FeatureId, Status>) -> impl Iterator<Item = String> {
        let wanted = self.features.iter().enumerate();
        let wanted =
            wanted.flat_map(|(index, feature)| feature.dependencies.iter().map(move |id| (index, id)));
        let mut suggestions = 0..MAX_SUGGESTIONS;
        wanted.filter(|(_, id)| !self.positions.contains_key(id)).filter_map(move |(index, id)| {
            let own = &self.features[index].id;
            let fault = match existing.get(id) {
                Some(Status::Dropped) => "was dropped.".to_owned(),
                Some(_) => return None,
                None => {
                    let alive =
                        existing.iter().filter(|(_, status)| **status != Status::Dropped).map(|(id, _)| id);
                    let ids = self.positions.keys().copied().chain(alive).filter(|id| *id != own);
                    match suggestions.next().and_then(|_| nearest(id.as_str(), ids.map(FeatureId::as_str))) {
                        Some((near, 0.5..)) => format!("does not exist. Did you mean {}?", quoted(near)),
                        _ => "does not exist.".to_owned(),
                    }
                }
            };
            Some(format!(
                "{} depends on {}, which {fault}",
                subject(index, own.as_str()),
                quoted(id.as_str())
            ))
        })
    }

    fn overlaps(&self, shared: &[String], planned: &[bool]) -> Vec<String> {
        let parallel = |a: usize, b: usize| {
            a != b && planned[a] && planned[b] && !self.depends(a, b) && !self.depends(b, a)
        };
        let mut reasons = Vec::new();
        // One reason for such a feature says more than one for each of its pairs.
        for (index, _) in
            self.features.iter().enumerate().filter(|(_, feature)| feature.files_owned.is_empty())
        {
            let others = (0..self.features.len()).filter(|&other| parallel(index, other));
            let others: Vec<_> = others.map(|other| &self.features[other].id).collect();
            if !others.is_empty() {
                reasons.push(format!(
                    "Feature {} names no \"files_owned\", so it overlaps {}. Name its files, or add dependencies.",
                    self.name(index),
                    list(&others),
                ));
            }
        }
        // A pattern that was refused has been told of, and takes no room.
        let sound = |pattern: &&String| Allowance::default().admit(pattern).is_ok();
        let owned = self.features.iter().map(|feature| feature.files_owned.iter().filter(sound).collect());
        let owned: Vec<_> = owned.map(|patterns: Vec<_>| Patterns::of(&patterns)).collect();
        for ((a, b), path) in overlaps(&owned, &Patterns::of(shared), MAX_REASONS + 1, parallel) {
            let how = match path {
                Ok(path) => format!("overlap: both own {}", quoted(&path)),
                Err(TooHard) => "may overlap: the plan's patterns have too many wildcards to tell".to_owned(),
            };
            let (a, b) = (self.name(a), self.name(b));
            reasons.push(format!(
                "Features {a} and {b} {how}. Narrow their files, or make one depend on the other."
            ));
        }
        reasons
    }
}
