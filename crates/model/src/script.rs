//! The files that a shell command names.

use std::collections::BTreeSet;

const MAX_FOLDERS: usize = 64;

/// Each word as a path from the root of the repository, and from each folder that a `cd` before it leads to.
pub fn named_paths(command: &str) -> BTreeSet<String> {
    let words = command.split(|c: char| c.is_whitespace() || ";&|<>()=\"'".contains(c));
    let (mut paths, mut folders, mut previous) = (BTreeSet::new(), vec![String::new()], "");
    for word in words.filter(|word| !word.is_empty()).map(|word| word.trim_start_matches("./")) {
        if previous == "cd" && folders.len() < MAX_FOLDERS {
            let (word, last) = (word.trim_end_matches('/'), &folders[folders.len() - 1]);
            folders.extend([format!("{word}/"), format!("{last}{word}/")]);
        }
        paths.extend(folders.iter().map(|folder| format!("{folder}{word}")));
        previous = word;
    }
    paths
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_is_found_in_the_folder_that_the_command_went_to() {
        let paths = super::named_paths("sh ./top.sh && (cd web/ && cd tools && ./gen.sh)");
        assert!(paths.contains("top.sh") && paths.contains("web/tools/gen.sh"));
        assert!(!paths.contains("web/top.sh"));
    }
}
