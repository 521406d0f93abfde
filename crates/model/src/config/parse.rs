//! Turns the text of `crossing.toml` into a `Config`, or into its mistakes, each with its line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{CONFIG_FILE, Config, keys, rules};
use crate::mistakes::without_bom;
use crate::{Code, Problem, exact_text, typing_mistake};

pub const MAX_CONFIG_BYTES: usize = 256 * 1024;
const MAX_MISTAKES: usize = 50;

pub(super) struct Mistake {
    /// In bytes. Absent for what the file lacks.
    pub offset: Option<usize>,
    pub text: String,
}

impl Config {
    /// From the file, or from its first bytes if those are already too many.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Problem> {
        if bytes.len() > MAX_CONFIG_BYTES {
            let message = format!("{CONFIG_FILE} is larger than {} KiB.", MAX_CONFIG_BYTES / 1024);
            return Err(Problem::new(Code::BadConfig, message).hint("Move long commands into scripts."));
        }
        let text = exact_text(CONFIG_FILE, bytes);
        Self::parse(&text.map_err(|problem| Problem { code: Code::BadConfig, ..problem })?)
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = without_bom(text);
        read(text).map_err(|mut mistakes| {
            mistakes.sort_by_key(|mistake| mistake.offset.unwrap_or(usize::MAX));
            let lines: Vec<_> =
                mistakes.iter().take(MAX_MISTAKES).map(|mistake| mistake.describe(text)).collect();
            let hint = format!(
                "Correct {CONFIG_FILE} and try again. Crossing's docs/configuration.md lists every key."
            );
            Problem::new(Code::BadConfig, lines.join("\n")).hint(hint)
        })
    }
}

fn read(text: &str) -> Result<Config, Vec<Mistake>> {
    let unreadable = |error: toml::de::Error| {
        let text = format!("{}.", error.message().trim_end().replace('\n', "; "));
        Mistake { offset: error.span().map(|span| span.start), text }
    };
    let table = DeTable::parse(text).map_err(|error| {
        let mut mistake = unreadable(error);
        let line = mistake.line(text).and_then(|line| text.lines().nth(line - 1));
        mistake.text.extend(line.and_then(typing_mistake).map(|cause| format!(" {cause}.")));
        vec![mistake]
    })?;
    let unknown = keys::mistakes(table.get_ref());
    if !unknown.is_empty() {
        return Err(unknown);
    }
    let config = toml::from_str(text).map_err(|error| vec![unreadable(error)])?;
    let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    let locate = |(place, text): (String, String)| Mistake { offset: offset(&root, &place), text };
    let mistakes: Vec<_> = rules::broken(&config).into_iter().map(locate).collect();
    if mistakes.is_empty() { Ok(config) } else { Err(mistakes) }
}

/// Where a place such as `check.0.run` is written or, if it is left out, the nearest table around it.
fn offset(root: &Spanned<DeValue>, place: &str) -> Option<usize> {
    let (mut value, mut offset) = (root, None);
    for step in place.split('.') {
        let inner = step
            .parse::<usize>()
            .map_or_else(|_| value.get_ref().get(step), |index| value.get_ref().get(index));
        let Some(inner) = inner else { break };
        (value, offset) = (inner, Some(inner.span().start));
    }
    offset
}

impl Mistake {
    fn line(&self, source: &str) -> Option<usize> {
        Some(1 + source.bytes().take(self.offset?).filter(|byte| *byte == b'\n').count())
    }

    fn describe(&self, source: &str) -> String {
        match self.line(source) {
            Some(line) => format!("{CONFIG_FILE}, line {line}: {}", self.text),
            None => format!("{CONFIG_FILE}: {}", self.text),
        }
    }
}
