//! Values in Turtle and SPARQL, where the way to escape a value depends on the token that it is in.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use triplewire_sparql::Tokens;

use super::TemplateError;

/// What the text has in place of each value until it is complete, and can be split into tokens.
pub const HOLE: &str = "x";

const NOT_IN_IRIS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'<')
    .add(b'>')
    .add(b'"')
    .add(b'{')
    .add(b'}')
    .add(b'|')
    .add(b'^')
    .add(b'`')
    .add(b'\\');

pub struct Hole {
    pub at: usize,
    pub text: String,
    /// Whether the text is a term as it stands, as a number is.
    pub is_term: bool,
}

pub fn fill(text: &str, holes: &[Hole]) -> Result<String, TemplateError> {
    let mut tokens = Tokens::new(text);
    let mut start = 0;
    let mut token = "";
    let mut filled = String::new();
    let mut done = 0;
    for hole in holes {
        while start + token.len() <= hole.at {
            (start, token) = tokens
                .next()
                .map_or((text.len(), " "), |next| (tokens.offset() - next.len(), next));
        }

        let is_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
        let value = match token.chars().next() {
            // No token has the hole, so it is in a comment.
            _ if start > hole.at => escape(&hole.text),
            Some('"' | '\'') => escape(&hole.text),
            Some('<') => in_iri(&hole.text),
            _ if token.trim_end_matches('.') == HOLE && hole.is_term => hole.text.clone(),
            _ if token.trim_end_matches('.') == HOLE => format!("\"{}\"", escape(&hole.text)),
            _ if hole.text.chars().all(is_name) && token[..hole.at - start].contains(':') => {
                hole.text.clone()
            }
            _ => return Err(TemplateError::RdfName(hole.text.clone())),
        };
        filled.extend([&text[done..hole.at], &value]);
        done = hole.at + HOLE.len();
    }
    Ok(filled + &text[done..])
}

fn escape(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r")];
    escapes.iter().fold(text.to_owned(), |text, (special, escaped)| text.replace(special, escaped))
}

/// An IRI keeps its letters beyond ASCII.
fn in_iri(text: &str) -> String {
    let encode =
        |character: char| utf8_percent_encode(&character.to_string(), NOT_IN_IRIS).to_string();
    text.chars()
        .map(
            |character| {
                if character.is_ascii() { encode(character) } else { character.to_string() }
            },
        )
        .collect()
}
