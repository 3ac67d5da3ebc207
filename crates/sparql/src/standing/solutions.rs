//! The solutions of a node that agree with what is given, in one state of the store.

use std::ops::ControlFlow::{self, Break, Continue};

use super::given::{Given, merged};
use super::node::{Formula, Names, Node, Operator, project};
use super::{Emit, Evaluation, Side};
use crate::bind::Binding;
use crate::guard;
use crate::term::{Fields, Name, Value};

impl Evaluation<'_> {
    /// Emits each solution that `given` admits, as often as the node has it.
    pub(super) fn solutions(
        &self,
        node: &Node,
        side: Side,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        guard::tick_current();
        if !given.required.iter().all(|name| node.possible.contains(name)) {
            return Continue(());
        }
        let mut emit_if_admitted =
            |row: &Fields| if given.admits(row) { emit(row) } else { Continue(()) };
        match &node.operator {
            Operator::Atom(atom) => self.atom_solutions(atom, side, given, emit),
            Operator::Path(path) => self.path_solutions(path, side, given, &mut emit_if_admitted),
            Operator::NamedGraphs(graph) => self.named_graphs(graph, side, given, emit),
            Operator::Values(table) => table.matching(given).try_for_each(emit),
            Operator::Join(parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| (part, side)));
                self.join(&parts, given, &Fields::default(), emit)
            }
            Operator::Union(branches) => {
                branches.iter().try_for_each(|branch| self.solutions(branch, side, given, emit))
            }
            Operator::Project { inner, columns } => {
                let emit = &mut |row: &Fields| {
                    project(row, columns).map_or(Continue(()), |row| emit_if_admitted(&row))
                };
                self.solutions(inner, side, &inside_projection(given, columns), emit)
            }
            Operator::Group(group) => {
                self.group_solutions(group, side, given, &mut emit_if_admitted)
            }
            _ if given.is_loose => self.solutions(node.parts()[0], side, given, emit),
            Operator::Optional { sides, condition } if needs_right_side(sides, given) => {
                let emit =
                    &mut |row: &Fields| match self.holds(condition.as_ref(), side, given, row) {
                        true => emit(row),
                        false => Continue(()),
                    };
                self.join(&[(&sides[0], side), (&sides[1], side)], given, &Fields::default(), emit)
            }
            _ => {
                let Some(of_input) = given_for_input(node, given) else { return Continue(()) };
                let emit =
                    &mut |row: &Fields| self.outcome(node, side, given, row, &mut emit_if_admitted);
                self.solutions(node.parts()[0], side, &of_input, emit)
            }
        }
    }

    pub(super) fn each_solution(
        &self,
        node: &Node,
        side: Side,
        given: &Given,
        mut take: impl FnMut(&Fields),
    ) {
        _ = self.solutions(node, side, given, &mut |row| {
            take(row);
            Continue(())
        });
    }

    pub(super) fn has_solution(
        &self,
        node: &Node,
        side: Side,
        given: &Given,
        is_wanted: impl Fn(&Fields) -> bool,
    ) -> bool {
        let emit = &mut |row: &Fields| if is_wanted(row) { Break(()) } else { Continue(()) };
        self.solutions(node, side, given, emit).is_break()
    }

    /// What `OPTIONAL`, `MINUS`, `FILTER` or `BIND` makes of one solution of its first part. It may leave out the rows
    /// that `given` does not admit.
    pub(super) fn outcome(
        &self,
        node: &Node,
        side: Side,
        given: &Given,
        row: &Fields,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        let is_kept = match &node.operator {
            Operator::Optional { sides, condition } => {
                let right = &sides[1];
                let mut has_match = false;
                let of_right = given.and(row).requiring_only(|_| false);
                self.solutions(right, side, &of_right, &mut |found| {
                    let joined = merged(row, found);
                    let holds = self.holds(condition.as_ref(), side, given, &joined);
                    has_match |= holds;
                    if holds { emit(&joined) } else { Continue(()) }
                })?;
                let has_hidden_matches = given
                    .values
                    .iter()
                    .any(|(name, _)| row.get(name).is_none() && right.possible.contains(name));
                if !has_match && has_hidden_matches {
                    has_match = self.has_match(right, condition.as_ref(), side, given, row);
                }
                !has_match
            }
            Operator::Minus { sides, shared } => !self.removes(&sides[1], shared, side, given, row),
            Operator::Filter { condition, .. } => self.holds(Some(condition), side, given, row),
            Operator::Extend { variable, value, .. } => {
                let mut extended = row.clone();
                if let Some(value) =
                    value.expr.value(self.now, &self.lookup(value, side, given, row))
                {
                    extended.set(variable.clone(), value);
                }
                return emit(&extended);
            }
            _ => true,
        };
        if is_kept { emit(row) } else { Continue(()) }
    }

    /// Whether the right side of an `OPTIONAL` has a solution for a row.
    pub(super) fn has_match(
        &self,
        right: &Node,
        condition: Option<&Formula>,
        side: Side,
        given: &Given,
        row: &Fields,
    ) -> bool {
        self.has_solution(right, side, &given.only_fitting(row), |found| {
            self.holds(condition, side, given, &merged(row, found))
        })
    }

    fn removes(
        &self,
        right: &Node,
        shared: &Names,
        side: Side,
        given: &Given,
        row: &Fields,
    ) -> bool {
        // With the variable required, a row in which it is optional is not compared with all that lack it.
        let mut bound = shared.iter().filter(|name| row.get(name).is_some());
        let has_common = |name: &Name| {
            let given = Given { required: [name.clone()].into(), ..given.only_fitting(row) };
            self.has_solution(right, side, &given, |_| true)
        };
        match bound.clone().find(|name| right.certain.contains(*name)) {
            Some(name) => has_common(name),
            None => bound.any(has_common),
        }
    }

    pub(super) fn holds(
        &self,
        condition: Option<&Formula>,
        side: Side,
        given: &Given,
        row: &Fields,
    ) -> bool {
        condition
            .is_none_or(|it| it.expr.test(self.now, &self.lookup(it, side, given, row)).is_ok())
    }

    fn lookup(
        &self,
        formula: &Formula,
        side: Side,
        given: &Given,
        row: &Fields,
    ) -> impl Fn(&str) -> Binding {
        move |name| match formula.exists.iter().find(|exists| *exists.variable == *name) {
            Some(exists) => {
                let inside = Given::inside(merged(&given.outer, row));
                let holds = self.has_solution(&exists.pattern, side, &inside, |_| true);
                holds.then(|| Value::from(1)).as_ref().into()
            }
            None => row.get(name).or(given.outer.get(name)).into(),
        }
    }
}

/// Whether only those solutions of an `OPTIONAL` are wanted in which its right side has matched.
pub fn needs_right_side([left, _]: &[Node; 2], given: &Given) -> bool {
    given.required.iter().any(|name| !left.possible.contains(name))
}

/// What is given for the first part of `OPTIONAL`, `MINUS`, `FILTER` or `BIND`, unless no solution can fit.
pub fn given_for_input(node: &Node, given: &Given) -> Option<Given> {
    match &node.operator {
        Operator::Optional { sides, .. } => {
            Some(given.requiring_only(|name| !sides[1].possible.contains(name)))
        }
        Operator::Extend { inner, variable, value } => {
            let mut of_input = given.requiring_only(|name| name != variable);
            let Some(wanted) = given.values.get(variable) else { return Some(of_input) };
            if let Some(source) = value.expr.field()
                && inner.possible.contains(source)
                && given.values.get(source).is_none()
            {
                of_input.values.set(source.clone(), wanted.clone());
                of_input.required.extend(given.required.contains(variable).then(|| source.clone()));
            }
            value.expr.constant().is_none_or(|constant| constant == wanted).then_some(of_input)
        }
        _ => Some(given.clone()),
    }
}

pub fn inside_projection(given: &Given, columns: &[[Name; 2]]) -> Given {
    let inside = |row: &Fields| {
        columns.iter().filter_map(|[from, to]| Some((from.clone(), row.get(to)?.clone()))).collect()
    };
    // A name that two variables give needs neither in particular.
    let is_only_source = |name: &Name| columns.iter().filter(|[_, to]| to == name).count() == 1;
    let required =
        columns.iter().filter(|[_, to]| given.required.contains(to) && is_only_source(to));
    Given {
        values: inside(&given.values),
        required: required.map(|[from, _]| from.clone()).collect(),
        outer: inside(&given.outer),
        is_loose: given.is_loose,
    }
}
