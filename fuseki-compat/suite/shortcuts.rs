//! A write that spares its lookups ends as one that makes them.

use std::thread;
use std::time::Duration;

use serde_json::json;

use super::mirror::{Mirror, wait_until_ready};
use super::reconcile::{data, reconcile};
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, Server, Store};

fn queries(relay: &Relay) -> usize {
    relay.calls().iter().filter(|call| !call.is_update()).count()
}

fn origins(server: &Server) -> serde_json::Value {
    server.firings("Added").iter().map(|firing| firing["data"]["origin"].clone()).collect()
}

/// The known quads say that a quad is new. They are wrong if another writer has inserted it.
pub fn known_quads(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &[]);
    let mut mirror = Mirror::default();
    server.update(&data("INSERT", ":a :n 0"));
    reconcile(&server);

    relay.plan(|_| Deed::Pass);
    assert!(server.update(&data("INSERT", ":a :n 1")).is_some());
    assert_eq!(queries(&relay) == 0, kind != Kind::Virtuoso);
    assert_eq!(server.update(&data("INSERT", ":a :n 1")), None);

    store.update(&data("INSERT", ":a :n 2"));
    assert!(server.update(&data("INSERT", ":a :n 2, 3")).is_some());
    assert_eq!(origins(&server), json!(["", "", "outside", ""]));

    store.update(&data("INSERT", ":a :n 4"));
    relay.spoil_update(0, Deed::CutAfter);
    server.try_update(&data("INSERT", ":a :n 4")).expect(502, "");
    wait_until_ready(&server);
    assert_eq!(reconcile(&server), [0, 0]);
    assert_eq!(mirror.count(&server, &store, "a wrong guess without an answer"), [5, 0]);

    // The store shows what this inserts whether it has run or not, so its delete must not rest on a guess.
    for (state, deed) in [("a", Deed::CutAfter), ("b", Deed::FailAfter(500))] {
        store.update(&data("INSERT", &format!(":{state} :state :open, :done")));
        relay.spoil_update(0, deed);
        let [delete, insert] = [("DELETE", "open"), ("INSERT", "done")]
            .map(|(verb, value)| data(verb, &format!(":{state} :state :{value}")));
        server.try_update(&format!("{delete} ; {insert}"));
        wait_until_ready(&server);
        assert!(
            store.dump().iter().all(|quad| !quad.object.to_string().contains("open")),
            "{deed:?}"
        );
    }

    if kind != Kind::Virtuoso {
        store.update(&data("INSERT", ":a :n 5"));
        relay.spoil_update(0, Deed::FailAfter(500));
        assert!(server.update(&data("INSERT", ":a :n 5, 6")).is_some());
    }
    reconcile(&server);
    mirror.check(&server, &store, "a refusal that does not name its cause");
}

/// Many quads go into an empty graph, then with a new predicate, and then into a graph that another writer fills meanwhile.
pub fn empty_patterns(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &[]);
    let insert = |graph: &str, predicate: &str| {
        let triples = String::from_iter((0..2_100).map(|n| format!(":s{n} :{predicate} :o . ")));
        server.update(&format!("INSERT DATA {{ GRAPH :{graph} {{ {triples} }} }}"))
    };
    server.update("INSERT DATA { GRAPH :other { :a :p :b } }");
    for predicate in ["p", "q"] {
        relay.plan(|_| Deed::Pass);
        insert("g", predicate);
        assert!(relay.calls().iter().all(|call| call.is_update() || !call.mentions("s2099")));
    }
    assert_eq!(insert("g", "q"), None);

    relay.spoil_update(0, Deed::Delay(Duration::from_secs(1)));
    thread::scope(|scope| {
        scope.spawn(|| insert("h", "p"));
        relay.wait_for_updates(1);
        store.update("INSERT DATA { GRAPH :h { :s7 :p :o } }");
    });
    assert_eq!(store.dump().len(), 1 + 3 * 2_100);
    assert_eq!(server.get("/-/api/rules/Added").json()["firings"], 3 * 2_100);
}
