//! Names bound to RDF terms.

use std::sync::Arc;

use ecow::EcoVec;
use oxrdf::{Term, Variable};
use serde::{Deserialize, Deserializer, Serialize};
use smallvec::SmallVec;

use super::{Key, Name, Value, is_same, share};

/// The memory that a field takes beside its text.
const FIELD_BYTES: usize = 128;

/// An event's fields, in the order in which they were first set. There are few, so it is a list.
/// Copies share it until one of them changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Fields(EcoVec<(Name, Value)>);

impl Fields {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self(EcoVec::with_capacity(capacity))
    }

    #[inline]
    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(own, _)| is_same(own, name))
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.position(name).map(|at| &self.0[at].1)
    }

    #[inline(always)]
    pub fn set(&mut self, name: Name, value: Value) {
        match self.position(&name) {
            Some(at) if self.0[at].1 == value => {}
            Some(at) => self.0.make_mut()[at].1 = value,
            None => self.0.push((name, value)),
        }
    }

    pub fn remove(&mut self, name: &str) {
        if let Some(at) = self.position(name) {
            self.0.remove(at);
        }
    }

    /// Sets each field of `later`, in place of any field of the same name.
    #[inline]
    pub fn merge(&mut self, later: &Self) {
        if self.0.is_empty() {
            return self.clone_from(later);
        }
        for (name, value) in later.iter() {
            self.set(name.clone(), value.clone());
        }
    }

    /// Sets the bound fields of a key.
    #[inline(always)]
    pub fn merge_key(&mut self, names: &[Name], key: &Key) {
        for (name, value) in names.iter().zip(key.iter()) {
            if let Some(value) = value {
                self.set(name.clone(), value.clone());
            }
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// About how much memory the fields take.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.iter().map(|(_, value)| FIELD_BYTES + value.size()).sum()
    }

    /// Equal lists of fields have equal digests, and others never do.
    pub fn digest(&self) -> u128 {
        super::digest(self.iter().flat_map(|(name, value)| [name.to_string(), value.encode()]))
    }

    /// The fields in the order of their names, so that equal rows are equal lists.
    pub fn sorted(mut self) -> Self {
        self.0.make_mut().sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        self
    }

    /// The same values, each under the name `alias_name`.
    pub fn aliased(&self, alias: &str) -> Self {
        self.iter().map(|(name, value)| ([alias, name].join("_").into(), value.clone())).collect()
    }

    /// The values of the named fields.
    #[inline(always)]
    pub fn key(&self, names: &[Name]) -> Key {
        match names {
            [] => Key::Empty,
            [name] => Key::One(self.get(name).cloned()),
            _ => Key::Many(self.values(names)),
        }
    }

    fn values(&self, names: &[Name]) -> Arc<Vec<Option<Value>>> {
        Arc::new(names.iter().map(|name| self.get(name).cloned()).collect())
    }

    #[inline]
    pub fn has_key(&self, names: &[Name], key: &Key) -> bool {
        names.iter().zip(key.iter()).all(|(name, value)| self.get(name) == value.as_ref())
    }

    /// The bound variables of a query's solution.
    pub fn of_row<'r>(row: impl IntoIterator<Item = (&'r Variable, &'r Term)>) -> Self {
        row.into_iter()
            .map(|(name, term)| (name.as_str().into(), Value::new(term.clone())))
            .collect()
    }

    /// The bound fields of a key.
    #[inline]
    pub fn of_key(names: &[Name], key: &Key) -> Self {
        let mut fields = Self::with_capacity(names.len());
        fields.merge_key(names, key);
        fields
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
        // A list that grows as they come would keep room to spare.
        let fields = SmallVec::<[_; 8]>::from_iter(fields);
        let mut exact = EcoVec::with_capacity(fields.len());
        exact.extend(fields);
        Self(exact)
    }
}

/// What is pre-bound in a rule's query or update.
#[derive(Clone, Default)]
pub struct Scope {
    pub fields: Fields,
    /// The fields that the rule can have. One that the event lacks matches nothing.
    pub declared: Arc<[Name]>,
}
