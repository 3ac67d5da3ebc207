//! An update operation in its client's own words, for another store to evaluate.

use std::sync::Arc;

use super::Tokens;

/// The text of one `DELETE … INSERT … WHERE`.
#[derive(Clone)]
pub struct Source {
    /// The declarations before the request's first operation.
    pub prologue: Arc<str>,
    pub operation: String,
}

impl Source {
    /// Gives nothing for a text with `\u`. Parsers disagree on when that escape is resolved, so a
    /// comment could hide an operation.
    pub(super) fn new(prologue: &Arc<str>, operation: &str) -> Option<Self> {
        let has_escape = |text: &str| text.contains("\\u") || text.contains("\\U");
        (!has_escape(operation) && !has_escape(prologue))
            .then(|| Self { prologue: prologue.clone(), operation: operation.to_owned() })
    }

    /// The operation's last pair of braces, which follows `WHERE`.
    pub fn pattern(&self) -> &str {
        let mut tokens = Tokens::new(&self.operation);
        let mut depth = 0;
        let mut start = 0;
        while let Some(token) = tokens.next() {
            if token == "{" && depth == 0 {
                start = tokens.offset() - 1;
            }
            depth += i32::from(token == "{") - i32::from(token == "}");
        }
        &self.operation[start..]
    }
}
