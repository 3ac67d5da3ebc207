//! What a search costs among many firings, instances and deliveries, beside the same search among 1,000.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::time::Duration;

use support::harness::Server;
use support::{medians, seconds};

const SMALL_SIZE: u64 = 1_000;
const EVENTS_PER_REQUEST: u64 = 500;
/// How many of the events are about each of the resources that are searched for.
const MATCHES: u64 = 7;
/// Each round searches for another resource, so that no search finds the pages of an earlier one.
const ROUNDS: u64 = 21;

const EVENT: &str = ":A a ev:AtomicEvent ; ev:on ev:External .";
const PAIR: &str = r#":B a ev:AtomicEvent ; ev:on ev:External .
    :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."#;
const DELAYED: &str = ":A ev:takeAction [ a ev:Log ; ev:delay 'P1D' ] .";

/// A server with `size` events, and the time of those in the middle.
struct Filled {
    server: Server,
    middle: String,
}

/// A search's name, its parameters in a round, and how many items it finds.
type Search = (&'static str, fn(&Filled, usize) -> String, usize);

const SEARCHES: [Search; 3] = [
    ("One resource", |_, round| format!("about=urn:resource:{round}"), MATCHES as usize),
    ("A value that none has", |_, round| format!("about=missing{round}"), 0),
    ("The first 50 from a time", |filled, _| format!("from={}&limit=50", filled.middle), 50),
];

fn main() {
    println!("| List | Search | Among 1,000 | Among many | Ratio |\n|---|---|---|---|---|");
    for (list, size, rules) in
        [("firings", 100_000, ""), ("instances", 1_000_000, PAIR), ("deliveries", 100_000, DELAYED)]
    {
        let servers = [SMALL_SIZE, size].map(|size| fill(&[EVENT, rules].concat(), size));
        for (name, parameters, expected) in SEARCHES {
            let [few, many] = medians(ROUNDS as usize, |round| {
                servers.each_ref().map(|filled| {
                    let path = format!("/-/api/{list}?{}", parameters(filled, round));
                    let mut answer = None;
                    let time = seconds(|| answer = Some(filled.server.get(&path)));
                    assert_eq!(
                        answer.unwrap().json()["items"].as_array().unwrap().len(),
                        expected,
                        "{path}"
                    );
                    time * 1e3
                })
            });
            println!("| {size} {list} | {name} | {few:.2} ms | {many:.2} ms | {:.2} |", many / few);
        }
    }
}

fn fill(rules: &str, size: u64) -> Filled {
    let server = Server::start(rules, &[]);
    let mut middle = String::new();
    for first in (0..size).step_by(EVENTS_PER_REQUEST as usize) {
        let rows = (first..first + EVENTS_PER_REQUEST).map(|n| {
            let spacing = size / MATCHES;
            let resource = if n < spacing * MATCHES { n % spacing } else { n };
            format!("key{n},urn:resource:{resource},{}\n", n % 100)
        });
        let body = format!("k,resource,amount\n{}", String::from_iter(rows));
        if first == size / 2 {
            std::thread::sleep(Duration::from_millis(2));
            middle = server.get("/-/api/status").json()["time"].as_str().unwrap().into();
        }
        server.post("/-/events/A", "text/csv", body).expect(202, "");
    }
    Filled { server, middle }
}
