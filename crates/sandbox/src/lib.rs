//! The one place where a project's or an agent's process starts and is killed.
//!
//! Every command is started by the helper: Crossing's own executable, which is process 1 of the sandbox and
//! holds one end of a socket whose other end is the daemon's.
//!
//! Invariants:
//! - When that socket closes, for whatever reason, the whole process tree dies.
//! - A command sees its cell's three folders, the system and the toolchains, and reaches the network only
//!   through sockets that the daemon serves.
//! - Commands and environments cross the socket, so no secret is in an argument list.
//! - An [`Output`] holds no secret that its cell knows. Only a stream is exact.
//! - Where no sandbox can start, nothing runs.

mod cell;
mod channel;
mod child;
mod confine;
mod environment;
mod error;
mod helper;
mod inlet;
mod kit;
mod network;
mod output;
mod owner;
mod process;
mod refusals;
mod sandbox;
mod secrets;
mod steps;
mod toolchains;
mod undo;
mod untrusted;

pub use cell::{Cell, Policy};
pub use child::Child;
pub use environment::owners_variables;
pub use error::Error;
pub use helper::helper_main;
pub use inlet::Inlet;
pub use network::registries;
pub use output::{Capture, Output};
pub use owner::find_program;
pub use process::{Process, Turn, exclusive_turn};
pub use sandbox::Sandbox;
pub use secrets::Secrets;
pub use steps::{Answer, Broker, Call, NOT_RUN, ask_for_step};
pub use undo::{UNDO_VARIABLE, undo};
pub use untrusted::{open_untrusted, read_untrusted, write_untrusted};
