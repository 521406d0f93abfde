//! The commands that ask the daemon something and print its answer.

pub mod agent;
pub mod ask;
pub mod audit;
mod browser_login;
pub mod builds;
pub mod checklist;
pub mod devices;
pub mod github;
pub mod hand;
pub mod idea;
pub mod line;
pub mod look;
pub mod loops;
pub mod mcp;
pub mod notify;
pub mod paperclip;
pub mod plan;
mod preview;
mod recover;
pub mod start;
pub mod steer;
pub mod tailscale;
pub mod testflight;
pub mod transcribe;
pub mod trigger;
pub mod uninstall;
pub mod upkeep;
