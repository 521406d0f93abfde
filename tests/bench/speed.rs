//! The loop, the daemon and a screenshot, beside the peers that `scripts/bench-peers` installs.

pub mod bernstein;
pub mod daemon;
pub mod features;
pub mod picture;
pub mod stop;

use std::path::{Path, PathBuf};

/// A file of this folder.
fn own(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("bench/speed").join(name)
}

/// A file of the peers' installation.
fn installed(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target/tools/peers").join(name);
    assert!(path.exists(), "{} is not installed. Run the benchmarks with `make bench`.", path.display());
    path
}
