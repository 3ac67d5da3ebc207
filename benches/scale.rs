//! Time and memory at 100,000 and at 1,000,000, and whether disk and memory level off.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::fs;

use support::harness::{EVERY_QUAD, PREFIXES, Receiver, Server};
use support::{peak_megabytes, seconds};
use tempfile::TempDir;

/// They show what else takes memory.
const SMALL_CACHES: [&str; 2] = ["--max-memory", "500000000"];
const KEYED: &str =
    r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "k" ; ev:partitionBy "?k" ."#;

/// What was done, its seconds, and the most megabytes that its server has had.
type Figures = Vec<(String, f64, f64)>;

fn main() {
    println!(
        "| Case | 100,000 | 1,000,000 | Ratio of time | Ratio of memory |\n|---|---|---|---|---|"
    );
    let cases =
        [quads, |size| backlog(size, 10_000, &[]), |size| backlog(size, 100, &SMALL_CACHES)];
    for case in cases {
        let mut rounds = [(); 3].map(|()| case(100_000));
        rounds.sort_by(|a, b| a[0].1.total_cmp(&b[0].1));
        let ([_, small, _], large) = (rounds, case(1_000_000));
        for ((name, time, memory), (_, more_time, more_memory)) in small.into_iter().zip(large) {
            let (slower, larger) = (more_time / time, more_memory / memory);
            println!(
                "| {name} | {time:.2} s, {memory:.0} MB | {more_time:.2} s, {more_memory:.0} MB | {slower:.1} | {larger:.1} |"
            );
        }
    }
    replacement();
}

fn measure(name: &str, server: &mut Server, work: impl FnOnce(&mut Server)) -> (String, f64, f64) {
    (name.into(), seconds(|| work(server)), peak_megabytes(server))
}

fn quads(size: usize) -> Figures {
    let mut server = Server::start(EVERY_QUAD, &[]);
    let quad = |n| format!(":s{} :p{} 'value {n}' .\n", n / 10, n % 10);
    let document = PREFIXES.to_owned() + &String::from_iter((0..size).map(quad));
    let load = measure("Load, each quad firing", &mut server, |it| {
        drop(it.post("/ds/data?graph=urn:g", "text/turtle", document).expect(201, ""))
    });
    assert_eq!(server.metric("firings_total{rule=\"Added\"}"), size as u64);
    server.restart();
    let drop =
        measure("`DROP`, each quad firing", &mut server, |it| _ = it.update("DROP GRAPH <urn:g>"));
    assert_eq!(server.metric("firings_total{rule=\"Removed\"}"), size as u64);
    vec![load, drop]
}

fn post_keys(server: &mut Server, size: usize, at_once: usize) {
    for first in (0..size).step_by(at_once) {
        let rows = String::from_iter((first..first + at_once).map(|n| format!("key{n}\n")));
        server.post("/-/events/A", "text/csv", format!("k\n{rows}")).expect(202, "");
    }
}

fn backlog(size: usize, at_once: usize, flags: &[&str]) -> Figures {
    let receiver = Receiver::down();
    let rules = format!("{KEYED} :A ev:takeAction [ {} ] .", receiver.action());
    let mut server = Server::start(&rules, flags);
    let name = format!("Firings of as many keys, receiver down, {at_once} a request");
    let queue = measure(&name, &mut server, |it| post_keys(it, size, at_once));
    let restart = measure("Start with them after `kill -9`", &mut server, Server::restart);
    assert_eq!(server.metric("pending_deliveries"), size as u64);
    vec![queue, restart]
}

/// Replaces 1,000 values with new terms again and again.
fn replacement() {
    let server = Server::start(EVERY_QUAD, &["--keep-changes", "20000000"]);
    println!("\n| Values replaced | Disk | Heap | Start after `kill -9` |\n|---|---|---|---|");
    for round in 1..=3_000 {
        let values =
            String::from_iter((0..1_000).map(|n| format!(":s{n} :p 'value {round} {n}' . ")));
        server.update(&format!("CLEAR DEFAULT ; INSERT DATA {{ {values} }}"));
        if [300, 1_000, 2_000, 3_000].contains(&round) {
            let files = fs::read_dir(server.file("triplewire-data")).unwrap();
            let disk: u64 = files.map(|it| it.unwrap().metadata().unwrap().len()).sum();
            let heap = server.metric("limit_used{setting=\"max-memory\"}");
            let copy = copy(&server);
            let start = seconds(|| Server::start_in(copy, &["--rules", "rules.ttl"], |it| it));
            println!(
                "| {:.1} million | {} MB | {} MB | {start:.2} s |",
                f64::from(round) / 1_000.0,
                disk / 1_000_000,
                heap / 1_000_000
            );
        }
    }
}

/// The files of a stopped process are what a kill would leave, and the server can go on.
fn copy(server: &Server) -> TempDir {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut command = std::process::Command::new("cp");
    server.signal("STOP");
    assert!(command.arg("-r").arg(server.file(".")).arg(folder.path()).status().unwrap().success());
    server.signal("CONT");
    assert!(std::process::Command::new("sync").status().unwrap().success());
    folder
}
