//! A stream's SELECT, evaluated from scratch over rows by the SPARQL evaluator.

use std::collections::BTreeSet;

use fastrand::Rng;
use oxrdf::{Dataset, Literal, NamedNode, Term};
use spareval::{AggregateFunctionAccumulator, QueryResults};
use triplewire_sparql::term::{Fields, Time, Value};
use triplewire_sparql::{Binding, EVALUATOR, Part};

use super::PREFIXES;
use crate::rules::EV;

const AGGREGATES: [&str; 20] = [
    "COUNT(*)",
    "COUNT(DISTINCT *)",
    "COUNT(?v)",
    "COUNT(DISTINCT ?v)",
    "SUM(?v)",
    "SUM(DISTINCT ?v)",
    "SUM(?v * 2 - ?n)",
    "AVG(?v)",
    "AVG(DISTINCT ?v)",
    "MIN(?v)",
    "MAX(?v)",
    "MAX(?n - ?v * 3)",
    "MIN(?g)",
    "SAMPLE(?v)",
    "GROUP_CONCAT(?n)",
    "GROUP_CONCAT(DISTINCT ?v; SEPARATOR = '|')",
    "ev:median(?v)",
    "ev:median(?v - ?n)",
    "ev:stddev(?v)",
    "ev:stddevPop(?v)",
];

/// A query in three parts, so that rows can be put at the start of its WHERE.
pub struct Select {
    head: String,
    steps: String,
    tail: String,
    /// The variable of GROUP BY, or the empty name for the one group of an aggregate.
    pub group: Option<&'static str>,
    pub is_ordered: bool,
}

impl Select {
    /// An order never leaves a tie, which SPARQL would leave open.
    pub fn random(random: &mut Rng, is_join: bool, slides: bool) -> Self {
        let mut one = |texts: &[&'static str]| *random.choice(texts).unwrap();
        let mut steps = one(&[
            "",
            "",
            "FILTER(?v > 0)",
            "FILTER(?g != 'b' || ?v < 2)",
            "BIND(?v + 1 AS ?w) FILTER(?w != 3)",
        ]);
        steps = if is_join { one(&[steps, "FILTER(?l_v <= ?r_v)"]) } else { steps };
        let (x, y) = (one(&AGGREGATES), one(&AGGREGATES));
        let having = one(&["", "", "HAVING (COUNT(*) > 1)", "HAVING (SUM(?v) > 2)"]);
        let pairs = if is_join { "?r_n" } else { "" };
        let (head, group, tail, order) =
            match one(&["all", "some", "distinct", "one", "one", "by", "by", "by"]) {
                "all" => ("*".into(), None, String::new(), format!("DESC(?v + 0) ?n {pairs}")),
                "some" => (
                    "?g (?v * 2 AS ?double)".into(),
                    None,
                    String::new(),
                    format!("?g DESC(?n) {pairs}"),
                ),
                "distinct" => {
                    ("DISTINCT ?g".into(), None, String::new(), one(&["DESC(?g)", "?n ?g"]).into())
                }
                "one" => (format!("({x} AS ?x) ({y} AS ?y)"), Some(""), having.into(), "?x".into()),
                _ => (
                    format!("?g ({x} AS ?x) ({y} AS ?y)"),
                    Some(if is_join { "r_g" } else { "g" }),
                    format!("GROUP BY ?g {having}"),
                    "DESC(COUNT(*)) ?g".into(),
                ),
            };
        let slice = one(&["", "LIMIT 2", "LIMIT 2 OFFSET 1"]);
        let is_ordered = slides && random.bool();
        let tail = if is_ordered { format!("{tail} ORDER BY {order} {slice}") } else { tail };
        let names = [("?v", "?l_v"), ("?n", "?l_n"), ("?g", "?r_g")];
        let [head, steps, tail] = [head, steps.into(), tail].map(|text: String| {
            names
                .iter()
                .filter(|_| is_join)
                .fold(text, |text, (plain, own)| text.replace(plain, own))
        });
        Self { head, steps, tail, group, is_ordered }
    }

    pub fn text(&self, values: &str) -> String {
        format!("SELECT {} {{ {values} {} }} {}", self.head, self.steps, self.tail)
    }

    pub fn results(&self, rows: &[Fields]) -> Vec<Fields> {
        evaluate(&self.text(&values(rows)))
    }

    /// The rows that pass the filters.
    pub fn passing(&self, rows: &[Fields]) -> Vec<Fields> {
        evaluate(&format!("SELECT * {{ {} {} }}", values(rows), self.steps))
    }
}

fn values(rows: &[Fields]) -> String {
    let names = BTreeSet::from_iter(rows.iter().flat_map(Fields::iter).map(|(name, _)| name));
    let cells = |row: &Fields| {
        let cells =
            names.iter().map(|name| row.get(name).map_or("UNDEF ".into(), |it| format!("{it} ")));
        format!("({})", String::from_iter(cells))
    };
    let head = String::from_iter(names.iter().map(|name| format!("?{name} ")));
    format!("VALUES ({head}) {{ {} }}", String::from_iter(rows.iter().map(cells)))
}

fn evaluate(text: &str) -> Vec<Fields> {
    let (mut parser, mut evaluator) = (triplewire_sparql::parser(), EVALUATOR.clone());
    for name in ["median", "stddev", "stddevPop"] {
        let iri = NamedNode::new_unchecked([EV, name].concat());
        parser = parser.with_aggregate(iri.clone());
        evaluator = evaluator
            .with_custom_aggregate_function(iri, move || Box::new(Statistic(name, Vec::new())));
    }
    let mut query =
        triplewire_sparql::parse_query(&parser, &[PREFIXES, text].concat()).expect(text);
    triplewire_sparql::bind(
        Part::Pattern(triplewire_sparql::pattern_of(&mut query)),
        Time(0),
        &|_| Binding::Free,
    );
    let nothing = Dataset::new();
    let Ok(QueryResults::Solutions(rows)) = evaluator.prepare(&query).execute(&nothing) else {
        panic!("{text}")
    };
    let field = |(name, term): (&oxrdf::Variable, &Term)| {
        (name.as_str().into(), Value::new(triplewire_sparql::term_behind(term.clone())))
    };
    rows.map(|row| row.unwrap().iter().map(field).collect()).collect()
}

struct Statistic(&'static str, Vec<Term>);

impl AggregateFunctionAccumulator for Statistic {
    fn accumulate(&mut self, term: Term) {
        self.1.push(term);
    }

    fn finish(&mut self) -> Option<Term> {
        let mut numbers = self
            .1
            .iter()
            .map(|it| Some(triplewire_sparql::term::Number::of(it)?.double()))
            .collect::<Option<Vec<_>>>()?;
        numbers.sort_by(f64::total_cmp);
        let (count, size) = (numbers.len(), numbers.len() as f64);
        let mean = numbers.iter().sum::<f64>() / size;
        let spread: f64 = numbers.iter().map(|it| (it - mean).powi(2)).sum();
        let value = match self.0 {
            "median" => (numbers.get(count / 2)? + numbers[(count - 1) / 2]) / 2.0,
            "stddev" if count > 1 => (spread / (size - 1.0)).sqrt(),
            "stddevPop" if count > 0 => (spread / size).sqrt(),
            _ => return None,
        };
        Some(Literal::from(value).into())
    }
}

/// A row as text, in which numbers keep their kind and lose their last digits.
pub fn describe(row: &Fields) -> String {
    let field = |(name, value): (_, &Value)| match value.number() {
        Some(number) => format!("{name}={:.8}/{} ", number.double() + 1e-10, number.width() as u8),
        None => format!("{name}={value} "),
    };
    row.clone().sorted().iter().map(field).collect()
}
