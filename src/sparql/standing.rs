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

use super::conjunction::{Atom, Conjunction, Obstacle, Variables, ordered, variables_of};
use super::footprint::{Constants, footprint};
use super::plan::nest;
use super::{pattern_of, table};
use crate::event::{Fields, Quad, Value};
use crate::limits::STANDING_PATTERNS;

pub struct Standing {
    pub query: Query,
    /// A quad that fits none of these cannot change the result.
    pub patterns: Vec<Constants>,
    pub method: Method,
}

pub enum Method {
    Follow {
        /// One for each of the patterns.
        leads: Vec<Lead>,
        /// Keeps those of some rows that the result lacks.
        absent: Box<Lookup>,
        /// A pattern that some lookup must read all matches of.
        scan: Option<String>,
    },
    /// Evaluate it before and after, because it has this.
    Rerun(Obstacle),
}

/// The way from a quad that fits one triple pattern to the rows that it bears on.
pub struct Lead {
    atom: Atom,
    /// For a pattern inside `EXISTS`: gives the values that the outer variables have where the quad is
    /// met. It reads the state that has the quad.
    pub probe: Option<Lookup>,
    /// Gives the rows of the result for the quad, or for what the probe found.
    pub rows: Lookup,
}

/// A query that starts from given rows. Its lookups are in their order, so it needs no planner.
pub struct Lookup {
    /// Each field of a given row, and the variable that it binds.
    given: Vec<(Variable, Variable)>,
    pattern: P,
    /// Each variable of a solution, and the field that it becomes.
    wanted: Vec<(Variable, Variable)>,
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

    /// The query of a lookup for some rows.
    pub fn ask(&self, lookup: &Lookup, rows: &[&Fields]) -> Query {
        let cells = |row: &&Fields| {
            lookup.given.iter().map(|(it, _)| row.get(it.as_str()).cloned()).collect()
        };
        let given = lookup.given.iter().map(|(_, variable)| variable.clone()).collect();
        let given = table(given, &rows.iter().map(cells).collect::<Vec<_>>());
        let inner = Box::new(nest([given, lookup.pattern.clone()]));
        let variables = lookup.wanted.iter().map(|(variable, _)| variable.clone()).collect();
        let pattern = P::Distinct { inner: Box::new(P::Project { inner, variables }) };
        let (dataset, base_iri) = (self.query.dataset().cloned(), self.query.base_iri().cloned());
        Query::Select { dataset, pattern, base_iri }
    }
}

impl Lookup {
    fn new(given: &Variables, pattern: P, wanted: impl IntoIterator<Item = Variable>) -> Self {
        let twice = |variable: Variable| (variable.clone(), variable);
        let (given, wanted) = (given.iter().cloned().map(twice), wanted.into_iter().map(twice));
        Self { given: given.collect(), pattern, wanted: wanted.collect() }
    }

    /// A solution of its query, under the names that its caller knows.
    pub fn row(&self, solution: &Fields) -> Fields {
        let field = |(own, name): &(Variable, Variable)| {
            Some((name.as_str().into(), solution.get(own.as_str())?.clone()))
        };
        self.wanted.iter().filter_map(field).collect()
    }
}

impl Lead {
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

fn follow(mut pattern: P) -> Result<(Vec<Constants>, Method), Obstacle> {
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

struct Planner<'a> {
    outer: &'a Conjunction,
    columns: Vec<Variable>,
    scan: Option<String>,
}

impl Planner<'_> {
    /// `inner` holds the atoms of the `EXISTS` that the atom is in, and of those around that.
    fn lead(&mut self, atom: Atom, inner: Option<Vec<Atom>>) -> Lead {
        let mut given = &atom.variables() - &origin();
        // A change to a setting, such as `:config :limit ?n`, does concern every row.
        let should_be_local = matches!(atom.triple.subject, TermPattern::Variable(_));
        let probe = inner.map(|atoms| {
            let shared = &(&variables_of(&atoms) & &variables_of(&self.outer.atoms)) - &origin();
            self.note_scan(&atoms, &given, should_be_local);
            let lookups = nest(ordered(&atoms, &given).iter().map(Atom::pattern));
            Lookup::new(&std::mem::replace(&mut given, shared.clone()), lookups, shared)
        });
        self.note_scan(&self.outer.atoms, &given, should_be_local);
        let rows = Lookup::new(&given, self.outer.plan(&given), self.columns.clone());
        Lead { atom, probe, rows }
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
        let same_row = computed.iter().fold(self.outer.plan(&anchors), |inner, own| {
            let [a, b] = [own.clone(), stated(own)];
            let is_either_bound = E::Or(E::Bound(a.clone()).into(), E::Bound(b.clone()).into());
            let is_same = E::SameTerm(Box::new(a.into()), Box::new(b.into()));
            let expr = E::Coalesce(vec![is_same, E::Not(is_either_bound.into())]);
            P::Filter { inner: Box::new(inner), expr }
        });
        let expr = E::Not(E::Exists(same_row.into()).into());
        Lookup {
            given: (&columns - &origin())
                .into_iter()
                .map(|own| (own.clone(), stated(&own)))
                .collect(),
            pattern: P::Filter { inner: Box::default(), expr },
            wanted: self.columns.iter().map(|own| (stated(own), own.clone())).collect(),
        }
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
