//! The ways in that are not the app: outside events in, `protocol` commands out.
//!
//! Invariants:
//! - A connector is a paired device like any other, and reaches the daemon only through the device API.
//! - The daemon, not this crate, limits what such a device may do. None can verify.
//! - No rule of the daemon's is repeated here.

mod caller;
pub mod checklist;
mod connector;
pub mod github;
pub mod hooks;
pub mod line;
pub mod mcp;
pub mod paperclip;
mod resident;
mod views;
mod webhook;

pub use caller::Caller;
pub use connector::Connector;
pub use resident::{Context, Listen, Listening, Resident, Supervisor};
pub use views::Views;
pub use webhook::MAX_WEBHOOK_BYTES;

/// The connectors that run in the daemon's process.
pub const RESIDENTS: &[Resident] = &[
    Resident { name: line::NAME, run: |context| Box::pin(line::run(context)) },
    Resident { name: hooks::NAME, run: |context| Box::pin(hooks::run(context)) },
    Resident { name: github::NAME, run: |context| Box::pin(github::run(context)) },
    Resident { name: paperclip::NAME, run: |context| Box::pin(paperclip::run(context)) },
];
