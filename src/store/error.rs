//! How a query or an update fails.

use oxrdf::NamedNode;
use spareval::QueryEvaluationError;
use triplewire_sparql::guard::Stopped;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::shacl::ValidationResult;
use triplewire_sparql::term::{Name, Value};
use triplewire_sparql::{RegexError, SyntaxError};

use crate::disk::DiskError;

/// Why a query gave no result.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error(transparent)]
    Evaluation(#[from] QueryEvaluationError),
}

impl From<LimitExceeded> for QueryError {
    fn from(excess: LimitExceeded) -> Self {
        Self::Stopped(excess.into())
    }
}

/// Why a request changed nothing.
#[derive(Debug, thiserror::Error)]
pub enum UpdateError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Regex(#[from] RegexError),
    #[error(
        "the update has USING or WITH, so using-graph-uri and using-named-graph-uri are not allowed"
    )]
    TwoDatasets,
    #[error("LOAD {document} failed: {cause}")]
    Load { document: NamedNode, cause: String },
    #[error("the graph {0} does not exist")]
    NoSuchGraph(Value),
    #[error("the graph {0} already exists")]
    GraphExists(Value),
    #[error("the graph {0} is a view, which only its query changes")]
    ViewGraph(Value),
    #[error("urn:x-arq:UnionGraph cannot be written")]
    UnionGraph,
    #[error(
        "a literal of the datatype rdf:langString or rdf:dirLangString must have a language tag"
    )]
    NoLanguage,
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The upstream store cannot do this, or cannot tell exactly what it would change.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Query(#[from] QueryError),
    /// Nobody can tell what the request would fire.
    #[error("a query of the rule {rule} failed, so nothing was changed: {cause}")]
    RuleQuery { rule: Name, cause: QueryError },
    #[error("{}", .0.message)]
    Refused(Box<Refusal>),
    #[error("another write has since changed some quads of the commit")]
    NotRevertible,
    /// The request is not to blame for this error, which ends its whole batch.
    #[error(transparent)]
    Disk(#[from] DiskError),
}

/// What the rules with `ev:refuse` say of a request.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    /// The violations of shapes among its causes.
    pub violations: Vec<ValidationResult>,
    pub rules: Vec<Name>,
    /// Those of the request.
    pub origin: Name,
    pub user: Name,
}

impl From<Stopped> for UpdateError {
    fn from(stopped: Stopped) -> Self {
        Self::Query(stopped.into())
    }
}
