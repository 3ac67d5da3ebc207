//! Conditions, actions, backfill, the change feed and users, in front of a store.

use std::collections::HashSet;
use std::fs;
use std::time::Duration;

use http::Method;
use serde_json::{Value as Json, json};

use super::mirror::wait_until_ready;
use super::relay::{Deed, Relay};
use crate::harness::{
    Kind, NASTY, PREFIXES, Peer, Server, Store, apply_patch, column, project, send,
};

pub fn takeover(kind: Kind) {
    let store = Store::shared(kind);
    let smtp = Peer::start(&["smtp"]);
    let rules = fs::read_to_string(project("rules/takeover.ttl")).unwrap();
    let server =
        store.proxy_at(&store.url, &rules, &["--smtp", &format!("smtp://{}", smtp.address)]);
    server.update(
        "INSERT DATA { GRAPH :g { :ann a :Customer ; :email 'old@example.org', 'work@example.org' ; :passwordHash '1' .
         :bob a :Customer ; :email 'bob@example.org' } }",
    );
    server.update("WITH :g DELETE { :ann :email 'old@example.org' } INSERT { :ann :email 'new@example.org' } WHERE {}");
    server.update("WITH :g DELETE { ?u :passwordHash ?h } INSERT { ?u :passwordHash '2' } WHERE { ?u :passwordHash ?h }");
    let mut mails = [(); 3].map(|()| smtp.got.json());
    mails.sort_by_key(|mail| mail["to"].to_string());
    assert_eq!(
        mails.each_ref().map(|mail| mail["to"].clone()),
        ["new", "old", "work"].map(|name| json!([format!("{name}@example.org")]))
    );
    assert!(
        mails
            .iter()
            .all(|mail| mail["body"].as_str().unwrap().contains("old@example.org was removed"))
    );
    server.wait_for_deliveries();
}

pub fn updates_once(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "step" ; ev:takeAction :Count . :Done a ev:AtomicEvent ; ev:on ev:External .
        :Count a ev:SparqlUpdate ; ev:then [ a ev:Signal ; ev:event :Done ] ;
          ev:update "WITH :g DELETE { :c :n ?n } INSERT { :c :n ?m } WHERE { :c :n ?n BIND(?n + ?step AS ?m) }" ."#;
    store.update("INSERT DATA { GRAPH :g { :c :n 0 } }");
    let mut server = store.proxy_at(&relay.url, rules, &[]);
    let hang = |delivers| Deed::Hang { delivers };
    let late = Deed::Delay(Duration::from_secs(1));
    let faults = [
        (Deed::CutBefore, false),
        (Deed::CutAfter, false),
        (hang(true), true),
        (hang(false), true),
        (late, true),
    ];
    for (round, (deed, kills)) in faults.into_iter().enumerate() {
        wait_until_ready(&server);
        relay.spoil_update(0, deed);
        server.event("A", json!({"step": 10_u32.pow(round as u32)}));
        relay.wait_for_updates(1);
        kills.then(|| server.restart());
        server.wait_for(round + 1, "firings?rule=Done");
    }
    server.wait_for_deliveries();
    assert_eq!(
        Vec::from_iter(store.dump().into_iter().map(|quad| quad.object)),
        [oxrdf::Literal::from(11_111).into()]
    );
    assert_eq!(server.firings("Done").len(), 5);
}

pub fn conditions_and_backfill(kind: Kind) {
    let store = Store::shared(kind);
    let endpoint = format!("{}{}", store.url, kind.paths()[1]);
    let rules = format!(
        r#":Priced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :price ?price FILTER(?price > 1)" ; ev:partitionBy "?item" ;
          ev:hasCondition [ ev:select "SELECT ?name {{ ?item :name ?name }}" ],
            [ ev:endpoint "{endpoint}" ; ev:ask "ASK {{ GRAPH ?g {{ ?item :stock ?n }} FILTER((?n + 1) * 2 > ?price) }}" ] ;
          ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT {{ GRAPH :out {{ ?item :seen ?name }} }} WHERE {{}}" ] .
        :A a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition [ ev:ask "ASK {{ FILTER NOT EXISTS {{ ?s :price 7.50 }} }}" ] ."#
    );
    let server = store.proxy(&rules);
    server.post("/-/events/A?wait=true", "application/json", "{}").expect(200, r#""rule":"A""#);
    store.update(
        "INSERT DATA { GRAPH :g { :a :price 5 ; :stock 2 . :b :price 5 ; :stock 1 . :c :price 1 . :d :price 5 }
         GRAPH :h { :a :name 'A' . :b :name 'B' } }",
    );
    server
        .api(Method::POST, "rules/Priced/backfill?dry-run=true", Json::Null)
        .expect(200, r#""count":3"#);
    assert!(
        server
            .list("rules?")
            .iter()
            .all(|rule| rule["misses"] == json!({}) && rule["heldEvents"] == 0)
    );
    server.api(Method::POST, "rules/Priced/backfill", Json::Null).expect(200, r#""count":3"#);
    server.wait_for(1, "firings?rule=Priced");
    server.update("INSERT DATA { GRAPH :g { :e :price 2 ; :stock 9 ; :name 'E' } }");
    assert_eq!(column(&server.wait_for(2, "firings?rule=Priced"), "name"), json!(["A", "E"]));
    server.wait_for_deliveries();
    assert_eq!(
        store.dump().iter().filter(|quad| quad.predicate.as_str().ends_with("seen")).count(),
        2
    );
}

pub fn other_endpoint(kind: Kind) {
    let store = Store::shared(kind);
    let updates = [
        "INSERT { GRAPH :g { ?s :v ?x ; :old 1 } } WHERE {}",
        "WITH :g DELETE { ?s :old ?n } INSERT { ?s :new ?m } WHERE { ?s :old ?n BIND((?n + 1) * 2 AS ?m) }",
        "INSERT DATA { GRAPH :h { :a :p 1 . :b :p 2 } }",
        "DELETE WHERE { GRAPH :h { ?s :p ?o } }",
    ];
    let action = |update| {
        format!(
            "[ a ev:SparqlUpdate ; ev:endpoint '{}{}' ; ev:update '{update}' ; ev:then ",
            store.url,
            kind.paths()[2]
        )
    };
    let rules = format!(
        ":Done a ev:AtomicEvent ; ev:on ev:External .
        :A a ev:AtomicEvent ; ev:on ev:External ; ev:field 'x', [ ev:name 's' ; ev:datatype ev:IRI ] ;
          ev:takeAction {} [ a ev:Signal ; ev:event :Done ] ]]]] .",
        updates.map(action).concat()
    );
    let server = Server::start(&rules, &[]);
    server.event("A", json!({"s": "http://example.org/shop/a", "x": NASTY}));
    server.wait_for_deliveries();
    assert_eq!(server.list("deliveries?state=dead"), [Json::Null; 0]);
    let objects = HashSet::from_iter(store.dump().into_iter().map(|quad| quad.object));
    assert_eq!(
        objects,
        HashSet::from([oxrdf::Literal::from(NASTY), 4.into(), 2.into()].map(Into::into))
    );
}

pub fn change_feed(kind: Kind) {
    let store = Store::shared(kind);
    let mut server = store.proxy_at(&store.url, "", &["--max-quads", "5"]);
    server.update("INSERT DATA { GRAPH :big { :a :p 1, 2, 3, 4 } }");
    server.update("INSERT DATA { GRAPH :big { :b :p 1, 2, 3, 4 } }");
    // Its change cannot be worked out, and nobody has asked for it.
    let unseen = server.update("DROP GRAPH :big").unwrap();
    server.update("INSERT DATA { GRAPH :g { :a :p 1 } }");
    server.restart();
    server.update("INSERT DATA { GRAPH :g { :a :p 1, 02, 'x'@en } }");
    server.update("WITH :g DELETE { :a :p 1 } INSERT { :b :p ?o } WHERE { :a :p ?o }");
    let mut mirror = HashSet::new();
    let changes = server.get(&format!("/-/changes?after={unseen}")).expect(200, "");
    apply_patch(&mut mirror, &changes.body);
    assert_eq!(mirror, store.dump());
    server.get("/-/changes?after=0").expect(410, &format!("after commit {unseen}"));
    server.try_update("DROP GRAPH :g").expect(413, "max-quads");
}

pub fn users(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    relay.plan(|call| {
        if call.header("authorization") == Some("Bearer own") {
            Deed::Pass
        } else {
            Deed::Refuse(401)
        }
    });
    let server = store.proxy_at(&relay.url, "", &["--upstream-token", "own"]);
    let user =
        json!({"name": "user", "password": "long enough", "rights": ["read", "write", "accounts"]});
    server.api(Method::POST, "users", user).expect(201, "");
    let post = |server: &Server, media_type, text: &str| {
        let request = server.with_body(Method::POST, "/ds", media_type, [PREFIXES, text].concat());
        send(
            request
                .header("accept", "application/sparql-results+json")
                .basic_auth("user", Some("long enough")),
        )
    };
    server.try_update("INSERT DATA { GRAPH :g { :a :p 1 } }").expect(401, "");
    post(&server, "application/sparql-update", "INSERT DATA { GRAPH :g { :a :p 2 } }")
        .expect(204, "");
    post(&server, "application/sparql-query", "ASK { GRAPH :g { :a :p 2 } }").expect(200, "true");
    assert!(
        store.dump().len() == 1
            && relay.calls().iter().all(|call| call.header("authorization") == Some("Bearer own"))
    );
}
