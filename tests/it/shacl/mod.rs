//! SHACL at commit, and the SHACL service.

pub mod differential;
mod random;

use http::Method;
use serde_json::json;

use crate::harness::{Answer, PREFIXES, Server, assert_has, column, eventually, seeds, send};
use differential::{Oracle, compare};

pub const SHACL_PREFIXES: &str = "PREFIX sh: <http://www.w3.org/ns/shacl#> \
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n";

const GUARD: &str =
    ":Guard a ev:AtomicEvent ; ev:on ev:Violation ; ev:refuse '{{ focus }}: {{ message }}' .";
const BOOK: &str = ":BookShape sh:targetClass :Book ;
    sh:property [ sh:path :title ; sh:minCount 1 ; sh:maxCount 1 ],
                [ sh:path :isbn ; sh:minCount 1 ; sh:severity sh:Warning ] .";

pub fn validate(server: &Server, parameters: &str, shapes: &str) -> Answer {
    server.post(
        &format!("/ds/shacl?{parameters}"),
        "text/turtle",
        [PREFIXES, SHACL_PREFIXES, shapes].concat(),
    )
}

fn start(rules: &[&str]) -> Server {
    Server::start(&[SHACL_PREFIXES, &rules.concat()].concat(), &[])
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn what_fires_is_the_difference_of_the_reports_of_pyshacl() {
    let server = Server::start("", &[]);
    compare(&server, || server.quads(), Oracle::PyShacl, true, seeds(0..12));
}

#[test]
fn what_fires_is_the_difference_of_whole_validations() {
    let server = Server::start("", &[]);
    compare(&server, || server.quads(), Oracle::Own, true, seeds(100..130));
}

#[test]
fn a_client_that_accepts_rdf_gets_the_report() {
    let server = start(&[GUARD, BOOK]);
    let update = |accept| {
        let update = format!("{PREFIXES} INSERT DATA {{ :b a :Book }}");
        send(
            server
                .with_body(Method::POST, "/ds", "application/sparql-update", update)
                .header("accept", accept),
        )
    };
    for accept in ["*/*", "text/*", "application/json", "text/plain", "text/turtle;q=0"] {
        let answer = update(accept).expect(422, "");
        assert_eq!(
            answer.body,
            "http://example.org/shop/b: <http://example.org/shop/title> must have at least 1 value\n"
        );
    }
    let answer = update("application/n-triples, */*;q=0.1").expect(422, "shacl#ValidationReport>");
    assert_eq!(answer.header("content-type"), "application/n-triples");
    assert_has(
        &answer.body,
        &["#focusNode> <http://example.org/shop/b>", "MinCountConstraintComponent", "\"false\""],
    );
    assert!(!answer.body.contains("isbn"));
    assert_eq!((server.quads().len(), server.firings("Guard").len()), (0, 0));

    server.update("INSERT DATA { :b a :Book ; :title 'Emma' }");
    assert_eq!(
        column(&server.firings("Guard"), "severity"),
        json!(["http://www.w3.org/ns/shacl#Warning"])
    );
}

#[test]
fn old_violations_block_nothing_and_backfill_lists_them() {
    let server = start(&[]);
    server
        .update("INSERT DATA { :old a :Book ; :isbn 1 . :fine a :Book ; :title 'Emma' ; :isbn 2 }");
    server.put_rules("urn:guard", GUARD).expect(201, "");
    server.update("INSERT DATA { :unchecked a :Book ; :isbn 3 }");
    // A graph that only has shapes changes what the rule checks.
    server.put_rules("urn:shapes", &[SHACL_PREFIXES, BOOK].concat()).expect(201, "");
    server.put_rules("urn:other", ":Other a ev:AtomicEvent ; ev:on ev:Insert .").expect(201, "");
    server.update("INSERT DATA { :old :isbn 4 ; :pages 300 }");
    server.try_update("INSERT DATA { :new a :Book ; :isbn 5 }").expect(422, "shop/new");
    server.post("/-/api/rules/Guard/backfill", "text/plain", "").expect(200, r#""count":2"#);
    assert_eq!(
        column(&server.firings("Guard"), "focus"),
        json!(["http://example.org/shop/old", "http://example.org/shop/unchecked"])
    );
}

#[test]
fn a_blank_shape_keeps_its_name_through_a_restart() {
    let mut server = start(&[
        BOOK,
        ":Broken a ev:AtomicEvent ; ev:on ev:Violation . :Mended a ev:AtomicEvent ; ev:on ev:Repair .",
    ]);
    server.update("INSERT DATA { :b a :Book ; :isbn 1 }");
    server.restart();
    server.update("INSERT DATA { :b :title 'Emma' }");
    let [broken, mended] = ["Broken", "Mended"].map(|rule| column(&server.firings(rule), "shape"));
    assert_eq!(broken.as_array().unwrap().len(), 1);
    assert_eq!(broken, mended);
}

/// A whole validation of the catalogue would give more results than `max-quads` allows.
#[test]
fn a_write_checks_only_the_value_that_it_adds() {
    let shapes = ":CatalogShape sh:targetNode :catalog ; sh:property [ sh:path :lists ; sh:class :Book ; sh:minCount 1 ] .";
    let server = Server::start("", &["--max-quads", "100"]);
    for page in 0..5 {
        let values = Vec::from_iter((0..90).map(|n| format!(":x{page}_{n}"))).join(", ");
        server.update(&format!("INSERT DATA {{ :catalog :lists {values} }}"));
    }
    validate(&server, "", shapes).expect(413, "max-quads");
    server.put_rules("urn:guard", &[SHACL_PREFIXES, GUARD, shapes].concat()).expect(201, "");
    server.update("INSERT DATA { :catalog :lists :b . :b a :Book }");
    server.try_update("INSERT DATA { :catalog :lists :c }").expect(422, "shop/c>");
}

#[test]
fn the_service_validates_the_graph_that_is_asked_for() {
    let server = start(&[]);
    server.update("INSERT DATA { :a a :Book GRAPH :g { :b a :Book . :a :title 'A' } GRAPH :h { :c a :Book } }");
    let shapes = ":S sh:targetClass :Book ; sh:property [ sh:path :title ; sh:minCount 1 ] .";
    for (parameters, expected) in [
        ("", "bc"),
        ("graph=default", "a"),
        ("default", "a"),
        ("graph=union", "bc"),
        ("graph=http://example.org/shop/g", "b"),
        ("graph=union&target=http://example.org/shop/c", "c"),
        ("graph=union&target=http://example.org/shop/a", ""),
    ] {
        let report = validate(&server, parameters, shapes).expect(200, "ValidationReport").body;
        let found = "abc".chars().filter(|name| report.contains(&format!("shop/{name}>")));
        assert_eq!(String::from_iter(found), expected, "{parameters}");
    }
    validate(&server, "graph=urn:nowhere", shapes).expect(404, "does not exist");
    validate(&server, "grahp=default", shapes).expect(400, "unknown parameter");
    validate(&server, "", ":S sh:targetNode :a ; sh:mincount 1 .")
        .expect(400, "did you mean sh:minCount?");
    server.get("/ds/shacl").expect(405, "POST");
}

#[test]
fn each_item_of_a_long_list_is_checked_within_the_time_of_a_write() {
    let shape = ":L sh:targetSubjectsOf :list ;
        sh:property [ sh:path ( :list [ sh:zeroOrMorePath rdf:rest ] rdf:first ) ; sh:class :Item ] .";
    let server =
        Server::start(&[SHACL_PREFIXES, GUARD, shape].concat(), &["--query-timeout", "20"]);
    let items = String::from_iter((0..3_000).map(|n| format!(":i{n} ")));
    let types = |skipped| {
        String::from_iter((0..3_000).filter(|n| *n != skipped).map(|n| format!(":i{n} a :Item . ")))
    };
    let post = |types| {
        server.post("/ds/data", "text/turtle", format!("{PREFIXES} :l :list ({items}) . {types}"))
    };
    post(types(2_900)).expect(422, "i2900");
    assert!(post(types(-1)).commit().is_some());
    server.try_update("DELETE WHERE { ?item a :Item }").expect(422, "must be");
}

#[test]
fn a_shape_that_would_let_everything_pass_is_refused_or_warned_of() {
    let server = start(&[GUARD, ":C a rdfs:Class ; sh:property [ sh:path :p ; sh:minCount 1 ] ."]);
    server.try_update("INSERT DATA { :a a :C }").expect(422, "at least 1");
    let put = |shape: &str| {
        server.put_rules("urn:shapes", &[SHACL_PREFIXES, ":S sh:targetClass :D ; ", shape].concat())
    };
    put("sh:nodeKind sh:IRI ; sh:severity sh:violation .").expect(422, "no severity sh:violation");
    put("sh:node :AdressShape .");
    eventually("the warning", || {
        server.log().contains("AdressShape> is not defined").then_some(())
    });
}

#[test]
fn a_literal_must_have_the_form_of_its_datatype() {
    let cases = [
        ("base64Binary", "YWJj ZA==", "abcde"),
        ("NCName", "a-b.c", "a:b"),
        ("token", "a b", " a"),
        ("dateTime", "2020-01-01T00:00:00.1234567890123456789012Z", "2020-01-01T00:00:00.Z"),
    ];
    let shapes =
        cases.map(|(name, ..)| format!("[] sh:targetObjectsOf :{name} ; sh:datatype xsd:{name} ."));
    let server = start(&[GUARD, &shapes.concat()]);
    for (name, valid, invalid) in cases {
        server.update(&format!("INSERT DATA {{ :a :{name} '{valid}'^^xsd:{name} }}"));
        server
            .try_update(&format!("INSERT DATA {{ :a :{name} '{invalid}'^^xsd:{name} }}"))
            .expect(422, name);
    }
}
