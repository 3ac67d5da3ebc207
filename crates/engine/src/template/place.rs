//! How a value is written in each place, so that it stays text there.

use minijinja::value::{Value, ValueKind};
use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};

use super::rdf::{self, Hole};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NOT_IN_TOKEN: &AsciiSet = &CONTROLS.add(b' ').add(b'.').add(b'*').add(b'>').add(b'%');

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EscapeContext {
    Url,
    Form,
    Header,
    Json,
    /// Turtle, its relatives, and SPARQL.
    Rdf,
    /// HTML too.
    Xml,
    /// The recipients of a mail.
    Address,
    /// A mail's subject, or a line of the log.
    Line,
    /// That of a NATS message.
    Subject,
    Text,
}

impl EscapeContext {
    pub fn of_media_type(content_type: &str) -> Self {
        let essence = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        let is = |endings: &[&str]| endings.iter().any(|ending| essence.ends_with(ending));
        match () {
            () if is(&["json", "jsonl"]) => Self::Json,
            () if is(&[
                "turtle",
                "trig",
                "n3",
                "n-triples",
                "n-quads",
                "sparql-query",
                "sparql-update",
            ]) =>
            {
                Self::Rdf
            }
            () if is(&["xml", "html"]) => Self::Xml,
            () if is(&["x-www-form-urlencoded"]) => Self::Form,
            () => Self::Text,
        }
    }
}

pub struct Output {
    place: EscapeContext,
    text: String,
    /// Whether the text ends inside a JSON string, and there after a backslash.
    in_string: bool,
    in_escape: bool,
    /// Where the values of a URL begin in the text.
    starts: Vec<usize>,
    holes: Vec<Hole>,
    /// How long the texts of the holes are.
    held: usize,
}

impl Output {
    pub fn new(place: EscapeContext) -> Self {
        Self {
            place,
            text: String::new(),
            in_string: false,
            in_escape: false,
            starts: Vec::new(),
            holes: Vec::new(),
            held: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.text.len() + self.held
    }

    /// Adds text of the template itself.
    pub fn fixed(&mut self, text: &str) {
        for byte in text.bytes() {
            self.in_string ^= byte == b'"' && !self.in_escape;
            self.in_escape = byte == b'\\' && !self.in_escape;
        }
        self.text += text;
    }

    /// Adds a value, whose `text` is JSON unless it is a string or nothing.
    pub fn value(&mut self, value: &Value, text: &str) -> Result<(), String> {
        let quoted = || serde_json::Value::from(text).to_string();
        let is_encoded = || {
            value.is_safe() && percent(&text.replace('%', "")).len() <= text.replace('%', "").len()
        };
        let is_json =
            || value.is_safe() && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let escaped = match self.place {
            EscapeContext::Url | EscapeContext::Form if is_encoded() => text.to_owned(),
            EscapeContext::Url | EscapeContext::Form => percent(text),
            EscapeContext::Header => utf8_percent_encode(text, CONTROLS).to_string(),
            EscapeContext::Subject => utf8_percent_encode(text, NOT_IN_TOKEN).to_string(),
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
                self.held += text.len();
                self.holes.push(Hole { at: self.text.len(), text: text.to_owned(), is_term });
                rdf::HOLE.to_owned()
            }
            EscapeContext::Address => address(text, self.in_string)?,
            EscapeContext::Line => text.chars().map(on_one_line).collect(),
            EscapeContext::Json | EscapeContext::Xml | EscapeContext::Text => text.to_owned(),
        };
        self.starts.extend((self.place == EscapeContext::Url).then_some(self.text.len()));
        self.text += &escaped;
        Ok(())
    }

    /// Servers resolve `.` and `..` however they are encoded, and an empty segment names its parent.
    pub fn finish(self) -> Result<String, String> {
        let path = self.text.split(['?', '#']).next().unwrap_or_default();
        for start in self.starts.iter().filter(|start| **start <= path.len()) {
            let from = path[..*start].rfind('/').map_or(0, |slash| slash + 1);
            let segment = path[from..].split('/').next().unwrap_or_default();
            if matches!(&*percent_decode_str(segment).decode_utf8_lossy(), "" | "." | "..") {
                return Err(format!("{segment:?} cannot be a path segment"));
            }
        }
        if self.place == EscapeContext::Subject && !is_subject(&self.text) {
            return Err(format!("{:?} has a token that is empty, or is no plain word", self.text));
        }
        if self.holes.is_empty() { Ok(self.text) } else { rdf::fill(&self.text, &self.holes) }
    }
}

pub fn is_subject(text: &str) -> bool {
    let is_odd = |c: char| c.is_whitespace() || c.is_control();
    text.split('.').all(|token| !matches!(token, "" | "*" | ">") && !token.contains(is_odd))
}

pub fn percent(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn is_forbidden_in_xml(c: char) -> bool {
    c < ' ' && !"\t\n\r".contains(c) || "\u{fffe}\u{ffff}".contains(c)
}

/// White space is escaped too, since a parser would normalise it in an attribute.
pub fn escape_xml(text: &str) -> Result<String, String> {
    if text.contains(is_forbidden_in_xml) {
        return Err(format!("XML cannot hold the control character in {text:?}"));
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
        .fold(text.into(), |text, (sign, reference)| text.replace(*sign, reference)))
}

/// What has no `@` is a name, and is quoted if it has to be.
fn address(text: &str, in_quotes: bool) -> Result<String, String> {
    let iri = text.strip_prefix("mailto:").and_then(|rest| rest.split('?').next());
    let own = iri.map_or(text.into(), |address| percent_decode_str(address).decode_utf8_lossy());
    let escaped = || own.replace('\\', "\\\\").replace('"', "\\\"");
    match own.contains([',', ';', ':', '<', '>', '(', ')', '[', ']', '"', '\\']) {
        is_special if own.contains(char::is_control) || (is_special && own.contains('@')) => {
            Err(format!("{text:?} is not one address"))
        }
        true if in_quotes => Ok(escaped()),
        true => Ok(format!("\"{}\"", escaped())),
        false => Ok(own.into()),
    }
}

fn on_one_line(c: char) -> String {
    if c.is_control() { c.escape_default().to_string() } else { c.to_string() }
}
