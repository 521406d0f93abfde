//! `audit`.

use crossing_model::{Code, Problem};

use crate::args::Format;
use crate::draw::count;
use crate::project::Project;
use crate::terminal::{self, Page, Tone, line};

pub async fn audit(format: Format) -> Result<(), Problem> {
    let view = Project::here().await?.audit().await?;
    if format.json {
        terminal::print_json(&view)?;
    } else {
        let mut page = Page::default();
        for fault in &view.faults {
            page.prose(
                line().with(Tone::Bad, "✗ ").strong(&fault.feature).plain("  "),
                Tone::Plain,
                &fault.text,
            );
        }
        let [features, blobs, verdicts, merges] = [
            (view.features, "feature"),
            (view.blobs, "blob"),
            (view.verdicts, "verdict"),
            (view.merges, "merge"),
        ]
        .map(|(number, noun)| count(number.into(), noun));
        let ending = if view.faults.is_empty() { " Nothing is wrong." } else { "" };
        page.prose(
            line(),
            Tone::Plain,
            format!("Rechecked {features}: {blobs}, {verdicts} and {merges}.{ending}"),
        );
        terminal::print(page)?;
    }
    let Some(first) = view.faults.first() else { return Ok(()) };
    let faults = count(view.faults.len() as u64, "fault");
    Err(Problem::new(
        Code::Environment,
        format!("The audit found {faults}, the first in \"{}\".", first.feature),
    )
    .hint(
        "Crossing's home was damaged or edited. Restore it from a backup, or check those features yourself. The \
         evidence of a feature that waits is being made again.",
    ))
}
