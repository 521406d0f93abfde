//! What happened in each attempt, and in each of the planner's runs.

use crossing_model::{Activity, Attempt, Outcome, Step, Timestamp};
use crossing_protocol::{ActivityView, PlanningTrace, PlanningView, TraceView};

use super::{dotted, duration, ending, pass_mark, quote, spending};
use crate::terminal::{Line, Page, Tone, line};

pub fn trace(view: &TraceView, fold_prompts: bool) -> Page {
    let mut page = Page::default();
    if view.attempts.is_empty() {
        page.push(line().plain("No attempt has started."));
    }
    for traced in &view.attempts {
        let attempt = &traced.attempt;
        let took = attempt.ended_at.map(|end| duration(end.millis_since(attempt.started_at)));
        let facts = dotted(took.into_iter().chain(spending(attempt.usage)));
        page.gap();
        page.push(line().strong(format!("Attempt {}  ", attempt.number)).faint(facts));
        activity(&mut page, &traced.lines, attempt.started_at, fold_prompts);
        outcome(&mut page, line().to(2), attempt);
    }
    page
}

pub fn planning(view: &PlanningView, fold_prompts: bool) -> Page {
    let mut page = Page::default();
    if view.runs.is_empty() {
        page.push(line().plain("No planner has run for this goal."));
    }
    for (PlanningTrace { run, lines }, number) in view.runs.iter().zip(1..) {
        page.gap();
        page.push(line().strong(format!("Planner's run {number}  ")).faint(dotted(spending(run.usage))));
        if let Some(first) = lines.first() {
            activity(&mut page, lines, first.at, fold_prompts);
        }
        for reason in &run.reasons {
            page.prose(line().to(2).then(pass_mark(false)), Tone::Plain, reason);
        }
    }
    page
}

/// A prompt runs to hundreds of lines, which on a terminal would scroll all else away.
pub fn activity(page: &mut Page, lines: &[ActivityView], start: Timestamp, fold_prompts: bool) {
    const INDENT: usize = 10;
    for entry in lines {
        let at = line().faint(format!("{:>8}  ", duration(entry.at.millis_since(start))));
        match &entry.activity {
            Activity::Prompt { text } if fold_prompts => {
                let folded =
                    format!("  {} lines. Pipe this command into `less` to read them.", text.lines().count());
                page.push(at.strong("Prompt").faint(folded));
            }
            Activity::Prompt { text } => {
                page.push(at.strong("Prompt"));
                quote(page, INDENT, text);
            }
            Activity::Said { text } => page.prose(at, Tone::Plain, text),
            Activity::Tool { name, detail } => {
                page.prose(at.with(Tone::Accent, name).plain(" "), Tone::Plain, detail);
            }
            Activity::ToolResult { output, failed } => {
                let bar = line().to(INDENT).with(if *failed { Tone::Bad } else { Tone::Faint }, "│ ");
                page.verbatim(&bar, Tone::Faint, output);
            }
            Activity::Step { step, detail, on_base } => {
                page.prose(
                    at.strong(step_name(*step)).plain(" "),
                    Tone::Plain,
                    format!("{detail}{}", place(*on_base)),
                );
            }
            Activity::Observed { observed } => {
                let run = pass_mark(observed.passed()).plain(&observed.run).faint(place(observed.on_base));
                page.push(at.then(run).plain("  ").then(ending(observed)));
                quote(page, INDENT, &observed.tail);
            }
            Activity::Notice { text } => page.prose(at, Tone::Warn, text),
        }
    }
}

/// How an attempt ended and, where it was caught, the output that caught it.
pub fn outcome(page: &mut Page, lead: Line, attempt: &Attempt) {
    match &attempt.outcome {
        None => page.push(lead.with(Tone::Accent, "● ").plain("Under way.")),
        Some(Outcome::Implemented { .. }) => {
            let at =
                attempt.commit.as_ref().map(|commit| format!(" at {}", commit.short())).unwrap_or_default();
            page.push(lead.then(pass_mark(true)).plain(format!("Implemented{at}.")));
        }
        Some(Outcome::Failed { failure }) => {
            let lead = lead.then(pass_mark(false));
            let indent = lead.width();
            page.prose(lead, Tone::Plain, failure);
            failure.observed().iter().for_each(|observed| quote(page, indent, &observed.tail));
        }
        Some(Outcome::Asked { question }) => {
            page.prose(lead.with(Tone::Warn, "? ").plain("Asked: "), Tone::Plain, question);
        }
        Some(Outcome::Kept) => page.push(lead.then(pass_mark(true)).plain("Kept, and built on.")),
        Some(Outcome::CutShort) => page.push(lead.faint("– Cut short, and not counted.")),
    }
}

/// For a live row.
pub fn gist(activity: &Activity) -> String {
    match activity {
        Activity::Said { text } | Activity::Notice { text } => text.clone(),
        Activity::Tool { name, detail } => format!("{name} {detail}"),
        Activity::Step { step, detail, on_base } => {
            format!("{} {detail}{}", step_name(*step), place(*on_base))
        }
        Activity::Prompt { .. } | Activity::ToolResult { .. } | Activity::Observed { .. } => String::new(),
    }
}

fn place(on_base: bool) -> &'static str {
    if on_base { ", on the base" } else { "" }
}

fn step_name(step: Step) -> &'static str {
    match step {
        Step::Setup => "Setup",
        Step::Claim => "Claim",
        Step::Check => "Check",
        Step::Scenario => "Scenario",
        Step::Screenshot => "Screenshot",
        Step::Measure => "Measure",
        Step::Review => "Review",
        Step::Build => "Build",
    }
}
