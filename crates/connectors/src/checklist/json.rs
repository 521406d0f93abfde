//! JSON that keeps its order, read without regard to how a key is spelt.

use crossing_model::{Code, Problem, typing_mistake};
use jsonc_parser::ParseOptions;
pub use jsonc_parser::cst::CstInputValue as Json;
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use serde::Serialize;

/// Strictly, since the other tool has to read it too.
pub fn parse(name: &str, text: &str) -> Result<CstRootNode, Problem> {
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |why: String| Problem::new(Code::Invalid, format!("{name} is not valid JSON: {why}"));
    if text.trim().is_empty() {
        return Err(refuse("it is empty.".to_owned()).hint("Check that it is the file that you mean."));
    }
    if let Err(error) = serde_json::from_str::<serde_json::Value>(text) {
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
    CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| refuse(format!("{error}.")))
}

pub fn value(node: &CstNode) -> Json {
    if let Some(object) = node.as_object() {
        Json::Object(members(&object).into_iter().map(|(key, node)| (key, value(&node))).collect())
    } else if let Some(array) = node.as_array() {
        Json::Array(array.elements().iter().map(value).collect())
    } else if let Some(text) = node.as_string_lit() {
        Json::String(text.decoded_value().unwrap_or_default())
    } else if let Some(number) = node.as_number_lit() {
        Json::Number(number.to_string())
    } else {
        node.as_boolean_lit().map_or(Json::Null, |flag| Json::Bool(flag.value()))
    }
}

pub fn members(object: &CstObject) -> Vec<(String, CstNode)> {
    object.properties().iter().filter_map(|it| Some((it.decoded_name()?, it.value()?))).collect()
}

pub fn read(name: &str, text: &str) -> Result<Json, Problem> {
    Ok(parse(name, text)?.value().as_ref().map_or(Json::Null, value))
}

pub fn of(data: &impl Serialize) -> Json {
    read("", &serde_json::to_string(data).expect("it is plain data")).expect("serde writes valid JSON")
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

pub fn line_of(node: &CstNode) -> usize {
    let levels = node.ancestors().map(CstNode::from).chain([node.clone()]);
    let before = levels.flat_map(|level| level.previous_siblings().collect::<Vec<_>>());
    1 + before.map(|node| node.to_string().matches('\n').count()).sum::<usize>()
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
