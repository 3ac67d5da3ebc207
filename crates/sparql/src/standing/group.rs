//! Operators that split the solutions of a node into groups, and give some rows for each.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::aggregate::Aggregate;
use super::difference::Bag;
use super::given::{Given, only};
use super::node::{Names, Node};
use super::slice::Slice;
use super::summary::{Amounts, SummaryChanges, SummaryState, key_of_values, last_values};
use super::{Emit, Evaluation, Side};
use crate::term::{Fields, Key, Name};

/// How the keys of a summary start: those that count the members of a group, and those of its output.
const MEMBERS: [u8; 2] = [1, 0];
const OUTPUT: [u8; 2] = [2, 0];

#[derive(Debug)]
pub struct Group {
    pub inner: Node,
    pub keys: Vec<Name>,
    pub output: Output,
    /// The groups that are there even without a member, as the one of an aggregate without `GROUP BY` is.
    pub domain: Option<Node>,
    /// The id of its summary, if it has any use for one.
    pub summary: Option<u128>,
}

#[derive(Debug)]
pub enum Output {
    /// One row with the key. Without aggregates, that is `DISTINCT`.
    Aggregates(Vec<Aggregate>),
    Slice(Slice),
}

/// What the change does to the members.
#[derive(Default)]
pub struct GroupChange {
    members: Bag,
    pub summary: Rc<SummaryChanges>,
}

impl Group {
    /// The variables of the members that the rows have too.
    pub fn kept(&self) -> Names {
        match &self.output {
            Output::Aggregates(_) => self.keys.iter().cloned().collect(),
            Output::Slice(slice) => slice.columns.iter().cloned().collect(),
        }
    }

    pub fn aggregates(&self) -> &[Aggregate] {
        if let Output::Aggregates(aggregates) = &self.output { aggregates } else { &[] }
    }

    pub fn is_distinct(&self) -> bool {
        self.domain.is_none() && matches!(&self.output, Output::Aggregates(all) if all.is_empty())
    }

    /// Only a key can be looked up. Any other value would leave out some members of a group.
    pub fn given_for_members(&self, given: &Given) -> Given {
        let values = only(&given.values, |name| self.keys.contains(name));
        let required = given.requiring_only(|name| self.keys.contains(name)).required;
        Given { required, ..Given::fitting(values) }
    }

    /// Counts a member in, or with a negative count out.
    pub fn add(&self, amounts: &mut Amounts<'_>, member: &Fields, count: i64) {
        let key = key_of_values(self.keys.iter().map(|name| member.get(name)));
        amounts.add([&MEMBERS, &key[..]].concat(), count);
        let prefix = [&OUTPUT, &key[..]].concat();
        match &self.output {
            Output::Slice(slice) => slice.add(amounts, &prefix, member, count),
            Output::Aggregates(aggregates) => {
                aggregates.iter().for_each(|it| it.add(amounts, &prefix, member, count))
            }
        }
    }

    fn rows(&self, amounts: &Amounts<'_>, key: &Key, emit: Emit<'_>) -> ControlFlow<()> {
        let prefix = [&OUTPUT, &encoded(key)[..]].concat();
        if let Output::Slice(slice) = &self.output {
            return slice.rows(amounts, &prefix, emit);
        }
        let mut row = Fields::of_key(&self.keys, key);
        for aggregate in self.aggregates() {
            if let Some(value) = aggregate.value(amounts, &prefix) {
                row.set(aggregate.variable.clone(), value);
            }
        }
        emit(&row)
    }
}

fn encoded(key: &Key) -> Vec<u8> {
    key_of_values(key.iter().map(Option::as_ref))
}

fn has_members(amounts: &Amounts<'_>, key: &Key) -> bool {
    !amounts.get(&[&MEMBERS, &encoded(key)[..]].concat()).is_zero()
}

impl<'a> Evaluation<'a> {
    pub(super) fn group_solutions(
        &self,
        group: &Group,
        side: Side,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        let given = group.given_for_members(given);
        let is_settled = |name: &&Name| {
            given.values.get(name).is_some()
                && (group.inner.certain.contains(*name) || given.required.contains(name))
        };
        let first_keys = Vec::from_iter(group.keys.iter().take_while(is_settled));
        let is_one_group = first_keys.len() == group.keys.len();
        let stored = self.stored_summary(group, side);
        if stored.is_none() && group.is_distinct() {
            let emit = &mut |key: &Key| emit(&Fields::of_key(&group.keys, key));
            return self.keys_of_members(group, side, &given, is_one_group, emit);
        }
        // The summary is sorted by the keys in their order, so a later one alone does not lead into it.
        let asks_members =
            stored.is_some() && first_keys.is_empty() && given.values.iter().count() > 0;
        let amounts = stored.unwrap_or_else(|| self.computed_summary(group, side, &given));
        if asks_members {
            self.keys_of_members(group, side, &given, false, &mut |key| {
                group.rows(&amounts, key, emit)
            })?;
        } else {
            let start = key_of_values(first_keys.iter().map(|name| given.values.get(name)));
            for (entry, _) in amounts.entries(&[&MEMBERS, &start[..]].concat(), false) {
                let key = Key::from_iter(last_values(&entry, group.keys.len()));
                if given.admits(&Fields::of_key(&group.keys, &key)) {
                    group.rows(&amounts, &key, emit)?;
                }
            }
        }
        let Some(domain) = &group.domain else { return Continue(()) };
        self.solutions(domain, side, &given, &mut |row| match row.key(&group.keys) {
            key if has_members(&amounts, &key) => Continue(()),
            key => group.rows(&amounts, &key, emit),
        })
    }

    /// The rows of a slice that has no limit, so that any of its variables can be looked up.
    pub(super) fn sorted_members(
        &self,
        all: &Group,
        given: &Given,
        emit: Emit<'_>,
    ) -> ControlFlow<()> {
        all.rows(&self.computed_summary(all, Side::After, given), &Key::Empty, emit)
    }

    pub(super) fn group_difference(&self, group: &Group) -> Bag {
        let change = self.group_change(group);
        let mut changed = IndexMap::<Key, Vec<_>>::new();
        for (member, count) in &change.members {
            changed.entry(member.key(&group.keys)).or_default().push((member, *count));
        }
        for row in group.domain.iter().flat_map(|domain| self.difference_of(domain).into_keys()) {
            changed.entry(row.key(&group.keys)).or_default();
        }
        let stored = Side::BOTH.map(|side| self.stored_summary(group, side));
        let mut bag = Bag::new();
        for (key, members) in changed {
            let given = Given::requiring(Fields::of_key(&group.keys, &key));
            let has_key = |row: &Fields| row.has_key(&group.keys, &key);
            let amounts = match stored.clone() {
                [Some(before), Some(after)] => [before, after],
                _ if group.is_distinct() => {
                    // The state that has more members has some.
                    let growth: i64 = members.iter().map(|(_, count)| count).sum();
                    let smaller = if growth > 0 { Side::Before } else { Side::After };
                    if growth != 0 && !self.has_solution(&group.inner, smaller, &given, has_key) {
                        self.add(&mut bag, &given.values, growth.signum());
                    }
                    continue;
                }
                _ => {
                    let before = self.computed_summary(group, Side::Before, &given);
                    let mut after = before.clone();
                    members
                        .iter()
                        .for_each(|(member, count)| group.add(&mut after, member, *count));
                    [before, after]
                }
            };
            for (side, amounts) in Side::BOTH.into_iter().zip(amounts) {
                let is_in = |domain: &Node| self.has_solution(domain, side, &given, has_key);
                if has_members(&amounts, &key) || group.domain.as_ref().is_some_and(is_in) {
                    _ = group.rows(&amounts, &key, &mut |row| {
                        self.add(&mut bag, row, side.sign());
                        Continue(())
                    });
                }
            }
        }
        bag
    }

    pub(super) fn group_change(&self, group: &Group) -> Rc<GroupChange> {
        if let Some(known) = self.group_changes.borrow().get(&std::ptr::from_ref(group)) {
            return known.clone();
        }
        let mut change =
            GroupChange { members: self.difference_of(&group.inner), ..Default::default() };
        if let Some(id) = group.summary.filter(|id| self.summaries.state(*id).is_some()) {
            let mut amounts = Amounts::of(self.summaries, id);
            change
                .members
                .iter()
                .for_each(|(member, count)| group.add(&mut amounts, member, *count));
            change.summary = amounts.into_changes().into();
        }
        let change = Rc::new(change);
        self.group_changes.borrow_mut().insert(group, change.clone());
        change
    }

    fn stored_summary(&self, group: &Group, side: Side) -> Option<Amounts<'a>> {
        let id =
            group.summary.filter(|id| self.summaries.state(*id) == Some(SummaryState::Ready))?;
        let amounts = Amounts::of(self.summaries, id);
        Some(match side {
            Side::Before => amounts,
            Side::After => amounts.under(self.group_change(group).summary.clone()),
        })
    }

    /// The summary of the given groups, from their members.
    fn computed_summary(&self, group: &Group, side: Side, given: &Given) -> Amounts<'a> {
        let is_whole = given.values.iter().count() == 0 && given.required.is_empty();
        let place = (std::ptr::from_ref(group), side);
        if let Some(known) = self.computed_summaries.borrow().get(&place).filter(|_| is_whole) {
            return Amounts::default().under(known.clone());
        }
        let mut amounts = Amounts::default();
        self.each_solution(&group.inner, side, given, |member| group.add(&mut amounts, member, 1));
        if is_whole {
            self.computed_summaries.borrow_mut().insert(place, amounts.changes.clone());
        }
        amounts
    }

    fn keys_of_members(
        &self,
        group: &Group,
        side: Side,
        given: &Given,
        is_one_group: bool,
        emit: &mut dyn FnMut(&Key) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut seen = IndexSet::new();
        let mut flow = Continue(());
        _ = self.solutions(&group.inner, side, given, &mut |member| {
            let key = member.key(&group.keys);
            if seen.insert(key.clone()) {
                flow = emit(&key);
            }
            if is_one_group { Break(()) } else { flow }
        });
        flow
    }
}
