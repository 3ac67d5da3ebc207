//! Rules that watch the result of a query.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::random::{Oracle, Row, random_query, random_update};
use crate::harness::{Server, column, seeds, send, term_in};

pub fn row_in(bindings: &Json) -> Row {
    let bindings = bindings.as_object().unwrap().iter();
    bindings.map(|(name, term)| (name.clone(), term_in(term).to_string())).collect()
}

pub fn rows_in(list: &Json) -> BTreeSet<Row> {
    let rows = BTreeSet::from_iter(list.as_array().unwrap().iter().map(row_in));
    assert_eq!(rows.len(), list.as_array().unwrap().len(), "a row is there twice: {list}");
    rows
}

#[test]
fn a_standing_query_fires_the_difference_of_its_results() {
    for seed in seeds(0..4) {
        let count = compare(seed, &["", ":g", ":h"], |rules| Server::start(rules, &[]));
        assert!(count > 100, "the queries are too tame: {count}");
    }
}

/// Writes to these graphs, with kills in between, and gives the number of rows that have fired.
pub fn compare(seed: u64, graphs: &[&str], start: impl FnOnce(&str) -> Server) -> usize {
    let mut random = Rng::with_seed(seed);
    // A rule may read only variables that it could bind.
    let bound = "VALUES (?a ?b ?c ?n) { (UNDEF UNDEF UNDEF UNDEF) }";
    let queries = Vec::from_iter(
        (0..16).map(|_| format!("SELECT * {{ {{ {} }} {bound} }}", random_query(&mut random))),
    );
    let rules = queries.iter().enumerate().flat_map(|(number, query)| {
        [("Appear", ""), ("Disappear", ""), ("Change", "; ev:partitionBy '?a'")].map(|(on, key)| {
            format!(
                ":{on}{number} a ev:AtomicEvent ; ev:on ev:{on} {key} ; ev:select \"{query}\" .\n"
            )
        })
    });
    let mut server = start(&String::from_iter(rules));
    let mut oracle = Oracle::default();
    let mut before = Vec::from_iter(queries.iter().map(|query| oracle.result(query)));
    let mut expected = BTreeMap::<_, BTreeSet<Row>>::new();
    let mut updates = BTreeMap::new();
    for round in 0..24 {
        match round {
            // In front of a store, summaries count from here on.
            8 => _ = server.api(Method::POST, "reconcile", json!(null)).expect(200, ""),
            16 => server.restart(),
            _ => {}
        }
        let update = random_update(&mut random, graphs);
        let commit = server.update(&update);
        oracle.update(&update);
        for (number, (query, old)) in queries.iter().zip(&mut before).enumerate() {
            let new = oracle.result(query);
            let [added, removed] = [&new - old, &*old - &new];
            let keys = BTreeSet::from_iter(added.iter().chain(&removed).map(|row| row.get("a")));
            let of_keys = new.iter().filter(|row| keys.contains(&row.get("a"))).cloned().collect();
            let lists = [
                ("Appear", &added),
                ("Disappear", &removed),
                ("added", &added),
                ("removed", &removed),
                ("rows", &of_keys),
            ];
            for (name, rows) in lists.into_iter().filter(|(_, rows)| !rows.is_empty()) {
                expected.insert((commit, number, name), rows.clone());
            }
            *old = new;
        }
        updates.insert(commit, update);
    }
    let mut got = BTreeMap::<_, BTreeSet<Row>>::new();
    let mut keys = BTreeSet::new();
    for firing in server.list("firings?limit=1000") {
        let data = &firing["data"];
        let rule = data["rule"].as_str().unwrap();
        let (on, number) = rule.split_at(rule.find(|sign: char| sign.is_ascii_digit()).unwrap());
        let (commit, number) = (data["commit"].as_u64(), number.parse::<usize>().unwrap());
        assert!(
            keys.insert((commit, rule.to_owned(), row_in(&data["bindings"]))),
            "seed {seed}: twice: {data}"
        );
        let lists = match on {
            "Change" => {
                ["added", "removed", "rows"].map(|name| (name, rows_in(&data[name]))).into()
            }
            _ => vec![(
                if on == "Appear" { "Appear" } else { "Disappear" },
                [row_in(&data["bindings"])].into(),
            )],
        };
        for (name, rows) in lists.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            got.entry((commit, number, name)).or_default().extend(rows);
        }
    }
    for place @ (commit, number, _) in expected.keys().chain(got.keys()) {
        let (query, update) = (&queries[*number], &updates[commit]);
        assert_eq!(
            got.get(place),
            expected.get(place),
            "seed {seed}, {place:?}:\n{query}\n{update}"
        );
    }
    got.values().map(BTreeSet::len).sum()
}

const SHORT: &str = r#":Short a ev:AtomicEvent ; ev:on ev:Appear ; ev:select "SELECT ?item { ?item :stock ?n FILTER(?n < 5) }" ."#;

#[test]
fn a_standing_query_survives_a_restart_and_can_be_backfilled() {
    let mut server = Server::start("", &[]);
    server.update("INSERT DATA { :old :stock 1 . :pen :stock 9 }");
    server.reload(SHORT);
    server.restart();
    server.update("INSERT DATA { :old :stock 2 . :pen :stock 3 }");
    assert_eq!(column(&server.firings("Short"), "item"), json!(["http://example.org/shop/pen"]));
    server.post("/-/api/rules/Short/backfill", "text/plain", "").expect(200, r#""count":2"#);
    assert_eq!(server.firings("Short").len(), 3);
}

#[test]
fn the_size_of_a_result_is_no_limit() {
    let rule = r#":Any a ev:AtomicEvent ; ev:on ev:Appear ; ev:select "SELECT * { ?item :stock ?n OPTIONAL { ?item :name ?name } }" ."#;
    let server = Server::start(rule, &["--max-trigger-rows", "2"]);
    server.update("INSERT DATA { :a :stock 1 . :b :stock 1 . :c :stock 1 }");
    server.update("INSERT DATA { :d :stock 1 }");
    assert_eq!(server.firings("Any").len(), 4);
}

#[test]
fn aggregates_have_the_values_that_a_query_gives() {
    let query = "SELECT (SUM(?n) AS ?sum) (AVG(?n) AS ?mean) (MIN(?n) AS ?least) (MAX(?n) AS ?most) (COUNT(DISTINCT *) AS ?count) (COUNT(?n * 2) AS ?numbers) (IRI('part') AS ?iri) { ?s :n ?n }";
    let query = format!("BASE <http://example.org/> {query}");
    let server = Server::start(
        &format!(":R a ev:AtomicEvent ; ev:on ev:Appear ; ev:select \"{query}\" ."),
        &[],
    );
    let values = ["1", "2", "2.5", "99999999999999999999999", "0.5e0", "'INF'^^xsd:double", "'x'"];
    let inserts = values.map(|value| format!("INSERT DATA {{ :s :n {value} }}"));
    let deletes = values.map(|value| format!("DELETE DATA {{ :s :n {value} }}"));
    for update in inserts.iter().chain(deletes.iter().rev()) {
        server.update(update);
        let result = server.query(&query, "application/json").json();
        let fired = server.firings("R").pop().unwrap();
        assert_eq!(fired["data"]["bindings"], result["results"]["bindings"][0], "{update}");
        let numbers =
            server.query("SELECT * { ?s :n ?n FILTER isNumeric(?n) }", "application/json").json();
        let numbers = numbers["results"]["bindings"].as_array().unwrap().len();
        assert_eq!(fired["data"]["bindings"]["numbers"]["value"], numbers.to_string(), "{update}");
    }
}

const CARD: &str = r#":Card a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?book" ;
    ev:select "SELECT ?book ?title ?topic { ?book :title ?title OPTIONAL { ?book :about/:label ?topic } } ORDER BY DESC(?topic)" ."#;

fn topics(firing: &Json) -> Json {
    let list = |name: &str| {
        Json::from_iter(
            firing["data"][name]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["topic"]["value"].clone()),
        )
    };
    json!([list("added"), list("removed"), list("rows")])
}

#[test]
fn a_reload_with_new_blank_nodes_changes_no_rows_and_a_backfill_fires_every_key() {
    let server = Server::start(CARD, &[]);
    let put = |topics: &str| {
        let text = format!(
            "{} :a :title 'A' ; :about {topics} . :b :title 'B' .",
            crate::harness::PREFIXES
        );
        assert!(
            send(server.with_body(Method::PUT, "/ds/data?default", "text/turtle", text))
                .commit()
                .is_some()
        );
    };
    put("[ :label 'x' ]");
    put("[ :label 'x' ]");
    assert_eq!(server.firings("Card").len(), 2);
    put("[ :label 'x' ], [ :label 'y' ]");
    assert_eq!(topics(&server.firings("Card")[2]), json!([["y"], [], ["y", "x"]]));
    server.post("/-/api/rules/Card/backfill", "text/plain", "").expect(200, r#""count":2"#);
    server.update("DELETE DATA { :b :title 'B' }");
    assert_eq!(topics(&server.firings("Card")[5]), json!([[], [null], []]));
}

#[test]
fn gathered_changes_of_a_key_fire_their_sum() {
    let server = Server::start(&format!("{CARD} :Card ev:gather 'PT2S' ."), &[]);
    server.update("INSERT DATA { :a :title 'A' ; :about :t . :t :label 'x' }");
    server.update("DELETE DATA { :t :label 'x' } ; INSERT DATA { :t :label 'y' }");
    assert_eq!(topics(&server.wait_for(1, "firings?rule=Card")[0]), json!([["y"], [], ["y"]]));
}
