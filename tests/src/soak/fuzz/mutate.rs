//! Turns valid samples into nearly valid ones.

use std::ops::Range;

use fastrand::Rng;

const MAX_BYTES: usize = 128 << 10;

/// Of two, three and four bytes; some change their length with their case, or have no width.
pub const WIDE: [&str; 8] = ["é", "深", "😀", "İ", "ß", "\u{301}", "\u{202e}", "\u{feff}"];
const PUNCTUATION: &str = "\"'`\\/{}[]()<>,:;=*?!#%&@+-._~|$ \t\r\n\0\u{1b}\u{9b}“”，：　";
const WORDS: &str = r#"null true false [] {} "" .. ../ ** **/ {a,b} [!a] \u0000 \ud800 ``` %00 %ff NaN inf"#;
const NUMBERS: &str = "0 -1 -0 0.5 255 256 65536 2147483648 -2147483649 4294967296 9223372036854775807 \
    18446744073709551615 18446744073709551616 1e19 1e308 1e999 1e-999 999999999999999999999999999999999999999999";
const NESTS: [(&str, &str); 7] = [
    ("[", "]"),
    ("{\"a\":", "}"),
    ("{a=", "}"),
    ("{a,", "}"),
    ("> ", ""),
    ("*", "*"),
    ("<array>", "</array>"),
];

/// One of the samples, with a few changes.
pub fn mutant(samples: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = rng.choice(samples).unwrap().clone();
    for _ in 0..rng.choice([1, 1, 1, 2, 3, 8]).unwrap() {
        let other = rng.choice(samples).unwrap();
        let (place, new) = change(&bytes, other, rng);
        bytes.splice(place, new);
        bytes.truncate(MAX_BYTES);
    }
    bytes
}

/// What to replace, and by what.
fn change(bytes: &[u8], other: &[u8], rng: &mut Rng) -> (Range<usize>, Vec<u8>) {
    // A file's head decides how the rest is read.
    let reach = if rng.u8(..4) == 0 { bytes.len().min(64) } else { bytes.len() };
    let at = rng.usize(..=reach);
    let span = |length: usize| at..bytes.len().min(at + length);
    let word = run_at(bytes, at, is_in_word);
    let one_of = |list: &str, rng: &mut Rng| rng.choice(list.split(' ').collect::<Vec<_>>()).unwrap().into();
    let mark = rng.choice(PUNCTUATION.chars().collect::<Vec<_>>()).unwrap().to_string();
    let times = (1 << rng.u32(..13)) + rng.usize(..4);
    match rng.u8(..14) {
        0 => (span(1), vec![rng.u8(..)]),
        1 => {
            (span(4), rng.choice([[0; 4], [0xff; 4], [0x7f, 0xff, 0xff, 0xff], [0, 0, 0, 1]]).unwrap().into())
        }
        2 => (span(rng.usize(1..40)), Vec::new()),
        3 => (span(bytes.len()), Vec::new()),
        4 => (span(0), bytes[span(rng.usize(1..60))].repeat(times.min(300))),
        5 => (span(bytes.len()), other[rng.usize(..=other.len())..].to_vec()),
        6 => (span(rng.usize(..2)), mark.into()),
        7 => (span(0), rng.choice(WIDE).unwrap().repeat(if rng.bool() { 1 } else { times }).into()),
        8 => (word, one_of(WORDS, rng)),
        9 => (word, other[run_at(other, rng.usize(..=other.len()), is_in_word)].to_vec()),
        10 => (word.clone(), bytes[word].to_ascii_uppercase()),
        11 | 12 => (run_at(bytes, at, u8::is_ascii_digit), one_of(NUMBERS, rng)),
        _ => {
            let (open, close) = rng.choice(NESTS).unwrap();
            let closed = close.repeat(times * rng.usize(..2));
            (word.clone(), [open.repeat(times).as_bytes(), &bytes[word], closed.as_bytes()].concat())
        }
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(byte)
}

/// The first run of such bytes that ends after `at`.
fn run_at(bytes: &[u8], at: usize, belongs: fn(&u8) -> bool) -> Range<usize> {
    let Some(inside) = (at..bytes.len()).find(|at| belongs(&bytes[*at])) else { return at..at };
    let before = bytes[..inside].iter().rev().take_while(|byte| belongs(byte)).count();
    inside - before..inside + bytes[inside..].iter().take_while(|byte| belongs(byte)).count()
}
