//! However late the answers to its conditions come, a rule does for each key what it would do if
//! they came at once. So do the rules that await it.

use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, Value, digest};

use super::sequences::random_sequence;
use super::stages::random_set;
use super::windows::Spec;
use super::{load, reopened};
use crate::engine::{ConditionRequest, Engine, Firing, Occasion, Sink};
use crate::event::Event;
use crate::rules::RuleSet;

#[derive(Default)]
struct Output {
    /// The rule and key, and what the rule did for it.
    done: Vec<(String, String)>,
    requests: Vec<ConditionRequest>,
}

fn describe(event: &Event) -> String {
    let causes = Vec::from_iter(event.causes.iter().map(|cause| &cause.fields));
    format!("{} {:?} {causes:?}", event.time, event.fields)
}

impl Sink for Output {
    fn fired(&mut self, Firing { event, occasion, .. }: Firing<'_>) {
        let occasion = match occasion {
            _ if !matches!(&*event.rule, "R" | "S") => return,
            Occasion::Fired => "fired".into(),
            Occasion::Completed(stage) => format!("completed {stage}"),
            Occasion::TimedOut(stage) => format!("timed out in {stage}"),
        };
        let key = event.fields.get("k").map(Value::text).unwrap_or_default();
        self.done.push((format!("{} {key}", event.rule), occasion + &describe(event)));
    }
}

impl Misses for Output {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {}
}

#[test]
fn late_answers_and_restarts_change_nothing_for_a_key() {
    let mut count = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let rules = std::iter::repeat_with(|| load(&random_rules(&mut random)));
        let rules = Arc::new(rules.flatten().next().unwrap());
        let at_once = run(&rules, seed, None);
        assert_eq!(
            run(&rules, seed, Some(random)),
            at_once,
            "seed {seed}:\n{}",
            rules.sources[0].text
        );
        count += at_once.len();
    }
    assert!(count > 3_000, "the rules are too tame");
}

fn run(rules: &Arc<RuleSet>, seed: u64, mut delays: Option<Rng>) -> Vec<(String, String)> {
    let (mut events, mut engine, mut output) =
        (Rng::with_seed(seed), Engine::default(), Output::default());
    engine.replace_rules(rules.clone(), &mut crate::engine::Discard);
    for second in 0..100 {
        engine.advance(Time(second * 1_000), &mut output);
        for number in 0..if second < 50 { events.u8(..3) } else { 0 } {
            // Among firings of one instant, the order is that of the answers.
            answer(&mut engine, &mut output, delays.as_mut());
            engine.advance(Time(second * 1_001 + 1 + 100 * i64::from(number)), &mut output);
            answer(&mut engine, &mut output, delays.as_mut());
            let fields = [("k", events.u8(..2)), ("n", number)]
                .map(|(name, it)| (name.into(), Value::new(Literal::from(u16::from(it)))));
            engine.fire(
                &mut Event::new(
                    ["A", "B"][events.usize(..2)].into(),
                    engine.now(),
                    Fields::from_iter(fields),
                ),
                &mut output,
            );
        }
        answer(&mut engine, &mut output, delays.as_mut().filter(|_| second < 99));
        if delays.as_mut().is_some_and(|random| random.u8(..10) == 0) {
            engine = reopened(engine);
            output.requests.clear();
        }
    }
    output.done.sort_by(|(a, _), (b, _)| a.cmp(b));
    output.done
}

fn answer(engine: &mut Engine, output: &mut Output, mut delays: Option<&mut Rng>) {
    while delays.as_mut().is_none_or(|random| random.u8(..3) == 0) {
        output.requests.extend(engine.take_requests());
        let Some(request) = output.requests.pop() else { return };
        let holds = digest([describe(&request.event)]) % 4 > 0;
        engine.answer(request.answer(Ok(holds.then(Fields::default))), output);
    }
}

/// R awaits A and B, and S awaits R and B. Where A or R has a condition, the later rules must wait for it.
fn random_rules(random: &mut Rng) -> String {
    const ASKS: &str = "; ev:hasCondition [ ev:ask 'ASK {}' ]";
    let first =
        random.choice(["", ASKS, &format!("{ASKS} ; ev:partitionBy '?k'")]).unwrap().to_owned();
    let [middle, last] = [(); 2].map(|()| random_terms(random));
    format!(
        ":Say a ev:Log . :A ev:description '' {first} . :R ev:partitionBy '?k' ; {middle} .
        :S ev:partitionBy '?k' ; {} .",
        last.replace(":A ", ":R ").replace(":A,", ":R,")
    )
}

fn random_terms(random: &mut Rng) -> String {
    let maybe = |random: &mut Rng, terms: &[&str]| {
        String::from_iter(terms.iter().filter(|_| random.bool()).map(|it| format!("{it} ; ")))
    };
    let (ask, mut stages) = ("ev:hasCondition [ ev:ask 'ASK {}' ]", String::new());
    for _ in 0..random.u8(1..4) {
        let (set, within) = (
            random_set(random, &["A", "B"], 1),
            format!("ev:within {} ; ev:onTimeout :Say", random.u8(0..5)),
        );
        stages += &format!(
            "[ ev:await {set} ; {} ] ",
            maybe(random, &[ask, &within, "ev:takeAction :Say"])
        );
    }
    let terms = maybe(
        random,
        &[ask, "ev:overlappingEvent true", "ev:within 7", "ev:throttle 3", "ev:gather 2"],
    );
    match random.u8(..4) {
        0 => format!("{} ; {ask}", Spec::random(random).terms()),
        1 => format!("{} ; {terms}", random_sequence(random, &format!("; {ask}"))),
        _ => format!("a ev:ComplexEvent ; ev:stages ( {stages}) ; {terms}"),
    }
}
