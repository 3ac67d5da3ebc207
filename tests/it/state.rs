//! The state of rules is on disk: no rule is ever full, unless a limit is set, and then it refuses.

use std::fs;
use std::ops::Range;

use http::Method;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{Kind, PREFIXES, Server, Store, column, eventually};

const PAIRS: &str = r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
    :Pairs a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ; ev:within "P30D" ] ) ."#;
const SMALL_MEMORY: [&str; 4] = ["--max-memory", "48000000", "--keep-firings", "100"];

fn keys(keys: impl IntoIterator<Item = u64>) -> Json {
    keys.into_iter().map(|k| json!({"k": k})).collect()
}

/// Posts 20 kB for each key, so that a few thousand are more than the memory.
fn post_large(server: &Server, keys: Range<u64>) {
    for chunk in Vec::from_iter(keys).chunks(50) {
        let event = |k| json!({"k": k, "text": format!("{k}{}", "x".repeat(20_000))});
        server.event("A", chunk.iter().map(event).collect());
    }
}

fn post(server: &Server, rule: &str, events: Json) -> crate::harness::Answer {
    server.post(&format!("/-/events/{rule}"), "application/json", events.to_string())
}

fn open(server: &Server, rule: &str) -> u64 {
    server.metric(&format!("open_instances{{rule=\"{rule}\"}}"))
}

#[test]
fn instances_that_outgrow_the_memory_survive_a_kill_and_all_fire() {
    let mut server = Server::start(PAIRS, &SMALL_MEMORY);
    post_large(&server, 0..4_000);
    server.restart();
    assert_eq!(open(&server, "Pairs"), 4_000);
    let page = server.get("/-/api/instances?limit=2&after=3000").json();
    assert_eq!(
        [&page["items"][0]["fields"]["k"], &page["items"][1]["fields"]["k"]],
        [3_000, 3_001]
    );
    assert!(server.api(Method::DELETE, "instances/3001", Json::Null).status < 300);
    for first in (0..4_000).step_by(50) {
        server.event("B", keys(first..first + 50));
    }
    assert_eq!(
        [server.metric("firings_total{rule=\"Pairs\"}"), open(&server, "Pairs")],
        [3_999, 0]
    );
    assert!(server.metric("limit_used{setting=\"max-memory\"}") < 48_000_000);
}

#[test]
fn one_window_that_outgrows_the_memory_survives_a_kill_and_lets_each_event_leave() {
    let window = r#":A a ev:AtomicEvent ; ev:on ev:External .
        :Last a ev:Stream ; ev:from :A ; ev:length 4000 ; ev:select "SELECT (SUM(?k) AS ?sum) (ev:median(?k) AS ?middle) {}" ."#;
    let mut server = Server::start(window, &SMALL_MEMORY);
    post_large(&server, 0..4_000);
    server.restart();
    assert_eq!(server.metric("window_events{rule=\"Last\"}"), 4_000);
    server.event("A", keys(4_000..7_000));
    let last = server.firings("Last").pop().unwrap();
    assert_eq!(
        last["data"]["fields"],
        json!({"sum": (3_000..7_000).sum::<u64>(), "middle": 4_999.5})
    );
    assert!(server.metric("limit_used{setting=\"max-memory\"}") < 48_000_000);
}

#[test]
fn a_request_that_would_pass_max_instances_is_refused_whole_and_others_go_on() {
    let mut server = Server::start(PAIRS, &["--max-instances", "3"]);
    post(&server, "A", keys(0..4))
        .expect(503, "the rule Pairs 4 open instances, and the limit is 3 (max-instances)");
    assert_eq!((open(&server, "Pairs"), server.firings("A").len()), (0, 0));
    server.event("A", keys(0..3));
    // Neither of these opens an instance.
    server.event("A", keys([1, 2]));
    server.event("B", keys([0]));
    server.event("A", keys([3]));
    assert_eq!(server.metric("limit_hits_total{setting=\"max-instances\"}"), 1);

    let retry = || {
        let request =
            server.with_body(Method::POST, "/-/events/A", "application/json", r#"{"k": 4}"#);
        crate::harness::send(request.header("idempotency-key", "once"))
    };
    retry().expect(503, "max-instances");
    server.event("B", keys([1]));
    assert_eq!(retry().json(), json!({"accepted": 1}));

    // What it holds past a lowered limit stays, and can be completed.
    server.restart_with(&["--rules", "rules.ttl", "--max-instances", "1"]);
    post(&server, "A", keys([9])).expect(503, "max-instances");
    server.event("B", keys(2..5));
    assert_eq!(column(&server.firings("Pairs"), "k"), json!([0, 1, 2, 3, 4]));
}

#[test]
fn requests_at_the_same_time_fill_a_rule_exactly() {
    let server = Server::start(PAIRS, &["--max-instances", "20"]);
    let accepted = std::thread::scope(|scope| {
        let server = &server;
        let client = |first: u64| {
            scope.spawn(move || {
                (first..first + 10).filter(|k| post(server, "A", keys([*k])).status == 202).count()
            })
        };
        Vec::from_iter((0..80).step_by(10).map(client))
            .into_iter()
            .map(|client| client.join().unwrap())
            .sum::<usize>()
    });
    assert_eq!((accepted, open(&server, "Pairs")), (20, 20));
}

#[test]
fn a_request_is_not_refused_for_the_earlier_events_that_it_releases() {
    let rules =
        ":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
        :Pairs a ev:ComplexEvent ; ev:timeFrom '?at' ; ev:lateness 10 ; ev:overlappingEvent true ;
          ev:stages ( [ ev:await :A ] [ ev:await :B ] ) .";
    let server = Server::start(rules, &["--max-instances", "3"]);
    let at = |k: u64, seconds: u64| json!({"k": k, "at": 1_700_000_000_000 + seconds * 1_000});
    // Three of these are still ahead of the watermark.
    for k in 0..6 {
        server.event("A", at(k, 4 * k));
    }
    post(&server, "A", at(6, 21)).expect(503, "the rule Pairs 4 open instances");
    server.event("B", json!({"at": at(0, 31)["at"]}));
    assert_eq!(open(&server, "Pairs"), 6);
    // This one releases the event that completes them all, so there is room for it.
    server.event("A", at(6, 50));
    assert_eq!(column(&server.firings("Pairs"), "k"), json!([0, 1, 2, 3, 4, 5]));
}

#[test]
fn max_instances_holds_for_events_that_first_wait() {
    for waits in [r#"ev:hasCondition [ ev:ask "ASK {}" ]"#, "ev:gather 'PT0.05S'"] {
        let rules = format!("{PAIRS} :A ev:field 'k' ; ev:partitionBy '?k' ; {waits} .");
        let server = Server::start(&rules, &["--max-instances", "3"]);
        post(&server, "A", keys(0..4)).expect(503, "the rule Pairs 4 open instances");
        server.event("A", keys(0..3));
        eventually("the instances", || (open(&server, "Pairs") == 3).then_some(()));
        post(&server, "A", keys([3])).expect(503, "max-instances");
        server.event("B", keys([0]));
        server.event("A", keys([3]));
    }
}

#[test]
fn an_event_whose_client_has_stopped_waiting_leaves_the_memory() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    let rules = format!(
        r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition [ ev:call [ a ev:Webhook ; ev:url "{url}" ] ] ."#
    );
    let server =
        Server::start(&rules, &[&SMALL_MEMORY[..], &["--action-timeout", "PT0.1S"]].concat());
    for _ in 0..30 {
        let events = Json::from_iter((0..25).map(|_| json!({"text": "x".repeat(100_000)})));
        post(&server, "A?wait=true", events).expect(200, "");
    }
    assert!(server.metric("held_events{rule=\"A\"}") > 600);
    assert!(server.metric("limit_used{setting=\"max-memory\"}") < 48_000_000);
}

#[test]
#[cfg(target_os = "linux")]
fn one_event_that_goes_through_all_of_the_state_takes_little_memory() {
    let sequence = "ev:stages ( [ ev:await :A ] [ ev:await :B ] [ ev:await :B ] )";
    for (terms, limit) in [
        (format!("a ev:ComplexEvent ; ev:overlappingEvent true ; {sequence}"), None),
        (format!("a ev:ComplexEvent ; ev:overlappingEvent true ; {sequence}"), Some("100000")),
        (
            format!(
                "a ev:ComplexEvent ; ev:overlappingEvent true ; ev:timeFrom '?k' ; ev:lateness 100 ; {sequence}"
            ),
            None,
        ),
    ] {
        let rules = format!(
            ":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External . :R {terms} ."
        );
        let limit = limit.into_iter().flat_map(|limit| ["--max-instances", limit]);
        let flags =
            Vec::from_iter(["--rules", "rules.ttl"].into_iter().chain(SMALL_MEMORY).chain(limit));
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write(folder.path().join("rules.ttl"), [PREFIXES, &rules].concat()).unwrap();
        // The allocator would keep freed pages for a second, and those add up to more on a faster machine.
        let server =
            Server::start_in(folder, &flags, |command| command.env("MIMALLOC_PURGE_DELAY", "0"));
        for first in (0..1_200).step_by(10) {
            let event = |k| json!({"k": k, "text": format!("{k}{}", "x".repeat(100_000))});
            server.event("A", (first..first + 10).map(event).collect());
        }
        let before = server.peak_memory();
        server.event("B", keys([1_000_000]));
        assert_eq!(open(&server, "R"), 1_200, "{terms}");
        // The instances have 120 MB.
        let after = server.peak_memory();
        assert!(after < before + 48_000_000, "from {before} to {after} bytes for {terms}");
    }
}

const ADDRESSES: &str = r#":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?k :address ?v" .
    :Removed a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?k :address ?v" .
    :Pairs a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :Added ] [ ev:await :Removed ] ) ."#;

fn a_refused_write_changes_nothing(server: &Server) {
    server.update("INSERT DATA { :a :address 1 . :b :address 1 }");
    server.try_update("INSERT DATA { :c :address 1 ; :other 2 }").expect(503, "(max-instances)");
    assert_eq!((server.quads().len(), server.firings("Added").len()), (2, 2));
    server.update("DELETE DATA { :a :address 1 } ; INSERT DATA { :c :address 1 }");
    assert_eq!((server.firings("Pairs").len(), open(server, "Pairs")), (1, 2));
}

#[test]
fn a_write_that_would_pass_max_instances_changes_nothing() {
    a_refused_write_changes_nothing(&Server::start(ADDRESSES, &["--max-instances", "2"]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_write_that_would_pass_max_instances_never_reaches_the_upstream_store() {
    let store = Store::start(Kind::Oxigraph);
    a_refused_write_changes_nothing(&store.proxy_at(
        &store.url,
        ADDRESSES,
        &["--max-instances", "2"],
    ));
}

#[test]
fn max_window_counts_the_events_and_values_that_a_rule_keeps() {
    let count = r#"ev:select "SELECT (COUNT(*) AS ?n) {}""#;
    for (terms, is_refused) in [
        (format!("ev:range 'P1D' ; {count}"), true),
        (r#"ev:select "SELECT (ev:median(?k) AS ?n) {}""#.into(), true),
        ("ev:timeFrom '?k' ; ev:lateness 1".into(), true),
        (format!("ev:length 4 ; {count}"), false),
        (count.into(), false),
    ] {
        let rules = format!(
            ":A a ev:AtomicEvent ; ev:on ev:External . :R a ev:Stream ; ev:from :A ; {terms} ."
        );
        let server = Server::start(&rules, &["--max-window", "4"]);
        server.event("A", keys(0..4));
        let answer = post(&server, "A", keys([4]));
        if is_refused {
            answer.expect(503, "the rule R 5 events, and the limit is 4 (max-window)");
        } else {
            assert_eq!((answer.status, server.firings("R").len()), (202, 5), "{terms}");
        }
    }
}

#[test]
fn events_behind_a_slow_condition_count_towards_max_window() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", silent.local_addr().unwrap());
    let rules = format!(
        r#":A a ev:AtomicEvent ; ev:on ev:External .
           :Slow a ev:Stream ; ev:from :A ; ev:hasCondition [ ev:call [ a ev:Webhook ; ev:url "{url}" ] ; ev:onError true ] ."#
    );
    let server = Server::start(&rules, &["--max-window", "4"]);
    server.event("A", keys(0..4));
    post(&server, "A", keys([4])).expect(503, "max-window");
    drop(silent);
    server.wait_for(4, "firings?rule=Slow");
    assert_eq!(server.metric("limit_used{setting=\"max-window\"}"), 0);
}

#[test]
fn more_keys_wait_for_conditions_than_are_asked_at_once() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy "?k" ;
        ev:hasCondition [ ev:ask "ASK { FILTER NOT EXISTS { ?k :off true } }" ] ."#;
    let server = Server::start(rules, &[]);
    server.event("A", keys(0..1_500));
    eventually("all answers", || {
        (server.metric("firings_total{rule=\"A\"}") == 1_500).then_some(())
    });
}
