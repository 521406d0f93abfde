//! What rounds work towards, and what one run of its command comes to.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::reading::{self, Unread};
use crate::{Code, Observation, Patterns, Problem};

pub const MAX_ROUNDS: u32 = 50;
const MAX_COMMAND_BYTES: usize = 8192;
const MAX_PATTERNS: usize = 200;
/// From here on a shell says that it could not run the command, or that a signal ended it.
const NOT_RUN: i32 = 126;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Condition {
    pub run: String,
    /// Without one, the condition is that the command exits 0.
    pub threshold: Option<Threshold>,
    /// At most, since the owner last had a say.
    pub rounds: u32,
    /// More files that do the measuring.
    #[serde(default)]
    pub protect: Vec<String>,
    /// Files that a round may change, though they look as if they did the measuring.
    #[serde(default)]
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Threshold {
    pub bound: Bound,
    pub value: f64,
    /// Where the number is: the words around it, or a JSON pointer.
    pub read: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    AtLeast,
    AtMost,
}

/// The command at one commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Measurement {
    pub met: bool,
    pub value: Option<f64>,
    /// What the value was read from.
    pub line: Option<String>,
    /// Why it says nothing either way.
    pub unread: Option<Unread>,
    pub observed: Observation,
}

impl Bound {
    /// The better of two numbers is the greater.
    pub(super) fn compare(self, a: f64, b: f64) -> Ordering {
        let order = a.partial_cmp(&b).unwrap_or(Ordering::Equal);
        if self == Self::AtLeast { order } else { order.reverse() }
    }
}

impl Condition {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let refuse = |message: &str, hint: &str| Err(Problem::new(Code::Invalid, message).hint(hint));
        if self.run.trim().is_empty() || self.run.contains('\0') || self.run.len() > MAX_COMMAND_BYTES {
            return refuse(
                "The condition needs a command of at most 8 KiB.",
                "Commit a script, and name it.",
            );
        }
        if !(1..=MAX_ROUNDS).contains(&self.rounds) {
            return refuse(
                &format!("A goal has from 1 to {MAX_ROUNDS} rounds."),
                "Choose a number in that range.",
            );
        }
        if let Some(Threshold { value, read, .. }) = &self.threshold {
            if !value.is_finite() {
                return refuse("The threshold is not a number.", "Write it like 90 or 0.9.");
            }
            if read.as_ref().is_some_and(|it| it.trim().is_empty() || it.len() > MAX_COMMAND_BYTES) {
                return refuse(
                    "Nothing says where the number is.",
                    "Give the words around it, or leave that out.",
                );
            }
        }
        if self.protect.len() + self.allow.len() > MAX_PATTERNS {
            return refuse(
                &format!("A condition has at most {MAX_PATTERNS} patterns."),
                "Name whole folders.",
            );
        }
        let patterns = Patterns::check(&self.protect).and(Patterns::check(&self.allow));
        patterns.map_err(|why| Problem::new(Code::Invalid, why).hint("Correct it, and start again."))
    }

    /// Whether the condition is nothing but that this command passes.
    pub(super) fn is_that(&self, run: &str) -> bool {
        self.threshold.is_none() && self.run.trim() == run.trim()
    }

    /// `base` is the measurement that the rounds began with, whose line and exit status a later one has to match.
    pub fn read(&self, observed: Observation, output: &str, base: Option<&Measurement>) -> Measurement {
        let exit = observed.exit.filter(|exit| *exit < NOT_RUN);
        let Some(threshold) = &self.threshold else {
            let unread = exit.is_none().then_some(Unread::Ending);
            return Measurement { met: observed.passed(), unread, observed, ..Measurement::default() };
        };
        // Tools exit 1 while they count faults. A crash that leaves `wc -l` nothing to count exits otherwise.
        let ended =
            exit.is_some_and(|exit| exit <= 1 || base.is_none_or(|it| it.observed.exit == Some(exit)));
        let like = base.and_then(|base| base.line.as_deref());
        let meets = |value: f64| threshold.bound.compare(value, threshold.value).is_ge();
        // `sh: 1: cannot open app.js` has a number too, and so has `wc` after a pipe that broke.
        let is_doubtful = |value: f64, line: &str| {
            let is_guess = base.is_none() && threshold.read.is_none() && exit != Some(0);
            is_guess && (!reading::is_bare(line) || meets(value) && output.trim() != line)
        };
        match if ended { reading::number(output, threshold, like) } else { Err(Unread::Ending) } {
            Ok((value, line)) if is_doubtful(value, &line) => {
                Measurement { unread: Some(Unread::Ending), observed, ..Measurement::default() }
            }
            Ok((value, line)) => Measurement {
                met: meets(value),
                value: Some(value),
                line: Some(line),
                unread: None,
                observed,
            },
            Err(unread) => Measurement { unread: Some(unread), observed, ..Measurement::default() },
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.bound == Bound::AtLeast { "at least" } else { "at most" }, self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_counts_only_if_the_command_ended_as_it_does_when_it_works() {
        let threshold = Some(Threshold { bound: Bound::AtMost, value: 0.0, read: None });
        let condition = Condition { threshold, ..Condition::default() };
        let ended = |exit| Observation { exit, ..Observation::default() };
        let base = condition.read(ended(Some(2)), "12\n", None);
        assert_eq!((base.value, base.met), (Some(12.0), false));
        for (exit, met) in
            [(Some(0), true), (Some(1), true), (Some(2), true), (Some(3), false), (None, false)]
        {
            assert_eq!(condition.read(ended(exit), "0\n", Some(&base)).met, met, "{exit:?}");
        }
        assert_eq!(condition.read(ended(Some(127)), "0\n", None).unread, Some(Unread::Ending));
    }
}
