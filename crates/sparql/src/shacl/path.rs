//! Property paths, and the nodes that they lead to.

use std::collections::{HashSet, VecDeque};
use std::{fmt, iter};

use spargebra::algebra::PropertyPathExpression;

use super::Data;
use crate::standing::Graph;
use crate::term::Value;

#[derive(Clone, Debug)]
pub enum Path {
    Predicate(Value),
    /// No shape has this. It stands for a variable or a negated set in a query.
    AnyPredicate,
    Inverse(Box<Path>),
    Sequence(Vec<Path>),
    Alternative(Vec<Path>),
    ZeroOrMore(Box<Path>),
    OneOrMore(Box<Path>),
    ZeroOrOne(Box<Path>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

/// They are read only as far as they are asked for.
pub type Nodes<'a> = Box<dyn Iterator<Item = Value> + 'a>;

/// The parts of paths, by their addresses, each with the nodes from which it has been followed.
#[derive(Default)]
pub struct Visited(HashSet<(*const Path, Value)>);

/// One place in a path at which it follows a triple.
pub struct Step {
    pub before: Path,
    pub predicate: Option<Value>,
    pub direction: Direction,
    pub after: Path,
}

impl Direction {
    pub fn reversed(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }

    /// The subject and the object of a triple, in the order in which a step meets them.
    pub fn ends<T>(self, subject: T, object: T) -> [T; 2] {
        if self == Self::Forward { [subject, object] } else { [object, subject] }
    }
}

impl Path {
    /// It leads from each node to itself.
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Sequence(parts) if parts.is_empty())
    }

    pub fn inverse(self) -> Self {
        if self.is_empty() { self } else { Self::Inverse(self.into()) }
    }

    pub fn then(self, next: Self) -> Self {
        match (self.is_empty(), next.is_empty()) {
            (true, _) => next,
            (_, true) => self,
            _ => Self::Sequence(vec![self, next]),
        }
    }

    /// Its predicate and direction, if it follows exactly one triple.
    pub fn single_step(&self) -> Option<(&Value, Direction)> {
        match self {
            Self::Predicate(predicate) => Some((predicate, Direction::Forward)),
            Self::Inverse(inner) => {
                inner.single_step().map(|(predicate, direction)| (predicate, direction.reversed()))
            }
            _ => None,
        }
    }

    pub fn may_be_empty(&self) -> bool {
        match self {
            Self::Predicate(_) | Self::AnyPredicate => false,
            Self::Inverse(inner) | Self::OneOrMore(inner) => inner.may_be_empty(),
            Self::Sequence(parts) => parts.iter().all(Self::may_be_empty),
            Self::Alternative(parts) => parts.iter().any(Self::may_be_empty),
            Self::ZeroOrMore(_) | Self::ZeroOrOne(_) => true,
        }
    }

    /// Each node that it leads to from `start`, once. It follows the triples of all the `states`.
    pub fn walk<'a>(
        &'a self,
        states: &'a [&'a dyn Data],
        start: Value,
        direction: Direction,
    ) -> Nodes<'a> {
        let repeated = |inner: &'a Self, start| inner.repeated(states, start, direction);
        match self {
            Self::Predicate(predicate) => neighbours(states, start, Some(predicate), direction),
            Self::AnyPredicate => neighbours(states, start, None, direction),
            Self::Inverse(inner) => inner.walk(states, start, direction.reversed()),
            Self::Sequence(parts) => {
                let follow = |nodes: Nodes<'a>, part: &'a Self| {
                    distinct(nodes.flat_map(move |node| part.walk(states, node, direction)))
                };
                let start = Box::new(iter::once(start));
                match direction {
                    Direction::Forward => parts.iter().fold(start, follow),
                    Direction::Backward => parts.iter().rev().fold(start, follow),
                }
            }
            Self::Alternative(parts) => distinct(
                parts.iter().flat_map(move |part| part.walk(states, start.clone(), direction)),
            ),
            Self::OneOrMore(inner) => repeated(inner, start),
            Self::ZeroOrMore(inner) => {
                distinct(iter::once(start.clone()).chain(repeated(inner, start)))
            }
            Self::ZeroOrOne(inner) => {
                distinct(iter::once(start.clone()).chain(inner.walk(states, start, direction)))
            }
        }
    }

    fn repeated<'a>(
        &'a self,
        states: &'a [&'a dyn Data],
        start: Value,
        direction: Direction,
    ) -> Nodes<'a> {
        let mut seen = HashSet::new();
        let mut unvisited = VecDeque::from([start]);
        let mut found: Nodes<'a> = Box::new(iter::empty());
        Box::new(iter::from_fn(move || {
            loop {
                match found.next() {
                    Some(node) if seen.insert(node.clone()) => {
                        unvisited.push_back(node.clone());
                        return Some(node);
                    }
                    Some(_) => {}
                    None => found = self.walk(states, unvisited.pop_front()?, direction),
                }
            }
        }))
    }

    /// Whether it can follow any number of triples.
    pub fn repeats(&self) -> bool {
        match self {
            Self::Predicate(_) | Self::AnyPredicate => false,
            Self::Inverse(inner) | Self::ZeroOrOne(inner) => inner.repeats(),
            Self::Sequence(parts) | Self::Alternative(parts) => parts.iter().any(Self::repeats),
            Self::ZeroOrMore(_) | Self::OneOrMore(_) => true,
        }
    }

    /// As [`Self::walk`], but it may leave out what earlier walks with the same `visited` have led to. So all of them
    /// together follow each triple once for each part of the path.
    pub fn walk_on(
        &self,
        states: &[&dyn Data],
        start: Value,
        direction: Direction,
        visited: &mut Visited,
    ) -> Vec<Value> {
        if !visited.0.insert((std::ptr::from_ref(self), start.clone())) {
            return Vec::new();
        }
        let mut follow =
            |part: &Self, node, direction| part.walk_on(states, node, direction, visited);
        match self {
            Self::Predicate(_) | Self::AnyPredicate => {
                self.walk(states, start, direction).collect()
            }
            Self::Inverse(inner) => follow(inner, start, direction.reversed()),
            Self::Sequence(parts) => {
                let mut parts = Vec::from_iter(parts);
                if direction == Direction::Backward {
                    parts.reverse();
                }
                parts.into_iter().fold(vec![start], |nodes, part| {
                    nodes.into_iter().flat_map(|node| follow(part, node, direction)).collect()
                })
            }
            Self::Alternative(parts) => {
                parts.iter().flat_map(|part| follow(part, start.clone(), direction)).collect()
            }
            Self::ZeroOrOne(inner) => {
                [vec![start.clone()], follow(inner, start, direction)].concat()
            }
            Self::ZeroOrMore(inner) | Self::OneOrMore(inner) => {
                let mut nodes = vec![start];
                let mut next = 0;
                while let Some(node) = nodes.get(next).cloned() {
                    next += 1;
                    nodes.extend(follow(inner, node, direction));
                }
                nodes.split_off(matches!(self, Self::OneOrMore(_)).into())
            }
        }
    }

    /// Whether it leads from `start` to `end`. Either may have very many neighbours, so it searches from both in turn.
    pub fn connects(&self, data: &dyn Data, start: &Value, end: &Value) -> bool {
        if let Some((predicate, direction)) = self.single_step() {
            let [subject, object] = direction.ends(start, end);
            return has_triple(data, subject, predicate, object);
        }
        let states = [data];
        let forward = self.walk(&states, start.clone(), Direction::Forward);
        let backward = self.walk(&states, end.clone(), Direction::Backward);
        forward.zip(backward).any(|(ahead, behind)| ahead == *end || behind == *start)
    }

    pub fn steps(&self) -> Vec<Step> {
        let step = |predicate| Step {
            before: Self::EMPTY,
            predicate,
            direction: Direction::Forward,
            after: Self::EMPTY,
        };
        match self {
            Self::Predicate(predicate) => vec![step(Some(predicate.clone()))],
            Self::AnyPredicate => vec![step(None)],
            Self::Inverse(inner) => inner.steps().into_iter().map(Step::inverse).collect(),
            Self::Sequence(parts) => (0..parts.len())
                .flat_map(|at| {
                    let before = Self::Sequence(parts[..at].to_vec());
                    parts[at].steps_between(before, Self::Sequence(parts[at + 1..].to_vec()))
                })
                .collect(),
            Self::Alternative(parts) => parts.iter().flat_map(Self::steps).collect(),
            Self::ZeroOrOne(inner) => inner.steps(),
            Self::ZeroOrMore(inner) | Self::OneOrMore(inner) => {
                let rounds = Self::ZeroOrMore(inner.clone());
                inner.steps_between(rounds.clone(), rounds)
            }
        }
    }

    fn steps_between(&self, before: Self, after: Self) -> Vec<Step> {
        let extend = |step: Step| Step {
            before: before.clone().then(step.before),
            after: step.after.then(after.clone()),
            ..step
        };
        self.steps().into_iter().map(extend).collect()
    }
}

impl Step {
    pub fn inverse(self) -> Self {
        Self {
            before: self.after.inverse(),
            predicate: self.predicate,
            direction: self.direction.reversed(),
            after: self.before.inverse(),
        }
    }
}

pub fn has_triple(data: &dyn Data, subject: &Value, predicate: &Value, object: &Value) -> bool {
    data.quads(Graph::Unnamed, [Some(subject), Some(predicate), Some(object)]).next().is_some()
}

fn neighbours<'a>(
    states: &'a [&'a dyn Data],
    node: Value,
    predicate: Option<&'a Value>,
    direction: Direction,
) -> Nodes<'a> {
    if direction == Direction::Forward && node.is_literal() {
        return Box::new(iter::empty());
    }
    let nodes = states.iter().flat_map(move |data| {
        let [subject, object] = direction.ends(Some(&node), None);
        let quads = data.quads(Graph::Unnamed, [subject, predicate, object]);
        quads.filter_map(|[_, subject, _, object]| subject.or(object))
    });
    if states.len() == 1 && predicate.is_some() { Box::new(nodes) } else { distinct(nodes) }
}

pub fn distinct<'a>(nodes: impl Iterator<Item = Value> + 'a) -> Nodes<'a> {
    let mut seen = HashSet::new();
    Box::new(nodes.filter(move |node| seen.insert(node.clone())))
}

/// The result leads to the same nodes, and to more if there is a negated set.
impl From<&PropertyPathExpression> for Path {
    fn from(path: &PropertyPathExpression) -> Self {
        use PropertyPathExpression as P;
        let of = |inner: &P| Self::from(inner);
        match path {
            P::NamedNode(iri) => Self::Predicate(Value::new(iri.clone())),
            P::NegatedPropertySet(_) => Self::AnyPredicate,
            P::Reverse(inner) => of(inner).inverse(),
            P::Sequence(first, second) => of(first).then(of(second)),
            P::Alternative(first, second) => Self::Alternative(vec![of(first), of(second)]),
            P::ZeroOrMore(inner) => Self::ZeroOrMore(of(inner).into()),
            P::OneOrMore(inner) => Self::OneOrMore(of(inner).into()),
            P::ZeroOrOne(inner) => Self::ZeroOrOne(of(inner).into()),
        }
    }
}

/// The path as SPARQL writes it.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |part: &Self| match part {
            Self::Predicate(_) => part.to_string(),
            _ => format!("({part})"),
        };
        let joined = |parts: &[Self], sign| Vec::from_iter(parts.iter().map(operand)).join(sign);
        match self {
            Self::Predicate(predicate) => predicate.fmt(f),
            Self::AnyPredicate => f.write_str("!()"),
            Self::Inverse(inner) => write!(f, "^{}", operand(inner)),
            Self::Sequence(parts) => f.write_str(&joined(parts, "/")),
            Self::Alternative(parts) => f.write_str(&joined(parts, "|")),
            Self::ZeroOrMore(inner) => write!(f, "{}*", operand(inner)),
            Self::OneOrMore(inner) => write!(f, "{}+", operand(inner)),
            Self::ZeroOrOne(inner) => write!(f, "{}?", operand(inner)),
        }
    }
}
