//! Follows Tailscale's own app or daemon. Its message bus, a new tailnet address or a caller wakes this.

mod certificate;
mod funnel;
mod local_api;
mod search;

use std::time::Duration;

use crossing_protocol::Standing;
use futures_util::stream::{self, Stream, StreamExt as _};
use local_api::{Bus, LocalApi, Status};
pub use search::Search;
use tokio::sync::{mpsc, oneshot, watch};
use ts_netmon::{Event, Netmon as _};

use crate::State;

/// After Tailscale has ended or shown itself, it is looked for again after so many seconds.
const RETRIES: [u64; 5] = [1, 2, 4, 8, 16];

pub async fn follow(search: Search, asked: mpsc::Receiver<oneshot::Sender<()>>, state: watch::Sender<State>) {
    let (wanted, wish) = watch::channel(None);
    tokio::join!(look_when_woken(search, asked, &state, wanted), certificate::keep(wish, &state));
}

async fn look_when_woken(
    search: Search,
    mut asked: mpsc::Receiver<oneshot::Sender<()>>,
    state: &watch::Sender<State>,
    wanted: watch::Sender<Option<(LocalApi, String)>>,
) {
    let mut new_addresses = std::pin::pin!(new_addresses().fuse());
    let (mut found, mut retries, mut asker) = (None, [].iter(), None::<oneshot::Sender<()>>);
    loop {
        let had_found = found.is_some();
        let (standing, status) = match look(&search, &mut found).await {
            Ok(status) => (status.standing(), status),
            Err(standing) => (standing, Status::default()),
        };
        if had_found && found.is_none() {
            retries = RETRIES.iter();
        }
        let certifiable = status.certifiable();
        wanted.send_replace(found.as_ref().map(|(api, _)| api.clone()).zip(certifiable.clone()));
        state.send_modify(|state| {
            (state.app, state.bindable, state.certifiable) = (standing, status.bindable(), certifiable);
        });
        drop(asker.take());

        let retry = retries.next().filter(|_| found.is_none());
        let news = async { Some(found.as_mut()?.1.next().await) };
        tokio::select! {
            Some(goes_on) = news => if !goes_on {
                (found, retries) = (None, RETRIES.iter());
            },
            Some(()) = new_addresses.next() => retries = RETRIES.iter(),
            Some(()) = pause(retry.map(|seconds| Duration::from_secs(*seconds))) => {}
            ask = asked.recv() => match ask {
                Some(ask) => asker = Some(ask),
                None => return,
            },
        }
    }
}

/// The bus is opened before the status is read, so that no change falls between them.
async fn look(search: &Search, found: &mut Option<(LocalApi, Bus)>) -> Result<Status, Standing> {
    let (api, bus) = match found.take() {
        Some(known) => known,
        None => search.find().await?,
    };
    let status = api.status().await.map_err(local_api::Error::standing)?;
    *found = Some((api, bus));
    Ok(status)
}

/// `None` at once if there is no time to wait for, which turns a branch of `select!` off.
async fn pause(time: Option<Duration>) -> Option<()> {
    tokio::time::sleep(time?).await;
    Some(())
}

/// The system says when an interface gets a tailnet address, which is when Tailscale has come up.
fn new_addresses() -> impl Stream<Item = ()> + Send {
    let events = ts_netmon::platform_mon().and_then(|monitor| {
        monitor.event_stream().inspect_err(|error| tracing::warn!(%error, "cannot watch the network")).ok()
    });
    stream::iter(events).flatten().filter_map(async |event| match event {
        Ok(Event::AddrUpsert(_, net)) => crossing_link::in_tailnet(net.addr()).then_some(()),
        Ok(_) => None,
        // Linux can refuse a part of the first listing as busy, and the stream goes on.
        Err(error) => {
            tracing::debug!(%error, "a network event was lost");
            tokio::time::sleep(Duration::from_millis(100)).await;
            None
        }
    })
}
