//! A store without a dialect of its own.

use fastrand::Rng;

use super::mirror::Mirror;
use super::reconcile::reconcile;
use crate::differential::pick;
use crate::harness::{EVERY_QUAD, Kind, Store, isomorphic, seeds};

/// An update of named graphs that `rdflib-endpoint` runs as the standard says.
fn update(random: &mut Rng) -> String {
    let [graph, other] = [(); 2].map(|()| pick(random, &[":g", ":h"]));
    let subject = pick(random, &[":a", ":b"]);
    let object = pick(
        random,
        &[
            ":a",
            ":b",
            "1",
            "'01'^^xsd:integer",
            "1.50",
            "1.5",
            "true",
            "'x'",
            "'x'@en",
            "'y'@en-US",
            "'a\\n\"é'",
        ],
    );
    let rewrite = |condition: &str| {
        format!(
            "DELETE {{ GRAPH {graph} {{ ?s :p ?o }} }} INSERT {{ GRAPH {graph} {{ ?s :q ?new }} }}
            WHERE {{ GRAPH {graph} {{ ?s :p ?o }} {condition} }}"
        )
    };
    match random.u8(..12) {
        0..4 => format!("INSERT DATA {{ GRAPH {graph} {{ {subject} :p {object} }} }}"),
        4 | 5 => format!("DELETE DATA {{ GRAPH {graph} {{ {subject} :p {object} }} }}"),
        6 => format!("INSERT {{ GRAPH {graph} {{ {subject} :r [ :p {object} ] }} }} WHERE {{ }}"),
        7 => rewrite("BIND(UCASE(STR(?o)) AS ?new)"),
        8 => rewrite("FILTER(isNumeric(?o)) BIND(?o * 2 AS ?new)"),
        9 => format!("DELETE WHERE {{ GRAPH {graph} {{ {subject} ?p ?o }} }}"),
        10 => format!(
            "INSERT {{ GRAPH {other} {{ ?s :p ?o }} }} WHERE {{ GRAPH {graph} {{ ?s :q ?o }} }}"
        ),
        _ => format!("CLEAR SILENT GRAPH {graph}"),
    }
}

/// The same updates go to one store directly, and to another through Triplewire.
pub fn random(kind: Kind) {
    let [store, direct] = [(); 2].map(|()| Store::shared(kind));
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    for seed in seeds(0..1) {
        let mut random = Rng::with_seed(seed);
        for round in 0..60 {
            let update = update(&mut random);
            let context = format!("seed {seed}, round {round}: {update}");
            assert!(direct.update(&update).status < 300, "{context}");
            server.update(&update);
            mirror.check(&server, &store, &context);
            let same = isomorphic(mirror.quads.iter().collect(), direct.dump().iter().collect());
            assert_eq!(same, Ok(()), "{context}");
        }
    }
}

/// The stores with dialects stand for unknown ones that respell literals, or label blank nodes anew in each answer.
pub fn without_its_dialect(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy_at(&store.url, EVERY_QUAD, &["--upstream-kind", "generic"]);
    store.update("INSERT DATA { GRAPH :g { :s :label 'x'@en-US, 'y'@en-GB } }");
    assert_eq!(reconcile(&server), [0, 0]);
    server.update("DELETE DATA { GRAPH :g { :s :label 'y'@en-GB } }");
    server.update("DELETE WHERE { GRAPH :g { :s :label ?o } }");
    assert_eq!((store.dump().len(), server.firings("Removed").len()), (0, 2));
    server.update("INSERT DATA { GRAPH :g { :s :p 01, 1.50, '1'^^xsd:boolean, [ :q 'x' ] } }");
    assert_eq!(reconcile(&server), [0, 0]);
    server.update("CLEAR GRAPH :g");
    assert_eq!((reconcile(&server), store.dump().len()), ([0, 0], 0));
}
