//! Reads `crossing.toml`, always from the owner's checkout and never from an agent's commit.

use std::io::{self, ErrorKind};
use std::path::Path;

use crossing_model::{CONFIG_FILE, Code, Config, MAX_CONFIG_BYTES, Problem};
use tokio::io::AsyncReadExt as _;

pub async fn read_config(root: &Path) -> Result<Config, Problem> {
    let path = root.join(CONFIG_FILE);
    let bytes = first_bytes(&path).await.map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            Problem::new(Code::BadConfig, format!("There is no {CONFIG_FILE} in {}.", root.display()))
                .hint("Run `crossing init` there.")
        }
        _ => Problem::new(Code::BadConfig, format!("Cannot read {}: {error}.", path.display()))
            .hint("Make it a plain file that you can read."),
    })?;
    Config::from_bytes(&bytes)
}

async fn first_bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !tokio::fs::metadata(path).await?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    tokio::fs::File::open(path).await?.take(MAX_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}
