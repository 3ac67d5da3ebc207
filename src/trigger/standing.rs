//! Finds the rows that a request added to, or removed from, the results of standing queries.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use spareval::QueryEvaluator;
use spargebra::Query;
use triplewire_engine::rules::{Kind, On};
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::{Fields, Value};
use triplewire_sparql::{Binding, EVALUATOR, IN_GIVEN_ORDER, Lookup, Method, Standing};

use super::Triggers;
use super::queries::RuleQueries;
use crate::config::STANDING_SEEDS;
use crate::store::{Change, QueryError, Side};

pub type Rows = IndexSet<Fields>;

/// The rows that the lookups of each delta query start from, by the position of its pattern.
type Seeds = BTreeMap<usize, Rows>;

/// A standing query that some changed quads fit.
pub struct Affected<'r> {
    pub standing: &'r Standing,
    /// The state whose result has the rows that fire.
    pub side: Side,
    /// The seeds of the probes for `EXISTS`, in the state before and in the state after.
    probe_seeds: [Seeds; 2],
    /// The seeds of the lookups of rows.
    row_seeds: Seeds,
}

/// The standing queries that a change affects, by the positions of their rules.
pub fn affected<'r>(triggers: &'r Triggers, change: &Change) -> BTreeMap<usize, Affected<'r>> {
    let mut all = BTreeMap::new();
    if !triggers.index.watches(On::Appear) {
        return all;
    }
    for (quads, side) in [(&change.removed, Side::Before), (&change.added, Side::After)] {
        for quad in quads {
            for (position, pattern) in triggers.index.candidates(On::Appear, quad) {
                let Kind::Standing(on, standing) = &triggers.rules.rules[position].kind else {
                    continue;
                };
                let affected = all.entry(position).or_insert_with(|| Affected {
                    standing,
                    side: if *on == On::Appear { Side::After } else { Side::Before },
                    probe_seeds: Default::default(),
                    row_seeds: Seeds::new(),
                });
                let Method::Follow { delta_queries, .. } = &standing.method else { continue };
                let seeds = match delta_queries[pattern].probe {
                    Some(_) => &mut affected.probe_seeds[side as usize],
                    None if side == affected.side => &mut affected.row_seeds,
                    None => continue,
                };
                seeds.entry(pattern).or_default().extend(delta_queries[pattern].seed(quad));
            }
        }
    }
    all
}

/// One rule's standing query, on the two states of one request.
pub struct StandingQuery<'a, 'q> {
    /// The position of the rule.
    pub rule: usize,
    pub standing: &'a Standing,
    /// The value of `?origin`.
    pub origin: &'a Value,
    pub queries: &'a mut RuleQueries<'q>,
}

impl StandingQuery<'_, '_> {
    /// The rows that the result has on the side of `affected`, and lacks on the other side.
    pub fn difference(&mut self, affected: Affected<'_>) -> Result<Rows, QueryError> {
        let Affected { side, probe_seeds, mut row_seeds, .. } = affected;
        let Method::Follow { delta_queries, absent, .. } = &self.standing.method else {
            return self.difference_of_results(side);
        };
        for probed_side in [Side::Before, Side::After] {
            for (&pattern, seeds) in &probe_seeds[probed_side as usize] {
                if let Some(probe) = &delta_queries[pattern].probe {
                    self.look_up(probed_side, probe, seeds, row_seeds.entry(pattern).or_default())?;
                }
            }
        }
        let mut candidates = Rows::new();
        for (&pattern, seeds) in &row_seeds {
            self.look_up(side, &delta_queries[pattern].rows, seeds, &mut candidates)?;
        }
        let mut rows = Rows::new();
        self.look_up(side.opposite(), absent, &candidates, &mut rows)?;
        Ok(rows)
    }

    fn difference_of_results(&mut self, side: Side) -> Result<Rows, QueryError> {
        let most = self.queries.limits.rows();
        let mut rows = self.result(side, most)?;
        if !rows.is_empty() {
            let others = self.result(side.opposite(), most)?;
            rows.retain(|row| !others.contains(row));
        }
        Ok(rows)
    }

    /// The whole result in one state of the store.
    pub fn result(&mut self, side: Side, most: Cap) -> Result<Rows, QueryError> {
        self.evaluate(side, &EVALUATOR, self.standing.query.clone(), most).map(Rows::from_iter)
    }

    /// Adds to `found` the rows that a lookup gives for the seeds. Seeds that are best looked up in
    /// the same order share their queries.
    fn look_up(
        &mut self,
        side: Side,
        lookup: &Lookup,
        seeds: &Rows,
        found: &mut Rows,
    ) -> Result<(), QueryError> {
        let most = self.queries.limits.quads();
        let most_solutions = Cap { most: most.most.max(Lookup::MOST_COUNTED), ..most };
        let mut solve = |pattern| {
            self.evaluate(side, &IN_GIVEN_ORDER, self.standing.ask(pattern), most_solutions)
        };
        let mut seeds_by_order = IndexMap::<_, Vec<_>>::new();
        for seed in seeds {
            let order = lookup.order(seed, |sample| solve(sample).map(|rows| rows.len()))?;
            seeds_by_order.entry(order).or_default().push(seed);
        }
        for (order, seeds) in &seeds_by_order {
            for chunk in seeds.chunks(STANDING_SEEDS) {
                let solutions = solve(lookup.pattern(order, chunk))?;
                found.extend(solutions.iter().map(|solution| lookup.row(solution)));
                most.check(found.len(), "the change bears on", "rows")?;
            }
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        side: Side,
        evaluator: &QueryEvaluator,
        query: Query,
        most: Cap,
    ) -> Result<Vec<Fields>, QueryError> {
        let origin = self.origin;
        let lookup = |name: &str| match name {
            "origin" => Binding::Bound(origin.clone()),
            _ => Binding::Free,
        };
        self.queries.evaluate(self.rule, side, evaluator, query, &lookup, most)
    }
}
