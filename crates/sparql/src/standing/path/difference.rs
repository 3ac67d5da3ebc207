//! The pairs of ends that a change adds to a path, or takes from it.
//!
//! Only a node that leads to a changed step can have other pairs than before. So a search goes from the changed steps to
//! one end of the path, and from each node there to the other end, in both states. Either end will do, and the costs can
//! differ by any factor: a leaf has few ancestors, and its root has many descendants. So both take turns.

use std::ops::ControlFlow::{Break, Continue};

use indexmap::{IndexMap, IndexSet};

use super::automaton::{End, Place, Stop};
use super::{FIRST_STEPS, Path, Search, from_either_end};
use crate::standing::atom::Slot;
use crate::standing::difference::Bag;
use crate::standing::{Evaluation, Side};
use crate::term::{Fields, Quad, Value};

/// A step that only one state has, with the places at its two ends.
type ChangedStep = (Side, [Place; 2]);

/// How far the work from one end has come.
#[derive(Default)]
struct Progress {
    /// The nodes at that end that are yet to be compared.
    nodes: Option<Vec<Value>>,
    bag: Bag,
}

impl Evaluation<'_> {
    pub(in crate::standing) fn path_difference(&self, path: &Path) -> Bag {
        let mut steps_by_graph = IndexMap::<_, IndexSet<ChangedStep>>::new();
        for &(side, quad) in &self.changed.quads {
            let Some(graph) = graph_of(path, quad) else { continue };
            for transition in &path.automaton.transitions {
                if let Some(nodes) = transition.step.as_ref().and_then(|step| step.nodes(quad)) {
                    let places = [0, 1].map(|end| (nodes[end].clone(), transition.states[end]));
                    steps_by_graph.entry(graph.clone()).or_default().insert((side, places));
                }
            }
        }
        let mut bag = self.empty_paths_difference(path);
        for (graph, mut changed) in steps_by_graph {
            let search = Search { evaluation: self, path, side: Side::After, graph: &graph };
            let mut progress = <[Progress; 2]>::default();
            bag.extend(from_either_end(FIRST_STEPS * changed.len(), |from, steps| {
                search.advance(from, &mut changed, &mut progress[from], steps)
            }));
        }
        bag
    }

    /// A path of no steps comes and goes with its node, or for a constant with its graph.
    fn empty_paths_difference(&self, path: &Path) -> Bag {
        let mut bag = Bag::new();
        if !path.may_be_empty() || path.is_anchored {
            return bag;
        }
        let nodes: IndexSet<_> = match (path.constant_end(), &path.graph) {
            (Some(_), None) => return bag,
            (Some(node), Some(_)) => self
                .changed_graphs()
                .into_iter()
                .map(|it| (Some(it.clone()), node.clone()))
                .collect(),
            (None, _) => (self.changed.quads.iter())
                .filter_map(|(_, quad)| Some((graph_of(path, quad)?, quad)))
                .flat_map(|(graph, it)| {
                    [(graph.clone(), it.subject.clone()), (graph, it.object.clone())]
                })
                .collect(),
        };
        for (graph, node) in &nodes {
            let Some(row) = path.solution(graph, 0, node, node) else { continue };
            for side in Side::BOTH {
                if (Search { evaluation: self, path, side, graph }).has_node(node) {
                    self.add(&mut bag, &row, side.sign());
                }
            }
        }
        bag
    }
}

/// The value of the path's `GRAPH` under which it could read a quad.
fn graph_of(path: &Path, quad: &Quad) -> Option<Option<Value>> {
    match &path.graph {
        None => Some(None),
        Some(Slot::Term(name)) => Some(Some(name.clone())),
        Some(_) => quad.graph.clone().map(Some),
    }
}

impl Search<'_> {
    /// Gives the whole difference, unless it runs out of steps.
    fn advance(
        self,
        from: End,
        changed: &mut IndexSet<ChangedStep>,
        progress: &mut Progress,
        mut steps: usize,
    ) -> Option<Bag> {
        // A step changes nothing if the other state has another way between its places.
        let mut spare_steps = steps;
        changed.retain(|(side, places)| {
            Self { side: side.opposite(), ..self }.connects(from, places, &mut spare_steps)
                != Some(true)
        });
        if changed.is_empty() {
            return Some(Bag::new());
        }
        let nodes = match &mut progress.nodes {
            Some(nodes) => nodes,
            empty => empty.insert(self.affected_nodes(from, changed, &mut steps)?),
        };
        let may_be_empty = self.path.may_be_empty();
        while let Some(near) = nodes.last() {
            let mut ends = Vec::new();
            for side in Side::BOTH {
                ends.push(Self { side, ..self }.far_ends(from, near, &mut steps)?);
            }
            for side in Side::BOTH {
                let own = ends[side as usize].difference(&ends[side.opposite() as usize]);
                let own = own.filter(|far| !(may_be_empty && *far == near));
                for row in own.filter_map(|far| self.path.solution(self.graph, from, near, far)) {
                    self.evaluation.add(&mut progress.bag, &row, side.sign());
                }
            }
            nodes.pop();
        }
        Some(std::mem::take(&mut progress.bag))
    }

    /// The nodes at one end of the path that lead to a changed step.
    fn affected_nodes(
        self,
        end: End,
        changed: &IndexSet<ChangedStep>,
        steps: &mut usize,
    ) -> Option<Vec<Value>> {
        if let Some(constant) = self.path.ends[end].value(&Fields::default()) {
            return Some(vec![constant]);
        }
        let mut nodes = IndexSet::new();
        for side in Side::BOTH {
            let starts = changed
                .iter()
                .filter(|(own, _)| *own == side)
                .map(|(_, places)| places[end].clone());
            let visit = |(node, state): &Place| {
                nodes.extend((*state == end).then(|| node.clone()));
                Continue(())
            };
            Self { side, ..self }.visit(1 - end, starts, steps, visit).continue_value()?;
        }
        Some(nodes.into_iter().rev().collect())
    }

    /// The nodes that one at the end `from` is paired with.
    fn far_ends(self, from: End, near: &Value, steps: &mut usize) -> Option<IndexSet<Value>> {
        let mut row = Fields::default();
        self.path.ends[from].bind(near, &mut row);
        let goal = self.path.ends[1 - from].value(&row);
        let mut ends = IndexSet::new();
        let flow = self.visit(from, [(near.clone(), from)], steps, |(far, state)| {
            if *state == 1 - from && goal.as_ref().is_none_or(|goal| goal == far) {
                ends.insert(far.clone());
            }
            if goal.is_some() && !ends.is_empty() { Break(()) } else { Continue(()) }
        });
        (flow != Break(Stop::OutOfSteps)).then_some(ends)
    }
}
