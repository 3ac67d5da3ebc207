//! A rule's queries, and a client's `WHERE`, in front of a store.

use std::time::Duration;

use serde_json::json;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::harness::{EVERY_QUAD, Kind, Server, Store, column};

const RULES: &str = r#"
    :Left a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?user :email ?email" ;
      ev:select "SELECT ?city { ?user a :Customer ; :address/:city ?city }" .
    :Moved a ev:AtomicEvent ; ev:on ev:Update ; ev:match "?address :city ?city" ;
      ev:select "SELECT ?user (COUNT(*) AS ?copies) { ?user :address ?address } GROUP BY ?user" .
    :Filed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?user :email ?email" ;
      ev:ask "ASK { GRAPH ?graph { ?user a :Customer } FILTER NOT EXISTS { ?user :blocked true } }" .
    :Deep a ev:AtomicEvent ; ev:on ev:Insert ; ev:match ":n0 :checked ?n" ; ev:ask "ASK { :n0 :next+ :n40 }" .
    :Seen a ev:AtomicEvent ; ev:on ev:Change ; ev:match "?user :email []" ; ev:partitionBy "?user" ."#;

/// The same writes give the same firings as on the embedded store.
pub fn before_and_after(kind: Kind) {
    let chain: String = (0..40).map(|n| format!(":n{n} :next :n{} . ", n + 1)).collect();
    let updates = [
        "INSERT DATA { GRAPH :g { :ann a :Customer ; :email 'a' ; :address [ :city 'Oslo' ] . :bob :email 'b' } }",
        "INSERT { GRAPH :h { :ann :address ?a } } WHERE { GRAPH :g { :ann :address ?a } }",
        "WITH :g DELETE { ?a :city ?old } INSERT { ?a :city 'Rome' } WHERE { :ann :address ?a . ?a :city ?old }",
        "INSERT DATA { GRAPH :h { :ann :email 'elsewhere' } }",
        "INSERT DATA { GRAPH :g { :ann :email 'c' } } ; INSERT DATA { GRAPH :h { :ann :blocked true } }",
        "DELETE DATA { GRAPH :h { :ann :email 'elsewhere' } } ; INSERT DATA { GRAPH :h { :ann :email 'elsewhere' } }",
        &format!("INSERT DATA {{ GRAPH :i {{ {chain} }} }}"),
        "INSERT DATA { GRAPH :h { :n0 :checked 1 } }",
        "DROP GRAPH :g",
        "DROP GRAPH :h",
    ];
    let firings = |server: Server| {
        for update in updates.iter() {
            server.update(update);
        }
        let firings = server.list("firings?limit=100").into_iter().map(|mut firing| {
            firing["data"]["fields"].as_object_mut().unwrap().remove("address");
            json!([firing["data"]["rule"], firing["data"]["fields"]]).to_string()
        });
        let mut firings: Vec<_> = firings.collect();
        firings.sort();
        firings
    };
    let store = Store::shared(kind);
    let embedded = firings(Server::start(RULES, &[]));
    assert_eq!(firings(store.proxy(RULES)), embedded);
    assert_eq!(embedded.len(), 12, "{embedded:#?}");
}

pub fn standing(kind: Kind) {
    let store = Store::shared(kind);
    assert!(crate::standing::compare(100, &[":g", ":h"], |rules| store.proxy(rules)) > 100);
}

/// With more quads in the store than a request may read, the rule still fires.
pub fn local(kind: Kind) {
    let store = Store::shared(kind);
    let triples: String = (0..200)
        .map(|n| format!(":s{n} :stock {n} ; :kind :k{n} . :k{n} :minimum 100 . "))
        .collect();
    store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}"));
    let select = "SELECT ?item { ?item :stock ?n ; :kind ?k . ?k :minimum ?m FILTER(?n < ?m) FILTER NOT EXISTS { ?k :retired [] } }";
    let rules = ["Appear", "Disappear"]
        .map(|on| format!(":{on} a ev:AtomicEvent ; ev:on ev:{on} ; ev:select '{select}' ."));
    let server = store.proxy_at(&store.url, &rules.concat(), &["--max-quads", "50"]);
    server
        .update("INSERT DATA { GRAPH :h { :k150 :minimum 151 . :k7 :retired 1 . :s8 :stock 9 } }");
    let fired = ["Appear", "Disappear"].map(|rule| column(&server.firings(rule), "item"));
    assert_eq!(
        fired,
        ["s150", "s7"].map(|item| json!([format!("http://example.org/shop/{item}")]))
    );
}

pub fn failing(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rule = r#":Vip a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :order ?n" ; ev:ask "ASK { ?s :tier :gold }" ."#;
    let server = store.proxy_at(&relay.url, rule, &["--trigger-timeout", "2"]);
    server.update("INSERT DATA { GRAPH :g { :ann :tier :gold } }");
    let spoil = |mut times: u32, deed| {
        relay.plan(move |call| match times.checked_sub(1).filter(|_| call.mentions("tier")) {
            Some(left) => (times = left, deed).1,
            None => Deed::Pass,
        });
    };
    spoil(3, Deed::Refuse(500));
    server.update("INSERT DATA { GRAPH :g { :ann :order 1 } }");
    assert_eq!(server.firings("Vip").len(), 1);

    for deed in [Deed::Refuse(500), Deed::Delay(Duration::from_secs(10))] {
        spoil(u32::MAX, deed);
        let refusal = server.try_update("INSERT DATA { GRAPH :g { :ann :order 2 } }");
        assert!(refusal.status > 500 && refusal.body.contains("Vip"), "{refusal:?}");
    }
    assert_eq!((server.metric("dead_letters"), store.dump().len()), (0, 2));
    relay.plan(|_| Deed::Pass);
    server.update("INSERT DATA { GRAPH :g { :ann :order 2 } }");
    assert_eq!(column(&server.firings("Vip"), "n"), json!([1, 2]));
}

pub fn join_order(kind: Kind) {
    const CUSTOMERS: usize = 5_000;
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rules = r#":Known a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :signup ?e" ;
        ev:ask "ASK { ?o :status :Active ; :email ?e }" ."#;
    let server = store.proxy_at(&relay.url, rules, &["--change-feed", "on"]);
    let customers = (0..CUSTOMERS).map(|n| format!(":c{n} :status :Active ; :email 'e{n}' . "));
    server.update(&format!("INSERT DATA {{ GRAPH :g {{ {} }} }}", String::from_iter(customers)));
    // The list of all active customers has over 1,200,000 bytes, and a sample of it a fifth of that.
    for (update, most_bytes) in [
        ("INSERT DATA { GRAPH :g { :form :signup 'e7', 'new' } }", 20_000),
        ("WITH :g INSERT { ?o :seen 1 } WHERE { ?o :status :Active ; :email 'e8' }", 400_000),
    ] {
        relay.plan(|_| Deed::Pass);
        server.update(update);
        assert!(relay.answer_bytes() < most_bytes, "{} bytes for {update}", relay.answer_bytes());
    }
    assert_eq!(column(&server.firings("Known"), "e"), json!(["e7"]));
    assert_eq!(store.dump().len(), 2 * CUSTOMERS + 3);
}

pub fn own_functions(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    wait_until_ready(&server);
    let call = match kind {
        Kind::Fuseki | Kind::Jena => "<http://jena.apache.org/ARQ/function#strjoin>('', ?shape)",
        Kind::Oxigraph => "<http://www.opengis.net/def/function/geosparql/isEmpty>(?shape)",
        Kind::Rdflib => unreachable!("it has no functions of its own"),
        Kind::Virtuoso => "<bif:length>(?shape)",
    };
    let shape = "'POINT(1 2)'^^<http://www.opengis.net/ont/geosparql#wktLiteral>";
    let data = format!("INSERT DATA {{ GRAPH :g {{ [] :shape {shape} }} }}");
    let update = format!(
        "WITH :g INSERT {{ ?s :result ?r }} WHERE {{ ?s :shape ?shape BIND({call} AS ?r) }}"
    );
    server.update(&data);
    assert_eq!(mirror.count(&server, &store, &data), [1, 0]);
    server
        .try_update(&format!("{data} ; {update}"))
        .expect(400, "only the upstream store can evaluate");
    let answer = server.try_update(&update);
    let expected = if kind == Kind::Virtuoso { (400, [0, 0]) } else { (204, [1, 0]) };
    assert_eq!((answer.status, mirror.count(&server, &store, &update)), expected, "{answer:?}");
    if matches!(kind, Kind::Fuseki | Kind::Jena) {
        // To Jena, this property stands for the items of a container.
        let rdf = "PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>";
        let unwatched = store.proxy("");
        unwatched.update(&format!("{rdf} INSERT DATA {{ :bag a rdf:Bag ; rdf:_1 :item }}"));
        let before = store.dump().len();
        unwatched.update("INSERT { ?m :inBag 1 } WHERE { :bag <http://www.w3.org/2000/01/rdf-schema#member> ?m }");
        assert_eq!(store.dump().len(), before + 1);
    }
}

pub fn union_default_graph(kind: Kind) {
    let store = Store::private(kind, &[("UNION", "1")]);
    let server = store.proxy(EVERY_QUAD);
    if kind == Kind::Oxigraph {
        server.get("/-/ready").expect(503, "--union-default-graph");
        return;
    }
    let copy = |to: &str| format!("INSERT {{ GRAPH {to} {{ ?s :copy ?o }} }} WHERE {{ ?s :p ?o }}");
    server.update("INSERT DATA { GRAPH :g { :a :p 1 } }");
    server.update(&copy(":proxied"));
    store.update(&copy(":direct"));
    let count = |graph| {
        store.query(&format!("SELECT * {{ GRAPH {graph} {{ ?s ?p ?o }} }}")).json()["results"]["bindings"].as_array().unwrap().len()
    };
    assert_eq!([count(":proxied"), count(":direct"), server.firings("Added").len()], [1, 1, 2]);
    // The default graph shows this triple, and does not hold it.
    if kind != Kind::Virtuoso {
        assert_eq!(server.update("DELETE DATA { :a :p 1 }"), None);
        assert!(server.update("INSERT DATA { :a :p 1 }").is_some());
    }
}

/// An expression that failed here, and not in the store, would delete a value and insert none.
pub fn expressions(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    let data = "INSERT DATA { GRAPH :g { :s :label 'Hello'@en-GB, 'Hallo'@de ; :code 'ab' ;
        :due '2020-01-01T00:00:00Z'^^xsd:dateTime } }";
    let replace = |predicate: &str, expression: &str| {
        format!(
            "WITH :g DELETE {{ ?s {predicate} ?o }} INSERT {{ ?s {predicate} ?new }}
             WHERE {{ ?s {predicate} ?o BIND({expression} AS ?new) }}"
        )
    };
    let later = replace(":due", "?o + 'P1D'^^xsd:dayTimeDuration");
    let others =
        "WITH :g DELETE { ?s :label ?o } WHERE { ?s :label ?o FILTER(?o != 'Hello'@en-GB) }";
    // After the data in the same request, only Triplewire can evaluate them.
    for requests in [
        vec![format!("{data} ; {later} ; {others}")],
        vec![data.into(), later.clone(), others.into()],
    ] {
        server.update("DROP ALL");
        for request in requests {
            server.update(&request);
        }
        mirror.check(&server, &store, "expressions");
        let mut objects =
            Vec::from_iter(mirror.quads.iter().map(|quad| quad.object.to_string()[..3].to_owned()));
        objects.sort();
        assert_eq!(objects, ["\"20", "\"He", "\"ab"]);
        assert!(mirror.quads.iter().any(|quad| quad.object.to_string().contains("2020-01-02")));
    }
    let behind = replace(":code", "REPLACE(?o, '(?<=a)b', 'c')");
    if kind != Kind::Oxigraph {
        server.update(&behind);
        assert_eq!(mirror.count(&server, &store, &behind), [1, 1]);
    }
    server.try_update(&replace(":code", "REPLACE(?o, '(', 'c')")).expect(400, "");
    // Only Java's regular expressions have this form.
    let quoted = server.try_update(&replace(":code", r"REPLACE(?o, '\\Qa\\E', 'b')"));
    let is_jena = matches!(kind, Kind::Jena | Kind::Fuseki);
    assert_eq!(quoted.status, if is_jena { 204 } else { 400 }, "{quoted:?}");
    assert_eq!(mirror.count(&server, &store, "Java's own pattern"), [usize::from(is_jena); 2]);
    if kind != Kind::Virtuoso {
        // Jena 4 has only the syntax of RDF-star.
        let says = |term| {
            store.update(&format!("INSERT DATA {{ GRAPH :h {{ :s :says {term} }} }}")).status < 300
        };
        assert!(says("<<( :a :b :c )>>") || says("<< :a :b :c >>"));
        server.update("MOVE :h TO :i ; DELETE WHERE { GRAPH :g { ?s ?p ?o } }");
        let moved = server.firings("Added").pop().unwrap();
        assert_eq!(moved["data"]["bindings"]["obj"]["type"], "triple");
        assert_eq!(Vec::from_iter(store.dump()), [crate::harness::quad_of(&moved)]);
    }
    if kind == Kind::Oxigraph {
        server.update("DROP ALL ; INSERT DATA { GRAPH :g { :s :label 'x'@ar--rtl } }");
        server.update("MOVE :g TO :h");
        server.update("INSERT { GRAPH :i { ?s ?p ?o } } WHERE { GRAPH :h { ?s ?p ?o } }");
        let objects = Vec::from_iter(store.dump().into_iter().map(|quad| quad.object.to_string()));
        assert_eq!(objects, ["\"x\"@ar--rtl"; 2]);
    }
}

pub fn filtered_lookup(kind: Kind) {
    let store = Store::shared(kind);
    let triples: String = (0..200).map(|n| format!(":s{n} :p {n} . ")).collect();
    store.update(&format!("INSERT DATA {{ GRAPH :g {{ {triples} }} }}"));
    let server = store.proxy_at(&store.url, EVERY_QUAD, &["--max-quads", "50"]);
    for filter in ["?s = :s1", "?s IN (:s2, :s3, :s2) && ?o > 0"] {
        server.update(&format!(
            "INSERT DATA {{ GRAPH :g {{ :s1 :p -1 }} }} ;
             DELETE {{ GRAPH :g {{ ?s ?p ?o }} }} WHERE {{ GRAPH :g {{ ?s ?p ?o }} FILTER({filter}) }}"
        ));
    }
    assert_eq!(server.firings("Removed").len(), 3);
}
