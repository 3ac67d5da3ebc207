//! From a write to its webhook: how long that takes, and what the webhooks cost the writes.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use axum::Router;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use crate::report::{Aim, Report};
use crate::support::endpoint::{Client, TRIGGER};
use crate::support::harness::{Kind, Received, Receiver, Server};
use crate::support::{client, medians, quantile, scratch};

const WRITES: usize = 4_000;
const PAUSE: Duration = Duration::from_millis(1);
const ROUND_TIME: Duration = Duration::from_secs(3);

/// Each write has a key of its own.
fn server(receiver: &Receiver) -> Server {
    let hook = format!(":Counted ev:partitionBy '?s' ; ev:takeAction [ {} ] .", receiver.action());
    Server::start(&[TRIGGER, &hook].concat(), &[])
}

fn number_in(webhook: &Received) -> usize {
    webhook.verified()["data"]["fields"]["n"].as_u64().unwrap() as usize
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

pub fn delay(report: &mut Report) {
    let receiver = Receiver::accepting();
    let bare = runtime();
    let server = server(&receiver);
    let relay = bare.block_on(relay(&receiver));
    let last_number = |it: &Received| it.body.split(' ').nth_back(1).unwrap().parse().unwrap();
    let [own, least] = medians(5, |round| {
        let own = percentile(Client::of_server(&server), WRITES, round, &receiver, number_in);
        server.wait_for_deliveries();
        [own, percentile(Client::at(&relay, Kind::Fuseki), 1, round, &receiver, last_number)]
    });
    let figures = [format!("{own:.2}"), format!("one sync and two calls {least:.2}")];
    let what = "From write to webhook, at 1,000 writes a second: 99th percentile in ms";
    report.row(what, figures, Some(own / least), Aim::AtMost(2.0));
}

/// The least that a server could do: it syncs each request's body, and sends that on. Gives its URL.
async fn relay(receiver: &Receiver) -> String {
    let folder = scratch();
    let http = client();
    let url = receiver.url.clone();
    let mut file = File::create(folder.path().join("file")).unwrap();
    // A sync that grows a file takes longer.
    for _ in 0..2_000 {
        file.write_all(&[0; 4_096]).unwrap();
    }
    file.sync_all().and_then(|()| file.rewind()).unwrap();
    let file = Arc::new(file);
    let pass_on = async move |body: String| {
        (&*file).write_all(body.as_bytes()).and_then(|()| file.sync_data()).unwrap();
        tokio::spawn(http.post(url).body(body).send());
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(
        async move { (axum::serve(listener, Router::new().fallback(pass_on)).await, folder) },
    );
    format!("http://{address}")
}

/// Writes go out on time, unless `most` are under way.
fn percentile(
    client: Client,
    most: usize,
    round: usize,
    receiver: &Receiver,
    number: fn(&Received) -> usize,
) -> f64 {
    let runtime = runtime();
    let client = Arc::new(client);
    let start = Instant::now();
    let mut sent = Vec::new();
    let mut calls = JoinSet::new();
    for n in 0..WRITES {
        if calls.len() >= most {
            runtime.block_on(calls.join_next()).transpose().unwrap();
        }
        thread::sleep((start + PAUSE * n as u32).saturating_duration_since(Instant::now()));
        let client = client.clone();
        sent.push(Instant::now());
        calls.spawn_on(
            async move { client.insert(&format!("s{round}-{n}"), n).await },
            runtime.handle(),
        );
    }
    runtime.block_on(calls.join_all());
    let mut arrivals = Vec::from_iter(
        receiver.wait_for(WRITES).iter().map(|request| (number(request), request.at)),
    );
    receiver.received().clear();
    arrivals.sort_unstable();
    assert!(arrivals.iter().map(|(n, _)| *n).eq(0..WRITES), "one webhook for each write");
    quantile(
        &Vec::from_iter(arrivals.iter().map(|(n, at)| (*at - sent[*n]).as_secs_f64() * 1e3)),
        0.99,
    )
}

/// A round with webhooks lasts until the last one has come, so that no backlog can hide their cost.
pub fn rate(report: &mut Report) {
    let plain = Server::start(TRIGGER, &[]);
    let receiver = Receiver::accepting();
    let hooked = server(&receiver);
    let [own, without] = medians(5, |round| {
        let start = Instant::now();
        let (_, written) = Client::of_server(&hooked).insert_for(round, ROUND_TIME);
        hooked.wait_for_deliveries();
        let own = written as f64 / start.elapsed().as_secs_f64();
        let received = std::mem::take(&mut *receiver.received());
        assert_eq!(received.len(), written, "one webhook for each write");
        for request in received.iter().step_by(100) {
            request.verified();
        }
        [own, Client::of_server(&plain).insert_for(round, ROUND_TIME).0]
    });
    let what = "Embedded synced writes, each with a webhook, 16 clients: a second";
    report.rates(what, own, "with none", without, Aim::AtLeast(0.75));
}
