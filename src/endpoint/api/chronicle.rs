//! The latest firings and the open instances as RDF, in a store in memory.
//!
//! It is brought up to date when it is queried, so it costs writes nothing.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use oxrdf::vocab::rdf;
use oxrdf::{Literal, NamedNode, Term};

use crate::commit::Core;
use crate::endpoint::App;
use crate::endpoint::failure::Result;
use crate::event::{Cause, Fields, Name, Quad, Value};
use crate::limits::memory::Budget;
use crate::outbox::Notice;
use crate::rules::{EV, RuleSet};
use crate::store::{Operation, Store};

const PROV: &str = "http://www.w3.org/ns/prov#";

#[derive(Default)]
pub struct Chronicle(Mutex<Option<Shown>>);

struct Shown {
    store: Arc<Store>,
    /// The quads of each firing by its number, oldest first, and those of the instances.
    firings: VecDeque<(u64, Vec<Quad>)>,
    instances: HashSet<Quad>,
}

impl Chronicle {
    /// It blocks.
    pub fn update(&self, app: &App) -> Result<Arc<Store>> {
        let (mut slot, most) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), app.limits.max_history);
        let mut shown = match slot.take() {
            Some(shown) => shown,
            None => Shown {
                store: Store::in_memory()?.into(),
                firings: VecDeque::new(),
                instances: HashSet::new(),
            },
        };
        let directory = app.history.directory.clone();
        let instances = app.data.commits.inspect(move |core| instances(core, &directory, most));
        let instances = tokio::runtime::Handle::current().block_on(instances)?;
        let oldest = app.history.before_latest(most)?;
        let mut removed: Vec<_> = shown.instances.difference(&instances).cloned().collect();
        let mut added: Vec<_> = instances.difference(&shown.instances).cloned().collect();
        let (rules, mut next) = (
            app.rulebook.rules(),
            Some(oldest.max(shown.firings.back().map_or(0, |(last, _)| *last))),
        );
        while let Some((_, quads)) = shown.firings.pop_front_if(|(number, _)| *number <= oldest) {
            removed.extend(quads);
        }
        let (end, mut budget) = (app.history.progress.borrow().last_firing, Budget::open());
        while let Some(after) = next.filter(|after| *after < end) {
            let page = app.history.firings(None, after, most)?;
            for notice in page.items {
                let quads = firing(&notice, &app.history.directory, &rules);
                added.extend(quads.clone());
                shown.firings.push_back((notice.event.number, quads));
            }
            budget.check()?;
            next = page.next;
        }
        shown.store.execute(
            vec![Operation::Delete(removed), Operation::Insert(added)],
            &Default::default(),
        )?;
        Ok(slot.insert(Shown { instances, ..shown }).store.clone())
    }
}

fn firing(Notice { event, iri, .. }: &Notice, directory: &str, rules: &RuleSet) -> Vec<Quad> {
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

fn instances(Core { engine, .. }: &Core, directory: &str, most: usize) -> HashSet<Quad> {
    let rules = engine.rules();
    let open =
        rules.rules.iter().flat_map(|rule| engine.open(&rule.name).map(move |open| (rule, open)));
    let describe = open.take(most).flat_map(|(rule, open)| {
        let mut node = Description::new(
            format!("urn:triplewire:{directory}:instance:{}", open.id),
            "Instance",
        );
        node.event(Some(&rule.iri), &rule.name, open.fields);
        node.add(&format!("{EV}stage"), Literal::from(open.stage as u64));
        open.deadline.iter().for_each(|time| node.add(&format!("{EV}deadline"), time.literal()));
        node.causes(open.causes, directory, rules);
        node.quads
    });
    describe.collect()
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
