//! Rules that refuse writes, the writer of a commit, and undoing a commit. The same runs in front of each store.

use std::collections::HashSet;
use std::thread;

use http::Method;
use oxrdf::Quad;
use serde_json::{Value as Json, json};

use crate::harness::{Answer, EVERY_QUAD, PREFIXES, Server, assert_has, column, isomorphic, send};

pub const PRICES: &str = r#"
    :NoNegativePrice a ev:AtomicEvent ; ev:on ev:Insert ;
      ev:match "GRAPH :g { ?item :price ?price FILTER(?price < 0) }" ; ev:refuse "{{ item }} cannot cost {{ price }}" .
    :NoOrphan a ev:AtomicEvent ; ev:on ev:Appear ; ev:refuse "{{ order }} needs its item" ;
      ev:select "SELECT ?order { ?order :item ?item FILTER NOT EXISTS { ?item :price [] } }" .
    :Added a ev:AtomicEvent ; ev:on ev:Insert . :Removed a ev:AtomicEvent ; ev:on ev:Delete ."#;

const GRAPH: &str = "/ds/data?graph=http://example.org/shop/g";

/// The server has the rules [`PRICES`] and no data. `dump` gives all quads of its store.
pub fn every_way_to_write(server: &Server, dump: impl Fn() -> HashSet<Quad>) {
    server.update("INSERT DATA { GRAPH :g { :pen :price 2 . :o1 :item :pen } GRAPH :draft { :ink :price -1 } }");
    let before = dump();
    let turtle = format!("{PREFIXES} :fine :price 1 . :ink :price -1 .");
    let patch = "A <urn:fine> <urn:p> 1 <urn:g> .\nA <http://example.org/shop/ink> <http://example.org/shop/price> -1 <http://example.org/shop/g> .";
    for answer in [
        server.try_update("INSERT DATA { GRAPH :g { :fine :price 1 } } ; INSERT DATA { GRAPH :g { :ink :price -1 } }"),
        server.try_update("INSERT { GRAPH :g { ?item :price ?price } } WHERE { GRAPH :draft { ?item :price ?price } }"),
        server.try_update("ADD :draft TO :g"),
        server.try_update("MOVE :draft TO :g"),
        server.post(GRAPH, "text/turtle", &turtle),
        send(server.with_body(Method::PUT, GRAPH, "text/turtle", &turtle)),
        server.post("/ds/patch", "application/rdf-patch", patch),
    ] {
        assert_eq!(answer.expect(422, "").body, "http://example.org/shop/ink cannot cost -1\n");
    }
    server
        .try_update("DELETE WHERE { GRAPH :g { :pen ?p ?o } }")
        .expect(422, "shop/o1 needs its item");
    assert_eq!(dump(), before);
    assert_eq!(
        ["Added", "Removed", "NoNegativePrice"].map(|rule| server.firings(rule).len()),
        [3, 0, 0]
    );
    assert_eq!(server.metric("misses_total{reason=\"refused\",rule=\"NoNegativePrice\"}"), 7);
    assert_has(&server.get("/-/api/rules/NoOrphan").body, &["refused", "shop/o1"]);
    // Only the net change counts.
    server.update(
        "INSERT DATA { GRAPH :g { :x :price -5 } } ; DELETE DATA { GRAPH :g { :x :price -5 } }",
    );

    thread::scope(|scope| {
        for client in 0..8 {
            scope.spawn(move || {
                for round in 0..10 {
                    let (price, status) =
                        if (client + round) % 2 == 0 { (1, 204) } else { (-1, 422) };
                    let item = format!(":item{client}_{round}");
                    server
                        .try_update(&format!(
                            "INSERT DATA {{ GRAPH :g {{ {item} a :Item ; :price {price} }} }}"
                        ))
                        .expect(status, "");
                }
            });
        }
    });
    assert_eq!((dump().len(), server.firings("Added").len()), (83, 83));
}

fn revert(server: &Server, commit: Option<u64>) -> Answer {
    server.post(&format!("/-/api/commits/{}/revert", commit.unwrap()), "text/plain", "")
}

fn commits_about(server: &Server, resource: &str) -> Vec<u64> {
    let commits = server.list(&format!("commits?limit=2&about=http://example.org/shop/{resource}"));
    commits.iter().map(|commit| commit["commit"].as_u64().unwrap()).collect()
}

/// The server has the rules [`EVERY_QUAD`] and no data.
pub fn reverts(server: &Server, dump: impl Fn() -> HashSet<Quad>) {
    let first = server.update("INSERT DATA { GRAPH :g { :ann :home [ :city 'Oslo' ; :at [ :lat 59 ] ] . :bob :knows :ann } }");
    let original = dump();
    let moved = server.update("WITH :g DELETE { ?home :city ?old } INSERT { ?home :city 'Rome' } WHERE { ?home :city ?old }");
    let other = server.update("INSERT DATA { GRAPH :g { :bob :age 40 } }");
    revert(server, first).expect(409, &format!("commit {} has since changed", moved.unwrap()));
    assert_eq!(
        revert(server, moved).expect(200, r#""inserted":1,"deleted":1"#).commit(),
        other.map(|commit| commit + 1)
    );
    revert(server, moved).expect(409, "has since changed");
    let undone = revert(server, other).expect(200, "").commit();
    assert_eq!(dump(), original);

    let dropped = server.update("DROP GRAPH :g");
    let restored = revert(server, dropped).expect(200, r#""inserted":5"#).commit();
    assert_eq!(isomorphic(dump().iter().collect(), original.iter().collect()), Ok(()));
    let emptied = revert(server, restored).expect(200, r#""deleted":5"#).commit();
    assert_eq!(dump().len(), 0);
    assert_eq!(["Added", "Removed"].map(|rule| server.firings(rule).len()), [13, 13]);
    assert_eq!(
        commits_about(server, "bob"),
        [first, other, undone, dropped, restored, emptied].map(Option::unwrap)
    );
    assert_eq!(
        commits_about(server, "ann"),
        [first, dropped, restored, emptied].map(Option::unwrap)
    );
    revert(server, Some(999)).expect(404, "no commit");
}

#[test]
fn a_refused_request_changes_and_fires_nothing() {
    let server = Server::start(PRICES, &[]);
    every_way_to_write(&server, || server.quads());
}

#[test]
fn a_commit_can_be_reverted() {
    let server = Server::start(EVERY_QUAD, &[]);
    reverts(&server, || server.quads());
}

#[test]
fn a_revert_is_a_write_like_any_other() {
    let view = ":Priced a ev:View ; ev:into :priced ; ev:construct 'CONSTRUCT { ?s a :Priced } WHERE { ?s :price ?p }' .";
    let server = Server::start(&[PRICES, view].concat(), &[]);
    let priced = server.update("INSERT DATA { GRAPH :g { :pen :price 2 } }");
    let ordered =
        server.update("INSERT DATA { GRAPH :g { :o1 :item :pen } GRAPH :new { :a :b :c } }");
    revert(&server, priced).expect(422, "needs its item");
    revert(&server, ordered).expect(200, "");
    server.get("/ds/data?graph=http://example.org/shop/new").expect(404, "");
    revert(&server, priced).expect(200, r#""deleted":1"#);
    assert_eq!(server.quads().len(), 0);
}

#[test]
fn a_commit_whose_successors_are_forgotten_is_not_reverted() {
    let mut server = Server::start("", &["--keep-changes", "2000"]);
    let first = server.update("INSERT DATA { :a :p 0 }");
    (1..40).for_each(|n| _ = server.update(&format!("INSERT DATA {{ :a :p {n} }}")));
    revert(&server, first).expect(410, "keep-changes");
    server.restart();
    let forgotten = server.get("/-/api/commits").json()["completeAfter"].as_u64().unwrap();
    assert_eq!(commits_about(&server, "a"), Vec::from_iter(forgotten + 1..=40));
    assert!(forgotten > 1);
}

#[test]
fn a_refused_update_of_an_action_is_a_dead_letter() {
    let discount = ":Sale a ev:AtomicEvent ; ev:on ev:External ;
        ev:takeAction [ a ev:SparqlUpdate ; ev:update 'INSERT DATA { GRAPH :g { :pen :price -3 } }' ] .";
    let server = Server::start(&[PRICES, discount].concat(), &[]);
    server.event("Sale", json!({}));
    assert_has(&server.wait_for(1, "deliveries?state=dead")[0].to_string(), &["cannot cost -3"]);
    assert_eq!(server.quads().len(), 0);
}

#[test]
fn a_write_does_not_pass_if_its_rule_cannot_tell() {
    let slow =
        ":Slow a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :check ?o' ; ev:refuse 'no' ;
        ev:ask 'ASK { ?a :n ?x . ?b :n ?y . ?c :n ?z . ?d :n ?w FILTER(?x + ?y + ?z + ?w < 0) }' .";
    let server = Server::start(slow, &["--trigger-timeout", "0.2"]);
    server.update(&format!(
        "INSERT DATA {{ {} }}",
        String::from_iter((0..300).map(|n| format!(":s{n} :n {n} . ")))
    ));
    server.try_update("INSERT DATA { :a :check 1 }").expect(503, "Slow");
    assert_eq!(server.quads().len(), 300);
}

#[test]
fn a_commit_has_its_user_and_no_client_can_choose_it() {
    let rules = r#":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:select "SELECT (ev:user() AS ?by) {}" .
        :Locked a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?s ?p ?o FILTER(ev:user() != 'ann')" ;
          ev:refuse "{{ event.data.user }} may not delete" ."#;
    let mut server = Server::start(rules, &[]);
    let update = |server: &Server, user: &str, text: &str| {
        let request = server.with_body(
            Method::POST,
            "/ds",
            "application/sparql-update",
            [PREFIXES, text].concat(),
        );
        send(request.basic_auth(user, Some("password")).header("triplewire-origin", "ann \"x\""))
    };
    update(&server, "ann", "INSERT DATA { :a :p 1 }").expect(204, "");
    let user = |name| json!({"name": name, "password": "password", "rights": ["read", "write", "rules", "accounts"]});
    server.api(Method::POST, "users", user("ann")).expect(201, "");
    let get = |server: &Server, path| {
        send(server.request(Method::GET, path).basic_auth("ann", Some("password"))).expect(200, "")
    };
    let add =
        server.with_body(Method::POST, "/-/api/users", "application/json", user("bob").to_string());
    send(add.basic_auth("ann", Some("password"))).expect(201, "");
    update(&server, "bob", "INSERT DATA { :a :p 2 }").expect(204, "");
    update(&server, "bob", "CLEAR ALL").expect(422, "bob may not delete");
    update(&server, "ann", "CLEAR ALL").expect(204, "");
    server.restart();

    let firings = get(&server, "/-/api/firings").json()["items"].as_array().unwrap().clone();
    assert_eq!(column(&firings, "by"), json!(["", "bob"]));
    assert_eq!(
        Json::from_iter(firings.iter().map(|firing| firing["data"]["user"].clone())),
        json!(["", "bob"])
    );
    let commits =
        get(&server, "/-/api/commits?about=http://example.org/shop/a").json()["items"].clone();
    assert_eq!([0, 1, 2].map(|at| &commits[at]["user"]), ["", "bob", "ann"]);
    let time = commits[1]["time"].as_str().unwrap();
    let feed = get(&server, "/-/changes?after=1").body;
    assert_has(
        &feed,
        &[
            &format!("H time \"{}", &time[..19]),
            "H user \"bob\" .\nH origin \"ann \\\"x\\\"\" .\nTX .\n",
        ],
    );
}
