//! Measures every target of speed, and prints the table of `docs/performance.md`, which has the method.
//!
//! `cargo bench --bench targets` runs all parts, or those that are named after `--`.

mod delivery;
mod embedded;
mod followers;
mod posted;
mod proxy;
mod pulse;
mod report;
#[path = "../support/mod.rs"]
mod support;
mod workloads;

use mimalloc::MiMalloc;
use triplewire::CountingAllocator;

use report::Report;
use support::harness::Kind;

#[global_allocator]
static ALLOCATOR: CountingAllocator<MiMalloc> = CountingAllocator(MiMalloc);

type Part = fn(&mut Report);

const PARTS: [(&str, Part); 13] = [
    ("posted", posted::measure),
    ("writes", embedded::writes),
    ("triggers", embedded::triggers),
    ("bulk", embedded::bulk),
    ("webhooks", delivery::rate),
    ("delay", delivery::delay),
    ("followers", followers::measure),
    ("jena", |report| proxy::measure(report, support::tdb2(), [0.75, 12.0])),
    ("oxigraph", |report| proxy::measure(report, Kind::Oxigraph, [0.35, 1.0])),
    ("virtuoso", |report| proxy::measure(report, Kind::Virtuoso, [0.4, 2.0])),
    ("engine", workloads::speed),
    ("expressions", workloads::expressions),
    ("memory", workloads::memory),
];

fn main() {
    let named: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(
        named.iter().all(|name| names.contains(&name.as_str())),
        "the parts are {}",
        names.join(", ")
    );
    // Other programs would inherit our allocator's choice.
    allow_huge_pages(true);
    let mut report = Report::start();
    for (name, measure) in PARTS {
        if named.is_empty() || named.iter().any(|given| given == name) {
            measure(&mut report);
        }
    }
}

/// Says whether the programs that are started from now on may use transparent huge pages.
#[cfg(target_os = "linux")]
fn allow_huge_pages(is_allowed: bool) {
    rustix::thread::disable_transparent_huge_pages(!is_allowed).unwrap();
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) {}
