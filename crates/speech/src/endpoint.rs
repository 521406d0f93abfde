//! An OpenAI-compatible transcription endpoint, in place of Whisper.

use crossing_model::{Code, Problem};
use reqwest::multipart::{Form, Part};
use serde::Deserialize;

use crate::{RATE, SETTINGS_FILE, bytes, cannot, http};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// The base, such as `https://api.openai.com/v1`.
    pub url: String,
    pub model: String,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Answer {
    text: String,
}

pub(crate) struct Remote {
    endpoint: Endpoint,
    http: reqwest::Client,
}

impl Remote {
    pub fn new(endpoint: Endpoint) -> Result<Self, Problem> {
        // The owner has named one host for their voice.
        Ok(Self { endpoint, http: http(reqwest::redirect::Policy::none())? })
    }

    pub async fn hear(&self, samples: &[i16], prompt: String) -> Result<String, Problem> {
        let Endpoint { url, model, key } = &self.endpoint;
        let hint = format!("Check [endpoint] in {SETTINGS_FILE}, in Crossing's home.");
        let failed = |error: reqwest::Error| cannot(format!("transcribe at {url}"))(error).hint(&hint);
        let file = Part::bytes(wav(samples)).file_name("speech.wav").mime_str("audio/wav").map_err(failed)?;
        let form = Form::new().text("model", model.clone()).text("response_format", "json");
        let form = if prompt.is_empty() { form } else { form.text("prompt", prompt) };
        let call = self.http.post(format!("{}/audio/transcriptions", url.trim_end_matches('/')));
        let call = key.iter().fold(call, |call, key| call.bearer_auth(key));
        let response = call.multipart(form.part("file", file)).send().await.map_err(failed)?;
        let status = response.status();
        let body = crossing_http::body(url, response, crossing_http::MAX_ANSWER_BYTES).await;
        let body = body.map_err(|problem| problem.hint(&hint))?;
        if status.is_success() {
            let answer =
                serde_json::from_slice::<Answer>(&body).map_err(cannot(format!("transcribe at {url}")));
            return Ok(answer.map_err(|problem| problem.hint(&hint))?.text);
        }
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let why: String = body["error"]["message"].as_str().unwrap_or_default().chars().take(300).collect();
        let message = format!("{url} answered {status}. {why}");
        Err(Problem::new(Code::Environment, message.trim_end()).hint(&hint))
    }
}

fn wav(samples: &[i16]) -> Vec<u8> {
    const PCM_MONO: [u8; 4] = [1, 0, 1, 0];
    const TWO_BYTES_OF_16_BITS: [u8; 4] = [2, 0, 16, 0];
    let number = |number: usize| (number as u32).to_le_bytes();
    let size = 2 * samples.len();
    let riff = [*b"RIFF", number(36 + size), *b"WAVE"];
    let format = [*b"fmt ", number(16), PCM_MONO, number(RATE), number(2 * RATE), TWO_BYTES_OF_16_BITS];
    riff.into_iter().chain(format).chain([*b"data", number(size)]).flatten().chain(bytes(samples)).collect()
}
