//! A reconcile of 1,000,000 quads, beside the store's own dump of them.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::io;

use http::Method;
use serde_json::json;

use support::harness::{EVERY_QUAD, Kind, Store, client};
use support::{medians, peak_megabytes, seconds, tdb2};

const QUADS: usize = 1_000_000;
const CHANGED: usize = 1_000;

fn main() {
    println!(
        "| Store | Its dump | A reconcile | Ratio | The first scan | Peak memory |\n|---|---|---|---|---|---|"
    );
    for kind in [tdb2(), Kind::Oxigraph] {
        let store = Store::start(kind);
        let graph = format!("{}{}?graph=http://example.org/shop/g", store.url, kind.paths()[3]);
        for start in (0..QUADS).step_by(QUADS / 4) {
            let triple =
                |n| format!("<urn:item:{}> <urn:property:{}> \"value {n}\" .\n", n / 10, n % 10);
            let request = client()
                .post(&graph)
                .body(String::from_iter((start..start + QUADS / 4).map(triple)));
            request
                .header("content-type", "application/n-triples")
                .send()
                .unwrap()
                .error_for_status()
                .unwrap();
        }
        let dump = || {
            let mut answer =
                client().get(&graph).header("accept", "application/n-triples").send().unwrap();
            assert!(answer.copy_to(&mut io::sink()).unwrap() > 40 * QUADS as u64);
        };
        let server = store.proxy_at(&store.url, EVERY_QUAD, &["--max-memory", "256000000"]);
        let reconcile = |inserted: usize| {
            let found = server.api(Method::POST, "reconcile", json!(null)).json();
            assert_eq!(found, json!({"inserted": inserted, "deleted": 0}));
        };
        let first = seconds(|| reconcile(0));
        let [dump, own] = medians(3, |round| {
            let triples =
                String::from_iter((0..CHANGED).map(|n| format!(":new{n} :round {round} . ")));
            assert!(
                store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}")).status < 300
            );
            [seconds(dump), seconds(|| reconcile(CHANGED))]
        });
        let memory = peak_megabytes(&server);
        println!(
            "| {kind:?} | {dump:.1} s | {own:.1} s | **{:.1}** | {first:.0} s | {memory:.0} MB |",
            own / dump
        );
    }
}
