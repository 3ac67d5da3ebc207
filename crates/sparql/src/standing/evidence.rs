//! Finds, from a change alone, those of its quads that belong to one key of a result.
//!
//! It walks along the changed quads that fit the query's patterns: forward from the key and from the values of its rows, and
//! backward from the key. It never walks backward from something that it has reached forward, since other keys may share
//! that. The unchanged quads are no longer at hand, so a quad that only they link to the key may be left out.

use std::collections::{HashMap, HashSet};

use super::Standing;
use super::atom::Slot;
use super::given::agree;
use super::node::{Node, Operator};
use crate::term::{Fields, Name, Quad, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Direction {
    Forward,
    Backward,
}

/// A variable with a value, from which a walk goes on in one direction.
type Position = (Name, Value, Direction);

/// A changed quad, as a step of a walk.
struct Edge<'q> {
    quad: &'q Quad,
    to: Vec<Position>,
}

impl Standing {
    /// `key` is empty if the rows stand for the whole result.
    pub fn evidence<'q>(
        &self,
        quads: impl Iterator<Item = &'q Quad>,
        key: &Fields,
        rows: &[Fields],
    ) -> HashSet<&'q Quad> {
        let nodes = self.root.all();
        let mut fitting = HashSet::new();
        let mut edges = HashMap::<_, Vec<_>>::new();
        for quad in quads {
            for steps in nodes.iter().filter_map(|node| steps(node, quad, key)) {
                fitting.insert(quad);
                for (from, to) in steps {
                    edges.entry(from).or_default().push(Edge { quad, to });
                }
            }
        }
        let mut unvisited = positions(key, &[Direction::Forward, Direction::Backward]);
        unvisited.extend(rows.iter().flat_map(|row| positions(row, &[Direction::Forward])));
        let mut reached = HashSet::new();
        while let Some(position) = unvisited.pop() {
            for Edge { quad, to } in edges.remove(&position).unwrap_or_default() {
                reached.insert(quad);
                unvisited.extend(to);
            }
        }
        // Something has changed the rows. If only one resource could have, it was that one.
        let subjects = HashSet::<_>::from_iter(fitting.iter().map(|quad| &quad.subject));
        if key.is_empty() || (reached.is_empty() && subjects.len() == 1) {
            fitting
        } else {
            reached
        }
    }
}

fn positions(values: &Fields, directions: &[Direction]) -> Vec<Position> {
    let of_one = |(name, value): (&Name, &Value)| {
        Vec::from_iter(directions.iter().map(|direction| (name.clone(), value.clone(), *direction)))
    };
    values.iter().flat_map(of_one).collect()
}

/// From where to where a quad leads in one pattern, if it can be part of a solution with this key there.
fn steps(node: &Node, quad: &Quad, key: &Fields) -> Option<Vec<(Position, Vec<Position>)>> {
    use Direction::{Backward, Forward};
    match &node.operator {
        Operator::Atom(atom) => {
            let row = atom.solution_of(quad).filter(|row| agree(row, key))?;
            let (graph, [.., object]) = atom.terms(&row);
            if object.as_ref() != Some(&quad.object) || (graph.is_some() && graph != quad.graph) {
                return None;
            }
            let subject_names = Slot::variables([&atom.triple[0]]);
            let part = |is_subject: bool| {
                let own =
                    row.iter().filter(|(name, _)| subject_names.contains(*name) == is_subject);
                Fields::from_iter(own.map(|(name, value)| (name.clone(), value.clone())))
            };
            let (subject, rest) = (part(true), part(false));
            let forward = positions(&subject, &[Forward])
                .into_iter()
                .map(|from| (from, positions(&rest, &[Forward])));
            let backward = positions(&rest, &[Backward])
                .into_iter()
                .map(|from| (from, positions(&subject, &[Forward, Backward])));
            Some(forward.chain(backward).collect())
        }
        Operator::Path(path) => {
            let [start, end] = path.steps().find_map(|step| step.nodes(quad))?;
            let ways =
                [(&path.ends[0], start, end, Forward), (&path.ends[1], end, start, Backward)];
            let steps = ways.into_iter().filter_map(|(slot, from, to, direction)| {
                let Slot::Variable(name) = slot else { return None };
                let at = |node: &Value| (name.clone(), node.clone(), direction);
                Some((at(from), vec![at(to)]))
            });
            Some(steps.collect())
        }
        _ => None,
    }
}
