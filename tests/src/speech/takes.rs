//! A take on its way from a device.

use crossing_model::{Code, Problem};
use crossing_protocol::{Heard, MAX_PART_BYTES, MAX_TAKE_SECONDS, TAKE_RATE, TakePart};

use super::servers::{Endpoint, KEY};
use super::{assert_is_the_spec, set, spoken_spec, use_tiny};
use crate::harness::{Desk, eventually};
use crate::link::{Owner, block_on};

const SECOND: usize = 2 * TAKE_RATE as usize;

fn send(owner: &Owner, at: usize, sound: &[u8], last: bool) -> Result<Heard, Problem> {
    let (take, project, language) = ("one".into(), owner.project.clone(), "en-GB".into());
    block_on(owner.cli.hear(&TakePart { take, project, language, at: at as u32, last }, sound.to_vec()))
}

fn finish(owner: &Owner, at: usize, sound: &[u8]) -> Result<Heard, Problem> {
    eventually("the words", || {
        Some(send(owner, at, sound, true)).filter(|it| !matches!(it, Ok(Heard { done: false, .. })))
    })
}

#[test]
fn words_come_while_a_take_goes_on_and_parts_that_repeat_or_meet_a_new_daemon_are_heard_once() {
    let (mut owner, sound) = (Owner::new(), spoken_spec());
    use_tiny(&owner.desk, "");
    let early = eventually("a guess", || {
        Some(send(&owner, 0, &sound[..2 * SECOND], false).unwrap()).filter(|it| !it.guess.is_empty())
    });
    assert!(early.guess.contains("dark") && !early.done, "{early:?}");

    owner.desk.kill_daemon();
    owner.desk.serve();
    let owner = Owner::at(owner.desk);
    let forgotten = send(&owner, 2 * SECOND, &sound[2 * SECOND..], true).unwrap();
    assert_eq!((forgotten.received, forgotten.done), (0, false));
    assert_eq!(send(&owner, 0, &sound[..3 * SECOND], false).unwrap().received as usize, 3 * SECOND);
    assert_eq!(send(&owner, 0, &sound[..SECOND], false).unwrap().received as usize, 3 * SECOND);
    let heard = finish(&owner, SECOND, &sound[SECOND..]).unwrap();
    assert_is_the_spec(&heard.text);
    assert_eq!(send(&owner, SECOND, &sound[SECOND..], true), Ok(heard));
}

#[cfg(target_os = "linux")]
#[test]
fn whisper_leaves_memory_when_idle_and_its_failure_costs_only_a_second_try() {
    let (owner, sound) = (Owner::new(), spoken_spec());
    let whisper = || {
        let mut pgrep = owner.desk.command("pgrep");
        let found =
            pgrep.args(["-P", &owner.desk.daemon_id().to_string(), "-f", "crossing whisper"]).output();
        Some(String::from_utf8(found.unwrap().stdout).unwrap().trim().to_owned()).filter(|id| !id.is_empty())
    };
    set(&owner.desk, &format!("model = {:?}", super::clip("spec.wav")));
    assert!(finish(&owner, 0, &sound).unwrap_err().message.starts_with("Whisper ended"));

    use_tiny(&owner.desk, "");
    assert_is_the_spec(&finish(&owner, 0, &sound).unwrap().text);
    assert!(whisper().is_some());

    use_tiny(&owner.desk, "idle_seconds = 0");
    let (take, project, language) = ("two".into(), owner.project.clone(), "en".into());
    let empty = TakePart { take, project, language, at: 0, last: true };
    eventually("its end", || block_on(owner.cli.hear(&empty, Vec::new())).unwrap().done.then_some(()));
    eventually("no Whisper", || whisper().is_none().then_some(()));
}

#[test]
fn ten_minutes_are_taken_in_pieces_and_what_is_past_a_limit_is_refused() {
    let (owner, endpoint) = (Owner::at(Desk::with_caps("")), Endpoint::start("Words."));
    set(&owner.desk, &format!("[endpoint]\nurl = {:?}\nmodel = \"whisper-1\"\nkey = {KEY:?}", endpoint.url));
    let mut minute = spoken_spec();
    minute.resize(60 * SECOND, 0);
    let sound = minute.repeat(10);
    for (index, part) in sound.chunks(MAX_PART_BYTES).enumerate() {
        send(&owner, index * MAX_PART_BYTES, part, false).unwrap();
    }
    let text = finish(&owner, sound.len(), &[]).unwrap().text;
    let prompts = endpoint.prompts();
    // A part's end can fall in the pause between the clip's two sentences.
    assert!((10..=20).contains(&prompts.len()), "{prompts:?}");
    assert_eq!(text, vec!["Words."; prompts.len()].join(" "));
    assert_eq!(prompts[1], prompts[0].clone() + " Words.");

    let refusal = |at, sound: &[u8]| send(&owner, at, sound, false).unwrap_err().code;
    assert_eq!(refusal(MAX_TAKE_SECONDS as usize * SECOND, &[0; 2]), Code::TooLarge);
    assert_eq!(refusal(0, &[0; 3]), Code::Invalid);
}

#[test]
fn a_backlog_of_takes_waits_for_room_and_pushes_out_none_that_is_being_heard() {
    let (owner, endpoint) = (Owner::at(Desk::with_caps("")), Endpoint::start("Words."));
    set(&owner.desk, &format!("[endpoint]\nurl = {:?}\nmodel = \"whisper-1\"", endpoint.url));
    let send = |take: u32, at, last| {
        let (take, project, language) = (take.to_string(), owner.project.clone(), "en".into());
        block_on(owner.cli.hear(&TakePart { take, project, language, at, last }, vec![0; 2]))
    };
    (1..=8).for_each(|take| assert_eq!(send(take, 0, false).unwrap().received, 2));
    assert_eq!(send(9, 0, false).unwrap_err().code, Code::Busy);

    eventually("its end", || send(8, 2, true).unwrap().done.then_some(()));
    assert_eq!(send(9, 0, false).unwrap().received, 2);
    assert_eq!(send(1, 2, false).unwrap().received, 4);
}
