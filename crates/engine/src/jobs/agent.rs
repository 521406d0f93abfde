//! What the planner's and the maker's jobs share: a workspace, the project's instructions, and one run.

use std::sync::Arc;
use std::time::Duration;

use crossing_agents::{Assignment, Environment, Listener};
use crossing_git::Start;
use crossing_git::workspace::Workspace;
use crossing_model::{
    Activity, BlobSink, CommitId, Config, Event, Failure, Feature, FeatureId, Goal, JobResult, Picture,
    Problem, Role,
};

use super::Context;

const MAX_INSTRUCTION_BYTES: usize = 128 * 1024;
/// Spending is stored this often while an agent runs.
const METER_INTERVAL: Duration = Duration::from_millis(500);

/// What an agent's run comes to.
#[expect(clippy::large_enum_variant, reason = "there is one for each run, and none is kept")]
pub(super) enum Answer {
    Given(String),
    None(Failure),
    /// It says nothing about the work.
    Void(JobResult),
}

impl Context {
    /// Where setup fails, the agent starts without it: mending that may be the very work that is wanted.
    pub(super) async fn workspace(
        &self,
        config: &Config,
        start: &Start,
        unmerged: &[FeatureId],
    ) -> Result<Workspace, Problem> {
        let workspaces = &self.tools.workspaces;
        let observed = match workspaces.open(config, start, unmerged, self.reporter.clone()).await? {
            Ok(workspace) => return Ok(workspace),
            Err(observed) => observed,
        };
        let text = format!("Setup {}, so the agent starts without it.", observed.ending());
        (self.reporter)(Activity::Notice { text });
        let mut bare = config.clone();
        bare.workspace.setup = None;
        let opened = workspaces.open(&bare, start, unmerged, self.reporter.clone()).await?;
        Ok(opened.expect("only setup can fail as an observation"))
    }

    /// From the target branch, so that no unverified feature can instruct the next agent.
    pub(super) async fn instructions(&self, target: &CommitId) -> Result<Option<String>, Problem> {
        let mut cached = self.tools.instructions.lock().await;
        if cached.0 != *target {
            let mut texts = Vec::new();
            for name in ["AGENTS.md", "CLAUDE.md"] {
                let bytes = self.tools.mirror.read(target, name, MAX_INSTRUCTION_BYTES).await?;
                texts.extend(bytes.map(|bytes| crossing_model::lossy_text(&bytes)));
            }
            texts.dedup();
            *cached = (target.clone(), (!texts.is_empty()).then(|| texts.join("\n\n")));
        }
        Ok(cached.1.clone())
    }

    pub(super) async fn run_agent(
        &self,
        goal: &Goal,
        workspace: &Workspace,
        turn: Turn<'_>,
    ) -> Result<Answer, Problem> {
        let (limits, budget) = (&goal.config.limits, self.project.budget(goal));
        let read = |Picture { name, blob, .. }: &Picture| match self.tools.blobs.get(blob) {
            Ok(bytes) => Ok((name.clone(), bytes)),
            Err(error) => Err(Problem::new(
                crossing_model::Code::Environment,
                format!("The stored copy of your picture \"{name}\" cannot be read: {error}."),
            )
            .hint("Store it again with `crossing idea add TEXT --image FILE`, and run `crossing resume`.")),
        };
        (self.reporter)(Activity::Prompt { text: turn.prompt.clone() });
        let grants = u64::from(turn.feature.map_or(0, |feature| feature.raises)) + 1;
        let seconds = limits.attempt_seconds.saturating_mul(grants);
        let silence = limits.silence_seconds.saturating_mul(grants);
        let assignment = Assignment {
            role: turn.role,
            feature: turn.feature.map(Feature::id),
            attempt: turn.number,
            prompt: turn.prompt,
            pictures: goal
                .spec
                .pictures
                .iter()
                .chain(&turn.pictures)
                .chain(turn.feature.iter().flat_map(|feature| &feature.turn).flat_map(|it| &it.pictures))
                .map(read)
                .collect::<Result<_, _>>()?,
            timeout: Duration::from_secs(seconds),
            silence: Duration::from_secs(silence),
            max_usd: Some(budget.max_usd - budget.usage.usd.unwrap_or_default()),
        };
        let usage = &self.usage;
        let sender = usage.clone();
        let cell =
            if turn.role == Role::Maker { workspace.cell_with_steps() } else { workspace.cell().clone() };
        let listener = Listener {
            activity: cell.explaining(self.reporter.clone()),
            usage: Arc::new(move |total| sender.send_modify(|usage| *usage = total)),
        };
        let meter = async {
            let mut readings = usage.subscribe();
            while readings.changed().await.is_ok() {
                tokio::time::sleep(METER_INTERVAL).await;
                (self.tell)(vec![Event::Spent { job: self.job, usage: *readings.borrow_and_update() }]);
            }
        };
        let agent = goal.config.agent.for_role(turn.role);
        let environment = Environment::new(std::env::vars_os(), self.tools.home.folder())
            .in_project(self.tools.mirror.repository().root());
        let ending = tokio::select! {
            ending = crossing_agents::run(&environment, &agent, &cell, assignment, &listener) => ending?,
            () = meter => unreachable!("the meter's sender outlives it"),
        };
        Ok(match ending {
            crossing_agents::Ending::Answered(text) if turn.role == Role::Planner => {
                Answer::Given(cell.secrets().hide_in_plan(text))
            }
            crossing_agents::Ending::Answered(text) => Answer::Given(cell.secrets().hide_in_answer(text)),
            crossing_agents::Ending::NoAnswer => Answer::None(Failure::NoReport),
            crossing_agents::Ending::TimedOut => Answer::None(Failure::TimedOut { seconds }),
            crossing_agents::Ending::Silent => Answer::None(Failure::Silent { seconds: silence }),
            crossing_agents::Ending::Looping(call) => Answer::None(Failure::Looping { call }),
            crossing_agents::Ending::Failed(detail) => {
                Answer::None(Failure::AgentFailed { detail: cell.secrets().hide(detail) })
            }
            crossing_agents::Ending::OutOfMoney => Answer::Void(JobResult::CutShort),
            crossing_agents::Ending::RateLimited { until } => Answer::Void(JobResult::RateLimited { until }),
        })
    }
}

pub(super) struct Turn<'a> {
    pub role: Role,
    pub feature: Option<&'a Feature>,
    /// Besides the spec's.
    pub pictures: Vec<Picture>,
    pub number: u32,
    pub prompt: String,
}
