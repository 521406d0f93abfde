//! `crossing://` links, which any app or web page can open.
//!
//! Invariant: a link only shows something. It neither pairs nor gives a verdict.

use crossing_link::PairingCode;
use serde::Serialize;
use tauri::Url;
use tauri::ipc::Channel;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Link {
    /// The page asks the owner, and shows where the code leads.
    Pair {
        code: String,
        addresses: Vec<String>,
    },
    /// An address of the page's.
    Card {
        address: String,
    },
    Unknown,
}

impl Link {
    pub fn of(url: &Url) -> Self {
        if let Ok(code) = url.as_str().parse::<PairingCode>() {
            return Self::Pair { code: code.to_string(), addresses: code.desktop.addresses };
        }
        let parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).collect();
        match (url.scheme(), url.host_str(), parts.as_slice()) {
            ("crossing", Some("feature"), [project, feature]) => {
                Self::Card { address: format!("#/feature/{project}/{feature}") }
            }
            ("crossing", Some("goal"), [project, goal]) => {
                Self::Card { address: format!("#/goal/{project}/{goal}") }
            }
            ("crossing", Some(screen @ ("builds" | "triggers")), []) => {
                Self::Card { address: format!("#/{screen}") }
            }
            ("crossing", Some("notice"), [at]) => Self::Card { address: format!("#/notice/{at}") },
            ("crossing", Some("inbox"), []) => Self::Card { address: "#/".to_owned() },
            _ => Self::Unknown,
        }
    }
}

/// The link that starts the app comes before there is a page, so the last one waits.
#[derive(Default)]
pub struct Links {
    page: Option<Channel<Link>>,
    waiting: Option<Link>,
}

impl Links {
    pub fn open(&mut self, link: Link) {
        match &self.page {
            Some(page) if page.send(link.clone()).is_ok() => {}
            _ => self.waiting = Some(link),
        }
    }

    pub fn set_page(&mut self, page: Option<Channel<Link>>) {
        self.page = page;
        if let Some(link) = self.waiting.take() {
            self.open(link);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use serde_json::{Value, json};

    use super::*;

    fn link(text: &str) -> Link {
        Link::of(&text.parse().unwrap())
    }

    #[test]
    fn a_pairing_link_says_where_it_leads() {
        let code =
            format!("crossing://pair?address=desk.example%3A1&fingerprint={}&secret=s", "a".repeat(64));
        assert_eq!(link(&code), Link::Pair { code: code.clone(), addresses: vec!["desk.example:1".into()] });
        assert_eq!(link(&code[..60]), Link::Unknown);
    }

    #[test]
    fn a_link_opens_a_card_and_nothing_over_it() {
        let card = Link::Card { address: "#/feature/p/%E6%9A%97%2Fx".into() };
        assert_eq!(link("crossing://feature/p/暗%2Fx/?from=chat#send-back"), card);
        assert_eq!(link("crossing://notice/17"), Link::Card { address: "#/notice/17".into() });
        assert_eq!(link("crossing://goal/p/3"), Link::Card { address: "#/goal/p/3".into() });
        assert_eq!(link("crossing://builds"), Link::Card { address: "#/builds".into() });
        for other in ["crossing://feature/p", "crossing://feature/p/f/send-back", "https://feature/p/f"] {
            assert_eq!(link(other), Link::Unknown, "{other}");
        }
    }

    #[test]
    fn a_link_waits_for_the_page_and_arrives_once() {
        let (tell, told) = mpsc::channel::<Value>();
        let page = Channel::new(move |body| {
            tell.send(body.deserialize()?).unwrap();
            Ok(())
        });
        let mut links = Links::default();
        links.open(link("crossing://feature/p/f"));
        for page in [None, Some(page.clone()), None, Some(page)] {
            links.set_page(page);
        }
        links.open(Link::Unknown);
        assert_eq!(
            told.try_iter().collect::<Vec<_>>(),
            [json!({"kind": "card", "address": "#/feature/p/f"}), json!({"kind": "unknown"})]
        );
    }
}
