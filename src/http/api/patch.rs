//! Writes changes as RDF Patch, as Jena's reader takes it.

use std::fmt::Write;

use oxrdf::vocab::xsd;
use oxrdf::{LiteralRef, Term};
use triplewire_sparql::term::lexical::is_forbidden_in_iri;
use triplewire_sparql::term::{Quad, nested};

use crate::history::Patch;

/// The header of a patch that ends at this commit.
pub fn header(directory: &str, commit: u64) -> String {
    format!("H id <urn:triplewire:{directory}:commit:{commit}> .\n")
}

/// The net change of one commit, after headers that say when it was made, and by whom.
pub fn transaction(Patch { time, user, origin, change, .. }: &Patch) -> String {
    let [user, origin] = [user, origin].map(|name| LiteralRef::new_simple_literal(name));
    let mut text =
        format!("H time {} .\nH user {user} .\nH origin {origin} .\nTX .\n", time.literal());
    for quad in &change.removed {
        write_row(&mut text, 'D', quad);
    }
    for quad in &change.added {
        write_row(&mut text, 'A', quad);
    }
    text + "TC .\n"
}

fn write_row(text: &mut String, code: char, quad: &Quad) {
    text.push(code);
    for value in [&quad.subject, &quad.predicate, &quad.object].into_iter().chain(&quad.graph) {
        text.push(' ');
        write_term(text, value.clone().into_term());
    }
    text.push_str(" .\n");
}

fn write_term(text: &mut String, term: Term) {
    match term {
        Term::NamedNode(iri) => write_iri(text, iri.as_str()),
        // Jena drops the first character of a label that is written as in N-Quads.
        Term::BlankNode(node) => write_iri(text, &format!("_:{}", node.as_str())),
        Term::Literal(literal)
            if literal.language().is_some() || literal.datatype() == xsd::STRING =>
        {
            _ = write!(text, "{literal}");
        }
        Term::Literal(literal) => {
            _ = write!(text, "{}^^", LiteralRef::new_simple_literal(literal.value()));
            write_iri(text, literal.datatype().as_str());
        }
        Term::Triple(triple) => {
            text.push_str("<<(");
            for part in nested::parts(&triple) {
                text.push(' ');
                write_term(text, part.into());
            }
            text.push_str(" )>>");
        }
    }
}

/// An upstream store may hold IRIs and labels with characters that would end the term, so those are escaped.
fn write_iri(text: &mut String, iri: &str) {
    text.push('<');
    for character in iri.chars() {
        if is_forbidden_in_iri(character) {
            _ = write!(text, "\\u{:04X}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text.push('>');
}

#[cfg(test)]
mod tests {
    use oxrdf::{BlankNode, Literal, NamedNode};

    use super::*;

    #[test]
    fn no_term_can_end_its_row() {
        let odd = NamedNode::new_unchecked("urn:a b>\n");
        for (term, expected) in [
            (Term::from(odd.clone()), r"<urn:a\u0020b\u003E\u000A>"),
            (BlankNode::new_unchecked("-1:a b").into(), r"<_:-1:a\u0020b>"),
            (
                Literal::new_typed_literal("\"\r", odd).into(),
                r#""\"\r"^^<urn:a\u0020b\u003E\u000A>"#,
            ),
        ] {
            let mut text = String::new();
            write_term(&mut text, term);
            assert_eq!(text, expected);
        }
    }
}
