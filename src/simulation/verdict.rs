//! What must hold once a run is at rest.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value as Json, json};
use triplewire_sparql::term::Time;

use super::checks::{check_webhooks, number, rule};
use super::workload::Call;
use super::world::{Response, World};

/// The rules whose firings go to the receiver.
const SENT: [&str; 6] = ["Set", "Posted", "Answered", "Quiet", "Checked", "Silent"];

/// A signal has the time at which its action ran. A firing that has waited for a condition is dated by the wall
/// clock as that is set when the answer comes, but its causes have their own times.
const UNTIMED: [&str; 5] = ["Echo", "Checked", "Confirmed", "Even", "NoEven"];

pub fn firings(world: &World) -> Vec<Json> {
    let history = &world.node().history;
    let firings = history.firings(0).unwrap().items;
    firings.iter().map(|firing| firing.cloud_event(&history.directory)).collect()
}

fn key(firing: &Json) -> (&str, &str) {
    (rule(firing), firing["data"]["fields"]["k"].as_str().unwrap_or_default())
}

/// `plain` is a new world, in which the calls and edits that took effect are made again without faults.
pub fn check(world: &World, mut plain: World) {
    let firings = self::firings(world);
    let quads = world.quads();
    let calls = world.calls.borrow();
    assert!(world.listed.values().eq(&firings), "a firing that was listed is gone");
    let marks =
        Vec::from_iter(firings.iter().filter(|firing| matches!(rule(firing), "Marked" | "Posted")));
    for (&own, (call, response)) in calls.iter() {
        let fired = Vec::from_iter(marks.iter().filter(|mark| number(mark) == own));
        let happened = matches!(call, Call::Post(_)) || Call::is_marked(own, &quads);
        assert_eq!(
            fired.len(),
            usize::from(happened),
            "call {own} did not fire as often as it happened"
        );
        match response {
            Response::Done(commit) => {
                assert!(happened, "call {own} was acknowledged, and is lost");
                assert_eq!(
                    fired[0]["data"]["commit"],
                    json!(commit),
                    "call {own} has another commit"
                );
            }
            Response::NotDone => assert!(!happened, "call {own} was refused, and took effect"),
            Response::Nothing => {}
        }
    }
    check_deliveries(world, &firings);
    check_change_feed(world, &quads);

    let bare = |predicate: &str| {
        let with = quads.iter().filter(|quad| quad.contains(predicate));
        BTreeSet::from_iter(with.filter_map(|quad| quad.split(' ').next()))
    };
    assert_eq!(
        bare(":isBare>"),
        &bare(":v>") - &bare(":flag>"),
        "updates have overtaken each other"
    );

    plain.outside.state().wall = Time::default();
    plain.round();
    for (time, input) in world.script() {
        plain.repeat(time, input, &calls);
    }
    plain.rest();
    assert_eq!(quads, plain.quads(), "the store is not that of a run without faults");
    assert_eq!(
        comparable(&firings),
        comparable(&self::firings(&plain)),
        "the firings are not those of a run without faults"
    );
}

fn check_deliveries(world: &World, firings: &[Json]) {
    let dead = world.node().history.deliveries(true, 0, 1).unwrap().items.pop();
    let dead = dead.map(|delivery| (delivery.action, delivery.failure));
    assert!(dead.is_none(), "there is a dead letter: {dead:?}");
    let ordering_key = |firing: &Json| SENT.contains(&rule(firing)).then(|| key(firing).1.into());
    check_webhooks(&world.outside.state().received, firings, ordering_key);
}

fn check_change_feed(world: &World, quads: &BTreeSet<String>) {
    let page = world.node().history.changes(0, usize::MAX).unwrap();
    let mut copy = BTreeSet::new();
    for change in page.items.into_iter().map(|patch| patch.change) {
        for quad in change.removed {
            assert!(copy.remove(&quad.into_rdf().unwrap().to_string()));
        }
        for quad in change.added {
            assert!(copy.insert(quad.into_rdf().unwrap().to_string()));
        }
    }
    assert!(!page.has_gap && copy == *quads, "the change feed does not rebuild the store");
}

/// Each rule's and key's firings, without the numbers that depend on when actions and answers came.
fn comparable(firings: &[Json]) -> HashMap<(&str, &str), Vec<Json>> {
    let mut all = HashMap::<_, Vec<_>>::new();
    for firing in firings {
        let causes = firing["data"]["causes"].as_array().unwrap().iter();
        let causes = Json::from_iter(
            causes.map(|cause| json!([cause["rule"], cause["time"], cause["fields"]])),
        );
        let time = Some(&firing["time"]).filter(|_| !UNTIMED.contains(&rule(firing)));
        all.entry(key(firing)).or_default().push(json!([time, firing["data"]["fields"], causes]));
    }
    all
}
