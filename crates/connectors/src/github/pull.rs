//! Makes GitHub's pull request agree with a branch that was pushed, and tells the daemon how it stands.

use crossing_model::{Code, CommitId, Opened, Problem, ProjectId, PullState, PullStatus};
use crossing_protocol::{ProjectCommand, PullRequestView};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::description::{self, Description};
use super::{Keeper, Wanted};
use crate::Caller;

const WITHDRAWN: &str =
    "**Withdrawn by Crossing. Do not merge this:** its work was sent back, dropped or replaced.";

#[derive(Deserialize)]
struct Pull {
    number: u64,
    html_url: String,
    state: String,
    body: Option<String>,
    head: Head,
    merged_at: Option<String>,
    /// Of an open one, this is a trial merge.
    merge_commit_sha: Option<CommitId>,
    /// Nothing while GitHub works it out, and in a list.
    mergeable: Option<bool>,
}

#[derive(Deserialize)]
struct Head {
    sha: CommitId,
}

impl Keeper {
    pub(super) async fn keep(&mut self, wanted: &Wanted, view: &PullRequestView) -> Result<(), Problem> {
        let project = &wanted.project.id;
        match self.sight(wanted, view).await {
            Ok((news, head)) => tell(&self.caller, project, view, news, head).await,
            Err(problem) => {
                // What is known to be open stays so while the network is away.
                let passes = matches!(problem.code, Code::Unreachable | Code::Busy);
                if !passes || view.status.state == PullState::Pushed {
                    tell_trouble(&self.caller, project, view, &problem).await?;
                }
                Err(problem)
            }
        }
    }

    async fn sight(
        &mut self,
        wanted: &Wanted,
        view: &PullRequestView,
    ) -> Result<(PullStatus, CommitId), Problem> {
        let branch = view.status.branch.clone();
        let pull = match self.find(view).await? {
            Some(pull) => self.update(wanted, view, pull).await?,
            None if view.withdrawn => {
                return Ok((
                    PullStatus { branch, opened: None, state: PullState::Closed },
                    view.head.clone(),
                ));
            }
            None => {
                let Description { title, body } = self.describe(wanted, view).await?;
                let new = json!({ "title": title, "body": body, "head": branch, "base": wanted.branch });
                self.api.write(Method::POST, "pulls", new).await?
            }
        };
        let state = match (&pull.merged_at, &pull.merge_commit_sha) {
            (Some(_), commit) => PullState::Merged { commit: commit.clone().unwrap_or_default() },
            _ if pull.state == "closed" => PullState::Closed,
            // It may be a push of ours that the view lacks. Calling that open would leave its text as it was.
            _ if pull.head.sha != view.head => PullState::Pushed,
            _ if pull.mergeable == Some(false) => PullState::Conflicts,
            _ => self.ci(view).await?,
        };
        let opened = Some(Opened { number: pull.number, url: pull.html_url });
        Ok((PullStatus { branch, opened, state }, pull.head.sha))
    }

    /// By its branch, if the daemon has not heard its number: it may have been opened just before a crash.
    async fn find(&mut self, view: &PullRequestView) -> Result<Option<Pull>, Problem> {
        if let Some(opened) = &view.status.opened {
            return self.api.get(&format!("pulls/{}", opened.number), &[]).await.map(Some);
        }
        let name = self.api.full_name().await?;
        let head = format!("{}:{}", name.split('/').next().unwrap_or_default(), view.status.branch);
        let found: Vec<Pull> = self.api.get("pulls", &[("head", &head), ("state", "all")]).await?;
        Ok(found.into_iter().next())
    }

    async fn update(&mut self, wanted: &Wanted, view: &PullRequestView, pull: Pull) -> Result<Pull, Problem> {
        let body = pull.body.as_deref().unwrap_or_default();
        // Only after a push, so that what a person has written since stays.
        let is_stale = matches!(view.status.state, PullState::Pushed | PullState::Trouble { .. })
            && !body.contains(view.head.as_str());
        let change = if pull.state != "open" {
            return Ok(pull);
        } else if view.withdrawn {
            json!({ "state": "closed", "body": format!("{WITHDRAWN}\n\n{body}") })
        } else if is_stale {
            let Description { title, body } = self.describe(wanted, view).await?;
            json!({ "title": title, "body": body })
        } else {
            return Ok(pull);
        };
        self.api.write(Method::PATCH, &format!("pulls/{}", pull.number), change).await
    }

    async fn describe(&self, wanted: &Wanted, view: &PullRequestView) -> Result<Description, Problem> {
        let mut cards = Vec::new();
        for (feature, commit) in &view.features {
            let card = self.caller.card(&wanted.project.id, feature).await?;
            cards.extend((card.feature.commit.as_ref() == Some(commit)).then_some(card));
        }
        Ok(description::of(view, &cards))
    }

    async fn ci(&mut self, view: &PullRequestView) -> Result<PullState, Problem> {
        let runs = self
            .api
            .newest_runs(&[("branch", &view.status.branch), ("head_sha", view.head.as_str())])
            .await?;
        let mut state = PullState::Open;
        for run in runs.iter().filter(|run| run.is_red()) {
            if matches!(&view.status.state, PullState::Red { ci } if ci.url == run.url()) {
                return Ok(view.status.state.clone());
            }
            let on_base =
                self.api.newest_runs(&[("head_sha", view.base.as_str()), ("event", "push")]).await?;
            match on_base.iter().find(|it| it.workflow_id == run.workflow_id) {
                Some(base) if base.conclusion.is_none() => {}
                Some(base) if base.is_red() => {
                    state = PullState::TargetRed { workflow: run.workflow().to_owned() }
                }
                _ => return Ok(PullState::Red { ci: self.api.failure(run).await? }),
            }
        }
        Ok(state)
    }
}

pub(super) async fn tell_trouble(
    caller: &Caller,
    project: &ProjectId,
    view: &PullRequestView,
    problem: &Problem,
) -> Result<(), Problem> {
    if !matches!(view.status.state, PullState::Pushed | PullState::Open | PullState::Trouble { .. }) {
        return Ok(());
    }
    let news = PullStatus { state: PullState::Trouble { problem: problem.clone() }, ..view.status.clone() };
    tell(caller, project, view, news, view.head.clone()).await
}

async fn tell(
    caller: &Caller,
    project: &ProjectId,
    view: &PullRequestView,
    news: PullStatus,
    head: CommitId,
) -> Result<(), Problem> {
    let is_known = match (&view.status.state, &news.state) {
        // Each telling has the daemon fetch, until that has worked.
        (PullState::Merged { .. }, _) => false,
        (PullState::Unconfirmed { .. }, _) => true,
        // Only the daemon knows whose commit that is.
        (state, PullState::Pushed) => *state == PullState::TakenOver,
        _ => view.status == news && !view.withdrawn,
    };
    if !is_known {
        caller
            .send(crossing_link::random_text(), project, ProjectCommand::PullRequest { news, head })
            .await?;
    }
    Ok(())
}
