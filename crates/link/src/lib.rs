//! Pairing, device keys and pinned TLS.
//!
//! Invariants:
//! - A place on the network gives no rights. Only a key does, and only an invitation makes a key known.
//! - A device trusts one certificate, the one that its pairing code names, and no authority.
//! - Every file that this crate writes is private to its user, and appears whole or not at all.
//! - Time is an argument.

mod address;
mod code;
pub mod file;
mod gate;
mod invitations;
mod key;
#[cfg(any(target_os = "android", target_os = "ios", test))]
mod keychain;
mod local;
mod secret;
mod tls;
mod version;

pub use address::in_tailnet;
pub use code::{Desktop, MAX_ADDRESSES, PairingCode};
pub use gate::Gate;
pub use invitations::Invitations;
pub use key::DeviceKey;
pub use local::LocalDaemon;
pub use secret::{random, random_text};
pub use tls::{Certificate, pinned_to};
pub use version::Version;
