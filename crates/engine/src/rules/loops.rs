//! Finds rules that can make themselves fire through their updates, signals and MQTT messages.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};

use oxrdf::{Literal, Term};
use spargebra::GraphUpdateOperation as Operation;
use spargebra::term::{GraphNamePattern, NamedNodePattern, TermPattern};
use triplewire_sparql::term::{Miss, Name, Time, Value};
use triplewire_sparql::{Binding, Step};
use triplewire_sparql::{Constants, USER};

use super::{Feedback, Kind, On, Rule, RuleSet, Slot, Sparql, Trigger, query};

/// What is known of the quads that one template of an update adds or removes.
struct WrittenQuad {
    /// The graph, subject, predicate and object, where the template has a constant.
    terms: [Option<Value>; 4],
    is_added: bool,
}

/// Gives those of some positions whose rules are on a loop, each with the names along its shortest one.
pub fn find(set: &RuleSet, positions: impl Iterator<Item = usize>) -> Vec<(usize, String)> {
    let triggered = positions.map(|position| (position, triggered_by(&set.rules[position], set)));
    let starts = Vec::from_iter(triggered.filter(|(_, triggered)| !triggered.is_empty()));
    if starts.is_empty() {
        return Vec::new();
    }
    let mut awaited_by = vec![BTreeSet::new(); set.rules.len()];
    for (position, rule) in set.rules.iter().enumerate().filter(|(_, rule)| rule.active) {
        for operand in rule.operands().into_iter().filter_map(|name| set.position(name)) {
            awaited_by[operand].insert(position);
        }
    }
    let mut edges = vec![OnceCell::new(); set.rules.len()];
    for (start, triggered) in &starts {
        edges[*start] = OnceCell::from(triggered | &awaited_by[*start]);
    }
    let successors =
        |at: usize| edges[at].get_or_init(|| &triggered_by(&set.rules[at], set) | &awaited_by[at]);
    let describe = |path: Vec<usize>| {
        Vec::from_iter(path.iter().map(|position| &*set.rules[*position].name)).join(" → ")
    };
    let with_loop = |start| Some((start, describe(shortest_loop(start, successors)?)));
    starts.iter().map(|(start, _)| *start).filter_map(with_loop).collect()
}

fn shortest_loop<'e>(
    start: usize,
    successors_of: impl Fn(usize) -> &'e BTreeSet<usize>,
) -> Option<Vec<usize>> {
    let mut paths = VecDeque::from([vec![start]]);
    let mut seen = BTreeSet::new();
    while let Some(path) = paths.pop_front() {
        let successors = successors_of(*path.last()?);
        if successors.contains(&start) {
            return Some([path, vec![start]].concat());
        }
        for successor in successors {
            if seen.insert(*successor) {
                paths.push_back([&path[..], &[*successor]].concat());
            }
        }
    }
    None
}

/// Whether some action of a rule is an update of the store.
pub fn updates_store(rule: &Rule, set: &RuleSet) -> bool {
    feedback_of(rule, set).iter().any(|feedback| matches!(feedback, Feedback::Update(_)))
}

/// What the actions of a rule, and those that follow them, give back to the rules.
fn feedback_of(rule: &Rule, set: &RuleSet) -> Vec<Feedback> {
    let ids = rule.completions().flat_map(|end| end.actions.iter().chain(&end.on_timeout));
    let mut ids = Vec::from_iter(ids);
    let mut seen = BTreeSet::new();
    let mut feedback = Vec::new();
    while let Some(id) = ids.pop() {
        let Some(action) = set.actions.get(id).filter(|_| seen.insert(id)) else { continue };
        ids.extend(action.then.iter().chain(&action.on_failure));
        feedback.extend(action.properties().feedback.clone());
    }
    feedback
}

/// The positions of the rules that a rule's actions can make fire.
fn triggered_by(rule: &Rule, set: &RuleSet) -> BTreeSet<usize> {
    let mut triggered = BTreeSet::new();
    if !rule.active {
        return triggered;
    }
    for feedback in feedback_of(rule, set) {
        match feedback {
            Feedback::Event(event) => triggered.extend(set.position(&event)),
            Feedback::Message(template) => {
                let takers = set.subscribers().filter(|(_, _, topic)| topic.may_match(&template));
                triggered.extend(takers.filter_map(|(name, ..)| set.position(name)));
            }
            Feedback::Update(update) => {
                let quads = written_quads(&update);
                triggered.extend((0..set.rules.len()).filter(|position| {
                    quads.iter().any(|quad| quad.may_trigger(&set.rules[*position], &rule.name))
                }));
            }
        }
    }
    triggered
}

fn written_quads(update: &Sparql) -> Vec<WrittenQuad> {
    let any_quad = |is_added| WrittenQuad { terms: Default::default(), is_added };
    let mut quads = Vec::new();
    for step in update.update().unwrap_or_default() {
        let Step::Plain { operation, .. } = step else {
            quads.extend([true, false].map(any_quad));
            continue;
        };
        match operation {
            Operation::DeleteInsert { delete, insert, .. } => {
                quads.extend(delete.into_iter().map(|quad| {
                    WrittenQuad::new(
                        quad.graph_name,
                        quad.subject,
                        quad.predicate,
                        quad.object,
                        false,
                    )
                }));
                quads.extend(insert.into_iter().map(|quad| {
                    WrittenQuad::new(
                        quad.graph_name,
                        quad.subject,
                        quad.predicate,
                        quad.object,
                        true,
                    )
                }));
            }
            Operation::InsertData { data } => quads.extend(data.into_iter().map(|quad| {
                let subject = Term::from(quad.subject);
                WrittenQuad::new(quad.graph_name, subject, quad.predicate, quad.object, true)
            })),
            Operation::DeleteData { data } => quads.extend(data.into_iter().map(|quad| {
                let object = Term::from(quad.object);
                WrittenQuad::new(quad.graph_name, quad.subject, quad.predicate, object, false)
            })),
            Operation::Create { .. } => {}
            Operation::Clear { .. } | Operation::Drop { .. } => quads.push(any_quad(false)),
            Operation::Load { .. } => quads.extend([true, false].map(any_quad)),
        }
    }
    quads
}

impl WrittenQuad {
    fn new(
        graph: impl Into<GraphNamePattern>,
        subject: impl Into<TermPattern>,
        predicate: impl Into<NamedNodePattern>,
        object: impl Into<TermPattern>,
        is_added: bool,
    ) -> Self {
        let graph = match graph.into() {
            GraphNamePattern::NamedNode(iri) => Some(Value::new(iri)),
            _ => None,
        };
        let constant = |pattern: TermPattern| {
            Term::try_from(pattern).ok().filter(|term| !term.is_blank_node()).map(Value::new)
        };
        let predicate = constant(TermPattern::from(predicate.into()));
        Self {
            terms: [graph, constant(subject.into()), predicate, constant(object.into())],
            is_added,
        }
    }

    /// A rule whose query reads `?origin` is taken to guard against the loop.
    fn may_trigger(&self, rule: &Rule, origin: &Name) -> bool {
        match &rule.kind {
            Kind::Trigger(trigger) => self.may_match(trigger, origin),
            Kind::Standing(_, standing) => {
                self.may_fit(&standing.patterns)
                    && !query::usage(&standing.query).read.contains("origin")
            }
            Kind::Validation(validation) => self.may_fit(&validation.patterns),
            _ => false,
        }
    }

    fn may_match(&self, trigger: &Trigger, origin: &Name) -> bool {
        let is_watched = trigger.on == On::Change || (trigger.on == On::Delete) != self.is_added;
        let fits = trigger.slots.iter().zip(&self.terms).all(|pair| match pair {
            (Slot::Term(wanted), Some(written)) => wanted == written,
            _ => true,
        });
        let lookup = |name: &str| match trigger.position_of(name) {
            Some(position) => self.terms[position].as_ref().into(),
            None if name == "origin" => Binding::Bound(Value::new(Literal::from(&**origin))),
            None if name == USER => Binding::Bound(Value::new(Literal::from(""))),
            None => Binding::Missing,
        };
        let mut filters = trigger.filters.iter();
        let mut queries = trigger.ask.iter().chain(&trigger.select);
        is_watched
            && fits
            && filters.all(|filter| filter.test(Time::default(), &lookup) != Err(Miss::FilterFalse))
            && !queries.any(|query| query::usage(query).read.contains("origin"))
    }

    fn may_fit(&self, patterns: &[Constants]) -> bool {
        let fits = |(wanted, written): (&Option<Value>, &Option<Value>)| {
            wanted.is_none() || written.is_none() || wanted == written
        };
        patterns.iter().any(|pattern| pattern.iter().zip(&self.terms).all(fits))
    }
}
