//! The store as it would be after some requests, worked out before any of them is sent.
//!
//! The transaction starts with an empty cache. The requests run on it in rounds. Where a read misses
//! the cache, the transaction guesses the result and defers the read. After the round, all deferred
//! reads go to the store together. A round that defers nothing is exact, and is the last. So a batch
//! costs as many round trips as its longest chain of dependent reads, however many requests and quads
//! it has.

mod cache;
mod clause;
mod count;
mod dictionary;
mod evaluate;
mod fetch;
mod guess;
mod index;
mod observed;
mod reader;
mod shortcuts;
mod summaries;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use oxrdf::Term;
use triplewire_sparql::counting::Counts;
use triplewire_sparql::standing::Summaries;
use triplewire_sparql::term::{Quad, Value, nested};
use uuid::Uuid;

use super::delta::Delta;
use super::dialect::{DefaultGraph, is_typed_string, unnameable, untyped};
use super::error::UpstreamError;
use super::precondition::Precondition;
use super::session::Session;
use crate::config::{STORE_CLOCK_AGE, UPSTREAM_SPECULATIVE_ROUNDS};
use crate::disk;
use crate::store::edit::{Edit, Item, Purpose, Touched};
use crate::store::live::{self, States};
use crate::store::modify::{Context, Grounded, Modify};
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Quads};
use crate::store::{Change, Known, Store, UpdateError};
use cache::{ReadCache, ReadRequest};
pub use observed::{Observed, Property};
use reader::{Presence, Reader};
pub use shortcuts::Assumption;
use shortcuts::{AsKnown, Reads};
use summaries::SpeculativeSummaries;

pub struct SpeculativeTxn<'s> {
    session: &'s Session<'s>,
    cache: RefCell<ReadCache>,
    /// The reads that wait for the end of the round.
    deferred: RefCell<Reads>,
    /// Whether a read that misses the cache is deferred. Otherwise it is fetched at once.
    defers_reads: bool,
    /// The first failed fetch. It ends the transaction, and what the requests do after it is never
    /// used.
    error: RefCell<Option<UpstreamError>>,
    /// Makes `RAND()` and `UUID()` the same in every round.
    seed: Uuid,
    /// The declarations of the first `WHERE` that the store was to evaluate.
    prologue: RefCell<Option<Arc<str>>>,
    round: Round,
    summaries: SpeculativeSummaries<'s>,
    /// What rules are shown in place of a deferred read.
    known: Option<&'s Known>,
    /// It is there if the known quads may answer the lookups of a write.
    as_known: Option<AsKnown<'s>>,
    /// The lookups that they have answered.
    assumed: RefCell<Vec<(Purpose, ReadRequest)>>,
}

/// What the last round of a transaction came to.
pub struct Speculated<T> {
    pub result: T,
    pub delta: Delta,
    pub assumption: Assumption,
    /// What the store has shown on the way.
    pub observed: Observed,
}

/// What the requests have done in one round.
#[derive(Default)]
struct Round {
    /// Whether each item that the requests changed is present now.
    items: IndexMap<Item, bool>,
    /// The objects that must reach the store as a client wrote them, such as a string with `^^xsd:string`.
    written: HashMap<Ids, Value>,
    /// The quads that were used, and that only a sample has shown.
    unconfirmed: RefCell<IndexSet<Ids>>,
    /// How many `WHERE` clauses have run.
    clauses: usize,
    /// Whether the latest `WHERE` needed all quads of a pattern that has many.
    read_large_pattern: Cell<bool>,
    /// What rules have counted since the last change, and whether in the state before the latest request.
    counts: RefCell<HashMap<(ReadRequest, bool), Counts>>,
}

impl<'s> SpeculativeTxn<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        Self {
            session,
            cache: ReadCache::new(session.dialect.clone(), session.limits().query_timeout).into(),
            deferred: RefCell::default(),
            defers_reads: true,
            error: RefCell::default(),
            seed: Uuid::new_v4(),
            prologue: RefCell::default(),
            round: Round::default(),
            summaries: SpeculativeSummaries::default(),
            known: None,
            as_known: None,
            assumed: RefCell::default(),
        }
    }

    /// A transaction whose delta has a precondition, after this many attempts that failed theirs.
    pub fn for_write(
        session: &'s Session<'s>,
        conflicts: u32,
        rules_may_refuse: bool,
    ) -> Result<Self, UpstreamError> {
        // Reading the clock now keeps the time between the other reads and the write short.
        session.store_time(STORE_CLOCK_AGE / 2)?;
        let mut txn = Self::new(session);
        txn.cache.get_mut().rules_may_refuse = rules_may_refuse;
        txn.cache.get_mut().precondition =
            Some(Precondition { conflicts, ..Precondition::default() });
        Ok(txn)
    }

    /// Lets the queries of rules use the summaries of the known quads, which must have all that they read.
    pub fn with_summaries(mut self, stored: &'s dyn Summaries, store: &Store) -> Self {
        self.summaries.stored = Some((stored, store.live.clone()));
        self
    }

    /// Takes terms as being in their stored form, so that the store is not asked for it.
    pub fn assume_stored<'v>(&mut self, terms: impl Iterator<Item = &'v Value>) {
        for term in terms {
            self.cache.get_mut().terms.record(term);
        }
    }

    /// Repeats `run` until all that it reads is cached.
    pub fn run<T>(
        mut self,
        mut run: impl FnMut(&mut Self) -> T,
    ) -> Result<Speculated<T>, UpstreamError> {
        let mut time_spent = Duration::ZERO;
        for number in 0.. {
            // A long chain, as in a path, is quicker to follow one read at a time.
            self.defers_reads = number < UPSTREAM_SPECULATIVE_ROUNDS
                && time_spent < self.session.limits().query_timeout;
            self.round = Round::default();
            self.summaries.changes.clear();
            let start = Instant::now();
            let result = run(&mut self);
            time_spent += start.elapsed();
            if self.deferred.get_mut().is_empty() {
                let unconfirmed = self.round.unconfirmed.take().into_iter();
                self.deferred.get_mut().extend(
                    unconfirmed.map(|ids| (Purpose::Change, ReadRequest::Quads(ids.map(Some)))),
                );
            }
            let is_exact = self.deferred.get_mut().is_empty();
            self.fetch();
            match self.error.take() {
                Some(error) => return Err(error),
                None if is_exact => {
                    let delta = self.delta()?;
                    return Ok(Speculated {
                        result,
                        assumption: self.assumption(&delta.change),
                        delta,
                        observed: Observed(self.cache.into_inner()),
                    });
                }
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

    /// Ends the transaction with this error, unless it has one.
    fn fail(&self, error: UpstreamError) {
        self.error.borrow_mut().get_or_insert(error);
    }

    /// Fetches the deferred reads.
    fn fetch(&self) {
        let reads = self.deferred.take();
        let mut error = self.error.borrow_mut();
        if error.is_none() {
            *error = self.answer(reads).err();
        }
    }

    fn answer(&self, mut reads: Reads) -> Result<(), UpstreamError> {
        let cache = &mut *self.cache.borrow_mut();
        if cache.precondition.as_ref().is_some_and(|precondition| precondition.conflicts == 0) {
            cache.skip_empty_patterns(self.session, &mut reads)?;
            if self.can_assume(cache, &reads) {
                self.assumed.borrow_mut().extend(reads.iter().cloned());
                return cache.assume(self.session, reads);
            }
        }
        cache.fetch(self.session, reads)
    }

    /// The number of a term's stored form, or a guess while the store has not told that form.
    fn stored(&self, term: &Value) -> Id {
        if term.is_triple() {
            return self.stored_triple_term(term);
        }
        if let Some(id) = self.cache.borrow_mut().terms.stored_id(term) {
            return id;
        }
        self.request_read(Purpose::Change, ReadRequest::StoredForm(term.clone()));
        let terms = &mut self.cache.borrow_mut().terms;
        terms.stored_id(term).unwrap_or_else(|| terms.guess_id(term))
    }

    fn stored_triple_term(&self, term: &Value) -> Id {
        let term = untyped(term);
        if let Some(id) = self.cache.borrow().terms.known_id(&term) {
            return id;
        }
        let respells = self.session.dialect().profile().respells_inside_triple_terms;
        let stored = nested::map_leaves(term.into_term(), &mut |leaf| match &leaf {
            Term::Literal(literal) if !respells && literal.language().is_none() => leaf,
            _ => {
                let id = self.stored(&Value::new(leaf));
                self.cache.borrow().terms.value(id).clone().into_term()
            }
        });
        self.cache.borrow_mut().terms.guess_id(&Value::new(stored))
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

    fn delta(&self) -> Result<Delta, UpstreamError> {
        let precondition = self.cache.borrow_mut().precondition.take().unwrap_or_default();
        let cache = self.cache.borrow();
        let dialect = self.session.dialect();
        let mut delta = Delta { precondition, ..Delta::default() };
        // Some stores clear all graphs for `CLEAR DEFAULT` if the default graph shows them.
        let can_clear = |graph| {
            graph != DEFAULT_GRAPH || dialect.profile().default_graph != DefaultGraph::OwnAndUnion
        };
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
                    let written = self.round.written.get(&ids).filter(|_| present);
                    let object = written.cloned().unwrap_or_else(|| cache.terms.spelled(o));
                    let quad =
                        Quad { graph: graph(g), subject: value(s), predicate: value(p), object };
                    if present {
                        let is_stored = |id: &Id| {
                            value(*id).is_blank_node() && !cache.terms.is_new_blank_node(*id)
                        };
                        if !dialect.can_name_blank_nodes()
                            && let Some(node) = ids.into_iter().find(is_stored)
                        {
                            return Err(unnameable(&value(node)));
                        }
                        change.added.push(quad);
                        continue;
                    }
                    change.removed.push(quad);
                    let left = left.entry(g).or_default();
                    *left -= 1;
                    if *left == 0
                        && can_clear(g)
                        && !value(g).is_blank_node()
                        && cache.covers([Some(g), None, None, None], false)
                    {
                        delta.emptied.push(graph(g));
                    }
                }
            }
        }
        Ok(delta)
    }

    /// Where the default graph shows the named ones, stores differ on whether deleting from it deletes from them too.
    /// That makes no difference unless a named graph has the triple.
    fn check_default_graph(&self, quad: &Quad, inserting: bool) -> Result<(), UpdateError> {
        let dialect = self.session.dialect();
        if quad.graph.is_some()
            || dialect.profile().default_graph != DefaultGraph::OwnAndUnion
            || (inserting && dialect.shows_default_graph_alone())
        {
            return Ok(());
        }
        let Quad { subject, predicate, object, .. } = quad;
        let pattern = quad.terms().map(|term| term.map(|term| self.stored(term)));
        if Reader::new(self, Purpose::Change).scan(pattern).next().is_none() {
            return Ok(());
        }
        Err(UpdateError::Unsupported(format!(
            "a named graph has {subject} {predicate} {object}, and this store does not keep that apart from its default graph; name the graph with GRAPH"
        )))
    }
}

impl Edit for SpeculativeTxn<'_> {
    fn read(&self, purpose: Purpose) -> impl Quads {
        Reader::new(self, purpose)
    }

    fn read_before<'a>(&'a self, touched: &'a Touched) -> impl Quads {
        Reader::new(self, Purpose::Rule).before(touched)
    }

    fn summaries(&self) -> &dyn Summaries {
        &self.summaries
    }

    fn follow(&mut self, _: u64, change: &Change, touched: &Touched) -> disk::Result<()> {
        let Some((_, queries)) = &self.summaries.stored else { return Ok(()) };
        let affected = queries.affected_rules(change);
        let after = Reader::new(self, Purpose::Rule);
        let states =
            States { before: &after.before(touched), after: &after, summaries: &self.summaries };
        let followed = live::follow(affected, states, None);
        self.summaries.add(followed);
        Ok(())
    }

    fn intern(&mut self, value: &Value) -> disk::Result<Id> {
        Ok(self.stored(value))
    }

    fn ids(&mut self, quad: &Quad, inserting: bool) -> disk::Result<Option<Ids>> {
        let ids = quad.terms().map(|term| term.map_or(DEFAULT_GRAPH, |term| self.stored(term)));
        if inserting
            && (is_typed_string(&quad.object)
                || self.session.dialect().keeps_spelling(&quad.object.term()))
        {
            self.round.written.insert(ids, quad.object.clone());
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
        self.round.counts.get_mut().clear();
        Ok(Some(item))
    }

    fn ground(&mut self, modify: Modify, context: &Context<'_>) -> Result<Grounded, UpdateError> {
        self.round.clauses += 1;
        let grounded = self.ground_anywhere(modify, context);
        if self.cache.get_mut().has_quoted_subject {
            let cause = "the WHERE reads a quoted triple of RDF-star that may be a subject, which RDF 1.2 does not have";
            return Err(UpdateError::Unsupported(cause.into()));
        }
        grounded
    }

    fn keep_labels(&mut self, nodes: &[Value]) {
        for node in nodes {
            self.cache.get_mut().terms.record_labelled(node);
        }
    }

    fn check(&self, quad: &Quad, inserting: bool) -> Result<(), UpdateError> {
        let dialect = self.session.dialect();
        if dialect.graph(quad.graph.clone())? != quad.graph {
            return Err(UpdateError::Unsupported(
                "a variable may not name the default graph".into(),
            ));
        }
        self.check_default_graph(quad, inserting)?;
        match &*quad.object.term() {
            Term::Literal(literal) if inserting => dialect.check(literal),
            _ => Ok(()),
        }
    }
}
