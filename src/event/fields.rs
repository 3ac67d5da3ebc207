//! Names bound to RDF terms.

use std::sync::Arc;

use oxrdf::{Term, Variable};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Key, Name, Value, share};

/// What a field takes beside its text.
const FIELD_BYTES: usize = 128;

/// An event's fields, in the order in which they were first set. There are few, so it is a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Fields(Vec<(Name, Value)>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: Name, value: Value) {
        match self.0.iter_mut().find(|(own, _)| *own == name) {
            Some((_, own)) => *own = value,
            None => self.0.push((name, value)),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| **own != *name);
    }

    pub fn merge(&mut self, later: &Self) {
        for (name, value) in later.iter() {
            self.set(name.clone(), value.clone());
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        self.iter().map(|(_, value)| FIELD_BYTES + value.size()).sum()
    }

    /// In the order of their names, in which equal rows are equal lists.
    pub fn sorted(mut self) -> Self {
        self.0.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self
    }

    /// Each under the name `alias_name`.
    pub fn aliased(&self, alias: &str) -> Self {
        self.iter().map(|(name, value)| ([alias, name].join("_").into(), value.clone())).collect()
    }

    pub fn key(&self, names: &[Name]) -> Key {
        names.iter().map(|name| self.get(name).cloned()).collect()
    }

    /// The bound variables of a query's solution.
    pub fn of_row<'r>(row: impl IntoIterator<Item = (&'r Variable, &'r Term)>) -> Self {
        row.into_iter()
            .map(|(name, term)| (name.as_str().into(), Value::new(term.clone())))
            .collect()
    }

    /// The bound fields of a key.
    pub fn of_key(names: &[Name], key: &Key) -> Self {
        names
            .iter()
            .zip(key)
            .filter_map(|(name, value)| Some((name.clone(), value.clone()?)))
            .collect()
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Vec::<(Name, Value)>::deserialize(deserializer)?;
        Ok(fields.into_iter().map(|(name, value)| (share::name(name), value)).collect())
    }
}

/// Collects fields whose names are known to differ.
impl FromIterator<(Name, Value)> for Fields {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}

/// What is pre-bound in a rule's query or update.
#[derive(Clone, Default)]
pub struct Scope {
    pub fields: Fields,
    /// The fields that the rule can have. One that the event lacks matches nothing.
    pub declared: Arc<[Name]>,
}
