//! Labelled issues.
//!
//! Invariant: an issue counts only as someone with write access saw it. They added the label, and nobody without
//! that access has changed its words since.

use crossing_model::{Code, OutsideEvent, Problem};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::api::{Time, User};
use super::events::Judgement;
use super::{Keeper, Wanted, Watch};

/// REST does not say when a text was edited. This gives the text and that time in one reading.
const TEXT: &str = "query($owner: String!, $name: String!, $number: Int!) { \
    repository(owner: $owner, name: $name) { issue(number: $number) { title body lastEditedAt editor { login } } } }";

#[derive(Deserialize)]
struct Issue {
    number: u64,
    html_url: String,
    user: Option<User>,
    updated_at: Time,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Text {
    title: String,
    body: String,
    last_edited_at: Option<Time>,
    editor: Option<User>,
}

#[derive(Deserialize)]
struct IssueEvent {
    event: String,
    actor: Option<User>,
    label: Option<Label>,
    created_at: Time,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

impl Issue {
    fn id(&self) -> String {
        format!("issue-{}", self.number)
    }
}

enum Examined {
    Event(OutsideEvent),
    /// With the reason, unless it was only labelled before the trigger was added.
    Ignored(Option<String>),
    /// GitHub does not say yet who labelled it. The issues after it need not wait for that.
    NotYet,
}

impl Keeper {
    pub(super) async fn watch_issues(
        &mut self,
        wanted: &Wanted,
        watch: &Watch,
        label: &str,
    ) -> Result<(), Problem> {
        // Newest first, so that a new one always changes the first page.
        let query = [("labels", label), ("state", "open"), ("sort", "updated")];
        let mut issues: Vec<Issue> = self.api.list("issues", &query).await?;
        issues.retain(|issue| issue.pull_request.is_none() && !issue.updated_at.is_before(watch.since));
        self.judged.keep(watch, &issues.iter().map(Issue::id).collect::<Vec<_>>());
        for issue in issues.iter().rev() {
            match self.judged.of(watch).get(&issue.id()) {
                Some(Judgement::Fired) => continue,
                Some(Judgement::Passed { as_of, .. }) if *as_of == issue.updated_at => continue,
                _ => {}
            }
            match self.examine(issue, watch, label).await? {
                Examined::Event(event) => self.fire(wanted, watch, event).await?,
                Examined::NotYet => {}
                Examined::Ignored(why) => {
                    let remark = why.map(|why| format!("Issue #{} is ignored: {why}.", issue.number));
                    self.judged
                        .of(watch)
                        .insert(issue.id(), Judgement::Passed { as_of: issue.updated_at, remark });
                }
            }
        }
        Ok(())
    }

    async fn examine(&mut self, issue: &Issue, watch: &Watch, label: &str) -> Result<Examined, Problem> {
        // The text first: what is changed after this reading is not what is passed on.
        let text = self.text(issue).await?;
        let events: Vec<IssueEvent> = self.api.list(&format!("issues/{}/events", issue.number), &[]).await?;
        let is_it = |it: &Label| it.name.to_lowercase() == label.to_lowercase();
        let labellings =
            events.iter().filter(|it| it.event == "labeled" && it.label.as_ref().is_some_and(is_it));
        let Some(labelled) = labellings.max_by_key(|it| it.created_at) else { return Ok(Examined::NotYet) };
        if labelled.created_at.is_before(watch.since) {
            return Ok(Examined::Ignored(None));
        }
        if !self.may_write(labelled.actor.as_ref()).await? {
            return Ok(Examined::Ignored(Some(format!(
                "{} labelled it, and has no write access",
                name(labelled.actor.as_ref())
            ))));
        }
        let renamings =
            events.iter().filter(|it| it.event == "renamed").map(|it| (it.created_at, it.actor.as_ref()));
        let edits: Vec<_> =
            renamings.chain(text.last_edited_at.map(|at| (at, text.editor.as_ref()))).collect();
        for (at, editor) in edits {
            if at >= labelled.created_at && !self.may_write(editor).await? {
                return Ok(Examined::Ignored(Some(format!(
                    "{} edited it after the label, so label it again",
                    name(editor)
                ))));
            }
        }
        let author = name(issue.user.as_ref());
        let access = if self.may_write(issue.user.as_ref()).await? { "has" } else { "does not have" };
        Ok(Examined::Event(OutsideEvent {
            id: issue.id(),
            authors: vec![author.to_owned()],
            about: format!("#{} {}", issue.number, text.title),
            text: format!("By {author}, who {access} write access.\n\n{}\n\n{}", text.title, text.body),
            link: Some(issue.html_url.clone()),
            own: false,
        }))
    }

    async fn text(&mut self, issue: &Issue) -> Result<Text, Problem> {
        #[derive(Deserialize)]
        struct Data {
            repository: Repository,
        }
        #[derive(Deserialize)]
        struct Repository {
            issue: Text,
        }
        let full_name = self.api.full_name().await?;
        let (owner, name) = full_name.split_once('/').unwrap_or_default();
        let variables = json!({ "owner": owner, "name": name, "number": issue.number });
        Ok(self.api.query::<Data>(TEXT, variables).await?.repository.issue)
    }

    /// `author_association` would not do: a member of the organisation may have no access at all.
    async fn may_write(&mut self, user: Option<&User>) -> Result<bool, Problem> {
        #[derive(Deserialize)]
        struct Access {
            permission: String,
        }
        let Some(User { login }) = user else { return Ok(false) };
        match self.api.get::<Access>(&format!("collaborators/{login}/permission"), &[]).await {
            Ok(access) => Ok(matches!(access.permission.as_str(), "admin" | "write")),
            Err(problem) if problem.code == Code::NotFound => Ok(false),
            Err(problem) => Err(problem),
        }
    }
}

/// GitHub's own word for an account that is gone.
fn name(user: Option<&User>) -> &str {
    user.map_or("ghost", |user| &user.login)
}
