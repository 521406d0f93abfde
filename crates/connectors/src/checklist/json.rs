//! JSON that keeps its order, read without regard to how a key is spelt. A node is a value's own part of the text.

use std::ops::Range;

use crossing_model::{Code, Problem, typing_mistake};
use jsonc_parser::ParseOptions;
pub use jsonc_parser::cst::CstInputValue as Json;
use jsonc_parser::cst::{CstObject, CstRootNode};
use serde::Serialize;

pub use super::nodes::{elements, members};

/// Its root. Strictly, since the other tool has to read it too.
pub fn parse<'a>(name: &str, text: &'a str) -> Result<&'a str, Problem> {
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |why: String| Problem::new(Code::Invalid, format!("{name} is not valid JSON: {why}"));
    if text.trim().is_empty() {
        return Err(refuse("it is empty.".to_owned()).hint("Check that it is the file that you mean."));
    }
    if let Err(error) = super::nodes::check(text) {
        let (number, cause) = (error.line(), error.to_string());
        let line = text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
        // A string that is never closed is noticed where the next line begins.
        let typed = text.lines().nth(number.saturating_sub(1 + usize::from(error.column() == 0)));
        let hint = if let Some(mistake) = typed.and_then(typing_mistake) {
            format!("{mistake}.")
        } else if error.is_eof() {
            "The file ends too early. Close its brackets and quotes, or restore it from git.".to_owned()
        } else if line.starts_with("<<<<<<<") {
            "Resolve the merge conflict there.".to_owned()
        } else if cause.starts_with("trailing characters") {
            format!("The document is complete before that. Remove the stray text from line {number} on.")
        } else if cause.starts_with("trailing comma") {
            "Remove the comma before that bracket.".to_owned()
        } else {
            format!(
                "Correct line {number} or the one before it. JSON has no comments, and needs commas and double quotes."
            )
        };
        let shown: String = line.chars().take(120).collect();
        return Err(refuse(format!("{cause}.\n{number} │ {shown}")).hint(hint));
    }
    Ok(root(text))
}

/// Of a text that has been parsed.
pub fn root(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

pub fn value(node: &str) -> Json {
    value_without(node, &|_| false)
}

pub fn value_without(node: &str, is_left_out: &dyn Fn(&str) -> bool) -> Json {
    let kept = |node: &str| (!is_left_out(node)).then(|| value_without(node, is_left_out));
    match node.as_bytes()[0] {
        b'{' => {
            Json::Object(members(node).into_iter().filter_map(|(key, it)| Some((key, kept(it)?))).collect())
        }
        b'[' => Json::Array(elements(node).into_iter().filter_map(kept).collect()),
        b'"' => Json::String(serde_json::from_str(node).unwrap_or_default()),
        b't' | b'f' => Json::Bool(node == "true"),
        b'n' => Json::Null,
        _ => Json::Number(node.to_owned()),
    }
}

/// Where a node of this text is.
pub fn range(text: &str, node: &str) -> Range<usize> {
    let start = node.as_ptr().addr() - text.as_ptr().addr();
    start..start + node.len()
}

/// For editing what is known to be JSON.
pub fn tree(text: &str) -> CstRootNode {
    CstRootNode::parse(text, &ParseOptions::default()).expect("strict JSON is also JSON with comments")
}

pub fn read(name: &str, text: &str) -> Result<Json, Problem> {
    parse(name, text).map(value)
}

pub fn of(data: &impl Serialize) -> Json {
    value(&serde_json::to_string(data).expect("it is plain data"))
}

pub fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.map(|(key, value)| (key.to_owned(), value)).into())
}

/// In its place, or at the end.
pub fn set(object: &CstObject, key: &str, value: Json) {
    match object.properties().iter().rfind(|it| it.decoded_name().as_deref() == Some(key)) {
        Some(property) => property.set_value(value),
        None => drop(object.append(key, value)),
    }
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    // Chinese input methods also type Latin letters in full width.
    let narrow = |char: char| match char {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(char) - 0xfee0) as u8),
        _ => char,
    };
    word.chars().map(narrow).filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether `word` is one of `names`, whatever its case and punctuation.
pub fn is_among(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| letters(word).eq(letters(name)))
}

/// Nothing here fails: what has another shape than expected counts as absent.
pub trait Loose {
    fn entries(&self) -> &[(String, Json)];
    fn elements(&self) -> &[Json];
    /// Of a string or a number, unless it is blank.
    fn text(&self) -> Option<&str>;

    /// The last that is not null, as other readers have it.
    fn get(&self, name: &str) -> Option<&Json> {
        let mut members = self.entries().iter();
        members.rfind(|(key, value)| *value != Json::Null && is_among(key, &[name])).map(|(_, value)| value)
    }

    fn first(&self, names: &[&str]) -> Option<&Json> {
        names.iter().find_map(|name| self.get(name))
    }

    fn first_text(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.get(name)?.text())
    }
}

impl Loose for Json {
    fn entries(&self) -> &[(String, Json)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// A lone value is a list of one.
    fn elements(&self) -> &[Json] {
        if let Self::Array(elements) = self { elements } else { std::slice::from_ref(self) }
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Number(text) => Some(text.trim()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }
}
