//! A cluster fires what one process does, whatever fails on the way.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use crate::harness::{Daemon, JetStream, Receiver, Server, eventually, seeds};

/// `Tally` has another key than the rule that feeds it, so only its counts are certain, and not their causes.
const RULES: &str = r#"
    :A a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "g", "n" .
    :B a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :k ?k" ; ev:partitionBy "?k" ; ev:takeAction :Hook .
    :C a ev:AtomicEvent ; ev:on ev:External ; ev:field "k", "g", "n" ; ev:partitionBy "?k" ; ev:hasCondition "?n > 2" .
    :Once a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "[] :k ?k" ; ev:partitionBy "?k" ; ev:throttle "P1D" ; ev:takeAction :Hook .
    :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) ;
      ev:takeAction :Hook, [ a ev:SparqlUpdate ; ev:update "INSERT { [] :paired ?k } WHERE {}" ] .
    :Chain a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :Pair ] [ ev:await :C ] ) ;
      ev:hasCondition [ ev:ask "ASK { [] :k ?k }" ] ; ev:takeAction :Hook .
    :Sum a ev:Stream ; ev:from :A ; ev:partitionBy "?k" ; ev:length 3 ; ev:select "SELECT (SUM(?n) AS ?sum) {}" ; ev:takeAction :Hook .
    :Group a ev:ComplexEvent ; ev:partitionBy "?g" ; ev:stages ( [ ev:await :A ] [ ev:await [ ev:event :A ; ev:where "?n = 0" ] ] ) ; ev:takeAction :Hook .
    :First a ev:Stream ; ev:from :A ; ev:partitionBy "?k" ; ev:recurrences 40 ; ev:takeAction :Hook .
    :Tally a ev:Stream ; ev:from :Pair ; ev:partitionBy "?g" ; ev:select "SELECT (COUNT(*) AS ?pairs) {}" ; ev:takeAction :Hook .
    :Late a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:overlappingEvent true ; ev:takeAction :Hook ;
      ev:stages ( [ ev:await [ ev:event :A ; ev:where "?n = 1" ] ] [ ev:await [ ev:operator ev:Not ; ev:operands :Never ] ; ev:within 2 ] ) .
    :Never a ev:AtomicEvent ; ev:on ev:External ; ev:field "k" ."#;

/// The firings of each rule and key, in the order in which they first arrived. An id has one body.
fn delivered(receiver: &Receiver) -> BTreeMap<String, Vec<Json>> {
    let (mut seen, mut lanes) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for request in receiver.received().iter() {
        let firing: Json = serde_json::from_str(&request.body).unwrap();
        let Json::Object(data) = &firing["data"] else { panic!("{firing}") };
        if let Some(earlier) = seen.insert(firing["id"].to_string(), firing.clone()) {
            assert_eq!(earlier, firing);
            continue;
        }
        let (rule, fields) = (data["rule"].as_str().unwrap(), &data["fields"]);
        let key = &fields[if ["Group", "Tally"].contains(&rule) { "g" } else { "k" }];
        let causes = data["causes"].as_array().unwrap().iter().map(|it| it["fields"].clone());
        let causes = Json::from_iter(causes.filter(|_| rule != "Tally"));
        lanes.entry(format!("{rule} {key}")).or_default().push(json!([fields, causes]));
    }
    lanes
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_random_workload_fires_as_in_one_process_while_workers_and_a_nats_node_fail() {
    seeds(0..1).for_each(run);
}

fn run(seed: u64) {
    let (mut random, mut nats) = (fastrand::Rng::with_seed(seed), JetStream::start(3));
    let urls = nats.urls.clone();
    let flags = ["--nats", &urls, "--partitions", "6", "--lease", "4", "--max-journal", "20000"];
    let (expected, got) = (Receiver::accepting(), Receiver::accepting());
    let rules = |receiver: &Receiver| format!("{RULES} :Hook {} .", receiver.action());
    let (single, front) =
        (Server::start(&rules(&expected), &[]), Server::start(&rules(&got), &flags));
    let mut workers = Vec::from_iter((0..3).map(|_| Daemon::worker(&flags)));
    let victims = [random.usize(..3), random.usize(..3)];
    let mut load =
        || {
            for _ in 0..60 {
                let (kind, subject) = (random.usize(..3), random.u64(..));
                let event =
                    |_| json!({"k": random.u32(..40), "g": random.u32(..7), "n": random.u32(..6)});
                let events = Vec::from_iter((0..3).map(event));
                for server in [&single, &front] {
                    match ["A", "C"].get(kind) {
                        Some(rule) => server.event(rule, json!(events)),
                        None => drop(server.update(&format!(
                            "INSERT DATA {{ :s{subject} :k {} }}",
                            events[0]["k"]
                        ))),
                    }
                }
            }
        };
    front.wait_for_workers(&workers);
    load();

    drop(workers.remove(victims[0]));
    load();
    front.wait_for_workers(&workers);
    load();

    workers[0].signal("STOP");
    load();
    front.wait_for_workers(&workers[1..]);
    load();
    workers[0].signal("CONT");
    load();
    workers[0].wait_for("the lease has run out");

    workers.push(Daemon::worker(&flags));
    load();
    front.wait_for_workers(&workers);
    load();

    drop(nats.nodes.remove(victims[1]));
    load();
    load();
    front.wait_for_workers(&workers);
    load();

    eventually("the deadlines", || single.list("instances?rule=Late").is_empty().then_some(()));
    single.wait_for_deliveries();
    let (expected, all) = (delivered(&expected), single.list("firings?limit=10000").len());
    let count = |lanes: &BTreeMap<_, Vec<_>>| lanes.values().map(Vec::len).sum::<usize>();
    eventually("all deliveries", || (count(&delivered(&got)) >= count(&expected)).then_some(()));
    let status = eventually("the cluster to come to rest", || {
        let status = front.get("/-/api/status").json();
        (status["isWhole"] == true
            && status["pending"] == 0
            && status["firings"].as_u64()? >= all as u64)
            .then_some(status)
    });
    assert_eq!(status["firings"], all, "seed {seed}");
    let updates = "SELECT ?k { [] :paired ?k } ORDER BY ?k";
    assert_eq!(front.rows(updates), single.rows(updates), "seed {seed}");
    let rules = BTreeSet::from_iter(expected.keys().map(|lane| lane.split(' ').next()));
    assert_eq!(rules.len(), 9, "every rule with an action has fired");
    let got = delivered(&got);
    assert!(got.keys().eq(expected.keys()), "seed {seed}");
    expected
        .iter()
        .for_each(|(lane, firings)| assert_eq!(&got[lane], firings, "{lane}, seed {seed}"));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_deadline_waits_for_events_that_a_front_end_took_while_nats_was_down() {
    let rules = r#":Order a ev:AtomicEvent ; ev:on ev:External . :Paid a ev:AtomicEvent ; ev:on ev:External .
        :Unpaid a ev:ComplexEvent ; ev:partitionBy "?id" ;
          ev:stages ( [ ev:await :Order ] [ ev:await [ ev:operator ev:Not ; ev:operands :Paid ] ; ev:within 8 ] ) ."#;
    let mut nats = JetStream::start(1);
    let urls = nats.urls.clone();
    let flags = ["--nats", &urls, "--partitions", "2", "--lease", "60"];
    let (mut front, worker) = (Server::start(rules, &flags), Daemon::worker(&flags));
    front.wait_for_workers([&worker]);
    front.event("Order", json!([{"id": 1}, {"id": 2}]));
    front.wait_for(2, "instances?");
    nats.nodes[0].process.kill();
    front.restart();
    front.event("Paid", json!({"id": 1}));
    front.get("/-/api/firings").expect(503, "the cluster is not whole");
    front.kill();
    // The worker is back first, with both deadlines behind it.
    nats.nodes[0].restart();
    worker.wait_for("can renew the lease again");
    std::thread::sleep(std::time::Duration::from_secs(9));
    front.restart();
    front.wait_for_workers([&worker]);
    assert_eq!(front.wait_for(1, "firings?rule=Unpaid")[0]["data"]["fields"]["id"], 2);
    assert!(front.list("instances?").is_empty());
}
