//! The latest firings and the open instances as RDF, in a store in memory.
//!
//! It is brought up to date when it is queried, so it costs writes nothing.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use oxrdf::vocab::rdf;
use oxrdf::{Literal, NamedNode, Term};
use tokio::runtime::Handle;
use triplewire_engine::event::Cause;
use triplewire_engine::rules::{EV, RuleSet};
use triplewire_sparql::limits::memory::Budget;
use triplewire_sparql::term::{Fields, Name, Quad, Value};

use crate::http::App;
use crate::http::failure::Result;
use crate::inspect::{FiringRange, GetLatestFirings, Instance, ListFirings, ListInstances};
use crate::outbox::{Choice, FiringRecord};
use crate::store::{Operation, Store};

const PROV: &str = "http://www.w3.org/ns/prov#";

#[derive(Default)]
pub struct HistoryGraph(Mutex<Option<Shown>>);

struct Shown {
    store: Arc<Store>,
    /// For each part, the quads of each firing by its number, oldest first, and those of the instances.
    firings: Vec<VecDeque<(u64, Vec<Quad>)>>,
    instances: HashSet<Quad>,
}

impl HistoryGraph {
    /// It blocks.
    pub fn update(&self, app: &App) -> Result<Arc<Store>> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut shown = match slot.take() {
            Some(shown) => shown,
            None => Shown {
                store: Store::in_memory()?.into(),
                firings: vec![VecDeque::new(); app.parts.count()],
                instances: HashSet::new(),
            },
        };
        let (parts, rules, runtime) = (&app.parts, app.rulebook.rules(), Handle::current());
        let (source, limit) = (parts.source(), app.limits.max_history.div_ceil(parts.count()));
        let open = runtime.block_on(parts.all(|_| ListInstances {
            rules: Vec::new(),
            after: 0,
            limit,
        }))?;
        let open = open.iter().flat_map(|page| &page.items);
        let instances = HashSet::from_iter(open.flat_map(|it| instance(it, source, &rules)));
        let mut removed: Vec<_> = shown.instances.difference(&instances).cloned().collect();
        let mut added: Vec<_> = instances.difference(&shown.instances).cloned().collect();
        let mut budget = Budget::open();
        for (part, firings) in (0..).zip(&mut shown.firings) {
            let FiringRange { after: oldest, last: end } =
                runtime.block_on(parts.one(part, GetLatestFirings { count: limit }))?;
            let mut next = Some(oldest.max(firings.back().map_or(0, |(last, _)| *last)));
            while let Some((_, quads)) = firings.pop_front_if(|(number, _)| *number <= oldest) {
                removed.extend(quads);
            }
            while let Some(after) = next.filter(|after| *after < end) {
                let choice = Choice { after, ..Choice::default() };
                let page = runtime
                    .block_on(parts.one(part, ListFirings { choice, rules: Vec::new(), limit }))?;
                for notice in page.items {
                    let quads = firing(&notice, source, &rules);
                    added.extend(quads.clone());
                    firings.push_back((notice.event.number, quads));
                }
                budget.check()?;
                next = page.next;
            }
        }
        shown.store.execute(
            vec![Operation::Delete(removed), Operation::Insert(added)],
            &Default::default(),
        )?;
        Ok(slot.insert(Shown { instances, ..shown }).store.clone())
    }
}

fn firing(
    FiringRecord { event, iri, .. }: &FiringRecord,
    directory: &str,
    rules: &RuleSet,
) -> Vec<Quad> {
    let mut node = Description::new(firing_iri(directory, event.number), "Firing");
    node.event(Some(iri), &event.rule, &event.fields);
    node.add(rdf::TYPE.as_str(), NamedNode::new_unchecked(&**iri));
    node.add(&format!("{PROV}generatedAtTime"), event.time.literal());
    if let Some(write) = &event.trace.write {
        node.add(&format!("{EV}commit"), Literal::from(write.commit));
        node.add(&format!("{EV}origin"), Literal::from(&*write.origin));
    }
    node.causes(&event.causes, directory, rules);
    node.quads
}

fn instance(open: &Instance, directory: &str, rules: &RuleSet) -> Vec<Quad> {
    let iri = format!("urn:triplewire:{directory}:instance:{}", open.id);
    let mut node = Description::new(iri, "Instance");
    node.event(rules.get(&open.rule).map(|rule| &rule.iri), &open.rule, &open.fields);
    node.add(&format!("{EV}stage"), Literal::from(open.stage as u64));
    open.deadline.iter().for_each(|time| node.add(&format!("{EV}deadline"), time.literal()));
    node.causes(&open.causes, directory, rules);
    node.quads
}

fn firing_iri(directory: &str, number: u64) -> String {
    format!("urn:triplewire:{directory}:firing:{number}")
}

/// The triples about one thing and its parts. No other description has any of them.
struct Description {
    iri: String,
    quads: Vec<Quad>,
}

impl Description {
    fn new(iri: String, class: &str) -> Self {
        let mut node = Self { iri, quads: Vec::new() };
        node.add(rdf::TYPE.as_str(), NamedNode::new_unchecked([EV, class].concat()));
        node.add(rdf::TYPE.as_str(), NamedNode::new_unchecked([PROV, "Entity"].concat()));
        node
    }

    fn add(&mut self, property: &str, object: impl Into<Term>) {
        let [subject, predicate] =
            [&*self.iri, property].map(|iri| Value::new(NamedNode::new_unchecked(iri)));
        self.quads.push(Quad { graph: None, subject, predicate, object: Value::new(object) });
    }

    fn part(&mut self, property: &str, part: Self) {
        self.add(property, NamedNode::new_unchecked(part.iri));
        self.quads.extend(part.quads);
    }

    fn event(&mut self, rule: Option<&Name>, name: &str, fields: &Fields) {
        rule.iter()
            .for_each(|iri| self.add(&format!("{EV}rule"), NamedNode::new_unchecked(&***iri)));
        self.add(&format!("{EV}name"), Literal::from(name));
        for (position, (name, value)) in fields.iter().enumerate() {
            let mut field =
                Self { iri: format!("{}:field:{position}", self.iri), quads: Vec::new() };
            field.add(&format!("{EV}name"), Literal::from(&**name));
            field.add(&format!("{EV}value"), value.clone().into_term());
            self.part(&format!("{EV}field"), field);
        }
    }

    /// A cause is described here, since its own firing may be long forgotten.
    fn causes(&mut self, causes: &[Cause], directory: &str, rules: &RuleSet) {
        for cause in causes {
            let mut node = Self::new(format!("{}:cause:{}", self.iri, cause.number), "Cause");
            node.event(rules.get(&cause.rule).map(|rule| &rule.iri), &cause.rule, &cause.fields);
            node.add(&format!("{PROV}generatedAtTime"), cause.time.literal());
            node.add(
                &format!("{PROV}alternateOf"),
                NamedNode::new_unchecked(firing_iri(directory, cause.number)),
            );
            cause
                .commit
                .iter()
                .for_each(|commit| node.add(&format!("{EV}commit"), Literal::from(commit.get())));
            self.part(&format!("{PROV}wasDerivedFrom"), node);
        }
    }
}
