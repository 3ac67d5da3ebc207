//! SPARQL text to algebra, within bounds.
//!
//! This is a recursive descent over the grammar of SPARQL 1.2, with `LATERAL` and `ADJUST`. It
//! never goes back, so its time is linear, and the place where it stops is the place of the error.

mod cursor;
mod error;
mod escape;
mod expression;
mod patch;
mod path;
mod pattern;
mod query;
mod source;
mod spelling;
mod term;
mod tokens;
mod triple_term;
mod triples;
mod update;

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use oxiri::Iri;
use oxrdf::{NamedNode, Variable};
use spargebra::Query;
use spargebra::algebra::AggregateExpression;

use crate::algebra::pattern_of;
use crate::compat::depth;
use crate::term::lexical::{self, BadTerm};
use cursor::Cursor;
pub use error::SyntaxError;
pub use patch::{PatchRow, parse_patch};
pub use source::Source;
pub use spelling::{Spelling, SpellingMarks, TYPED_STRING};
pub use tokens::{Tokens, may_be_update, mentions, selects_all};
pub use update::{Step, UPDATE_KEYWORDS};

/// What relative IRIs are resolved against when a request has no base of its own, as in Fuseki.
pub const BASE: &str = "http://server/unset-base/";

type Result<T> = std::result::Result<T, SyntaxError>;

/// What a text may use without declaring it.
#[derive(Clone)]
pub struct Parser {
    base: Iri<String>,
    prefixes: BTreeMap<String, String>,
    aggregates: Vec<NamedNode>,
    /// Whether any prefix counts as declared, as in stores that have prefixes of their own.
    assumes_prefixes: bool,
}

/// A parser with the base [`BASE`] and no prefixes.
pub fn parser() -> Parser {
    Parser {
        base: Iri::parse_unchecked(BASE.into()),
        prefixes: BTreeMap::new(),
        aggregates: Vec::new(),
        assumes_prefixes: false,
    }
}

impl Parser {
    pub fn with_base_iri(mut self, base: &str) -> std::result::Result<Self, BadTerm> {
        self.base = Iri::parse_unchecked(lexical::iri(base)?.into_string());
        Ok(self)
    }

    pub fn with_prefix(mut self, name: &str, iri: &str) -> Self {
        self.prefixes.insert(name.into(), iri.into());
        self
    }

    /// Reads calls of the function with this IRI as an aggregate.
    pub fn with_aggregate(mut self, name: NamedNode) -> Self {
        self.aggregates.push(name);
        self
    }
}

pub fn parse_query(parser: &Parser, text: &str) -> Result<Query> {
    let text = escape::resolve_outside_terms(text);
    let mut query = Reader::new(parser, &text, Spelling::Normal)?.query()?;
    depth::check(pattern_of(&mut query))?;
    Ok(query)
}

/// Takes any prefix as declared, as stores do that have prefixes of their own.
pub fn parse_query_loosely(text: &str) -> Result<Query> {
    let parser = Parser { assumes_prefixes: true, ..parser() }
        .with_prefix("bif", "bif:")
        .with_prefix("sql", "sql:")
        .with_prefix("xsd", "http://www.w3.org/2001/XMLSchema#");
    parse_query(&parser, text)
}

pub fn parse_update(parser: &Parser, text: &str, spelling: Spelling) -> Result<Vec<Step>> {
    Reader::new(parser, &escape::resolve_outside_terms(text), spelling)?.update()
}

/// The prefixes that an update has declared by its end, or else by its first syntax error.
pub fn prefixes(update: &str) -> BTreeMap<String, String> {
    let Ok(mut reader) = Reader::new(&parser(), update, Spelling::Normal) else {
        return BTreeMap::new();
    };
    _ = reader.update();
    reader.declared.prefixes
}

/// The state of one parse. Each file of this module adds the methods for its part of the grammar.
struct Reader<'t> {
    cursor: Cursor<'t>,
    declared: Parser,
    spelling: Spelling,
    /// The names of the variables in the order of their first use, which is that of `SELECT *`.
    variables: IndexSet<&'t str>,
    /// The number of the basic graph pattern that each blank node label belongs to.
    labels: HashMap<&'t str, usize>,
    /// The number of the basic graph pattern that is being read, and how many there have been.
    label_scope: usize,
    label_scopes: usize,
    /// The aggregates of the query that is being read, or `None` where no aggregate may stand.
    aggregates: Option<Vec<(Variable, AggregateExpression)>>,
}

impl<'t> Reader<'t> {
    fn new(parser: &Parser, text: &'t str, spelling: Spelling) -> Result<Self> {
        Ok(Self {
            cursor: Cursor::new(text)?,
            declared: parser.clone(),
            spelling,
            variables: IndexSet::new(),
            labels: HashMap::new(),
            label_scope: 0,
            label_scopes: 0,
            aggregates: None,
        })
    }

    /// Reads any `BASE`, `PREFIX` and `VERSION` declarations.
    fn prologue(&mut self) -> Result<()> {
        loop {
            if self.keyword("BASE")? {
                self.declared.base = Iri::parse_unchecked(self.iri_reference()?.into_string());
            } else if self.keyword("PREFIX")? {
                let Some(name) = self.cursor.prefix() else {
                    return Err(self.cursor.expected("the name of a prefix, with its `:`"));
                };
                self.cursor.advance(name.len() + 1)?;
                let iri = self.iri_reference()?.into_string();
                self.declared.prefixes.insert(name.into(), iri);
            } else if self.keyword("VERSION")? {
                if self.cursor.sees("\"\"\"") || self.cursor.sees("'''") {
                    return Err(self.cursor.expected("a version such as \"1.2\""));
                }
                self.string()?;
            } else {
                return Ok(());
            }
        }
    }

    /// Whether a keyword comes next. A name with a declared prefix, such as `graph:x`, is none.
    fn sees_keyword(&self, keyword: &str) -> bool {
        let start = self.cursor.rest().as_bytes().get(..keyword.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
            && !self.sees_declared_name()
    }

    fn sees_declared_name(&self) -> bool {
        self.cursor.prefix().is_some_and(|prefix| {
            self.declared.assumes_prefixes || self.declared.prefixes.contains_key(prefix)
        })
    }

    /// Consumes the keyword if it comes next.
    fn keyword(&mut self, keyword: &str) -> Result<bool> {
        let is_next = self.sees_keyword(keyword);
        if is_next {
            self.cursor.advance_over_keyword(keyword.len())?;
        }
        Ok(is_next)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Result<()> {
        if self.keyword(keyword)? { Ok(()) } else { Err(self.cursor.expected(keyword)) }
    }
}
