//! `kill -9`: whatever was acknowledged fires, under its own id, and nothing else does.
//! With `SEEDS=0..50` each test under load has that many kills.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use axum::body::Body;
use serde_json::{Value as Json, json};
use tokio::sync::watch;

use crate::harness::{
    Daemon, EVERY_QUAD, JetStream, Kind, PREFIXES, Receiver, Server, Store, client, column,
    eventually, seeds,
};

fn rules(receiver: &Receiver) -> String {
    format!(
        r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?writer :count ?n" ;
             ev:partitionBy "?writer" ; ev:takeAction [ {} ] .
           :EmailRemoved a ev:AtomicEvent ; ev:on ev:Delete ; ev:match "?user :email ?email" .
           :PasswordChanged a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?user :passwordHash []" .
           :Takeover a ev:ComplexEvent ; ev:partitionBy "?user" ;
             ev:stages ( [ ev:await :EmailRemoved ] [ ev:await :PasswordChanged ; ev:within "P30D" ] ) ."#,
        receiver.action()
    )
}

/// Kills the server while four clients write. Gives the commit of each acknowledged number, and
/// the firings that were listed just before.
fn kill_under_load(
    server: &mut Server,
    round: u64,
    writes: usize,
    padding: usize,
) -> (BTreeMap<u64, u64>, Vec<Json>) {
    let (url, acknowledged) = (format!("{}/ds/update", server.url), Mutex::new(BTreeMap::new()));
    let write = |writer: u64| {
        let (client, padding) = (client(), "x".repeat(padding));
        for n in (round * 4 + writer) * 1_000_000.. {
            let update = format!(
                "{PREFIXES} INSERT DATA {{ :w{writer} :count {n} ; :note '{n}{padding}' }}"
            );
            let Ok(answer) = client
                .post(&url)
                .header("content-type", "application/sparql-update")
                .body(update)
                .send()
            else {
                return;
            };
            let commit = answer.headers()["triplewire-commit"].to_str().unwrap().parse().unwrap();
            acknowledged.lock().unwrap().insert(n, commit);
        }
    };
    let listed = thread::scope(|scope| {
        (0..4).for_each(|writer| drop(scope.spawn(move || write(writer))));
        eventually("writes", || (acknowledged.lock().unwrap().len() >= writes).then_some(()));
        let listed = server.get("/-/api/firings?rule=Counted&limit=10000").json()["items"].take();
        server.kill();
        listed
    });
    (acknowledged.into_inner().unwrap(), listed.as_array().unwrap().clone())
}

fn number(firing: &Json) -> u64 {
    firing["data"]["fields"]["n"].as_u64().unwrap()
}

fn survive_kills(mut receiver: Receiver, bring_up: impl FnOnce(Receiver) -> Receiver) {
    let mut server = Server::start(&rules(&receiver), &[]);
    server.update("INSERT DATA { :ann :email 'ann@example.org' }");
    server.update("DELETE DATA { :ann :email 'ann@example.org' }");
    let (mut acknowledged, mut listed, mut random) =
        (BTreeMap::new(), Vec::new(), fastrand::Rng::with_seed(9));
    // The padded round writes enough to cross a checkpoint.
    for (round, padding) in seeds(0..4).zip([0, 60_000, 0, 0].into_iter().cycle()) {
        let (commits, firings) =
            kill_under_load(&mut server, round, random.usize(150..250), padding);
        acknowledged.extend(commits);
        listed.extend(firings);
        server.restart();
    }
    receiver = bring_up(receiver);
    server.wait_for_deliveries();

    let firings = server.firings("Counted");
    let by_number: BTreeMap<_, _> = firings.iter().map(|firing| (number(firing), firing)).collect();
    assert_eq!(by_number.len(), firings.len(), "a write fired twice");
    let stored: BTreeSet<u64> =
        server.rows("SELECT ?n { [] :count ?n }").iter().map(|n| n.parse().unwrap()).collect();
    assert!(stored.iter().eq(by_number.keys()), "the firings are not the store's changes");
    for (n, commit) in acknowledged {
        assert_eq!(by_number[&n]["data"]["commit"], commit);
    }
    for firing in &listed {
        assert_eq!(by_number[&number(firing)], firing, "recovery changed a firing");
    }

    // A kill may repeat a webhook. Its first arrivals are in order for each key.
    let (mut delivered, mut latest) = (BTreeSet::new(), BTreeMap::new());
    for webhook in receiver.received().iter() {
        let firing = webhook.verified();
        assert_eq!(by_number[&number(&firing)], &firing);
        assert_eq!(webhook.headers["webhook-id"], firing["id"].as_str().unwrap());
        if delivered.insert(number(&firing)) {
            assert!(
                latest.insert(firing["data"]["fields"]["writer"].to_string(), number(&firing))
                    < Some(number(&firing))
            );
        }
    }
    assert_eq!(delivered, stored);

    server.update("INSERT DATA { :ann :passwordHash '2' }");
    let takeovers = server.firings("Takeover");
    assert_eq!(takeovers.len(), 1, "the 30-day instance was lost");
    assert_eq!(takeovers[0]["data"]["causes"][0]["commit"], 2);
}

#[test]
fn every_acknowledged_write_fires_after_kills_under_load() {
    survive_kills(Receiver::accepting(), |receiver| receiver);
}

#[test]
fn every_acknowledged_write_fires_after_kills_with_the_receiver_down() {
    survive_kills(Receiver::down(), |receiver| receiver.up(|_, _| ()));
}

#[test]
fn deadlines_missed_while_down_pass_in_order_at_their_own_times() {
    let absence = |name: &str, within: &str| {
        format!(
            ":{name} a ev:ComplexEvent ; ev:stages ( [ ev:await :Ping ] [ ev:await [ ev:operator ev:Not ; ev:operands :Ping ] ; ev:within {within} ] ) ."
        )
    };
    let rules = [
        ":Ping a ev:AtomicEvent ; ev:on ev:External .".into(),
        absence("Late", "1.5"),
        absence("Soon", "1"),
    ];
    let mut server = Server::start(&rules.concat(), &[]);
    server.post("/-/events/Ping", "application/json", "{}").expect(202, "");
    server.kill();
    thread::sleep(Duration::from_millis(1_600));
    server.restart();
    let firings = server.list("firings?");
    let millis = |firing: &Json| {
        firing["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond()
    };
    let seen: Vec<_> = firings
        .iter()
        .map(|it| (it["data"]["rule"].as_str().unwrap(), millis(it) - millis(&firings[0])))
        .collect();
    assert_eq!(seen, [("Ping", 0), ("Soon", 1_000), ("Late", 1_500)]);
    server.restart();
    assert_eq!(server.list("firings?"), firings);
}

#[test]
fn a_crash_between_the_steps_of_a_checkpoint_repeats_nothing() {
    // A checkpoint syncs the store, the outbox and the engine's state, and then empties the journal.
    let files = ["state.redb", "engine.redb", "journal"];
    for still_old in [&files[..], &files[1..], &files[2..]] {
        let mut server = Server::start(EVERY_QUAD, &[]);
        server.update("INSERT DATA { :a :p 1, 2 }");
        server.update("DELETE DATA { :a :p 1 }");
        let before = (server.quads(), server.list("firings?"));
        server.kill();
        let paths = still_old.iter().map(|name| server.file("triplewire-data").join(name));
        let files: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
        server.restart();
        server.terminate();
        files.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());

        server.restart();
        assert_eq!((server.quads(), server.list("firings?")), before);
        assert_eq!(server.update("CLEAR ALL"), Some(3));
    }
}

/// An empty document for updates to `LOAD`. The fourth that loads it waits until it is released.
struct Pause {
    document: Receiver,
    release: watch::Sender<bool>,
}

impl Pause {
    fn new() -> Self {
        let (release, released) = watch::channel(false);
        let document = Receiver::down().up(move |_, earlier| {
            let mut released = released.clone();
            let waits = earlier.len() == 3;
            let body = futures_util::stream::once(async move {
                released.wait_for(|is_released| *is_released || !waits).await.map(|_| "")
            });
            ([("content-type", "text/turtle")], Body::from_stream(body))
        });
        Self { document, release }
    }

    fn rules(&self, update: &str) -> String {
        format!(
            r#":Set a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?meter :value ?value" .
            :Reading a ev:AtomicEvent ; ev:on ev:External ; ev:field "value" ;
              ev:takeAction [ a ev:SparqlUpdate ; ev:update """LOAD <{}> ; {update}""" ] ."#,
            self.document.url
        )
    }

    /// Posts one reading, and then three together. Returns while the update of the last one waits.
    fn post_readings(&self, server: &Server) {
        // The first update is slow, and a slow one is settled before the next starts.
        server.event("Reading", json!({"value": 15}));
        self.document.wait_for(1);
        server.wait_for_deliveries();
        server.event("Reading", json!([{"value": 15}, {"value": 28}, {"value": 30}]));
        self.document.wait_for(4);
    }
}

const SET_VALUE: &str = "DELETE { :meter :value ?old } INSERT { :meter :value ?value }
    WHERE { OPTIONAL { :meter :value ?old } }";

/// The second update changes nothing. `crash` comes during the last.
fn check_that_the_value_only_rises(
    pause: &Pause,
    mut server: Server,
    crash: impl FnOnce(&mut Server),
) {
    pause.post_readings(&server);
    crash(&mut server);
    pause.release.send_replace(true);
    server.wait_for_deliveries();
    let values = eventually("the last value", || {
        let values = column(&server.firings("Set"), "value");
        values.as_array()?.contains(&json!(30)).then_some(values)
    });
    assert_eq!(values, json!([15, 28, 30]));
}

#[test]
fn an_update_that_changed_nothing_does_not_run_again() {
    let pause = Pause::new();
    let server = Server::start(&pause.rules(SET_VALUE), &[]);
    check_that_the_value_only_rises(&pause, server, Server::restart);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_update_that_changed_nothing_upstream_does_not_run_again() {
    let store = Store::start(Kind::Oxigraph);
    store.update("INSERT DATA { :meter :value 15 }");
    let mut server = store.proxy(&format!(
        r#":Reading a ev:AtomicEvent ; ev:on ev:External ; ev:field "value" ;
          ev:takeAction [ a ev:SparqlUpdate ; ev:update """{SET_VALUE}""" ] ."#
    ));
    server.event("Reading", json!({"value": 15}));
    server.wait_for_deliveries();
    server.kill();

    // The journal ends with the outcome of the run, which is not synced, and so may be torn.
    let path = server.file("triplewire-data/journal");
    let mut journal = fs::read(&path).unwrap();
    journal.truncate(journal.iter().rposition(|byte| *byte != 0).unwrap());
    fs::write(&path, journal).unwrap();
    store.update("DELETE DATA { :meter :value 15 } ; INSERT DATA { :meter :value 28 }");
    let expected = store.dump();
    server.restart();
    server.wait_for_deliveries();
    assert_eq!(store.dump(), expected);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_update_that_changed_nothing_does_not_run_again_on_the_next_worker() {
    let pause = Pause::new();
    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "1", "--lease", "2"];
    let front = Server::start(&pause.rules(SET_VALUE), &flags);
    let mut worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    check_that_the_value_only_rises(&pause, front, |front| {
        worker.process.kill();
        worker = Daemon::worker(&flags);
        front.wait_for_workers([&worker]);
    });
}

#[test]
fn an_update_that_was_refused_does_not_run_again_after_later_ones() {
    // It is refused until a high reading has made the graph.
    let update = format!(
        "INSERT {{ GRAPH :high {{ :meter :was true }} }} WHERE {{ FILTER(?value > 20) }} ;
         COPY :high TO :copy ; {SET_VALUE}"
    );
    let pause = Pause::new();
    let mut server = Server::start(&pause.rules(&update), &[]);
    pause.post_readings(&server);
    server.restart();
    server.wait_for_deliveries();
    assert_eq!(column(&server.firings("Set"), "value"), json!([28, 30]));
    assert_eq!(server.list("deliveries?state=dead").len(), 2);
}
