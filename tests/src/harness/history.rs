//! A long history in seconds. The product plans, makes and merges one goal, which is then copied: rows, events,
//! answers, traces, evidence, signed verdicts and commits. `crossing audit` finds nothing wrong with it.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;

use crossing_link::{DeviceKey, LocalDaemon};
use crossing_model::{CommitId, Digest, Evidence, Feature, Goal, GoalId, JobId, Outcome, Project};
use crossing_store::{Blobs, Durability, Store};
use serde_json::{Value, json};

use super::{Desk, feature};

const FEATURES_OF_A_GOAL: usize = 10;
const LINES: usize = 40;
const SENTENCE: &str = "A reader can mark a book as finished, and the shelf then shows it under its year. ";

/// As [`feature`], with the words and scenarios of a real plan.
pub fn real_sized_feature(id: &str) -> Value {
    let scenario = |when: &str| json!({ "given": SENTENCE, "when": when, "then": SENTENCE });
    let mut scenarios = ["I open the shelf", "I undo it", "the shelf is empty"].map(scenario);
    scenarios[0]["run"] = format!("test -s {id}.txt").into();
    feature(id, json!({ "description": SENTENCE.repeat(8), "test_scenarios": scenarios }))
}

impl Desk {
    /// A served project with this many merged features, ten to a goal. Those of goal 7 are `g7-f0` to `g7-f9`.
    pub fn with_history(features: usize) -> Self {
        let mut desk = Self::new();
        desk.merge_first_goal();
        desk.kill_daemon();
        desk.copy_first_goal((features / FEATURES_OF_A_GOAL) as u64);
        desk.serve();
        // Only an open goal has the daemon look at the branch, and so bring the copies' commits into its mirror.
        desk.start(&[feature("last", json!({}))]);
        desk.wait();
        desk.then_wait(&["drop", "last"]);
        desk
    }

    /// A folder of the one project's, in Crossing's home.
    pub fn of_project(&self, part: &str) -> PathBuf {
        fs::read_dir(self.home.join("projects")).unwrap().next().unwrap().unwrap().path().join(part)
    }

    pub fn loose_objects(&self, git_dir: &Path) -> usize {
        let counted = self.git(&["--git-dir", git_dir.to_str().unwrap(), "count-objects"]);
        counted.split(' ').next().unwrap().parse().unwrap()
    }

    fn merge_first_goal(&self) {
        let ids: Vec<_> = (0..FEATURES_OF_A_GOAL).map(|place| format!("g1-f{place}")).collect();
        self.commit(&[("check.sh", "seq -f 'ok %g - a test passes' 60\ntest ! -e broken\n")], "Say more");
        let plan = self.plan_file(&ids.iter().map(|id| real_sized_feature(id)).collect::<Vec<_>>());
        self.script("planner", &format!("cat '{plan}' >\"$CROSSING_REPORT\""));
        for id in &ids {
            self.script(id, &format!("seq -f '{id}, line %g' {LINES} | tee {id}.txt"));
        }
        let spec = format!("# Reading list\n\n{}", SENTENCE.repeat(50));
        self.run_with_input(&["start", "-", "--yes"], &spec).ok();
        self.wait();
        self.then_wait(&["verify"].into_iter().chain(ids.iter().map(String::as_str)).collect::<Vec<_>>());
        assert_eq!(self.landed().len(), FEATURES_OF_A_GOAL);
    }

    fn copy_first_goal(&self, goals: u64) {
        let mut store = Store::open(&self.home.join("crossing.db")).unwrap();
        let first = store.projects().unwrap().remove(0);
        let mut copier = Copier::new(self, &first, goals);
        let (change, mut project) = (store.change(Durability::Crash).unwrap(), first.clone());
        for goal in (2..=goals).map(GoalId) {
            let mut next = project.clone();
            copier.add(goal, &mut next);
            change.project(&project, &next).unwrap();
            next.forget_history();
            project = next;
        }
        change.commit().unwrap();
        drop(copier.import.stdin.take());
        assert!(copier.import.wait().unwrap().success());
        self.git(&["reset", "-q", "--hard"]);

        let copies = format!(
            "WITH RECURSIVE goal(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM goal WHERE n < {goals})"
        );
        let sql = format!(
            "{copies} INSERT INTO events SELECT NULL, at, project, device, event FROM goal, events WHERE n > 1;
             {copies} INSERT INTO answers SELECT device, key || n, answer FROM goal, answers WHERE n > 1;"
        );
        self.database().execute_batch(&sql).unwrap();
    }
}

struct Copier<'a> {
    first: &'a Project,
    /// The first goal's features, in plan order.
    originals: Vec<(&'a Feature, Evidence)>,
    home: PathBuf,
    key: DeviceKey,
    /// `git fast-import`, and the names that it gives.
    import: Child,
    names: BufReader<ChildStdout>,
    head: CommitId,
    /// Until it ends, it knows its own commits only by their marks.
    marks: HashMap<CommitId, u64>,
    /// Of the latest commit. They are a minute apart, and end before now.
    seconds: u64,
}

impl<'a> Copier<'a> {
    fn new(desk: &Desk, first: &'a Project, goals: u64) -> Self {
        let blobs = Blobs::new(desk.home.join("blobs"));
        let evidence = |it: &Feature| blobs.evidence(&it.delivery.as_ref().unwrap().evidence).unwrap();
        let mut git = desk.command("git");
        git.args(["fast-import", "--quiet"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut import = git.spawn().unwrap();
        Self {
            first,
            originals: first.features_of(GoalId(1)).into_iter().map(|it| (it, evidence(it))).collect(),
            home: desk.home.clone(),
            key: LocalDaemon::cli_key(&desk.home).unwrap(),
            names: BufReader::new(import.stdout.take().unwrap()),
            import,
            marks: HashMap::new(),
            head: CommitId::new(desk.git(&["rev-parse", "main"])),
            seconds: first.charged_until.0 / 1000 - goals * 2 * FEATURES_OF_A_GOAL as u64 * 60,
        }
    }

    fn add(&mut self, goal: GoalId, project: &mut Project) {
        let commits = self.commit(goal, |place| (format!("Feature g{goal}-f{place}\n"), None));
        let mut features: Vec<_> = (0..).zip(commits).map(|(place, it)| self.copy(goal, place, it)).collect();
        let merges = self.commit(goal, |place| {
            let Feature { plan, verdicts, .. } = &features[place];
            let (given, verdict) = (&verdicts[0], &verdicts[0].signed.verdict);
            let message = format!(
                "Merge \"{}\"\n\nCrossing-Feature: {}\nCrossing-Evidence: sha256:{}\nCrossing-Verified-By: {} ({})\n",
                plan.title, plan.id, verdict.evidence, given.device_name, given.device,
            );
            (message, Some(verdict.commit.clone()))
        });
        for (feature, merge) in features.iter_mut().zip(merges) {
            self.head = feature.merged_as.insert(merge).clone();
        }
        let mut copy = Goal {
            id: goal,
            title: format!("Reading list {goal}"),
            ..Goal::clone(&self.first.goals[&GoalId(1)])
        };
        copy.plannings.iter_mut().for_each(|planning| planning.job = self.job(goal, planning.job));
        project.goals.insert(goal, Arc::new(copy));
        project.features.extend(features.into_iter().map(|it| (it.id().clone(), Arc::new(it))));
        (project.last_goal, project.last_job) = (goal, JobId(goal.0 * self.first.last_job.0));
    }

    /// One commit for each place: on the head or, if it merges another, after the one before. Each rewrites its
    /// original's file, so the repository has no more files than at first.
    fn commit(
        &mut self,
        goal: GoalId,
        describe: impl Fn(usize) -> (String, Option<CommitId>),
    ) -> Vec<CommitId> {
        let (mut stream, first_mark) = (String::new(), self.marks.len() as u64 + 1);
        let name =
            |commit: &CommitId| self.marks.get(commit).map_or(commit.to_string(), |mark| format!(":{mark}"));
        for place in 0..FEATURES_OF_A_GOAL {
            let ((message, merged), text) = (describe(place), lines("", goal.0, place));
            self.seconds += 60;
            let from = if merged.is_none() || place == 0 {
                format!("from {}\n", name(&self.head))
            } else {
                String::new()
            };
            let merge = merged.map(|commit| format!("merge {}\n", name(&commit))).unwrap_or_default();
            let (mark, seconds, said, written) =
                (first_mark + place as u64, self.seconds, message.len(), text.len());
            write!(
                stream,
                "commit refs/heads/main\nmark :{mark}\ncommitter Owner <owner@example.invalid> {seconds} +0000\n\
                 data {said}\n{message}\n{from}{merge}M 644 inline g1-f{place}.txt\ndata {written}\n{text}\n\nget-mark :{mark}\n"
            )
            .unwrap();
        }
        self.import.stdin.as_mut().unwrap().write_all(stream.as_bytes()).unwrap();
        let names = (&mut self.names).lines().take(FEATURES_OF_A_GOAL);
        let commits: Vec<_> = names.map(|name| CommitId::new(name.unwrap())).collect();
        self.marks.extend(commits.iter().cloned().zip(first_mark..));
        commits
    }

    fn copy(&self, goal: GoalId, place: usize, commit: CommitId) -> Feature {
        let (original, evidence) = &self.originals[place];
        let mut evidence = Evidence { commit: commit.clone(), base: self.head.clone(), ..evidence.clone() };
        let (old, new) = (lines("-", goal.0 - 1, place), lines("+", goal.0, place));
        evidence.files[0].patch = Some(self.put(&format!("@@ -1,{LINES} +1,{LINES} @@\n{old}{new}")));
        let digest = self.put(&serde_json::to_string(&evidence).unwrap());

        let id = format!("g{goal}-f{place}");
        let mut feature = Feature { goal, commits: vec![commit.clone()], ..Feature::clone(original) };
        (feature.plan.id, feature.plan.title) = (id.as_str().into(), format!("Feature {id}"));
        let delivery = feature.delivery.as_mut().unwrap();
        (delivery.work.commit, delivery.evidence) = (commit.clone(), digest.clone());
        (delivery.work.base.commit, delivery.work.base.stack.target) = (self.head.clone(), self.head.clone());
        for attempt in &mut feature.attempts {
            attempt.commit = Some(commit.clone());
            attempt.outcome = Some(Outcome::Implemented { evidence: digest.clone() });
            attempt.jobs.iter_mut().for_each(|job| *job = self.job(goal, *job));
        }
        let mut verdict = feature.verdicts[0].signed.verdict.clone();
        (verdict.feature, verdict.commit, verdict.evidence) = (id.as_str().into(), commit, digest);
        feature.verdicts[0].signed = self.key.sign_verdict(&self.first.id, verdict);
        feature
    }

    /// The copy's job, which shares the original's trace.
    fn job(&self, goal: GoalId, original: JobId) -> JobId {
        let job = JobId((goal.0 - 1) * self.first.last_job.0 + original.0);
        let trace = |job| self.home.join(format!("projects/{}/traces/{job}.jsonl", self.first.id));
        if trace(original).exists() {
            fs::hard_link(trace(original), trace(job)).unwrap();
        }
        job
    }

    /// As `Blobs::put`, without waiting for the disk.
    fn put(&self, text: &str) -> Digest {
        let digest = Digest::of(text.as_bytes());
        let (shard, rest) = digest.as_str().split_at(2);
        let shard = self.home.join("blobs").join(shard);
        fs::create_dir_all(&shard).and_then(|()| fs::write(shard.join(rest), text)).unwrap();
        digest
    }
}

fn lines(lead: &str, goal: u64, place: usize) -> String {
    (1..=LINES).map(|line| format!("{lead}g{goal}-f{place}, line {line}\n")).collect::<Vec<_>>().concat()
}
