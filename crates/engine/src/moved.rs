//! Tells a repository that was moved from a copy of one.

use std::path::Path;

use crossing_git::Repository;
use crossing_model::{Code, Problem, Project, ProjectId};

use crate::engine::Shared;

/// The project whose repository is gone from its place, and whose latest commits are all in this one. So a copy is
/// a new project while the original is there, and one that lacks those commits is one even afterwards.
pub async fn find(shared: &Shared, repository: &Repository) -> Result<Option<ProjectId>, Problem> {
    let projects = shared.projects.read().expect("no reader of the projects panics").clone();
    let mut found = Vec::new();
    for project in projects.values() {
        if Path::new(&project.path) == repository.root() {
            return Ok(None);
        }
        if Repository::at(&project.path).check_there().is_err() && is_in(project, repository).await? {
            found.push(project);
        }
    }
    let has_name = |project: &Project| Path::new(&project.path).file_name() == repository.root().file_name();
    if found.iter().any(|project| has_name(project)) {
        found.retain(|project| has_name(project));
    }
    if let [first, second, ..] = found[..] {
        let message = format!("This may be the project that was in {}, or in {}.", first.path, second.path);
        return Err(
            Problem::new(Code::Invalid, message).hint("Say which, with `crossing init --moved-from PATH`.")
        );
    }
    Ok(found.pop().map(|project| project.id.clone()))
}

async fn is_in(project: &Project, repository: &Repository) -> Result<bool, Problem> {
    let Some(head) = &project.target.head else { return Ok(false) };
    let waiting = project.features.values().filter(|feature| feature.status.is_waiting());
    let commits: Vec<_> = waiting.filter_map(|feature| feature.commit()).collect();
    // Where there are such commits they say enough, and the branch may have been rewritten since.
    for commit in if commits.is_empty() { vec![head] } else { commits } {
        if !repository.has_commit(commit).await? {
            return Ok(false);
        }
    }
    Ok(true)
}
