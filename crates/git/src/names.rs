//! Names that become git's arguments or file names, and so are checked first.

use std::fmt;

use crossing_model::{BuildId, Code, CommitId, FeatureId, Problem};

use crate::Result;

pub(crate) const FEATURES: &str = "refs/crossing/features/";

/// The object name of a tree in the mirror.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TreeId(pub(crate) String);

impl TreeId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for TreeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub(crate) fn is_object_name(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn hex(commit: &CommitId) -> Result<&str> {
    if is_object_name(commit.as_str()) {
        return Ok(commit.as_str());
    }
    Err(Problem::new(Code::Invalid, format!("{:?} is not the full name of a commit.", commit.as_str()))
        .into())
}

pub(crate) fn branch_ref(branch: &str) -> Result<String> {
    checked("refs/heads/", branch, "branch")
}

pub(crate) fn feature_ref(feature: &FeatureId) -> Result<String> {
    checked(FEATURES, feature.as_str(), "feature")
}

pub(crate) fn build_ref(build: BuildId) -> String {
    format!("refs/crossing/builds/{build}")
}

fn checked(prefix: &str, name: &str, what: &str) -> Result<String> {
    if is_ref_name(name) {
        return Ok(format!("{prefix}{name}"));
    }
    let problem =
        Problem::new(Code::Invalid, format!("Git does not allow {name:?} as the name of a {what}."));
    Err(problem.hint("`git help check-ref-format` has the rules.").into())
}

/// The rules of `git check-ref-format`, for what follows `refs/heads/`.
fn is_ref_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock"))
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains(|c: char| c.is_ascii_control() || " ~^:?*[\\".contains(c))
}

/// `path` as a tree would spell it, unless no tree could hold it.
pub(crate) fn tree_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let possible = !parts.is_empty() && !parts.contains(&"..") && !path.starts_with('/');
    (possible && !path.contains('\0') && path.len() <= 4096).then(|| parts.join("/"))
}

/// `a`, `a/b` and `a/b/c`, for `a/b/c`.
pub(crate) fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn ref_names_are_judged_as_git_judges_them(name in r"(a|b|功|-|a|b|/|\.|\.lock|@|\{|[ ~^:?*\[\\\t]){0,4}") {
            let mut git = std::process::Command::new("git");
            let allowed = git.arg("check-ref-format").arg(format!("refs/heads/{name}")).status().unwrap().success();
            prop_assert_eq!(super::is_ref_name(&name), allowed);
        }
    }
}
