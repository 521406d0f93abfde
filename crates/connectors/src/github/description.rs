//! A pull request's title and text. It shows what the daemon observed, and none of an agent's report.

use crossing_model::{Evidence, code_span, cut, inert};
use crossing_protocol::{CardView, PullRequestView};

/// GitHub takes 65,536 characters, and 256 in a title.
const MAX_SECTIONS_BYTES: usize = 40_000;
const MAX_TITLE_CHARS: usize = 120;
const MAX_LINE_CHARS: usize = 300;
const MAX_LISTED: usize = 30;

pub struct Description {
    pub title: String,
    pub body: String,
}

pub fn of(pull: &PullRequestView, cards: &[CardView]) -> Description {
    let title = match cards {
        [] => pull.status.branch.clone(),
        [card] => card.feature.plan.title.clone(),
        [first, rest @ ..] => format!("{}, and {} more", first.feature.plan.title, rest.len()),
    };
    let mut body = format!(
        "The owner has verified each of these. Crossing merged them onto {} as {}, and the project's checks and \
         their scenarios pass there.\n",
        pull.base, pull.head
    );
    for (shown, card) in cards.iter().enumerate() {
        let section = section(card);
        if body.len() + section.len() > MAX_SECTIONS_BYTES {
            body += &format!(
                "\nThere is no room for {} more. Their merge commits name them.\n",
                cards.len() - shown
            );
            break;
        }
        body += &section;
    }
    // A squash that takes this text is still known as Crossing's.
    body += "\n";
    for (feature, _) in pull.features.iter().take(MAX_LISTED) {
        body += &format!("Crossing-Feature: {}\n", one_line(feature.as_str(), MAX_LINE_CHARS));
    }
    Description { title: one_line(&title, MAX_TITLE_CHARS), body }
}

fn section(card: &CardView) -> String {
    let mut text = format!("\n### {}\n\n", prose(&card.feature.plan.title));
    let Some((evidence, digest)) = card.evidence.as_ref().zip(card.evidence_digest.as_ref()) else {
        return text;
    };
    text += &format!("Verified at {}, with the evidence `sha256:{digest}`.\n", evidence.commit);
    for (heading, lines) in lists(evidence) {
        if !lines.is_empty() {
            text += &format!("\n**{heading}**\n");
        }
        text.extend(lines.iter().take(MAX_LISTED).map(|line| format!("- {line}\n")));
        if lines.len() > MAX_LISTED {
            text += &format!("- and {} more\n", lines.len() - MAX_LISTED);
        }
    }
    text
}

fn lists(evidence: &Evidence) -> [(&'static str, Vec<String>); 6] {
    let scenarios = evidence.scenarios.iter().map(|proof| {
        let (result, it) = (proof.result, &proof.scenario);
        let run = it.run.as_deref().map(|run| format!(" ({})", code(run))).unwrap_or_default();
        format!(
            "{result}: given {}, when {}, then {}{run}",
            prose(&it.given),
            prose(&it.when),
            prose(&it.then)
        )
    });
    let checks = evidence.checks.iter().map(|check| {
        let flaky = if check.flaky { ", at its second run" } else { "" };
        format!("{}: {} {}{flaky}", prose(&check.name), code(&check.run), check.ending())
    });
    let screens = evidence.screenshots.iter().filter(|shot| shot.changed_pixels > 0);
    let screens = screens.map(|shot| format!("{}: {} pixels", code(&shot.name), shot.changed_pixels));
    let weakened = evidence
        .weakened_tests
        .iter()
        .map(|test| format!("{} {}", code(&test.path), test.name.as_deref().map(code).unwrap_or_default()));
    let files =
        evidence.files.iter().map(|file| format!("{} +{} −{}", code(&file.path), file.added, file.removed));
    [
        ("Scenarios", scenarios.collect()),
        ("Checks", checks.collect()),
        ("Screens that changed", screens.collect()),
        ("Tests removed or skipped", weakened.collect()),
        ("Changes to what the checks run", evidence.check_files.iter().map(|path| code(path)).collect()),
        ("Files", files.collect()),
    ]
}

fn one_line(text: &str, max_chars: usize) -> String {
    inert(&cut(&crossing_model::one_line(text), max_chars))
}

fn prose(text: &str) -> String {
    let escape = |char: char| r"\`*_[]<>&~$|".contains(char).then_some('\\').into_iter().chain([char]);
    one_line(text, MAX_LINE_CHARS).chars().flat_map(escape).collect()
}

fn code(text: &str) -> String {
    code_span(&one_line(text, MAX_LINE_CHARS))
}
