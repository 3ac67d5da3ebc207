//! What a cluster costs for each event, how even its partitions are, and how long a failover takes.
//! `docs/cluster.md` has the method. It needs `nats-server` and Linux.

mod support;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::json;

use support::harness::{Daemon, JetStream, Receiver, Server, eventually};
use support::keyed::{KEYS, cost, finish, post, rules, workload};
use support::{medians, quantile, seconds};

const PARTITIONS: usize = 16;

fn costs() {
    let figures = medians(3, |_| {
        let receiver = Receiver::accepting();
        let single = Server::start(&rules(&receiver), &[]);
        let [alone] = cost([&[single.pid()]], || {
            post(&single, workload());
            finish(&single, &receiver);
        });

        let nats = JetStream::start(3);
        let receiver = Receiver::accepting();
        let flags = ["--nats", &nats.urls];
        let front = Server::start(&rules(&receiver), &flags);
        let worker = Daemon::worker(&flags);
        let nodes = Vec::from_iter(nats.nodes.iter().map(|node| node.process.0.id()));
        front.wait_for_workers([&worker]);
        let [fronts, workers, jetstream] =
            cost([&[front.pid()], &[worker.process.0.id()], &nodes], || {
                post(&front, workload());
                finish(&front, &receiver);
            });
        drop(worker);

        for node in &nats.nodes {
            node.signal("STOP");
        }
        post(&front, workload());
        let [relay] = cost([&[front.pid()]], || {
            for node in &nats.nodes {
                node.signal("CONT");
            }
            eventually("the relay", || {
                std::thread::sleep(Duration::from_millis(500));
                (front.metric("unrelayed_events") == 0).then_some(())
            });
        });
        [alone, fronts, relay, workers, jetstream]
    });
    println!("| Processor time for one event | µs | Times a single server's |\n|---|--:|--:|");
    let names = [
        "A single server",
        "A front end",
        "Of that, the relay",
        "One worker",
        "Three NATS nodes together",
    ];
    for (name, figure) in names.into_iter().zip(figures) {
        println!("| {name} | {figure:.1} | {:.2} |", figure / figures[0]);
    }
}

fn evenness() {
    println!("\n| Keys | Fullest partition, times the mean | Emptiest |\n|---|--:|--:|");
    for (count, start) in [(KEYS, ""), (KEYS, "http://example.org/patient/"), (1_000, "p")] {
        let nats = JetStream::start(1);
        let receiver = Receiver::accepting();
        let flags = ["--nats", &nats.urls];
        let front = Server::start(&rules(&receiver), &flags);
        let worker = Daemon::worker(&flags);
        front.wait_for_workers([&worker]);
        post(&front, (0..count).map(|n| (format!("{start}{n}"), 40)));
        eventually("the instances", || {
            (front.try_metric("open_instances{rule=\"Jump\"}")? == count).then_some(())
        });
        let mut shares = [0.0; PARTITIONS];
        for open in front.list("instances?limit=10000") {
            shares[open["id"].as_u64().unwrap() as usize % PARTITIONS] +=
                PARTITIONS as f64 / count as f64;
        }
        let most = quantile(&shares, 0.99);
        let least = quantile(&shares, 0.0);
        println!("| `{start}0` to `{start}{}` | {most:.2} | {least:.2} |", count - 1);
    }
}

/// The time until 200 new keys, and so all partitions, have fired.
fn probe(front: &Server, receiver: &Receiver) -> f64 {
    let round = fastrand::u64(..);
    let start = receiver.received().len();
    let patients = || (0..200).map(|n| format!("{round}-{n}"));
    let begin = Instant::now();
    for pulse in [40, 160] {
        front.event(
            "Pulse",
            patients().map(|patient| json!({"patient": patient, "pulse": pulse})).collect(),
        );
    }
    eventually("the probe", || {
        let received = receiver.received();
        let own =
            received[start..].iter().filter(|request| request.body.contains(&round.to_string()));
        (HashSet::<_>::from_iter(own.map(|request| &request.headers["webhook-id"])).len() == 200)
            .then_some(())
    });
    begin.elapsed().as_secs_f64()
}

fn failover() {
    let rounds = Vec::from_iter((0..5).map(|round| {
        let mut nats = JetStream::start(3);
        let receiver = Receiver::accepting();
        let urls = nats.urls.clone();
        let flags = ["--nats", &urls];
        let front = Server::start(&rules(&receiver), &flags);
        let mut workers = Vec::from_iter((0..3).map(|_| Daemon::worker(&flags)));
        post(&front, workload().take(KEYS as usize));
        let mut after = |fault: &mut dyn FnMut(&mut Vec<Daemon>)| {
            front.wait_for_workers(&workers);
            probe(&front, &receiver);
            seconds(|| fault(&mut workers)) + probe(&front, &receiver)
        };
        let stop = |workers: &mut Vec<Daemon>| {
            workers[0].signal("TERM");
            workers.remove(0).wait_for("stopped");
        };
        let calm = after(&mut |_| {});
        let stopped = after(&mut |workers| stop(workers));
        after(&mut |workers| workers.push(Daemon::worker(&flags)));
        let killed = after(&mut |workers| drop(workers.remove(0)));
        [calm, stopped, killed, after(&mut |_| drop(nats.nodes.remove(round % 3)))]
    }));
    println!(
        "\n| Seconds until all partitions have fired after | Median | Longest |\n|---|--:|--:|"
    );
    let faults = ["Nothing", "A worker stops", "A worker is killed", "A NATS node is killed"];
    for (at, fault) in faults.into_iter().enumerate() {
        let times = Vec::from_iter(rounds.iter().map(|round| round[at]));
        println!("| {fault} | {:.2} | {:.2} |", quantile(&times, 0.5), quantile(&times, 0.99));
    }
}

fn main() {
    costs();
    evenness();
    failover();
}
