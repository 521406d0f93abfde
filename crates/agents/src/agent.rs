//! What every kind of agent has in common, and the loop that drives one.

use std::time::Duration;

use crossing_model::{Activity, Problem, Usage};
use crossing_sandbox::{Output, Process, Secrets};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

use crate::flood::Flood;
use crate::lines::Lines;
use crate::repetition::{Call, Repetition};
use crate::setting::Setting;
use crate::text;
use crate::{Ending, Listener};

/// For the last lines to arrive, where an orphan of an unconfined agent still holds the pipe.
const DRAIN: Duration = Duration::from_secs(2);
const MAX_QUEUED_WRITES: usize = 256;

pub trait Agent: Sized + Send {
    /// A longer line loses its middle. An event may hold a whole plan twice.
    const MAX_LINE_BYTES: usize = 16 << 20;
    /// How often to ask for `usage`, if it changes while the agent prints nothing.
    const METER: Option<Duration> = None;

    fn prepare(setting: &Setting) -> impl Future<Output = Result<(Self, Launch), Problem>> + Send;
    fn hear(&mut self, line: &str) -> Vec<Effect>;
    /// The total so far.
    fn usage(&mut self) -> Usage;
    /// Absent if the agent never said how it ended.
    fn ending(self, setting: &Setting, output: &Output) -> Option<Result<Ending, Problem>>;
}

pub struct Launch {
    pub process: Process,
    /// The first things to do, such as writing the prompt.
    pub opening: Vec<Effect>,
    pub secrets: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Tell(Activity),
    Call(Call),
    /// `whole` is a fingerprint of all that the call with this id gave.
    Return {
        id: String,
        output: String,
        failed: bool,
        whole: u64,
    },
    Write(String),
    CloseInput,
    /// It has said how it ended, and need not exit by itself.
    Kill,
}

impl Effect {
    pub fn said(text: &str) -> Self {
        Self::Tell(Activity::Said { text: text::shown(text) })
    }

    pub fn notice(text: &str) -> Self {
        Self::Tell(Activity::Notice { text: text::shown(text) })
    }

    pub fn call(id: &str, name: &str, detail: &str, input: Option<u64>) -> Self {
        let [id, name, detail] = [id, name, detail].map(text::shown);
        Self::Call(Call { id, name, detail, input })
    }

    pub fn returned(id: &str, output: &str, failed: bool, whole: u64) -> Self {
        Self::Return { id: text::shown(id), output: text::shown(output), failed, whole }
    }

    #[cfg(test)]
    pub fn summary(&self) -> String {
        match self {
            Self::Call(call) => format!("{} {}", call.name, call.detail),
            Self::Return { output, failed: false, .. } => format!("gave {output}"),
            Self::Tell(Activity::Said { text }) => format!("said {text}"),
            other => format!("{other:?}"),
        }
    }
}

pub async fn drive<A: Agent>(setting: &Setting<'_>, listener: &Listener) -> Result<Ending, Problem> {
    let (agent, Launch { process, opening, secrets }) = A::prepare(setting).await?;
    let secrets = Secrets::login(secrets.into_iter().chain(setting.secrets()));
    setting.cell.secrets().learn(&secrets);
    let silence = setting.assignment.silence;
    let mut child = setting.complete(process).spawn().await?;
    let stdin = child.stdin.take().expect("no input was given in advance");
    let mut lines =
        Lines::new(child.stdout.take().expect("a spawned process has a stream"), A::MAX_LINE_BYTES);
    let (input, queue) = mpsc::channel(MAX_QUEUED_WRITES);
    let mut talk = Conversation {
        agent,
        listener,
        flood: Flood::new(listener.activity.clone()),
        secrets,
        input: Some(input),
        usage: Usage::default(),
        spent_at: Instant::now(),
        repetition: Repetition::new(silence),
        is_over: false,
        brake: None,
    };
    talk.perform(opening);

    let (mut feeding, mut is_open) = (std::pin::pin!(feed(stdin, queue)), true);
    let output = loop {
        if talk.is_over {
            child.kill();
            break child.wait().await?;
        }
        let quiet_since = lines.heard_at.max(talk.spent_at);
        let due = talk.flood.due;
        tokio::select! {
            output = child.wait() => break output?,
            never = &mut feeding => match never {},
            line = lines.next(), if is_open => match line {
                // Setting up the other branches costs more than a short line does.
                Some(line) => std::iter::successors(Some(line), |_| lines.ready()).for_each(|it| talk.hear(it)),
                None => is_open = false,
            },
            () = sleep_until(due.unwrap_or(quiet_since)), if due.is_some() => talk.flood.flush(),
            () = sleep(A::METER.unwrap_or_default()), if A::METER.is_some() => talk.meter(),
            () = sleep_until(quiet_since + silence) => {
                talk.meter();
                if lines.heard_at.max(talk.spent_at) == quiet_since {
                    talk.stop(Ending::Silent);
                }
            }
        }
    };
    let last_lines = async {
        while let Some(line) = lines.next().await {
            talk.hear(line);
        }
    };
    let _ = tokio::time::timeout(DRAIN, last_lines).await;
    talk.meter();
    if let Some(brake) = talk.brake {
        return Ok(brake);
    }
    talk.agent.ending(setting, &output).unwrap_or_else(|| Ok(unexplained(&output, &output.text())))
}

/// The ending of an agent that gave no answer and no reason.
pub fn unexplained(output: &Output, last_words: &str) -> Ending {
    let how = match output.exit {
        _ if output.timed_out => return Ending::TimedOut,
        Some(0) => return Ending::NoAnswer,
        Some(exit) => format!("it exited with status {exit}."),
        None => "it could not start.".to_owned(),
    };
    Ending::Failed(format!("{how} {}", text::last_words(last_words)).trim_end().to_owned())
}

/// Apart from reading, so that an agent that never reads its input cannot stall it.
async fn feed(mut stdin: pipe::Sender, mut queue: mpsc::Receiver<String>) -> std::convert::Infallible {
    while let Some(text) = queue.recv().await
        && stdin.write_all(text.as_bytes()).await.is_ok()
    {}
    drop(stdin);
    std::future::pending().await
}

struct Conversation<'a, A> {
    agent: A,
    listener: &'a Listener,
    flood: Flood,
    secrets: Secrets,
    input: Option<mpsc::Sender<String>>,
    usage: Usage,
    /// Spending is a sign of life too.
    spent_at: Instant,
    repetition: Repetition,
    is_over: bool,
    brake: Option<Ending>,
}

impl<A: Agent> Conversation<'_, A> {
    fn hear(&mut self, line: String) {
        let is_cut = line.len() > A::MAX_LINE_BYTES;
        let mut effects = self.agent.hear(&self.secrets.hide_known(line));
        if is_cut && !matches!(effects[..], [Effect::Tell(_)]) {
            effects.push(Effect::notice(&format!("[A line of over {} bytes left out]", A::MAX_LINE_BYTES)));
        }
        self.meter();
        self.perform(effects);
    }

    fn perform(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                // Words may have come in pieces, none of which held a whole secret.
                Effect::Tell(Activity::Said { text }) => {
                    self.flood.tell(Activity::Said { text: self.secrets.hide_known(text) })
                }
                Effect::Tell(activity) => self.flood.tell(activity),
                Effect::Call(call) => {
                    self.flood.tell(Activity::Tool { name: call.name.clone(), detail: call.detail.clone() });
                    self.repetition.called(call, Instant::now());
                }
                Effect::Return { id, output, failed, whole } => {
                    self.flood.tell(Activity::ToolResult { output, failed });
                    if let Some(call) = self.repetition.returned(&id, whole, Instant::now()) {
                        self.stop(Ending::Looping(text::detail(&call)));
                    }
                }
                // The queue is full or closed only if the agent has stopped reading.
                Effect::Write(text) => drop(self.input.as_ref().map(|input| input.try_send(text))),
                Effect::CloseInput => self.input = None,
                Effect::Kill => self.is_over = true,
            }
        }
    }

    fn stop(&mut self, brake: Ending) {
        self.is_over = true;
        self.brake.get_or_insert(brake);
    }

    fn meter(&mut self) {
        let usage = self.agent.usage();
        if std::mem::replace(&mut self.usage, usage) != usage {
            self.spent_at = Instant::now();
            (self.listener.usage)(usage);
        }
    }
}
