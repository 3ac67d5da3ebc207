//! A property path as an automaton, and the search through a graph along it.

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow::{self, Break, Continue};

use spargebra::algebra::PropertyPathExpression as Expression;

use crate::guard;
use crate::standing::{Graph, State};
use crate::term::{Quad, Value};

/// The subject's end of a path or a transition is 0, and the object's is 1. These are also the first and last states.
pub type End = usize;

/// A node of the graph, and a state of the automaton.
pub type Place = (Value, usize);

#[derive(Debug)]
pub struct Automaton {
    pub transitions: Vec<Transition>,
    states: usize,
}

#[derive(Debug)]
pub struct Transition {
    pub states: [usize; 2],
    /// Without a step, it stays at the same node.
    pub step: Option<Step>,
}

#[derive(Debug)]
pub struct Step {
    /// If it has none, any predicate will do that is not among the `excluded`.
    pub predicate: Option<Value>,
    excluded: Vec<Value>,
    is_reversed: bool,
}

impl Step {
    pub fn takes(&self, predicate: &Value) -> bool {
        self.predicate.as_ref().map_or(!self.excluded.contains(predicate), |own| own == predicate)
    }

    /// The nodes at the two ends of the step, if the quad is one.
    pub fn nodes<'q>(&self, quad: &'q Quad) -> Option<[&'q Value; 2]> {
        let mut nodes = [&quad.subject, &quad.object];
        nodes.rotate_left(self.is_reversed.into());
        self.takes(&quad.predicate).then_some(nodes)
    }

    /// The steps that have a node, or any, at one end. Each is its graph, and its nodes at that end and at the other.
    pub fn from<'s>(
        &'s self,
        state: &'s dyn State,
        graph: Graph<'_>,
        end: End,
        node: Option<&Value>,
    ) -> impl Iterator<Item = [Option<Value>; 3]> + use<'s> {
        let is_subject = (end == 0) != self.is_reversed;
        let [subject, object] = if is_subject { [node, None] } else { [None, node] };
        let quads = state.quads(graph, [subject, self.predicate.as_ref(), object]);
        let quads = quads.filter(|[_, _, found, _]| found.as_ref().is_none_or(|it| self.takes(it)));
        quads.map(move |[graph, subject, _, object]| match is_subject {
            true => [graph, subject, object],
            false => [graph, object, subject],
        })
    }
}

impl From<&Expression> for Automaton {
    fn from(path: &Expression) -> Self {
        let mut automaton = Self { transitions: Vec::new(), states: 2 };
        automaton.add(path, [0, 1], false);
        automaton
    }
}

/// Why a search has ended early.
#[derive(PartialEq)]
pub enum Stop {
    Asked,
    OutOfSteps,
}

impl Automaton {
    fn add(&mut self, path: &Expression, states @ [from, to]: [usize; 2], is_reversed: bool) {
        let mut link = |states, step| self.transitions.push(Transition { states, step });
        let value = |iri: &oxrdf::NamedNode| Value::new(iri.clone());
        match path {
            Expression::NamedNode(iri) => link(
                states,
                Some(Step { predicate: Some(value(iri)), excluded: Vec::new(), is_reversed }),
            ),
            Expression::NegatedPropertySet(iris) => {
                let excluded = iris.iter().map(value).collect();
                link(states, Some(Step { predicate: None, excluded, is_reversed }))
            }
            Expression::Reverse(inner) => self.add(inner, states, !is_reversed),
            Expression::Alternative(a, b) => {
                [a, b].iter().for_each(|it| self.add(it, states, is_reversed))
            }
            Expression::Sequence(a, b) => {
                let [first, second] = if is_reversed { [b, a] } else { [a, b] };
                let middle = self.states;
                self.states += 1;
                self.add(first, [from, middle], is_reversed);
                self.add(second, [middle, to], is_reversed);
            }
            Expression::ZeroOrOne(inner) => {
                link(states, None);
                self.add(inner, states, is_reversed);
            }
            Expression::OneOrMore(inner) | Expression::ZeroOrMore(inner) => {
                let [start, end] = [self.states, self.states + 1];
                let skip = matches!(path, Expression::ZeroOrMore(_)).then_some(states);
                [[from, start], [end, start], [end, to]]
                    .into_iter()
                    .chain(skip)
                    .for_each(|it| link(it, None));
                self.states += 2;
                self.add(inner, [start, end], is_reversed);
            }
        }
    }

    /// The states that one end leads to without a step.
    pub fn states_at(&self, end: End) -> Vec<usize> {
        let mut states = vec![end];
        let mut next = 0;
        while let Some(&state) = states.get(next) {
            for transition in self.leaving(state, end).filter(|it| it.step.is_none()) {
                if !states.contains(&transition.states[1 - end]) {
                    states.push(transition.states[1 - end]);
                }
            }
            next += 1;
        }
        states
    }

    /// The transitions out of a state, on the way from one end of the path to the other.
    pub fn leaving(&self, state: usize, from: End) -> impl Iterator<Item = &Transition> {
        self.transitions.iter().filter(move |transition| transition.states[from] == state)
    }

    /// Visits each place that some lead to, on the way from the end `from`. Each quad that it reads uses up a step.
    pub fn search(
        &self,
        (state, graph): (&dyn State, Graph<'_>),
        from: End,
        starts: impl IntoIterator<Item = Place>,
        steps: &mut usize,
        mut visit: impl FnMut(&Place) -> ControlFlow<()>,
    ) -> ControlFlow<Stop> {
        let mut seen = HashSet::new();
        let mut queue = VecDeque::new();
        let mut reach = |place: Place, queue: &mut VecDeque<Place>| {
            if seen.insert(place.clone()) {
                visit(&place).map_break(|()| Stop::Asked)?;
                queue.push_back(place);
            }
            Continue(())
        };
        starts.into_iter().try_for_each(|start| reach(start, &mut queue))?;
        while let Some((node, at)) = queue.pop_front() {
            guard::tick_current();
            for Transition { states, step } in self.leaving(at, from) {
                let next = states[1 - from];
                let Some(step) = step else {
                    reach((node.clone(), next), &mut queue)?;
                    continue;
                };
                for neighbour in
                    step.from(state, graph, from, Some(&node)).filter_map(|[.., far]| far)
                {
                    let Some(left) = steps.checked_sub(1) else { return Break(Stop::OutOfSteps) };
                    *steps = left;
                    reach((neighbour, next), &mut queue)?;
                }
            }
        }
        Continue(())
    }
}
