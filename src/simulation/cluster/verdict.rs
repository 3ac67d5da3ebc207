//! What must hold once a cluster has recovered from its faults.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::Value as Json;
use triplewire_sparql::term::{Time, digest};

use super::members::{CLUSTER_ID, QUIET_MILLIS};
use super::scheduler::lock;
use super::world::World;
use crate::cluster::PartitionLog;
use crate::simulation::checks::{check_webhooks, number, rule, stored_quads};
use crate::simulation::workload::Call;

const RULES_OF_A_POST: [&str; 5] = ["Posted", "Echo", "Paired", "Quiet", "Checked"];
const WEBHOOKS_OF_A_POST: [&str; 4] = ["Posted", "Paired", "Quiet", "Checked"];

#[derive(Debug, PartialEq)]
pub struct Summary {
    pub firings: usize,
    /// The digest of all firings, with their ids and times.
    digest: u128,
    pub claims: usize,
    pub snapshots: usize,
    pub lost_leases: usize,
}

/// What the partitions' streams hold, as a new worker would find it.
#[derive(Default)]
struct Replayed {
    /// The firings of one partition after those of the other.
    firings: Vec<Json>,
    /// Whether a delivery, an export, a deadline or a condition still waits.
    is_busy: bool,
    dead_letters: u64,
    open_instances: usize,
}

pub fn check(world: &World) -> Summary {
    // A replay costs more than a look at the receiver, so it waits until all webhooks have come.
    world.run_until(has_all_webhooks);
    let mut replayed = Replayed::default();
    let is_at_rest = world.run_until(|world| {
        let is_relayed = (0..world.front_count).all(|index| {
            world.front(index).unwrap().node.history.progress.borrow().cluster.unrelayed == 0
        });
        if !is_relayed || total(world) < count_posts(world) {
            return false;
        }
        replayed = replay(world);
        !replayed.is_busy
    });
    assert_eq!(total(world), count_posts(world), "the updates did not each run once");
    assert!(is_at_rest, "the cluster does not come to rest");

    let Replayed { firings, dead_letters, open_instances, .. } = replayed;
    let counted = firings.iter().filter(|firing| rule(firing) != "Text");
    let mut fired = Vec::from_iter(counted.map(|firing| (number(firing), rule(firing))));
    fired.sort_unstable();
    assert_eq!(fired, Vec::from_iter(due_firings(world)), "other firings than those that are due");
    assert_eq!((dead_letters, open_instances), (0, 0), "dead letters or open instances are left");
    let ids = BTreeSet::from_iter(firings.iter().map(|firing| firing["id"].as_str()));
    assert_eq!(ids.len(), firings.len(), "two firings have one id");
    check_long_texts(world, &firings);
    check_webhooks(&world.setup.outside.state().received, &firings, ordering_key);
    check_deadlines(world, &firings);

    let jetstream = &world.network.state().jetstream;
    Summary {
        firings: firings.len(),
        digest: digest(firings.iter().map(Json::to_string)),
        claims: world.claims.load(Ordering::Relaxed),
        snapshots: jetstream.snapshots,
        lost_leases: jetstream.lost_leases,
    }
}

/// The key that orders a firing's webhooks, or `None` if its rule sends none.
fn ordering_key(firing: &Json) -> Option<String> {
    let fields = &firing["data"]["fields"];
    match rule(firing) {
        "Marked" => Some(String::new()),
        "Posted" | "Checked" => Some(fields["k"].to_string()),
        "Paired" | "Quiet" => Some(fields["n"].to_string()),
        _ => None,
    }
}

fn quads(world: &World, front: usize) -> BTreeSet<String> {
    stored_quads(&world.front(front).unwrap().data.store)
}

/// The number of each request that has taken effect, with each rule that it must fire.
fn due_firings(world: &World) -> BTreeSet<(usize, &'static str)> {
    let stores = Vec::from_iter((0..world.front_count).map(|front| quads(world, front)));
    let mut due = BTreeSet::new();
    for (&number, request) in lock(&world.requests).iter() {
        if let Call::Post(_) = request.call {
            due.extend(RULES_OF_A_POST.map(|rule| (number, rule)));
        } else if Call::is_marked(number, &stores[request.front]) {
            due.insert((number, "Marked"));
        } else {
            assert!(!request.is_acknowledged, "write {number} was acknowledged, and is lost");
        }
    }
    due
}

fn has_all_webhooks(world: &World) -> bool {
    let received = &world.setup.outside.state().received;
    let received = BTreeSet::from_iter(received.iter().map(|body| (number(body), rule(body))));
    lock(&world.requests).iter().all(|(&number, request)| match request.call {
        Call::Post(_) => WEBHOOKS_OF_A_POST.iter().all(|&rule| received.contains(&(number, rule))),
        Call::Update(_) => !request.is_acknowledged || received.contains(&(number, "Marked")),
    })
}

fn count_posts(world: &World) -> usize {
    lock(&world.requests).values().filter(|request| matches!(request.call, Call::Post(_))).count()
}

/// What the updates of Posted have counted in the main front end's store.
fn total(world: &World) -> usize {
    let quads = quads(world, 0);
    let total = quads.iter().find_map(|quad| quad.strip_prefix("<urn:x:total> <urn:x:is> \""));
    total.map_or(0, |rest| rest.split('"').next().unwrap().parse().unwrap())
}

fn replay(world: &World) -> Replayed {
    let process = world.scheduler.process(0);
    let cluster = Arc::new(world.setup.cluster(&process, &world.network.connect()));
    let limits = world.setup.limits.clone();
    let mut task = process.runtime().start(async move {
        let mut replayed = Replayed::default();
        for partition in 0..cluster.partitions {
            // The partition's worker may trim the stream meanwhile.
            let replay = PartitionLog::replay(cluster.clone(), partition, &limits);
            let Ok((_, state)) = replay.await else {
                replayed.is_busy = true;
                break;
            };
            let engine = &state.machine.engine;
            let history = state.outbox.history();
            let firings = history.firings(0).unwrap().items;
            replayed.firings.extend(firings.iter().map(|firing| firing.cloud_event(CLUSTER_ID)));
            let (pending, dead) = history.count_deliveries().unwrap();
            replayed.dead_letters += dead;
            replayed.open_instances += engine.count_open("Paired").iter().sum::<usize>();
            replayed.is_busy |= pending > 0
                || state.outbox.progress.cluster.unrelayed > 0
                || engine.next_deadline().is_some()
                || engine.held_events("Checked") > 0;
        }
        replayed
    });
    let mut result = None;
    world.run_until(|_| {
        result = task.try_join();
        result.is_some()
    });
    result.expect("a partition cannot be replayed").unwrap()
}

/// A text that took several messages has arrived whole, and once.
fn check_long_texts(world: &World, firings: &[Json]) {
    let mut stored = Vec::new();
    for quad in (0..world.front_count).flat_map(|front| quads(world, front)) {
        let text = quad.strip_prefix("<urn:x:long> <urn:x:text> ");
        stored.extend(text.map(|text| text.trim_matches('"').to_owned()));
    }
    let texts = firings.iter().filter(|firing| rule(firing) == "Text");
    let mut fired =
        Vec::from_iter(texts.map(|firing| firing["data"]["fields"]["text"].as_str().unwrap()));
    stored.sort_unstable();
    fired.sort_unstable();
    assert!(fired == stored, "a long text did not fire as it was written");
}

/// No deadline passes early. With one front end that has kept its lease, the low watermark has kept every
/// partition's clock behind the events on their way, so each deadline also passes on time.
fn check_deadlines(world: &World, firings: &[Json]) {
    let times = |name: &str| {
        let own = firings.iter().filter(|firing| rule(firing) == name);
        let time = |firing: &Json| Time::read(firing["time"].as_str().unwrap()).unwrap();
        BTreeMap::from_iter(own.map(|firing| (number(firing), time(firing))))
    };
    let is_exact = world.front_count == 1 && !world.network.state().jetstream.has_missed_front;
    let deadlines = times("Quiet");
    for (number, posted) in times("Posted") {
        let due = posted + QUIET_MILLIS;
        let passed = deadlines[&number];
        assert!(
            passed == due || passed > due && !is_exact,
            "the deadline of event {number} was due at {due}, and passed at {passed}"
        );
    }
}
