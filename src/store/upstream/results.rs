//! The store's answer to a query, with every term as the store gave it.
//!
//! The usual parser would lower-case language tags and refuse what stores hold in practice, such as
//! an IRI with a space.

use std::collections::HashMap;

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use triplewire_sparql::TYPED_STRING;

use super::error::UpstreamError;

#[derive(Deserialize)]
struct Ask {
    boolean: bool,
}

#[derive(Deserialize)]
struct Select {
    results: Solutions,
}

#[derive(Deserialize)]
struct Solutions {
    bindings: Vec<HashMap<String, Cell>>,
}

#[derive(Deserialize)]
pub struct Cell {
    r#type: String,
    /// The value is an object for a quoted triple, and otherwise a string.
    value: serde_json::Value,
    #[serde(rename = "xml:lang")]
    language: Option<String>,
    datatype: Option<String>,
}

pub fn boolean(body: &[u8]) -> Result<bool, UpstreamError> {
    read(body).map(|Ask { boolean }| boolean)
}

pub fn solutions(body: &[u8]) -> Result<Vec<HashMap<String, Cell>>, UpstreamError> {
    let Select { results } = read(body)?;
    if results.bindings.iter().flat_map(HashMap::values).any(|cell| !cell.value.is_string()) {
        let cause = "the request reads a quoted triple, which SPARQL 1.1 cannot spell";
        return Err(UpstreamError::Inexact(cause.into()));
    }
    Ok(results.bindings)
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, UpstreamError> {
    serde_json::from_slice(body)
        .map_err(|error| UpstreamError::Unusable(format!("gave no SPARQL 1.1 results: {error}")))
}

impl From<Cell> for Term {
    fn from(Cell { r#type, value, language, datatype }: Cell) -> Self {
        let value = value.as_str().unwrap_or_default();
        match (&*r#type, language, datatype) {
            ("uri", ..) => NamedNode::new_unchecked(value).into(),
            ("bnode", ..) => BlankNode::new_unchecked(value).into(),
            (_, Some(tag), _) => Literal::new_language_tagged_literal_unchecked(value, tag).into(),
            (_, _, Some(datatype)) if datatype == xsd::STRING.as_str() => {
                Literal::new_typed_literal(value, TYPED_STRING).into()
            }
            (_, _, Some(datatype)) => {
                Literal::new_typed_literal(value, NamedNode::new_unchecked(datatype)).into()
            }
            _ => Literal::from(value).into(),
        }
    }
}
