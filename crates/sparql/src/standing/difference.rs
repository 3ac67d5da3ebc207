//! How the solutions of a node differ between the two states, from the differences of its parts.

use std::ops::ControlFlow::Continue;

use indexmap::{IndexMap, IndexSet};

use super::given::{Given, merged, only};
use super::node::{Formula, Names, Node, Operator, project};
use super::{Evaluation, Side};
use crate::term::Fields;

/// Rows with their fields sorted, and how many more of each there are after the change.
pub type Bag = IndexMap<Fields, i64>;

impl Evaluation<'_> {
    pub(super) fn difference_of(&self, node: &Node) -> Bag {
        let mut bag = Bag::new();
        match &node.operator {
            Operator::Atom(atom) => bag = self.atom_difference(atom),
            Operator::Path(path) => bag = self.path_difference(path),
            Operator::NamedGraphs(graph) => bag = self.named_graphs_difference(graph),
            Operator::Group(group) => bag = self.group_difference(group),
            Operator::Values(_) => {}
            Operator::Join(parts) => self.add_join_difference(&mut bag, parts),
            Operator::Union(branches) => {
                for (row, count) in branches.iter().flat_map(|branch| self.difference_of(branch)) {
                    self.add(&mut bag, &row, count);
                }
            }
            Operator::Project { inner, columns } => {
                for (row, count) in self.difference_of(inner) {
                    project(&row, columns).inspect(|row| self.add(&mut bag, row, count));
                }
            }
            _ => self.add_outcomes_difference(&mut bag, node),
        }
        bag.retain(|_, count| *count != 0);
        bag
    }

    pub(super) fn add(&self, bag: &mut Bag, row: &Fields, count: i64) {
        *bag.entry(row.clone().sorted()).or_default() += count;
        self.check_size(bag.len());
    }

    /// The parts change one after another. So each meets the earlier ones as they are, and the later ones as they were.
    fn add_join_difference(&self, bag: &mut Bag, parts: &[Node]) {
        for (at, part) in parts.iter().enumerate() {
            let changed = self.difference_of(part);
            if changed.is_empty() {
                continue;
            }
            let earlier = parts[..at].iter().map(|part| (part, Side::After));
            let later = parts[at + 1..].iter().map(|part| (part, Side::Before));
            let others = Vec::from_iter(earlier.chain(later));
            for (row, count) in changed {
                _ = self.join(&others, &Given::fitting(row.clone()), &row, &mut |joined| {
                    self.add(bag, joined, count);
                    Continue(())
                });
            }
        }
    }

    /// For `OPTIONAL`, `MINUS`, `FILTER` and `BIND`: first the rows that were there get their new outcomes, and then
    /// the rows change.
    fn add_outcomes_difference(&self, bag: &mut Bag, node: &Node) {
        let input = node.parts()[0];
        let add_outcome = |bag: &mut Bag, side, row: &Fields, count| {
            _ = self.outcome(node, side, &Given::default(), row, &mut |outcome| {
                self.add(bag, outcome, count);
                Continue(())
            });
        };
        let mut causes = self.causes_in_exists(node);
        match &node.operator {
            Operator::Optional { sides, condition } if node.exists().is_empty() => {
                self.add_matches_difference(bag, sides, condition.as_ref())
            }
            Operator::Optional { sides, .. } => {
                causes.extend(self.difference_of(&sides[1]).into_keys())
            }
            Operator::Minus { sides, shared } => causes.extend(self.causes_in_minus(sides, shared)),
            _ => {}
        }
        let affected = causes.into_iter().flat_map(|cause| self.rows_before(input, cause));
        for (row, count) in Bag::from_iter(affected) {
            for side in Side::BOTH {
                add_outcome(bag, side, &row, count * side.sign());
            }
        }
        for (row, count) in self.difference_of(input) {
            add_outcome(bag, Side::After, &row, count);
        }
    }

    /// What the changes on the right of an `OPTIONAL` do to the rows that were on its left. It does not read the other
    /// matches of those rows.
    fn add_matches_difference(
        &self,
        bag: &mut Bag,
        [left, right]: &[Node; 2],
        condition: Option<&Formula>,
    ) {
        let nothing = Given::default();
        let mut affected = Bag::new();
        for (found, difference) in self.difference_of(right) {
            for (row, count) in self.rows_before(left, found.clone()) {
                let joined = merged(&row, &found);
                if self.holds(condition, Side::After, &nothing, &joined) {
                    self.add(bag, &joined, count * difference);
                    affected.insert(row, count);
                }
            }
        }
        for (row, count) in affected {
            for side in Side::BOTH {
                if !self.has_match(right, condition, side, &nothing, &row) {
                    self.add(bag, &row, count * side.sign());
                }
            }
        }
    }

    /// The values that the right of a `MINUS` may have begun or ceased to remove.
    fn causes_in_minus(&self, [left, right]: &[Node; 2], shared: &Names) -> IndexSet<Fields> {
        let common = |row: &Fields| only(row, |name| left.possible.contains(name)).sorted();
        let mut causes = IndexSet::from_iter(self.difference_of(right).keys().map(common));
        causes.retain(|cause| {
            let given = Given::requiring(cause.clone());
            let is_there =
                |side| self.has_solution(right, side, &given, |row| common(row) == *cause);
            cause.iter().any(|(name, _)| shared.contains(name))
                && is_there(Side::Before) != is_there(Side::After)
        });
        causes
    }

    /// The solutions before the change that can be joined with a row.
    fn rows_before(&self, node: &Node, row: Fields) -> Bag {
        let mut bag = Bag::new();
        self.each_solution(node, Side::Before, &Given::fitting(row), |row| {
            self.add(&mut bag, row, 1)
        });
        bag
    }
}
