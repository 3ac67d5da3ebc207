//! The escapes of SPARQL text.

use std::borrow::Cow;

use super::Tokens;
use crate::term::lexical::is_name_char;

/// The character of the `\uXXXX` or `\UXXXXXXXX` that `text` starts with, and the escape's length.
/// Encoders for Java and JSON write a character beyond 16 bits as two escapes, which is taken too.
pub fn code_point(text: &str) -> Option<(char, usize)> {
    let number = |text: &str, start: &str, digits: usize| {
        let hex = text.strip_prefix(start)?.get(..digits)?;
        u32::from_str_radix(hex, 16).ok().filter(|_| !hex.starts_with('+'))
    };
    if let Some(long) = number(text, "\\U", 8) {
        return Some((char::from_u32(long)?, 10));
    }
    let first = number(text, "\\u", 4)?;
    if let Some(character) = char::from_u32(first) {
        return Some((character, 6));
    }
    let second = number(&text[6..], "\\u", 4)?;
    let character = char::decode_utf16([first as u16, second as u16]).next()?.ok()?;
    Some((character, 12))
}

/// Like [`code_point`], but for any escape that a string may have.
pub fn in_string(text: &str) -> Option<(char, usize)> {
    let character = match text.as_bytes().get(1)? {
        b't' => '\t',
        b'b' => '\u{8}',
        b'n' => '\n',
        b'r' => '\r',
        b'f' => '\u{c}',
        sign @ (b'"' | b'\'' | b'\\') => char::from(*sign),
        _ => return code_point(text),
    };
    Some((character, 2))
}

/// Resolves the escapes of characters in names, variables and keywords.
///
/// Parsers disagree on an escaped quote, bracket or line end outside a string, which could make one
/// text two different requests. Those escapes stay, and so are refused.
pub fn resolve_outside_terms(text: &str) -> Cow<'_, str> {
    if !text.contains("\\u") && !text.contains("\\U") {
        return text.into();
    }
    let mut resolved = String::new();
    let mut copied = 0;
    let mut tokens = Tokens::new(text);
    while let Some(token) = tokens.next() {
        if token.starts_with(['"', '\'', '<']) {
            continue;
        }
        let token_start = tokens.offset() - token.len();
        for (offset, _) in token.match_indices('\\') {
            let start = token_start + offset;
            if let Some((character, length)) = code_point(&text[start..])
                && start >= copied
                && (is_name_char(character) || character == ':')
            {
                resolved.push_str(&text[copied..start]);
                resolved.push(character);
                copied = start + length;
            }
        }
    }
    if copied == 0 { text.into() } else { (resolved + &text[copied..]).into() }
}
