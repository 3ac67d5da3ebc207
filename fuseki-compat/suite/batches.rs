//! Writes that wait together.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use http::Method;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::harness::{Answer, EVERY_QUAD, Kind, PREFIXES, Server, Store, send};

pub fn counter(kind: Kind) {
    let store = Store::shared(kind);
    let server =
        store.proxy(r#":Counted a ev:AtomicEvent ; ev:on ev:Update ; ev:match ":counter :n ?n" ."#);
    server.update("INSERT DATA { GRAPH :g { :counter :n 0 } }");
    let increment = "WITH :g DELETE { :counter :n ?n } INSERT { :counter :n ?m } WHERE { :counter :n ?n BIND(?n + 1 AS ?m) }";
    let commits: BTreeSet<_> = thread::scope(|scope| {
        let clients: Vec<_> = (0..16)
            .map(|_| scope.spawn(|| [(); 50].map(|()| server.update(increment).unwrap())))
            .collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    assert_eq!(commits, (2..802).collect());
    let objects: Vec<_> = store.dump().into_iter().map(|quad| quad.object).collect();
    assert_eq!(objects, [oxrdf::Literal::from(800).into()]);
    let steps = server
        .firings("Counted")
        .into_iter()
        .map(|firing| ["old", "n"].map(|name| firing["data"]["fields"][name].as_u64().unwrap()));
    assert_eq!(steps.collect::<Vec<_>>(), (0..800).map(|n| [n, n + 1]).collect::<Vec<_>>());
}

/// Sends updates, each with its credentials, while the store is busy with another. The relay
/// refuses any that mentions poison. Gives the statuses, and how many updates the store got.
fn together(server: &Server, relay: &Relay, updates: &[(String, &str)]) -> (Vec<u16>, usize) {
    relay.plan(|call| match call.is_update() {
        true if call.mentions("blocker") => Deed::Delay(Duration::from_secs(3)),
        true if call.mentions("poison") => Deed::Refuse(400),
        _ => Deed::Pass,
    });
    let post = |(update, credentials): &(String, &str)| -> Answer {
        let request = server.with_body(
            Method::POST,
            "/ds",
            "application/sparql-update",
            [PREFIXES, update].concat(),
        );
        send(request.header("authorization", *credentials))
    };
    let statuses = thread::scope(|scope| {
        scope.spawn(|| server.update("INSERT DATA { GRAPH :g { [] :blocker 1 } }"));
        relay.wait_for_updates(1);
        let clients: Vec<_> =
            updates.iter().map(|update| scope.spawn(move || post(update).status)).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    (statuses, relay.updates() - 1)
}

pub fn sharing(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rank = r#":Ranked a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :a []" ;
        ev:select "SELECT (COUNT(*) AS ?rank) { [] :a [] }" ."#;
    let server = store.proxy_at(&relay.url, &[EVERY_QUAD, rank].concat(), &[]);
    let mut mirror = Mirror::default();
    let inserts = |predicate: &str| {
        let insert =
            |n| (format!("INSERT DATA {{ GRAPH :g {{ :s{n} :{predicate} {n} }} }}"), "Bearer one");
        (0..12).map(insert).collect::<Vec<_>>()
    };

    // Each rule's query sees the store as its own request left it, although the store never held that.
    assert_eq!(together(&server, &relay, &inserts("a")), (vec![204; 12], 1));
    let ranks = server
        .firings("Ranked")
        .into_iter()
        .map(|firing| firing["data"]["fields"]["rank"].as_u64().unwrap());
    assert_eq!(ranks.collect::<Vec<_>>(), Vec::from_iter(1..=12));
    assert_eq!(mirror.count(&server, &store, "one batch"), [13, 0]);

    let mut updates = inserts("b");
    updates[3].0 += " ; COPY :missing TO :g";
    updates[7].0 += " ; INSERT DATA { GRAPH :g { :poison :b 0 } }";
    let (statuses, _) = together(&server, &relay, &updates);
    assert_eq!(statuses, [204, 204, 204, 400, 204, 204, 204, 400, 204, 204, 204, 204]);
    assert_eq!(mirror.count(&server, &store, "two bad requests"), [11, 0]);

    let mut updates = inserts("c");
    for update in updates.iter_mut().step_by(2) {
        update.1 = "Bearer two";
    }
    assert_eq!(together(&server, &relay, &updates), (vec![204; 12], 2));
    for call in relay.calls().iter().filter(|call| call.is_update()).skip(1) {
        assert_eq!(call.header("authorization") == Some("Bearer two"), call.mentions("s0"));
    }
    assert_eq!(mirror.count(&server, &store, "two clients"), [13, 0]);

    // Virtuoso takes a large write in parts, and cannot roll the first ones back.
    let many: String = (0..2_500).map(|n| format!(":s{n} :d {n} . ")).collect();
    let large = format!(
        "DELETE DATA {{ GRAPH :g {{ :s1 :a 1 }} }} ; INSERT DATA {{ GRAPH :g {{ {many} :poison :d 0 }} }}"
    );
    server.try_update(&large).expect(400, "");
    assert_eq!(mirror.count(&server, &store, "a refusal half-way"), [0, 0]);
}

pub fn unwatched(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rules =
        r#":Priced a ev:AtomicEvent ; ev:on ev:Update ; ev:match "GRAPH :shop { ?s :price 5 }" ."#;
    let server = store.proxy_at(&relay.url, rules, &["--change-feed", "off"]);
    wait_until_ready(&server);
    let updates = [
        (
            "INSERT DATA { GRAPH :shop { :hat :price 4 ; :size 1.50 } GRAPH :g { :hat :price 5 } }",
            false,
        ),
        ("DELETE DATA { GRAPH :shop { :hat :size 1.50 } }", false),
        // Triplewire evaluates every WHERE for Virtuoso.
        ("WITH :shop INSERT { ?s :was ?price } WHERE { ?s :price ?price }", kind == Kind::Virtuoso),
        ("DROP GRAPH :g", false),
        (
            "WITH :shop DELETE { ?s :price ?old } INSERT { ?s :price 5 } WHERE { ?s :price ?old }",
            true,
        ),
        ("DELETE WHERE { GRAPH ?g { :cap ?p ?o } }", true),
    ];
    for (update, is_read) in updates {
        relay.plan(|_| Deed::Pass);
        server.update(update);
        let was_read = relay.calls().iter().any(|call| call.mentions("SELECT"));
        assert_eq!((relay.updates(), was_read), (1, is_read), "{update}");
    }
    assert_eq!((server.firings("Priced").len(), store.dump().len()), (1, 2));

    let insert = |n| {
        (
            format!(
                "INSERT DATA {{ GRAPH :g {{ :s{n} :{} [] }} }}",
                if n == 2 { "poison" } else { "a" }
            ),
            "Bearer one",
        )
    };
    assert_eq!(together(&server, &relay, &Vec::from_iter((3..9).map(insert))), (vec![204; 6], 1));
    assert_eq!(together(&server, &relay, &Vec::from_iter((0..3).map(insert))).0, [204, 204, 400]);
    assert_eq!(store.dump().len(), 2 + 7 + 3);
}
