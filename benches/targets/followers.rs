//! What many followers of `/-/stream` cost a client that writes. It needs Linux.

use std::time::Instant;

use futures_util::future::join_all;
use tokio::runtime::Builder;

use crate::report::{Aim, Report};
use crate::support::endpoint::{Client, TRIGGER};
use crate::support::harness::Server;
use crate::support::{client, medians, on_one_thread};

const FOLLOWERS: usize = 1_000;
const WRITES: usize = 100;
const LAST_SUBJECT: &str = "lastSubject";

pub fn measure(report: &mut Report) {
    let plain = Server::start(TRIGGER, &[]);
    let [own, until_all, threads, without] = medians(5, |round| {
        let followed = Server::start(TRIGGER, &[]);
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let http = client();
        let followers = Vec::from_iter((0..FOLLOWERS).map(|_| {
            let stream = runtime
                .block_on(async { http.get(format!("{}/-/stream", followed.url)).send().await });
            runtime.spawn(read_firings(stream.unwrap().error_for_status().unwrap()))
        }));
        let start = Instant::now();
        let own = write(&followed, round);
        for follower in runtime.block_on(join_all(followers)) {
            follower.unwrap();
        }
        let until_all = start.elapsed().as_secs_f64() * 1e3;
        let threads = std::fs::read_dir(format!("/proc/{}/task", followed.pid())).unwrap().count();
        [own, until_all, threads as f64, write(&plain, round)]
    });
    report.row(
        "100 writes with 1,000 followers of `/-/stream`: ms",
        [
            format!("{own:.0}; all have all after {until_all:.0}; {threads} threads"),
            format!("with none {without:.0}"),
        ],
        Some(own / without),
        Aim::AtMost(3.0),
    );
}

/// The milliseconds that one client takes for its writes.
fn write(server: &Server, round: usize) -> f64 {
    on_one_thread(async {
        let client = Client::of_server(server);
        let start = Instant::now();
        for n in 0..WRITES {
            let subject = if n + 1 == WRITES { LAST_SUBJECT } else { "subject" };
            client.insert(&format!("{subject}{round}-{n}"), n).await;
        }
        start.elapsed().as_secs_f64() * 1e3
    })
}

async fn read_firings(mut stream: reqwest::Response) {
    let mut text = String::new();
    let mut searched = 0;
    while !text[searched..].contains(LAST_SUBJECT) {
        searched = text.len().saturating_sub(LAST_SUBJECT.len());
        let chunk = stream.chunk().await.unwrap().expect("the stream goes on");
        text += str::from_utf8(&chunk).unwrap();
    }
    assert_eq!(text.matches("\ndata:").count(), WRITES, "one firing for each write");
}
