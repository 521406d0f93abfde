//! The limits on recordings, which here are silent.

use std::fs;

use crossing_protocol::{MAX_PART_BYTES, TakePart};

use super::{assert_refused, assert_stated, desk_under_caps, is_short, project};
use crate::harness::{Desk, Ran, eventually};
use crate::link::{Owner, block_on};
use crate::soak::size;
use crate::speech::{use_tiny, wav};

fn transcribe(desk: &Desk, rate: u32, seconds: usize) -> Ran {
    let (path, bytes) = (desk.repo.join("silence.wav"), 2 * rate as usize * seconds);
    fs::write(&path, wav(rate, bytes, &[])).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_len(44 + bytes as u64).unwrap();
    desk.run(&["transcribe", "silence.wav"])
}

#[test]
fn a_recording_may_have_each_stated_rate_and_length_and_no_other() {
    assert_stated("dictation", "from 4 to 384 kHz and up to 3 hours long");
    let desk = desk_under_caps();
    use_tiny(&desk, "");
    for rate in [3999, 384_001] {
        assert_refused(&transcribe(&desk, rate, 1), &format!("its rate is {rate} Hz"));
    }
    // A second is allowed for what codecs add.
    for &seconds in &[36 * 3600, 3 * 3600 + 2][..size(1, 2)] {
        assert_refused(&transcribe(&desk, 16_000, seconds), "longer than 3 hours");
    }
    for &(rate, seconds) in size(&[][..], &[(4000, 1), (384_000, 1), (16_000, 3 * 3600)]) {
        let ran = transcribe(&desk, rate, seconds);
        assert_eq!((ran.exit, &*ran.stderr), (0, "No speech was heard.\n"), "{seconds} s at {rate} Hz");
    }
}

/// `speech/takes.rs` goes past it.
#[test]
fn a_take_may_last_half_an_hour() {
    assert_stated("api", "A take lasts at most 30 minutes");
    if is_short() {
        return;
    }
    let (owner, bytes) = (Owner::at(project("")), 30 * 60 * 2 * 16_000);
    use_tiny(&owner.desk, "");
    let send = |at: usize| {
        let (take, project, language) = ("one".into(), owner.project.clone(), "en".into());
        let part = TakePart { take, project, language, at: at as u32, last: at == bytes };
        block_on(owner.cli.hear(&part, vec![0; MAX_PART_BYTES.min(bytes - at)])).unwrap()
    };
    (0..bytes).step_by(MAX_PART_BYTES).for_each(|at| drop(send(at)));
    let heard = eventually("its end", || Some(send(bytes)).filter(|heard| heard.done));
    assert_eq!(heard.received as usize, bytes);
}
