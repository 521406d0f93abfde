//! Where a goal came from, when the owner did not start it in the app or on the command line.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Device, DeviceKind, Goal, TriggerName};

const MAX_ABOUT_CHARS: usize = 100;
const MAX_LINK_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Origin {
    pub source: Source,
    /// Only the daemon sets it.
    pub trigger: Option<TriggerName>,
    /// One line, such as an issue's number and title.
    pub about: Option<String>,
    pub link: Option<String>,
    /// The spec holds words that are not the owner's. The agents and the owner are told.
    pub untrusted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Schedule,
    Commit,
    Webhook,
    Testflight,
    Github,
    Line,
    Paperclip,
    Assistant,
}

impl Origin {
    pub fn of(source: Source) -> Self {
        let untrusted = !matches!(source, Source::Schedule | Source::Line);
        Self { source, trigger: None, about: None, link: None, untrusted }
    }

    /// What is kept of the origin that a device names. An assistant cannot vouch for what it passes on.
    pub(crate) fn named_by(caller: &Device, named: Option<Self>) -> Option<Self> {
        if caller.kind == DeviceKind::Assistant {
            return Some(Self::of(Source::Assistant));
        }
        named.map(|origin| Self {
            trigger: None,
            about: origin.about.as_deref().and_then(about),
            link: origin.link.filter(|link| is_web_link(link)),
            ..origin
        })
    }
}

impl Goal {
    /// Go given in advance does not let outside text have code run unconfined before the owner has seen a plan.
    pub fn runs_unasked(&self) -> bool {
        let is_outside = self.origin.as_ref().is_some_and(|origin| origin.untrusted);
        self.go && !(is_outside && self.config.has_unconfined_step())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Schedule => "a schedule",
            Self::Commit => "a new commit",
            Self::Webhook => "a webhook",
            Self::Testflight => "TestFlight",
            Self::Github => "GitHub",
            Self::Line => "LINE",
            Self::Paperclip => "Paperclip",
            Self::Assistant => "an assistant",
        })
    }
}

/// Nothing, for a blank.
pub(crate) fn about(text: &str) -> Option<String> {
    Some(crate::cut(&crate::one_line(text), MAX_ABOUT_CHARS)).filter(|line| !line.is_empty())
}

/// Any other scheme could run something when the owner taps it.
pub(crate) fn is_web_link(link: &str) -> bool {
    (link.starts_with("https://") || link.starts_with("http://"))
        && link.len() <= MAX_LINK_BYTES
        && !link.contains(|char: char| char.is_whitespace() || char.is_control())
}
