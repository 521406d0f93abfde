//! How views reach a replica.

use crossing_model::{BuildId, FeatureId, GoalId, ProjectId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ActivityView, AuditView, BuildLogView, BuildsView, CardView, DesktopView, GoalView, PlanningView,
    ProjectView, Search, SearchView, Timeline, TimelineView, TraceView,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", content = "view", rename_all = "kebab-case")]
pub enum View {
    Desktop(DesktopView),
    Project(ProjectView),
    Goal(Box<GoalView>),
    Card(Box<CardView>),
    Activity(ActivityView),
    Ideas(crate::IdeasView),
    Builds(BuildsView),
    BuildLog(BuildLogView),
    Trace(TraceView),
    Planning(PlanningView),
    Timeline(TimelineView),
    Search(SearchView),
    Audit(AuditView),
    Behind(crate::BehindView),
    Asks(crate::AsksView),
    Triggers(crate::TriggersView),
}

/// Names a view. A replica is sent the desktop, every project, the open goals and the latest one, their
/// cards that have evidence, the builds, and the activity of running jobs. Any other view is asked for by its key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(as = "String")]
pub enum ViewKey {
    /// `desktop`
    Desktop,
    /// `project/PROJECT`
    Project(ProjectId),
    /// `goal/PROJECT/GOAL`
    Goal(ProjectId, GoalId),
    /// `card/PROJECT/FEATURE`
    Card(ProjectId, FeatureId),
    /// `activity/PROJECT/JOB`
    Activity(ProjectId, crossing_model::JobId),
    /// `builds/PROJECT`
    Builds(ProjectId),
    /// `build-log/PROJECT/BUILD`
    BuildLog(ProjectId, BuildId),
    /// `ideas/PROJECT`
    Ideas(ProjectId),
    /// `trace/PROJECT/FEATURE`
    Trace(ProjectId, FeatureId),
    /// `planning/PROJECT/GOAL`
    Planning(ProjectId, GoalId),
    /// `timeline/PROJECT/PAGES:JOB,JOB`
    Timeline(ProjectId, Timeline),
    /// `search/PROJECT/BEFORE:WORDS`
    Search(ProjectId, Search),
    /// `audit/PROJECT`
    Audit(ProjectId),
    /// `behind/PROJECT`
    Behind(ProjectId),
    /// `asks/PROJECT`
    Asks(ProjectId),
    /// `triggers/PROJECT`
    Triggers(ProjectId),
}

impl ViewKey {
    pub fn project(&self) -> Option<&ProjectId> {
        match self {
            Self::Desktop => None,
            Self::Project(project)
            | Self::Goal(project, _)
            | Self::Card(project, _)
            | Self::Activity(project, _)
            | Self::Builds(project)
            | Self::BuildLog(project, _)
            | Self::Trace(project, _)
            | Self::Planning(project, _)
            | Self::Timeline(project, _)
            | Self::Ideas(project)
            | Self::Behind(project)
            | Self::Asks(project)
            | Self::Triggers(project)
            | Self::Search(project, _)
            | Self::Audit(project) => Some(project),
        }
    }
}

impl std::fmt::Display for ViewKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Desktop => write!(f, "desktop"),
            Self::Project(project) => write!(f, "project/{project}"),
            Self::Goal(project, goal) => write!(f, "goal/{project}/{goal}"),
            Self::Card(project, feature) => write!(f, "card/{project}/{feature}"),
            Self::Activity(project, job) => write!(f, "activity/{project}/{job}"),
            Self::Builds(project) => write!(f, "builds/{project}"),
            Self::BuildLog(project, build) => write!(f, "build-log/{project}/{build}"),
            Self::Trace(project, feature) => write!(f, "trace/{project}/{feature}"),
            Self::Planning(project, goal) => write!(f, "planning/{project}/{goal}"),
            Self::Timeline(project, Timeline { jobs, pages }) => {
                let jobs: Vec<_> = jobs.iter().map(ToString::to_string).collect();
                write!(f, "timeline/{project}/{pages}:{}", jobs.join(","))
            }
            Self::Search(project, Search { before, words }) => {
                write!(f, "search/{project}/{}:{words}", before.unwrap_or_default())
            }
            Self::Ideas(project) => write!(f, "ideas/{project}"),
            Self::Behind(project) => write!(f, "behind/{project}"),
            Self::Audit(project) => write!(f, "audit/{project}"),
            Self::Asks(project) => write!(f, "asks/{project}"),
            Self::Triggers(project) => write!(f, "triggers/{project}"),
        }
    }
}

impl From<ViewKey> for String {
    fn from(key: ViewKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for ViewKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unknown = || format!("\"{text}\" names no view");
        let number = |part: &str| part.parse().map_err(|_| unknown());
        Ok(match *text.splitn(3, '/').collect::<Vec<_>>() {
            ["desktop"] => Self::Desktop,
            ["project", project] => Self::Project(project.into()),
            ["goal", project, goal] => Self::Goal(project.into(), GoalId(number(goal)?)),
            ["card", project, feature] => Self::Card(project.into(), feature.into()),
            ["activity", project, job] => Self::Activity(project.into(), crossing_model::JobId(number(job)?)),
            ["builds", project] => Self::Builds(project.into()),
            ["build-log", project, build] => Self::BuildLog(project.into(), BuildId(number(build)?)),
            ["trace", project, feature] => Self::Trace(project.into(), feature.into()),
            ["planning", project, goal] => Self::Planning(project.into(), GoalId(number(goal)?)),
            ["timeline", project, timeline] => {
                let (pages, jobs) = timeline.split_once(':').ok_or_else(unknown)?;
                let jobs = jobs.split_terminator(',').map(|job| number(job).map(crossing_model::JobId));
                let pages = pages.parse().map_err(|_| unknown())?;
                Self::Timeline(project.into(), Timeline { jobs: jobs.collect::<Result<_, _>>()?, pages })
            }
            ["search", project, search] => {
                let (before, words) = search.split_once(':').ok_or_else(unknown)?;
                let before = Some(GoalId(number(before)?)).filter(|goal| goal.0 > 0);
                Self::Search(project.into(), Search { before, words: words.to_owned() })
            }
            ["ideas", project] => Self::Ideas(project.into()),
            ["behind", project] => Self::Behind(project.into()),
            ["audit", project] => Self::Audit(project.into()),
            ["asks", project] => Self::Asks(project.into()),
            ["triggers", project] => Self::Triggers(project.into()),
            _ => return Err(unknown()),
        })
    }
}

/// How far a replica has got. Counts compare only within one `epoch`, which is one run of the daemon.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Cursor {
    pub epoch: String,
    pub count: u64,
}

/// One message of the stream. With nothing in it, it is a heartbeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Changes {
    pub cursor: Cursor,
    /// `put` is everything: forget the rest.
    pub reset: bool,
    pub put: Vec<(ViewKey, std::sync::Arc<View>)>,
    pub removed: Vec<ViewKey>,
}
