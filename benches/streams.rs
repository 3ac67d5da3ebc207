//! Whether an arrival costs more in a larger window, and a standing query more in a larger store.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::Value as Json;
use support::harness::{PREFIXES, Server, exits_with, pulses, triplewire};
use support::quantile;
use tempfile::TempDir;

const ROUNDS: usize = 3;
const EVENTS: u64 = 1_000_000;
const PULSE: &str =
    r#":Pulse a ev:AtomicEvent ; ev:on ev:External ; ev:field "t", "patient", "pulse" ."#;
/// Each stream's terms, and its firings. `SIZE` stands for the number of events in its window.
const STREAMS: [(&str, &str, u64); 6] = [
    ("Average, by length", r#"ev:length SIZE ; ev:select "SELECT (AVG(?pulse) AS ?x) {}""#, EVENTS),
    (
        "Deviation, by time",
        r#"ev:range SIZEe-3 ; ev:select "SELECT (ev:stddev(?pulse) AS ?x) {}""#,
        EVENTS,
    ),
    (
        "Minimum and maximum",
        r#"ev:length SIZE ; ev:select "SELECT (MIN(?t) AS ?x) (MAX(?pulse) AS ?y) {}""#,
        EVENTS,
    ),
    (
        "Median of all different values",
        r#"ev:length SIZE ; ev:select "SELECT (ev:median(?pulse + ?t / 1e6) AS ?x) {}""#,
        EVENTS,
    ),
    (
        "Distinct events, counted",
        r#"ev:length SIZE ; ev:distinctBy "?t" ; ev:select "SELECT (COUNT(DISTINCT ?patient) AS ?x) {}""#,
        EVENTS,
    ),
    (
        "Top 3 groups, every 10 events",
        r#"ev:length SIZE ; ev:slide 10 ; ev:select "SELECT ?pulse (COUNT(*) AS ?n) {} GROUP BY ?pulse ORDER BY DESC(?n) LIMIT 3""#,
        EVENTS / 10 * 3,
    ),
];

const UNPAID: &str = "SELECT ?order ?customer { ?order :customer ?customer ; :total ?total . ?customer :level :Gold \
    FILTER(?total > 10) FILTER NOT EXISTS { ?order :paid [] } }";
const UPDATES: usize = 200;

fn main() {
    arrivals();
    standing();
}

fn arrivals() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("pulse.csv"), pulses(EVENTS)).unwrap();
    println!("| Stream | 1,000 events | 100,000 events | Ratio |\n|---|---|---|---|");
    let mut readings = Vec::new();
    for (name, terms, firings) in STREAMS {
        let mut costs = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let reading = replay(folder.path(), "", ("Pulse", EVENTS));
            for (size, costs) in ["1000", "100000"].into_iter().zip(&mut costs) {
                let rule =
                    format!(":S a ev:Stream ; ev:from :Pulse ; {} .", terms.replace("SIZE", size));
                costs.push(replay(folder.path(), &rule, ("S", firings)) - reading);
            }
            readings.push(reading);
        }
        let [small, large] = costs.map(|costs| quantile(&costs, 0.5));
        println!("| {name} | {small:.2} µs | {large:.2} µs | {:.2} |", large / small);
    }
    println!("\nReading an event, which is taken off: {:.2} µs\n", quantile(&readings, 0.5));
}

/// Gives the microseconds for each event.
fn replay(folder: &Path, rules: &str, (rule, firings): (&str, u64)) -> f64 {
    fs::write(folder.join("rules.ttl"), [PREFIXES, PULSE, rules].concat()).unwrap();
    let arguments = "replay --rules rules.ttl --event Pulse=pulse.csv --time t --count";
    let start = Instant::now();
    let counts = exits_with(0, triplewire(folder).args(arguments.split(' ')));
    assert_eq!(serde_json::from_str::<Json>(&counts).unwrap()[rule], firings);
    start.elapsed().as_secs_f64() * 1e6 / EVENTS as f64
}

fn standing() {
    let rules = format!(
        r#":Owed a ev:AtomicEvent ; ev:on ev:Appear ; ev:select "{UNPAID}" .
           :Settled a ev:AtomicEvent ; ev:on ev:Disappear ; ev:select "{UNPAID}" ."#
    );
    let shops = [("", 100_000), ("", 1_000_000), (&*rules, 100_000), (&*rules, 1_000_000)];
    let shops = shops.map(|(rules, quads)| Shop::new(rules, quads));
    println!("| Update | Rules | 100,000 quads | 1,000,000 quads | Ratio |\n|---|---|---|---|---|");
    for (orders, name) in [(1, "1 order"), (100, "100 orders")] {
        let mut times = shops.each_ref().map(|_| Vec::new());
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..UPDATES {
            for (shop, times) in shops.iter().zip(&mut times) {
                times.push(shop.pay_and_refund(orders, &mut random));
            }
        }
        let times = times.map(|times| quantile(&times, 0.5));
        for (rules, times) in ["none", "both"].into_iter().zip(times.chunks(2)) {
            let small = times[0];
            let large = times[1];
            println!("| {name} | {rules} | {small:.2} ms | {large:.2} ms | {:.2} |", large / small);
        }
    }
    for shop in &shops[2..] {
        for (rule, loaded) in [("Owed", shop.orders), ("Settled", 0)] {
            assert_eq!(
                shop.server.get(&format!("/-/api/rules/{rule}")).json()["firings"],
                loaded + UPDATES * 101
            );
        }
    }
}

/// A store of unpaid orders, with four quads for each and its customer.
struct Shop {
    server: Server,
    orders: usize,
}

impl Shop {
    fn new(rules: &str, quads: usize) -> Self {
        let server = Server::start(rules, &[]);
        let orders = quads / 4;
        let order = |n| {
            format!(
                ":o{n} :customer :c{n} ; :total {} . :c{n} :level :Gold ; :name 'c{n}' .\n",
                11 + n % 500
            )
        };
        server
            .post(
                "/ds",
                "text/turtle",
                PREFIXES.to_owned() + &String::from_iter((0..orders).map(order)),
            )
            .commit()
            .unwrap();
        Self { server, orders }
    }

    /// Gives the milliseconds for each of the two updates.
    fn pay_and_refund(&self, orders: usize, random: &mut fastrand::Rng) -> f64 {
        let step = self.orders / orders;
        let start = random.usize(..self.orders / orders);
        let data =
            String::from_iter((0..orders).map(|n| format!(":o{} :paid true .", start + n * step)));
        let start = Instant::now();
        for verb in ["INSERT", "DELETE"] {
            self.server.update(&format!("{verb} DATA {{ {data} }}")).unwrap();
        }
        start.elapsed().as_secs_f64() * 1_000.0 / 2.0
    }
}
