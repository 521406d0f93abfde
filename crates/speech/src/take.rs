//! One recording, transcribed while it arrives.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossing_model::Problem;
use tokio::sync::{mpsc, watch};
use tokio_util::task::AbortOnDropHandle;

use crate::cutter::{Cutter, Span, seconds};
use crate::endpoint::Remote;
use crate::script::{Script, joint};
use crate::whisper::{Question, Worker, processor};
use crate::{Model, RATE, Settings};

/// How much more must have been said for another guess.
const GUESS_SECONDS: f32 = 1.0;
/// How much of what came before a piece is shown with it.
const CONTEXT_BYTES: usize = 120;

/// Costs nothing until a take begins.
#[derive(Clone)]
pub struct Speech {
    home: PathBuf,
    own_exe: PathBuf,
    worker: Arc<Mutex<Option<Worker>>>,
}

pub struct Hints {
    /// The owner's, such as `zh-TW`. It picks the script, and settles a doubt about what is spoken.
    pub language: String,
    pub names: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Transcript {
    /// It only grows.
    pub text: String,
    /// What follows it, and may still change.
    pub guess: String,
    /// How much of the model is here, in percent, while it is downloaded.
    pub download: Option<u8>,
    pub outcome: Option<Result<(), Problem>>,
}

/// Dropping it stops the work.
pub struct Take {
    sound: Option<mpsc::UnboundedSender<Second>>,
    pub transcript: watch::Receiver<Transcript>,
    _task: AbortOnDropHandle<()>,
}

/// What was pushed, and where in it a second begins. Hours of sound are not copied.
type Second = (Arc<Vec<i16>>, usize);

impl Take {
    pub fn push(&self, samples: Vec<i16>) {
        let samples = Arc::new(samples);
        for (sound, start) in self.sound.iter().cycle().zip((0..samples.len()).step_by(RATE)) {
            // A take that has failed says so in its transcript.
            sound.send((samples.clone(), start)).ok();
        }
    }

    pub fn end(&mut self) {
        self.sound = None;
    }
}

impl Speech {
    /// `own_exe whisper MODEL` must call [`crate::work`].
    pub fn new(home: &Path, own_exe: PathBuf) -> Self {
        Self { home: home.into(), own_exe, worker: Arc::default() }
    }

    pub fn listen(&self, settings: Settings, hints: impl Future<Output = Hints> + Send + 'static) -> Take {
        let (sound, heard) = mpsc::unbounded_channel();
        let (tell, transcript) = watch::channel(Transcript::default());
        let speech = self.clone();
        let task = tokio::spawn(async move {
            let language = settings.language.clone();
            let (ear, hints) = tokio::join!(speech.ear(settings, &tell), hints);
            let hints = Hints { language: language.unwrap_or(hints.language), ..hints };
            let outcome = async { transcribe(&ear?, &hints, heard, &tell).await }.await;
            tell.send_modify(|it| it.outcome = Some(outcome));
        });
        Take { sound: Some(sound), transcript, _task: AbortOnDropHandle::new(task) }
    }

    async fn ear(&self, settings: Settings, tell: &watch::Sender<Transcript>) -> Result<Ear, Problem> {
        if let Some(endpoint) = settings.endpoint {
            return Remote::new(endpoint).map(Ear::Remote);
        }
        processor()?;
        let progress =
            |percent| tell.send_if_modified(|it| std::mem::replace(&mut it.download, percent) != percent);
        let model = Model::find(&self.home, &settings.model)?;
        let file = model.fetch(|percent| _ = progress(Some(percent))).await?;
        progress(None);
        let idle = Duration::from_secs(settings.idle_seconds.into());
        let mut worker = self.worker.lock().expect("no holder of the lock panics");
        let same = worker.take().filter(|worker| worker.runs(&file, idle));
        Ok(Ear::Whisper(
            worker.insert(same.unwrap_or_else(|| Worker::new(&self.own_exe, file, idle))).clone(),
        ))
    }
}

enum Ear {
    Whisper(Worker),
    Remote(Remote),
}

impl Ear {
    async fn hear(&self, samples: Vec<i16>, hints: &Hints, before: String) -> Result<String, Problem> {
        let names = if hints.names.is_empty() { String::new() } else { hints.names.join(", ") + ". " };
        let context = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
        let prompt = (names + context).trim().to_owned();
        match self {
            Self::Remote(remote) => remote.hear(&samples, prompt).await,
            Self::Whisper(worker) => {
                worker.hear(Question { language: hints.language.clone(), prompt, samples }).await
            }
        }
    }
}

async fn transcribe(
    ear: &Ear,
    hints: &Hints,
    mut sound: mpsc::UnboundedReceiver<Second>,
    tell: &watch::Sender<Transcript>,
) -> Result<(), Problem> {
    let (mut cutter, mut script) = (Cutter::new(), Script::of(&hints.language));
    let hear =
        |cutter: &Cutter, span: &Span| ear.hear(cutter.samples(span), hints, tell.borrow().text.clone());
    let mut guessed: Option<Span> = None;
    if let Ear::Whisper(_) = ear {
        // So that the model is loaded while the first words are spoken.
        hear(&cutter, &(0..0)).await?;
    }
    loop {
        while !cutter.ended && !cutter.is_full() && (!sound.is_empty() || sound.is_closed()) {
            receive(&mut cutter, sound.recv().await);
        }
        if let Some(piece) = cutter.piece() {
            // Someone who pauses has usually been heard already.
            let heard = if guessed.take().as_ref() == Some(&piece) {
                tell.borrow().guess.clone()
            } else {
                joined(tell, script.write(&hear(&cutter, &piece).await?))
            };
            tell.send_modify(|it| {
                it.text += &heard;
                it.guess.clear();
            });
            cutter.cut(&piece);
        } else if cutter.ended {
            return Ok(());
        } else if let (Ear::Whisper(_), Some(open)) = (ear, worth_a_guess(&cutter, guessed.as_ref())) {
            let guess = hear(&cutter, &open);
            let overtaken = async {
                while !cutter.ended && cutter.piece().is_none() {
                    receive(&mut cutter, sound.recv().await);
                }
                if cutter.piece().as_ref() == Some(&open) {
                    std::future::pending::<()>().await;
                }
            };
            let heard = tokio::select! { heard = guess => heard?, () = overtaken => continue };
            let guess = joined(tell, script.write(&heard));
            tell.send_modify(|it| it.guess = guess);
            guessed = Some(open);
        } else {
            receive(&mut cutter, sound.recv().await);
        }
    }
}

fn receive(cutter: &mut Cutter, second: Option<Second>) {
    match second {
        Some((samples, start)) => cutter.push(&samples[start..samples.len().min(start + RATE)]),
        None => cutter.ended = true,
    }
}

fn worth_a_guess(cutter: &Cutter, guessed: Option<&Span>) -> Option<Span> {
    let (open, has_paused) = cutter.open()?;
    let unheard = open.end.saturating_sub(guessed.map_or(open.start, |it| it.end));
    (seconds(unheard) >= GUESS_SECONDS || (has_paused && unheard > 0)).then_some(open)
}

fn joined(tell: &watch::Sender<Transcript>, heard: String) -> String {
    joint(&tell.borrow().text, &heard).to_owned() + &heard
}
