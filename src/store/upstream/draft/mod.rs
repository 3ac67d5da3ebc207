//! The store as it would be after some requests, worked out before any of them is sent.
//!
//! A draft starts out knowing nothing. The requests run on it, it guesses what it does not know and
//! notes the question, and all questions then go to the store together. The requests run again
//! until a round asks nothing, which makes that round exact. So a batch costs as many round trips
//! as its longest chain of dependent reads, however many requests and quads it has.

mod clause;
mod facts;
mod index;
mod inquiry;
mod read;
mod solve;
mod terms;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use oxrdf::Term;
use triplewire_sparql::term::{Quad, Value};
use uuid::Uuid;

use super::{Delta, Session, UpstreamError};
use crate::config::UPSTREAM_GUESSES;
use crate::disk;
use crate::store::quads::{self, DEFAULT_GRAPH, Id, Ids, Item, Purpose};
use crate::store::{Context, Edit, Grounded, Modify, UpdateError};
use facts::{Facts, Question};

pub struct SpeculativeTxn<'s> {
    session: &'s Session<'s>,
    facts: RefCell<Facts>,
    questions: RefCell<IndexSet<(Purpose, Question)>>,
    /// Whether questions wait for the end of the round.
    is_guessing: bool,
    /// Ends the draft. What the requests come to after it is never used.
    fault: RefCell<Option<UpstreamError>>,
    /// Makes `RAND()` and `UUID()` the same in every round.
    seed: Uuid,
    round: Round,
}

/// What the requests have done in one round.
#[derive(Default)]
struct Round {
    items: IndexMap<Item, bool>,
    /// The quads whose object a client wrote with `^^xsd:string`.
    typed: HashSet<Ids>,
    purpose: Option<Purpose>,
    /// How many `WHERE` clauses have run.
    clauses: usize,
    /// Whether the latest of them needed all quads of a wide pattern.
    went_wide: Cell<bool>,
}

impl<'s> SpeculativeTxn<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        Self {
            session,
            facts: Facts::new(session.dialect(), session.limits().query_timeout).into(),
            questions: RefCell::default(),
            is_guessing: true,
            fault: RefCell::default(),
            seed: Uuid::new_v4(),
            round: Round::default(),
        }
    }

    /// Takes terms as being in their stored form.
    pub(super) fn assume_stored<'v>(&mut self, terms: impl Iterator<Item = &'v Value>) {
        terms.for_each(|term| _ = self.facts.get_mut().terms.learn(term));
    }

    /// Repeats `run` until it has read nothing but facts. Gives its last result, and the change.
    pub fn settle<T>(
        mut self,
        mut run: impl FnMut(&mut Self) -> T,
    ) -> Result<(T, Delta), UpstreamError> {
        let mut time_spent = Duration::ZERO;
        for number in 0.. {
            // A long chain, as in a path, is quicker to follow one question at a time.
            self.is_guessing =
                number < UPSTREAM_GUESSES && time_spent < self.session.limits().query_timeout;
            self.round = Round::default();
            let (start, result) = (Instant::now(), run(&mut self));
            time_spent += start.elapsed();
            let is_exact = self.questions.get_mut().is_empty();
            self.inquire();
            match self.fault.take() {
                Some(fault) => return Err(fault),
                None if is_exact => return Ok((result, self.delta())),
                None => {}
            }
        }
        unreachable!("a round that does not guess leaves no question")
    }

    fn ask(&self, purpose: Purpose, question: Question) {
        self.questions.borrow_mut().insert((purpose, question));
        if !self.is_guessing {
            self.inquire();
        }
    }

    fn inquire(&self) {
        let (questions, mut fault) = (self.questions.take(), self.fault.borrow_mut());
        if fault.is_none() {
            *fault = self.facts.borrow_mut().inquire(self.session, questions).err();
        }
    }

    fn purpose(&self) -> Purpose {
        self.round.purpose.unwrap_or(Purpose::Request)
    }

    /// The items that differ from the store, with whether they are present now.
    fn changes(&self) -> Vec<(Item, bool)> {
        let facts = self.facts.borrow();
        let differs = |(item, present): &(Item, bool)| match item {
            Item::Quad(ids) => facts.has(*ids, false) != *present,
            Item::Graph(graph) => facts.graph_exists(*graph) != Some(*present),
        };
        self.round.items.iter().map(|(item, present)| (*item, *present)).filter(differs).collect()
    }

    fn delta(&self) -> Delta {
        let (facts, mut delta) = (self.facts.borrow(), Delta::default());
        let value = |id| facts.terms.value(id).clone();
        let graph = |id| (id != DEFAULT_GRAPH).then(|| value(id));
        let mut left = HashMap::<Id, usize>::new();
        facts.quads.keys().for_each(|ids| *left.entry(ids[0]).or_default() += 1);
        for (item, present) in self.changes() {
            let change = &mut delta.change;
            match item {
                Item::Graph(id) if present => change.created_graphs.push(value(id)),
                Item::Graph(id) => change.dropped_graphs.push(value(id)),
                Item::Quad(ids @ [g, s, p, o]) => {
                    let object = facts.terms.spelled(o, present && self.round.typed.contains(&ids));
                    let quad =
                        Quad { graph: graph(g), subject: value(s), predicate: value(p), object };
                    if present { &mut change.added } else { &mut change.removed }.push(quad);
                    let left = left.entry(g).or_default();
                    *left -= usize::from(!present);
                    if !present
                        && *left == 0
                        && !value(g).is_blank_node()
                        && facts.covers([Some(g), None, None, None], false)
                    {
                        delta.emptied.push(graph(g));
                    }
                }
            }
        }
        delta
    }
}

impl Edit for SpeculativeTxn<'_> {
    type Quads = Self;

    fn read(&mut self, purpose: Purpose) -> &Self {
        self.round.purpose = Some(purpose);
        self
    }

    fn intern(&mut self, value: &Value) -> disk::Result<Id> {
        Ok(self.stored(value))
    }

    fn ids(&mut self, quad: &Quad, inserting: bool) -> disk::Result<Option<Ids>> {
        let ids = quad.terms().map(|term| term.map_or(DEFAULT_GRAPH, |term| self.stored(term)));
        if inserting && terms::is_typed_string(&quad.object) {
            self.round.typed.insert(ids);
        }
        Ok(Some(ids))
    }

    fn value(&mut self, id: Id) -> disk::Result<Value> {
        quads::Quads::value(self, id)
    }

    fn set(&mut self, item: Item, present: bool) -> disk::Result<Option<Item>> {
        self.round.purpose = Some(Purpose::Change);
        // The guess is that it changes, so that the questions of its triggers are asked as well.
        let (item, was_present) = match item {
            Item::Graph(graph) => (item, self.has_graph(graph).unwrap_or(!present)),
            Item::Quad(ids) => match self.find(ids) {
                Some(found) => (Item::Quad(found.unwrap_or(ids)), found.is_some()),
                None => (item, !present),
            },
        };
        if was_present == present {
            return Ok(None);
        }
        if let (Item::Quad(ids), true) = (item, present) {
            self.facts.get_mut().index.insert(ids);
        }
        self.round.items.insert(item, present);
        Ok(Some(item))
    }

    fn ground(&mut self, modify: Modify, context: &Context<'_>) -> Result<Grounded, UpdateError> {
        self.round.purpose = Some(Purpose::Request);
        self.round.clauses += 1;
        self.solve(modify, context)
    }

    fn check(&self, quad: &Quad, inserting: bool) -> Result<(), UpdateError> {
        let dialect = self.session.dialect();
        if dialect.graph(quad.graph.clone()).map_err(UpdateError::Unsupported)? != quad.graph {
            return Err(UpdateError::Unsupported(
                "a variable may not name the default graph".into(),
            ));
        }
        match &*quad.object.term() {
            Term::Literal(literal) if inserting => {
                dialect.check(literal).map_err(UpdateError::Unsupported)
            }
            _ => Ok(()),
        }
    }

    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        match (&*constant.term(), &*stored.term()) {
            _ if constant == stored => true,
            (Term::Literal(a), Term::Literal(b)) => match (a.language(), b.language()) {
                (Some(tag), Some(other)) => {
                    a.value() == b.value() && tag.eq_ignore_ascii_case(other)
                }
                _ => self.stored(constant) == self.stored(stored),
            },
            _ => false,
        }
    }
}
