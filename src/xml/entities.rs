//! Replaces the references to a document's internal entities, as sections 3.3.3 and 4.4 of XML 1.0 say.
//!
//! The tree builder reads an entity's value as it is written. XML first replaces the character
//! references in that value, and reads the result again at each use.

use std::collections::{HashMap, HashSet};

use triplewire_sparql::limits::memory;
use xmlparser::{ElementEnd, EntityDefinition, Token, Tokenizer};

use super::{XmlError, line_ends};
use crate::config::{ENTITY_GROWTH, XML_NAMES};

/// Entities may stand for this much in any document, however short it is.
const SMALL_GROWTH: usize = 1 << 16;
/// How deep references may nest. This also stops an entity that refers to itself.
const MAX_DEPTH: usize = 10;
/// A declaration cannot change what these stand for.
const PREDEFINED: [&str; 5] = ["amp", "lt", "gt", "quot", "apos"];

#[derive(Debug, thiserror::Error)]
pub enum EntityError {
    #[error("an & starts no reference; write &amp;, also in the value of an entity")]
    Ampersand,
    #[error("an entity puts a < into an attribute; write &lt; in its value")]
    MarkupInAttribute,
    #[error("the value of an entity is not well-formed: {0}")]
    Malformed(xmlparser::Error),
    #[error("an element starts or ends in an entity, and does not do both there")]
    Unbalanced,
    #[error(
        "the value of an entity refers to a parameter entity, which only an external DTD may do"
    )]
    Parameter,
    #[error("entities refer to each other more than {MAX_DEPTH} deep")]
    Depth,
}

/// The document without its DOCTYPE, or `None` if that declares nothing. Lines keep their numbers.
pub fn expand(text: &str) -> Result<Option<String>, XmlError> {
    let mut tokens = Tokenizer::from(text);
    let start = loop {
        match tokens.next().transpose()? {
            Some(Token::DtdStart { span, .. }) => break span,
            Some(Token::ElementStart { .. }) | None => return Ok(None),
            Some(_) => {}
        }
    };
    let (doctype, end) = Doctype::read(text, start.end(), &mut tokens)?;
    memory::check_available(2 * text.len())?;
    let mut expander = Expander {
        doctype: &doctype,
        output: [&text[..start.start()], &line_ends(&text[start.start()..end])].concat(),
        growth_left: text.len().saturating_mul(ENTITY_GROWTH).max(SMALL_GROWTH),
        depth: 0,
    };
    expander.content(text, end, tokens)?;
    Ok(Some(expander.output))
}

#[derive(Default)]
struct Doctype<'a> {
    /// The replacement text of each general entity. An external entity has none.
    entities: HashMap<&'a str, Option<String>>,
    /// The names of the parameter entities.
    parameters: HashSet<&'a str>,
    /// The elements that have an attribute with a default value.
    with_defaults: HashSet<&'a str>,
}

impl<'a> Doctype<'a> {
    /// Reads the declarations from the offset `end` on, and gives the offset after the DOCTYPE.
    fn read(
        text: &'a str,
        mut end: usize,
        tokens: &mut Tokenizer<'a>,
    ) -> Result<(Self, usize), XmlError> {
        let mut doctype = Self::default();
        for token in tokens {
            let token = token?;
            // The tokenizer passes over the declarations that are not entities.
            let skipped = text[end..token.span().start()].split('>');
            doctype.with_defaults.extend(skipped.filter_map(element_with_default));
            end = token.span().end();
            match token {
                Token::DtdEnd { .. } => return Ok((doctype, end)),
                Token::EntityDeclaration { name, definition, span } => {
                    if doctype.refers_to_parameter(definition) {
                        let line = text[..end].matches('\n').count() + 1;
                        return Err(XmlError::Entity { line, cause: EntityError::Parameter });
                    }
                    if text[span.start()..name.start()].contains('%') {
                        doctype.parameters.insert(name.as_str());
                    } else if !PREDEFINED.contains(&name.as_str()) {
                        let entity = doctype.entities.entry(name.as_str());
                        entity.or_insert_with(|| replacement_text(definition));
                    }
                }
                _ => {}
            }
            let entities = doctype.entities.len() + doctype.parameters.len();
            if entities.max(doctype.with_defaults.len()) > XML_NAMES {
                return Err(XmlError::TooManyNames);
            }
        }
        Err(XmlError::Truncated)
    }

    /// Any other `%` is taken as it is, since IRIs have them.
    fn refers_to_parameter(&self, definition: EntityDefinition<'_>) -> bool {
        let EntityDefinition::EntityValue(value) = definition else { return false };
        let mut references =
            value.as_str().split('%').skip(1).filter_map(|rest| rest.split_once(';'));
        references.any(|(name, _)| self.parameters.contains(name))
    }
}

fn element_with_default(declaration: &str) -> Option<&str> {
    let list = declaration.trim_start().strip_prefix("<!ATTLIST")?;
    list.split_whitespace().next().filter(|_| list.contains(['"', '\'']))
}

/// An entity's value with its character references replaced, and all other references as they are.
fn replacement_text(definition: EntityDefinition<'_>) -> Option<String> {
    let EntityDefinition::EntityValue(value) = definition else { return None };
    let mut pieces = value.as_str().split("&#");
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        match piece.split_once(';').and_then(|(number, rest)| Some((character(number)?, rest))) {
            Some((character, rest)) => {
                text.push(character);
                text.push_str(rest);
            }
            // A wrong reference is refused where the entity is used.
            None => text.extend(["&#", piece]),
        }
    }
    Some(text)
}

fn character(number: &str) -> Option<char> {
    let (digits, radix) = number.strip_prefix('x').map_or((number, 10), |digits| (digits, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

/// Where in the document a reference stands.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Text,
    Attribute,
}

struct Expander<'a> {
    doctype: &'a Doctype<'a>,
    output: String,
    /// How many more bytes references may stand for.
    growth_left: usize,
    /// How many entities are being replaced, one inside the other.
    depth: usize,
}

impl Expander<'_> {
    /// Copies `source` from the offset `copied` on, where `tokens` start.
    fn content(
        &mut self,
        source: &str,
        mut copied: usize,
        tokens: Tokenizer<'_>,
    ) -> Result<(), XmlError> {
        let mut open = 0_isize;
        for token in tokens {
            let token = match token {
                Err(error) if self.depth > 0 => {
                    return Err(self.error(EntityError::Malformed(error)));
                }
                token => token?,
            };
            let span = match token {
                Token::Attribute { value, .. } => value,
                token => token.span(),
            };
            self.output.push_str(&source[copied..span.start()]);
            copied = span.end();
            match token {
                Token::Attribute { .. } => self.references(&span, Position::Attribute)?,
                Token::Text { .. } => self.references(&span, Position::Text)?,
                Token::Cdata { text, .. } => self.characters(&text, Position::Text),
                _ => self.output.push_str(&span),
            }
            match token {
                Token::ElementStart { .. } if self.doctype.with_defaults.contains(&span[1..]) => {
                    return Err(XmlError::AttributeDefault(span[1..].to_owned()));
                }
                Token::ElementStart { .. } => open += 1,
                Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. } => {
                    open -= 1;
                }
                _ => {}
            }
            if open < 0 {
                break;
            }
        }
        if open != 0 && self.depth > 0 {
            return Err(self.error(EntityError::Unbalanced));
        }
        self.output.push_str(&source[copied..]);
        Ok(())
    }

    /// Writes text that may have references. The tree builder resolves or refuses the undeclared ones.
    fn references(&mut self, text: &str, position: Position) -> Result<(), XmlError> {
        let mut pieces = text.split('&');
        self.characters(pieces.next().unwrap_or_default(), position);
        for piece in pieces {
            let (name, rest) =
                piece.split_once(';').ok_or_else(|| self.error(EntityError::Ampersand))?;
            match self.doctype.entities.get(name) {
                Some(Some(replacement)) => self.entity(replacement, position)?,
                _ => self.output.extend(["&", name, ";"]),
            }
            self.characters(rest, position);
        }
        Ok(())
    }

    fn entity(&mut self, replacement: &str, position: Position) -> Result<(), XmlError> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(EntityError::Depth));
        }
        if position == Position::Attribute && replacement.contains('<') {
            return Err(self.error(EntityError::MarkupInAttribute));
        }
        self.growth_left =
            self.growth_left.checked_sub(replacement.len() + 1).ok_or(XmlError::EntityGrowth)?;
        memory::check_available(self.output.len() + replacement.len())?;
        self.depth += 1;
        match position {
            Position::Attribute => self.references(replacement, position)?,
            Position::Text => {
                let tokens = Tokenizer::from_fragment(replacement, 0..replacement.len());
                self.content(replacement, 0, tokens)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Writes characters so that the tree builder reads them as XML means them in this position.
    fn characters(&mut self, text: &str, position: Position) {
        for character in text.chars() {
            match (character, position) {
                ('\n', _) if self.depth == 0 => self.output.push('\n'),
                ('\t' | '\n' | '\r', Position::Attribute) => self.output.push(' '),
                ('\n', Position::Text) => self.output.push_str("&#10;"),
                ('\r', Position::Text) => self.output.push_str("&#13;"),
                ('"', Position::Attribute) => self.output.push_str("&#34;"),
                ('\'', Position::Attribute) => self.output.push_str("&#39;"),
                ('&', _) => self.output.push_str("&amp;"),
                ('<', _) => self.output.push_str("&lt;"),
                ('>', _) => self.output.push_str("&gt;"),
                _ => self.output.push(character),
            }
        }
    }

    fn error(&self, cause: EntityError) -> XmlError {
        XmlError::Entity { line: self.output.matches('\n').count() + 1, cause }
    }
}
