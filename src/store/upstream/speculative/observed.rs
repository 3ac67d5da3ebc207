//! Reads and results of a speculative transaction in plain terms, for comparing the store with what was known of it.

use indexmap::IndexSet;
use triplewire_sparql::term::{Quad, Value};

use super::SpeculativeTxn;
use super::cache::{ReadCache, ReadRequest};
use super::reader::Reader;
use crate::config::RECORDED_QUADS;
use crate::store::Unnamed;
use crate::store::edit::Purpose;
use crate::store::quads::{self, DEFAULT_GRAPH, Ids};
use crate::store::upstream::{Session, UpstreamError};

/// A graph, a subject and a predicate.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Property {
    pub graph: Option<Value>,
    pub subject: Value,
    pub predicate: Value,
}

impl Property {
    pub fn of(quad: &Quad) -> Self {
        Self {
            graph: quad.graph.clone(),
            subject: quad.subject.clone(),
            predicate: quad.predicate.clone(),
        }
    }

    /// Its quads as a pattern of [`Observed::patterns`].
    pub fn pattern(&self) -> [Option<Option<Value>>; 4] {
        [
            Some(self.graph.clone()),
            Some(Some(self.subject.clone())),
            Some(Some(self.predicate.clone())),
            None,
        ]
    }
}

/// What the store has shown to a transaction.
pub struct Observed(pub(super) ReadCache);

impl Observed {
    /// The quads of the user's graphs.
    pub fn quads(&self) -> impl Iterator<Item = Quad> {
        let Self(cache) = self;
        let is_users =
            |ids: &&Ids| !cache.dialect.is_system_graph(&cache.terms.value(ids[0]).term());
        let quads = cache.quads.keys().filter(is_users);
        quads.filter_map(|ids| quads::quad(*ids, |id| Ok(cache.terms.value(id).clone())).ok())
    }

    /// The patterns whose quads are all among those. A graph that is open stands for the named graphs, and one that is
    /// given without a name for the default graph.
    pub fn patterns(&self) -> impl Iterator<Item = [Option<Option<Value>>; 4]> {
        let term = |id| (id != DEFAULT_GRAPH).then(|| self.0.terms.value(id).clone());
        self.0.covered.keys().map(move |pattern| pattern.map(|id| id.map(term)))
    }
}

impl Session<'_> {
    pub fn has_stable_labels(&self) -> bool {
        self.dialect.profile().has_stable_labels || self.dialect.can_name_blank_nodes()
    }

    /// Whether a quad that the store shows twice is the same both times. Some stores label blank nodes anew.
    pub fn can_compare(&self, quad: &Quad) -> bool {
        self.has_stable_labels() || !quad.has_blank_node()
    }

    /// All quads of some properties, whose terms the store has shown before, as far as they can be compared.
    pub fn quads_of(&self, properties: &IndexSet<Property>) -> Result<Vec<Quad>, UpstreamError> {
        let has_stable_labels = self.has_stable_labels();
        let can_ask = |it: &&Property| {
            has_stable_labels || !it.graph.iter().chain([&it.subject]).any(Value::has_blank_node)
        };
        let mut quads = Vec::new();
        for some in Vec::from_iter(properties.iter().filter(can_ask)).chunks(RECORDED_QUADS) {
            match self.quads_of_some(some) {
                Err(UpstreamError::Empty) => {}
                found => quads.extend(found?),
            }
        }
        quads.retain(|quad| self.can_compare(quad) && properties.contains(&Property::of(quad)));
        Ok(quads)
    }

    fn quads_of_some(&self, properties: &[&Property]) -> Result<Vec<Quad>, UpstreamError> {
        let patterns = Vec::from_iter(properties.iter().map(|property| property.pattern()));
        let mut txn = SpeculativeTxn::new(self);
        txn.assume_stored(patterns.iter().flatten().flatten().flatten());
        let read = |txn: &mut SpeculativeTxn<'_>| {
            let id =
                |term: &Option<Value>| term.as_ref().map_or(DEFAULT_GRAPH, |term| txn.stored(term));
            for pattern in &patterns {
                Reader::new(txn, Purpose::Change)
                    .cover(pattern.each_ref().map(|term| term.as_ref().map(id)));
            }
        };
        Ok(txn.run(read)?.observed.quads().collect())
    }

    /// What a pattern outside `GRAPH` reads, if the store's data can tell.
    pub fn unnamed(&self) -> Result<Option<Unnamed>, UpstreamError> {
        let ask = |txn: &mut SpeculativeTxn<'_>| {
            if txn.unnamed().is_none() && !txn.cache.borrow().was_union_asked {
                txn.request_read(Purpose::Request, ReadRequest::Union);
            }
            txn.unnamed()
        };
        SpeculativeTxn::new(self).run(ask).map(|speculated| speculated.result)
    }

    /// Each of a query's literals, with the terms that it stands for in the store.
    pub fn forms_of(&self, literals: &[Value]) -> Result<Vec<(Value, Vec<Value>)>, UpstreamError> {
        let read = |txn: &mut SpeculativeTxn<'_>| {
            let stored = |term: Value| {
                let id = txn.stored(&term);
                txn.cache.borrow().terms.value(id).clone()
            };
            let forms = literals.iter().map(|literal| {
                let variant = self.dialect.variant(&literal.term()).map(Value::new);
                (
                    literal.clone(),
                    variant.into_iter().chain([literal.clone()]).map(stored).collect(),
                )
            });
            forms.collect()
        };
        match SpeculativeTxn::new(self).run(read) {
            Err(UpstreamError::Empty) => Ok(Vec::new()),
            speculated => Ok(speculated?.result),
        }
    }
}
