//! Fetches a published model's files, going on from where an earlier try stopped.

use std::io::Read as _;
use std::path::Path;

use crossing_model::{Code, Problem};
use reqwest::StatusCode;
use reqwest::header::RANGE;
use ring::digest::{Context, SHA256};
use tokio::io::AsyncWriteExt as _;

use super::published::{Pinned, Published};
use super::{VOCABULARY, WEIGHTS, blocking};
use crate::{cannot, http};

pub async fn download(model: &Published, folder: &Path, progress: impl Fn(u8)) -> Result<(), Problem> {
    // Hugging Face's own clients take a mirror from this variable.
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let url = |file| {
        format!(
            "{}/openai/whisper-{}/resolve/{}/{file}",
            hub.trim_end_matches('/'),
            model.name,
            model.revision
        )
    };
    progress(0);
    fetch(&url(VOCABULARY), &model.vocabulary, &folder.join(VOCABULARY), |_| {}).await?;
    fetch(&url(WEIGHTS), &model.weights, &folder.join(WEIGHTS), progress).await
}

async fn fetch(url: &str, pinned: &Pinned, path: &Path, progress: impl Fn(u8)) -> Result<(), Problem> {
    let unwritable =
        |error| cannot(format!("write {}", path.display()))(error).hint("Check that the disk has room.");
    let lost = |error: reqwest::Error| {
        cannot(format!("download {url}"))(error)
            .hint("Try again, and it goes on from where it stopped. Or give `model` a folder in speech.toml.")
    };
    let mut file =
        tokio::fs::File::options().create(true).append(true).open(path).await.map_err(unwritable)?;
    let mut held = file.metadata().await.map_err(unwritable)?.len();
    if held < pinned.bytes {
        let call =
            http(reqwest::redirect::Policy::default())?.get(url).header(RANGE, format!("bytes={held}-"));
        let mut response = call.send().await.and_then(|it| it.error_for_status()).map_err(lost)?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            file.set_len(0).await.map_err(unwritable)?;
            held = 0;
        }
        while held < pinned.bytes
            && let Some(chunk) = response.chunk().await.map_err(lost)?
        {
            file.write_all(&chunk).await.map_err(unwritable)?;
            // Or the last write could land after the next try has measured the file.
            file.flush().await.map_err(unwritable)?;
            held += chunk.len() as u64;
            progress((100 * held / pinned.bytes).min(100) as u8);
        }
    }
    let written = std::fs::File::open(path).map_err(unwritable)?;
    if blocking(|| sha256(written)).await.map_err(unwritable)? == pinned.sha256 {
        return Ok(());
    }
    std::fs::remove_file(path).map_err(unwritable)?;
    Err(Problem::new(
        Code::Environment,
        format!("{url} does not have the hash that it should, and was deleted."),
    )
    .hint("Try again. If it happens again, a proxy or a mirror is changing it."))
}

fn sha256(mut file: std::fs::File) -> std::io::Result<String> {
    let (mut hash, mut buffer) = (Context::new(&SHA256), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finish())),
            read => hash.update(&buffer[..read]),
        }
    }
}
