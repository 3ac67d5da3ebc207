//! JSON-LD, from which no statement is dropped in silence.
//!
//! The standard drops a statement whose IRI or language tag breaks the RFCs, and so does the library.
//! Its lenient mode keeps those. But that mode also keeps the keys that the context does not map,
//! with all below them, which JSON-LD has to leave out.

use std::error::Error;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use oxrdf::{BlankNode, GraphName, Literal, NamedNode, Quad, Term, TermRef};
use oxrdfio::{LoadedDocument, RdfParser};

use super::{Collector, Document, ParseError, with_lower_case_tag};
use crate::event::lexical::has_scheme;
use crate::limits::check_json;
use crate::sparql::TYPED_STRING;

/// Fetches a remote context by its URL.
pub type ContextLoader =
    Arc<dyn Fn(&str) -> Result<LoadedDocument, Box<dyn Error + Send + Sync>> + Send + Sync>;

pub fn read(document: &Document<'_>, quads: &mut Collector<'_>) -> Result<(), ParseError> {
    check_json(document.utf8())?;
    let mut unmapped_key = None;
    let mut loose_term = None;
    for quad in parse(document, document.parser().lenient()) {
        let quad = quad?;
        if !has_scheme(quad.predicate.as_str()) {
            unmapped_key.get_or_insert(quad.predicate.into_string());
            continue;
        }
        loose_term = loose_term.or_else(|| first_loose_term(&quad));
        quads.add(quad)?;
    }
    match (unmapped_key, loose_term) {
        (None, _) => Ok(()),
        (Some(key), Some(term)) => Err(ParseError::WouldBeDropped { term, key }),
        (Some(_), None) => {
            *quads = Collector::new(quads.into, quads.spelling, quads.cap);
            parse(document, document.parser()).try_for_each(|quad| quads.add(quad?))
        }
    }
}

fn parse<'d>(
    document: &Document<'d>,
    parser: RdfParser,
) -> impl Iterator<Item = Result<Quad, ParseError>> + use<'d> {
    let mut quads = parser.for_slice(document.utf8());
    if let Some(loader) = document.contexts.clone().map(AssertUnwindSafe) {
        quads = quads.with_document_loader(move |url| (*loader)(url));
    }
    quads.map(|quad| {
        let mut quad = quad?;
        // The stores' own readers of JSON-LD do not keep the case of a tag either.
        if let Term::Literal(literal) = quad.object {
            if literal.datatype() == TYPED_STRING {
                crate::event::lexical::check_iri(TYPED_STRING.as_str())?;
            }
            quad.object = with_lower_case_tag(literal).into();
        }
        Ok(quad)
    })
}

/// A term for which the strict mode would drop the quad.
fn first_loose_term(quad: &Quad) -> Option<String> {
    let graph = match &quad.graph_name {
        GraphName::NamedNode(iri) => Some(iri.into()),
        GraphName::BlankNode(node) => Some(node.into()),
        GraphName::DefaultGraph => None,
    };
    let terms =
        [quad.subject.as_ref().into(), quad.predicate.as_ref().into(), quad.object.as_ref()];
    let is_loose = |term: &TermRef<'_>| match term {
        TermRef::NamedNode(iri) => NamedNode::new(iri.as_str()).is_err(),
        TermRef::BlankNode(node) => BlankNode::new(node.as_str()).is_err(),
        TermRef::Literal(literal) => match literal.language() {
            Some(tag) => Literal::new_language_tagged_literal("", tag).is_err(),
            None => NamedNode::new(literal.datatype().as_str()).is_err(),
        },
    };
    terms.into_iter().chain(graph).find(is_loose).map(|term| term.to_string())
}
