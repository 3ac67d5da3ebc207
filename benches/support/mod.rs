//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod endpoint;
#[allow(unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/harness/mod.rs"]
pub mod harness;
pub mod keyed;

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tempfile::TempDir;

use harness::Kind;

pub fn client() -> reqwest::Client {
    harness::use_ring();
    // Virtuoso can lock itself up for good under writes from many clients.
    let builder = reqwest::Client::builder().timeout(Duration::from_secs(300));
    builder.no_proxy().tls_certs_only([]).build().unwrap()
}

/// All clients share one thread, which leaves the rest of the machine to the servers.
pub fn on_one_thread<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

/// Lets each client make one call after another. A call gets its client's number and its own number, and
/// tells whether it succeeded. Returns the successes a second, and the numbers of successes and of failures.
pub fn rate(
    clients: usize,
    time: Duration,
    call: impl AsyncFn(usize, usize) -> bool,
) -> (f64, usize, usize) {
    let start = Instant::now();
    let run = async |client| {
        let mut results = Vec::new();
        while start.elapsed() < time {
            results.push(call(client, results.len()).await);
        }
        results
    };
    let results = on_one_thread(join_all((0..clients).map(run))).concat();
    let successes = results.iter().filter(|succeeded| **succeeded).count();
    (successes as f64 / start.elapsed().as_secs_f64(), successes, results.len() - successes)
}

pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() as f64 * share) as usize]
}

/// The median of each figure of a round, within which the sides take turns.
pub fn medians<const N: usize>(rounds: usize, round: impl FnMut(usize) -> [f64; N]) -> [f64; N] {
    let rounds = Vec::from_iter((0..rounds).map(round));
    std::array::from_fn(|at| {
        quantile(&Vec::from_iter(rounds.iter().map(|figures| figures[at])), 0.5)
    })
}

/// Fuseki where there is one, and else its engine behind our own endpoint.
pub fn tdb2() -> Kind {
    if std::env::var_os("FUSEKI_JAR").is_some() { Kind::Fuseki } else { Kind::Jena }
}

/// On the same disk as the servers' data.
pub fn scratch() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// The most memory that a server has had, in megabytes. It needs Linux.
pub fn peak_megabytes(server: &harness::Server) -> f64 {
    server.peak_memory() as f64 / 1e6
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
