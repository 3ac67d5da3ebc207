//! How a value is written in each kind of text, so that it stays text there.

use minijinja::value::{Value, ValueKind};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};

use super::TemplateError;
use super::rdf::{self, Hole};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NOT_IN_TOKEN: &AsciiSet = &CONTROLS.add(b' ').add(b'.').add(b'*').add(b'>').add(b'%');

const RDF_MEDIA_TYPE_ENDINGS: [&str; 7] =
    ["turtle", "trig", "n3", "n-triples", "n-quads", "sparql-query", "sparql-update"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EscapeContext {
    Url,
    Form,
    Header,
    Json,
    /// Turtle, its relatives, and SPARQL.
    Rdf,
    /// XML and HTML.
    Xml,
    /// The recipients of a mail.
    Address,
    /// A mail's subject, or a line of the log.
    Line,
    /// The subject of a NATS message.
    Subject,
    /// The topic of an MQTT message.
    Topic,
    Text,
}

impl EscapeContext {
    pub fn of_media_type(content_type: &str) -> Self {
        let essence = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| essence.ends_with(ending));
        if ends_with(&["json", "jsonl"]) {
            Self::Json
        } else if ends_with(&RDF_MEDIA_TYPE_ENDINGS) {
            Self::Rdf
        } else if ends_with(&["xml", "html"]) {
            Self::Xml
        } else if ends_with(&["x-www-form-urlencoded"]) {
            Self::Form
        } else {
            Self::Text
        }
    }
}

/// The text of a template, while it is being rendered.
pub struct Output {
    context: EscapeContext,
    text: String,
    /// Whether the text ends inside a JSON string, and there after a backslash.
    in_string: bool,
    in_escape: bool,
    /// Where the values of a URL begin in the text.
    value_starts: Vec<usize>,
    holes: Vec<Hole>,
    /// The total length of the texts of the holes.
    hole_bytes: usize,
}

impl Output {
    pub fn new(context: EscapeContext) -> Self {
        Self {
            context,
            text: String::new(),
            in_string: false,
            in_escape: false,
            value_starts: Vec::new(),
            holes: Vec::new(),
            hole_bytes: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.text.len() + self.hole_bytes
    }

    /// Adds text of the template itself.
    pub fn push_fixed(&mut self, text: &str) {
        for byte in text.bytes() {
            self.in_string ^= byte == b'"' && !self.in_escape;
            self.in_escape = byte == b'\\' && !self.in_escape;
        }
        self.text += text;
    }

    /// Adds a value, whose `text` is JSON unless it is a string or nothing.
    pub fn push_value(&mut self, value: &Value, text: &str) -> Result<(), TemplateError> {
        let quoted = || serde_json::Value::from(text).to_string();
        let is_encoded = || {
            value.is_safe() && percent(&text.replace('%', "")).len() <= text.replace('%', "").len()
        };
        let is_json =
            || value.is_safe() && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let escaped = match self.context {
            EscapeContext::Url | EscapeContext::Form if is_encoded() => text.to_owned(),
            EscapeContext::Url | EscapeContext::Form => percent(text),
            EscapeContext::Header => utf8_percent_encode(text, CONTROLS).to_string(),
            EscapeContext::Subject => utf8_percent_encode(text, NOT_IN_TOKEN).to_string(),
            EscapeContext::Topic => text.chars().map(in_topic_level).collect(),
            EscapeContext::Json if self.in_string => {
                quoted()[1..].strip_suffix('"').unwrap_or_default().to_owned()
            }
            EscapeContext::Json if value.is_undefined() || value.is_none() => "null".to_owned(),
            EscapeContext::Json if value.as_str().is_some() && !is_json() => quoted(),
            EscapeContext::Xml if !value.is_safe() => escape_xml(text)?,
            // `tojson` leaves its quotes, which would end an attribute.
            EscapeContext::Xml if !text.contains('<') => text.replace('"', "&quot;"),
            EscapeContext::Rdf => {
                let is_term =
                    value.is_safe() || value.is_number() || value.kind() == ValueKind::Bool;
                self.hole_bytes += text.len();
                self.holes.push(Hole { at: self.text.len(), text: text.to_owned(), is_term });
                rdf::HOLE.to_owned()
            }
            EscapeContext::Address => escape_address(text, self.in_string)?,
            EscapeContext::Line => text.chars().map(on_one_line).collect(),
            EscapeContext::Json | EscapeContext::Xml | EscapeContext::Text => text.to_owned(),
        };
        if self.context == EscapeContext::Url {
            self.value_starts.push(self.text.len());
        }
        self.text += &escaped;
        Ok(())
    }

    /// Servers resolve `.` and `..` however they are encoded, and an empty segment names its parent.
    pub fn finish(self) -> Result<String, TemplateError> {
        let path = self.text.split(['?', '#']).next().unwrap_or_default();
        for start in self.value_starts.iter().filter(|start| **start <= path.len()) {
            let from = path[..*start].rfind('/').map_or(0, |slash| slash + 1);
            let segment = path[from..].split('/').next().unwrap_or_default();
            if matches!(&*percent_decode_str(segment).decode_utf8_lossy(), "" | "." | "..") {
                return Err(TemplateError::PathSegment(segment.into()));
            }
        }
        if self.context == EscapeContext::Subject && !is_subject(&self.text) {
            return Err(TemplateError::Subject(self.text));
        }
        if self.holes.is_empty() { Ok(self.text) } else { rdf::fill(&self.text, &self.holes) }
    }
}

pub fn is_subject(text: &str) -> bool {
    let is_forbidden = |character: char| character.is_whitespace() || character.is_control();
    text.split('.').all(|token| !matches!(token, "" | "*" | ">") && !token.contains(is_forbidden))
}

pub fn percent(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn is_forbidden_in_xml(character: char) -> bool {
    character < ' ' && !"\t\n\r".contains(character) || "\u{fffe}\u{ffff}".contains(character)
}

/// White space is escaped too, since a parser would normalise it in an attribute.
pub fn escape_xml(text: &str) -> Result<String, TemplateError> {
    if text.contains(is_forbidden_in_xml) {
        return Err(TemplateError::XmlCharacter(text.into()));
    }
    // The ampersand comes first, since the other references have one.
    let references = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\'', "&#39;"),
        ('\t', "&#9;"),
        ('\n', "&#10;"),
        ('\r', "&#13;"),
    ];
    Ok(references
        .iter()
        .fold(text.into(), |text, (special, reference)| text.replace(*special, reference)))
}

/// What has no `@` is a name, and is quoted if it has to be.
fn escape_address(text: &str, in_quotes: bool) -> Result<String, TemplateError> {
    let iri = text.strip_prefix("mailto:").and_then(|rest| rest.split('?').next());
    let address =
        iri.map_or(text.into(), |address| percent_decode_str(address).decode_utf8_lossy());
    let escaped = || address.replace('\\', "\\\\").replace('"', "\\\"");
    match address.contains([',', ';', ':', '<', '>', '(', ')', '[', ']', '"', '\\']) {
        is_special
            if address.contains(char::is_control) || (is_special && address.contains('@')) =>
        {
            Err(TemplateError::Address(text.into()))
        }
        true if in_quotes => Ok(escaped()),
        true => Ok(format!("\"{}\"", escaped())),
        false => Ok(address.into()),
    }
}

/// A topic may have any letters, so only what has a meaning there, or is forbidden, is percent-encoded.
fn in_topic_level(character: char) -> String {
    let is_noncharacter =
        matches!(character, '\u{fdd0}'..='\u{fdef}') || character as u32 & 0xfffe == 0xfffe;
    if character.is_control() || is_noncharacter || "/+#$%".contains(character) {
        percent(&character.to_string())
    } else {
        character.to_string()
    }
}

fn on_one_line(character: char) -> String {
    if character.is_control() {
        character.escape_default().to_string()
    } else {
        character.to_string()
    }
}
