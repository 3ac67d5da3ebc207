//! The store as it would be after some requests, worked out before any of them is sent.
//!
//! The transaction starts with an empty cache. The requests run on it in rounds. Where a read misses
//! the cache, the transaction guesses the result and defers the read. After the round, all deferred
//! reads go to the store together. A round that defers nothing is exact, and is the last. So a batch
//! costs as many round trips as its longest chain of dependent reads, however many requests and quads
//! it has.

mod cache;
mod clause;
mod dictionary;
mod evaluate;
mod fetch;
mod index;
mod reader;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use oxrdf::Term;
use triplewire_sparql::term::{Quad, Value};
use uuid::Uuid;

use super::delta::Delta;
use super::error::UpstreamError;
use super::session::Session;
use crate::config::UPSTREAM_SPECULATIVE_ROUNDS;
use crate::disk;
use crate::store::UpdateError;
use crate::store::edit::{Edit, Item, Purpose, Touched};
use crate::store::modify::{Context, Grounded, Modify};
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Quads};
use cache::{ReadCache, ReadRequest};
use reader::{Presence, Reader};

pub struct SpeculativeTxn<'s> {
    session: &'s Session<'s>,
    cache: RefCell<ReadCache>,
    /// The reads that wait for the end of the round.
    deferred: RefCell<IndexSet<(Purpose, ReadRequest)>>,
    /// Whether a read that misses the cache is deferred. Otherwise it is fetched at once.
    defers_reads: bool,
    /// The first failed fetch. It ends the transaction, and what the requests do after it is never
    /// used.
    error: RefCell<Option<UpstreamError>>,
    /// Makes `RAND()` and `UUID()` the same in every round.
    seed: Uuid,
    round: Round,
}

/// What the requests have done in one round.
#[derive(Default)]
struct Round {
    /// Whether each item that the requests changed is present now.
    items: IndexMap<Item, bool>,
    /// The quads whose object a client wrote with `^^xsd:string`.
    typed: HashSet<Ids>,
    /// How many `WHERE` clauses have run.
    clauses: usize,
    /// Whether the latest `WHERE` needed all quads of a pattern that has many.
    read_large_pattern: Cell<bool>,
}

impl<'s> SpeculativeTxn<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        Self {
            session,
            cache: ReadCache::new(session.dialect(), session.limits().query_timeout).into(),
            deferred: RefCell::default(),
            defers_reads: true,
            error: RefCell::default(),
            seed: Uuid::new_v4(),
            round: Round::default(),
        }
    }

    /// Takes terms as being in their stored form, so that the store is not asked for it.
    pub(super) fn assume_stored<'v>(&mut self, terms: impl Iterator<Item = &'v Value>) {
        for term in terms {
            self.cache.get_mut().terms.record(term);
        }
    }

    /// Repeats `run` until all that it reads is cached. Gives its last result, and its net change.
    pub fn run<T>(
        mut self,
        mut run: impl FnMut(&mut Self) -> T,
    ) -> Result<(T, Delta), UpstreamError> {
        let mut time_spent = Duration::ZERO;
        for number in 0.. {
            // A long chain, as in a path, is quicker to follow one read at a time.
            self.defers_reads = number < UPSTREAM_SPECULATIVE_ROUNDS
                && time_spent < self.session.limits().query_timeout;
            self.round = Round::default();
            let start = Instant::now();
            let result = run(&mut self);
            time_spent += start.elapsed();
            let is_exact = self.deferred.get_mut().is_empty();
            self.fetch();
            match self.error.take() {
                Some(error) => return Err(error),
                None if is_exact => return Ok((result, self.delta())),
                None => {}
            }
        }
        unreachable!("a round that defers no read is exact")
    }

    fn request_read(&self, purpose: Purpose, read: ReadRequest) {
        self.deferred.borrow_mut().insert((purpose, read));
        if !self.defers_reads {
            self.fetch();
        }
    }

    /// Fetches the deferred reads.
    fn fetch(&self) {
        let reads = self.deferred.take();
        let mut error = self.error.borrow_mut();
        if error.is_none() {
            *error = self.cache.borrow_mut().fetch(self.session, reads).err();
        }
    }

    /// The number of a term's stored form, or a guess while the store has not told that form.
    fn stored(&self, term: &Value) -> Id {
        if let Some(id) = self.cache.borrow_mut().terms.stored_id(term) {
            return id;
        }
        self.request_read(Purpose::Change, ReadRequest::StoredForm(term.clone()));
        let terms = &mut self.cache.borrow_mut().terms;
        terms.stored_id(term).unwrap_or_else(|| terms.guess_id(term))
    }

    /// Requests a whole graph, which is cheaper than each of its quads, and tells whether it is cached.
    pub(super) fn fetch_graph(&self, graph: &Option<Value>) -> bool {
        let graph = graph.as_ref().map_or(DEFAULT_GRAPH, |name| self.stored(name));
        Reader::new(self, Purpose::Change).cover([Some(graph), None, None, None])
    }

    /// The items that differ from the store, with whether they are present now.
    fn changes(&self) -> Vec<(Item, bool)> {
        let cache = self.cache.borrow();
        let differs = |(item, present): &(Item, bool)| match item {
            Item::Quad(ids) => cache.has(*ids, false) != *present,
            Item::Graph(graph) => cache.graph_exists(*graph) != Some(*present),
        };
        self.round.items.iter().map(|(item, present)| (*item, *present)).filter(differs).collect()
    }

    fn delta(&self) -> Delta {
        let cache = self.cache.borrow();
        let mut delta = Delta::default();
        let value = |id| cache.terms.value(id).clone();
        let graph = |id| (id != DEFAULT_GRAPH).then(|| value(id));
        // How many of the cached quads of each graph are left.
        let mut left = HashMap::<Id, usize>::new();
        for ids in cache.quads.keys() {
            *left.entry(ids[0]).or_default() += 1;
        }
        for (item, present) in self.changes() {
            let change = &mut delta.change;
            match item {
                Item::Graph(id) if present => change.created_graphs.push(value(id)),
                Item::Graph(id) => change.dropped_graphs.push(value(id)),
                Item::Quad(ids @ [g, s, p, o]) => {
                    let object = cache.terms.spelled(o, present && self.round.typed.contains(&ids));
                    let quad =
                        Quad { graph: graph(g), subject: value(s), predicate: value(p), object };
                    if present {
                        change.added.push(quad);
                        continue;
                    }
                    change.removed.push(quad);
                    let left = left.entry(g).or_default();
                    *left -= 1;
                    if *left == 0
                        && !value(g).is_blank_node()
                        && cache.covers([Some(g), None, None, None], false)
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
    fn read(&self, purpose: Purpose) -> impl Quads {
        Reader::new(self, purpose)
    }

    fn read_before<'a>(&'a self, touched: &'a Touched) -> impl Quads {
        Reader::new(self, Purpose::Rule).before(touched)
    }

    fn intern(&mut self, value: &Value) -> disk::Result<Id> {
        Ok(self.stored(value))
    }

    fn ids(&mut self, quad: &Quad, inserting: bool) -> disk::Result<Option<Ids>> {
        let ids = quad.terms().map(|term| term.map_or(DEFAULT_GRAPH, |term| self.stored(term)));
        if inserting && dictionary::is_typed_string(&quad.object) {
            self.round.typed.insert(ids);
        }
        Ok(Some(ids))
    }

    fn value(&mut self, id: Id) -> disk::Result<Value> {
        Ok(self.cache.get_mut().terms.value(id).clone())
    }

    fn set(&mut self, item: Item, present: bool) -> disk::Result<Option<Item>> {
        // The guess is that the item changes, so that the reads of its triggers are deferred as well.
        let reader = Reader::new(self, Purpose::Change);
        let (item, was_present) = match item {
            Item::Graph(graph) => (item, reader.has_graph(graph).unwrap_or(!present)),
            Item::Quad(ids) => match reader.find(ids) {
                Presence::Present(stored) => (Item::Quad(stored), true),
                Presence::Absent => (item, false),
                Presence::Unknown => (item, !present),
            },
        };
        if was_present == present {
            return Ok(None);
        }
        // A quad that is removed on a guess is not cached yet, and the state before must list it.
        if let Item::Quad(ids) = item {
            self.cache.get_mut().index.insert(ids);
        }
        self.round.items.insert(item, present);
        Ok(Some(item))
    }

    fn ground(&mut self, modify: Modify, context: &Context<'_>) -> Result<Grounded, UpdateError> {
        self.round.clauses += 1;
        self.ground_anywhere(modify, context)
    }

    fn check(&self, quad: &Quad, inserting: bool) -> Result<(), UpdateError> {
        let dialect = self.session.dialect();
        if dialect.graph(quad.graph.clone())? != quad.graph {
            return Err(UpdateError::Unsupported(
                "a variable may not name the default graph".into(),
            ));
        }
        match &*quad.object.term() {
            Term::Literal(literal) if inserting => dialect.check(literal),
            _ => Ok(()),
        }
    }
}
