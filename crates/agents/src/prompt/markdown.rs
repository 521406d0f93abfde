//! Puts outside text into Markdown without letting it change the structure around it.

use crossing_model::{code_span, fenced, one_line};

use crate::text::clip;

/// Above the largest spec, which must arrive whole.
const MAX_QUOTED_BYTES: usize = 1 << 20;
const MAX_CODES: usize = 300;

/// A fenced block with the text as it is. Only a fence at least as long could close it, and the text has none.
pub fn quote(text: &str) -> String {
    fenced(&clip(text.trim_start_matches('\u{feff}').trim_end(), MAX_QUOTED_BYTES))
}

/// A code span, for a name, a path or a command. A line break is shown as `⏎`.
pub fn code(text: &str) -> String {
    let text = text.trim().replace("\r\n", "\n").replace(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'], "⏎");
    code_span(&text)
}

pub fn codes(texts: Vec<String>) -> String {
    let shown: Vec<_> = texts.iter().take(MAX_CODES).map(|text| code(text)).collect();
    shown.join(", ") + if texts.len() > MAX_CODES { " and more" } else { "" }
}

/// Prose on one line. A template never puts it at the start of one.
pub fn line(text: &str) -> String {
    one_line(text)
}
