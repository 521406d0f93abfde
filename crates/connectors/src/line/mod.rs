//! The owner's chat with a LINE Official Account.
//!
//! `listener` stores what LINE sends, `talk` acts on it, `news` follows the daemon, and `outbox` sends what those two
//! have to say. They share one stored `State`, and each looks at it afresh whenever it changes.
//!
//! Invariants:
//! - Only the bound account is heard, and only in its one-to-one chat.
//! - An event leaves the queue in the same write that stores its outcome, and its id is the key of its command.
//! - A button carries what its message showed, so a Go or a send-back that has been overtaken is refused.

mod action;
mod api;
mod binding;
mod channel;
mod draft;
mod draw;
mod event;
mod listener;
mod menu;
mod news;
mod outbox;
mod page;
mod pictures;
mod state;
mod talk;
mod voice;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use api::{Api, Credentials};
pub use binding::BindingCode;
pub use channel::{Bot, Quota};
use crossing_clock::now;
use crossing_model::{Code, NoticeLanguage, Problem, Timestamp};
pub use event::Event;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use self::page::Page;
use self::state::State;
use crate::Context;

pub const NAME: &str = "line";
const STATE: &str = "state";

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub credentials: Credentials,
    pub bot: Bot,
    /// Where the internet finds the listener, with no slash at the end.
    pub url: Option<String>,
    /// The port that the set-up has published with Tailscale Funnel.
    pub funnel: Option<u16>,
    pub language: NoticeLanguage,
    pub screenshots: bool,
}

impl Settings {
    pub fn webhook(&self) -> Option<String> {
        self.url.as_ref().map(|url| format!("{url}{}", listener::WEBHOOK))
    }
}

struct Chat {
    context: Context,
    api: Api,
    state: Mutex<State>,
    changes: watch::Sender<()>,
    /// Held from a command until its outcome is stored, so that `news` does not tell of it a second time.
    turn: tokio::sync::Mutex<()>,
}

pub(crate) async fn run(context: Context) -> Result<(), Problem> {
    let settings: Settings = context.connector.settings()?;
    let mut state: State = context.connector.state(STATE)?;
    // An account has another id with another provider.
    if state.bot != settings.bot.user_id {
        state = State { bot: settings.bot.user_id, ..State::default() };
    }
    // `doctor` asks LINE itself whether that is still so.
    state.trouble = None;
    let (api, state) = (Api::new(settings.credentials)?, Mutex::new(state));
    let chat = Arc::new(Chat { context, api, state, changes: Default::default(), turn: Default::default() });
    chat.context.listen(listener::router(chat.clone())).await?;
    chat.context.report(chat.read(standing));
    let (stops, rest) = (talk::serve(&chat, true), talk::serve(&chat, false));
    tokio::try_join!(stops, rest, news::follow(&chat), outbox::send(&chat)).map(drop)
}

impl Chat {
    /// The owner changes some of them while it runs.
    fn settings(&self) -> Result<Settings, Problem> {
        self.context.connector.settings()
    }

    fn page(&self) -> Result<Page, Problem> {
        Ok(Page::new(self.settings()?.language))
    }

    fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock().expect("no holder of the lock panics"))
    }

    /// Nobody sees a change before it is on the disk.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> Result<T, Problem> {
        let mut state = self.state.lock().expect("no holder of the lock panics");
        let mut next = state.clone();
        let result = change(&mut next);
        if next != *state {
            self.context.connector.save_state(STATE, &next)?;
            self.context.report(standing(&next));
            *state = next;
            self.changes.send_replace(());
        }
        Ok(result)
    }
}

fn standing(state: &State) -> Result<String, Problem> {
    match (&state.owner, &state.trouble) {
        (None, _) => {
            Err(Problem::new(Code::Unpaired, "No LINE account is bound, so every message is ignored.")
                .hint("Run `crossing line bind`, and send its code in the chat."))
        }
        (Some(_), Some(trouble)) => Err(trouble.clone()),
        (Some(_), None) => Ok("It listens to your account.".to_owned()),
    }
}

/// Never, without a time.
async fn sleep_until(time: Option<Timestamp>) {
    match time {
        Some(time) => tokio::time::sleep(Duration::from_millis(time.0.saturating_sub(now().0))).await,
        None => std::future::pending().await,
    }
}
