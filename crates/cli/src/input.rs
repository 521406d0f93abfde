//! The files that the owner names: a spec, its pictures, a plan.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crossing_model::{Code, Config, MAX_CONFIG_BYTES, MAX_PLAN_BYTES, Problem, exact_text};
use crossing_protocol::MAX_PICTURE_BYTES;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use crate::terminal;

/// A file's text, or that of standard input for `-`.
pub fn text(path: &Path) -> Result<String, Problem> {
    exact_text(&name(path), &whole(path, MAX_PLAN_BYTES)?)
}

/// A file that an export wrote, which is as long as the history: about 1.5 KB for each feature.
pub fn exported(path: &Path) -> Result<String, Problem> {
    exact_text(&name(path), &whole(path, 128 << 20)?)
}

pub fn config(path: &Path) -> Result<Config, Problem> {
    Config::from_bytes(&first_bytes(path, MAX_CONFIG_BYTES + 1)?)
}

/// Typed unseen after `request`, or else all of standard input.
pub fn secret(request: &str) -> Result<String, Problem> {
    let given = if terminal::can_ask() { terminal::hidden_answer(request) } else { text("-".as_ref()) };
    Ok(given?.trim().to_owned())
}

pub fn picture(path: &Path) -> Result<Vec<u8>, Problem> {
    whole(path, MAX_PICTURE_BYTES)
}

fn whole(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    let bytes = first_bytes(path, max_bytes + 1)?;
    if bytes.len() > max_bytes {
        return Err(Problem::new(
            Code::TooLarge,
            format!("{} is larger than {} MiB.", name(path), max_bytes >> 20),
        )
        .hint("Check that it is the file that you mean."));
    }
    Ok(bytes)
}

fn first_bytes(path: &Path, count: usize) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    let read = if path == "-" {
        std::io::stdin().take(count as u64).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(count as u64).read_to_end(&mut bytes))
    };
    read.map(|_| bytes).map_err(|error| {
        Problem::new(Code::NotFound, format!("Cannot read {}: {error}.", name(path))).hint("Check the path.")
    })
}

fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The local pictures that Markdown embeds or links to, each once: what the text calls it, and its path.
pub fn linked_pictures(markdown: &str, folder: &Path) -> Vec<(String, PathBuf)> {
    let mut seen = BTreeSet::new();
    let picture = |link: String| {
        let target = link.split(['?', '#']).next().unwrap_or_default();
        let target = target.strip_prefix("file://").unwrap_or(target);
        let is_remote = target.contains("://") || target.starts_with("//") || target.starts_with("data:");
        let path = folder.join(percent_decode_str(target).decode_utf8_lossy().replace('\\', "/"));
        let is_picture = path.extension().is_some_and(|extension| {
            ["png", "jpg", "jpeg", "webp", "gif"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        (is_picture && !is_remote && seen.insert(path.clone())).then_some((link, path))
    };
    links(markdown).into_iter().filter_map(picture).collect()
}

fn links(markdown: &str) -> Vec<String> {
    let (mut links, mut is_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new_ext(markdown, Options::ENABLE_WIKILINKS)) {
        match event {
            Event::Start(Tag::Image { dest_url, .. } | Tag::Link { dest_url, .. }) => {
                links.push(dest_url.into_string())
            }
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            // To Markdown a path with a space in it is no link, and screenshots are named so.
            Event::Text(text) if !is_code => {
                links.extend(
                    text.split("](").skip(1).filter_map(|rest| Some(up_to_closing(rest)?.trim().to_owned())),
                );
            }
            _ => {}
        }
    }
    links
}

fn up_to_closing(text: &str) -> Option<&str> {
    let mut open = 1;
    let closes = |c| {
        open += i32::from(c == '(') - i32::from(c == ')');
        open == 0
    };
    text.find(closes).map(|end| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_pictures_outside_code_go_with_a_spec() {
        let markdown = "![a](mock%20up.png) ![again](<mock up.png>) [b](圖/深色.JPG?raw=true) ![c][ref]\n\
                        ![web](https://example.com/a.png) [notes](notes.md) `![code](code.png)`\n\n\
                        [ref]: ../c.webp\n";
        let expected = [
            ("mock%20up.png", "docs/mock up.png"),
            ("圖/深色.JPG?raw=true", "docs/圖/深色.JPG"),
            ("../c.webp", "docs/../c.webp"),
        ];
        let expected = expected.map(|(name, path)| (name.to_owned(), PathBuf::from(path)));
        assert_eq!(linked_pictures(markdown, Path::new("docs")), expected);
    }
}
