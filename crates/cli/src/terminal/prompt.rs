//! Questions to the owner. Nothing is asked unless standard input is a terminal.

use std::io::IsTerminal as _;

use console::Term;
use crossing_model::{Code, Problem};

use super::{Page, Tone, line, say};
use crate::cannot;

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal()
}

/// Anything but a yes is a no, and so is having no terminal.
pub fn confirm(question: &str) -> Result<bool, Problem> {
    Ok(can_ask() && answer(&format!("{question} [y/N]"))?.to_lowercase().starts_with('y'))
}

/// Without a terminal it fails, and names the flag that answers.
pub fn ask(question: &str, flag: &str) -> Result<String, Problem> {
    if !can_ask() {
        return Err(
            Problem::new(Code::Invalid, question).hint(format!("Without a terminal, answer with {flag}."))
        );
    }
    answer(question)
}

/// For a caller that has seen to `can_ask`.
pub fn answer(question: &str) -> Result<String, Problem> {
    let mut page = Page::default();
    page.verbatim(&line(), Tone::Plain, question);
    say(page);
    let mut typed = String::new();
    std::io::stdin().read_line(&mut typed).map_err(cannot("read your answer"))?;
    Ok(typed.trim().to_owned())
}

/// The same, for a secret.
pub fn hidden_answer(request: &str) -> Result<String, Problem> {
    say(line().plain(request).faint(" Typing is hidden."));
    Term::stderr().read_secure_line().map_err(cannot("read your answer"))
}
