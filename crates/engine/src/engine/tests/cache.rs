//! What is cached changes nothing, the counts are those of what is there, and nothing is left behind.

use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Time, Value};

use super::sequences::random_sequence;
use super::windows::Spec;
use super::{Firings, engine_of, load, random_events};
use crate::engine::{Engine, OpenInstance};
use crate::event::Event;
use crate::limits::OPEN_REQUESTS;
use crate::rules::RuleSet;
use crate::search::Search;
use crate::state::MemoryStore;

const ASKS: &str = "; ev:hasCondition [ ev:ask 'ASK {}' ]";

pub fn random_rule(random: &mut Rng) -> String {
    let kind = match random.u8(..2) {
        0 => Spec::random(random).terms(),
        _ => {
            random_sequence(random, random.clone().choice([ASKS, ""]).unwrap())
                + " ; ev:within 6 ; ev:overlappingEvent true"
        }
    };
    let choices = [
        ["; ev:throttle 2", "; ev:gather 2", ""],
        [ASKS, "", ""],
        ["; ev:timeFrom '?at' ; ev:lateness 3", "", ""],
    ];
    let [rate_limits, asks, clock] = choices.map(|choices| random.choice(choices).unwrap());
    format!(":R ev:partitionBy '?k' ; {kind} {rate_limits} {asks} {clock} .")
}

fn engine_with_cache(rules: Arc<RuleSet>, cache_bytes: usize) -> (Engine, Arc<MemoryStore>) {
    let store = Arc::new(MemoryStore::default());
    let mut engine = Engine::open(Arc::default(), store.clone(), cache_bytes);
    engine.replace_rules(rules, &mut crate::engine::Discard);
    (engine, store)
}

/// Compares a random search with a scan of all open instances.
fn check_search(engine: &mut Engine, open: &[OpenInstance], random: &mut Rng) {
    let now = engine.now().0;
    let [from, to] = [(); 2].map(|()| (random.u8(..3) == 0).then(|| Time(random.i64(0..=now))));
    let about = random.choice(["a", "b", "0", "1", "3", "2.5", "20", "", ""]).unwrap();
    let search = Search { about: Some(about.to_owned()).filter(|text| !text.is_empty()), from, to };
    let is_wanted = |instance: &&OpenInstance| {
        (about.is_empty() || instance.fields.iter().any(|(_, value)| value.text() == about))
            && (from.unwrap_or_default()..=to.unwrap_or(Time(i64::MAX))).contains(&instance.start())
    };
    let mut found = Vec::new();
    let mut after = Some(0);
    while let Some(id) = after {
        let step = engine.find_instances(|_| true, &search, id, 2);
        found.extend(step.instances.iter().map(|instance| instance.id));
        after = step.read_until;
    }
    assert_eq!(found, Vec::from_iter(open.iter().filter(is_wanted).map(|instance| instance.id)));
}

#[test]
fn a_search_reads_only_the_instances_that_it_finds_and_the_newest() {
    let rules = load(
        ":R a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :A ] [ ev:await :B ] [ ev:await :C ] ) .",
    );
    let mut engine = engine_of(rules.unwrap());
    for key in 0..500 {
        let mut event = Event { time: Time(key as i64), ..event_with_key("A", key) };
        engine.fire(&mut event, &mut Firings::default());
    }
    let mut later = event_with_key("B", 300);
    later.fields.set("note".into(), "later".into());
    engine.fire(&mut later, &mut Firings::default());
    for search in [
        Search { about: Some("300".into()), ..Search::default() },
        Search { about: Some("later".into()), ..Search::default() },
        Search { from: Some(Time(300)), to: Some(Time(300)), about: None },
    ] {
        let step = engine.find_instances(|_| true, &search, 0, 10);
        let starts = Vec::from_iter(step.instances.iter().map(OpenInstance::start));
        assert_eq!((starts, step.read_until), (vec![Time(300)], None));
    }
}

/// Sends events, answers, aborts and changes of the rule, and gives all that can be seen of the engine.
fn run(seed: u64, cache_bytes: usize) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let Ok(rules) = load(&random_rule(&mut random)) else { return Vec::new() };
    let (mut engine, store) = engine_with_cache(rules.into(), cache_bytes);
    let mut fired = Firings::default();
    let mut seen = Vec::new();
    let mut requests = Vec::new();
    for mut event in random_events(&mut random, 60) {
        engine.fire(&mut event, &mut fired);
        requests.extend(engine.take_requests());
        while let Some(request) = requests.pop_if(|_| random.u8(..3) == 0) {
            engine
                .answer(request.answer(Ok((random.u8(..4) > 0).then(Fields::default))), &mut fired);
        }
        let open = engine.open_instances();
        let mut counts = vec![0; engine.count_open("R").len()];
        for instance in &open {
            // An earlier version may have had more stages.
            let stage = instance.stage.min(counts.len());
            counts[stage - 1] += 1;
            seen.push(format!(
                "{} {} {:?} {:?}",
                instance.id, instance.stage, instance.deadline, instance.fields
            ));
        }
        // The stages of different versions cannot be compared.
        match engine.outdated_instances("R") {
            0 => assert_eq!(engine.count_open("R"), counts, "seed {seed}"),
            _ => {
                assert_eq!(engine.count_open("R").iter().sum::<usize>(), open.len(), "seed {seed}")
            }
        }
        assert_eq!(engine.highest_usage().instances, open.len(), "seed {seed}");
        check_search(&mut engine, &open, &mut Rng::with_seed(seed + event.time.0 as u64));
        if let Some(instance) = random.choice(&open).filter(|_| random.u8(..8) == 0) {
            assert!(engine.abort(instance.id, &mut fired), "seed {seed}");
            assert!(!engine.abort(instance.id, &mut fired), "seed {seed}");
        }
        if random.u8(..50) == 0
            && let Ok(rules) = load(&random_rule(&mut random))
        {
            seen.push(format!(
                "{:?}",
                engine.replace_rules(rules.into(), &mut crate::engine::Discard)
            ));
        }
        if random.u8(..5) == 0 {
            engine.save(random.usize(..2_000));
        }
        assert!(engine.cache_bytes().0 <= cache_bytes, "seed {seed}");
    }
    engine.replace_rules(Arc::default(), &mut crate::engine::Discard);
    engine.save(usize::MAX);
    assert_eq!(engine.cache_bytes().0, 0, "seed {seed}");
    assert_eq!(store.keys(), 1, "seed {seed}: only the header stays");
    seen.extend(fired.0.iter().map(|event| serde_json::to_string(event).unwrap()));
    seen
}

#[test]
fn the_size_of_the_cache_changes_nothing() {
    let mut count = 0;
    for seed in 0..150 {
        let expected = run(seed, usize::MAX);
        assert_eq!(run(seed, [0, 3_000, 10_000][seed as usize % 3]), expected, "seed {seed}");
        count += expected.len();
    }
    assert!(count > 3_000, "the rules are too tame: {count}");
}

#[test]
fn state_that_has_ended_leaves_no_rows_or_pages() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let spec = Spec::random(&mut random);
        let kind = if spec.always_empties() {
            spec.terms()
        } else {
            random_sequence(&mut random, ASKS) + " ; ev:within 6"
        };
        let Ok(rules) = load(&format!(":R ev:partitionBy '?k' ; {kind} ; ev:gather 2 .")) else {
            continue;
        };
        let (mut engine, store) = engine_with_cache(rules.into(), 2_000);
        for mut event in random_events(&mut random, 60) {
            engine.fire(&mut event, &mut Firings::default());
        }
        while engine.has_state("R") {
            for request in engine.take_requests() {
                engine.answer(request.answer(Ok(Some(Fields::default()))), &mut Firings::default());
            }
            engine.advance(engine.now() + 1_000, &mut Firings::default());
        }
        engine.advance(engine.now() + 10_000, &mut Firings::default());
        engine.save(usize::MAX);
        assert_eq!((engine.cache_bytes().0, engine.highest_usage().events), (0, 0), "seed {seed}");
        assert_eq!(store.keys(), 2, "seed {seed}: only the header and the row of the rule stay");
    }
}

fn event_with_key(rule: &str, key: usize) -> Event {
    Event::new(
        rule.into(),
        Time(0),
        Fields::from_iter([("k".into(), Value::new(Literal::from(key as u64)))]),
    )
}

#[test]
fn requests_past_the_limit_wait_for_answers() {
    let mut engine = engine_of(load(&format!(":A ev:partitionBy '?k' {ASKS} .")).unwrap());
    for key in 0..OPEN_REQUESTS + 10 {
        engine.fire(&mut event_with_key("A", key), &mut Firings::default());
    }
    let requests = engine.take_requests();
    assert_eq!((requests.len(), engine.take_requests().len()), (OPEN_REQUESTS, 0));
    for request in &requests[..3] {
        engine.answer(request.answer(Ok(None)), &mut Firings::default());
    }
    assert_eq!(engine.take_requests().len(), 3);
}

#[test]
fn a_fork_changes_nothing_in_its_engine() {
    let rules = load(
        ":R a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :A ] [ ev:await :B ] ) .",
    );
    let (mut engine, store) = engine_with_cache(rules.unwrap().into(), 0);
    let mut fired = Firings::default();
    for key in 0..20 {
        engine.fire(&mut event_with_key("A", key), &mut fired);
    }
    let complete_all = |engine: &mut Engine, fired: &mut Firings| {
        for key in 0..20 {
            engine.fire(&mut event_with_key("B", key), fired);
        }
    };
    let mut fork = engine.fork();
    let keys = store.keys();
    complete_all(&mut fork, &mut fired);
    complete_all(&mut fork, &mut fired);
    assert!(store.keys() > keys, "its changes must outgrow the memory");
    drop(fork);
    assert_eq!(store.keys(), keys);
    assert_eq!((fired.0.len(), engine.count_open("R")), (20, vec![0, 20]));
    complete_all(&mut engine, &mut fired);
    assert_eq!((fired.0.len(), engine.count_open("R")), (40, vec![0, 0]));
}
