//! How a phone reaches the desktop, in words. What stands in the way is a problem, with its remedy.

use crossing_model::{Code, Problem};
use crossing_protocol::{Https, Reach, Standing};

use crate::terminal::{Page, Tone, align, line};

const ADMIN: &str = "https://login.tailscale.com/admin";

pub fn page(reach: &Reach) -> Page {
    let mut rows = findings(reach);
    rows.push(("addresses", Ok(reach.addresses.join(", "))));
    let mut page = Page::default();
    for (lead, (_, words)) in align(rows.iter().map(|(name, _)| [line().strong(name)])).into_iter().zip(rows)
    {
        match words {
            Ok(words) => page.prose(lead, Tone::Plain, words),
            Err(problem) => page.prose(lead, Tone::Warn, problem.with_hint()),
        }
    }
    page
}

/// Only what matters: the app's absence does not while the embedded one is up.
pub fn findings(reach: &Reach) -> Vec<(&'static str, Result<String, Problem>)> {
    let mut rows = Vec::new();
    if reach.embedded.is_none() || matches!(reach.app, Standing::Connected { .. }) {
        rows.push(("tailscale", app(&reach.app)));
    }
    rows.extend(reach.embedded.as_ref().map(|standing| ("tailscale", embedded(standing))));
    if rows.iter().any(|(_, words)| words.is_ok()) {
        rows.push(("web shell", https(&reach.https)));
    }
    rows.extend(taken_port(reach).map(|problem| ("port", Err(problem))));
    rows
}

pub fn taken_port(reach: &Reach) -> Option<Problem> {
    let port = reach.taken_port?;
    let message = format!("Another program has port {port}, so the devices paired there get no answer.");
    Some(Problem::new(Code::Environment, message).hint(format!(
        "End it, and Crossing takes the port back: `lsof -i :{port}` names it. To give the port up, delete \
         ports.json in Crossing's home, run `crossing shutdown`, and pair them again."
    )))
}

pub fn app(standing: &Standing) -> Result<String, Problem> {
    words("Tailscale", standing)
}

pub fn embedded(standing: &Standing) -> Result<String, Problem> {
    words("The Tailscale inside Crossing", standing)
}

fn words(who: &str, standing: &Standing) -> Result<String, Problem> {
    let (state, hint) = match standing {
        Standing::Connected { ips, name } => {
            let names: Vec<_> = name.iter().cloned().chain(ips.first().map(ToString::to_string)).collect();
            return Ok(format!("{who} is connected as {}.", names.join(", ")));
        }
        Standing::Failed { problem } => return Err(problem.clone()),
        Standing::Absent => (
            "is not running",
            "For a phone, start it or get it from https://tailscale.com/download, or else run \
             `crossing tailscale up`."
                .into(),
        ),
        Standing::Stopped => ("is switched off", "Connect it in its menu, or run `tailscale up`.".into()),
        Standing::Starting => ("is starting", "Give it a moment.".into()),
        Standing::NeedsLogin { url: Some(url) } => ("needs a login", format!("Log in at {url}")),
        Standing::NeedsLogin { url: None } => {
            ("needs a login", "Log in from its menu, or run `tailscale up`.".into())
        }
        Standing::NeedsApproval => {
            ("waits for approval", format!("Approve this desktop at {ADMIN}/machines"))
        }
    };
    Err(Problem::new(Code::Environment, format!("{who} {state}.")).hint(hint))
}

fn https(https: &Https) -> Result<String, Problem> {
    let (why, hint) = match https {
        Https::Ready { url } => return Ok(url.clone()),
        Https::NeedsApp => (
            "only Tailscale's own app can get a certificate".into(),
            "Use the Crossing app, or install Tailscale on this desktop.".into(),
        ),
        Https::Off => (
            "the tailnet gives out no certificates".into(),
            format!("Switch on MagicDNS and HTTPS Certificates at {ADMIN}/dns"),
        ),
        Https::Fetching => ("the certificate is on its way".into(), "That can take a minute.".into()),
        Https::Denied => (
            "Tailscale gives this user no certificate".into(),
            "Run `sudo tailscale set --operator=$USER`.".into(),
        ),
        Https::Failed { why } => {
            (format!("the certificate failed: {why}"), String::from("Crossing keeps trying."))
        }
    };
    let message = format!("A phone's browser cannot open the web shell, since {why}.");
    Err(Problem::new(Code::Environment, message).hint(hint))
}
