//! Turns a SELECT into small queries that tell which of its rows a change can have made.
//!
//! A row that one state of the store has and another lacks comes from a solution that uses a changed
//! quad, or whose `EXISTS` met one. So each changed quad leads to a few rows of the first state, and
//! each of those is then looked for in the second. Nothing is kept between requests.

mod conjunction;
mod footprint;
mod lookup;

use std::convert::identity;
use std::fmt;

use oxrdf::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression as E, GraphPattern as P};
use spargebra::term::TermPattern;

use crate::algebra::pattern_of;
use crate::limits::STANDING_PATTERNS;
use crate::term::{Fields, Quad, Value, nested};
pub use conjunction::NotIncremental;
use conjunction::{Atom, Conjunction, Variables, ordered, variables_of};
pub use footprint::{Constants, footprint};
pub use lookup::Lookup;

/// A SELECT whose result is watched, with the plan for finding the rows that a change affects.
pub struct Standing {
    pub query: Query,
    /// A quad that fits none of these cannot change the result.
    pub patterns: Vec<Constants>,
    pub method: Method,
}

/// How the changes in the result of a standing query are found.
pub enum Method {
    /// The rows are worked out from the changed quads.
    Follow {
        /// One query for each of [`Standing::patterns`].
        delta_queries: Vec<DeltaQuery>,
        /// Gives those of some rows that the result lacks.
        absent: Box<Lookup>,
        /// A triple pattern of which some lookup must read all matches. The rule gets a warning for
        /// it.
        scan: Option<String>,
    },
    /// The whole query is evaluated before and after the change, for this reason.
    Rerun(NotIncremental),
}

/// The lookups that lead from a changed quad, which fits one triple pattern, to the rows that it
/// affects.
pub struct DeltaQuery {
    atom: Atom,
    /// For a pattern inside `EXISTS`: gives the values that the outer variables have where the quad is
    /// met. It reads the state that has the quad.
    pub probe: Option<Lookup>,
    /// Gives the rows of the result for the quad, or for what the probe found.
    pub rows: Lookup,
}

impl fmt::Debug for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.query.fmt(f)
    }
}

impl Standing {
    pub fn new(mut query: Query) -> Self {
        let pattern = pattern_of(&mut query);
        let (patterns, method) = plan_incrementally(pattern.clone())
            .unwrap_or_else(|cause| (footprint(pattern), Method::Rerun(cause)));
        Self { query, patterns, method }
    }

    /// Makes the pattern of a lookup a query on the standing query's dataset.
    pub fn ask(&self, pattern: P) -> Query {
        let dataset = self.query.dataset().cloned();
        let base_iri = self.query.base_iri().cloned();
        Query::Select { dataset, pattern, base_iri }
    }
}

impl DeltaQuery {
    /// The row that the lookups start from, or nothing if a graph variable meets the default graph,
    /// or a triple term another kind of term. The lookups check the pattern's constants themselves.
    pub fn seed(&self, quad: &Quad) -> Option<Fields> {
        let mut seed = Fields::default();
        for (position, term) in self.atom.positions().into_iter().zip(quad.terms()) {
            if let Some(position) = position {
                add_to_seed(&mut seed, position, term)?;
            }
        }
        Some(seed)
    }
}

fn add_to_seed(seed: &mut Fields, position: TermPattern, term: Option<&Value>) -> Option<()> {
    match position {
        TermPattern::Variable(variable) => seed.set(variable.as_str().into(), term?.clone()),
        TermPattern::Triple(pattern) => {
            let Term::Triple(triple) = term?.shared()? else { return None };
            let positions = [pattern.subject, pattern.predicate.into(), pattern.object];
            for (position, part) in positions.into_iter().zip(nested::parts(triple)) {
                add_to_seed(seed, position, Some(&Value::new(part)))?;
            }
        }
        _ => {}
    }
    Some(())
}

fn plan_incrementally(mut pattern: P) -> Result<(Vec<Constants>, Method), NotIncremental> {
    let (columns, body) = loop {
        pattern = match pattern {
            P::Distinct { inner } | P::Reduced { inner } => *inner,
            P::Project { inner, variables } => match *inner {
                P::OrderBy { inner, .. } => break (variables, *inner),
                inner => break (variables, inner),
            },
            _ => return Err("LIMIT or OFFSET"),
        }
    };
    if footprint(&mut body.clone()).len() > STANDING_PATTERNS {
        return Err("very many triple patterns");
    }
    let mut outer = Conjunction::of(body, &None)?;
    let mut inner = Vec::new();
    outer.plan_exists(&origin(), &[], &mut |own, around| {
        inner.extend(own.iter().map(|atom| (atom.clone(), Some([around, own].concat()))))
    })?;
    let mut planner = Planner { outer: &outer, columns, scan: None };
    let atoms = outer.atoms.iter().map(|atom| (atom.clone(), None)).chain(inner);
    let delta_queries: Vec<_> =
        atoms.map(|(atom, inner)| planner.delta_query(atom, inner)).collect();
    let constant = |term: Option<TermPattern>| Term::try_from(term?).ok().map(Value::new);
    let patterns = delta_queries
        .iter()
        .map(|delta_query| delta_query.atom.positions().map(constant))
        .collect();
    let absent = Box::new(planner.absent());
    Ok((patterns, Method::Follow { delta_queries, absent, scan: planner.scan }))
}

/// `?origin` is pre-bound, so the lookups do not treat it as a variable.
fn origin() -> Variables {
    Variables::from([Variable::new_unchecked("origin")])
}

fn identity_mapping<'v>(
    variables: impl IntoIterator<Item = &'v Variable>,
) -> Vec<(Variable, Variable)> {
    variables.into_iter().map(|variable| (variable.clone(), variable.clone())).collect()
}

struct Planner<'a> {
    outer: &'a Conjunction,
    columns: Vec<Variable>,
    scan: Option<String>,
}

impl Planner<'_> {
    /// `inner` holds the atoms of the `EXISTS` that the atom is in, and of those around that.
    fn delta_query(&mut self, atom: Atom, inner: Option<Vec<Atom>>) -> DeltaQuery {
        let mut given = &atom.variables() - &origin();
        // A change to a setting, such as `:config :limit ?n`, does concern every row.
        let should_be_local = matches!(atom.triple.subject, TermPattern::Variable(_));
        let probe = inner.map(|atoms| {
            let shared = &(&variables_of(&atoms) & &variables_of(&self.outer.atoms)) - &origin();
            self.record_scan(&atoms, &given, should_be_local);
            let probe =
                Lookup::new(identity_mapping(&given), &atoms, identity, identity_mapping(&shared));
            // The lookup of rows starts from what the probe finds.
            given = shared;
            probe
        });
        self.record_scan(&self.outer.atoms, &given, should_be_local);
        let outer = self.outer.clone();
        let rows = Lookup::new(
            identity_mapping(&given),
            &self.outer.atoms,
            move |lookups| outer.finish(lookups),
            identity_mapping(&self.columns),
        );
        DeltaQuery { atom, probe, rows }
    }

    /// Plans [`Method::Follow::absent`]. A column that is matched restricts the lookups, and one
    /// that is computed is compared afterwards.
    fn absent(&mut self) -> Lookup {
        let columns = Variables::from_iter(self.columns.clone());
        let matched = variables_of(&self.outer.atoms);
        let matched_columns = &(&columns & &matched) - &origin();
        let computed = &(&columns - &matched) - &origin();
        self.record_scan(&self.outer.atoms, &matched_columns, true);
        let stated = |own: &Variable| match computed.contains(own) {
            true => Variable::new_unchecked(format!("given {}", own.as_str())),
            false => own.clone(),
        };
        let outer = self.outer.clone();
        let pairs = Vec::from_iter(computed.iter().map(|own| [own.clone(), stated(own)]));
        let finish = move |lookups| {
            let same_row = pairs.iter().cloned().fold(outer.finish(lookups), |inner, [a, b]| {
                let is_either_bound = E::Or(E::Bound(a.clone()).into(), E::Bound(b.clone()).into());
                let is_same = E::SameTerm(Box::new(a.into()), Box::new(b.into()));
                let expr = E::Coalesce(vec![is_same, E::Not(is_either_bound.into())]);
                P::Filter { inner: Box::new(inner), expr }
            });
            P::Filter { inner: Box::default(), expr: E::Not(E::Exists(same_row.into()).into()) }
        };
        let given = (&columns - &origin()).iter().map(|own| (own.clone(), stated(own))).collect();
        let wanted = self.columns.iter().map(|own| (stated(own), own.clone())).collect();
        Lookup::new(given, &self.outer.atoms, finish, wanted)
    }

    /// Records the first triple pattern that shares no variable with those looked up before it.
    fn record_scan(&mut self, atoms: &[Atom], given: &Variables, should_be_local: bool) {
        if !should_be_local {
            return;
        }
        let mut bound = given.clone();
        for atom in ordered(atoms, given) {
            let own = atom.variables();
            if own.is_disjoint(&bound) && matches!(atom.triple.subject, TermPattern::Variable(_)) {
                self.scan.get_or_insert_with(|| format!("{{ {} }}", atom.triple));
            }
            bound.extend(own);
        }
    }
}
