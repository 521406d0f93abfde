//! `crossing testflight`.

mod setup;

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use crossing_builds::testflight::APPLE;
use crossing_model::{Code, Decision, Encryption, FeatureId, Problem, SET_UP, TestFlightCommand, Verdict};
use crossing_protocol::{
    FeedbackView, InboxItem, ProjectCommand, TestFlightItem, TestFlightView, View, ViewKey,
};

use crate::args::Format;
use crate::draw::{next, testflight as draw};
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

#[derive(Subcommand)]
pub enum TestFlightAction {
    /// Prove an API key, find the app and your own group, and prove that the daemon can sign
    Setup(Setup),
    /// Read App Store Connect now, try again what is held, and show the app and testers' feedback
    Status(Format),
    /// Answer Apple's question on export compliance, for every build from now on
    Encryption { answer: Answer },
    /// Send a feature back with a tester's feedback and its pictures
    SendBack {
        #[command(flatten)]
        which: SomeFeedback,
        /// Needed if the build has several that can be sent back
        feature: Option<FeatureId>,
    },
    /// Plan a goal whose spec is a tester's feedback, with its pictures
    Start {
        #[command(flatten)]
        which: SomeFeedback,
        /// Run the plan without waiting for `crossing go`
        #[arg(long, short)]
        yes: bool,
    },
    /// Take a tester's feedback out of the inbox
    Dismiss(SomeFeedback),
}

/// On a terminal, what is missing is asked for. What was set up before is kept.
#[derive(Args)]
pub struct Setup {
    /// The API key, as it was downloaded
    #[arg(long, value_name = "FILE.p8")]
    key: Option<PathBuf>,
    /// Needed if the file's name does not have it. Without --key, picks a saved key
    #[arg(long, value_name = "ID")]
    key_id: Option<String>,
    /// The issuer id of a team's key
    #[arg(long, value_name = "UUID", requires = "key")]
    issuer: Option<String>,
    /// The key is an individual's, which has no issuer
    #[arg(long, requires = "key", conflicts_with = "issuer")]
    individual: bool,
    /// The app. Without it, the only one that the repository names
    #[arg(long, value_name = "ID")]
    bundle_id: Option<String>,
    /// Your own address as an internal tester
    #[arg(long, value_name = "EMAIL")]
    tester: Option<String>,
    /// The internal group that holds only you. Without it, one is found or made
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// Where App Store Connect is
    #[arg(long, value_name = "URL", default_value = APPLE, requires = "key")]
    api: String,
}

#[derive(Args)]
pub struct SomeFeedback {
    /// Its id, as `crossing testflight status` shows it
    #[arg(allow_hyphen_values = true)]
    feedback: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Answer {
    /// The app uses no encryption, or only what is exempt, such as HTTPS through the system
    Exempt,
    /// It uses encryption that needs export documents
    NonExempt,
}

pub async fn testflight(action: TestFlightAction) -> Result<(), Problem> {
    match action {
        TestFlightAction::Setup(options) => setup::setup(options).await,
        TestFlightAction::Status(format) => status(format).await,
        TestFlightAction::Encryption { answer } => {
            let encryption = match answer {
                Answer::Exempt => Encryption::Exempt,
                Answer::NonExempt => Encryption::NonExempt,
            };
            let command = TestFlightCommand::Declare { encryption };
            Project::here().await?.send(ProjectCommand::Testflight { command }).await?;
            then_wait("Every build is declared so from now on.".into())
        }
        TestFlightAction::SendBack { which, feature } => send_back(&which, feature).await,
        TestFlightAction::Start { which, yes } => {
            let project = Project::here().await?;
            let spec = find(&project, &which).await?.spec;
            let reply = project.send(ProjectCommand::start(spec, yes, None)).await?;
            then_wait(reply.goals.iter().map(|goal| format!("Goal {goal} is being planned.")).collect())
        }
        TestFlightAction::Dismiss(which) => {
            let project = Project::here().await?;
            let command = TestFlightCommand::Dismiss { feedback: find(&project, &which).await?.feedback.id };
            project.send(ProjectCommand::Testflight { command }).await?;
            terminal::print(line().plain("Dismissed. App Store Connect still has it."))
        }
    }
}

async fn status(format: Format) -> Result<(), Problem> {
    let mut project = Project::here().await?;
    let view = settled(&mut project, TestFlightCommand::Refresh).await?;
    let items = items(&project).await?;
    if format.json {
        terminal::print_json(&serde_json::json!({"testflight": view, "inbox": items}))?;
    } else {
        let mut page = draw::account(&view);
        draw::others(&mut page, &view, crate::now());
        items.iter().for_each(|item| draw::item(&mut page, item));
        terminal::print(page)?;
    }
    view.trouble.map_or(Ok(()), Err)
}

async fn send_back(which: &SomeFeedback, named: Option<FeatureId>) -> Result<(), Problem> {
    let project = Project::here().await?;
    let FeedbackView { feedback, features, spec, .. } = find(&project, which).await?;
    let ids: Vec<_> = features.iter().map(|feature| &feature.id).collect();
    let chosen: Vec<_> =
        features.iter().filter(|it| named.as_ref().is_none_or(|named| it.id == *named)).collect();
    let [feature] = chosen[..] else {
        let message = match ids[..] {
            [] => format!(
                "No feature of build {} waits for a verdict at the commit that the tester had.",
                feedback.number
            ),
            _ => format!(
                "Name one of the features of build {}: {}.",
                feedback.number,
                crossing_model::list(&ids)
            ),
        };
        return Err(Problem::new(Code::WrongState, message)
            .hint("`crossing testflight start` makes a new goal of it."));
    };
    let verdict = Verdict {
        feature: feature.id.clone(),
        commit: feature.commit.clone(),
        evidence: project.card(&feature.id).await?.evidence_digest.unwrap_or_default(),
        decision: Decision::SentBack,
        note: spec.text,
        pictures: spec.pictures,
    };
    project
        .send(ProjectCommand::Verdicts { verdicts: vec![project.connection.sign(&project.id, verdict)] })
        .await?;
    then_wait(format!("Sent back {} at {}.", feature.id, feature.commit.short()))
}

/// Sends a command, and returns once App Store Connect has been read for it.
async fn settled(project: &mut Project, command: TestFlightCommand) -> Result<TestFlightView, Problem> {
    let reply = project.send(ProjectCommand::Testflight { command }).await?;
    let found = |view: &View| match view {
        View::Builds(view) if view.testflight.as_ref().is_none_or(|it| !it.busy) => {
            Some(view.testflight.clone())
        }
        _ => None,
    };
    let key = ViewKey::Builds(project.id.clone());
    let view = project.follow_view(&reply.cursor, |_| false, &key, found).await?;
    view.ok_or_else(|| Problem::new(Code::BadConfig, "TestFlight is not set up.").hint(SET_UP))
}

async fn items(project: &Project) -> Result<Vec<TestFlightItem>, Problem> {
    let inbox = project.view().await?.inbox.into_iter();
    Ok(inbox
        .filter_map(|item| if let InboxItem::Testflight { item } = item { Some(item) } else { None })
        .collect())
}

async fn find(project: &Project, which: &SomeFeedback) -> Result<FeedbackView, Problem> {
    let found = items(project).await?.into_iter().find_map(|item| match item {
        TestFlightItem::Feedback(view) if view.feedback.id == which.feedback => Some(*view),
        _ => None,
    });
    found.ok_or_else(|| {
        Problem::new(Code::NotFound, format!("The inbox has no feedback \"{}\".", which.feedback))
            .hint("`crossing testflight status` lists it.")
    })
}

fn then_wait(done: String) -> Result<(), Problem> {
    let mut page = Page::from(line().with(Tone::Plain, done));
    next::steps(&mut page, [next::wait()]);
    terminal::print(page)
}
