//! SPARQL text to algebra, within bounds.

use std::collections::HashSet;
use std::ops::Range;

use oxiri::Iri;
use oxrdf::{NamedOrBlankNode, Term};
use spargebra::algebra::GraphPattern;
use spargebra::term::{GraphName, GraphNamePattern, NamedNodePattern};
use spargebra::{GraphUpdateOperation as Operation, Query, SparqlParser, SparqlSyntaxError};

use super::scan::{self, Tokens};
use crate::limits::{NESTING, SPARQL_TOKENS};

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("SPARQL syntax error at line {line}, column {column}, {found}: {expected}")]
    At { line: usize, column: usize, found: String, expected: String },
    #[error("SPARQL syntax error: {0}")]
    Other(String),
    #[error("the SPARQL nests brackets deeper than the limit of {NESTING}")]
    TooDeep,
    #[error(
        "the SPARQL has more than the limit of {SPARQL_TOKENS} tokens outside blocks of data; \
         put long lists into VALUES"
    )]
    TooLong,
    #[error("the SPARQL nests !, REGEX, REPLACE or SUBSTR past the limit; split it with BIND")]
    TooSlow,
}

impl SyntaxError {
    /// Restates the parser's error on `text[start..]` in the lines and columns of `text`.
    fn locate(error: &SparqlSyntaxError, text: &str, start: usize) -> Self {
        let message = error.to_string();
        let located = || {
            let (place, expected) = message.strip_prefix("error at ")?.split_once(": ")?;
            let (line, column) = place.split_once(':')?;
            let lines = text[start..].split_inclusive('\n').take(line.parse::<usize>().ok()? - 1);
            let line_start = start + lines.map(str::len).sum::<usize>();
            let columns = text[line_start..].chars().take(column.parse::<usize>().ok()? - 1);
            let (before, _) =
                text.split_at(line_start + columns.map(char::len_utf8).sum::<usize>());
            let own_line = before.rsplit('\n').next()?;
            let near = &own_line[own_line.ceil_char_boundary(own_line.len().saturating_sub(30))..];
            Some(Self::At {
                line: before.matches('\n').count() + 1,
                column: own_line.chars().count() + 1,
                found: match near.trim() {
                    "" => "at its start".to_owned(),
                    near => format!("after `{near}`"),
                },
                expected: summary(expected),
            })
        };
        located().unwrap_or_else(|| Self::Other(message.clone()))
    }
}

/// The parser lists every character that could come next. Only a cause or a short list helps.
fn summary(expected: &str) -> String {
    let items = expected.trim_start_matches("expected ").trim_start_matches("one of ").split(", ");
    let is_sentence = |item: &&str| item.contains(' ') && item.starts_with(char::is_alphabetic);
    match items.clone().find(is_sentence) {
        Some("Prefix not found") => "a prefix is not declared".to_owned(),
        Some(cause) => cause.to_owned(),
        None if expected.len() < 120 && !expected.contains('[') => expected.to_owned(),
        None => "the text does not go on as SPARQL 1.1 allows".to_owned(),
    }
}

/// What relative IRIs are resolved against when a request has no base of its own, as in Fuseki.
pub const BASE: &str = "http://server/unset-base/";

pub fn parser() -> SparqlParser {
    SparqlParser::new().with_base_iri(BASE).unwrap_or_default()
}

pub fn parse_query(parser: &SparqlParser, text: &str) -> Result<Query, SyntaxError> {
    scan::operations(text)?;
    parser.clone().parse_query(text).map_err(|error| SyntaxError::locate(&error, text, 0))
}

pub fn pattern_of(query: &mut Query) -> &mut GraphPattern {
    let (Query::Select { pattern, .. }
    | Query::Ask { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }) = query;
    pattern
}

/// One operation of an update.
pub enum Step {
    Plain {
        operation: Operation,
        base: Option<Iri<String>>,
    },
    /// `ADD`, `COPY` or `MOVE`. The library's rewriting of them forgets that the source must exist.
    Transfer {
        from: GraphName,
        to: GraphName,
        silent: bool,
        clears_target: bool,
        drops_source: bool,
    },
}

/// Parses one operation at a time, since the library knows no `PREFIX` after the first.
pub fn parse_update(parser: &SparqlParser, text: &str) -> Result<Vec<Step>, SyntaxError> {
    let mut prologue = Prologue { parser: parser.clone(), base_only: parser.clone() };
    let mut steps = Vec::new();
    let mut labels = HashSet::new();
    for part in scan::operations(text)? {
        let Range { start, end } = part;
        let start = start + prologue.read(&text[part]);
        let mut words = Tokens::new(&text[start..end]).map(str::to_ascii_lowercase);
        let Some(keyword) = words.next() else {
            if end < text.len() {
                return Err(SyntaxError::Other("a `;` has no operation before it".into()));
            }
            break;
        };
        let update = prologue.parser.clone().parse_update(&text[start..end]);
        let update = update.map_err(|error| SyntaxError::locate(&error, text, start))?;
        let mut operations = update.operations;
        if let Some(verb) = ["add", "copy", "move"].iter().find(|verb| keyword.starts_with(**verb))
        {
            let silent = keyword[verb.len()..].starts_with("silent")
                || words.next().is_some_and(|word| word == "silent");
            steps.extend(operations.into_iter().find_map(graphs_of_copy).map(|(from, to)| {
                let (clears_target, drops_source) = (*verb != "add", *verb == "move");
                Step::Transfer { from, to, silent, clears_target, drops_source }
            }));
        } else if let (Some(operation), true) = (operations.pop(), operations.is_empty()) {
            claim_labels(&operation, &mut labels)?;
            steps.push(Step::Plain { operation, base: update.base_iri });
        } else {
            return Err(SyntaxError::Other("cannot tell where one operation ends".into()));
        }
    }
    Ok(steps)
}

/// The declarations that hold so far in an update.
struct Prologue {
    parser: SparqlParser,
    /// Resolves the IRI of a declaration, without the cost of copying the prefixes.
    base_only: SparqlParser,
}

impl Prologue {
    /// Takes in the declarations that `text` starts with, and gives their length.
    fn read(&mut self, text: &str) -> usize {
        let mut length = 0;
        while let Some(declaration) = self.declaration(&text[length..]) {
            length += declaration;
        }
        length
    }

    fn declaration(&mut self, text: &str) -> Option<usize> {
        let mut tokens = Tokens::new(text);
        let first = tokens.next()?;
        let is_base = first.eq_ignore_ascii_case("base");
        if !is_base && !first.get(..6)?.eq_ignore_ascii_case("prefix") {
            return None;
        }
        let mut name = first.get(6..).unwrap_or_default().to_owned();
        let iri = tokens.find(|token| {
            token.starts_with('<') || {
                name.push_str(token);
                false
            }
        })?;
        let iri = self.base_only.clone().parse_update(&format!("BASE {iri}")).ok()?.base_iri?;
        if is_base && name.is_empty() {
            self.base_only = self.base_only.clone().with_base_iri(iri.as_str()).ok()?;
            self.parser = self.parser.clone().with_base_iri(iri.as_str()).ok()?;
        } else {
            let name = name.strip_suffix(':').filter(|name| !is_base && !name.contains(':'))?;
            self.parser = std::mem::take(&mut self.parser).with_prefix(name, iri.as_str()).ok()?;
        }
        Some(tokens.offset())
    }
}

/// The source and target of the `INSERT … WHERE` that the library makes of a transfer.
fn graphs_of_copy(operation: Operation) -> Option<(GraphName, GraphName)> {
    let Operation::DeleteInsert { mut insert, pattern, .. } = operation else { return None };
    let from = match *pattern {
        GraphPattern::Graph { name: NamedNodePattern::NamedNode(name), .. } => name.into(),
        _ => GraphName::DefaultGraph,
    };
    let to = match insert.pop()?.graph_name {
        GraphNamePattern::NamedNode(name) => name.into(),
        _ => GraphName::DefaultGraph,
    };
    Some((from, to))
}

/// SPARQL forbids one blank node label in two `INSERT DATA` operations of a request.
fn claim_labels(operation: &Operation, taken: &mut HashSet<String>) -> Result<(), SyntaxError> {
    let Operation::InsertData { data } = operation else { return Ok(()) };
    let mut own = HashSet::new();
    for quad in data {
        if let NamedOrBlankNode::BlankNode(node) = &quad.subject {
            own.insert(node.as_str());
        }
        if let Term::BlankNode(node) = &quad.object {
            own.insert(node.as_str());
        }
    }
    match own.into_iter().find(|label| !taken.insert((*label).to_owned())) {
        Some(label) => Err(SyntaxError::Other(format!("_:{label} is used in two operations"))),
        None => Ok(()),
    }
}
