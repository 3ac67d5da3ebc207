//! `kill -9`: whatever was acknowledged fires, under its own id, and nothing else does.
//! With `SEEDS=0..50` each test under load has that many kills.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value as Json;

use crate::harness::{EVERY_QUAD, PREFIXES, Receiver, Server, client, eventually, seeds};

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
    // After the first step only the store is new, and after the second only the journal is old.
    for still_old in [&["state.redb", "journal"][..], &["journal"]] {
        let mut server = Server::start(EVERY_QUAD, &[]);
        server.update("INSERT DATA { :a :p 1, 2 }");
        server.update("DELETE DATA { :a :p 1 }");
        let before = (server.quads(), server.list("firings?"));
        server.kill();
        let paths = still_old.iter().map(|name| server.file("triplewire-data").join(name));
        let files: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
        server.restart();
        server.kill();
        files.iter().for_each(|(bytes, path)| fs::write(path, bytes).unwrap());

        server.restart();
        assert_eq!((server.quads(), server.list("firings?")), before);
        assert_eq!(server.update("CLEAR ALL"), Some(3));
    }
}
