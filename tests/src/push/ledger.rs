//! The ledger's rules that turn on the time, which is an argument here.

use crossing_model::{Code, Digest, NoticeLanguage, Problem, PushSecret, QuietHours, Timestamp};
use crossing_notify::{Address, Delivery, Errand, Ledger, News, Outcome};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// 2030-03-09 at 00:00 UTC. New York's clocks go forward in the night after.
const DAY: Timestamp = Timestamp(1_899_244_800_000);
const HOUR: u64 = 3_600_000;

fn ledger() -> Ledger {
    let address = Address::ntfy(Some(PushSecret("http://127.0.0.1/news".into())), None).unwrap();
    let mut ledger = Ledger::default();
    ledger.add(&address, Digest::of(b"news"), None, NoticeLanguage::English).unwrap();
    ledger
}

fn news(subject: &str, marks: &[&str], hold_millis: u64) -> News {
    let marks = marks.iter().map(ToString::to_string).collect();
    News { subject: subject.into(), marks, hold_millis, ..News::default() }
}

fn next(ledger: &Ledger, now: Timestamp) -> Option<(Delivery, Timestamp)> {
    ledger.next(&ledger.channels[0], 0, now)
}

fn later(first_millis: u64) -> Outcome {
    Outcome::Later { problem: Problem::new(Code::Unreachable, "Down."), first_millis, asked_millis: 0 }
}

#[test]
fn a_slow_build_gets_a_push_of_its_own_in_place_of_its_batchs() {
    let (mut ledger, due) = (ledger(), DAY.plus_millis(60_000));
    for now in [DAY, DAY.plus_millis(59_999)] {
        assert_eq!(ledger.hear(vec![news("goal", &["finished"], 60_000)], now), Some(due));
        assert_eq!(next(&ledger, now), None);
    }
    let mut topics = Vec::new();
    for (news, now) in
        [(news("goal", &["finished"], 60_000), due), (news("goal", &["finished", "ready"], 0), due)]
    {
        assert_eq!(ledger.hear(vec![news], now), None);
        let (delivery, _) = next(&ledger, now).unwrap();
        ledger.record(&delivery, Outcome::Accepted, now);
        assert_eq!(next(&ledger, now), None);
        topics.push(delivery.message.topic);
    }
    assert_eq!(topics[0], topics[1]);
}

#[test]
fn quiet_hours_end_by_the_owners_clock_and_hold_a_retry_back_too() {
    let mut ledger = ledger();
    ledger
        .set_quiet(Some(QuietHours { from: 22 * 60, until: 7 * 60, zone: Some("America/New_York".into()) }))
        .unwrap();
    let (evening, morning) = (DAY.plus_millis(27 * HOUR), DAY.plus_millis(35 * HOUR));
    let just_before = Timestamp(evening.0 - 1);
    assert_eq!(ledger.hear(vec![news("a", &["a"], 0)], just_before), None);
    let (delivery, _) = next(&ledger, just_before).unwrap();
    ledger.record(&delivery, later(1000), just_before);
    assert_eq!(next(&ledger, just_before).unwrap().1, morning);

    let both = || vec![news("a", &["a"], 0), news("b", &["b"], 0)];
    assert_eq!(ledger.hear(both(), evening), Some(morning));
    assert_eq!(ledger.hear(both(), Timestamp(morning.0 - 1)), Some(morning));
    assert_eq!((ledger.hear(both(), morning), ledger.notices().len()), (None, 2));
}

#[test]
fn the_wait_doubles_up_to_an_hour_and_the_third_failure_is_shown() {
    let mut ledger = ledger();
    ledger.hear(vec![news("a", &["a"], 0)], DAY);
    let waits = [(); 4].map(|()| {
        let (delivery, at) = next(&ledger, DAY).unwrap();
        ledger.record(&delivery, later(15 * 60_000), at);
        let channel = &ledger.channels[0];
        (channel.retry_at().unwrap().millis_since(at) / 60_000, channel.problem().is_some())
    });
    assert_eq!(waits, [(15, false), (30, false), (60, true), (60, true)]);
}

#[test]
fn the_longest_title_is_cut_and_stays_one_line() {
    let mut ledger = ledger();
    ledger.channels[0].titles = true;
    ledger.hear(vec![News { title: "長\n".repeat(5000), ..news("a", &["a"], 0) }], DAY);
    assert_eq!(next(&ledger, DAY).unwrap().0.message.text.unwrap().0, "長 ".repeat(60));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    /// Each step has the marks of three subjects, and says whether the service is down.
    #[test]
    fn through_outages_and_restarts_a_phone_ends_up_showing_what_stands_and_nothing_twice(
        steps in prop::collection::vec(([0..4usize, 0..4, 0..4], any::<bool>()), 1..20),
    ) {
        let (mut ledger, mut now) = (ledger(), DAY);
        let (mut on_phone, mut sounded) = (std::collections::BTreeMap::new(), Vec::new());
        for (counts, is_down) in steps {
            now = now.plus_millis(2 * HOUR);
            let subjects = ["a", "b", "c"].into_iter().zip(counts).filter(|(_, count)| *count > 0);
            let marked = |(subject, count): (&str, usize)| News {
                marks: (0..count).map(|mark| format!("{subject}{mark}")).collect(),
                ..news(subject, &[], 0)
            };
            ledger = serde_json::from_str(&serde_json::to_string(&ledger).unwrap()).unwrap();
            ledger.hear(subjects.map(marked).collect(), now);
            while let Some((delivery, _)) = next(&ledger, now).filter(|(_, at)| *at <= now) {
                match &delivery.errand {
                    _ if is_down => {}
                    Errand::Show(notice) => {
                        prop_assert!(!sounded.contains(&notice.at));
                        sounded.push(notice.at);
                        on_phone.insert(notice.topic, notice.at);
                    }
                    Errand::Clear { topic } => prop_assert!(on_phone.remove(topic).is_some()),
                    Errand::Test | Errand::Badge => prop_assert!(false),
                }
                ledger.record(&delivery, if is_down { later(1000) } else { Outcome::Accepted }, now);
            }
            let standing: std::collections::BTreeMap<_, _> = ledger.notices().iter().map(|it| (it.topic, it.at)).collect();
            prop_assert_eq!(standing.len(), counts.iter().filter(|count| **count > 0).count());
            prop_assert!(is_down || on_phone == standing);
        }
    }
}

#[test]
fn a_clock_that_is_set_back_puts_off_neither_held_news_nor_a_retry() {
    let (mut ledger, held) = (ledger(), || vec![news("goal", &["finished"], 60_000)]);
    ledger.hear(held(), DAY.plus_millis(9000 * HOUR));
    let due = ledger.hear(held(), DAY.plus_millis(HOUR)).unwrap();
    assert_eq!(ledger.hear(held(), due), None);
    let (delivery, _) = next(&ledger, due).unwrap();
    ledger.record(&delivery, later(1000), due);
    assert_eq!(next(&ledger, DAY).unwrap().1, DAY);
}
