//! The files that the owner names: a spec, its pictures, a plan.

use std::io::Read;
use std::path::{Path, PathBuf};

use crossing_model::{Code, Problem};
use crossing_protocol::{MAX_PICTURE_BYTES, MAX_REQUEST_BYTES};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};

use crate::terminal;

/// A file's text, or that of standard input for `-`.
pub fn text(path: &Path) -> Result<String, Problem> {
    let bytes = read(path, MAX_REQUEST_BYTES)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(Problem::new(Code::Invalid, format!("{} is not UTF-8 text.", name(path)))
            .hint("Save it as plain text, in UTF-8."));
    }
    Ok(text.replace("\r\n", "\n"))
}

/// Typed unseen after `request`, or else all of standard input.
pub fn secret(request: &str) -> Result<String, Problem> {
    let given = if terminal::can_ask() { terminal::hidden_answer(request) } else { text("-".as_ref()) };
    Ok(given?.trim().to_owned())
}

pub fn picture(path: &Path) -> Result<Vec<u8>, Problem> {
    read(path, MAX_PICTURE_BYTES)
}

fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    let (limit, max_mib) = (max_bytes as u64, max_bytes >> 20);
    let mut bytes = Vec::new();
    let read = if path == "-" {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    match read {
        Ok(length) if length as u64 > limit => {
            Err(Problem::new(Code::TooLarge, format!("{} is larger than {max_mib} MiB.", name(path)))
                .hint("Check that it is the file that you mean."))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(Problem::new(Code::NotFound, format!("Cannot read {}: {error}.", name(path)))
            .hint("Check the path.")),
    }
}

fn name(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// The local pictures that Markdown embeds or links to, each once: what the text calls it, and its path.
pub fn linked_pictures(markdown: &str, folder: &Path) -> Vec<(String, PathBuf)> {
    let mut pictures: Vec<(String, PathBuf)> = Vec::new();
    for event in Parser::new(markdown) {
        let (Event::Start(Tag::Image { dest_url, .. }) | Event::Start(Tag::Link { dest_url, .. })) = event
        else {
            continue;
        };
        let target = dest_url.split(['?', '#']).next().unwrap_or_default();
        let target = target.strip_prefix("file://").unwrap_or(target);
        let is_remote = target.contains("://") || target.starts_with("//") || target.starts_with("data:");
        let path = folder.join(&*percent_decode_str(target).decode_utf8_lossy());
        let is_picture = path.extension().is_some_and(|extension| {
            ["png", "jpg", "jpeg", "webp", "gif"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        });
        if is_picture && !is_remote && pictures.iter().all(|(_, seen)| *seen != path) {
            pictures.push((dest_url.into_string(), path));
        }
    }
    pictures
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
