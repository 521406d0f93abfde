//! The logins that `crossing agent login` saves, and which login an agent would use.
//!
//! A saved one comes before all others, so that it can replace a bad one without a restart.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use crossing_model::{Code, Problem};
use serde::Serialize;

use crate::{Environment, Vendor, claude, codex, text};

const MAX_LOGIN_BYTES: usize = 8 << 10;

/// A login, without its secret.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Account {
    pub subscription: bool,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", content = "name", rename_all = "kebab-case")]
pub enum Source {
    Saved,
    Variable(&'static str),
    /// The owner's own login to the CLI.
    Borrowed,
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.subscription { "A subscription" } else { "An API key" })?;
        match self.source {
            Source::Saved => f.write_str(", saved by `crossing agent login`."),
            Source::Variable(name) => write!(f, ", from {name}."),
            Source::Borrowed => f.write_str(", borrowed from the CLI's own login."),
        }
    }
}

impl Vendor {
    /// The login that its next run would use. The vendor is not asked whether it is good.
    pub async fn account(self, environment: &Environment) -> Result<Account, Problem> {
        match self {
            Self::Claude => Ok(claude::login::find(environment).await?.account()),
            Self::Codex => codex::login::find(environment).map(|(login, source)| login.account(source)),
        }
    }

    /// Takes a token or a key as it was pasted. An error never repeats it.
    pub fn save_login(self, environment: &Environment, pasted: &str) -> Result<(), Problem> {
        let secret = pasted.trim_start_matches('\u{feff}').trim();
        if let Some(fault) = self.fault(secret) {
            return Err(Problem::new(Code::Invalid, format!("{fault} Nothing was saved."))
                .hint(format!("Give {}'s token or API key alone, on one line.", self.name())));
        }
        let path = self.login_file(environment);
        crossing_private::make_folder(path.parent().expect("the file is in a folder")).map_err(unwritable)?;
        crossing_private::write(&path, secret.as_bytes()).map_err(unwritable)
    }

    /// Whether there was one.
    pub fn forget_login(self, environment: &Environment) -> Result<bool, Problem> {
        match std::fs::remove_file(self.login_file(environment)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(unwritable),
        }
    }

    pub(crate) fn saved_login(self, environment: &Environment) -> Option<String> {
        Some(text::read(&self.login_file(environment))?.trim().to_owned()).filter(|it| !it.is_empty())
    }

    fn login_file(self, environment: &Environment) -> PathBuf {
        environment.state.join("logins").join(self.program())
    }

    fn fault(self, secret: &str) -> Option<&'static str> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| secret.starts_with(prefix));
        Some(match self {
            _ if secret.is_empty() => "No token or key was given.",
            _ if secret.len() > MAX_LOGIN_BYTES => "That is too long for a token or a key.",
            _ if !secret.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"'".contains(&byte)) => {
                "That has spaces, line breaks, quotes or other characters that no token or key has."
            }
            Self::Claude if starts(&["sk-proj-", "sk-svcacct-"]) => {
                "That is an OpenAI key, which is for Codex."
            }
            Self::Codex if starts(&["sk-ant-"]) => "That is Anthropic's, and so for Claude Code.",
            _ => return None,
        })
    }
}

fn unwritable(error: io::Error) -> Problem {
    Problem::new(Code::Environment, format!("The saved login could not be changed: {error}."))
        .hint("Check that the disk has room and that Crossing's home is writable.")
}
