//! The paths under `/-/`.

use http::Method;
use serde_json::json;

use crate::harness::{Daemon, EVERY_QUAD, JetStream, PREFIXES, Server, eventually, send};

const JSON: &str = "application/json";
const READINGS: &str = r#"
    :Reading a ev:AtomicEvent ; ev:on ev:External ;
      ev:field [ ev:name "patient" ; ev:datatype ev:IRI ], [ ev:name "pulse" ; ev:datatype xsd:integer ] .
    :Racing a ev:ComplexEvent ; ev:partitionBy "?patient" ;
      ev:stages ( [ ev:await [ ev:event :Reading ; ev:where "?pulse > 130" ] ] ) ."#;

#[test]
fn posted_events_fire_and_wait_lists_what_they_caused() {
    let server = Server::start(READINGS, &[]);
    server
        .post("/-/events/Reading", JSON, "\u{feff}{\"patient\": \"urn:p:1\", \"pulse\": 60}\r\n")
        .expect(202, "");
    let two = r#"[{"pulse": 140}, {"patient": "urn:p:1", "pulse": "150", "note": "dropped"}]"#;
    let fired =
        server.post("/-/events/Reading?wait=true", JSON, two).expect(200, "").json()["fired"]
            .take();
    assert_eq!(fired, json!(server.list("firings?")[1..]));
    assert_eq!(
        (&fired[2]["data"]["rule"], &fired[2]["data"]["fields"]),
        (&json!("Racing"), &json!({"patient": "urn:p:1", "pulse": 150}))
    );
    assert_eq!(server.list("rules")[0]["misses"], json!({"filterFalse": 1, "noKey": 1}));
}

#[test]
fn wrong_events_are_refused_whole_as_problems() {
    let server = Server::start(READINGS, &[]);
    for (path, media_type, body, status, cause) in [
        ("Reading", JSON, r#"[{"pulse": 1}, {"pulse": "fast"}]"#, 400, r#"event 2: field "pulse""#),
        ("Reading", JSON, r#"{"patient": "no iri"}"#, 400, "not an IRI"),
        ("Reading", JSON, "{", 400, "not JSON"),
        ("Reading", JSON, "7", 400, "JSON object"),
        ("Reading", JSON, &"[".repeat(100_000), 400, "max-nesting"),
        ("Reading", "application/yaml", "pulse: 1", 415, "text/csv"),
        ("Reading?wiat=true", JSON, "{}", 400, "wiat"),
        ("Raeding", JSON, "{}", 404, "did you mean Reading?"),
        ("Racing", JSON, "{}", 404, "no External rule"),
    ] {
        let answer = server.post(&format!("/-/events/{path}"), media_type, body).expect(status, "");
        assert_eq!(answer.header("content-type"), "application/problem+json");
        assert!(answer.json()["detail"].as_str().unwrap().contains(cause), "{}", answer.body);
    }
    server.get("/-/events/Reading").expect(405, "\"status\":405");
    server.get("/-/nothing").expect(404, "\"status\":404");
    assert!(server.list("firings?").is_empty());
}

#[test]
fn an_unknown_parameter_is_refused_with_those_that_the_document_lists() {
    let server = Server::start(READINGS, &[]);
    let document = server.get("/-/api/openapi.json").json();
    let mut checked = 0;
    for (path, item) in document["paths"].as_object().unwrap() {
        let is_own =
            path.starts_with("/-/") && !path.contains("/sparql") && path != "/-/rules/data";
        for (method, operation) in item.as_object().unwrap().iter().filter(|_| is_own) {
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let in_query = parameters.filter(|parameter| parameter["in"] == "query");
            let names =
                Vec::from_iter(in_query.map(|parameter| parameter["name"].as_str().unwrap()));
            if !names.is_empty() {
                let target = path.replace("{name}", "Reading").replace("{id}", "1") + "?wrong=1";
                let request = server.request(method.to_uppercase().parse().unwrap(), &target);
                send(request).expect(400, &format!("; use {}\"", names.join(", ")));
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 16);
}

#[test]
fn an_absence_fires_on_the_real_clock() {
    let rules = ":Ping a ev:AtomicEvent ; ev:on ev:External .
        :Silent a ev:ComplexEvent ; ev:stages ( [ ev:await :Ping ] [ ev:await [ ev:operator ev:Not ; ev:operands :Ping ] ; ev:within 0.2 ] ) .";
    let server = Server::start(rules, &[]);
    server.post("/-/events/Ping", JSON, r#"{"from": "x"}"#).expect(202, "");
    assert_eq!(
        eventually("the absence", || server.firings("Silent").pop())["data"]["fields"]["from"],
        "x"
    );
}

#[test]
fn firings_are_paged_oldest_first_and_only_the_latest_are_kept() {
    let server = Server::start(EVERY_QUAD, &["--keep-firings", "5"]);
    server.update("INSERT DATA { :a :p 1, 2, 3, 4, 5 }");
    server.update("DELETE DATA { :a :p 1, 2 }");
    let objects = |query: &str| {
        server
            .list(query)
            .iter()
            .map(|it| it["data"]["fields"]["obj"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(objects("firings?limit=2"), [3, 4, 5, 1, 2]);
    assert_eq!(objects("firings?limit=2&rule=Added"), [3, 4, 5]);
    let page = server.get("/-/api/firings?limit=2").json();
    assert_eq!(
        objects(&format!("firings?after={}", page["items"][1]["id"].as_str().unwrap())),
        [5, 1, 2]
    );
    server.get("/-/api/firings?limit=0").expect(400, "limit");
    server.get("/-/api/firings?after=then").expect(400, "after");
}

#[test]
fn a_change_lists_its_quads_in_pieces_without_what_the_match_hides() {
    let server = Server::start(
        r#":Edited a ev:AtomicEvent ; ev:on ev:Change ; ev:match "?s :hash []" ."#,
        &[],
    );
    server.update("INSERT DATA { :a :hash 'old' }");
    let hashes: Vec<_> = (0..1_000).map(|n| format!("'private{n}'")).collect();
    server.update(&format!(
        "DELETE DATA {{ :a :hash 'old' }} ; INSERT DATA {{ :a :hash {} }}",
        hashes.join(",")
    ));
    let firings = server.firings("Edited");
    let sizes = firings
        .iter()
        .map(|it| ["deleted", "inserted"].map(|side| it["data"][side].as_array().unwrap().len()));
    assert_eq!(sizes.collect::<Vec<_>>(), [[0, 1], [1, 999], [0, 1]]);
    assert_eq!(firings[1]["data"]["deleted"][0]["subj"]["value"], "http://example.org/shop/a");
    assert!(!json!(firings).to_string().contains("private"));
}

#[test]
fn only_health_answers_under_a_foreign_host_name() {
    let server = Server::start("", &[]);
    let under = |host: &str, path: &str| {
        send(server.request(Method::GET, path).header("host", host)).status
    };
    for path in ["/-/healthy", "/-/ready", "/$/ping", "/ds"] {
        assert_eq!(under("shop.example", path), 200, "{path}");
    }
    for (host, status) in [
        ("shop.example", 403),
        ("127.0.0.1.example:1", 403),
        ("localhost:1", 200),
        ("[::1]:1", 200),
    ] {
        assert_eq!(under(host, "/-/api/firings"), status, "{host}");
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_abort_in_a_cluster_hits_its_own_instance_after_timed_windows() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
        :Count a ev:Stream ; ev:from :A ; ev:partitionBy "?k" ; ev:range 3600 ; ev:select "SELECT (COUNT(*) AS ?n) {}" .
        :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."#;
    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "4"];
    let front = Server::start(rules, &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("A", (0..12).map(|k| json!({"k": k})).collect());
    let mut open = front.wait_for(12, "instances?");
    while let Some(instance) = open.pop() {
        let path = format!("/-/api/instances/{}", instance["id"]);
        send(front.request(Method::DELETE, &path)).expect(204, "");
        assert_eq!(front.list("instances?"), open);
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_history_of_a_cluster_finds_each_iri_in_its_own_partition() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
        :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."#;
    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "4"];
    let front = Server::start(rules, &flags);
    let ask = |pattern: &str| {
        let query = format!("{PREFIXES} ASK {{ {pattern} }}");
        front.post("/-/history/sparql", "application/sparql-query", query)
    };
    // The evaluator would take an error inside EXISTS for an answer.
    ask("FILTER NOT EXISTS { ?s a ev:Instance }").expect(503, "the cluster is not whole");
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("A", (0..12).map(|k| json!({"k": k})).collect());
    let instances = front.wait_for(12, "instances?");
    for firing in front.wait_for(12, "firings?") {
        let source = firing["source"].as_str().unwrap();
        let (_, number) = firing["id"].as_str().unwrap().rsplit_once('-').unwrap();
        let key = &firing["data"]["fields"]["k"];
        let id = &instances.iter().find(|open| open["fields"]["k"] == *key).unwrap()["id"];
        for resource in [format!("firing:{number}"), format!("instance:{id}")] {
            ask(&format!("<{source}:{resource}> ev:field [ ev:value {key} ]")).expect(200, "true");
        }
    }
}
