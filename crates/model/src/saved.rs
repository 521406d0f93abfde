//! Files as people and agents really save them: the one place where bytes become text, and text becomes JSON.

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::mistakes::without_bom;
use crate::{Code, Problem};

/// What editors and input methods put in place of punctuation.
const LOOK_ALIKES: [(&str, &str); 11] = [
    ("“”„＂「」", "\""),
    ("‘’＇", "'"),
    ("，、", ","),
    ("：", ":"),
    ("＝", "="),
    ("［【", "["),
    ("］】", "]"),
    ("｛", "{"),
    ("｝", "}"),
    ("＃", "#"),
    ("\u{3000}\u{a0}", " "),
];

const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// UTF-8, or UTF-16 after a byte-order mark, with `\n` for line ends. The flag says that some of it was neither.
fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n"), is_malformed)
}

/// For a file that is of use even in part.
pub fn lossy_text(bytes: &[u8]) -> String {
    decode(bytes).0
}

/// For a file whose every word counts.
pub fn exact_text(name: &str, bytes: &[u8]) -> Result<String, Problem> {
    let (text, is_malformed) = decode(bytes);
    let Some(at) = text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER) else {
        return Ok(text);
    };
    let line = text[..at].split('\n').count();
    Err(Problem::new(Code::Invalid, format!("{name} is not UTF-8 text, at line {line}."))
        .hint("Save it as plain text, in UTF-8. Big5, GBK and \"ANSI\" are not read."))
}

/// JSON, which may have comments, trailing commas and a Markdown fence. The error is the predicate of a sentence.
pub fn loose_json(text: &str) -> Result<Value, String> {
    let text = without_bom(text);
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    let json = fenced.map_or(text, |(_language, inside)| inside.trim_end_matches('`')).trim_end();
    if json.is_empty() {
        return Err("is empty".to_owned());
    }
    jsonc_parser::parse_to_serde_value(json, &JSON_WITH_COMMENTS).map_err(|error| {
        let skipped = fenced.and_then(|_| text.split_once("```")).map_or(0, |it| it.0.split('\n').count());
        let (line, column) = (skipped + error.line_display(), error.column_display());
        let cause = text.lines().nth(line - 1).and_then(typing_mistake);
        let cause = cause.map(|cause| format!(". {cause}")).unwrap_or_default();
        format!("is not valid JSON at line {line}, column {column}: {}{cause}", error.kind())
    })
}

/// Why a line of JSON or TOML that looks right may not parse, as a sentence without its full stop.
pub fn typing_mistake(line: &str) -> Option<String> {
    if line.starts_with("```") {
        return Some("Remove the Markdown fence around it".to_owned());
    }
    let parts: Vec<_> = line.split('"').collect();
    // Any character may stand inside a string that is closed.
    let outside = parts.iter().step_by(2).chain(parts.last());
    let look_alike = outside.flat_map(|part| part.chars()).take_while(|c| *c != '#').find_map(|c| {
        let (_, meant) = LOOK_ALIKES.iter().find(|(wrong, _)| wrong.contains(c))?;
        Some(format!("The line has `{c}` (U+{:04X}): type a plain `{meant}` in its place", u32::from(c)))
    });
    let has_stray_backslash = || {
        let unescaped = line.replace("\\\\", "");
        unescaped.split('\\').skip(1).any(|after| !after.starts_with(['"', 'n', 't']))
    };
    look_alike.or_else(|| {
        has_stray_backslash()
            .then(|| "A backslash begins an escape: separate folders by `/`, or write it twice".to_owned())
    })
}
