//! A rough split of SPARQL or Turtle into tokens, for looking into a text without parsing it.

use super::UPDATE_KEYWORDS;

/// Splits text into words, strings, IRIs, `<<`, `>>` and single signs, leaving out space and comments.
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The offset just after the last token.
    pub fn offset(&self) -> usize {
        self.at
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
            // In `?a <<urn:b>`, the first sign is a comparison.
            b'<' if rest.starts_with("<<") && iri_length(&rest[1..]).is_none() => 2,
            b'>' if rest.starts_with(">>") => 2,
            b'<' => iri_length(rest).unwrap_or(1),
            first if matches!(first, b'?' | b'$' | b'\\') || is_word(first) => word_length(rest),
            _ => 1,
        };
        self.at = self.text.len() - rest.len() + length;
        Some(&rest[..length])
    }
}

/// Whether a text has these letters anywhere, in any case. If not, no parser finds the keyword in it.
pub fn mentions(text: &str, keyword: &str) -> bool {
    let keyword = keyword.as_bytes();
    let first = keyword[0].to_ascii_lowercase();
    let mut windows = text.as_bytes().windows(keyword.len());
    windows.any(|window| {
        window[0].to_ascii_lowercase() == first && window.eq_ignore_ascii_case(keyword)
    })
}

/// Whether a text has a keyword of updates. If not, no parser reads it as an update.
pub fn may_be_update(text: &str) -> bool {
    Tokens::new(text)
        .any(|token| UPDATE_KEYWORDS.iter().any(|verb| verb.eq_ignore_ascii_case(token)))
}

/// Whether a query is a `SELECT *`, which its algebra does not tell.
pub fn selects_all(text: &str) -> bool {
    let mut head = Tokens::new(text).take_while(|token| *token != "{");
    head.find(|token| *token == "*" || token.starts_with(['?', '$', '('])) == Some("*")
}

fn iri_length(rest: &str) -> Option<usize> {
    let ends =
        |byte: u8| matches!(byte, 0..=b' ' | b'<' | b'>' | b'"' | b'{' | b'}' | b'|' | b'^' | b'`');
    let end = rest.bytes().skip(1).position(ends)? + 1;
    (rest.as_bytes()[end] == b'>').then_some(end + 1)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || matches!(byte, b'_' | b':' | b'%')
}

fn word_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let mut end = usize::from(matches!(bytes[0], b'?' | b'$'));
    while let Some(&byte) = bytes.get(end) {
        match byte {
            b'\\' if bytes.get(end + 1).is_some_and(u8::is_ascii) => end += 2,
            _ if is_word(byte) => end += 1,
            _ => break,
        }
    }
    // A backslash that escapes nothing is a token of its own.
    end.max(1)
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
