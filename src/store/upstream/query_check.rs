//! Decides whether a client's query may go to the store.

use oxrdf::NamedNode;
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::NamedNodePattern;
use triplewire_sparql::{Part, SyntaxError, Tokens};

use super::{Endpoints, Upstream};

/// The starts of the functions that are known to write nothing. Virtuoso's others may run any SQL.
const PURE_FUNCTIONS: [&str; 4] =
    ["http://www.w3.org/", "http://www.opengis.net/", "bif:contains", "bif:st_"];

/// When the limits on what is forwarded to Virtuoso apply.
const WHERE_QUERIES_WRITE: &str =
    "where the store's query endpoint can write (upstream-query-is-read-only)";

/// Why a query is not forwarded.
#[derive(Debug, thiserror::Error)]
pub enum QueryRefusal {
    #[error("the query's \\u escapes hide a SERVICE")]
    HiddenService,
    #[error(transparent)]
    Update(SyntaxError),
    #[error("{0}\nOnly standard SPARQL is forwarded {WHERE_QUERIES_WRITE}.")]
    MayWrite(SyntaxError),
    #[error("{0}\nA query with SERVICE is forwarded only if it is standard SPARQL.")]
    MayCallService(SyntaxError),
    #[error("SERVICE must name its endpoint")]
    VariableService,
    #[error("the function {0} is not forwarded {WHERE_QUERIES_WRITE}")]
    Function(NamedNode),
}

impl Upstream {
    /// Gives the endpoints that the query calls by `SERVICE`, or why it is not forwarded.
    pub fn check_query(
        &self,
        endpoints: &Endpoints,
        text: &str,
    ) -> Result<Vec<NamedNode>, QueryRefusal> {
        let can_write = endpoints.dialect.profile().queries_can_write
            && !self.options.upstream_query_is_read_only;
        // The store may resolve escapes before it reads the query, and so find more in it.
        let unescaped = unescape(text);
        if unescaped.as_ref().is_some_and(|other| service_words(other) != service_words(text)) {
            return Err(QueryRefusal::HiddenService);
        }
        let may_call = unescaped.is_some() || triplewire_sparql::mentions(text, "service");
        if !can_write && !may_call && !triplewire_sparql::may_be_update(text) {
            return Ok(Vec::new());
        }
        let mut query = match triplewire_sparql::parse_query_loosely(text) {
            Ok(query) => query,
            Err(error @ SyntaxError::Update(_)) => return Err(QueryRefusal::Update(error)),
            Err(error) if can_write => return Err(QueryRefusal::MayWrite(error)),
            Err(error) if service_words(text) > 0 => {
                return Err(QueryRefusal::MayCallService(error));
            }
            Err(_) => return Ok(Vec::new()),
        };
        let mut services = Vec::new();
        let mut parts = vec![Part::Pattern(triplewire_sparql::pattern_of(&mut query))];
        while let Some(part) = parts.pop() {
            match &part {
                Part::Pattern(GraphPattern::Service { name, .. }) => match name {
                    NamedNodePattern::NamedNode(endpoint) => services.push(endpoint.clone()),
                    NamedNodePattern::Variable(_) => {
                        return Err(QueryRefusal::VariableService);
                    }
                },
                Part::Expression(Expression::FunctionCall(Function::Custom(iri), _))
                    if can_write
                        && !PURE_FUNCTIONS.iter().any(|start| iri.as_str().starts_with(start)) =>
                {
                    return Err(QueryRefusal::Function(iri.clone()));
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        Ok(services)
    }
}

/// How many words could be the keyword `SERVICE`, or start with it.
fn service_words(text: &str) -> usize {
    let words = Tokens::new(text).filter(|token| !token.starts_with(['?', '$', '<', '"', '\'']));
    let keywords = words.map(|word| word.split(':').next().unwrap_or_default());
    keywords.filter(|word| word.to_ascii_lowercase().contains("service")).count()
}

/// The text with its escapes of ASCII characters resolved, if it has any escape.
fn unescape(text: &str) -> Option<String> {
    if !text.contains("\\u") && !text.contains("\\U") {
        return None;
    }
    let mut pieces = text.split('\\');
    let mut unescaped = pieces.next()?.to_owned();
    for piece in pieces {
        let length = if piece.starts_with('U') { 9 } else { 5 };
        let digits = piece.get(1..length).filter(|_| piece.starts_with(['u', 'U']));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => {
                unescaped.push(char::from(byte));
                unescaped.push_str(&piece[length..]);
            }
            None => unescaped.extend(["\\", piece]),
        }
    }
    Some(unescaped)
}
