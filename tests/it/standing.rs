//! Random standing queries, against Oxigraph's results before and after each random update.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use oxigraph::model::{GraphName, Quad, Term};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use serde_json::json;

use crate::harness::{PREFIXES, Server, column};

type Row = BTreeMap<String, String>;

#[test]
fn a_standing_query_fires_the_difference_of_its_results() {
    let count: usize = (0..8)
        .map(|seed| compare(seed, &["", ":g", ":h"], |rules| Server::start(rules, &[])))
        .sum();
    assert!(count > 2_000, "the queries are too tame: {count}");
}

/// Writes to these graphs, and gives the number of firings.
pub fn compare(seed: u64, graphs: &[&str], start: impl FnOnce(&str) -> Server) -> usize {
    let mut random = Rng::with_seed(seed);
    let queries = Vec::from_iter((0..20).map(|_| random_query(&mut random)));
    let rules = queries.iter().enumerate().flat_map(|(number, query)| {
        ["Appear", "Disappear"].map(|on| {
            format!(":{on}{number} a ev:AtomicEvent ; ev:on ev:{on} ; ev:select \"{query}\" .\n")
        })
    });
    let server = start(&String::from_iter(rules));
    let oracle = Store::new().unwrap();
    let mut before = results(&oracle, &queries);
    let mut expected = BTreeSet::new();
    let mut updates = BTreeMap::new();
    for _ in 0..30 {
        let update = random_update(&mut random, graphs);
        let commit = server.update(&update);
        oracle.update(&[PREFIXES, &update].concat()).unwrap();
        let after = results(&oracle, &queries);
        for (number, (old, new)) in before.iter().zip(&after).enumerate() {
            expected.extend(
                (new - old).into_iter().map(|row| (commit, format!("Appear{number}"), row)),
            );
            expected.extend(
                (old - new).into_iter().map(|row| (commit, format!("Disappear{number}"), row)),
            );
        }
        before = after;
        updates.insert(commit, update);
    }
    let firings = server.list("firings?limit=1000");
    let got = BTreeSet::from_iter(firings.iter().map(|firing| {
        let data = &firing["data"];
        let text = |json: &serde_json::Value| json.as_str().unwrap().to_owned();
        let row = data["bindings"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, binding)| (name.clone(), text(&binding["value"])));
        (data["commit"].as_u64(), text(&data["rule"]), row.collect::<Row>())
    }));
    if let Some(wrong @ (commit, rule, _)) = got.symmetric_difference(&expected).next() {
        let query =
            &queries[rule.trim_start_matches(char::is_alphabetic).parse::<usize>().unwrap()];
        panic!(
            "seed {seed}: {wrong:?} fired: {}\n{query}\n{}",
            got.contains(wrong),
            updates[commit]
        );
    }
    assert_eq!(firings.len(), got.len(), "seed {seed}: a row fired twice");
    got.len()
}

/// A rule's patterns outside GRAPH read the merge of all graphs.
fn results(oracle: &Store, queries: &[String]) -> Vec<BTreeSet<Row>> {
    let merged = Store::new().unwrap();
    for quad in oracle.iter().map(Result::unwrap) {
        merged
            .extend([Quad { graph_name: GraphName::DefaultGraph, ..quad.clone() }, quad])
            .unwrap();
    }
    let text = |term: &Term| match term {
        Term::Literal(literal) => literal.value().to_owned(),
        iri => iri.to_string().replace(['<', '>'], ""),
    };
    let result = |query: &String| {
        let query = SparqlEvaluator::new().parse_query(&[PREFIXES, query].concat()).unwrap();
        let Ok(QueryResults::Solutions(rows)) = query.on_store(&merged).execute() else { panic!() };
        rows.map(|row| {
            row.unwrap().iter().map(|(name, term)| (name.as_str().into(), text(term))).collect()
        })
        .collect()
    };
    queries.iter().map(result).collect()
}

fn one<'a>(random: &mut Rng, texts: &[&'a str]) -> &'a str {
    random.choice(texts).unwrap()
}

fn random_pattern(random: &mut Rng, subjects: &[&str], objects: &[&str]) -> String {
    let triple = [
        one(random, subjects),
        one(random, &[":p", ":p", ":q", ":q", "?link"]),
        one(random, objects),
    ]
    .join(" ");
    match one(random, &["", "", "", "", "", ":g", "?graph"]) {
        "" => triple + " . ",
        graph => format!("GRAPH {graph} {{ {triple} }} "),
    }
}

fn random_existence(random: &mut Rng, depth: u8) -> String {
    let pattern = |random: &mut Rng| {
        random_pattern(random, &["?a", "?b", "?x", ":n0"], &["?a", "?b", "?x", "?y", ":n1"])
    };
    let mut inner = String::from_iter((0..random.u8(1..3)).map(|_| pattern(random)));
    match random.u8(..6) {
        0 if depth > 0 => inner += &format!("FILTER({})", random_existence(random, depth - 1)),
        1 => inner += "?x :size ?m FILTER(?m > 1)",
        _ => {}
    }
    format!("{} EXISTS {{ {inner} }}", one(random, &["NOT", "NOT", ""]))
}

fn random_query(random: &mut Rng) -> String {
    let mut body = random_pattern(random, &["?a"], &["?b"]);
    body.extend((0..random.u8(..3)).map(|_| {
        random_pattern(random, &["?a", "?b", "?c", ":n0"], &["?a", "?b", "?c", ":n1", "[]"])
    }));
    let existence = format!("FILTER({})", random_existence(random, 1));
    let either = format!("FILTER(?a = :n0 || {})", random_existence(random, 0));
    body += one(random, &["", "FILTER(?a != ?b)", &existence, &existence, &existence, &either]);
    let (columns, more, tail) = match random.u8(..16) {
        0 => ("?a ?n", "OPTIONAL { ?b :size ?n }", ""),
        1 => ("?a ?z", "{ ?b :p ?z } UNION { ?z :q ?a }", ""),
        2 => ("?a ?z", "?b :p+ ?z", ""),
        3 => ("?a (COUNT(DISTINCT ?b) AS ?n)", "", "GROUP BY ?a"),
        4 => ("?a", "MINUS { ?a :size 1 }", ""),
        5 => ("DISTINCT ?a", "", "ORDER BY DESC(?a) LIMIT 2"),
        6 => ("?a (?n + 1 AS ?more)", "?b :size ?n", ""),
        7 => ("?a ?n", "?a :size ?n . ?b :size ?k FILTER(?n < ?k)", ""),
        8 => ("?b ?part", "?a :size ?n BIND(IF(?n > 0, 'some', 1 / 0) AS ?part)", ""),
        _ => (one(random, &["*", "?a", "?b", "?a ?b"]), "", ""),
    };
    format!("SELECT {columns} {{ {body} {more} }} {tail}")
}

fn random_update(random: &mut Rng, graphs: &[&str]) -> String {
    let quads = |random: &mut Rng, count| {
        let nodes = [":n0", ":n1", ":n2", ":n3"];
        String::from_iter((0..count).map(|_| {
            let subject = one(random, &nodes);
            let predicate = one(random, &[":p", ":q", ":size"]);
            let object = one(random, if predicate == ":size" { &["0", "1", "2"] } else { &nodes });
            match one(random, graphs) {
                "" => format!("{subject} {predicate} {object} . "),
                graph => format!("GRAPH {graph} {{ {subject} {predicate} {object} }} "),
            }
        }))
    };
    let insert = format!("INSERT DATA {{ {} }}", quads(random, 4));
    match random.u8(..10) {
        0 => format!("DROP SILENT GRAPH :h ; {insert}"),
        1 | 2 => format!("DELETE WHERE {{ GRAPH ?g {{ :n{} ?p ?o }} }}", random.u8(..4)),
        3..7 => format!("DELETE DATA {{ {} }} ; {insert}", quads(random, 20)),
        _ => insert,
    }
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
fn only_a_query_that_is_run_again_has_the_row_limit_and_past_it_refuses_the_write() {
    let rerun = r#":Any a ev:AtomicEvent ; ev:on ev:Appear ; ev:select "SELECT * { ?item :stock ?n OPTIONAL { ?item :name ?name } }" ."#;
    let server = Server::start(&[SHORT, rerun].concat(), &["--max-trigger-rows", "2"]);
    server.get("/-/api/rules").expect(200, "has OPTIONAL, so it is run again");
    let three = "INSERT DATA { :a :stock 1 . :b :stock 1 . :c :stock 1 }";
    server.try_update(three).expect(400, "the rule Any failed").expect(400, "max-trigger-rows");
    assert_eq!(server.quads().len(), 0);
    server.reload(SHORT);
    server.update(three);
    assert_eq!(server.firings("Short").len(), 3);
}
