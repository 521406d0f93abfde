//! An error as the owner meets it, in every interface.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::EarlierVerdict;

/// What happened, and what to do next. Programs branch on `code`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    /// Of a refused verdict: what another device said of the same commit first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub earlier: Option<Box<EarlierVerdict>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The caller has not proved a paired device's key.
    Unpaired,
    Revoked,
    Forbidden,
    NotFound,
    Invalid,
    TooLarge,
    BadConfig,
    BadPlan,
    BadSignature,
    /// The goal or feature is not in a state that allows this.
    WrongState,
    /// The verdict is on a commit or evidence that is no longer the feature's.
    MovedOn,
    /// The command was given on a version of the plan that is no longer the goal's.
    PlanChanged,
    /// The command was given before its device had seen the latest Stop.
    StopNotSeen,
    /// Worth sending again in a moment.
    Busy,
    Unreachable,
    /// The agent has no login, or its vendor refused it.
    Login,
    DiskFull,
    /// Unverified work would reach other testers than the owner.
    OtherTesters,
    /// The owner's group in TestFlight is gone, or no longer holds them.
    NoGroup,
    /// Apple wants documents about the app's encryption.
    ExportDocuments,
    /// Apple is reviewing those.
    ExportReview,
    /// Something on the desktop, outside Crossing's and the agent's work, is missing or broken.
    Environment,
    /// The app, or the CLI, is too old for the daemon.
    UpdateApp,
    /// The daemon is too old for the device.
    UpdateDesktop,
    /// Also stands for a code that only a later version knows.
    #[serde(other)]
    Internal,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, earlier: None }
    }

    /// The message and the hint, for a place that has room for one text.
    pub fn with_hint(&self) -> String {
        self.hint.as_ref().map_or_else(|| self.message.clone(), |hint| format!("{} {hint}", self.message))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// One to a line, to follow a colon.
pub(crate) fn listed(reasons: &[String]) -> String {
    reasons.iter().map(|reason| format!("\n  - {reason}")).collect()
}

/// The last of an error's chain, which is the one that says what happened.
pub fn root_cause(error: &dyn std::error::Error) -> &dyn std::error::Error {
    error.source().map_or(error, |source| root_cause(source))
}
