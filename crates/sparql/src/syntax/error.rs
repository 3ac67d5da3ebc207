//! Why SPARQL text was refused, in words that say where and what.

use crate::limits::LimitExceeded;

/// How much of its line an error quotes before the error.
const CONTEXT_BYTES: usize = 30;

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("SPARQL syntax error at line {line}, column {column}, {context}: {cause}")]
    At { line: usize, column: usize, context: String, cause: String },
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error("{0} starts an update, and this must be a query")]
    Update(&'static str),
}

impl SyntaxError {
    pub(super) fn at(text: &str, offset: usize, cause: String) -> Self {
        let before = &text[..offset];
        let own_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let start = own_line.ceil_char_boundary(own_line.len().saturating_sub(CONTEXT_BYTES));
        let context = match own_line[start..].trim() {
            "" => "at its start".to_owned(),
            near => format!("after `{near}`"),
        };
        let line_ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Self::At { line: line_ends + 1, column: own_line.chars().count() + 1, context, cause }
    }
}
