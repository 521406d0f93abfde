//! What the readers of hand-written and agent-written files share.

use serde_json::Value;

/// Editors on Windows begin a file with a byte-order mark.
pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The name that `word` most resembles, with a likeness from 0 to 1.
pub(crate) fn nearest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<(&'a str, f64)> {
    let plain =
        |text: &str| text.chars().take(100).collect::<String>().to_lowercase().replace(['-', '_'], "");
    let word = plain(word);
    let likeness = |name: &str| {
        let name = plain(name);
        let is_part = word.len().min(name.len()) >= 4 && (name.contains(&word) || word.contains(&name));
        let spelling = strsim::normalized_damerau_levenshtein(&word, &name);
        if is_part { spelling.max(0.5 + spelling / 4.0) } else { spelling }
    };
    names.into_iter().map(|name| (name, likeness(name))).min_by(|a, b| b.1.total_cmp(&a.1))
}

/// Outside text in quotes, on one line and short.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let mut shown: String =
        text.chars().take(SHOWN).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    format!("\"{shown}\"")
}

/// The error is the predicate of a sentence.
pub(crate) fn json(text: &str, max_bytes: usize) -> Result<Value, String> {
    if text.len() > max_bytes {
        return Err(format!("is larger than {} KiB", max_bytes / 1024));
    }
    crate::loose_json(text)
}

#[cfg(test)]
pub(crate) mod testing {
    use proptest::test_runner::{Config, RngSeed};

    pub fn strings(items: &[&str]) -> Vec<String> {
        items.iter().map(ToString::to_string).collect()
    }

    pub fn seeded(cases: u32) -> Config {
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
    }
}
