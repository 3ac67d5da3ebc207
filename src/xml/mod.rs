//! XML from outside: bytes to text, and text to a tree, within bounds.

mod entities;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use roxmltree::{Document, ParsingOptions};
use triplewire_sparql::limits::{LimitExceeded, Syntax, memory};
use xmlparser::{ElementEnd, Token, Tokenizer};

use self::entities::EntityError;
use crate::config::{ENTITY_GROWTH, XML_NAMES};

/// The memory that one token takes in the tree, whose lists may have twice the room that they need.
const TOKEN_BYTES: usize = 160;
/// The XML declaration lies within this many bytes of the start.
const DECLARATION_BYTES: usize = 1_024;
/// The labels of ASCII, which the library reads as Windows-1252, as browsers do.
const ASCII_LABELS: [&str; 3] = ["us-ascii", "ascii", "ansi_x3.4-1968"];

/// The namespace of `its:dir`, which gives the base direction of a text.
pub const ITS: &str = "http://www.w3.org/2005/11/its";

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
    Truncated,
    #[error("its entities expand past the limit of {ENTITY_GROWTH} times its size")]
    EntityGrowth,
    #[error(
        "it has more than the limit of {XML_NAMES} entities, attributes of one element, or namespaces in scope"
    )]
    TooManyNames,
    #[error(
        "its DOCTYPE gives an attribute of <{0}> a default value; write that value on each element"
    )]
    AttributeDefault(String),
    #[error("its DOCTYPE may not have declarations")]
    Declarations,
    #[error("at line {line}, {cause}")]
    Entity { line: usize, cause: EntityError },
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
}

/// Decodes by the first of these that is there, as RFC 7303 says: a byte order mark, the `charset`
/// of the media type, the XML declaration. Without any, the text is UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Result<Cow<'a, str>, XmlError> {
    memory::check_available(bytes.len())?;
    let label = charset.map(str::to_owned).or_else(|| declared_encoding(bytes));
    match (Encoding::for_bom(bytes), label) {
        (Some((encoding, mark)), _) => decode_as(encoding, &bytes[mark..]),
        (None, None) => decode_as(UTF_8, bytes),
        (None, Some(label)) => decode_by_label(label.trim(), bytes),
    }
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, XmlError> {
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.ok_or(XmlError::Undecodable(encoding.name()))
}

fn decode_by_label<'a>(label: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, XmlError> {
    let encoding = Encoding::for_label(label.as_bytes())
        .ok_or_else(|| XmlError::UnknownEncoding(label.to_owned()))?;
    if ASCII_LABELS.iter().any(|ascii| label.eq_ignore_ascii_case(ascii)) && !bytes.is_ascii() {
        return Err(XmlError::Undecodable("US-ASCII"));
    }
    let text = decode_as(encoding, bytes)?;
    // The library also reads ISO 8859-1, -9 and -11 as the Windows code pages that extend them.
    // Those have letters and signs where ISO has the controls from U+0080 to U+009F.
    let code_page = encoding.name().strip_prefix("windows-");
    let is_control = |byte: &u8| (0x80..=0x9F).contains(byte);
    if code_page.is_none_or(|number| label.contains(number)) || !bytes.iter().any(is_control) {
        return Ok(text);
    }
    let characters = bytes.iter().zip(text.chars());
    Ok(characters.map(|(byte, c)| if is_control(byte) { char::from(*byte) } else { c }).collect())
}

fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.trim_ascii_start();
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    // The tokenizer knows a declaration only by a space after its name.
    let start = start.replace(['\t', '\r', '\n'], " ");
    let Token::Declaration { encoding, .. } = Tokenizer::from(&*start).next()?.ok()? else {
        return None;
    };
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    encoding.map(|label| label.to_string()).filter(|label| !label.eq_ignore_ascii_case("UTF-16"))
}

/// The same document in the plain form that `parse` reads rightly: each line ends in a line feed, and
/// internal entities are expanded. No external entity or DTD is fetched.
pub fn normalize(text: &str) -> Result<Cow<'_, str>, XmlError> {
    let mut text = Cow::Borrowed(text);
    if text.contains('\r') {
        memory::check_available(2 * text.len())?;
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if let Some((declaration, rest)) = split_unusual_declaration(&text) {
        memory::check_available(text.len())?;
        text = (line_ends(declaration) + rest).into();
    }
    Ok(entities::expand(&text)?.map_or(text, Cow::Owned))
}

/// The tree builder refuses a declaration with white space before it, or a line end after its name.
fn split_unusual_declaration(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_ascii_start().strip_prefix("<?xml")?;
    let is_unusual = rest.starts_with([' ', '\t', '\n']) && !text.starts_with("<?xml ");
    if is_unusual { text.split_once("?>") } else { None }
}

/// What stands in for removed text, so that errors name the lines of the original.
fn line_ends(removed: &str) -> String {
    removed.matches('\n').collect()
}

/// Builds the tree of a document that `normalize` has given.
pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    check_bounds(text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Ok(Document::parse_with_options(text, options)?)
}

/// Refuses a document whose tree would cost far more time or memory than its size.
fn check_bounds(text: &str) -> Result<(), XmlError> {
    // For each open element, how many namespaces are declared on it and around it.
    let mut open = Vec::new();
    let mut namespaces = 0;
    let mut attributes = 0;
    let mut tree_bytes = 0;
    for token in Tokenizer::from(text) {
        let token = token?;
        match token {
            Token::DtdStart { .. } => return Err(XmlError::Declarations),
            Token::ElementStart { .. } => {
                Syntax::get().check_data_depth(open.len())?;
                namespaces = open.last().copied().unwrap_or(0);
                attributes = 0;
            }
            Token::Attribute { prefix, local, .. } => {
                attributes += 1;
                namespaces += usize::from(prefix == "xmlns" || local == "xmlns");
                if attributes.max(namespaces) > XML_NAMES {
                    return Err(XmlError::TooManyNames);
                }
                // An element that declares a namespace gets its own list of all that are in scope.
                tree_bytes += if prefix == "xmlns" { 2 * namespaces } else { 0 };
            }
            Token::ElementEnd { end: ElementEnd::Open, .. } => open.push(namespaces),
            Token::ElementEnd { end: ElementEnd::Close(..), .. } => {
                open.pop();
            }
            _ => {}
        }
        if !matches!(token, Token::ElementEnd { .. }) {
            tree_bytes += TOKEN_BYTES;
            memory::check_available(tree_bytes)?;
        }
    }
    if open.is_empty() { Ok(()) } else { Err(XmlError::Truncated) }
}
