//! The project of the current folder, through the daemon.

use std::path::{Path, PathBuf};

use crossing_client::Connection;
use crossing_git::Repository;
use crossing_model::{BuildId, CONFIG_FILE, Code, FeatureId, GoalId, Problem, ProjectId};
use crossing_protocol::{
    AuditView, BuildLogView, BuildsView, CardView, Command, DesktopView, GoalView, PlanningView,
    ProjectCommand, ProjectView, Reply, TraceView, ViewKey,
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::home::Home;
use crate::{cannot, daemon};

/// Each request in flight is a connection, and the daemon takes only so many.
const AT_ONCE: usize = 8;

pub struct Project {
    pub home: Home,
    pub connection: Connection,
    pub id: ProjectId,
}

impl Project {
    pub async fn here() -> Result<Self, Problem> {
        Self::find(false).await
    }

    /// Registers a repository that has a `crossing.toml`.
    pub async fn here_or_new() -> Result<Self, Problem> {
        Self::find(true).await
    }

    async fn find(may_register: bool) -> Result<Self, Problem> {
        let home = Home::locate()?;
        let connection = daemon::connect(&home).await?;
        let DesktopView { projects, reach, .. } = desktop(&connection).await?;
        if let Some(problem) = crate::draw::reach::taken_port(&reach) {
            crate::terminal::complain("Warning", crate::terminal::Tone::Warn, &problem);
        }
        let registered =
            |root: &Path| projects.iter().find(|it| Path::new(&it.path) == root).map(|it| it.id.clone());
        let here = current_folder()?;
        // Git is asked only where `.git` is a file: in a linked worktree, or in a submodule, which belongs to
        // the project around it.
        for top in here.ancestors().filter(|folder| folder.join(".git").exists()) {
            let is_own_repository = top.join(".git").is_dir();
            let id = match registered(top) {
                None if !is_own_repository => registered(Repository::discover(top).await?.root()),
                id => id,
            };
            if let Some(id) = id {
                return Ok(Self { home, connection, id });
            }
            if is_own_repository {
                break;
            }
        }
        let root = Repository::discover(&here).await?.root().to_owned();
        if may_register && root.join(CONFIG_FILE).exists() {
            return Self::register(home, connection, &root).await;
        }
        Err(Problem::new(Code::NotFound, format!("{} is not a Crossing project yet.", root.display()))
            .hint("Run `crossing init`."))
    }

    pub async fn register(home: Home, connection: Connection, root: &Path) -> Result<Self, Problem> {
        let path = root.to_str().ok_or_else(|| {
            Problem::new(Code::Invalid, format!("The path {} is not UTF-8.", root.display()))
                .hint("Rename the folder.")
        })?;
        let reply = connection.command(Command::AddProject { path: path.to_owned() }).await?;
        let id = reply.project.ok_or_else(|| Problem::new(Code::Internal, "The daemon named no project."))?;
        Ok(Self { home, connection, id })
    }

    pub async fn send(&self, command: ProjectCommand) -> Result<Reply, Problem> {
        let stops_seen = self.view().await?.stops;
        self.connection.command(Command::Project { project: self.id.clone(), stops_seen, command }).await
    }

    pub async fn view(&self) -> Result<ProjectView, Problem> {
        self.connection.view_of(&ViewKey::Project(self.id.clone())).await
    }

    pub async fn goals(&self, ids: impl IntoIterator<Item = GoalId>) -> Result<Vec<GoalView>, Problem> {
        self.each_goal(ids).try_collect().await
    }

    /// For more of them than are worth holding at once.
    pub fn each_goal(
        &self,
        ids: impl IntoIterator<Item = GoalId>,
    ) -> impl Stream<Item = Result<GoalView, Problem>> {
        let goal =
            move |id| async move { self.connection.view_of(&ViewKey::Goal(self.id.clone(), id)).await };
        stream::iter(ids).map(goal).buffered(AT_ONCE)
    }

    pub async fn cards<'a>(
        &'a self,
        features: impl IntoIterator<Item = &'a FeatureId>,
    ) -> Result<Vec<CardView>, Problem> {
        self.each_card(features).try_collect().await
    }

    pub fn each_card<'a>(
        &'a self,
        features: impl IntoIterator<Item = &'a FeatureId>,
    ) -> impl Stream<Item = Result<CardView, Problem>> {
        stream::iter(features).map(|feature| self.card(feature)).buffered(AT_ONCE)
    }

    pub async fn asks(&self) -> Result<crossing_protocol::AsksView, Problem> {
        self.connection.view_of(&ViewKey::Asks(self.id.clone())).await
    }

    pub async fn builds(&self) -> Result<BuildsView, Problem> {
        self.connection.view_of(&ViewKey::Builds(self.id.clone())).await
    }

    pub async fn build_log(&self, build: BuildId) -> Result<BuildLogView, Problem> {
        self.connection.view_of(&ViewKey::BuildLog(self.id.clone(), build)).await
    }

    pub async fn ideas(&self) -> Result<crossing_protocol::IdeasView, Problem> {
        self.connection.view_of(&ViewKey::Ideas(self.id.clone())).await
    }

    pub async fn behind(&self) -> Result<crossing_protocol::BehindView, Problem> {
        self.connection.view_of(&ViewKey::Behind(self.id.clone())).await
    }

    pub async fn triggers(&self) -> Result<crossing_protocol::TriggersView, Problem> {
        self.connection.view_of(&ViewKey::Triggers(self.id.clone())).await
    }

    pub async fn audit(&self) -> Result<AuditView, Problem> {
        self.connection.view_of(&ViewKey::Audit(self.id.clone())).await
    }

    pub async fn card(&self, feature: &FeatureId) -> Result<CardView, Problem> {
        self.connection.view_of(&ViewKey::Card(self.id.clone(), feature.clone())).await
    }

    pub async fn planning(&self, goal: GoalId) -> Result<PlanningView, Problem> {
        self.connection.view_of(&ViewKey::Planning(self.id.clone(), goal)).await
    }

    pub async fn trace(&self, feature: &FeatureId) -> Result<TraceView, Problem> {
        self.connection.view_of(&ViewKey::Trace(self.id.clone(), feature.clone())).await
    }
}

/// Every goal that the project has had, oldest first. The latest is always in its view.
pub fn all_goals(view: &ProjectView) -> Vec<GoalId> {
    (1..=view.goals.last().map_or(0, |latest| latest.id.0)).map(GoalId).collect()
}

pub async fn desktop(connection: &Connection) -> Result<DesktopView, Problem> {
    connection.view_of(&ViewKey::Desktop).await
}

/// By its name, its id or its path, where there may be nothing any more.
pub async fn named(connection: &Connection, name: &str) -> Result<crossing_protocol::ProjectEntry, Problem> {
    let projects = desktop(connection).await?.projects;
    let path = std::fs::canonicalize(name).or_else(|_| std::path::absolute(name)).unwrap_or_default();
    let found: Vec<_> = projects
        .iter()
        .filter(|it| it.name == name || it.id.as_str() == name || path == Path::new(&it.path))
        .collect();
    let paths: String = projects.iter().map(|it| format!("\n  {}", it.path)).collect();
    let problem = match found[..] {
        [only] => return Ok(only.clone()),
        [] => Problem::new(Code::NotFound, format!("There is no project \"{name}\".")),
        _ => Problem::new(Code::Invalid, format!("Several projects are called \"{name}\".")),
    };
    Err(if paths.is_empty() { problem } else { problem.hint(format!("Give one of these paths:{paths}")) })
}

pub fn current_folder() -> Result<PathBuf, Problem> {
    std::env::current_dir().map_err(cannot("find the current folder"))
}
