//! Rules as they were written, their outlines, and drafts that are checked and tried.

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{PREFIXES, Receiver, Server, assert_has};

const PLACED: &str =
    r#":Placed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :total ?total" ."#;
const UNPAID: &str = r#"# Mine
    :Paid a ev:AtomicEvent ; ev:on ev:External ; ev:field [ ev:name "order" ; ev:datatype ev:IRI ] .
    :Unpaid a ev:ComplexEvent ; ev:partitionBy "?order" ; ev:takeAction :Tell ; ev:stages (
      [ ev:await [ ev:event :Placed ; ev:where "?total  >  10" ] ]
      [ ev:await [ ev:operator ev:Not ; ev:operands :Paid ] ; ev:within "P30D" ] ) ."#;
const TELL: &str = ":Tell a ev:Log .";

fn draft(server: &Server, verb: &str, turtle: &str, sample: Json) -> Json {
    let body =
        json!({"graph": "urn:draft", "turtle": ([PREFIXES, turtle].concat()), "sample": sample});
    server.api(Method::POST, &format!("drafts/{verb}"), body).expect(200, "").json()
}

#[test]
fn a_check_says_where_a_draft_is_wrong_as_a_write_would_and_changes_nothing() {
    let server = Server::start(PLACED, &[]);
    let wrong = "\n:Größe a ev:AtomicEvent ; ev:on ev:Insrt .";
    let verdict = draft(&server, "check", wrong, Json::Null);
    let problem = &verdict["problems"][0];
    assert_eq!((&verdict["valid"], &problem["document"]), (&json!(false), &verdict["document"]));
    assert_eq!([&problem["line"], &problem["column"], &problem["endColumn"]], [3, 33, 41]);
    server.put_rules("urn:draft", wrong).expect(422, "Insrt");

    let hook = r#":Tell a ev:Webhook ; ev:url "http://crm.invalid/" ."#;
    let verdict = draft(&server, "check", &[UNPAID, hook].concat(), Json::Null);
    assert_has(&verdict["problems"].to_string(), &["allow-hosts"]);
    let verdict = draft(&server, "check", &[UNPAID, TELL].concat(), Json::Null);
    assert_eq!((&verdict["problems"], &verdict["rules"]), (&json!([]), &json!(["Paid", "Unpaid"])));
    assert_eq!(server.list("rules").len(), 1);

    let body = json!({"graph": "no iri", "turtle": ""});
    server.api(Method::POST, "drafts/check", body).expect(400, "is not an IRI");
}

#[test]
fn a_trial_runs_on_virtual_time_with_the_rules_that_it_needs_and_reaches_nothing() {
    let receiver = Receiver::accepting();
    let others = ":All a ev:AtomicEvent ; ev:on ev:Insert . :Tick a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 3600 .";
    let server = Server::start(&[PLACED, others].concat(), &[]);
    let sample = json!({"data": ":old :total 99 .", "steps": [
        {"update": "INSERT DATA { :a :total 30 . :b :total 5 . :c :total 20.5 . :old :total 99 }"},
        {"wait": "P1D", "event": "Paid", "fields": {"order": ":a", "note": null}},
        {"update": "INSERT NONSENSE"},
        {"wait": 2_505_600},
    ]});
    let turtle = format!("{UNPAID} :Tell {} .", receiver.action());
    let steps = draft(&server, "try", &turtle, sample)["steps"].take();
    let names = |step: usize, list: &str| {
        Json::from_iter(
            steps[step][list]["items"].as_array().unwrap().iter().map(|it| it["name"].clone()),
        )
    };
    assert_eq!(names(0, "fired"), json!(["Placed", "Placed", "Placed"]));
    assert_eq!(steps[0]["misses"]["items"][0]["fields"]["total"], 5);
    assert_eq!(
        [names(0, "open"), names(1, "open")],
        [json!(["Unpaid", "Unpaid"]), json!(["Unpaid"])]
    );
    assert!(steps[1]["error"].is_null() && steps[2]["error"].is_string());
    assert_eq!([names(3, "fired"), names(3, "calls")], [json!(["Unpaid"]), json!(["Tell"])]);
    assert_eq!(steps[3]["fired"]["items"][0]["fields"]["total"], 20.5);
    assert_eq!(steps[3]["time"], "2026-01-31T00:00:00.000Z");
    assert!(server.quads().is_empty() && server.firings("Placed").is_empty());
    assert!(receiver.received().is_empty());
}

#[test]
fn a_trial_that_would_not_end_is_stopped() {
    let server = Server::start("", &["--trigger-timeout", "0.3"]);
    let timer = ":Tick a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 1 .";
    let answer = draft(&server, "try", timer, json!({"steps": [{"wait": "P9999D"}, {"wait": 1}]}));
    assert_has(answer["steps"][0]["error"].as_str().unwrap(), &["shorter wait", "trigger-timeout"]);
    assert!(answer["steps"][1].is_null());
    let body = json!({"graph": "default", "turtle": "", "sample": {"stops": []}});
    server.api(Method::POST, "drafts/try", body).expect(422, "unknown field `stops`");
}

#[test]
fn a_saved_rule_keeps_its_words_and_counts_its_instances_by_stage() {
    let server = Server::start(PLACED, &[]);
    server.put_rules("urn:mine", &[UNPAID, TELL].concat()).expect(201, "");
    let documents = server.list("documents");
    assert_eq!([&documents[0]["isFile"], &documents[1]["isFile"]], [true, false]);
    assert_eq!(
        server.list("documents?graph=urn:mine")[0]["turtle"],
        [PREFIXES, UNPAID, TELL].concat()
    );

    server.update("INSERT DATA { :a :total 30 . :b :total 40 . :c :total 50 }");
    server.event("Paid", json!({"order": "http://example.org/shop/a"}));
    let rule = server.get("/-/api/rules/Unpaid").json();
    assert_eq!((&rule["instancesByStage"], &rule["openInstances"]), (&json!([0, 2]), &json!(2)));
    let (outline, stages) = (&rule["outline"], &rule["outline"]["stages"]);
    assert_eq!([&outline["graph"], &stages[0]["set"]["where"]], ["urn:mine", "?total  >  10"]);
    assert_eq!(stages[1]["within"], 2_592_000_000_u64);
    assert_eq!(stages[1]["set"]["members"][0]["event"], "Paid");
    assert_eq!(outline["inputs"]["Placed"]["terms"], json!([["match", "?order :total ?total"]]));
    assert_eq!(outline["actions"]["http://example.org/shop/Tell"]["kind"], "Log");
    assert_eq!(server.get("/-/api/rules/Placed").json()["outline"]["awaitedBy"], json!(["Unpaid"]));

    let respaced = server.put_rules("urn:mine", &[&UNPAID.replace("  >  ", ">"), TELL].concat());
    assert_eq!((respaced.status / 100, respaced.header("triplewire-dropped")), (2, ""));
}

#[test]
fn a_check_tells_what_saving_would_cost() {
    let server = Server::start(PLACED, &[]);
    let rules = [UNPAID, TELL].concat();
    server.put_rules("urn:draft", &rules).expect(201, "");
    server.update("INSERT DATA { :a :total 30 . :b :total 40 }");
    for (turtle, removes, drops) in [
        (rules.replace("Mine", "Ours"), json!([]), json!({})),
        (rules.replace("P30D", "P31D"), json!([]), json!({})),
        (String::new(), json!(["Paid", "Unpaid"]), json!({"Unpaid": 2})),
    ] {
        let verdict = draft(&server, "check", &turtle, Json::Null);
        assert_eq!([&verdict["removes"], &verdict["drops"]], [&removes, &drops]);
    }
    assert_eq!(server.list("instances").len(), 2);
}

#[test]
fn a_trial_counts_every_miss_and_names_inactive_rules() {
    let rules = ":Big a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?x :v ?n FILTER(?n > 9)' .
        :Off a ev:AtomicEvent ; ev:on ev:Insert ; ev:isActive false .";
    let sample = json!({"steps": [{"update": "INSERT DATA { :a :v 1, 2, 3, 4, 5, 6, 7, 8 }"}]});
    let answer = draft(&Server::start("", &[]), "try", rules, sample);
    let misses = &answer["steps"][0]["misses"];
    assert_eq!((misses["items"].as_array().unwrap().len(), &misses["more"]), (5, &json!(3)));
    assert_eq!(answer["inactive"], json!(["Off"]));
}

#[test]
fn a_saved_graph_does_not_change_what_a_file_s_prefix_means() {
    let server = Server::start(PLACED, &[]);
    let turtle = "PREFIX : <urn:other:> :A a <http://EventFramework/Schema/Log> .";
    server.post("/-/rules/data?graph=urn:mine", "text/turtle", turtle).expect(201, "");
    let prefixes = &server.get("/-/api/documents").json()["prefixes"];
    assert_eq!([&prefixes[""], &prefixes["ns2"]], ["http://example.org/shop/", "urn:other:"]);
}

#[test]
fn a_new_complex_event_is_tried_on_the_kept_firings_and_runs_no_action() {
    let receiver = Receiver::accepting();
    let rules = ":Priced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?item :price ?price' ; ev:hasCondition '?price > 0' .";
    let server = Server::start(rules, &["--allow-hosts", "127.0.0.1"]);
    server.update("INSERT DATA { :hat :price 10 ; a :Listed . :cap :price 10 }");
    server.update("INSERT DATA { :hat :price 0, 30 . :cap :price 30 }");
    let jump = format!(
        ":Jump a ev:ComplexEvent ; ev:partitionBy '?item' ; ev:hasCondition [ ev:ask 'ASK {{ ?item a :Listed }}' ] ;
           ev:stages ( [ ev:await [ ev:event :Priced ; ev:as 'old' ] ] [ ev:await [ ev:event :Priced ; ev:where '?price > 2 * ?old_price' ] ] ) ;
           ev:takeAction [ {} ] .",
        receiver.action()
    );
    let replayed = &draft(&server, "replay", &jump, Json::Null)["replayed"];
    assert_eq!(
        [&replayed["inputs"], &replayed["counts"]],
        [&json!({"Priced": 4}), &json!({"Jump": 1})]
    );
    let last = server.firings("Priced").pop().unwrap();
    assert_eq!(replayed["fired"][0]["time"], last["time"]);
    assert_eq!(replayed["fired"][0]["fields"]["item"], "http://example.org/shop/hat");
    server.get("/-/api/rules/Jump").expect(404, "");
    assert!(server.list("deliveries?").is_empty() && receiver.received().is_empty());
}

#[test]
fn a_trial_fires_no_rule_that_is_switched_off_and_rounds_no_integer() {
    let server = Server::start(PLACED, &[]);
    let turtle = [UNPAID, TELL].concat();
    server.put_rules("urn:draft", &turtle).expect(201, "");
    let steps = json!({"steps": [
        {"update": "INSERT DATA { :a :total 20 }"},
        {"event": "Paid", "fields": {"order": "urn:a"}},
    ]});
    let fired = || {
        let answer = draft(&server, "try", &turtle, steps.clone());
        let counts =
            [0, 1].map(|at| answer["steps"][at]["fired"]["items"].as_array().unwrap().len());
        (counts, answer["inactive"].clone())
    };
    assert_eq!(fired(), ([1, 1], json!([])));
    for rule in ["Placed", "Paid"] {
        server.api(Method::POST, &format!("rules/{rule}/deactivate"), Json::Null).expect(200, "");
    }
    assert_eq!(fired(), ([0, 0], json!(["Paid", "Placed"])));

    let body = r#"{"graph": "urn:other", "turtle": "", "sample": {"steps": [
        {"event": "Paid", "fields": {"n": 9223372036854775808}}]}}"#;
    server.post("/-/api/drafts/try", "application/json", body).expect(422, "64 bits");
}
