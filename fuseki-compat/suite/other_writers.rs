//! Beside other writers, the data ends as it would without Triplewire.

use std::thread;
use std::time::Duration;

use oxrdf::Literal;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, Store};

pub const INCREMENT: &str =
    "DELETE { GRAPH :g { :counter :n ?n } } INSERT { GRAPH :g { :counter :n ?m } }
    WHERE { GRAPH :g { :counter :n ?n } BIND(?n + 1 AS ?m) }";

/// Only Jena runs one update at a time. On the others, the writers take turns.
pub fn counter(kind: Kind) {
    let store = Store::shared(kind);
    let servers = [(); 2].map(|()| store.proxy(EVERY_QUAD));
    servers[0].update("INSERT DATA { GRAPH :g { :counter :n 0 } }");
    let increment = |writer: usize| match servers.get(writer) {
        Some(server) => _ = server.update(INCREMENT),
        None => assert!(store.update(INCREMENT).status < 300),
    };
    let is_serial = matches!(kind, Kind::Jena | Kind::Fuseki);
    let total = if is_serial { 900 } else { 30 };
    if is_serial {
        thread::scope(|scope| {
            for client in 0..9 {
                scope.spawn(move || (0..100).for_each(|_| increment(client % 3)));
            }
        });
    } else {
        (0..30).for_each(|turn| increment(turn % 3));
    }
    let objects = Vec::from_iter(store.dump().into_iter().map(|quad| quad.object));
    assert_eq!(objects, [Literal::from(total).into()]);
}

/// Another writer takes the seat after Triplewire has found it free.
pub fn seat(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &[]);
    server.update("INSERT DATA { GRAPH :g { :seat :row :front } }");
    let claim = |who: &str| {
        format!("INSERT {{ GRAPH :g {{ :seat :takenBy :{who} }} }}
            WHERE {{ GRAPH :g {{ :seat :row ?row }} FILTER NOT EXISTS {{ GRAPH :g {{ :seat :takenBy ?anybody }} }} }}")
    };
    relay.spoil_update(0, Deed::Delay(Duration::from_secs(2)));
    thread::scope(|scope| {
        let slow = scope.spawn(|| server.update(&claim("slow")));
        relay.wait_for_updates(1);
        store.update("INSERT DATA { GRAPH :g { :seat :takenBy :quick } }");
        assert_eq!(slow.join().unwrap(), None);
    });
    assert_eq!((store.dump().len(), server.firings("Added").len()), (2, 1));
}

/// The first copy of a `DROP` reaches the store after a second one, and after a later load.
pub fn late_copy(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &["--upstream-timeout", "2"]);
    let mut mirror = Mirror::default();
    let load = "INSERT DATA { GRAPH :g { :a :p :b } }";
    server.update(load);
    relay.spoil_update(0, Deed::Delay(Duration::from_secs(12)));
    server.try_update("DROP GRAPH :g").expect(504, "");
    let late = relay.calls().into_iter().find(|call| call.is_update()).unwrap();
    wait_until_ready(&server);
    // The very same data meets every check but that of the time.
    server.update(load);
    late.wait_for_answer();
    assert_eq!(mirror.count(&server, &store, "a late copy"), [2, 1]);
}

/// Jena computes the matches of `rdfs:member`. To the others it is data.
pub fn property_functions(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let prefixes = "PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
        PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>";
    server.update(&format!(
        "{prefixes} INSERT DATA {{ GRAPH :g {{ :bag a rdf:Bag ; rdf:_1 :a ; rdf:_2 :b }} }}"
    ));
    server.update(&format!("{prefixes} INSERT {{ GRAPH :g {{ ?m :in :bag }} }} WHERE {{ GRAPH :g {{ :bag rdfs:member ?m }} }}"));
    let members = if matches!(kind, Kind::Jena | Kind::Fuseki) { 2 } else { 0 };
    assert_eq!(Mirror::default().count(&server, &store, "rdfs:member"), [3 + members, 0]);
}

pub fn wrong_kind(kind: Kind) {
    let store = Store::shared(kind);
    store.update("INSERT DATA { GRAPH :g { :a :p :b } }");
    let other = if kind == Kind::Virtuoso { "fuseki" } else { "virtuoso" };
    let server = store.proxy_at(&store.url, EVERY_QUAD, &["--upstream-kind", other]);
    server.try_update("DELETE WHERE { GRAPH :g { ?s ?p ?o } }").expect(502, "upstream-kind");
    assert_eq!(store.dump().len(), 1);
}
