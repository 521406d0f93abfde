//! The owner's questions, with their answers.

use crossing_model::{Ask, JobId, JobKind, Project};
use crossing_protocol::{AskView, AsksView};

pub(super) fn asks(project: &Project) -> AsksView {
    let view = |ask: &Ask| AskView {
        ask: ask.clone(),
        spec: ask.spec(),
        running: ask.job.is_some_and(|job| running(project).contains(&job)),
    };
    AsksView { asks: project.asks.iter().map(AsRef::as_ref).map(view).collect() }
}

pub(super) fn running(project: &Project) -> Vec<JobId> {
    project.jobs.iter().filter(|job| matches!(job.kind, JobKind::Ask { .. })).map(|job| job.id).collect()
}
