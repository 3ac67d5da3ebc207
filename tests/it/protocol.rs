//! The dataset as Fuseki's clients use it.

use std::io::Read;
use std::time::Duration;

use http::Method;
use oxrdfio::{RdfFormat, RdfParser};
use serde_json::json;

use crate::harness::{EVERY_QUAD, PREFIXES, Server, eventually, send};

const FORM: &str = "application/x-www-form-urlencoded";
/// Matches a hundred quads a million million times.
const ENDLESS: &str = "?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o . ?p ?q ?r";

fn with_a_hundred_quads(flags: &[&str]) -> Server {
    let server = Server::start("", flags);
    server.update(&format!(
        "INSERT DATA {{ {} }}",
        (0..100).map(|n| format!(":a :p {n} . ")).collect::<String>()
    ));
    server
}

#[test]
fn every_path_of_the_layout_answers() {
    let server = Server::start("", &["--dataset", "shop"]);
    for (path, commit) in ["/shop", "/shop/", "/shop/update", "/sparql"].into_iter().zip(1..) {
        let form =
            server.post(path, FORM, format!("update=INSERT+DATA+%7B<urn:a>+<urn:p>+{commit}%7D"));
        assert_eq!(form.expect(200, "Update succeeded").commit(), Some(commit));
    }
    for path in ["/shop", "/shop/sparql", "/shop/query", "/sparql"] {
        server.get(&format!("{path}?query=ASK%7B?s+?p+4%7D")).expect(200, "true");
        server.post(path, FORM, "query=ASK%7B?s+?p+5%7D").expect(200, "false");
    }
    for path in
        ["/shop", "/shop?default", "/shop/data", "/shop/data?graph=default", "/shop/get?default"]
    {
        server.get(path).expect(200, "<urn:a>");
    }
    server.get("/ds/query?query=ASK%7B%7D").expect(404, "the dataset is at /shop");
}

#[test]
fn every_rdf_format_goes_out_and_comes_back_without_a_change() {
    let server = Server::start(EVERY_QUAD, &[]);
    let literals = r#""01"^^xsd:int, 1, 01, +1.50, 1.0E0, "1"^^xsd:boolean, "2026-01-01T00:00:00+00:00"^^xsd:dateTime, "x"^^xsd:integer, "a\n<b>&\"é"@en"#;
    server.update(&format!("INSERT DATA {{ GRAPH :g {{ :a :p {literals} }} }}"));
    let written = format!("{PREFIXES} :g {{ :a :p {literals} }}");
    let written =
        RdfParser::from_format(RdfFormat::TriG).for_slice(&written).map(Result::unwrap).collect();
    assert_eq!(server.quads(), written);

    let graph =
        ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"];
    let graph = graph.map(|format| ("/ds/data?graph=http://example.org/shop/g", format));
    let dataset = ["application/trig", "application/n-quads", "application/ld+json"]
        .map(|format| ("/ds/data", format));
    for (path, format) in graph.into_iter().chain(dataset) {
        let document =
            send(server.request(Method::GET, path).header("accept", format)).expect(200, "");
        assert!(document.header("content-type").starts_with(format));
        let saved_on_windows = format!("\u{feff}{}\r\n", document.body);
        assert_eq!(
            send(server.with_body(Method::PUT, path, format, saved_on_windows))
                .expect(200, "")
                .commit(),
            None,
            "{format}"
        );
    }
    assert_eq!(server.firings("Added").len(), 9);
    let as_written = "SELECT (STR(?o) AS ?s) (DATATYPE(?o) = xsd:int AS ?int) { GRAPH :g { :a :p ?o FILTER(STR(?o) = '01') } } ORDER BY ?int";
    assert_eq!(server.rows(as_written), ["\"01\"\tfalse", "\"01\"\ttrue"]);
}

#[test]
fn results_come_in_the_format_that_is_asked_for() {
    let server = Server::start("", &[]);
    for (accept, media_type, part) in [
        ("*/*", "application/sparql-results+json", r#""value":"a,b""#),
        (
            "application/sparql-results+xml",
            "application/sparql-results+xml",
            "<literal>a,b</literal>",
        ),
        ("text/csv, */*;q=0.1", "text/csv; charset=utf-8", "x\r\n\"a,b\"\r\n"),
        ("text/tab-separated-values", "text/tab-separated-values; charset=utf-8", "?x\n\"a,b\"\n"),
    ] {
        assert_eq!(
            server
                .query("SELECT ('a,b' AS ?x) {}", accept)
                .expect(200, part)
                .header("content-type"),
            media_type
        );
    }
    server.get("/ds?query=ASK%7B%7D&output=xml").expect(200, "<boolean>true</boolean>");
    server.query("CONSTRUCT { :a :p 1 } {}", "application/rdf+xml").expect(200, "<rdf:RDF");
    server.query("ASK {}", "image/png").expect(406, "text/csv");
}

#[test]
fn graph_store_writes_answer_as_fuseki_and_fire_their_net_change() {
    let server = Server::start(EVERY_QUAD, &[]);
    let write = |method, turtle: &str| {
        send(server.with_body(
            method,
            "/ds/data?graph=urn:g",
            "text/turtle",
            [PREFIXES, turtle].concat(),
        ))
    };
    for (method, turtle, status, added, removed) in [
        (Method::PUT, ":a :p 1, 2 .", 201, 2, 0),
        (Method::PUT, ":a :p 2, 3 .", 200, 1, 1),
        (Method::POST, ":a :p 3, [] .", 200, 1, 0),
        (Method::PUT, ":a :p 2, 3, [] .", 200, 1, 1),
        (Method::DELETE, "", 204, 0, 3),
    ] {
        let commit = write(method, turtle).expect(status, "").commit();
        assert_eq!(
            ["Added", "Removed"].map(|rule| server.fired_quads(rule, commit).len()),
            [added, removed],
            "{turtle}"
        );
    }
    write(Method::DELETE, "").expect(404, "<urn:g> does not exist");
    let counts = server
        .post("/ds", "application/trig", "<urn:a> <urn:p> 1 . <urn:g> { <urn:a> <urn:p> 1, 2 }")
        .json();
    assert_eq!(counts, json!({"count": 3, "tripleCount": 1, "quadCount": 2}));
}

#[test]
fn a_result_streams_and_a_late_timeout_breaks_the_connection() {
    let server = with_a_hundred_quads(&["--query-timeout", "2"]);
    let query = server.with_body(
        Method::POST,
        "/ds",
        "application/sparql-query",
        format!("SELECT * {{ {ENDLESS} }}"),
    );
    let mut response = query.send().unwrap();
    response.read_exact(&mut vec![0; 200_000]).unwrap();
    assert_eq!(server.update("INSERT DATA { :b :p 1 }"), Some(2), "a reader held up a write");
    assert!(
        std::io::copy(&mut response, &mut std::io::sink()).is_err(),
        "a cut result passed for a whole one"
    );

    assert_eq!(server.rows("SELECT * { :a ?p ?x . :a ?q ?y }").len(), 10_000);
}

#[test]
fn a_timeout_is_an_error_and_never_a_wrong_answer() {
    let server = with_a_hundred_quads(&["--query-timeout", "0.3"]);
    let never = format!("{ENDLESS} FILTER(?c + ?f + ?i + ?l + ?o + ?r < 0)");
    server
        .query(&format!("SELECT (COUNT(*) AS ?n) {{ {ENDLESS} }}"), "*/*")
        .expect(503, "timed out after 0.3 s");
    server
        .query(&format!("ASK {{ FILTER NOT EXISTS {{ {never} }} }}"), "*/*")
        .expect(503, "timed out");
    server
        .post("/ds?timeout=0.1", "application/sparql-query", format!("ASK {{ {never} }}"))
        .expect(503, "after 0.1 s");
    server.try_update(&format!("CLEAR ALL ; INSERT DATA {{ :b :p 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20 }} ; INSERT {{ :c :p 1 }} WHERE {{ {never} }}")).expect(503, "timed out");
    assert_eq!(server.quads().len(), 100);
}

#[test]
fn concurrent_increments_lose_nothing_and_each_fires_in_order() {
    let server = Server::start(
        r#":Bumped a ev:AtomicEvent ; ev:on ev:Update ; ev:match ":counter :n ?n" ."#,
        &[],
    );
    server.update("INSERT DATA { :counter :n 0 }");
    let increment = "DELETE { :counter :n ?n } INSERT { :counter :n ?m } WHERE { :counter :n ?n BIND(?n + 1 AS ?m) }";
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| (0..25).for_each(|_| assert!(server.update(increment).is_some())));
        }
    });
    let fields: Vec<_> =
        server.firings("Bumped").iter().map(|firing| firing["data"]["fields"].clone()).collect();
    assert_eq!(fields, (1..=400).map(|n| json!({"n": n, "old": n - 1})).collect::<Vec<_>>());
}

#[test]
fn a_query_with_hundreds_of_patterns_is_answered() {
    let server = Server::start("", &[]);
    let each = |text: &str| (0..400).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    server.update(&format!("INSERT DATA {{ {} :b :p0 0 }}", each(":a :p# # . ")));
    assert_eq!(server.rows(&format!("SELECT ?o399 {{ {} }}", each("?s :p# ?o# . "))), ["399"]);
    let optional =
        format!("SELECT ?o0 ?o7 {{ ?s :p0 [] {} }} ORDER BY ?s", each("OPTIONAL { ?s :p# ?o# } "));
    assert_eq!(server.rows(&optional), ["0\t7", "0\t"]);
}

#[test]
fn forms_that_the_evaluator_gets_wrong_are_answered_as_the_standard_says() {
    let server = Server::start("", &[]);
    server.update(
        "INSERT DATA { GRAPH <urn:g> { <urn:a> :p 1, 02 } GRAPH <urn:h> { <urn:a> :p 3 } }",
    );
    server.update("INSERT DATA { GRAPH <urn:h> { :a :r :b, :c ; :to :z . :b :r :z . :c :r :z } }");
    for (query, rows) in [
        (
            "?g ?o { GRAPH ?g { SELECT ?o { ?s :p ?o } ORDER BY ?o LIMIT 1 } } ORDER BY ?g",
            &["<urn:g>\t1", "<urn:h>\t3"][..],
        ),
        ("?g { GRAPH ?g { GRAPH <urn:h> { ?s :p 3 } } } ORDER BY ?g", &["<urn:g>", "<urn:h>"]),
        ("?c { <urn:new> (:q|:p*) ?c }", &["<urn:new>"]),
        ("?g { GRAPH ?g { :a :r+ :z } }", &["<urn:h>"]),
        ("?g { GRAPH ?h { ?a :to ?z } GRAPH ?g { ?a :r+ ?z } }", &["<urn:h>"]),
        ("?g { GRAPH ?g { ?s :p 3 OPTIONAL { ?s :p ?g } } }", &[]),
        ("?g { GRAPH ?g {} FILTER EXISTS { GRAPH ?g { SELECT ?s { ?s :p 3 } } } }", &["<urn:h>"]),
        ("?x { GRAPH <urn:missing> { VALUES ?x { 1 } } }", &[]),
        ("?c { GRAPH <urn:g> { <urn:new> :p* ?c } }", &["<urn:new>"]),
        (
            "(GROUP_CONCAT(DISTINCT ?s) AS ?all) (GROUP_CONCAT(?o) AS ?n) { GRAPH <urn:g> { ?s :p ?o } }",
            &["\"urn:a\"\t\"1 02\""],
        ),
    ] {
        assert_eq!(server.rows(&format!("SELECT {query}")), rows, "{query}");
    }
    for _ in 0..2 {
        server.update(
            "INSERT { ?b :q ?o } WHERE { GRAPH <urn:g> { ?s :p ?o } BIND(BNODE('x') AS ?b) }",
        );
    }
    assert_eq!(server.rows("SELECT (COUNT(DISTINCT ?b) AS ?n) { ?b :q [] }"), ["4"]);
}

#[test]
fn an_expression_that_picks_a_term_gives_it_as_written() {
    let server = Server::start("", &[]);
    let latest = r#""2026-01-01T10:00:00.120+01:00"^^<http://www.w3.org/2001/XMLSchema#dateTime>"#;
    server.update(&format!("INSERT DATA {{ :a :n 9.50, 010, 1.0E0 ; :t {latest}, '2026-01-01T11:00:00+05:00'^^xsd:dateTime . :b :one 2.50 }}"));
    for (query, row) in [
        ("(MIN(?n) AS ?least) (MAX(DISTINCT ?n) AS ?most) { :a :n ?n }", "1.0E0\t010"),
        ("(MAX(?n) + 1 AS ?next) { :a :n ?n } HAVING (MIN(?n) = 1)", "11"),
        ("(SAMPLE(?n) AS ?any) { ?s ?p [] OPTIONAL { ?s :one ?n } }", "2.50"),
        ("(MAX(?n) AS ?none) { :nobody :n ?n }", ""),
        (
            "(COALESCE(?x, ?n) AS ?c) (IF(?n > 1, ?n, 0) AS ?i) (1.50 AS ?k) { :b :one ?n }",
            "2.50\t2.50\t1.50",
        ),
    ] {
        assert_eq!(server.rows(&format!("SELECT {query}")), [row], "{query}");
    }
    server.update("DELETE { ?s :t ?t } WHERE { ?s :t ?t MINUS { SELECT ?s (MAX(?x) AS ?t) { ?s :t ?x } GROUP BY ?s } }");
    assert_eq!(server.rows("SELECT ?t { :a :t ?t }"), [latest]);
}

#[test]
fn work_ends_when_its_client_leaves_or_the_server_stops() {
    let mut server = with_a_hundred_quads(&[
        "--query-timeout",
        "P1D",
        "--max-queries",
        "1",
        "--shutdown-timeout",
        "0.1",
    ]);
    let abandon = |media_type, text: String| {
        let request = server.with_body(Method::POST, "/ds", media_type, text);
        assert!(request.timeout(Duration::from_millis(500)).send().unwrap_err().is_timeout());
    };
    let count = format!("SELECT (COUNT(*) AS ?count) {{ {ENDLESS} }}");
    abandon("application/sparql-query", count.clone());
    eventually("the query's place", || (server.query("ASK {}", "*/*").status == 200).then_some(()));
    abandon(
        "application/sparql-update",
        format!("INSERT {{ <urn:a> <urn:p> ?count }} WHERE {{ {count} }}"),
    );
    assert_eq!(server.terminate(), Some(0));
    server.restart();
    assert_eq!(server.quads().len(), 100);
}

#[test]
fn an_uploaded_file_may_say_by_its_name_that_it_is_json_ld() {
    let head = "Content-Disposition: form-data; name=\"f\"; filename=\"a.jsonld\"";
    let body = format!("--b\r\n{head}\r\n\r\n{{\"urn:p\": 1}}\r\n--b--\r\n");
    let answer = Server::start("", &[]).post("/ds", "multipart/form-data; boundary=b", body);
    assert_eq!(answer.expect(200, "").json()["count"], 1);
}
