//! The rules as a dataset, their switches, backfill, and the history as RDF.

use std::fs;

use http::Method;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{
    Answer, PREFIXES, Receiver, Server, assert_has, column, exits_with, send, triplewire,
};

const FILE: &str = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:field "k" ."#;
const STORED: &str = r#":Paid a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?o :paid ?k" .
    :R a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages (
      [ ev:await :A ; ev:hasCondition "?k > 0", [ ev:ask "ASK { FILTER NOT EXISTS { [] :blocks ?k } }" ] ]
      [ ev:await :Paid ; ev:within "P1D" ] ) ."#;

fn update(server: &Server, text: &str) -> Answer {
    server.post("/-/rules/update", "application/sparql-update", [PREFIXES, text].concat())
}

fn rows(server: &Server, dataset: &str, query: &str) -> Vec<String> {
    let query = [PREFIXES, "PREFIX prov: <http://www.w3.org/ns/prov#>", query].concat();
    let request = server.with_body(
        Method::POST,
        &format!("/-/{dataset}/sparql"),
        "application/sparql-query",
        query,
    );
    send(request.header("accept", "text/csv"))
        .expect(200, "")
        .body
        .lines()
        .skip(1)
        .map(str::to_owned)
        .collect()
}

fn open_one(server: &Server) {
    server.post("/-/events/A?wait=true", "application/json", r#"{"k": 1}"#).expect(200, "");
}

#[test]
fn a_written_rule_is_live_at_once_and_keeps_its_instances_until_it_is_removed() {
    let mut server = Server::start(FILE, &[]);
    server.put_rules("urn:g", STORED).expect(201, "");
    open_one(&server);
    let rules =
        "SELECT ?r { ?r a ?class FILTER(?class IN (ev:AtomicEvent, ev:ComplexEvent)) } ORDER BY ?r";
    assert_eq!(
        rows(&server, "rules", rules),
        ["A", "Paid", "R"].map(|name| format!("http://example.org/shop/{name}"))
    );

    // Neither an edit by SPARQL, nor a trip through a format without prefixes, nor a kill changes R.
    update(
        &server,
        "INSERT DATA { GRAPH <urn:g> { :R ev:description 'new' ; ev:takeAction [ a ev:Log ] } }",
    )
    .expect(204, "");
    let triples =
        server.get("/-/rules/data?graph=urn:g&output=nt").expect(200, "shacl#declare").body;
    let reversed = Vec::from_iter(triples.lines().rev()).join("\n");
    send(server.with_body(
        Method::PUT,
        "/-/rules/data?graph=urn:g",
        "application/n-triples",
        reversed,
    ))
    .expect(200, "");
    let xml = server.get("/-/rules/data?graph=urn:g&output=xml").body;
    send(server.with_body(Method::PUT, "/-/rules/data?graph=urn:g", "application/rdf+xml", xml))
        .expect(200, "");
    server.restart();
    server.update("INSERT DATA { :o :paid 1 }");
    assert_eq!(column(&server.firings("R"), "k"), json!([1]));

    open_one(&server);
    let changed = update(
        &server,
        "WITH <urn:g> DELETE { ?s ev:within ?d } INSERT { ?s ev:within 9 } WHERE { ?s ev:within ?d }",
    );
    assert_eq!(changed.expect(204, "").header("triplewire-dropped"), "");
    let removed = send(server.request(Method::DELETE, "/-/rules/data?graph=urn:g"));
    assert_eq!(removed.expect(204, "").header("triplewire-dropped"), "1");
    server.get("/-/rules/data?graph=urn:g").expect(404, "");
    assert_eq!(server.list("rules?").len(), 1);
}

#[test]
fn an_updates_prefixes_hold_in_its_rules() {
    let server = Server::start("", &[]);
    update(&server, "INSERT DATA { :I a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :p ?o' }")
        .expect(204, "");
    let other = "PREFIX : <urn:other:> INSERT DATA { :J a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :p ?o' }";
    update(&server, other).expect(422, "stands for both");
    server.update("INSERT DATA { :s :p 1 }");
    assert_eq!(server.firings("I").len(), 1);
}

#[test]
fn a_wrong_write_is_refused_whole_and_files_are_read_only() {
    let server = Server::start(FILE, &[]);
    server.put_rules("urn:g", STORED).expect(201, "");
    let before = rows(&server, "rules", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }");
    let wrong = server
        .put_rules("urn:g", &STORED.replace("ev:within", "ev:witin"))
        .expect(422, "did you mean ev:within");
    assert_eq!(wrong.header("content-type"), "application/problem+json");
    assert_has(&wrong.body, &["<urn:g>:5:", "rule R"]);
    server.put_rules("urn:h", ":X a").expect(422, "Turtle");
    server
        .put_rules("urn:h", ":Paid2 a ev:AtomicEvent ; ev:on ev:External ; ev:name 'A' .")
        .expect(422, "two rules are named A");
    server.put_rules("urn:h", ":A ev:isActive false .").expect(422, "read-only");
    update(&server, "DELETE WHERE { GRAPH <urn:g> { :Paid ?p ?o } }")
        .expect(422, "Paid is not a rule");
    update(&server, "DROP ALL").expect(422, "read-only");
    update(&server, "INSERT { GRAPH ?g { :A ev:description 'x' } } WHERE { GRAPH ?g { :A a [] } }")
        .expect(422, "read-only");
    update(&server, "INSERT nonsense").expect(400, "");
    assert_eq!(rows(&server, "rules", "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"), before);
    assert_has(&server.reload(""), &["not reloaded", "A is not a rule"]);
}

#[test]
fn a_written_rule_reaches_only_allowed_hosts_with_secrets_that_list_them() {
    let (receiver, folder) = (Receiver::accepting(), TempDir::new().unwrap());
    let settings = "allow-hosts = '127.0.0.1'\n[secrets]\nopen = 'value1'\nfar = { value = 'value2', hosts = ['far.invalid'] }\nhook.hosts = ['127.0.0.1']";
    fs::write(folder.path().join("settings.toml"), settings).unwrap();
    let mut server = Server::start_in(folder, &["--config", "settings.toml"], |command| command);
    let with = |terms: &str| {
        server.put_rules("urn:g", &format!("{FILE} :A {} .", terms.replace("URL", &receiver.url)))
    };
    for terms in [
        "ev:takeAction [ a ev:Webhook ; ev:url 'http://far.invalid/' ]",
        "ev:takeAction [ a ev:Soap ; ev:endpointaddress 'http://far.invalid/' ; ev:methodename 'm' ]",
        "ev:takeAction [ a ev:SparqlUpdate ; ev:endpoint 'http://far.invalid/' ; ev:update 'CLEAR ALL' ]",
        "ev:takeAction [ a ev:SparqlUpdate ; ev:update 'LOAD <http://far.invalid/>' ]",
        "ev:takeAction [ a ev:Log ; ev:forEach 'SELECT * { SERVICE <http://far.invalid/> { ?s ?p ?o } }' ]",
        "ev:hasCondition [ ev:endpoint 'http://far.invalid/' ; ev:ask 'ASK {}' ]",
    ] {
        with(terms).expect(422, "allow-list");
    }
    let header = |name| {
        format!(
            "ev:takeAction [ a ev:Webhook ; ev:url 'URL' ; ev:header 'K: {{{{ secret(\"{name}\") }}}}' ]"
        )
    };
    with(&header("open")).expect(422, "lists its hosts");
    with(&header("far")).expect(422, "does not list the host 127.0.0.1");
    with(&format!("ev:takeAction [ {} ]", receiver.action())).expect(201, "");
    server.event("A", json!({}));
    receiver.wait_for(1)[0].verified();

    // Narrower settings do not keep the server from starting, and do hold.
    server.wait_for_deliveries();
    fs::write(server.file("settings.toml"), settings.split_once('\n').unwrap().1).unwrap();
    server.restart();
    server.event("A", json!({}));
    assert_has(
        &server
            .list("deliveries?")
            .iter()
            .chain(&server.wait_for(1, "deliveries?state=dead"))
            .map(Json::to_string)
            .collect::<String>(),
        &["allow-list"],
    );
}

#[test]
fn a_switch_outlasts_reloads_and_restarts() {
    let rules = [FILE, STORED].concat();
    let mut server = Server::start(&rules, &[]);
    open_one(&server);
    let off =
        server.api(Method::POST, "rules/R/deactivate", Json::Null).expect(200, r#""active":false"#);
    assert_eq!(off.header("triplewire-dropped"), "1");
    server.api(Method::POST, "rules/Paid/deactivate", Json::Null).expect(200, "");
    server.api(Method::POST, "rules/Payd/activate", Json::Null).expect(404, "did you mean Paid");
    server.reload(&format!("{rules} # edited"));
    server.restart();
    open_one(&server);
    server.update("INSERT DATA { :o :paid 1 }");
    assert!(server.list("instances?").is_empty() && server.firings("Paid").is_empty());
    for rule in ["R", "Paid"] {
        server
            .api(Method::POST, &format!("rules/{rule}/activate"), Json::Null)
            .expect(200, r#""switched":false"#);
    }
    open_one(&server);
    server.update("INSERT DATA { :p :paid 1 }");
    assert_eq!(server.firings("R").len(), 1);
}

#[test]
fn backfill_fires_one_rule_for_what_the_store_holds() {
    let server = Server::start("", &[]);
    server.update("INSERT DATA { :a :p 1 ; :ok true . :b :p 2 . GRAPH :g { :a :p 3 } }");
    let rules = r#":I a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :p ?o" ; ev:ask "ASK { ?s :ok true }" .
        :C a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?subj" . :D a ev:AtomicEvent ; ev:on ev:Delete ."#;
    server.put_rules("urn:g", rules).expect(201, "");
    let backfill = |path: &str| server.api(Method::POST, &format!("rules/{path}"), Json::Null);
    backfill("C/backfill?dry-run=true").expect(200, r#""count":2"#);
    backfill("I/backfill").expect(200, r#""count":2"#);
    backfill("D/backfill").expect(409, "Insert, Appear, Change or Violation");
    assert_eq!(column(&server.list("firings?"), "o"), json!([1, 3]));
}

#[test]
fn the_history_shows_firings_their_causes_and_open_instances() {
    let server = Server::start(&[FILE, STORED].concat(), &["--max-history", "2"]);
    open_one(&server);
    let instances = "SELECT ?name ?stage ?k { ?i a ev:Instance ; ev:name ?name ; ev:stage ?stage ; ev:deadline [] ;
        ev:field [ ev:name 'k' ; ev:value ?k ] ; prov:wasDerivedFrom/ev:rule :A }";
    assert_eq!(rows(&server, "history", instances), ["R,2,1"]);
    server.update("INSERT DATA { :o :paid 1 }");
    assert!(rows(&server, "history", instances).is_empty());
    let causes = "SELECT ?name ?commit ?kept { [] a ev:Firing, :R ; prov:generatedAtTime [] ; prov:wasDerivedFrom ?cause .
        ?cause ev:name ?name OPTIONAL { ?cause ev:commit ?commit }
        BIND(EXISTS { ?cause prov:alternateOf [ a ev:Firing ] } AS ?kept) } ORDER BY ?name";
    assert_eq!(rows(&server, "history", causes), ["A,,false", "Paid,1,true"]);
    server.post("/-/history/sparql", "application/sparql-update", "DROP ALL").expect(415, "");
}

/// Opens an instance of `Pair` for each key below `count`.
fn open_pairs(count: u64, flags: &[&str]) -> Server {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
        :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ."#;
    let server = Server::start(rules, flags);
    server.event("A", (0..count).map(|k| json!({"k": k})).collect());
    server
}

#[test]
fn a_query_of_the_history_keeps_no_memory() {
    let server = open_pairs(4_000, &[]);
    let heap = || server.metric(r#"limit_used{setting="max-memory"}"#);
    let count =
        |pattern| rows(&server, "history", &format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}"));
    // The lists fill the database's own cache, which the queries would fill otherwise.
    assert_eq!(server.list("firings?limit=10000").len(), 4_000);
    assert_eq!(server.list("instances?limit=10000").len(), 4_000);
    let before = heap();
    assert_eq!(count("?i a ev:Instance ; ev:field [ ev:name 'k' ]"), ["4000"]);
    assert_eq!(count("?s ?p ?o"), ["108000"]);
    let kept = heap().saturating_sub(before);
    assert!(kept < 4 << 20, "the queries left {kept} bytes behind");
}

#[test]
fn a_join_of_the_history_does_not_read_everything_for_each_row() {
    // Reading everything for each row would take 18 million reads, and so pass the query's timeout.
    let server = open_pairs(3_000, &[]);
    for pattern in [
        "?f a ev:Firing FILTER EXISTS { ?cause prov:alternateOf ?f }",
        "?f a ev:Firing ; ev:field/ev:value ?k . ?i ev:field/ev:value ?k ; ev:stage 2",
        "?i a ev:Instance FILTER NOT EXISTS { ?other ev:deadline ?time }",
        "?i a ev:Instance ; prov:wasDerivedFrom/prov:alternateOf [ a ev:Firing ]",
    ] {
        let query = format!("SELECT (COUNT(*) AS ?n) {{ {pattern} }}");
        assert_eq!(rows(&server, "history", &query), ["3000"], "{pattern}");
    }
}

#[test]
fn an_iri_finds_only_what_the_history_lists() {
    let server = open_pairs(5, &["--max-history", "3"]);
    let source = server.list("firings?")[0]["source"].as_str().unwrap().to_owned();
    let key_of = |resource: String| {
        let query = format!("SELECT ?k {{ <{source}:{resource}> ev:field [ ev:value ?k ] }}");
        rows(&server, "history", &query)
    };
    let listed = |class| {
        let query = format!("SELECT ?k {{ [] a {class} ; ev:field [ ev:value ?k ] }} ORDER BY ?k");
        rows(&server, "history", &query)
    };
    assert_eq!(listed("ev:Firing"), ["2", "3", "4"]);
    assert_eq!(
        Vec::from_iter((0..=6).flat_map(|n| key_of(format!("firing:{n}")))),
        ["2", "3", "4"]
    );
    assert_eq!(listed("ev:Instance"), ["0", "1", "2"]);
    let instances = server.list("instances?");
    let found = instances.iter().flat_map(|open| key_of(format!("instance:{}", open["id"])));
    assert_eq!(Vec::from_iter(found), ["0", "1", "2"]);
    assert_eq!(key_of(format!("instance:{}:cause:1", instances[0]["id"])), ["0"]);
    for unknown in ["firing:05", "firing:5:cause:1", "firing:5:field:0", "instance:0", "firing"] {
        assert!(key_of(unknown.into()).is_empty(), "{unknown}");
    }
}

#[test]
fn check_warns_of_what_is_sound_but_doubtful() {
    let folder = TempDir::new().unwrap();
    let update = |text| format!("ev:takeAction [ a ev:SparqlUpdate ; ev:update '{text}' ]");
    let stamp = update("INSERT { ?s :seen true } WHERE {}");
    let later = |stage| format!(":R a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] [ {stage} ] )");
    for (rule, warning) in [
        (format!(":R a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s ?p ?o' ; {stamp}"), "loop: R → R"),
        (format!(":R a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :p ?o' ; {stamp}"), ""),
        (format!(":R a ev:AtomicEvent ; ev:on ev:Delete ; ev:match '?s ?p ?o' ; {stamp}"), ""),
        (format!(":R a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy '?s' ; ev:match '?s ?p ?o FILTER(?p != :seen)' ; {stamp}"), ""),
        (later("ev:await :A ; ev:takeAction [ a ev:Signal ; ev:event :A ]"), "loop: R → A → R"),
        (later("ev:await [ ev:operator ev:Or ; ev:operands :A, [ ev:operator ev:Not ; ev:operands :A ] ] ; ev:within 1"), "always true"),
        (later("ev:await :A ; ev:onTimeout [ a ev:Log ]"), "never runs"),
        (later("ev:await :A") + " . :A ev:isActive false", "switched off"),
        (":R a ev:AtomicEvent ; ev:on ev:Delete ; ev:hasCondition [ ev:ask 'ASK { ?subj a [] }' ]".into(), "after the quad was deleted"),
        (format!(":R a ev:AtomicEvent ; ev:on ev:External ; {}", update("DELETE WHERE { ?user ?p ?o }")), "not declared"),
        (":A ev:period 5".into(), "changes nothing"),
    ] {
        fs::write(folder.path().join("r.ttl"), format!("{PREFIXES} {FILE} {rule} .")).unwrap();
        let output = exits_with(0, triplewire(folder.path()).args(["check", "r.ttl"]));
        assert!(output.contains(warning) && output.contains("warning") != warning.is_empty(), "{rule}\n{output}");
    }
}

#[test]
fn graphs_that_were_added_one_by_one_come_back_after_a_kill() {
    let receiver = Receiver::accepting();
    let mut server = Server::start(FILE, &["--allow-hosts", "127.0.0.1"]);
    let trigger = |name: &str| {
        let action = format!("[ a ev:Webhook ; ev:url '{}' ]", receiver.url);
        format!(
            ":{name} a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?o :paid ?k' ; ev:takeAction {action} ."
        )
    };
    server.put_rules("urn:g", STORED).expect(201, "");
    open_one(&server);
    // Each moves the rules that hold state to other positions.
    for name in ["B", "Z", "Paid2"] {
        server.put_rules(&format!("urn:{name}"), &trigger(name)).expect(201, "");
    }
    server
        .put_rules("urn:twice", &trigger("B").replace(":B", ":Other ev:name 'B' ;"))
        .expect(422, "two rules are named B");
    server.restart();
    server.put_rules("urn:C", &trigger("C")).expect(201, "");
    server.update("INSERT DATA { :order :paid 1 }");
    let fired =
        server.list("firings?limit=100").into_iter().map(|firing| firing["data"]["rule"].clone());
    assert_eq!(Json::from_iter(fired), json!(["A", "B", "C", "Paid", "R", "Paid2", "Z"]));
    receiver.wait_for(4);
}
