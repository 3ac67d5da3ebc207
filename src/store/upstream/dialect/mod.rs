//! How the stores differ. The defaults here are plain SPARQL, and each file is one store's quirks.

pub mod check;
mod generic;
mod jena;
mod loose_iri;
mod oxigraph;
pub mod text;
mod virtuoso;

use std::sync::Arc;

use http::HeaderMap;
use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, Term};
use spargebra::algebra::Expression;
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::regex::Flavor;
use triplewire_sparql::term::{Quad, Value, digest, lexical, nested};

use crate::store::UpdateError;
use crate::store::upstream::precondition::Assertion;
use crate::store::upstream::{Session, UpstreamError};
use check::Check;
pub use generic::unnameable;
pub use text::Verb;
use text::{Shape, TermRow, VARIABLES};

/// For each known kind, an ASK that is true on it alone. It tries the store's way to name a blank node.
pub const PROOFS: [(StoreKind, &str); 3] = [
    (StoreKind::Fuseki, "ASK { FILTER(isBlank(<_:a>)) }"),
    (StoreKind::Virtuoso, "ASK { FILTER(isBlank(<nodeID://b1>)) }"),
    (
        StoreKind::Oxigraph,
        "ASK { { SELECT (BNODE('a') AS ?a) {} } { SELECT (BNODE('a') AS ?b) {} } \
         LATERAL { FILTER(sameTerm(?a, ?b)) } }",
    ),
];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum StoreKind {
    #[value(alias = "jena")]
    Fuseki,
    Virtuoso,
    Oxigraph,
    Generic,
}

impl StoreKind {
    pub fn dialect(self, features: Features) -> Arc<dyn Dialect> {
        match self {
            Self::Fuseki => Arc::new(jena::Jena { features, hides_trailing_zeros: false }),
            Self::Virtuoso => Arc::new(virtuoso::Virtuoso(features)),
            Self::Oxigraph => Arc::new(oxigraph::Oxigraph(features)),
            Self::Generic => Arc::new(generic::Generic::new(features)),
        }
    }
}

/// What differs between the versions and settings of one kind of store.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub has_triple_terms: bool,
    /// Whether it has RDF-star in their place, where `<< s p o >>` is the term itself.
    pub has_quoted_triples: bool,
    pub has_directions: bool,
    /// A small cap on the rows of an answer. Virtuoso puts it on the quads of an operation too.
    pub row_cap: Option<usize>,
}

/// What looking at a store's data has shown.
pub enum Probe {
    /// This is the store's dialect.
    Known(Arc<dyn Dialect>),
    /// This dialect reads the store as it is now.
    Guessed(Arc<dyn Dialect>),
    Nothing,
}

/// What a kind of store can do.
pub struct Profile {
    pub name: &'static str,
    /// Whether the store has pages and an admin API that clients may reach through Triplewire.
    pub has_other_paths: bool,
    /// How many queries one batch may have under way.
    pub queries_at_once: usize,
    /// Whether queries and updates must be posted as forms.
    pub takes_forms: bool,
    pub takes_large_updates: bool,
    /// Whether `FROM` and `USING` choose among the stored graphs. Some stores fetch them from the network.
    pub takes_datasets: bool,
    /// Whether an update request takes effect whole or not at all.
    pub is_atomic: bool,
    /// Whether the store may keep a literal in another form than it has said it would.
    pub needs_read_back: bool,
    /// Whether the store's answer to any `WHERE` can be read back without loss.
    pub has_exact_results: bool,
    /// Whether a blank node has the same label in every answer.
    pub has_stable_labels: bool,
    /// Whether a predicate may be a function, as [`Session::computes`] finds out.
    pub has_property_functions: bool,
    /// Whether nothing is known of its evaluator. It is probed before the first write, and evaluates all that it can.
    pub is_unknown: bool,
    /// Whether the store may cut an answer off without saying so.
    pub may_cap_rows: bool,
    /// Whether the store refuses an update with a regular expression that does not compile.
    /// Otherwise Triplewire does.
    pub refuses_wrong_regexes: bool,
    /// Whether a number or a date inside a triple term gets the form that it has outside one.
    pub respells_inside_triple_terms: bool,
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
    /// The store has a default graph, but may be set to read the named graphs in its place. It is so if
    /// this pattern has a solution whose `?o` is true. With no solution, the store's data cannot tell.
    OwnOrUnion(&'static str),
    /// The store has a default graph, and patterns outside `GRAPH` read it together with all others.
    OwnAndUnion,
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

pub trait Dialect: Send + Sync {
    fn profile(&self) -> &'static Profile;

    fn features(&self) -> Features {
        Features::default()
    }

    /// Finds out what only the store's data can show. With `has_probe_quads`, it may write too.
    fn probe(&self, _: &Session<'_>, _has_probe_quads: bool) -> Result<Probe, UpstreamError> {
        Ok(Probe::Nothing)
    }

    /// How an update checks its precondition, if it can.
    fn check_way(&self) -> Option<Check> {
        Some(Check::MissingGraph)
    }

    /// Operations that fail unless the assertions hold.
    fn checks(&self, assertions: &[Assertion]) -> Vec<String> {
        self.check_way().map_or_else(Vec::new, |way| way.operations(assertions))
    }

    fn is_failed_check(&self, message: &str) -> bool {
        self.check_way().is_some_and(|way| way.is_failure(message))
    }

    /// How the store reads the pattern of a call of `REGEX` or `REPLACE` with these arguments.
    fn regex_flavor(&self, arguments: &[Expression]) -> Flavor;

    /// What stands for a blank node in [`Self::values`] and [`Self::data`].
    fn blank_node(&self, label: &str) -> String;

    /// Whether that text can name a blank node that the store has already.
    fn can_name_blank_nodes(&self) -> bool {
        true
    }

    /// The blank node that a client means by a label of its own choice, as in RDF Patch.
    fn labelled_node(&self, label: &str) -> BlankNode {
        BlankNode::new(label).unwrap_or_else(|_| BlankNode::new_from_unique_id(digest([label])))
    }

    /// Whether a triple of the default graph can be seen there while a named graph has it too.
    fn shows_default_graph_alone(&self) -> bool {
        true
    }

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
    fn read(&self, shown: Term, _exact: Option<Term>) -> Result<Term, UpstreamError> {
        Ok(shown)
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

    /// A pattern that matches a triple pattern once or more if any graph has it. It may bind the variable `graph`.
    fn in_any_graph(&self, triple: &str, graph: &str) -> String {
        format!("{{ {triple} }} UNION {{ GRAPH {graph} {{ {triple} }} }}")
    }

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
        text::graphs_with_quads(self, rows)
    }

    /// A pattern that binds `?o` to the stored form of each term, and `?i` to its position.
    fn stored_forms(&self, terms: &[&Value]) -> Result<String, UpstreamError>;

    /// How the store would keep a term.
    fn form(&self, term: &Term) -> StoredForm {
        default_form(term)
    }

    /// All the terms that the store may hold, and keep apart, where Triplewire sees this object.
    fn spellings(&self, object: &Value) -> Vec<Value> {
        vec![object.clone()]
    }

    /// Whether an object must be inserted as its client wrote it, and not in its stored form.
    fn keeps_spelling(&self, _object: &Term) -> bool {
        false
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
pub fn default_form(term: &Term) -> StoredForm {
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

/// Some stores keep a string apart from the same string with `^^xsd:string`. RDF does not.
fn string_spellings(term: &Value) -> Vec<Value> {
    match untyped(term) {
        plain if plain.is_string() => {
            let typed = Value::new(Literal::new_typed_literal(plain.text(), TYPED_STRING));
            vec![plain, typed]
        }
        other => vec![other],
    }
}

pub fn is_typed_string(value: &Value) -> bool {
    matches!(value.shared(), Some(Term::Literal(literal)) if literal.datatype() == TYPED_STRING)
}

/// The term with a plain string in place of any that has `^^xsd:string`.
pub fn untyped(value: &Value) -> Value {
    if !is_typed_string(value) && !value.is_triple() {
        return value.clone();
    }
    Value::new(nested::map_leaves(value.clone().into_term(), &mut |leaf| match leaf {
        Term::Literal(literal) if literal.datatype() == TYPED_STRING => {
            Literal::from(literal.value()).into()
        }
        leaf => leaf,
    }))
}

/// Some stores keep the case of language tags, which rules lose. So a rule's tag also stands for the tag in its usual
/// case.
fn with_usual_tag(term: &Term) -> Option<Term> {
    let Term::Literal(literal) = term else { return None };
    let subtags =
        literal.language()?.split('-').enumerate().map(|(at, subtag)| match subtag.len() {
            2 if at > 0 => subtag.to_uppercase(),
            4 if at > 0 && subtag.is_ascii() => subtag[..1].to_uppercase() + &subtag[1..],
            _ => subtag.to_owned(),
        });
    let tag = subtags.collect::<Vec<_>>().join("-");
    let usual = match literal.direction() {
        Some(direction) => lexical::with_full_tag(literal.value(), &format!("{tag}--{direction}")),
        None => lexical::with_full_tag(literal.value(), &tag),
    };
    (usual != *literal).then(|| usual.into())
}
