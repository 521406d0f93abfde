//! One way to the owner: what it has been sent, and so what it is still owed.

use std::collections::BTreeMap;

use crossing_model::{
    DeviceId, Digest, Notice, NoticeLanguage, Problem, PushService, PushTest, Timestamp, Wording,
};
use serde::{Deserialize, Serialize};

/// So many failures in a row are shown to the owner.
const PATIENCE: u32 = 3;
const LONGEST_BACKOFF_MILLIS: u64 = 3_600_000;
/// These two keep every message far below the 4096 bytes that the services take.
const MAX_TITLE_CHARS: usize = 120;
const MAX_STANDING: usize = 100;
/// No notice has this one.
const TEST_TOPIC: i32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    pub id: u32,
    pub service: PushService,
    /// Its name in the vault.
    pub address: Digest,
    pub device: Option<DeviceId>,
    /// The address of a topic or a hook, and the link that subscribes to a topic.
    pub links: Option<(String, Option<String>)>,
    pub language: NoticeLanguage,
    pub titles: bool,
    pub test: Option<PushTest>,
    pub sent_at: Option<Timestamp>,
    pub(crate) owed: Owed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owed {
    /// What was told before the channel was made is no news to it.
    pub since: Timestamp,
    /// By topic, the latest notice that the service accepted.
    shown: BTreeMap<i32, Timestamp>,
    /// The same for those that it refused. They are sent again only once something has been put right.
    refused: BTreeMap<i32, Timestamp>,
    badge: usize,
    failure: Option<Failure>,
}

impl Owed {
    pub fn since(since: Timestamp) -> Self {
        Self { since, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Failure {
    problem: Problem,
    times: u32,
    #[serde(default)]
    at: Timestamp,
    /// Absent after a refusal.
    retry_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    Test,
    Show(Notice),
    Clear { topic: i32 },
    Badge,
}

/// One try at one errand.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub channel: u32,
    pub address: Digest,
    pub key: Option<Digest>,
    pub errand: Errand,
    pub message: Message,
}

/// All that a service is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub topic: Option<i32>,
    /// Its title and its body. Without them the topic is cleared, and nothing sounds.
    pub text: Option<(String, String)>,
    /// What a tap opens. It gives nothing away: the app looks it up.
    pub notice: Option<Timestamp>,
    pub badge: usize,
    /// The topics that are not handled yet.
    pub standing: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Accepted,
    /// The token is dead.
    Gone,
    /// Worth trying again: after `first_millis`, doubled each time, and never sooner than the service asked.
    Later {
        problem: Problem,
        first_millis: u64,
        asked_millis: u64,
    },
    /// The same request would be refused again.
    Refused(Problem),
}

impl Channel {
    /// Why it keeps failing.
    pub fn problem(&self) -> Option<&Problem> {
        let failure = self.owed.failure.as_ref()?;
        (failure.retry_at.is_none() || failure.times >= PATIENCE).then_some(&failure.problem)
    }

    /// When it may next be tried. A clock that was set back ends the wait.
    pub(crate) fn rested_at(&self, now: Timestamp) -> Timestamp {
        let failure = self.owed.failure.as_ref().filter(|failure| failure.at <= now);
        failure.and_then(|failure| failure.retry_at).unwrap_or(now).max(now)
    }

    pub fn retry_at(&self) -> Option<Timestamp> {
        self.owed.failure.as_ref()?.retry_at
    }

    /// It has a new key or token, or has been seen to work.
    pub(crate) fn start_afresh(&mut self) {
        self.owed.failure = None;
        self.owed.refused.clear();
    }

    pub(crate) fn forget_handled(&mut self, notices: &[&Notice]) {
        let stands = |topic: &i32| notices.iter().any(|notice| notice.topic == *topic);
        self.owed.refused.retain(|topic, _| stands(topic));
        // A browser must show every push that it gets, so it cannot be sent one that only clears. Nor can a chat.
        if matches!(self.service, PushService::WebPush | PushService::Openclaw) {
            self.owed.shown.retain(|topic, _| stands(topic));
        }
    }

    /// What it is owed that makes a sound.
    pub(crate) fn news(&self, notices: &[&Notice]) -> Option<Errand> {
        let Owed { since, shown, refused, .. } = &self.owed;
        let is_owed = |notice: &&&Notice| {
            notice.at > *since
                && [shown, refused].iter().all(|sent| sent.get(&notice.topic) != Some(&notice.at))
        };
        notices.iter().find(is_owed).map(|notice| Errand::Show((*notice).clone()))
    }

    /// What it is owed that makes none. A badge rises with the next notice, so only its fall is worth a push.
    pub(crate) fn tidying(&self, notices: &[&Notice], badge: usize) -> Option<Errand> {
        let handled = self.owed.shown.keys().find(|topic| notices.iter().all(|it| it.topic != **topic));
        let has_badge = matches!(self.service, PushService::Apns | PushService::ApnsSandbox);
        let clear = handled.map(|topic| Errand::Clear { topic: *topic });
        clear.or((has_badge && badge < self.owed.badge).then_some(Errand::Badge))
    }

    pub(crate) fn message(&self, errand: &Errand, notices: &[&Notice], badge: usize) -> Message {
        let plain = |body: Wording| Some(("Crossing".to_owned(), body.said_in(self.language).to_owned()));
        let (topic, text) = match errand {
            Errand::Test => (
                Some(TEST_TOPIC),
                plain(Wording::new("This is a test. Pushes reach you.", "這是測試，推播可以送達。")),
            ),
            Errand::Show(notice) if self.titles => {
                let title = notice.title.chars().take(MAX_TITLE_CHARS).collect();
                (Some(notice.topic), Some((title, notice.body.said_in(self.language).to_owned())))
            }
            Errand::Show(notice) => {
                (Some(notice.topic), plain(Wording::new("Something needs you.", "有事等你處理。")))
            }
            Errand::Clear { topic } => (Some(*topic), None),
            Errand::Badge => (None, None),
        };
        let notice = if let Errand::Show(notice) = errand { Some(notice.at) } else { None };
        let standing = notices.iter().rev().take(MAX_STANDING).map(|notice| notice.topic).collect();
        Message { topic, text, notice, badge, standing }
    }

    /// `problem` is absent if the service accepted it.
    pub(crate) fn settle(&mut self, delivery: &Delivery, problem: Option<Problem>, now: Timestamp) {
        match (&delivery.errand, &problem) {
            (Errand::Test, None) => self.test = Some(PushTest::Accepted),
            (Errand::Test, Some(problem)) => self.test = Some(PushTest::Failed { problem: problem.clone() }),
            (Errand::Show(notice), None) => _ = self.owed.shown.insert(notice.topic, notice.at),
            (Errand::Show(notice), Some(_)) => _ = self.owed.refused.insert(notice.topic, notice.at),
            (Errand::Clear { topic }, _) => _ = self.owed.shown.remove(topic),
            (Errand::Badge, _) => {}
        }
        self.owed.badge = delivery.message.badge;
        match problem {
            Some(problem) => self.owed.failure = Some(Failure { problem, times: 0, at: now, retry_at: None }),
            None => {
                self.sent_at = Some(now);
                self.start_afresh();
                self.test.take_if(|test| matches!(test, PushTest::Failed { .. }));
            }
        }
    }

    pub(crate) fn back_off(
        &mut self,
        problem: Problem,
        first_millis: u64,
        asked_millis: u64,
        now: Timestamp,
    ) {
        let times = self.owed.failure.as_ref().map_or(0, |failure| failure.times);
        let backoff = first_millis.saturating_mul(1 << times.min(20)).min(LONGEST_BACKOFF_MILLIS);
        let retry_at = Some(now.plus_millis(backoff.max(asked_millis)));
        self.owed.failure = Some(Failure { problem, times: times.saturating_add(1), at: now, retry_at });
    }
}
