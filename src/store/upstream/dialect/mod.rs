//! How the stores differ. The defaults here are plain SPARQL, and each file is one store's quirks.

mod jena;
mod loose_iri;
mod oxigraph;
pub mod text;
mod virtuoso;

use http::HeaderMap;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value};

use crate::store::UpdateError;
use crate::store::upstream::error::UpstreamError;
pub use text::Verb;
use text::{Shape, TermRow, VARIABLES};

/// Ends the name of the column for [`Dialect::exact`].
pub const EXACT: &str = "__exact";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum StoreKind {
    #[value(alias = "jena")]
    Fuseki,
    Virtuoso,
    Oxigraph,
}

impl StoreKind {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Fuseki => &jena::Jena,
            Self::Virtuoso => &virtuoso::Virtuoso,
            Self::Oxigraph => &oxigraph::Oxigraph,
        }
    }
}

/// What a kind of store can do, and where its endpoints usually are.
pub struct Profile {
    pub name: &'static str,
    /// An ASK that is true on this store alone. It tries the store's way to name a blank node.
    pub detection_query: &'static str,
    /// A word in the service description that makes exactness impossible, and why.
    pub unsupported_mode: Option<(&'static str, &'static str)>,
    /// Where updates go, beside the query endpoint. With none, they go to that endpoint.
    pub update_path: Option<&'static str>,
    /// Where the Graph Store endpoint is, beside the query endpoint.
    pub data_path: &'static str,
    /// Whether the store has pages and an admin API that clients may reach through Triplewire.
    pub has_other_paths: bool,
    /// How many queries one batch may have under way.
    pub queries_at_once: usize,
    /// Whether queries and updates must be posted as forms.
    pub takes_forms: bool,
    /// Whether an update request takes effect whole or not at all, and as it was written.
    pub is_atomic: bool,
    /// Whether the store's answer to any `WHERE` can be read back without loss.
    pub has_exact_results: bool,
    /// Whether the store refuses an update with a regular expression that does not compile.
    /// Otherwise Triplewire does.
    pub refuses_wrong_regexes: bool,
    /// Whether a query can write.
    pub queries_can_write: bool,
    pub keeps_empty_graphs: bool,
    /// Whether `CLEAR` of a missing graph succeeds.
    pub clears_missing_graphs: bool,
    pub default_graph: DefaultGraph,
    /// The starts of the IRIs that, in a pattern, mean more than data.
    pub extension_iris: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum DefaultGraph {
    /// The store has a default graph, which patterns outside `GRAPH` read.
    Own,
    /// The store has a default graph, but may be set to read all graphs in its place. It is so if
    /// this pattern has a solution whose `?o` is true.
    OwnOrUnion(&'static str),
    /// The store has no default graph, and patterns outside `GRAPH` read all graphs.
    Union,
}

/// How the store keeps a term that it has not shown yet.
pub enum StoredForm {
    AsGiven,
    Known(Term),
    /// Only [`Dialect::stored_forms`] can tell.
    Unknown,
}

pub trait Dialect: Sync {
    fn profile(&self) -> &'static Profile;

    /// How the store reads the pattern of a call of `REGEX` or `REPLACE` with these arguments.
    fn regex_flavor(&self, arguments: &[Expression]) -> Flavor;

    /// What stands for a blank node in [`Self::values`] and [`Self::data`].
    fn blank_node(&self, label: &str) -> String;

    /// An IRI in SPARQL, which has no character that the grammar forbids.
    fn iri(&self, iri: &str) -> String {
        format!("<{iri}>")
    }

    /// What must stand before a query or an update for the sake of [`Self::iri`].
    fn declarations(&self, _text: &str) -> String {
        String::new()
    }

    /// An expression that tells what the store's results leave out about a variable.
    fn exact(&self, _variable: &str) -> Option<String> {
        None
    }

    /// The stored term, from the term in the results and the value of [`Self::exact`].
    fn read(&self, shown: Term, _exact: Option<Term>) -> Term {
        shown
    }

    /// Whether an answer lacks rows at its end. An answer that may lack any other rows is an error.
    fn is_truncated(&self, _: &HeaderMap) -> Result<bool, UpstreamError> {
        Ok(false)
    }

    /// A pattern that binds the positions of `?g ?s ?p ?o` that the rows fix.
    fn values(&self, _: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError> {
        text::values(self, VARIABLES, rows)
    }

    /// A pattern that binds `?g ?s ?p ?o` to at least the quads that fit the rows.
    fn quads(&self, shape: Shape, rows: &[TermRow<'_>]) -> Result<String, UpstreamError>;

    /// Whether [`Self::quads`] must be given one row at a time.
    fn needs_own_query(&self, _: Shape) -> bool {
        false
    }

    /// Whether an error of the store says that the same request may well succeed.
    fn is_transient(&self, _message: &str) -> bool {
        false
    }

    /// A pattern that binds `?g` to those graphs that exist, of the rows or else of all.
    fn graphs(&self, rows: Option<(Shape, &[TermRow<'_>])>) -> Result<String, UpstreamError> {
        Ok(match rows {
            Some((shape, rows)) => {
                format!("{} FILTER EXISTS {{ GRAPH ?g {{ ?s ?p ?o }} }}", self.values(shape, rows)?)
            }
            None => "GRAPH ?g {}".into(),
        })
    }

    /// A pattern that binds `?o` to the stored form of each term, and `?i` to its position.
    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError>;

    /// How the store would keep a term.
    fn form(&self, term: &Term) -> StoredForm {
        default_form(term)
    }

    /// Spells a value that Triplewire computed as the store's own evaluator would.
    fn computed(&self, term: Term) -> Term {
        term
    }

    /// Whether a stored term is the same term again when it is written in SPARQL.
    fn can_name(&self, _: &Term) -> bool {
        true
    }

    /// A key for the value of a term, if the store compares such terms by value. Terms with the
    /// same key cannot both be objects of one subject and predicate.
    fn value_key(&self, _: &Term) -> Option<String> {
        None
    }

    /// Another term that a rule's constant stands for.
    fn variant(&self, _: &Term) -> Option<Term> {
        None
    }

    /// The graph that a write means by a name.
    fn graph(&self, name: Option<Value>) -> Result<Option<Value>, UpdateError> {
        Ok(name)
    }

    /// Whether the store keeps a graph for its own use.
    fn is_system_graph(&self, _: &Term) -> bool {
        false
    }

    /// Refuses an object that the store would not keep as it says it does.
    fn check(&self, _object: &Literal) -> Result<(), UpdateError> {
        Ok(())
    }

    /// Operations that insert or delete quads, as `verb` says.
    fn data(&self, verb: Verb, quads: &[&Quad]) -> Result<Vec<String>, UpstreamError> {
        text::data(self, verb, quads)
    }

    /// An update that changes nothing, and is refused to whoever may not write.
    fn no_op_update(&self) -> &'static str {
        "INSERT DATA {}"
    }
}

/// Every store keeps IRIs, plain strings, lower-case tags and small canonical integers as they are.
fn default_form(term: &Term) -> StoredForm {
    let Term::Literal(literal) = term else { return StoredForm::AsGiven };
    let is_kept = match (literal.datatype(), literal.language()) {
        (_, Some(tag)) => tag.chars().all(|c| c.is_ascii_lowercase()),
        (xsd::INTEGER, _) => literal
            .value()
            .parse::<i32>()
            .is_ok_and(|integer| integer.to_string() == literal.value()),
        (datatype, _) => datatype == xsd::STRING,
    };
    if is_kept { StoredForm::AsGiven } else { StoredForm::Unknown }
}

/// `VALUES` that binds `?o` to each term, and `?i` to its position.
fn numbered(dialect: &impl Dialect, terms: &[&Value]) -> Result<String, UpstreamError> {
    let rows = terms
        .iter()
        .enumerate()
        .map(|(i, term)| Ok(format!("({i} {})\n", text::term(dialect, &term.term())?)));
    Ok(format!("VALUES (?i ?o) {{\n{}}}", rows.collect::<Result<String, UpstreamError>>()?))
}
