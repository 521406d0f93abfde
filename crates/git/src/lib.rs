//! The mirror, checkouts, diffs and merges, on the git command line.
//!
//! Invariants:
//! - The mirror holds only target branches and features, runs with none of the owner's hooks or configuration,
//!   and never loses an object.
//! - Git never runs unconfined in a folder that an agent could have written, and what an agent made is checked as
//!   it enters the mirror.
//! - In the owner's repository Crossing adds and packs objects, writes `refs/crossing/` and moves the target branch
//!   forwards. It overwrites no edit of theirs and runs no hook. Only `remote` asks a server.
//! - Whatever is killed is finished or undone by the next call.

mod branch;
mod candidate;
mod change;
mod checkout;
mod command;
mod diff;
mod error;
mod files;
mod gained;
mod gc;
mod git_dir;
mod guard;
mod history;
mod land;
mod leave;
mod lfs;
mod mirror;
mod missing;
mod names;
mod pack;
mod patch;
mod remote;
mod repository;
mod settings;
mod skip;
mod submodule;
mod take;
mod tree;
mod upkeep;
pub mod workspace;

pub use checkout::{Checkout, Start};
pub use diff::Diff;
pub use error::{Error, Result};
pub use history::{Commit, Merge, Replayed};
pub use land::Landing;
pub use mirror::Mirror;
pub use names::TreeId;
pub use patch::PATCH_BYTES;
pub use remote::{Fetched, Remote};
pub use repository::Repository;
pub use skip::Skip;
pub use take::FILE_BYTES;
pub use tree::TreeFile;
pub use upkeep::LOOSE_OBJECTS;
