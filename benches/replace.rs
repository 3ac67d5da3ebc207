//! The cost of replacing one value again and again.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::time::Instant;

use support::endpoint::{Client, TRIGGER};
use support::harness::{Kind, Server, Store};
use support::on_one_thread;

fn main() {
    println!("| Server | Replacements | Aged | Fresh | Ratio |\n|---|---|---|---|---|");
    let servers = [(); 2].map(|()| Server::start(TRIGGER, &[]));
    replacements("Triplewire, each firing", servers.each_ref().map(Client::of_server), 100_000);
    let stores = [Kind::Oxigraph; 2].map(Store::start);
    replacements("Oxigraph", stores.each_ref().map(Client::of_store), 20_000);
}

fn replacements(name: &str, [aged, fresh]: [Client; 2], count: usize) {
    const LAST: usize = 2_000;
    let replace = async |client: &Client, n: usize| {
        let start = Instant::now();
        let update = format!(
            "DELETE {{ :a :n ?old }} INSERT {{ :a :n {n} }} WHERE {{ OPTIONAL {{ :a :n ?old }} }}"
        );
        client.update(&update).await;
        start.elapsed().as_secs_f64() * 1_000.0 / LAST as f64
    };
    let mut late = 0.0;
    let mut early = 0.0;
    on_one_thread(async {
        for n in 0..count {
            replace(&aged, n).await;
        }
        // Taking turns gives both the same share of the machine's noise.
        for n in 0..LAST {
            late += replace(&aged, n).await;
            early += replace(&fresh, n).await;
        }
        assert_eq!(aged.query("SELECT ?n { :a :n ?n }").await, format!("n\r\n{}\r\n", LAST - 1));
    });
    println!("| {name} | {count} | {late:.2} ms | {early:.2} ms | {:.2} |", late / early);
}
