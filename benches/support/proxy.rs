//! The same requests to a store through Triplewire, and directly.

use std::time::Duration;

use url::form_urlencoded;

use super::endpoint::TRIGGER;
use super::harness::{Kind, PREFIXES, Store};
use super::{client, medians, rate};

const ROUNDS: usize = 5;
const ROUND_TIME: Duration = Duration::from_millis(1_500);
/// A virtual machine takes some thousand requests to compile the code that serves them.
const WARM_UP_TIME: Duration = Duration::from_secs(8);
const SUBJECTS: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    Reads,
    Writes,
}

/// For each number of clients, the requests a second through Triplewire and direct.
pub fn compare<const N: usize>(kind: Kind, load: Load, clients: [usize; N]) -> [[f64; 2]; N] {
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
    let rates = clients.map(|clients| {
        medians(ROUNDS, |_| [false, true].map(|is_direct| measure(is_direct, clients, ROUND_TIME)))
    });
    assert_eq!(server.list("firings?limit=10000").len(), written, "one firing for each write");
    rates
}
