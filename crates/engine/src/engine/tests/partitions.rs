//! A front end and its partitions, against one engine.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Key, Miss, Misses, Name, Time, Value};

use super::select::describe;
use super::{load, random_events, reopened, shortcuts};
use crate::engine::format1::Capacity;
use crate::engine::{Engine, Firing, PartitionAssignment, Role, Sink};
use crate::event::FrontId;

const PARTITIONS: u32 = 3;

fn assignment(role: Role) -> PartitionAssignment {
    PartitionAssignment { cluster: "test".into(), partitions: PARTITIONS, role }
}

/// The firings of each rule and key, and the numbers of all.
#[derive(Default)]
struct FiringsByKey(BTreeMap<String, Vec<String>>, BTreeSet<u64>);

impl Sink for FiringsByKey {
    fn fired(&mut self, Firing { event, .. }: Firing<'_>) {
        let key = format!("{} {:?}", event.rule, event.fields.get("k"));
        self.0.entry(key).or_default().push(format!("{} {}", event.time, describe(&event.fields)));
        assert!(self.1.insert(event.number));
    }
}

impl Misses for FiringsByKey {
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
            engine.assign(role.map(assignment));
            engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
            engine
        };
        let (mut single, mut front) = (engine(None), engine(Some(Role::Front(FrontId::MIN))));
        let (mut expected, mut got) = (FiringsByKey::default(), FiringsByKey::default());
        for mut event in random_events(&mut random, 300) {
            event.fields.set("k".into(), Value::new(Literal::from(random.i64(0..9))));
            event.fields.set("c".into(), Value::new(Literal::from(random.i64(0..4))));
            front.fire(&mut event.clone(), &mut got);
            single.fire(&mut event, &mut expected);
        }
        let (end, mut remote) = (single.now() + 100_000, front.take_remote_events());
        single.advance(end, &mut expected);
        for number in 0..PARTITIONS {
            let mut partition = engine(Some(Role::Partition(number)));
            for (_, event) in remote.extract_if(.., |(to, _)| *to == number) {
                partition.receive(event, &mut got);
                assert!(partition.take_remote_events().is_empty());
                if random.u8(..100) == 0 {
                    partition = reopened(partition);
                }
            }
            partition.advance(end, &mut got);
        }
        // An event that no rule awaits is fired in its rule's partition, apart from the others of its key.
        for firings in [&mut expected, &mut got] {
            firings.0.iter_mut().filter(|it| !it.0.starts_with('R')).for_each(|it| it.1.sort());
        }
        assert_eq!(got.0, expected.0, "seed {seed}");
        firings += got.1.len();
    }
    assert!(firings > 5_000, "too tame: {firings} firings");
}

#[test]
fn a_timer_ticks_in_one_partition() {
    let rules = Arc::new(load(":T a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 1 .").unwrap());
    let mut firings = FiringsByKey::default();
    for role in (0..PARTITIONS).map(Role::Partition).chain([Role::Front(FrontId::MIN)]) {
        let mut engine = Engine::default();
        engine.assign(Some(assignment(role)));
        engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
        engine.advance(Time(3_000), &mut firings);
    }
    assert_eq!(firings.1.len(), 3);
}

#[test]
fn keys_stay_in_the_partitions_that_stored_clusters_have_them_in() {
    let rules =
        load(":R a ev:Stream ; ev:from :A ; ev:partitionBy '?k' . :S a ev:Stream ; ev:from :A .")
            .unwrap();
    let assignment = PartitionAssignment { partitions: 512, ..assignment(Role::Partition(0)) };
    let key = Key::One(Some(Value::new(Literal::from("ann"))));
    let homes = ["A", "R", "S"].map(|name| assignment.partition_of(rules.get(name).unwrap(), &key));
    assert_eq!(homes, [94, 126, 0]);
}

const WINDOW_AND_PAIR: &str = r#"
    :Sum a ev:Stream ; ev:from :A ; ev:partitionBy "?k" ; ev:range 4 ; ev:slide 2 ; ev:select "SELECT (COUNT(*) AS ?count) {}" .
    :Pair a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:overlappingEvent true ;
      ev:stages ( [ ev:await :A ] [ ev:await :B ; ev:within 30 ] ) .
    :Quiet a ev:ComplexEvent ; ev:partitionBy "?k" ; ev:overlappingEvent true ; ev:gather 3 ; ev:throttle 5 ;
      ev:stages ( [ ev:await :A ] [ ev:await [ ev:operator ev:Not ; ev:operands :C ] ; ev:within 4 ] ) ."#;

/// Runs random events through one partition. It counts ids as format 1 did up to the event at `aligned_from`.
fn run_partition(number: u32, aligned_from: usize) -> FiringsByKey {
    let rules = Arc::new(load(WINDOW_AND_PAIR).unwrap());
    let [mut front, mut partition] =
        [Role::Front(FrontId::MIN), Role::Partition(number)].map(|role| {
            let mut engine = Engine::default();
            engine.assign(Some(assignment(role)));
            engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
            engine
        });
    if aligned_from > 0 {
        partition.replay_format1(Capacity::UNBOUNDED, false);
    }
    let mut random = Rng::with_seed(0);
    let mut firings = FiringsByKey::default();
    for (index, mut event) in random_events(&mut random, 300).into_iter().enumerate() {
        if aligned_from > 0 && index == aligned_from {
            partition = reopened(partition);
            partition.end_format1();
        }
        event.fields.set("k".into(), Value::new(Literal::from(random.i64(0..9))));
        front.fire(&mut event, &mut firings);
        for (_, remote) in front.take_remote_events().into_iter().filter(|(to, _)| *to == number) {
            partition.receive(remote, &mut firings);
        }
        for open in partition.open_instances() {
            assert_eq!(open.id % u64::from(PARTITIONS), u64::from(number), "at event {index}");
        }
    }
    partition.advance(front.now() + 100_000, &mut firings);
    firings
}

#[test]
fn an_instances_id_tells_its_partition_after_timed_windows() {
    for number in 0..PARTITIONS {
        assert!(run_partition(number, 0).0.keys().any(|key| key.starts_with("Sum")));
    }
}

#[test]
fn stray_ids_are_aligned_without_a_change_to_what_fires() {
    for number in 0..PARTITIONS {
        let expected = run_partition(number, 0);
        for aligned_from in (10..300).step_by(20) {
            assert_eq!(run_partition(number, aligned_from).0, expected.0, "from {aligned_from}");
        }
    }
}
