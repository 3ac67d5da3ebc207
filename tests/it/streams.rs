//! Windows and event time in a running server.

use serde_json::json;

use crate::harness::{Server, assert_has, column};

fn rules(length: u8, action: &str) -> String {
    format!(
        r#":A a ev:AtomicEvent ; ev:on ev:External .
        :Sum a ev:Stream ; ev:from :A ; ev:length {length} ; ev:select "SELECT (SUM(?v) AS ?sum) (ev:median(?v) AS ?m) {{}}" ; {action} .
        :Sorted a ev:Stream ; ev:from :A ; ev:timeFrom "?at" ; ev:lateness 10 ."#
    )
}

#[test]
fn windows_and_waiting_events_survive_a_crash_and_a_stop() {
    let mut server = Server::start(&rules(3, ""), &[]);
    server.event("A", json!([{"at": 5_000, "v": 1}, {"at": 3_000, "v": 2}]));
    server.restart();
    server.event("A", json!({"at": 4_000, "v": 4}));
    assert_eq!(server.terminate(), Some(0));
    server.restart();
    server.event("A", json!({"at": 14_000, "v": 8}));
    server.event("A", json!([{"at": 3_999, "v": 16}, {"v": 32}]));
    assert_eq!(column(&server.firings("Sum"), "sum"), json!([1, 3, 7, 14, 28, 56]));
    assert_eq!(column(&server.firings("Sorted"), "v"), json!([2, 4]));
    let state = server.get("/-/api/rules/Sorted").json();
    assert_eq!(state["clock"], json!({"time": "1970-01-01T00:00:04.000Z", "eventsAhead": 2}));
    assert_eq!(state["misses"], json!({"noTime": 1, "late": 1}));
    assert_has(
        &server.get("/-/metrics").body,
        &[r#"window_events{rule="Sum"} 3"#, r#"events_ahead{rule="Sorted"} 2"#],
    );
}

#[test]
fn a_reload_keeps_a_window_until_its_key_changes() {
    let server = Server::start(&rules(3, ""), &[]);
    server.event("A", json!({"v": 1}));
    server.reload(&rules(3, "ev:takeAction [ a ev:Log ]"));
    server.event("A", json!({"v": 2}));
    server.reload(&rules(4, ""));
    server.event("A", json!({"v": 4}));
    assert_has(&server.reload(&rules(4, "ev:partitionBy '?v'")), &["Sum"]);
    server.event("A", json!({"v": 4}));
    assert_eq!(column(&server.firings("Sum"), "sum"), json!([1, 3, 7, 4]));
}

#[test]
fn a_slide_over_store_changes_fires_on_the_real_clock() {
    let rules = r#":Added a ev:AtomicEvent ; ev:on ev:Insert .
        :Busy a ev:Stream ; ev:from :Added ; ev:range 0.2 ; ev:slide 0.2 ; ev:select "SELECT (COUNT(*) AS ?n) {}" ."#;
    let server = Server::start(rules, &[]);
    server.update("INSERT DATA { :a :p 1, 2, 3 }");
    assert_eq!(column(&server.wait_for(1, "firings?rule=Busy"), "n"), json!([3]));
}

#[test]
fn a_poster_does_not_wait_for_a_rule_s_own_clock() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External . :S a ev:Stream ; ev:from :A ; ev:timeFrom "?at" ; ev:lateness 5 ."#;
    let server = Server::start(rules, &["--action-timeout", "P1D"]);
    let answer = server.post("/-/events/A?wait=true", "application/json", r#"{"at": 1000}"#);
    assert_eq!(answer.json()["fired"].as_array().unwrap().len(), 1);
}
