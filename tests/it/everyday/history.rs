//! A query of the history says when it has seen only a part.

use serde_json::json;

use super::EXTERNALS;
use crate::harness::Server;

#[test]
fn the_answer_names_what_is_past_max_history_or_no_longer_kept() {
    let rules = format!(
        "{EXTERNALS} :R a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."
    );
    let partial = |server: &Server| {
        server
            .get("/-/history/sparql?query=ASK{}")
            .expect(200, "")
            .header("triplewire-partial")
            .to_owned()
    };
    let server = Server::start(&rules, &["--max-history", "2"]);
    for (rule, key, expected) in
        [("A", 1, ""), ("A", 2, ""), ("C", 0, "firings"), ("A", 3, "firings, instances")]
    {
        server.event(rule, json!({"k": key}));
        assert_eq!(partial(&server), expected, "after {rule} {key}");
    }

    let server = Server::start(&rules, &["--keep-firings", "1"]);
    server.event("C", json!([{}, {}]));
    assert_eq!(partial(&server), "firings");
}
