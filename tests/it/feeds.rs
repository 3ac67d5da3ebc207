//! Following a server: firings, changes, `tail`, metrics and the log.

use std::collections::HashSet;
use std::net::TcpListener;
use std::process::Stdio;

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{
    EVERY_QUAD, Lines, Process, Server, apply_patch, assert_has, exits_with, send, triplewire,
};

#[test]
fn a_follower_that_resumes_misses_nothing_across_kills() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    server.update("INSERT DATA { :before :p 0 }");
    let (mut mirror, mut seen) = (server.quads(), Vec::new());
    let mut firing = server.follow("/-/stream?rule=Added", None).event().0;
    let mut commit = server.follow("/-/changes", None).event().0;
    for round in 0..3 {
        let write = |server: &Server, n| {
            server.update(&format!("DELETE WHERE {{ GRAPH :g {{ ?s :n ?n }} }} ; INSERT DATA {{ GRAPH :g {{ [] :n '{round}\\n{n}' }} }}"))
        };
        write(&server, 0);
        server.restart();
        write(&server, 1);
        let (firings, changes) = (
            server.follow("/-/stream?rule=Added", Some(&firing)),
            server.follow("/-/changes?after=0", Some(&commit)),
        );
        write(&server, 2);
        for _ in 0..3 {
            let (data, patch);
            ((firing, data), (commit, patch)) = (firings.event(), changes.event());
            seen.push(serde_json::from_str::<Json>(&data).unwrap());
            apply_patch(&mut mirror, &patch);
        }
    }
    assert_eq!((&seen[..], mirror), (&server.firings("Added")[1..], server.quads()));
    let _open = server.follow("/-/stream", None);
    assert_eq!(server.terminate(), Some(0));
    assert!(!server.log().contains("did not finish"));
}

#[test]
fn what_is_no_longer_kept_is_gone_and_never_skipped() {
    let server = Server::start(EVERY_QUAD, &["--keep-firings", "2", "--keep-changes", "600"]);
    (0..10).for_each(|n| _ = server.update(&format!("INSERT DATA {{ :s :p {n} }}")));
    server.get("/-/changes?after=0").expect(410, "keep-changes");
    server.get("/-/changes?after=11").expect(410, "ahead");
    server.get("/-/changes?after=x").expect(400, "");
    let (last, mut quads) = (server.get("/-/changes?after=9").expect(200, "TX"), HashSet::new());
    apply_patch(&mut quads, &last.body);
    assert_eq!(
        (quads.len(), last.commit(), last.header("content-type")),
        (1, Some(10), "application/rdf-patch")
    );
    server.get("/-/stream?after=7").expect(410, "keep-firings");
    send(server.request(Method::GET, "/-/stream").header("last-event-id", "other-9"))
        .expect(410, "data directory");
    assert!(server.follow("/-/stream?after=8", None).event().0.ends_with("-9"));
    server.follow("/-/stream?rule=Removed", Some("0"));
}

#[test]
fn tail_prints_firings_and_goes_on_after_a_restart() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut server = Server::start(EVERY_QUAD, &[]);
    assert_has(
        &exits_with(1, triplewire(server.folder.path()).args(["tail", &address])),
        &["cannot reach"],
    );
    server.restart_with(&["--rules", "rules.ttl", "--listen", &address]);
    let mut tail = triplewire(server.folder.path());
    tail.args(["tail", &format!("{}/ds", server.url), "--rule", "Added"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut tail = Process(tail.spawn().unwrap());
    let (out, notes) =
        (Lines::of(tail.0.stdout.take().unwrap()), Lines::of(tail.0.stderr.take().unwrap()));
    assert_has(&notes.next(), &["following"]);
    for n in 0..2 {
        server.restart();
        server.update(&format!("DROP ALL ; INSERT DATA {{ :s :p {n} }}"));
        assert_eq!(out.json(), server.firings("Added")[n]);
    }
}

#[test]
fn metrics_count_and_the_log_is_json() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition "?n > 0" ; ev:takeAction :Say .
        :Say a ev:Log ; ev:body "got {{ text }}" ."#;
    let server = Server::start(rules, &["--log-format", "json"]);
    server.event("A", json!([{"n": 1, "text": "a\"\nb"}, {"n": 0}]));
    server.update("INSERT DATA { :s :p 1 }");
    server.wait_for_deliveries();
    assert_has(
        &server.get("/-/metrics").expect(200, "").body,
        &[
            "triplewire_firings_total{rule=\"A\"} 1\n",
            "triplewire_misses_total{reason=\"conditionFalse\",rule=\"A\"} 1\n",
            "triplewire_delivery_attempts_total{action=\"Say\",outcome=\"done\"} 1\n",
            "triplewire_commits_total 1\n",
            "triplewire_http_request_duration_seconds_count{area=\"events\",status=\"202\"} 1\n",
        ],
    );
    let log = Vec::from_iter(
        server.log().lines().map(|line| serde_json::from_str::<Json>(line).unwrap()),
    );
    assert!(
        log.iter().any(|line| line["action"] == "Say"
            && line["rule"] == "A"
            && line["message"] == "Say: got a\"\\nb"),
        "{log:?}"
    );
}
