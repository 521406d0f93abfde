//! Objects move between repositories as packs. `git fetch` would start three times the processes.

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Result;
use crate::command::Git;

/// Fewer objects than this are stored loose, as `git fetch` stores them.
const UNPACK_LIMIT: u32 = 100;
/// A pack of this size is kept whole, since to store its objects loose is to compress them all again.
const UNPACK_BYTES: usize = 8 << 20;

/// Copies what `revisions` (lines for `git pack-objects --revs`) select.
pub(crate) async fn transfer(
    from: impl Fn(&'static str) -> Git,
    to: impl Fn(&'static str) -> Git,
    revisions: String,
) -> Result<()> {
    let sender = from("pack-objects").args(["--revs", "--stdout", "--quiet", "--delta-base-offset"]);
    sender.input(revisions).stream(|pack| receive(pack, to, &[])).await?.flatten()
}

pub(crate) async fn receive(
    mut pack: impl AsyncRead + Unpin,
    to: impl Fn(&'static str) -> Git,
    options: &[&str],
) -> Result<()> {
    // Git reports a pack that is cut short.
    let mut start = Vec::new();
    let _ = (&mut pack).take(UNPACK_BYTES as u64).read_to_end(&mut start).await;
    let objects = start.first_chunk::<12>().map_or(0, |&[.., a, b, c, d]| u32::from_be_bytes([a, b, c, d]));
    let receiver = match (objects, start.len()) {
        (..UNPACK_LIMIT, ..UNPACK_BYTES) => to("unpack-objects").args(["-q"]),
        _ => to("index-pack").args(["--stdin"]),
    };
    let receiver = receiver.config(["core.fsync=committed", "core.fsyncMethod=batch"]).args(options);
    receiver.input([]).pipe(start.as_slice().chain(pack)).await?.ok().map(drop)
}
