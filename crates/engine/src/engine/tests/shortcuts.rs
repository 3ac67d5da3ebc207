//! The engine's shortcuts, against the same rules written so that none applies.

use fastrand::Rng;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Value};

use super::select::describe;
use super::{engine_of, load, random_events};
use crate::engine::{Firing, Sink};
use crate::event::{Cause, Event};
use crate::limits::INDEXED_CONSTANTS;

const CONSTANTS: usize = INDEXED_CONSTANTS + 4;

#[test]
fn rules_fire_alike_with_and_without_shortcuts() {
    let (mut firings, mut skipped) = (0, 0);
    for seed in 0..16 {
        let [quick, plain] = [false, true].map(|is_plain| run(seed, is_plain));
        assert_eq!(quick.firings, plain.firings, "seed {seed}");
        firings += quick.firings.len();
        skipped += plain.misses - quick.misses;
    }
    assert!(firings > 5_000 && skipped > 5_000, "too tame: {firings} firings, {skipped} skipped");
}

fn run(seed: u64, is_plain: bool) -> Log {
    let mut random = Rng::with_seed(seed);
    let mut rules = String::from_iter((0..80).map(|n| rule(&mut random, n, is_plain)));
    // A rule that counts its recurrences takes the long way to fire.
    for name in
        ["A", "B", "C"].map(String::from).into_iter().chain((0..80).map(|n| format!("R{n}")))
    {
        rules.extend(is_plain.then(|| format!(":{name} ev:recurrences 1000000 .\n")));
    }
    let (mut engine, mut log) =
        (engine_of(load(&rules).unwrap_or_else(|it| panic!("{it}"))), Log::default());
    for mut event in random_events(&mut random, 150) {
        let n = random.usize(..CONSTANTS);
        let spellings = [
            Literal::from(n as i64),
            Literal::from(format!("constant {n}")),
            Literal::from(n as f64),
            Literal::new_typed_literal(format!("0{n}"), xsd::INTEGER),
        ];
        if let Some(constant) = spellings.into_iter().nth(random.usize(..5)) {
            event.fields.set("c".into(), Value::new(constant));
        }
        engine.fire(&mut event, &mut log);
    }
    log
}

/// Its filters mostly want one constant in the field `c`.
pub fn rule(random: &mut Rng, number: usize, is_plain: bool) -> String {
    let (n, is_text) = (random.usize(..CONSTANTS), random.bool());
    let constant = if is_text { format!("'constant {n}'") } else { n.to_string() };
    let [a, b] = [(); 2].map(|()| {
        let filters = [
            "?c = #",
            "# = ?c && ?v > 0",
            "?g = 'a' && ?c = #",
            "?c = # || ?v > 4",
            "?v < 0",
            "?c IN (#, 1, 2.0)",
            "(?c = # || ?c = 2) && ?g IN ('a', 'b')",
            "?v > 0 && ?c IN (3, #)",
        ];
        let filter = random.choice(filters).unwrap().replace('#', &constant);
        // Only the general evaluator knows IF, and the index finds no constant in it.
        let filter = if is_plain { format!("IF({filter}, true, false)") } else { filter };
        // Every sixth rule is a plain stream, which passes the fields on.
        let earlier = (number >= 6 && random.u8(..6) == 0)
            .then(|| format!("R{}", 6 * random.usize(..number / 6)));
        let event = earlier.unwrap_or(random.choice(["A", "A", "B"]).unwrap().into());
        format!("ev:event :{event} ; ev:where \"{filter}\"")
    });
    let stages = format!("a ev:ComplexEvent ; ev:stages ( [ ev:await [ {a} ] ]");
    let kind = match number % 6 {
        0 | 1 => format!("a ev:Stream ; ev:from [ {a} ]"),
        2 => format!(
            "a ev:Stream ; ev:from [ {a} ] ; ev:length 3 ; ev:select 'SELECT (SUM(?v) AS ?sum) {{}}'"
        ),
        3 => format!("{stages} [ ev:await [ {b} ] ; ev:within 60 ] )"),
        4 => format!("{stages} [ ev:await [ {b} ] ] ) ; ev:contiguous true"),
        _ => format!(
            "{stages} [ ev:await [ ev:operator ev:Not ; ev:operands [ {b} ] ] ; ev:within 9 ] )"
        ),
    };
    format!(":R{number} ev:partitionBy '?k' ; {kind} .\n")
}

#[derive(Default)]
struct Log {
    firings: Vec<String>,
    misses: usize,
}

impl Sink for Log {
    fn fired(&mut self, Firing { event, .. }: Firing<'_>) {
        let Event { number, rule, time, fields, causes, .. } = event;
        let causes = Vec::from_iter(causes.iter().map(|Cause { number, .. }| number));
        self.firings.push(format!("{number} {rule} {time} {} {causes:?}", describe(fields)));
    }
}

impl Misses for Log {
    fn missed(&mut self, _: &Name, _: Miss, _: &Fields) {
        self.misses += 1;
    }
}
