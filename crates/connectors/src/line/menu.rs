//! What the owner can do next: with the chat, and with their draft.

use crossing_model::{Code, Problem, Stage};
use crossing_protocol::{InboxItem, ProjectView};

use super::action::{Action, Deed, Purpose};
use super::draft::Draft;
use super::page::{MAX_BUTTONS, Page, shortened};

/// Enough of each message to check a transcript by.
const ECHO: usize = 2000;

pub fn welcome(page: Page) -> Page {
    let mut page = help(page);
    page.lead_with("This account is now bound to Crossing.", "這個帳號已與 Crossing 綁定。");
    page
}

pub fn help(mut page: Page) -> Page {
    page.say(
        "Send text, voice and pictures, in as many messages as you like. Then tap what they are for: a new plan, a \
         change to a plan, an answer, or sending a feature back.",
        "請傳送文字、語音或圖片，可以分成好幾則。傳完後點選用途：規劃新目標、修改計畫、回答問題，或退回功能。",
    );
    page.gap();
    page.say("status: where everything stands", "狀態：查看目前進度");
    page.say("stop: stops every agent at once", "停止：立刻停止所有代理程式");
    page.say("cancel: forgets what you have sent", "取消：清除剛才傳送的內容");
    page.gap();
    page.say("Only the app can verify.", "驗收只能在 App 裡進行。");
    page.button("Status", "狀態", Action::Status);
    page
}

pub fn offer(page: &mut Page, draft: &Draft, projects: &[ProjectView]) {
    page.gap();
    draft.words().for_each(|words| page.line(format!("“{}”", shortened(words, ECHO))));
    match draft.pictures() {
        0 if draft.words().next().is_none() => return,
        0 => {}
        1 => page.say("1 picture", "1 張圖片"),
        count => page.say(&format!("{count} pictures"), &format!("{count} 張圖片")),
    }
    page.gap();
    if draft.words().next().is_none() {
        page.say("Now say or write what you want.", "請再用文字或語音說明你要什麼。");
    } else if projects.is_empty() {
        page.say("Run `crossing init` in a repository first.", "請先在儲存庫裡執行 `crossing init`。");
    } else {
        page.say("Send more, or tap what this is for.", "可以繼續傳送，或點選用途。");
        purposes(page, draft, projects);
    }
    page.button("Cancel", "取消", Action::Cancel);
}

fn purposes(page: &mut Page, draft: &Draft, projects: &[ProjectView]) {
    for (purpose, english, chinese) in [
        (Purpose::Answer, "Answer", "回答"),
        (Purpose::Revise, "Change the plan", "修改計畫"),
        (Purpose::Plan, "Plan it", "規劃新目標"),
        (Purpose::SendBack, "Send back", "退回"),
    ] {
        match &targets(purpose, projects)[..] {
            [] => {}
            _ if draft.pictures() > 0 && matches!(purpose, Purpose::Answer | Purpose::Revise) => {}
            [(title, action)] => {
                page.say(&format!("• {english}: {title}"), &format!("• {chinese}：{title}"));
                page.button(english, chinese, action.clone());
            }
            _ => page.button(english, chinese, Action::Choose(purpose, 0)),
        }
    }
}

pub fn choose(page: &mut Page, purpose: Purpose, from: usize, projects: &[ProjectView]) {
    const ROOM: usize = MAX_BUTTONS - 2;
    match purpose {
        Purpose::Plan => page.say("In which project?", "要在哪個專案？"),
        Purpose::Revise => page.say("Which plan?", "哪一份計畫？"),
        Purpose::Answer | Purpose::SendBack => page.say("Which feature?", "哪一項功能？"),
    }
    let targets = targets(purpose, projects);
    for (at, (title, action)) in targets.iter().enumerate().skip(from).take(ROOM) {
        let entry = format!("{}. {title}", at + 1);
        page.choice(&entry, action.clone());
        page.line(entry);
    }
    if targets.len() > ROOM {
        let next = from.checked_add(ROOM).filter(|next| *next < targets.len()).unwrap_or_default();
        page.button("More", "更多", Action::Choose(purpose, next));
    }
    page.button("Cancel", "取消", Action::Cancel);
}

fn targets(purpose: Purpose, projects: &[ProjectView]) -> Vec<(String, Action)> {
    let mut targets = Vec::new();
    for project in projects {
        let (name, mut found) = (&project.entry.name, Vec::new());
        for item in &project.inbox {
            match (purpose, item) {
                (Purpose::Answer, InboxItem::Blocked { feature, title, .. }) => {
                    found.push((title, Deed::Answer(feature.clone())));
                }
                (Purpose::SendBack, InboxItem::Verify { features, .. }) => {
                    found.extend(features.iter().map(|it| {
                        (
                            &it.title,
                            Deed::SendBack(it.feature.clone(), it.commit.as_str().chars().take(12).collect()),
                        )
                    }))
                }
                _ => {}
            }
        }
        if purpose == Purpose::Revise {
            let waiting = project.goals.iter().filter(|it| it.stage == Stage::AwaitingGo && !it.revising);
            found.extend(waiting.map(|goal| (&goal.title, Deed::Revise(goal.id, goal.version))));
        }
        let action = |deed| Action::In(project.entry.id.clone(), project.stops, deed);
        let named =
            |title: &String| if projects.len() > 1 { format!("{title} ({name})") } else { title.clone() };
        targets.extend(found.into_iter().map(|(title, deed)| (named(title), action(deed))));
        targets.extend((purpose == Purpose::Plan).then(|| (name.clone(), action(Deed::Plan))));
    }
    targets
}

/// The daemon's hints are for the command line, and its messages are in English.
pub fn refusal(page: &mut Page, problem: &Problem) {
    match problem.code {
        Code::PlanChanged => page.say(
            "The plan has changed since you saw it, so nothing was done.",
            "計畫在你看過之後有變動，所以沒有執行。",
        ),
        Code::StopNotSeen => page.say(
            "It was stopped after you saw that button, so nothing was started.",
            "目標在那個按鈕出現之後已被停止，所以沒有執行。",
        ),
        Code::MovedOn => page.say(
            "The feature has changed since then, so it was not sent back.",
            "這項功能之後又有變動，所以沒有退回。",
        ),
        _ => {
            let message = &problem.message;
            page.say(&format!("That did not work. {message}"), &format!("無法完成。{message}"));
        }
    }
}
