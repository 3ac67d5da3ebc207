//! Reads and writes through Triplewire, as ratios to sending them to the store directly.
//!
//! `cargo bench --bench proxy` runs the stores that `fuseki-compat/stores.sh` has installed, or
//! those named after `--`. `docs/performance.md` has the method and the figures.

mod support;

use std::time::Duration;

use support::harness::{Kind, PREFIXES, Store};
use support::{client, quantile, rate};
use url::form_urlencoded;

const ROUNDS: usize = 3;
const ROUND_TIME: Duration = Duration::from_secs(2);
/// A virtual machine takes some thousand requests to compile the code that serves them.
const WARM_UP_TIME: Duration = Duration::from_secs(8);
const SUBJECTS: usize = 1_000;
/// Fires for every write of the benchmark.
const TRIGGER: &str = r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :n ?n" ."#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Load {
    Reads,
    Writes,
}

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let has_fuseki = std::env::var_os("FUSEKI_JAR").is_some();
    println!("| Store | Load | Clients | Direct, a second | Through Triplewire | Ratio |");
    println!("|---|---|---|---|---|---|");
    for kind in [Kind::Fuseki, Kind::Jena, Kind::Virtuoso, Kind::Oxigraph] {
        let is_usual = named.is_empty() && (kind != Kind::Fuseki || has_fuseki);
        if is_usual || named.contains(&kind.name()) {
            [Load::Reads, Load::Writes].into_iter().for_each(|load| compare(kind, load));
        }
    }
}

fn compare(kind: Kind, load: Load) {
    let store = Store::start(kind);
    let triples: String = (0..SUBJECTS).map(|n| format!(":s{n} :name 'n{n}' . ")).collect();
    assert!(store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}")).status < 300);
    let server = store.proxy(TRIGGER);
    let (mut round, mut written) = (0, 0);
    let mut measure = |is_direct: bool, clients, time| {
        let (http, [_, queries, updates, _]) = (client(), kind.paths());
        let host = if is_direct { &store.url } else { &server.url };
        round += 1;
        let call = async |own: usize, count: usize| {
            let subject = (own * 37 + count) % SUBJECTS;
            let (path, name, text) = match load {
                Load::Reads => (
                    queries,
                    "query",
                    format!("SELECT ?name {{ GRAPH :g {{ :s{subject} :name ?name }} }}"),
                ),
                Load::Writes => (
                    updates,
                    "update",
                    format!("INSERT DATA {{ GRAPH :g {{ :w{round}-{own}-{count} :n {count} }} }}"),
                ),
            };
            let form = form_urlencoded::Serializer::new(String::new())
                .append_pair(name, &[PREFIXES, &text].concat())
                .finish();
            let request = http
                .post(format!("{host}{path}"))
                .header("accept", "application/sparql-results+json");
            let request = request.header("content-type", "application/x-www-form-urlencoded");
            let body = async { request.body(form).send().await?.error_for_status()?.text().await };
            body.await
                .is_ok_and(|body| load == Load::Writes || body.contains(&format!("\"n{subject}\"")))
        };
        let (rate, successes, failures) = rate(clients, time, call);
        if failures > 0 {
            eprintln!(
                "{host}: {failures} of {} requests failed, and are not counted",
                successes + failures
            );
        }
        written += if is_direct || load == Load::Reads { 0 } else { successes };
        rate
    };
    for is_direct in [true, false] {
        measure(is_direct, 4, WARM_UP_TIME);
    }
    for clients in [1, 16, 64] {
        let rounds = [(); ROUNDS]
            .map(|()| [true, false].map(|is_direct| measure(is_direct, clients, ROUND_TIME)));
        let [direct, proxied] = [0, 1].map(|way| quantile(&rounds.map(|round| round[way]), 0.5));
        println!(
            "| {} | {load:?} | {clients} | {direct:.0} | {proxied:.0} | {:.2} |",
            kind.name(),
            proxied / direct
        );
    }
    assert_eq!(server.list("firings?limit=10000").len(), written, "one firing for each write");
}
