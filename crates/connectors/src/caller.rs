//! The calls that every connector makes.

use crossing_client::Connection;
use crossing_model::{Code, Decision, FeatureId, GoalId, Picture, Problem, ProjectId, Spec, Verdict, list};
use crossing_protocol::{
    CardView, Command, DesktopView, GoalView, ProjectCommand, ProjectEntry, ProjectView, Reply, Request,
    ViewKey,
};

/// A `key` names the outside event that asks for a command. The daemon does the command once for each key.
#[derive(Clone)]
pub struct Caller {
    pub connection: Connection,
}

impl Caller {
    pub async fn projects(&self) -> Result<Vec<ProjectEntry>, Problem> {
        Ok(self.connection.view_of::<DesktopView>(&ViewKey::Desktop).await?.projects)
    }

    /// By its name, path or id. Where there is only one, it need not be named.
    pub async fn find_project(&self, named: Option<&str>) -> Result<ProjectEntry, Problem> {
        let all = self.projects().await?;
        let fits = |it: &&ProjectEntry| {
            named.is_none_or(|named| {
                it.name.to_lowercase() == named.trim().to_lowercase()
                    || it.path == named
                    || it.id.as_str() == named
            })
        };
        let (code, message) = match (&all.iter().filter(fits).collect::<Vec<_>>()[..], named) {
            ([project], _) => return Ok((*project).clone()),
            _ if all.is_empty() => {
                return Err(Problem::new(Code::NotFound, "This desktop has no project.")
                    .hint("Run `crossing init` in a repository."));
            }
            ([], Some(named)) => (Code::NotFound, format!("No project is called \"{named}\".")),
            _ => (Code::Invalid, "That could be one of several projects.".to_owned()),
        };
        let names: Vec<_> = all.iter().map(|it| format!("{} ({})", it.name, it.path)).collect();
        Err(Problem::new(code, message).hint(format!("Name one of these: {}.", list(&names))))
    }

    pub async fn project(&self, project: &ProjectId) -> Result<ProjectView, Problem> {
        self.connection.view_of(&ViewKey::Project(project.clone())).await
    }

    pub async fn goal(&self, project: &ProjectId, goal: GoalId) -> Result<GoalView, Problem> {
        self.connection.view_of(&ViewKey::Goal(project.clone(), goal)).await
    }

    pub async fn card(&self, project: &ProjectId, feature: &FeatureId) -> Result<CardView, Problem> {
        self.connection.view_of(&ViewKey::Card(project.clone(), feature.clone())).await
    }

    pub async fn send(
        &self,
        key: String,
        project: &ProjectId,
        command: ProjectCommand,
    ) -> Result<Reply, Problem> {
        let stops_seen = self.project(project).await?.stops;
        let command = Command::Project { project: project.clone(), stops_seen, command };
        self.connection.request(&Request { key, command }).await
    }

    /// Plans a goal, which then waits for Go.
    pub async fn start(
        &self,
        key: String,
        project: &ProjectId,
        spec: Spec,
        origin: crossing_model::Origin,
    ) -> Result<GoalId, Problem> {
        let command = ProjectCommand::start(spec, false, Some(origin));
        let goals = self.send(key, project, command).await?.goals;
        goals.first().copied().ok_or_else(|| Problem::new(Code::Internal, "The daemon named no goal."))
    }

    /// It is refused if the feature has moved on from `card`.
    pub async fn send_back(
        &self,
        key: String,
        card: &CardView,
        note: String,
        pictures: Vec<Picture>,
    ) -> Result<Reply, Problem> {
        let verdict = Verdict {
            feature: card.feature.plan.id.clone(),
            commit: card.feature.commit.clone().unwrap_or_default(),
            evidence: card.evidence_digest.clone().unwrap_or_default(),
            decision: Decision::SentBack,
            note,
            pictures,
        };
        let verdicts = vec![self.connection.sign(&card.project, verdict)];
        self.send(key, &card.project, ProjectCommand::Verdicts { verdicts }).await
    }
}
