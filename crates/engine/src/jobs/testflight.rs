//! Packs a build for TestFlight, takes it through App Store Connect, and reads what testers send.

use crossing_builds::testflight::{Api, Errand, Key, Packer, try_signing};
use crossing_builds::{Made, Site};
use crossing_model::{
    Account, Advance, Build, BuildId, BuildOutput, Code, Event, JobResult, MAX_FEEDBACK, Problem, SET_UP,
    TestFlightOutcome, TestFlightTask, Upload, UploadNews,
};
use crossing_protocol::MAX_PICTURE_SIDE;
use crossing_sandbox::Policy;

use super::{Context, Ending};
use crate::home::storage_problem;

impl Context {
    pub(super) async fn pack_for_testflight(&self, build: &Build, site: &Site<'_>) -> Made<BuildOutput> {
        let (account, api) = self.apple()?;
        // Apple does not know yet of a build that is packed and not sent.
        let others = self.project.builds.values().filter(|other| other.id != build.id);
        let given = others.filter_map(|other| other.number.as_ref()).chain(&self.project.testflight.numbers);
        let given: Vec<&str> = given.map(String::as_str).collect();
        let number = api.next_number(&account.app.id, &given).await?;
        self.tell_of(build.id, UploadNews::Numbered { number: number.clone() });

        let (sandbox, home) = (&self.tools.sandbox, self.tools.home.folder());
        let (output, upload) = Packer { site, sandbox, account, key: &api.key, home }.pack(&number).await?;
        let notes = self.project.what_to_test(&build.commit.clone().unwrap_or_default(), &build.features);
        self.tell_of(build.id, UploadNews::Packed { upload: Box::new(Upload { notes, ..upload }) });
        Ok(output)
    }

    pub(super) async fn testflight(&self, task: TestFlightTask) -> Ending {
        let outcome = match task {
            TestFlightTask::Publish { build } => {
                TestFlightOutcome::Advanced { advance: self.publish(&self.project.builds[&build]).await? }
            }
            TestFlightTask::Poll => {
                let ((account, api), state) = (self.apple()?, &self.project.testflight);
                let room = MAX_FEEDBACK.saturating_sub(state.feedback.len());
                let tidy = |bytes: &[u8]| crossing_evidence::picture::tidy(bytes, MAX_PICTURE_SIDE).ok();
                let listed = api.builds(&account.app.id).await?;
                let (feedback, waiting) =
                    api.feedback(&account.app.id, &state.heard, room, &self.tools.blobs, tidy).await?;
                TestFlightOutcome::Polled { listed, feedback, waiting }
            }
            TestFlightTask::TrySigning => {
                let folder = tempfile::tempdir_in(self.tools.home.folder()).map_err(storage_problem)?;
                let cell = self.tools.sandbox.cell(Policy::create(folder.path()).map_err(storage_problem)?);
                TestFlightOutcome::Signed { identity: try_signing(&cell).await? }
            }
        };
        Ok(JobResult::TestFlight { outcome })
    }

    async fn publish(&self, build: &Build) -> Result<Advance, Problem> {
        let (account, api) = self.apple()?;
        let errand = Errand {
            account,
            upload: build.upload.as_ref().expect("only a build that is packed is published"),
            ipa: &self.tools.home.of_build(&self.project.id, build.id).join("app.ipa"),
            may_be_shared: self.project.may_be_shared(build),
            encryption: self.project.testflight.encryption,
            on_sent: &|part| self.tell_of(build.id, UploadNews::Sent { part }),
        };
        api.advance(&errand).await
    }

    fn apple(&self) -> Result<(&Account, Api), Problem> {
        let account = self.project.testflight.account.as_ref();
        let account =
            account.ok_or_else(|| Problem::new(Code::BadConfig, "TestFlight is not set up.").hint(SET_UP))?;
        Ok((account, Api::new(Key::load(self.tools.home.folder(), &account.key)?)?))
    }

    fn tell_of(&self, build: BuildId, news: UploadNews) {
        (self.tell)(vec![Event::Upload { build, news }]);
    }
}
