//! A voice message becomes a take, as if a phone were dictating it.

use crossing_model::{Code, Problem};
use crossing_protocol::{MAX_PART_BYTES, TakePart};

use super::Chat;

/// More than half an hour, the longest take, at 256 kbit/s.
const MAX_BYTES: usize = 64 << 20;
const WHILE_BUSY: std::time::Duration = std::time::Duration::from_secs(2);

pub async fn hear(chat: &Chat, message: &str) -> Result<String, Problem> {
    let caller = &chat.context.caller;
    // Its names only bias what is heard, and the owner has not chosen a project yet.
    let project = match caller.projects().await?.into_iter().next() {
        Some(project) => project.id,
        None => caller.find_project(None).await?.id,
    };
    let file = chat.api.content(message, MAX_BYTES).await?;
    let samples = tokio::task::spawn_blocking(|| crossing_speech::decode_bytes(file)).await;
    let samples = samples.map_err(|_| Problem::new(Code::Invalid, "The recording is damaged."))??;
    let language = chat.page()?.pick("en", "zh-TW").to_owned();
    let mut part = TakePart { take: message.to_owned(), project, language, at: 0, last: false };
    loop {
        let rest = samples.get(part.at as usize / 2..).unwrap_or_default();
        let sound = rest.iter().take(MAX_PART_BYTES / 2).flat_map(|sample| sample.to_le_bytes()).collect();
        part.last = rest.len() <= MAX_PART_BYTES / 2;
        // The daemon holds its answer to a last part back for a while, so this does not spin.
        let heard = match caller.connection.hear(&part, sound).await {
            Err(problem) if problem.code == Code::Busy => {
                tracing::info!(%problem, "a voice message waits");
                tokio::time::sleep(WHILE_BUSY).await;
                continue;
            }
            heard => heard?,
        };
        if heard.done {
            return Ok(heard.text);
        }
        part.at = heard.received;
    }
}
