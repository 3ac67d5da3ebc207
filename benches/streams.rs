//! Whether an arrival costs more in a larger window.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::fs;
use std::path::Path;
use std::time::Instant;

use serde_json::Value as Json;
use support::harness::{PREFIXES, exits_with, pulses, triplewire};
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

fn main() {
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
