//! The owner's hand in their repository.

use std::fs;
use std::path::Path;

use super::{Desk, Ran};

impl Desk {
    pub fn try_git(&self, args: &[&str]) -> Ran {
        Ran::of(self.command("git").args(args))
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.try_git(args).ok().trim_end().to_owned()
    }

    pub fn is_ancestor(&self, ancestor: &str, of: &str) -> bool {
        let ran = self.try_git(&["merge-base", "--is-ancestor", ancestor, of]);
        assert!(ran.exit < 2, "{ran:?}");
        ran.exit == 0
    }

    /// The features on `main`, by their trailers, in the order in which they landed.
    pub fn landed(&self) -> Vec<String> {
        let format = "--format=%(trailers:key=Crossing-Feature,valueonly)";
        self.git(&["log", "--first-parent", "--reverse", format, "main"])
            .split_whitespace()
            .map(Into::into)
            .collect()
    }

    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.repo.join(path)).ok()
    }

    /// Writes these files, commits everything as the owner, and returns the commit.
    pub fn commit(&self, files: &[(&str, &str)], message: &str) -> String {
        files.iter().for_each(|(path, text)| self.write(path, text));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }
}
