//! A few of the rows that reach a point of a query, by which the matches of the next pattern are estimated.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxrdf::{Term, Variable};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern, TriplePattern};

use super::Graph;
use crate::algebra::leaves;

/// How many rows are followed through a query.
pub const SAMPLE_ROWS: usize = 4;

/// A store, as far as a plan needs it.
pub trait Sampler {
    /// The number of a term.
    type Id: Copy + PartialEq;

    fn id(&self, term: Term) -> Self::Id;

    /// The triples that fit a pattern. It may stop after [`Self::most_counted`], and repeat some.
    fn matches(
        &self,
        graph: SampledGraph<Self::Id>,
        triple: [Option<Self::Id>; 3],
    ) -> Box<dyn Iterator<Item = [Self::Id; 3]> + '_>;

    /// How many matches of one pattern it is worth reading to compare it with others.
    fn most_counted(&self) -> usize;
}

/// For data that is costly to read, whose joins are ordered only by what is bound.
pub struct NoSamples;

impl Sampler for NoSamples {
    type Id = ();

    fn id(&self, _: Term) {}

    fn matches(
        &self,
        _: SampledGraph<()>,
        _: [Option<()>; 3],
    ) -> Box<dyn Iterator<Item = [(); 3]> + '_> {
        Box::new(std::iter::empty())
    }

    fn most_counted(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy)]
pub enum SampledGraph<Id> {
    /// What patterns outside `GRAPH` read.
    Unnamed,
    Named(Id),
    AnyNamed,
}

type Row<Id> = HashMap<TermPattern, Id>;

/// The variables and blank nodes that are bound, and some rows with the values of most of them.
#[derive(Clone)]
pub struct Known<Id> {
    bound: HashSet<TermPattern>,
    rows: Vec<Row<Id>>,
}

pub fn positions(triple: &TriplePattern) -> [TermPattern; 3] {
    [triple.subject.clone(), triple.predicate.clone().into(), triple.object.clone()]
}

fn is_open(term: &TermPattern) -> bool {
    match term {
        TermPattern::Variable(_) | TermPattern::BlankNode(_) => true,
        TermPattern::Triple(_) => leaves(term).iter().any(is_open),
        TermPattern::NamedNode(_) | TermPattern::Literal(_) => false,
    }
}

impl<Id: Copy + PartialEq> Known<Id> {
    pub fn nothing() -> Self {
        Self { bound: HashSet::new(), rows: vec![Row::new()] }
    }

    pub fn is_empty(&self) -> bool {
        self.bound.is_empty()
    }

    /// Whether a variable is bound, or all those of a triple term.
    pub fn binds(&self, term: &TermPattern) -> bool {
        match term {
            TermPattern::Triple(_) => {
                is_open(term) && leaves(term).iter().all(|leaf| self.fixes(leaf))
            }
            _ => self.bound.contains(term),
        }
    }

    /// Whether a position of a pattern has a value, as a constant or as a bound variable.
    pub fn fixes(&self, term: &TermPattern) -> bool {
        !is_open(term) || self.binds(term)
    }

    pub fn with_unsampled(
        mut self,
        terms: impl IntoIterator<Item = impl Into<TermPattern>>,
    ) -> Self {
        self.bound.extend(terms.into_iter().flat_map(|term| leaves(&term.into())).filter(is_open));
        self
    }

    /// Forgets the variables that a subquery cannot see.
    pub fn only(mut self, visible: &BTreeSet<Variable>) -> Self {
        let is_visible = |term: &TermPattern| matches!(term, TermPattern::Variable(name) if visible.contains(name));
        self.bound.retain(is_visible);
        for row in &mut self.rows {
            row.retain(|term, _| is_visible(term));
        }
        self
    }

    pub fn with_table(
        mut self,
        variables: &[Variable],
        table: &[Vec<Option<GroundTerm>>],
        sampler: &impl Sampler<Id = Id>,
    ) -> Self {
        let pairs = self.rows.iter().flat_map(|row| table.iter().map(move |cells| (row, cells)));
        let rows = pairs.take(SAMPLE_ROWS).map(|(row, cells)| {
            let cells = variables.iter().zip(cells).filter_map(|(variable, cell)| {
                Some((variable.clone().into(), sampler.id(cell.clone()?.into())))
            });
            cells.chain(row.clone()).collect()
        });
        self.rows = rows.collect();
        self.with_unsampled(variables.iter().cloned())
    }

    /// The matches of a triple pattern for the sample, each with the index of its row. Gives nothing if the sample
    /// lacks a value that the pattern needs.
    pub fn matches<'s, S: Sampler<Id = Id>>(
        &self,
        triple: &TriplePattern,
        graph: Graph<'_>,
        sampler: &'s S,
    ) -> Option<impl Iterator<Item = (usize, [Id; 3])> + use<'s, S, Id>> {
        let graph = match graph {
            None => SampledGraph::Unnamed,
            Some(NamedNodePattern::NamedNode(name)) => {
                SampledGraph::Named(sampler.id(name.clone().into()))
            }
            Some(NamedNodePattern::Variable(_)) => SampledGraph::AnyNamed,
        };
        let terms = positions(triple);
        let is_linked = terms.iter().any(|term| self.binds(term));
        let pattern_for = |row: &Row<Id>| {
            let [subject, predicate, object] =
                terms.each_ref().map(|term| match Term::try_from(term.clone()) {
                    Ok(constant) if !is_open(term) => Some(Some(sampler.id(constant))),
                    _ if self.binds(term) => row.get(term).map(|id| Some(*id)),
                    _ => Some(None),
                });
            Some([subject?, predicate?, object?])
        };
        let unlinked = [Row::new()];
        let rows = if self.rows.is_empty() && !is_linked { &unlinked[..] } else { &self.rows };
        let patterns: Vec<_> = rows.iter().map(pattern_for).collect::<Option<_>>()?;
        (!patterns.is_empty()).then(move || {
            let patterns = patterns.into_iter().enumerate();
            patterns.flat_map(move |(row, pattern)| {
                sampler.matches(graph, pattern).map(move |ids| (row, ids))
            })
        })
    }

    /// What is known after a triple pattern that has these matches, among others.
    pub fn with_matches(mut self, triple: &TriplePattern, matches: &[(usize, [Id; 3])]) -> Self {
        let terms = positions(triple);
        let rows = matches.iter().map(|(row, ids)| {
            let mut row = self.rows.get(*row).cloned().unwrap_or_default();
            row.extend(terms.iter().cloned().zip(*ids).filter(|(term, _)| is_open(term)));
            row
        });
        self.rows = rows.collect();
        self.with_unsampled(terms)
    }
}
