//! Commands on features, the verdict among them.

use super::goal::MAX_PICTURES;
use super::{Facts, MAX_TEXT_BYTES, check_text};
use crate::{
    Answer, Block, Code, Decision, Device, EarlierVerdict, Failure, Feature, FeatureId, Fix, GivenVerdict,
    GoalId, Halt, Outcome, Pin, Problem, Project, SignedVerdict, Status, Timestamp, Verdict,
};

impl Feature {
    pub fn can_verify(&self) -> bool {
        self.status == Status::Implemented
    }

    /// The owner may think again about a verified feature for as long as its merge waits.
    pub fn can_send_back(&self) -> bool {
        self.status.is_waiting()
    }

    /// Those of the owner's latest send-back, named as the prompts know them.
    pub fn pictures_of_note(&self) -> Vec<crate::Picture> {
        let mut verdicts = self.verdicts.iter().map(|given| &given.signed.verdict);
        let pictures =
            verdicts.rfind(|it| it.decision == Decision::SentBack).map_or(&[][..], |it| &it.pictures);
        pictures
            .iter()
            .map(|it| crate::Picture { name: format!("note: {}", it.name), ..it.clone() })
            .collect()
    }

    pub fn can_answer(&self) -> bool {
        self.status == Status::Blocked
    }

    /// The owner has had a say, so its attempts are counted afresh.
    fn recount(&mut self) {
        (self.tries, self.conflict_fixes) = (0, 0);
    }

    pub(crate) fn unblock(&mut self) {
        self.raises +=
            u32::from(matches!(self.last_failure(), Some(Failure::TimedOut { .. } | Failure::Silent { .. })));
        self.recount();
        (self.status, self.block, self.hand) = (Status::Pending, None, None);
    }
}

impl Project {
    pub fn can_retry(&self, feature: &Feature) -> bool {
        feature.status == Status::Blocked
            || feature.status == Status::Verified && self.held.is_some()
            || self.stuck_pull_request(feature).is_some()
    }

    pub(super) fn judge(
        &mut self,
        caller: &Device,
        verdicts: Vec<SignedVerdict>,
        facts: &Facts,
    ) -> Result<Vec<GoalId>, Problem> {
        // A connector has no such right, and its scope lets it only send back.
        if !caller.kind.is_connector() || verdicts.iter().any(|it| it.verdict.decision == Decision::Verified)
        {
            caller.check_may_verify()?;
        }
        let mut goals = Vec::new();
        for signed in verdicts {
            self.check_verdict(caller, &signed, facts)
                .map_err(|problem| forestalled(problem, caller, &signed.verdict, facts))?;
            let pin = Pin { feature: signed.verdict.feature.clone(), commit: signed.verdict.commit.clone() };
            self.answer_feedback(&signed.verdict.note);
            let build = self.take_tried_build(&pin);
            let stops = self.stops;
            let feature = self.feature_mut(&signed.verdict.feature);
            feature.recount();
            feature.stops_at_verdict = stops;
            match signed.verdict.decision {
                Decision::Verified => feature.status = Status::Verified,
                Decision::SentBack => {
                    feature.status = Status::NeedsFix;
                    feature.fix = Some(Fix::SentBack { note: signed.verdict.note.clone() });
                }
            }
            let (device, device_name) = (caller.id.clone(), caller.name.clone());
            let at = feature.stamp(facts.now);
            feature.verdicts.push(GivenVerdict { signed, device, device_name, at, build });
            goals.push(feature.goal);
        }
        goals.sort();
        goals.dedup();
        Ok(goals)
    }

    fn check_verdict(&self, caller: &Device, signed: &SignedVerdict, facts: &Facts) -> Result<(), Problem> {
        let Verdict { feature: id, commit, evidence, decision, note, pictures } = &signed.verdict;
        if !caller.key.signed(signed.verdict.statement(&self.id).as_bytes(), &signed.signature) {
            return Err(Problem::new(
                Code::BadSignature,
                format!("The verdict on \"{id}\" is not signed by this device."),
            ));
        }
        let (verb, allowed): (_, fn(&Feature) -> bool) = match decision {
            Decision::Verified => ("verify", Feature::can_verify),
            Decision::SentBack => ("send back", Feature::can_send_back),
        };
        let feature = self.feature_for(id, verb, allowed, facts)?;
        if let Some(now) =
            feature.delivery.as_ref().filter(|it| it.work.commit != *commit || it.evidence != *evidence)
        {
            let change = if now.work.commit == *commit {
                "its evidence is not the one that you saw".to_owned()
            } else {
                format!("it has moved on to {}", now.work.commit.short())
            };
            let message =
                format!("Cannot {verb} \"{id}\" at {}: {change}.\nNo verdict was recorded.", commit.short());
            return Err(Problem::new(Code::MovedOn, message)
                .hint(format!("Run `crossing show {id}` to see what changed.")));
        }
        if *decision == Decision::SentBack || !note.is_empty() {
            check_text(note, "reason", MAX_TEXT_BYTES)?;
        }
        if pictures.len() > MAX_PICTURES {
            let message =
                format!("The note has {} pictures, and the limit is {MAX_PICTURES}.", pictures.len());
            return Err(Problem::new(Code::TooLarge, message).hint("Send the ones that matter most."));
        }
        self.check_not_landing(id)
    }

    pub(super) fn answer(&mut self, id: &FeatureId, text: String, facts: &Facts) -> Result<GoalId, Problem> {
        self.feature_for(id, "answer", Feature::can_answer, facts)?;
        check_text(&text, "answer", MAX_TEXT_BYTES)?;
        let feature = self.feature_mut(id);
        let question = match &feature.block {
            Some(Block::Question { question }) => Some(question.clone()),
            _ => None,
        };
        feature.answers.push(Answer { question, text, at: feature.stamp(facts.now) });
        feature.unblock();
        Ok(feature.goal)
    }

    pub(super) fn retry(&mut self, id: &FeatureId, facts: &Facts) -> Result<GoalId, Problem> {
        let feature = self.feature_for(id, "retry", |feature| self.can_retry(feature), facts)?;
        let (goal, blocked) = (feature.goal, feature.status == Status::Blocked);
        self.restart(goal, facts)?.halt.take_if(|halt| matches!(halt, Halt::Trouble { .. }));
        if blocked {
            self.feature_mut(id).unblock();
        } else if !self.replace_pull_request(id) {
            self.check_not_landing(id)?;
            (self.landing, self.held) = (None, None);
        }
        Ok(goal)
    }

    pub(super) fn drop_feature(&mut self, id: &FeatureId, facts: &Facts) -> Result<GoalId, Problem> {
        let goal = self.feature_for(id, "drop", |feature| !feature.status.is_final(), facts)?.goal;
        self.give_up(id, facts.now)?;
        Ok(goal)
    }

    /// Its dependents take over its dependencies, so that the order of the rest stays as it was.
    pub(crate) fn give_up(&mut self, id: &FeatureId, now: Timestamp) -> Result<(), Problem> {
        self.check_not_landing(id)?;
        let feature = self.feature_mut(id);
        feature.end_attempt(Outcome::CutShort, now);
        (feature.status, feature.block, feature.fix, feature.draft) = (Status::Dropped, None, None, None);
        feature.hand = None;
        let (goal, inherited) = (feature.goal, feature.dependencies.clone());
        self.goal_mut(goal).version += 1;
        let dependents =
            self.features.values().filter(|it| !it.status.is_final() && it.dependencies.contains(id));
        for dependent in dependents.map(|it| it.id().clone()).collect::<Vec<_>>() {
            let dependent = self.feature_mut(&dependent);
            dependent.dependencies.retain(|dependency| dependency != id);
            dependent.depend_on(inherited.iter().cloned());
        }
        Ok(())
    }

    pub(crate) fn check_not_landing(&self, id: &FeatureId) -> Result<(), Problem> {
        if self.is_landing(id) {
            return Err(
                Problem::new(Code::Busy, format!("\"{id}\" is being merged.")).hint("Try again in a moment.")
            );
        }
        Ok(())
    }

    pub(crate) fn feature_for(
        &self,
        id: &FeatureId,
        verb: &str,
        allowed: impl Fn(&Feature) -> bool,
        facts: &Facts,
    ) -> Result<&Feature, Problem> {
        let status = match (self.features.get(id), facts.existing.get(id)) {
            (Some(feature), _) if allowed(feature) => return Ok(feature),
            (Some(feature), _) => feature.status,
            (None, Some(status)) => *status,
            (None, None) => return Err(self.no_such_feature(id)),
        };
        Err(Problem::new(Code::WrongState, format!("Cannot {verb} \"{id}\": it is {status}."))
            .hint(format!("Run `crossing show {id}` to see where it stands.")))
    }

    pub fn no_such_feature(&self, id: &FeatureId) -> Problem {
        let likeness = |other: &FeatureId| strsim::jaro_winkler(&id.as_str().to_lowercase(), other.as_str());
        let nearest = self
            .features
            .keys()
            .filter(|it| likeness(it) > 0.8)
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        Problem::new(Code::NotFound, format!("There is no feature \"{id}\" in {}.", self.name)).hint(
            match nearest {
                Some(nearest) => format!("Did you mean \"{nearest}\"?"),
                None => "`crossing status --all` lists the features.".to_owned(),
            },
        )
    }
}

/// Names the other device, if its verdict on the same commit is why this one no longer applies.
fn forestalled(mut problem: Problem, caller: &Device, late: &Verdict, facts: &Facts) -> Problem {
    let last = facts.verdicts.iter().rfind(|given| {
        given.signed.verdict.feature == late.feature && given.signed.verdict.commit == late.commit
    });
    if matches!(problem.code, Code::WrongState | Code::MovedOn)
        && let Some(GivenVerdict { signed, device_name, at, .. }) = last.filter(|it| it.device != caller.id)
    {
        let Verdict { feature, decision, .. } = signed.verdict.clone();
        let did = match decision {
            Decision::Verified => "verified it",
            Decision::SentBack => "sent it back",
        };
        problem.message += &format!("\nThe device \"{device_name}\" has already {did}.");
        problem.earlier =
            Some(EarlierVerdict { feature, decision, device_name: device_name.clone(), at: *at }.into());
    }
    problem
}
