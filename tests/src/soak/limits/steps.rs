//! The limits of `crossing step`, as its caller meets them.

use super::{MIB, assert_stated, is_short, project};
use crate::confinement::traced;

/// What a maker says that runs `script`, where the step `ios` runs `step`.
fn said(step: &str, script: &str) -> Vec<String> {
    let desk =
        project(&format!("[[check]]\nname = 'ios'\nrun = '{step}'\nconfined = false\nwhen = 'merge'\n"));
    desk.script("a", &format!("{script}; make_file"));
    desk.run_one();
    traced(&desk, "said", "text")
}

#[test]
fn a_step_takes_so_long_a_name_and_streams_so_much() {
    assert_stated("sandbox", "at most 300 bytes long");
    assert_stated("sandbox", "past 8 MiB, only its end");
    if is_short() {
        return;
    }
    // The name is the number of bytes to print, after many zeros.
    let ask = |length: usize, bytes: usize| format!("crossing step ios {bytes:0length$}");
    let script = format!(
        "{} || true; {} | wc -c; {} | grep -a 'left out'; {} >out; tail -n 1 out; wc -c <out; rm out",
        ask(301, 1),
        ask(300, 8 * MIB - 4),
        ask(1, 8 * MIB - 3),
        ask(1, 2048 * MIB),
    );
    let said = said("head -c $CROSSING_TEST /dev/zero; printf \"\\nEnd\"", &script);
    assert!(said[0].contains("at most 300 bytes long"), "{said:?}");
    let number = |line: usize| said[line].trim().parse::<usize>().unwrap();
    assert_eq!((number(1), &*said[2]), (8 * MIB, "[Output left out. Its end follows.]"));
    let (end, bytes) = said[3].split_at(3);
    assert!(end == "End" && bytes.trim().parse::<usize>().unwrap() < 9 * MIB, "{said:?}");
}

#[test]
fn a_step_hands_over_so_many_pictures() {
    assert_stated("sandbox", "`$CROSSING_SHOTS`, up to 256 MiB");
    let ask = |bytes| {
        format!("crossing step ios {}; cat /dev/null $(find $CROSSING_SHOTS -type f) | wc -c", bytes - MIB)
    };
    if is_short() {
        return;
    }
    let step = "cd $CROSSING_SHOTS; truncate -s 1M a.png; truncate -s $CROSSING_TEST b.png";
    let said = said(step, &format!("{}; {}", ask(256 * MIB + 1), ask(256 * MIB)));
    let refusal = "The step's pictures were not taken: they are over 256 MiB in all.";
    assert_eq!(Vec::from_iter(said.iter().map(|it| it.trim())), [refusal, "0", &(256 * MIB).to_string()]);
}
