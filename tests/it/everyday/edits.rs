//! Rule files that come and go, rules that are edited, and rules that are switched off.

use std::time::Duration;
use std::{fs, thread};

use http::Method;
use serde_json::json;
use tempfile::TempDir;

use super::{EXTERNALS, fired, keys, rule_state};
use crate::harness::{PREFIXES, Server, assert_has, eventually};

fn pair(stages: &str) -> String {
    format!(
        "{EXTERNALS} :R a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :A ] {stages} ) ."
    )
}

fn reload_error(server: &Server) -> Option<String> {
    server.get("/-/api/rules").json()["reloadError"].as_str().map(str::to_owned)
}

#[test]
fn files_never_take_away_a_rule_that_holds_state() {
    let rules = [PREFIXES, &pair("[ ev:await :B ; ev:within 'P30D' ]")].concat();
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let file = folder.path().join("rules/shop.ttl");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::write(&file, &rules).unwrap();
    let mut server = Server::start_in(folder, &["--rules", "rules"], |command| command);
    server.event("A", keys(0..100));

    fs::write(&file, [PREFIXES, EXTERNALS].concat()).unwrap();
    let error = eventually("the refusal", || reload_error(&server));
    assert_has(&error, &["would take away R", "ev:isActive false", "/deactivate"]);
    server.event("B", keys(0..25));
    for (content, completed) in [(None, 25..50), (Some(""), 50..75)] {
        server.kill();
        _ = fs::remove_file(&file);
        if let Some(content) = content {
            fs::write(&file, content).unwrap();
        }
        server.restart();
        assert!(reload_error(&server).is_some());
        server.event("B", keys(completed));
    }
    fs::write(&file, &rules).unwrap();
    eventually("the files to load", || reload_error(&server).is_none().then_some(()));
    server.event("B", keys(75..99));
    assert_eq!(fired(&server, "R", "k"), json!(Vec::from_iter(0..99)));

    server.api(Method::POST, "rules/R/deactivate", json!(null)).expect(200, "");
    fs::write(&file, [PREFIXES, EXTERNALS].concat()).unwrap();
    eventually("the removal", || (server.get("/-/api/rules/R").status == 404).then_some(()));
}

#[test]
fn open_instances_finish_under_the_version_that_started_them() {
    let mut server = Server::start(&pair("[ ev:await :B ; ev:within 'P30D' ]"), &[]);
    server.event("A", keys([1, 2]));
    server.reload(&pair("[ ev:await :B ; ev:within 'P31D' ] [ ev:await :C ]"));
    // The first key has its one instance already.
    server.event("A", keys([1, 3, 4]));
    server.reload(&pair("[ ev:await :B ; ev:hasCondition '?k > 5' ]"));
    server.event("A", keys([5, 6]));
    for kills in [true, false] {
        assert_eq!(rule_state(&server, "R")["outdatedInstances"], 4);
        if !kills {
            server.terminate();
        }
        server.restart();
    }
    server.event("B", keys(1..=6));
    assert_eq!(fired(&server, "R", "k"), json!([1, 2, 6]));
    server.event("C", keys(1..=6));
    assert_eq!(fired(&server, "R", "k"), json!([1, 2, 6, 3, 4]));
    assert_eq!(rule_state(&server, "R")["openInstances"], 0);
}

#[test]
fn a_file_cannot_rename_a_rule_that_open_instances_await() {
    let overdue = |paid| {
        pair(&format!("[ ev:await [ ev:operator ev:Not ; ev:operands {paid} ] ; ev:within 'P1D' ]"))
    };
    let server = Server::start(&overdue(":B"), &[]);
    server.event("A", keys([1]));
    assert_has(
        &server.reload(&overdue(":Paid").replace(":B ", ":Paid ")),
        &["not reloaded", "would take away R"],
    );
    assert_eq!(rule_state(&server, "R")["openInstances"], 1);
}

#[test]
fn an_edited_stream_keeps_the_events_that_it_holds() {
    let stream = |terms: &str| format!("{EXTERNALS} :R a ev:Stream ; ev:from :A ; {terms} .");
    let mut server =
        Server::start(&stream("ev:range 'PT1H' ; ev:select 'SELECT (SUM(?k) AS ?x) {}'"), &[]);
    server.event("A", keys([1, 2, 3]));
    server
        .reload(&stream("ev:range 'PT2H' ; ev:select 'SELECT (MIN(?k) + 10 * COUNT(*) AS ?x) {}'"));
    server.restart();
    server.event("A", keys([4]));
    assert_eq!(fired(&server, "R", "x"), json!([1, 3, 6, 41]));
    server.reload(&stream(
        "ev:range 'PT2H' ; ev:slide 'PT1S' ; ev:select 'SELECT (SUM(?k) AS ?x) {}'",
    ));
    assert_eq!(server.wait_for(5, "firings?rule=R")[4]["data"]["fields"]["x"], 10);
}

#[test]
fn switching_off_an_awaited_rule_names_the_rules_that_it_affects() {
    let rules = pair("[ ev:await [ ev:operator ev:Not ; ev:operands :B ] ; ev:within 'P1D' ]");
    let server = Server::start(&format!("{rules} :Count a ev:Stream ; ev:from :R ."), &[]);
    let answer = server.api(Method::POST, "rules/B/deactivate", json!(null)).expect(200, "");
    assert_eq!(answer.json()["affects"], json!(["Count", "R"]));
    assert_eq!(rule_state(&server, "R")["awaitsInactive"], json!(["B"]));
    let warning = "B is switched off, so its events no longer reach Count, R";
    server.get("/-/api/rules").expect(200, warning);
    assert_has(&server.log(), &[warning]);
    server.api(Method::POST, "rules/B/activate", json!(null)).expect(200, "");
    assert_eq!(rule_state(&server, "R")["awaitsInactive"], json!([]));
}

#[test]
fn a_file_cannot_put_open_instances_on_another_kind_of_clock() {
    let rules = pair("[ ev:await :B ]");
    let server = Server::start(&rules, &[]);
    server.event("A", keys([1]));
    let log = server.reload(&format!("{rules} :R ev:timeFrom '?k' ."));
    assert_has(&log, &["not reloaded", "ev:timeFrom"]);
    server.event("B", keys([1]));
    assert_eq!(fired(&server, "R", "k"), json!([1]));
    eventually("the files to load", || reload_error(&server).is_none().then_some(()));
}

#[test]
fn a_longer_throttle_lets_nothing_through_that_was_throttled() {
    let throttled = |time| format!("{EXTERNALS} :A ev:throttle '{time}' .");
    let server = Server::start(&throttled("PT1H"), &[]);
    for (k, time) in [(1, "PT2H"), (2, "PT1S"), (3, "PT1H")] {
        server.event("A", keys([k]));
        server.reload(&throttled(time));
    }
    assert_eq!(fired(&server, "A", "k"), json!([1, 3]));
}

#[test]
fn a_start_waits_for_a_file_that_has_lost_its_end() {
    let action = ":A ev:takeAction [ a ev:Log ; ev:delay 'P1D' ] .";
    let whole = [PREFIXES, EXTERNALS, action].concat();
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let file = folder.path().join("shop.ttl");
    fs::write(&file, &whole).unwrap();
    let mut server = Server::start_in(folder, &["--rules", "shop.ttl"], |command| command);
    server.kill();
    fs::write(&file, [PREFIXES, EXTERNALS].concat()).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_secs(1));
            fs::write(&file, &whole).unwrap();
        });
        server.restart();
        server.event("A", keys([1]));
    });
    assert_eq!(server.metric("pending_deliveries"), 1);
}
