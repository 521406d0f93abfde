//! What leads up to a log's last error. Its very end is only the runner's cleaning up.

use crossing_model::CI_LOG_BYTES;

#[derive(Default)]
pub struct Excerpt {
    line: Vec<u8>,
    recent: String,
    at_error: Option<String>,
}

impl Excerpt {
    pub fn read(&mut self, chunk: &[u8]) {
        for part in chunk.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(part.iter().take((CI_LOG_BYTES / 4).saturating_sub(self.line.len())));
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}');
        let timed = line.split_once(' ').filter(|(time, _)| time.parse::<jiff::Timestamp>().is_ok());
        let line = timed.map_or(line, |(_, rest)| rest).trim_end();
        self.recent.extend([line, "\n"]);
        if self.recent.len() > 2 * CI_LOG_BYTES {
            self.recent = self.tail();
        }
        if line.starts_with("##[error]") {
            self.at_error = Some(self.tail());
        }
    }

    fn tail(&self) -> String {
        let start = self.recent.ceil_char_boundary(self.recent.len().saturating_sub(CI_LOG_BYTES));
        let tail = &self.recent[start..];
        tail.split_once('\n').filter(|_| start > 0).map_or(tail, |(_, whole_lines)| whole_lines).to_owned()
    }

    pub fn finish(mut self) -> String {
        self.end_line();
        self.at_error.take().unwrap_or_else(|| self.tail()).trim_end().to_owned()
    }
}
