//! Actions on a real server: what they send, and what becomes of them.

use std::fs;

use http::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{NASTY, PREFIXES, Receiver, SECRET, Server, assert_has, column, eventually};

const A: &str = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "x", "k" ."#;

#[test]
fn a_field_stays_text_in_a_url_a_header_json_xml_and_a_query() {
    let receiver = Receiver::accepting();
    let other = Server::start("", &[]);
    let rules = format!(
        r#"{A} :A ev:takeAction :Json, :Xml, :Own, :Other .
        :Json a ev:Webhook ; ev:url "{0}/json/{{{{ x }}}}/end?q={{{{ x }}}}" ; ev:header "X-Note: {{{{ x }}}}" ;
          ev:body """{{"in": "<{{{{ x }}}}>", "out": {{{{ x }}}}}}""" .
        :Xml a ev:Webhook ; ev:url "{0}/xml" ; ev:contentType "text/xml" ; ev:body "<a b='{{{{ x }}}}'>{{{{ x }}}}</a>" .
        :Own a ev:SparqlUpdate ; ev:update "INSERT {{ :s :p ?x }} WHERE {{}}" .
        :Other a ev:SparqlUpdate ; ev:endpoint "{1}/ds" ; ev:update "INSERT {{ :s :p ?x }} WHERE {{ FILTER(?x != '') }}" ."#,
        receiver.url, other.url
    );
    let server = Server::start(&rules, &[]);
    server.event("A", json!({"x": NASTY}));
    server.wait_for_deliveries();
    let mut sent = receiver.wait_for(2);
    let decode = |text: &str| percent_decode_str(text).decode_utf8().unwrap().into_owned();
    sent.sort_by_key(|request| request.path.clone());
    let parts: Vec<_> = sent[0].path.split(['/', '?', '=']).map(decode).collect();
    assert_eq!(parts, ["", "json", NASTY, "end", "q", NASTY]);
    assert_eq!(decode(sent[0].headers["x-note"].to_str().unwrap()), NASTY);
    assert_eq!(
        serde_json::from_str::<Json>(&sent[0].body).unwrap(),
        json!({"in": format!("<{NASTY}>"), "out": NASTY})
    );
    let document = roxmltree::Document::parse(&sent[1].body).unwrap();
    assert_eq!(
        [document.root_element().attribute("b"), document.root_element().text()],
        [Some(NASTY); 2]
    );
    for store in [&server, &other] {
        assert_eq!(
            Vec::from_iter(store.quads().into_iter().map(|quad| quad.object)),
            [oxrdf::Literal::from(NASTY).into()]
        );
    }

    server.event("A", json!({"x": ".."}));
    assert_has(
        server.wait_for(1, "deliveries?state=dead")[0]["error"].as_str().unwrap(),
        &["cannot be a path segment"],
    );
    assert_eq!(receiver.wait_for(3)[2].path, "/xml");
}

#[test]
fn a_url_from_the_data_needs_the_allow_list_and_holds_up_no_other() {
    let receiver = Receiver::accepting();
    let down = Receiver::down();
    let rules = format!(r#"{A} :A ev:takeAction [ a ev:Webhook ; ev:url "{{{{ x }}}}" ] ."#);
    let server = Server::start(&rules, &[]);
    server.event("A", json!({"x": receiver.url}));
    assert_has(&server.wait_for(1, "deliveries?state=dead")[0].to_string(), &["allow-list"]);
    let server = Server::start(&rules, &["--allow-hosts", "127.0.0.1"]);
    server.event("A", json!([{"x": down.url}, {"x": receiver.url, "k": 2}]));
    assert_has(&receiver.wait_for(1)[0].body, &[r#""k":2"#]);
}

#[test]
fn no_secret_shows_even_if_the_receiver_echoes_it() {
    let receiver = Receiver::down().up(|request, _| {
        json!({"echo": request.headers["authorization"].to_str().unwrap()})
            .to_string()
            .replace('_', "\\u005f")
    });
    let rules = format!(
        r#"{A} :A ev:takeAction :Call, :Broken .
        :Call {} ; ev:header "Authorization: Bearer {{{{ secret('hook') }}}}" ; ev:answer "echo" ;
          ev:then [ a ev:Log ], [ a ev:SparqlUpdate ; ev:update "INSERT {{ :s :p ?echo }} WHERE {{}}" ] .
        :Broken {0} ; ev:header "X: {{{{ secret('hook') | int }}}}" ."#,
        receiver.action()
    );
    let server = Server::start(&rules, &["--log", "debug"]);
    server.event("A", json!({}));
    assert_eq!(receiver.wait_for(1)[0].headers["authorization"], format!("Bearer {SECRET}"));
    server.wait_for_deliveries();
    assert_eq!(server.rows("SELECT ?o { ?s ?p ?o }"), ["\"Bearer [secret]\""]);
    server.wait_for(1, "deliveries?state=dead");
    let paths = [
        "api/deliveries?state=dead",
        "api/rules/A",
        "api/firings",
        "rules/data",
        "metrics",
        "changes",
    ];
    let answers = paths.map(|path| server.get(&format!("/-/{path}")).expect(200, "").body);
    let files = ["log", "triplewire-data/journal"]
        .map(|name| String::from_utf8_lossy(&fs::read(server.file(name)).unwrap()).into_owned());
    assert!(answers.iter().chain(&files).all(|text| !text.contains(&SECRET[6..])));
}

#[test]
fn a_batch_is_retried_as_it_was_and_only_its_bad_firing_dies() {
    let receiver = Receiver::down().up(|request, earlier| match () {
        () if earlier.is_empty() => StatusCode::SERVICE_UNAVAILABLE,
        () if request.body.contains(r#""bad""#) => StatusCode::BAD_REQUEST,
        () => StatusCode::OK,
    });
    let server = Server::start(
        &format!(
            "{A} :A ev:partitionBy '?x' ; ev:takeAction [ {} ; ev:batch 3 ] .",
            receiver.action()
        ),
        &[],
    );
    server.event("A", json!([{"x": 1}, {"x": 2}]));
    receiver.wait_for(1);
    server.event("A", json!([{"x": 3}, {"x": "bad"}, {"x": 5}, {"x": 6}]));
    server.wait_for_deliveries();
    let sent = receiver.wait_for(7);
    let batches = sent.iter().map(|request| column(request.verified().as_array().unwrap(), "x"));
    assert_eq!(
        Json::from_iter(batches),
        json!([[1, 2], [1, 2], [3, "bad", 5], [3], ["bad"], [5], [6]])
    );
    assert_eq!(sent[0].headers["webhook-id"], sent[1].headers["webhook-id"]);
    assert_eq!(sent[0].headers["content-type"], "application/cloudevents-batch+json");
    server.wait_for(1, "deliveries?state=dead");
}

#[test]
fn rows_have_ids_of_their_own_that_survive_a_kill() {
    let receiver = Receiver::down();
    let rules = format!(
        r#"{A} :A ev:takeAction [ {} ; ev:forEach "SELECT ?o {{ :s :p ?o }} ORDER BY ?o" ] ."#,
        receiver.action()
    );
    let mut server = Server::start(&rules, &[]);
    server.update("INSERT DATA { :s :p 1, 2 }");
    server.event("A", json!({}));
    let ids = Vec::from_iter(
        server.wait_for(2, "deliveries?").iter().map(|delivery| delivery["event"]["id"].clone()),
    );
    server.update("DROP ALL");
    server.restart();
    let sent =
        Vec::from_iter(receiver.up(|_, _| ()).wait_for(2).iter().map(|request| request.verified()));
    assert_eq!(
        (column(&sent, "o"), [&sent[0]["id"], &sent[1]["id"]]),
        (json!([1, 2]), [&ids[0], &ids[1]])
    );
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn a_rule_that_feeds_itself_stops_at_the_limit() {
    let rules = r#":Up a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":s :n ?n" ; ev:takeAction [ a ev:Signal ; ev:event :Again ] .
        :Again a ev:AtomicEvent ; ev:on ev:External ; ev:field "n" ;
          ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT { :s :n ?m } WHERE { BIND(?n + 1 AS ?m) }" ] ."#;
    let server = Server::start(rules, &[]);
    assert_has(&server.log(), &["Up: it can feed itself in a loop: Up → Again → Up"]);
    server.update("INSERT DATA { :s :n 0 }");
    assert_has(
        server.wait_for(1, "deliveries?state=dead")[0]["error"].as_str().unwrap(),
        &["loop Up → Again → Up", "16"],
    );
    assert_eq!(
        (
            server.firings("Up").len(),
            server.firings("Again").len(),
            server.list("deliveries?").len()
        ),
        (9, 8, 0)
    );
}

#[test]
fn updates_and_signals_happen_once_across_kills() {
    let rules = format!(
        r#"{A} :A ev:partitionBy "?k" ; ev:takeAction :Count . :B a ev:AtomicEvent ; ev:on ev:External .
        :Count a ev:SparqlUpdate ; ev:then [ a ev:Signal ; ev:event :B ] ;
          ev:update "DELETE {{ :c :n ?n }} INSERT {{ :c :n ?m }} WHERE {{ :c :n ?n BIND(?n + 1 AS ?m) }}" ."#
    );
    let mut server = Server::start(&rules, &[]);
    let mut cut_short = 0;
    server.update("INSERT DATA { :c :n 0 }");
    for round in 1..=8 {
        server.event("A", (0..100).map(|n| json!({"k": n % 3})).collect());
        let count = || server.rows("SELECT ?n { :c :n ?n }")[0].parse::<usize>().unwrap();
        cut_short += usize::from(
            eventually("some updates", || Some(count()).filter(|n| *n > round * 100 - 95))
                < round * 100,
        );
        server.restart();
    }
    server.wait_for_deliveries();
    assert_eq!(
        (server.rows("SELECT ?n { :c :n ?n }"), server.firings("B").len()),
        (vec!["800".into()], 800)
    );
    assert!(cut_short > 0, "no kill came while updates were under way");
}

#[test]
fn dead_letters_are_retried_or_discarded_and_a_delay_outlasts_a_restart() {
    let receiver = Receiver::down().up(|_, earlier| {
        (if earlier.len() < 3 { StatusCode::GONE } else { StatusCode::OK }, "ask later")
    });
    let rules = format!(
        "{A} :A ev:takeAction :Tell, [ a ev:Log ; ev:delay 'P1D' ; ev:where '?x = 1' ] . :Tell {} .",
        receiver.action()
    );
    let mut server = Server::start(&rules, &[]);
    server.event("A", json!([{"x": 1}, {"x": 2}, {"x": 3}]));
    let dead = server.wait_for(3, "deliveries?state=dead");
    assert_eq!(dead[0]["error"], r#"the receiver answered 410 Gone: "ask later""#);
    server
        .api(Method::DELETE, &format!("deliveries/{}", dead[0]["id"]), Json::Null)
        .expect(204, "");
    server
        .api(Method::POST, &format!("deliveries/{}/retry", dead[0]["id"]), Json::Null)
        .expect(404, "");
    server.restart();
    server
        .api(Method::POST, &format!("deliveries/{}/retry", dead[2]["id"]), Json::Null)
        .expect(204, "");
    assert_eq!(receiver.wait_for(4)[3].verified(), dead[2]["event"]);
    server
        .api(Method::DELETE, "deliveries/dead?action=other", Json::Null)
        .expect(200, r#""count":0"#);
    server.api(Method::POST, "deliveries/dead/retry", Json::Null).expect(200, r#""count":1"#);
    assert_eq!(receiver.wait_for(5)[4].verified(), dead[1]["event"]);
    let delayed = eventually("the delayed one alone", || {
        Some(server.list("deliveries?")).filter(|deliveries| deliveries.len() == 1)
    });
    assert!(
        delayed[0]["nextAttempt"].as_str() > delayed[0]["event"]["time"].as_str()
            && delayed[0]["attempts"] == 0
    );
    server
        .api(Method::POST, &format!("deliveries/{}/retry", delayed[0]["id"]), Json::Null)
        .expect(204, "");
    server.wait_for_deliveries();
}

#[test]
fn without_actions_firings_are_recorded_and_never_sent() {
    let receiver = Receiver::accepting();
    let folder = TempDir::new().unwrap();
    let rules = format!(
        "{PREFIXES} {A} :A ev:takeAction [ {} ], [ a ev:SparqlUpdate ; ev:update 'INSERT {{ :s :p ?x }} WHERE {{}}' ] .",
        receiver.action()
    );
    fs::write(folder.path().join("rules.ttl"), rules).unwrap();
    let mut server =
        Server::start_in(folder, &["--no-actions", "--rules", "rules.ttl"], |command| command);
    server.event("A", json!({"x": 1}));
    server.restart_with(&["--rules", "rules.ttl"]);
    server.event("A", json!({"x": 2}));
    server.wait_for_deliveries();
    assert_eq!(column(&server.firings("A"), "x"), json!([1, 2]));
    assert_eq!(
        (receiver.wait_for(1).len(), server.rows("SELECT ?o { ?s ?p ?o }")),
        (1, vec!["2".into()])
    );
}
