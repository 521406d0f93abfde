//! Commands and views as they cross the wire. The UI's TypeScript types are generated from here.
//!
//! Invariant: types only. The daemon sends finished views, so no device holds a rule.

mod app;
mod ask;
mod audit;
mod build;
mod card;
mod command;
mod edit;
mod goal;
mod link;
mod plan;
mod preview;
mod project;
mod push;
mod reach;
mod remote;
mod search;
mod sync;
mod take;
mod testflight;
mod trigger;
mod until;

pub use app::*;
pub use ask::*;
pub use audit::*;
pub use build::*;
pub use card::*;
pub use command::*;
pub use edit::*;
pub use goal::*;
pub use link::*;
pub use plan::*;
pub use preview::*;
pub use project::*;
pub use push::*;
pub use reach::*;
pub use remote::*;
pub use search::*;
pub use sync::*;
pub use take::*;
pub use testflight::*;
pub use trigger::*;
pub use until::*;
