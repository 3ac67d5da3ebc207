//! Named graphs that always equal a CONSTRUCT.

use std::collections::BTreeSet;

use fastrand::Rng;
use http::Method;

use crate::harness::random::{Oracle, Row, random_query, random_update};
use crate::harness::{PREFIXES, Server, seeds, send};
use crate::standing::rows_in;

pub const UNDER: &str = r#":Ancestors a ev:View ; ev:into :ancestors ; ev:construct "CONSTRUCT { ?a :under ?b } WHERE { ?a :broader+ ?b }" ."#;

fn pairs(server: &Server, graph: &str) -> BTreeSet<Row> {
    let query = format!("SELECT ?s ?o {{ GRAPH {graph} {{ ?s ?p ?o }} }}");
    rows_in(&server.query(&query, "application/sparql-results+json").json()["results"]["bindings"])
}

#[test]
fn a_view_equals_its_query_after_each_write() {
    let run =
        |seed| compare(seed, Server::start("", &[]), |server, update| _ = server.update(update));
    let rows: usize = seeds(0..2).map(run).sum();
    assert!(rows > 30 * seeds(0..2).count(), "the views are too tame: {rows}");
}

/// The views are loaded on some data, edited, and killed. Returns how many rows were compared.
pub fn compare(seed: u64, mut server: Server, mut write: impl FnMut(&Server, &str)) -> usize {
    let mut random = Rng::with_seed(seed);
    let mut oracle = Oracle::default();
    let mut patterns = Vec::new();
    let mut sizes = 0;
    for round in 0..20 {
        let update = random_update(&mut random, &[":g", ":h"]);
        write(&server, &update);
        oracle.update(&update);
        if [3, 9].contains(&round) {
            let columns = "VALUES (?a ?b ?c ?n ?x ?total1 ?total2) { (UNDEF UNDEF UNDEF UNDEF UNDEF UNDEF UNDEF) }";
            let ends =
                "BIND(COALESCE(?a, :none) AS ?s) BIND(COALESCE(?total1, ?total2, ?n, ?b) AS ?o)";
            patterns = Vec::from_iter(
                (0..6).map(|_| format!("{{ {} }} {columns} {ends}", random_query(&mut random))),
            );
            let views = patterns.iter().enumerate().map(|(n, pattern)| {
                let query = format!("CONSTRUCT {{ ?s :has ?o }} FROM :g FROM :h FROM NAMED :g FROM NAMED :h {{ {pattern} }}");
                format!(":V{n} a ev:View ; ev:into :v{n} ; ev:construct \"{query}\" . ")
            });
            let answer = server.put_rules("urn:views", &String::from_iter(views));
            assert!(answer.status < 300, "seed {seed}: {}", answer.body);
        } else if round == 14 {
            server.restart();
        }
        for (n, pattern) in patterns.iter().enumerate() {
            let expected = oracle.result(&format!(
                "SELECT ?s ?o {{ {pattern} FILTER(BOUND(?o) && !isLiteral(?s)) }}"
            ));
            // Some stores keep a boolean as a number.
            let is_plain = |row: &Row| !row["o"].contains("boolean");
            if expected.iter().all(is_plain) {
                assert_eq!(
                    pairs(&server, &format!(":v{n}")),
                    expected,
                    "seed {seed}, round {round}:\n{pattern}\n{update}"
                );
                sizes += expected.len();
            }
        }
    }
    sizes
}

#[test]
fn triggers_and_other_views_see_a_view_in_the_commit_that_changes_it() {
    let rules = format!(
        r#"{UNDER} :Counts a ev:View ; ev:into :counts ; ev:construct
            "CONSTRUCT {{ ?b :count ?n }} WHERE {{ SELECT ?b (COUNT(*) AS ?n) {{ ?a :under ?b }} GROUP BY ?b }}" .
        :Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":top :count ?n" ."#
    );
    let server = Server::start(&rules, &[]);
    let commit = server.update("INSERT DATA { :a :broader :b . :b :broader :top }");
    let firing = &server.firings("Counted")[0]["data"];
    assert_eq!((firing["commit"].as_u64(), firing["fields"]["n"].as_u64()), (commit, Some(2)));
}

#[test]
fn only_its_query_writes_to_a_view() {
    let server = Server::start(UNDER, &[]);
    server.update("INSERT DATA { GRAPH :g { :a :broader :b } }");
    for update in [
        "INSERT DATA { GRAPH :ancestors { :x :under :y } }",
        "DELETE WHERE { GRAPH :ancestors { :no ?p ?o } }",
        "INSERT { GRAPH ?g { :x :under :y } } WHERE { BIND(:ancestors AS ?g) }",
        "WITH :ancestors DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }",
        "INSERT DATA { :b :broader :c } ; DROP GRAPH :ancestors",
        "CLEAR SILENT GRAPH :ancestors",
        "MOVE :ancestors TO :g",
        "COPY :g TO :ancestors",
    ] {
        server.try_update(update).expect(403, "is a view");
    }
    send(server.with_body(
        Method::PUT,
        "/ds/data?graph=http://example.org/shop/ancestors",
        "text/turtle",
        "",
    ))
    .expect(403, "is a view");
    let quads = server.quads();
    assert_eq!(quads.len(), 2);
    let dump =
        send(server.request(Method::GET, "/ds").header("accept", "application/n-quads")).body;
    assert_eq!(
        send(server.with_body(Method::PUT, "/ds", "application/n-quads", dump))
            .expect(200, "")
            .commit(),
        None
    );
    assert_eq!(server.update("DROP ALL ; INSERT DATA { GRAPH :g { :a :broader :b } }"), None);
    assert_eq!(server.update("DELETE WHERE { GRAPH ?g { ?s :under ?o } }"), None);
    assert_eq!(server.quads(), quads);
    server.update("DROP ALL");
    assert_eq!(server.quads().len(), 0);
}

#[test]
fn a_view_that_could_destroy_data_or_never_settle_is_refused() {
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :broader :b GRAPH :ancestors { :mine :under :b } }");
    let view = |name: &str, query: &str| {
        format!(":{name} a ev:View ; ev:into :{name} ; ev:construct '{query}' . ")
    };
    let copy =
        |from: &str, to: &str| format!("CONSTRUCT {{ ?s :{to} ?o }} WHERE {{ ?s :{from} ?o }}");
    for (rules, cause) in [
        (UNDER.to_owned(), "holds data that the view Ancestors does not give"),
        (view("A", &copy("p", "q")) + &view("B", &copy("q", "p")), "cycle: A reads B reads A"),
        (
            view("A", &copy("p", "q")) + &view("B", &copy("r", "s")).replace("into :B", "into :A"),
            "the view A fills",
        ),
        (view("A", "CONSTRUCT { ?s :p [] } WHERE { ?s :q ?o }"), "blank node"),
        (view("A", "CONSTRUCT { ?s :p ?t } WHERE { ?s :q ?o BIND(NOW() AS ?t) }"), "NOW()"),
        (view("A", "SELECT * {}"), "a CONSTRUCT"),
        (view("A", &copy("p", "q")) + ":S a ev:Stream ; ev:from :A .", "is a view"),
    ] {
        server.put_rules("urn:views", &rules).expect(422, cause);
    }
    server.update("DELETE DATA { GRAPH :ancestors { :mine :under :b } } ; INSERT DATA { GRAPH :ancestors { :a :under :b } }");
    server.put_rules("urn:views", UNDER).expect(201, "");
}

#[test]
fn a_view_can_be_edited_after_a_kill() {
    let mut server = Server::start(UNDER, &[]);
    server.update("INSERT DATA { :a :broader :b }");
    server.restart();
    server.reload(&UNDER.replace("?a :under ?b", "?b :over ?a"));
    assert_eq!(server.rows("SELECT ?s { GRAPH :ancestors { ?s :over :a } }").len(), 1);
    assert_eq!(pairs(&server, ":ancestors").len(), 1);
}

#[test]
fn a_view_that_was_switched_off_catches_up() {
    let server = Server::start(UNDER, &[]);
    server.update("INSERT DATA { :a :broader :b }");
    server.post("/-/api/rules/Ancestors/deactivate", "text/plain", "").expect(200, "");
    server
        .update("DELETE DATA { :a :broader :b } ; INSERT DATA { :c :broader :d . :d :broader :e }");
    assert_eq!(pairs(&server, ":ancestors").len(), 1);
    server.post("/-/api/rules/Ancestors/activate", "text/plain", "").expect(200, "");
    let closure = server
        .query(&[PREFIXES, "SELECT ?s ?o { ?s :broader+ ?o }"].concat(), "application/json")
        .json();
    assert_eq!(pairs(&server, ":ancestors"), rows_in(&closure["results"]["bindings"]));
}
