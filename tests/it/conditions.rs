//! Conditions that take time, and rules that go by the clock.

use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use axum::body::Body;
use http::Method;
use serde_json::{Value as Json, json};
use tokio::sync::watch;

use crate::harness::{Receiver, Server, assert_has, column, eventually};

/// A service that does not finish its reply to `/slow` until it is told to.
fn service() -> (Receiver, watch::Sender<bool>) {
    let (open, gate) = watch::channel(false);
    let receiver = Receiver::down().up(move |request, _| {
        let mut gate = gate.clone();
        let is_slow = request.path == "/slow";
        Body::from_stream(futures_util::stream::once(async move {
            gate.wait_for(|is_open| *is_open || !is_slow).await.map(|_| r#"{"score": 7}"#)
        }))
    });
    (receiver, open)
}

fn rules(service: &Receiver, more: &str) -> String {
    format!(
        r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "n" . :B a ev:AtomicEvent ; ev:on ev:External ; ev:field "k" .
        :Score a ev:Webhook ; ev:url "{}/{{{{ k }}}}" ; ev:answer "score" .
        :R a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages (
          [ ev:await :A ; ev:hasCondition [ ev:call :Score ; ev:timeout 100 ; ev:where "?score > ?n" ] ] {more} ) ."#,
        service.url
    )
}

#[test]
fn a_slow_condition_holds_only_its_key_whose_events_and_deadlines_keep_their_order() {
    let (service, open) = service();
    let server = Server::start(&rules(&service, "[ ev:await :B ; ev:within 2 ]"), &[]);
    server.event("A", json!([{"k": "slow", "n": 1}, {"k": "quick", "n": 2}]));
    server.event("B", json!([{"k": "slow"}, {"k": "quick"}]));
    assert_eq!(column(&server.wait_for(1, "firings?rule=R"), "n"), json!([2]));
    // The first B was in time. The second comes after the deadline that this A will turn out to have.
    server.event("A", json!({"k": "slow", "n": 3}));
    std::thread::sleep(Duration::from_millis(2_100));
    server.event("B", json!({"k": "slow"}));
    server.event("A", json!([{"k": "slow", "n": 9}, {"k": "slow", "n": 4}]));
    server.event("B", json!({"k": "slow"}));
    assert_eq!(
        (server.firings("R").len(), &server.list("instances?")[0]["checking"]),
        (1, &json!(true))
    );
    open.send(true).unwrap();
    let fired = server.wait_for(3, "firings?rule=R");
    assert_eq!(
        (column(&fired, "n"), column(&fired, "score")),
        (json!([2, 1, 4]), json!([7, 7, 7]))
    );
    assert_eq!(fired[1]["time"], server.firings("B")[0]["time"]);
    let state = server.get("/-/api/rules/R").json();
    assert_eq!(state["misses"], json!({"notAwaited": 1, "deadline": 1, "conditionFalse": 1}));
    assert!(
        state["samples"]
            .as_array()
            .unwrap()
            .iter()
            .any(|miss| miss["reason"] == "conditionFalse" && miss["fields"]["n"] == 9)
    );
}

#[test]
fn the_slow_queries_of_one_rule_hold_up_no_other() {
    let (service, _open) = service();
    let rules = format!(
        r#":Slow a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy "?k" ;
          ev:hasCondition [ ev:ask "ASK {{ SERVICE <{}/slow> {{ ?s ?p ?o }} }}" ; ev:timeout 999 ] .
        :Quick a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition [ ev:ask "ASK {{}}" ] ."#,
        service.url
    );
    let server = Server::start(&rules, &[]);
    server.event("Slow", (0..200).map(|n| json!({"k": n % 100})).collect());
    service.wait_for(64);
    server.event("Quick", json!({}));
    server.wait_for(1, "firings?rule=Quick");
    server.get("/-/api/rules/Slow").expect(200, r#""heldEvents":200"#);
}

#[test]
fn recovery_asks_again_only_what_had_no_answer() {
    let (service, open) = service();
    let mut server = Server::start(&rules(&service, ""), &[]);
    server
        .event("A", json!([{"k": "quick", "n": 1}, {"k": "slow", "n": 2}, {"k": "slow", "n": 3}]));
    server.wait_for(1, "firings?rule=R");
    service.wait_for(2);
    // The second start finds the question in its snapshot.
    for calls in [3, 4] {
        server.restart();
        service.wait_for(calls);
    }
    open.send(true).unwrap();
    assert_eq!(column(&server.wait_for(3, "firings?rule=R"), "n"), json!([1, 2, 3]));
    let slow = service.wait_for(5).into_iter().filter(|call| call.path == "/slow");
    let ids = Vec::from_iter(slow.map(|call| call.headers["webhook-id"].clone()));
    assert!(ids.len() == 4 && ids[0] == ids[2] && ids[2] != ids[3], "{ids:?}");
}

#[test]
fn aborting_an_instance_that_waits_for_a_condition_frees_its_key() {
    let (service, _open) = service();
    let server = Server::start(&rules(&service, ""), &[]);
    server.event("A", json!([{"k": "slow", "n": 1}, {"k": "slow", "n": 2}]));
    let id = &server.list("instances?rule=R")[0]["id"];
    server.api(Method::DELETE, &format!("instances/{id}"), Json::Null).expect(204, "");
    server.api(Method::DELETE, &format!("instances/{id}"), Json::Null).expect(404, "");
    assert_eq!(server.list("instances?")[0]["fields"]["n"], 2);
}

#[test]
fn waiting_gives_what_conditions_let_fire_and_a_timeout_gives_on_error() {
    let ((service, _open), other) = (service(), Server::start("", &[]));
    other.update("INSERT DATA { :ann :limit 10 }");
    let rules = format!(
        r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field [ ev:name "who" ; ev:datatype ev:IRI ], "n" ; ev:partitionBy "?who" ;
          ev:hasCondition [ ev:endpoint "{}/ds" ; ev:select "SELECT ?room {{ ?who :limit ?l BIND((?l - ?n) * 2 AS ?room) }}" ] .
        :Slow a ev:Webhook ; ev:url "{}/slow" ; ev:answer "score" .
        :Strict a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] ) ; ev:hasCondition [ ev:call :Slow ; ev:timeout 0.2 ; ev:onError false ] .
        :Lenient a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] ) ; ev:hasCondition [ ev:call :Slow ; ev:timeout 0.2 ; ev:onError true ] ."#,
        other.url, service.url
    );
    let server = Server::start(&rules, &[]);
    let events =
        json!([{"who": "http://example.org/shop/ann", "n": 3}, {"who": "urn:unknown", "n": 1}]);
    let fired = server
        .post("/-/events/A?wait=true", "application/json", events.to_string())
        .expect(200, "")
        .json();
    let fired = fired["fired"].as_array().unwrap();
    assert_eq!(
        (column(fired, "room"), &fired[1]["data"]["rule"]),
        (json!([14, 14]), &json!("Lenient"))
    );
    assert_has(&server.get("/-/api/rules/Strict").body, &[r#""conditionFailed":1"#, "timed out"]);
}

#[test]
fn after_downtime_one_tick_stands_for_all_and_limits_on_firing_still_hold() {
    let rules = r#":Tick a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 0.2 .
        :A a ev:AtomicEvent ; ev:on ev:External .
        :Once a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] ) ; ev:recurrences 1 .
        :Calm a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] ) ; ev:throttle "PT1H" ."#;
    let mut server = Server::start(rules, &[]);
    server.event("A", json!({}));
    eventually("a tick", || server.firings("Tick").pop());
    server.kill();
    std::thread::sleep(Duration::from_secs(1));
    server.restart();
    for verb in ["deactivate", "activate"] {
        _ = server.api(Method::POST, &format!("rules/Once/{verb}"), Json::Null).expect(200, "")
    }
    server.event("A", json!({}));
    let millis = |firing: &Json| {
        firing["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond()
    };
    let ticks = Vec::from_iter(server.firings("Tick").iter().map(millis));
    assert!(
        ticks.iter().all(|tick| tick % 200 == 0)
            && ticks.windows(2).any(|pair| pair[1] - pair[0] >= 1_000),
        "{ticks:?}"
    );
    assert_eq!([server.firings("Once").len(), server.firings("Calm").len()], [1, 1]);
    assert_has(&server.get("/-/api/rules").body, &[r#""usedUp":1"#, r#""throttled":1"#]);
}

#[test]
fn gathered_changes_list_their_net_quads() {
    let rules = r#":C a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?subj" ; ev:gather 3 ."#;
    let mut server = Server::start(rules, &[]);
    server.update("INSERT DATA { :s :p 1, 2 }");
    server.update("DELETE DATA { :s :p 1 } ; INSERT DATA { :s :p 3 }");
    server.restart();
    let data = &server.wait_for(1, "firings?rule=C")[0]["data"];
    let objects = Json::from_iter(
        data["inserted"].as_array().unwrap().iter().map(|quad| quad["obj"]["value"].clone()),
    );
    assert_eq!(
        (objects, &data["deleted"], &data["commit"]),
        (json!(["2", "3"]), &json!([]), &json!(2))
    );
}

#[test]
fn a_client_that_leaves_a_slow_query_cancels_nothing_else() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ;
        ev:hasCondition [ ev:ask "ASK { { SELECT (COUNT(*) AS ?count) { ?s :n ?n } } FILTER(?count > 0) }" ] ."#;
    let server = Server::start(rules, &["--query-timeout", "3600"]);
    let quads = String::from_iter((0..600).map(|n| format!(":s{n} :n {n} . ")));
    server.update(&format!("INSERT DATA {{ {quads} }}"));

    // Each of these queries holds a thread of the pool that the conditions use afterwards.
    let slow = "SELECT (COUNT(*) AS ?all) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }";
    let request = format!(
        "POST /ds/query HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/sparql-query\r\n\
         Content-Length: {}\r\n\r\n{slow}",
        slow.len()
    );
    let clients = [(); 4].map(|()| {
        let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        socket
    });
    let running = || server.metric("limit_used{setting=\"max-queries\"}");
    eventually("the queries to start", || (running() >= 4).then_some(()));
    drop(clients);
    eventually("the queries to end", || (running() == 0).then_some(()));

    server.event("A", (0..50).map(|n| json!({"number": n})).collect());
    let state = eventually("the answers", || {
        Some(server.get("/-/api/rules/A").json()).filter(|state| state["heldEvents"] == 0)
    });
    assert_eq!(state["misses"], json!({}));
    assert_eq!(state["firings"], 50);
}
