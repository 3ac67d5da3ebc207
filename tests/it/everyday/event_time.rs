//! Senders whose clocks are wrong, whose events come out of order, or that go quiet.

use std::thread::sleep;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::Method;
use serde_json::{Value as Json, json};

use super::{EXTERNALS, fired};
use crate::harness::{Server, column, eventually};

const MINUTE: u64 = 60_000;
const COUNTS: &str = ":Counts a ev:Stream ; ev:from :A ; ev:partitionBy '?k' ; ev:timeFrom '?at' ;
    ev:select 'SELECT (COUNT(*) AS ?n) {}' ";

fn start(window: &str) -> Server {
    Server::start(&format!("{EXTERNALS} {COUNTS} ; {window} ."), &[])
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}

/// Posts events of one key at these times, and gives the answer.
fn post(server: &Server, key: &str, times: impl IntoIterator<Item = u64>) -> Json {
    let events = Json::from_iter(times.into_iter().map(|at| json!({"k": key, "at": at})));
    server.post("/-/events/A", "application/json", events.to_string()).expect(202, "").json()
}

#[test]
fn a_sensor_that_is_ahead_makes_no_other_late_or_silent() {
    let silent = ":Silent a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:timeFrom '?at' ; ev:stages (
        [ ev:await :A ] [ ev:await [ ev:operator ev:Not ; ev:operands :A ] ; ev:within 'PT5M' ] )";
    let server = start(&format!("ev:range 'PT1H' . {silent}"));
    let first = now() - 10 * MINUTE;
    for at in (first..).step_by(MINUTE as usize).take(3) {
        assert_eq!(post(&server, "healthy", [at]), json!({"accepted": 1}));
        assert_eq!(post(&server, "ahead", [at + 120 * MINUTE]), json!({"accepted": 1}));
    }
    assert_eq!(fired(&server, "Counts", "n"), json!([1, 1, 2, 2, 3, 3]));
    assert_eq!(fired(&server, "Silent", "k"), json!([]));
}

#[test]
fn a_request_is_sorted_and_a_late_event_is_a_dead_letter_that_can_be_retried() {
    let mut server = start("ev:range 'PT1S' ; ev:slide 'PT1S' ; ev:idleAfter false");
    assert_eq!(post(&server, "a", (0..1_000).rev().map(|n| n * 10)), json!({"accepted": 1_000}));
    assert_eq!(fired(&server, "Counts", "n"), json!(vec![100; 9]));
    assert_eq!(post(&server, "a", [5, 9_995]), json!({"accepted": 2, "late": 1}));
    server.restart();
    let dead = server.list("deliveries?state=dead");
    assert_eq!((dead.len(), &dead[0]["setAsideBy"]), (1, &json!("Counts")));
    assert_eq!(dead[0]["event"]["data"]["fields"]["at"], 5);
    let retry = format!("deliveries/{}/retry", dead[0]["id"]);
    server.api(Method::POST, &retry, json!(null)).expect(204, "");
    server.api(Method::POST, &retry, json!(null)).expect(404, "");
    server.restart();
    post(&server, "a", [10_000]);
    assert_eq!(fired(&server, "Counts", "n")[9], 102);
}

#[test]
fn a_quiet_stream_fires_its_last_window_and_a_paused_replay_goes_on() {
    let server = start("ev:range 'PT10S' ; ev:slide 'PT10S' ; ev:idleAfter 1");
    post(&server, "paused", [0, 1]);
    post(&server, "quiet", [now() / 10_000 * 10_000 - 1]);
    assert_eq!(column(&server.wait_for(1, "firings?rule=Counts"), "k"), json!(["quiet"]));
    sleep(Duration::from_secs(1));
    assert_eq!(post(&server, "paused", [2, 10_000]), json!({"accepted": 2}));
    assert_eq!(server.firings("Counts")[1]["data"]["fields"], json!({"k": "paused", "n": 3}));
}

#[test]
fn downtime_is_no_idle_time() {
    let mut server = start("ev:range 'PT1S' ; ev:slide 'PT1S' ; ev:idleAfter 4");
    post(&server, "a", [900]);
    server.kill();
    sleep(Duration::from_secs(5));
    server.restart();
    assert_eq!(post(&server, "a", [950]), json!({"accepted": 1}));
    assert_eq!(column(&server.wait_for(1, "firings?rule=Counts"), "n"), json!([2]));
}

#[test]
fn a_satellite_that_is_behind_is_no_idle_time() {
    let centre = start("ev:range 'PT1S' ; ev:slide 'PT1S' ; ev:idleAfter 3");
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ a ev:Forward ; ev:url '{}' ] .",
        centre.url
    );
    let mut satellite = Server::start(&rules, &[]);
    post(&satellite, "a", [900]);
    eventually("the event", || centre.firings("A").pop());
    satellite.kill();
    sleep(Duration::from_secs(5));
    assert_eq!(fired(&centre, "Counts", "n"), json!([]));
    satellite.restart();
    assert_eq!(column(&centre.wait_for(1, "firings?rule=Counts"), "n"), json!([1]));
}
