//! Writes that go past Triplewire are found, and fire.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use fastrand::Rng;
use http::Method;
use serde_json::json;

use super::mirror::{Mirror, wait_until_ready};
use super::relay::{Deed, Relay};
use crate::differential::pick;
use crate::harness::{EVERY_QUAD, Kind, PREFIXES, Server, Store, column, eventually, seeds, send};

/// How many quads it finds inserted and deleted.
#[track_caller]
pub fn reconcile(server: &Server) -> [u64; 2] {
    let found = server.api(Method::POST, "reconcile", json!(null)).expect(200, "").json();
    ["inserted", "deleted"].map(|name| found[name].as_u64().unwrap())
}

pub fn data(verb: &str, triples: &str) -> String {
    format!("{verb} DATA {{ GRAPH :g {{ {triples} }} }}")
}

pub fn random_update(random: &mut Rng) -> String {
    let graph = pick(random, &[":g", ":h"]);
    let property = format!("{} {}", pick(random, &[":a", ":b", ":c"]), pick(random, &[":p", ":q"]));
    let object = pick(random, &[":a", ":b", "2", "'x'", "'x'@en", "2.5"]);
    match random.u8(..12) {
        0..5 => format!("INSERT DATA {{ GRAPH {graph} {{ {property} {object} }} }}"),
        5 => format!("INSERT {{ GRAPH {graph} {{ {property} [ :q {object} ] }} }} WHERE {{ }}"),
        6..9 => format!("DELETE DATA {{ GRAPH {graph} {{ {property} {object} }} }}"),
        9 | 10 => format!("DELETE WHERE {{ GRAPH {graph} {{ {property} ?o }} }}"),
        _ => format!("CLEAR SILENT GRAPH {graph}"),
    }
}

pub fn random(kind: Kind) {
    let store = Store::shared(kind);
    let mut server = store.proxy(EVERY_QUAD);
    let mut mirror = Mirror::default();
    assert_eq!(reconcile(&server), [0, 0]);
    let mut found = 0;
    for seed in seeds(0..1) {
        let mut random = Rng::with_seed(seed);
        for round in 0..25 {
            let updates =
                Vec::from_iter((0..6).map(|_| (random_update(&mut random), random.u8(..3) == 0)));
            for (update, is_ours) in &updates {
                match is_ours {
                    true => _ = server.update(update),
                    false => assert!(store.update(update).status < 300, "{update}"),
                }
            }
            if round % 8 == 7 {
                let request = server.request(Method::POST, "/-/api/reconcile");
                let cut = thread::spawn(|| drop(request.send()));
                thread::sleep(std::time::Duration::from_millis(random.u64(..30)));
                server.restart();
                cut.join().unwrap();
            }
            found += reconcile(&server).iter().sum::<u64>();
            mirror.check(&server, &store, &format!("seed {seed}, round {round}: {updates:#?}"));
        }
    }
    assert!(found > 20 && reconcile(&server) == [0, 0]);
}

/// On Virtuoso, the scans also pass a small cap on rows.
pub fn beside_own_writes(kind: Kind) {
    let store = match kind {
        Kind::Virtuoso => Store::private(kind, &[("VIRTUOSO_MAX_ROWS", "500")]),
        _ => Store::shared(kind),
    };
    let server = store.proxy(EVERY_QUAD);
    let many = |from| String::from_iter((from..from + 300).map(|n| format!(":s{n} :p :o . ")));
    server.update(&data("INSERT", &[0, 300, 600, 900].map(many).concat()));
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            for n in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                let verb = if n / 40 % 2 == 0 { "DELETE" } else { "INSERT" };
                server.update(&data(verb, &format!(":s{} :p :o", n % 40 * 29)));
            }
        });
        let found =
            thread::scope(|scope| scope.spawn(|| [(); 4].map(|()| reconcile(&server))).join());
        is_done.store(true, Ordering::Relaxed);
        assert_eq!(found.unwrap(), [[0, 0]; 4]);
    });
    for from in [2_000, 2_300] {
        store.update(&data("INSERT", &many(from)));
    }
    store.update(&data("DELETE", ":s1 :p :o . :s1199 :p :o"));
    assert_eq!(reconcile(&server), [600, 2]);
    let fired = ["Added", "Removed"].map(|rule| server.firings(rule).len());
    let stored = store.query("SELECT (COUNT(*) AS ?n) { GRAPH :g { ?s ?p ?o } }").json();
    assert_eq!(stored["results"]["bindings"][0]["n"]["value"], (fired[0] - fired[1]).to_string());
}

pub fn rules(kind: Kind) {
    const RULES: &str = r#"
        :Moved a ev:AtomicEvent ; ev:on ev:Update ; ev:match "?user :email ?new" ;
            ev:select "SELECT ?from { ?user :status :Active BIND(?origin AS ?from) }" .
        :Rekeyed a ev:AtomicEvent ; ev:on ev:Update ; ev:match "?user :password []" .
        :Cheap a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :price 1.50" ."#;
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    store.update(&data(
        "INSERT",
        ":ann :email 'a' ; :password 'first secret' ; :status :Active ; :phone '1'",
    ));
    let mut server = store.proxy_at(&relay.url, RULES, &["--change-feed", "on"]);
    let replace = |predicate: &str, old: &str, new: &str| {
        [
            data("DELETE", &format!(":ann {predicate} '{old}'")),
            data("INSERT", &format!(":ann {predicate} '{new}'")),
        ]
        .join(" ; ")
    };
    assert_eq!(reconcile(&server), [0, 0]);

    store.update(&replace(":email", "a", "b"));
    store.update(&replace(":password", "first secret", "second secret"));
    store.update(&data("INSERT", ":hat :price 1.50 ; :colour 'red'"));
    relay.plan(|call| if call.mentions("1000000000") { Deed::CutAfter } else { Deed::Pass });
    server.api(Method::POST, "reconcile", json!(null)).expect(502, "");
    assert!(server.list("firings").is_empty());
    relay.plan(|_| Deed::Pass);
    assert_eq!(reconcile(&server), [3, 2]);
    assert_eq!(["Rekeyed", "Cheap"].map(|rule| server.firings(rule).len()), [1, 1]);

    // A write of ours first fires the outside change that it comes across.
    store.update(&replace(":email", "b", "c"));
    server.update(
        "WITH :g DELETE { :ann :email ?old } INSERT { :ann :email 'd' } WHERE { :ann :email ?old }",
    );
    let moved = server.firings("Moved");
    assert_eq!(
        ["old", "new", "from"].map(|field| column(&moved, field)),
        [json!(["a", "b", "c"]), json!(["b", "c", "d"]), json!(["outside", "outside", ""])]
    );

    // What a new rule reads is only recorded, and a change to what the others read still fires.
    store.update(&replace(":email", "d", "e"));
    server
        .put_rules(
            "more",
            r#":Phoned a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?user :phone ?n" ."#,
        )
        .expect(201, "");
    assert_eq!(reconcile(&server), [1, 1]);
    store.update(&replace(":phone", "1", "2"));
    server.restart();
    assert_eq!(server.metric("last_reconcile_timestamp_seconds"), 0);
    assert_eq!(reconcile(&server), [1, 1]);
    assert!(server.metric("last_reconcile_timestamp_seconds") > 1_700_000_000);
    assert_eq!(column(&server.firings("Phoned"), "n"), json!(["2"]));

    assert_eq!(server.terminate(), Some(0));
    let files = std::fs::read_dir(server.file("triplewire-data")).unwrap();
    let bytes = files
        .filter_map(|file| std::fs::read(file.unwrap().path()).ok())
        .collect::<Vec<_>>()
        .concat();
    let holds = |text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    assert!(holds("shop/ann") && !holds(" secret"));
}

/// Rules see an outside transaction whole, however it is found.
pub fn transactions(kind: Kind) {
    const RULES: &str = r#"
        :Seen a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :seen ?x" .
        :Unpaid a ev:AtomicEvent ; ev:on ev:Appear ;
            ev:select "SELECT ?order { ?order :status ?s FILTER NOT EXISTS { ?order :paid [] } }" .
        :Admin a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?user ?has 'admin'" .
        :Listed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?list :closed ?x" ; ev:select "SELECT ?item { ?list :item ?item }" .
        :Placed a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?order :by ?user" ; ev:ask "ASK { ?user a :Customer }" ."#;
    let store = Store::shared(kind);
    let mut server =
        store.proxy_at(&store.url, RULES, &["--max-quads", "40", "--max-trigger-rows", "3"]);
    let fired = |server: &Server| ["Placed", "Unpaid"].map(|rule| server.firings(rule).len());
    assert_eq!(reconcile(&server), [0, 0]);

    store.update(&data(
        "INSERT",
        ":o :by :ann ; :status :new ; :paid 'by secret card' . :ann a :Customer",
    ));
    server.update("WITH :g INSERT { :o :seen ?user } WHERE { :o :by ?user ; :status :new }");
    assert_eq!((fired(&server), reconcile(&server)), ([1, 0], [0, 0]));
    assert!(!server.get("/-/changes").body.contains("secret"));

    // These are more than one commit can hold.
    store.update(&data(
        "INSERT",
        &String::from_iter((0..25).map(|n| format!(":o{n} :status :new ; :paid {n} . "))),
    ));
    assert_eq!((reconcile(&server), fired(&server)), ([50, 0], [1, 0]));

    // A rule that is edited to read more still fires for what it read before.
    store.update(&data("INSERT", ":p :by :ann"));
    let edited =
        RULES.replace("a :Customer }", "a :Customer FILTER NOT EXISTS { ?user :banned ?why } }");
    std::fs::write(server.file("rules.ttl"), [PREFIXES, &edited].concat()).unwrap();
    server.restart();
    assert_eq!((reconcile(&server), fired(&server)), ([1, 0], [2, 0]));

    store.update(&data("INSERT", ":a :closed 1 ; :item 1, 2, 3, 4 . :q :by :ann . :z :by :ann"));
    server.api(Method::POST, "reconcile", json!(null)).expect(400, "Listed");
    assert_eq!(fired(&server), [4, 0]);
}

pub fn watching(kind: Kind) {
    let store = Store::shared(kind);
    let relay = Relay::to(&store, None);
    let endpoint = format!("{}{}", relay.url, kind.paths()[1]);
    let server = Server::start(EVERY_QUAD, &["--watch", &endpoint, "--reconcile-every", "0.2"]);
    wait_until_ready(&server);
    assert_eq!(reconcile(&server), [0, 0]);
    let mut mirror = Mirror::default();
    for (update, firings) in [
        ("INSERT { GRAPH :g { :a :p :b, [ :q 'x' ] } } WHERE { }", 3),
        ("DELETE DATA { GRAPH :g { :a :p :b } }", 4),
        ("CLEAR GRAPH :g", 6),
    ] {
        store.update(update);
        eventually(update, || (server.list("firings").len() >= firings).then_some(()));
        assert_eq!(reconcile(&server), [0, 0]);
        mirror.check(&server, &store, update);
    }
    server.try_update(&data("INSERT", ":a :p :b")).expect(403, "only watched");
    store.update(&data("INSERT", ":a :p :c"));
    let backfill = server.api(Method::POST, "rules/Added/backfill", json!(null)).expect(200, "");
    assert_eq!((&backfill.json()["count"], relay.updates()), (&json!(1), 0));
}

/// A second store stands for what the first shows to a caller without credentials.
pub fn hidden_graphs(kind: Kind) {
    let [store, public] = [(); 2].map(|()| Store::shared(kind));
    for store in [&store, &public] {
        store.update("INSERT DATA { GRAPH :open { :a :p :b } }");
    }
    let relay = Relay::to(&store, None);
    let port = public.port;
    relay.plan(move |call| {
        if call.header("authorization").is_some() { Deed::Pass } else { Deed::Divert(port) }
    });
    let server = store.proxy_at(&relay.url, EVERY_QUAD, &[]);
    assert_eq!(reconcile(&server), [0, 0]);
    let update = [PREFIXES, &data("INSERT", ":a :p :secret")].concat();
    let request = server.with_body(Method::POST, "/ds", "application/sparql-update", update);
    send(request.header("authorization", "Bearer one")).expect(204, "");
    assert_eq!((reconcile(&server), server.list("firings").len()), ([0, 0], 1));
}

/// No trigger matches the deletion, and yet it must be known for the next insertion to be found.
pub fn without_a_change_feed(kind: Kind) {
    let store = Store::shared(kind);
    let rule = r#":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :p ?o" ."#;
    let server = store.proxy_at(&store.url, rule, &["--change-feed", "off"]);
    server.update(&data("INSERT", ":a :p :b"));
    assert_eq!(reconcile(&server), [0, 0]);
    server.update(&data("DELETE", ":a :p :b"));
    store.update(&data("INSERT", ":a :p :b"));
    assert_eq!((reconcile(&server), server.firings("Added").len()), ([1, 0], 2));
}
