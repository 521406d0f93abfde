//! Splits a stream into lines, in bounded memory.

use crossing_sandbox::Capture;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::time::Instant;

/// The line so far. One of over `max_bytes` loses its middle, and says so on a line between its ends, which no JSON
/// survives.
pub struct Line {
    bytes: Capture,
    max_bytes: usize,
}

impl Line {
    pub fn new(max_bytes: usize) -> Self {
        Self { bytes: Capture::new(max_bytes), max_bytes }
    }

    /// Takes `chunk` up to its first line break. Gives how much that was, and the line if it is complete.
    pub fn push(&mut self, chunk: &[u8]) -> (usize, Option<String>) {
        let end = memchr::memchr(b'\n', chunk);
        let length = end.unwrap_or(chunk.len());
        self.bytes.push(&chunk[..length]);
        (length + usize::from(end.is_some()), end.map(|_| self.take()))
    }

    fn take(&mut self) -> String {
        let bytes = std::mem::replace(&mut self.bytes, Capture::new(self.max_bytes)).into_bytes();
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Line,
    /// When anything last came, if only a part of a line.
    pub heard_at: Instant,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R, max_bytes: usize) -> Self {
        let reader = BufReader::with_capacity(64 << 10, reader);
        Self { reader, line: Line::new(max_bytes), heard_at: Instant::now() }
    }

    /// Nothing is lost if the future is dropped.
    pub async fn next(&mut self) -> Option<String> {
        while let Ok([_, ..]) = self.reader.fill_buf().await {
            self.heard_at = Instant::now();
            if let Some(line) = self.ready() {
                return Some(line);
            }
        }
        Some(self.line.take()).filter(|last| !last.is_empty())
    }

    /// The next line, if all of it has been read already.
    pub fn ready(&mut self) -> Option<String> {
        let (taken, line) = self.line.push(self.reader.buffer());
        self.reader.consume(taken);
        line
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn a_giant_line_keeps_both_its_ends_and_those_around_it_are_kept() {
        let stream = b"one\n\n".chain(tokio::io::repeat(b'x').take(1 << 20)).chain(&b"end\n\xfflast"[..]);
        let (mut lines, mut read) = (Lines::new(stream, 6), Vec::new());
        while let Some(line) = lines.next().await {
            read.push(line);
        }
        assert_eq!(read, ["one", "", "xxx\n[1048573 bytes left out]\nend", "\u{fffd}last"]);
    }
}
