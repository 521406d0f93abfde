//! Rules that depend on the time, which only here can be set.

use std::sync::Arc;

use crossing_model::*;

const HOUR: u64 = 3_600_000;

/// A running goal for each feature, with the target just seen.
fn project(features: &[&str], limits: Limits) -> Project {
    let config = Arc::new(Config { limits, ..Config::default() });
    let mut project = Project { config: Arc::clone(&config), ..Project::default() };
    project.target.head = Some("head".into());
    for id in features {
        project.last_goal.0 += 1;
        let goal =
            Goal { id: project.last_goal, stage: Stage::Running, config: config.clone(), ..Goal::default() };
        let plan = PlannedFeature { id: (*id).into(), ..PlannedFeature::default() };
        project
            .features
            .insert((*id).into(), Arc::new(Feature { goal: goal.id, plan, ..Feature::default() }));
        project.goals.insert(goal.id, Arc::new(goal));
    }
    project
}

/// Decides until nothing is left to record, answering looks at once. Returns when it wants to be woken.
fn settle(project: &mut Project, now: u64, room: bool) -> Option<u64> {
    loop {
        if let Some(look) = project.jobs.iter().find(|job| matches!(job.kind, JobKind::Look { .. })) {
            let result =
                JobResult::Looked { head: "head".into(), held: Default::default(), room, pulls: Vec::new() };
            record(project, Event::Ended { job: look.id, result }, Timestamp(now));
        }
        let (mut wake_at, mut settled) = (Vec::new(), true);
        for action in decide(project, Timestamp(now)) {
            match action {
                Action::Record(event) => record(project, event, Timestamp(now)),
                Action::Kill(job) => {
                    record(project, Event::Ended { job, result: JobResult::CutShort }, Timestamp(now))
                }
                Action::WakeAt(at) => {
                    wake_at.push(at.0);
                    continue;
                }
            }
            settled = false;
        }
        if settled {
            return wake_at.into_iter().min();
        }
    }
}

fn end_all(project: &mut Project, result: &JobResult, now: u64) {
    for job in project.jobs.clone() {
        record(project, Event::Ended { job: job.id, result: result.clone() }, Timestamp(now));
    }
}

fn phone() -> Device {
    let key = PublicKey::from_bytes(&[]);
    let (name, kind, paired_at) = ("phone".into(), DeviceKind::Phone, Timestamp(0));
    Device { id: "phone".into(), name, kind, key, may_verify: true, paired_at, revoked: false }
}

fn send(project: &Project, command: ProjectCommand, stops_seen: u64) -> Result<Project, Code> {
    let facts = Facts { now: project.charged_until, stops_seen, ..Facts::default() };
    apply(project, &phone(), command, &facts).map(|(project, _)| project).map_err(|problem| problem.code)
}

fn trouble(code: Code) -> JobResult {
    JobResult::Trouble { problem: Problem::new(code, "Trouble.") }
}

#[test]
fn time_asleep_counts_against_no_cap() {
    let mut project = project(&["a"], Limits { goal_seconds: 600, ..Limits::default() });
    settle(&mut project, 0, true);
    settle(&mut project, 8 * HOUR, true);
    assert_eq!((project.jobs.len(), &project.goals[&GoalId(1)].halt), (1, &None));
}

#[test]
fn a_rate_limit_holds_that_agent_back_in_every_goal_until_it_resets() {
    let mut project = project(&["a", "b"], Limits { parallel: 1, attempts: 1, ..Limits::default() });
    settle(&mut project, 0, true);
    end_all(&mut project, &JobResult::RateLimited { until: Some(Timestamp(HOUR)) }, 1);
    assert_eq!((settle(&mut project, 1, true), project.jobs.len()), (Some(HOUR), 0));

    settle(&mut project, HOUR, true);
    assert_eq!(project.jobs[0].kind.feature(), Some(&"a".into()));
}

#[test]
fn a_goal_goes_on_by_itself_when_the_disk_has_room_again() {
    let mut project = project(&["a"], Limits::default());
    settle(&mut project, 0, true);
    end_all(&mut project, &trouble(Code::DiskFull), 1);
    let soon = settle(&mut project, 1, false).unwrap();
    let later = settle(&mut project, soon, false).unwrap();
    assert!(project.jobs.is_empty());
    settle(&mut project, later, true);
    assert_eq!(project.features[&"a".into()].status, Status::InProgress);
}

/// Ends the running jobs on a full disk, which has room at the next look. Returns whether the work goes on.
fn fills_the_disk(project: &mut Project) -> bool {
    let now = project.charged_until.0;
    assert!(!project.jobs.is_empty());
    end_all(project, &trouble(Code::DiskFull), now);
    settle(project, now, false);
    settle(project, now + HOUR, true);
    !project.jobs.is_empty()
}

#[test]
fn a_goal_that_keeps_filling_the_disk_waits_for_the_owner() {
    let mut project = project(&["a", "b"], Limits::default());
    // Two jobs of one goal meet each full disk.
    Arc::make_mut(project.features.get_mut(&"b".into()).unwrap()).goal = GoalId(1);
    project.goals.remove(&GoalId(2));
    settle(&mut project, 0, true);
    assert_eq!(project.jobs.len(), 2);
    assert_eq!([(); 3].map(|()| fills_the_disk(&mut project)), [true, true, false]);

    let mut project = send(&project, ProjectCommand::Resume { goal: None }, 0).unwrap();
    settle(&mut project, 3 * HOUR, true);
    assert_eq!([(); 2].map(|()| fills_the_disk(&mut project)), [true, true]);
    end_all(&mut project, &JobResult::NoBase { culprits: Vec::new() }, 5 * HOUR);
    settle(&mut project, 5 * HOUR, true);
    assert_eq!([(); 3].map(|()| fills_the_disk(&mut project)), [true, true, false]);
}

#[test]
fn a_check_of_the_target_that_keeps_filling_the_disk_waits_for_the_owner() {
    let mut project = project(&["a"], Limits::default());
    Arc::make_mut(project.goals.get_mut(&GoalId(1)).unwrap()).stage = Stage::Checking;
    settle(&mut project, 0, true);
    assert_eq!([(); 3].map(|()| fills_the_disk(&mut project)), [true, true, false]);
    assert!(project.goals[&GoalId(1)].stage.is_stuck());
}

#[test]
fn a_merge_whose_checks_keep_filling_the_disk_waits_for_the_owner() {
    let mut project = project(&["a"], Limits::default());
    let feature = Arc::make_mut(project.features.get_mut(&"a".into()).unwrap());
    let base = Base { commit: "head".into(), stack: Stack { target: "head".into(), features: Vec::new() } };
    feature.status = Status::Verified;
    feature.delivery = Some(Delivery {
        work: Work { base, commit: "a".into(), tree: "tree".into() },
        report: serde_json::from_str(r#"{"status": "implemented", "summary": ""}"#).unwrap(),
        evidence: Digest::of(b""),
        cover: None,
        extra_files: Vec::new(),
        measured: None,
        at: Timestamp(0),
    });
    settle(&mut project, 0, true);
    assert!(matches!(project.jobs[..], [Job { kind: JobKind::Merge { .. }, .. }]));
    assert_eq!([(); 3].map(|()| fills_the_disk(&mut project)), [true, true, false]);

    let mut project = send(&project, ProjectCommand::Resume { goal: None }, 0).unwrap();
    settle(&mut project, 9 * HOUR, true);
    assert!(matches!(project.jobs[..], [Job { kind: JobKind::Merge { .. }, .. }]));
}

#[test]
fn a_build_goes_on_when_the_disk_has_room_again_and_fails_if_it_keeps_filling_it() {
    let mut project = project(&[], Limits::default());
    let step = serde_json::from_value(serde_json::json!({ "name": "web", "kind": "web" })).unwrap();
    project.config = Arc::new(Config { builds: vec![step], ..Config::default() });
    let mut project = send(&project, ProjectCommand::Build { name: None }, 0).unwrap();
    let wait_for_room = |project: &mut Project, now| {
        end_all(project, &trouble(Code::DiskFull), now);
        let soon = settle(project, now, false).unwrap();
        let later = settle(project, soon, false).unwrap();
        assert!(project.jobs.is_empty() && !project.builds[&BuildId(1)].has_ended());
        settle(project, later, true);
        later
    };
    settle(&mut project, 0, true);
    let now = wait_for_room(&mut project, 0);
    let candidate = Candidate { commit: "head".into(), tree: "tree".into(), features: Vec::new() };
    end_all(&mut project, &JobResult::CandidateChecked { candidate, culprits: Vec::new() }, now);
    settle(&mut project, now, true);
    let now = wait_for_room(&mut project, now);
    assert_eq!(project.jobs[0].kind, JobKind::Build { build: BuildId(1) });

    end_all(&mut project, &trouble(Code::DiskFull), now);
    assert_eq!(settle(&mut project, now, true), None);
    assert!(project.builds[&BuildId(1)].failure().is_some());
}

#[test]
fn a_new_login_lets_every_goal_go_on_but_one_that_was_stopped() {
    let mut project = project(&["a", "b", "c"], Limits::default());
    settle(&mut project, 0, true);
    end_all(&mut project, &trouble(Code::Login), 1);
    assert_eq!(settle(&mut project, 1, true), None);
    let project = send(&project, ProjectCommand::Stop { goal: Some(GoalId(3)) }, 0).unwrap();
    let mut project = send(&project, ProjectCommand::LoggedIn, 1).unwrap();
    settle(&mut project, 2, true);
    assert_eq!(
        project.jobs.iter().filter_map(|job| job.kind.feature()).collect::<Vec<_>>(),
        [&"a".into(), &"b".into()]
    );
}

#[test]
fn daily_tokens_count_over_all_goals_for_a_day() {
    let halts_after = |hours: u64| {
        let mut project = project(&["a", "b"], Limits { daily_tokens: Some(100), ..Limits::default() });
        settle(&mut project, 0, true);
        for (job, now) in project.jobs.clone().iter().zip([0, hours * HOUR]) {
            record(
                &mut project,
                Event::Spent { job: job.id, usage: Usage { tokens: 60, ..Usage::default() } },
                Timestamp(now),
            );
        }
        settle(&mut project, hours * HOUR, true);
        project.goals.values().map(|goal| goal.halt.clone()).collect::<Vec<_>>()
    };
    assert_eq!(halts_after(23), vec![Some(Halt::Braked { brake: Brake::DailyTokens }); 2]);
    assert_eq!(halts_after(25), [None, None]);
}

#[test]
fn a_resume_that_had_not_seen_the_latest_stop_is_refused() {
    let stopped = send(&project(&["a"], Limits::default()), ProjectCommand::Stop { goal: None }, 0).unwrap();
    assert_eq!(send(&stopped, ProjectCommand::Resume { goal: None }, 0).err(), Some(Code::StopNotSeen));
    assert_eq!(
        send(&stopped, ProjectCommand::Resume { goal: None }, 1).unwrap().goals[&GoalId(1)].halt,
        None
    );
}

/// `a` is verified and its landing waits. `b` is built on it.
fn with_held_landing() -> Project {
    let mut project = project(&["a", "b"], Limits::default());
    let pin = Pin { feature: "a".into(), commit: "a".into() };
    for (id, status, features) in
        [("a", Status::Verified, vec![]), ("b", Status::Implemented, vec![pin.clone()])]
    {
        let feature = Arc::make_mut(project.features.get_mut(&id.into()).unwrap());
        let base = Base { stack: Stack { target: "head".into(), features }, ..Base::default() };
        let (work, evidence) = (Work { base, commit: id.into(), ..Work::default() }, Digest::default());
        let verdict = Verdict {
            feature: id.into(),
            commit: id.into(),
            evidence: evidence.clone(),
            decision: Decision::Verified,
            note: String::new(),
            pictures: Vec::new(),
        };
        let signed = SignedVerdict { verdict, signature: Signature::from_bytes(&[]) };
        feature.verdicts.push(GivenVerdict {
            build: None,
            signed,
            device: "phone".into(),
            device_name: String::new(),
            at: Timestamp(0),
        });
        let report = Report::parse(r#"{"status": "implemented"}"#).unwrap();
        feature.delivery = Some(Delivery {
            work,
            report,
            evidence,
            cover: None,
            measured: None,
            extra_files: Vec::new(),
            at: Timestamp(0),
        });
        (feature.status, feature.commits) = (status, vec![id.into()]);
    }
    let hold = Hold::FilesInTheWay { paths: Vec::new(), worktree: String::new() };
    project.held = Some(Held { hold, stack: Stack::default(), retry_at: None });
    project.landing =
        Some(Landing { from: "head".into(), to: "merge".into(), features: vec![(pin, "merge".into())] });
    project
}

fn lands(project: &Project) -> bool {
    let is_landing =
        |action: &Action| matches!(action, Action::Record(Event::Started { job: JobKind::Land { .. } }));
    decide(project, Timestamp(1)).iter().any(is_landing)
}

#[test]
fn a_feature_that_is_dropped_while_its_landing_waits_does_not_land() {
    let project = with_held_landing();
    assert!(lands(&project));
    assert!(!lands(&send(&project, ProjectCommand::Drop { feature: "a".into() }, 0).unwrap()));
}

#[test]
fn what_a_revoked_device_verified_needs_a_verdict_again() {
    let mut project = with_held_landing();
    record(&mut project, Event::Revoked { device: "another".into() }, Timestamp(0));
    assert!(lands(&project));
    record(&mut project, Event::Revoked { device: "phone".into() }, Timestamp(0));
    assert_eq!((project.features[&"a".into()].status, lands(&project)), (Status::Implemented, false));
}

#[test]
fn a_device_that_is_revoked_during_a_landing_loses_its_verdict_unless_that_lands() {
    let revoked = [Device { revoked: true, ..phone() }];
    let held = JobResult::Held { hold: with_held_landing().held.unwrap().hold };
    for (result, status) in [
        (held, Status::Implemented),
        (JobResult::TargetMoved, Status::Implemented),
        (JobResult::Landed, Status::Merged),
    ] {
        let mut project = with_held_landing();
        let landing = project.landing.clone().unwrap();
        record(&mut project, Event::Started { job: JobKind::Land { landing } }, Timestamp(0));
        assert_eq!(project.revocations(&revoked), []);
        end_all(&mut project, &result, 0);
        assert_eq!(project.revocations(&[phone()]), []);
        for event in project.revocations(&revoked) {
            record(&mut project, event, Timestamp(0));
        }
        assert_eq!(project.features[&"a".into()].status, status);
    }
}
