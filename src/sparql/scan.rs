//! A pass over SPARQL text before the parser sees it.
//!
//! The parser and the planner recurse, so a deep or long input must be refused first. The same
//! pass finds where the operations of an update end.

use std::ops::Range;

use super::SyntaxError;
use crate::limits::{Excess, SPARQL_PARSER_STEPS, Syntax, memory};

/// What the parser takes at most: for each token, and as a multiple of the text.
const TOKEN_BYTES: usize = 400;
const COPIES: usize = 3;

/// The parser reads the arguments of these functions once for each form that they have.
const READ_TWICE: [&str; 4] = ["regex", "replace", "substr", "group_concat"];
/// The braces after these words hold data or a template, which the parser reads in a loop.
const BEFORE_DATA: [&str; 4] = ["data", "insert", "delete", "construct"];

/// Splits text into words, strings, IRIs and single signs, leaving out space and comments.
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// Whether a `<` here could be the operator.
    may_compare: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, may_compare: false }
    }

    /// The offset just after the last token.
    pub fn offset(&self) -> usize {
        self.at
    }

    fn iri_length(&self, rest: &str) -> Option<usize> {
        let end = rest[1..].find(|c: char| c <= ' ' || "<>\"{}|^`".contains(c))? + 1;
        // `?a<b>c` has two readings. `scheme://` is never part of an expression, and text with
        // none of these signs is safe under both.
        let iri = &rest[1..end];
        let plain = iri.len() < 200 && !iri.contains(['(', ')', '\'', '#']);
        let has_authority = iri.trim_start_matches(char::is_alphanumeric).starts_with("://");
        (rest.as_bytes()[end] == b'>' && (!self.may_compare || plain || has_authority))
            .then_some(end + 1)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut rest = self.text[self.at..].trim_start_matches([' ', '\t', '\r', '\n']);
        while rest.starts_with('#') {
            rest = rest[rest.find(['\r', '\n'])?..].trim_start_matches([' ', '\t', '\r', '\n']);
        }
        let length = match *rest.as_bytes().first()? {
            b'"' | b'\'' => string_length(rest),
            b'<' => self.iri_length(rest).unwrap_or(1),
            first if first == b'?' || first == b'$' || is_word(first) => word_length(rest),
            _ => 1,
        };
        self.at = self.text.len() - rest.len() + length;
        Some(&rest[..length])
    }
}

/// Whether a text has these letters anywhere, in any case. If not, no parser finds the keyword in it.
pub fn mentions(text: &str, keyword: &str) -> bool {
    text.as_bytes().windows(keyword.len()).any(|it| it.eq_ignore_ascii_case(keyword.as_bytes()))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || matches!(byte, b'_' | b':' | b'%')
}

fn word_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut end = 1;
    while let Some(&byte) = bytes.get(end) {
        match byte {
            b'\\' if bytes.get(end + 1).is_some_and(u8::is_ascii) => end += 2,
            _ if is_word(byte) => end += 1,
            _ => break,
        }
    }
    end
}

fn string_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let quote = &bytes[..if bytes.starts_with(&[bytes[0]; 3]) { 3 } else { 1 }];
    let mut end = quote.len();
    while end < bytes.len() && !bytes[end..].starts_with(quote) {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(end + quote.len())
}

/// What holds inside a pair of brackets.
#[derive(Clone, Copy)]
struct Level {
    parenthesis: bool,
    data: bool,
    /// How often the parser reads each token.
    readings: u64,
}

/// Checks the bounds, and gives the stretches of text between top-level semicolons.
pub fn operations(text: &str) -> Result<Vec<Range<usize>>, SyntaxError> {
    let Syntax { max_nesting, max_sparql_tokens, .. } = *Syntax::get();
    let (mut operations, mut count) = (Vec::new(), 0);
    let mut tokens = Tokens::new(text);
    let mut outer = Vec::new();
    let mut level = Level { parenthesis: false, data: false, readings: 1 };
    let (mut start, mut length, mut steps) = (0, 0, 0_u64);
    let (mut previous, mut negated, mut in_values) = ("", false, false);
    while let Some(token) = tokens.next() {
        let follows = |words: &[&str]| words.iter().any(|word| previous.eq_ignore_ascii_case(word));
        match token {
            "(" | "[" | "{" => {
                outer.push(level);
                if outer.len() > max_nesting {
                    let what =
                        format!("the SPARQL nests brackets deeper than the limit of {max_nesting}");
                    return Err(Excess::new("max-nesting", what).into());
                }
                level.parenthesis = token == "(";
                let doublings = u32::from(negated) + u32::from(follows(&READ_TWICE));
                level.readings = level.readings.saturating_mul(1 << doublings);
                if token == "{" {
                    level.data |= std::mem::take(&mut in_values) || follows(&BEFORE_DATA);
                }
                negated = false;
            }
            ")" | "]" | "}" => {
                level = outer.pop().unwrap_or(level);
                (negated, in_values) = (false, in_values && token == ")");
            }
            ";" if outer.is_empty() => {
                operations.push(start..tokens.offset() - 1);
                (start, length) = (tokens.offset(), 0);
            }
            "!" => negated = true,
            "=" | "&" | "|" | "," => negated = false,
            _ if token.eq_ignore_ascii_case("values") => in_values = true,
            _ => in_values &= token.starts_with(['?', '$']),
        }
        if !level.data {
            length += 1;
            steps = steps.saturating_add(level.readings - 1);
        }
        if length > max_sparql_tokens {
            let what = format!(
                "the SPARQL has more than the limit of {max_sparql_tokens} tokens outside blocks of data; put long lists into VALUES"
            );
            return Err(Excess::new("max-sparql-tokens", what).into());
        }
        count += 1;
        memory::afford(count * TOKEN_BYTES + text.len() * COPIES)?;
        if steps > SPARQL_PARSER_STEPS {
            return Err(SyntaxError::TooSlow);
        }
        tokens.may_compare = level.parenthesis && !level.data && !matches!(token, "(" | "," | "=");
        previous = token;
    }
    operations.push(start..text.len());
    Ok(operations)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn semicolons_in_strings_iris_comments_and_braces_end_nothing() {
        let first = r#"INSERT DATA { <a:;> :p "x\";" ; :q ''';'}''', :a\;b } # ;
            "#;
        let text = format!("{first};LOAD <http://x/;>");
        let parts: Vec<_> =
            operations(&text).unwrap().into_iter().map(|part| &text[part]).collect();
        assert_eq!(parts, [first, "LOAD <http://x/;>"]);
    }

    #[test]
    fn brackets_cannot_hide_behind_a_comparison() {
        let deep = "(".repeat(Syntax::get().max_nesting);
        for text in [format!("FILTER(?a<{deep}1>2)"), format!("FILTER(?a<'>'&&{deep}1)")] {
            assert!(operations(&text).unwrap_err().to_string().contains("max-nesting"), "{text}");
        }
        assert!(operations(&format!("FILTER(?a < <http://x/{deep}> || ?b = '{deep}')")).is_ok());
    }

    #[test]
    fn only_blocks_of_data_may_be_long() {
        let long = "1 ".repeat(Syntax::get().max_sparql_tokens);
        assert!(operations(&format!("ASK {{ VALUES (?x) {{ {long} }} }}")).is_ok());
        assert!(operations(&format!("INSERT DATA {{ GRAPH :g {{ {long} }} }}")).is_ok());
        let pattern = operations(&format!("DELETE WHERE {{ {long} }}"));
        assert!(pattern.unwrap_err().to_string().contains("max-sparql-tokens"));
    }
}
