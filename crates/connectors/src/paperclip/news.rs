//! What an issue is told of its goal. Whatever an agent wrote is quoted, and no code, output or report is told.

use crossing_model::{Block, Evidence, FeatureId, Stage, Status, cut, fenced, one_line};
use crossing_protocol::{CardView, FeatureView, GoalView, Why};

const MAX_QUOTED_CHARS: usize = 6000;

/// One thing to tell, once.
pub struct News {
    pub name: String,
    pub text: String,
    /// Its evidence follows the text.
    pub card: Option<FeatureId>,
}

impl News {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), card: None }
    }
}

/// All that is worth telling of an open goal as it stands.
pub fn of(view: &GoalView) -> Vec<News> {
    let goal = &view.goal;
    let mut all = Vec::new();
    if !view.features.is_empty() {
        let lead = if goal.stage == Stage::AwaitingGo {
            "This plan waits for the owner's Go in Crossing."
        } else {
            "This plan is running."
        };
        let assumed = view
            .questions
            .iter()
            .filter_map(|it| Some(format!("\n{} Assumed: {}", it.question, it.options.first()?)));
        let plan = titles(view.features.iter()) + &assumed.collect::<String>();
        all.push(News::new("plan", format!("{lead}\n\n{}", quote(&plan))));
    }
    all.extend(questions(view).map(|(_, news)| news));
    let is_stuck = |it: &&FeatureView| it.status == Status::Blocked && question(it).is_none();
    for feature in view.features.iter().filter(is_stuck) {
        let text =
            format!("A feature is blocked. Crossing shows the owner why.\n\n{}", quote(&title(feature)));
        all.push(News::new(format!("blocked {} {}", feature.plan.id, feature.attempts), text));
    }
    if goal.halt.is_some() || goal.stage.is_stuck() {
        let attempts: u32 = view.features.iter().map(|it| it.attempts).sum();
        all.push(News::new(
            format!("halted {attempts}"),
            "The work has halted, and waits for the owner in Crossing.",
        ));
    }
    // Not before the goal finishes, so that they share a comment.
    if goal.finished_at.is_some() {
        let waiting = view.features.iter().filter(|it| it.status == Status::Implemented);
        all.extend(waiting.map(|it| News {
            name: format!("implemented {} {}", it.plan.id, it.commit.clone().unwrap_or_default()),
            text: "This waits for the owner's verdict in Crossing, which observed:".to_owned(),
            card: Some(it.plan.id.clone()),
        }));
    }
    all
}

pub fn questions(view: &GoalView) -> impl Iterator<Item = (&FeatureId, News)> {
    view.features.iter().filter_map(|feature| {
        let (id, question) = (&feature.plan.id, question(feature)?);
        let text = format!(
            "An agent asks this. Answer in a comment. If several ask, begin it with the same name and a colon.\n\n{}",
            quote(&format!("{id}: {question}"))
        );
        Some((id, News::new(format!("question {id} {} {question}", feature.attempts), text)))
    })
}

fn question(feature: &FeatureView) -> Option<&str> {
    let Some(Why::Blocked { block: Block::Question { question } }) = &feature.why else { return None };
    Some(question)
}

/// Of a goal that is no longer open: whether all of it is merged, and the last word.
pub fn ending(view: &GoalView) -> (bool, String) {
    let with = |status| view.features.iter().filter(move |it| it.status == status);
    let (merged, dropped) = (titles(with(Status::Merged)), titles(with(Status::Dropped)));
    let is_done = view.goal.stage == Stage::Closed && dropped.is_empty() && !merged.is_empty();
    let mut text = match is_done {
        true => "The owner has verified all of it, and it is merged.".to_owned(),
        false => "The owner has dropped this, or a part of it, so Crossing hands the issue back.".to_owned(),
    };
    for (heading, features) in [("Merged", merged), ("Dropped", dropped)] {
        if !features.is_empty() {
            text += &format!("\n\n{heading}:\n\n{}", quote(&features));
        }
    }
    (is_done, text)
}

pub fn evidence(card: &CardView) -> String {
    let lines = std::iter::once(title(&card.feature)).chain(card.evidence.iter().flat_map(|it| observed(it)));
    quote(&lines.collect::<Vec<_>>().join("\n"))
}

fn observed(evidence: &Evidence) -> Vec<String> {
    let mut lines = vec![
        format!("Commit: {}", evidence.commit),
        format!("Files changed: {}", evidence.files.len()),
        format!(
            "Screens changed: {}",
            evidence.screenshots.iter().filter(|it| it.changed_pixels > 0).count()
        ),
        format!("Tests removed or skipped: {}", evidence.weakened_tests.len()),
    ];
    lines.extend(evidence.checks.iter().map(|check| {
        format!(
            "Check {}: {}{}",
            check.name,
            check.ending(),
            if check.flaky { ", at its second run" } else { "" }
        )
    }));
    lines.extend(
        evidence.scenarios.iter().map(|it| format!("{}: {}", it.result, one_line(&it.scenario.then))),
    );
    lines
}

fn titles<'a>(features: impl Iterator<Item = &'a FeatureView>) -> String {
    features.map(title).collect::<Vec<_>>().join("\n")
}

fn title(feature: &FeatureView) -> String {
    format!("{}: {}", feature.plan.id, one_line(&feature.plan.title))
}

/// A fence is not enough. Even in one, Paperclip wakes whoever a link mentions, and takes `\n` for a new line.
pub fn quote(text: &str) -> String {
    let kept: String = text.chars().filter(|it| *it == '\n' || !it.is_control()).collect();
    let kept = cut(&kept, MAX_QUOTED_CHARS);
    fenced(&kept.replace("](", "]\u{200b}(").replace("\\n", "\\\u{200b}n").replace("\\r", "\\\u{200b}r"))
}
