//! Two people work on one server, and neither undoes the other's work unseen.

use std::thread;

use http::Method;
use serde_json::{Value as Json, json};

use super::{EXTERNALS, keys};
use crate::harness::{Answer, PREFIXES, Receiver, Server, send};

const GRAPH: &str = "/-/rules/data?graph=urn:shared";

fn write(server: &Server, method: Method, condition: (&str, &str), rule: &str) -> Answer {
    let turtle = format!("{PREFIXES} :{rule} a ev:AtomicEvent ; ev:on ev:External .");
    send(server.with_body(method, GRAPH, "text/turtle", turtle).header(condition.0, condition.1))
}

fn etag(answer: Answer, status: u16) -> String {
    answer.expect(status, "").header("etag").to_owned()
}

#[test]
fn a_write_of_rules_fails_unless_they_are_as_its_client_has_read_them() {
    let mut server = Server::start("", &[]);
    write(&server, Method::PUT, ("if-match", "*"), "First").expect(412, "does not exist");
    let first = etag(write(&server, Method::PUT, ("if-none-match", "*"), "First"), 201);
    write(&server, Method::PUT, ("if-none-match", "*"), "Other").expect(412, "exist already");
    server.put_rules("urn:unrelated", ":Unrelated a ev:AtomicEvent ; ev:on ev:External .");
    server.restart();
    assert_eq!(etag(server.get(GRAPH), 200), first);
    assert_eq!(server.list("documents?graph=urn:shared")[0]["etag"], first);

    let listed = format!("\"other\", W/{first}");
    let second = etag(write(&server, Method::POST, ("if-match", &listed), "Second"), 200);
    assert_eq!(etag(server.get(GRAPH), 200), second);
    for method in [Method::PUT, Method::POST, Method::DELETE] {
        write(&server, method, ("if-match", &first), "Stale").expect(412, "have changed");
    }
    server.get(GRAPH).expect(200, "Second");

    let all = etag(server.get("/-/rules/data"), 200);
    let update = |tag: &str| {
        let (path, media_type) = ("/-/rules/update", "application/sparql-update");
        let request =
            server.with_body(Method::POST, path, media_type, "DROP GRAPH <urn:unrelated>");
        send(request.header("if-match", tag))
    };
    update(&second).expect(412, "have changed");
    assert_eq!(etag(update(&all), 204), etag(server.get("/-/rules/data"), 200));

    write(&server, Method::DELETE, ("if-match", &second), "").expect(204, "");
    write(&server, Method::PUT, ("if-match", &second), "Stale").expect(412, "no longer");
    assert_eq!(server.list("rules"), Vec::<Json>::new());
}

#[test]
fn another_name_of_the_default_graph_is_no_way_past_its_rules() {
    let server = Server::start("", &[]);
    let alias = "urn:x-arq:DefaultGraph";
    let path = format!("/-/rules/data?graph={alias}");
    let external =
        |name: &str| format!("{PREFIXES} :{name} a ev:AtomicEvent ; ev:on ev:External .");
    let names = || Json::from_iter(server.list("rules").iter().map(|rule| rule["name"].clone()));
    let first = etag(server.put_rules("default", &external("First")), 200);
    assert_eq!(etag(server.get(&path), 200), first);
    assert_eq!(server.list(&format!("documents?graph={alias}"))[0]["etag"], first);
    let put = server.with_body(Method::PUT, &path, "text/turtle", external("Other"));
    send(put.header("if-none-match", "*")).expect(412, "exist already");

    server.post(&path, "text/turtle", external("Second")).expect(200, "");
    assert_eq!(names(), json!(["First", "Second"]));
    server.put_rules(alias, &external("Third")).expect(200, "");
    assert_eq!(names(), json!(["Third"]));
    let graphs = server.list("documents").into_iter().filter(|it| it["isFile"] == false);
    assert_eq!(Json::from_iter(graphs.map(|it| it["graph"].clone())), json!(["default"]));
}

#[test]
fn of_many_who_save_at_the_same_moment_one_succeeds() {
    let server = &Server::start("", &[]);
    let tag = &etag(write(server, Method::PUT, ("if-none-match", "*"), "First"), 201);
    let statuses = thread::scope(|scope| {
        let save = |n| write(server, Method::PUT, ("if-match", tag), &format!("Rule{n}")).status;
        let writers = Vec::from_iter((0..8).map(|n| scope.spawn(move || save(n))));
        Vec::from_iter(writers.into_iter().map(|writer| writer.join().unwrap()))
    });
    assert_eq!(statuses.iter().filter(|status| **status == 412).count(), 7, "{statuses:?}");
    let winner = statuses.iter().position(|status| *status == 200).unwrap();
    assert_eq!(server.list("rules")[0]["name"], format!("Rule{winner}"));
}

#[test]
fn dead_letters_that_have_come_since_the_count_are_left_alone() {
    let receiver = Receiver::down().up(|_, _| http::StatusCode::BAD_REQUEST);
    let action = receiver.action();
    let rules = format!(
        "{EXTERNALS} :A ev:takeAction [ {action} ; ev:delay 'P1D' ] . :B ev:takeAction [ {action} ] ."
    );
    let mut server = Server::start(&rules, &[]);
    // The oldest delivery is the last to die.
    server.event("A", json!({"k": "old"}));
    for key in ["one", "two", "three"] {
        server.event("B", json!({"k": key}));
    }
    let dead = server.wait_for(3, "deliveries?state=dead");
    let counted = server.api(Method::DELETE, "deliveries/dead?dry-run=true", Json::Null).json();
    assert_eq!(counted["count"], 3);

    let delayed = &server.list("deliveries")[0];
    assert_eq!((&delayed["delayed"], &dead[0]["delayed"]), (&json!(true), &json!(false)));
    server.event("B", json!({"k": "new"}));
    for delivery in [delayed, &dead[0]] {
        let retry = format!("deliveries/{}/retry", delivery["id"]);
        server.api(Method::POST, &retry, Json::Null).expect(204, "");
    }
    server.wait_for(5, "deliveries?state=dead");
    server.terminate();
    server.restart();
    let discard = format!("deliveries/dead?as-of={}", counted["asOf"].as_str().unwrap());
    server.api(Method::DELETE, &discard, Json::Null).expect(200, r#"{"count":2}"#);
    let left = server.list("deliveries?state=dead");
    let keys = left.iter().map(|delivery| delivery["event"]["data"]["fields"]["k"].clone());
    assert_eq!(Json::from_iter(keys), json!(["old", "one", "new"]));
    server.api(Method::DELETE, "deliveries/dead?as-of=x", Json::Null).expect(400, "dry run");
}

#[test]
fn dead_letters_that_another_has_retried_since_the_count_are_not_taken_as_pending() {
    let receiver = Receiver::down().up(|_, earlier| match earlier.len() {
        0..2 => http::StatusCode::BAD_REQUEST,
        _ => http::StatusCode::SERVICE_UNAVAILABLE,
    });
    let server =
        Server::start(&format!("{EXTERNALS} :A ev:takeAction [ {} ] .", receiver.action()), &[]);
    server.event("A", keys(1..=3));
    server.wait_for(2, "deliveries?state=dead");
    let counted = server.api(Method::DELETE, "deliveries/pending?dry-run=true", Json::Null).json();
    assert_eq!(counted["count"], 1);
    server.api(Method::POST, "deliveries/dead/retry", Json::Null).expect(200, r#"{"count":2}"#);
    let discard = format!("deliveries/pending?as-of={}", counted["asOf"].as_str().unwrap());
    server.api(Method::DELETE, &discard, Json::Null).expect(200, r#"{"count":1}"#);
    assert_eq!(server.list("deliveries").len(), 2);
}

#[test]
fn instances_that_have_opened_since_the_count_are_left_alone() {
    let pair = r#":Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."#;
    let server = Server::start(&[EXTERNALS, pair].concat(), &[]);
    let abort = |query: &str| {
        server.api(Method::DELETE, &format!("rules/Pair/instances?{query}"), Json::Null)
    };
    server.event("A", keys(0..1_500));
    for (first, filter, count) in [(2_000, "from=2020-01-01&", 1_500), (3_000, "", 5)] {
        let counted = abort(&format!("{filter}dry-run=true")).json();
        assert_eq!(counted["count"], count);
        server.event("A", keys(first..first + 5));
        let aborted = abort(&format!("{filter}as-of={}", counted["asOf"].as_str().unwrap()));
        assert_eq!(aborted.json(), json!({"count": count}));
        assert_eq!(server.list("instances").len(), 5);
    }
    abort("about=").expect(400, "about is empty");
    abort("from=").expect(400, "from is empty");
}
