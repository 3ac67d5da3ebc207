//! Finds the rows for which an `EXISTS` may have changed its answer.
//!
//! Its pattern may read the variables of the row that it is tested for, so it has no difference of its own. In its place
//! it has causes: values of which each affected row agrees with one. They start from the changes of its triple
//! patterns, and follow its joins until they have the variables of that row.

use std::ops::ControlFlow::Continue;

use indexmap::IndexSet;

use super::given::{Given, only};
use super::node::{Names, Node, Operator, project};
use super::{Evaluation, Side};
use crate::term::Fields;

type Causes = IndexSet<Fields>;

/// The variables of the tested row that a pattern mentions.
struct Shared {
    possible: Names,
    certain: Names,
}

impl Evaluation<'_> {
    /// The causes of the `EXISTS` in a node's own expression, for the solutions of its first part.
    pub(super) fn causes_in_exists(&self, node: &Node) -> Causes {
        let mut all = Causes::new();
        for exists in node.exists() {
            let input = node.parts()[0];
            let tested = if let Operator::Optional { .. } = node.operator { node } else { input };
            let shared = Shared {
                possible: &exists.mentioned & &tested.possible,
                certain: &exists.mentioned & &input.certain,
            };
            let causes = self.causes(&exists.pattern, &shared).into_iter();
            let causes =
                causes.map(|cause| only(&cause, |name| shared.possible.contains(name)).sorted());
            for cause in Causes::from_iter(causes) {
                let given = Given::inside(cause.clone());
                let holds = |side| self.has_solution(&exists.pattern, side, &given, |_| true);
                // Then all its rows have the answer that the cause itself has.
                let is_whole = shared.possible == shared.certain && shared.are_bound_by(&cause);
                if !is_whole || holds(Side::Before) != holds(Side::After) {
                    all.insert(cause);
                }
            }
        }
        all
    }

    fn causes(&self, node: &Node, shared: &Shared) -> Causes {
        let parts = node.parts();
        let mut all = Causes::new();
        match &node.operator {
            Operator::Union(_) => {
                all.extend(parts.iter().flat_map(|part| self.causes(part, shared)))
            }
            Operator::Join(_) => {
                for (at, part) in parts.iter().enumerate() {
                    let others = [&parts[..at], &parts[at + 1..]].concat();
                    self.follow_joins(self.causes(part, shared), &others, shared, &mut all);
                }
            }
            Operator::Project { inner, columns } => {
                let is_column = |name: &&_| columns.iter().any(|[from, _]| from == *name);
                let inside = Shared {
                    possible: shared.possible.iter().filter(is_column).cloned().collect(),
                    certain: shared.certain.iter().filter(is_column).cloned().collect(),
                };
                let causes = self.causes(inner, &inside);
                all.extend(causes.iter().filter_map(|cause| project(cause, columns)));
            }
            Operator::Optional { .. }
            | Operator::Minus { .. }
            | Operator::Filter { .. }
            | Operator::Extend { .. } => {
                all = self.causes(parts[0], shared);
                let is_tied =
                    |name: &_| parts[0].certain.contains(name) || shared.certain.contains(name);
                let inside = Shared {
                    possible: &shared.possible | &parts[0].certain,
                    certain: &shared.certain | &parts[0].certain,
                };
                let tested = node.exists().iter().map(|exists| (&exists.pattern, &inside));
                for (part, inside) in parts[1..].iter().map(|part| (*part, shared)).chain(tested) {
                    let causes =
                        self.causes(part, inside).iter().map(|it| only(it, is_tied)).collect();
                    self.follow_joins(causes, &parts[..1], shared, &mut all);
                }
            }
            _ => all.extend(self.difference_of(node).into_keys()),
        }
        all
    }

    fn follow_joins(&self, causes: Causes, parts: &[&Node], shared: &Shared, found: &mut Causes) {
        for cause in causes {
            if shared.are_bound_by(&cause) {
                found.insert(cause);
                continue;
            }
            let given = Given { is_loose: true, ..Given::fitting(cause.clone()) };
            for side in Side::BOTH {
                let parts = Vec::from_iter(parts.iter().map(|part| (*part, side)));
                _ = self.join(&parts, &given, &cause, &mut |joined| {
                    found.insert(joined.clone().sorted());
                    self.check_size(found.len());
                    Continue(())
                });
            }
        }
    }
}

impl Shared {
    fn are_bound_by(&self, row: &Fields) -> bool {
        self.possible.iter().all(|name| row.get(name).is_some())
    }
}
