//! The one glob dialect of the product, over paths relative to a repository's root.
//!
//! Invariant: matching and overlap read the same automaton, so they cannot disagree about a pattern.

mod glob;
mod overlap;
#[cfg(test)]
mod tests;

use glob::Glob;
pub use overlap::overlap;
pub(crate) use overlap::{TooHard, overlaps};

use crate::mistakes::quoted;

/// Of the patterns of one plan or file, with their braces multiplied out. Each byte takes some 200 in an automaton.
pub(crate) const MAX_PATTERNS: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// A list of patterns. An empty one matches nothing.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Vec<Glob>);

impl Patterns {
    /// The error is a sentence about the first bad pattern.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let mut globs = Vec::new();
        for pattern in patterns {
            globs.extend(glob::compile(pattern).map_err(|why| about(pattern, &why))?);
        }
        Ok(Self(globs))
    }

    /// For a list that a person or a planner has written. The error is a sentence about the first bad pattern.
    pub fn check(patterns: &[String]) -> Result<(), String> {
        let mut allowance = Allowance::default();
        patterns.iter().try_for_each(|pattern| allowance.admit(pattern))
    }

    /// For patterns that were validated where they came in. A bad one matches nothing.
    pub(crate) fn of(patterns: &[impl AsRef<str>]) -> Self {
        Self(patterns.iter().flat_map(|pattern| glob::compile(pattern.as_ref())).flatten().collect())
    }

    /// What a feature owns: everything, if it names nothing.
    pub fn owned(patterns: &[String]) -> Self {
        if patterns.is_empty() { Self::of(&["**"]) } else { Self::of(patterns) }
    }

    /// The pattern that names this very path.
    pub fn escape(path: &str) -> String {
        let mut pattern = String::with_capacity(path.len());
        for (index, c) in path.char_indices() {
            if glob::SPECIAL.contains(c) || index == 0 && matches!(c, '!' | '~') {
                pattern.push('\\');
            }
            pattern.push(c);
        }
        pattern
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(path))
    }
}

/// Takes in the written patterns of one plan or file, while they have room.
#[derive(Default)]
pub(crate) struct Allowance {
    patterns: usize,
    bytes: usize,
}

impl Allowance {
    /// The error is a sentence. Once one has been refused for want of room, the rest are not looked at.
    pub fn admit(&mut self, pattern: &str) -> Result<(), String> {
        if self.is_spent() {
            return Ok(());
        }
        self.take(pattern).map_err(|why| about(pattern, &why))
    }

    pub fn is_spent(&self) -> bool {
        self.patterns > MAX_PATTERNS || self.bytes > MAX_TOTAL_BYTES
    }

    fn take(&mut self, pattern: &str) -> Result<(), String> {
        // These are escapes too, but far more often the folders of a Windows path.
        if ["\\*", "\\.", "\\_"].iter().any(|escape| pattern.contains(escape)) {
            return Err(glob::BACKSLASH.to_owned());
        }
        as_typed(pattern)?;
        let alternatives = glob::expand(pattern)?;
        self.patterns += alternatives.len();
        self.bytes += alternatives.iter().map(String::len).sum::<usize>();
        if self.is_spent() {
            return Err(format!(
                "is one too many: with braces multiplied out, the limit is {MAX_PATTERNS} patterns and {} KiB in all. \
                 Name whole folders",
                MAX_TOTAL_BYTES / 1024
            ));
        }
        glob::compile(pattern).map(drop)
    }
}

fn about(pattern: &str, predicate: &str) -> String {
    format!("The pattern {} {predicate}.", quoted(pattern))
}

/// `relative_path`, of a path that a person has written.
pub(crate) fn typed_path(path: &str) -> Result<String, &'static str> {
    as_typed(path)?;
    if path.contains('\\') { Err(glob::BACKSLASH) } else { relative_path(path) }
}

/// Refuses what would be valid, and would silently name another file than the one that is meant.
fn as_typed(path: &str) -> Result<(), &'static str> {
    if path.contains(char::is_control) {
        Err(
            "has a control character, as `\\t` or `\\b` gives between double quotes: folders are separated by `/`",
        )
    } else if matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]) {
        Err("begins with a drive: write it relative to the root of the repository")
    } else if path.trim() != path && !path.trim().is_empty() {
        Err("begins or ends with a space")
    } else {
        Ok(())
    }
}

/// A path as git spells it, or the predicate of a sentence on why it is not inside the repository.
pub(crate) fn relative_path(path: &str) -> Result<String, &'static str> {
    let names: Vec<_> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    if path.trim().is_empty() {
        Err("is empty")
    } else if path.starts_with('/') || path.starts_with("~/") || names.contains(&"..") {
        Err("leaves the repository: write it relative to the root, without `..`")
    } else if path.contains('\0') {
        Err("contains a NUL character")
    } else {
        Ok(names.join("/"))
    }
}
