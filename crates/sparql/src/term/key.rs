//! The values of some fields, by which events are told apart.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Value;
use super::value::hash_apart;

/// Every event makes one for each rule that awaits it, so the usual lengths need no list.
#[derive(Clone, Default, Eq)]
pub enum Key {
    #[default]
    Empty,
    One(Option<Value>),
    /// Two or more.
    Many(Arc<Vec<Option<Value>>>),
}

impl Deref for Key {
    type Target = [Option<Value>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Empty => &[],
            Self::One(value) => std::slice::from_ref(value),
            Self::Many(values) => values,
        }
    }
}

impl FromIterator<Option<Value>> for Key {
    fn from_iter<I: IntoIterator<Item = Option<Value>>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        match values.len() {
            ..2 => values.pop().map_or(Self::Empty, Self::One),
            _ => Self::Many(values.into()),
        }
    }
}

impl PartialEq for Key {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::One(own), Self::One(other)) => own == other,
            (Self::Many(own), Self::Many(other)) => own == other,
            _ => false,
        }
    }
}

impl Ord for Key {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.deref().cmp(other)
    }
}

impl PartialOrd for Key {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::One(Some(value)) => value.hash(state),
            Self::Many(values) => hash_apart(values, state),
            _ => {}
        }
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.deref().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
