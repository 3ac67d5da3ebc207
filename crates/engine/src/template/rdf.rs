//! Values in Turtle and SPARQL, where a value's place is known only once the text around it is.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use triplewire_sparql::Tokens;

/// What the text has in place of each value until then.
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
    /// Whether its text is a term as it stands, as that of a number is.
    pub is_term: bool,
}

pub fn fill(text: &str, holes: &[Hole]) -> Result<String, String> {
    let (mut tokens, mut token, mut filled, mut done) =
        (Tokens::new(text), (0, ""), String::new(), 0);
    for hole in holes {
        while token.0 + token.1.len() <= hole.at {
            token = tokens
                .next()
                .map_or((text.len(), " "), |next| (tokens.offset() - next.len(), next));
        }
        let (start, token) = token;
        let is_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
        let value = match token.chars().next() {
            // No token has it, so it is in a comment.
            _ if start > hole.at => escape(&hole.text),
            Some('"' | '\'') => escape(&hole.text),
            Some('<') => in_iri(&hole.text),
            _ if token.trim_end_matches('.') == HOLE && hole.is_term => hole.text.clone(),
            _ if token.trim_end_matches('.') == HOLE => format!("\"{}\"", escape(&hole.text)),
            _ if hole.text.chars().all(is_name) && token[..hole.at - start].contains(':') => {
                hole.text.clone()
            }
            _ => {
                return Err(format!(
                    "{:?} cannot be part of a name; put it in quotes, or in <…>",
                    hole.text
                ));
            }
        };
        filled.extend([&text[done..hole.at], &value]);
        done = hole.at + HOLE.len();
    }
    Ok(filled + &text[done..])
}

fn escape(text: &str) -> String {
    let signs = [("\\", "\\\\"), ("\"", "\\\""), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r")];
    signs.iter().fold(text.to_owned(), |text, (sign, escaped)| text.replace(sign, escaped))
}

/// An IRI keeps its letters beyond ASCII.
fn in_iri(text: &str) -> String {
    let encode = |c: char| utf8_percent_encode(&c.to_string(), NOT_IN_IRIS).to_string();
    text.chars().map(|c| if c.is_ascii() { encode(c) } else { c.to_string() }).collect()
}
