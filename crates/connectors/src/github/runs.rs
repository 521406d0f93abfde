//! Workflow runs, and the log of one that failed.

use std::collections::BTreeSet;

use crossing_model::{CiFailure, Code, Problem};
use serde::Deserialize;

use super::Excerpt;
use super::api::{Api, Time, User};

#[derive(Deserialize)]
pub struct Run {
    pub id: u64,
    pub name: Option<String>,
    pub workflow_id: u64,
    pub event: String,
    pub head_sha: String,
    pub head_commit: Option<HeadCommit>,
    #[serde(rename = "run_attempt")]
    pub attempt: u32,
    /// Nothing until it has ended.
    pub conclusion: Option<String>,
    pub actor: Option<User>,
    pub updated_at: Time,
    html_url: String,
    repository: Repository,
    head_repository: Option<Repository>,
}

#[derive(Deserialize)]
pub struct HeadCommit {
    pub message: String,
}

#[derive(PartialEq, Deserialize)]
struct Repository {
    id: u64,
}

#[derive(Deserialize)]
struct Job {
    id: u64,
    name: String,
    conclusion: Option<String>,
}

impl Run {
    pub fn is_red(&self) -> bool {
        is_red(self.conclusion.as_deref())
    }

    pub fn workflow(&self) -> &str {
        self.name.as_deref().unwrap_or("CI")
    }

    pub fn url(&self) -> String {
        format!("{}/attempts/{}", self.html_url, self.attempt)
    }
}

fn is_red(conclusion: Option<&str>) -> bool {
    matches!(conclusion, Some("failure" | "timed_out" | "startup_failure"))
}

impl Api {
    /// Of each workflow and kind of event, among the latest hundred. A fork's branch of the same name has none.
    pub async fn newest_runs(&mut self, query: &[(&str, &str)]) -> Result<Vec<Run>, Problem> {
        #[derive(Deserialize)]
        struct Runs {
            workflow_runs: Vec<Run>,
        }
        let query = [query, &[("per_page", "100")]].concat();
        let mut runs = self.get::<Runs>("actions/runs", &query).await?.workflow_runs;
        runs.sort_by_key(|run| std::cmp::Reverse(run.id));
        let mut seen = BTreeSet::new();
        runs.retain(|run| {
            run.head_repository.as_ref() == Some(&run.repository)
                && seen.insert((run.workflow_id, run.event.clone()))
        });
        Ok(runs)
    }

    /// With the log of its first job that failed.
    pub async fn failure(&mut self, run: &Run) -> Result<CiFailure, Problem> {
        #[derive(Deserialize)]
        struct Jobs {
            jobs: Vec<Job>,
        }
        let (path, mut failed) = (format!("actions/runs/{}/jobs", run.id), None);
        // A run has at most 256 jobs for each matrix.
        for page in 1..=10 {
            let Jobs { jobs } = self.get(&path, &[("per_page", "100"), ("page", &page.to_string())]).await?;
            let is_last = jobs.len() < 100;
            failed = jobs.into_iter().find(|job| is_red(job.conclusion.as_deref()));
            if failed.is_some() || is_last {
                break;
            }
        }
        let Some(job) = failed else {
            let log = format!(
                "It ended in {}, and no job has a log.",
                run.conclusion.as_deref().unwrap_or_default()
            );
            return Ok(CiFailure { name: run.workflow().to_owned(), url: run.url(), log });
        };
        let log = match self.log(&job).await {
            Err(problem) if problem.code == Code::NotFound => "GitHub has no log of this job.".to_owned(),
            log => log?,
        };
        Ok(CiFailure { name: format!("{} / {}", run.workflow(), job.name), url: run.url(), log })
    }

    async fn log(&mut self, job: &Job) -> Result<String, Problem> {
        let mut response = self.download(&format!("actions/jobs/{}/logs", job.id)).await?;
        let mut excerpt = Excerpt::default();
        while let Some(chunk) =
            response.chunk().await.map_err(|error| crossing_http::unreachable("GitHub", error))?
        {
            excerpt.read(&chunk);
        }
        Ok(excerpt.finish())
    }
}
