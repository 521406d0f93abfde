//! What TestFlight needs next, and how the state follows the owner's commands and Apple's answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::upload::LONGEST_WAIT_MILLIS;
use super::{Account, Advance, Encryption, Feedback, Listed, Part, Signing, TestFlight, Upload, UploadStage};
use crate::{
    Build, BuildFailure, BuildId, BuildKind, BuildState, Code, JobResult, Problem, Project, Status, Timestamp,
};

/// While no build of Crossing's can be tested, and so little can come.
const QUIET_POLL_MILLIS: u64 = 3_600_000;
const KEPT_NUMBERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TestFlightCommand {
    SetUp {
        account: Account,
    },
    /// Answers for this build and every later one.
    Declare {
        encryption: Encryption,
    },
    Dismiss {
        feedback: String,
    },
    /// Reads builds and feedback now, and tries again whatever is held.
    Refresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TestFlightTask {
    /// One step of a build's upload.
    Publish {
        build: BuildId,
    },
    Poll,
    TrySigning,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum TestFlightOutcome {
    Advanced { advance: Advance },
    Polled { listed: Vec<Listed>, feedback: Vec<Feedback>, waiting: Vec<String> },
    Signed { identity: Option<String> },
}

/// What a job tells before it ends, so that a crash does not lose it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum UploadNews {
    Numbered { number: String },
    Packed { upload: Box<Upload> },
    Sent { part: Part },
}

impl Build {
    /// Its upload, while that is to go on.
    pub fn publishing(&self) -> Option<&Upload> {
        self.upload.as_ref().filter(|_| self.is_at(&BuildState::Publishing))
    }
}

impl Project {
    /// Where it does not, nothing is ever asked of Apple.
    pub fn uses_testflight(&self) -> bool {
        self.testflight.account.is_some()
            && self.config.builds.iter().any(|step| step.kind == BuildKind::Testflight)
    }

    /// Each task, and when it is due. Nothing means now.
    pub(crate) fn testflight_tasks(&self) -> Vec<(TestFlightTask, Option<Timestamp>)> {
        let publish = |build: &Arc<Build>| {
            Some((TestFlightTask::Publish { build: build.id }, Some(build.publishing()?.next_at)))
        };
        let mut tasks: Vec<_> = self.builds.values().filter_map(publish).collect();
        if self.uses_testflight() {
            tasks.push((TestFlightTask::Poll, self.testflight.poll_at));
            tasks.extend(
                (self.testflight.signing == Signing::Untried).then_some((TestFlightTask::TrySigning, None)),
            );
        }
        tasks
    }

    /// Whether other testers than the owner may get a build.
    pub fn may_be_shared(&self, build: &Build) -> bool {
        build.step.other_testers
            || build.features.iter().all(|built| {
                self.features.get(&built.id).is_some_and(|feature| {
                    matches!(feature.status, Status::Verified | Status::Merged)
                        && feature.commit() == Some(&built.commit)
                })
            })
    }

    pub(crate) fn command_testflight(
        &mut self,
        command: TestFlightCommand,
        now: Timestamp,
    ) -> Result<(), Problem> {
        let state = Arc::make_mut(&mut self.testflight);
        match command {
            TestFlightCommand::SetUp { account } => {
                if account.app.id.is_empty() || !account.app.id.bytes().all(|byte| byte.is_ascii_digit()) {
                    return Err(Problem::new(Code::Invalid, "An app's Apple id is a number."));
                }
                if state.account.as_ref().is_none_or(|old| old.app.id != account.app.id) {
                    if self.builds.values().any(|build| build.publishing().is_some()) {
                        return Err(Problem::new(
                            Code::WrongState,
                            "A build is on its way to the app that is set up.",
                        )
                        .hint("Wait for it, or run `crossing builds stop`."));
                    }
                    *state = TestFlight::default();
                    state.heard.since = now;
                }
                (state.account, state.signing, state.poll_at) = (Some(account), Signing::Untried, None);
            }
            _ if state.account.is_none() => {
                return Err(Problem::new(Code::BadConfig, "TestFlight is not set up.").hint(super::SET_UP));
            }
            TestFlightCommand::Declare { encryption } => state.encryption = Some(encryption),
            TestFlightCommand::Dismiss { feedback } => {
                self.drop_feedback(|it| it.id == feedback);
                return Ok(());
            }
            TestFlightCommand::Refresh => state.poll_at = None,
        }
        let is_answered = self.testflight.encryption.is_some();
        for id in self.build_ids(|build| build.publishing().is_some_and(Upload::needs_owner)) {
            let Some(upload) = &mut self.build_mut(id).upload else { continue };
            let stage = match upload.stage.clone() {
                UploadStage::Asking { build } if is_answered => UploadStage::Releasing { build },
                stage => stage,
            };
            (upload.stage, upload.stage_since, upload.failed, upload.next_at) = (stage, now, None, now);
        }
        Ok(())
    }

    /// In the same change as the send-back or the spec that has this `text`, so that a refusal loses nothing.
    pub(crate) fn answer_feedback(&mut self, text: &str) {
        self.drop_feedback(|feedback| text.contains(&feedback.reference()));
    }

    fn drop_feedback(&mut self, is_done: impl Fn(&Feedback) -> bool) {
        if self.testflight.feedback.iter().any(&is_done) {
            let state = Arc::make_mut(&mut self.testflight);
            // More may be waiting for room.
            state.poll_at.take_if(|_| state.feedback.len() >= super::MAX_FEEDBACK);
            state.feedback.retain(|feedback| !is_done(feedback));
        }
    }

    pub(crate) fn doubt_signing(&mut self) {
        Arc::make_mut(&mut self.testflight).signing = Signing::Untried;
    }

    pub(crate) fn begin_testflight_task(&mut self, task: TestFlightTask, now: Timestamp) {
        if task == TestFlightTask::Poll {
            let is_tested =
                self.builds.values().any(|build| build.upload.is_some() && build.state == BuildState::Ready);
            let wait = if is_tested { LONGEST_WAIT_MILLIS } else { QUIET_POLL_MILLIS };
            Arc::make_mut(&mut self.testflight).poll_at = Some(now.plus_millis(wait));
        }
    }

    pub(crate) fn hear_of_upload(&mut self, id: BuildId, news: UploadNews) {
        if !self.builds.contains_key(&id) {
            return;
        }
        let build = self.build_mut(id);
        match (news, &mut build.upload) {
            (UploadNews::Numbered { number }, _) => build.number = Some(number),
            (UploadNews::Packed { upload }, packed) => *packed = Some(*upload),
            (UploadNews::Sent { part }, Some(Upload { stage: UploadStage::Sending { sent, .. }, .. })) => {
                sent.push(part)
            }
            (UploadNews::Sent { .. }, _) => {}
        }
    }

    /// An older build that still waits for the owner has been overtaken, and stays stopped.
    pub(crate) fn begin_publishing(&mut self, id: BuildId) {
        for old in self.build_ids(|build| build.publishing().is_some_and(Upload::needs_owner)) {
            self.build_mut(old).stopped = true;
        }
        self.build_mut(id).state = BuildState::Publishing;
    }

    pub(crate) fn end_testflight_task(&mut self, task: TestFlightTask, result: JobResult, now: Timestamp) {
        let result = match result {
            JobResult::TestFlight { outcome } => Ok(outcome),
            JobResult::Trouble { problem } => Err(problem),
            _ => {
                Arc::make_mut(&mut self.testflight).poll_at.take_if(|_| task == TestFlightTask::Poll);
                return;
            }
        };
        let state = Arc::make_mut(&mut self.testflight);
        match (task, result) {
            (TestFlightTask::Publish { build }, Ok(TestFlightOutcome::Advanced { advance })) => {
                self.advance(build, Ok(advance), now);
            }
            (TestFlightTask::Publish { build }, Err(problem)) => self.advance(build, Err(problem), now),
            (TestFlightTask::Poll, Ok(TestFlightOutcome::Polled { listed, feedback, waiting })) => {
                (state.listed, state.trouble) = (listed, None);
                state.heard.look(&feedback, waiting);
                state.feedback.extend(feedback);
                self.expire(now);
            }
            (TestFlightTask::Poll, Err(problem)) => {
                state.trouble = Some(problem);
                self.expire(now);
            }
            (TestFlightTask::TrySigning, Ok(TestFlightOutcome::Signed { identity })) => {
                state.signing = identity.map_or(Signing::NotAMac, |identity| Signing::Proved { identity });
            }
            (TestFlightTask::TrySigning, Err(problem)) => state.signing = Signing::Failed { problem },
            (_, Ok(outcome)) => unreachable!("{task:?} does not end in {outcome:?}"),
        }
    }

    fn advance(&mut self, id: BuildId, result: Result<Advance, Problem>, now: Timestamp) {
        if self.builds.get(&id).is_none_or(|build| build.state != BuildState::Publishing) {
            return;
        }
        let is_answered = self.testflight.encryption.is_some();
        let Some(upload) = &mut self.build_mut(id).upload else { return };
        let end = match result {
            Err(problem) => return upload.fail(problem, now),
            // The owner has answered since the job began.
            Ok(Advance::To { stage: UploadStage::Asking { build } }) if is_answered => {
                return upload.reach(UploadStage::Releasing { build }, now);
            }
            Ok(Advance::To { stage }) => {
                upload.reach(stage, now);
                let number = upload.is_committed().then(|| upload.number.clone());
                let numbers = &mut Arc::make_mut(&mut self.testflight).numbers;
                if let Some(number) = number.filter(|number| !numbers.contains(number)) {
                    numbers.insert(0, number);
                    numbers.truncate(KEPT_NUMBERS);
                }
                return;
            }
            Ok(Advance::Installable { expires_at }) => {
                (upload.expires_at, upload.failed) = (expires_at, None);
                // Testers can send feedback from now on.
                let poll_at = &mut Arc::make_mut(&mut self.testflight).poll_at;
                *poll_at = (*poll_at).min(Some(now.plus_millis(LONGEST_WAIT_MILLIS)));
                BuildState::Ready
            }
            Ok(Advance::Rejected { detail }) => {
                BuildState::Failed { failure: BuildFailure::Output { detail }.into() }
            }
            Ok(Advance::Lost { problem }) => BuildState::Failed { failure: problem.into() },
        };
        self.end_build(id, end, now);
    }

    fn expire(&mut self, now: Timestamp) {
        let has_expired = |upload: &Upload| {
            upload.expires_at.is_some_and(|at| at <= now)
                || self.testflight.listed.iter().any(|it| it.expired && upload.apple_build() == Some(&it.id))
        };
        for id in self.build_ids(|build| {
            build.state == BuildState::Ready && build.upload.as_ref().is_some_and(has_expired)
        }) {
            self.build_mut(id).state = BuildState::Removed;
        }
    }
}
