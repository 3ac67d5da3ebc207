//! The firings equal the difference between the store's own dumps.

use std::collections::HashSet;
use std::fs;

use fastrand::Rng;
use http::Method;
use oxrdf::{Dataset, GraphName, NamedNode, Quad};

use super::mirror::Mirror;
use super::reconcile::reconcile;
use crate::differential::{RULES, expected_firings, operation, pick};
use crate::harness::{
    Answer, EVERY_QUAD, Kind, PREFIXES, Receiver, Server, Store, isomorphic, quad_of, seeds, send,
    shared,
};
use crate::w3c::manifest;

/// Virtuoso has no default graph to write to, so this one stands in for it.
const STAND_IN: &str = "urn:default";
/// These W3C tests take all named graphs to leave out the default one, which the stand-in is not.
const NOT_ON_VIRTUOSO: [&str; 2] = ["clear/dawg-clear-named-01", "drop/dawg-drop-named-01"];

fn update(server: &Server, kind: Kind, text: impl AsRef<[u8]>) -> Answer {
    let default = if kind == Kind::Virtuoso {
        format!("?default-graph-uri={STAND_IN}")
    } else {
        String::new()
    };
    server.post(&format!("/ds/update{default}"), "application/sparql-update", text)
}

fn placed(quads: impl IntoIterator<Item = Quad>, kind: Kind) -> Dataset {
    let place = |quad: Quad| match quad.graph_name {
        GraphName::DefaultGraph if kind == Kind::Virtuoso => {
            Quad { graph_name: NamedNode::new_unchecked(STAND_IN).into(), ..quad }
        }
        _ => quad,
    };
    quads.into_iter().map(place).collect()
}

fn replace_all(server: &Server, quads: &Dataset) {
    send(server.with_body(Method::PUT, "/ds", "application/n-quads", quads.to_string()))
        .expect(200, "");
}

pub fn w3c(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    let mut count = 0;
    let mut wrong = Vec::new();
    manifest::visit(&shared("w3c/sparql11/manifest-sparql11-update.ttl"), &mut |name, test| {
        if test.get("type").local_name() != "UpdateEvaluationTest" {
            return;
        }
        let [before, expected] = ["action", "result"]
            .map(|part| placed(test.get(part).dataset().iter().map(Into::into), kind));
        replace_all(&server, &before);
        mirror.check(&server, &store, &name);
        let answer = update(&server, kind, test.get("action").get("request").sparql());
        mirror.check(&server, &store, &name);
        count += 1;
        match isomorphic(mirror.quads.iter().collect(), expected) {
            Ok(()) if answer.status == 204 => {}
            result => wrong.push((name, answer.body, result)),
        }
    });
    let names: Vec<_> = wrong.iter().map(|(name, ..)| name).collect();
    assert_eq!(
        names,
        if kind == Kind::Virtuoso { &NOT_ON_VIRTUOSO[..] } else { &[] },
        "{wrong:#?}"
    );
    assert_eq!(count, 94);
}

/// Objects that some store respells, or takes for the same as another.
const ODD_OBJECTS: [&str; 16] = [
    "01",
    "1",
    "1.0",
    "1.50",
    "1.5",
    "1.0E0",
    "true",
    "'1'^^xsd:int",
    "'x'@en-GB",
    "'x'@en-gb",
    "'x'^^xsd:string",
    "'x'",
    "'2020-01-01T05:00:00+05:00'^^xsd:dateTime",
    "'2020-01-01T00:00:00.0+00:00'^^xsd:dateTime",
    "'2020-01-01Z'^^xsd:date",
    "'\\\\u0022\\n\"é'",
];

fn odd_operation(random: &mut Rng, graph: &str) -> String {
    let subject = pick(random, &[":a", ":b"]);
    let object = pick(random, &ODD_OBJECTS);
    match random.u8(..9) {
        0..3 => format!("INSERT DATA {{ GRAPH {graph} {{ {subject} :q {object} }} }}"),
        3 | 4 => format!("DELETE DATA {{ GRAPH {graph} {{ {subject} :q {object} }} }}"),
        5 => format!("INSERT DATA {{ GRAPH {graph} {{ {subject} :p [ :q {object} ; :p [] ] }} }}"),
        6 => format!(
            "WITH {graph} DELETE {{ ?s :q ?o }} INSERT {{ ?s :q {object} }} WHERE {{ ?s :q ?o }}"
        ),
        7 => format!("WITH {graph} INSERT {{ [] :p ?s }} WHERE {{ {subject} :p ?s }}"),
        _ => format!("WITH {graph} DELETE {{ ?s ?p ?o }} WHERE {{ ?s ?p ?o FILTER(isBlank(?o)) }}"),
    }
}

pub fn random(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(&[EVERY_QUAD, RULES].concat());
    let embedded = Server::start("", &[]);
    let mut mirror = Mirror::default();
    let mut compared = 0;
    reconcile(&server);
    for seed in seeds(0..2) {
        let mut random = Rng::with_seed(seed);
        let oracle = oxigraph::store::Store::new().unwrap();
        server.update("DROP ALL");
        mirror.check(&server, &store, "DROP ALL");
        for round in 0..120 {
            let has_odd_terms = round >= 60;
            let is_concurrent = round % 6 == 5;
            let mut request = || {
                let operations =
                    (0..random.usize(1..4)).map(|_| match has_odd_terms && random.u8(..3) > 0 {
                        true => {
                            let graph = pick(&mut random, &[":g", ":h"]);
                            odd_operation(&mut random, graph)
                        }
                        false => operation(&mut random, &oracle).0,
                    });
                [PREFIXES, &operations.collect::<Vec<_>>().join(" ;\n")].concat()
            };
            let requests: Vec<_> =
                (0..if is_concurrent { 6 } else { 1 }).map(|_| request()).collect();
            let context = format!("seed {seed}, round {round}:\n{requests:#?}");
            let before = mirror.quads.clone();
            let answers: Vec<_> = std::thread::scope(|scope| {
                let threads: Vec<_> = requests
                    .iter()
                    .map(|text| scope.spawn(|| update(&server, kind, text.clone())))
                    .collect();
                threads.into_iter().map(|thread| thread.join().unwrap()).collect()
            });
            for Answer { status, body, .. } in &answers {
                let causes = ["does not exist", "already exists", "No such graph"];
                assert!(
                    *status == 204 || causes.iter().any(|cause| body.contains(cause)),
                    "{context}\n{status} {body}"
                );
            }
            let firings = mirror.check(&server, &store, &context);
            if is_concurrent {
                assert_eq!(reconcile(&server), [0, 0], "{context}");
                continue;
            }
            let fired = firings.iter().map(|firing| {
                (firing["data"]["rule"].as_str().unwrap().to_owned(), quad_of(firing))
            });
            assert_eq!(
                fired.collect::<HashSet<_>>(),
                expected_firings(&before, &mirror.quads),
                "{context}"
            );
            // The embedded store must do the same, unless it matters which empty graphs exist.
            if !has_odd_terms && kind != Kind::Virtuoso && !requests[0].contains("SILENT") {
                replace_all(&embedded, &before.iter().collect());
                if [update(&embedded, kind, &requests[0]).status, answers[0].status] == [204; 2] {
                    assert_eq!(embedded.quads(), mirror.quads, "{context}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 20 || kind == Kind::Virtuoso);
}

pub fn schema_org(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    let mut totals = [0, 0];
    for line in fs::read_to_string(shared("schemaorg/counts.csv")).unwrap().lines().skip(1) {
        let (file, counts) = line.split_once(',').unwrap();
        let text = fs::read_to_string(shared(&format!("schemaorg/{file}"))).unwrap();
        let text = if file.ends_with(".nt") { format!("INSERT DATA {{ {text} }}") } else { text };
        assert!(
            update(&server, kind, &text).expect(204, "").commit().is_some()
                || counts.starts_with("0,0,")
        );
        assert_eq!(update(&server, kind, &text).expect(204, "").commit(), None, "{file}");
        let [added, removed] = mirror.count(&server, &store, file);
        assert_eq!(format!("{added},{removed},{}", mirror.quads.len()), counts, "{file}");
        totals = [totals[0] + added, totals[1] + removed];
    }
    assert_eq!(totals, [15_163 + 5_692, 2_906]);
}

/// Past the sample that is fetched unasked, Virtuoso's size of an update, and its row cap.
pub fn large(kind: Kind) {
    let store = Store::private(kind, &[("VIRTUOSO_MAX_ROWS", "900")]);
    let neighbours = r#":Linked a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?s :kind :Hub" ;
        ev:select "SELECT (COUNT(*) AS ?n) { ?other :near ?s }" ."#;
    let server = store.proxy(&[EVERY_QUAD, neighbours].concat());
    let mut mirror = Mirror::default();
    let triples: String =
        (0..3_000).map(|n| format!(":s{n} :near :hub ; :size [ :n {n} ] .\n")).collect();
    let steps = [
        (&*format!("INSERT DATA {{ GRAPH :g {{ :hub :kind :Hub . {triples} }} }}"), [9_001, 0]),
        (
            "WITH :g DELETE { ?b :n ?n } INSERT { ?b :half ?n } WHERE { ?s :size ?b . ?b :n ?n FILTER(?n < 1500) }",
            [1_500, 1_500],
        ),
        (
            "INSERT DATA { GRAPH :g { :new :near :hub } } ;
             INSERT { GRAPH :h { ?s :seen true } } WHERE { GRAPH :g { ?s :near :hub } }",
            [3_002, 0],
        ),
        ("MOVE :h TO :i", [3_001, 3_001]),
        ("DROP GRAPH :g", [0, 9_002]),
    ];
    for (update, counts) in steps {
        server.update(update);
        assert_eq!(mirror.count(&server, &store, &update[..13]), counts, "{}", &update[..13]);
    }
    assert_eq!(server.firings("Linked")[0]["data"]["fields"]["n"], 3_001);

    let limited = store.proxy_at(&store.url, EVERY_QUAD, &["--max-quads", "2000"]);
    limited.try_update("DROP GRAPH :i").expect(413, "max-quads");
    assert_eq!(mirror.count(&server, &store, "over the limit"), [0, 0]);
}

pub fn documents(kind: Kind) {
    let store = Store::shared(kind);
    let site = Receiver::down()
        .up(|_, _| ([("content-type", "text/turtle")], "<urn:a> <urn:from> [ <urn:n> 1 ] ."));
    let server = store.proxy_at(&store.url, EVERY_QUAD, &["--allow-hosts", "127.0.0.1"]);
    let mut mirror = Mirror::default();
    let part = |name: &str, rest: &str| {
        format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"{rest}\r\n")
    };
    let file = part("file", "; filename=\"a.ttl\"\r\n\r\n<urn:a> <urn:p> 3 .");
    let form = "multipart/form-data; boundary=b";
    let turtle = "text/turtle";
    let update = "application/sparql-update";
    let graph = "/ds/data?graph=urn:g";
    let copy = "INSERT { GRAPH <urn:copy> { ?s ?p ?o } } WHERE { ?s ?p ?o }";
    let steps = [
        (Method::PUT, graph, turtle, "<urn:a> <urn:p> 1, 2, [ <urn:q> () ] .", 201, [4, 0]),
        (Method::PUT, graph, turtle, "<urn:a> <urn:p> 1, [ <urn:q> () ] .", 200, [2, 3]),
        (Method::POST, graph, turtle, "\u{feff}<urn:a> <urn:p> 1, 2 .\r\n", 200, [1, 0]),
        (Method::POST, graph, turtle, "<urn:a> <urn:p> 'a'@en-GB, 7 . <urn:b>", 400, [0, 0]),
        (Method::POST, graph, form, &format!("{file}--b--\r\n"), 200, [1, 0]),
        (
            Method::POST,
            "/ds/upload",
            form,
            &format!("{}{file}--b--\r\n", part("graph", "\r\n\r\nurn:h")),
            201,
            [1, 0],
        ),
        (Method::POST, "/ds", "application/trig", "<urn:i> { <urn:a> <urn:p> 1 }", 200, [1, 0]),
        (
            Method::POST,
            "/ds",
            update,
            &format!("LOAD <{}/a> INTO GRAPH <urn:h>", site.url),
            204,
            [2, 0],
        ),
        (Method::POST, "/ds/update?using-graph-uri=urn:h", update, copy, 204, [3, 0]),
        (Method::DELETE, graph, turtle, "", 204, [0, 5]),
        (Method::DELETE, graph, turtle, "", 404, [0, 0]),
        (
            Method::PUT,
            "/ds/data",
            "application/n-quads",
            "<urn:a> <urn:p> <urn:b> <urn:i> .",
            200,
            [1, 7],
        ),
    ];
    for (method, path, media_type, body, status, counts) in steps {
        let context = format!("{method} {path} {body}");
        let answer = send(server.with_body(method, path, media_type, body)).expect(status, "");
        assert_eq!(mirror.count(&server, &store, &context), counts, "{context}");
        assert_eq!(answer.commit().is_some(), counts != [0, 0], "{context}");
    }
}
