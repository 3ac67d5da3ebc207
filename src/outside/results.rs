//! Another endpoint's answer to a query, as SPARQL's JSON or XML results.
//!
//! The usual parser refuses IRIs and tags that only fit the grammar, and misreads XML's line ends.

use std::collections::HashMap;
use std::sync::Arc;

use oxrdf::{BlankNode, Term, Variable};
use roxmltree::{NS_XML_URI, Node};
use serde::Deserialize;
use sparesults::QueryResultsFormat;
use spareval::QuerySolution;
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::digest;
use triplewire_sparql::term::json::{Binding, BindingValue, ValueError};

use crate::xml::{self, XmlError};

/// The `Accept` header of a query.
pub const RESULTS: &str = "application/sparql-results+json, application/sparql-results+xml;q=0.9";

#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    #[error("its answer is not SPARQL results in JSON or XML")]
    Format,
    #[error("its answer cannot be read: {0}")]
    Json(#[from] serde_json::Error),
    #[error("its answer cannot be read: {0}")]
    Xml(#[from] XmlError),
    #[error("in its answer, {0}")]
    Term(#[from] ValueError),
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
    bindings: Vec<HashMap<String, Binding>>,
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
    let solution = |mut row: HashMap<String, Binding>| {
        let cells = document.head.vars.iter().map(|name| row.remove(name).map(term_of).transpose());
        Ok(QuerySolution::from((columns.clone(), cells.collect::<Result<Vec<_>, ResultsError>>()?)))
    };
    let rows = document.results.ok_or(ResultsError::Format)?.bindings.into_iter().map(solution);
    Ok(Results::Solutions(variables, rows.collect::<Result<_, ResultsError>>()?))
}

fn from_xml(root: Node<'_, '_>) -> ResultsDocument {
    let cell = |binding: Node<'_, '_>| {
        Some((binding.attribute("name")?.to_owned(), xml_term(binding, 0)?))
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

/// The term inside an element, which is inside `depth` triple terms.
fn xml_term(parent: Node<'_, '_>, depth: usize) -> Option<Binding> {
    let term = parent.first_element_child()?;
    let part = |name| {
        Syntax::get().check_triple_depth(depth + 1).ok()?;
        xml_term(children(term, name).next()?, depth + 1).map(Box::new)
    };
    let value = match (part("subject"), part("predicate"), part("object")) {
        (Some(subject), Some(predicate), Some(object)) => {
            BindingValue::Triple { subject, predicate, object }
        }
        _ => BindingValue::Text(text_of(term)),
    };
    Some(Binding {
        r#type: term.tag_name().name().into(),
        value,
        language: term.attribute((NS_XML_URI, "lang")).map(String::from),
        direction: term.attribute((xml::ITS, "dir")).map(String::from),
        datatype: term.attribute("datatype").map(String::from),
    })
}

fn term_of(binding: Binding) -> Result<Term, ResultsError> {
    // Virtuoso's labels are URLs.
    let node = |label: &str| {
        let node = BlankNode::new(label)
            .unwrap_or_else(|_| BlankNode::new_from_unique_id(digest([label])));
        Ok(node.into())
    };
    Ok(binding.term_with(&node)?)
}
