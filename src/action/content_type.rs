//! `ev:contentType`, which several kinds of action have.

use mediatype::MediaType;
use triplewire_engine::rules::{Problem, RuleNode};

/// Reads the `ev:contentType` of an action.
pub fn read_content_type(action: RuleNode<'_>) -> Result<Option<String>, Problem> {
    action.get("contentType", |literal| {
        let text = literal.one_line(literal.text()?)?;
        match MediaType::parse(&text) {
            Ok(_) => Ok(text),
            Err(_) => Err(literal.wrong("a media type", "write it as \"application/json\"")),
        }
    })
}
