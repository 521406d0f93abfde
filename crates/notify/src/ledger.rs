//! What has been told, and to whom. It is level-triggered: given all that waits for the owner now, it works out what
//! is news, what has been handled, and what each channel is owed.

use std::collections::{BTreeMap, BTreeSet};

use crossing_model::{
    Code, DeviceId, Digest, Notice, NoticeLanguage, Problem, PushService, PushTest, QuietHours, Timestamp,
    Wording,
};
use serde::{Deserialize, Serialize};

use crate::channel::Owed;
use crate::{Address, Channel, Delivery, Errand, Outcome, invalid, quiet};

const MAX_CHANNELS: usize = 64;

/// Something that waits for the owner, as it stands now.
#[derive(Clone, Debug, Default)]
pub struct News {
    /// One subject never shows as two notices.
    pub subject: String,
    /// Names each thing in it. It is news while it has a mark that no subject has been told with.
    pub marks: BTreeSet<String>,
    /// More is likely to follow, so it waits this long to be told with that.
    pub hold_millis: u64,
    pub title: String,
    pub body: Wording,
    pub address: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub channels: Vec<Channel>,
    /// Their names in the vault.
    pub keys: BTreeMap<PushService, Digest>,
    /// The public half of Web Push's key.
    pub web_key: Option<String>,
    /// The devices that open `crossing://` links.
    pub apps: BTreeSet<DeviceId>,
    quiet: Option<QuietHours>,
    subjects: BTreeMap<String, Subject>,
    last_channel: u32,
    last_told: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Subject {
    told: BTreeSet<String>,
    untold_since: Option<Timestamp>,
    notice: Option<Notice>,
}

impl Ledger {
    /// Takes all that waits now. Returns when something that is held back falls due.
    pub fn hear(&mut self, all: Vec<News>, now: Timestamp) -> Option<Timestamp> {
        let mut before = std::mem::take(&mut self.subjects);
        let mut told: BTreeSet<String> = before.values().flat_map(|it| it.told.clone()).collect();
        let mut alarms = Vec::new();
        for news in all {
            let mut subject = before.remove(&news.subject).unwrap_or_default();
            subject.told = &news.marks & &told;
            let mut told_at = subject.notice.as_ref().map(|it| it.at).filter(|_| !subject.told.is_empty());
            subject.untold_since =
                (subject.told != news.marks).then(|| subject.untold_since.unwrap_or(now).min(now));
            if let Some(since) = subject.untold_since {
                let due = since.plus_millis(news.hold_millis);
                match self.quiet_until(now).or((due > now).then_some(due)) {
                    Some(later) => alarms.push(later),
                    None => {
                        told.extend(news.marks.clone());
                        self.last_told = now.max(self.last_told.plus_millis(1));
                        (told_at, subject.told, subject.untold_since) =
                            (Some(self.last_told), news.marks, None);
                    }
                }
            }
            subject.notice = told_at.map(|at| Notice {
                topic: topic(&news.subject),
                at,
                title: news.title.replace(char::is_control, " "),
                body: news.body,
                address: news.address,
            });
            self.subjects.insert(news.subject, subject);
        }
        let notices = standing(&self.subjects);
        self.channels.iter_mut().for_each(|channel| channel.forget_handled(&notices));
        alarms.into_iter().min()
    }

    /// Oldest first.
    pub fn notices(&self) -> Vec<&Notice> {
        standing(&self.subjects)
    }

    /// The next thing to send on a channel, and the time before which it must not be sent.
    pub fn next(&self, channel: &Channel, badge: usize, now: Timestamp) -> Option<(Delivery, Timestamp)> {
        if self.needs_key(channel) {
            return None;
        }
        let notices = self.notices();
        let rested = channel.rested_at(now);
        let test = (channel.test == Some(PushTest::Sending)).then_some((Errand::Test, now));
        let news = channel.news(&notices).map(|it| (it, self.quiet_until(rested).unwrap_or(rested)));
        let tidying = channel.tidying(&notices, badge).map(|it| (it, rested));
        let (errand, at) = [test, news, tidying].into_iter().flatten().min_by_key(|(_, at)| *at)?;
        let delivery = Delivery {
            channel: channel.id,
            address: channel.address.clone(),
            key: self.keys.get(&channel.service).cloned(),
            message: channel.message(&errand, &notices, badge),
            errand,
        };
        Some((delivery, at))
    }

    pub fn record(&mut self, delivery: &Delivery, outcome: Outcome, now: Timestamp) {
        let Some(channel) = self.channels.iter_mut().find(|it| it.id == delivery.channel) else { return };
        // What became of an earlier token or key says nothing of the present one.
        let is_outdated =
            channel.address != delivery.address || self.keys.get(&channel.service) != delivery.key.as_ref();
        match outcome {
            Outcome::Accepted => channel.settle(delivery, None, now),
            _ if is_outdated => {}
            Outcome::Gone => self.channels.retain(|it| it.id != delivery.channel),
            Outcome::Refused(problem) => channel.settle(delivery, Some(problem), now),
            Outcome::Later { problem, first_millis, asked_millis } => {
                if delivery.errand == Errand::Test {
                    channel.test = Some(PushTest::Failed { problem: problem.clone() });
                }
                channel.back_off(problem, first_millis, asked_millis, now);
            }
        }
    }

    /// `name` is the address's in the vault. A device has one token, and a topic one channel, so these are renewed.
    pub fn add(
        &mut self,
        address: &Address,
        name: Digest,
        device: Option<DeviceId>,
        language: NoticeLanguage,
    ) -> Result<(), Problem> {
        let links = address.links();
        let is_same = |it: &Channel| it.links == links && (links.is_some() || it.device == device);
        // An app that is paired anew keeps its token.
        self.channels.retain(|it| is_same(it) || it.address != name);
        let service = address.service();
        if let Some(channel) = self.channels.iter_mut().find(|it| is_same(it)) {
            (channel.service, channel.address, channel.language) = (service, name, language);
            channel.start_afresh();
            return Ok(());
        }
        if self.channels.len() >= MAX_CHANNELS {
            let message = format!("A desktop has at most {MAX_CHANNELS} push channels.");
            return Err(invalid(message, "Remove one with `crossing notify remove`."));
        }
        self.last_channel += 1;
        self.channels.push(Channel {
            id: self.last_channel,
            service,
            address: name,
            device,
            links,
            language,
            // It alone is encrypted all the way to the device.
            titles: service == PushService::WebPush,
            test: None,
            sent_at: None,
            owed: Owed::since(self.last_told),
        });
        Ok(())
    }

    pub fn channel(&mut self, id: u32) -> Result<&mut Channel, Problem> {
        self.channels.iter_mut().find(|channel| channel.id == id).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("There is no push channel {id}."))
                .hint("`crossing notify list` lists them.")
        })
    }

    pub fn add_key(&mut self, service: PushService, name: Digest) {
        let had_none = self.keys.insert(service, name).is_none();
        for channel in self.channels.iter_mut().filter(|channel| channel.service == service) {
            channel.start_afresh();
            if had_none {
                channel.owed.since = self.last_told;
            }
        }
    }

    /// Web Push's stays, since every browser's subscription depends on it.
    pub fn remove_keys(&mut self, services: &[PushService]) {
        self.keys.retain(|service, _| *service == PushService::WebPush || !services.contains(service));
        for channel in self.channels.iter_mut().filter(|channel| services.contains(&channel.service)) {
            channel.test = None;
            channel.start_afresh();
        }
    }

    pub fn needs_key(&self, channel: &Channel) -> bool {
        !matches!(channel.service, PushService::Ntfy | PushService::Openclaw)
            && !self.keys.contains_key(&channel.service)
    }

    /// Without an id, every channel.
    pub fn test(&mut self, id: Option<u32>) -> Result<(), Problem> {
        id.map(|id| self.channel(id)).transpose()?;
        if self.channels.is_empty() {
            return Err(Problem::new(Code::NotFound, "There is no push channel to test.")
                .hint("`crossing notify add ntfy` makes one that needs no account."));
        }
        let tested = self.channels.iter().filter(|channel| id.is_none_or(|id| id == channel.id));
        for (id, service, needs_key) in
            tested.map(|it| (it.id, it.service, self.needs_key(it))).collect::<Vec<_>>()
        {
            let kind = if service == PushService::Fcm { "fcm" } else { "apns" };
            let problem = Problem::new(Code::Environment, format!("This desktop has no key for {service}."))
                .hint(format!("Give it one with `crossing notify add {kind}`."));
            self.channel(id)?.test =
                Some(if needs_key { PushTest::Failed { problem } } else { PushTest::Sending });
        }
        Ok(())
    }

    pub fn quiet(&self) -> Option<&QuietHours> {
        self.quiet.as_ref()
    }

    pub fn set_quiet(&mut self, hours: Option<QuietHours>) -> Result<(), Problem> {
        hours.iter().try_for_each(quiet::check)?;
        self.quiet = hours;
        Ok(())
    }

    /// The names of all that it needs from the vault.
    pub fn secrets(&self) -> BTreeSet<&Digest> {
        self.channels.iter().map(|channel| &channel.address).chain(self.keys.values()).collect()
    }

    fn quiet_until(&self, now: Timestamp) -> Option<Timestamp> {
        quiet::until(self.quiet.as_ref()?, now)
    }
}

fn standing(subjects: &BTreeMap<String, Subject>) -> Vec<&Notice> {
    let mut notices: Vec<_> = subjects.values().filter_map(|subject| subject.notice.as_ref()).collect();
    notices.sort_by_key(|notice| notice.at);
    notices
}

/// A number, because that is what a phone knows its notifications by. From a hash, so that desktops do not clash.
fn topic(subject: &str) -> i32 {
    let digest = Digest::of(subject.as_bytes());
    i32::from_str_radix(&digest.as_str()[..7], 16).expect("a digest is hexadecimal") | 1 << 28
}
