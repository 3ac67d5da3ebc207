//! A property path that is more than a sequence of steps. It has each pair of ends once.

mod automaton;
mod difference;

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};

use indexmap::IndexSet;

use super::atom::{Slot, graph_choice};
use super::given::Given;
use super::{Emit, Evaluation, Graph, Side};
use crate::term::{Fields, Value};
pub use automaton::{Automaton, Step};
use automaton::{End, Place, Stop};

/// How many quads a search may read in one direction before it tries the other. Each turn allows more.
const FIRST_STEPS: usize = 32;
const STEPS_FACTOR: usize = 4;

#[derive(Debug)]
pub struct Path {
    pub graph: Option<Slot>,
    pub ends: [Slot; 2],
    pub automaton: Automaton,
    /// Whether a triple pattern beside it binds one of its ends, so that this is known to be a node of the graph.
    pub is_anchored: bool,
}

impl Path {
    /// Whether it leads from each node to itself.
    pub fn may_be_empty(&self) -> bool {
        self.automaton.states_at(0).contains(&1)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.automaton.transitions.iter().filter_map(|transition| transition.step.as_ref())
    }

    /// An end that is a constant. A path of no steps leads from it to itself, even if the graph does not have it.
    pub fn constant_end(&self) -> Option<Value> {
        self.ends.iter().find_map(|end| end.value(&Fields::default()))
    }

    /// An anchored path leaves it to its triple pattern to tell which nodes there are, and so must be looked up later.
    pub fn awaits_anchor(&self, values: &Fields) -> bool {
        self.is_anchored
            && (self.ends.iter().all(|end| end.value(values).is_none())
                || self.graph.as_ref().is_some_and(|graph| graph.value(values).is_none()))
    }

    /// The solution with a node at one end, and another at the other, if those fit.
    fn solution(
        &self,
        graph: &Option<Value>,
        from: End,
        near: &Value,
        far: &Value,
    ) -> Option<Fields> {
        let mut row = Fields::with_capacity(3);
        let fits = self
            .graph
            .as_ref()
            .zip(graph.as_ref())
            .is_none_or(|(slot, name)| slot.bind(name, &mut row))
            && self.ends[from].bind(near, &mut row)
            && self.ends[1 - from].bind(far, &mut row);
        fits.then_some(row)
    }
}

/// Gives the result of the direction that needs fewer steps, at a few times the cost of that one.
fn from_either_end<T>(mut steps: usize, mut attempt: impl FnMut(End, usize) -> Option<T>) -> T {
    loop {
        if let Some(found) = attempt(0, steps).or_else(|| attempt(1, steps)) {
            return found;
        }
        steps = steps.saturating_mul(STEPS_FACTOR);
    }
}

/// A path in one graph of one state.
#[derive(Clone, Copy)]
struct Search<'s> {
    evaluation: &'s Evaluation<'s>,
    path: &'s Path,
    side: Side,
    graph: &'s Option<Value>,
}

impl Search<'_> {
    fn choice(&self) -> Graph<'_> {
        graph_choice(&self.path.graph, self.graph)
    }

    fn visit(
        self,
        from: End,
        starts: impl IntoIterator<Item = Place>,
        steps: &mut usize,
        visit: impl FnMut(&Place) -> ControlFlow<()>,
    ) -> ControlFlow<Stop> {
        let state = self.evaluation.state(self.side);
        self.path.automaton.search((state, self.choice()), from, starts, steps, visit)
    }

    /// Whether one place leads to another. It gives nothing if it runs out of steps.
    fn connects(self, from: End, places: &[Place; 2], steps: &mut usize) -> Option<bool> {
        let goal =
            |place: &Place| if *place == places[1 - from] { Break(()) } else { Continue(()) };
        match self.visit(from, [places[from].clone()], steps, goal) {
            Break(Stop::OutOfSteps) => None,
            flow => Some(flow.is_break()),
        }
    }

    /// Whether a path of no steps leads from a term to itself.
    fn has_node(self, node: &Value) -> bool {
        let state = self.evaluation.state(self.side);
        let has = |triple| state.quads(self.choice(), triple).next().is_some();
        if self.path.constant_end().is_some() {
            return self.graph.as_ref().is_none_or(|name| state.has_graph(name));
        }
        self.path.is_anchored || has([Some(node), None, None]) || has([None, None, Some(node)])
    }

    fn solutions(self, ends: &[Option<Value>; 2], emit: Emit<'_>) -> ControlFlow<()> {
        let Self { path, graph, .. } = self;
        let may_be_empty = path.may_be_empty();
        let mut emit_pair = |from, near: &Value, far: &Value| {
            let is_pair = !(may_be_empty && near == far) || self.has_node(near);
            path.solution(graph, from, near, far)
                .filter(|_| is_pair)
                .map_or(Continue(()), |row| emit(&row))
        };
        if let [Some(subject), Some(object)] = ends {
            let places = [(subject.clone(), 0), (object.clone(), 1)];
            let is_connected = from_either_end(FIRST_STEPS, |from, mut steps| {
                self.connects(from, &places, &mut steps)
            });
            return if is_connected { emit_pair(0, subject, object) } else { Continue(()) };
        }
        let mut emit_from = |from: End, near: &Value| {
            let visit = |(far, state): &Place| {
                if *state == 1 - from { emit_pair(from, near, far) } else { Continue(()) }
            };
            self.visit(from, [(near.clone(), from)], &mut { usize::MAX }, visit).map_break(drop)
        };
        if let Some((from, near)) =
            ends.iter().enumerate().find_map(|(at, end)| Some((at, end.as_ref()?)))
        {
            return emit_from(from, near);
        }
        let state = self.evaluation.state(self.side);
        let starts: Box<dyn Iterator<Item = Option<Value>>> = match may_be_empty {
            true => Box::new(state.quads(self.choice(), [None; 3]).flat_map(|[_, s, _, o]| [s, o])),
            false => Box::new(self.first_steps(0, None).map(|[_, near, _]| near)),
        };
        let mut seen = HashSet::new();
        starts
            .flatten()
            .filter(|near| seen.insert(near.clone()))
            .try_for_each(|near| emit_from(0, &near))
    }

    /// The steps with which the path can leave one end, as [`Step::from`] gives them.
    fn first_steps<'a>(
        &'a self,
        from: End,
        node: Option<&'a Value>,
    ) -> impl Iterator<Item = [Option<Value>; 3]> {
        let automaton = &self.path.automaton;
        let first = automaton
            .states_at(from)
            .into_iter()
            .flat_map(move |state| automaton.leaving(state, from));
        let state = self.evaluation.state(self.side);
        first
            .filter_map(|it| it.step.as_ref())
            .flat_map(move |step| step.from(state, self.choice(), from, node))
    }
}

impl Evaluation<'_> {
    pub(super) fn path_solutions(
        &self,
        path: &Path,
        side: Side,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        let ends = path.ends.each_ref().map(|end| end.value(&given.values));
        let graph = path.graph.as_ref().and_then(|graph| graph.value(&given.values));
        let search = Search { evaluation: self, path, side, graph: &graph };
        if path.graph.is_none() || graph.is_some() {
            return search.solutions(&ends, emit);
        }
        let from = usize::from(ends[0].is_none());
        let graphs: IndexSet<_> = match path.may_be_empty() {
            true => self.state(side).named_graphs().map(Some).collect(),
            false => {
                search.first_steps(from, ends[from].as_ref()).map(|[graph, ..]| graph).collect()
            }
        };
        graphs.iter().try_for_each(|graph| Search { graph, ..search }.solutions(&ends, emit))
    }

    pub(super) fn path_estimate(
        &self,
        path: &Path,
        side: Side,
        given: &Given,
        most: usize,
    ) -> usize {
        let graph = path.graph.as_ref().and_then(|graph| graph.value(&given.values));
        let (from, near) = match path.ends.each_ref().map(|end| end.value(&given.values)) {
            [Some(_), Some(_)] => return 1,
            _ if path.graph.is_some() && graph.is_none() => return most,
            [Some(subject), None] => (0, subject),
            [None, Some(object)] => (1, object),
            [None, None] => return most,
        };
        let mut steps = most;
        let search = Search { evaluation: self, path, side, graph: &graph };
        _ = search.visit(from, [(near, from)], &mut steps, |_| Continue(()));
        most - steps
    }
}
