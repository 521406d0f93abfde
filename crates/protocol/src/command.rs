//! What a device asks of the daemon.

pub use crossing_model::ProjectCommand;
use crossing_model::{DeviceId, GoalId, ProjectId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Request {
    /// Random. A request that is sent again with the same key gets its first answer, and is not done twice.
    pub key: String,
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Command {
    Project {
        project: ProjectId,
        /// The project's `stops`, as the device had seen it when the owner acted.
        stops_seen: u64,
        command: ProjectCommand,
    },
    /// Registers the repository at this path of the desktop, unless it is registered.
    AddProject {
        path: String,
    },
    /// Has the project go on in the repository at this path.
    MoveProject {
        project: ProjectId,
        path: String,
    },
    /// Deletes the project with its history, once none of its jobs runs. Its repository is not touched.
    ForgetProject {
        project: ProjectId,
    },
    RevokeDevice {
        device: DeviceId,
    },
    /// Grants or withdraws the right to give verdicts. Only a device that has the right can grant it.
    AllowVerdicts {
        device: DeviceId,
        allowed: bool,
    },
    Push {
        command: crate::PushCommand,
    },
    Shutdown,
}

impl Command {
    pub fn pictures_mut(&mut self) -> Vec<&mut crossing_model::Picture> {
        if let Self::Project { command, .. } = self { command.pictures_mut() } else { Vec::new() }
    }
}

/// The command is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub project: Option<ProjectId>,
    /// The goals that it started or changed.
    pub goals: Vec<GoalId>,
    /// A replica that has reached this cursor shows the result.
    pub cursor: crate::Cursor,
}
