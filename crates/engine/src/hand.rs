//! What `take` and `submit` need to know of the owner's branch, found out before they reach the one writer.

use std::path::Path;
use std::sync::Arc;

use crossing_model::{FeatureId, Hand, Problem, ProjectId};

use crate::config::read_config;
use crate::engine::Shared;
use crate::reconciler::Findings;

/// A commit that is submitted is in the mirror before the command is acknowledged.
pub async fn find_out(
    shared: &Shared,
    id: &ProjectId,
    feature: &FeatureId,
    submits: bool,
) -> Result<Findings, Problem> {
    let project = shared.project(id)?;
    let config = if submits { Some(Arc::new(read_config(Path::new(&project.path)).await?)) } else { None };
    let Some(Hand::Taken { branch, base }) = project.features.get(feature).and_then(|it| it.hand.as_ref())
    else {
        return Ok(Findings::Branch { config, head: None });
    };
    let mirror = shared.home.mirror(&project);
    let head = mirror.repository().find_branch(&branch.name).await?;
    if let Some(head) = head.as_ref().filter(|_| submits) {
        mirror.take_back(&branch.name, &base.commit, head).await?;
    }
    Ok(Findings::Branch { config, head })
}
