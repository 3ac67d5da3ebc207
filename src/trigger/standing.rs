//! Finds the rows that a request added to, or removed from, the results of standing queries.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use triplewire_engine::rules::{Kind, On};
use triplewire_sparql::limits::Cap;
use triplewire_sparql::term::Fields;
use triplewire_sparql::{Binding, EVALUATOR, IN_GIVEN_ORDER, Lookup, Method, Standing};

use super::Run;
use crate::config::STANDING_SEEDS;
use crate::disk::Result;
use crate::store::{Edit, QueryError, Side};

pub type Rows = IndexSet<Fields>;

/// One rule's way from the changed quads to its rows.
pub struct Search<'r> {
    standing: &'r Standing,
    /// The state whose result has the rows that fire.
    pub side: Side,
    /// What each lead's probe starts from, in the state before and in the state after.
    probes: [BTreeMap<usize, Rows>; 2],
    /// What each lead's lookup of rows starts from.
    seeds: BTreeMap<usize, Rows>,
    pub rows: Result<Rows, QueryError>,
}

#[derive(Clone, Copy)]
enum Phase {
    Probe,
    /// Finds the rows that may be new.
    Find,
    /// Drops those that the other state has too.
    Check,
}

/// All rules take each step together, since a change of sides costs as much as the request.
const STEPS: [(Phase, Side); 6] = [
    (Phase::Probe, Side::Before),
    (Phase::Probe, Side::After),
    (Phase::Find, Side::After),
    (Phase::Check, Side::Before),
    (Phase::Find, Side::Before),
    (Phase::Check, Side::After),
];

impl<'r, E: Edit> Run<'_, '_, 'r, E> {
    /// Gives the finished search of each rule that the change concerns, by the rule's position.
    pub(super) fn search(&mut self) -> Result<BTreeMap<usize, Search<'r>>> {
        let mut searches = self.concerned();
        for (phase, side) in STEPS {
            for (position, search) in searches.iter_mut().filter(|(_, it)| it.needs(phase, side)) {
                self.occasion.store.show(side)?;
                if let Err(error) = self.step(*position, search, phase, side) {
                    search.rows = Err(error);
                }
            }
        }
        Ok(searches)
    }

    fn concerned(&self) -> BTreeMap<usize, Search<'r>> {
        let (triggers, change, mut searches) =
            (self.triggers, self.occasion.change, BTreeMap::new());
        if !triggers.index.watches(On::Appear) {
            return searches;
        }
        for (quads, side) in [(&change.removed, Side::Before), (&change.added, Side::After)] {
            for quad in quads {
                for (position, pattern) in triggers.index.candidates(On::Appear, quad) {
                    let Kind::Standing(on, standing) = &triggers.rules.rules[position].kind else {
                        continue;
                    };
                    let search =
                        searches.entry(position).or_insert_with(|| Search::new(*on, standing));
                    let Method::Follow { delta_queries, .. } = &standing.method else { continue };
                    let seeds = match delta_queries[pattern].probe {
                        Some(_) => &mut search.probes[side as usize],
                        None if side == search.side => &mut search.seeds,
                        None => continue,
                    };
                    seeds.entry(pattern).or_default().extend(delta_queries[pattern].seed(quad));
                }
            }
        }
        searches
    }

    fn step(
        &mut self,
        position: usize,
        search: &mut Search<'_>,
        phase: Phase,
        side: Side,
    ) -> Result<(), QueryError> {
        let (standing, Ok(rows)) = (search.standing, &mut search.rows) else { return Ok(()) };
        match (&standing.method, phase) {
            (Method::Follow { delta_queries, .. }, Phase::Probe) => {
                for (pattern, seeds) in &search.probes[side as usize] {
                    let Some(probe) = &delta_queries[*pattern].probe else { continue };
                    self.look_up(
                        position,
                        standing,
                        probe,
                        seeds,
                        search.seeds.entry(*pattern).or_default(),
                    )?;
                }
            }
            (Method::Follow { delta_queries, .. }, Phase::Find) => {
                for (pattern, seeds) in &search.seeds {
                    self.look_up(position, standing, &delta_queries[*pattern].rows, seeds, rows)?;
                }
            }
            (Method::Follow { absent, .. }, Phase::Check) => {
                self.look_up(position, standing, absent, &std::mem::take(rows), rows)?
            }
            (Method::Rerun(_), Phase::Check) => {
                let others = self.result(position, standing, self.occasion.limits.rows())?;
                rows.retain(|row| !others.contains(row));
            }
            (Method::Rerun(_), _) => {
                *rows = self.result(position, standing, self.occasion.limits.rows())?
            }
        }
        Ok(())
    }

    fn look_up(
        &mut self,
        position: usize,
        standing: &Standing,
        lookup: &Lookup,
        seeds: &Rows,
        found: &mut Rows,
    ) -> Result<(), QueryError> {
        let (most, origin) = (self.occasion.limits.quads(), self.origin_alone());
        let mut solve = |pattern| {
            self.evaluate(
                position,
                &IN_GIVEN_ORDER,
                standing.ask(pattern),
                &origin,
                Cap { most: most.most.max(Lookup::MOST_COUNTED), ..most },
            )
        };
        let mut orders = IndexMap::<_, Vec<_>>::new();
        for seed in seeds {
            orders
                .entry(lookup.order(seed, |it| solve(it).map(|rows| rows.len()))?)
                .or_default()
                .push(seed);
        }
        let chunks = orders
            .iter()
            .flat_map(|(order, seeds)| seeds.chunks(STANDING_SEEDS).map(move |it| (order, it)));
        for (order, seeds) in chunks {
            found.extend(
                solve(lookup.pattern(order, seeds))?.iter().map(|solution| lookup.row(solution)),
            );
            most.check(found.len(), "the change bears on", "rows")?;
        }
        Ok(())
    }

    /// The whole result, in the state that the store shows.
    pub(super) fn result(
        &mut self,
        position: usize,
        standing: &Standing,
        most: Cap,
    ) -> Result<Rows, QueryError> {
        let origin = self.origin_alone();
        self.evaluate(position, &EVALUATOR, standing.query.clone(), &origin, most)
            .map(Rows::from_iter)
    }

    fn origin_alone(&self) -> impl Fn(&str) -> Binding + use<E> {
        let origin = self.origin.clone();
        move |name| if name == "origin" { Binding::Bound(origin.clone()) } else { Binding::Free }
    }
}

impl<'r> Search<'r> {
    fn new(on: On, standing: &'r Standing) -> Self {
        let side = if on == On::Appear { Side::After } else { Side::Before };
        Self {
            standing,
            side,
            probes: Default::default(),
            seeds: BTreeMap::new(),
            rows: Ok(Rows::new()),
        }
    }

    fn needs(&self, phase: Phase, side: Side) -> bool {
        let is_rerun = matches!(self.standing.method, Method::Rerun(_));
        self.rows.as_ref().is_ok_and(|rows| match phase {
            Phase::Probe => !self.probes[side as usize].is_empty(),
            Phase::Find => side == self.side && (is_rerun || !self.seeds.is_empty()),
            Phase::Check => side != self.side && !rows.is_empty(),
        })
    }
}
