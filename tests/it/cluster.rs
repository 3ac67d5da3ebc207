//! Front ends and workers on a real NATS server, as users see them.

mod hosted;
mod monitoring;

use std::collections::BTreeSet;
use std::process::Command;

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::docs::{blocks, checkout};
use crate::harness::{
    Daemon, JetStream, PREFIXES, Receiver, Server, assert_has, column, eventually, exits_with,
    project, triplewire,
};

const PING: &str = ":Ping a ev:AtomicEvent ; ev:on ev:External .";
const PAIR: &str = r#":Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:stages ( [ ev:await :Ping ] [ ev:await :Ping ] )"#;

/// The fields are dropped in their order.
struct Cluster {
    front: Server,
    worker: Daemon,
    flags: Vec<String>,
    nats: JetStream,
}

impl Cluster {
    fn start(rules: &str, more: &[&str]) -> Self {
        let nats = JetStream::start(1);
        let flags =
            [&["--nats", &nats.urls, "--partitions", "4", "--allow-hosts", "127.0.0.1"], more]
                .concat();
        let front = Server::start(rules, &flags);
        let worker = Daemon::worker(&flags);
        front.wait_for_workers([&worker]);
        Self { front, worker, flags: flags.iter().map(|flag| flag.to_string()).collect(), nats }
    }

    fn flags(&self) -> Vec<&str> {
        self.flags.iter().map(String::as_str).collect()
    }

    /// It has no rule files.
    fn second_front(&self) -> Server {
        Server::start_in(TempDir::new().unwrap(), &self.flags(), |command| command)
    }

    /// The next one has nothing but JetStream to start from.
    fn replace_worker(&mut self) {
        self.worker.signal("TERM");
        self.worker.wait_for("stopped");
        self.worker = Daemon::worker(&self.flags());
        self.front.wait_for_workers([&self.worker]);
    }
}

fn pings(keys: std::ops::Range<u32>) -> Json {
    keys.map(|k| json!({"k": k})).collect()
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_example_of_a_cluster_fires() {
    let nats = JetStream::start(1);
    let lines = blocks("docs/cluster.md").remove(0).1.replace("nats://localhost:4222", &nats.urls);
    let flags = Vec::from_iter(lines.lines().map(|line| Vec::from_iter(line.split(' ').skip(2))));
    let front = Server::start_in(checkout(), &flags[0], |command| command);
    let worker = Daemon::worker(&flags[1]);
    front.wait_for_workers([&worker]);
    front.update("INSERT DATA { :a a :Customer ; :email 'a@example.org' } ");
    front.update("DELETE DATA { :a :email 'a@example.org' }");
    front.wait_for(1, "instances?rule=Takeover");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_api_shows_and_changes_all_partitions() {
    let receiver = Receiver::down()
        .up(|_, earlier| if earlier.len() < 20 { StatusCode::GONE } else { StatusCode::OK });
    let cluster =
        Cluster::start(&format!("{PING} {PAIR} ; ev:takeAction [ {} ] .", receiver.action()), &[]);
    let front = &cluster.front;
    let other = cluster.second_front();
    let stream = other.follow("/-/stream?rule=Pair", None);
    stream.event();
    front.event("Ping", pings(0..30));
    other.event("Ping", pings(0..20));

    let dead = other.wait_for(20, "deliveries?state=dead&limit=3");
    let open = other.wait_for(10, "instances?limit=3");
    let fired = front.list("firings?rule=Pair&limit=7");
    let ids = |items: &[Json]| BTreeSet::from_iter(items.iter().map(|item| item["id"].to_string()));
    assert_eq!((ids(&fired).len(), ids(&open).len()), (20, 10));
    assert_eq!(ids(&front.list("firings?rule=Pair&limit=7&order=newest")), ids(&fired));
    assert_eq!(
        BTreeSet::from_iter(dead.iter().map(|letter| letter["id"].as_u64().unwrap() % 4)).len(),
        4
    );
    let streamed = Vec::from_iter((0..20).map(|_| stream.event()));
    let data = |events: &[(String, String)]| {
        Vec::from_iter(events.iter().map(|event| event.1.parse::<Json>().unwrap()))
    };
    assert_eq!(ids(&data(&streamed)), ids(&fired));
    let resumed = front.follow("/-/stream?rule=Pair", Some(&streamed[11].0));
    assert_eq!(
        ids(&data(&Vec::from_iter((0..8).map(|_| resumed.event())))),
        ids(&data(&streamed[12..]))
    );

    let rule = front.get("/-/api/rules/Pair").json();
    assert_eq!(
        json!([rule["firings"], rule["instancesByStage"], rule["failed"]]),
        json!([20, [0, 10], 20])
    );
    assert_eq!(
        (other.metric("dead_letters"), other.metric("firings_total{rule=\"Ping\"}")),
        (20, 50)
    );
    let query = "SELECT (COUNT(*) AS ?n) { ?it a <http://EventFramework/Schema/Instance> }";
    front.post("/-/history/sparql", "application/sparql-query", query).expect(200, "\"10\"");
    let draft = json!({"graph": "urn:new", "turtle": ""});
    assert_eq!(
        front.api(Method::POST, "drafts/check", draft).expect(200, "").json()["drops"],
        json!({})
    );

    front.api(Method::DELETE, &format!("instances/{}", open[0]["id"]), json!({})).expect(204, "");
    front
        .api(Method::DELETE, &format!("instances/{}", open[0]["id"]), json!({}))
        .expect(404, "no open instance");
    other.api(Method::DELETE, &format!("deliveries/{}", dead[0]["id"]), json!({})).expect(204, "");
    front.api(Method::POST, "deliveries/dead/retry", json!({})).expect(200, "\"count\":19");
    front.wait_for_deliveries();
    let trail = front.list(&format!("firings/{}/deliveries?", dead[1]["firing"].as_str().unwrap()));
    assert_eq!((&trail[0]["state"], receiver.received().len()), (&json!("done"), 39));

    let end = front.get("/-/api/firings?rule=Pair").json()["end"].take();
    front.event("Ping", pings(20..30));
    other.wait_for(9, &format!("firings?rule=Pair&after={}", end.as_str().unwrap()));
    front
        .get(&format!("/-/api/firings?after={}", fired[0]["id"].as_str().unwrap()))
        .expect(400, "its end");
    front.post("/-/events/Ping?wait=true", "application/json", "{}").expect(400, "cannot wait");
    assert_eq!(front.get("/-/api/cluster").json()["frontEnds"].as_array().unwrap().len(), 2);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn one_write_of_a_rule_reaches_all_and_none_is_lost_to_another() {
    let cluster = Cluster::start(PING, &[]);
    let fronts = [&cluster.front, &cluster.second_front()];
    std::thread::scope(|scope| {
        for (at, front) in fronts.into_iter().enumerate() {
            scope.spawn(move || {
                for name in (0..5).map(|index| format!("R{at}{index}")) {
                    front
                        .put_rules(
                            &format!("urn:{name}"),
                            &format!(":{name} a ev:Stream ; ev:from :Ping ."),
                        )
                        .expect(201, "");
                }
            });
        }
    });
    fronts[1].put_rules("urn:pair", &format!("{PAIR} .")).expect(201, "");
    fronts[1].event("Ping", pings(0..8));
    assert_eq!(fronts[0].wait_for(8 * 11, "firings?").len(), 88);
    fronts[0].wait_for(12, "rules");
    fronts[0].wait_for(8, "instances?");

    // Its keys now share a count, and so a partition.
    fronts[0].put_rules("urn:pair", &format!("{PAIR} ; ev:recurrences 2 .")).expect(200, "");
    cluster.worker.wait_for("a change of rule Pair dropped");
    fronts[0].event("Ping", json!([{"k": 1}, {"k": 1}, {"k": 2}, {"k": 2}, {"k": 3}, {"k": 3}]));
    assert_eq!(column(&fronts[1].wait_for(2, "firings?rule=Pair"), "k"), json!([1, 2]));
    fronts[1].api(Method::POST, "rules/Pair/deactivate", json!({})).expect(200, "");
    eventually("the switch", || {
        (fronts[0].get("/-/api/rules/Pair").json()["active"] == false).then_some(())
    });
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn rules_read_and_update_the_store_that_was_written_and_else_the_main_one() {
    let rules = r#"
        :Placed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :by ?user" ; ev:partitionBy "?order" ;
          ev:hasCondition [ ev:ask "ASK { ?user a :Customer }" ] ;
          ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT { ?order :seen [] } WHERE {}" ; ev:then [ a ev:Signal ; ev:event :Seen ] ] .
        :Seen a ev:AtomicEvent ; ev:on ev:External ; ev:field "order", "user" .
        :Known a ev:Stream ; ev:from :Seen ; ev:partitionBy "?user" .
        :Tick a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 1 ; ev:recurrences 1 ;
          ev:takeAction [ a ev:SparqlUpdate ; ev:update "INSERT { :clock :seen [] } WHERE {}" ] ."#;
    let cluster = Cluster::start(rules, &[]);
    let main = &cluster.front;
    let other = cluster.second_front();
    main.update("INSERT DATA { :a a :Customer . :o1 :by :a . :o2 :by :b }");
    other.update("INSERT DATA { :b a :Customer . :o3 :by :a . :o4 :by :b }");
    main.wait_for(2, "firings?rule=Known");
    main.wait_for(1, "firings?rule=Tick");
    main.wait_for_deliveries();
    let seen = |front: &Server| {
        front.rows("SELECT (STRAFTER(STR(?s), 'shop/') AS ?n) { ?s :seen [] } ORDER BY ?s")
    };
    assert_eq!([seen(main), seen(&other)], [&["\"clock\"", "\"o1\""][..], &["\"o4\""]]);

    let fired = other.list("firings?rule=Placed&commit=1");
    assert_eq!(column(&fired, "order"), json!(["http://example.org/shop/o4"]));
    assert_eq!(fired[0]["data"]["frontEnd"], other.get("/-/api/server").json()["frontEnd"]);
    let timeline = main.get(&format!("/-/api/firings/{}", fired[0]["id"].as_str().unwrap())).json();
    assert_eq!(timeline["change"]["inserted"][0]["subj"]["value"], "http://example.org/shop/o4");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn rules_events_and_snapshots_may_be_larger_than_a_nats_message() {
    let mut cluster = Cluster::start(PING, &["--max-journal", "1000000"]);
    let text = "é".repeat(1 << 20);
    cluster
        .front
        .put_rules("urn:pair", &format!("{PAIR} ; ev:description \"{text}\" ."))
        .expect(201, "");
    cluster.front.event("Ping", json!({"k": 1, "text": text}));
    let id = cluster.front.wait_for(1, "instances?")[0]["id"].clone();
    cluster.replace_worker();
    let other = cluster.second_front();
    assert_eq!(other.list("instances?")[0]["id"], id);
    other.event("Ping", json!({"k": 1}));
    assert!(other.wait_for(1, "firings?rule=Pair")[0]["data"]["fields"]["text"] == text);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_stream_stays_as_small_as_its_state_and_a_full_one_holds_events_back() {
    let limits = ["--keep-firings", "4", "--max-partition", "200000", "--max-backlog", "60"];
    let mut cluster = Cluster::start(PING, &limits);
    let ping = json!({"text": "x".repeat(10_000)}).to_string();
    let mut taken = 0;
    let post = |front: &Server| front.post("/-/events/Ping", "application/json", &ping);
    cluster.worker.signal("TERM");
    cluster.worker.wait_for("stopped");
    // A relay that is only slow can fill the backlog too.
    let refusal = eventually("a refusal because the stream is full", || {
        let is_full = cluster.front.log().contains("max-partition");
        let answer = post(&cluster.front);
        taken += u64::from(answer.status == 202);
        (is_full && answer.status != 202).then_some(answer)
    });
    refusal.expect(503, "max-backlog");
    assert_eq!(cluster.front.get("/-/api/status").json()["isWhole"], false);

    cluster.worker = Daemon::worker(&cluster.flags());
    eventually("all firings", || {
        (cluster.front.try_metric("firings_total{rule=\"Ping\"}")? == taken).then_some(())
    });
    eventually("the streams to shrink", || {
        cluster
            .front
            .wait_for_workers([&cluster.worker])
            .iter()
            .all(|partition| partition["bytes"].as_u64() < Some(100_000))
            .then_some(())
    });
    eventually("room", || (post(&cluster.front).status == 202).then_some(()));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_centre_gets_every_firing_that_the_partitions_forward() {
    let centre = Server::start(":Pair a ev:AtomicEvent ; ev:on ev:External .", &[]);
    let rules =
        format!("{PING} {PAIR} ; ev:takeAction [ a ev:Forward ; ev:url \"{}\" ] .", centre.url);
    let cluster = Cluster::start(&rules, &[]);
    for _ in 0..2 {
        cluster.front.event("Ping", pings(0..50));
    }
    centre.wait_for(50, "firings?");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_flag_that_is_added_or_left_out_loses_nothing() {
    let mut cluster = Cluster::start(PING, &[]);
    let refusal = |server: &Server, flags: &[&str]| {
        exits_with(
            1,
            triplewire(server.folder.path()).args(["serve", "--listen", "127.0.0.1:0"]).args(flags),
        )
    };
    let mut single = Server::start(&format!("{PING} {PAIR} ."), &[]);
    single.event("Ping", json!({"k": 1}));
    single.kill();
    assert_has(&refusal(&single, &cluster.flags()), &["rule Pair has open instances"]);
    single.restart();
    single.event("Ping", json!({"k": 1}));
    single.kill();
    std::fs::write(single.file("wrong.ttl"), "?").unwrap();
    assert_has(
        &refusal(&single, &[&cluster.flags()[..], &["--rules", "wrong.ttl"]].concat()),
        &["wrong.ttl"],
    );
    single.restart();
    single.put_rules("urn:own", ":Own a ev:Stream ; ev:from :Ping .").expect(201, "");
    single.kill();
    assert_has(
        &refusal(&single, &cluster.flags()),
        &["<urn:own> are stored here and not in the cluster"],
    );

    let mut worker = triplewire(single.folder.path());
    worker.args(["worker", "--partitions", "5"]);
    assert_has(&exits_with(2, &mut worker), &["needs --nats"]);
    assert_has(
        &exits_with(1, worker.args(&cluster.flags()[..2])),
        &["founded with --partitions 4"],
    );

    cluster.front.update("INSERT DATA { :a :b :c }");
    assert_eq!(cluster.front.terminate(), Some(0));
    assert_has(&refusal(&cluster.front, &[]), &["give --nats again"]);
    cluster.front.restart_with(&["--rules", "rules.ttl", "--leave-cluster"]);
    cluster.front.event("Ping", json!({}));
    assert_eq!((cluster.front.quads().len(), cluster.front.firings("Ping").len()), (1, 1));
    cluster.front.get("/-/api/cluster").expect(404, "no cluster");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_front_end_gives_the_cluster_its_files_only_when_they_have_changed() {
    let mut cluster = Cluster::start(PING, &[]);
    let other = Server::start(&format!("{PING} {PAIR} ."), &cluster.flags());
    other.event("Ping", json!({"k": 1}));
    cluster.front.wait_for(2, "rules");
    cluster.front.restart();
    cluster.front.event("Ping", json!({"k": 1}));
    other.wait_for(1, "firings?rule=Pair");

    cluster.front.kill();
    cluster.nats.nodes[0].process.kill();
    let changed = format!(
        "{PREFIXES} {PING} :B a ev:Stream ; ev:from :Ping . :C a ev:Stream ; ev:from :Ping ."
    );
    std::fs::write(cluster.front.file("rules.ttl"), changed).unwrap();
    cluster.front.restart();
    cluster.front.update("INSERT DATA { :a :b :c }");
    cluster.nats.nodes[0].restart();
    other.wait_for(3, "rules");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_copy_of_a_front_end_makes_no_new_event_a_repeat() {
    let cluster = Cluster::start(PING, &[]);
    let front = &cluster.front;
    let folder = TempDir::new().unwrap();
    exits_with(0, triplewire(folder.path()).args(["backup", &front.url, "--to", "backup"]));
    exits_with(
        0,
        triplewire(folder.path()).args(["restore", "backup", "--data", "triplewire-data"]),
    );
    let copy = Server::start_in(folder, &cluster.flags(), |command| command);
    for (count, server) in (1..).zip([front, front, &copy, &copy, &copy, front]) {
        server.event("Ping", json!({}));
        front.wait_for(count, "firings?");
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_front_end_refuses_what_feeds_a_full_rule_and_no_partition_drops_an_event() {
    for waits in ["", "ev:hasCondition [ ev:ask 'ASK {}' ] ;"] {
        let rules = format!(
            r#":Ping a ev:AtomicEvent ; ev:on ev:External . :Pong a ev:AtomicEvent ; ev:on ev:External .
            :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; {waits} ev:stages ( [ ev:await :Ping ] [ ev:await :Pong ] ) ."#
        );
        let cluster = Cluster::start(&rules, &["--max-instances", "3"]);
        let front = &cluster.front;
        front.event("Ping", pings(0..10));
        let ping = || front.post("/-/events/Ping", "application/json", pings(0..1).to_string());
        eventually("a refusal", || Some(ping()).filter(|answer| answer.status != 202))
            .expect(503, "and the limit is 3 (max-instances)");
        front.event("Pong", pings(0..10));
        front.wait_for(10, "firings?rule=Pair");
        eventually("room", || (ping().status == 202).then_some(()));
    }
}

/// `tests/formats/README.md` says what it holds.
#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn what_each_released_format_of_a_cluster_stored_opens_whole() {
    let mut nats = JetStream::start(1);
    let folder = TempDir::new().unwrap();
    nats.nodes[0].process.kill();
    for (place, part) in [(nats.nodes[0].folder(), "jetstream"), (folder.path(), "triplewire-data")]
    {
        let archive = project("tests/formats/cluster-1.tar.gz");
        exits_with(0, Command::new("tar").arg("-xzf").arg(archive).arg(part).current_dir(place));
    }
    nats.nodes[0].restart();
    // Workers take a snapshot in the new format at once. These are killed before it, during it and after it.
    let flags = ["--nats", &nats.urls, "--max-journal", "1"];
    for line in ["this is worker", "took partition"] {
        let mut worker = Daemon::worker(&flags);
        worker.wait_for(line);
        worker.process.kill();
    }
    let mut worker = Daemon::worker(&flags);
    let front = Server::start_in(folder, &flags, |command| command);
    front.wait_for_workers([&worker]);
    front.wait_for(10, "instances?");
    worker.process.kill();
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.wait_for(10, "instances?");
    assert_eq!(front.list("deliveries?state=dead").len(), 2);
    front.event("Ping", pings(2..12));
    let pairs = front.wait_for(12, "firings?rule=Pair");
    assert!(
        pairs
            .iter()
            .all(|pair| pair["data"]["causes"][0]["fields"]["k"] == pair["data"]["fields"]["k"])
    );
}
