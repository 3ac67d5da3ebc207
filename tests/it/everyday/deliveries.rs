//! The order of deliveries, and what waits when they cannot be made.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use super::{EXTERNALS, keys};
use crate::harness::{Receiver, Server, column, eventually};

#[test]
fn updates_take_effect_in_the_order_in_which_they_become_due() {
    let update = |text: &str| format!("a ev:SparqlUpdate ; ev:update '{text}'");
    let rules = format!(
        ":Came a ev:AtomicEvent ; ev:on ev:Appear ; ev:select 'SELECT ?s {{ ?s :p 1 }}' ;
            ev:takeAction [ {} ], [ {} ; ev:delay 'P1D' ] .
         :Went a ev:AtomicEvent ; ev:on ev:Disappear ; ev:select 'SELECT ?s {{ ?s :p 1 }}' ; ev:takeAction [ {} ] .",
        update("INSERT { ?s :flag true } WHERE {}"),
        update("INSERT { ?s :old true } WHERE {}"),
        update("DELETE { ?s :flag true } WHERE {}"),
    );
    let server = Server::start(&rules, &[]);
    let all = String::from_iter((0..200).map(|n| format!(":s{n} :p 1 . ")));
    server.update(&format!("INSERT DATA {{ {all} }}"));
    for n in (1..200).rev().step_by(20) {
        server.update(&format!("DELETE DATA {{ :s{n} :p 1 }}"));
    }
    eventually("the updates that are due", || {
        (server.metric("pending_deliveries") == 200).then_some(())
    });
    let subjects =
        |predicate| server.rows(&format!("SELECT ?s {{ ?s {predicate} [] }} ORDER BY ?s"));
    assert_eq!((subjects(":flag"), subjects(":p").len()), (subjects(":p"), 190));
}

/// A receiver that is down until the flag is set, and the rules that send it each event of A.
fn receiver_and_rules(terms: &str) -> (Receiver, Arc<AtomicBool>, String) {
    let is_up = Arc::new(AtomicBool::new(false));
    let flag = is_up.clone();
    let receiver = Receiver::down().up(move |_, _| match flag.load(Ordering::SeqCst) {
        true => StatusCode::OK,
        false => StatusCode::SERVICE_UNAVAILABLE,
    });
    let rules = format!("{EXTERNALS} :A ev:takeAction [ {} {terms} ] .", receiver.action());
    (receiver, is_up, rules)
}

fn keys_received(receiver: &Receiver, skipped: usize) -> Json {
    column(
        &Vec::from_iter(receiver.received()[skipped..].iter().map(|request| request.verified())),
        "k",
    )
}

#[test]
fn later_deliveries_wait_behind_one_that_has_run_out_of_time() {
    let (receiver, is_up, rules) = receiver_and_rules("");
    let mut server = Server::start(&rules, &["--retry-for", "0.5"]);
    server.event("A", keys([1, 2]));
    let dead = server.wait_for(1, "deliveries?state=dead");
    server.restart();
    is_up.store(true, Ordering::SeqCst);
    let failed = receiver.received().len();
    server.event("A", keys([3]));
    sleep(Duration::from_millis(500));
    assert_eq!(
        (keys_received(&receiver, failed), &dead[0]["holdsLater"]),
        (json!([]), &json!(true))
    );
    let waiting = server.list("deliveries?state=pending");
    assert!(
        waiting.len() == 2
            && waiting.iter().all(|delivery| delivery["waitsBehind"] == dead[0]["id"])
    );
    server.api(Method::POST, "deliveries/dead/retry", json!(null)).expect(200, "");
    server.wait_for_deliveries();
    assert_eq!(keys_received(&receiver, failed), json!([1, 2, 3]));
}

#[test]
fn an_actions_own_retry_time_lets_later_deliveries_pass() {
    let (receiver, is_up, rules) = receiver_and_rules("; ev:retryFor 0.5");
    let server = Server::start(&rules, &[]);
    server.event("A", keys([1]));
    assert_eq!(server.wait_for(1, "deliveries?state=dead")[0]["holdsLater"], false);
    is_up.store(true, Ordering::SeqCst);
    let failed = receiver.received().len();
    server.event("A", keys([2]));
    server.wait_for_deliveries();
    assert_eq!(keys_received(&receiver, failed), json!([2]));
}

#[test]
fn mail_waits_for_its_server_beyond_any_retry_time() {
    let rules = format!("{EXTERNALS} :A ev:takeAction [ a ev:Mail ; ev:to 'a@example.org' ] .");
    let server = Server::start(&rules, &["--retry-for", "0.2"]);
    server.event("A", keys([1]));
    let attempts = || server.list("deliveries?state=pending")[0]["attempts"].as_u64().unwrap();
    eventually("attempts past the retry time", || (attempts() > 3).then_some(()));
    assert_eq!(server.metric("dead_letters"), 0);
}

#[test]
fn a_follower_that_keeps_reading_gets_all_firings_and_changes_of_a_large_write() {
    let rules = ":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :p ?k' .";
    let server = Server::start(rules, &["--keep-firings", "100", "--keep-changes", "1000"]);
    let firings = server.follow("/-/stream", None);
    let changes = server.follow("/-/changes", None);
    server.update(&format!(
        "INSERT DATA {{ {} }}",
        String::from_iter((0..3_000).map(|k| format!(":s :p {k} . ")))
    ));
    for (lines, start) in [(firings, "data: {"), (changes, "data: A ")] {
        let items = std::iter::repeat_with(|| lines.next()).filter(|line| line.starts_with(start));
        assert_eq!(std::collections::HashSet::<String>::from_iter(items.take(3_000)).len(), 3_000);
    }
    eventually("the history to shrink", || {
        server
            .update("DELETE WHERE { :t :p ?k } ; INSERT { :t :p ?k } WHERE { BIND(RAND() AS ?k) }");
        (server.firings("Added").len() <= 101).then_some(())
    });
}
