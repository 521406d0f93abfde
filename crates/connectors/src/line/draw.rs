//! Goals, as the chat shows them.

use crossing_model::{Block, Halt, PlanChangeKind, PushService, RevisionState, Stage, Status};
use crossing_protocol::{DesktopView, GoalSummary, GoalView, ProjectView, Why};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::action::{Action, Deed};
use super::page::Page;
use super::state::Shown;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub fn is_planning(goal: &GoalSummary) -> bool {
    goal.halt.is_none() && (goal.revising || matches!(goal.stage, Stage::Checking | Stage::Planning))
}

pub fn as_shown(project: &ProjectView, goal: &GoalSummary) -> Option<Shown> {
    let (project, stage) = (project.entry.id.clone(), goal.stage.clone());
    (stage != Stage::Running).then_some(Shown { project, goal: goal.id, version: goal.version, stage })
}

pub fn heading(page: &mut Page, project: &ProjectView, goal: &GoalSummary) {
    page.gap();
    page.line(format!("{} ({})", goal.title, project.entry.name));
}

pub fn link(page: &mut Page, desktop: &DesktopView, address: &[impl AsRef<str>]) {
    let parts: Vec<_> =
        address.iter().map(|it| utf8_percent_encode(it.as_ref(), ENCODED).to_string()).collect();
    let (path, web_shell) = (parts.join("/"), desktop.reach.web_shell());
    if let Some(origin) = web_shell {
        // LINE's own browser is not a paired device.
        page.line(format!("{origin}/?openExternalBrowser=1#/{path}"));
    }
    let has_app =
        desktop.push.channels.iter().any(|it| {
            !matches!(it.service, PushService::WebPush | PushService::Ntfy | PushService::Openclaw)
        });
    if has_app || web_shell.is_none() {
        page.line(format!("crossing://{}", if path.is_empty() { "inbox" } else { &path }));
    }
}

pub fn show_button(page: &mut Page, project: &ProjectView, goal: &GoalSummary) {
    page.choice(&goal.title, Action::In(project.entry.id.clone(), project.stops, Deed::Show(goal.id)));
}

pub fn standing(page: &mut Page, goal: &GoalSummary) {
    let (english, chinese) = match (&goal.halt, &goal.stage) {
        (_, Stage::Closed) => ("Closed.", "已結束。"),
        (_, Stage::Discarded) => ("Discarded.", "已捨棄。"),
        (Some(Halt::Stopped { .. }), _) => ("Stopped.", "已停止。"),
        (Some(Halt::Paused), _) => ("Paused.", "已暫停。"),
        _ if is_planning(goal) => ("Being planned.", "規劃中。"),
        (None, Stage::Queued) => ("Queued.", "排隊中。"),
        _ if goal.waits_for_go => ("The plan waits for Go.", "計畫等你按下開始。"),
        _ if goal.busy => ("Running.", "執行中。"),
        _ => ("It waits for you.", "正在等你處理。"),
    };
    let mut parts = vec![page.pick(english, chinese).to_owned()];
    let mut statuses = if goal.stage == Stage::Running { goal.statuses.clone() } else { Vec::new() };
    statuses.sort_by_key(|status| *status as u8);
    parts.extend(statuses.chunk_by(|a, b| a == b).map(|same| {
        let (count, word) = (same.len(), status(page, same[0]));
        page.pick(format!("{count} {word}."), format!("{count} 項{word}。"))
    }));
    page.line(parts.join(page.pick(" ", "")));
}

/// All below its heading, with its buttons.
pub fn body(page: &mut Page, project: &ProjectView, view: &GoalView) {
    let (goal, can) = (&view.goal, view.can);
    let action = |deed| Action::In(project.entry.id.clone(), project.stops, deed);
    let is_stuck =
        goal.stage.is_stuck() || matches!(goal.halt, Some(Halt::Braked { .. } | Halt::Trouble { .. }));
    goal.reason.iter().filter(|_| is_stuck).for_each(|reason| page.line(reason));
    if goal.stage == Stage::AwaitingGo && goal.origin.as_ref().is_some_and(|origin| origin.untrusted) {
        page.say(
            "Its spec holds outside text, which may be anybody's.",
            "規格含有外部文字，可能出自任何人。",
        );
    }
    page.shows = as_shown(project, goal);
    page.gap();
    if can.go && !goal.revising {
        let (english, chinese) =
            if goal.stage.is_stuck() { ("Try again", "再試一次") } else { ("Go", "開始") };
        page.button(english, chinese, action(Deed::Go(goal.id, goal.version)));
    }
    if goal.stage == Stage::AwaitingGo && !goal.revising {
        plan(page, view, action);
    } else {
        features(page, view);
    }
    revision(page, view);
    if can.resume {
        page.button("Resume", "繼續", action(Deed::Resume(goal.id)));
    }
    if goal.busy {
        page.button("Status", "狀態", action(Deed::Show(goal.id)));
    }
    if can.stop && goal.busy {
        page.button("Stop", "停止", action(Deed::Stop(goal.id)));
    }
    // Not one that has work to lose: a button here has no second thoughts.
    if can.discard && goal.stage != Stage::Running {
        page.button("Discard", "捨棄", action(Deed::Discard(goal.id)));
    }
}

fn plan(page: &mut Page, view: &GoalView, action: impl Fn(Deed) -> Action) {
    view.summary.iter().for_each(|summary| page.line(summary));
    // Before the features, which a long plan loses the last of.
    for (number, question) in view.questions.iter().enumerate() {
        page.gap();
        page.line(format!("Q{}. {}", number + 1, question.question));
        for ((at, option), letter) in question.options.iter().enumerate().zip('a'..) {
            let entry = format!("{}{letter}. {option}", number + 1);
            if at == 0 {
                page.say(&format!("{entry} (assumed)"), &format!("{entry}（預設）"));
            } else {
                page.choice(&entry, action(Deed::Pick(view.goal.id, view.goal.version, number, at)));
                page.line(entry);
            }
        }
    }
    for (number, feature) in
        view.features.iter().filter(|it| !it.status.is_final() || it.status == Status::Merged).enumerate()
    {
        page.gap();
        page.line(format!("{}. {}", number + 1, feature.plan.title));
        feature.plan.test_scenarios.iter().for_each(|it| page.line(format!("• {} → {}", it.when, it.then)));
    }
    page.gap();
    page.say("To change the plan, say or write how.", "想修改計畫，請直接用文字或語音說明。");
}

fn features(page: &mut Page, view: &GoalView) {
    for feature in &view.features {
        let (title, word) = (&feature.plan.title, status(page, feature.status));
        page.say(&format!("• {title}: {word}"), &format!("• {title}：{word}"));
        match &feature.why {
            Some(Why::Blocked { block: Block::Question { question } }) => {
                page.line(format!("  “{question}”"))
            }
            Some(Why::Blocked { .. } | Why::Held { .. }) => {
                feature.reason.iter().for_each(|reason| page.line(format!("  {reason}")));
            }
            _ => {}
        }
    }
    page.gap();
    if view.features.iter().any(|it| it.status == Status::Blocked && it.can.answer) {
        page.say("To answer, say or write it.", "要回答，請直接用文字或語音說明。");
    }
    if view.features.iter().any(|it| it.status == Status::Implemented) {
        page.say(
            "Verify in the app. To send something back, say or write what is wrong.",
            "請到 App 驗收。想退回，請直接用文字或語音說明哪裡不對。",
        );
    }
}

fn revision(page: &mut Page, view: &GoalView) {
    let Some(revision) = &view.revision else { return };
    page.gap();
    match revision.state {
        RevisionState::Planning => {}
        RevisionState::Failed { .. } => {
            page.say(
                "The planner could not change the plan, so it stands as it was.",
                "計畫修改失敗，維持原樣。",
            );
        }
        RevisionState::Proposed => page.say("Go makes these changes:", "按下開始會套用這些變更："),
    }
    for change in &revision.changes {
        let (english, chinese) = match change.kind {
            PlanChangeKind::Added => ("Adds", "新增"),
            PlanChangeKind::Changed => ("Changes", "修改"),
            PlanChangeKind::Moved => ("Moves", "調整順序"),
            PlanChangeKind::Removed => ("Removes", "移除"),
        };
        let voids = if change.voids {
            page.pick(" (its evidence is void)", "（原有的證據作廢）")
        } else {
            ""
        };
        let title = &change.feature.title;
        page.say(&format!("• {english}: {title}{voids}"), &format!("• {chinese}：{title}{voids}"));
    }
}

fn status(page: &Page, status: Status) -> &'static str {
    let (english, chinese) = match status {
        Status::Pending => ("pending", "排隊中"),
        Status::InProgress => ("in progress", "進行中"),
        Status::Implemented => ("to verify", "待驗收"),
        Status::Verified => ("verified", "已驗收"),
        Status::Merged => ("merged", "已合併"),
        Status::NeedsFix => ("to fix", "待修正"),
        Status::Blocked => ("blocked", "卡住了"),
        Status::Dropped => ("dropped", "已放棄"),
        Status::Inherited => ("inherited", "沿用"),
        Status::Split => ("split", "已拆分"),
    };
    page.pick(english, chinese)
}
