//! Refusals, SHACL, the writer's name and reverts, in front of a store.

use std::collections::HashSet;
use std::thread;
use std::time::Duration;

use http::Method;

use super::reconcile::reconcile;
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, PREFIXES, Server, Store, apply_patch, column, seeds, send};
use crate::refusals::{self, PRICES};
use crate::shacl::differential::{self, Oracle};
use crate::shacl::{SHACL_PREFIXES, validate};

const ONE_OWNER: &str = ":Guard a ev:AtomicEvent ; ev:on ev:Violation ; ev:refuse '{{ message }}' .
    :SeatShape sh:targetSubjectsOf :owner ; sh:property [ sh:path :owner ; sh:maxCount 1 ] .";
const ONE_OWNER_BY_COUNT: &str =
    ":Guard a ev:AtomicEvent ; ev:on ev:Appear ; ev:refuse 'at most 1' ;
    ev:select 'SELECT ?seat { ?seat :owner ?who } GROUP BY ?seat HAVING(COUNT(*) > 1)' .";

pub fn every_way_to_write(kind: Kind) {
    let store = Store::shared(kind);
    refusals::every_way_to_write(&store.proxy(PRICES), || store.dump());
}

pub fn reverts(kind: Kind) {
    let store = Store::shared(kind);
    refusals::reverts(&store.proxy(EVERY_QUAD), || store.dump());
}

/// rdflib labels its blank nodes anew in each answer.
pub fn random_shapes(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy("");
    // Only the change feed has the labels under which blank nodes fire.
    let dump = || {
        let mut quads = HashSet::new();
        apply_patch(&mut quads, &server.get("/-/changes").body);
        assert_eq!(quads.len(), store.dump().len());
        quads
    };
    let (has_blank_nodes, count) = if kind == Kind::Rdflib { (false, 1) } else { (true, 3) };
    differential::compare(&server, dump, Oracle::PyShacl, has_blank_nodes, seeds(20..20 + count));
}

pub fn outside_writes(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(&[SHACL_PREFIXES, PRICES, ONE_OWNER].concat());
    let first = server.update("INSERT DATA { GRAPH :g { :seat :owner :ann } }").unwrap();
    reconcile(&server);
    store.update("INSERT DATA { GRAPH :g { :ink :price -1 . :seat :owner :bob } }");
    assert_eq!(reconcile(&server), [2, 0]);
    for rule in ["NoNegativePrice", "Guard"] {
        let [firing] = &server.firings(rule)[..] else { panic!("{rule} has not fired once") };
        assert_eq!([&firing["data"]["origin"], &firing["data"]["user"]], ["outside", ""]);
    }
    validate(&server, "", ONE_OWNER).expect(200, "MaxCountConstraintComponent");
    validate(&server, "graph=http://example.org/shop/g", ONE_OWNER)
        .expect(200, "MaxCountConstraintComponent");
    // The history does not have this write, but the store does.
    store.update("DELETE DATA { GRAPH :g { :seat :owner :ann } }");
    server.post(&format!("/-/api/commits/{first}/revert"), "text/plain", "").expect(409, "changed");
}

fn claim(seat: usize, who: usize) -> String {
    format!("INSERT DATA {{ GRAPH :g {{ :seat{seat} :owner :person{who} }} }}")
}

/// The second claim reaches the store after the first was checked, and before it is sent.
pub fn overtaken_claim(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let own_credentials = ["--upstream-token", "own"];
    for (seat, (rules, flags)) in
        [(ONE_OWNER, &[][..]), (ONE_OWNER_BY_COUNT, &[]), (ONE_OWNER, &own_credentials)]
            .into_iter()
            .enumerate()
    {
        let rules = [SHACL_PREFIXES, rules].concat();
        let [slow, quick] = [&relay.url, &store.url].map(|url| store.proxy_at(url, &rules, flags));
        slow.update(&claim(100 + seat, 0));
        reconcile(&slow);
        relay.spoil_update(0, Deed::Delay(Duration::from_secs(2)));
        thread::scope(|scope| {
            let late = scope.spawn(|| slow.try_update(&claim(seat, 1)));
            relay.wait_for_updates(1);
            quick.update(&claim(seat, 2));
            late.join().unwrap().expect(422, "at most 1");
        });
        assert_eq!(store.dump().len(), 2 * (seat + 1));
    }
}

/// Only Jena keeps two Triplewires apart that send at the very same time.
pub fn concurrent_claims(kind: Kind) {
    let store = Store::shared(kind);
    let count = if matches!(kind, Kind::Jena | Kind::Fuseki) { 2 } else { 1 };
    let servers =
        Vec::from_iter((0..count).map(|_| store.proxy(&[SHACL_PREFIXES, ONE_OWNER].concat())));
    race(&servers);
    assert_eq!(store.dump().len(), SEATS);
}

const SEATS: usize = 30;

fn race(servers: &[Server]) {
    for seat in 0..SEATS {
        let mut statuses = thread::scope(|scope| {
            let claims = [0, 1].map(|who| {
                scope.spawn(move || servers[who % servers.len()].try_update(&claim(seat, who)))
            });
            claims.map(|claim| claim.join().unwrap().status)
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [204, 422]);
    }
}

#[test]
fn of_two_claims_on_the_embedded_store_one_is_refused() {
    let server = Server::start(&[SHACL_PREFIXES, ONE_OWNER].concat(), &[]);
    race(std::slice::from_ref(&server));
    assert_eq!(server.quads().len(), SEATS);
}

pub fn names(kind: Kind) {
    const ANN: &str = "Basic YW5uOnMzY3JldA==";
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rules = [
        PRICES,
        ":By a ev:AtomicEvent ; ev:on ev:Insert ; ev:select 'SELECT (ev:user() AS ?by) {}' .",
    ]
    .concat();
    let write = |server: &Server, password, price: i32| {
        let update = format!("{PREFIXES} INSERT DATA {{ GRAPH :g {{ :pen :price {price} }} }}");
        send(
            server
                .with_body(Method::POST, "/ds", "application/sparql-update", update)
                .basic_auth("ann", Some(password)),
        )
    };
    // A store that checks nothing proves no name.
    let server = store.proxy_at(&relay.url, &rules, &[]);
    write(&server, "s3cret", 1).expect(204, "");
    assert_eq!(column(&server.firings("By"), "by"), serde_json::json!([""]));

    relay.plan(|call| match call.is_update() && call.header("authorization") != Some(ANN) {
        true => Deed::Refuse(401),
        false => Deed::Pass,
    });
    let server = store.proxy_at(&relay.url, &rules, &[]);
    write(&server, "s3cret", 2).expect(204, "");
    write(&server, "guess", 3).expect(401, "");
    assert!(!write(&server, "guess", -1).expect(401, "").body.contains("cannot cost"));
    write(&server, "s3cret", -1).expect(422, "cannot cost");
    assert_eq!(column(&server.firings("By"), "by"), serde_json::json!(["ann"]));
}
