//! State that is far larger than the memory: how it is opened, found, recovered and completed.
//!
//! `cargo bench --bench state` runs all cases, or those that are named after `--`. `STATE_SIZE` replaces the
//! 10,000,000. `docs/performance.md` has the method and the figures.

mod support;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use http::Method;
use serde_json::Value as Json;

use support::harness::Server;
use support::{peak_megabytes, quantile, seconds};

const FLAGS: [&str; 2] = ["--max-memory", "256000000"];
const SMALL_SIZE: u64 = 100_000;
const EVENTS_PER_REQUEST: u64 = 500;
/// How many of the instances are completed.
const COMPLETED: u64 = 100_000;

const EVENTS: &str =
    r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External ."#;
const PAIR: &str = r#":Pair a ev:ComplexEvent ; ev:partitionBy "?k" ;
    ev:stages ( [ ev:await :A ] [ ev:await :B ; ev:within "P30D" ] ) ."#;

/// The text of a key.
type Spelling = fn(u64) -> String;

/// Runs at one size.
type Case = fn(u64);

fn main() {
    let size = std::env::var("STATE_SIZE").map_or(10_000_000, |size| size.parse().unwrap());
    let named = Vec::from_iter(std::env::args().skip(1).filter(|name| !name.starts_with('-')));
    let cases: [(&str, Case); 3] = [
        ("instances", |size| instances(size, |n| format!("key{n}"))),
        ("scattered", |size| {
            instances(size, |n| format!("k{:016x}", n.wrapping_mul(0x9E37_79B9_7F4A_7C15)))
        }),
        ("window", window),
    ];
    for (name, case) in cases {
        if named.is_empty() || named.iter().any(|own| own == name) {
            for size in [SMALL_SIZE, size] {
                println!("\n{name}, {size}:");
                case(size);
            }
        }
    }
}

fn instances(size: u64, key: Spelling) {
    let mut server = Server::start(&[EVENTS, PAIR].concat(), &FLAGS);
    fill(&server, size, key);
    recover(&mut server);
    assert_eq!(server.metric("open_instances{rule=\"Pair\"}"), size);
    let middle = size / 2;
    let list = seconds(|| {
        assert_eq!(server.get(&format!("/-/api/instances?after={middle}&limit=100")).status, 200)
    });
    let abort = seconds(|| {
        assert!(server.api(Method::DELETE, &format!("instances/{size}"), Json::Null).status < 300)
    });
    println!("  listing 100: {:.1} ms, aborting one: {:.1} ms", list * 1e3, abort * 1e3);
    let step = (size / COMPLETED).max(1);
    let count = (size - 1) / step;
    let time = seconds(|| post(&server, "B", 0..count, |n| key(n * step)));
    assert_eq!(server.metric("firings_total{rule=\"Pair\"}"), count);
    println!("  completing {count}, spread over all: {:.0} µs each", time * 1e6 / count as f64);
}

fn window(size: u64) {
    let rule = format!(
        r#":Last a ev:Stream ; ev:from :A ; ev:length {size} ; ev:select "SELECT (SUM(?k) AS ?sum) {{}}" ."#
    );
    let mut server = Server::start(&[EVENTS, &rule].concat(), &FLAGS);
    fill(&server, size, |n| n.to_string());
    recover(&mut server);
    assert_eq!(server.metric("window_events{rule=\"Last\"}"), size);
    let time = seconds(|| post(&server, "A", size..size + COMPLETED, |n| n.to_string()));
    let sum = (COMPLETED..size + COMPLETED).sum::<u64>();
    let last = server.firings("Last").pop().unwrap();
    assert_eq!(last["data"]["fields"]["sum"], sum);
    println!(
        "  {COMPLETED} more, each pushing one out: {:.0} µs each",
        time * 1e6 / COMPLETED as f64
    );
}

fn post(server: &Server, rule: &str, numbers: Range<u64>, key: impl Fn(u64) -> String) {
    for first in numbers.clone().step_by(EVENTS_PER_REQUEST as usize) {
        let end = numbers.end.min(first + EVENTS_PER_REQUEST);
        let rows = String::from_iter((first..end).map(|n| key(n) + "\n"));
        server.post(&format!("/-/events/{rule}"), "text/csv", format!("k\n{rows}")).expect(202, "");
    }
}

/// Posts the events, while a second client times small writes.
fn fill(server: &Server, size: u64, key: Spelling) {
    let is_done = AtomicBool::new(false);
    let (time, waits) = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let mut waits = Vec::new();
            while !is_done.load(Ordering::Relaxed) {
                let update = format!(
                    "DELETE WHERE {{ :a :p ?o }} ; INSERT DATA {{ :a :p {} }}",
                    waits.len()
                );
                waits.push(seconds(|| server.update(&update)) * 1e3);
                thread::sleep(Duration::from_millis(20));
            }
            waits
        });
        let time = seconds(|| post(server, "A", 0..size, key));
        is_done.store(true, Ordering::Relaxed);
        (time, writer.join().unwrap())
    });
    let files = std::fs::read_dir(server.file("triplewire-data")).unwrap();
    let disk: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    println!(
        "  opening: {:.0} µs each, {:.0} MB of memory at most, {} MB on disk",
        time * 1e6 / size as f64,
        peak_megabytes(server),
        disk / 1_000_000
    );
    println!(
        "  {} writes meanwhile: median {:.0} ms, p99 {:.0} ms, longest {:.0} ms, {} over 100 ms",
        waits.len(),
        quantile(&waits, 0.5),
        quantile(&waits, 0.99),
        waits.iter().copied().fold(0.0, f64::max),
        waits.iter().filter(|wait| **wait > 100.0).count()
    );
}

/// The first start replays what the journal holds. A server at rest has emptied that by a checkpoint.
fn recover(server: &mut Server) {
    let starts = [0, 5, 0, 0].map(|rest| {
        thread::sleep(Duration::from_secs(rest));
        seconds(|| server.restart()) * 1e3
    });
    println!(
        "  start after kill -9: {:.0} ms at once, {:.0} ms at rest",
        starts[0],
        quantile(&starts[1..], 0.5)
    );
}
