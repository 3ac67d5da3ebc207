//! An RDF document as quads to insert.

use oxrdf::Term;
use oxrdfio::{RdfFormat, RdfParseError, RdfParser};

use crate::event::{Quad, Value};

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
) -> Result<Vec<Quad>, RdfParseError> {
    let document = document.strip_prefix("\u{feff}".as_bytes()).unwrap_or(document);
    super::soundness::check(parser.format(), document).map_err(std::io::Error::other)?;
    let parser = match into {
        Destination::Graph(_) => parser.without_named_graphs(),
        Destination::Dataset => parser,
    };
    let mut quads: Vec<Quad> = Vec::new();
    for quad in parser.rename_blank_nodes().for_slice(document) {
        let oxrdf::Quad { subject, predicate, object, graph_name } = quad?;
        // Most quads repeat the subject before them, and can share its memory.
        let subject = Term::from(subject);
        let repeated = quads.last().map(|last| &last.subject).filter(|last| ***last == subject);
        quads.push(Quad {
            graph: match into {
                Destination::Graph(graph) => graph.clone(),
                Destination::Dataset => Value::of_graph(graph_name),
            },
            subject: repeated.cloned().unwrap_or_else(|| Value::new(subject)),
            predicate: Value::new(predicate),
            object: Value::new(object),
        });
    }
    Ok(quads)
}
