//! Turns Codex's events into activity, usage and an ending. It does no I/O.

use crossing_model::{Problem, Timestamp, Usage};
use jiff::ZonedDateTime;
use jiff::civil::{DateTime, Time};

use super::VENDOR;
use super::wire::{Event, Item, Prose, Record, Tokens};
use crate::Ending;
use crate::agent::Effect;
use crate::repetition::fingerprint;
use crate::text::detail;
use crate::vendor::unusable;

#[derive(Default)]
pub struct Events {
    pub usage: Usage,
    last_message: String,
    /// How the turn ended, with the prose of a failure.
    turn: Option<Result<(), String>>,
}

impl Events {
    pub fn hear(&mut self, line: &str) -> Vec<Effect> {
        serde_json::from_str(line).map(|event| self.effects(event)).unwrap_or_default()
    }

    pub fn hear_rollout(&mut self, line: &str) {
        if let Ok(Record { payload }) = serde_json::from_str(line)
            && let Some(total) =
                payload.thread_token_usage.or(payload.info.map(|info| info.total_token_usage))
        {
            self.count(&total);
        }
    }

    fn effects(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::ItemStarted { item: Item::CommandExecution { id, command, .. } } => {
                return vec![Effect::call(
                    &id,
                    "Shell",
                    without_shell(&command),
                    Some(fingerprint(&command)),
                )];
            }
            Event::ItemStarted { item: Item::McpToolCall { id, server, tool, arguments, .. } } => {
                return vec![Effect::call(
                    &id,
                    &format!("{server} {tool}"),
                    "",
                    Some(fingerprint(arguments)),
                )];
            }
            Event::ItemStarted { .. } => {}
            Event::ItemCompleted { item } => return self.completed(item),
            Event::Error(error) => return vec![Effect::notice(&error.message)],
            Event::TurnCompleted { usage } => {
                self.count(&usage);
                self.turn = Some(Ok(()));
            }
            Event::TurnFailed { error } => self.turn = Some(Err(error.message)),
        }
        Vec::new()
    }

    fn completed(&mut self, item: Item) -> Vec<Effect> {
        vec![match item {
            Item::AgentMessage { text } => {
                // With a schema, even its remarks along the way have the answer's shape.
                let json: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
                self.last_message = text;
                Effect::said(json["summary"].as_str().unwrap_or(&self.last_message))
            }
            Item::CommandExecution { id, aggregated_output: output, exit_code, .. } => {
                Effect::returned(&id, &output, exit_code != Some(0), fingerprint((&output, exit_code)))
            }
            Item::McpToolCall { id, error: Some(Prose { message }), .. } => {
                Effect::returned(&id, &message, true, fingerprint(&message))
            }
            Item::McpToolCall { id, result, .. } => {
                let texts =
                    result["content"].as_array().into_iter().flatten().filter_map(|it| it["text"].as_str());
                Effect::returned(&id, &texts.collect::<Vec<_>>().join("\n"), false, fingerprint(&result))
            }
            // It tells which files changed but not how, so no edit can be known to repeat another.
            Item::FileChange { id, changes } => {
                let paths = changes.into_iter().map(|change| change.path).collect::<Vec<_>>().join(", ");
                return vec![Effect::call(&id, "Edit", &paths, None), Effect::returned(&id, "", false, 0)];
            }
            Item::Error(warning) => Effect::notice(&warning.message),
        }]
    }

    /// A count never falls, whatever is written to the record.
    fn count(&mut self, total: &Tokens) {
        let fresh = total.input_tokens.saturating_sub(total.cached_input_tokens);
        self.usage.tokens = self.usage.tokens.max(fresh.saturating_add(total.output_tokens));
        self.usage.cached_tokens = self.usage.cached_tokens.max(total.cached_input_tokens);
    }

    pub fn ending(self, now: &ZonedDateTime) -> Option<Result<Ending, Problem>> {
        Some(match self.turn? {
            // Codex checks nothing against the schema, and completes a turn of prose too.
            Ok(()) if self.last_message.trim_start().starts_with(['{', '`']) => {
                Ok(Ending::Answered(self.last_message))
            }
            Ok(()) => Ok(Ending::NoAnswer),
            Err(said) => failure(&said, now),
        })
    }
}

/// Its failures carry no code, only prose.
fn failure(said: &str, now: &ZonedDateTime) -> Result<Ending, Problem> {
    let lowercase = said.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
    if mentions(&["status 401", "could not be refreshed"]) {
        Err(VENDOR.refused())
    } else if mentions(&[
        "usage limit",
        "rate limit",
        "status: 429",
        "status 5",
        "status: 5",
        "high demand",
        "at capacity",
    ]) {
        Ok(Ending::RateLimited { until: reset_time(said, now) })
    } else if mentions(&[
        "status 402",
        "status 403",
        "status 404",
        "quota exceeded",
        "error sending request",
        "connection failed",
    ]) {
        Err(unusable(VENDOR.name(), said))
    } else {
        Ok(Ending::Failed(detail(said)))
    }
}

/// Reads `again at 11:17 AM.` or `again at Jan 4th, 2027 4:53 PM.`, which are in the local zone.
fn reset_time(said: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let text = said.rsplit_once("again at ")?.1.trim_end().trim_end_matches('.');
    let text =
        ["st,", "nd,", "rd,", "th,"].iter().fold(text.to_owned(), |text, suffix| text.replace(suffix, ","));
    let today = Time::strptime("%I:%M %p", &text).map(|time| now.date().to_datetime(time));
    let reset = today.or_else(|_| DateTime::strptime("%b %d, %Y %I:%M %p", &text)).ok()?;
    let millis = reset.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().as_millisecond();
    // The seconds are cut off, so the limit may last until that minute's end.
    Some(Timestamp(u64::try_from(millis).ok()?).plus_millis(60_000))
}

/// `/bin/bash -c 'ls -l'` is shown as `ls -l`.
fn without_shell(command: &str) -> &str {
    let script = [" -c ", " -lc "]
        .iter()
        .filter_map(|flag| command.split_once(flag))
        .find(|(shell, _)| !shell.contains(' '));
    let script = script.map_or(command, |(_, script)| script);
    let unquoted = script.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    unquoted.filter(|inner| !inner.contains('\'')).unwrap_or(script)
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    fn replay(transcript: &str) -> (Events, Vec<Effect>) {
        let mut events = Events::default();
        let effects = transcript.lines().flat_map(|line| events.hear(line)).collect();
        (events, effects)
    }

    fn now() -> ZonedDateTime {
        jiff::civil::date(2027, 1, 2).at(9, 0, 0, 0).to_zoned_datetime(TimeZone::fixed(offset(8))).unwrap()
    }

    fn ending(transcript: &str) -> Result<Ending, Problem> {
        replay(transcript).0.ending(&now()).unwrap()
    }

    fn limited_until(utc: &str) -> Result<Ending, Problem> {
        let millis = utc.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        Ok(Ending::RateLimited { until: Some(Timestamp(millis as u64)) })
    }

    #[test]
    fn a_run_gives_its_activity_its_usage_and_its_answer() {
        let transcript = include_str!("../../transcripts/codex-success.jsonl");
        let (events, effects) = replay(transcript);
        let expected = [
            "Shell git status --short; echo ok",
            "gave ok",
            "Edit /workspace/hello.txt",
            "gave ",
            "said Added hello.txt",
        ];
        assert_eq!(effects.iter().map(Effect::summary).collect::<Vec<_>>(), expected);
        assert_eq!(events.usage, Usage { tokens: 2550, cached_tokens: 600, usd: None });
        assert_eq!(
            ending(transcript),
            Ok(Ending::Answered(r#"{"status": "done", "summary": "Added hello.txt"}"#.to_owned()))
        );
    }

    #[test]
    fn recorded_endings_are_told_apart() {
        assert_eq!(
            ending(include_str!("../../transcripts/codex-no-structured-output.jsonl")),
            Ok(Ending::NoAnswer)
        );
        assert_eq!(
            ending(include_str!("../../transcripts/codex-rate-limit.jsonl")),
            limited_until("2027-01-02T03:18Z")
        );
        let refused = ending(include_str!("../../transcripts/codex-bad-login.jsonl")).unwrap_err();
        assert_eq!(refused.message, "Codex's login was refused.");
    }

    #[test]
    fn a_failures_prose_is_read() {
        let read = |said| failure(said, &now());
        assert_eq!(
            read("You’ve hit your usage limit. Try again at Jan 4th, 2027 4:53 PM."),
            limited_until("2027-01-04T08:54Z")
        );
        for said in ["exceeded retry limit, last status: 429 Too Many Requests", "unexpected status 529"] {
            assert_eq!(read(said), Ok(Ending::RateLimited { until: None }));
        }
        assert_eq!(read("Something new."), Ok(Ending::Failed("Something new.".to_owned())));
    }

    #[test]
    fn a_count_never_falls() {
        let mut events = Events::default();
        events.hear_rollout(
            r#"{"payload": {"thread_token_usage": {"input_tokens": 90, "output_tokens": 10}}}"#,
        );
        events.hear_rollout(
            r#"{"payload": {"info": {"total_token_usage": {"input_tokens": 0, "output_tokens": 0}}}}"#,
        );
        assert_eq!(events.usage.tokens, 100);
    }
}
