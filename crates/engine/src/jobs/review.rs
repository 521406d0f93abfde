//! One review layer on a draft whose evidence has passed.

use std::path::{Path, PathBuf};

use crossing_agents::prompt::{self, ReviewerBrief};
use crossing_git::Start;
use crossing_model::{
    Activity, BlobSink, Change, Delivery, Evidence, Failure, Feature, Finding, JobResult, NotRun, Opinion,
    Picture, Problem, Review, ReviewLayer, ReviewResult, Role, Step,
};

use super::agent::{Answer, Turn};
use super::{Context, Ending};
use crate::home::storage_problem;

const MAX_DIFF_BYTES: usize = 120 * 1024;
const MAX_SCREENSHOTS: usize = 4;
const MAX_CITED_BYTES: usize = 16 * 1024 * 1024;

impl Context {
    pub(super) async fn review(&self, feature: &Feature, layer: ReviewLayer) -> Ending {
        let draft = feature.draft.as_ref().expect("a review is of a draft");
        let delivery = draft.passed.as_ref().expect("only what the program has passed is reviewed");
        if !self.is_whole(vec![delivery.evidence.clone()]).await? {
            return Ok(JobResult::CutShort);
        }
        let mut evidence = self.tools.blobs.evidence(&delivery.evidence).map_err(storage_problem)?;
        (self.reporter)(Activity::Step { step: Step::Review, detail: layer.to_string(), on_base: false });
        let (answer, checkout) = self.ask_reviewer(feature, delivery, &evidence, layer).await?;
        let opinion = match answer {
            Answer::Given(text) => Opinion::parse(&text).map_err(|detail| Failure::BadReport { detail }),
            Answer::None(failure) => Err(failure),
            Answer::Void(result) => return Ok(result),
        };
        let result = match opinion {
            // The maker is not to blame for its reviewer.
            Err(failure) => ReviewResult::NotRun { why: NotRun::Failed { failure } },
            Ok(Opinion { summary, findings: said }) => {
                let mut findings = Vec::new();
                for finding in &said {
                    let finding = placed(finding, &checkout);
                    if self.is_grounded(&finding, &evidence).await? {
                        findings.push(finding);
                    }
                }
                if feature.can_fail_review() && findings.iter().any(|finding| finding.serious) {
                    findings.retain(|finding| finding.serious);
                    return Ok(JobResult::Failed {
                        failure: Failure::Review { layer, findings },
                        report: None,
                        work: None,
                    });
                }
                let agent = self.project.goal_of(feature).config.agent.for_role(Role::Reviewer(layer)).label;
                ReviewResult::Ran {
                    agent,
                    summary,
                    discarded: (said.len() - findings.len()) as u32,
                    findings,
                }
            }
        };
        evidence.reviews.push(Review { layer, result });
        evidence.reviews.sort_by_key(|review| review.layer as u8);
        let delivery = Delivery {
            evidence: self.store_evidence(&evidence).await?,
            at: crate::now(),
            ..delivery.clone()
        };
        let reviews_due = draft.reviews_due.iter().copied().filter(|due| *due != layer).collect();
        Ok(JobResult::Passed { delivery: Box::new(delivery), not_proved: Vec::new(), reviews_due })
    }

    /// Its answer, and the paths by which it may have known its checkout.
    async fn ask_reviewer(
        &self,
        feature: &Feature,
        Delivery { work, .. }: &Delivery,
        evidence: &Evidence,
        layer: ReviewLayer,
    ) -> Result<(Answer, Vec<PathBuf>), Problem> {
        let (goal, mirror) = (self.project.goal_of(feature), &self.tools.mirror);
        // The same files under a commit of their own, since the real one's message has the maker's summary.
        let tree = mirror.tree_of(&work.commit).await?;
        let head = mirror
            .commit(&tree, std::slice::from_ref(&work.base.commit), "The feature under review\n")
            .await?;
        let unmerged = work.base.stack.features.iter().map(|pin| &pin.feature).chain([feature.id()]);
        let workspace =
            self.workspace(&goal.config, &Start::at(head), &unmerged.cloned().collect::<Vec<_>>()).await?;

        let prompt = prompt::reviewer(&ReviewerBrief {
            layer,
            goal,
            feature,
            instructions: self.instructions(&work.base.stack.target).await?.as_deref(),
            evidence,
            patches: &self.patches(evidence)?,
        });
        let changed = evidence
            .screenshots
            .iter()
            .filter(|shot| shot.changed_pixels > 0 && layer != ReviewLayer::Cleanup);
        let pictures = (changed.take(MAX_SCREENSHOTS))
            .map(|shot| Picture { name: format!("screenshot {}", shot.name), blob: shot.image.small.clone() })
            .chain(feature.pictures_of_note())
            .collect();
        let (role, number) = (Role::Reviewer(layer), feature.attempts.len() as u32);
        let cell = workspace.cell();
        let checkout = cell.work().canonicalize().into_iter().chain([cell.inside(cell.work())]).collect();
        let turn = Turn { role, feature: Some(feature), pictures, number, prompt };
        Ok((self.run_agent(goal, &workspace, turn).await?, checkout))
    }

    /// Those that fit, leaving out lockfiles and the like.
    fn patches<'a>(&self, evidence: &'a Evidence) -> Result<Vec<(&'a str, String)>, Problem> {
        let (mut patches, mut room) = (Vec::new(), MAX_DIFF_BYTES);
        for file in evidence.files.iter().filter(|file| !evidence.shared_files.contains(&file.path)) {
            let Some(patch) = &file.patch else { continue };
            let patch = self.tools.blobs.get(patch).map_err(storage_problem)?;
            if let Some(left) = room.checked_sub(patch.len() + file.path.len()) {
                room = left;
                patches.push((file.path.as_str(), String::from_utf8_lossy(&patch).into_owned()));
            }
        }
        Ok(patches)
    }

    /// Whether the place that a finding cites exists. In a file that the change deletes, it did.
    async fn is_grounded(&self, finding: &Finding, evidence: &Evidence) -> Result<bool, Problem> {
        let Some(path) = &finding.file else { return Ok(true) };
        let deleted = evidence.files.iter().any(|file| file.path == *path && file.change == Change::Deleted);
        let commit = if deleted { &evidence.base } else { &evidence.commit };
        let Some(text) = self.tools.mirror.read(commit, path, MAX_CITED_BYTES).await? else {
            return Ok(false);
        };
        let lines = text.split_inclusive(|byte| *byte == b'\n').count();
        Ok(finding.line.is_none_or(|line| line as usize <= lines))
    }
}

/// With its file named from the top of the checkout, and without a line that names no place.
fn placed(finding: &Finding, checkout: &[PathBuf]) -> Finding {
    let relative =
        |file: &String| match checkout.iter().find_map(|top| Path::new(file).strip_prefix(top).ok()) {
            Some(rest) => rest.components().collect::<PathBuf>().display().to_string(),
            None => file.clone(),
        };
    let file = finding.file.as_ref().map(relative).filter(|file| !file.is_empty());
    Finding { line: finding.line.filter(|line| *line > 0 && file.is_some()), file, ..finding.clone() }
}
