//! Past each limit, the refusal names it, it is counted, and the rest goes on.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{
    Receiver, Server, assert_has, column, eventually, exits_with, project, send, triplewire,
};

const A: &str = ":A a ev:AtomicEvent ; ev:on ev:External .";

fn hits(server: &Server, setting: &str) -> u64 {
    server.metric(&format!("limit_hits_total{{setting=\"{setting}\"}}"))
}

fn keys(keys: impl IntoIterator<Item = u64>) -> Json {
    keys.into_iter().map(|k| json!({"k": k})).collect()
}

fn connect(server: &Server, start: &str) -> TcpStream {
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    socket.write_all(start.as_bytes()).unwrap();
    socket
}

fn rest_of(mut socket: TcpStream) -> String {
    let mut text = String::new();
    socket.read_to_string(&mut text).map(|_| text).unwrap()
}

#[test]
fn every_limit_has_a_metric() {
    let (server, help) = (
        Server::start("", &["--max-instances", "1", "--max-window", "1"]),
        exits_with(0, triplewire(&project("")).args(["serve", "--help"])),
    );
    let settings = Vec::from_iter(help.split_once("Limits:").unwrap().1.split("      --").skip(1));
    assert!(settings.len() > 25);
    for setting in settings.iter().map(|it| it.split(' ').next().unwrap()) {
        assert!(server.metric(&format!("limit{{setting=\"{setting}\"}}")) > 0, "{setting}");
    }
}

#[test]
fn nesting_and_length_are_settings() {
    let flags = "--max-nesting 5 --max-data-nesting 6 --max-sparql-chain 20 --max-sparql-tokens 200 --max-quads 50";
    let server = Server::start(A, &Vec::from_iter(flags.split(' ')));
    let nest = |open: &str, middle: &str, close: &str, depth| {
        [&open.repeat(depth), middle, &close.repeat(depth)].concat()
    };
    let (query, turtle) = ("application/sparql-query", "text/turtle");
    let xml = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='urn:'>";
    type Text<'a> = &'a dyn Fn(usize) -> String;
    let cases: [(&str, &str, Text<'_>, usize, &str); 8] = [
        ("/ds", query, &|n| format!("ASK {}", nest("{", "", "}", n)), 5, "max-nesting"),
        ("/ds", "application/ld+json", &|n| nest(r#"{"urn:p":"#, "1", "}", n), 5, "max-nesting"),
        (
            "/-/events/A",
            "application/json",
            &|n| nest("[", "", "]", if n > 5 { n } else { 1 }),
            5,
            "max-nesting",
        ),
        (
            "/ds",
            turtle,
            &|n| format!("<urn:a> <urn:p> '[[[', {} .", nest("[<urn:p>", "1", "]", n)),
            6,
            "max-data-nesting",
        ),
        (
            "/ds",
            "application/rdf+xml",
            &|n| format!("{xml}{}</r:RDF>", nest("<A><p>", "x", "</p></A>", n)),
            2,
            "max-data-nesting",
        ),
        (
            "/ds",
            query,
            &|n| format!("ASK {{ {} }}", "?s ?p ?o . ".repeat(n * 10)),
            1,
            "max-sparql-chain",
        ),
        (
            "/ds",
            query,
            &|n| format!("ASK {{ FILTER(1 IN ({} 1)) }}", "1, ".repeat(n * 80)),
            1,
            "max-sparql-tokens",
        ),
        ("/ds", turtle, &|n| "<urn:a> <urn:p> 1 .".repeat(n), 50, "max-quads"),
    ];
    let mut refusals = HashMap::<_, u64>::new();
    for (path, media_type, text, most, setting) in cases {
        let within = server.post(path, media_type, text(most));
        assert!(within.status < 300, "{within:?}");
        server
            .post(path, media_type, text(most + 1))
            .expect(if setting == "max-quads" { 413 } else { 400 }, setting);
        *refusals.entry(setting).or_default() += 1;
        assert_eq!(hits(&server, setting), refusals[setting]);
    }
    let deep = Server::start("", &["--max-nesting", "400"]);
    deep.query(&format!("ASK {{ FILTER {} }}", nest("(", "1", ")", 390)), "*/*")
        .expect(200, "true");
}

#[test]
fn work_that_would_exhaust_the_memory_is_stopped() {
    let server = Server::start(A, &["--max-memory", "40000000"]);
    let (values, many) = (String::from_iter((0..200).map(|n| format!("{n} "))), 0..400_000);
    let product =
        format!("VALUES ?a {{ {values} }} VALUES ?b {{ {values} }} VALUES ?c {{ {values} }}");
    let doubling =
        String::from_iter((0..40).map(|n| format!("BIND(CONCAT(?s{n}, ?s{n}) AS ?s{}) ", n + 1)));
    let objects = String::from_iter(many.clone().map(|n| format!("{n}, ")));
    for answer in [
        server.query(&format!("SELECT * {{ {product} }} ORDER BY ?c"), "*/*"),
        server
            .query(&format!("ASK {{ VALUES ?s0 {{ 'x' }} {doubling} FILTER(?s40 = '') }}"), "*/*"),
        server.try_update(&format!("INSERT {{ [] :p ?a, ?b, ?c }} WHERE {{ {product} }}")),
        server.try_update(&format!("INSERT DATA {{ :a :p {objects} 0 }}")),
        server.post("/ds", "text/turtle", format!("<urn:a> <urn:p> {objects} 0 .")),
        server.post("/ds", "text/turtle", " ".repeat(50_000_000)),
        server.post("/-/events/A", "application/json", keys(many.clone()).to_string()),
        server.post("/-/events/A", "text/csv", format!("k\n{}", objects.replace(", ", "\n"))),
    ] {
        answer.expect(507, "max-memory");
    }
    assert_eq!(server.update("INSERT DATA { :a :p 1 }"), Some(1));
    assert_eq!(server.rows("SELECT ?o { ?s ?p ?o }"), ["1"]);
}

#[test]
fn a_term_that_would_be_too_large_to_read_is_refused() {
    let (server, text) = (Server::start(A, &["--max-memory", "64000000"]), "x".repeat(1_000_001));
    server
        .try_update(&format!("INSERT DATA {{ :a :p '{text}' }}"))
        .expect(507, "a term has 1000001 bytes");
    server.post("/-/events/A", "text/csv", format!("k\n{text}")).expect(507, "allows for 1000000");
    server.update(&format!("INSERT DATA {{ :a :p '{}' }}", &text[1..]));
}

#[test]
fn connections_past_the_limit_are_told_so() {
    let server = Server::start("", &["--max-connections", "2"]);
    let open = [(); 2].map(|()| connect(&server, "GET /-/healthy"));
    server.get("/-/healthy").expect(503, "max-connections");
    drop(open);
    eventually("a place", || (server.get("/-/healthy").status == 200).then_some(()));
    assert!(hits(&server, "max-connections") > 0);
}

#[test]
fn slow_clients_lose_their_connections() {
    let server = Server::start("", &["--client-timeout", "1"]);
    let values = String::from_iter((0..300).map(|n| format!("{n}+")));
    let table = String::from_iter(["a", "b", "c"].map(|it| format!("VALUES%3F{it}%7B{values}%7D")));
    let deaf = connect(
        &server,
        &format!("GET /ds?query=SELECT*%7B{table}%7D HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    );
    let mute = connect(&server, "GET /ds HTTP/1.1\r\nHo");
    let slow = connect(
        &server,
        "POST /ds HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 9\r\n\r\nASK",
    );
    assert_has(&rest_of(slow), &["408", "client-timeout"]);
    assert_eq!(rest_of(mute), "");
    let used = |setting| server.metric(&format!("limit_used{{setting=\"{setting}\"}}"));
    eventually("their places", || {
        (used("max-connections") == 1 && used("max-queries") == 0).then_some(())
    });
    assert_eq!(hits(&server, "client-timeout"), 2, "an idle connection is no slow client");
    drop(deaf);
}

#[test]
fn a_full_backlog_refuses_only_what_would_add_to_it() {
    let receiver = Receiver::down();
    let rules = format!(
        r#"{A} :B a ev:AtomicEvent ; ev:on ev:External .
           :Priced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :price ?p" .
           :Either a ev:ComplexEvent ; ev:stages ( [ ev:await [ ev:operator ev:Or ; ev:operands :A, :Priced ] ] ) ; ev:takeAction :Hook .
           :Hook {} ."#,
        receiver.action()
    );
    let server = Server::start(&rules, &["--max-backlog", "3"]);
    server.event("A", keys(0..3));
    server
        .post("/-/events/A", "application/json", "{}")
        .expect(503, "the action Hook, whose backlog is full (max-backlog)");
    server.try_update("INSERT DATA { :a :price 1 ; :name 'a' }").expect(503, "max-backlog");
    server.event("B", json!({}));
    server.update("INSERT DATA { :b :name 'b' }");
    assert_eq!(server.quads().len(), 1);
    server.api(Method::DELETE, "deliveries/2", Json::Null).expect(204, "");
    server.update("INSERT DATA { :a :price 1 }");
    assert_eq!(receiver.up(|_, _| ()).wait_for(3).len(), 3);
}

#[test]
fn a_write_with_more_firings_than_are_kept_leaves_the_latest_and_tells_of_the_gap() {
    let rules = r#":First a ev:Stream ; ev:from [ ev:event :A ; ev:where "?k < 2" ] ."#;
    let server = Server::start(&[A, rules].concat(), &["--keep-firings", "3"]);
    server.event("A", keys([0]));
    server.event("A", keys(1..20));
    assert_eq!(column(&server.list("firings?"), "k"), json!([17, 18, 19]));
    assert!(server.firings("First").is_empty());
    server.get("/-/stream?rule=First&after=3").expect(410, "");
    server.get("/-/stream?rule=A&after=18").expect(410, "");
    server.follow("/-/stream?rule=First&after=4", None);
    server.follow("/-/stream?rule=A&after=19", None);
}

const NESTED_TURTLE: &str = "[ :p [ :p [ :p [ :p 1 ] ] ] ]";

/// Rules whose SPARQL and Turtle nest this deep in each place where they are stored.
fn nested_rules(name: &str, depth: usize, receiver: &Receiver) -> String {
    let deep = format!("{}?n > 0{}", "(".repeat(depth), ")".repeat(depth));
    format!(
        r#":{name} a ev:AtomicEvent ; ev:on ev:External ; ev:field "n" ; :note {NESTED_TURTLE} ;
          ev:hasCondition [ ev:ask "ASK {{ FILTER({deep}) FILTER NOT EXISTS {{ :a :off true }} }}" ] ;
          ev:takeAction [ a ev:Webhook ; ev:url "{0}/hook" ; ev:where "{deep}" ; ev:then
            [ a ev:SparqlUpdate ; ev:update "INSERT {{ :{name} :n ?n }} WHERE {{ FILTER({deep}) }}" ],
            [ a ev:SparqlUpdate ; ev:endpoint "{0}/update" ; ev:update "INSERT {{ :a :n ?n }} WHERE {{ FILTER({deep}) }}" ] ] ."#,
        receiver.url
    )
}

fn check_that_stored_rules_outlive_their_limits(depth: usize, before: &[&str], after: &[&str]) {
    let receiver = Receiver::down();
    let usual = ["--rules", "rules.ttl", "--allow-hosts", "127.0.0.1"];
    let mut server =
        Server::start(&nested_rules("Filed", depth, &receiver), &[&usual[2..], before].concat());
    for name in ["Written", "Removed"] {
        server
            .put_rules(&format!("urn:{name}"), &nested_rules(name, depth, &receiver))
            .expect(201, "");
    }
    server.event("Removed", json!({"n": 1}));
    server.wait_for(1, "deliveries?");
    send(server.request(Method::DELETE, "/-/rules/data?graph=urn:Removed")).expect(204, "");
    let too_deep = nested_rules("New", depth + 1, &receiver).replace(NESTED_TURTLE, "1");

    // The first start finds the rules in the journal, and the second in the snapshot.
    server.restart_with(&[&usual, after].concat());
    server.restart();
    let receiver = receiver.up(|_, _| ());
    server.event("Filed", json!({"n": 2}));
    server.event("Written", json!({"n": 3}));
    receiver.wait_for(6);
    server.wait_for_deliveries();
    assert_eq!(server.list("deliveries?state=dead"), [] as [Json; 0]);
    assert_eq!(server.quads().len(), 3);

    server.put_rules("urn:simple", A).expect(201, "");
    server.get("/-/rules/data?graph=urn:Written").expect(200, "Written");
    server.put_rules("urn:new", &too_deep).expect(422, "limit of");
    let query = format!("ASK {{ FILTER{}true{} }}", "(".repeat(depth), ")".repeat(depth));
    server.query(&query, "*/*").expect(400, "limit of");
}

#[test]
fn stored_rules_and_their_deliveries_run_under_lowered_syntax_limits() {
    let lowered =
        "--max-nesting 5 --max-data-nesting 3 --max-sparql-chain 2 --max-sparql-tokens 30";
    check_that_stored_rules_outlive_their_limits(20, &[], &Vec::from_iter(lowered.split(' ')));
}

#[test]
fn rules_that_needed_a_raised_syntax_limit_run_without_it() {
    check_that_stored_rules_outlive_their_limits(200, &["--max-nesting", "256"], &[]);
}

#[test]
fn the_reply_to_a_stored_action_is_held_to_the_syntax_limits() {
    let receiver = Receiver::down().up(|_, _| {
        let body = format!("<s:Body>{}{}</s:Body>", "<a>".repeat(20), "</a>".repeat(20));
        let envelope = "s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'";
        ([("content-type", "text/xml")], format!("<{envelope}>{body}</s:Envelope>"))
    });
    let rules = format!(
        r#"{A} :A ev:takeAction [ a ev:Soap ; ev:endpointaddress "{}" ; ev:methodename "Ask" ; ev:answer "a" ; ev:retryFor 0 ] ."#,
        receiver.url
    );
    let server = Server::start(&rules, &["--max-data-nesting", "10"]);
    server.event("A", json!({}));
    let dead = server.wait_for(1, "deliveries?state=dead");
    assert_has(dead[0]["error"].as_str().unwrap(), &["max-data-nesting"]);
}
