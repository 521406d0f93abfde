//! A feature's way from an attempt, through its evidence, to a commit or another try.

use crate::{
    Attempt, Block, CONFLICT_FIXES, Code, Delivery, Draft, Failure, Feature, FeatureId, Fix, JobId,
    JobResult, Outcome, Problem, Project, Report, Status, Timestamp, Usage, Work,
};

impl Project {
    pub(super) fn worked(&mut self, id: &FeatureId, job: JobId, result: JobResult, now: Timestamp) {
        let max_attempts = self.goal_of(&self.features[id]).config.limits.attempts;
        let feature = self.feature_mut(id);
        if feature.status.is_final() {
            return feature.end_attempt(Outcome::CutShort, now);
        }
        if feature.superseded {
            return feature.supersede(result, now);
        }
        let Some(result) = self.take_round(id, result, now) else { return };
        let feature = self.feature_mut(id);
        let is_round = feature.round().is_some();
        match result {
            JobResult::Drafted { draft } => feature.take_draft(*draft),
            JobResult::Passed { delivery, not_proved, reviews_due } => {
                let draft = feature.draft.take().expect("only a draft can pass");
                feature.pass(
                    Draft { passed: Some(*delivery), reviews_due, ..draft },
                    not_proved,
                    max_attempts,
                    now,
                );
            }
            JobResult::Failed { failure, report, work } => {
                feature.fail(failure, report, work, max_attempts, now)
            }
            JobResult::Asked { report, work } => feature.ask(report, work, now),
            JobResult::TargetRed { failure } => {
                // Nobody's fault: the work waits for a base that passes, and then goes on without an agent.
                let Draft { work, report, .. } =
                    feature.draft.take().expect("only a draft's evidence finds a red target");
                let (goal, target) = (feature.goal, work.base.stack.target.clone());
                (feature.leftover, feature.replay, feature.status) =
                    (Some(work), Some(report), Status::Pending);
                if is_round {
                    feature.leave_round(now);
                }
                if self.target.head.as_ref() == Some(&target) {
                    let message = format!(
                        "The branch \"{}\" fails on its own, at {}. {failure}",
                        self.branch,
                        target.short()
                    );
                    let problem = Problem::new(Code::Environment, message)
                        .hint("Commit a fix, and the goal goes on by itself. Or start a goal with --repair.");
                    let problem = self.target.red.get_or_insert((target, problem)).1.clone();
                    self.trouble(goal, &problem);
                }
            }
            JobResult::ReplayConflict { paths } => {
                feature.end_attempt(Outcome::CutShort, now);
                feature.replay = None;
                feature.need_fix(Fix::Conflict { with: Vec::new(), paths }, now);
            }
            JobResult::NoBase { culprits } => {
                // No agent ran, so the attempt's number is still free.
                feature.attempts.retain(|attempt| attempt.jobs.first() != Some(&job));
                feature.queue();
                self.blame(culprits, now);
            }
            _ => {
                // A draft is kept, so only its evidence is made again and no agent is paid twice.
                if feature.draft.is_none() && feature.replay.is_none() {
                    feature.end_attempt(Outcome::CutShort, now);
                }
                feature.queue();
            }
        }
    }
}

impl Feature {
    pub(crate) fn begin_attempt(&mut self, job: JobId, by: crate::Writer, now: Timestamp) {
        self.status = Status::InProgress;
        self.attempts.push(Attempt {
            number: self.attempts.len() as u32 + 1,
            by,
            jobs: vec![job],
            started_at: now,
            ended_at: None,
            usage: Usage::default(),
            report: None,
            commit: None,
            tree: None,
            outcome: None,
        });
    }

    pub(crate) fn begin_job(&mut self, job: JobId) {
        self.status = Status::InProgress;
        if let Some(attempt) = self.attempts.last_mut() {
            attempt.jobs.push(job);
        }
    }

    /// Its own change is kept as the leftover, to be put on a new base. The verdict goes with the commit.
    pub(super) fn outdate(&mut self) {
        let Some(delivery) = self.delivery.take() else { return };
        self.commits.clear();
        self.until.iter_mut().for_each(crate::Rounds::break_off);
        self.unproved = None;
        self.leftover.get_or_insert(delivery.work);
        if self.status.is_waiting() {
            self.replay = Some(delivery.report);
            self.status = Status::Pending;
        }
    }

    /// Whether its next attempt comes out of the conflict fixes, not the attempts.
    pub fn is_being_fitted(&self) -> bool {
        !matches!(self.fix, None | Some(Fix::SentBack { .. } | Fix::Replanned))
    }

    /// The attempts that it has used, and may use, for what it needs now.
    pub fn allowance(&self, max_attempts: u32) -> (u32, u32) {
        if self.is_being_fitted() {
            (self.conflict_fixes, CONFLICT_FIXES)
        } else if let Some(rounds) = self.round() {
            (rounds.used(), rounds.condition.rounds)
        } else {
            (self.tries, if self.turn.is_some() { 1 } else { max_attempts })
        }
    }

    pub(crate) fn need_fix(&mut self, fix: Fix, now: Timestamp) {
        self.status = Status::NeedsFix;
        if self.conflict_fixes >= CONFLICT_FIXES {
            self.block(Block::ConflictFixes { fix: fix.clone() }, now);
        }
        self.fix = Some(fix);
    }

    pub(crate) fn end_attempt(&mut self, outcome: Outcome, now: Timestamp) {
        let (fitted, now) = (self.is_being_fitted(), self.stamp(now));
        let Some(attempt) = self.open_attempt() else { return };
        let counts = outcome != Outcome::CutShort;
        (attempt.outcome, attempt.ended_at) = (Some(outcome), Some(now));
        *if fitted { &mut self.conflict_fixes } else { &mut self.tries } += u32::from(counts);
    }

    fn open_attempt(&mut self) -> Option<&mut Attempt> {
        self.attempts.last_mut().filter(|attempt| attempt.outcome.is_none())
    }

    pub(crate) fn note_report(&mut self, report: Option<Report>) {
        if let (Some(attempt), Some(report)) = (self.open_attempt(), report) {
            attempt.report = Some(report);
        }
    }

    pub(crate) fn queue(&mut self) {
        let failed = self.fix.is_some() || self.last_failure().is_some();
        self.status = if failed { Status::NeedsFix } else { Status::Pending };
    }

    pub(crate) fn block(&mut self, block: Block, now: Timestamp) {
        (self.status, self.block, self.blocked_at) = (Status::Blocked, Some(block), now);
    }

    fn take_draft(&mut self, draft: Draft) {
        self.replay = None;
        if let Some(attempt) = self.open_attempt() {
            (attempt.report, attempt.commit) = (Some(draft.report.clone()), Some(draft.work.commit.clone()));
        }
        self.draft = Some(draft);
    }

    fn pass(&mut self, draft: Draft, not_proved: Vec<String>, max_attempts: u32, now: Timestamp) {
        let is_not_proved =
            |it: &Attempt| matches!(it.outcome, Some(Outcome::Failed { failure: Failure::NotProved { .. } }));
        // A first delivery gets one more attempt at a real test. Later ones have been judged without it.
        let first = !draft.replayed
            && self.verdicts.is_empty()
            && self.fix.is_none()
            && !self.attempts.iter().any(is_not_proved);
        if first && !not_proved.is_empty() && self.tries + 1 < max_attempts {
            self.end_attempt(Outcome::Failed { failure: Failure::NotProved { commands: not_proved } }, now);
            self.leftover = Some(draft.work.clone());
            self.unproved = Some(draft);
            self.status = Status::NeedsFix;
        } else {
            self.review_or_deliver(draft, now);
        }
    }

    pub(crate) fn review_or_deliver(&mut self, draft: Draft, now: Timestamp) {
        self.unproved = None;
        match draft.passed {
            Some(delivery) if draft.reviews_due.is_empty() => {
                self.end_attempt(Outcome::Implemented { evidence: delivery.evidence.clone() }, now);
                self.deliver(Delivery { at: self.stamp(now), ..delivery });
            }
            _ => self.draft = Some(draft),
        }
    }

    fn deliver(&mut self, delivery: Delivery) {
        self.status = Status::Implemented;
        self.commits.push(delivery.work.commit.clone());
        self.granted.clone_from(&delivery.extra_files);
        self.delivery = Some(delivery);
        (self.leftover, self.fix) = (None, None);
        self.deliver_round();
    }

    fn fail(
        &mut self,
        failure: Failure,
        report: Option<Report>,
        work: Option<Work>,
        max_attempts: u32,
        now: Timestamp,
    ) {
        let (draft, now) = (self.draft.take(), self.stamp(now));
        let replayed = draft.as_ref().is_some_and(|draft| draft.replayed);
        let work = work.or(draft.map(|draft| draft.work));
        if replayed {
            self.leftover = work;
            return self.need_fix(Fix::ReplayFailed { failure }, now);
        }
        self.note_report(report);
        let outcome = Outcome::Failed { failure: failure.clone() };
        if let Some(attempt) = self.open_attempt() {
            attempt.tree = work.as_ref().map(|work| work.tree.clone());
            self.end_attempt(outcome, now);
        } else if let Some(attempt) =
            self.attempts.iter_mut().rfind(|it| it.commit.as_ref() == work.as_ref().map(|it| &it.commit))
        {
            // The commit that was kept when its second try failed has now failed a review.
            (attempt.outcome, attempt.ended_at) = (Some(outcome), Some(now));
        }
        if let Some(unproved) = self.unproved.take() {
            return self.review_or_deliver(unproved, now);
        }
        if failure.is_cheat() {
            // Work that was delivered before its base went away lives only in the leftover.
            let was_delivered = self.delivery.is_none() && self.fix.is_some();
            self.leftover = self.leftover.take().filter(|_| was_delivered);
        } else if work.is_some() {
            self.leftover = work;
        }
        self.status = Status::NeedsFix;
        let (used, allowed) = self.allowance(max_attempts);
        if used >= allowed {
            self.block(Block::Attempts { attempts: used, last: Some(failure) }, now);
        } else if let Some(stall) = self.stall(used) {
            self.block(Block::NoProgress { stall, last: failure }, now);
        }
    }

    fn ask(&mut self, report: Report, work: Option<Work>, now: Timestamp) {
        let question = report.summary.clone();
        self.note_report(Some(report));
        self.end_attempt(Outcome::Asked { question: question.clone() }, now);
        self.leftover = work.or(self.leftover.take());
        self.block(Block::Question { question }, now);
    }
}
