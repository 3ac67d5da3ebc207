//! The IRIs and language tags that Triplewire takes: those that fit the grammar of Turtle and SPARQL.
//!
//! Published data has many that RFC 3987 and BCP 47 forbid, such as `<http://a/b#c#d>` and
//! `@zh-classical`, and other stores hold them.

use std::borrow::Cow;

use oxiri::Iri;
use oxrdf::{BaseDirection, Literal, LiteralRef, NamedNode};

/// The signs that a backslash lets into a local name.
pub const ESCAPED_IN_NAMES: &str = "_~.-!$&'()*+,;=/?#@%";

#[derive(Debug, thiserror::Error)]
pub enum BadTerm {
    #[error("{0:?} is not an IRI, since it has the character {1:?}")]
    Character(String, char),
    #[error("{0:?} is not an IRI, since it has no scheme")]
    Relative(String),
    #[error("{0:?} is not a language tag")]
    Tag(String),
}

pub fn is_forbidden_in_iri(c: char) -> bool {
    matches!(c, '\0'..=' ' | '<' | '>' | '"' | '{' | '}' | '|' | '^' | '`' | '\\')
}

pub fn has_scheme(iri: &str) -> bool {
    let rest = iri.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
    iri.starts_with(|c: char| c.is_ascii_alphabetic()) && rest.starts_with(':')
}

pub fn check_iri(iri: &str) -> Result<(), BadTerm> {
    match iri.chars().find(|c| is_forbidden_in_iri(*c)) {
        Some(forbidden) => Err(BadTerm::Character(iri.into(), forbidden)),
        None if !has_scheme(iri) => Err(BadTerm::Relative(iri.into())),
        None => Ok(()),
    }
}

pub fn iri(text: impl Into<String>) -> Result<NamedNode, BadTerm> {
    let text = text.into();
    check_iri(&text)?;
    Ok(NamedNode::new_unchecked(text))
}

/// Resolves a relative IRI. An absolute IRI stays as it is, with any `..` in its path.
pub fn resolve(base: &Iri<String>, reference: &str) -> Result<NamedNode, BadTerm> {
    if has_scheme(reference) {
        return iri(reference);
    }
    iri(base.resolve_unchecked(reference).into_inner())
}

pub fn check_language_tag(tag: &str) -> Result<(), BadTerm> {
    let mut subtags = tag.split('-');
    let consists_of = |subtag: &str, is_allowed: fn(&u8) -> bool| {
        !subtag.is_empty() && subtag.as_bytes().iter().all(is_allowed)
    };
    let is_valid = subtags.next().is_some_and(|first| consists_of(first, u8::is_ascii_alphabetic))
        && subtags.all(|subtag| consists_of(subtag, u8::is_ascii_alphanumeric));
    if is_valid { Ok(()) } else { Err(BadTerm::Tag(tag.into())) }
}

/// SPARQL's `langMatches`, which is the basic filtering of RFC 4647.
pub fn language_matches(tag: &str, range: &str) -> bool {
    let mut subtags = tag.split('-');
    match range {
        "*" => !tag.is_empty(),
        _ => range
            .split('-')
            .all(|wanted| subtags.next().is_some_and(|own| own.eq_ignore_ascii_case(wanted))),
    }
}

/// A string with a language tag, which is put in lower case.
pub fn tagged(text: impl Into<String>, tag: &str) -> Result<Literal, BadTerm> {
    check_language_tag(tag)?;
    Ok(Literal::new_language_tagged_literal_unchecked(text, tag.to_ascii_lowercase()))
}

/// As [`tagged`], with a base direction if there is one.
pub fn directed(
    text: impl Into<String>,
    tag: &str,
    direction: Option<&str>,
) -> Result<Literal, BadTerm> {
    let literal = tagged(text, tag)?;
    let Some(direction) = direction else { return Ok(literal) };
    let full = format!("{}--{direction}", tag.to_ascii_lowercase());
    check_full_tag(&full)?;
    Ok(with_full_tag(literal.value(), &full))
}

/// The language tag of a literal with any base direction, as they are written after `@`.
pub fn full_tag(literal: LiteralRef<'_>) -> Option<Cow<'_, str>> {
    let tag = literal.language()?;
    Some(literal.direction().map_or(tag.into(), |direction| format!("{tag}--{direction}").into()))
}

/// The inverse of [`full_tag`]. The tag is neither checked nor put in lower case.
pub fn with_full_tag(text: impl Into<String>, full: &str) -> Literal {
    match split_full_tag(full) {
        (tag, Some(direction)) => {
            Literal::new_directional_language_tagged_literal_unchecked(text, tag, direction)
        }
        (tag, None) => Literal::new_language_tagged_literal_unchecked(text, tag),
    }
}

pub fn check_full_tag(full: &str) -> Result<(), BadTerm> {
    check_language_tag(split_full_tag(full).0)
}

fn split_full_tag(full: &str) -> (&str, Option<BaseDirection>) {
    match full.rsplit_once("--") {
        Some((tag, "ltr")) => (tag, Some(BaseDirection::Ltr)),
        Some((tag, "rtl")) => (tag, Some(BaseDirection::Rtl)),
        _ => (full, None),
    }
}

/// `PN_CHARS_BASE`: what starts a prefix. With `_`, it is what starts a name in XML.
pub fn is_name_start(c: char) -> bool {
    matches!(c,
        'A'..='Z' | 'a'..='z' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}'
        | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

/// `PN_CHARS`: what continues a name. With `.`, it is what continues a name in XML.
pub fn is_name_char(c: char) -> bool {
    is_name_start(c)
        || matches!(c, '_' | '-' | '0'..='9' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
}
