//! What must hold once a run is at rest.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value as Json, json};
use triplewire_sparql::term::Time;

use super::workload::Call;
use super::world::{Told, World};

/// The rules whose firings go to the receiver.
const SENT: [&str; 5] = ["Set", "Posted", "Answered", "Quiet", "Checked"];

pub fn firings(world: &World) -> Vec<Json> {
    let history = &world.node().history;
    let notices = history.firings(0).unwrap().items;
    notices.iter().map(|it| it.cloud_event(&history.directory)).collect()
}

fn rule(firing: &Json) -> &str {
    firing["data"]["rule"].as_str().unwrap()
}

fn number(firing: &Json) -> usize {
    firing["data"]["fields"]["n"].as_u64().unwrap() as usize
}

fn key(firing: &Json) -> (&str, &str) {
    (rule(firing), firing["data"]["fields"]["k"].as_str().unwrap_or_default())
}

/// `plain` is a new world, in which the calls that took effect are made again without faults.
pub fn judge(world: &World, mut plain: World) {
    let (firings, quads, calls) = (self::firings(world), world.quads(), world.calls.borrow());
    assert!(world.listed.values().eq(&firings), "a firing that was listed is gone");
    let marks = Vec::from_iter(firings.iter().filter(|it| matches!(rule(it), "Marked" | "Posted")));
    for (&own, (call, told)) in calls.iter() {
        let fired = Vec::from_iter(marks.iter().filter(|it| number(it) == own));
        let mark = format!("<urn:x:log> <urn:x:n> \"{own}\"");
        let happened =
            matches!(call, Call::Post(_)) || quads.iter().any(|it| it.starts_with(&mark));
        assert_eq!(
            fired.len(),
            usize::from(happened),
            "call {own} did not fire as often as it happened"
        );
        match told {
            Told::Done(commit) => {
                assert!(happened, "call {own} was acknowledged, and is lost");
                assert_eq!(
                    fired[0]["data"]["commit"],
                    json!(commit),
                    "call {own} has another commit"
                );
            }
            Told::NotDone => assert!(!happened, "call {own} was refused, and took effect"),
            Told::Nothing => {}
        }
    }
    check_deliveries(world, &firings);
    check_change_feed(world, &quads);

    plain.outside.state().wall = Time::default();
    plain.round();
    for mark in &marks {
        plain.outside.state().wall = Time::read(mark["time"].as_str().unwrap()).unwrap();
        plain.call_as(number(mark), calls[&number(mark)].0.clone());
        plain.round();
    }
    plain.rest();
    assert_eq!(quads, plain.quads(), "the store is not that of a run without faults");
    assert_eq!(
        gist(&firings),
        gist(&self::firings(&plain)),
        "the firings are not those of a run without faults"
    );
}

fn check_deliveries(world: &World, firings: &[Json]) {
    let dead = world.node().history.deliveries(true, 0, 1).unwrap().items.pop();
    assert!(dead.is_none(), "there is a dead letter: {:?}", dead.map(|it| (it.action, it.failure)));
    let (outside, mut ids) = (world.outside.state(), BTreeSet::new());
    for webhook in &outside.received {
        assert!(firings.contains(webhook), "this was sent, and is no firing: {webhook}");
    }
    let by_key = |all: Vec<&Json>| {
        let mut keys = BTreeMap::<_, Vec<_>>::new();
        all.into_iter().for_each(|it| {
            keys.entry(format!("{:?}", key(it))).or_default().push(it["id"].clone())
        });
        keys
    };
    let firsts = outside.received.iter().filter(|it| ids.insert(it["id"].to_string()));
    let due = firings.iter().filter(|it| SENT.contains(&rule(it)));
    assert_eq!(
        by_key(firsts.collect()),
        by_key(due.collect()),
        "a key's webhooks are missing or out of order"
    );
}

fn check_change_feed(world: &World, quads: &BTreeSet<String>) {
    let (page, mut copy) = (world.node().history.changes(0, usize::MAX).unwrap(), BTreeSet::new());
    for change in page.items.iter().map(|patch| &patch.change) {
        assert!(
            change
                .removed
                .iter()
                .all(|it| copy.remove(&it.clone().into_rdf().unwrap().to_string()))
        );
        assert!(
            change.added.iter().all(|it| copy.insert(it.clone().into_rdf().unwrap().to_string()))
        );
    }
    assert!(!page.has_gap && copy == *quads, "the change feed does not rebuild the store");
}

/// Each rule's and key's firings, without the numbers that depend on when actions and answers came.
fn gist(firings: &[Json]) -> HashMap<(&str, &str), Vec<Json>> {
    let mut all = HashMap::<_, Vec<_>>::new();
    for firing in firings {
        let causes = firing["data"]["causes"].as_array().unwrap().iter();
        let causes =
            Json::from_iter(causes.map(|it| json!([it["rule"], it["time"], it["fields"]])));
        let time = Some(&firing["time"]).filter(|_| rule(firing) != "Echo");
        all.entry(key(firing)).or_default().push(json!([time, firing["data"]["fields"], causes]));
    }
    all
}
