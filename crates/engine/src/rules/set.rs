//! The logic of a stage: And, Or, Xor and Not over counted operands.

use std::collections::BTreeSet;

use super::Operand;

#[derive(Debug, PartialEq)]
pub enum Set {
    /// An index into the stage's operands.
    Operand(usize),
    Of(Operator, Vec<Set>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    And,
    Or,
    Xor,
    Not,
}

impl Operator {
    /// The local name of the value of `ev:operator`.
    pub fn name(self) -> &'static str {
        match self {
            Self::And => "And",
            Self::Or => "Or",
            Self::Xor => "Xor",
            Self::Not => "Not",
        }
    }
}

/// How many assignments the search for satisfying counts tries before it gives up.
const SEARCH_STEPS: u32 = 20_000;

impl Operand {
    fn holds(&self, count: u64) -> bool {
        count >= self.min && self.max.is_none_or(|max| count <= max)
    }

    /// The truth that no further event can change, if there is one.
    fn settled(&self, count: u64) -> Option<bool> {
        match self.max {
            Some(max) => (count > max).then_some(false),
            None => (count >= self.min).then_some(true),
        }
    }
}

/// Counts that are left out are zero.
fn count(counts: &[u64], leaf: usize) -> u64 {
    counts.get(leaf).copied().unwrap_or(0)
}

impl Set {
    pub fn holds(&self, operands: &[Operand], counts: &[u64]) -> bool {
        self.truth(&|leaf| Some(operands[leaf].holds(count(counts, leaf)))) == Some(true)
    }

    pub fn is_settled_false(&self, operands: &[Operand], counts: &[u64]) -> bool {
        self.truth(&|leaf| operands[leaf].settled(count(counts, leaf))) == Some(false)
    }

    /// Three-valued logic, in which `None` is unknown.
    fn truth(&self, leaf: &impl Fn(usize) -> Option<bool>) -> Option<bool> {
        let (operator, members) = match self {
            Self::Operand(index) => return leaf(*index),
            Self::Of(operator, members) => (operator, members),
        };
        let mut least = 0;
        let mut most = 0;
        for truth in members.iter().map(|member| member.truth(leaf)) {
            least += usize::from(truth == Some(true));
            most += usize::from(truth != Some(false));
        }
        // Each operator asks that the number of true members lies in a range.
        let (from, to) = match operator {
            Operator::And => (members.len(), members.len()),
            Operator::Or => (1, members.len()),
            Operator::Xor => (1, 1),
            Operator::Not => (0, 0),
        };
        if most < from || least > to {
            Some(false)
        } else {
            (from <= least && most <= to).then_some(true)
        }
    }

    /// Whether no counts make the set true. Operands that take the same events share a count.
    pub(super) fn is_unsatisfiable(&self, operands: &[Operand]) -> bool {
        self.is_never(true, operands)
    }

    pub(super) fn is_always_true(&self, operands: &[Operand]) -> bool {
        self.is_never(false, operands)
    }

    fn is_never(&self, wanted: bool, operands: &[Operand]) -> bool {
        let alike = |one: &Operand, other: &Operand| {
            one.event == other.event
                && one.filter == other.filter
                && one.counted_with == other.counted_with
        };
        let first_alike =
            |operand| operands.iter().take_while(|other| !alike(operand, other)).count();
        let groups: Vec<usize> = operands.iter().map(first_alike).collect();
        let mut steps = SEARCH_STEPS;
        !self.search(wanted, operands, &groups, &mut vec![None; operands.len()], &mut steps)
    }

    /// Whether some counts give the set the `wanted` truth. It says yes if it runs out of `steps`.
    fn search(
        &self,
        wanted: bool,
        operands: &[Operand],
        groups: &[usize],
        counts: &mut [Option<u64>],
        steps: &mut u32,
    ) -> bool {
        if let Some(truth) = self.truth(&|leaf| Some(operands[leaf].holds(counts[groups[leaf]]?))) {
            return truth == wanted;
        }
        let open = groups.iter().copied().find(|group| counts[*group].is_none());
        let (Some(group), Some(left)) = (open, steps.checked_sub(1)) else { return true };
        *steps = left;
        // An operand's truth changes only at its minimum and just above its maximum.
        let members = operands.iter().zip(groups).filter(|(_, its_group)| **its_group == group);
        let edges =
            members.flat_map(|(operand, _)| [operand.min, operand.max.map_or(0, |max| max + 1)]);
        let found = edges.chain([0]).collect::<BTreeSet<_>>().into_iter().any(|count| {
            counts[group] = Some(count);
            self.search(wanted, operands, groups, counts, steps)
        });
        counts[group] = None;
        found
    }
}
