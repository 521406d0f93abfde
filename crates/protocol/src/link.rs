//! How a device pairs, proves its key and invites another.

use crossing_model::{Device, DeviceId, DeviceKind, Digest, PublicKey, Signature, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Raised only by a change that the other side could misread. A new view, field or command is no such change.
pub const PROTOCOL: u32 = 1;
/// A stream of changes that has no news says so this often.
pub const HEARTBEAT_SECONDS: u64 = 5;
/// The most that `POST /api/blobs` takes.
pub const MAX_PICTURE_BYTES: usize = 20 << 20;
/// A picture is scaled until neither side is longer. Vendors refuse a request with many larger ones.
pub const MAX_PICTURE_SIDE: u32 = 2000;
/// The most that `POST /api/commands` takes.
/// Room for the largest plan as a JSON string, in which each quote and line end takes two bytes.
pub const MAX_REQUEST_BYTES: usize = 2 * crossing_model::MAX_PLAN_BYTES;

/// The reply to `POST /api/challenge`. It can be answered once, within a minute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Challenge {
    pub nonce: String,
}

impl Challenge {
    /// The text that a device signs.
    pub fn statement(&self) -> String {
        format!("crossing session 1\n{}", self.nonce)
    }
}

/// The body of `POST /api/pair`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PairRequest {
    /// From an invitation.
    pub secret: String,
    pub name: String,
    pub kind: DeviceKind,
    pub key: PublicKey,
    #[serde(flatten)]
    pub challenge: Challenge,
    pub signature: Signature,
}

/// The body of `POST /api/session`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SessionRequest {
    pub device: DeviceId,
    #[serde(flatten)]
    pub challenge: Challenge,
    pub signature: Signature,
}

/// The reply to both. When the token is refused as `unpaired`, the device proves its key again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Session {
    pub token: String,
    pub device: Device,
}

/// The reply to `POST /api/invitations`. All links carry the same secret, which pairs one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Invitation {
    /// `crossing://pair?…`, for the app.
    pub link: String,
    /// `http://127.0.0.1:PORT/#pair=SECRET`, for a browser on the desktop.
    pub web_link: String,
    /// For the QR code. Where the web shell has HTTPS it leads there, and the app reads it too. Otherwise it is `link`.
    pub phone_link: String,
    pub expires_at: Timestamp,
}

/// The reply to `POST /api/blobs`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Uploaded {
    pub digest: Digest,
}
