//! The conditions that end a loop: the caps, and no progress.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Failure, Feature, Goal, Outcome, Project, Timestamp, Usage};

pub(crate) const HOUR_MILLIS: u64 = 3_600_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Brake {
    Time,
    Money,
    Tokens,
    DailyTokens,
}

impl Brake {
    /// Its key under `[limits]`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Time => "goal_seconds",
            Self::Money => "goal_usd",
            Self::Tokens => "goal_tokens",
            Self::DailyTokens => "daily_tokens",
        }
    }
}

/// What a goal has used, beside what it may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Budget {
    pub seconds: u64,
    pub max_seconds: u64,
    pub usage: Usage,
    pub max_usd: f64,
    pub max_tokens: u64,
    /// In the last 24 hours, of all the project's goals or, where that has less left, of its trigger's.
    pub daily_tokens: u64,
    pub max_daily_tokens: Option<u64>,
    /// For each feature.
    pub max_attempts: u32,
    /// How long an agent may show no sign of life.
    pub max_silence_seconds: u64,
}

impl Budget {
    pub fn tripped(&self) -> Option<Brake> {
        if self.seconds >= self.max_seconds {
            Some(Brake::Time)
        } else if self.usage.usd.is_some_and(|usd| usd >= self.max_usd) {
            Some(Brake::Money)
        } else if self.usage.tokens >= self.max_tokens {
            Some(Brake::Tokens)
        } else {
            self.max_daily_tokens.is_some_and(|max| self.daily_tokens >= max).then_some(Brake::DailyTokens)
        }
    }
}

/// A project's tokens by the hour. A rolling day needs no time zone, and has no midnight to spend twice around.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DailyTokens(BTreeMap<u64, u64>);

impl DailyTokens {
    pub(crate) fn add(&mut self, tokens: u64, now: Timestamp) {
        let hour = self.0.entry(now.0 / HOUR_MILLIS).or_default();
        *hour = hour.saturating_add(tokens);
    }

    pub(crate) fn total(&self, now: Timestamp) -> u64 {
        let day = self.0.range((now.0 / HOUR_MILLIS).saturating_sub(24)..);
        day.fold(0, |sum, (_, tokens)| tokens.saturating_add(sum))
    }

    /// What seems to be spent in the future counts as spent now.
    pub(crate) fn set_back(&mut self, now: Timestamp) {
        let later = self.0.split_off(&(now.0 / HOUR_MILLIS + 1));
        later.into_values().for_each(|tokens| self.add(tokens, now));
    }

    pub(crate) fn forget_before(&mut self, now: Timestamp) {
        self.0.retain(|hour, _| hour + 24 >= now.0 / HOUR_MILLIS);
    }
}

impl Project {
    pub fn budget(&self, goal: &Goal) -> Budget {
        let limits = &goal.config.limits;
        let grants = u64::from(goal.raises) + 1;
        let planning: Usage = goal.plannings.iter().map(|planning| planning.usage).sum();
        let features = self.features.values().filter(|feature| feature.goal == goal.id);
        let own = (self.daily.total(self.charged_until), limits.daily_tokens);
        let of_trigger = self.trigger_tokens(goal).map(|(used, max)| (used, Some(max)));
        let left = |(used, max): (u64, Option<u64>)| max.map_or(u64::MAX, |max| max.saturating_sub(used));
        let (daily_tokens, max_daily_tokens) = of_trigger.filter(|it| left(*it) < left(own)).unwrap_or(own);
        Budget {
            seconds: goal.millis / 1000,
            max_seconds: limits.goal_seconds.saturating_mul(grants),
            usage: planning + features.map(|feature| feature.usage()).sum(),
            max_usd: limits.goal_usd * grants as f64,
            max_tokens: limits.goal_tokens.saturating_mul(grants),
            daily_tokens,
            max_daily_tokens,
            max_attempts: limits.attempts,
            max_silence_seconds: limits.silence_seconds,
        }
    }

    /// Grants a goal as much again as it takes to be under its caps. A limit that the owner has raised in
    /// `crossing.toml` may be enough, and then nothing is added to it.
    pub(crate) fn raise(&mut self, id: crate::GoalId) {
        self.raise_trigger(id);
        let budget = self.budget(&self.goals[&id]);
        if budget.max_daily_tokens.is_some_and(|max| budget.daily_tokens >= max) {
            self.daily = DailyTokens::default();
        }
        let goal = self.goal_mut(id);
        let limits = &goal.config.limits;
        let used = [
            budget.seconds as f64 / limits.goal_seconds as f64,
            budget.usage.usd.unwrap_or_default() / limits.goal_usd,
            budget.usage.tokens as f64 / limits.goal_tokens as f64,
        ];
        goal.raises = goal.raises.max(used.into_iter().fold(0.0, f64::max) as u32);
    }
}

/// How a feature's attempts have stopped getting anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Stall {
    /// Twice in a row, with the same kind of failure.
    SameTree,
    /// Three times in a row, since different code can print the same on its way to a fix.
    SameFailure,
}

impl Feature {
    /// Looks at its last `counted` attempts.
    pub(crate) fn stall(&self, counted: u32) -> Option<Stall> {
        let failed: Vec<_> = (self.counted_attempts().rev().take(counted as usize))
            .map_while(|attempt| match &attempt.outcome {
                Some(Outcome::Failed { failure }) => Some((attempt.tree.as_ref(), failure)),
                _ => None,
            })
            .collect();
        match failed[..] {
            [(Some(tree), a), (Some(other), b), ..]
                if tree == other && discriminant(a) == discriminant(b) =>
            {
                Some(Stall::SameTree)
            }
            [(_, a), (_, b), (_, c), ..] if says_the_same(a, b) && says_the_same(b, c) => {
                Some(Stall::SameFailure)
            }
            _ => None,
        }
    }
}

pub(crate) fn says_the_same(a: &Failure, b: &Failure) -> bool {
    // Timings and addresses differ from run to run. A small whole number may be a count of failures.
    let varies = |word: &&str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        word.contains(|c: char| c.is_ascii_digit())
            && word.parse::<u8>().is_err()
            && !word.starts_with(char::is_alphabetic)
    };
    let output = |failure| Failure::observed(failure).into_iter().flat_map(|it| it.tail.split_whitespace());
    // Unfinished work says nothing but that, and may well be getting on.
    !matches!(a, Failure::Unfinished)
        && a.to_string() == b.to_string()
        && output(a).filter(|word| !varies(word)).eq(output(b).filter(|word| !varies(word)))
}
