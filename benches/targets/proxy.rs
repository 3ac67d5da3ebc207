//! The same requests to a store through Triplewire, and directly.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use std::{io, thread};

use url::form_urlencoded;

use crate::report::{Aim, Report};
use crate::support::endpoint::{Client, TRIGGER};
use crate::support::harness::{Kind, PREFIXES, Server, Store};
use crate::support::{client, medians, on_one_thread, rate, seconds};

const ROUNDS: usize = 5;
const ROUND_TIME: Duration = Duration::from_secs(1);
/// A virtual machine takes many thousand requests to compile the code that serves them.
const JAVA_WARM_UP_TIME: Duration = Duration::from_secs(8);
const SUBJECTS: usize = 1_000;
const UPLOADED_QUADS: usize = 100_000;
const CLIENTS: [(usize, &str); 2] = [(1, "1 client"), (16, "16 clients")];

/// `write_aims` are the targets for 1 client and for 16.
pub fn measure(report: &mut Report, kind: Kind, write_aims: [f64; 2]) {
    let store = || {
        let store = Store::start(kind);
        let triples: String = (0..SUBJECTS).map(|n| format!(":s{n} :name 'n{n}' . ")).collect();
        assert!(store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}")).status < 300);
        store
    };
    requests(report, &store(), write_aims);
    upload(report, &store());
}

fn proxy(store: &Store, rule: &str) -> Server {
    let upstream = format!("{}{}", store.url, store.kind.paths()[0]);
    let server = Server::start(rule, &["--upstream", &upstream, "--reconcile-every", "0"]);
    // From now on each write also changes the known quads, as it does by default.
    server.post("/-/api/reconcile", "application/json", "").expect(200, "");
    server
}

fn requests(report: &mut Report, store: &Store, write_aims: [f64; 2]) {
    let kind = store.kind;
    let server = proxy(store, TRIGGER);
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
    let is_java = matches!(kind, Kind::Jena | Kind::Fuseki);
    let warm_up_time = if is_java { JAVA_WARM_UP_TIME } else { ROUND_TIME };
    for host in hosts {
        read(host, 4, warm_up_time);
        write(host, 4, warm_up_time);
    }
    for (clients, who) in CLIENTS {
        let [own, direct, relayed] = medians(ROUNDS, |_| {
            [hosts[0], hosts[1], &relay].map(|host| read(host, clients, ROUND_TIME))
        });
        let what = format!("Reads through the proxy to {kind:?}, {who}: a second");
        let figures =
            [format!("{own:.0}"), format!("bare relay {relayed:.0} (direct {direct:.0})")];
        report.row(&what, figures, Some(own / relayed), Aim::AtLeast(0.95));
    }
    for ((clients, who), aim) in CLIENTS.into_iter().zip(write_aims) {
        let [own, direct] = medians(ROUNDS, |_| hosts.map(|host| write(host, clients, ROUND_TIME)));
        let what = format!("Writes through the proxy to {kind:?}, {who}: a second");
        report.rates(&what, own, "direct", direct, Aim::AtLeast(aim));
    }
    let firings = &server.get("/-/api/rules/Counted").json()["firings"];
    assert_eq!(*firings, watched, "one firing for each write");
    assert_eq!(on_one_thread(Client::of_store(store).count("GRAPH :g { ?s :n ?o }")), written);
}

/// Each upload has new subjects. For an empty graph, the store need not check each quad.
fn upload(report: &mut Report, store: &Store) {
    let server = proxy(store, &TRIGGER.replace(":n ", ":uploaded "));
    let upload = |client: Client, graph: String, earlier: usize| {
        let iri = |name: &str| format!("http://example.org/shop/{name}");
        let predicate = iri("uploaded");
        let triple = |n| format!("<{}/{earlier}/{n}> <{predicate}> \"Value {n}\" .\n", iri(&graph));
        let triples = String::from_iter((0..UPLOADED_QUADS).map(triple));
        let time =
            seconds(|| on_one_thread(client.load(&format!("graph={}", iri(&graph)), triples)));
        let stored =
            on_one_thread(Client::of_store(store).count(&format!("GRAPH :{graph} {{ ?s ?p ?o }}")));
        assert_eq!(stored, (earlier + 1) * UPLOADED_QUADS);
        UPLOADED_QUADS as f64 / time
    };
    let mut uploads = 0;
    for (earlier, rounds, graph) in [(0, 3, "a new"), (1, 1, "a filled")] {
        let [own, direct] = medians(rounds, |round| {
            let own = upload(Client::of_server(&server), format!("through{round}"), earlier);
            uploads += 1;
            let firings = &server.get("/-/api/rules/Counted").json()["firings"];
            assert_eq!(*firings, uploads * UPLOADED_QUADS, "one firing for each quad");
            [own, upload(Client::of_store(store), format!("direct{round}"), earlier)]
        });
        let what =
            format!("100,000 quads into {graph} graph of {:?}, each firing: a second", store.kind);
        report.rates(&what, own, "direct", direct, Aim::AtLeast(0.4));
    }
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
