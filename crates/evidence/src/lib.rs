//! Checks, claims, scenario proof, screenshots and their comparison.
//!
//! Invariants:
//! - An agent's word counts for nothing. All that is reported here was observed in a fresh checkout of one commit.
//! - A command that an agent chose never shares a checkout with one that the owner or the plan chose.
//! - A scenario is compared like with like: the checks have run before it on both sides, or left nothing on either.
//! - What did not run to its end has failed.
//! - Work may overlap, but the failure reported is the one that running it cheapest first would meet first.

mod ahead;
mod checks;
mod claims;
mod device;
mod examiner;
mod manifest;
mod measure;
mod notes;
mod passes;
pub mod picture;
mod scenarios;
mod screens;
mod shoot;
mod shots;
mod since;
mod site;
mod task;
mod traces;
mod weakened;

pub use device::{AndroidOptions, IosOptions, shoot_android, shoot_ios};
pub use examiner::{Examiner, Occasion, Subject};
pub use shoot::{Folder, INSTALL_BROWSER, ShootOptions, find_browser, find_browser_in, shoot};
pub use weakened::Weakened;

use crossing_model::{Code, Failure, Observation, Problem};

/// Why an examination ends early.
enum Stop {
    /// The work is at fault.
    Failure(Box<Failure>),
    /// The desktop is.
    Problem(Problem),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failure(Box::new(failure))
    }
}

impl Stop {
    fn desktop(error: impl Into<Problem>) -> Self {
        Self::Problem(error.into())
    }

    fn disk(error: std::io::Error) -> Self {
        let problem = Problem::new(Code::Environment, format!("Cannot store the evidence: {error}."));
        Self::Problem(problem.hint("See that the disk with Crossing's home has room."))
    }

    /// Keeps the work's failure as a result, and passes the desktop's problem on.
    fn split<T>(result: Result<T, Self>) -> Result<Result<T, Failure>, Problem> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Failure(failure)) => Ok(Err(*failure)),
            Err(Self::Problem(problem)) => Err(problem),
        }
    }
}

/// The status that a command came to, unless it timed out, could not start, or says that it was not run.
fn own_exit(observed: &Observation) -> Option<i32> {
    observed.exit.filter(|exit| *exit != i32::from(crossing_sandbox::NOT_RUN))
}

/// Keeps hashing, pixels and file reads off the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
