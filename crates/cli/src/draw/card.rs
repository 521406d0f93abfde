//! One feature's card: what the daemon observed first, then what the agent says.

use crossing_model::{
    Change, Claim, Decision, Evidence, FileChange, FileKind, NotRun, Review, ReviewResult, ScenarioResult,
    Screenshot, Weakening, list,
};
use crossing_protocol::CardView;

use super::{
    UNCONFINED, board, count, dotted, ending, pass_mark, quote, scenario, spending, status_mark, trace,
};
use crate::terminal::{Line, Page, Tone, align, line};

pub fn card(page: &mut Page, card: &CardView) {
    head(page, card);
    super::until::unplanned(page, &card.feature);
    match &card.evidence {
        Some(evidence) => {
            since(page, evidence);
            checks(page, evidence);
            doubts(page, evidence);
            scenarios(page, evidence);
            screenshots(page, &evidence.screenshots);
            files(page, evidence);
            reviews(page, &evidence.reviews);
        }
        None if card.feature.listed.is_some() && card.feature.plan.test_scenarios.is_empty() => {
            super::checklist::item(page, &card.feature);
        }
        None if card.feature.plan.test_scenarios.is_empty() => {}
        None => {
            page.heading("Scenarios, with no evidence yet");
            card.feature.plan.test_scenarios.iter().for_each(|each| scenario(page, line().to(2), each));
        }
    }
    hearsay(page, card);
    history(page, card);
}

fn head(page: &mut Page, card: &CardView) {
    let feature = &card.feature;
    let (tone, mark) = status_mark(feature.status);
    page.prose(line().with(Tone::Accent, &feature.plan.id).plain("  "), Tone::Strong, &feature.plan.title);
    let at = feature.commit.as_ref().map(|commit| format!(" at {}", commit.short())).unwrap_or_default();
    let facts = (feature.running.as_ref().map(board::phase).into_iter())
        .chain(card.merged_as.as_ref().map(|commit| format!("landed in {}", commit.short())))
        .chain([format!("goal {}", feature.goal), count(feature.attempts.into(), "attempt")])
        .chain(spending(feature.usage));
    page.push(
        line().with(tone, format!("{mark} {}", feature.status)).plain(at).faint(" · ").faint(dotted(facts)),
    );
    if let Some(reason) = &feature.reason {
        page.prose(line(), Tone::Warn, reason);
    }
    super::pull_request::on_card(page, card);
    if !feature.plan.dependencies.is_empty() {
        page.prose(line().faint("Builds on "), Tone::Plain, list(&feature.plan.dependencies));
    }
    super::builds::on_card(page, &card.builds);
    if !card.verdicts.is_empty() || !card.answers.is_empty() {
        page.heading("You said");
    }
    for answer in &card.answers {
        if let Some(question) = &answer.question {
            page.prose(line().to(2), Tone::Faint, question);
        }
        page.prose(line().to(2).faint("Answer: "), Tone::Plain, &answer.text);
    }
    for given in &card.verdicts {
        let verdict = &given.signed.verdict;
        let (decision, colon) = match verdict.decision {
            Decision::Verified => ("Verified", ""),
            Decision::SentBack => ("Sent back", ": "),
        };
        let tried = given.build.as_ref().filter(|build| build.opened);
        let tried = tried.map(|build| format!(", after trying build {}", build.number)).unwrap_or_default();
        let lead = format!("{decision} at {} on {}{tried}{colon}", verdict.commit.short(), given.device_name);
        page.prose(line().to(2).faint(lead), Tone::Plain, &verdict.note);
    }
    if card.voided {
        page.prose(
            line().to(2),
            Tone::Warn,
            "That device was revoked before the merge, so this needs a verdict again.",
        );
    }
}

fn since(page: &mut Page, evidence: &Evidence) {
    let Some(since) = &evidence.since else { return };
    page.heading(&format!("Since {}", since.commit.short()));
    align(since.files.iter().map(|file| [changed_path(file), size(file)]))
        .into_iter()
        .for_each(|row| page.push(row));
    if since.files.is_empty() {
        page.push(line().to(2).faint("Its own change is the same. Only its base is new."));
    }
    let redrawn = (evidence.screenshots.iter())
        .filter(|shot| shot.previous.as_ref().is_none_or(|old| old.sha256 != shot.image.sha256));
    let redrawn: Vec<_> = redrawn.map(|shot| &shot.name).collect();
    if !redrawn.is_empty() {
        page.prose(line().to(2).faint("Screens that differ: "), Tone::Plain, list(&redrawn));
    }
}

/// Why passing checks may mean less than they did.
fn doubts(page: &mut Page, evidence: &Evidence) {
    let lead = || line().to(2).with(Tone::Warn, "! ");
    for test in &evidence.weakened_tests {
        let how = match test.how {
            Weakening::Removed => "Removed",
            Weakening::Skipped => "Skipped",
            Weakening::Only => "Runs alone",
        };
        let name = test.name.as_ref().map(|name| format!("\"{name}\" in ")).unwrap_or_default();
        let at = test.line.map(|line| format!(":{line}")).unwrap_or_default();
        page.prose(lead(), Tone::Warn, format!("{how}: {name}{}{at}", test.path));
    }
    for (what, paths) in [
        ("It changes how the checks run", &evidence.check_files),
        ("The checks rewrote files of the commit", &evidence.rewritten_files),
    ] {
        if !paths.is_empty() {
            page.prose(lead(), Tone::Warn, format!("{what}: {}", list(paths)));
        }
    }
}

fn checks(page: &mut Page, evidence: &Evidence) {
    page.heading("Checks");
    let rows = evidence.checks.iter().map(|check| {
        [pass_mark(check.passed()).plain(&check.name), ending(check), line().faint("$ ").faint(&check.run)]
    });
    align(rows).into_iter().for_each(|row| page.push(row));
    if evidence.checks.is_empty() {
        page.push(line().to(2).with(Tone::Warn, "None applies to these files. All run before the merge."));
    }
}

fn scenarios(page: &mut Page, evidence: &Evidence) {
    if evidence.scenarios.is_empty() {
        return;
    }
    page.heading("Scenarios");
    let leads = align(evidence.scenarios.iter().map(|proof| {
        [match proof.result {
            ScenarioResult::Proved => line().with(Tone::Good, "✓ proved"),
            ScenarioResult::Holds => line().with(Tone::Good, "✓ holds"),
            ScenarioResult::NotProved => line().with(Tone::Warn, "? not proved"),
            ScenarioResult::ByHand => line().with(Tone::Warn, "? by hand"),
        }]
    }));
    for (proof, lead) in evidence.scenarios.iter().zip(leads) {
        let indent = lead.width();
        scenario(page, lead, &proof.scenario);
        match (proof.result, &proof.on_base) {
            (ScenarioResult::Proved, Some(on_base)) => {
                page.push(line().to(indent).faint(format!("Without the feature it {}.", on_base.ending())));
                quote(page, indent, &excerpt(&on_base.tail));
            }
            (ScenarioResult::NotProved, _) => {
                page.prose(
                    line().to(indent),
                    Tone::Warn,
                    "It passes without the feature too. Try it by hand.",
                );
            }
            _ => {}
        }
    }
}

/// A few lines from where the output first speaks of a failure, since most test runners end with statistics.
fn excerpt(output: &str) -> String {
    const LINES: usize = 4;
    let lines: Vec<_> = output.lines().filter(|text| !text.trim().is_empty()).collect();
    let tells =
        |text: &&str| ["error", "fail", "not ok"].iter().any(|word| text.to_lowercase().contains(word));
    let last = lines.len().saturating_sub(LINES);
    let first = lines.iter().position(tells).map_or(last, |first| first.min(last));
    lines[first..lines.len().min(first + LINES)].join("\n")
}

fn screenshots(page: &mut Page, screenshots: &[Screenshot]) {
    if screenshots.is_empty() {
        return;
    }
    page.heading("Screenshots");
    let rows = screenshots.iter().map(|shot| {
        let pixels = u64::from(shot.image.width) * u64::from(shot.image.height);
        let change = match (&shot.before, shot.changed_pixels) {
            (None, _) => line().with(Tone::Accent, "new"),
            (Some(_), 0) => line().faint("unchanged"),
            (Some(_), changed) => {
                let percent = (changed as f64 * 100.0 / pixels as f64).clamp(0.1, 100.0);
                line().with(Tone::Accent, format!("{percent:.1}% changed"))
            }
        };
        [
            line().plain(&shot.name),
            line().faint(format!("{}×{}", shot.image.width, shot.image.height)),
            if shot.unconfined { change.with(Tone::Warn, UNCONFINED) } else { change },
            line().faint(&shot.device),
        ]
    });
    align(rows).into_iter().for_each(|row| page.push(row));
}

fn files(page: &mut Page, evidence: &Evidence) {
    page.heading("Files");
    let rows = evidence.files.iter().map(|file| [changed_path(file), size(file)]);
    for (file, row) in evidence.files.iter().zip(align(rows)) {
        match evidence.extra_files.iter().find(|extra| extra.path == file.path) {
            Some(extra) => page.prose(row, Tone::Warn, format!("outside the plan: {}", extra.why)),
            None if evidence.shared_files.contains(&file.path) => page.push(row.with(Tone::Warn, "shared")),
            None => page.push(row),
        }
    }
}

fn changed_path(file: &FileChange) -> Line {
    let (tone, letter) = match file.change {
        Change::Added => (Tone::Good, "A "),
        Change::Modified | Change::Mode => (Tone::Warn, "M "),
        Change::Deleted => (Tone::Bad, "D "),
    };
    line().with(tone, letter).plain(&file.path)
}

fn size(file: &FileChange) -> Line {
    match (file.change, file.kind) {
        (Change::Mode, _) => line().faint("mode"),
        (_, FileKind::Binary) => line().faint("binary"),
        (_, FileKind::Symlink) => line().faint("symlink"),
        (_, FileKind::Submodule) => line().faint("submodule"),
        (_, FileKind::Text) => {
            line().with(Tone::Good, format!("+{} ", file.added)).with(Tone::Bad, format!("-{}", file.removed))
        }
    }
}

fn reviews(page: &mut Page, reviews: &[Review]) {
    if reviews.iter().all(|review| review.result == ReviewResult::NotRun { why: NotRun::Off }) {
        return;
    }
    page.gap();
    page.push(line().strong("Reviews").faint(" (opinions, not evidence)"));
    for (review, lead) in
        reviews.iter().zip(align(reviews.iter().map(|it| [line().plain(it.layer.to_string())])))
    {
        let indent = lead.width();
        match &review.result {
            ReviewResult::NotRun { why } => page.prose(lead, Tone::Faint, format!("Not run. {why}")),
            ReviewResult::Ran { agent, summary, findings, discarded } => {
                page.prose(lead.faint(format!("{agent}: ")), Tone::Plain, summary);
                for finding in findings {
                    page.prose(line().to(indent).faint("- "), Tone::Warn, finding.to_string());
                }
                if *discarded > 0 {
                    let text = format!(
                        "Discarded {} whose place does not exist.",
                        count((*discarded).into(), "finding")
                    );
                    page.prose(line().to(indent), Tone::Faint, text);
                }
            }
        }
    }
}

fn hearsay(page: &mut Page, card: &CardView) {
    match card.by {
        crossing_model::Writer::Agent => {}
        crossing_model::Writer::Owner => page.heading("You wrote the latest commit."),
        crossing_model::Writer::Daemon => {
            page.heading("No agent wrote this. It is the merged change, backwards.")
        }
    }
    let Some(report) = &card.report else { return };
    page.gap();
    page.push(line().strong(format!("{} says", card.agent)).faint(" (not evidence)"));
    page.prose(line().to(2), Tone::Plain, &report.summary);
    for result in card.evidence.iter().flat_map(|evidence| &evidence.claims) {
        let claim = match &result.claim {
            Claim::Command { run, exit } => format!("`{run}` exits {exit}"),
            Claim::File { file } => format!("{file} is in the commit"),
        };
        page.prose(line().to(2).then(pass_mark(true)).faint("Rechecked: "), Tone::Plain, claim);
    }
}

fn history(page: &mut Page, card: &CardView) {
    if !card.history.is_empty() {
        page.heading("Attempts");
    }
    for attempt in &card.history {
        trace::outcome(page, line().to(2).faint(format!("{}  ", attempt.number)), attempt);
    }
}

pub fn patch(file: &FileChange, patch: &str) -> Page {
    let mut page = Page::from(line());
    page.push(changed_path(file).plain("  ").then(size(file)));
    for text in patch.lines() {
        let tone = match text.bytes().next() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            Some(b'@') => Tone::Accent,
            _ => Tone::Plain,
        };
        page.push(line().with(tone, text));
    }
    page
}
