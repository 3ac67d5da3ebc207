//! One server's firings as another's events.

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{NASTY, Receiver, Server, assert_has, column, eventually, send};

const CENTRE: &str = ":Added a ev:AtomicEvent ; ev:on ev:External .
    :Removed a ev:AtomicEvent ; ev:on ev:External .";

/// A server that forwards its rules `Added` and `Removed`, as a source of the centre.
pub fn satellite(centre: &Server, pattern: &str) -> Server {
    let source = json!({"name": "far", "events": ["Added", "Removed"]});
    let source = centre.api(Method::POST, "sources", source).expect(201, "").json();
    let rules = format!(
        r#":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "{pattern}" ; ev:takeAction :Centre .
        :Removed a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "{pattern}" ; ev:takeAction :Centre .
        :Centre a ev:Forward ; ev:url "{}" ; ev:header "Authorization: Bearer {}" ."#,
        centre.url,
        source["token"].as_str().unwrap(),
    );
    Server::start(&rules, &[])
}

/// The rule and the exact fields of each firing.
fn story(server: &Server) -> Vec<(Json, Json)> {
    let firings = server.list("firings?limit=10000");
    firings
        .iter()
        .map(|firing| (firing["data"]["rule"].clone(), firing["data"]["bindings"].clone()))
        .collect()
}

/// The first delivery, once its failure has this text.
fn stuck(satellite: &Server, cause: &str) -> Json {
    eventually(cause, || {
        let first = satellite.get("/-/api/deliveries?limit=1").json()["items"][0].clone();
        first.to_string().contains(cause).then_some(first)
    })
}

fn batch(sender: &str, numbers: &[u64]) -> Json {
    let firings = numbers.iter().map(|number| {
        let bindings = json!({"n": {"type": "literal", "value": format!("{sender}{number}")}});
        json!({"number": number, "rule": "Added", "time": "2026-01-01T00:00:00Z", "bindings": bindings})
    });
    json!({"sender": sender, "firings": Json::from_iter(firings)})
}

#[test]
fn terms_arrive_as_they_are() {
    let centre = Server::start(CENTRE, &[]);
    let satellite = satellite(&centre, "?s ?p ?o");
    let nasty = oxrdf::Literal::from(NASTY);
    satellite.update(&format!(
        r#"INSERT DATA {{ [] :p "01"^^xsd:int, 1.50, 1e0, "x"^^xsd:integer, "a"@de-at, "b"^^:T, :o, "", {nasty} }}"#
    ));
    satellite.wait_for_deliveries();
    assert_eq!(story(&centre).len(), 9);
    assert_eq!(story(&centre), story(&satellite));
    assert_has(&json!(story(&centre)).to_string(), &[r#""01""#, r#""1.50""#, "bnode"]);
}

#[test]
fn firings_of_all_rules_keep_their_order_and_count_once_whoever_is_killed() {
    let mut centre = Server::start(CENTRE, &["--keep-event-ids", "0.001"]);
    let mut satellite = satellite(&centre, "?s :n ?o");
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..12 {
        let values = Vec::from_iter((0..150).map(|n| (round * 150 + n).to_string())).join(", ");
        satellite.update(&format!("INSERT DATA {{ :a :n {values} }}"));
        satellite.update("DELETE WHERE { ?s :n ?o }");
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..60)));
        if round % 3 == 0 { centre.restart_in_place() } else { satellite.restart() }
    }
    satellite.wait_for_deliveries();
    let arrived = story(&centre);
    assert_eq!(arrived.len(), 3_600);
    assert!(arrived == story(&satellite));
}

#[test]
fn a_number_counts_once_for_each_sender_and_source() {
    let mut centre = Server::start(CENTRE, &[]);
    let post = |centre: &Server, body| centre.api(Method::POST, "forwarded", body);
    assert_eq!(post(&centre, batch("a", &[1, 5])).json(), json!({"accepted": 2}));
    centre.restart();
    let again = post(&centre, batch("a", &[1, 5, 6])).json();
    assert_eq!(again, json!({"accepted": 3, "repeated": 2}));
    post(&centre, batch("b", &[1])).expect(202, "");
    post(&centre, batch("a", &[8, 7])).expect(400, "numbers must rise");
    let source = centre.api(Method::POST, "sources", json!({"name": "s", "events": ["Added"]}));
    let as_source = |body: Json| {
        let request = centre.with_body(
            Method::POST,
            "/-/api/forwarded",
            "application/json",
            body.to_string(),
        );
        send(request.bearer_auth(source.json()["token"].as_str().unwrap()))
    };
    as_source(batch("a", &[2])).expect(202, "");
    let mut other = batch("a", &[3, 4]);
    other["firings"][1]["rule"] = "Removed".into();
    as_source(other.clone()).expect(403, "not registered for Removed");
    other["firings"][1]["bindings"]["n"] = json!({"type": "uri", "value": "a> b"});
    post(&centre, other).expect(400, "is not an IRI");
    assert_eq!(column(&centre.list("firings?limit=9"), "n"), json!(["a1", "a5", "a6", "b1", "a2"]));
}

#[test]
fn a_refused_firing_holds_up_later_ones_until_it_is_discarded() {
    let rules = r#":Added a ev:AtomicEvent ; ev:on ev:External ;
        ev:field "firedAt", [ ev:name "o" ; ev:datatype xsd:integer ] . :Removed a ev:AtomicEvent ; ev:on ev:External ."#;
    let centre = Server::start(rules, &[]);
    let mut satellite = satellite(&centre, "?s :n ?o");
    satellite.restart_with(&["--rules", "rules.ttl", "--retry-for", "0.001"]);
    for value in ["1", "'two'", "3"] {
        satellite.update(&format!("INSERT DATA {{ :a :n {value} }}"));
    }
    let first = stuck(&satellite, "is not an xsd:integer");
    assert_eq!(column(&centre.firings("Added"), "o"), json!([1]));
    let path = format!("deliveries/{}", first["id"].to_string().trim_matches('"'));
    assert!(satellite.api(Method::DELETE, &path, Json::Null).status < 300);
    let firings = centre.wait_for(2, "firings?rule=Added");
    assert_eq!(column(&firings, "o"), json!([1, 3]));
    assert_eq!(firings[0]["data"]["fields"]["firedAt"], satellite.firings("Added")[0]["time"]);
}

#[test]
fn a_server_that_is_no_centre_takes_nothing_and_twins_get_a_warning() {
    let receiver = Receiver::accepting();
    let forward = format!("[ a ev:Forward ; ev:url {:?} ]", receiver.url);
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:Insert ; ev:takeAction {forward} .
        :B a ev:AtomicEvent ; ev:on ev:Delete ; ev:takeAction {forward} ."
    );
    let satellite = Server::start(&rules, &[]);
    satellite.update("INSERT DATA { :a :n 1 }");
    stuck(&satellite, "is that a Triplewire server?");
    assert_has(&satellite.log(), &["their firings may pass each other"]);
}
