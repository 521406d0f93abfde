//! Pushes through APNs, FCM, Web Push, ntfy and OpenClaw. The [`Ledger`] says what each channel is owed, a [`Sender`]
//! makes one try, and the [`Vault`] keeps the keys and tokens.
//!
//! Invariants: the ledger does no I/O, reads no clock and holds no secret. No problem names a token, a key or an
//! endpoint. A device's token never chooses the host that is called, but among the browsers' push services.

mod address;
mod channel;
mod ledger;
mod quiet;
mod sender;
mod services;
mod vault;

pub use address::{Address, Key};
pub use channel::{Channel, Delivery, Errand, Message, Outcome};
use crossing_model::{Code, Problem};
pub use ledger::{Ledger, News};
pub use sender::Sender;
pub use vault::Vault;

fn random<const N: usize>() -> [u8; N] {
    use ring::rand::SecureRandom as _;
    let mut bytes = [0; N];
    ring::rand::SystemRandom::new().fill(&mut bytes).expect("the system has randomness");
    bytes
}

fn invalid(message: impl Into<String>, hint: &str) -> Problem {
    Problem::new(Code::Invalid, message).hint(hint)
}
