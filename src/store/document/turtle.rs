//! Turtle, TriG, N-Triples and N-Quads.
//!
//! The library runs in its lenient mode, since it would otherwise refuse IRIs and language tags that
//! fit the grammar. What that mode lets by and the grammar does not is checked here.

use oxrdf::Term;
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::lexical::{self, BadTerm, ESCAPED_IN_NAMES};
use triplewire_sparql::{Spelling, SpellingMarks, TYPED_STRING, Tokens};

use super::{Collector, Document, ParseError};

pub fn read(document: &Document<'_>, quads: &mut Collector<'_>) -> Result<(), ParseError> {
    let bytes = document.utf8();
    check_tokens(&String::from_utf8_lossy(bytes))?;
    let parser = document.parser().lenient();
    let mut marks = SpellingMarks::default();
    let text = str::from_utf8(bytes).ok().filter(|_| quads.spelling == Spelling::AsWritten);
    let marked = text.map(|text| marks.mark(text));
    for quad in parser.clone().for_slice(marked.as_ref().map_or(bytes, |text| text.as_bytes())) {
        // An error must point into the client's own text.
        let unmarked =
            |error| parser.clone().for_slice(bytes).find_map(Result::err).unwrap_or(error);
        let mut quad = quad.map_err(unmarked)?;
        let mut innermost = &mut quad.object;
        while let Term::Triple(triple) = innermost {
            innermost = &mut triple.object;
        }
        if let Term::Literal(literal) = innermost {
            // Escapes could spell the datatype that only the marks may give.
            if literal.datatype() == TYPED_STRING {
                return Err(BadTerm::Character(TYPED_STRING.as_str().into(), ' ').into());
            }
            marks.restore(literal);
        }
        quads.add(quad)?;
    }
    Ok(())
}

/// Bounds the nesting, and refuses the names, IRIs and strings that the lenient mode would misread.
fn check_tokens(text: &str) -> Result<(), ParseError> {
    let mut depth = 0_usize;
    let mut triple_depth = 0_usize;
    let mut tokens = Tokens::new(text);
    while let Some(token) = tokens.next() {
        let start = tokens.offset() - token.len();
        let error_at =
            |cause: String| ParseError::At { line: text[..start].matches('\n').count() + 1, cause };
        match token.as_bytes() {
            b"[" | b"(" | b"{" => {
                Syntax::get().check_data_depth(depth)?;
                depth += 1;
            }
            b"]" | b")" | b"}" => depth = depth.saturating_sub(1),
            b"<<" => {
                triple_depth += 1;
                Syntax::get().check_triple_depth(triple_depth)?;
            }
            b">>" => triple_depth = triple_depth.saturating_sub(1),
            b"<" => return Err(error_at(why_not_an_iri(&text[start + 1..]))),
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {}
            [b'"' | b'\'', ..] if token.contains(['\n', '\r']) => {
                return Err(error_at("a string lacks its closing quote".into()));
            }
            [b'"' | b'\'' | b'<', ..] => {}
            _ if token
                .split('\\')
                .skip(1)
                .any(|rest| !rest.starts_with(|c| ESCAPED_IN_NAMES.contains(c))) =>
            {
                return Err(error_at(format!(
                    "a backslash in a name may stand only before one of {ESCAPED_IN_NAMES}"
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Why the text after a `<` is no IRI.
fn why_not_an_iri(rest: &str) -> String {
    let end = rest.find(|c| c != '\\' && lexical::is_forbidden_in_iri(c)).unwrap_or(rest.len());
    let start: String = rest[..end].chars().take(100).collect();
    match rest[end..].chars().next() {
        Some(forbidden) => {
            format!("the IRI <{start} lacks its `>`, or has the character {forbidden:?}")
        }
        None => format!("the IRI <{start} lacks its `>`"),
    }
}
