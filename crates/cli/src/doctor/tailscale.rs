//! Whether a phone can reach this desktop. Work goes on without one.

use crossing_client::Connection;
use crossing_protocol::{Standing, TailscaleRequest};
use crossing_tailnet::Search;

use super::{Desktop, Finding, State};
use crate::draw::reach;

pub async fn check(desktop: &Desktop) -> Vec<Finding> {
    let asked =
        async { Connection::local(desktop.home.path()).await?.tailscale(&TailscaleRequest::Status).await };
    let (is_wanted, findings) = match asked.await {
        Ok(it) => {
            let is_wanted = it.app != Standing::Absent || it.embedded.is_some() || it.taken_port.is_some();
            (is_wanted, reach::findings(&it))
        }
        Err(_) => {
            let standing = Search::from_environment().standing().await;
            (standing != Standing::Absent, vec![("tailscale", reach::app(&standing))])
        }
    };
    let worst = if is_wanted { State::Warning } else { State::Note };
    findings.into_iter().map(|(name, words)| Finding::of(name, words).at_worst(worst)).collect()
}
