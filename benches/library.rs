//! What a firing rule costs a program that embeds a [`Dataset`], beside the same updates without rules.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::thread;
use std::time::Instant;

use support::{medians, scratch};
use triplewire::{Dataset, Rules, Start};

const PREFIXES: &str = "PREFIX ev: <http://EventFramework/Schema/> PREFIX : <http://example.org/>";
const RULE: &str = r#":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :p ?o" ."#;
const UPDATES: usize = 8_000;
const ROUNDS: usize = 3;

fn main() {
    println!("| Threads | With a rule | Without | Ratio |\n|---|---|---|---|");
    for threads in [1, 16] {
        let [with_rule, without] =
            medians(ROUNDS, |_| [rate(threads, Some(RULE)), rate(threads, None)]);
        println!("| {threads} | {with_rule:.0} | {without:.0} | {:.2} |", with_rule / without);
    }
}

/// Updates a second, until the program has read the last firing.
fn rate(threads: usize, rule: Option<&str>) -> f64 {
    let directory = scratch();
    let rules = Rules::from_turtle("rules.ttl", format!("{PREFIXES} {}", rule.unwrap_or("")));
    let dataset = &Dataset::builder(&directory).rules(rules).open().unwrap();
    let firings = dataset.firings(Start::Now).unwrap();
    let expected = if rule.is_some() { UPDATES } else { 0 };
    let start = Instant::now();
    thread::scope(|scope| {
        for first in 0..threads {
            scope.spawn(move || {
                for n in (first..UPDATES).step_by(threads) {
                    dataset.update(&format!("{PREFIXES} INSERT DATA {{ :s{n} :p {n} }}")).unwrap();
                }
            });
        }
        let added =
            firings.take(expected).filter(|firing| firing.as_ref().unwrap().rule() == "Added");
        assert_eq!(added.count(), expected);
    });
    UPDATES as f64 / start.elapsed().as_secs_f64()
}
