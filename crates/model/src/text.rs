//! Outside text, made fit for where it is shown.

/// Its words, with one space between them. So it cannot pass for a line of something else.
pub fn one_line(text: &str) -> String {
    let words = text.split(|char: char| char.is_whitespace() || char.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// At most `max_chars` characters, of which the last is `…` if there were more.
pub fn cut(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// As a Markdown code block that the text cannot end.
pub fn fenced(text: &str) -> String {
    let fence = "`".repeat(most_backticks(text).max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

/// As a Markdown code span that the line cannot end.
pub fn code_span(line: &str) -> String {
    let ticks = "`".repeat(most_backticks(line) + 1);
    let pad = if ticks.len() > 1 || line.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

fn most_backticks(text: &str) -> usize {
    text.split(|char| char != '`').map(str::len).max().unwrap_or_default()
}
