//! What a store keeps for a group: a sorted map from keys to amounts.
//!
//! Each member of a group adds to some amounts, and takes that back when it leaves. The order of additions does not
//! matter, so a summary can be built from an old state of the store while the later changes go into it.

use std::collections::BTreeMap;
use std::iter;
use std::rc::Rc;

use dashu_ratio::RBig;

use crate::term::Value;

/// Goes into the id of each summary. Change it with the meaning of any key, and all summaries are built anew.
pub const LAYOUT: &str = "1";

/// An exact fraction. A key whose amount is 0 is not there.
pub type Amount = RBig;
/// What is to be added to the amounts of one summary.
pub type SummaryChanges = BTreeMap<Vec<u8>, Amount>;
pub type Entries<'s> = Box<dyn Iterator<Item = (Vec<u8>, Amount)> + 's>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SummaryState {
    /// It takes the changes, but cannot be read yet.
    Building,
    Ready,
}

/// The summaries of a store. A read that fails [stops](crate::guard::stop) the evaluation.
pub trait Summaries {
    fn state(&self, id: u128) -> Option<SummaryState>;

    /// The entries whose keys start with `prefix`, in the order of the keys.
    fn entries(&self, id: u128, prefix: &[u8], is_descending: bool) -> Entries<'_>;
}

/// With these, each group is computed from its quads.
pub struct NoSummaries;

impl Summaries for NoSummaries {
    fn state(&self, _: u128) -> Option<SummaryState> {
        None
    }

    fn entries(&self, _: u128, _: &[u8], _: bool) -> Entries<'_> {
        Box::new(iter::empty())
    }
}

/// Those of some stored entries and some changes whose keys start with `prefix`, added up.
pub fn with_changes<'s>(
    stored: Entries<'s>,
    changes: &'s SummaryChanges,
    prefix: &[u8],
    is_descending: bool,
) -> Entries<'s> {
    let changed = match after_prefix(prefix) {
        Some(end) => changes.range(prefix.to_vec()..end),
        None => changes.range(prefix.to_vec()..),
    };
    let changed = changed.map(|(key, amount)| (key.clone(), amount.clone()));
    let changed: Entries<'_> =
        if is_descending { Box::new(changed.rev()) } else { Box::new(changed) };
    let mut lists = [stored, changed].map(Iterator::peekable);
    let sums = iter::from_fn(move || {
        let heads = lists.iter_mut().filter_map(|list| Some(&list.peek()?.0));
        let key = if is_descending { heads.max() } else { heads.min() }?.clone();
        let amounts = lists.iter_mut().filter_map(|list| list.next_if(|(own, _)| *own == key));
        let sum = amounts.fold(Amount::ZERO, |sum, (_, amount)| sum + amount);
        Some((key, sum))
    });
    Box::new(sums.filter(|(_, amount)| !amount.is_zero()))
}

/// The least key after all that start with a prefix.
pub fn after_prefix(prefix: &[u8]) -> Option<Vec<u8>> {
    let last = prefix.iter().rposition(|byte| *byte < u8::MAX)?;
    Some([&prefix[..last], &[prefix[last] + 1]].concat())
}

/// One summary, or none, under some changes.
#[derive(Clone, Default)]
pub struct Amounts<'s> {
    stored: Option<(&'s dyn Summaries, u128)>,
    pub changes: Rc<SummaryChanges>,
}

impl<'s> Amounts<'s> {
    pub fn of(stored: &'s dyn Summaries, id: u128) -> Self {
        Self { stored: Some((stored, id)), changes: Rc::default() }
    }

    pub fn under(self, changes: Rc<SummaryChanges>) -> Self {
        Self { changes, ..self }
    }

    pub fn entries(&self, prefix: &[u8], is_descending: bool) -> Entries<'_> {
        let stored = match self.stored {
            Some((stored, id)) => stored.entries(id, prefix, is_descending),
            None => Box::new(iter::empty()),
        };
        with_changes(stored, &self.changes, prefix, is_descending)
    }

    /// No key is the start of another.
    pub fn get(&self, key: &[u8]) -> Amount {
        self.entries(key, false).next().map_or(Amount::ZERO, |(_, amount)| amount)
    }

    pub fn add(&mut self, key: Vec<u8>, amount: impl Into<Amount>) {
        *Rc::make_mut(&mut self.changes).entry(key).or_default() += amount.into();
    }

    pub fn into_changes(self) -> SummaryChanges {
        let mut changes = Rc::unwrap_or_clone(self.changes);
        changes.retain(|_, amount| !amount.is_zero());
        changes
    }
}

/// A text as a part of a key. Keys sort as their texts do, and no part is the start of another.
pub fn key_part(text: &str) -> impl Iterator<Item = u8> {
    // UTF-8 has no byte above 0xF4.
    text.bytes().map(|byte| byte + 1).chain([0])
}

pub fn key_of_values<'v>(values: impl IntoIterator<Item = Option<&'v Value>>) -> Vec<u8> {
    let mut key = Vec::new();
    for value in values {
        key.extend(key_part(&value.map(Value::encode).unwrap_or_default()));
    }
    key
}

/// The values of the last parts of a key. What is before them must end with a 0 too.
pub fn last_values(key: &[u8], count: usize) -> Vec<Option<Value>> {
    let decode = |part: &[u8]| {
        Value::decode(&String::from_utf8(part.iter().map(|byte| byte - 1).collect()).ok()?)
    };
    let mut values = Vec::from_iter(key.rsplit(|byte| *byte == 0).skip(1).take(count).map(decode));
    values.reverse();
    values
}
