//! An agent's words, made fit to store.

const MAX_ACTIVITY_BYTES: usize = 8 << 10;
/// For the sentence that says why a run failed.
pub const MAX_DETAIL_BYTES: usize = 1000;

pub fn shown(text: &str) -> String {
    clip(text.trim_end(), MAX_ACTIVITY_BYTES)
}

pub fn detail(said: &str) -> String {
    clip(said.trim(), MAX_DETAIL_BYTES)
}

/// One of the owner's files, if it can be read.
pub fn read(path: &std::path::Path) -> Option<String> {
    std::fs::read(path).ok().map(|bytes| crossing_model::lossy_text(&bytes))
}

/// Keeps both ends: the first error and the final count are what matter in an output.
pub fn clip(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let (head, tail) = (&text[..text.floor_char_boundary(max_bytes / 2)], tail(text, max_bytes / 2));
    format!("{head}\n[{} bytes left out]\n{tail}", text.len() - head.len() - tail.len())
}

/// The end of what a failed agent printed, short enough for its last line to be in sight on a phone.
pub fn last_words(said: &str) -> String {
    const LINES: usize = 12;
    let (said, mut end) = (said.trim(), tail(said.trim(), MAX_DETAIL_BYTES));
    let breaks = end.rmatch_indices('\n').take(LINES).collect::<Vec<_>>();
    if breaks.len() < LINES && end.len() == said.len() {
        return end.to_owned();
    }
    if let Some((at, _)) = breaks.last() {
        end = &end[at + 1..];
    }
    format!("…\n{end}")
}

pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_keeps_both_ends_and_whole_characters() {
        assert_eq!(clip("一二三四五", 15), "一二三四五");
        assert_eq!(clip("一二三四五", 8), "一\n[9 bytes left out]\n五");
    }
}
