//! An RDF document as quads to insert.

use std::collections::HashMap;

use oxrdf::{Literal, Term};
use oxrdfio::{RdfFormat, RdfParser, RdfSyntaxError};

use crate::event::{Quad, Value};
use crate::limits::{Cap, Excess, memory};
use crate::sparql::{Marks, Spelling};

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Syntax(#[from] RdfSyntaxError),
    #[error("{0}")]
    Unsound(String),
    #[error(transparent)]
    Excess(#[from] Excess),
}

/// Where the triples of a document go.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// One graph. The document may name none.
    Graph(&'a Option<Value>),
    /// The graphs that the document names.
    Dataset,
}

/// The format of a media type, or else of a file name's extension.
pub fn format(media_type: Option<&str>, file_name: Option<&str>) -> Option<RdfFormat> {
    let declared = media_type.and_then(RdfFormat::from_media_type);
    let by_name = file_name.and_then(|name| RdfFormat::from_extension(name.rsplit_once('.')?.1));
    // Servers and browsers call every file that they do not know `text/plain`.
    let is_vague = media_type.is_some_and(|media_type| media_type.starts_with("text/plain"));
    let format = if is_vague { by_name.or(declared) } else { declared.or(by_name) };
    format.map(|format| if format == RdfFormat::N3 { RdfFormat::Turtle } else { format })
}

/// Parses a document. Its blank nodes are new ones.
pub fn parse(
    parser: RdfParser,
    document: &[u8],
    into: Destination<'_>,
    spelling: Spelling,
    cap: Cap,
) -> Result<Vec<Quad>, Flaw> {
    let document = document.strip_prefix("\u{feff}".as_bytes()).unwrap_or(document);
    super::soundness::check(parser.format(), document)?;
    // One literal may be all of it.
    memory::afford(2 * document.len())?;
    let (mut marks, format) = (Marks::default(), parser.format());
    let text = str::from_utf8(document).ok().filter(|_| spelling == Spelling::AsWritten);
    let is_like_turtle = !matches!(format, RdfFormat::RdfXml | RdfFormat::JsonLd { .. });
    let marked = text.filter(|_| is_like_turtle).map(|text| marks.mark(text));
    let tags = text.filter(|_| format == RdfFormat::RdfXml).map(xml_tags).unwrap_or_default();
    let parser = match into {
        Destination::Graph(_) => parser.without_named_graphs(),
        Destination::Dataset => parser,
    };
    let (mut quads, mut predicates) = (Vec::<Quad>::new(), HashMap::new());
    for quad in parser
        .clone()
        .rename_blank_nodes()
        .for_slice(marked.as_ref().map_or(document, |it| it.as_bytes()))
    {
        // An error must point into the client's own text.
        let unmarked =
            |error| parser.clone().for_slice(document).find_map(Result::err).unwrap_or(error);
        let oxrdf::Quad { subject, predicate, mut object, graph_name } = quad.map_err(unmarked)?;
        if let Term::Literal(literal) = &mut object {
            marks.restore(literal);
            if let Some(tag) = literal.language().and_then(|tag| tags.get(tag)) {
                *literal = Literal::new_language_tagged_literal_unchecked(literal.value(), *tag);
            }
        }
        // Most quads repeat the subject before them and an earlier predicate, and can share their memory.
        let subject = Term::from(subject);
        let repeated =
            quads.last().map(|last| &last.subject).filter(|last| last.shared() == Some(&subject));
        let predicate = predicates.entry(predicate).or_insert_with_key(|it| Value::new(it.clone()));
        quads.push(Quad {
            graph: match into {
                Destination::Graph(graph) => graph.clone(),
                Destination::Dataset => Value::of_graph(graph_name),
            },
            subject: repeated.cloned().unwrap_or_else(|| Value::new(subject)),
            predicate: predicate.clone(),
            object: Value::new(object),
        });
        cap.check(quads.len(), "the document has", "quads")?;
    }
    Ok(quads)
}

/// The prefixes that a document declares, as far as it can be parsed.
pub fn prefixes(format: RdfFormat, document: &[u8]) -> Vec<(String, String)> {
    let document = document.strip_prefix("\u{feff}".as_bytes()).unwrap_or(document);
    let parser = RdfParser::from_format(format).with_base_iri(crate::sparql::BASE);
    let (Ok(parser), Ok(())) = (parser, super::soundness::check(format, document)) else {
        return Vec::new();
    };
    let mut quads = parser.for_slice(document);
    // RDF/XML and JSON-LD forget theirs at the end of the element that has them.
    let mut found = Vec::from_iter(
        quads
            .next()
            .iter()
            .flat_map(|_| quads.prefixes())
            .map(|(name, iri)| (name.into(), iri.into())),
    );
    quads.by_ref().take_while(Result::is_ok).for_each(drop);
    found.extend(quads.prefixes().map(|(name, iri)| (name.into(), iri.into())));
    // XML's default namespace is a matter of its own syntax.
    found.retain(|(name, _): &(String, String)| format != RdfFormat::RdfXml || !name.is_empty());
    found
}

/// The first spelling of each language tag in an XML document.
fn xml_tags(text: &str) -> HashMap<String, &str> {
    let tags = text.split("xml:lang=").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    tags.collect::<Vec<_>>().into_iter().rev().map(|tag| (tag.to_lowercase(), tag)).collect()
}
