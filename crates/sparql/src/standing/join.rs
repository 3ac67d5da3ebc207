//! Joins by nested lookups. For each row, the part with the fewest matches goes next.

use std::ops::ControlFlow::{self, Continue};

use super::given::{Given, merged};
use super::group::Output;
use super::node::{Node, Operator};
use super::solutions::{given_for_input, inside_projection, needs_right_side};
use super::{Emit, Evaluation, Side};
use crate::term::Fields;

/// How many matches of each part are counted, in turn, until one has fewer.
const SAMPLES: [usize; 3] = [2, 30, 900];

impl Evaluation<'_> {
    /// Joins a row, whose values are among the given ones, with each part in its own state.
    pub(super) fn join(
        &self,
        parts: &[(&Node, Side)],
        given: &Given,
        row: &Fields,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        if parts.is_empty() {
            let has_required = given.required.iter().all(|name| row.get(name).is_some());
            return if has_required { emit(row) } else { Continue(()) };
        }
        let mut rest = parts.to_vec();
        let (next, side) = rest.remove(self.smallest(parts, given));
        let of_next = given.requiring_only(|name| {
            row.get(name).is_none() && !rest.iter().any(|(part, _)| part.possible.contains(name))
        });
        self.solutions(next, side, &of_next, &mut |found| {
            self.join(&rest, &given.and(found), &merged(row, found), emit)
        })
    }

    fn smallest(&self, parts: &[(&Node, Side)], given: &Given) -> usize {
        let mut ranked = Vec::from_iter(
            parts.iter().enumerate().filter_map(|(at, (part, _))| Some((rank(part, given)?, at))),
        );
        ranked.sort_unstable();
        for most in SAMPLES.into_iter().filter(|_| ranked.len() > 1) {
            // A part that no given value leads to is seldom the smallest.
            let is_likely = |[is_unlinked, ..]: &[bool; 3]| most > SAMPLES[0] || !is_unlinked;
            for &(_, at) in ranked.iter().filter(|(rank, _)| is_likely(rank)) {
                if self.estimate(parts[at].0, parts[at].1, given, most) < most {
                    return at;
                }
            }
        }
        ranked.first().map_or(0, |(_, at)| *at)
    }

    /// About how many rows must be read for the solutions of a node, up to `most`.
    fn estimate(&self, node: &Node, side: Side, given: &Given, most: usize) -> usize {
        let of = |part: &Node| self.estimate(part, side, given, most);
        match &node.operator {
            Operator::Atom(atom) => self.atom_estimate(atom, side, given, most),
            Operator::Path(path) => self.path_estimate(path, side, given, most),
            Operator::NamedGraphs(graph) => graph.value(&given.values).map_or(most, |_| 1),
            Operator::Values(table) => {
                table.matching(&given.requiring_only(|_| false)).take(most).count()
            }
            Operator::Join(parts) => {
                // The part that a given value leads to says nothing of the size of the others.
                let best = parts.iter().filter_map(|part| Some((rank(part, given)?, part)));
                best.min_by_key(|(rank, _)| *rank).map_or(1, |(_, part)| of(part))
            }
            Operator::Union(branches) => branches.iter().map(of).sum(),
            Operator::Optional { sides, .. }
                if needs_right_side(
                    sides,
                    &given.requiring_only(|it| node.possible.contains(it)),
                ) =>
            {
                of(&sides[1])
            }
            Operator::Project { inner, columns } => {
                self.estimate(inner, side, &inside_projection(given, columns), most)
            }
            Operator::Group(group) => match &group.output {
                Output::Slice(slice) => slice.length.unwrap_or(most).min(most),
                _ if group.keys.iter().all(|key| given.values.get(key).is_some()) => 1,
                _ => self.estimate(&group.inner, side, &group.given_for_members(given), most),
            },
            _ => given_for_input(node, given)
                .map_or(0, |given| self.estimate(node.parts()[0], side, &given, most)),
        }
    }
}

/// Whether no given value leads to a part, whether its subject is open, and whether its object is. It gives nothing for
/// a part that cannot go next.
fn rank(node: &Node, given: &Given) -> Option<[bool; 3]> {
    let is_unlinked = !given.values.iter().any(|(name, _)| {
        node.certain.contains(name)
            || (given.required.contains(name) && node.possible.contains(name))
    });
    let [subject, object] = match &node.operator {
        Operator::Atom(atom) => [&atom.triple[0], &atom.triple[2]],
        Operator::Path(path) if path.awaits_anchor(&given.values) => return None,
        Operator::Path(path) => path.ends.each_ref(),
        Operator::Values(_) => return Some([is_unlinked, false, true]),
        _ => return Some([is_unlinked, true, true]),
    }
    .map(|end| end.value(&given.values).is_none());
    Some([is_unlinked, subject, object])
}
