//! Workspaces: `copy`, `setup` and `cache`, on real git and in the real sandbox.

mod cargo;
mod spares;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crossing_git::workspace::{Budget, Workspace, Workspaces};
use crossing_git::{Mirror, Repository, Start};
use crossing_model::{Activity, BlobSink, Config, Digest, FeatureId, Observation};
use crossing_sandbox::Sandbox;
use tokio::sync::Notify;

use crate::harness::{Desk, binary};
use crate::sandbox::printed;

struct NoBlobs;

impl BlobSink for NoBlobs {
    fn put(&self, _: &[u8]) -> std::io::Result<Digest> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    fn get(&self, _: &Digest) -> std::io::Result<Vec<u8>> {
        Err(std::io::ErrorKind::NotFound.into())
    }
}

struct Project {
    desk: Desk,
    config: Config,
    workspaces: Workspaces,
    setups: Arc<AtomicUsize>,
    setup_began: Arc<Notify>,
}

impl Project {
    fn new(setup: &str, cache: &[&str]) -> Self {
        let desk = Desk::empty();
        desk.commit(&[("package-lock.json", "1"), ("src/main.js", "1")], "Start");
        let mut config = Config::default();
        config.workspace.setup = Some(setup.to_owned()).filter(|setup| !setup.is_empty());
        config.workspace.cache = cache.iter().map(|pattern| pattern.to_string()).collect();
        let workspaces = Self::start_daemon(&desk);
        Self { desk, config, workspaces, setups: Arc::default(), setup_began: Arc::default() }
    }

    fn start_daemon(desk: &Desk) -> Workspaces {
        let mirror = Mirror::new(desk.home.join("mirror.git"), Repository::at(&desk.repo));
        let sandbox = Sandbox::new(&desk.home, binary("crossing"));
        Workspaces::new(
            mirror,
            sandbox,
            desk.home.join("scratch"),
            desk.home.join("cache"),
            Arc::new(NoBlobs),
        )
    }

    async fn head(&self) -> Start {
        Start::at(self.workspaces.mirror().look("main", None).await.unwrap())
    }

    async fn open_at(&self, start: &Start, unmerged: &[&str]) -> Result<Workspace, Observation> {
        let unmerged: Vec<_> = unmerged.iter().copied().map(FeatureId::new).collect();
        let (setups, began) = (self.setups.clone(), self.setup_began.clone());
        let reporter = Arc::new(move |activity| {
            if matches!(activity, Activity::Step { .. }) {
                setups.fetch_add(1, Ordering::SeqCst);
                began.notify_one();
            }
        });
        self.workspaces.open(&self.config, start, &unmerged, reporter).await.unwrap()
    }

    async fn open(&self) -> Workspace {
        self.open_at(&self.head().await, &[]).await.unwrap()
    }

    /// Whether opening a workspace now runs setup.
    async fn runs_setup(&self, unmerged: &[&str]) -> bool {
        let before = self.setups();
        self.open_at(&self.head().await, unmerged).await.unwrap();
        self.setups() > before
    }

    fn setups(&self) -> usize {
        self.setups.load(Ordering::SeqCst)
    }

    fn folders(&self, under: &str) -> Vec<PathBuf> {
        fs::read_dir(self.desk.home.join(under)).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

async fn run(workspace: &Workspace, script: &str) -> String {
    printed(workspace.cell().shell(script)).await
}

#[tokio::test]
async fn parallel_jobs_share_one_setup_and_each_gets_a_real_copy() {
    let setup = r"mkdir -p src/deps/{a,b} ~/.cargo/registry && cd src/deps && touch {a,b}/{1..200} ../../stray
        printf '#!/bin/sh\necho tool\n' > tool && chmod +x tool && touch -t 200102030405 tool a && mkfifo pipe
        ln -s tool link && ln -s /etc outside && echo crate > ~/.cargo/registry/x && chmod 0 ~/.cargo/registry";
    let project = Project::new(setup, &["**/deps"]);
    let (first, second, third) = tokio::join!(project.open(), project.open(), project.open());
    assert_eq!(project.setups(), 1);

    run(&first, "echo spoiled > src/deps/tool; rm -r src/deps/a ~/.cargo").await;
    let script = "ls; cd src/deps; echo *; ls a b | grep -c '^[0-9]'; ./link; readlink link outside
        date -r tool +%Y; date -r a +%Y; cat ~/.cargo/registry/x";
    for workspace in [second, third, project.open().await] {
        let expected =
            "package-lock.json\nsrc\na b link outside tool\n400\ntool\ntool\n/etc\n2001\n2001\ncrate\n";
        assert_eq!(run(&workspace, script).await, expected);
    }
}

#[tokio::test]
async fn setup_runs_again_only_when_what_it_is_made_from_changes() {
    let mut project = Project::new("sh ./install.sh", &["deps"]);
    project.config.workspace.copy = vec![".npmrc".into()];
    project.desk.commit(&[("install.sh", "mkdir deps"), (".gitignore", ".npmrc")], "Add setup");
    assert!(project.runs_setup(&[]).await);
    let changes = [
        ("src/main.js", false),
        ("package-lock.json", true),
        ("web/package.json", true),
        ("install.sh", true),
    ];
    for (path, expected) in changes {
        project.desk.commit(&[(path, "mkdir deps # changed")], "Change");
        assert_eq!(project.runs_setup(&[]).await, expected, "{path}");
    }
    project.desk.write(".npmrc", "registry=other");
    assert!(project.runs_setup(&[]).await);
    project.config.workspace.setup = Some("sh install.sh --all".into());
    assert!(project.runs_setup(&[]).await);

    project.workspaces.emptied().await;
    project.workspaces = Project::start_daemon(&project.desk);
    assert!(!project.runs_setup(&[]).await);
}

#[tokio::test]
async fn a_result_from_unmerged_work_serves_only_that_feature_and_its_dependents() {
    let project = Project::new("mkdir deps", &["deps"]);
    let steps: [(&[&str], _); 6] =
        [(&["a"], true), (&["a"], false), (&["b", "a"], false), (&["b"], true), (&[], true), (&["c"], false)];
    for (unmerged, expected) in steps {
        assert_eq!(project.runs_setup(unmerged).await, expected, "{unmerged:?}");
    }
}

#[tokio::test]
async fn without_a_cache_setup_runs_in_each_workspace_unless_it_fills_only_the_home() {
    let cases = [("~/built", false), ("built", true), ("package-lock.json", true)];
    for (file, runs_again) in cases {
        let project = Project::new(&format!("mkdir ~/new && echo made >{file}"), &[]);
        for _ in 0..2 {
            assert_eq!(run(&project.open().await, &format!("cat {file}")).await, "made\n");
        }
        assert_eq!(project.runs_setup(&[]).await, runs_again, "{file}");
    }
}

#[tokio::test]
async fn a_failed_setup_is_observed_and_not_kept() {
    let project = Project::new("mkdir deps; echo no such package; exit 7", &["deps"]);
    for _ in 0..2 {
        let failed = project.open_at(&project.head().await, &[]).await.err().unwrap();
        assert_eq!((failed.exit, failed.tail.as_str()), (Some(7), "no such package\n"));
    }
    project.workspaces.emptied().await;
    assert_eq!((project.setups(), project.folders("cache"), project.folders("scratch")), (2, vec![], vec![]));
}

#[tokio::test]
async fn a_job_that_waits_for_a_cancelled_setup_takes_it_over() {
    let project = Project::new("if test -e hang; then sleep 999; fi; touch deps", &["deps"]);
    let quick = project.head().await;
    project.desk.commit(&[("hang", "")], "Hang");
    let hanging = project.head().await;
    let mut first = Box::pin(project.open_at(&hanging, &[]));
    tokio::select! {
        _ = &mut first => panic!("the first setup ended"),
        () = project.setup_began.notified() => {}
    }
    let (second, ()) = tokio::join!(project.open_at(&quick, &[]), async { drop(first) });
    assert_eq!(run(&second.unwrap(), "ls deps").await, "deps\n");
}

#[tokio::test]
async fn what_another_tree_built_is_older_than_the_jobs_sources() {
    let project = Project::new("cp src/main.js built", &["built"]);
    for _ in 0..2 {
        run(&project.open().await, "! test built -nt src/main.js").await;
    }
}

#[tokio::test]
async fn a_commit_cannot_steer_a_copy_or_be_overwritten_by_one() {
    let mut project = Project::new(
        "mkdir -p web/deps vendor; echo setup | tee web/deps/x vendor/{new,y}",
        &["**/deps", "vendor"],
    );
    project.desk.commit(&[("vendor/old", "old")], "Vendor");
    project.open().await;

    let target = project.desk.scripts();
    symlink(&target, project.desk.repo.join("web")).unwrap();
    fs::remove_file(project.desk.repo.join("vendor/old")).unwrap();
    project.desk.commit(&[("vendor/y", "committed\n")], "Link out");
    let start = project.head().await;
    project.desk.git(&["reset", "-q", "--hard", "HEAD^"]);
    project.desk.write("web/.env", "key");
    assert!(!project.runs_setup(&[]).await);
    let cached = project.open_at(&start, &[]).await.unwrap();
    assert_eq!(run(&cached, "cat vendor/*").await, "setup\ncommitted\n");

    project.config.workspace.setup = None;
    project.config.workspace.copy = vec!["web/.env".into()];
    project.open_at(&start, &[]).await.unwrap();
    assert_eq!(fs::read_dir(target).unwrap().count(), 0);
}

#[tokio::test]
async fn copied_and_cached_files_reach_the_job_and_never_its_tree() {
    let mut project = Project::new("mkdir deps; touch deps/x", &["deps"]);
    project.config.workspace.copy = ["**/.env*", "測試 資料", "absent"].map(String::from).into();
    project.desk.commit(&[(".env.example", "committed\n")], "Example");
    for path in [".env.test", ".env.example", "src/.env", "測試 資料/a/b", "notes.txt"] {
        project.desk.write(path, "owner's\n");
    }
    let workspace = project.open().await;
    let script =
        "cat .env.example .env.test src/.env 測試*/a/b; test ! -e notes.txt && echo edited > .env.example";
    assert_eq!(run(&workspace, script).await, "committed\nowner's\nowner's\nowner's\n");

    let (mirror, head) = (project.workspaces.mirror(), project.head().await.head);
    let tree = workspace.take_tree().await.unwrap().unwrap();
    let commit = mirror.commit(&tree, &[head], "Work").await.unwrap();
    let paths = [".env.test", "src/.env", "測試 資料/a/b", "deps/x"].map(String::from);
    assert_eq!(mirror.exists(&commit, &paths).await.unwrap(), [false; 4]);
    assert_eq!(mirror.read(&commit, ".env.example", 99).await.unwrap().unwrap(), b"edited\n");
}

#[tokio::test]
async fn the_results_used_longest_ago_leave_when_the_budget_is_spent() {
    for budget in [Budget { results: 2, bytes: u64::MAX }, Budget { results: 99, bytes: 2_500_000 }] {
        let mut project = Project::new("head -c 1000000 /dev/zero > deps", &["deps"]);
        project.workspaces = project.workspaces.with_budget(budget);
        for (feature, expected) in
            [("a", true), ("b", true), ("a", false), ("c", true), ("a", false), ("b", true)]
        {
            assert_eq!(project.runs_setup(&[feature]).await, expected, "{feature} in {budget:?}");
        }
        project.workspaces.emptied().await;
        assert_eq!(project.folders("cache").len(), 2);
    }
}

#[tokio::test]
async fn a_dropped_workspace_is_removed_with_its_processes_and_read_only_folders() {
    let project = Project::new("", &[]);
    let workspace = project.open().await;
    run(&workspace, "mkdir -p ~/go/pkg && touch ~/go/pkg/x && chmod -R a-w ~/go").await;
    let writing = workspace.cell().shell("while :; do touch $RANDOM; done").spawn().await.unwrap();
    drop((workspace, writing));
    project.workspaces.emptied().await;
    assert_eq!(project.folders("scratch"), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn what_a_killed_daemon_left_is_removed_at_the_start() {
    let project = Project::new("", &[]);
    for half_made in ["scratch/job/work", "cache/setup/made"] {
        fs::create_dir_all(project.desk.home.join(half_made)).unwrap();
    }
    Project::start_daemon(&project.desk).emptied().await;
    assert_eq!((project.folders("scratch"), project.folders("cache")), (vec![], vec![]));
}

#[tokio::test]
async fn a_virtualenv_works_in_every_copy() {
    let setup = r#"python3 -m venv --without-pip .venv
        printf '#!%s\nimport sys; print(sys.prefix)' "$PWD/.venv/bin/python" > .venv/bin/tool; chmod +x .venv/bin/tool"#;
    let mut project = Project::new(setup, &[".venv"]);
    // Without a mount namespace each job's checkout has another path, as on macOS.
    for sandbox in [Sandbox::new, Sandbox::unconfined] {
        project.workspaces.emptied().await;
        let (home, mirror) = (&project.desk.home, project.workspaces.mirror().clone());
        let cache = tempfile::tempdir_in(project.desk.folder.path()).unwrap().keep();
        let sandbox = sandbox(home, binary("crossing"));
        project.workspaces = Workspaces::new(mirror, sandbox, home.join("scratch"), cache, Arc::new(NoBlobs));
        for _ in 0..2 {
            run(&project.open().await, r#"test "$(.venv/bin/tool)" = "$PWD/.venv""#).await;
        }
    }
}
