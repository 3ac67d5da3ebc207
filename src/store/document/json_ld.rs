//! JSON-LD, from which no statement is dropped in silence.
//!
//! The standard drops a statement whose IRI or language tag breaks the RFCs, and so does the library.
//! Its lenient mode keeps those. But in either mode it reads the keys that the context does not map,
//! which JSON-LD has to leave out with all below them. So a document with such keys is read again
//! without them.

use std::collections::HashSet;
use std::error::Error;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use json_event_parser::{JsonEvent, SliceJsonParser, WriterJsonSerializer};
use oxrdf::{BlankNode, Quad, Term, TermRef};
use oxrdfio::LoadedDocument;
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::limits::{check_json, memory};
use triplewire_sparql::term::lexical::{check_iri, has_scheme};

use super::{Collector, Document, ParseError, with_lower_case_tag};

/// The memory that the library takes for one probe, as JSON and as a quad.
const PROBE_BYTES: usize = 512;

/// Fetches a remote context by its URL.
pub type ContextLoader =
    Arc<dyn Fn(&str) -> Result<LoadedDocument, Box<dyn Error + Send + Sync>> + Send + Sync>;

pub fn read(document: &Document<'_>, quads: &mut Collector<'_>) -> Result<(), ParseError> {
    check_json(document.utf8())?;
    let mut signs = UnmappedKeySigns::default();
    let mut outcome = Ok(());
    for quad in parse(document, document.utf8()) {
        if let Ok(quad) = &quad {
            signs.observe(quad);
        }
        // An error does not count if it turns out to lie below an unmapped key.
        outcome = outcome.and_then(|()| add(quad?, quads));
    }
    let unmapped = unmapped_entries(document, &signs)?;
    if unmapped.is_empty() {
        return outcome;
    }
    *quads = Collector::new(quads.into, quads.spelling, quads.cap);
    let mapped = rewrite(document.utf8(), |entry| {
        if unmapped.contains(&entry.number) { EntryEdit::Remove } else { EntryEdit::Keep }
    })?;
    parse(document, &mapped).try_for_each(|quad| add(quad?, quads))
}

fn parse<'j>(
    document: &Document<'_>,
    json: &'j [u8],
) -> impl Iterator<Item = Result<Quad, ParseError>> + use<'j> {
    let mut quads = document.parser().lenient().for_slice(json);
    if let Some(loader) = document.contexts.clone().map(AssertUnwindSafe) {
        quads = quads.with_document_loader(move |url| (*loader)(url));
    }
    quads.map(|quad| Ok(quad?))
}

fn add(mut quad: Quad, quads: &mut Collector<'_>) -> Result<(), ParseError> {
    // JSON-LD allows a blank node as a property, and leaves it out of RDF.
    if quad.predicate.as_str().starts_with("_:") {
        return Ok(());
    }
    // The stores' own readers of JSON-LD do not keep the case of a tag either.
    if let Term::Literal(literal) = quad.object {
        if literal.datatype() == TYPED_STRING {
            check_iri(TYPED_STRING.as_str())?;
        }
        quad.object = with_lower_case_tag(literal).into();
    }
    quads.add(quad)
}

/// Whether a key names no property unless a context maps it. A faulty URL or URN was meant as one.
fn needs_mapping(key: &str) -> bool {
    if !has_scheme(key) {
        return !key.starts_with("_:");
    }
    check_iri(key).is_err() && !key.contains("://") && !key.starts_with("urn:")
}

/// The signs of unmapped keys in the quads of a document.
#[derive(Default)]
struct UnmappedKeySigns {
    /// The keys that came out as predicates. Another context may map the same key elsewhere.
    keys: HashSet<String>,
    /// Any key beside the outermost `@graph` makes that a blank node's graph, even a key with no value.
    has_blank_graph: bool,
}

impl UnmappedKeySigns {
    fn observe(&mut self, quad: &Quad) {
        if needs_mapping(quad.predicate.as_str()) {
            self.keys.insert(quad.predicate.as_str().to_owned());
        }
        self.has_blank_graph |= quad.graph_name.is_blank_node();
    }

    fn include(&self, entry: &Entry<'_>) -> bool {
        self.keys.contains(entry.key)
            || self.has_blank_graph && entry.is_outermost && !entry.key.starts_with('@')
    }
}

/// The numbers of the entries whose keys are not mapped where they stand.
///
/// Only the library knows which context is active at a key. So each key in question is repeated with a
/// numbered blank node as its value, and the quad of that probe shows what the key expands to.
fn unmapped_entries(
    document: &Document<'_>,
    signs: &UnmappedKeySigns,
) -> Result<HashSet<usize>, ParseError> {
    if signs.keys.is_empty() && !signs.has_blank_graph {
        return Ok(HashSet::new());
    }
    let prefix = BlankNode::default().into_string();
    let mut probes = 0;
    let probed = rewrite(document.utf8(), |entry| {
        if !signs.include(entry) {
            return EntryEdit::Keep;
        }
        probes += 1;
        EntryEdit::Probe(format!("_:{prefix}{} {}", entry.number, entry.key))
    })?;
    if probes == 0 {
        return Ok(HashSet::new());
    }
    memory::check_available(probes * PROBE_BYTES + 2 * probed.len())?;
    let unmapped_entry = |quad: Quad| {
        // Below `@reverse`, the probe is the subject.
        [quad.object.as_ref(), quad.subject.as_ref().into()].into_iter().find_map(|term| {
            let TermRef::BlankNode(node) = term else { return None };
            let (number, key) = node.as_str().strip_prefix(&prefix)?.split_once(' ')?;
            number.parse().ok().filter(|_| quad.predicate.as_str() == key && needs_mapping(key))
        })
    };
    Ok(parse(document, &probed).flatten().filter_map(unmapped_entry).collect())
}

/// A key of a JSON object, with its value.
struct Entry<'a> {
    /// The entry's position among all entries of the document.
    number: usize,
    key: &'a str,
    is_outermost: bool,
}

enum EntryEdit {
    Keep,
    Remove,
    /// Puts another entry before it, with the same key and a node of this identifier as its value.
    Probe(String),
}

/// Copies JSON, and edits the entries that are not part of a context.
fn rewrite(
    json: &[u8],
    mut edit: impl FnMut(&Entry<'_>) -> EntryEdit,
) -> Result<Vec<u8>, ParseError> {
    memory::check_available(2 * json.len())?;
    let mut parser = SliceJsonParser::new(json);
    let mut output = WriterJsonSerializer::new(Vec::new());
    let mut number = 0;
    let mut depth = 0;
    // While a value is copied or removed as a whole: the depth of its key, and which of the two.
    let mut whole: Option<(usize, EntryEdit)> = None;
    loop {
        let event = parser.parse_next().map_err(std::io::Error::from)?;
        match event {
            JsonEvent::Eof => return Ok(output.finish()?),
            JsonEvent::StartObject | JsonEvent::StartArray => depth += 1,
            JsonEvent::EndObject | JsonEvent::EndArray => depth -= 1,
            JsonEvent::ObjectKey(_) => number += 1,
            _ => {}
        }
        let is_key = matches!(event, JsonEvent::ObjectKey(_));
        if let (JsonEvent::ObjectKey(key), None) = (&event, &whole) {
            match edit(&Entry { number, key, is_outermost: depth == 1 }) {
                EntryEdit::Keep if key == "@context" => whole = Some((depth, EntryEdit::Keep)),
                EntryEdit::Keep => {}
                EntryEdit::Remove => whole = Some((depth, EntryEdit::Remove)),
                EntryEdit::Probe(id) => {
                    output.serialize_event(event.clone())?;
                    output.serialize_event(JsonEvent::StartObject)?;
                    output.serialize_event(JsonEvent::ObjectKey("@id".into()))?;
                    output.serialize_event(JsonEvent::String(id.into()))?;
                    output.serialize_event(JsonEvent::EndObject)?;
                }
            }
        }
        if !matches!(whole, Some((_, EntryEdit::Remove))) {
            output.serialize_event(event)?;
        }
        whole.take_if(|(key_depth, _)| !is_key && *key_depth == depth);
    }
}
