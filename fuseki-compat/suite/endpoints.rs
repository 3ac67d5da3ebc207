//! The store's endpoints are found, and not assumed.

use super::mirror::wait_until_ready;
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, Server, Store};

const INSERT: &str = "INSERT DATA { GRAPH :g { :a :p :b } }";

/// The dataset has only unnamed services, and wants a parameter in every call.
pub fn unnamed(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    relay.plan(
        |call| if call.line().contains(" /ds?key=1") { Deed::Pass } else { Deed::Refuse(404) },
    );
    let server = Server::start(EVERY_QUAD, &["--upstream", &format!("{}/ds?key=1", relay.url)]);
    wait_until_ready(&server);
    server.update(INSERT);
    assert_eq!((store.dump().len(), server.firings("Added").len()), (1, 1));
    server.get("/ds/data?graph=http://example.org/shop/g").expect(200, "shop/b");
    server
        .query("ASK { GRAPH :g { :a :p :b } }", "application/sparql-results+json")
        .expect(200, "true");
}

pub fn without_updates(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    relay.plan(|call| {
        if call.line().contains("/sparql") && !call.is_update() {
            Deed::Pass
        } else {
            Deed::Refuse(404)
        }
    });
    store.update(INSERT);
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &[]);
    server.try_update("DROP ALL").expect(403, "no endpoint that takes SPARQL updates");
    server.get("/-/ready").expect(503, "no endpoint that takes SPARQL updates");
    server.get("/ds/data?graph=http://example.org/shop/g").expect(200, "shop/b");
}

/// With no named graph, the data alone cannot show that patterns read the union.
pub fn union_without_named_graphs(kind: Kind) {
    let store = Store::private(kind, &[("UNION", "1")]);
    let server = store.proxy(EVERY_QUAD);
    server.update("INSERT DATA { :a :p :b }");
    assert_eq!(server.update("DELETE WHERE { :a :p ?o }"), None);
    server.get("/ds/data?default").expect(200, "shop/b");
}
