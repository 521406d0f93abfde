//! How a command ended, and as much of what it printed as is worth keeping.

use std::collections::VecDeque;

use crossing_model::{BlobSink, Observation};

const KEPT_BYTES: usize = 1 << 20;
const OBSERVED_TAIL: usize = 4 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// 128 plus the signal, for one that was killed. Absent if it timed out or a service did not start.
    pub exit: Option<i32>,
    pub timed_out: bool,
    pub millis: u64,
    /// Standard output and error as they interleaved: the first and the last 512 KiB.
    pub bytes: Vec<u8>,
    /// It ran outside the sandbox, or had a step run there.
    pub unconfined: bool,
}

impl Output {
    pub fn passed(&self) -> bool {
        self.exit == Some(0)
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    pub fn observation(&self, name: &str, run: &str, blobs: &dyn BlobSink) -> Observation {
        let text = self.text();
        let cut = text.ceil_char_boundary(text.len().saturating_sub(OBSERVED_TAIL));
        let store =
            || blobs.put(text.as_bytes()).inspect_err(|error| tracing::warn!(%error, "output not kept"));
        Observation {
            name: name.to_owned(),
            run: run.to_owned(),
            exit: self.exit,
            timed_out: self.timed_out,
            millis: self.millis,
            tail: text[cut..].to_owned(),
            output: if cut > 0 { store().ok() } else { None },
            unconfined: self.unconfined,
            ..Observation::default()
        }
    }
}

/// The head and the tail of a stream, in bounded memory.
pub struct Capture {
    /// Kept from each end.
    end: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Default for Capture {
    fn default() -> Self {
        Self::new(KEPT_BYTES)
    }
}

impl Capture {
    pub fn new(max_bytes: usize) -> Self {
        Self { end: max_bytes / 2, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.end - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.end);
        self.tail.drain(..excess);
        self.left_out += excess as u64;
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.head.extend_from_slice(self.tail.make_contiguous());
        self.head
    }
}

#[cfg(test)]
mod tests {
    use crossing_model::Digest;

    use super::*;

    struct Hashes;

    impl BlobSink for Hashes {
        fn put(&self, bytes: &[u8]) -> std::io::Result<Digest> {
            Ok(Digest::of(bytes))
        }

        fn get(&self, _: &Digest) -> std::io::Result<Vec<u8>> {
            Err(std::io::ErrorKind::NotFound.into())
        }
    }

    #[test]
    fn a_long_output_is_a_blob_and_its_tail_is_cut_between_characters() {
        let text = "測".repeat(2000);
        let observed =
            Output { bytes: text.clone().into(), ..Output::default() }.observation("n", "r", &Hashes);
        assert_eq!((observed.tail, observed.output), ("測".repeat(1365), Some(Digest::of(text.as_bytes()))));
    }

    #[test]
    fn a_short_output_needs_no_blob() {
        let observed = Output { bytes: b"ok\xff".into(), ..Output::default() }.observation("n", "r", &Hashes);
        assert_eq!((observed.tail.as_str(), observed.output), ("ok\u{fffd}", None));
    }
}
