//! Audio to text.
//!
//! A [`Take`] is fed sound as it comes. It is cut at pauses, and each piece goes to Whisper or to the owner's
//! endpoint while the next is still being spoken.
//!
//! Invariants:
//! - Audio leaves this machine only for an endpoint that the owner has named, and is never written to disk.
//! - whisper.cpp runs only in a child process, which ends when it is idle or its parent is gone.
//! - A download is used only if it has its pinned hash.
//! - Sound in which no voice is found reaches no model.

mod cutter;
mod decode;
mod endpoint;
mod model;
mod names;
mod script;
mod settings;
mod take;
mod whisper;

use crossing_model::{Code, Problem};
pub use decode::{decode, decode_bytes};
pub use model::Model;
pub use names::names;
pub use settings::{SETTINGS_FILE, Settings};
pub use take::{Hints, Speech, Take, Transcript};
pub use whisper::{processor, work};

/// Samples a second. All sound here is 16-bit mono at this rate.
pub const RATE: usize = 16_000;

/// From little-endian bytes.
pub fn samples(bytes: &[u8]) -> Vec<i16> {
    bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()
}

fn bytes(samples: &[i16]) -> impl Iterator<Item = u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes())
}

/// For `map_err`: "Cannot `what`: the cause."
fn cannot<E: std::error::Error>(what: impl std::fmt::Display) -> impl Fn(E) -> Problem {
    move |error| {
        let cause = crossing_model::root_cause(&error);
        Problem::new(Code::Environment, format!("Cannot {what}: {cause}."))
    }
}

/// For a service that may be silent for minutes.
fn http(redirects: reqwest::redirect::Policy) -> Result<reqwest::Client, Problem> {
    crossing_http::client(|builder| {
        builder.redirect(redirects).read_timeout(std::time::Duration::from_secs(300))
    })
}
