//! What in a checkout is not the agent's work.

use std::collections::BTreeSet;

use crossing_model::{Code, Patterns, Problem};

/// What tools leave unasked. A new project has no `.gitignore` yet, and many owners keep these in their own.
const LITTER: &str = "__pycache__/\n.DS_Store\n/node_modules/\n";

#[derive(Default)]
pub struct Skip {
    pub patterns: Vec<String>,
    /// They can be thousands, and as patterns each would take kilobytes.
    pub paths: BTreeSet<String>,
}

impl Skip {
    pub(crate) fn matcher(&self) -> Result<impl Fn(&str) -> bool, Problem> {
        let patterns = Patterns::new(&self.patterns).map_err(|why| Problem::new(Code::BadConfig, why))?;
        Ok(move |path: &str| {
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            patterns.matches(path) || self.paths.contains(path) || folders.any(|it| self.paths.contains(it))
        })
    }

    /// Spares git from reading what will be left out anyway. Only patterns that mean the same to git are passed on.
    pub(crate) fn exclusions(&self) -> String {
        let is_plain = |pattern: &String| {
            !pattern.contains(|c: char| c.is_control() || "\\{[".contains(c)) && pattern.trim() == pattern
        };
        let all = self.paths.iter().map(|path| Patterns::escape(path)).chain(self.patterns.iter().cloned());
        let lines = all.filter(is_plain).map(|pattern| format!("/{}\n", pattern.trim_start_matches("./")));
        lines.chain([LITTER.to_owned()]).collect()
    }
}
