//! How the stores differ. The defaults here are plain SPARQL, and each file is one store's quirks.

mod jena;
mod loose_iri;
mod oxigraph;
mod virtuoso;

use http::HeaderMap;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value};

use super::UpstreamError;
use super::text::{self, Shape, Terms, VARIABLES};

/// Ends the name of the column for [`Dialect::exact`].
pub const EXACT: &str = "__exact";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    #[value(alias = "jena")]
    Fuseki,
    Virtuoso,
    Oxigraph,
}

impl Kind {
    pub fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Fuseki => &jena::Jena,
            Self::Virtuoso => &virtuoso::Virtuoso,
            Self::Oxigraph => &oxigraph::Oxigraph,
        }
    }
}

pub struct Profile {
    pub name: &'static str,
    /// An ASK that is true on this store alone. It tries the store's way to name a blank node.
    pub proof: &'static str,
    /// A word in the service description that makes exactness impossible, and why.
    pub unfit: Option<(&'static str, &'static str)>,
    /// Where updates go, beside the query endpoint. With none, they go to that endpoint.
    pub update_path: Option<&'static str>,
    pub data_path: &'static str,
    /// Whether it has pages and an admin API that clients may reach through Triplewire.
    pub has_other_paths: bool,
    pub queries_at_once: usize,
    /// Whether queries and updates must be posted as forms.
    pub takes_forms: bool,
    /// Whether an update request takes effect whole or not at all, and as it was written.
    pub is_atomic: bool,
    /// Whether its answer to any `WHERE` can be read back without loss.
    pub evaluates: bool,
    /// Whether it refuses an update with a regular expression that does not compile. Otherwise we do.
    pub refuses_wrong_regexes: bool,
    /// Whether a query can write.
    pub queries_write: bool,
    pub keeps_empty_graphs: bool,
    /// Whether `CLEAR` of a missing graph succeeds.
    pub clears_anything: bool,
    pub default_graph: DefaultGraph,
    /// The starts of the IRIs that, in a pattern, mean more than data.
    pub magic: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum DefaultGraph {
    Own,
    /// It has one, but patterns outside `GRAPH` read all graphs if this pattern has a solution.
    /// The solution's `?o` is true then.
    OwnOrUnion(&'static str),
    /// It has none, and patterns outside `GRAPH` read all graphs.
    Union,
}

/// How the store keeps a term that it has not shown yet.
pub enum Form {
    AsGiven,
    Known(Term),
    /// Only [`Dialect::echo`] can tell.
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

    fn read(&self, shown: Term, _exact: Option<Term>) -> Term {
        shown
    }

    /// Whether an answer lacks rows at its end. One that may lack any is an error.
    fn is_cut(&self, _: &HeaderMap) -> Result<bool, UpstreamError> {
        Ok(false)
    }

    fn values(&self, _: Shape, rows: &[Terms<'_>]) -> Result<String, UpstreamError> {
        text::values(self, VARIABLES, rows)
    }

    /// A pattern that binds `?g ?s ?p ?o` to at least the quads that fit the rows.
    fn quads(&self, shape: Shape, rows: &[Terms<'_>]) -> Result<String, UpstreamError>;

    /// Whether [`Self::quads`] must be given one row at a time.
    fn asks_alone(&self, _: Shape) -> bool {
        false
    }

    /// Whether an error of the store says that the same request may well succeed.
    fn is_passing(&self, _message: &str) -> bool {
        false
    }

    /// A pattern that binds `?g` to those graphs that exist, of the rows or else of all.
    fn graphs(&self, rows: Option<(Shape, &[Terms<'_>])>) -> Result<String, UpstreamError> {
        Ok(match rows {
            Some((shape, rows)) => {
                format!("{} FILTER EXISTS {{ GRAPH ?g {{ ?s ?p ?o }} }}", self.values(shape, rows)?)
            }
            None => "GRAPH ?g {}".into(),
        })
    }

    /// A pattern that binds `?o` to the stored form of each term, and `?i` to its position.
    fn echo(&self, terms: &[&Value]) -> Result<String, UpstreamError>;

    fn form(&self, term: &Term) -> Form {
        usual_form(term)
    }

    /// Spells a value that Triplewire computed as the store's own evaluator would.
    fn computed(&self, term: Term) -> Term {
        term
    }

    /// Whether a stored term is the same term again when it is written in SPARQL.
    fn can_name(&self, _: &Term) -> bool {
        true
    }

    /// Terms with the same key cannot both be objects of one subject and predicate.
    fn twin_key(&self, _: &Term) -> Option<String> {
        None
    }

    /// Another term that a rule's constant stands for.
    fn variant(&self, _: &Term) -> Option<Term> {
        None
    }

    /// The graph that a write means by a name.
    fn graph(&self, name: Option<Value>) -> Result<Option<Value>, String> {
        Ok(name)
    }

    /// Whether a graph is the store's own business.
    fn is_system_graph(&self, _: &Term) -> bool {
        false
    }

    /// Refuses an object that the store would not keep as it says it does.
    fn check(&self, _object: &Literal) -> Result<(), String> {
        Ok(())
    }

    /// Operations that insert or delete quads, as `verb` says.
    fn data(&self, verb: &str, quads: &[&Quad]) -> Result<Vec<String>, UpstreamError> {
        text::data(self, verb, quads)
    }

    /// An update that changes nothing, and is refused to whoever may not write.
    fn nothing(&self) -> &'static str {
        "INSERT DATA {}"
    }
}

/// Every store keeps IRIs, plain strings, lower-case tags and small canonical integers as they are.
fn usual_form(term: &Term) -> Form {
    let Term::Literal(literal) = term else { return Form::AsGiven };
    let is_kept = match (literal.datatype(), literal.language()) {
        (_, Some(tag)) => tag.chars().all(|c| c.is_ascii_lowercase()),
        (xsd::INTEGER, _) => {
            literal.value().parse::<i32>().is_ok_and(|it| it.to_string() == literal.value())
        }
        (datatype, _) => datatype == xsd::STRING,
    };
    if is_kept { Form::AsGiven } else { Form::Unknown }
}

fn numbered(dialect: &impl Dialect, terms: &[&Value]) -> Result<String, UpstreamError> {
    let rows = terms
        .iter()
        .enumerate()
        .map(|(i, term)| Ok(format!("({i} {})\n", text::term(dialect, &term.term())?)));
    Ok(format!("VALUES (?i ?o) {{\n{}}}", rows.collect::<Result<String, UpstreamError>>()?))
}
