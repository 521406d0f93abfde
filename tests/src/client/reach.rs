//! Finding a desktop, and saying why it is not found.

use std::sync::OnceLock;

use crossing_client::diagnose;
use crossing_link::Desktop;
use crossing_protocol::Outage::{NoNetwork, NotAnswering, TailscaleOff};

use super::*;

#[test]
fn an_address_that_the_desktop_tells_of_is_kept_and_takes_over_from_one_that_dies() {
    static NEW: OnceLock<String> = OnceLock::new();
    fn tell_of_it(line: &mut Value) {
        for entry in line["put"].as_array_mut().unwrap().iter_mut().filter(|entry| entry[0] == "desktop") {
            entry[1]["view"]["reach"]["addresses"].as_array_mut().unwrap().push(json!(NEW.get()));
        }
    }
    let mut app = App::<Native>::paired(Owner::new());
    let other = Relay::to(&app.owner);
    other.set(Network::Down);
    let new = NEW.get_or_init(|| other.address.replace("127.0.0.1", "localhost"));
    app.go_offline();
    app.owner.desk.kill_daemon();
    app.owner.desk.serve();
    app.come_back(Network::Meddles(Meddling::Version {
        release: "0.1.0",
        protocol: PROTOCOL,
        edit: tell_of_it,
    }));
    let file = app.owner.desk.folder.path().join("app").join(app.now.desktop.as_str()).join("desktop.json");
    let known = || Desktop::load(&file).unwrap().unwrap().addresses;
    eventually("the new address", || (known().len() > 1).then_some(()));
    assert_eq!(known(), [app.relay.address.as_str(), new], "the desktop's loopback is not learned");

    app.until_link(LinkState::Online);
    app.go_offline();
    let key = app.send(start("On the move", Vec::new()));
    // The old address now swallows what is sent to it, as a network that was left does.
    app.relay.set(Network::Deaf);
    other.set(Network::Up);
    app.restart();
    assert_eq!(app.ending(&key), Ok(()));
    assert_eq!(goals_on_the_desktop(&app.owner), 1);
    eventually("the new order", || (known()[0] == *new).then_some(()));
}

#[test]
fn the_devices_own_interfaces_tell_whose_side_an_outage_is_on() {
    let tailnet = ["100.101.102.103:1", "desk.example.ts.net:1", "127.0.0.1:1"];
    let (wifi, carrier) = (("wlan0", "192.0.2.7"), ("pdp_ip0", "100.70.0.9"));
    let (four, six) = (("utun4", "100.80.0.2"), ("vpn", "fd7a:115c:a1e0::2"));
    for (addresses, interfaces, expected) in [
        (&tailnet[..], vec![], NoNetwork),
        (&tailnet, vec![four], NoNetwork),
        (&tailnet, vec![wifi], TailscaleOff),
        (&tailnet[1..], vec![wifi], TailscaleOff),
        (&["192.0.2.1:1", "[fd7a:115c:a1e0::1]:1"], vec![wifi], TailscaleOff),
        (&tailnet, vec![carrier], TailscaleOff),
        (&tailnet, vec![wifi, ("tun0", "10.8.0.2")], TailscaleOff),
        (&tailnet, vec![carrier, four], NotAnswering),
        (&tailnet, vec![wifi, six], NotAnswering),
        (&["192.0.2.1:1", "100.128.0.1:1"], vec![wifi], NotAnswering),
        (&["127.0.0.1:1", tailnet[0]], vec![], NotAnswering),
    ] {
        let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
        let interfaces: Vec<_> =
            interfaces.into_iter().map(|(name, ip)| (name, ip.parse().unwrap())).collect();
        assert_eq!(diagnose(&addresses, &interfaces), expected, "{addresses:?} from {interfaces:?}");
    }
}
