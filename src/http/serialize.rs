//! Writes results and quads, and refuses what a format cannot hold instead of writing it wrongly.

use std::io;

use oxrdf::{GraphNameRef, QuadRef, TermRef};
use oxrdfio::{RdfFormat, RdfSerializer, WriterQuadSerializer};
use sparesults::{QueryResultsFormat, QueryResultsSerializer};
use spareval::QueryResults;
use triplewire_engine::template::is_forbidden_in_xml;

use super::error::Result;
use super::negotiate::{CONSTRUCTED, Formats, TABLE, negotiate};
use super::request::HttpRequest;
use super::stream::Output;

pub fn results(
    results: QueryResults<'_>,
    request: &HttpRequest,
    output: &mut Output,
) -> Result<()> {
    match results {
        QueryResults::Boolean(answer) => {
            let format = choose_format(request, &TABLE, output)?;
            QueryResultsSerializer::from_format(format)
                .serialize_boolean_to_writer(output, answer)?;
        }
        QueryResults::Solutions(rows) => {
            let format = choose_format(request, &TABLE, output)?;
            let is_xml = format == QueryResultsFormat::Xml;
            let serializer = QueryResultsSerializer::from_format(format);
            let mut serializer = serializer.serialize_solutions_to_writer(
                Escaping { output, is_xml },
                rows.variables().to_vec(),
            )?;
            for row in rows {
                let row = row?;
                if is_xml {
                    row.iter().try_for_each(|(_, term)| fits_xml(term.as_ref()))?;
                }
                serializer.serialize(&row)?;
            }
            serializer.finish()?;
        }
        QueryResults::Graph(triples) => {
            let mut document = DocumentWriter::start(request, &CONSTRUCTED, output)?;
            for triple in triples {
                document.add(triple?.as_ref().in_graph(GraphNameRef::DefaultGraph))?;
            }
            document.finish()?;
        }
    }
    Ok(())
}

/// Negotiates the format of the answer, and sets its `Content-Type`.
fn choose_format<F: Copy>(
    request: &HttpRequest,
    formats: &Formats<F>,
    output: &mut Output,
) -> Result<F> {
    let (content_type, format) = negotiate(request, formats)?;
    output.set_content_type(content_type);
    Ok(format)
}

/// Writes quads in the RDF format that the client asks for.
pub struct DocumentWriter<W: io::Write> {
    format: RdfFormat,
    serializer: WriterQuadSerializer<Escaping<W>>,
}

impl<'a> DocumentWriter<&'a mut Output> {
    pub fn start(
        request: &HttpRequest,
        formats: &Formats<RdfFormat>,
        output: &'a mut Output,
    ) -> Result<Self> {
        Ok(Self::new(choose_format(request, formats, output)?, output))
    }
}

impl<W: io::Write> DocumentWriter<W> {
    pub fn new(format: RdfFormat, output: W) -> Self {
        let output = Escaping { output, is_xml: format == RdfFormat::RdfXml };
        Self { format, serializer: RdfSerializer::from_format(format).for_writer(output) }
    }

    pub fn add(&mut self, quad: QuadRef<'_>) -> io::Result<()> {
        if self.format == RdfFormat::RdfXml {
            fits_xml(quad.object)?;
            // The end of the predicate must be an XML name.
            let mut tail = quad
                .predicate
                .as_str()
                .chars()
                .rev()
                .take_while(|c| c.is_alphanumeric() || "_-.".contains(*c));
            if !tail.any(|c| c.is_alphabetic() || c == '_') {
                return Err(io::Error::other(format!(
                    "RDF/XML cannot name the predicate {}; ask for Turtle",
                    quad.predicate
                )));
            }
        }
        self.serializer.serialize_quad(quad)
    }

    pub fn finish(self) -> io::Result<()> {
        self.serializer.finish().map(drop)
    }
}

/// Escapes carriage returns in XML. The serialiser writes them as they are, and a reader would take
/// them for line feeds. It adds none of its own, so each one is part of a literal.
struct Escaping<W> {
    output: W,
    is_xml: bool,
}

impl<W: io::Write> io::Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.is_xml.then(|| bytes.iter().position(|byte| *byte == b'\r')).flatten() {
            Some(0) => self.output.write_all(b"&#13;").map(|()| 1),
            Some(before) => self.output.write(&bytes[..before]),
            None => self.output.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

fn fits_xml(term: TermRef<'_>) -> io::Result<()> {
    match term {
        TermRef::Literal(literal) if literal.value().contains(is_forbidden_in_xml) => {
            Err(io::Error::other(format!(
                "XML cannot hold the control character in {literal}; ask for another format"
            )))
        }
        TermRef::Triple(triple) => fits_xml(triple.object.as_ref()),
        _ => Ok(()),
    }
}
