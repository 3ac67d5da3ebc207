//! A cluster fires what one process does, whatever fails on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::harness::{Daemon, JetStream, Receiver, Server, column, eventually, seeds};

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
        let rule = data["rule"].as_str().unwrap();
        let fields = &data["fields"];
        let key = &fields[if ["Group", "Tally"].contains(&rule) { "g" } else { "k" }];
        let causes = data["causes"].as_array().unwrap().iter().map(|cause| cause["fields"].clone());
        let causes = Json::from_iter(causes.filter(|_| rule != "Tally"));
        lanes.entry(format!("{rule} {key}")).or_default().push(json!([fields, causes]));
    }
    lanes
}

enum Write {
    Events(&'static str, Json),
    Update(String),
}

impl Write {
    fn random(random: &mut fastrand::Rng) -> Self {
        let kind = random.usize(..3);
        let subject = random.u64(..);
        let event = |_| json!({"k": random.u32(..40), "g": random.u32(..7), "n": random.u32(..6)});
        let events = Json::from_iter((0..3).map(event));
        match ["A", "C"].get(kind) {
            Some(rule) => Self::Events(rule, events),
            None => Self::Update(format!("INSERT DATA {{ :s{subject} :k {} }}", events[0]["k"])),
        }
    }

    fn send(&self, server: &Server) {
        match self {
            Self::Events(rule, events) => server.event(rule, events.clone()),
            Self::Update(update) => drop(server.update(update)),
        }
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_random_workload_fires_as_in_one_process_while_workers_and_nats_nodes_fail() {
    for seed in seeds(0..1) {
        run(seed);
    }
}

fn run(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut nats = JetStream::start(3);
    let urls = nats.urls.clone();
    let flags = ["--nats", &urls, "--partitions", "6", "--lease", "4", "--max-journal", "20000"];
    let expected = Receiver::accepting();
    let got = Receiver::accepting();
    let rules = |receiver: &Receiver| format!("{RULES} :Hook {} .", receiver.action());
    let single = Server::start(&rules(&expected), &[]);
    let front = Server::start(&rules(&got), &flags);
    let mut workers = Vec::from_iter((0..3).map(|_| Daemon::worker(&flags)));
    let victims = [random.usize(..3), random.usize(..3)];
    let mut load = || {
        let writes = Vec::from_iter((0..60).map(|_| Write::random(&mut random)));
        std::thread::scope(|scope| {
            for server in [&single, &front] {
                scope.spawn(|| writes.iter().for_each(|write| write.send(server)));
            }
        });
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

    // Each node replays its own log when it comes back, and leads some streams later on.
    for node in (0..3).map(|offset| (offset + victims[1]) % 3) {
        nats.nodes[node].process.kill();
        load();
        front.wait_for_workers(&workers);
        load();
        nats.nodes[node].restart();
        nats.wait_until_sound();
    }
    workers = vec![Daemon::worker(&flags)];
    load();
    front.wait_for_workers(&workers);

    eventually("the deadlines", || single.list("instances?rule=Late").is_empty().then_some(()));
    single.wait_for_deliveries();
    let expected = delivered(&expected);
    let all = single.list("firings?limit=10000").len();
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

const UNPAID: &str = r#"
    :Order a ev:AtomicEvent ; ev:on ev:External . :Paid a ev:AtomicEvent ; ev:on ev:External .
    :Unpaid a ev:ComplexEvent ; ev:partitionBy "?id" ;
      ev:stages ( [ ev:await :Order ] [ ev:await [ ev:operator ev:Not ; ev:operands :Paid ] ; ev:within 5 ] ) .
    :Ping a ev:AtomicEvent ; ev:on ev:External .
    :Here a ev:Stream ; ev:from :Ping ; ev:partitionBy "?here" .
    :There a ev:Stream ; ev:from :Here ; ev:partitionBy "?id" ."#;

/// Orders 0 to 20 are placed, and all but 0 are paid while NATS is down. It returns after their deadlines.
fn pay_in_an_outage(nats: &mut JetStream, front: &Server, meanwhile: impl FnOnce()) {
    let ids = |start| Json::from_iter((start..=20).map(|id| json!({"id": id})));
    front.event("Order", ids(0));
    let after_deadlines = Instant::now() + Duration::from_millis(5_500);
    front.wait_for(21, "instances?");
    nats.nodes[0].process.kill();
    meanwhile();
    front.event("Paid", ids(1));
    front.get("/-/api/firings").expect(503, "the cluster is not whole");
    std::thread::sleep(after_deadlines.saturating_duration_since(Instant::now()));
}

#[track_caller]
fn assert_only_the_first_is_unpaid(front: &Server, worker: &Daemon) {
    front.wait_for_workers([worker]);
    eventually("the instances to end", || front.list("instances?").is_empty().then_some(()));
    assert_eq!(column(&front.firings("Unpaid"), "id"), json!([0]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_new_worker_s_deadlines_wait_for_a_front_end_that_is_not_back_yet() {
    let mut nats = JetStream::start(1);
    let urls = nats.urls.clone();
    let flags = ["--nats", &urls, "--partitions", "2", "--lease", "8"];
    let mut front = Server::start(UNPAID, &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    pay_in_an_outage(&mut nats, &front, || drop(worker));
    front.kill();
    nats.nodes[0].restart();
    let worker = Daemon::worker(&flags);
    for number in 0..2 {
        worker.wait_for(&format!("took partition {number}"));
    }
    front.restart();
    assert_only_the_first_is_unpaid(&front, &worker);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn another_partition_s_firings_pass_no_deadline_before_the_events_that_meet_it() {
    let mut nats = JetStream::start(1);
    let urls = nats.urls.clone();
    let flags = ["--nats", &urls, "--partitions", "4", "--lease", "60"];
    let mut front = Server::start(UNPAID, &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("Paid", json!({"id": -1, "text": "x".repeat(1 << 20)}));
    eventually("the relay", || (front.metric("unrelayed_events") == 0).then_some(()));
    pay_in_an_outage(&mut nats, &front, || {});
    front.event("Ping", (0..200).map(|n| json!({"here": n, "id": n % 21})).collect());
    // The partition with the large event is too full for its payments, while the others take the pings.
    front.restart_with(&[&flags[..], &["--max-partition", "500000"]].concat());
    nats.nodes[0].restart();
    eventually("some pings", || {
        (front.try_metric("firings_total{rule=\"Here\"}")? > 0).then_some(())
    });
    std::thread::sleep(Duration::from_secs(2));
    front.restart_with(&flags);
    assert_only_the_first_is_unpaid(&front, &worker);
    front.wait_for(200, "firings?rule=There");
}
