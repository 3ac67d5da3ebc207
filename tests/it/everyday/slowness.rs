//! Slow writes, slow queries and stores that are away.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, sleep};
use std::time::Duration;

use http::StatusCode;
use serde_json::json;

use super::{EXTERNALS, fired, keys, rule_state};
use crate::harness::{Kind, Receiver, Server, Store, column, eventually};

const OVERDUE: &str = ":Paid a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '[] :paid ?k' .
    :Overdue a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages (
        [ ev:await :A ] [ ev:await [ ev:operator ev:Not ; ev:operands :B, :Paid ] ; ev:within 3 ] ) .";

/// A pattern that cannot be counted within any timeout.
fn endless() -> String {
    let values = String::from_iter((0..100).map(|n| format!("{n} ")));
    let tables = String::from_iter(
        ["a", "b", "c", "d", "e"].map(|name| format!("VALUES ?{name} {{ {values} }} ")),
    );
    format!("{tables} FILTER(?a + ?b + ?c + ?d + ?e + RAND() < 0)")
}

fn punctual_payments_count_behind_a_slow_update(server: &Server) {
    server.event("A", keys([1, 2, 3]));
    sleep(Duration::from_millis(10));
    thread::scope(|scope| {
        let slow = scope.spawn(|| {
            server.try_update(&format!("INSERT {{ :x :paid ?a }} WHERE {{ {} }}", endless()))
        });
        sleep(Duration::from_millis(700));
        scope.spawn(|| server.event("B", keys([1])));
        scope.spawn(|| server.update("INSERT DATA { :order :paid 2 }"));
        for path in ["/-/api/status", "/-/metrics", "/-/api/rules"] {
            server.get(path).expect(200, "");
        }
        assert_eq!(rule_state(server, "A")["firings"], 3);
        sleep(Duration::from_secs(2));
        assert!(!slow.is_finished(), "the status has waited for the update");
        // This one is really late, and must not let the deadlines pass ahead of the write.
        sleep(Duration::from_millis(500));
        server.event("B", keys([3]));
        slow.join().unwrap().expect(503, "query-timeout");
    });
    assert_eq!(fired(server, "Overdue", "k"), json!([3]));
}

#[test]
fn an_event_counts_from_its_arrival_and_the_status_does_not_wait() {
    let server = Server::start(&[EXTERNALS, OVERDUE].concat(), &["--query-timeout", "7"]);
    punctual_payments_count_behind_a_slow_update(&server);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_event_counts_from_its_arrival_in_front_of_a_store() {
    let store = Store::shared(Kind::Oxigraph);
    let server =
        store.proxy_at(&store.url, &[EXTERNALS, OVERDUE].concat(), &["--query-timeout", "7"]);
    punctual_payments_count_behind_a_slow_update(&server);
}

#[test]
fn a_write_whose_trigger_times_out_is_refused_whole() {
    let rules = [EXTERNALS, OVERDUE, &format!(":Paid ev:ask 'ASK {{ {} }}' .", endless())].concat();
    let server = Server::start(&rules, &["--trigger-timeout", "0.2"]);
    let refusal = server
        .try_update("INSERT DATA { :order :paid 1 ; :note 2 }")
        .expect(503, "(trigger-timeout)");
    assert!(refusal.body.contains("the rule Paid"), "{}", refusal.body);
    assert_eq!((server.quads().len(), server.metric("dead_letters")), (0, 0));
    assert!(
        rule_state(&server, "Paid")["lastError"]["error"].as_str().unwrap().contains("timed out")
    );
}

#[test]
fn a_condition_without_an_answer_is_asked_again_and_its_key_waits() {
    let is_up = Arc::new(AtomicBool::new(false));
    let flag = is_up.clone();
    let service = Receiver::down().up(move |request, _| match flag.load(Ordering::SeqCst) {
        true if request.path.ends_with("/7") => StatusCode::NOT_FOUND,
        true => StatusCode::OK,
        false => StatusCode::BAD_GATEWAY,
    });
    let call = format!("[ ev:call [ a ev:Webhook ; ev:url '{}/{{{{ k }}}}' ] ]", service.url);
    let mut server = Server::start(&format!("{EXTERNALS} :A ev:hasCondition {call} ."), &[]);
    server.event("A", keys(0..20));
    service.wait_for(3);
    server.restart();
    eventually("the error", || rule_state(&server, "A")["lastError"]["error"].as_str().map(drop));
    assert_eq!(rule_state(&server, "A")["heldEvents"], 20);
    is_up.store(true, Ordering::SeqCst);
    let firings = server.wait_for(19, "firings?rule=A");
    assert_eq!(column(&firings, "k"), json!(Vec::from_iter((0..20).filter(|k| *k != 7))));
}

#[test]
fn an_edit_frees_a_key_whose_condition_can_never_be_answered() {
    let rules = |condition: &str| format!("{EXTERNALS} :A ev:hasCondition [ {condition} ] .");
    let server =
        Server::start(&rules(&format!("ev:ask 'ASK {{ {} }}' ; ev:timeout 0.1", endless())), &[]);
    server.event("A", keys([1, 2, 3]));
    eventually("the error", || rule_state(&server, "A")["lastError"]["error"].as_str().map(drop));
    server.reload(&rules("ev:ask 'ASK { FILTER(?k > 1) }'"));
    assert_eq!(column(&server.wait_for(2, "firings?rule=A"), "k"), json!([2, 3]));
}

#[test]
fn a_rule_that_awaits_an_unanswered_one_neither_misses_it_nor_judges_its_absence() {
    let service = Receiver::down();
    let rules = format!(
        "{EXTERNALS} :B ev:hasCondition [ ev:call [ a ev:Webhook ; ev:url '{}' ] ] .
        :Done a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :A ] [ ev:await :B ; ev:within 3 ] ) .
        :Overdue a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages (
          [ ev:await :A ] [ ev:await [ ev:operator ev:Not ; ev:operands :B ] ; ev:within 3 ] ) .",
        service.url
    );
    let mut server = Server::start(&rules, &[]);
    server.event("A", keys(0..20));
    server.event("B", keys(1..20));
    sleep(Duration::from_secs(4));
    server.restart();
    server.event("B", keys([0]));
    let _service = service.up(|_, _| StatusCode::OK);
    server.wait_for(20, "firings?rule=B");
    assert_eq!(fired(&server, "Done", "k"), json!(Vec::from_iter(1..20)));
    assert_eq!(fired(&server, "Overdue", "k"), json!([0]));
}

#[test]
fn an_update_that_a_trigger_refuses_is_not_overtaken() {
    let update = |verb| {
        format!("ev:takeAction [ a ev:SparqlUpdate ; ev:update '{verb} DATA {{ :a :flag 1 }}' ]")
    };
    let rules = format!("{EXTERNALS} :A {} . :B {} .", update("INSERT"), update("DELETE"));
    let wide =
        ":Wide a ev:AtomicEvent ; ev:on ev:Insert ; ev:select 'SELECT ?n { VALUES ?n { 1 2 } }' .";
    let server = Server::start(&[&rules, wide].concat(), &["--max-trigger-rows", "1"]);
    server.event("A", keys([1]));
    server.event("B", keys([1]));
    eventually("the refusal", || server.list("deliveries")[0]["error"].as_str().map(drop));
    server.reload(&rules);
    server.wait_for_deliveries();
    assert_eq!((server.metric("commits_total"), server.quads().len()), (2, 0));
}
