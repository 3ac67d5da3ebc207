//! RDF Patch as a write, and the terms of RDF 1.2 on their way through rules and the feed.

use http::Method;
use serde_json::json;

use crate::harness::{EVERY_QUAD, Server, column, exits_with, send, triplewire};

pub const MEDIA_TYPE: &str = "application/rdf-patch";

pub fn feed_after(server: &Server, commit: u64) -> String {
    let request = server.request(Method::GET, &format!("/-/changes?after={commit}"));
    send(request.header("accept", MEDIA_TYPE)).expect(200, "").body
}

#[test]
fn a_feed_applied_to_another_server_gives_the_same_quads() {
    let [source, copy] = [(); 2].map(|()| Server::start(EVERY_QUAD, &[]));
    source.update("INSERT DATA { :a :p [ :q 'x'@ar--rtl ] ~ _:r {| :by 'a\\n\"b' |} GRAPH :g { :a :p 1.50 } }");
    copy.post("/ds", MEDIA_TYPE, feed_after(&source, 0)).expect(200, "");
    assert_eq!(copy.quads(), source.quads());
    source.update("DELETE WHERE { ?s :q ?o } ; MOVE DEFAULT TO :h");
    send(copy.with_body(Method::PATCH, "/ds/patch", MEDIA_TYPE, feed_after(&source, 1)))
        .expect(200, "");
    assert_eq!((copy.quads(), copy.firings("Removed").len()), (source.quads(), 4));
}

#[test]
fn a_patch_is_whole_or_changes_nothing() {
    let server = Server::start(EVERY_QUAD, &[]);
    let row = "A <urn:a> <urn:p> 1 .";
    for (patch, status, message) in [
        (format!("TX .\n{row}\n"), 400, "cut off"),
        (format!("{row}\nA <urn:a> <urn:p> .\n"), 400, "line 2"),
        (format!("{row}\nX ."), 400, "a row such as"),
        (format!("TX .\n{row}\nTA ."), 200, ""),
        (format!("{row}\nD <urn:a> <urn:p> 1 ."), 200, ""),
    ] {
        let answer = server.post("/ds/patch", MEDIA_TYPE, &patch).expect(status, message);
        assert_eq!(answer.commit(), None, "{patch}");
    }
    let saved = format!(
        "\u{feff}H id <urn:x> .\r\nPA \"ex\" <urn:ex:> .\r\n\r\n# rows\r\n{row}\r\nA <_:-1:a> <urn:p> _:b .\r\n"
    );
    server.post("/ds/patch", MEDIA_TYPE, saved).expect(200, "");
    server.post("/ds/patch", MEDIA_TYPE, "D <_:-1:a> <urn:p> <_:b> .").expect(200, "");
    assert_eq!((server.quads().len(), server.firings("Added").len()), (1, 2));
}

#[test]
fn rules_match_inside_triple_terms_and_keep_directions() {
    let rules = r#":Claimed a ev:AtomicEvent ; ev:on ev:Insert ;
        ev:match "[] <http://www.w3.org/1999/02/22-rdf-syntax-ns#reifies> <<( ?who :name ?name )>>" ."#;
    let server = Server::start(rules, &[]);
    server.update("INSERT DATA { :a :name 'x'@ar--rtl {| :by :b |} ; :age 3 {| :by :b |} }");
    let firings = server.firings("Claimed");
    assert_eq!(column(&firings, "who"), json!(["http://example.org/shop/a"]));
    let name = json!({"type": "literal", "value": "x", "xml:lang": "ar", "its:dir": "rtl"});
    assert_eq!(firings[0]["data"]["bindings"]["name"], name);
}

#[test]
fn nobody_else_has_the_origin_of_outside_writes() {
    let server = Server::start("", &[]);
    let update = server.with_body(Method::POST, "/ds", "application/sparql-update", "CLEAR ALL");
    send(update.header("triplewire-origin", "outside")).expect(400, "choose another");
    let rule = r#"PREFIX ev: <http://EventFramework/Schema/>
        <urn:x:outside> a ev:AtomicEvent ; ev:on ev:Delete ;
            ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT DATA { <urn:a> <urn:p> 1 }" ] ."#;
    std::fs::write(server.file("outside.ttl"), rule).unwrap();
    let report = exits_with(1, triplewire(server.folder.path()).args(["check", "outside.ttl"]));
    assert!(report.contains("rename the rule"), "{report}");
    let found = server.api(Method::POST, "reconcile", json!(null)).json();
    assert_eq!(found, json!({"inserted": 0, "deleted": 0}));
}
