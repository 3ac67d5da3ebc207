//! Front ends of one cluster share a store, and each change fires once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use http::Method;
use oxrdf::Literal;
use serde_json::json;

use super::mirror::wait_until_ready;
use super::other_writers::INCREMENT;
use super::reconcile::{data, random_update, reconcile};
use super::relay::{Deed, Relay};
use crate::harness::{
    Daemon, EVERY_QUAD, JetStream, Kind, PREFIXES, Server, Store, assert_has, eventually, quad_of,
    seeds,
};

/// The fields are dropped in their order.
struct Cluster {
    worker: Daemon,
    nats: JetStream,
}

impl Cluster {
    fn start() -> Self {
        Self::on(JetStream::start(1))
    }

    fn on(nats: JetStream) -> Self {
        Self { worker: Daemon::worker(&Self::flags(&nats)), nats }
    }

    fn flags(nats: &JetStream) -> Vec<&str> {
        vec!["--nats", &nats.urls, "--partitions", "2", "--lease", "3", "--keep-firings", "100000"]
    }

    /// A front end that has made its first scan.
    fn front(&self, store: &Store, url: &str, more: &[&str]) -> Server {
        self.front_with(EVERY_QUAD, store, url, more)
    }

    fn front_with(&self, rules: &str, store: &Store, url: &str, more: &[&str]) -> Server {
        let upstream = format!("{url}{}", store.kind.paths()[0]);
        let own = ["--upstream", &upstream, "--reconcile-every", "0"];
        let front = Server::start(rules, &[&Self::flags(&self.nats), &own[..], more].concat());
        front.wait_for_workers([&self.worker]);
        assert_eq!(reconcile(&front), [0, 0]);
        front
    }

    fn fronts(&self, store: &Store) -> [Server; 2] {
        [(); 2].map(|()| self.front(store, &store.url, &[]))
    }
}

/// How many quads have fired as added and as removed, once no front end finds or holds any more.
#[track_caller]
fn fired(fronts: &[&Server]) -> [usize; 2] {
    for front in fronts {
        assert_eq!(reconcile(front), [0, 0]);
    }
    eventually("the workers to get all events", || {
        let cluster = fronts[0].get("/-/api/cluster").json();
        let ids = Vec::from_iter(
            fronts.iter().map(|it| it.get("/-/api/cluster").json()["frontEnd"].clone()),
        );
        // A front end reports what it holds a few times a second.
        thread::sleep(Duration::from_millis(600));
        let later = fronts[0].get("/-/api/cluster").json();
        let is_idle = [cluster, later].iter().all(|cluster| {
            let own = cluster["frontEnds"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| ids.contains(&it["id"]));
            own.filter(|front| front["unrelayed"] == 0).count() == ids.len()
                && cluster["partitions"].as_array().unwrap().iter().all(|it| it["behind"] == 0)
        });
        is_idle.then_some(())
    });
    ["Added", "Removed"].map(|rule| fronts[0].firings(rule).len())
}

pub fn random(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let mut fronts = cluster.fronts(&store);
    let mut expected = [0, 0];
    let mut size = 0;
    for seed in seeds(0..1) {
        let mut random = Rng::with_seed(seed);
        for round in 0..60 {
            let update = random_update(&mut random);
            let front = random.usize(..2);
            if random.u8(..3) > 0 {
                // A store that labels its blank nodes anew refuses to have them deleted.
                let status = fronts[front].try_update(&update).status;
                assert!(status < 300 || kind == Kind::Rdflib, "{update}");
            } else {
                assert!(store.update(&update).status < 300);
                reconcile(&fronts[front]);
            }
            assert_eq!(
                reconcile(&fronts[1 - front]),
                [0, 0],
                "seed {seed}, round {round}: {update}"
            );
            // Each update only adds, or only removes.
            let new_size = store.dump().len();
            expected[usize::from(new_size < size)] += new_size.abs_diff(size);
            size = new_size;
            if round % 20 == 19 {
                fronts[front].restart();
            }
        }
    }
    let [added, removed] = fired(&[&fronts[0], &fronts[1]]);
    assert_eq!(added - removed, size);
    // There, a group of blank nodes that has lost a quad fires again.
    assert!(
        [added, removed] == expected || kind == Kind::Rdflib,
        "{added}, {removed}: {expected:?}"
    );
}

/// This holds also on the stores that would themselves lose an increment.
pub fn concurrent(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let fronts = cluster.fronts(&store);
    fronts[0].update(&data("INSERT", ":counter :n 0"));
    thread::scope(|scope| {
        for front in &fronts {
            scope.spawn(move || {
                for n in 0..25 {
                    front.update(&data("INSERT", &format!(":s{n} :p :o")));
                    front.update(INCREMENT);
                }
            });
        }
    });
    assert!(store.dump().iter().any(|quad| quad.object == Literal::from(50).into()));
    assert_eq!(fired(&[&fronts[0], &fronts[1]]), [1 + 25 + 50, 50]);
}

pub fn killed_in_a_write(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let relay = Relay::to(&store, None);
    let name = ["--store-name", "shop"];
    let mut first = cluster.front(&store, &relay.url, &name);
    let second = cluster.front(&store, &store.url, &name);
    first.update(&data("INSERT", ":a :p 0"));
    let insert = |n: usize| data("INSERT", &format!(":a :p {n}"));
    type Case<'c> = (bool, &'c dyn Fn(usize), [usize; 2]);
    let cases: [Case<'_>; 5] = [
        (true, &|_| assert_eq!(reconcile(&second), [1, 0]), [2, 0]),
        (true, &|n| _ = second.update(&insert(n)), [3, 0]),
        (false, &|n| _ = second.update(&insert(n)), [4, 0]),
        (true, &|n| _ = second.update(&data("DELETE", &format!(":a :p {n}"))), [5, 1]),
        (true, &|_| _ = second.update(&data("INSERT", ":b :p :o")), [7, 1]),
    ];
    for (n, (delivers, meanwhile, expected)) in (1..).zip(cases) {
        relay.spoil_update(0, Deed::Hang { delivers });
        let update = [PREFIXES, &insert(n)].concat();
        let request = first.with_body(Method::POST, "/ds", "application/sparql-update", update);
        let client = thread::spawn(|| request.send().is_err());
        relay.wait_for_updates(1);
        first.kill();
        assert!(client.join().unwrap());
        meanwhile(n);
        first.restart();
        wait_until_ready(&first);
        assert_eq!(fired(&[&first, &second]), expected, "case {n}");
        assert_eq!(store.dump().len(), expected[0] - expected[1], "case {n}");
    }
}

/// Both front ends also replace a value that no rule reads, which so tells nothing about the write in doubt.
pub fn killed_beside_an_unread_value(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let relay = Relay::to(&store, None);
    let rules = EVERY_QUAD.replace("ev:on", "ev:match '?s :p ?o' ; ev:on");
    let name = ["--store-name", "shop"];
    let mut first = cluster.front_with(&rules, &store, &relay.url, &name);
    let second = cluster.front_with(&rules, &store, &store.url, &name);
    let replace = |n: usize| {
        format!(
            "DELETE WHERE {{ GRAPH :g {{ :shop :last ?n }} }} ; {}",
            data("INSERT", &format!(":shop :last {n}"))
        )
    };
    let order =
        |n: usize| format!("{} ; {}", replace(n), data("INSERT", &format!(":order :p {n}")));
    first.update(&replace(0));
    for (n, delivers, scans, expected) in
        [(10, true, true, 2), (20, true, false, 4), (30, false, true, 5)]
    {
        relay.spoil_update(0, Deed::Hang { delivers });
        let request = first.with_body(
            Method::POST,
            "/ds",
            "application/sparql-update",
            [PREFIXES, &order(n)].concat(),
        );
        let client = thread::spawn(|| request.send().is_err());
        relay.wait_for_updates(1);
        first.kill();
        assert!(client.join().unwrap());
        store.update(&replace(n));
        second.update(&order(n + 1));
        if scans {
            reconcile(&second);
        }
        first.restart();
        wait_until_ready(&first);
        assert_eq!(fired(&[&first, &second]), [expected, 0], "case {n}");
        assert_eq!(store.dump().len(), expected + 1, "case {n}");
    }
}

pub fn cut_off_from_the_store(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let relay = Relay::to(&store, None);
    let flags = ["--store-name", "shop", "--upstream-timeout", "600"];
    let mut first = cluster.front(&store, &relay.url, &flags);
    let second = cluster.front(&store, &store.url, &flags);
    first.update(&data("INSERT", ":a :p 0"));
    relay.plan(|_| Deed::Hang { delivers: false });
    let update = [PREFIXES, &data("INSERT", ":a :p 1")].concat();
    let request = first.with_body(Method::POST, "/ds", "application/sparql-update", update);
    let client = thread::spawn(|| request.send().is_err());
    eventually("the first lookup", || (!relay.calls().is_empty()).then_some(()));
    second.update(&data("INSERT", ":a :p 2"));
    assert!(!client.is_finished());
    first.kill();
}

/// Each front end has yet to learn of the other's last write.
pub fn renamed(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let [mut first, mut second] = cluster.fronts(&store);
    assert_eq!(first.terminate(), Some(0));
    second.update(&data("INSERT", ":a :p 1"));
    for front in [&mut second, &mut first] {
        let flags = [&front.flags[..], &["--store-name".into(), "shop".into()]].concat();
        front.restart_with(&Vec::from_iter(flags.iter().map(String::as_str)));
    }
    assert_eq!(fired(&[&first, &second]), [1, 0]);
}

/// Each quad is inserted once: through a front end, again through the other if that fails, or past both.
pub fn kills(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::start();
    let mut fronts = cluster.fronts(&store);
    fronts.iter_mut().for_each(Server::restart_in_place);
    let urls = fronts.each_ref().map(|front| front.url.clone());
    let post = |front: usize, path: &str, body: &str| {
        let request = crate::harness::client().post(format!("{}{path}", urls[front]));
        let answer = request
            .header("content-type", "application/sparql-update")
            .body(body.to_owned())
            .send();
        answer.is_ok_and(|answer| answer.status().is_success())
    };
    let is_done = AtomicBool::new(false);
    let until_done = || (0..).take_while(|_| !is_done.load(Ordering::Relaxed));
    thread::scope(|scope| {
        for client in 0..2 {
            let post = &post;
            scope.spawn(move || {
                for n in until_done() {
                    let update =
                        [PREFIXES, &data("INSERT", &format!(":c{client} :p {n}"))].concat();
                    _ = post(client, "/ds", &update) || post(1 - client, "/ds", &update);
                }
            });
        }
        scope.spawn(|| {
            for n in until_done() {
                store.update(&data("INSERT", &format!(":outside :p {n}")));
                post(n % 2, "/-/api/reconcile", "");
            }
        });
        for seed in seeds(0..1) {
            let mut random = Rng::with_seed(seed);
            for round in 0..6 {
                thread::sleep(Duration::from_millis(random.u64(300..900)));
                let front = &mut fronts[random.usize(..2)];
                // It stays away for longer than its lease.
                let absence = Duration::from_secs(4);
                match round % 3 {
                    0 => front.restart(),
                    1 => {
                        front.kill();
                        thread::sleep(absence);
                        front.restart();
                    }
                    _ => {
                        front.signal("STOP");
                        thread::sleep(absence);
                        front.signal("CONT");
                    }
                }
            }
        }
        is_done.store(true, Ordering::Relaxed);
    });
    for front in &fronts {
        wait_until_ready(front);
        reconcile(front);
    }
    assert_eq!(fired(&[&fronts[0], &fronts[1]])[1], 0);
    let mut counts = HashMap::from_iter(store.dump().into_iter().map(|quad| (quad, 0)));
    for firing in fronts[0].firings("Added") {
        *HashMap::<_, usize>::get_mut(&mut counts, &quad_of(&firing)).unwrap() += 1;
    }
    assert!(counts.len() > 10);
    counts.retain(|_, count| *count != 1);
    assert!(counts.is_empty(), "{counts:?}");
}

pub fn without_nats(kind: Kind) {
    let store = Store::shared(kind);
    let mut cluster = Cluster::start();
    let mut first = cluster.front(&store, &store.url, &[]);
    cluster.nats.nodes[0].process.kill();
    first.restart();
    first.update(&data("INSERT", ":a :p 1"));
    store.update(&data("INSERT", ":a :p 2"));
    assert_eq!(first.get("/-/ready").status, 200);
    // A second front end may have come meanwhile, and have fired that itself.
    let scan = || first.api(Method::POST, "reconcile", json!(null));
    assert_has(&scan().body, &["take turns"]);

    cluster.nats.nodes[0].restart();
    let found = eventually("NATS", || Some(scan()).filter(|answer| answer.status == 200));
    assert_eq!(found.json(), json!({"inserted": 1, "deleted": 0}));
    let second = cluster.front(&store, &store.url, &[]);
    cluster.nats.nodes[0].process.kill();
    for front in [&first, &second] {
        eventually("a refusal", || (front.get("/-/ready").status == 503).then_some(()));
        front.try_update(&data("INSERT", ":a :p 3")).expect(503, "NATS cannot be reached");
    }
    cluster.nats.nodes[0].restart();
    for (n, front) in [(4, &first), (5, &second)] {
        wait_until_ready(front);
        front.update(&data("INSERT", &format!(":a :p {n}")));
    }
    first.wait_for_workers([&cluster.worker]);
    assert_eq!((fired(&[&first, &second]), store.dump().len()), ([4, 0], 4));
}

/// The stream is so small that it has room for neither the one large change nor all the small ones.
pub fn missed_changes(kind: Kind) {
    let store = Store::shared(kind);
    let cluster = Cluster::on(JetStream::configured(
        "accounts { A { jetstream { max_file: 32MB, max_bytes_required: true }, users: [{user: a, password: a}] } }
         no_auth_user: a",
    ));
    let mut first = cluster.front(&store, &store.url, &[]);
    // The second comes while the first is down, which alone knows how the store was.
    first.kill();
    store.update(&data("INSERT", ":a :p 0"));
    let second = cluster.front(&store, &store.url, &[]);
    second.update(&data("INSERT", ":a :p 1"));
    first.restart();
    assert_eq!(reconcile(&first), [1, 0]);
    assert_eq!(fired(&[&first, &second]), [2, 0]);

    let quiet = r#":Seen a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :seen []" ."#;
    for front in [&first, &second] {
        std::fs::write(front.file("rules.ttl"), [PREFIXES, quiet].concat()).unwrap();
    }
    for front in [&first, &second] {
        eventually("the new rules", || {
            (front.get("/-/api/rules/Seen").status == 200).then_some(())
        });
        assert_eq!(reconcile(front), [0, 0]);
    }
    let text = |n: usize, kilobytes: usize| {
        data("INSERT", &format!(":s{n} :seen '{}'", "x".repeat(kilobytes << 10)))
    };
    // This one goes in pieces, so the first front end keeps what it knows.
    second.update(&text(0, 600));
    store.update(&data("INSERT", ":outside :seen 1"));
    assert_eq!(reconcile(&first), [1, 0]);
    second.update(&text(1, 2_500));
    assert_eq!(reconcile(&first), [0, 0]);
    assert_eq!(first.terminate(), Some(0));
    (2..12).for_each(|n| _ = second.update(&text(n, 600)));
    first.restart();
    assert_eq!(reconcile(&first), [0, 0]);
    store.update(&data("INSERT", ":outside :seen 2"));
    assert_eq!([&first, &second].map(reconcile), [[1, 0], [0, 0]]);
    first.wait_for(14, "firings?rule=Seen");
}

pub fn two_stores(kind: Kind) {
    let stores = [(); 2].map(|()| Store::shared(kind));
    let cluster = Cluster::start();
    let fronts = stores.each_ref().map(|store| cluster.front(store, &store.url, &[]));
    fronts[0].update(&data("INSERT", ":a :p 1"));
    stores[1].update(&data("INSERT", ":a :p 1"));
    let found = fronts[1].api(Method::POST, "reconcile", json!(null)).json();
    assert_eq!(found, json!({"inserted": 1, "deleted": 0}));
    assert_eq!(fired(&[&fronts[0], &fronts[1]]), [2, 0]);
}
