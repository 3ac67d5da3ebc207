//! Two spellings that RDF parsers lose: the case of a language tag, and `^^xsd:string`.
//!
//! Jena takes `@en-GB` and `@en-gb` for two tags, and Virtuoso `"s"` and `"s"^^xsd:string` for two
//! terms, so a client's data must reach them as it was written. In Turtle, each such spelling is
//! replaced by a private language tag before the library parses it, and put back afterwards.

use std::borrow::Cow;
use std::collections::HashSet;

use indexmap::IndexSet;
use oxrdf::{Literal, NamedNodeRef};

use super::Tokens;
use crate::term::lexical::{check_full_tag, with_full_tag};

/// The datatype of a string that was written with `^^xsd:string`. No parser gives this IRI.
pub const TYPED_STRING: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("typed string");
const MARK: &str = "x-spelled-";
const XSD: &str = "<http://www.w3.org/2001/XMLSchema#";

/// Whether a parser keeps the case of language tags and an explicit `^^xsd:string`.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// Literals are normalized, as RDF compares them.
    Normal,
    AsWritten,
}

/// The spellings taken out of one text of Turtle or its kin.
#[derive(Default)]
pub struct SpellingMarks {
    /// Language tags, or nothing for a typed string.
    spellings: IndexSet<Option<String>>,
    /// The prefixes that stand for XML Schema, with their colons.
    xsd: HashSet<String>,
}

impl SpellingMarks {
    /// Replaces each spelling that the parser would lose by a private language tag.
    pub fn mark<'t>(&mut self, text: &'t str) -> Cow<'t, str> {
        let mut marked = String::new();
        let mut copied = 0;
        let mut tokens = Tokens::new(text);
        let mut previous = "";
        while let Some(token) = tokens.next() {
            let end = tokens.offset();
            if token.starts_with('<') && previous.ends_with(':') {
                if token.strip_prefix(XSD) == Some(">") {
                    self.xsd.insert(previous.to_owned());
                } else {
                    self.xsd.remove(previous);
                }
            } else if token.starts_with(['"', '\''])
                && end > copied
                && let Some((spelling, length)) = self.spelling(&text[end..])
            {
                let (number, _) = self.spellings.insert_full(spelling);
                marked.extend([&text[copied..end], "@", MARK, &number.to_string(), " "]);
                copied = end + length;
            }
            previous = token;
        }
        if copied == 0 { text.into() } else { (marked + &text[copied..]).into() }
    }

    /// The spelling that would be lost at the start of what follows a string, and its length.
    fn spelling(&self, rest: &str) -> Option<(Option<String>, usize)> {
        if let Some(tag) = rest.strip_prefix('@') {
            let tag = tag.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
            let is_lost = tag.contains(|c: char| c.is_ascii_uppercase()) || tag.starts_with(MARK);
            let is_valid = is_lost && check_full_tag(tag).is_ok();
            return is_valid.then(|| (Some(tag.to_owned()), 1 + tag.len()));
        }
        let mut tokens = Tokens::new(rest.strip_prefix("^^")?);
        let datatype = tokens.next()?;
        let is_string = datatype.strip_prefix(XSD) == Some("string>")
            || datatype.strip_suffix("string").is_some_and(|prefix| self.xsd.contains(prefix));
        let length = 2 + tokens.offset();
        (is_string && !rest[length..].starts_with('-')).then_some((None, length))
    }

    /// Gives a parsed literal the spelling that its private language tag stands for.
    pub fn restore(&self, literal: &mut Literal) {
        let number = literal.language().and_then(|tag| tag.strip_prefix(MARK)?.parse().ok());
        match number.and_then(|number| self.spellings.get_index(number)) {
            Some(Some(tag)) => *literal = with_full_tag(literal.value(), tag),
            Some(None) => *literal = Literal::new_typed_literal(literal.value(), TYPED_STRING),
            None => {}
        }
    }
}
