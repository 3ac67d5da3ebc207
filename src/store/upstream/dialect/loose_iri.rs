//! Spells for Jena an IRI that fits SPARQL's grammar and not RFC 3987.
//!
//! Jena 4 stores such an IRI from Turtle, but refuses it between angle brackets in SPARQL. It does not
//! check what a prefixed name comes to. So the IRI is written as a valid start, and a local name.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use oxiri::Iri;
use triplewire_sparql::term::lexical::{self, ESCAPED_IN_NAMES, is_name_char};

/// Starts each of our prefixes, whose name goes on with its IRI in Base64. No client can guess it.
static MARK: LazyLock<String> = LazyLock::new(|| format!("iri{}", uuid::Uuid::new_v4().simple()));

/// Gives nothing for a valid IRI, and for one with a character that no local name can have.
pub fn prefixed_name(iri: &str) -> Option<String> {
    if Iri::parse(iri).is_ok() {
        return None;
    }
    let authority = iri.find("://").map_or(0, |scheme| scheme + 3);
    let ends = iri.match_indices(['#', '%', ':', '@', '/']).map(|(end, _)| end);
    let ends = Vec::from_iter(ends.filter(|end| *end > authority.max(iri.find(':').unwrap_or(0))));
    let sound = ends.partition_point(|end| Iri::parse(&iri[..*end]).is_ok());
    let (start, rest) = iri.split_at(ends[sound.checked_sub(1)?]);
    let mut name = format!("{}{}:", *MARK, BASE64_URL_SAFE_NO_PAD.encode(start));
    for c in rest.chars() {
        if ESCAPED_IN_NAMES.contains(c) {
            name.push('\\');
        } else if c != ':' && !is_name_char(c) {
            return None;
        }
        name.push(c);
    }
    Some(name)
}

/// The declarations of the prefixes that [`prefixed_name`] has put into a text.
pub fn declarations(text: &str) -> String {
    let names = text.split(&*MARK).skip(1).filter_map(|rest| Some(rest.split_once(':')?.0));
    let declaration = |encoded: &str| {
        let start = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?).ok()?;
        Some(format!("PREFIX {}{encoded}: {} ", *MARK, lexical::iri(start).ok()?))
    };
    BTreeSet::from_iter(names).into_iter().filter_map(declaration).collect()
}
