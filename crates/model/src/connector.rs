//! What a device may do that only passes on the words of a chat, a service or an assistant.

use crate::{Code, Decision, Device, DeviceKind, Problem, ProjectCommand};

impl DeviceKind {
    /// It never has the right to verify, and can neither pair a device nor change the desktop.
    pub fn is_connector(self) -> bool {
        match self {
            Self::Connector | Self::Assistant => true,
            Self::Phone | Self::Window | Self::Browser | Self::Cli => false,
        }
    }
}

impl Device {
    pub fn check_not_connector(&self) -> Result<(), Problem> {
        if !self.kind.is_connector() {
            return Ok(());
        }
        Err(Problem::new(Code::Forbidden, format!("\"{}\" may not do that.", self.name))
            .hint("Only the owner can, in the app or on the command line."))
    }

    /// For sound and pictures. A chat passes them on, and an assistant has only words.
    pub fn check_may_upload(&self) -> Result<(), Problem> {
        if self.kind == DeviceKind::Connector { Ok(()) } else { self.check_not_connector() }
    }

    /// A command that is not named here is closed to connectors.
    pub fn check_scope(&self, command: &ProjectCommand) -> Result<(), Problem> {
        // An assistant reads pages and mail, so what it passes on may be anybody's wish.
        let may_run = self.kind == DeviceKind::Connector;
        let is_open = match command {
            // Starting from an idea deletes it.
            ProjectCommand::Start { go, idea, .. } => idea.is_none() && (may_run || !go),
            ProjectCommand::Go { .. } | ProjectCommand::Discard { .. } | ProjectCommand::Resume { .. } => {
                may_run
            }
            // At worst it sends work back: only git can show that something is merged.
            ProjectCommand::PullRequest { .. } => may_run,
            // A chat answers a plan's questions.
            ProjectCommand::Revise { .. } => may_run,
            ProjectCommand::Verdicts { verdicts } => {
                verdicts.iter().all(|it| it.verdict.decision == Decision::SentBack)
            }
            ProjectCommand::Answer { .. } | ProjectCommand::Stop { .. } => true,
            // The owner's trigger decides what comes of an event.
            ProjectCommand::Trigger { command: crate::TriggerCommand::Fire { .. }, .. } => may_run,
            _ => false,
        };
        if is_open { Ok(()) } else { self.check_not_connector() }
    }
}
