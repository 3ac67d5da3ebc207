//! Subscriptions over server-sent events and over SEPA's WebSocket protocol.

use std::collections::BTreeSet;
use std::io::Read;
use std::net::TcpStream;

use fastrand::Rng;
use http::Method;
use serde_json::{Value as Json, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};
use url::form_urlencoded::Serializer;

use crate::harness::random::{Oracle, Row, random_query, random_update};
use crate::harness::{Lines, PREFIXES, Server, eventually, seeds, send};
use crate::standing::rows_in;

/// A client that keeps a result current.
pub struct Subscriber {
    events: Lines,
    pub commit: u64,
    pub rows: BTreeSet<Row>,
}

fn path(query: &str, dataset: &[(&str, String)]) -> String {
    let query = [PREFIXES, query].concat();
    format!(
        "/ds?{}",
        Serializer::new(String::new()).append_pair("query", &query).extend_pairs(dataset).finish()
    )
}

impl Subscriber {
    pub fn start(server: &Server, query: &str, dataset: &[(&str, String)]) -> Self {
        let events = server.follow(&path(query, dataset), None);
        assert_eq!(events.next(), "event: snapshot");
        let (commit, snapshot) = events.event();
        let rows =
            rows_in(&serde_json::from_str::<Json>(&snapshot).unwrap()["results"]["bindings"]);
        Self { events, commit: commit.parse().unwrap(), rows }
    }

    /// Applies the next change.
    #[track_caller]
    pub fn advance(&mut self) {
        let (commit, change) = self.events.event();
        let change: Json = serde_json::from_str(&change).unwrap();
        assert!(rows_in(&change["removed"]).iter().all(|row| self.rows.remove(row)), "{change}");
        assert!(rows_in(&change["added"]).into_iter().all(|row| self.rows.insert(row)), "{change}");
        self.commit = commit.parse().unwrap();
    }
}

#[test]
fn a_subscription_keeps_its_result_current() {
    for seed in seeds(0..2) {
        let server = Server::start("", &[]);
        compare(seed, &["", ":g", ":h"], server, |server, update| server.update(update));
    }
}

/// `write` makes an update, and gives its commit. The server is killed once, and its clients connect again.
pub fn compare(
    seed: u64,
    graphs: &[&str],
    mut server: Server,
    mut write: impl FnMut(&Server, &str) -> Option<u64>,
) {
    let mut random = Rng::with_seed(seed);
    let mut dataset = Vec::new();
    for graph in graphs {
        let named = graph.strip_prefix(':').map(|name| format!("http://example.org/shop/{name}"));
        dataset.extend(named.clone().map(|name| ("named-graph-uri", name)));
        dataset.push(("default-graph-uri", named.unwrap_or("urn:x-arq:DefaultGraph".into())));
    }
    let queries = Vec::from_iter((0..12).map(|_| random_query(&mut random)));
    let mut oracle = Oracle::default();
    let mut changes = 0;
    for _ in 0..2 {
        let mut clients =
            Vec::from_iter(queries.iter().map(|query| Subscriber::start(&server, query, &dataset)));
        for _ in 0..12 {
            let update = random_update(&mut random, graphs);
            let commit = write(&server, &update);
            let before = Vec::from_iter(queries.iter().map(|query| oracle.result(query)));
            oracle.update(&update);
            for ((query, client), before) in queries.iter().zip(&mut clients).zip(before) {
                assert_eq!(client.rows, before, "seed {seed}: {query}");
                let after = oracle.result(query);
                if after != before {
                    client.advance();
                    changes += 1;
                    assert_eq!(client.rows, after, "seed {seed}:\n{query}\n{update}");
                    assert!(commit.is_none_or(|commit| commit == client.commit));
                }
            }
        }
        server.restart();
    }
    assert!(changes > 20, "the queries are too tame: {changes}");
}

#[test]
fn a_read_tells_its_commit_and_reads_the_default_graph_as_a_subscription_does() {
    let server = Server::start("", &[]);
    let commit = server.update("INSERT DATA { :a :p 1 GRAPH :g { :a :p 2 } }");
    let query = "SELECT ?o { :a :p ?o }";
    let answer = server.query(query, "application/json");
    assert_eq!(
        [answer.commit(), server.get("/ds").commit(), server.get("/ds/data?default").commit()],
        [commit; 3]
    );
    let client = Subscriber::start(&server, query, &[]);
    assert_eq!(
        (Some(client.commit), client.rows),
        (commit, rows_in(&answer.json()["results"]["bindings"]))
    );
}

#[test]
fn what_cannot_be_followed_is_refused_by_name_and_a_limit_bounds_the_rest() {
    let server = Server::start("", &["--max-subscriptions", "1"]);
    let request = |query: &str| {
        server.request(Method::GET, &path(query, &[])).header("accept", "text/event-stream")
    };
    for (query, cause) in [
        ("ASK {}", "must be a SELECT"),
        ("SELECT (NOW() AS ?t) {}", "NOW"),
        ("SELECT (RAND() AS ?t) {}", "RAND"),
        ("SELECT * { SERVICE :s { ?s ?p ?o } }", "SERVICE"),
        ("SELECT * {", "line"),
    ] {
        send(request(query)).expect(400, cause);
    }
    let first = request("SELECT * {}").send().unwrap();
    send(request("SELECT * {}")).expect(503, "max-subscriptions");
    drop(first);
    eventually("room", || {
        request("SELECT * {}").send().unwrap().status().is_success().then_some(())
    });
}

#[test]
fn a_client_that_does_not_read_holds_up_nobody_and_is_told_that_it_fell_behind() {
    let server = Server::start("", &[]);
    let query = "SELECT ?n (STRLEN(?text) AS ?length) ?text { ?n :text ?text }";
    let mut slow = server
        .request(Method::GET, &path(query, &[]))
        .header("accept", "text/event-stream")
        .send()
        .unwrap();
    let mut quick = Subscriber::start(&server, "SELECT ?n { ?n :text [] }", &[]);
    server.update(&format!("INSERT DATA {{ :model :is '{}' }}", "x".repeat(1 << 20)));
    for n in 0..60 {
        server.update(&format!("INSERT {{ :n{n} :text ?text }} WHERE {{ :model :is ?text }}"));
        quick.advance();
    }
    assert_eq!(quick.rows.len(), 60);
    let mut all = String::new();
    slow.read_to_string(&mut all).unwrap();
    assert!(
        all.ends_with(
            "event: end\ndata: the client has fallen too far behind; subscribe again\n\n"
        )
    );
}

#[test]
fn a_query_that_is_too_slow_ends_its_own_subscription_and_no_write() {
    let server = Server::start("", &[]);
    server.update(&format!(
        "INSERT DATA {{ {} }}",
        String::from_iter((0..300).map(|n| format!(":s :n {n} . ")))
    ));
    let slow = Subscriber::start(
        &server,
        "SELECT ?a { ?a :starts ?s . ?s :n ?x, ?y, ?z, ?w FILTER(?x + ?y + ?z + ?w < 0) }",
        &[],
    );
    let mut quick = Subscriber::start(&server, "SELECT ?a { ?a :starts [] }", &[]);
    server.update("INSERT DATA { :a :starts :s }");
    quick.advance();
    assert_eq!((slow.events.next(), quick.rows.len()), ("event: end".into(), 1));
}

struct Sepa(WebSocket<MaybeTlsStream<TcpStream>>);

impl Sepa {
    fn connect(server: &Server, origin: Option<&str>) -> tungstenite::Result<Self> {
        let mut request =
            format!("{}/ds/subscribe", server.url.replace("http", "ws")).into_client_request()?;
        request
            .headers_mut()
            .extend(origin.map(|origin| (http::header::ORIGIN, origin.parse().unwrap())));
        tungstenite::connect(request).map(|(socket, _)| Self(socket))
    }

    fn next(&mut self) -> Json {
        serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap()
    }

    fn ask(&mut self, request: Json) -> Json {
        self.0.send(Message::text(request.to_string())).unwrap();
        self.next()
    }
}

#[test]
fn a_websocket_carries_many_subscriptions_of_those_who_may_read() {
    let server = Server::start("", &["--allow-origins", "https://app.invalid"]);
    assert!(
        matches!(Sepa::connect(&server, Some("https://other.invalid")), Err(tungstenite::Error::Http(it)) if it.status() == 403)
    );
    let mut client = Sepa::connect(&server, Some("https://app.invalid")).unwrap();
    let subscribe = |subject: &str| json!({"subscribe": {"sparql": format!("{PREFIXES} SELECT ?o {{ :{subject} :p ?o }}"), "alias": subject}});
    let [a, b] = ["a", "b"].map(|subject| client.ask(subscribe(subject))["notification"].take());
    assert_eq!(
        (&a["alias"], &a["sequence"], &a["addedResults"]["head"]),
        (&json!("a"), &json!(0), &json!({"vars": ["o"]}))
    );
    let unsubscribe = json!({"unsubscribe": {"spuid": a["spuid"]}});
    assert_eq!(client.ask(unsubscribe.clone()), json!({"unsubscribed": {"spuid": a["spuid"]}}));
    server.update("INSERT DATA { :a :p 1 . :b :p 2 }");
    let next = client.next()["notification"].take();
    assert_eq!((&next["spuid"], &next["sequence"]), (&b["spuid"], &json!(1)));
    assert_eq!(next["addedResults"]["results"]["bindings"][0]["o"]["value"], "2");
    assert_eq!(client.ask(unsubscribe)["status_code"], 404);
    assert_eq!(client.ask(json!({"subscribe": {"sparql": "SELECT", "alias": "c"}}))["alias"], "c");

    let user =
        json!({"name": "admin", "password": "a long password", "rights": ["accounts", "read"]});
    server.api(Method::POST, "users", user).expect(201, "");
    assert!(client.0.read().is_err());
    let mut client = Sepa::connect(&server, None).unwrap();
    assert_eq!(client.ask(subscribe("a"))["status_code"], 401);
    let mut request = subscribe("a");
    request["subscribe"]["authorization"] = "Basic YWRtaW46YSBsb25nIHBhc3N3b3Jk".into();
    assert_eq!(client.ask(request)["notification"]["sequence"], 0);
    send(
        server
            .request(Method::GET, &path("SELECT * {}", &[]))
            .header("accept", "text/event-stream"),
    )
    .expect(401, "");
}
