//! A front end and its partitions, against one engine.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;

use super::select::describe;
use super::{load, random_events, restored, shortcuts};
use crate::engine::{Engine, Firing, Question, Role, Seat, Sink};
use crate::event::{Fields, FrontId, Key, Miss, Misses, Name, Time, Value};

const PARTITIONS: u32 = 3;

fn seat(role: Role) -> Seat {
    Seat { cluster: "test".into(), partitions: PARTITIONS, role }
}

/// The firings of each rule and key, and the numbers of all.
#[derive(Default)]
struct Lanes(BTreeMap<String, Vec<String>>, BTreeSet<u64>);

impl Sink for Lanes {
    fn fired(&mut self, Firing { event, .. }: Firing<'_>) {
        let lane = format!("{} {:?}", event.rule, event.fields.get("k"));
        self.0.entry(lane).or_default().push(format!("{} {}", event.time, describe(&event.fields)));
        assert!(self.1.insert(event.number));
    }

    fn asked(&mut self, _: Question) {}
}

impl Misses for Lanes {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {}
}

#[test]
fn rules_with_one_key_fire_alike_in_partitions_that_lag() {
    let mut firings = 0;
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let rules = String::from_iter((0..30).map(|n| shortcuts::rule(&mut random, n, false)));
        let rules = Arc::new(load(&rules).unwrap());
        let engine = |role: Option<Role>| {
            let mut engine = Engine::default();
            engine.sit(role.map(seat));
            engine.replace_rules(rules.clone());
            engine
        };
        let (mut single, mut front) = (engine(None), engine(Some(Role::Front(FrontId::MIN))));
        let (mut expected, mut got) = (Lanes::default(), Lanes::default());
        for mut event in random_events(&mut random, 300) {
            event.fields.set("k".into(), Value::new(Literal::from(random.i64(0..9))));
            event.fields.set("c".into(), Value::new(Literal::from(random.i64(0..4))));
            front.fire(&mut event.clone(), &mut got);
            single.fire(&mut event, &mut expected);
        }
        let (end, mut handed) = (single.now() + 100_000, front.hand_over());
        single.advance(end, &mut expected);
        for number in 0..PARTITIONS {
            let mut partition = engine(Some(Role::Partition(number)));
            for (_, event) in handed.extract_if(.., |(to, _)| *to == number) {
                partition.receive(event, &mut got);
                assert!(partition.hand_over().is_empty());
                if random.u8(..100) == 0 {
                    partition = restored(&partition);
                }
            }
            partition.advance(end, &mut got);
        }
        // An event that no rule awaits is fired in its rule's partition, apart from the others of its key.
        for lanes in [&mut expected, &mut got] {
            lanes.0.iter_mut().filter(|it| !it.0.starts_with('R')).for_each(|it| it.1.sort());
        }
        assert_eq!(got.0, expected.0, "seed {seed}");
        firings += got.1.len();
    }
    assert!(firings > 5_000, "too tame: {firings} firings");
}

#[test]
fn a_timer_ticks_in_one_partition() {
    let rules = Arc::new(load(":T a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 1 .").unwrap());
    let mut lanes = Lanes::default();
    for role in (0..PARTITIONS).map(Role::Partition).chain([Role::Front(FrontId::MIN)]) {
        let mut engine = Engine::default();
        engine.sit(Some(seat(role)));
        engine.replace_rules(rules.clone());
        engine.advance(Time(3_000), &mut lanes);
    }
    assert_eq!(lanes.1.len(), 3);
}

#[test]
fn keys_stay_in_the_partitions_that_stored_clusters_have_them_in() {
    let rules =
        load(":R a ev:Stream ; ev:from :A ; ev:partitionBy '?k' . :S a ev:Stream ; ev:from :A .")
            .unwrap();
    let seat = Seat { partitions: 512, ..seat(Role::Partition(0)) };
    let key = Key::One(Some(Value::new(Literal::from("ann"))));
    let homes = ["A", "R", "S"].map(|name| seat.home(rules.get(name).unwrap(), &key));
    assert_eq!(homes, [94, 126, 0]);
}
