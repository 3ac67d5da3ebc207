//! The same requests to a store through Triplewire, and directly.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use std::{io, thread};

use url::form_urlencoded;

use super::endpoint::{Client, TRIGGER};
use super::harness::{Kind, PREFIXES, Store};
use super::{client, medians, on_one_thread, rate};

const ROUNDS: usize = 5;
const ROUND_TIME: Duration = Duration::from_secs(1);
/// A virtual machine takes many thousand requests to compile the code that serves them.
const WARM_UP_TIME: Duration = Duration::from_secs(8);
const SUBJECTS: usize = 1_000;

/// Requests a second, for 1 client and for 16.
pub struct Rates {
    /// Through Triplewire, direct, and through a bare relay.
    pub reads: [[f64; 3]; 2],
    /// Through Triplewire, and direct.
    pub writes: [[f64; 2]; 2],
}

pub fn compare(kind: Kind) -> Rates {
    let store = Store::start(kind);
    let triples: String = (0..SUBJECTS).map(|n| format!(":s{n} :name 'n{n}' . ")).collect();
    assert!(store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}")).status < 300);
    let server = store.proxy(TRIGGER);
    // From now on each write also changes the known quads, as it does by default.
    server.post("/-/api/reconcile", "application/json", "").expect(200, "");
    let relay = relay(&store.url);
    let [_, queries, updates, _] = kind.paths();
    let read = |host: &String, clients, time| {
        let request = |client, count| {
            let n = (client * 37 + count) % SUBJECTS;
            (format!("SELECT ?name {{ GRAPH :g {{ :s{n} :name ?name }} }}"), format!("\"n{n}\""))
        };
        let (rate, _, failures) =
            send(&format!("{host}{queries}"), "query", clients, time, request);
        assert_eq!(failures, 0, "reads from {host}");
        rate
    };
    let mut round = 0;
    let mut written = 0;
    let mut watched = 0;
    let mut write = |host: &String, clients, time| {
        round += 1;
        let request = |client, n| {
            (
                format!("INSERT DATA {{ GRAPH :g {{ :w{round}-{client}-{n} :n {n} }} }}"),
                String::new(),
            )
        };
        let (rate, count, failures) =
            send(&format!("{host}{updates}"), "update", clients, time, request);
        // Virtuoso fails some writes that meet each other.
        let may_fail = matches!(kind, Kind::Virtuoso) && *host == store.url;
        assert!(failures == 0 || may_fail, "{failures} writes to {host} failed");
        written += count;
        watched += if *host == server.url { count } else { 0 };
        rate
    };
    let hosts = [&server.url, &store.url];
    for host in hosts {
        read(host, 4, WARM_UP_TIME);
        write(host, 4, WARM_UP_TIME);
    }
    let reads = [1, 16].map(|clients| {
        medians(ROUNDS, |_| {
            [hosts[0], hosts[1], &relay].map(|host| read(host, clients, ROUND_TIME))
        })
    });
    let writes = [1, 16]
        .map(|clients| medians(ROUNDS, |_| hosts.map(|host| write(host, clients, ROUND_TIME))));
    let firings = &server.get("/-/api/rules/Counted").json()["firings"];
    assert_eq!(*firings, watched, "one firing for each write");
    assert_eq!(on_one_thread(Client::of_store(&store).count("GRAPH :g { ?s :n ?o }")), written);
    Rates { reads, writes }
}

/// Posts forms, each with a text that its answer must hold. Gives what [`rate`] gives.
fn send(
    url: &str,
    name: &str,
    clients: usize,
    time: Duration,
    request: impl Fn(usize, usize) -> (String, String),
) -> (f64, usize, usize) {
    let http = client();
    let call = async |client, count| {
        let (text, expected) = request(client, count);
        let mut form = form_urlencoded::Serializer::new(String::new());
        let form = form.append_pair(name, &[PREFIXES, &text].concat()).finish();
        let request = http.post(url).header("accept", "application/sparql-results+json");
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let body = async { request.body(form).send().await?.error_for_status()?.text().await };
        body.await.is_ok_and(|body| body.contains(&expected))
    };
    rate(clients, time, call)
}

/// The least that any proxy does: it copies bytes, and reads none of them. Gives its URL.
fn relay(url: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let store = url.replace("http://", "");
    let relay_url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let store = TcpStream::connect(&store).unwrap();
            for ends in [[&client, &store], [&store, &client]] {
                let [mut from, mut to] = ends.map(|end| end.try_clone().unwrap());
                to.set_nodelay(true).unwrap();
                thread::spawn(move || {
                    (io::copy(&mut from, &mut to), to.shutdown(std::net::Shutdown::Write))
                });
            }
        }
    });
    relay_url
}
