//! Writes results and quads, and refuses what a format cannot hold instead of writing it wrongly.

use std::io;

use oxrdf::{GraphNameRef, QuadRef, TermRef};
use oxrdfio::{RdfFormat, RdfSerializer, WriterQuadSerializer};
use sparesults::{QueryResultsFormat, QueryResultsSerializer};
use spareval::QueryResults;
use triplewire_engine::template::is_forbidden_in_xml;

use super::failure::Result;
use super::incoming::Incoming;
use super::negotiate::{CONSTRUCTED, Menu, TABLE, negotiate};
use super::stream::Output;

pub fn results(results: QueryResults<'_>, request: &Incoming, output: &mut Output) -> Result<()> {
    match results {
        QueryResults::Boolean(answer) => {
            let format = output.choose(negotiate(request, &TABLE)?);
            QueryResultsSerializer::from_format(format)
                .serialize_boolean_to_writer(output, answer)?;
        }
        QueryResults::Solutions(rows) => {
            let format = output.choose(negotiate(request, &TABLE)?);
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

pub struct DocumentWriter<'a> {
    format: RdfFormat,
    serializer: WriterQuadSerializer<Escaping<'a>>,
}

impl<'a> DocumentWriter<'a> {
    pub fn start(
        request: &Incoming,
        menu: &Menu<RdfFormat>,
        output: &'a mut Output,
    ) -> Result<Self> {
        let format = output.choose(negotiate(request, menu)?);
        let output = Escaping { output, is_xml: format == RdfFormat::RdfXml };
        Ok(Self { format, serializer: RdfSerializer::from_format(format).for_writer(output) })
    }

    pub fn add(&mut self, quad: QuadRef<'_>) -> io::Result<()> {
        if self.format == RdfFormat::RdfXml {
            fits_xml(quad.object)?;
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

/// The library writes a carriage return into XML as it is, where a reader would take it for a line
/// feed. It writes none of its own, so each one is part of a literal.
struct Escaping<'a> {
    output: &'a mut Output,
    is_xml: bool,
}

impl io::Write for Escaping<'_> {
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
        _ => Ok(()),
    }
}
