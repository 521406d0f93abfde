//! One run of the maker on one feature, up to the commit that the daemon writes from what it left.

use std::sync::atomic::Ordering;

use crossing_agents::prompt::{self, MakerBrief};
use crossing_git::workspace::{Spares, Workspace};
use crossing_git::{Replayed, Start};
use crossing_model::{
    Activity, Base, Config, Draft, Failure, Feature, Fix, JobResult, Problem, Report, ReportStatus, Role,
    Stack, Work,
};

use super::agent::{Answer, Turn};
use super::{Context, Ending};

impl Context {
    /// Work that has broken a service would keep the very agent from starting that is to mend it.
    fn makers_config(&self, feature: &Feature) -> Config {
        let mut config = Config::clone(&self.project.goal_of(feature).config);
        let observed = feature.last_failure().and_then(Failure::observed);
        if !config.services.is_empty() && observed.is_some_and(|it| it.exit.is_none() && !it.timed_out) {
            let text = "The last attempt's command could not start, so the agent starts without services.";
            (self.reporter)(Activity::Notice { text: text.into() });
            config.services.clear();
        }
        config
    }

    pub(super) async fn attempt(&self, feature: &Feature, stack: &Stack) -> Ending {
        let goal = self.project.goal_of(feature);
        let base = match self.base(feature, stack).await? {
            Ok(base) => base,
            Err(culprits) => return Ok(JobResult::NoBase { culprits }),
        };
        let (start, conflicts) = self.start(feature, &base).await?;
        let mut unmerged: Vec<_> = stack.features.iter().map(|pin| pin.feature.clone()).collect();
        unmerged.extend(start.tree.as_ref().map(|_| feature.id().clone()));
        let workspace = self.workspace(&self.makers_config(feature), &start, &unmerged).await?;

        let others =
            self.project.features.values().map(AsRef::as_ref).filter(|other| other.id() != feature.id());
        let prompt = prompt::maker(&MakerBrief {
            goal,
            feature,
            others: others.collect(),
            ownership: &self.project.ownership(feature),
            instructions: self.instructions(&stack.target).await?.as_deref(),
            base: &base.commit,
            conflicts: &conflicts,
            merging: start.merging.is_some(),
            has_leftover: feature.leftover.is_some(),
        });
        let turn = Turn {
            role: Role::Maker,
            feature: Some(feature),
            pictures: feature.pictures_of_note(),
            number: feature.attempts.len() as u32,
            prompt,
        };
        self.has_work.store(true, Ordering::Relaxed);
        let spares = Spares::default();
        let ahead = async {
            let examiner = self.tools.examiner.with_spares(spares.clone());
            Box::pin(examiner.work_ahead(&goal.config, &workspace, &base, &feature.plan.test_scenarios))
                .await;
            std::future::pending().await
        };
        let run = async {
            tokio::select! {
                biased;
                answer = self.run_agent(goal, &workspace, turn) => answer,
                never = ahead => never,
            }
        };
        let answer = match self.killed.run_until_cancelled(run).await {
            Some(answer) => answer.unwrap_or_else(|problem| Answer::Void(JobResult::Trouble { problem })),
            None => Answer::Void(JobResult::CutShort),
        };
        // Whatever the agent says, a full disk may have cut its files short.
        let answer = match (answer, self.check_not_full()) {
            (Answer::Given(_) | Answer::None(_), Err(problem)) => {
                Answer::Void(JobResult::Trouble { problem })
            }
            (answer, _) => answer,
        };
        let report = match answer {
            Answer::Given(text) => Report::parse(&text).map_err(|detail| Failure::BadReport { detail }),
            Answer::None(failure) => Err(failure),
            Answer::Void(cause) => {
                return Ok(match self.salvage(feature, &workspace, start, base).await {
                    Ok(Some(work)) => JobResult::Interrupted { cause: Box::new(cause), work },
                    Ok(None) | Err(_) => cause,
                });
            }
        };

        let taken = match workspace.take_tree().await? {
            Ok(tree) => self.tools.workspaces.leak(&base.commit, &tree).await?.map_or(Ok(tree), Err),
            refused => refused,
        };
        let tree = match taken {
            Ok(tree) => tree,
            Err(detail) => {
                return Ok(JobResult::Failed {
                    failure: Failure::BadTree { detail },
                    report: report.ok(),
                    work: None,
                });
            }
        };
        spares.remove_later(workspace);
        let summary = report.as_ref().map_or("", |report| &report.summary);
        let work = self.commit(feature, &tree, base, summary).await?;
        let report = match report {
            Ok(report) => report,
            Err(failure) => return Ok(JobResult::Failed { failure, report: None, work: Some(work) }),
        };
        let failure = match report.status {
            ReportStatus::Blocked => return Ok(JobResult::Asked { report, work: Some(work) }),
            // A round that falls short may still be the best so far.
            ReportStatus::NeedsFix if feature.round().is_none() => Failure::Unfinished,
            ReportStatus::Implemented | ReportStatus::NeedsFix
                if self.ignores_note(feature, &work.base, &tree).await? =>
            {
                Failure::EmptyChange
            }
            ReportStatus::Implemented | ReportStatus::NeedsFix => {
                self.tools.spares().insert(feature.id().clone(), spares);
                return Ok(JobResult::Drafted { draft: Box::new(Draft::new(work, report, false)) });
            }
        };
        Ok(JobResult::Failed { failure, report: Some(report), work: Some(work) })
    }

    /// What an agent had changed when it was cut short, so that it is not paid for twice.
    async fn salvage(
        &self,
        feature: &Feature,
        workspace: &Workspace,
        start: Start,
        base: Base,
    ) -> Result<Option<Work>, Problem> {
        let Ok(tree) = workspace.take_tree().await? else { return Ok(None) };
        let found = self.tools.mirror.tree_at(&start).await?;
        Ok(if tree == found { None } else { Some(self.commit(feature, &tree, base, "").await?) })
    }

    /// HEAD is the delivered commit, with the merge of a newer base begun. A leftover lies on top, uncommitted.
    async fn start(&self, feature: &Feature, base: &Base) -> Result<(Start, Vec<String>), Problem> {
        let delivered = feature.delivery.as_ref().map(|delivery| &delivery.work);
        let Some(work) = feature.leftover.as_ref().or(delivered) else {
            return Ok((Start::at(base.commit.clone()), Vec::new()));
        };
        let Replayed { tree, conflicts } = self.move_onto(work, base).await?;
        let start = Start {
            head: delivered.map_or(&base.commit, |work| &work.commit).clone(),
            tree: Some(tree),
            merging: delivered.filter(|work| work.base.commit != base.commit).map(|_| base.commit.clone()),
        };
        Ok((start, conflicts))
    }

    /// Whether work that was sent back is returned as it was. An answer given since may have settled the note.
    async fn ignores_note(
        &self,
        feature: &Feature,
        base: &Base,
        tree: &crossing_git::TreeId,
    ) -> Result<bool, Problem> {
        let (Some(Fix::SentBack { .. }), Some(delivery), Some(verdict)) =
            (&feature.fix, &feature.delivery, feature.verdicts.last())
        else {
            return Ok(false);
        };
        let answered = feature.answers.last().is_some_and(|answer| answer.at >= verdict.at);
        Ok(!answered && self.move_onto(&delivery.work, base).await?.tree == *tree)
    }
}
