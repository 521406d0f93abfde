//! Sends each letter as a reply if it can, since only a push costs quota.

use crossing_model::{Problem, Timestamp};
use serde::{Deserialize, Serialize};

use super::api::Fault;
use super::page::Page;
use super::{Chat, now, sleep_until};

/// A retry key lasts a day. After that, trying again could send it twice.
const LIFE_MILLIS: u64 = 23 * 3_600_000;
const LONGEST_WAIT_MILLIS: u64 = 600_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    /// A UUID, which is also its retry key.
    key: String,
    page: Page,
    reply_token: Option<String>,
    /// The quota has been looked at. From then on the page does not change.
    is_sealed: bool,
    written_at: Timestamp,
    due: Timestamp,
    failures: u32,
}

impl Letter {
    pub fn new(page: Page, reply_token: Option<String>) -> Self {
        let key = uuid::Builder::from_random_bytes(crossing_link::random()).into_uuid().to_string();
        let (written_at, due) = (now(), Timestamp::default());
        Self { key, page, reply_token, is_sealed: false, written_at, due, failures: 0 }
    }
}

pub async fn send(chat: &Chat) -> Result<(), Problem> {
    let mut changes = chat.changes.subscribe();
    loop {
        // Of those that have not failed, the oldest.
        let next =
            chat.read(|state| state.outbox.iter().min_by_key(|it| it.due).cloned().zip(state.owner.clone()));
        // Only a clock that was set back leaves longer to wait than the longest wait.
        match next {
            Some((letter, owner)) if !(1..=LONGEST_WAIT_MILLIS).contains(&letter.due.millis_since(now())) => {
                step(chat, letter, &owner).await?
            }
            next => tokio::select! {
                _ = changes.changed() => {}
                () = sleep_until(next.map(|(letter, _)| letter.due)) => {}
            },
        }
    }
}

async fn step(chat: &Chat, mut letter: Letter, owner: &str) -> Result<(), Problem> {
    let sent = match &letter.reply_token {
        _ if now() > letter.written_at.plus_millis(LIFE_MILLIS) => return keep(chat, &letter.key, None),
        Some(token) => chat.api.reply(token, &letter.page.messages()).await,
        None if letter.page.is_aside => return keep(chat, &letter.key, None),
        None if letter.is_sealed => chat.api.push(owner, &letter.page.messages(), &letter.key).await,
        None => {
            // Once the quota is spent, nothing can say so unasked.
            if chat.api.quota().await.is_ok_and(|quota| quota.is_some_and(|it| it.left == 1)) {
                letter.page.lead_with(
                    "This is the month's last LINE push. From now on, send \"status\" for news.",
                    "這是本月最後一則 LINE 推播。之後請傳送「狀態」查看消息。",
                );
            }
            return keep(chat, &letter.key.clone(), Some(Letter { is_sealed: true, ..letter }));
        }
    };
    let (key, is_missed) = (letter.key.clone(), matches!(sent, Err(Fault::QuotaSpent)));
    let again = match &sent {
        Err(Fault::Passing(_)) => {
            let due = now().plus_millis(LONGEST_WAIT_MILLIS.min(1000 << letter.failures.min(10)));
            Some(Letter { due, failures: letter.failures + 1, ..letter })
        }
        // The token has expired.
        Err(Fault::Refused(_)) if letter.reply_token.is_some() => {
            return keep(chat, &key, Some(Letter { reply_token: None, ..letter }));
        }
        Ok(()) | Err(Fault::QuotaSpent | Fault::Refused(_)) => None,
    };
    chat.update(|state| {
        replace(&mut state.outbox, &key, again);
        state.missed |= is_missed;
        state.trouble = sent.err().map(Problem::from);
    })
}

fn keep(chat: &Chat, key: &str, letter: Option<Letter>) -> Result<(), Problem> {
    chat.update(|state| replace(&mut state.outbox, key, letter))
}

fn replace(outbox: &mut Vec<Letter>, key: &str, letter: Option<Letter>) {
    if let Some(at) = outbox.iter().position(|it| it.key == key) {
        outbox.splice(at..=at, letter);
    }
}
