//! The SHACL test suite, through the SHACL service and through a rule.

use std::collections::BTreeMap;
use std::fs;

use http::Method;
use oxrdf::{Graph, TermRef, Triple};
use oxrdfio::{RdfFormat, RdfParser};

use super::manifest::{Node, graph_of, instance};
use super::{Verdict, ensure};
use crate::harness::{Answer, Server, send, shared};

const COMPARED: [&str; 7] = [
    "focusNode",
    "resultPath",
    "value",
    "resultSeverity",
    "sourceShape",
    "sourceConstraint",
    "sourceConstraintComponent",
];

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn core() {
    run("core", 98, &[]);
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn sparql() {
    run("sparql", 23, &["pre-binding/shapesGraph-001"]);
}

/// `known` are the tests that fail. `docs/testing.md` gives the reason for each. The manifests leave out one test, so
/// the files are read instead.
fn run(part: &str, tests: usize, known: &[&str]) {
    let server = Server::start("", &[]);
    let (mut count, mut failures) = (0, BTreeMap::new());
    for folder in fs::read_dir(shared(&format!("w3c/shacl/{part}"))).unwrap() {
        for file in fs::read_dir(folder.unwrap().path()).into_iter().flatten() {
            let path = file.unwrap().path().canonicalize().unwrap();
            let graph = graph_of(&path);
            let Some(test) = instance(&graph, "Validate") else { continue };
            count += 1;
            let name = format!(
                "{}/{}",
                path.parent().unwrap().file_name().unwrap().display(),
                test.local_name()
            );
            let verdict = by_service(&server, test).and_then(|()| by_rule(&server, test));
            failures.extend(verdict.err().map(|cause| (name, cause)));
        }
    }
    let report: String =
        failures.iter().map(|(name, cause)| format!("\n{name}: {cause}\n")).collect();
    assert!(failures.keys().eq(known), "of {count}: {report}");
    assert_eq!(count, tests);
}

fn turtle(test: Node<'_>, graph: &str) -> String {
    let file = test.get("action").get(graph);
    format!("@base {} .\n{}", file.term, fs::read_to_string(file.path()).unwrap())
}

fn put(server: &Server, path: &str, turtle: &str) -> Answer {
    send(server.with_body(Method::PUT, path, "text/turtle", turtle))
}

fn by_service(server: &Server, test: Node<'_>) -> Verdict {
    put(server, "/ds?default", &turtle(test, "dataGraph")).expect(200, "");
    let answer = server.post("/ds/shacl?graph=default", "text/turtle", turtle(test, "shapesGraph"));
    let expected = test.get("result");
    if expected.term.is_named_node() {
        return ensure(answer.status == 400, answer);
    }
    ensure(answer.status == 200, &answer)?;
    let triples = RdfParser::from_format(RdfFormat::Turtle).for_slice(&answer.body);
    let graph: Graph = triples.map(|quad| Triple::from(quad.unwrap())).collect();
    let report = instance(&graph, "ValidationReport").unwrap();
    let [got, wanted] =
        [report, expected].map(|report| (report.get("conforms").text(), results(report)));
    ensure(got == wanted, (&got, &wanted))?;
    let messages = |report: Node<'_>| {
        let messages =
            report.all("result").into_iter().flat_map(|result| result.all("resultMessage"));
        Vec::from_iter(messages.map(|message| message.term.to_string()))
    };
    ensure(messages(expected).iter().all(|message| messages(report).contains(message)), answer)
}

/// Each result as text. A blank node has no label there, but a path has its structure.
fn results(report: Node<'_>) -> Vec<Vec<String>> {
    let result = |result: Node<'_>| {
        let values = COMPARED
            .iter()
            .flat_map(|name| result.all(name).into_iter().map(move |value| (name, value)));
        values
            .map(|(name, value)| format!("{name} {}", text(value, *name == "resultPath")))
            .collect()
    };
    let mut results: Vec<_> = report.all("result").into_iter().map(result).collect();
    results.sort();
    results
}

fn text(node: Node<'_>, has_structure: bool) -> String {
    let TermRef::BlankNode(blank) = node.term else { return node.term.to_string() };
    let triples = node.graph.triples_for_subject(blank).filter(|_| has_structure);
    let mut parts =
        Vec::from_iter(triples.map(|own| {
            format!("{} {}", own.predicate, text(Node { term: own.object, ..node }, true))
        }));
    parts.sort();
    format!("[{}]", parts.join(" ; "))
}

/// With the shapes among the rules, the data is deleted again. The results of an empty graph, with what that write
/// repairs and without what it breaks, must be those of the data.
fn by_rule(server: &Server, test: Node<'_>) -> Verdict {
    let rules = "<urn:Broken> a <http://EventFramework/Schema/AtomicEvent> ;
            <http://EventFramework/Schema/on> <http://EventFramework/Schema/Violation> .
        <urn:Mended> a <http://EventFramework/Schema/AtomicEvent> ;
            <http://EventFramework/Schema/on> <http://EventFramework/Schema/Repair> .";
    let loaded = put(
        server,
        "/-/rules/data?graph=urn:shapes",
        &format!("{}\n{rules}", turtle(test, "shapesGraph")),
    );
    if test.get("result").term.is_named_node() {
        return ensure(loaded.status == 422, loaded);
    }
    ensure(loaded.status < 300, loaded)?;
    let count = || {
        server.post("/-/api/rules/Broken/backfill?dry-run=true", "text/plain", "").json()["count"]
            .as_u64()
            .unwrap()
    };
    let with_data = count();
    ensure((with_data == 0) == (test.get("result").get("conforms").text() == "true"), with_data)?;
    let commit = server.update("CLEAR DEFAULT");
    let fired = |rule| {
        server
            .firings(rule)
            .iter()
            .filter(|firing| firing["data"]["commit"].as_u64() == commit)
            .count() as u64
    };
    let counts = [with_data, fired("Broken"), fired("Mended"), count()];
    ensure(counts[0] + counts[1] == counts[2] + counts[3], counts)
}
