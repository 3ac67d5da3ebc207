//! Puts the parts of one join in order, each time the part with the fewest matches for the rows so far.

use std::collections::VecDeque;
use std::mem::take;

use spargebra::algebra::{Function, GraphPattern as P};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use super::sample::{Known, SAMPLE_ROWS, Sampler, positions};
use super::{Graph, Planner, SEEDED_FUNCTION, always_bound, only_matches};
use crate::algebra::{Part, Usage, in_scope};

/// A pattern with no more matches than this is taken without a look at those that have nothing bound.
const FEW_MATCHES: usize = 64;
/// How many matches are counted where the query may end with its first solution.
const MATCHES_FOR_FIRST_SOLUTION: usize = 500;
/// How many patterns are compared for one step.
const CANDIDATES: usize = 8;

/// A triple pattern, with the name after its own `GRAPH`.
type Triple = (TriplePattern, Option<NamedNodePattern>);

/// The parts of a join.
#[derive(Default)]
struct Parts {
    triples: Vec<Triple>,
    /// Paths and unions. Like triple patterns they can be looked up for each row, but their matches are not counted.
    lookups: Vec<P>,
    /// What has to be evaluated whole.
    others: VecDeque<P>,
}

/// A triple pattern's position in [`Parts::triples`], and its first matches.
type Choice<Id> = (usize, Vec<(usize, [Id; 3])>);

impl Parts {
    fn add(&mut self, pattern: P) {
        match pattern {
            P::Join { left, right } => {
                self.add(*left);
                self.add(*right);
            }
            P::Bgp { patterns } => {
                self.triples.extend(patterns.into_iter().map(|triple| (triple, None)))
            }
            P::Graph { name, inner } if is_triples(&inner) => {
                let P::Bgp { patterns } = *inner else { return };
                self.triples
                    .extend(patterns.into_iter().map(|triple| (triple, Some(name.clone()))));
            }
            table @ P::Values { .. } => self.others.push_back(table),
            lookup if only_matches(&lookup) => self.lookups.push(lookup),
            other => self.others.push_back(other),
        }
    }

    fn len(&self) -> usize {
        self.triples.len() + self.lookups.len() + self.others.len()
    }

    /// Moves the triple patterns that follow an `OPTIONAL`, `MINUS`, `FILTER` or `BIND` in front of it, where that
    /// changes no solution. There they are ordered together with the patterns before it.
    fn move_triples_inward(&mut self) {
        for other in &mut self.others {
            if !self.triples.is_empty() {
                self.triples = move_inward(other, take(&mut self.triples));
            }
        }
    }
}

fn is_triples(pattern: &P) -> bool {
    matches!(pattern, P::Bgp { patterns } if !patterns.is_empty())
}

fn to_pattern((triple, graph): Triple) -> P {
    let inner = P::Bgp { patterns: vec![triple] };
    match graph {
        Some(name) => P::Graph { name, inner: Box::new(inner) },
        None => inner,
    }
}

/// Gives the triple patterns that must stay outside.
fn move_inward(outer: &mut P, triples: Vec<Triple>) -> Vec<Triple> {
    let Some(inner) = first_operand(outer).map(take) else { return triples };
    let usage = Usage::of(Part::Pattern(outer));
    let certain = always_bound(&inner);
    let is_free = |term: &TermPattern| match term {
        TermPattern::Variable(variable) if !certain.contains(variable) => {
            [&usage.read, &usage.matched, &usage.assigned]
                .iter()
                .all(|names| !names.contains(variable.as_str()))
        }
        // The variables inside are not looked at, so the pattern stays where it is.
        TermPattern::Triple(_) => false,
        _ => true,
    };
    // A function such as RAND or BNODE must be called once for each row that it had.
    let is_pure = |function: &Function| match function {
        Function::Custom(name) => !name.as_str().starts_with(SEEDED_FUNCTION),
        _ => !crate::algebra::is_random(function),
    };
    let is_movable = !certain.is_empty() && usage.functions.iter().all(is_pure);
    let (moved, staying): (Vec<_>, _) = triples.into_iter().partition(|(triple, graph)| {
        is_movable
            && positions(triple)
                .into_iter()
                .chain(graph.clone().map(Into::into))
                .all(|term| is_free(&term))
    });
    let joined = moved
        .into_iter()
        .map(to_pattern)
        .fold(inner, |left, right| P::Join { left: Box::new(left), right: Box::new(right) });
    if let Some(inner) = first_operand(outer) {
        *inner = joined;
    }
    staying
}

fn first_operand(pattern: &mut P) -> Option<&mut P> {
    match pattern {
        P::LeftJoin { left: inner, .. }
        | P::Minus { left: inner, .. }
        | P::Filter { inner, .. }
        | P::Extend { inner, .. } => Some(inner),
        _ => None,
    }
}

impl<S: Sampler> Planner<'_, S> {
    pub(super) fn join(
        &self,
        pattern: &mut P,
        graph: Graph<'_>,
        outer: Known<S::Id>,
    ) -> Known<S::Id> {
        if let P::Path { subject, object, .. } = pattern {
            return outer.with_unsampled([subject.clone(), object.clone()]);
        }
        // A SERVICE may need the rows that are written before it.
        if matches!(pattern, P::Join { .. }) && Usage::of(Part::Pattern(pattern)).service {
            return outer.with_unsampled(in_scope(pattern));
        }
        let mut parts = Parts::default();
        parts.add(take(pattern));
        parts.move_triples_inward();
        let mut known = outer.clone();
        let mut steps = None;
        while parts.len() > 0 {
            self.guard.tick();
            let is_first = steps.is_none();
            let is_linked = parts
                .triples
                .iter()
                .any(|(triple, _)| positions(triple).iter().any(|term| known.binds(term)))
                || parts.lookups.iter().any(|lookup| {
                    in_scope(lookup).into_iter().any(|name| known.binds(&name.into()))
                });
            let (step, is_lookup) = match parts.others.pop_front_if(|_| is_first || !is_linked) {
                Some(mut other) => {
                    let after = self.pattern(&mut other, graph, outer.clone());
                    known = if is_first { after } else { known.with_unsampled(in_scope(&other)) };
                    (other, false)
                }
                None => {
                    let (step, after) = self.next_lookup(&mut parts, graph, known);
                    known = after;
                    (step, true)
                }
            };
            steps = Some(match steps.map(Box::new) {
                None => step,
                Some(left) if is_lookup => P::Lateral { left, right: Box::new(step) },
                Some(left) => P::Join { left, right: Box::new(step) },
            });
        }
        *pattern = steps.unwrap_or_default();
        known
    }

    /// Takes the triple pattern, path or union to look up next.
    fn next_lookup(
        &self,
        parts: &mut Parts,
        graph: Graph<'_>,
        known: Known<S::Id>,
    ) -> (P, Known<S::Id>) {
        let mut ranked = Vec::from_iter(0..parts.triples.len());
        ranked.sort_by_cached_key(|index| rank(&parts.triples[*index].0, &known));
        ranked.truncate(CANDIDATES);
        let anchored =
            ranked.partition_point(|index| is_anchored(&parts.triples[*index].0, &known));
        let best = ranked.first().map(|index| rank(&parts.triples[*index].0, &known));
        if best == Some(Rank::Test) {
            return (to_pattern(parts.triples.remove(ranked[0])), known);
        }
        let compare =
            |candidates: &[usize], most| self.smallest(parts, candidates, graph, &known, most);
        // If the most promising pattern has next to no matches, an upstream store is spared the others.
        let compare_anchored = || {
            compare(&ranked[..anchored.min(1)], SAMPLE_ROWS + 1)
                .or_else(|| compare(&ranked[..anchored], FEW_MATCHES))
        };
        let mut choice = (parts.len() > 1).then(compare_anchored).flatten();
        let lookup = parts.lookups.iter().position(|lookup| is_anchored_lookup(lookup, &known));
        let lookup = lookup.or((ranked.is_empty()).then_some(0));
        if let Some(index) = lookup.filter(|_| choice.is_none()) {
            let mut step = parts.lookups.remove(index);
            let known = self.pattern(&mut step, graph, known);
            return (step, known);
        }
        // A pattern whose bound values are not in the sample cannot be compared, and is likely the best.
        let can_compare =
            |index: &usize| known.matches(&parts.triples[*index].0, None, self.sampler).is_some();
        if choice.is_none() && ranked.len() > 1 && can_compare(&ranked[0]) {
            let most = if self.needs_all { usize::MAX } else { MATCHES_FOR_FIRST_SOLUTION };
            choice = compare(&ranked, most.min(self.sampler.most_counted()));
        }
        let (index, matches) = choice.unwrap_or_else(|| {
            let (triple, own_graph) = &parts.triples[ranked[0]];
            let matches = known.matches(triple, own_graph.as_ref().or(graph), self.sampler);
            (ranked[0], matches.into_iter().flatten().take(SAMPLE_ROWS).collect())
        });
        let (triple, own_graph) = parts.triples.remove(index);
        let known = known.with_matches(&triple, &matches).with_unsampled(own_graph.clone());
        (to_pattern((triple, own_graph)), known)
    }

    /// Reads the matches of all candidates in turn, until one has no more. So it reads no more of any than the
    /// smallest has.
    fn smallest(
        &self,
        parts: &Parts,
        candidates: &[usize],
        graph: Graph<'_>,
        known: &Known<S::Id>,
        most: usize,
    ) -> Option<Choice<S::Id>> {
        let mut scans = Vec::from_iter(candidates.iter().filter_map(|index| {
            let (triple, own_graph) = &parts.triples[*index];
            Some((
                *index,
                known.matches(triple, own_graph.as_ref().or(graph), self.sampler)?,
                Vec::new(),
            ))
        }));
        if scans.is_empty() {
            return None;
        }
        for count in 0..most {
            for (index, matches, first) in &mut scans {
                self.guard.tick();
                match matches.next() {
                    Some(found) if count < SAMPLE_ROWS => first.push(found),
                    Some(_) => {}
                    None => return Some((*index, take(first))),
                }
            }
        }
        None
    }
}

/// How promising a triple pattern looks without its matches, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// All its positions have values.
    Test,
    BoundSubject,
    BoundObject,
    ConstantSubject,
    ConstantObject,
    Predicate,
    Open,
}

fn rank<Id: Copy + PartialEq>(triple: &TriplePattern, known: &Known<Id>) -> Rank {
    let TriplePattern { subject, predicate, object } = triple;
    let has_predicate = known.fixes(&predicate.clone().into());
    match (known.fixes(subject), known.fixes(object)) {
        (true, true) if has_predicate => Rank::Test,
        _ if known.binds(subject) => Rank::BoundSubject,
        _ if known.binds(object) => Rank::BoundObject,
        (true, _) => Rank::ConstantSubject,
        (_, true) => Rank::ConstantObject,
        _ if has_predicate => Rank::Predicate,
        _ => Rank::Open,
    }
}

fn is_anchored<Id: Copy + PartialEq>(triple: &TriplePattern, known: &Known<Id>) -> bool {
    rank(triple, known) < Rank::Predicate
}

/// Whether every branch of a path or a union can start from a term.
fn is_anchored_lookup<Id: Copy + PartialEq>(pattern: &P, known: &Known<Id>) -> bool {
    match pattern {
        P::Bgp { patterns } => patterns.iter().any(|triple| is_anchored(triple, known)),
        P::Path { subject, object, .. } => known.fixes(subject) || known.fixes(object),
        P::Union { left, right } => {
            is_anchored_lookup(left, known) && is_anchored_lookup(right, known)
        }
        P::Join { left, right } => {
            is_anchored_lookup(left, known) || is_anchored_lookup(right, known)
        }
        P::Graph { inner, .. } => is_anchored_lookup(inner, known),
        _ => true,
    }
}
