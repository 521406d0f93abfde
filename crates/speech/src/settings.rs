//! The owner's choices, in `speech.toml` in Crossing's home.

use std::path::Path;

use crossing_model::{Code, Problem, exact_text};
use serde::Deserialize;

use crate::cannot;
use crate::endpoint::Endpoint;

pub const SETTINGS_FILE: &str = "speech.toml";

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A name, or a path.
    pub model: String,
    /// A tag such as `zh-TW`. It overrides what a device says.
    pub language: Option<String>,
    pub idle_seconds: u32,
    pub endpoint: Option<Endpoint>,
}

impl Default for Settings {
    fn default() -> Self {
        // Turbo is the better with Chinese, but only a GPU runs it as fast as people speak.
        let has_gpu = cfg!(all(target_os = "macos", target_arch = "aarch64"));
        let model = if has_gpu { "large-v3-turbo" } else { "small" };
        Self { model: model.into(), language: None, idle_seconds: 300, endpoint: None }
    }
}

impl Settings {
    pub fn read(home: &Path) -> Result<Self, Problem> {
        let file = home.join(SETTINGS_FILE);
        let text = match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => exact_text(SETTINGS_FILE, &bytes.map_err(cannot(format!("read {}", file.display())))?)?,
        };
        toml::from_str(&text).map_err(|error| {
            // Its own report quotes the line, which may hold the endpoint's key.
            let line = text[..error.span().map_or(0, |span| span.start)].split('\n').count();
            Problem::new(Code::BadConfig, format!("{}, line {line}: {}.", file.display(), error.message()))
                .hint("Correct it, or delete the file to use the defaults.")
        })
    }
}
