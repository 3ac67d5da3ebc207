//! The change feed of one server, applied to another.

use super::mirror::Mirror;
use crate::harness::{EVERY_QUAD, Kind, Server, Store, isomorphic};
use crate::rdf_patch::{MEDIA_TYPE, feed_after};

pub fn feed(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let source = Server::start("", &[]);
    let mut mirror = Mirror::default();
    for update in [
        "INSERT DATA { GRAPH :g { :a :p [ :q 'x' ; :r [] ] } }",
        "WITH :g DELETE { ?s :q ?o } INSERT { ?s :q 'y' } WHERE { ?s :q ?o }",
        "DROP ALL",
    ] {
        let commit = source.update(update).unwrap();
        server.post("/ds/patch", MEDIA_TYPE, feed_after(&source, commit - 1)).expect(200, "");
        mirror.check(&server, &store, update);
        assert_eq!(
            isomorphic(mirror.quads.iter().collect(), source.quads().iter().collect()),
            Ok(())
        );
    }
}
