//! Flywheel's review profiles, as the layers that each item gets.

use crossing_model::{ChecklistItem, Config, ItemState, ReviewLayer};

use super::CONFIG;
use super::json::{self, Json, Loose, is_among};

/// Lightest first, each with the layers that it has where the file does not say.
const PROFILES: [(&str, &[ReviewLayer]); 4] = [
    ("draft", &[]),
    ("light", &[ReviewLayer::Peer]),
    ("standard", &[ReviewLayer::Peer, ReviewLayer::E2e]),
    ("full", &ReviewLayer::ALL),
];
const FULL: usize = 3;
const RULES: [(&str, &str); 3] = [("1-2", "full"), ("3-5", "standard"), ("6+", "light")];

/// The present name, and the one up to Flywheel 1.6.
fn names(layer: ReviewLayer) -> &'static [&'static str] {
    match layer {
        ReviewLayer::Cleanup => &["cleanup", "self-review"],
        ReviewLayer::Peer => &["peer-review", "code-review"],
        ReviewLayer::CrossModel => &["cross-model"],
        ReviewLayer::E2e => &["e2e"],
    }
}

/// Returns the profile's name, unless `crossing.toml` alone is to decide.
pub fn apply(text: &str, items: &mut [ChecklistItem], warnings: &mut Vec<String>) -> Option<String> {
    let mut give_up = |why: &str| warnings.push(format!("The review profile is not used. {why}"));
    let config = json::read(CONFIG, text).inspect_err(|problem| give_up(&problem.message)).ok()?;
    let (profile, review) = (config.get("profile")?, config.get("review").unwrap_or(&Json::Null));
    let name = profile.first_text(&["default"]).or(profile.text())?;
    if tier(name).is_none() && !is_among(name, &["adaptive"]) {
        give_up(&format!("{CONFIG} names \"{name}\", which Flywheel does not have."));
        return None;
    }
    for (place, item) in items.iter_mut().enumerate() {
        let tier = tier(name).unwrap_or_else(|| adapted(profile, review, item, place == 0));
        item.listed.reviews =
            Some(ReviewLayer::ALL.into_iter().filter(|it| is_on(review, tier, *it)).collect());
    }
    Some(name.to_lowercase())
}

fn tier(name: &str) -> Option<usize> {
    PROFILES.iter().position(|(known, _)| is_among(name, &[known]))
}

fn adapted(profile: &Json, review: &Json, item: &ChecklistItem, is_first: bool) -> usize {
    let rules: Vec<(&str, &str)> = match profile.get("adaptive_rules") {
        Some(rules) => {
            rules.entries().iter().filter_map(|(range, it)| Some((range.as_str(), it.text()?))).collect()
        }
        None => RULES.into(),
    };
    let rule = rules.iter().find(|(range, _)| covers(range, item.plan.priority) == Some(true));
    let holds = [
        ("first_feature", is_first),
        ("was_blocked", item.state == ItemState::Blocked),
        ("has_dependencies", !item.plan.dependencies.is_empty()),
        ("has_cross_model_tool", review.get("tools").and_then(|it| it.get("cross-model")).is_some()),
    ];
    let bumps =
        holds.iter().filter(|it| it.1).filter_map(|(name, _)| profile.get("bump_rules")?.get(name)?.text());
    let start = rule.and_then(|(_, name)| tier(name)).unwrap_or(FULL);
    bumps.fold(start, |now, bump| tier(bump).map_or(now + 1, |to| to.max(now)).min(FULL))
}

/// `3`, `3-5` or `6+`.
fn covers(range: &str, priority: i32) -> Option<bool> {
    let number = |text: &str| text.trim().parse::<i32>().ok();
    if let Some(low) = range.strip_suffix('+') {
        return Some(priority >= number(low)?);
    }
    let (low, high) = range.split_once('-').unwrap_or((range, range));
    Some((number(low)?..=number(high)?).contains(&priority))
}

fn is_on(review: &Json, tier: usize, layer: ReviewLayer) -> bool {
    let (name, usual) = PROFILES[tier];
    let tools = review.get("tools").map(Loose::entries).unwrap_or_default();
    let lacks_tool = tools.iter().any(|(key, tool)| is_among(key, names(layer)) && *tool == Json::Null);
    let set = review.get("profiles").and_then(|profiles| profiles.get(name)?.first(names(layer)));
    !lacks_tool && set.map_or(usual.contains(&layer), |set| *set != Json::Bool(false))
}

/// A `flywheel-config.json` that reviews as the project does.
pub fn config(project: &Config) -> String {
    let name = |layer| names(layer)[0].to_owned();
    let each = |value: &dyn Fn(ReviewLayer) -> Json| {
        Json::Object(ReviewLayer::ALL.map(|it| (name(it), value(it))).into())
    };
    let built_in = || json::object([("tool", "built-in".into()), ("alternatives", Json::Array(Vec::new()))]);
    let profiles = |value: &dyn Fn(usize) -> Json| {
        Json::Object(
            PROFILES.iter().enumerate().rev().map(|(tier, it)| (it.0.to_owned(), value(tier))).collect(),
        )
    };
    let layers = |tier: usize| {
        each(&|layer| match (layer, PROFILES[tier].1.contains(&layer)) {
            (ReviewLayer::Peer, true) => ["verdict", "top5", "full"][tier - 1].into(),
            (_, is_on) => is_on.into(),
        })
    };
    let run = |tier: usize| {
        json::object([("run", ["none", "built-in-only", "primary-only", "all-platforms"][tier].into())])
    };
    // Flywheel has no second model of its own.
    let tool = |layer| match project.review.contains(&layer) && layer != ReviewLayer::CrossModel {
        true => "built-in".into(),
        false => Json::Null,
    };
    let config = json::object([
        ("planning", built_in()),
        (
            "multi_agent",
            json::object([("tool", "claude-code-native".into()), ("alternatives", Json::Array(Vec::new()))]),
        ),
        (
            "profile",
            json::object([
                ("default", if project.review.is_empty() { "draft" } else { "full" }.into()),
                ("adaptive_rules", json::object(RULES.map(|(range, name)| (range, name.into())))),
                ("bump_rules", json::object([])),
            ]),
        ),
        (
            "review",
            json::object([
                ("layers", json::of(&ReviewLayer::ALL.map(name))),
                ("tools", each(&tool)),
                ("alternatives", json::object([])),
                ("profiles", profiles(&layers)),
            ]),
        ),
        ("verification", json::object([("platforms", json::object([])), ("profiles", profiles(&run))])),
        ("source", json::object([("type", "user-input".into()), ("paths", Json::Array(Vec::new()))])),
        ("scope_rule", "one-feature-per-session".into()),
        ("exit_rule", "merge-ready".into()),
        ("branch_naming", "feat/{id}-{slug}".into()),
    ]);
    let root = json::tree("{}\n");
    root.set_value(config);
    root.to_string()
}
