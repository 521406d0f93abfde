//! Readers of outside bytes, given nearly valid input. None may panic or hang, and each has its own properties.

mod files;
mod mutate;
mod programs;
mod texts;
mod wires;
mod written;

use std::sync::mpsc::{self, RecvTimeoutError};

use crossing_model::Problem;
use fastrand::Rng;

use super::{seed, size};
use crate::harness::PATIENCE;

/// Panics where a property fails. Says whether the input was accepted.
type Check = Box<dyn FnMut(&[u8]) -> bool>;

struct Target {
    name: &'static str,
    /// Each is accepted.
    samples: fn() -> Vec<Vec<u8>>,
    check: fn() -> Check,
    /// How many inputs a full soak gives it.
    inputs: usize,
    /// Where a check starts a process, it is given so many inputs at once, a line each.
    at_once: usize,
}

/// A test for each. Its module has its `samples` and its `check`.
macro_rules! targets {
    ($($home:ident::$name:ident, $inputs:expr, $at_once:expr;)*) => {$(
        #[test]
        fn $name() {
            let (samples, check) = ($home::$name::samples, $home::$name::check);
            fuzz(Target { name: stringify!($name), samples, check, inputs: $inputs, at_once: $at_once });
        }
    )*};
}

targets! {
    written::encodings, 8_000, 1;
    written::json, 8_000, 1;
    written::plan, 4_000, 1;
    written::report, 8_000, 1;
    written::review, 8_000, 1;
    written::config, 4_000, 1;
    written::patterns, 4_000, 1;
    written::spec, 8_000, 1;
    written::checklist, 1_500, 1;
    texts::pairing_link, 8_000, 1;
    texts::view_key, 8_000, 1;
    texts::cron, 3_000, 1;
    texts::measured_number, 4_000, 1;
    texts::crash_log, 8_000, 1;
    texts::settings_file, 3_000, 1;
    texts::line_event, 8_000, 1;
    texts::test_patch, 3_000, 1;
    wires::change_stream, 8_000, 1;
    wires::ci_log, 3_000, 1;
    wires::webhook_signature, 8_000, 1;
    files::picture, 3_000, 1;
    files::ipa, 3_000, 1;
    files::git_diff, 2_000, 100;
    programs::claude_stream, 4_000, 200;
    programs::codex_stream, 4_000, 200;
    programs::acp_stream, 4_000, 200;
    programs::proxy_request, 1_200, 200;
    programs::terminal, 150, 1;
    programs::intervals, 100, 1;
    programs::audio, 150, 1;
    programs::speech_model, 100, 1;
}

fn fuzz(Target { name, samples, check, inputs, at_once }: Target) {
    let (samples, mut rng) = (samples(), Rng::with_seed(seed()));
    let (give, given) = mpsc::channel::<Vec<u8>>();
    let (answer, answers) = mpsc::channel();
    // With the stack that the reconciler has.
    let checker = std::thread::spawn(move || {
        let mut check = check();
        given.into_iter().try_for_each(|input| answer.send(check(&input)))
    });
    let accepts = |input: Vec<u8>| {
        give.send(input.clone()).ok();
        answers.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let (_, kept) = tempfile::Builder::new().prefix(name).tempfile().unwrap().keep().unwrap();
            std::fs::write(&kept, input).unwrap();
            let how = if error == RecvTimeoutError::Timeout { "hangs" } else { "fails" };
            panic!("{name} {how} on the input in {}", kept.display())
        })
    };
    for batch in samples.chunks(at_once) {
        assert!(accepts(batch.join(&b'\n')), "{name} refuses {}", String::from_utf8_lossy(&batch[0]));
    }

    let inputs = size(inputs / 50, inputs).next_multiple_of(at_once);
    // A quarter go to a wide character at each place in turn, as far as they reach.
    let places = samples.iter().flat_map(|sample| (0..=sample.len()).map(move |at| (sample, at)));
    let stride = places.clone().count().div_ceil(inputs.div_ceil(4));
    let widened = places.skip(rng.usize(..stride)).step_by(stride).zip(mutate::WIDE.iter().cycle());
    let widened =
        widened.map(|((sample, at), wide)| [&sample[..at], wide.as_bytes(), &sample[at..]].concat());
    let mut all = widened.chain(std::iter::repeat_with(|| mutate::mutant(&samples, &mut rng)));
    let batches = (0..inputs / at_once).map(|_| all.by_ref().take(at_once).collect::<Vec<_>>().join(&b'\n'));
    let accepted = batches.map(accepts).filter(|accepted| *accepted).count();
    drop(give);
    checker.join().unwrap().unwrap();
    let share = if at_once == 1 { format!(", {accepted} accepted") } else { String::new() };
    println!("fuzz {name}: {inputs} inputs{share}, no fault");
}

fn of_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Vec<u8>> {
    texts.into_iter().map(Into::into).collect()
}

fn on_text(mut check: impl FnMut(&str) -> bool + 'static) -> Check {
    Box::new(move |bytes| check(&String::from_utf8_lossy(bytes)))
}

fn stored_again<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// What was accepted. A refusal has a cause and a remedy.
#[track_caller]
fn accepted<T>(result: Result<T, Problem>) -> Option<T> {
    result
        .inspect_err(|problem| assert!(!problem.message.is_empty() && problem.hint.is_some(), "{problem:?}"))
        .ok()
}
