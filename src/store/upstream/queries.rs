//! Decides whether a client's query may go to the store.

use oxrdf::NamedNode;
use spargebra::algebra::{Expression, Function, GraphPattern};
use spargebra::term::NamedNodePattern;
use triplewire_sparql::{Part, SyntaxError, Tokens};

use super::{Endpoints, Upstream};

/// The starts of the functions that are known to write nothing. Virtuoso's others may run any SQL.
const PURE_FUNCTIONS: [&str; 4] =
    ["http://www.w3.org/", "http://www.opengis.net/", "bif:contains", "bif:st_"];

impl Upstream {
    /// Gives the endpoints that the query calls by `SERVICE`, or why it is not forwarded.
    pub fn vet(&self, site: &Endpoints, text: &str) -> Result<Vec<NamedNode>, String> {
        let can_write =
            site.dialect.profile().queries_write && !self.options.upstream_query_is_read_only;
        let help = "where the store's query endpoint can write (upstream-query-is-read-only)";
        // The store may resolve escapes before it reads the query, and so find more in it.
        let unescaped = unescape(text);
        if unescaped.as_ref().is_some_and(|other| service_words(other) != service_words(text)) {
            return Err("the query's \\u escapes hide a SERVICE".into());
        }
        let may_call = unescaped.is_some() || triplewire_sparql::mentions(text, "service");
        if !can_write && !may_call && !triplewire_sparql::may_be_update(text) {
            return Ok(Vec::new());
        }
        let mut query = match triplewire_sparql::parse_query_loosely(text) {
            Ok(query) => query,
            Err(error @ SyntaxError::Update(_)) => return Err(error.to_string()),
            Err(error) if can_write => {
                return Err(format!("{error}\nOnly standard SPARQL is forwarded {help}."));
            }
            Err(error) if service_words(text) > 0 => {
                return Err(format!(
                    "{error}\nA query with SERVICE is forwarded only if it is standard SPARQL."
                ));
            }
            Err(_) => return Ok(Vec::new()),
        };
        let (mut endpoints, mut parts) =
            (Vec::new(), vec![Part::Pattern(triplewire_sparql::pattern_of(&mut query))]);
        while let Some(part) = parts.pop() {
            match &part {
                Part::Pattern(GraphPattern::Service { name, .. }) => match name {
                    NamedNodePattern::NamedNode(endpoint) => endpoints.push(endpoint.clone()),
                    NamedNodePattern::Variable(_) => {
                        return Err("SERVICE must name its endpoint".into());
                    }
                },
                Part::Expression(Expression::FunctionCall(Function::Custom(iri), _))
                    if can_write
                        && !PURE_FUNCTIONS.iter().any(|it| iri.as_str().starts_with(it)) =>
                {
                    return Err(format!("the function {iri} is not forwarded {help}"));
                }
                _ => {}
            }
            parts.extend(part.children());
        }
        Ok(endpoints)
    }
}

/// How many words could be, or start with, the keyword.
fn service_words(text: &str) -> usize {
    let words = Tokens::new(text).filter(|token| !token.starts_with(['?', '$', '<', '"', '\'']));
    let keywords = words.map(|word| word.split(':').next().unwrap_or_default());
    keywords.filter(|word| word.to_ascii_lowercase().contains("service")).count()
}

/// The text with its escapes of ASCII characters resolved, if it has any escape.
fn unescape(text: &str) -> Option<String> {
    let mut pieces = text
        .contains("\\u")
        .then_some(())
        .or(text.contains("\\U").then_some(()))
        .map(|()| text.split('\\'))?;
    let mut unescaped = pieces.next()?.to_owned();
    for piece in pieces {
        let length = if piece.starts_with('U') { 9 } else { 5 };
        let digits = piece.get(1..length).filter(|_| piece.starts_with(['u', 'U']));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => {
                unescaped.extend([char::from(byte)].into_iter().chain(piece[length..].chars()))
            }
            None => unescaped.extend(["\\", piece]),
        }
    }
    Some(unescaped)
}
