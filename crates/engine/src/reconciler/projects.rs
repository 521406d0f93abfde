//! Adding a project, following it to another place, and forgetting it.

use std::path::Path;

use crossing_model::{Code, Config, JobKind, Problem, Project, ProjectId};
use crossing_protocol::Command;

use super::Reconciler;
use super::request::Accepted;
use crate::{random_id, views};

impl Reconciler {
    pub(super) fn add_project(
        &mut self,
        root: &Path,
        branch: Option<String>,
        moved: Option<ProjectId>,
        accepted: &mut Accepted,
    ) -> Result<(), Problem> {
        let path = root.to_str().ok_or_else(|| {
            Problem::new(Code::Invalid, format!("The path {} is not valid UTF-8.", root.display()))
                .hint("Rename the folder.")
        })?;
        let mut known = self.projects.keys().filter_map(|id| self.shared.project(id).ok());
        if let Some(known) = known.find(|project| project.path == path) {
            if matches!(&accepted.request.command, Command::MoveProject { project, .. } if *project != known.id)
            {
                return Err(Problem::new(
                    Code::WrongState,
                    format!("{path} is a project of its own already."),
                )
                .hint(format!("Run `crossing forget {}` first.", known.id)));
            }
            accepted.reply.project = Some(known.id.clone());
            return self.write(|change| accepted.store(change));
        }
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy().into_owned();
        if let Some(moved) = moved {
            accepted.reply.project = Some(moved.clone());
            let mut project = Project::clone(&*self.shared.project(&moved)?);
            project.move_to(name, path.to_owned());
            return self.follow_move(project, accepted);
        }
        let project = Project {
            id: ProjectId::new(random_id()),
            name,
            path: path.to_owned(),
            branch: branch.unwrap_or_else(|| "main".to_owned()),
            config: Config::default().into(),
            ..Project::default()
        };
        accepted.reply.project = Some(project.id.clone());
        self.write(|change| {
            change.project(&Project::default(), &project).and_then(|()| accepted.store(change))
        })?;
        self.adopt(project);
        views::publish_desktop(&self.shared);
        Ok(())
    }

    /// Running jobs go on, and find the repository in its new place.
    fn follow_move(&mut self, project: Project, accepted: &Accepted) -> Result<(), Problem> {
        if project.jobs.iter().any(|job| matches!(job.kind, JobKind::Land { .. })) {
            let message = format!("A merge is landing in {}.", project.name);
            return Err(Problem::new(Code::Busy, message).hint("Try again in a moment."));
        }
        let (before, id) = (self.shared.project(&project.id)?, project.id.clone());
        self.write(|change| change.project(&before, &project).and_then(|()| accepted.store(change)))?;
        let running = self.running(&id);
        running.tools.follow(&project.path);
        running.moved_after = project.last_job;
        self.show(project);
        views::publish_desktop(&self.shared);
        self.wake(&id);
        Ok(())
    }

    pub(super) fn forget_project(&mut self, id: &ProjectId, accepted: &Accepted) -> Result<(), Problem> {
        let project = self.shared.project(id)?;
        if !self.running(id).jobs.is_empty() {
            return Err(Problem::new(Code::Busy, format!("{} still has jobs running.", project.name))
                .hint("Stop it, and try again."));
        }
        self.write(|change| change.forget(id).and_then(|()| accepted.store(change)))?;
        self.shared.home.forget(id);
        self.projects.remove(id);
        self.shared.projects.write().expect("no reader of the projects panics").remove(id);
        views::publish_desktop(&self.shared);
        self.shared.hub.publish(Vec::new(), |key| key.project() != Some(id));
        Ok(())
    }
}
