//! An RDF document as quads to insert.

mod json_ld;
mod rdf_xml;
mod turtle;
mod xml_literal;

use std::collections::HashMap;

use oxiri::Iri;
use oxrdf::{BlankNode, GraphName, Literal, NamedNode, Term};
use oxrdfio::{RdfFormat, RdfParser, RdfSyntaxError};
use triplewire_sparql::limits::{Cap, LimitExceeded, check_json, memory};
use triplewire_sparql::term::lexical::{self, BadTerm};
use triplewire_sparql::term::{Quad, Value, nested};
use triplewire_sparql::{Spelling, TYPED_STRING};

use crate::xml::{self, XmlError};
pub use json_ld::ContextLoader;

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error(transparent)]
    Syntax(#[from] RdfSyntaxError),
    #[error(transparent)]
    Xml(XmlError),
    #[error(transparent)]
    Term(#[from] BadTerm),
    #[error("at line {line}, {cause}")]
    At { line: usize, cause: String },
    #[error("it names the graph {0}, and it is written to one graph")]
    NamedGraph(GraphName),
    #[error(transparent)]
    Json(#[from] std::io::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

impl From<XmlError> for ParseError {
    fn from(error: XmlError) -> Self {
        match error {
            XmlError::Limit(exceeded) => Self::Limit(exceeded),
            error => Self::Xml(error),
        }
    }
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

pub struct Document<'a> {
    pub format: RdfFormat,
    pub bytes: &'a [u8],
    /// The IRI that relative IRIs are resolved against.
    pub base: &'a str,
    /// The `charset` of the media type. Only RDF/XML may have another encoding than UTF-8.
    pub charset: Option<&'a str>,
    /// Fetches the remote contexts of JSON-LD.
    pub contexts: Option<ContextLoader>,
}

impl<'a> Document<'a> {
    pub fn new(format: RdfFormat, bytes: &'a [u8]) -> Self {
        Self { format, bytes, base: triplewire_sparql::BASE, charset: None, contexts: None }
    }

    /// Reads the document, and gives its blank nodes new labels.
    pub fn quads(
        &self,
        into: Destination<'_>,
        spelling: Spelling,
        cap: Cap,
    ) -> Result<Vec<Quad>, ParseError> {
        // One literal may be all of the document.
        memory::check_available(2 * self.bytes.len())?;
        let mut quads = Collector::new(into, spelling, cap);
        match self.format {
            RdfFormat::RdfXml => {
                let text = xml::decode(self.bytes, self.charset)?;
                let base = Iri::parse_unchecked(self.base.to_owned());
                rdf_xml::read(&xml::parse(&xml::normalize(&text)?)?, base, &mut quads)?;
            }
            RdfFormat::JsonLd { .. } => json_ld::read(self, &mut quads)?,
            _ => turtle::read(self, &mut quads)?,
        }
        Ok(quads.quads)
    }

    /// The prefixes that the document declares, as far as it can be parsed.
    pub fn prefixes(&self) -> Vec<(String, String)> {
        match self.format {
            RdfFormat::RdfXml => return self.xml_prefixes().unwrap_or_default(),
            RdfFormat::JsonLd { .. } if check_json(self.utf8()).is_err() => return Vec::new(),
            _ => {}
        }
        let owned = |(name, iri): (&str, &str)| (name.to_owned(), iri.to_owned());
        let mut quads = self.parser().for_slice(self.utf8());
        // JSON-LD forgets its prefixes at the end of the object that has them.
        quads.next();
        let mut found = Vec::from_iter(quads.prefixes().map(owned));
        while let Some(Ok(_)) = quads.next() {}
        found.extend(quads.prefixes().map(owned));
        found
    }

    fn xml_prefixes(&self) -> Result<Vec<(String, String)>, XmlError> {
        let text = xml::decode(self.bytes, self.charset)?;
        let text = xml::normalize(&text)?;
        let tree = xml::parse(&text)?;
        let root = tree.root_element();
        // XML's default namespace is a matter of its own syntax.
        let namespaces = root.first_element_child().unwrap_or(root).namespaces();
        Ok(namespaces
            .filter_map(|known| Some((known.name()?.into(), known.uri().into())))
            .collect())
    }

    /// The library's parser. It cannot take a base that only fits Turtle's grammar.
    fn parser(&self) -> RdfParser {
        let parser = RdfParser::from_format(self.format);
        let without_fragment = self.base.split('#').next().unwrap_or_default();
        parser.clone().with_base_iri(without_fragment).unwrap_or(parser)
    }

    /// The bytes without a byte order mark.
    fn utf8(&self) -> &'a [u8] {
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes)
    }
}

/// Checks the quads of a document, and gives its blank nodes new labels.
struct Collector<'a> {
    into: Destination<'a>,
    spelling: Spelling,
    cap: Cap,
    quads: Vec<Quad>,
    /// Quads that repeat a predicate or a blank node share its memory.
    predicates: HashMap<NamedNode, Value>,
    blank_nodes: HashMap<BlankNode, Value>,
}

impl<'a> Collector<'a> {
    fn new(into: Destination<'a>, spelling: Spelling, cap: Cap) -> Self {
        Self {
            into,
            spelling,
            cap,
            quads: Vec::new(),
            predicates: HashMap::new(),
            blank_nodes: HashMap::new(),
        }
    }

    fn add(&mut self, quad: oxrdf::Quad) -> Result<(), ParseError> {
        let oxrdf::Quad { subject, predicate, object, graph_name } = quad;
        let graph = match (self.into, graph_name) {
            (Destination::Graph(graph), GraphName::DefaultGraph) => graph.clone(),
            (Destination::Graph(_), named) => return Err(ParseError::NamedGraph(named)),
            (Destination::Dataset, GraphName::DefaultGraph) => None,
            (Destination::Dataset, GraphName::NamedNode(iri)) => Some(self.value(iri.into())?),
            (Destination::Dataset, GraphName::BlankNode(node)) => Some(self.value(node.into())?),
        };
        // Most quads repeat the subject before them, and can share its memory.
        let subject = Term::from(subject);
        let subject = match self.quads.last().map(|last| &last.subject) {
            Some(last) if subject.is_named_node() && last.shared() == Some(&subject) => {
                last.clone()
            }
            _ => self.value(subject)?,
        };
        let predicate = match self.predicates.get(&predicate) {
            Some(known) => known.clone(),
            None => {
                let value = self.value(predicate.clone().into())?;
                self.predicates.entry(predicate).or_insert(value).clone()
            }
        };
        let object = self.value(object)?;
        // A long base or prefix is copied into each IRI.
        memory::check_available(subject.size() + predicate.size() + object.size())?;
        self.quads.push(Quad { graph, subject, predicate, object });
        Ok(self.cap.check(self.quads.len(), "the document has", "quads")?)
    }

    fn value(&mut self, term: Term) -> Result<Value, BadTerm> {
        Ok(match term {
            Term::NamedNode(iri) => lexical::check_iri(iri.as_str()).map(|()| Value::new(iri))?,
            Term::BlankNode(label) => {
                let new_node = || Value::new(BlankNode::default());
                self.blank_nodes.entry(label).or_insert_with(new_node).clone()
            }
            Term::Literal(literal) => Value::new(self.literal(literal)?),
            Term::Triple(triple) => {
                let [subject, predicate, object] = nested::parts(&triple)
                    .map(|part| self.value(part.into()).map(Value::into_term));
                let relabelled = nested::triple_term(subject?, predicate?, object?);
                Value::new(relabelled.expect("each term has kept its kind"))
            }
        })
    }

    fn literal(&self, literal: Literal) -> Result<Literal, BadTerm> {
        let Some(tag) = literal.language() else {
            if literal.datatype() != TYPED_STRING {
                lexical::check_iri(literal.datatype().as_str())?;
            }
            return Ok(literal);
        };
        lexical::check_language_tag(tag)?;
        Ok(if self.spelling == Spelling::Normal { with_lower_case_tag(literal) } else { literal })
    }
}

fn with_lower_case_tag(literal: Literal) -> Literal {
    let tag = lexical::full_tag(literal.as_ref());
    match tag.filter(|tag| tag.contains(|c: char| c.is_ascii_uppercase())) {
        Some(tag) => lexical::with_full_tag(literal.value(), &tag.to_ascii_lowercase()),
        None => literal,
    }
}
