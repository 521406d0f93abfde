//! The reconciler, its jobs and the views. No HTTP.
//!
//! Invariants: one thread writes, and it holds nothing that is not in the store. A job starts only after it is
//! stored, never changes the state itself, and reports once. A view is shown only after its change is stored.

mod audit;
mod awake;
mod backup;
mod behind;
mod config;
mod damage;
mod engine;
mod hand;
mod home;
mod hub;
mod jobs;
mod moved;
mod notifier;
mod previews;
mod reconciler;
mod room;
mod takes;
mod trace;
mod views;

pub use awake::KEEPS_AWAKE;
pub use backup::back_up;
use crossing_clock::now;
pub use crossing_evidence::Folder;
pub use engine::{Engine, Options};
pub use home::LOCK;
pub use previews::{Offer, Visit};

fn random_id() -> String {
    let bytes: [u8; 6] =
        ring::rand::generate(&ring::rand::SystemRandom::new()).expect("the system has randomness").expose();
    hex::encode(bytes)
}
