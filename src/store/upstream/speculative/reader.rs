//! Reads a speculative transaction: the cached quads of the store, under the changes so far.

use std::iter;

use oxrdf::Term;
use triplewire_sparql::guard::{self, Stopped};
use triplewire_sparql::term::Value;

use super::SpeculativeTxn;
use super::cache::ReadRequest;
use crate::config::UPSTREAM_SAMPLE_ROWS;
use crate::disk::Result;
use crate::store::edit::{Item, Purpose, Touched};
use crate::store::quads::{Counter, DEFAULT_GRAPH, Id, Ids, Pattern, Quads, Scan};

#[derive(Clone, Copy)]
pub struct Reader<'t> {
    pub(super) txn: &'t SpeculativeTxn<'t>,
    purpose: Purpose,
    moment: Moment<'t>,
}

#[derive(Clone, Copy)]
enum Moment<'t> {
    /// Before all requests of the transaction.
    Stored,
    /// Before the latest request, which touched these items.
    Before(&'t Touched),
    Now,
}

/// Whether the store has a quad.
pub enum Presence {
    /// It has this quad, whose object may be another term of the same value.
    Present(Ids),
    Absent,
    /// The read that tells is deferred.
    Unknown,
}

impl<'t> Reader<'t> {
    pub fn new(txn: &'t SpeculativeTxn<'t>, purpose: Purpose) -> Self {
        Self { txn, purpose, moment: Moment::Now }
    }

    /// Reads the state before the request that touched these items.
    pub fn before(self, touched: &'t Touched) -> Self {
        Self { moment: Moment::Before(touched), ..self }
    }

    /// Reads what the store itself has.
    pub fn as_stored(self) -> Self {
        Self { moment: Moment::Stored, ..self }
    }

    pub fn is_before(self) -> bool {
        matches!(self.moment, Moment::Before(_))
    }

    pub fn find(self, ids: Ids) -> Presence {
        let is_known = self.is_decided(ids) || self.cover(ids.map(Some));
        let equal_values = self.txn.cache.borrow().terms.equal_values(ids[3]).to_vec();
        let objects = iter::once(ids[3]).chain(equal_values);
        match objects.map(|object| [ids[0], ids[1], ids[2], object]).find(|ids| self.shows(*ids)) {
            Some(stored) => Presence::Present(self.confirm(stored)),
            None if is_known => Presence::Absent,
            None => Presence::Unknown,
        }
    }

    /// Whether a graph exists, or nothing if the read that tells is deferred.
    pub fn has_graph(self, graph: Id) -> Option<bool> {
        let cached = || self.txn.cache.borrow().graph_exists(graph);
        let changed = self.changed(Item::Graph(graph));
        changed.or((graph == DEFAULT_GRAPH).then_some(true)).or_else(cached).or_else(|| {
            self.require(ReadRequest::Graph(graph));
            cached()
        })
    }

    /// Requests all quads of a pattern, and tells whether they are cached.
    pub fn cover(self, pattern: Pattern) -> bool {
        let is_covered = || self.txn.cache.borrow().covers(pattern, self.is_for_client());
        // The first answer may be only a sample of the quads.
        let attempts = if self.txn.defers_reads { 1 } else { 2 };
        for _ in 0..attempts {
            if is_covered() {
                return true;
            }
            if self.txn.cache.borrow().large_patterns.contains(&pattern) {
                self.txn.round.read_large_pattern.set(true);
            }
            self.require(ReadRequest::Quads(pattern));
        }
        is_covered()
    }

    fn is_for_client(self) -> bool {
        self.purpose == Purpose::Request
    }

    /// Whether an item is present, if a request of the batch has changed it.
    fn changed(self, item: Item) -> Option<bool> {
        let now = || self.txn.round.items.get(&item).copied();
        match self.moment {
            Moment::Stored => None,
            Moment::Before(touched) => touched.was_present(item).or_else(now),
            Moment::Now => now(),
        }
    }

    /// Whether a quad is known to be there.
    fn shows(self, ids: Ids) -> bool {
        let cached = || self.txn.cache.borrow().has(ids, self.is_for_client());
        self.changed(Item::Quad(ids)).unwrap_or_else(cached)
    }

    /// Makes sure that the precondition covers a quad that is used. A sample of a large pattern is no part of that.
    fn confirm(self, ids: Ids) -> Ids {
        let is_from_sample = {
            let cache = self.txn.cache.borrow();
            cache.precondition.is_some()
                && !cache.large_patterns.is_empty()
                && cache.has(ids, false)
                && !cache.covers(ids.map(Some), false)
        };
        if is_from_sample {
            self.txn.round.unconfirmed.borrow_mut().insert(ids);
        }
        ids
    }

    /// Whether the store need not be asked for a quad.
    fn is_decided(self, ids: Ids) -> bool {
        self.changed(Item::Quad(ids)).is_some() || self.shows(ids)
    }

    /// Requests a read. If that read has failed for a rule, it stops the rule's query.
    fn require(self, read: ReadRequest) {
        let failure = || match self.purpose {
            Purpose::Rule => self.txn.cache.borrow().failures.get(&read).cloned(),
            Purpose::Request | Purpose::Change => None,
        };
        if failure().is_none() {
            self.txn.request_read(self.purpose, read.clone());
        }
        if let Some(cause) = failure() {
            guard::stop(Stopped::Upstream(cause.to_string()));
        }
    }

    fn is_system_graph(self, graph: Id) -> bool {
        let cache = self.txn.cache.borrow();
        cache.dialect.is_system_graph(&cache.terms.value(graph).term())
    }

    /// The cached quads of a pattern. The rest are requested only when the iterator ends, so a query
    /// that needs no more, such as an ASK, reads nothing from the store.
    fn matching(self, pattern: Pattern) -> impl Iterator<Item = Ids> {
        if !self.txn.defers_reads {
            self.cover(pattern);
        }
        let request_rest = move || {
            let is_one_quad = pattern.iter().all(Option::is_some);
            let is_complete = (is_one_quad
                && self.is_decided(pattern.map(Option::unwrap_or_default)))
                || self.cover(pattern);
            let may_guess = !is_complete && self.purpose == Purpose::Rule && self.txn.defers_reads;
            let guessed = if may_guess { self.txn.guess(pattern) } else { Vec::new() };
            guessed.into_iter().filter(move |ids| !self.is_decided(*ids))
        };
        self.cached(pattern)
            .map(move |ids| self.confirm(ids))
            .chain(iter::once_with(request_rest).flatten())
    }

    fn cached(self, pattern: Pattern) -> impl Iterator<Item = Ids> {
        let next = move |after| self.txn.cache.borrow().index.next(pattern, after);
        let is_wanted = move |graph| {
            pattern[0].is_some() || (graph != DEFAULT_GRAPH && !self.is_system_graph(graph))
        };
        let cached = iter::successors(next(None), move |ids| next(Some(*ids)));
        cached.filter(move |ids| is_wanted(ids[0]) && self.shows(*ids))
    }

    /// The other term that an object in a rule's query also stands for.
    fn variant(self, object: Id) -> Option<Id> {
        let term = self.txn.cache.borrow().terms.value(object).clone();
        let variant = self.txn.session.dialect().variant(&term.term())?;
        Some(self.txn.stored(&Value::new(variant)))
    }
}

impl Quads for Reader<'_> {
    fn id(&self, value: &Value) -> Result<Option<Id>> {
        Ok(Some(self.txn.stored(value)))
    }

    fn value(&self, id: Id) -> Result<Value> {
        Ok(self.txn.cache.borrow().terms.value(id).clone())
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        let [graph, subject, predicate, object] = pattern;
        if self.purpose == Purpose::Rule
            && let Some(object) = object
            && let Some(variant) = self.variant(object)
        {
            let variants =
                iter::once_with(move || self.matching([graph, subject, predicate, Some(variant)]));
            let variants = variants.flatten().map(move |[g, s, p, _]| [g, s, p, object]);
            return Box::new(self.matching(pattern).chain(variants).map(Ok));
        }
        Box::new(self.matching(pattern).map(Ok))
    }

    /// It never requests more than a first answer. If that was cut off, its quads come round and round.
    fn sample(&self, pattern: Pattern) -> Scan<'_> {
        let is_large = || self.txn.cache.borrow().large_patterns.contains(&pattern);
        let is_covered = || self.txn.cache.borrow().covers(pattern, self.is_for_client());
        if !is_large() && !is_covered() {
            self.require(ReadRequest::Quads(pattern));
        }
        let reader = *self;
        if is_large() && !is_covered() {
            let rounds = (0..self.most_sampled()).flat_map(move |_| reader.cached(pattern));
            return Box::new(rounds.map(Ok));
        }
        Box::new(reader.cached(pattern).map(Ok))
    }

    fn most_sampled(&self) -> usize {
        UPSTREAM_SAMPLE_ROWS
    }

    fn counter(&self) -> Option<&dyn Counter> {
        Some(self)
    }

    fn has_other_writers(&self) -> bool {
        true
    }

    fn computed(&self, term: Term) -> Term {
        self.txn.session.dialect().computed(term)
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        Ok(self.matching(ids.map(Some)).next().is_some())
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        let is_literal = self.txn.cache.borrow().terms.value(graph).is_literal();
        Ok(!is_literal && self.has_graph(graph).unwrap_or(true))
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        if !self.txn.cache.borrow().has_all_graphs {
            self.require(ReadRequest::AllGraphs);
        }
        let mut graphs = self.txn.cache.borrow().graphs.clone();
        for item in self.txn.round.items.keys() {
            if let Item::Graph(graph) = item {
                graphs.insert(*graph, self.changed(*item) == Some(true));
            }
        }
        let graphs =
            graphs.into_iter().filter(|(graph, exists)| *exists && !self.is_system_graph(*graph));
        Ok(Box::new(graphs.map(|(graph, _)| Ok(graph))))
    }

    fn keeps_as(&self, constant: &Value, stored: &Value) -> bool {
        match (&*constant.term(), &*stored.term()) {
            _ if constant == stored => true,
            (Term::Literal(a), Term::Literal(b)) => match (a.language(), b.language()) {
                (Some(tag), Some(other)) => {
                    a.value() == b.value()
                        && tag.eq_ignore_ascii_case(other)
                        && a.direction() == b.direction()
                }
                _ => self.txn.stored(constant) == self.txn.stored(stored),
            },
            _ => false,
        }
    }
}
