//! A plan as a file, which remembers the goal and the version that it was taken from.

use std::process::Command;

use crossing_model::{Code, GoalId, Plan, Problem, loose_json};
use crossing_protocol::GoalView;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use super::Seen;
use crate::{cannot, input, quoted, terminal};

#[derive(Serialize, Deserialize)]
struct Origin {
    goal: GoalId,
    version: Option<u32>,
}

#[derive(Serialize)]
pub(super) struct Exported {
    #[serde(flatten)]
    origin: Origin,
    #[serde(flatten)]
    plan: Plan,
}

pub(super) fn exported(view: &GoalView) -> Exported {
    let open = view.features.iter().filter(|feature| !feature.status.is_final());
    Exported {
        origin: Origin { goal: view.goal.id, version: Some(view.goal.version) },
        plan: Plan {
            title: Some(view.goal.title.clone()),
            short_spec: view.short_spec.clone(),
            summary: view.summary.clone(),
            questions: view.questions.clone(),
            features: open.map(|feature| feature.plan.clone()).collect(),
        },
    }
}

pub(super) fn origin(text: &str) -> Option<Seen> {
    let Origin { goal, version } = serde_json::from_value(loose_json(text).ok()?).ok()?;
    Some(Seen { goal, version })
}

/// The text that the owner saved, and its file. Nothing, if they changed nothing.
pub(super) fn in_editor(view: &GoalView) -> Result<Option<(String, TempPath)>, Problem> {
    if !terminal::can_ask() {
        return Err(Problem::new(Code::Invalid, "There is no terminal to open an editor in.")
            .hint("Run `crossing plan export > FILE`, change it, and run `crossing plan edit FILE`."));
    }
    let before = serde_json::to_string_pretty(&exported(view)).expect("a plan is plain data") + "\n";
    let file = tempfile::Builder::new().prefix("crossing-plan-").suffix(".json").tempfile();
    let path = file.map_err(cannot("make a file for the plan"))?.into_temp_path();
    std::fs::write(&path, &before).map_err(cannot("write the plan"))?;
    let editor = ["VISUAL", "EDITOR"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    let editor = editor.unwrap_or_else(|| "vi".to_owned());
    // Through the shell, as git does, since an editor's name often comes with options.
    let ran = Command::new("sh").arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(&path).status();
    let after = match ran.map_err(cannot("start the editor"))? {
        status if status.success() => input::text(&path),
        status => Err(Problem::new(Code::Environment, format!("The editor `{editor}` failed: {status}."))),
    };
    match after {
        Ok(after) => Ok((after != before).then_some((after, path))),
        Err(problem) => Err(keep(path, problem)),
    }
}

/// Leaves the owner's text on the disk, and says where.
pub(super) fn keep(path: TempPath, problem: Problem) -> Problem {
    let Ok(path) = path.keep() else { return problem };
    // Not in the hint, which is wrapped, and so would break the command.
    let path = quoted(&path.to_string_lossy());
    let message = format!("{problem}\nYour text is kept. Correct it, and run:\n  crossing plan edit {path}");
    Problem { message, ..problem }
}
