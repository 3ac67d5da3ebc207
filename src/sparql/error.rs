//! Why SPARQL text was refused, in words that say where and what.

use std::collections::HashSet;

use spargebra::{SparqlParser, SparqlSyntaxError};

use super::scan::Tokens;
use crate::limits::{Excess, UPDATE_PREFIXES};

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("SPARQL syntax error at line {line}, column {column}, {found}: {expected}")]
    At { line: usize, column: usize, found: String, expected: String },
    #[error("SPARQL syntax error: {0}")]
    Other(String),
    #[error(transparent)]
    Excess(#[from] Excess),
    #[error("the update declares more than the limit of {UPDATE_PREFIXES} different prefixes")]
    TooManyPrefixes,
    #[error("{0} starts an update, and this must be a query")]
    Update(String),
    #[error("the SPARQL nests !, IN, REGEX, REPLACE or SUBSTR past the limit; split it with BIND")]
    TooSlow,
}

impl SyntaxError {
    /// Restates the parser's error on `text[start..]` in the lines and columns of `text`.
    pub(super) fn locate(
        error: &SparqlSyntaxError,
        parser: &SparqlParser,
        text: &str,
        start: usize,
    ) -> Self {
        let message = error.to_string();
        let Some((offset, expected)) = position(&message, &text[start..]) else {
            return Self::Other(message);
        };
        let (offset, expected) = match undeclared_prefix(parser, &text[start..], offset) {
            Some((offset, prefix)) => (offset, format!("the prefix {prefix}: is not declared")),
            None => (offset, summary(expected)),
        };
        let before = &text[..start + offset];
        let own_line = before.rsplit('\n').next().unwrap_or_default();
        let near = &own_line[own_line.ceil_char_boundary(own_line.len().saturating_sub(30))..];
        let found = match near.trim() {
            "" => "at its start".to_owned(),
            near => format!("after `{near}`"),
        };
        Self::At {
            line: before.matches('\n').count() + 1,
            column: own_line.chars().count() + 1,
            found,
            expected,
        }
    }
}

/// The offset in `text` that the parser's message is about, and the rest of the message.
fn position<'a>(message: &'a str, text: &str) -> Option<(usize, &'a str)> {
    let (place, expected) = message.strip_prefix("error at ")?.split_once(": ")?;
    let (line, column) = place.split_once(':')?;
    let line_start: usize =
        text.split_inclusive('\n').take(line.parse::<usize>().ok()? - 1).map(str::len).sum();
    let columns = text[line_start..].chars().take(column.parse::<usize>().ok()? - 1);
    Some((line_start + columns.map(char::len_utf8).sum::<usize>(), expected))
}

/// The commonest mistake, which the parser reports as whatever it tried last.
fn undeclared_prefix<'a>(
    parser: &SparqlParser,
    text: &'a str,
    error_at: usize,
) -> Option<(usize, &'a str)> {
    let (mut tokens, mut known) = (Tokens::new(text), HashSet::from(["_"]));
    loop {
        let token = tokens.next()?;
        let start = Some(tokens.offset() - token.len()).filter(|start| *start <= error_at)?;
        let Some(colon) = token.find(':').filter(|_| !token.starts_with(['<', '"', '\''])) else {
            continue;
        };
        let before = text[..start + colon]
            .trim_end_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
        let prefix = &text[before.len()..start + colon];
        // Each probe copies the declarations, so there are only so many.
        if known.len() < 100
            && known.insert(prefix)
            && !before.ends_with([':', '?', '$', '.'])
            && parser.clone().parse_query(&format!("DESCRIBE {prefix}:")).is_err()
        {
            return Some((before.len(), prefix));
        }
    }
}

/// The parser lists every character that could come next. Only a cause or a short list helps.
fn summary(expected: &str) -> String {
    let items = expected.trim_start_matches("expected ").trim_start_matches("one of ").split(", ");
    let is_sentence = |item: &&str| item.contains(' ') && item.starts_with(char::is_alphabetic);
    match items.clone().find(is_sentence) {
        Some(cause) if cause.contains("variable that is unbound") => {
            "a variable is selected beside an aggregate, so it must be listed in GROUP BY; if it names an aggregate, repeat that instead"
                .to_owned()
        }
        Some(cause) if cause.starts_with("Variables are not allowed") => {
            format!("{cause}, nor is a literal as a subject")
        }
        Some(cause) => cause.to_owned(),
        None if expected.len() < 120 && !expected.contains(['[', '_']) => expected.to_owned(),
        None => "the text does not go on as SPARQL 1.1 allows".to_owned(),
    }
}
