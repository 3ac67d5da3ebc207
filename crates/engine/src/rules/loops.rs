//! Finds rules that can feed themselves through their updates and signals.

use std::collections::{BTreeSet, VecDeque};

use oxrdf::{Literal, Term};
use spargebra::GraphUpdateOperation as Operation;
use spargebra::term::{GraphNamePattern, QuadPattern, TermPattern};
use triplewire_sparql::term::{Miss, Name, Time, Value};
use triplewire_sparql::{Binding, Standing, Step};

use super::{Feedback, Kind, On, Rule, RuleSet, Slot, Sparql, Trigger, query};

/// The terms that every quad of a template has, and whether it is added.
type Written = ([Option<Value>; 4], bool);

/// Gives each such rule's position, with the names along its shortest loop.
pub fn find(set: &RuleSet) -> Vec<(usize, String)> {
    let mut edges: Vec<_> = set.rules.iter().map(|rule| fed_by(rule, set)).collect();
    let feeders: Vec<_> = (0..edges.len()).filter(|at| !edges[*at].is_empty()).collect();
    for (position, rule) in set.rules.iter().enumerate().filter(|(_, rule)| rule.active) {
        let operands = rule.operands().into_iter().filter_map(|name| set.position(name));
        operands.for_each(|at| _ = edges[at].insert(position));
    }
    let describe = |path: Vec<usize>| {
        path.iter().map(|at| &*set.rules[*at].name).collect::<Vec<_>>().join(" → ")
    };
    feeders
        .into_iter()
        .filter_map(|start| Some((start, describe(shortest_loop(start, &edges)?))))
        .collect()
}

fn shortest_loop(start: usize, edges: &[BTreeSet<usize>]) -> Option<Vec<usize>> {
    let (mut paths, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(path) = paths.pop_front() {
        let next = &edges[*path.last()?];
        if next.contains(&start) {
            return Some([path, vec![start]].concat());
        }
        paths.extend(
            next.iter().filter(|at| seen.insert(**at)).map(|at| [&path[..], &[*at]].concat()),
        );
    }
    None
}

/// The positions of the rules that a rule's actions can make fire.
fn fed_by(rule: &Rule, set: &RuleSet) -> BTreeSet<usize> {
    let stages =
        if let Kind::Complex(complex) = &rule.kind { &complex.completions[..] } else { &[] };
    let completions = stages.iter().chain([&rule.finish]).filter(|_| rule.active);
    let mut ids: Vec<_> =
        completions.flat_map(|it| it.actions.iter().chain(&it.on_timeout)).collect();
    let (mut fed, mut seen) = (BTreeSet::new(), BTreeSet::new());
    while let Some(id) = ids.pop() {
        let Some(action) = set.actions.get(id).filter(|_| seen.insert(id)) else { continue };
        ids.extend(action.then.iter().chain(&action.on_failure));
        match &action.properties().feedback {
            Some(Feedback::Event(event)) => fed.extend(set.position(event)),
            Some(Feedback::Update(update)) => {
                let written = written(update);
                let is_fed = |at: &usize| match &set.rules[*at].kind {
                    Kind::Trigger(trigger) => {
                        written.iter().any(|quad| may_match(trigger, quad, &rule.name))
                    }
                    Kind::Standing(_, standing) => {
                        written.iter().any(|quad| may_change(standing, quad))
                    }
                    _ => false,
                };
                fed.extend((0..set.rules.len()).filter(is_fed));
            }
            None => {}
        }
    }
    fed
}

fn written(update: &Sparql) -> Vec<Written> {
    let steps = update.update().unwrap_or_default();
    let term = |term: TermPattern| {
        Term::try_from(term).ok().filter(|it| !it.is_blank_node()).map(Value::new)
    };
    let quad = |graph: GraphNamePattern, subject, predicate, object, is_added| {
        let graph =
            if let GraphNamePattern::NamedNode(iri) = graph { Some(Value::new(iri)) } else { None };
        ([graph, term(subject), term(predicate), term(object)], is_added)
    };
    let mut written = Vec::new();
    for step in steps {
        match step {
            Step::Plain { operation: Operation::DeleteInsert { delete, insert, .. }, .. } => {
                written.extend(delete.into_iter().map(|it| {
                    quad(
                        it.graph_name,
                        it.subject.into(),
                        it.predicate.into(),
                        it.object.into(),
                        false,
                    )
                }));
                written.extend(insert.into_iter().map(|it: QuadPattern| {
                    quad(it.graph_name, it.subject, it.predicate.into(), it.object, true)
                }));
            }
            Step::Plain { operation: Operation::InsertData { data }, .. } => {
                written.extend(data.into_iter().map(|it| {
                    quad(
                        it.graph_name.into(),
                        Term::from(it.subject).into(),
                        it.predicate.into(),
                        it.object.into(),
                        true,
                    )
                }));
            }
            Step::Plain { operation: Operation::DeleteData { data }, .. } => {
                written.extend(data.into_iter().map(|it| {
                    quad(
                        it.graph_name.into(),
                        it.subject.into(),
                        it.predicate.into(),
                        Term::from(it.object).into(),
                        false,
                    )
                }));
            }
            Step::Plain { operation: Operation::Create { .. }, .. } => {}
            Step::Plain { operation: Operation::Clear { .. } | Operation::Drop { .. }, .. } => {
                written.push((Default::default(), false))
            }
            _ => written.extend([true, false].map(|is_added| (Default::default(), is_added))),
        }
    }
    written
}

/// A trigger whose query reads `?origin` is taken to guard against the loop.
fn may_match(trigger: &Trigger, (terms, is_added): &Written, origin: &Name) -> bool {
    let is_watched = trigger.on == On::Change || (trigger.on == On::Delete) != *is_added;
    let fits = |(slot, term): (&Slot, &Option<Value>)| !matches!((slot, term), (Slot::Term(a), Some(b)) if a != b);
    let lookup = |name: &str| match trigger.position_of(name) {
        Some(position) => terms[position].as_ref().into(),
        None if name == "origin" => Binding::Bound(Value::new(Literal::from(&**origin))),
        None => Binding::Missing,
    };
    is_watched
        && trigger.slots.iter().zip(terms).all(fits)
        && trigger
            .filters
            .iter()
            .all(|it| it.test(Time::default(), &lookup) != Err(Miss::FilterFalse))
        && !trigger
            .ask
            .iter()
            .chain(&trigger.select)
            .any(|it| query::usage(it).read.contains("origin"))
}

fn may_change(standing: &Standing, (terms, _): &Written) -> bool {
    let fits = |(own, written): (&Option<Value>, &Option<Value>)| {
        own.is_none() || written.is_none() || own == written
    };
    standing.patterns.iter().any(|pattern| pattern.iter().zip(terms).all(fits))
        && !query::usage(&standing.query).read.contains("origin")
}
