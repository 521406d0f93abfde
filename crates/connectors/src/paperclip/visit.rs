//! Brings one issue and its goal into agreement. Every step is safe to repeat.

use crossing_clock::now;
use crossing_model::{Code, FeatureId, GoalId, Origin, Problem, Source, Spec, Stage};
use crossing_protocol::{GoalView, ProjectCommand, Reply};

use super::api::{Comment, Issue};
use super::news::{self, News};
use super::state::{Held, State, Step};
use super::{Api, Link, STATE};
use crate::Context;

const DAY_MILLIS: u64 = 86_400_000;
/// Of the discussion that goes into a spec, the latest.
const MAX_COMMENTS: usize = 20;

pub struct Visit<'a> {
    pub context: &'a Context,
    pub link: &'a Link,
    pub api: &'a Api,
    pub state: &'a mut State,
    pub id: &'a str,
    pub held: Held,
}

impl Visit<'_> {
    pub async fn run(mut self) -> Result<(), Problem> {
        let is_ours = |issue: &Issue| {
            issue.assignee_agent_id.as_ref() == Some(&self.link.agent)
                && !["done", "cancelled"].contains(&&*issue.status)
        };
        let issue = self.api.issue(self.id).await?.filter(is_ours);
        let is_new = matches!(self.held.step, Step::Woken);
        if let Some(issue) = issue.as_ref().filter(|_| is_new) {
            self.take(issue).await?;
        }
        let goal = match self.held.step.clone() {
            Step::Woken => return self.forget(),
            Step::Started(goal) => goal,
            Step::Starting(command) => match self.send("start", *command).await? {
                Ok(reply) => self.started(&reply)?,
                Err(_) if issue.is_none() => return self.forget(),
                Err(problem) => {
                    let why = news::quote(&problem.with_hint());
                    return self
                        .end(false, &format!("Crossing cannot start this, and hands it back.\n\n{why}"))
                        .await;
                }
            },
        };
        let view = match self.context.caller.goal(&self.held.project, goal).await {
            Err(problem) if problem.code == Code::NotFound && issue.is_none() => return self.forget(),
            Err(problem) if problem.code == Code::NotFound => {
                return self
                    .end(false, "Crossing no longer has this project, and hands the issue back.")
                    .await;
            }
            view => view?,
        };
        let Some(issue) = issue else { return self.stop(&view).await };
        if !view.goal.stage.is_open() {
            let (is_done, text) = news::ending(&view);
            return self.end(is_done, &text).await;
        }
        self.tell(&issue, &view).await?;
        if issue.monitor_next_check_at.is_none() && (is_new || issue.status == "in_progress") {
            self.api.monitor(&issue, &self.held.run, now()).await?;
        }
        Ok(())
    }

    /// Checks it out, unless Paperclip refuses. That is never tried again but for a new wake.
    async fn take(&mut self, issue: &Issue) -> Result<(), Problem> {
        // Crossing reviews nobody's work.
        if issue.status == "in_review" {
            return Ok(());
        }
        let comments = self.api.comments(self.id).await?;
        match self.api.check_out(self.link, self.id, &self.held.run).await {
            Err(problem) if problem.code == Code::WrongState => {
                tracing::info!(issue = self.id, %problem, "an issue cannot be checked out");
                return Ok(());
            }
            checked_out => checked_out?,
        }
        // Any comment opens a done issue again, thanks included.
        let is_back = comments.iter().any(|it| self.is_own(it));
        let (time, project) = (now(), &self.held.project);
        self.state.unasked.retain(|(_, at)| time.millis_since(*at) < DAY_MILLIS);
        let go =
            !is_back && self.state.unasked.iter().filter(|it| it.0 == *project).count() < self.link.go_a_day;
        self.state.unasked.extend(go.then(|| (project.clone(), time)));
        let name = issue.identifier.as_ref().unwrap_or(&issue.id);
        let origin = Origin {
            about: Some(format!("{name} {}", issue.title)),
            link: Some(format!("{}/issues/{name}", self.link.url)),
            ..Origin::of(Source::Paperclip)
        };
        self.held.step = Step::Starting(Box::new(ProjectCommand::start(
            spec(issue, &comments, is_back),
            go,
            Some(origin),
        )));
        self.save()
    }

    fn started(&mut self, reply: &Reply) -> Result<GoalId, Problem> {
        let goal =
            *reply.goals.first().ok_or_else(|| Problem::new(Code::Internal, "The daemon named no goal."))?;
        self.held.step = Step::Started(goal);
        self.save().map(|()| goal)
    }

    /// Passes answers on, and then says all that is new in one comment.
    async fn tell(&mut self, issue: &Issue, view: &GoalView) -> Result<(), Problem> {
        let mut all = vec![News::new("taken", format!("Crossing has taken this as goal {}.", view.goal.id))];
        all.extend(news::of(view));
        if all.iter().all(|it| self.held.told.contains(&it.name)) && news::questions(view).next().is_none() {
            return Ok(());
        }
        let comments = self.api.comments(self.id).await?;
        let (heard, replies): (Vec<_>, Vec<_>) = self.hear(issue, view, &comments).await?.into_iter().unzip();
        all.extend(replies);
        all.retain(|it| !self.held.told.contains(&it.name));
        if all.is_empty() {
            return Ok(());
        }
        let mut parts = Vec::new();
        for news in all.iter().filter(|it| self.place_of(it, &comments).is_none()) {
            parts.push(news.text.clone());
            if let Some(feature) = &news.card {
                parts.push(news::evidence(&self.context.caller.card(&self.held.project, feature).await?));
            }
            parts.push(self.held.mark(&news.name));
        }
        if !parts.is_empty() {
            self.api.comment(self.id, &self.held.run, &parts.join("\n\n")).await?;
        }
        self.held.told.extend(all.into_iter().map(|it| it.name));
        self.held.heard.extend(heard);
        self.save()
    }

    /// Returns each comment that it took as an answer, with the reply to it.
    async fn hear(
        &self,
        issue: &Issue,
        view: &GoalView,
        comments: &[Comment],
    ) -> Result<Vec<(String, News)>, Problem> {
        let mut asked: Vec<(&FeatureId, usize)> = news::questions(view)
            .filter_map(|(feature, news)| Some((feature, self.place_of(&news, comments)?)))
            .collect();
        let mut heard = Vec::new();
        for (place, comment) in comments.iter().enumerate() {
            let open: Vec<_> =
                asked.iter().filter(|(_, at)| *at < place).map(|(feature, _)| *feature).collect();
            if open.is_empty() || !issue.hears(comment) || self.held.heard.contains(&comment.id) {
                continue;
            }
            let named = comment.body.split_once([':', '：']).and_then(|(name, rest)| {
                let name = name.trim().trim_matches(['`', '*']).replace('\\', "");
                let mut features = view.features.iter().map(|it| &it.plan.id);
                Some((features.find(|id| id.as_str().eq_ignore_ascii_case(&name))?, rest))
            });
            let name = format!("answer {}", comment.id);
            let reply = match named.or((open.len() == 1).then(|| (open[0], &*comment.body))) {
                None => "Several agents ask. Begin an answer with one's name and a colon.".to_owned(),
                Some((feature, _)) if !open.contains(&feature) => continue,
                Some((feature, text)) => {
                    let answer =
                        ProjectCommand::Answer { feature: feature.clone(), text: text.trim().to_owned() };
                    match self.send(&name, answer).await? {
                        Ok(_) => {
                            asked.retain(|(it, _)| *it != feature);
                            "The agent has the answer.".to_owned()
                        }
                        Err(problem) => {
                            format!("That answer was not taken.\n\n{}", news::quote(&problem.message))
                        }
                    }
                }
            };
            heard.push((comment.id.clone(), News::new(name, reply)));
        }
        Ok(heard)
    }

    /// The issue is no longer Crossing's. What was made stays, for the owner to resume or discard.
    async fn stop(self, view: &GoalView) -> Result<(), Problem> {
        let goal = view.goal.id;
        let command = match view.goal.stage {
            Stage::Closed | Stage::Discarded => return self.forget(),
            Stage::Running => ProjectCommand::Stop { goal: Some(goal) },
            _ => ProjectCommand::Discard { goal },
        };
        // It is refused only if the goal has just ended.
        self.send("stop", command).await?.ok();
        self.forget()
    }

    async fn end(self, is_done: bool, text: &str) -> Result<(), Problem> {
        // If it has been said, the issue has come back since. Its next wake starts anew.
        let last = News::new("end", text);
        if self.place_of(&last, &self.api.comments(self.id).await?).is_none() {
            let text = format!("{text}\n\n{}", self.held.mark(&last.name));
            self.api.end(self.id, &self.held.run, is_done, &text).await?;
        }
        self.forget()
    }

    /// The inner problem is the daemon's refusal, which stands. The outer one is worth another try.
    async fn send(&self, name: &str, command: ProjectCommand) -> Result<Result<Reply, Problem>, Problem> {
        match self.context.caller.send(self.held.key(name), &self.held.project, command).await {
            Err(problem)
                if matches!(
                    problem.code,
                    Code::Busy | Code::DiskFull | Code::Internal | Code::Unreachable | Code::Revoked
                ) =>
            {
                Err(problem)
            }
            answer => Ok(answer),
        }
    }

    fn place_of(&self, news: &News, comments: &[Comment]) -> Option<usize> {
        let mark = self.held.mark(&news.name);
        comments.iter().position(|it| self.is_own(it) && it.body.contains(&mark))
    }

    fn is_own(&self, comment: &Comment) -> bool {
        comment.author_agent_id.as_ref() == Some(&self.link.agent)
    }

    fn save(&mut self) -> Result<(), Problem> {
        self.state.held.insert(self.id.to_owned(), self.held.clone());
        self.context.connector.save_state(STATE, &*self.state)
    }

    fn forget(self) -> Result<(), Problem> {
        self.state.held.remove(self.id);
        self.context.connector.save_state(STATE, &*self.state)
    }
}

fn spec(issue: &Issue, comments: &[Comment], is_back: bool) -> Spec {
    let title = issue.title.replace(char::is_control, " ");
    let mut text = format!("# {title}\n\n{}\n", issue.description.as_deref().unwrap_or_default());
    if is_back {
        text += "\nThis issue was worked on before, and has come back. Do only what is still missing, or newly asked.\n";
    }
    let heard: Vec<_> = comments.iter().filter(|it| issue.hears(it)).collect();
    for comment in &heard[heard.len().saturating_sub(MAX_COMMENTS)..] {
        text += &format!("\n## A comment\n\n{}\n", comment.body);
    }
    Spec { text, pictures: Vec::new() }
}
