//! What the API says of a rule is so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use super::{EXTERNALS, keys, rule_state};
use crate::harness::{Daemon, JetStream, Receiver, Server, eventually};

fn pair(second_stage: &str) -> String {
    format!(
        r#":Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ {second_stage} ] ) ."#
    )
}

fn explanations(server: &Server, rule: &str) -> Json {
    let state = rule_state(server, rule);
    state["samples"]
        .as_array()
        .unwrap()
        .iter()
        .map(|sample| sample["explanation"].clone())
        .collect()
}

#[test]
fn a_key_of_another_type_is_named_as_the_cause() {
    let server = Server::start(&[EXTERNALS, &pair("ev:await :B")].concat(), &[]);
    server.event("A", json!([{"k": 7}, {"k": 1, "other": "8"}]));
    server.event("B", json!([{"k": "7"}, {"k": 8}]));
    let mistyped = r#"its key has another type than that of an open instance: ?k is "7" in the event and 7 in the instance"#;
    assert_eq!(
        explanations(&server, "Pair"),
        json!([mistyped, "no stage was waiting for the event"])
    );
}

#[test]
fn an_expression_that_fails_says_why() {
    let others = r#":Checked a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition "?gone > 1" .
        :Dear a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :price ?price FILTER(?price > 5)" .
        :Halves a ev:Stream ; ev:from [ ev:event :B ; ev:where "?k / 0 > 1" ] ."#;
    let stage = r#"ev:await [ ev:event :B ; ev:where "?paid >= ?due" ]"#;
    let server = Server::start(&[EXTERNALS, &pair(stage), others].concat(), &[]);
    server.event("A", json!({"k": 1, "due": "ten"}));
    server.event("B", json!({"k": 1, "paid": 10}));
    server.event("Checked", json!({}));
    server.update("INSERT DATA { :a :price 'six' }");
    for (rule, cause) in [
        ("Pair", r#"it cannot compare ?paid = 10 and ?due = "ten""#),
        ("Halves", "/ does not take ?k = 1 and 0"),
        ("Checked", "?gone has no value"),
        ("Dear", r#"it cannot compare ?price = "six" and 5"#),
    ] {
        assert_eq!(
            explanations(&server, rule),
            json!([format!("an expression raised an error: {cause}")])
        );
    }
}

#[test]
fn a_deadline_that_passed_while_the_server_was_down_has_its_own_time() {
    let mut server = Server::start(&[EXTERNALS, &pair("ev:await :B ; ev:within 2")].concat(), &[]);
    server.event("A", keys([1]));
    let deadline = server.list("instances")[0]["deadline"].clone();
    server.kill();
    std::thread::sleep(Duration::from_millis(2_100));
    server.restart();
    let sample = eventually("the miss", || rule_state(&server, "Pair")["samples"].get(0).cloned());
    assert_eq!((&sample["reason"], &sample["time"]), (&json!("deadline"), &deadline));
}

#[test]
fn counts_outlast_restarts_and_a_rule_that_comes_back() {
    let mut server = Server::start("", &[]);
    let rules = r#":Big a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition "?k > 1" ; ev:takeAction [ a ev:Log ] ."#;
    server.put_rules("urn:big", rules).expect(201, "");
    for round in 1..=3 {
        server.event("Big", keys(1..4));
        server.wait_for_deliveries();
        // A write that follows them puts the outcomes on disk.
        server.update(&format!("INSERT DATA {{ :a :p {round} }}"));
        if round == 2 {
            server.terminate();
        }
        server.restart();
        let state = rule_state(&server, "Big");
        let counts =
            json!([state["firings"], state["delivered"], state["misses"]["conditionFalse"]]);
        assert_eq!(counts, json!([2 * round, 2 * round, round]));
    }
    server.put_rules("urn:big", "").expect(200, "");
    server.put_rules("urn:big", rules);
    assert_eq!(rule_state(&server, "Big")["firings"], 6);
}

#[test]
fn an_error_lasts_as_long_as_its_cause() {
    let is_broken = Arc::new(AtomicBool::new(true));
    let flag = is_broken.clone();
    let status = move |_: &_, _: &_| {
        if flag.load(Ordering::Relaxed) { StatusCode::BAD_REQUEST } else { StatusCode::OK }
    };
    let receiver = Receiver::down().up(status);
    let action = receiver.action();
    let rules = format!(
        "{EXTERNALS} :A ev:takeAction [ {action} ] . :B ev:hasCondition [ ev:call [ {action} ] ] ."
    );
    let mut server = Server::start(&rules, &[]);
    server.event("A", keys(0..3));
    server.event("B", keys([1]));
    server.wait_for(3, "deliveries?state=dead");
    eventually("the error", || rule_state(&server, "B")["lastError"].as_object().map(drop));
    server.terminate();
    server.restart();
    let state = rule_state(&server, "A");
    assert_eq!(state["deadLetters"], 3);
    assert!(state["lastDeliveryError"]["error"].as_str().unwrap().contains("400"), "{state}");

    is_broken.store(false, Ordering::Relaxed);
    server.api(Method::POST, "deliveries/dead/retry", Json::Null).expect(200, "3");
    server.event("B", keys([2]));
    server.wait_for(1, "firings?rule=B");
    server.wait_for_deliveries();
    let state = rule_state(&server, "A");
    assert_eq!(json!([state["deadLetters"], state["lastDeliveryError"]]), json!([0, null]));
    assert_eq!(rule_state(&server, "B")["lastError"], Json::Null);
}

#[test]
fn a_backfill_is_counted_with_its_conditions() {
    let receiver = Receiver::accepting();
    let rule = |name: &str, terms: &str| {
        format!(
            r#":{name} a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :price ?price" ; {terms} ."#
        )
    };
    let rules = [
        rule("Plain", ""),
        rule("Dear", r#"ev:hasCondition "?price > 1""#),
        rule("Sold", r#"ev:hasCondition [ ev:ask "ASK { ?item :sold true }" ]"#),
        rule("Asked", &format!("ev:hasCondition [ ev:call [ {} ] ]", receiver.action())),
        rule("Rare", "ev:throttle 60"),
    ];
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :price 1 . :b :price 2 . :c :price 3 ; :sold true }");
    server.reload(&rules.concat());
    for (name, count, exact) in [
        ("Plain", 3, true),
        ("Dear", 2, true),
        ("Sold", 1, true),
        ("Asked", 3, false),
        ("Rare", 3, false),
    ] {
        let answer = server
            .api(Method::POST, &format!("rules/{name}/backfill?dry-run=true"), Json::Null)
            .json();
        assert_eq!(
            answer,
            json!({"count": 3, "dryRun": true, "firings": {"count": count, "exact": exact}})
        );
    }
    assert_eq!((server.list("firings").len(), receiver.received().len()), (0, 0));
}

#[test]
fn the_timeline_of_a_standing_query_has_only_the_quads_of_its_key() {
    let rules = r#":Card a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?book" ;
          ev:select "SELECT ?book ?label { ?book :about ?topic . ?topic :label ?label }" .
        :Path a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?book" ;
          ev:select "SELECT ?book ?label { ?book :about/:label ?label }" .
        :Tree a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?book" ;
          ev:select "SELECT ?book ?top { ?book a :Book ; (:about|:under)+ ?top }" .
        :Named a ev:AtomicEvent ; ev:on ev:Appear ;
          ev:select "SELECT ?book { ?book :about ?topic . ?topic :label [] }" ."#;
    let server = Server::start(rules, &[]);
    server.update("INSERT DATA { <urn:a> a :Book ; :about <urn:s> . <urn:b> a :Book ; :about <urn:t> . <urn:c> :about <urn:s> .
        <urn:s> :label 'same' ; :under <urn:u> . <urn:t> :label 'same' ; :under <urn:u> }");
    for rule in ["Card", "Path", "Tree", "Named"] {
        let id = server.list(&format!("firings?rule={rule}&about=urn:a"))[0]["id"].clone();
        let timeline = server.get(&format!("/-/api/firings/{}", id.as_str().unwrap())).json();
        let quads = timeline["change"]["inserted"].as_array().unwrap();
        let mut subjects =
            Vec::from_iter(quads.iter().map(|quad| quad["subj"]["value"].as_str().unwrap()));
        subjects.sort();
        subjects.dedup();
        assert_eq!(subjects, ["urn:a", "urn:s"], "{rule}");
    }
}

#[test]
fn refused_writes_are_listed_with_their_reports() {
    let rules = r#"PREFIX sh: <http://www.w3.org/ns/shacl#>
        :Priced sh:targetSubjectsOf :price ; sh:property [ sh:path :price ; sh:minInclusive 0 ] .
        :Valid a ev:AtomicEvent ; ev:on ev:Violation ; ev:refuse "{{ focus }} is invalid" ."#;
    let mut server = Server::start(rules, &[]);
    server.try_update("INSERT DATA { <urn:a> :price -1 }").expect(422, "");
    server.try_update("INSERT DATA { <urn:b> :price -2, -3 }").expect(422, "");
    server.terminate();
    server.restart();
    let [newest, oldest] = server.list("refusals").try_into().unwrap();
    assert_eq!(
        json!([newest["rules"], newest["message"], newest["violationCount"]]),
        json!([["Valid"], "urn:b is invalid", 2])
    );
    assert_eq!(oldest["violations"][0]["value"]["value"], "-1");
}

#[test]
fn earlier_versions_are_listed_while_they_have_instances() {
    let server = Server::start(&[EXTERNALS, &pair("ev:await :B")].concat(), &[]);
    server.event("A", keys(0..2));
    server.reload(&[EXTERNALS, &pair("ev:await :C")].concat());
    server.event("A", keys([2]));
    let [version] = server.list("rules/Pair/versions").try_into().unwrap();
    assert_eq!(
        json!([version["instances"], version["outline"]["stages"][1]["set"]["event"]]),
        json!([2, "B"])
    );
    let replaced =
        Json::from_iter(server.list("instances").iter().map(|open| open["replaced"].clone()));
    assert_eq!(replaced, json!([version["replaced"], version["replaced"], null]));
    server.event("B", keys(0..2));
    assert_eq!(server.list("rules/Pair/versions"), Vec::<Json>::new());
}

#[test]
#[ignore = "needs nats-server"]
fn an_answer_in_one_partition_ends_the_error_of_all() {
    const KEYS: usize = 12;
    let receiver = Receiver::down().up(|_, earlier| match earlier.len() {
        0..KEYS => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    });
    let rules = format!(
        r#"{EXTERNALS} :Asked a ev:Stream ; ev:from :A ; ev:partitionBy "?k" ; ev:hasCondition [ ev:call [ {} ] ] ."#,
        receiver.action()
    );
    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "4"];
    let front = Server::start(&rules, &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("A", keys(0..KEYS as u64));
    eventually("the misses", || {
        (rule_state(&front, "Asked")["misses"]["conditionFailed"] == KEYS).then_some(())
    });
    assert!(rule_state(&front, "Asked")["lastError"].is_object());
    front.event("A", keys([1]));
    front.wait_for(1, "firings?rule=Asked");
    assert_eq!(rule_state(&front, "Asked")["lastError"], Json::Null);
}
