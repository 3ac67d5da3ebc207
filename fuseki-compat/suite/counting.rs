//! The aggregates of triggers, over groups that are too large to fetch.

use fastrand::Rng;
use serde_json::Value as Json;

use crate::differential::pick;
use crate::harness::{Kind, Server, Store, column, seeds};

const ORDERS: usize = 1_500;

/// Queries that need only a number from the store.
const COUNTS: [&str; 3] = [
    "SELECT (COUNT(*) AS ?n) { ?o :customer ?c }",
    "SELECT ?c (COUNT(DISTINCT ?o) AS ?n) { ?o :customer ?c } GROUP BY ?c",
    "SELECT (COUNT(?o) AS ?n) { GRAPH :g { ?o :customer ?c ; :total [] } } HAVING(COUNT(*) > 1)",
];

/// Queries that need a number for each of some values.
const GROUPED: [&str; 5] = [
    "SELECT (SUM(?t) AS ?n) (AVG(?t) AS ?mean) (MAX(?t) AS ?most) (COUNT(DISTINCT ?t) AS ?kinds) { ?o :customer ?c ; :total ?t }",
    "SELECT ?t (COUNT(*) AS ?n) { ?o :customer ?c ; :total ?t FILTER(?t > 2) } GROUP BY ?t ORDER BY ?t",
    "SELECT (COUNT(?half) AS ?n) (SUM(?t * 2) AS ?twice) { ?o :customer ?c ; :total ?t BIND(IF(?t > 3, ?t / 2, 1 / 0) AS ?half) }",
    "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?o :customer ?c ; :total ?t BIND(?t + 1 AS ?next) FILTER(?next > 2) } } GROUP BY ?g ORDER BY ?g",
    "SELECT (AVG(?t) AS ?mean) (COUNT(*) AS ?n) { ?o :customer ?c ; :total ?t FILTER(?t > 100) }",
];

fn random_update(random: &mut Rng, round: usize) -> String {
    let mut operation = |verb| {
        let graph = pick(random, &[":g", ":g", ":h"]);
        let order = format!(":order{}", ORDERS - 3 + random.usize(..6));
        let total = random.usize(..8);
        let triples = [format!("{order} :customer :big"), format!("{order} :total {total}")];
        format!(
            "{verb} DATA {{ GRAPH {graph} {{ {} }} }}",
            triples[random.usize(..2)..].join(" . ")
        )
    };
    let changes = ["DELETE", "INSERT", "DELETE", "INSERT"].map(&mut operation).join(" ; ");
    let visit = |verb, round| format!("{verb} DATA {{ GRAPH :g {{ :big :visit {round} }} }}");
    format!("{changes} ; {} ; {}", visit("DELETE", round), visit("INSERT", round + 1))
}

/// The embedded store evaluates the same rules on the quads themselves.
pub fn compare(kind: Kind) {
    let queries = match kind {
        Kind::Virtuoso => COUNTS.to_vec(),
        // It takes seconds for each.
        Kind::Rdflib => vec![COUNTS[0]],
        _ => [&COUNTS[..], &GROUPED].concat(),
    };
    let rules = Vec::from_iter(queries.iter().enumerate().flat_map(|(number, query)| {
        ["Insert", "Delete"].map(|on| {
            let terms = format!("ev:on ev:{on} ; ev:match '?c :visit []' ; ev:select '{query}'");
            (format!("{on}{number}"), format!(":{on}{number} a ev:AtomicEvent ; {terms} .\n"))
        })
    }));
    let text = String::from_iter(rules.iter().map(|(_, rule)| rule.as_str()));
    let store = Store::shared(kind);
    let embedded = Server::start(&text, &[]);
    for first in (0..ORDERS).step_by(100) {
        let order = |n| format!(":order{n} :customer :big ; :total {} . ", n % 7);
        let orders = String::from_iter((first..first + 100).map(order));
        let load = format!("INSERT DATA {{ GRAPH :g {{ {orders} }} }}");
        assert!(store.update(&load).status < 300);
        embedded.update(&load);
    }
    // A write that had to fetch the group would be refused.
    let proxy =
        store.proxy_at(&store.url, &text, &["--max-quads", "1200", "--trigger-timeout", "60"]);
    let mut random = Rng::with_seed(seeds(0..1).start);
    for round in 0..if kind == Kind::Rdflib { 2 } else { 8 } {
        let update = random_update(&mut random, round);
        for server in [&embedded, &proxy] {
            server.update(&update);
        }
    }
    for (name, rule) in &rules {
        let [expected, fired] = [&embedded, &proxy].map(|server| {
            Json::from_iter(
                server.firings(name).iter().map(|firing| firing["data"]["fields"].clone()),
            )
        });
        assert!(expected.get(0).is_some(), "{rule}");
        assert_eq!(fired, expected, "{rule}");
    }
}

pub fn random_values(kind: Kind) {
    let store = Store::shared(kind);
    let orders = String::from_iter((0..ORDERS).map(|n| format!(":order{n} :customer :big . ")));
    assert!(store.update(&format!("INSERT DATA {{ {orders} }}")).status < 300);
    let server = store.proxy(
        ":R a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?c :visit []' ;
         ev:select 'SELECT (COUNT(DISTINCT ?id) AS ?n) { ?o :customer ?c BIND(STRUUID() AS ?id) }' .",
    );
    server.update("INSERT DATA { :big :visit 1 }");
    assert_eq!(column(&server.firings("R"), "n")[0], ORDERS);
}
