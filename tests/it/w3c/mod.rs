//! The W3C test suites of SPARQL 1.1, SPARQL 1.2, RDF 1.2 and SHACL, over HTTP.

mod document;
mod exchange;
pub mod manifest;
mod query;
mod shacl;
mod update;

use std::collections::BTreeMap;

use http::Method;

use crate::harness::{EVERY_QUAD, Server, isomorphic, send, shared};
use manifest::Node;

type Verdict = Result<(), String>;

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn update() {
    run("sparql11/manifest-sparql11-update.ttl", 157, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn query() {
    run("sparql11/manifest-sparql11-query.ttl", 328, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn result_formats() {
    run("sparql11/manifest-sparql11-results.ttl", 10, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn protocol() {
    run("sparql11/protocol/manifest.ttl", 34, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn graph_store_protocol() {
    run("sparql11/graph-store-protocol/manifest.ttl", 13, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn sparql_1_2() {
    let known = [
        "codepoint-escapes/codepoint-esc-03-bad",
        "codepoint-escapes/surrogate-esc-01-bad",
        "codepoint-escapes/surrogate-esc-05-bad",
        "expression/not-not",
    ];
    run("sparql12/manifest.ttl", 269, &known);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn rdf_1_2_lines() {
    run("rdf12/rdf-n-triples/manifest.ttl", 70, &["syntax/ntriples-langdir-bad-4"]);
    run("rdf12/rdf-n-quads/manifest.ttl", 68, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn rdf_1_2_turtle() {
    run(
        "rdf12/rdf-turtle/manifest.ttl",
        103,
        &["syntax/turtle12-surrogate-pair-bad-01", "syntax/turtle12-surrogate-pair-bad-02"],
    );
    run("rdf12/rdf-trig/manifest.ttl", 60, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn rdf_1_2_xml() {
    run("rdf12/rdf-xml/manifest.ttl", 31, &["eval/rdf12-xml-tt-01"]);
}

/// `known` are the tests that fail. `docs/testing.md` gives the reason for each.
fn run(manifest: &str, tests: usize, known: &[&str]) {
    let server = Server::start(EVERY_QUAD, &[]);
    let (mut count, mut failures) = (0, BTreeMap::new());
    manifest::visit(&shared(&format!("w3c/{manifest}")), &mut |name, test| {
        count += 1;
        failures.extend(judge(&server, test).err().map(|cause| (name, cause)));
    });

    let report: String =
        failures.iter().map(|(name, cause)| format!("\n{name}: {cause}\n")).collect();
    assert!(failures.keys().eq(known), "of {count}: {report}");
    assert_eq!(count, tests);
}

fn judge(server: &Server, test: Node<'_>) -> Verdict {
    let (class, action) = (test.get("type").local_name(), test.get("action"));
    if class.starts_with("Test") {
        return document::upload(server, test, class);
    }
    let data = if class == "ProtocolTest" { test } else { action }.dataset();
    let quads: String = data.iter().map(|quad| format!("{quad} .\n")).collect();
    send(server.with_body(Method::PUT, "/ds", "application/n-quads", quads)).expect(200, "");
    // An empty graph has no quad to bring it into being.
    for graph in action.all("graphData") {
        server.update(&format!(
            "CREATE SILENT GRAPH <{}>",
            graph.find("label").unwrap_or(graph).text()
        ));
    }
    match class {
        "QueryEvaluationTest" | "CSVResultFormatTest" => query::evaluation(server, test),
        "UpdateEvaluationTest" => update::evaluation(server, test),
        "ProtocolTest" | "GraphStoreProtocolTest" => exchange::run(server, test),
        _ if class.contains("Syntax") => {
            let kind = if action.text().ends_with(".ru") { "update" } else { "query" };
            let answer = server.post("/ds", &format!("application/sparql-{kind}"), action.sparql());
            // A sound request may still be refused for what it asks, such as a LOAD from outside.
            let is_unparsed = answer.status == 400 && answer.body.contains("syntax error");
            ensure(answer.status < 500 && is_unparsed == class.starts_with("Negative"), answer)
        }
        _ => panic!("unknown class {class}"),
    }
}

fn ensure(holds: bool, evidence: impl std::fmt::Debug) -> Verdict {
    if holds { Ok(()) } else { Err(format!("{evidence:?}")) }
}
