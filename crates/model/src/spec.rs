//! A short name for a spec, until a planner gives it a better one.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::Spec;
use crate::mistakes::without_bom;

const MAX_CHARS: usize = 60;

impl Spec {
    /// The first top-level heading or, without one, the heading or sentence that the text opens with.
    pub fn title(&self) -> String {
        let blocks = blocks(without_bom(&self.text));
        let top = blocks.iter().find(|(level, _)| *level == Some(HeadingLevel::H1));
        let title = match top.or(blocks.first()) {
            Some((Some(_), heading)) => heading,
            // To Markdown a `#` without a plain space after it begins no heading.
            Some((None, paragraph)) => {
                let sentence = first_sentence(paragraph).trim_start_matches(['#', '＃', ' ']);
                if sentence.is_empty() { "Untitled" } else { sentence }
            }
            None => self.pictures.first().map_or("Untitled", |picture| &picture.name),
        };
        shorten(title)
    }
}

/// The plain text of each heading and paragraph, without code blocks, pictures and front matter.
fn blocks(markdown: &str) -> Vec<(Option<HeadingLevel>, String)> {
    let (mut blocks, mut text, mut skipping) = (Vec::new(), String::new(), false);
    for event in Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
        let mut end = |level| {
            let line = crate::one_line(&text);
            blocks.extend((!line.is_empty()).then_some((level, line)));
            text.clear();
        };
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::MetadataBlock(_)) => skipping = true,
            Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::MetadataBlock(_)) => skipping = false,
            Event::End(TagEnd::Heading(level)) => end(Some(level)),
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Start(Tag::List(_)) => end(None),
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) if !skipping => {
                text.push_str(&part)
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    blocks
}

fn first_sentence(text: &str) -> &str {
    let ends = [". ", "! ", "? ", "。", "！", "？"].into_iter().filter_map(|end| text.find(end));
    ends.filter(|end| *end > 0)
        .min()
        .map_or_else(|| text.strip_suffix('.').unwrap_or(text), |end| &text[..end])
}

fn shorten(title: &str) -> String {
    let Some((limit, _)) = title.char_indices().nth(MAX_CHARS) else {
        return title.to_owned();
    };
    let end = title[..limit].rfind(' ').filter(|space| *space > limit / 2).unwrap_or(limit);
    format!("{}…", &title[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_first_heading_or_sentence() {
        let (words, characters) = ("word ".repeat(30), "字".repeat(70));
        for (text, title) in [
            ("\u{feff}# Dark **mode** for `<List>`\r\n\r\nText.", "Dark mode for <List>"),
            ("---\ntitle: x\n---\n![logo](a.png)\n\nA draft.\n\nSearch\n======", "Search"),
            ("```sh\n# not this\n```\n## Export", "Export"),
            ("Rename app.js to\nmain.js. Then tidy up.\n\n## Details", "Rename app.js to main.js"),
            ("- Make it blue.\n- Make it big.", "Make it blue"),
            ("加上深色模式。其他不變。", "加上深色模式"),
            (&words, &format!("{}…", &words[..59])),
            (&characters, &format!("{}…", "字".repeat(60))),
            ("#深色模式\n\n其他不變。", "深色模式"),
            ("#\u{a0}Dark mode", "Dark mode"),
            (" \n", "Untitled"),
            (".", "Untitled"),
        ] {
            assert_eq!(Spec { text: text.to_owned(), pictures: Vec::new() }.title(), title);
        }
    }
}
