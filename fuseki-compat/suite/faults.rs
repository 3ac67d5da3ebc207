//! Whatever fails, and whenever, the firings are what happened in the store.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use http::Method;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, PREFIXES, Server, Store, eventually, seeds};

/// Applied twice, or in part, it would show.
const STEP: &str = "WITH :g DELETE { :counter :n ?n } INSERT { :counter :n ?m ; :step [ :id ?id ] }
    WHERE { :counter :n ?n BIND(?n + 1 AS ?m) BIND(UUID() AS ?id) }";
const START: &str = "INSERT DATA { GRAPH :g { :counter :n 0 } }";

pub fn cuts(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &["--upstream-timeout", "4"]);
    let mut mirror = Mirror::default();

    // In an empty store, Jena is shown a quad of ours first. None may be left.
    relay.spoil_update(0, Deed::DeliverLate);
    server.try_update("INSERT DATA { GRAPH :g { :a :price 1.50 } }").expect(502, "");
    wait_until_ready(&server);
    mirror.check(&server, &store, "in an empty store");

    server.update(START);
    mirror.check(&server, &store, START);
    let deeds = [
        (Deed::CutBefore, 502),
        (Deed::CutInside, 502),
        (Deed::CutDuring, 502),
        (Deed::DeliverLate, 502),
        (Deed::CutAfter, 502),
        (Deed::FailAfter(504), 502),
        (Deed::FailAfter(500), 204),
        (Deed::Refuse(500), 500),
        (Deed::Hang { delivers: false }, 504),
        (Deed::Hang { delivers: true }, 504),
    ];
    for (deed, status) in deeds {
        relay.spoil_update(0, deed);
        server.try_update(STEP).expect(status, if status > 500 { "fires if it does" } else { "" });
        // This write is held until the first one is settled, and builds on it.
        server.update(STEP);
        let expected = if status == 500 { [3, 1] } else { [6, 2] };
        assert_eq!(mirror.count(&server, &store, &format!("{deed:?}")), expected, "{deed:?}");
    }

    let many: String = (0..2_500).map(|n| format!(":s{n} :n {n} . ")).collect();
    // Virtuoso gets the checks, and then the quads, in several parts each.
    let mut is_cut = false;
    relay.plan(move |call| {
        let is_last = call.mentions("s2499") && (kind != Kind::Virtuoso || !call.mentions("COUNT"));
        if call.is_update() && is_last && !std::mem::replace(&mut is_cut, true) {
            Deed::CutBefore
        } else {
            Deed::Pass
        }
    });
    server.try_update(&format!("INSERT DATA {{ GRAPH :g {{ {many} }} }}")).expect(502, "");
    wait_until_ready(&server);
    assert_eq!(mirror.count(&server, &store, "between two parts"), [2_500, 0]);
}

fn send_and_forget(server: &Server, update: &str) -> thread::JoinHandle<bool> {
    let request = server.with_body(
        Method::POST,
        "/ds",
        "application/sparql-update",
        [PREFIXES, update].concat(),
    );
    thread::spawn(move || request.send().is_ok_and(|answer| answer.status() == 204))
}

pub fn kills(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rules = r#":Opened a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :opened []" .
        :Closed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :closed []" .
        :InTime a ev:ComplexEvent ; ev:stages ( [ ev:await :Opened ] [ ev:await :Closed ; ev:within 5 ] ) ."#;
    let mut server = store.proxy_at(&relay.url, &[EVERY_QUAD, rules].concat(), &[]);
    let mut mirror = Mirror::default();
    server.update(START);
    mirror.check(&server, &store, START);
    for deed in [
        Deed::Hang { delivers: false },
        Deed::Hang { delivers: true },
        Deed::Delay(Duration::from_secs(1)),
    ] {
        relay.spoil_update(0, deed);
        let client = send_and_forget(&server, STEP);
        relay.wait_for_updates(1);
        // The second start finds the intent in its snapshot, and no longer in the journal.
        server.restart();
        server.restart();
        assert!(!client.join().unwrap());
        wait_until_ready(&server);
        assert_eq!(mirror.count(&server, &store, &format!("{deed:?}")), [3, 1], "{deed:?}");
    }

    // A write that met its deadline has met it, however long the server was down.
    server.update("INSERT DATA { GRAPH :g { :door :opened 1 } }");
    relay.spoil_update(0, Deed::Hang { delivers: true });
    send_and_forget(&server, "INSERT DATA { GRAPH :g { :door :closed 1 } }");
    relay.wait_for_updates(1);
    server.kill();
    thread::sleep(Duration::from_secs(6));
    server.restart();
    wait_until_ready(&server);
    assert_eq!(server.firings("InTime").len(), 1);
    mirror.check(&server, &store, "after a deadline");

    let mut random = Rng::with_seed(0);
    for round in seeds(0..5) {
        relay.plan(|_| Deed::Pass);
        let clients: Vec<_> = (0..30)
            .map(|_| {
                (
                    thread::sleep(Duration::from_millis(random.u64(..8))),
                    send_and_forget(&server, STEP),
                )
                    .1
            })
            .collect();
        server.restart();
        let acknowledged =
            clients.into_iter().filter_map(|client| client.join().unwrap().then_some(())).count();
        wait_until_ready(&server);
        let [added, removed] = mirror.count(&server, &store, &format!("round {round}"));
        assert!(added == 3 * removed && removed >= acknowledged, "round {round}");
    }
}

pub fn outage(kind: Kind) {
    let store = Store::private(kind, &[]);
    let relay = Relay::to(&store, None);
    let rules = [EVERY_QUAD, ":Ping a ev:AtomicEvent ; ev:on ev:External ."].concat();
    let slow =
        store.proxy_at(&relay.url, &rules, &["--upstream-timeout", "2", "--query-timeout", "2"]);
    wait_until_ready(&slow);
    relay.plan(|_| Deed::Hang { delivers: false });
    slow.query("ASK {}", "*/*").expect(504, "did not answer");
    slow.try_update(START).expect(504, "did not answer");
    slow.get("/-/ready").expect(503, "did not answer");

    // Only updates fail, and go on failing. Everything but writes goes on.
    relay.plan(|call| if call.is_update() { Deed::CutBefore } else { Deed::Pass });
    slow.try_update(START).expect(502, "fires if it does");
    slow.get("/-/ready").expect(503, "writes are held");
    slow.try_update(STEP).expect(502, "");
    slow.query("ASK {}", "*/*").expect(200, "");
    slow.post("/-/events/Ping?wait=true", "application/json", "{}").expect(200, "Ping");
    relay.plan(|_| Deed::Pass);
    eventually("the write to fire", || slow.firings("Added").pop());
    assert_eq!(Mirror::default().count(&slow, &store, "held"), [1, 0]);

    store.stop();
    let server = store.proxy(EVERY_QUAD);
    for _ in 0..2 {
        server.get("/-/healthy").expect(200, "");
        server.get("/-/ready").expect(503, "cannot be reached");
        server.query("ASK {}", "*/*").expect(502, "cannot be reached");
        server.try_update(STEP).expect(502, "cannot be reached");
        store.run();
        wait_until_ready(&server);
        server.update(STEP);
        store.stop();
    }
    assert_eq!(server.firings("Removed").len(), 2);
}

/// A restart loses the client's credentials, and nobody else's may finish its write.
pub fn lost_credentials(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let flags = ["--upstream-token", "rules", "--upstream-timeout", "4"];
    let mut server = store.proxy_at(&relay.url, EVERY_QUAD, &flags);
    let mut mirror = Mirror::default();
    for (delivers, counts) in [(false, [0, 0]), (true, [1, 0])] {
        relay.plan(move |call| match (call.is_update(), call.header("authorization")) {
            (true, Some("Bearer client")) => Deed::Hang { delivers },
            (_, None) => Deed::Refuse(401),
            _ => Deed::Pass,
        });
        let request = server.with_body(
            Method::POST,
            "/ds",
            "application/sparql-update",
            [PREFIXES, START].concat(),
        );
        thread::spawn(move || request.bearer_auth("client").send());
        relay.wait_for_updates(1);
        server.restart();
        wait_until_ready(&server);
        assert_eq!(mirror.count(&server, &store, "after a restart"), counts);
    }
    let files = ["journal", "journal.2", "state.redb", "engine.redb"]
        .map(|name| std::fs::read(server.file("triplewire-data").join(name)).unwrap());
    assert!(!String::from_utf8_lossy(&files.concat()).contains("Bearer"));
}
