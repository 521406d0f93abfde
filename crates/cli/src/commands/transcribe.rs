//! `crossing transcribe`. It needs no daemon.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use crossing_git::Repository;
use crossing_model::Problem;
use crossing_speech::{Hints, Settings, Speech, Transcript};

use crate::args::Format;
use crate::daemon::own_exe;
use crate::home::Home;
use crate::terminal::{self, Live, line};

#[derive(Args)]
pub struct Transcribe {
    /// WAV, m4a, MP3, Ogg, Opus, WebM or FLAC
    #[arg(required_unless_present = "download", value_hint = ValueHint::FilePath)]
    audio: Option<PathBuf>,
    /// tiny, base, small, large-v3-turbo, or a model's folder or file
    #[arg(long)]
    model: Option<String>,
    /// Your language, such as zh-TW. It picks the script
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Only get the model ready
    #[arg(long, conflicts_with = "audio")]
    download: bool,
    #[command(flatten)]
    format: Format,
}

pub async fn transcribe(options: Transcribe) -> Result<(), Problem> {
    let home = Home::locate()?;
    let mut settings = Settings::read(home.path())?;
    if let Some(model) = options.model {
        let path =
            Path::new(&model).canonicalize().ok().filter(|_| !crossing_speech::Model::is_published(&model));
        settings.model = path.map_or(model, |path| path.to_string_lossy().into_owned());
        settings.endpoint = None;
    }
    settings.language = options.language.or(settings.language);
    let samples = options.audio.as_deref().map(crossing_speech::decode).transpose()?.unwrap_or_default();
    home.make()?;

    let model = settings.model.clone();
    let mut take = Speech::new(home.path(), own_exe()?).listen(settings, hints());
    take.push(samples);
    take.end();
    let (mut live, mut has_said) = (Live::open(), false);
    let text = loop {
        take.transcript.changed().await.expect("a take says how it has ended");
        let Transcript { text, download, outcome, .. } = take.transcript.borrow_and_update().clone();
        if let Some(outcome) = outcome {
            break outcome.map(|()| text)?;
        }
        let downloading = line().plain(format!("Downloading Whisper {model}, once"));
        match (&mut live, download) {
            (Some(live), Some(percent)) => live.draw(vec![downloading.plain(format!(": {percent}%"))]),
            (Some(live), None) => {
                live.draw(vec![line().faint(format!("Transcribing: {} characters", text.chars().count()))])
            }
            (None, Some(_)) if !std::mem::replace(&mut has_said, true) => {
                terminal::say(downloading.plain("."))
            }
            (None, _) => {}
        }
    };
    drop(live);
    match () {
        () if options.format.json => terminal::print_json(&serde_json::json!({ "text": text })),
        () if !text.is_empty() => terminal::write_out((text + "\n").as_bytes()),
        () => {
            terminal::say(line().plain(if options.download {
                "The model is ready."
            } else {
                "No speech was heard."
            }));
            Ok(())
        }
    }
}

async fn hints() -> Hints {
    let locale =
        ["LC_ALL", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|it| !it.is_empty());
    let names = match Repository::discover(".").await {
        Ok(repository) => {
            let name = repository.root().file_name().map(|name| name.to_string_lossy().into_owned());
            crossing_speech::names(&repository, name.into_iter().collect()).await
        }
        Err(_) => Vec::new(),
    };
    Hints { language: locale.unwrap_or_default(), names }
}
