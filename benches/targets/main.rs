//! Measures every target of speed, and prints the table of `docs/performance.md`, which has the method.
//!
//! `cargo bench --bench targets` runs all parts, or those that are named after `--`.

mod delivery;
mod embedded;
mod pulse;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod workloads;

use mimalloc::MiMalloc;
use triplewire::CountingAllocator;

use report::{Aim, Report};
use support::proxy::{self, Rates};

#[global_allocator]
static ALLOCATOR: CountingAllocator<MiMalloc> = CountingAllocator(MiMalloc);

type Part = fn(&mut Report);

const PARTS: [(&str, Part); 7] = [
    ("engine", workloads::measure),
    ("triggers", embedded::triggers),
    ("writes", embedded::writes),
    ("bulk", embedded::bulk),
    ("proxy", through_the_proxy),
    ("delay", delivery::delay),
    ("backlog", delivery::backlog),
];

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(
        named.iter().all(|name| names.contains(&name.as_str())),
        "the parts are {}",
        names.join(", ")
    );
    let mut report = Report::start();
    for (name, measure) in PARTS {
        if named.is_empty() || named.iter().any(|given| given == name) {
            measure(&mut report);
        }
    }
}

fn through_the_proxy(report: &mut Report) {
    let kind = support::tdb2();
    let Rates { reads, writes } = proxy::compare(kind);
    let what =
        |load, clients| format!("{load} through the proxy to {kind:?} TDB2, {clients}: a second");
    let clients = ["1 client", "16 clients"];
    for (([own, direct], clients), aim) in writes.into_iter().zip(clients).zip([0.8, 10.0]) {
        report.rates(&what("Writes", clients), own, "direct", direct, Aim::AtLeast(aim));
    }
    for ([own, direct, relayed], clients) in reads.into_iter().zip(clients) {
        let figures = [format!("{own:.0}"), format!("direct {direct:.0}, bare relay {relayed:.0}")];
        report.row(&what("Reads", clients), figures, Some(own / direct), Aim::AtLeast(0.9));
    }
}
