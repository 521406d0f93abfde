//! The one way to the terminal.
//!
//! Invariant: all text passes through `Line`, `Page`, `JsonList` or `print_json`, which make control characters harmless.

mod list;
mod live;
mod prompt;
mod text;

use std::io::{ErrorKind, IsTerminal, Write};

use console::Term;
use crossing_model::{Code, Problem};
pub use list::JsonList;
pub use live::Live;
pub use prompt::{answer, ask, can_ask, confirm, hidden_answer};
pub use text::{Line, Page, Tone, align, line};

/// What one of the two output streams can show.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    pub colour: bool,
    /// Absent for a pipe or a file, where nothing is wrapped.
    pub columns: Option<usize>,
}

impl Screen {
    fn of(term: &Term) -> Self {
        if !term.is_term() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
            return Self::default();
        }
        let colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { colour, columns: Some(term.size().1.into()) }
    }
}

/// A command's result.
pub fn print(page: impl Into<Page>) -> Result<(), Problem> {
    write_out(page.into().render(Screen::of(&Term::stdout())).as_bytes())
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Problem> {
    write_out((json(value) + "\n").as_bytes())
}

fn json(value: &impl serde::Serialize) -> String {
    text::harmless_json(&serde_json::to_string_pretty(value).expect("views have only string keys"))
}

/// A reader that has seen enough, as `head` does, is no failure.
pub fn write_out(bytes: &[u8]) -> Result<(), Problem> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(Code::Environment, format!("Cannot write to standard output: {error}.")))
        }
        _ => Ok(()),
    }
}

/// Progress and remarks. They go to standard error, where a failure to write has nowhere to be told.
pub fn say(page: impl Into<Page>) {
    let _ = std::io::stderr().write_all(page.into().render(Screen::of(&Term::stderr())).as_bytes());
}

pub fn complain(label: &str, tone: Tone, problem: &Problem) {
    let mut page = Page::default();
    let (first, rest) = problem.message.split_once('\n').unwrap_or((&problem.message, ""));
    page.push(line().with(tone, format!("{label}: ")).plain(first));
    page.verbatim(&line(), Tone::Plain, rest);
    if let Some(hint) = &problem.hint {
        page.prose(line().with(Tone::Accent, "Hint: "), Tone::Plain, hint);
    }
    say(page);
}

/// Someone is there to see a window open.
pub fn is_attended() -> bool {
    std::io::stdout().is_terminal()
}
