//! A firing, from the quads that changed to each attempt at its deliveries.

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use crate::harness::{EVERY_QUAD, Receiver, SECRET, Server, assert_has, column, eventually};

const STAGES: &str = r#"
    :Moved a ev:AtomicEvent ; ev:on ev:Update ; ev:match "?user :city ?city" .
    :Rekeyed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?user :hash []" .
    :Both a ev:ComplexEvent ; ev:partitionBy "?user" ;
      ev:stages ( [ ev:await :Moved ; ev:takeAction [ a ev:Log ] ] [ ev:await :Rekeyed ] ) ."#;

fn path_of(firing: &Json) -> String {
    format!("/-/api/firings/{}", firing["id"].as_str().unwrap())
}

/// Each quad as its sign and the last parts of its terms.
fn quads(change: &Json) -> Vec<String> {
    let sides = [('-', "deleted"), ('+', "inserted")].into_iter();
    let quads = sides
        .flat_map(|(sign, side)| change[side].as_array().unwrap().iter().map(move |it| (sign, it)));
    let term =
        |it: &Json| it["value"].as_str().unwrap_or("[]").rsplit('/').next().unwrap().to_owned();
    quads
        .map(|(sign, it)| {
            format!("{sign} {}", ["subj", "pred", "obj"].map(|at| term(&it[at])).join(" "))
        })
        .collect()
}

/// What happened to each delivery, once all are in these states.
fn logs(server: &Server, firing: &Json, states: &[&str]) -> Vec<Vec<String>> {
    let trails = eventually("deliveries", || {
        let page = server.get(&(path_of(firing) + "/deliveries")).expect(200, "").json();
        let items = page["items"].as_array().unwrap().clone();
        items.iter().map(|it| &it["state"]).eq(states).then_some(items)
    });
    let line = |it: &Json| it["answer"].as_str().or(it["what"].as_str()).unwrap().to_owned();
    trails.iter().map(|it| it["log"].as_array().unwrap().iter().map(line).collect()).collect()
}

#[test]
fn each_stage_shows_its_own_quads_and_no_hidden_term() {
    let server = Server::start(STAGES, &[]);
    server.update("INSERT DATA { :ann :city :Bonn . :bob :city :Ulm }");
    server.update(
        "DELETE WHERE { ?s :city ?o } ; INSERT DATA { :ann :city :Jena . :bob :city :Kiel }",
    );
    server.update("INSERT DATA { :ann :hash 'private' ; :age 3 . :eve :hash 'other' }");
    let answer = server.get(&path_of(&server.firings("Both")[0])).expect(200, "");
    assert!(!answer.body.contains("private"));
    let causes = answer.json()["causes"].take();
    assert_eq!([&causes[0]["stage"], &causes[1]["stage"], &causes[0]["change"]["size"]], [1, 2, 4]);
    assert_eq!(quads(&causes[0]["change"]), ["- ann city Bonn", "+ ann city Jena"]);
    assert_eq!(quads(&causes[1]["change"]), ["+ ann hash []"]);
    assert_eq!(server.get(&path_of(&causes[0])).json()["change"], causes[0]["change"]);
    assert_eq!(logs(&server, &causes[0], &["done"]), [["queued", "the line was logged"]]);
    server.get("/-/api/firings/other-1").expect(404, "no id of this data directory");
}

#[test]
fn a_standing_query_shows_the_quads_of_its_row() {
    let rule = r#":Unpaid a ev:AtomicEvent ; ev:on ev:Appear ;
        ev:select "SELECT ?order { ?order a :Order FILTER NOT EXISTS { ?order :paid true } }" ."#;
    let server = Server::start(rule, &[]);
    server.update("INSERT DATA { :a a :Order ; :paid true . :b a :Order ; :paid true }");
    server.update("DELETE WHERE { ?s :paid ?o } ; INSERT DATA { :a :note 1 . :b :note 1 }");
    server.api(Method::POST, "rules/Unpaid/backfill", Json::Null).expect(200, "");
    let firings = server.firings("Unpaid");
    let order = firings[0]["data"]["fields"]["order"].as_str().unwrap().rsplit('/').next().unwrap();
    let change = |at: usize| server.get(&path_of(&firings[at])).json()["change"].take();
    assert_eq!(quads(&change(0)), [format!("- {order} paid true")]);
    assert_eq!(change(2), json!({"commit": 3, "state": "backfill"}));
}

#[test]
fn every_attempt_and_its_answer_outlast_a_crash() {
    let receiver = Receiver::down().up(|_, earlier| match earlier.len() {
        0 => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
        1 => (StatusCode::UNPROCESSABLE_ENTITY, "no"),
        _ => (StatusCode::ACCEPTED, SECRET),
    });
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ {} ; ev:then [ a ev:Log ; ev:delay 'P1D' ] ] .",
        receiver.action()
    );
    let mut server = Server::start(&rules, &[]);
    server.event("A", json!({}));
    let firing = server.firings("A").remove(0);
    let dead = server.wait_for(1, "deliveries?state=dead").remove(0);
    assert_eq!(dead["firing"], firing["id"]);
    let rule = server.get("/-/api/rules/A").json();
    assert_has(rule["lastDeliveryError"]["error"].as_str().unwrap(), &["422"]);
    server
        .api(Method::POST, &format!("deliveries/{}/retry", dead["id"]), Json::Null)
        .expect(204, "");
    logs(&server, &firing, &["done", "pending"]);
    let status = server.get("/-/api/status").json();
    assert_eq!(
        ["firings", "delivered", "failed", "pending", "dead"].map(|it| &status[it]),
        [1, 1, 2, 1, 0]
    );
    server.api(Method::DELETE, "deliveries/2", Json::Null).expect(204, "");

    server.restart();
    let logs = logs(&server, &firing, &["done", "discarded"]);
    let [queued, busy, refused, retried, taken] = &logs[0][..] else { panic!("{logs:?}") };
    assert_eq!([queued, retried], ["queued", "retried"]);
    assert_eq!(busy, "the receiver answered 503 Service Unavailable: \"busy\"");
    assert!(
        refused.contains("422") && taken.contains("202") && !taken.contains(SECRET),
        "{logs:?}"
    );
    assert_eq!(logs[1], ["queued", "discarded"]);
}

#[test]
fn only_the_rows_of_a_split_delivery_count_as_delivered() {
    let rules = ":A a ev:AtomicEvent ; ev:on ev:External ;
      ev:takeAction [ a ev:Log ; ev:forEach 'SELECT ?n { VALUES ?n { 1 2 } }' ] .";
    let server = Server::start(rules, &[]);
    server.event("A", json!({}));
    let logs = logs(&server, &server.firings("A")[0], &["split", "done", "done"]);
    assert_eq!(logs[0], ["queued", "split"]);
    assert_eq!(server.get("/-/api/status").json()["delivered"], 2);
}

#[test]
fn what_is_no_longer_kept_is_said_to_be() {
    let rules = ":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:takeAction [ a ev:Log ] .";
    let server = Server::start(rules, &["--keep-attempts", "3", "--keep-changes", "1"]);
    for n in 0..2 {
        server.update(&format!("INSERT DATA {{ :a :n {n} }}"));
        server.wait_for_deliveries();
    }
    let firings = server.firings("Added");
    let is_whole =
        |at: usize| server.get(&(path_of(&firings[at]) + "/deliveries")).json()["isWhole"].take();
    assert_eq!([is_whole(0), is_whole(1)], [false, true]);
    assert_eq!(server.get(&path_of(&firings[1])).json()["change"]["state"], "forgotten");
}

#[test]
fn firings_come_newest_first_and_by_commit() {
    let server = Server::start(EVERY_QUAD, &[]);
    (1..=3).for_each(|n| _ = server.update(&format!("INSERT DATA {{ :a :n {n} }}")));
    server.update("DELETE DATA { :a :n 1 } ; INSERT DATA { :a :n 4 }");
    let objects = |query: &str| column(&server.list(&format!("firings?limit=2&{query}")), "obj");
    assert_eq!(objects("order=newest"), json!([4, 1, 3, 2, 1]));
    assert_eq!(objects("order=newest&rule=Added"), json!([4, 3, 2, 1]));
    assert_eq!(objects("commit=4"), json!([1, 4]));
    assert_eq!(objects("commit=2&order=newest"), json!([2]));
    server.get("/-/api/firings?commit=last").expect(400, "a commit's number");
}

#[test]
fn an_edited_rule_does_not_blame_another_quad() {
    let rule = |pattern| format!(":T a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '{pattern}' .");
    let server = Server::start(&rule("?x :p ?n"), &[]);
    server.update("INSERT DATA { :a :p 1 . :z :other 99 }");
    let shown = || quads(&server.get(&path_of(&server.firings("T")[0])).json()["change"]);
    assert_eq!(shown(), ["+ a p 1"]);
    server.reload(&rule("?y :other ?m"));
    assert!(shown().is_empty());
}
