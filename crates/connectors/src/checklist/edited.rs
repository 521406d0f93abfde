//! A text and the changes to it, kept apart so that a long file is in memory once.
//!
//! A syntax tree takes many times the memory of its text, so only one item at a time has one.

use std::ops::Range;

use jsonc_parser::cst::CstObject;

use super::json::{self, Json};

/// Further from the start of its line than this, a value has no indentation of its own.
const MAX_LEAD_BYTES: usize = 256;

pub struct Edited {
    text: String,
    /// One level of its indentation.
    unit: String,
    /// They do not overlap.
    changes: Vec<(Range<usize>, String)>,
}

/// Where a list or an object is added to.
pub struct End {
    at: usize,
    layout: Layout,
    /// The closing bracket, while there is nothing before it.
    bare: Option<usize>,
}

/// The indentation of a value, and of what holds it.
pub struct Layout {
    own: String,
    outer: String,
}

impl Edited {
    pub(super) fn new(text: String) -> Self {
        let unit = text.lines().map(indentation).find(|it| !it.is_empty()).unwrap_or("  ").to_owned();
        Self { text, unit, changes: Vec::new() }
    }

    /// The text with its changes.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let mut changes: Vec<_> = self.changes.iter().collect();
        changes.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut at, last) = (0, changes.last().map_or(0, |(range, _)| range.end));
        let pieces = changes.into_iter().flat_map(move |(range, new)| {
            [&self.text[std::mem::replace(&mut at, range.end)..range.start], new.as_str()]
        });
        pieces.chain([&self.text[last..]])
    }

    pub(super) fn original(&self) -> &str {
        &self.text
    }

    pub(super) fn is_changed(&self) -> bool {
        !self.changes.is_empty()
    }

    pub(super) fn add_lines(&mut self, lines: impl IntoIterator<Item = String>) {
        let (end, mut is_open) = (self.text.len(), !self.text.is_empty() && !self.text.ends_with('\n'));
        for line in lines {
            let lead = if std::mem::take(&mut is_open) { "\n" } else { "" };
            self.changes.push((end..end, [lead, &line, "\n"].concat()));
        }
    }

    pub(super) fn edit(&mut self, object: Range<usize>, new: String) {
        if self.text[object.clone()] != new {
            self.changes.push((object, new));
        }
    }

    pub(super) fn layout_at(&self, at: usize) -> Layout {
        let own = Some(self.indentation_at(at)).filter(|it| !it.is_empty()).unwrap_or(&self.unit);
        Layout { own: own.to_owned(), outer: own.strip_suffix(&self.unit).unwrap_or_default().to_owned() }
    }

    pub(super) fn end_after(&self, element: &Range<usize>) -> End {
        End { at: element.end, layout: self.layout_at(element.start), bare: None }
    }

    /// Of a list or an object in the original.
    pub(super) fn end_of(&self, node: &str) -> End {
        let Range { start, end } = json::range(&self.text, node);
        let (at, outer) = (self.text[..end - 1].trim_end().len(), self.indentation_at(start));
        let layout = Layout { own: [outer, &self.unit].concat(), outer: outer.to_owned() };
        End { at, layout, bare: (at == start + 1).then_some(end - 1) }
    }

    pub(super) fn append(&mut self, end: &mut End, text: &str) {
        let bare = end.bare.take();
        if let Some(bracket) = bare {
            let closing = ["\n", &end.layout.outer, &self.text[bracket..=bracket]].concat();
            self.changes.push((end.at..bracket + 1, closing));
        }
        let lead = if bare.is_some() { "\n" } else { ",\n" };
        self.changes.push((end.at..end.at, [lead, &end.layout.own, text].concat()));
    }

    pub(super) fn append_member(&mut self, end: &mut End, key: &str, value: Json) {
        let member = format!("{}: {}", serde_json::Value::from(key), end.layout.write(value));
        self.append(end, &member);
    }

    fn indentation_at(&self, at: usize) -> &str {
        let lead = self.text[..at].bytes().rev().take(MAX_LEAD_BYTES).position(|byte| byte == b'\n');
        lead.map_or("", |lead| indentation(&self.text[at - lead..at]))
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl End {
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}

impl Layout {
    pub fn write(&self, value: Json) -> String {
        self.list_of("0").append(value).to_string()
    }

    /// The object's text after `change`.
    pub fn change(&self, object: &str, change: impl FnOnce(&CstObject)) -> String {
        let object = self.list_of(object).elements()[0].as_object().expect("an item is an object");
        change(&object);
        object.to_string()
    }

    /// From which the library learns the indentation.
    fn list_of(&self, value: &str) -> jsonc_parser::cst::CstArray {
        let Self { own, outer } = self;
        json::tree(&format!("\n{outer}[\n{own}{value}\n{outer}]")).array_value().expect("that is a list")
    }
}
