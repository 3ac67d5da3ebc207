//! A shorter stored form of values, in which an integer is a number and no text.

use std::borrow::Borrow;
use std::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Number, Value, share};

pub struct CompactValue<V = Value>(pub V);

impl<V: Borrow<Value>> Serialize for CompactValue<V> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.borrow().integer() {
            Some(integer) => serializer.serialize_i64(integer),
            None => self.0.borrow().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for CompactValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor).map(Self)
    }
}

pub(super) struct ValueVisitor;

impl Visitor<'_> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a stored RDF term")
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(Number::Integer(integer).into())
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(integer.into())
    }

    fn visit_str<E: de::Error>(self, encoded: &str) -> Result<Value, E> {
        Value::decode(encoded).map(share::value).ok_or_else(|| E::custom("not a stored RDF term"))
    }
}
