//! Graphs that are added one by one, against loading all sources each time.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use triplewire_sparql::term::{Fields, Miss, Misses, Name};

use super::{PREFIXES, load, random_events, reopened};
use crate::engine::{Engine, Firing, Sink};
use crate::rules::{RuleDocument, RuleSet};

/// Actions and a stage that graphs may share.
const SHARED: &str =
    ":log a ev:Log . :Logged a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction :log .
    :spare a ev:Log . :stage ev:await :B ; ev:takeAction [ a ev:Log ] .";

/// A rule that may refer to the `earlier` ones, and that may be wrong or take another's name.
fn random_rule(random: &mut Rng, name: &str, earlier: &[String]) -> String {
    let mut operand = || format!(":{}", random.choice(earlier).unwrap());
    let (first, second) = (operand(), operand());
    let (field, constant) = (random.choice(["k", "n", "v"]).unwrap(), random.u8(..12));
    let body = match random.u8(..14) {
        0 | 1 => format!(
            "a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await {first} ] [ ev:await {second} ] ) ; ev:within 5"
        ),
        2..7 => format!(
            "a ev:ComplexEvent ; ev:stages ( [ ev:await [ ev:event :A ; ev:where '?{field} = {constant}' ] ] )"
        ),
        7 => format!(
            "a ev:ComplexEvent ; ev:stages ( [ ev:await {first} ] ) ; ev:hasCondition [ ev:ask 'ASK {{}}' ]"
        ),
        8 => format!(
            "a ev:Stream ; ev:from {first} ; ev:range 3 ; ev:select 'SELECT (COUNT(*) AS ?c) {{}}'"
        ),
        9 => "a ev:AtomicEvent ; ev:on ev:Timer ; ev:period 4".into(),
        10 => format!("a ev:ComplexEvent ; ev:stages ( [ ev:await {first} ] :stage )"),
        11 => format!(
            "a ev:View ; ev:into :g{constant} ; ev:construct 'CONSTRUCT {{ ?s :p{} ?o }} {{ GRAPH ?g {{ ?s :p{} ?o }} }}'",
            random.u8(..3),
            random.u8(..3)
        ),
        12 => format!("a ev:AtomicEvent ; ev:on ev:External ; ev:name '{}'", &first[1..]),
        _ => "a ev:AtomicEvent ; ev:on ev:External ; ev:isActive false".into(),
    };
    let actions = [":log", ":spare", "[ a ev:Log ]", "_:own . _:own a ev:Log"];
    match random.choice(actions).filter(|_| random.u8(..3) == 0) {
        Some(action) => format!(":{name} {body} ; ev:takeAction {action} .\n"),
        None => format!(":{name} {body} .\n"),
    }
}

/// All that callers can see of a rule set.
fn describe(set: &RuleSet) -> String {
    let rules = set.rules.iter().map(|rule| {
        let actions = Vec::from_iter(rule.completions().map(|end| &end.actions));
        (&rule.name, rule.active, rule.operands(), actions, &rule.source.name)
    });
    let warnings = BTreeSet::from_iter(set.warnings.iter().map(ToString::to_string));
    let (rules, actions) = (Vec::from_iter(rules), Vec::from_iter(set.actions.keys()));
    let RuleSet { sources, views, prefixes, switched, .. } = set;
    format!("{:#?}", (rules, actions, warnings, sources, views, prefixes, switched))
}

/// Every firing and every miss, in their order.
#[derive(Default)]
struct Output(Vec<String>);

impl Sink for Output {
    fn fired(&mut self, Firing { event, actions, .. }: Firing<'_>) {
        self.0.push(format!("{} {} {:?} {actions:?}", event.rule, event.time, event.fields));
    }
}

impl Misses for Output {
    fn missed(&mut self, rule: &Name, why: Miss, _: &Fields) {
        self.0.push(format!("{rule} {why:?}"));
    }
}

#[test]
fn adding_a_graph_is_the_same_as_loading_all_sources() {
    let (mut additions, mut refusals, mut lines) = (0, 0, 0);
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let mut rules = Arc::new(load(SHARED).unwrap());
        let mut engines = [(); 2].map(|()| (Engine::default(), Output::default()));
        engines.iter_mut().for_each(|(engine, out)| _ = engine.replace_rules(rules.clone(), out));
        for (number, events) in random_events(&mut random, 120).chunks(4).enumerate() {
            let mut names = Vec::from_iter(rules.rules.iter().map(|rule| rule.name.to_string()));
            let mut text = format!("{PREFIXES} PREFIX own: <urn:{number}>\n");
            for part in 0..random.usize(1..3) {
                let name = format!("{}{number}x{part}", random.uppercase());
                text += &random_rule(&mut random, &name, &names);
                names.push(name);
            }
            let described = random.choice(&names).unwrap();
            text +=
                &format!("<> :creator :me . :me a :Person . :{described} a :Note ; :see :spare .");
            let base = format!("urn:{}{number}", random.lowercase());
            let graph = Arc::new(RuleDocument { name: base.clone(), base, text, is_file: false });
            let mut sources = rules.sources.clone();
            sources.insert(sources.partition_point(|old| old.comes_before(&graph)), graph.clone());
            let (policy, switched) =
                (&|_: &_, _: crate::rules::Need<'_>| Ok(()), rules.switched.clone());
            let whole = RuleSet::load_under(sources, rules.kinds, switched, &rules.sources, policy);
            match (rules.with_graph(graph, policy), whole) {
                (Ok(added), Ok(whole)) => {
                    assert_eq!(describe(&added), describe(&whole), "seed {seed}");
                    additions += usize::from(added.addition_to(&rules).is_some());
                    rules = added.into();
                    let [(quick, quick_output), (plain, plain_output)] = &mut engines;
                    quick.add_rules(rules.clone(), quick_output);
                    assert!(plain.replace_rules(whole.into(), plain_output).is_empty());
                }
                (Err(added), Err(whole)) => {
                    assert_eq!(added.to_string(), whole.to_string(), "seed {seed}");
                    refusals += 1;
                }
                _ => panic!("seed {seed}: only one way refuses graph {number}"),
            }
            let restarts = random.u8(..8) == 0;
            for (engine, output) in &mut engines {
                let requests = engine.take_requests();
                events.iter().for_each(|event| engine.fire(&mut event.clone(), output));
                for request in requests {
                    engine.answer(request.answer(Ok(Some(Fields::default()))), output);
                }
                if restarts {
                    *engine = reopened(std::mem::take(engine));
                }
            }
        }
        let [quick, plain] = engines.map(|(mut engine, mut output)| {
            engine.advance(engine.now() + 20_000, &mut output);
            output.0
        });
        assert_eq!(quick, plain, "seed {seed}");
        lines += plain.len();
    }
    assert!(additions > 300 && refusals > 50 && lines > 5_000, "{additions} {refusals} {lines}");
}
