//! Terms, quads and patterns as SPARQL. Nothing else puts a term into text for the store.

use std::fmt;

use indexmap::IndexMap;
use oxrdf::vocab::{rdf, xsd};
use oxrdf::{Literal, LiteralRef, Term};
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::term::lexical::is_forbidden_in_iri;
use triplewire_sparql::term::{Quad, Value, nested};

use super::Dialect;
use crate::config::{UPSTREAM_OPERATION_BYTES, UPSTREAM_OPERATION_QUADS};
use crate::store::upstream::error::UpstreamError;

/// The variables for the positions of a quad.
pub const VARIABLES: [&str; 4] = ["g", "s", "p", "o"];
/// The variables for the labels of blank nodes in those positions.
const LABELS: [&str; 4] = ["g_label", "s_label", "p_label", "o_label"];

/// The terms that a pattern fixes. There is none for an open position, or for the default graph.
pub type TermRow<'a> = [Option<&'a Value>; 4];

/// What an operation does with its quads.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Insert,
    Delete,
}

impl fmt::Display for Verb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Insert => "INSERT",
            Self::Delete => "DELETE",
        })
    }
}

/// What the patterns of one query have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub in_default_graph: bool,
    /// For each position that is not open, whether it holds a blank node.
    pub blank: [Option<bool>; 4],
    pub has_literal: bool,
    /// Whether the object is a triple term with a blank node inside.
    pub has_nested_blank: bool,
}

impl Shape {
    pub fn of(terms: TermRow<'_>, in_default_graph: bool) -> Self {
        let has_literal = terms[3].is_some_and(|object| object.is_literal());
        Self {
            in_default_graph,
            has_literal,
            has_nested_blank: terms[3]
                .is_some_and(|object| object.is_triple() && object.has_blank_node()),
            blank: terms.map(|term| term.map(|term| term.is_blank_node())),
        }
    }

    /// The variables of `VALUES`, where a blank node is given by its label.
    pub fn variables(self) -> [&'static str; 4] {
        std::array::from_fn(
            |at| if self.blank[at] == Some(true) { LABELS[at] } else { VARIABLES[at] },
        )
    }

    /// The pattern that binds the variables to a quad of this shape.
    pub fn triple(self) -> &'static str {
        if self.in_default_graph { "?s ?p ?o" } else { "GRAPH ?g { ?s ?p ?o }" }
    }
}

pub fn by_shape<'q>(quads: &[&'q Quad]) -> IndexMap<Shape, Vec<TermRow<'q>>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for quad in quads {
        groups.entry(Shape::of(quad.terms(), quad.graph.is_none())).or_default().push(quad.terms());
    }
    groups
}

/// A term as SPARQL. It can fail, because a store may hold terms that no SPARQL can spell.
pub fn term(dialect: &(impl Dialect + ?Sized), term: &Term) -> Result<String, UpstreamError> {
    let is_valid = |iri: &str| !iri.contains(is_forbidden_in_iri);
    let is_tag = |tag: &str| tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let features = dialect.features();
    let lacks =
        |what| Err(UpstreamError::Inexact(format!("the store has no {what}, such as {term}")));
    match term {
        Term::Triple(triple) => {
            let (open, close) = match (features.has_triple_terms, features.has_quoted_triples) {
                (true, _) => ("<<(", ")>>"),
                (_, true) => ("<<", ">>"),
                _ => return lacks("triple terms"),
            };
            let parts = nested::parts(triple).map(Value::new);
            Ok(format!("{open} {} {close}", list(dialect, &parts, " ")?))
        }
        Term::Literal(literal) if literal.direction().is_some() && !features.has_directions => {
            lacks("strings with a base direction")
        }
        Term::NamedNode(iri) if is_valid(iri.as_str()) => Ok(dialect.iri(iri.as_str())),
        Term::BlankNode(node) if is_valid(node.as_str()) => Ok(dialect.blank_node(node.as_str())),
        Term::Literal(literal) if literal.datatype() == TYPED_STRING => {
            Ok(format!("{}^^{}", Literal::from(literal.value()), xsd::STRING))
        }
        Term::Literal(literal)
            if is_valid(literal.datatype().as_str()) && literal.language().is_none_or(is_tag) =>
        {
            Ok(match literal.datatype() {
                xsd::STRING | rdf::LANG_STRING | rdf::DIR_LANG_STRING => literal.to_string(),
                datatype => format!(
                    "{}^^{}",
                    LiteralRef::from(literal.value()),
                    dialect.iri(datatype.as_str())
                ),
            })
        }
        _ => Err(UpstreamError::Inexact(format!(
            "the store holds {term}, which SPARQL cannot spell"
        ))),
    }
}

/// `VALUES` for the positions that are not open.
pub fn values(
    dialect: &(impl Dialect + ?Sized),
    names: [&str; 4],
    rows: &[TermRow<'_>],
) -> Result<String, UpstreamError> {
    let fixed =
        names.iter().zip(rows.first().into_iter().flatten()).filter(|(_, term)| term.is_some());
    let names: String = fixed.map(|(name, _)| format!("?{name} ")).collect();
    if names.is_empty() {
        return Ok(String::new());
    }
    let rows = rows
        .iter()
        .map(|row| Ok(format!("({})\n", list(dialect, row.iter().flatten().copied(), " ")?)));
    Ok(format!("VALUES ({names}) {{\n{}}}", rows.collect::<Result<String, UpstreamError>>()?))
}

/// Each row once for each of the [`Dialect::spellings`] of its object.
pub fn with_spellings(dialect: &impl Dialect, rows: &[TermRow<'_>]) -> Vec<[Option<Value>; 4]> {
    let spelled = rows.iter().flat_map(|&[graph, subject, predicate, object]| {
        let objects = object
            .map_or(vec![None], |object| dialect.spellings(object).into_iter().map(Some).collect());
        objects
            .into_iter()
            .map(move |object| [graph.cloned(), subject.cloned(), predicate.cloned(), object])
    });
    spelled.collect()
}

/// A pattern that binds `?g` to those graphs that have a quad, of the rows or else of all.
pub fn graphs_with_quads(
    dialect: &(impl Dialect + ?Sized),
    rows: Option<(Shape, &[TermRow<'_>])>,
) -> Result<String, UpstreamError> {
    let Some((shape, rows)) = rows else {
        return Ok("{ SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } } }".into());
    };
    Ok(format!("{} FILTER EXISTS {{ GRAPH ?g {{ ?s ?p ?o }} }}", dialect.values(shape, rows)?))
}

/// One quad, as it stands in a block of data.
pub fn quad(dialect: &impl Dialect, quad: &Quad) -> Result<String, UpstreamError> {
    let triple = list(dialect, [&quad.subject, &quad.predicate, &quad.object], " ")?;
    Ok(match &quad.graph {
        Some(name) => format!("GRAPH {} {{ {triple} }}", term(dialect, &name.term())?),
        None => format!("{triple} ."),
    })
}

pub fn list<'a>(
    dialect: &(impl Dialect + ?Sized),
    terms: impl IntoIterator<Item = &'a Value>,
    separator: &str,
) -> Result<String, UpstreamError> {
    let terms = terms.into_iter().map(|value| term(dialect, &value.term()));
    Ok(terms.collect::<Result<Vec<_>, _>>()?.join(separator))
}

/// `INSERT DATA` or `DELETE DATA`, in operations of a size that every store takes. An object is deleted in all its
/// spellings.
pub fn data(
    dialect: &(impl Dialect + ?Sized),
    verb: Verb,
    quads: &[&Quad],
) -> Result<Vec<String>, UpstreamError> {
    let mut graphs = IndexMap::<_, Vec<_>>::new();
    for quad in quads.iter() {
        graphs.entry(&quad.graph).or_default().push(*quad);
    }
    let mut operations = Vec::new();
    for (graph, quads) in graphs {
        let triples = quads.iter().flat_map(|quad| {
            let objects = match verb {
                Verb::Insert => vec![quad.object.clone()],
                Verb::Delete => dialect.spellings(&quad.object),
            };
            objects
                .into_iter()
                .map(|object| list(dialect, [&quad.subject, &quad.predicate, &object], " "))
        });
        let triples = triples.collect::<Result<Vec<_>, _>>()?;
        for triples in pack(dialect, &triples, " .\n") {
            operations.push(match graph {
                Some(name) => {
                    format!(
                        "{verb} DATA {{ GRAPH {} {{ {triples} }} }}",
                        term(dialect, &name.term())?
                    )
                }
                None => format!("{verb} DATA {{ {triples} }}"),
            });
        }
    }
    Ok(operations)
}

/// Joins parts into as few texts as the bounds on an operation allow, where a line is a quad.
pub fn pack(dialect: &(impl Dialect + ?Sized), parts: &[String], separator: &str) -> Vec<String> {
    let most_lines = dialect
        .features()
        .row_cap
        .map_or(UPSTREAM_OPERATION_QUADS, |cap| UPSTREAM_OPERATION_QUADS.min(cap - 1));
    let mut texts = Vec::<String>::new();
    let mut lines = 0;
    for part in parts {
        let own_lines = part.lines().count();
        lines += own_lines;
        match texts.last_mut() {
            Some(text)
                if lines <= most_lines && text.len() + part.len() <= UPSTREAM_OPERATION_BYTES =>
            {
                text.extend([separator, part])
            }
            _ => {
                texts.push(part.clone());
                lines = own_lines;
            }
        }
    }
    texts
}

/// A graph as the target of `CLEAR` or `DROP`.
pub fn graph(dialect: &dyn Dialect, graph: &Option<Value>) -> Result<String, UpstreamError> {
    graph
        .as_ref()
        .map_or(Ok("DEFAULT".into()), |name| Ok(format!("GRAPH {}", term(dialect, &name.term())?)))
}
