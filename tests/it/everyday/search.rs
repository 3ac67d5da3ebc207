//! Firings, instances and deliveries are found among many.

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use super::EXTERNALS;
use crate::harness::{Receiver, Server, column};

const PAIR: &str = r#":Pair a ev:ComplexEvent ; ev:partitionBy "?k" ;
    ev:stages ( [ ev:await :A ] [ ev:await :B ] [ ev:await :C ] ) ."#;

/// Each has a key, and one of 1,000 groups.
fn events(keys: std::ops::Range<u64>) -> Json {
    keys.map(|k| json!({"k": k, "group": format!("g{}", k % 1_000)})).collect()
}

fn keys_at(pointer: &str, items: &[Json]) -> Json {
    items.iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn firings_and_instances_are_found_by_any_field_and_by_time() {
    let noted = r#":Noted a ev:AtomicEvent ; ev:on ev:Change ; ev:match "?s :note ?note" ."#;
    let mut server = Server::start(&[EXTERNALS, PAIR, noted].concat(), &[]);
    for keys in [0..1_500, 1_500..1_502, 1_502..3_500] {
        server.event("A", events(keys));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    server.event("B", json!({"k": 7, "group": "moved", "by": "a b+c"}));
    let commit = server.update("INSERT DATA { <urn:book> :note 'g7'@en }").unwrap();
    let time = server.list("firings?about=1500")[0]["time"].as_str().unwrap().to_owned();
    let day = &time[..10];
    for _ in 0..2 {
        let fired = |query: &str| column(&server.list(&format!("firings?{query}")), "k");
        assert_eq!(fired("about=g7&limit=2"), json!([7, 1_007, 2_007, 3_007, null]));
        assert_eq!(fired("about=g7&rule=A&order=newest&limit=3"), json!([3_007, 2_007, 1_007, 7]));
        assert_eq!(fired("about=7&rule=A&rule=B"), json!([7, 7]));
        assert_eq!(fired("about=a+b%2Bc"), json!([7]));
        assert_eq!(fired(&format!("about=urn:book&commit={commit}")), json!([null]));
        assert_eq!(fired(&format!("from={time}&to={time}")), json!([1_500, 1_501]));
        assert_eq!(fired(&format!("about=1500&from={day}&to={day}")), json!([1_500]));
        assert_eq!(fired("about=g7&to=2020-01-01T00:00:00+02:00"), json!([]));

        let open = |query: &str| keys_at("/fields/k", &server.list(&format!("instances?{query}")));
        assert_eq!(open("about=g7&limit=1"), json!([1_007, 2_007, 3_007]));
        assert_eq!(open("about=moved&rule=Pair"), json!([7]));
        assert_eq!(open(&format!("from={time}&to={time}")), json!([1_500, 1_501]));
        assert_eq!(open(&format!("about=g7&from={time}")), json!([2_007, 3_007]));
        server.restart();
    }
    server.get("/-/api/firings?from=yesterday").expect(400, "is no time");
    server.get("/-/api/instances?from=2026-02-01&to=2026-01-01").expect(400, "later than");

    let abort = |query: &str| {
        server.api(Method::DELETE, &format!("rules/Pair/instances?{query}"), Json::Null)
    };
    abort("abuot=g7").expect(400, "unknown parameter");
    abort("about=g7").expect(200, r#"{"count":3}"#);
    assert_eq!(server.metric(r#"open_instances{rule="Pair"}"#), 3_497);
}

#[test]
fn bulk_retry_and_discard_follow_the_filter() {
    let receiver = Receiver::down().up(|_, _| StatusCode::BAD_REQUEST);
    let action = receiver.action();
    let rules = format!(
        "{EXTERNALS} :A ev:takeAction :Later, :Other . :B ev:takeAction :Now .
        :Later {action} ; ev:delay 'P1D' . :Other a ev:Log ; ev:delay 'P1D' . :Now {action} .
        :Timed a ev:Stream ; ev:from :C ; ev:timeFrom '?at' ."
    );
    let mut server = Server::start(&rules, &[]);
    server.event("B", events(7..9));
    server.event("A", events(0..1_500));
    server.event("C", json!({"k": 7}));
    server.wait_for(3, "deliveries?state=dead");
    server.restart();
    let found =
        |query: &str| keys_at("/event/data/fields/k", &server.list(&format!("deliveries?{query}")));
    let later =
        server.list("deliveries?about=7")[0]["action"].as_str().unwrap().replace('#', "%23");
    assert_eq!(found("about=g7&limit=3"), json!([7, 7, 1_007, 1_007]));
    assert_eq!(found(&format!("about=g7&action={later}&rule=A")), json!([7, 1_007]));
    assert_eq!(found("about=g7&rule=B"), json!([]));
    assert_eq!(found("state=dead&about=7"), json!([7, 7]));
    assert_eq!(found("state=dead&rule=B"), json!([7, 8]));
    assert_eq!(found("state=dead&set-aside=true&rule=Timed"), json!([7]));

    let bulk = |method, path: &str, count: usize| {
        let answer = server.api(method, &format!("deliveries/{path}"), Json::Null);
        assert_eq!(answer.expect(200, "").json()["count"], count, "{path}");
    };
    bulk(Method::POST, "pending/retry?about=g7", 0);
    bulk(Method::POST, "dead/retry?state=dead&about=8", 1);
    assert_eq!(receiver.wait_for(3).len(), 3);
    server.wait_for(3, "deliveries?state=dead");
    bulk(Method::DELETE, "dead?rule=B&about=7", 1);
    assert_eq!(found("state=dead"), json!([8, 7]));
    bulk(Method::DELETE, &format!("pending?action={later}"), 1_500);
    assert_eq!(found("about=g7"), json!([7, 1_007]));
    server.api(Method::DELETE, "deliveries/dead?state=pending", Json::Null).expect(400, "state");
    bulk(Method::DELETE, "pending?rule=A", 1_500);
    server.event("A", events(7..8));
    assert_eq!(found("about=g7"), json!([7, 7]));
}

#[test]
fn commits_are_found_by_origin_and_newest_first() {
    let server = Server::start("", &[]);
    for (n, origin) in ["import", "", "import", "editor"].into_iter().enumerate() {
        let update = format!("INSERT DATA {{ <urn:s{}> <urn:p> {n} }}", n / 2);
        let request = server.with_body(Method::POST, "/ds", "application/sparql-update", update);
        crate::harness::send(request.header("triplewire-origin", origin)).expect(204, "");
    }
    let found = |query: &str| keys_at("/commit", &server.list(&format!("commits?{query}")));
    assert_eq!(found("order=newest&limit=3"), json!([4, 3, 2, 1]));
    assert_eq!(found("origin=import&order=newest&limit=1"), json!([3, 1]));
    assert_eq!(found("origin=import&about=urn:s1&limit=1"), json!([3]));
    assert_eq!(found("origin="), json!([2]));
}
