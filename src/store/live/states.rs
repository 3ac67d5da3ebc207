//! A store as a standing query or a validation reads it.

use std::ops::ControlFlow;

use spargebra::algebra::QueryDataset;
use triplewire_sparql::guard::{self, Deadline, Stopped};
use triplewire_sparql::limits::Cap;
use triplewire_sparql::shacl::{Data, DataGraph};
use triplewire_sparql::standing::{Changed, Evaluation, Standing, Summaries, Unnamed};
use triplewire_sparql::term::{Fields, Time, Value};

use crate::disk::Result;
use crate::store::quads::{Id, Ids, Pattern, Quads, Scan};
use crate::store::view::{View, or_stop};

/// The store before and after a change.
#[derive(Clone, Copy)]
pub struct States<'s> {
    pub before: &'s dyn Quads,
    pub after: &'s dyn Quads,
    /// They are as they were before.
    pub summaries: &'s dyn Summaries,
}

impl<'s> States<'s> {
    pub fn unchanged(quads: &'s dyn Quads, summaries: &'s dyn Summaries) -> Self {
        Self { before: quads, after: quads, summaries }
    }

    /// Gives `take` each row of a query's whole result, in its order.
    pub fn each_row(
        self,
        standing: &Standing,
        deadline: Deadline,
        mut take: impl FnMut(Fields),
    ) -> Result<(), Stopped> {
        let bounds = (Time::default(), deadline, Cap::NONE);
        self.evaluate(standing, &Changed::default(), bounds, |evaluation| {
            evaluation.result(|row| {
                take(row);
                ControlFlow::Continue(())
            })
        })
    }

    /// `most` bounds the rows of each difference.
    pub fn evaluate<T>(
        self,
        standing: &Standing,
        changed: &Changed<'_>,
        (now, deadline, most): (Time, Deadline, Cap),
        work: impl FnOnce(&Evaluation<'_>) -> T,
    ) -> Result<T, Stopped> {
        guard::run(deadline, |guard| {
            let hidden =
                standing.hidden_graph.as_ref().and_then(|name| or_stop(guard, self.after.id(name)));
            let without = hidden
                .map(|graph| [self.before, self.after].map(|quads| WithoutGraph { quads, graph }));
            let quads: [&dyn Quads; 2] = match &without {
                Some([before, after]) => [before, after],
                None => [self.before, self.after],
            };
            let [before, after] =
                quads.map(|quads| View::new(quads, guard, standing.unnamed, dataset_of(standing)));
            work(&Evaluation::new(standing, [&before, &after], self.summaries, changed, now, most))
        })
    }

    /// Lets SHACL read a data graph, before and after the change.
    pub fn validate<T>(
        self,
        graph: &DataGraph,
        deadline: Deadline,
        work: impl FnOnce([&dyn Data; 2]) -> T,
    ) -> Result<T, Stopped> {
        let (unnamed, dataset) = match graph {
            DataGraph::All => (Unnamed::AllGraphs, None),
            DataGraph::Default => (Unnamed::DefaultGraph, None),
            DataGraph::AllNamed => (Unnamed::NamedGraphs, None),
            DataGraph::Named(name) => (
                Unnamed::AllGraphs,
                Some(QueryDataset { default: vec![name.clone()], named: None }),
            ),
        };
        guard::run(deadline, |guard| {
            let [before, after] = [self.before, self.after]
                .map(|quads| View::new(quads, guard, unnamed, dataset.clone()));
            work([&before, &after])
        })
    }

    pub fn has_graph(self, name: &Value) -> Result<bool> {
        self.after.id(name)?.map_or(Ok(false), |graph| self.after.contains_graph(graph))
    }
}

/// A graph that `FROM NAMED` repeats would repeat its solutions.
fn dataset_of(standing: &Standing) -> Option<QueryDataset> {
    let mut dataset = standing.query.dataset()?.clone();
    if let Some(named) = &mut dataset.named {
        named.sort();
        named.dedup();
    }
    Some(dataset)
}

struct WithoutGraph<'q> {
    quads: &'q dyn Quads,
    graph: Id,
}

impl WithoutGraph<'_> {
    fn filter<'s>(&'s self, pattern: Pattern, scan: impl FnOnce() -> Scan<'s>) -> Scan<'s> {
        if pattern[0] == Some(self.graph) {
            return Box::new(std::iter::empty());
        }
        Box::new(scan().filter(|ids| !ids.as_ref().is_ok_and(|ids| ids[0] == self.graph)))
    }
}

impl Quads for WithoutGraph<'_> {
    fn id(&self, value: &Value) -> Result<Option<Id>> {
        self.quads.id(value)
    }

    fn value(&self, id: Id) -> Result<Value> {
        self.quads.value(id)
    }

    fn scan(&self, pattern: Pattern) -> Scan<'_> {
        self.filter(pattern, || self.quads.scan(pattern))
    }

    fn sample(&self, pattern: Pattern) -> Scan<'_> {
        self.quads.sample(pattern)
    }

    fn contains(&self, ids: Ids) -> Result<bool> {
        Ok(ids[0] != self.graph && self.quads.contains(ids)?)
    }

    fn contains_graph(&self, graph: Id) -> Result<bool> {
        Ok(graph != self.graph && self.quads.contains_graph(graph)?)
    }

    fn named_graphs(&self) -> Result<Scan<'_, Id>> {
        let is_hidden = |graph: &Result<Id>| graph.as_ref().is_ok_and(|graph| *graph == self.graph);
        Ok(Box::new(self.quads.named_graphs()?.filter(move |graph| !is_hidden(graph))))
    }
}
