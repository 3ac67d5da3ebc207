//! Terms fire as the store keeps them, and reach it as the client wrote them.

use std::collections::BTreeSet;

use serde_json::json;

use super::mirror::Mirror;
use crate::documents::{INPUTS, post_input};
use crate::harness::{EVERY_QUAD, Kind, PREFIXES, Store};

const OBJECTS: &str = r#"01 +1 -0 1.0 1.50 01.5 0.1234567890123456789012345 9223372036854775807 -3000000000 '+3000000000'^^xsd:long
    '3000000001'^^xsd:nonNegativeInteger 1.0E0
    1e300 -0.0e0 '1'^^xsd:double '1'^^xsd:decimal 'INF'^^xsd:double '1.1'^^xsd:float true '0'^^xsd:boolean
    '01'^^xsd:int '05'^^xsd:long '5'^^xsd:nonNegativeInteger 'abc'^^xsd:dateTime '2020'^^xsd:gYear
    '2020-01-01T00:00:00.12+00:00'^^xsd:dateTime '2020-01-01T00:00:00.123456789Z'^^xsd:dateTime
    '2020-01-01T24:00:00'^^xsd:dateTime '2020-01-01+00:00'^^xsd:date '10:00:00.5'^^xsd:time 'x'@EN-gb
    ''@en 's'^^xsd:string '' 'é😀'@fr 'é'^^:type 'a\u0001"\'\r\n\t}' 'a\\u0022b' <http://e/é😀> <http://e/a/../b>
    '<a>b</a>'^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#XMLLiteral>"#;
const NOT_ON_VIRTUOSO: &str = "123456789012345678901234567890 'NaN'^^xsd:double 'abc'^^xsd:integer
    'x'^^xsd:boolean 'P1D'^^xsd:duration 'PT36H'^^xsd:dayTimeDuration";

/// Jena 5 stores `19.90`, shows `19.9`, and then does not find it by that.
pub fn padded_decimals(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut cases = vec![("GRAPH :g { :a :price 19.90 }", "CLEAR GRAPH :g")];
    cases.extend((kind != Kind::Virtuoso).then_some((":a :price 19.90", "CLEAR DEFAULT")));
    for (quad, clear) in cases {
        let pattern = quad.replace("19.90", "?price");
        for deletion in [
            format!("DELETE DATA {{ {quad} }}"),
            format!("DELETE WHERE {{ {pattern} }}"),
            clear.into(),
        ] {
            store.update(&format!("INSERT DATA {{ {quad} }}"));
            let commit = server.update(&deletion);
            assert_eq!(
                (server.fired_quads("Removed", commit).len(), store.dump().len()),
                (1, 0),
                "{deletion}"
            );
        }
    }
}

pub fn stored_forms(kind: Kind) {
    for storage in if kind == Kind::Virtuoso { &["disk"][..] } else { &["disk", "mem"] } {
        let store = match *storage {
            "disk" => Store::shared(kind),
            _ => Store::private(kind, &[("STORAGE", storage)]),
        };
        let server = store.proxy(EVERY_QUAD);
        let mut mirror = Mirror::default();
        for object in [OBJECTS, NOT_ON_VIRTUOSO].iter().flat_map(|list| list.split_whitespace()) {
            let data = format!("DATA {{ GRAPH :g {{ :s :p {object} }} }}");
            if kind == Kind::Virtuoso
                && NOT_ON_VIRTUOSO.split_whitespace().any(|refused| refused == object)
            {
                server.try_update(&format!("INSERT {data}")).expect(400, "cannot store");
                continue;
            }
            // Virtuoso's parser refuses a few standard spellings, which then have no form to compare.
            let is_taken = store.update(&format!("INSERT {data}")).status < 300;
            assert!(is_taken || kind == Kind::Virtuoso, "{object}");
            let direct = store.dump();
            store.update(if kind == Kind::Virtuoso {
                "CLEAR GRAPH :g"
            } else {
                "DROP SILENT GRAPH :g"
            });
            server.update(&format!("INSERT {data}"));
            if is_taken {
                assert_eq!(store.dump(), direct, "{storage}: {object}");
            }
            server.update("DROP ALL");
            mirror.check(&server, &store, object);
            // The store is empty at each first step.
            let steps = [
                (format!("INSERT {data}"), [1, 0]),
                (format!("INSERT {data} ; INSERT DATA {{ GRAPH :g {{ :s :q 1 }} }}"), [1, 0]),
                (format!("DELETE {data}"), [0, 1]),
                (format!("INSERT {data}"), [1, 0]),
                ("DELETE WHERE { GRAPH :g { :s :p ?o } }".into(), [0, 1]),
                ("DROP ALL".into(), [0, 1]),
            ];
            for (update, counts) in steps {
                server.update(&update);
                assert_eq!(mirror.count(&server, &store, &update), counts, "{storage}: {update}");
            }
        }
    }
}

/// Watched or not, and in any syntax, a write leaves what it would leave if it were sent directly.
pub fn spellings(kind: Kind) {
    let store = Store::shared(kind);
    let objects = || {
        let rows = store.query("SELECT ?o { GRAPH :g { :s :p ?o } }").json();
        rows["results"]["bindings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["o"].to_string())
            .collect::<BTreeSet<_>>()
    };
    let triples = "{ :s :p 'a'@en-GB, 'a'@en-gb, 'b'^^xsd:string, 'c', '@en-US' }";
    let updates = [
        format!("INSERT DATA {{ GRAPH :g {triples} }}"),
        "WITH :g DELETE { :s :p 'a'@en-GB } INSERT { :s :p 'd'@de-CH, 'e'^^xsd:string } WHERE { :s :p 'a'@en-GB }".into(),
        "DELETE DATA { GRAPH :g { :s :p 'd'@de-CH, 'b'^^xsd:string, 'c' } }".into(),
        "CLEAR GRAPH :g".into(),
    ];
    let direct = updates.each_ref().map(|update| {
        (
            store
                .update(update)
                .expect(200 + 4 * u16::from(matches!(kind, Kind::Jena | Kind::Oxigraph)), ""),
            objects(),
        )
            .1
    });
    for rules in [EVERY_QUAD, ""] {
        let server = store.proxy(rules);
        assert_eq!(updates.each_ref().map(|update| (server.update(update), objects()).1), direct);
        server.post("/ds", "application/trig", format!("{PREFIXES} :g {triples}")).expect(200, "");
        assert_eq!(objects(), direct[0]);
        server.update(&updates[3]);
    }

    let rules = r#":Match a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :label 'a'@en-GB" ;
          ev:ask "ASK { ?s :label 'a'@en-GB ; :price 1.50 ; :ok true ; :name 'n' }" .
        :Price a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?s :price 1.50" .
        :Ok a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?s :ok true" ."#;
    let server = store.proxy(rules);
    server.update("INSERT DATA { GRAPH :g { :s :price 1.50, 2.5 ; :ok true, false ; :name 'n'^^xsd:string } }");
    server.update("INSERT DATA { GRAPH :g { :s :label 'a'@en-GB, 'a'@en } }");
    server.update("DELETE WHERE { GRAPH :g { :s ?p ?o } }");
    assert_eq!(["Match", "Price", "Ok"].map(|rule| server.firings(rule).len()), [1; 3]);
}

pub fn computed(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    let rows: String = (0..300).map(|n| format!("{n} ")).collect();
    let update = format!(
        "INSERT {{ GRAPH :g {{ ?id :at ?now ; :text ?text ; :roll ?roll ; :node ?node }} }} WHERE {{
           VALUES ?n {{ {rows} }} BIND(UUID() AS ?id) BIND(NOW() AS ?now) BIND(STRUUID() AS ?text)
           BIND(STR(RAND()) AS ?roll) BIND(BNODE() AS ?node) FILTER NOT EXISTS {{ GRAPH :g {{ ?id ?p ?o }} }} }}"
    );
    server.update(&format!("{update} ; {update}"));
    assert_eq!(mirror.count(&server, &store, "random values"), [2_400, 0]);
    assert_eq!(
        mirror.quads.iter().map(|quad| quad.object.to_string()).collect::<BTreeSet<_>>().len(),
        1_801
    );

    // Virtuoso shows six digits of a double, so the store itself is asked to compare.
    server.update("INSERT { GRAPH :h { :s :roll ?roll } } WHERE { BIND(RAND() AS ?roll) }");
    let fired = server.firings("Added").pop().unwrap()["data"]["bindings"]["obj"]["value"].take();
    assert!(fired.as_str().unwrap().len() > 9, "{fired}");
    assert_eq!(
        store.query(&format!("ASK {{ GRAPH :h {{ :s :roll {fired}^^xsd:double }} }}")).json()["boolean"],
        json!(true)
    );
    server.update("WITH :h DELETE { :s :roll ?old } INSERT { :s :roll 0 } WHERE { :s :roll ?old }");
    assert_eq!(server.firings("Removed")[0]["data"]["bindings"]["obj"]["value"], fired);
}

/// Stores ask for many terms in other ways than for one, and Virtuoso gets some of those wrong.
pub fn many(kind: Kind) {
    let store = Store::shared(kind);
    let rule = r#":Known a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :copy ?o" ; ev:ask "ASK { [] :p ?o }" ."#;
    let server = store.proxy(&[EVERY_QUAD, rule].concat());
    let mut mirror = Mirror::default();
    let objects = [
        "#",
        "'v#'",
        "'v#'@en",
        "#.5",
        "#.25e0",
        "'20#-01-01T00:00:00Z'^^xsd:dateTime",
        ":o#",
        "'c#'^^:type",
    ];
    let data = |predicate: &str| {
        let triple = |n: usize| {
            format!(
                ":s{n} :{predicate} {} .\n",
                objects[n % 8].replace('#', &(10 + n / 8).to_string())
            )
        };
        format!("DATA {{ GRAPH :g {{ {} }} }}", (0..640).map(triple).collect::<String>())
    };
    let steps = [
        ("INSERT", "p", [640, 0]),
        ("INSERT", "p", [0, 0]),
        ("INSERT", "copy", [640, 0]),
        ("DELETE", "p", [0, 640]),
    ];
    for (verb, predicate, counts) in steps {
        server.update(&format!("{verb} {}", data(predicate)));
        assert_eq!(mirror.count(&server, &store, verb), counts, "{verb} {predicate}");
    }
    assert_eq!(server.firings("Known").len(), 640);
}

/// What the store held before Triplewire came, in forms that Triplewire would not have sent.
pub fn earlier_data(kind: Kind) {
    let store = Store::shared(kind);
    let objects =
        "0.1234567890123456789012345, 1.2345678901234567e0, 'x'@en-GB, 's'^^xsd:string, 's', []";
    store.update(&format!(
        "INSERT {{ GRAPH :g {{ :s :p {objects} ; :q 1 }} }} WHERE {{ BIND(1 AS ?one) }}"
    ));
    assert_eq!(store.dump().len(), 6);
    let server = store.proxy(EVERY_QUAD);
    server.update("DELETE WHERE { GRAPH :g { :s :p ?o } }");
    assert_eq!((server.firings("Removed").len(), store.dump().len()), (5, 1));
}

/// A term that the store will neither take nor be asked about fails its own request, and no other.
pub fn refused(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    server.update("INSERT DATA { GRAPH :g { :s :p 1 } }");
    // Virtuoso refuses more than 10 MB. Jena takes any size, in a time that grows with its square.
    let size = if matches!(kind, Kind::Jena | Kind::Fuseki) { 1_200_000 } else { 11 << 20 };
    let huge = format!("'{}'", "x".repeat(size));
    for object in ["<urn:uuid:xyz>", "<http://>", &huge] {
        let answer =
            server.try_update(&format!("INSERT DATA {{ GRAPH :g {{ [] :p 2, {object} }} }}"));
        assert!(!answer.body.contains("may have taken effect"), "{answer:?}");
        server.get("/-/ready").expect(200, "");
        server.update("INSERT DATA { GRAPH :g { [] :p 3 } }");
        mirror.check(&server, &store, &object[..9]);
    }
}

/// Virtuoso takes `1` and `1.0` for one object, which must not confuse the undoing of a request.
pub fn rolled_back(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    server.update("INSERT DATA { GRAPH :g { :s :p 1 } }");
    assert_eq!(mirror.count(&server, &store, "the first value"), [1, 0]);
    let answer = server.try_update(
        "DELETE DATA { GRAPH :g { :s :p 1 } } ; INSERT DATA { GRAPH :g { :s :p 1.0 } } ;
         INSERT DATA { GRAPH :g { :s :q 'x'^^<http://www.w3.org/1999/02/22-rdf-syntax-ns#langString> } }",
    );
    answer.expect(400, "must have a language tag");
    assert_eq!(mirror.count(&server, &store, "the refused request"), [0, 0]);
}

/// Each file of `tests/inputs` stores its right value, whether a rule watches or not.
pub fn inputs(kind: Kind) {
    let store = Store::shared(kind);
    for rules in [EVERY_QUAD, ""] {
        let server = store.proxy(rules);
        let mut mirror = Mirror::default();
        for (name, objects) in INPUTS {
            let graph =
                if name.ends_with(".ru") { "?default-graph-uri=urn:g" } else { "?graph=urn:g" };
            let answer = post_input(&server, name, if kind == Kind::Virtuoso { graph } else { "" });
            let mut stored =
                Vec::from_iter(store.dump().iter().map(|quad| quad.object.to_string()));
            stored.sort();
            if kind == Kind::Oxigraph && name.starts_with("loose") {
                // Oxigraph's parser keeps to the RFCs, so no update can give it these.
                assert_eq!((answer.status, stored.len()), (400, 0), "{name}: {answer:?}");
            } else if kind != Kind::Oxigraph || !name.starts_with("re") || !rules.is_empty() {
                assert_eq!(stored, objects, "{name}: {answer:?}");
            }
            if !rules.is_empty() {
                mirror.check(&server, &store, name);
            }
            let triples = String::from_iter(
                store
                    .dump()
                    .iter()
                    .map(|quad| format!("{} {} {} .", quad.subject, quad.predicate, quad.object)),
            );
            let data = if kind == Kind::Virtuoso {
                format!("GRAPH <urn:g> {{ {triples} }}")
            } else {
                triples
            };
            server.update(&format!("DELETE DATA {{ {data} }}"));
            assert_eq!(store.dump().len(), 0, "{name}");
            if !rules.is_empty() {
                assert_eq!(mirror.count(&server, &store, name), [0, stored.len()], "{name}");
            }
        }
    }
}

/// IRIs that only fit the grammar, in each place of a quad.
pub fn loose_iris(kind: Kind) {
    let store = Store::shared(kind);
    let rule = r#":Known a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?s ?p ?o" ; ev:ask "ASK { ?s ?p ?o }" ."#;
    let server = store.proxy(&[EVERY_QUAD, rule].concat());
    let mut mirror = Mirror::default();
    for iri in ["<http://e/a#b#c.>", "<http://e/100%-é>", "<http://e:port/a>", "<urn:x:a%>"] {
        let answer = server.post(
            "/ds",
            "application/trig",
            format!("{iri} {{ {iri} {iri} {iri}, 'a'^^{iri} }}"),
        );
        // Oxigraph cannot be given any of them.
        let count = if kind == Kind::Oxigraph { 0 } else { 2 };
        assert_eq!(mirror.count(&server, &store, iri), [count, 0], "{answer:?}");
        server.update("DELETE WHERE { GRAPH ?g { ?s ?p ?o } }");
        assert_eq!(mirror.count(&server, &store, iri), [0, count]);
    }
    assert_eq!(server.firings("Known").len(), server.firings("Removed").len());
}

/// Jena resolves `..` in any IRI, so a write that seems to fit no trigger may do so after all.
pub fn rewritten(kind: Kind) {
    let store = Store::shared(kind);
    let server = store
        .proxy(r#":Watched a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s <http://e/w> ?o" ."#);
    server.update("INSERT DATA { GRAPH :g { :a <http://e/x/../w> 1 } }");
    server.update("INSERT { GRAPH :g { :b <http://e/x/../w> 1 } } WHERE {}");
    let stored = store.dump().iter().filter(|quad| quad.predicate.as_str() == "http://e/w").count();
    assert_eq!((server.firings("Watched").len(), store.dump().len()), (stored, 2));
}
