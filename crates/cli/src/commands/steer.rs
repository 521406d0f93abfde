//! Verdicts, answers, and the commands that halt a goal or let it go on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crossing_model::{CommitId, Decision, FeatureId, GoalId, Problem, Verdict};
use crossing_protocol::{BuildStatus, ProjectCommand};

use crate::draw::next;
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

/// A feature, and the commit at which the owner saw it.
#[derive(Clone)]
pub struct Pinned {
    pub feature: FeatureId,
    pub commit: Option<String>,
}

pub fn pinned(text: &str) -> Result<Pinned, &'static str> {
    let Some((feature, commit)) = text.split_once('@') else {
        return Ok(Pinned { feature: text.into(), commit: None });
    };
    if commit.len() < 4 || !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err("a commit is at least 4 hexadecimal digits");
    }
    Ok(Pinned { feature: feature.into(), commit: Some(commit.to_ascii_lowercase()) })
}

pub async fn verify(features: Vec<Pinned>) -> Result<(), Problem> {
    judge(features, Decision::Verified, String::new(), &[]).await
}

pub async fn reject(feature: Pinned, why: String, images: &[PathBuf]) -> Result<(), Problem> {
    judge(vec![feature], Decision::SentBack, why, images).await
}

async fn judge(
    features: Vec<Pinned>,
    decision: Decision,
    note: String,
    images: &[PathBuf],
) -> Result<(), Problem> {
    let project = Project::here().await?;
    let cards = project.cards(features.iter().map(|pinned| &pinned.feature)).await?;
    let pictures = super::start::upload_pictures(&project, Vec::new(), images).await?;
    let mut verdicts = Vec::new();
    for (Pinned { feature, commit }, card) in features.into_iter().zip(cards) {
        // A commit that is not the card's goes as it was typed, for the daemon to refuse and explain.
        let present = card.feature.commit.unwrap_or_default();
        let commit =
            commit.filter(|typed| !present.as_str().starts_with(typed)).map_or(present, CommitId::new);
        let evidence = card.evidence_digest.unwrap_or_default();
        let verdict =
            Verdict { feature, commit, evidence, decision, note: note.clone(), pictures: pictures.clone() };
        if !verdicts.contains(&verdict) {
            verdicts.push(verdict);
        }
    }
    let (tone, done) = match decision {
        Decision::Verified => (Tone::Good, "Verified"),
        Decision::SentBack => (Tone::Warn, "Sent back"),
    };
    let mut page = Page::default();
    for verdict in &verdicts {
        page.push(line().with(tone, done).plain(format!(
            " {} at {}.",
            verdict.feature,
            verdict.commit.short()
        )));
    }
    let verdicts =
        verdicts.into_iter().map(|verdict| project.connection.sign(&project.id, verdict)).collect();
    project.send(ProjectCommand::Verdicts { verdicts }).await?;
    next::steps(&mut page, [next::wait()]);
    terminal::print(page)
}

pub async fn answer(feature: FeatureId, text: String) -> Result<(), Problem> {
    let done = format!("The next attempt at {feature} is given your answer.");
    steer(ProjectCommand::Answer { feature, text }, |_| done.clone(), Some(next::wait())).await
}

pub async fn retry(feature: FeatureId) -> Result<(), Problem> {
    let done = format!("{feature} is tried again.");
    steer(ProjectCommand::Retry { feature }, |_| done.clone(), Some(next::wait())).await
}

pub async fn drop(feature: FeatureId) -> Result<(), Problem> {
    let done = format!("Dropped {feature}.");
    steer(ProjectCommand::Drop { feature }, |_| done.clone(), None).await
}

pub async fn revert(feature: FeatureId) -> Result<(), Problem> {
    let done = |goal| format!("Goal {goal} undoes {feature}. Nothing changes until you verify it.");
    steer(ProjectCommand::Revert { feature: feature.clone() }, done, Some(next::wait())).await
}

pub async fn pause(goal: Option<GoalId>) -> Result<(), Problem> {
    let done = |goal| format!("Paused goal {goal}. Its running attempts go on to their end.");
    steer(ProjectCommand::Pause { goal }, done, Some(next::resume(goal))).await
}

pub async fn stop(goal: Option<GoalId>) -> Result<(), Problem> {
    steer(ProjectCommand::Stop { goal }, |goal| format!("Stopped goal {goal}."), Some(next::resume(goal)))
        .await
}

pub async fn resume(goal: Option<GoalId>) -> Result<(), Problem> {
    steer(ProjectCommand::Resume { goal }, |goal| format!("Resumed goal {goal}."), Some(next::wait())).await
}

pub async fn discard(goal: GoalId) -> Result<(), Problem> {
    steer(ProjectCommand::Discard { goal }, |goal| format!("Discarded goal {goal}."), None).await
}

/// Sends a command, and says what it did to each goal that it changed.
async fn steer(
    command: ProjectCommand,
    done: impl Fn(GoalId) -> String,
    step: Option<next::Step>,
) -> Result<(), Problem> {
    let project = Project::here().await?;
    let stopped = async || {
        let builds = project.builds().await?.builds.into_iter().map(|it| it.build);
        let builds =
            builds.filter(|it| it.state == BuildStatus::Stopped).map(|it| format!("build {}", it.id));
        let triggers = project.triggers().await?.triggers.into_iter();
        let triggers = triggers.filter(|it| it.halt == Some(crossing_model::TriggerHalt::Stopped));
        let triggers = triggers.map(|it| format!("the trigger {}", it.settings.name));
        Ok::<BTreeSet<_>, Problem>(builds.chain(triggers).collect())
    };
    let before = stopped().await?;
    let goals = project.send(command).await?.goals;
    let after = stopped().await?;
    if goals.is_empty() && before == after {
        return terminal::print(line().plain("Nothing was running."));
    }
    let mut page = Page::default();
    goals.into_iter().for_each(|goal| page.push(line().plain(done(goal))));
    after.difference(&before).for_each(|what| page.push(line().plain(format!("Stopped {what}."))));
    before.difference(&after).for_each(|what| page.push(line().plain(format!("Resumed {what}."))));
    next::steps(&mut page, step);
    terminal::print(page)
}
