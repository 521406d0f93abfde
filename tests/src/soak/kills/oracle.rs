//! What must hold after any kills. Each check returns the faults that it finds.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use crossing_model::{Decision, FeatureId, GoalId, Spec, Stage, Verdict};
use crossing_protocol::{CardView, GoalView, ProjectView, ViewKey};
use serde_json::json;

use super::owner::{Doings, Owner};
use crate::harness::{Desk, PATIENCE, eventually, feature};
use crate::link::{block_on, desktop};

/// What the owner was told is stored.
#[derive(Clone, Default)]
pub struct Acknowledged {
    pub specs: Vec<(GoalId, Spec)>,
    pub verdicts: BTreeMap<FeatureId, Vec<Verdict>>,
    /// On the target branch, after its first.
    pub own_commits: Vec<String>,
}

/// An empty desk whose daemon has a folder of its own for temporary files.
pub fn desk() -> Desk {
    let mut desk = Desk::empty();
    let temporary = desk.home.with_file_name("tmp");
    fs::create_dir(&temporary).unwrap();
    desk.env.push(("TMPDIR".into(), temporary.display().to_string()));
    desk.write("README.md", "# A project\n");
    desk.write(".gitignore", "*.log\n");
    desk
}

/// The owner's unsaved work: staged, unstaged, untracked and ignored.
pub struct Dirty {
    files: Vec<(&'static str, Option<(String, SystemTime)>)>,
    in_git: String,
}

impl Dirty {
    pub fn make(desk: &Desk) -> Self {
        desk.write("README.md", "Staged.\n");
        desk.git(&["add", "README.md"]);
        let files = ["README.md", "untracked.md", "ignored.log"].map(|path| {
            desk.write(path, "Unsaved.\n");
            (path, Self::file(desk, path))
        });
        Self { files: files.into(), in_git: Self::in_git(desk) }
    }

    pub fn touched_files(&self, desk: &Desk) -> Vec<String> {
        let touched = self.files.iter().filter(|(path, was)| Self::file(desk, path) != *was);
        touched.map(|(path, _)| format!("{path} was touched")).collect()
    }

    pub fn faults(&self, desk: &Desk) -> Vec<String> {
        let now = Some(Self::in_git(desk)).filter(|now| *now != self.in_git);
        self.touched_files(desk)
            .into_iter()
            .chain(now.map(|now| format!("the status is now {now}")))
            .collect()
    }

    fn file(desk: &Desk, path: &str) -> Option<(String, SystemTime)> {
        desk.read(path).zip(fs::metadata(desk.repo.join(path)).and_then(|it| it.modified()).ok())
    }

    fn in_git(desk: &Desk) -> String {
        desk.git(&["--no-optional-locks", "status", "--porcelain", "--ignored"])
            + &desk.git(&["diff", "--cached"])
    }
}

/// Ends the daemon, and returns every card.
#[track_caller]
pub fn assert_sound(desk: &Desk, acknowledged: &Acknowledged, dirty: &Dirty) -> Vec<CardView> {
    let (cards, mut faults) = record(desk, acknowledged);
    faults.extend(branch(desk, acknowledged, &cards));
    faults.extend(dirty.faults(desk));
    faults.extend(remains(desk));
    assert_eq!(faults, [""; 0]);
    cards
}

/// The daemon holds what it acknowledged and nothing else, and every goal has ended.
fn record(desk: &Desk, acknowledged: &Acknowledged) -> (Vec<CardView>, Vec<String>) {
    let cli = block_on(crossing_client::Connection::local(&desk.home)).unwrap();
    let id = desktop(&cli).projects.remove(0).id;
    let project: ProjectView = block_on(cli.view_of(&ViewKey::Project(id.clone()))).unwrap();
    let (mut cards, mut faults, mut specs) = (Vec::new(), Vec::new(), Vec::new());
    for goal in (1..=project.goals.last().map_or(0, |last| last.id.0)).map(GoalId) {
        let view: GoalView = block_on(cli.view_of(&ViewKey::Goal(id.clone(), goal))).unwrap();
        faults.extend((view.goal.stage != Stage::Closed).then(|| format!("goal {goal} has not ended")));
        specs.push((goal, Spec::clone(&view.spec)));
        for feature in view.features {
            let key = ViewKey::Card(id.clone(), feature.plan.id);
            cards.push(block_on(cli.view_of::<CardView>(&key)).unwrap());
        }
    }
    faults.extend((specs != acknowledged.specs).then(|| format!("the specs are {specs:?}")));
    let of_card = |card: &CardView| {
        (card.feature.plan.id.clone(), card.verdicts.iter().map(|it| it.signed.verdict.clone()).collect())
    };
    let verdicts: BTreeMap<_, Vec<_>> =
        cards.iter().filter(|it| !it.verdicts.is_empty()).map(of_card).collect();
    faults.extend((verdicts != acknowledged.verdicts).then(|| format!("the verdicts are {verdicts:?}")));
    (cards, faults)
}

/// The branch has only ever gained the owner's commits, and each verified commit once, after its dependencies.
fn branch(desk: &Desk, acknowledged: &Acknowledged, cards: &[CardView]) -> Vec<String> {
    let format = "--format=%H %P %(trailers:key=Crossing-Feature,valueonly,separator=%x20)";
    let log = desk.git(&["log", "--first-parent", "--reverse", format, "main"]);
    let (mut landed, mut faults) = (Vec::new(), Vec::new());
    for line in log.lines().skip(1) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [commit, _] if acknowledged.own_commits.iter().any(|own| own == commit) => {}
            [_, _, merged, id] => {
                let id = FeatureId::from(id);
                let last = acknowledged.verdicts.get(&id).and_then(|verdicts| verdicts.last());
                if !last.is_some_and(|it| it.decision == Decision::Verified && it.commit.as_str() == merged) {
                    faults.push(format!("{id} was merged unverified"));
                }
                faults.extend(landed.contains(&id).then(|| format!("{id} was merged twice")));
                let card = cards.iter().filter(|card| card.feature.plan.id == id);
                let early =
                    card.flat_map(|it| &it.feature.plan.dependencies).filter(|it| !landed.contains(it));
                faults.extend(early.map(|dependency| format!("{id} was merged before {dependency}")));
                landed.push(id);
            }
            _ => faults.push(format!("nobody asked for the commit {line}")),
        }
    }
    let missing = acknowledged.verdicts.keys().filter(|id| !landed.contains(id));
    faults.extend(missing.map(|id| format!("{id} is not on the branch")));
    let reflog = desk.git(&["reflog", "--format=%H", "main"]);
    faults
        .extend(reflog.lines().filter(|it| !log.contains(it)).map(|it| format!("the branch has lost {it}")));
    faults
}

/// Ends the daemon. Nothing is damaged, and nothing is left over.
pub fn remains(desk: &Desk) -> Vec<String> {
    let audit = desk.run(&["audit"]);
    let mut faults = Vec::from_iter((audit.exit != 0).then(|| format!("the audit says {audit:?}")));
    let builds: Vec<_> = desk.builds().iter().map(|build| build["id"].to_string()).collect();
    desk.ok(&["shutdown"]);
    // What a killed daemon left running ends by itself.
    let deadline = Instant::now() + PATIENCE / 2;
    let stray = eventually("a look", || {
        Some(processes(desk)).filter(|it| it.is_empty() || Instant::now() > deadline)
    });
    faults.extend(stray.iter().map(|process| format!("{process} is still running")));

    let project = fs::read_dir(desk.home.join("projects")).unwrap().next().unwrap().unwrap().path();
    let (own, mirror) = (desk.repo.join(".git"), project.join("mirror.git"));
    for git_dir in [&own, &mirror] {
        let fsck =
            desk.try_git(&["--git-dir", git_dir.to_str().unwrap(), "fsck", "--strict", "--no-dangling"]);
        faults.extend((fsck.exit != 0).then(|| format!("fsck of {} says {fsck:?}", git_dir.display())));
    }
    let refs = desk.git(&["for-each-ref", "--format=%(refname)"]);
    let is_kept = |name: &&str| {
        *name == "refs/heads/main" || builds.iter().any(|id| *name == format!("refs/crossing/builds/{id}"))
    };
    faults.extend(refs.lines().filter(|name| !is_kept(name)).map(|name| format!("{name} is left")));

    let emptied =
        [project.join("workspaces"), desk.home.join("sandbox/kit/scratch"), desk.home.with_file_name("tmp")];
    let is_stray = |path: &PathBuf| {
        let (folder, name) = (path.parent().unwrap(), path.file_name().unwrap().to_str().unwrap());
        let in_git = path.starts_with(&own) || path.starts_with(&mirror);
        name.starts_with(".tmp")
            || emptied.iter().any(|it| it == folder)
            || in_git && (name.ends_with(".lock") || name.starts_with("crossing-") || name == "landing")
            // Those of a git that was killed in the owner's repository cannot be told from a living one's.
            || path.starts_with(&mirror) && name.starts_with("tmp_")
            || folder == project.join("builds") && !builds.iter().any(|id| id == name)
    };
    let stray = paths_under(desk.home.parent().unwrap()).into_iter().filter(is_stray);
    faults.extend(stray.map(|path| format!("{} is left", path.display())));
    let log = fs::read_to_string(desk.log()).unwrap();
    let alarms = log.lines().filter(|line| line.contains("ERROR") || line.contains("panicked"));
    faults.into_iter().chain(alarms.map(|line| format!("the log says {line}"))).collect()
}

/// Those that name a path of the desk, as each job's sandbox does, or that work in one, as git does.
fn processes(desk: &Desk) -> Vec<String> {
    let root = desk.home.parent().unwrap();
    let of_the_desk = |process: PathBuf| {
        let command = String::from_utf8_lossy(&fs::read(process.join("cmdline")).ok()?).replace('\0', " ");
        let works_here = fs::read_link(process.join("cwd")).is_ok_and(|folder| folder.starts_with(root));
        (works_here || command.contains(root.to_str().unwrap())).then_some(command)
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| of_the_desk(entry.path())).collect()
}

fn paths_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.flat_map(|entry| paths_under(&entry.path()).into_iter().chain([entry.path()])).collect()
}

#[test]
fn each_check_finds_the_fault_that_it_is_for() {
    let (mut desk, doings) = (desk(), Doings::default());
    desk.configure("");
    desk.commit(&[("check.sh", "true")], "Start");
    let dirty = Dirty::make(&desk);
    desk.serve();
    desk.ok(&["init"]);
    desk.run_one();
    let mut owner = Owner::new(&desk, &doings);
    let finds = |faults: &[String], wanted: &[&str]| {
        for wanted in wanted {
            assert!(faults.iter().any(|fault| fault.contains(wanted)), "no \"{wanted}\" in {faults:#?}");
        }
    };
    finds(&record(&desk, &owner.acknowledged).1, &["has not ended", "the specs are"]);
    owner.judge(&["a".into()], Decision::Verified);
    owner.until_it_rests(GoalId(1));
    let (mut cards, faults) = record(&desk, &Acknowledged::default());
    finds(&faults, &["the verdicts are"]);
    assert_eq!(branch(&desk, &owner.acknowledged, &cards), [""; 0]);
    finds(&branch(&desk, &Acknowledged::default(), &cards), &["a was merged unverified"]);

    let message = "Again\n\nCrossing-Feature: a";
    let again = desk.git(&["commit-tree", "main^{tree}", "-p", "main", "-p", "main^2", "-m", message]);
    desk.git(&["update-ref", "refs/heads/main", &again]);
    cards[0].feature.plan = serde_json::from_value(feature("a", json!({"dependencies": ["b"]}))).unwrap();
    finds(&branch(&desk, &owner.acknowledged, &cards), &["a was merged twice", "a was merged before b"]);
    desk.git(&["reset", "-q", "--soft", "main~2"]);
    desk.commit(&[("README.md", "Another's.\n")], "Unasked");
    finds(&branch(&desk, &owner.acknowledged, &cards), &["not on the branch", "has lost", "nobody asked"]);
    finds(&dirty.faults(&desk), &["README.md was touched", "the status is now"]);

    let mut stray = desk.command("sleep").arg("600").spawn().unwrap();
    eventually("the stray", || processes(&desk).iter().any(|it| it == "sleep 600 ").then_some(()));
    stray.kill().and_then(|()| stray.wait()).unwrap();
    desk.git(&["update-ref", "refs/crossing/features/a", "main"]);
    let blob = desk.git(&["rev-parse", "main:check.sh"]);
    fs::remove_file(desk.repo.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    fs::remove_dir_all(desk.home.join("blobs")).unwrap();
    ["../tmp/scratch", "../state/.tmp1", ".git/index.lock"].iter().for_each(|path| desk.write(path, ""));
    finds(&remains(&desk), &["audit", "fsck", "features/a", "tmp/scratch", ".tmp1", "index.lock"]);
}
