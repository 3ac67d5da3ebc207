//! Turns a SELECT into small queries that tell which of its rows a change can have made.
//!
//! A row that one state of the store has and another lacks comes from a solution that uses a changed
//! quad, or whose `EXISTS` met one. So each changed quad leads to a few rows of the first state, and
//! each of those is then looked for in the second. Nothing is kept between requests.

use std::fmt;

use oxrdf::{Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression as E, GraphPattern as P};
use spargebra::term::TermPattern;

use super::conjunction::{Atom, Conjunction, NotIncremental, Variables, ordered, variables_of};
use super::footprint::{Constants, footprint};
use super::{Lookup, pattern_of};
use crate::limits::STANDING_PATTERNS;
use crate::term::{Fields, Quad, Value};

pub struct Standing {
    pub query: Query,
    /// A quad that fits none of these cannot change the result.
    pub patterns: Vec<Constants>,
    pub method: Method,
}

pub enum Method {
    Follow {
        /// One for each of the patterns.
        leads: Vec<DeltaQuery>,
        /// Keeps those of some rows that the result lacks.
        absent: Box<Lookup>,
        /// A pattern that some lookup must read all matches of.
        scan: Option<String>,
    },
    /// Evaluate it before and after, because it has this.
    Rerun(NotIncremental),
}

/// The way from a quad that fits one triple pattern to the rows that it bears on.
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
        let (patterns, method) = follow(pattern.clone())
            .unwrap_or_else(|obstacle| (footprint(pattern), Method::Rerun(obstacle)));
        Self { query, patterns, method }
    }

    /// A pattern of one of its lookups as a query on its dataset.
    pub fn ask(&self, pattern: P) -> Query {
        let (dataset, base_iri) = (self.query.dataset().cloned(), self.query.base_iri().cloned());
        Query::Select { dataset, pattern, base_iri }
    }
}

impl DeltaQuery {
    /// The row to start from. The lookups check the pattern's constants themselves.
    pub fn seed(&self, quad: &Quad) -> Option<Fields> {
        let mut seed = Fields::default();
        for (position, term) in self.atom.positions().into_iter().zip(quad.terms()) {
            if let Some(TermPattern::Variable(variable)) = position {
                seed.set(variable.as_str().into(), term?.clone());
            }
        }
        Some(seed)
    }
}

fn follow(mut pattern: P) -> Result<(Vec<Constants>, Method), NotIncremental> {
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
    let (mut outer, mut inner) = (Conjunction::of(body, &None)?, Vec::new());
    outer.plan_existences(&origin(), &[], &mut |own, around| {
        inner.extend(own.iter().map(|atom| (atom.clone(), Some([around, own].concat()))))
    })?;
    let mut planner = Planner { outer: &outer, columns, scan: None };
    let atoms = outer.atoms.iter().map(|atom| (atom.clone(), None)).chain(inner);
    let leads: Vec<_> = atoms.map(|(atom, inner)| planner.lead(atom, inner)).collect();
    let constant = |term: Option<TermPattern>| Term::try_from(term?).ok().map(Value::new);
    let patterns = leads.iter().map(|lead| lead.atom.positions().map(constant)).collect();
    let absent = Box::new(planner.absent());
    Ok((patterns, Method::Follow { leads, absent, scan: planner.scan }))
}

/// It is pre-bound, and so no variable to the lookups.
fn origin() -> Variables {
    Variables::from([Variable::new_unchecked("origin")])
}

fn unrenamed<'v>(variables: impl IntoIterator<Item = &'v Variable>) -> Vec<(Variable, Variable)> {
    variables.into_iter().map(|it| (it.clone(), it.clone())).collect()
}

struct Planner<'a> {
    outer: &'a Conjunction,
    columns: Vec<Variable>,
    scan: Option<String>,
}

impl Planner<'_> {
    /// `inner` holds the atoms of the `EXISTS` that the atom is in, and of those around that.
    fn lead(&mut self, atom: Atom, inner: Option<Vec<Atom>>) -> DeltaQuery {
        let mut given = &atom.variables() - &origin();
        // A change to a setting, such as `:config :limit ?n`, does concern every row.
        let should_be_local = matches!(atom.triple.subject, TermPattern::Variable(_));
        let probe = inner.map(|atoms| {
            let shared = &(&variables_of(&atoms) & &variables_of(&self.outer.atoms)) - &origin();
            self.note_scan(&atoms, &given, should_be_local);
            Lookup::new(
                unrenamed(&std::mem::replace(&mut given, shared.clone())),
                &atoms,
                |it| it,
                unrenamed(&shared),
            )
        });
        self.note_scan(&self.outer.atoms, &given, should_be_local);
        let outer = self.outer.clone();
        let rows = Lookup::new(
            unrenamed(&given),
            &self.outer.atoms,
            move |it| outer.finish(it),
            unrenamed(&self.columns),
        );
        DeltaQuery { atom, probe, rows }
    }

    /// A column that is matched restricts the lookups. One that is computed is compared afterwards.
    fn absent(&mut self) -> Lookup {
        let (columns, matched) =
            (Variables::from_iter(self.columns.clone()), variables_of(&self.outer.atoms));
        let (anchors, computed) =
            (&(&columns & &matched) - &origin(), &(&columns - &matched) - &origin());
        self.note_scan(&self.outer.atoms, &anchors, true);
        let stated = |own: &Variable| match computed.contains(own) {
            true => Variable::new_unchecked(format!("given {}", own.as_str())),
            false => own.clone(),
        };
        let (outer, pairs) = (
            self.outer.clone(),
            Vec::from_iter(computed.iter().map(|own| [own.clone(), stated(own)])),
        );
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

    fn note_scan(&mut self, atoms: &[Atom], given: &Variables, should_be_local: bool) {
        let mut bound = given.clone();
        for atom in ordered(atoms, given).into_iter().filter(|_| should_be_local) {
            let own = atom.variables();
            if own.is_disjoint(&bound) && matches!(atom.triple.subject, TermPattern::Variable(_)) {
                self.scan.get_or_insert_with(|| format!("{{ {} }}", atom.triple));
            }
            bound.extend(own);
        }
    }
}
