//! A Stop kills even when it cannot be stored, and nothing else is stored for its project until it is.

use crossing_model::{Action, DeviceId, Problem, Project, ProjectId};
use crossing_protocol::Request;

use super::round::settle;
use super::{Findings, Reconciler, STORE_RETRY_MILLIS};
use crate::now;

impl Reconciler {
    /// `stopped` is the state that could not be stored. Returns what to tell the caller.
    pub(super) fn stop_unstored(
        &mut self,
        mut stopped: Project,
        (caller, request): (DeviceId, Request),
        cause: Problem,
    ) -> Problem {
        let running = self.running(&stopped.id);
        for action in settle(&mut stopped, &mut Vec::new(), now()).unwrap_or_default() {
            if let Action::Kill(job) = action {
                running.jobs.get(&job).into_iter().for_each(|job| job.cancel());
            }
        }
        running.stops.retain(|(_, earlier, _)| earlier.command != request.command);
        running.stops.push((caller, request, cause.clone()));
        running.wake_at = Some(now().plus_millis(STORE_RETRY_MILLIS));
        let message = format!("The work is stopped, but a restart of the daemon would resume it. {cause}");
        Problem { message, ..cause }
    }

    /// Returns whether none is left.
    pub(super) fn store_stops(&mut self, project: &ProjectId) -> bool {
        let stops = self.projects.get_mut(project).map(|running| std::mem::take(&mut running.stops));
        for (caller, request, _) in stops.into_iter().flatten() {
            // One that fails again is kept again.
            let _ = self.request(&caller, request, Ok(Findings::Nothing));
        }
        self.projects.get(project).is_none_or(|running| running.stops.is_empty())
    }
}
