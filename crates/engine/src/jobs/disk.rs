//! A full disk, a repository that is gone and a damaged mirror halt work, and are blamed on no agent.

use std::path::Path;
use std::time::Duration;

use crossing_model::{Code, JobResult, Problem, TriggerOutcome};

use super::{Context, Ending};
use crate::room::{FULL_MB, lacks};

const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// What git says of objects that are missing or not what they should be.
const DAMAGE: [&str; 9] = [
    "corrupt",
    "inflate",
    "is empty",
    "unable to read",
    "unable to unpack",
    "failed to unpack",
    "bad object",
    "not a valid",
    "not a git repository",
];

impl Context {
    /// Before a job makes a workspace.
    pub(super) fn check_room(&self) -> Result<(), Problem> {
        self.check_free(self.project.config.limits.free_disk_mb.max(FULL_MB))
    }

    /// Fails if a disk is full, or has been during this job.
    pub(super) fn check_not_full(&self) -> Result<(), Problem> {
        if let Err(full) = self.check_free(FULL_MB) {
            self.was_full.get_or_init(|| full);
        }
        self.was_full.get().cloned().map_or(Ok(()), Err)
    }

    /// A look at the job's end would not do: removing a workspace frees what its commands had filled the disk with.
    pub(super) async fn watch_disks(&self) -> Ending {
        while self.check_not_full().is_ok() {
            tokio::time::sleep(WATCH_INTERVAL).await;
        }
        std::future::pending().await
    }

    /// Gives the true cause, where the desktop may be why something failed.
    pub(super) fn excuse(&self, ending: Ending) -> Ending {
        if ending.as_ref().is_ok_and(|result| !rests_on_a_failure(result)) {
            return ending;
        }
        self.check_not_full()?;
        self.tools.mirror.repository().check_there()?;
        ending.map_err(|problem| self.of_mirror(problem))
    }

    fn check_free(&self, wanted_mb: u64) -> Result<(), Problem> {
        let full = |folder: &Path, mb: u64, limit: &str| {
            let message = format!("The disk of {} has less than {mb} MiB free.", folder.display());
            Err(Problem::new(Code::DiskFull, message)
                .hint(format!("Free some space, and the work goes on by itself.{limit}")))
        };
        let (home, repository) = (self.tools.home.folder(), self.tools.mirror.repository().root());
        if lacks(home, wanted_mb) {
            let wanted_mb = wanted_mb.max(self.project.config.limits.free_disk_mb);
            full(home, wanted_mb, " The limit is `free_disk_mb` in [limits].")
        } else if lacks(repository, FULL_MB) {
            full(repository, FULL_MB, "")
        } else {
            Ok(())
        }
    }

    fn of_mirror(&self, problem: Problem) -> Problem {
        let mirror = self.tools.home.of_project(&self.project.id, "mirror.git");
        let folder = mirror.parent().expect("the mirror lies in its project's folder");
        let said = problem.message.to_lowercase();
        if !problem.message.contains(&*folder.to_string_lossy()) || !DAMAGE.iter().any(|it| said.contains(it))
        {
            return problem;
        }
        Problem::new(Code::Environment, format!("Crossing's mirror of the repository is damaged. {problem}"))
            .hint(format!(
                "Move {} away, and it is made again from your repository. Then `crossing resume` a halted goal.",
                mirror.display()
            ))
    }
}

/// Evidence does too: a scenario is proved by failing on the base.
fn rests_on_a_failure(result: &JobResult) -> bool {
    match result {
        JobResult::MergeChecked { culprits, .. } | JobResult::CandidateChecked { culprits, .. } => {
            !culprits.is_empty()
        }
        JobResult::Failed { .. }
        | JobResult::BuildFailed { .. }
        | JobResult::TargetRed { .. }
        | JobResult::Passed { .. }
        | JobResult::Measured { .. }
        | JobResult::Planned { plan: Err(_), .. }
        | JobResult::Replied { reply: Err(_) }
        | JobResult::Trigger { outcome: TriggerOutcome::Failed { .. } } => true,
        _ => false,
    }
}
