//! XML from outside: bytes to text, and text to a tree, within bounds.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, ParsingOptions};
use xmlparser::{ElementEnd, EntityDefinition, Token, Tokenizer};

use crate::limits::{ENTITY_GROWTH, Excess, Syntax, XML_NAMES, memory};

/// The memory that one token takes in the tree, whose lists may have twice the room that they need.
const TOKEN_BYTES: usize = 160;
/// The XML declaration lies within this many bytes of the start.
const DECLARATION_BYTES: usize = 1_024;
/// Entities may stand for this much in any document, however short it is.
const SMALL_GROWTH: usize = 1 << 16;

#[derive(Debug, thiserror::Error)]
pub enum XmlError {
    #[error("the encoding {0:?} is not known")]
    UnknownEncoding(String),
    #[error(
        "the bytes are not {0}; name their encoding in the XML declaration, and no other as charset"
    )]
    Undecodable(&'static str),
    #[error(transparent)]
    Token(#[from] xmlparser::Error),
    #[error(transparent)]
    Tree(#[from] roxmltree::Error),
    #[error("the XML ends before its root element does")]
    Cut,
    #[error("its entities expand past the limit of {ENTITY_GROWTH} times its size")]
    EntityGrowth,
    #[error(
        "it has more than the limit of {XML_NAMES} entities, attributes of one element, or namespaces in scope"
    )]
    TooManyNames,
    #[error("its DOCTYPE gives an attribute a default value; write that value on each element")]
    AttributeDefault,
    #[error(transparent)]
    Excess(#[from] Excess),
}

/// Decodes by the first of these that is there, as RFC 7303 says: a byte order mark, the `charset`
/// of the media type, the XML declaration. Without any, the text is UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Result<Cow<'a, str>, XmlError> {
    memory::afford(bytes.len())?;
    let label = charset.map(str::to_owned).or_else(|| declared_encoding(bytes));
    let (encoding, mark) = match (Encoding::for_bom(bytes), label) {
        (Some(marked), _) => marked,
        (None, None) => (UTF_8, 0),
        // The library follows browsers, which read this as Windows-1252.
        (None, Some(label)) if label.eq_ignore_ascii_case("ISO-8859-1") => {
            return Ok(encoding_rs::mem::decode_latin1(bytes));
        }
        (None, Some(label)) => {
            (Encoding::for_label(label.as_bytes()).ok_or(XmlError::UnknownEncoding(label))?, 0)
        }
    };
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.ok_or(XmlError::Undecodable(encoding.name()))
}

fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    let Token::Declaration { encoding, .. } = Tokenizer::from(&*start).next()?.ok()? else {
        return None;
    };
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    encoding.map(|label| label.to_string()).filter(|label| !label.eq_ignore_ascii_case("UTF-16"))
}

/// Reads a document with its internal entities. No external entity or DTD is fetched.
pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    check_bounds(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Ok(Document::parse_with_options(text, options)?)
}

/// Refuses a document whose tree would cost far more time or memory than its size.
fn check_bounds(text: &str) -> Result<(), XmlError> {
    let mut entities = HashMap::new();
    // For each open element, how many namespaces are declared on it and around it.
    let mut open = Vec::new();
    let mut namespaces = 0;
    let mut attributes = 0;
    let mut previous_end = 0;
    let mut tokens = 0;
    let mut growth = Growth::new(text);
    for token in Tokenizer::from(text) {
        let token = token?;
        // The tokenizer passes over the declarations of a DOCTYPE that are not entities.
        check_skipped(&text[previous_end..token.span().start()], open.is_empty())?;
        previous_end = token.span().end();
        match token {
            Token::EntityDeclaration {
                name,
                definition: EntityDefinition::EntityValue(value),
                ..
            } => {
                // A parameter entity may have the name of a general one, so all values count.
                entities.entry(name.as_str()).or_insert_with(Vec::new).push(value.as_str());
                let has_markup = value.contains('<');
                if tokens > XML_NAMES || (has_markup && value.matches('=').count() > XML_NAMES) {
                    return Err(XmlError::TooManyNames);
                }
            }
            Token::ElementStart { .. } => {
                check_depth(open.len())?;
                namespaces = open.last().copied().unwrap_or(0);
                attributes = 0;
            }
            Token::Attribute { prefix, local, value, .. } => {
                attributes += 1;
                namespaces += usize::from(prefix == "xmlns" || local == "xmlns");
                if attributes.max(namespaces) > XML_NAMES {
                    return Err(XmlError::TooManyNames);
                }
                growth.add(&value, &entities, 0)?;
                // An element that declares a namespace gets its own list of all that are in scope.
                growth.tree_bytes += if prefix == "xmlns" { 2 * namespaces } else { 0 };
            }
            Token::ElementEnd { end: ElementEnd::Open, .. } => open.push(namespaces),
            Token::ElementEnd { end: ElementEnd::Close(..), .. } => drop(open.pop()),
            Token::Text { text } => growth.add(&text, &entities, 0)?,
            Token::Comment { .. } if open.is_empty() => continue,
            _ => {}
        }
        tokens += 1;
        if !matches!(token, Token::ElementEnd { .. }) {
            growth.tree_bytes += TOKEN_BYTES;
            memory::afford(growth.tree_bytes)?;
        }
    }
    if open.is_empty() { Ok(()) } else { Err(XmlError::Cut) }
}

/// The tree would lack the default values of attributes, which would change what it means.
fn check_skipped(declarations: &str, is_before_root: bool) -> Result<(), XmlError> {
    let has_default = |declaration: &str| {
        declaration.trim_start().starts_with("<!ATTLIST") && declaration.contains(['"', '\''])
    };
    if is_before_root && declarations.split('>').any(has_default) {
        return Err(XmlError::AttributeDefault);
    }
    Ok(())
}

fn check_depth(depth: usize) -> Result<(), Excess> {
    let most = Syntax::get().max_data_nesting;
    if depth < most {
        return Ok(());
    }
    let what = format!("the document nests deeper than the limit of {most}");
    Err(Excess::new("max-data-nesting", what))
}

/// Counts what references to entities add to a document.
struct Growth {
    /// How many more bytes they may stand for.
    left: usize,
    tree_bytes: usize,
}

impl Growth {
    /// The tree builder refuses references that nest deeper than this.
    const DEPTH: usize = 10;

    fn new(document: &str) -> Self {
        Self { left: document.len().saturating_mul(ENTITY_GROWTH).max(SMALL_GROWTH), tree_bytes: 0 }
    }

    fn add(
        &mut self,
        text: &str,
        entities: &HashMap<&str, Vec<&str>>,
        depth: usize,
    ) -> Result<(), XmlError> {
        if entities.is_empty() || depth > Self::DEPTH {
            return Ok(());
        }
        let names = text.split('&').skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
        for value in names.filter_map(|name| entities.get(name)).flatten() {
            self.left = self.left.checked_sub(value.len() + 1).ok_or(XmlError::EntityGrowth)?;
            self.tree_bytes += value.len() + TOKEN_BYTES * value.matches('<').count();
            self.add(value, entities, depth + 1)?;
        }
        Ok(())
    }
}
