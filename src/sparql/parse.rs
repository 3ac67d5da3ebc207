//! SPARQL text to algebra, within bounds.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use oxiri::Iri;
use oxrdf::{NamedOrBlankNode, Term};
use spargebra::algebra::GraphPattern;
use spargebra::term::{GraphName, GraphNamePattern, NamedNodePattern};
use spargebra::{GraphUpdateOperation as Operation, Query, SparqlParser};

use super::scan::{self, Tokens};
use super::{Marks, Source, Spelling, SyntaxError, measure};
use crate::limits::UPDATE_PREFIXES;

const UPDATE_KEYWORDS: [&str; 10] =
    ["INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "CREATE", "DROP", "ADD", "COPY", "MOVE"];

/// What relative IRIs are resolved against when a request has no base of its own, as in Fuseki.
pub const BASE: &str = "http://server/unset-base/";

pub fn parser() -> SparqlParser {
    SparqlParser::new().with_base_iri(BASE).unwrap_or_default()
}

pub fn parse_query(parser: &SparqlParser, text: &str) -> Result<Query, SyntaxError> {
    scan::operations(text)?;
    let query = parser.clone().parse_query(text);
    let mut query = query.map_err(|error| {
        let mut prologue = Prologue::new(parser);
        let keyword = Tokens::new(&text[prologue.read(text)..])
            .next()
            .unwrap_or_default()
            .to_ascii_uppercase();
        if UPDATE_KEYWORDS.contains(&&*keyword) {
            return SyntaxError::Update(keyword);
        }
        SyntaxError::locate(&error, &prologue.parser, text, 0)
    })?;
    measure::check(pattern_of(&mut query))?;
    order_columns(pattern_of(&mut query), text);
    Ok(query)
}

/// If not, [`parse_query`] does not take the text for an update.
pub fn may_be_update(text: &str) -> bool {
    Tokens::new(text).any(|token| UPDATE_KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(token)))
}

/// Takes any prefix as declared, as stores do that have prefixes of their own.
pub fn parse_query_loosely(text: &str) -> Result<Query, SyntaxError> {
    let names = Tokens::new(text).filter_map(|token| Some(token.split_once(':')?.0));
    let names: HashSet<_> =
        names.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric())).collect();
    let parser = names.into_iter().take(UPDATE_PREFIXES).fold(parser(), |parser, name| {
        let iri = match name {
            "bif" | "sql" => format!("{name}:"),
            "xsd" => "http://www.w3.org/2001/XMLSchema#".to_owned(),
            _ => BASE.to_owned(),
        };
        parser.with_prefix(name, iri).unwrap_or_default()
    });
    parse_query(&parser, text)
}

/// The parser sorts the columns of `SELECT *` by name. Readers of CSV expect them as they appear.
fn order_columns(pattern: &mut GraphPattern, text: &str) {
    use GraphPattern as P;
    match pattern {
        P::Slice { inner, .. } | P::Distinct { inner } | P::Reduced { inner } => {
            order_columns(inner, text)
        }
        P::Project { variables, .. } if selects_all(text) => {
            let names: IndexSet<_> =
                Tokens::new(text).filter_map(|it| it.strip_prefix(['?', '$'])).collect();
            variables.sort_by_key(|variable| names.get_index_of(variable.as_str()));
        }
        _ => {}
    }
}

/// Whether a query is a `SELECT *`, which its algebra does not tell.
pub fn selects_all(text: &str) -> bool {
    let mut head = Tokens::new(text).take_while(|token| *token != "{");
    head.find(|token| *token == "*" || token.starts_with(['?', '$', '('])) == Some("*")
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
        source: Option<Source>,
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
pub fn parse_update(
    parser: &SparqlParser,
    text: &str,
    spelling: Spelling,
) -> Result<Vec<Step>, SyntaxError> {
    let (mut marks, mut first_prologue) = (Marks::default(), None);
    let mut prologue = Prologue::new(parser);
    let mut steps = Vec::new();
    let mut labels = HashSet::new();
    for part in scan::operations(text)? {
        let Range { start, end } = part;
        let declarations = &text[start..start + prologue.read(&text[part])];
        let start = start + declarations.len();
        if prologue.prefixes.len() > UPDATE_PREFIXES {
            return Err(SyntaxError::TooManyPrefixes);
        }
        let mut words = Tokens::new(&text[start..end]).map(str::to_ascii_lowercase);
        let Some(keyword) = words.next() else {
            if end < text.len() {
                return Err(SyntaxError::Other("a `;` has no operation before it".into()));
            }
            break;
        };
        let parse = |operation: &str| {
            let update = prologue.parser.clone().parse_update(operation);
            update.map_err(|error| SyntaxError::locate(&error, &prologue.parser, text, start))
        };
        let (written, mut source) = (&text[start..end], None);
        let update = if spelling == Spelling::AsWritten {
            match start == declarations.len() {
                true => first_prologue = Some(Arc::from(declarations)),
                false => first_prologue = first_prologue.filter(|_| declarations.is_empty()),
            }
            source = first_prologue.as_ref().and_then(|prologue| Source::new(prologue, written));
            marks.mark(declarations);
            // An error must point into the client's own text.
            let mut update =
                parse(&marks.mark(written)).or_else(|error| parse(written).and(Err(error)))?;
            update.operations.iter_mut().for_each(|operation| marks.restore_all(operation));
            update
        } else {
            parse(written)?
        };
        let mut operations = update.operations;
        if let Some(verb) = ["add", "copy", "move"].iter().find(|verb| keyword.starts_with(**verb))
        {
            let silent = keyword[verb.len()..].starts_with("silent")
                || words.next().is_some_and(|word| word == "silent");
            steps.extend(operations.into_iter().find_map(graphs_of_copy).map(|(from, to)| {
                let (clears_target, drops_source) = (*verb != "add", *verb == "move");
                Step::Transfer { from, to, silent, clears_target, drops_source }
            }));
        } else if let (Some(mut operation), true) = (operations.pop(), operations.is_empty()) {
            claim_labels(&operation, &mut labels)?;
            if let Operation::DeleteInsert { pattern, .. } = &mut operation {
                measure::check(pattern)?;
            }
            steps.push(Step::Plain { operation, base: update.base_iri, source });
        } else {
            return Err(SyntaxError::Other("cannot tell where one operation ends".into()));
        }
    }
    Ok(steps)
}

/// The prefixes that hold at the end of an update.
pub fn prefixes(update: &str) -> BTreeMap<String, String> {
    let mut prologue = Prologue::new(&parser());
    for part in scan::operations(update).unwrap_or_default() {
        prologue.read(&update[part]);
    }
    prologue.prefixes
}

/// The declarations that hold so far in an update.
struct Prologue {
    parser: SparqlParser,
    /// Resolves the IRI of a declaration, without the cost of copying the prefixes.
    base_only: SparqlParser,
    prefixes: BTreeMap<String, String>,
}

impl Prologue {
    fn new(parser: &SparqlParser) -> Self {
        Self { parser: parser.clone(), base_only: parser.clone(), prefixes: BTreeMap::new() }
    }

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
        let iri = self.resolve(iri)?;
        if is_base && name.is_empty() {
            self.base_only = self.base_only.clone().with_base_iri(iri.as_str()).ok()?;
            self.parser = self.parser.clone().with_base_iri(iri.as_str()).ok()?;
        } else {
            let name = name.strip_suffix(':').filter(|name| !is_base && !name.contains(':'))?;
            self.prefixes.insert(name.to_owned(), iri.to_string());
            self.parser = std::mem::take(&mut self.parser).with_prefix(name, iri.as_str()).ok()?;
        }
        Some(tokens.offset())
    }

    /// Takes the IRI with its angle brackets.
    fn resolve(&self, token: &str) -> Option<Iri<String>> {
        let text = token.strip_prefix('<')?.strip_suffix('>');
        let resolved = text.filter(|it| !it.contains("/.") && it.contains("://"));
        resolved.and_then(|it| Iri::parse(it.to_owned()).ok()).or_else(|| {
            self.base_only.clone().parse_update(&format!("BASE {token}")).ok()?.base_iri
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_iri_of_a_declaration_is_the_one_that_the_parser_finds() {
        let starts = ["", "http://a", "HTTP://a:1", "x/y://", "urn:a://", "//a", "://", "http://["];
        let ends =
            ["", "/", "/b#", "/./b", "/b/..", "/b/../c", "?/../", "/\\u0041", "/é", "/%", "/ "];
        for token in starts.iter().flat_map(|start| ends.map(|end| format!("<{start}{end}>"))) {
            let parsed = parser().parse_update(&format!("BASE {token}")).ok();
            let resolved = Prologue::new(&parser()).resolve(&token);
            assert_eq!(resolved, parsed.and_then(|it| it.base_iri), "{token}");
        }
    }
}
