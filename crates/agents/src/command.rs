//! Any program as an agent: the prompt on standard input, the answer in `$CROSSING_REPORT`.

use crossing_model::{Problem, Usage, loose_json};
use crossing_sandbox::Output;

use crate::Ending;
use crate::agent::{Agent, Effect, Launch, unexplained};
use crate::setting::Setting;
use crate::text;

#[derive(Default)]
pub struct Command {
    last_words: String,
}

impl Agent for Command {
    const MAX_LINE_BYTES: usize = 4 << 10;

    async fn prepare(setting: &Setting<'_>) -> Result<(Self, Launch), Problem> {
        let (process, prompt) = setting.owners_command("exec 2>&1; ");
        let opening = vec![Effect::Write(prompt), Effect::CloseInput];
        Ok((Self::default(), Launch { process, opening, secrets: Vec::new() }))
    }

    fn hear(&mut self, line: &str) -> Vec<Effect> {
        if line.trim().is_empty() {
            return Vec::new();
        }
        self.last_words.extend([line, "\n"]);
        if self.last_words.len() > 2 * Self::MAX_LINE_BYTES {
            self.last_words = text::tail(&self.last_words, Self::MAX_LINE_BYTES).to_owned();
        }
        vec![Effect::said(line)]
    }

    fn usage(&mut self) -> Usage {
        Usage::default()
    }

    fn ending(self, setting: &Setting, output: &Output) -> Option<Result<Ending, Problem>> {
        let unanswered = || unexplained(output, &(self.last_words + &output.text()));
        Some(Ok(match setting.written_answer() {
            _ if output.timed_out => Ending::TimedOut,
            // Half a report from a crash is better explained by the crash.
            Some(Ending::Answered(text)) if !output.passed() && loose_json(&text).is_err() => unanswered(),
            Some(ending) => ending,
            None => unanswered(),
        }))
    }
}
