//! The store's answer to a query, with every term as the store gave it.
//!
//! The usual parser would lower-case language tags and refuse what stores hold in practice, such as
//! an IRI with a space.

use std::collections::HashMap;
use std::fmt;

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::term::json::{Binding, BindingValue};
use triplewire_sparql::term::{lexical, nested};

use super::error::UpstreamError;

pub type Solution = HashMap<String, Binding>;

pub fn boolean(body: &[u8]) -> Result<bool, UpstreamError> {
    #[derive(Deserialize)]
    struct Ask {
        boolean: bool,
    }
    serde_json::from_slice(body).map(|Ask { boolean }| boolean).map_err(unreadable)
}

/// Hands over each solution as soon as it is read, so that the answer need not fit in memory.
pub fn each_solution<'de>(
    input: impl serde_json::de::Read<'de>,
    mut take: impl FnMut(Solution) -> Result<(), UpstreamError>,
) -> Result<(), UpstreamError> {
    let mut failure = None;
    let mut take = |solution| take(solution).map_err(|error| failure = Some(error)).is_ok();
    let solutions = Solutions { path: &["results", "bindings"], take: &mut take };
    let read = solutions.deserialize(&mut serde_json::Deserializer::new(input));
    failure.map_or(read.map_err(unreadable), Err)
}

fn unreadable(error: serde_json::Error) -> UpstreamError {
    match error.is_io() || error.is_eof() {
        true => UpstreamError::Interrupted(format!("its answer was cut off: {error}")),
        false => UpstreamError::Unusable(format!("gave no SPARQL results: {error}")),
    }
}

pub fn term(binding: Binding) -> Result<Term, UpstreamError> {
    let Binding { r#type, value, language, direction, datatype } = binding;
    let value = match value {
        BindingValue::Text(text) => text,
        BindingValue::Triple { subject, predicate, object } => {
            let cause = "the store holds a quoted triple whose subject is another, which RDF 1.2 does not have";
            return nested::triple_term(term(*subject)?, term(*predicate)?, term(*object)?)
                .ok_or_else(|| UpstreamError::Inexact(cause.into()));
        }
    };
    Ok(match (&*r#type, language, datatype) {
        ("uri", ..) => NamedNode::new_unchecked(value).into(),
        ("bnode", ..) => BlankNode::new_unchecked(value).into(),
        (_, Some(tag), _) => match direction {
            Some(direction) => lexical::with_full_tag(value, &format!("{tag}--{direction}")).into(),
            None => lexical::with_full_tag(value, &tag).into(),
        },
        (_, _, Some(datatype)) if datatype == xsd::STRING.as_str() => {
            Literal::new_typed_literal(value, TYPED_STRING).into()
        }
        (_, _, Some(datatype)) => {
            Literal::new_typed_literal(value, NamedNode::new_unchecked(datatype)).into()
        }
        _ => Literal::from(value).into(),
    })
}

/// Reads the array of solutions that some names of members lead to.
struct Solutions<'a> {
    path: &'static [&'static str],
    /// Tells whether to go on.
    take: &'a mut dyn FnMut(Solution) -> bool,
}

impl<'de> DeserializeSeed<'de> for Solutions<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.path {
            [] => deserializer.deserialize_seq(self),
            _ => deserializer.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Solutions<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("solutions")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut is_found = false;
        while let Some(name) = members.next_key::<String>()? {
            if name == self.path[0] {
                members
                    .next_value_seed(Solutions { path: &self.path[1..], take: &mut *self.take })?;
                is_found = true;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        if is_found { Ok(()) } else { Err(de::Error::missing_field(self.path[0])) }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut solutions: A) -> Result<(), A::Error> {
        while let Some(solution) = solutions.next_element()? {
            if !(self.take)(solution) {
                return Err(de::Error::custom("the reader has stopped"));
            }
        }
        Ok(())
    }
}
