//! Another endpoint's answer to a query, as SPARQL's JSON or XML results.
//!
//! The usual parser refuses IRIs and tags that only fit the grammar, and misreads XML's line ends.

use std::collections::HashMap;
use std::sync::Arc;

use oxrdf::{BlankNode, Literal, Term, Variable};
use roxmltree::{NS_XML_URI, Node};
use serde::Deserialize;
use sparesults::QueryResultsFormat;
use spareval::QuerySolution;
use triplewire_sparql::term::digest;
use triplewire_sparql::term::lexical::{self, BadTerm};

use crate::xml::{self, XmlError};

/// The `Accept` header of a query.
pub const RESULTS: &str = "application/sparql-results+json, application/sparql-results+xml;q=0.9";

#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("its answer is not SPARQL results in JSON or XML")]
    Format,
    #[error("its answer has a term of the kind {0:?}, which SPARQL 1.1 does not have")]
    Kind(String),
    #[error("its answer cannot be read: {0}")]
    Json(#[from] serde_json::Error),
    #[error("its answer cannot be read: {0}")]
    Xml(#[from] XmlError),
    #[error("in its answer, {0}")]
    Term(#[from] BadTerm),
}

pub enum Results {
    Boolean(bool),
    Solutions(Vec<Variable>, Vec<QuerySolution>),
}

/// Both formats in the shape of the JSON one.
#[derive(Deserialize)]
struct ResultsDocument {
    #[serde(default)]
    head: Head,
    boolean: Option<bool>,
    results: Option<Rows>,
}

#[derive(Default, Deserialize)]
struct Head {
    #[serde(default)]
    vars: Vec<String>,
}

#[derive(Deserialize)]
struct Rows {
    bindings: Vec<HashMap<String, Cell>>,
}

#[derive(Deserialize)]
struct Cell {
    r#type: String,
    value: String,
    #[serde(rename = "xml:lang")]
    language: Option<String>,
    datatype: Option<String>,
}

pub fn read(content_type: Option<&str>, text: &str) -> Result<Results, ResultsError> {
    let essence = content_type.and_then(|content_type| content_type.split(';').next());
    let document = match essence.and_then(QueryResultsFormat::from_media_type) {
        Some(QueryResultsFormat::Json) => serde_json::from_str(text)?,
        Some(QueryResultsFormat::Xml) => {
            from_xml(xml::parse(&xml::normalize(text)?)?.root_element())
        }
        _ => return Err(ResultsError::Format),
    };
    if let Some(holds) = document.boolean {
        return Ok(Results::Boolean(holds));
    }
    let variables = Vec::from_iter(document.head.vars.iter().map(Variable::new_unchecked));
    let columns = Arc::<[Variable]>::from(variables.clone());
    let solution = |mut row: HashMap<String, Cell>| {
        let cells =
            document.head.vars.iter().map(|name| row.remove(name).map(Cell::term).transpose());
        Ok(QuerySolution::from((columns.clone(), cells.collect::<Result<Vec<_>, ResultsError>>()?)))
    };
    let rows = document.results.ok_or(ResultsError::Format)?.bindings.into_iter().map(solution);
    Ok(Results::Solutions(variables, rows.collect::<Result<_, ResultsError>>()?))
}

fn from_xml(root: Node<'_, '_>) -> ResultsDocument {
    let cell = |binding: Node<'_, '_>| {
        let term = binding.first_element_child()?;
        let cell = Cell {
            r#type: term.tag_name().name().into(),
            value: text_of(term),
            language: term.attribute((NS_XML_URI, "lang")).map(String::from),
            datatype: term.attribute("datatype").map(String::from),
        };
        Some((binding.attribute("name")?.to_owned(), cell))
    };
    let row = |result| children(result, "binding").filter_map(cell).collect();
    let variables = children(root, "head").flat_map(|head| children(head, "variable"));
    ResultsDocument {
        head: Head {
            vars: variables
                .filter_map(|variable| variable.attribute("name"))
                .map(String::from)
                .collect(),
        },
        boolean: children(root, "boolean").find_map(|flag| text_of(flag).trim().parse().ok()),
        results: children(root, "results")
            .next()
            .map(|results| Rows { bindings: children(results, "result").map(row).collect() }),
    }
}

fn children<'a, 'i>(
    parent: Node<'a, 'i>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

fn text_of(element: Node<'_, '_>) -> String {
    element.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

impl Cell {
    fn term(self) -> Result<Term, ResultsError> {
        let Self { r#type, value, language, datatype } = self;
        Ok(match (&*r#type, language.filter(|tag| !tag.is_empty()), datatype) {
            ("uri", ..) => lexical::iri(value.trim())?.into(),
            // Virtuoso's labels are URLs.
            ("bnode", ..) => BlankNode::new(value.trim())
                .unwrap_or_else(|_| BlankNode::new_from_unique_id(digest([value.trim()])))
                .into(),
            ("literal" | "typed-literal", Some(tag), _) => lexical::tagged(value, &tag)?.into(),
            ("literal" | "typed-literal", None, Some(datatype)) => {
                Literal::new_typed_literal(value, lexical::iri(datatype)?).into()
            }
            ("literal", None, None) => Literal::from(value).into(),
            _ => return Err(ResultsError::Kind(r#type)),
        })
    }
}
