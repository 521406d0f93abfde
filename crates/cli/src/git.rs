//! Git, for what the CLI does without the daemon.

use std::path::Path;
use std::process::{Command, Stdio};

use crossing_model::{Code, Problem};

pub fn run(folder: &Path, args: &[&str]) -> Result<String, Problem> {
    let mut git = Command::new("git");
    // A hook or an alias that runs us sets these for its own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(name);
    }
    let output = git.args(args).current_dir(folder).stdin(Stdio::null()).output().map_err(|error| {
        Problem::new(Code::Environment, format!("Cannot run git: {error}.")).hint("Install git.")
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Problem::new(Code::Environment, format!("`git {}` failed.\n{said}", args.join(" "))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
