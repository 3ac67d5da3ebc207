//! The ways by which a quad must be linked to a constant of a query, if it is to matter.
//!
//! Queries such as `:ann :knows ?x . ?x :name ?name` differ only in a constant, and all have the pattern of a name. Who
//! follows many of them can go from the changed name along `:knows`, and so find the few that it concerns.

use std::collections::BTreeMap;

use oxrdf::vocab::rdf;

use super::atom::{Atom, Slot};
use super::node::{Node, Operator};
use crate::algebra::Constants;
use crate::term::{Name, Value};

/// How many ways are kept for one variable, and how many steps each may have.
const MOST_WAYS: usize = 8;
const MOST_STEPS: usize = 4;

/// A predicate, and whether it is followed from its subject to its object.
pub type Step = (Value, bool);

/// Steps that lead from a node to one of some constants, in any graph and in either state.
#[derive(Clone, PartialEq)]
pub struct Way {
    pub steps: Vec<Step>,
    pub ends: Vec<Value>,
}

impl Way {
    /// Only a store knows its spelling of a literal other than a string.
    fn may_grow(&self) -> bool {
        self.steps.len() < MOST_STEPS
            && self.ends.iter().all(|end| end.is_named_node() || end.is_string())
    }
}

/// For some variables, the ways that their values have in all solutions that matter.
pub type Ways = BTreeMap<Name, Vec<Way>>;

/// A pattern of quads that can change a result.
#[derive(Clone)]
pub struct Route {
    pub pattern: Constants,
    /// Each way that such a quad must have, and whether it starts at the subject or else at the object.
    pub ways: Vec<(bool, Way)>,
}

impl Route {
    pub fn of_atom(pattern: Constants, atom: &Atom, ways: &Ways) -> Self {
        let from = |position: usize| {
            let own = if let Slot::Variable(name) = &atom.triple[position] {
                ways.get(name)
            } else {
                None
            };
            own.into_iter().flatten().map(move |way| (position == 0, way.clone()))
        };
        let mut ways = Vec::from_iter(from(0).chain(from(2)).filter(|_| pattern[1].is_none()));
        ways.sort_by_key(|(_, way)| way.steps.len());
        Self { pattern, ways }
    }
}

impl From<Constants> for Route {
    fn from(pattern: Constants) -> Self {
        Self { pattern, ways: Vec::new() }
    }
}

/// Adds the ways along the triple patterns that each solution of a node has.
pub fn extend(ways: &mut Ways, node: &Node) {
    let mut atoms = Vec::new();
    add_required_atoms(node, &mut atoms);
    for _ in 0..MOST_STEPS {
        for Atom { triple: [subject, predicate, object], .. } in &atoms {
            let Slot::Term(predicate) = predicate else { continue };
            for (near, far, is_forward) in [(subject, object, true), (object, subject, false)] {
                let Slot::Variable(near) = near else { continue };
                let onward = match far {
                    // A class is seldom what tells queries apart.
                    Slot::Term(end) if *predicate != Value::new(rdf::TYPE) => {
                        vec![Way { steps: Vec::new(), ends: vec![end.clone()] }]
                    }
                    Slot::Variable(far) => ways.get(far).cloned().unwrap_or_default(),
                    _ => Vec::new(),
                };
                let step_back = (predicate.clone(), !is_forward);
                for mut way in onward
                    .into_iter()
                    .filter(|it| it.may_grow() && it.steps.first() != Some(&step_back))
                {
                    way.steps.insert(0, (predicate.clone(), is_forward));
                    let own = ways.entry(near.clone()).or_default();
                    if own.len() < MOST_WAYS && !own.contains(&way) {
                        own.push(way);
                    }
                }
            }
        }
    }
}

fn add_required_atoms<'n>(node: &'n Node, atoms: &mut Vec<&'n Atom>) {
    match &node.operator {
        Operator::Atom(atom) => atoms.push(atom),
        Operator::Join(parts) => parts.iter().for_each(|part| add_required_atoms(part, atoms)),
        Operator::Optional { .. }
        | Operator::Minus { .. }
        | Operator::Filter { .. }
        | Operator::Extend { .. } => add_required_atoms(node.parts()[0], atoms),
        _ => {}
    }
}
