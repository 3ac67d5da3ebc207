//! A worker's health checks and metrics.

use std::net::TcpListener;

use serde_json::json;

use super::{Cluster, PING};
use crate::harness::{
    Answer, Daemon, assert_has, client, eventually, exits_with, send, triplewire,
};

fn url_of(worker: &Daemon) -> String {
    let log = worker.log();
    let (_, rest) = log.split_once("metrics are at ").expect("a worker names its port");
    rest.lines().next().unwrap().into()
}

fn get(worker: &Daemon, path: &str) -> Answer {
    send(client().get(url_of(worker) + path))
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn each_worker_has_a_local_port_and_is_ready_while_it_has_a_lease() {
    let rules = format!("{PING} :Ping ev:takeAction :Note . :Note a ev:Log .");
    let mut cluster = Cluster::start(&rules, &["--lease", "2"]);
    let attempts = r#"triplewire_delivery_attempts_total{action="Note",outcome="done"} 1"#;
    cluster.front.event("Ping", json!({}));
    eventually("an attempt", || {
        get(&cluster.worker, "metrics").body.contains(attempts).then_some(())
    });

    let second = Daemon::worker(&cluster.flags());
    assert_ne!(url_of(&second), url_of(&cluster.worker));
    for worker in [&cluster.worker, &second] {
        assert!(url_of(worker).starts_with("http://127.0.0.1:"));
        let has_its_share =
            || get(worker, "metrics").body.contains("triplewire_worker_partitions 2\n");
        eventually("half of the partitions", || has_its_share().then_some(()));
        eventually("a lease", || (get(worker, "ready").status == 200).then_some(()));
    }

    cluster.nats.nodes[0].process.kill();
    eventually("the lease to end", || (get(&second, "ready").status == 503).then_some(()));
    get(&second, "healthy").expect(200, "ok");
    get(&second, "metrics").expect(200, "triplewire_worker_ready 0");
    cluster.nats.nodes[0].restart();
    eventually("a new lease", || (get(&second, "ready").status == 200).then_some(()));

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut third = triplewire(second.folder());
    third.arg("worker").args(cluster.flags());
    third.args(["--worker-listen", &taken.local_addr().unwrap().to_string()]);
    assert_has(&exits_with(1, &mut third), &["cannot listen on"]);
}
