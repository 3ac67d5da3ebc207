//! The latest firings and the open instances, as a read-only RDF dataset.
//!
//! No triple is stored. A pattern's triples are derived from the firings and instances as the query
//! reads them, so the dataset costs writes nothing, and nothing is left of it after a query.
//!
//! - The IRI of a subject names its firing or instance, which is then read by its number or id.
//! - Any other pattern reads all of them, a page at a time.
//! - A pattern that is read again, as the inner side of a join is, gets an index for the rest of the
//!   query. So a join reads everything at most twice, and not once for each row.

mod reader;
mod record;
mod term;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::iter;
use std::rc::Rc;
use std::sync::Arc;

use oxrdf::Term;
use spareval::{ExpressionTerm, InternalQuad, QueryResults, QueryableDataset};
use spargebra::Query;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::guard::{self, Deadline, Guard};
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::Value;

use super::App;
use super::error::Result;
use crate::inspect::{GetLatestFirings, GetRuleCounts};
use crate::store::QueryError;
use reader::RecordReader;
use record::{Pattern, Record, Triple, Vocabulary};
use term::{Class, HistoryTerm, Namespace, Property, RecordId};

/// The header that says of which of the two, `firings` and `instances`, a query has seen only a part.
const PARTIAL: &str = "triplewire-partial";

/// That header for a query that starts now, unless it sees everything.
pub(super) async fn partial_header(app: &App) -> Result<Option<[(&'static str, String); 1]>> {
    let share = app.limits.max_history.div_ceil(app.shards.count());
    let ranges = app.shards.ask_all(|_| GetLatestFirings { count: share }).await?;
    let counts = app.shards.ask_all(|_| GetRuleCounts(None)).await?;
    let mut partial = Vec::new();
    if ranges.iter().any(|range| !range.is_whole) {
        partial.push("firings");
    }
    if counts.iter().any(|rules| reader::open_instances(rules) > share) {
        partial.push("instances");
    }
    Ok((!partial.is_empty()).then(|| [(PARTIAL, partial.join(", "))]))
}

/// Evaluates a query, and hands its results to `consume`. It blocks.
pub(super) fn query(
    app: &App,
    mut query: Query,
    deadline: Deadline,
    consume: impl FnOnce(QueryResults<'_>) -> Result<()>,
) -> Result<()> {
    let shard_error = Cell::new(None);
    let outcome = guard::run(deadline, |guard| {
        let reader = RecordReader::new(&app.shards, app.limits.max_history, guard, &shard_error);
        let dataset = HistoryDataset::new(app, guard, reader);
        let pattern = triplewire_sparql::pattern_of(&mut query);
        let evaluator = triplewire_sparql::plan_without_indexes(pattern, &app.evaluator, guard);
        consume(evaluator.prepare(&query).execute(&dataset)?)
    });
    match shard_error.take() {
        Some(error) => Err(error),
        None => outcome.map_err(QueryError::from)?,
    }
}

/// The dataset of one query. It has only a default graph.
struct HistoryDataset<'a> {
    guard: &'a Guard,
    reader: RecordReader<'a>,
    rules: Arc<RuleSet>,
    namespace: Namespace,
    /// The shapes of the patterns that have read all records, each with its index once it has one.
    indexes: RefCell<HashMap<Shape, Option<Rc<Index>>>>,
    hasher: RandomState,
}

/// What the patterns without a subject that share an index have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    property: Option<Property>,
    has_object: bool,
}

/// The records that have a triple of some [`Shape`], sorted by the hash of the object that the shape
/// binds. It holds no terms, so it takes 24 bytes for each entry however large they are.
type Index = Vec<(u64, RecordId)>;

type Records<'a> = Box<dyn Iterator<Item = Rc<Record>> + 'a>;

impl<'a> HistoryDataset<'a> {
    fn new(app: &App, guard: &'a Guard, reader: RecordReader<'a>) -> Self {
        Self {
            guard,
            reader,
            rules: app.rulebook.rules(),
            namespace: Namespace::new(app.shards.source()),
            indexes: RefCell::default(),
            hasher: RandomState::new(),
        }
    }

    fn triples(&self, record: &Record, pattern: &Pattern) -> Vec<Triple> {
        self.guard.tick();
        record.triples(pattern, Vocabulary { rules: &self.rules, namespace: &self.namespace })
    }

    /// The records that may have a triple that matches the pattern.
    fn candidates(&'a self, pattern: &Pattern) -> Records<'a> {
        if let Some(subject) = pattern.subject {
            return Box::new(self.reader.get(subject.record).into_iter());
        }
        let shape = Shape { property: pattern.property, has_object: pattern.object.is_some() };
        let Some(index) = self.index(shape) else { return self.scan(pattern) };
        let hash = self.hasher.hash_one(pattern.object.as_ref());
        let start = index.partition_point(|(other, _)| *other < hash);
        let end = index.partition_point(|(other, _)| *other <= hash);
        Box::new((start..end).filter_map(move |position| self.reader.get(index[position].1)))
    }

    /// All firings and instances, but for a kind that cannot match the pattern.
    fn scan(&'a self, pattern: &Pattern) -> Records<'a> {
        let asks_for = |class: Class| {
            pattern.property == Some(Property::Type) && pattern.object == Some(class.term())
        };
        if asks_for(Class::Firing) || pattern.property == Some(Property::Origin) {
            Box::new(self.reader.firings())
        } else if asks_for(Class::Instance)
            || matches!(pattern.property, Some(Property::Stage | Property::Deadline))
        {
            Box::new(self.reader.instances())
        } else {
            Box::new(self.reader.firings().chain(self.reader.instances()))
        }
    }

    /// The index for a shape, from the second time that it is asked for.
    ///
    /// The first time needs none, and a query with `LIMIT` may then end without reading everything.
    fn index(&'a self, shape: Shape) -> Option<Rc<Index>> {
        let known = self.indexes.borrow().get(&shape).cloned();
        let index = known.map(|index| index.unwrap_or_else(|| self.build_index(shape).into()));
        self.indexes.borrow_mut().insert(shape, index.clone());
        index
    }

    fn build_index(&'a self, shape: Shape) -> Index {
        let pattern = Pattern { subject: None, property: shape.property, object: None };
        let mut index = Index::new();
        for record in self.scan(&pattern) {
            let triples = self.triples(&record, &pattern);
            let objects = triples.iter().map(|triple| shape.has_object.then_some(&triple.object));
            let mut hashes = Vec::from_iter(objects.map(|object| self.hasher.hash_one(object)));
            hashes.sort_unstable();
            hashes.dedup();
            index.extend(hashes.into_iter().map(|hash| (hash, record.id)));
        }
        index.sort_unstable();
        index
    }
}

impl<'a> QueryableDataset<'a> for &'a HistoryDataset<'a> {
    type InternalTerm = HistoryTerm;
    type Error = Infallible;

    fn internal_quads_for_pattern(
        &self,
        subject: Option<&HistoryTerm>,
        predicate: Option<&HistoryTerm>,
        object: Option<&HistoryTerm>,
        graph: Option<Option<&HistoryTerm>>,
    ) -> impl Iterator<Item = Result<InternalQuad<HistoryTerm>, Infallible>> + use<'a> {
        self.guard.tick();
        let dataset: &'a HistoryDataset<'a> = self;
        let is_default_graph = matches!(graph, Some(None));
        let pattern = Pattern::new(subject, predicate, object).filter(|_| is_default_graph);
        let triples = pattern.into_iter().flat_map(move |pattern| {
            let records = dataset.candidates(&pattern);
            records.flat_map(move |record| dataset.triples(&record, &pattern))
        });
        triples.map(|triple| {
            Ok(InternalQuad {
                subject: HistoryTerm::Resource(triple.subject),
                predicate: triple.property.term(),
                object: triple.object,
                graph_name: None,
            })
        })
    }

    fn internal_named_graphs(
        &self,
    ) -> impl Iterator<Item = Result<HistoryTerm, Infallible>> + use<'a> {
        iter::empty()
    }

    fn contains_internal_graph_name(&self, _: &HistoryTerm) -> Result<bool, Infallible> {
        Ok(false)
    }

    fn internalize_term(&self, term: Term) -> Result<HistoryTerm, Infallible> {
        Ok(self.namespace.internalize(Value::new(triplewire_sparql::term_behind(term))))
    }

    fn internalize_expression_term(&self, term: ExpressionTerm) -> Result<HistoryTerm, Infallible> {
        let term = self.internalize_term(term.into())?;
        // The next expression may copy the value several times before memory is checked again.
        if let HistoryTerm::Value(value) = &term
            && let Err(exceeded) = memory::check_available(8 * value.size())
        {
            guard::stop(exceeded.into());
        }
        Ok(term)
    }

    fn externalize_term(&self, term: HistoryTerm) -> Result<Term, Infallible> {
        Ok(self.namespace.externalize(term))
    }

    fn externalize_expression_term(&self, term: HistoryTerm) -> Result<ExpressionTerm, Infallible> {
        Ok(triplewire_sparql::seal(self.namespace.externalize(term)).into())
    }
}
