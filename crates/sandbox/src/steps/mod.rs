//! `crossing step`: a confined command has the daemon run one of the owner's unconfined steps.
//!
//! The helper opens a socket in the command's private temporary folder, and the daemon serves it for as long as the
//! command lives. A [`Request`] is all that is ever read from it. Output and pictures go back over it, so the daemon
//! writes nothing where the caller could have put a link.

mod caller;
mod wire;

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;

pub use self::caller::ask_for_step;
use self::wire::Frame;
use crate::{Error, Output, Process, read_untrusted};

/// Names the socket.
pub const SOCKET_VARIABLE: &str = "CROSSING_STEPS";
const SHOTS_VARIABLE: &str = "CROSSING_SHOTS";
const TEST_VARIABLE: &str = "CROSSING_TEST";

const MAX_REQUEST_BYTES: u64 = 4 << 10;
const MAX_TEST_BYTES: usize = 300;
/// Output waits in memory for a slow caller, which must not be able to hold up a step.
const MAX_STREAMED_BYTES: usize = 8 << 20;
const TAIL_BYTES: usize = 64 << 10;
const SHOT_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "device"];
const MAX_SHOT_ENTRIES: usize = 10_000;
const MAX_SHOT_BYTES: u64 = 256 << 20;

/// The statuses that `timeout` and `env` use for the same cases.
const TIMED_OUT: u8 = 124;
/// The exit status of `crossing step` for a step that was not run.
pub const NOT_RUN: u8 = 125;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    step: String,
    test: Option<String>,
}

/// An error is a sentence for the caller.
pub type Answer<'a> = Pin<Box<dyn Future<Output = Result<Output, String>> + Send + 'a>>;

/// Runs the step that a call names, with [`Call::run`].
pub trait Broker: Send + Sync {
    fn answer<'a>(&'a self, call: &'a Call) -> Answer<'a>;
}

/// One request, with a valid test name.
pub struct Call {
    request: Request,
    frames: mpsc::UnboundedSender<Frame>,
    used: Arc<AtomicBool>,
}

impl Call {
    pub fn step(&self) -> &str {
        &self.request.step
    }

    pub fn test(&self) -> Option<&str> {
        self.request.test.as_deref()
    }

    /// Runs it unconfined, and sends the caller its output and pictures. The caller must not reach its cell.
    pub async fn run(&self, process: Process) -> Result<Output, Error> {
        self.used.store(true, Ordering::Relaxed);
        let shots = tempfile::tempdir_in(process.cell.out())?;
        let (frames, printed) = (self.frames.clone(), Arc::new(AtomicUsize::new(0)));
        let count = printed.clone();
        let mut process = process.unconfined(true).env_path(SHOTS_VARIABLE, shots.path());
        process.env.extend(self.test().map(|test| (TEST_VARIABLE.into(), test.into())));
        process.echo = Some(Box::new(move |bytes| {
            if count.fetch_add(bytes.len(), Ordering::Relaxed) < MAX_STREAMED_BYTES {
                drop(frames.send(Frame::Output(bytes.to_vec())));
            }
        }));
        let output = process.output().await?;
        if printed.load(Ordering::Relaxed) > MAX_STREAMED_BYTES {
            self.say("\n[Output left out. Its end follows.]");
            self.send(Frame::Output(output.bytes[output.bytes.len().saturating_sub(TAIL_BYTES)..].to_vec()));
        }
        let pictures = tokio::task::spawn_blocking(move || pictures(shots.path())).await;
        match pictures.map_err(io::Error::other)? {
            Ok(pictures) => pictures.into_iter().for_each(|picture| self.send(picture)),
            Err(error) => self.say(&format!("The step's pictures were not taken: {error}.")),
        }
        Ok(output)
    }

    fn say(&self, sentence: &str) {
        self.send(Frame::Output(format!("{sentence}\n").into()));
    }

    /// It fails only if the caller has gone.
    fn send(&self, frame: Frame) {
        drop(self.frames.send(frame));
    }

    async fn answer(self, broker: &dyn Broker) {
        let answer = match self.test() {
            Some(test) if !is_test_name(test) => Err(format!(
                "That is no test name. It starts with a letter, a digit or _, goes on with those and - . / : # ( ), \
                 has no .. and is at most {MAX_TEST_BYTES} bytes long."
            )),
            _ => broker.answer(&self).await,
        };
        let status = match answer {
            Ok(Output { timed_out: true, .. }) => {
                self.say("The step ran past its timeout_seconds, and was killed.");
                TIMED_OUT
            }
            Ok(output) => output.exit.map_or(NOT_RUN, |exit| exit as u8),
            Err(why) => {
                self.say(&format!("The step was not run. {why}"));
                NOT_RUN
            }
        };
        self.send(Frame::Exit(status));
    }
}

/// Even unquoted, such a name is one word, and no option, pattern or path out of the checkout.
fn is_test_name(name: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    name.starts_with(is_letter)
        && name.len() <= MAX_TEST_BYTES
        && !name.contains("..")
        && name.chars().all(|c| is_letter(c) || "-./:#()".contains(c))
}

/// Answers one caller at a time. `used` is set once a step has been started.
pub fn serve(
    listener: OwnedFd,
    broker: Arc<dyn Broker>,
    used: Arc<AtomicBool>,
) -> io::Result<impl Future<Output = ()>> {
    let listener = std::os::unix::net::UnixListener::from(listener);
    listener.set_nonblocking(true)?;
    let listener = UnixListener::from_std(listener)?;
    Ok(async move {
        while let Ok((stream, _)) = listener.accept().await {
            // A caller that hangs up or talks nonsense harms only itself.
            let _ = converse(stream, &*broker, used.clone()).await;
        }
    })
}

async fn converse(mut stream: UnixStream, broker: &dyn Broker, used: Arc<AtomicBool>) -> io::Result<()> {
    let (reader, mut writer) = stream.split();
    let (mut reader, mut line) = (BufReader::new(reader.take(MAX_REQUEST_BYTES)), Vec::new());
    reader.read_until(b'\n', &mut line).await?;
    let (frames, mut queue) = mpsc::unbounded_channel();
    let call = Call { request: serde_json::from_slice(&line)?, frames, used };
    let replying = async {
        while let Some(frame) = queue.recv().await {
            writer.write_all(&frame.encode()).await?;
        }
        io::Result::Ok(())
    };
    let answering = async {
        call.answer(broker).await;
        Ok(())
    };
    tokio::select! {
        ended = async { tokio::try_join!(answering, replying) } => ended.map(drop),
        // The caller says no more, so it has gone, and its step goes with it.
        _ = reader.read_u8() => Ok(()),
    }
}

/// Links are passed over.
fn pictures(root: &Path) -> io::Result<Vec<Frame>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    let (mut entries, mut room) = (0, MAX_SHOT_BYTES);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            let extension = path.extension().unwrap_or_default();
            entries += 1;
            if entries > MAX_SHOT_ENTRIES {
                return Err(io::Error::other(format!("it made more than {MAX_SHOT_ENTRIES} files")));
            } else if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() && SHOT_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)) {
                let bytes = read_untrusted(root, &path, room).map_err(|error| match error.kind() {
                    io::ErrorKind::FileTooLarge => {
                        io::Error::other(format!("they are over {} MiB in all", MAX_SHOT_BYTES >> 20))
                    }
                    _ => error,
                })?;
                room -= bytes.len() as u64;
                found.push(Frame::Picture(path, bytes));
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::is_test_name;

    #[test]
    fn a_test_name_is_one_plain_word() {
        for name in ["AppTests/List/adds()", "com.example.ListTest#adds", "tests/a.py::test_b", "清單測試"]
        {
            assert!(is_test_name(name), "{name}");
        }
        let long = "a".repeat(301);
        for name in
            ["", "-resultBundlePath", "a b", "a;b", "$(a)", "a*", "/etc", "a/../b", "a\nb", "A=b", &long]
        {
            assert!(!is_test_name(name), "{name}");
        }
    }
}
