//! The events of an MQTT message, and the form in which a dead letter keeps one that has none.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use oxrdf::Literal;
use oxrdf::vocab::xsd;
use triplewire_engine::rules::{External, ExternalField, InvalidField};
use triplewire_sparql::limits::QUOTED_CHARS;
use triplewire_sparql::term::{Fields, Name, Value};

use super::document::has_positions;
use super::format::parse_json;
use super::{Format, Header, Posted, ReadError, first_character, value};
use crate::outside::charset;

pub struct Message {
    pub topic: String,
    pub payload: Vec<u8>,
    pub content_type: Option<String>,
}

impl Message {
    /// The levels of the topic replace the payload's fields of the same names.
    pub fn read(&self, rule: &External) -> Result<Vec<Posted>, ReadError> {
        let levels = rule.topic.as_ref().and_then(|topic| topic.matches(&self.topic));
        let levels = levels.ok_or_else(|| ReadError::OtherTopic(self.topic.clone()))?;
        let of_topic = read_texts(levels.into_iter(), rule, field_of_level)?;
        let mut groups = self.read_payload(rule)?;
        for fields in groups.iter_mut().flat_map(|group| &mut group.events) {
            fields.merge(&of_topic);
        }
        Ok(groups)
    }

    /// Few senders name a content type, so the first character tells the format.
    fn read_payload(&self, rule: &External) -> Result<Vec<Posted>, ReadError> {
        let content_type = self.content_type.as_deref().unwrap_or_default();
        let charset = charset(content_type);
        let mut whole =
            rule.fields.iter().filter(|(_, field)| field.path.as_deref() == Some("")).peekable();
        let is_text = rule.each.is_none()
            && whole.clone().any(|(_, field)| field.datatype == Some(xsd::STRING.into()));
        let start = first_character(&self.payload).filter(|_| !is_text);
        let format = match (Format::of(content_type), start) {
            (Some(format), Some(_)) => format,
            (_, Some('{' | '[')) => Format::Json,
            (_, Some('<')) => Format::Xml,
            (_, Some(_)) if has_positions(rule) => Format::Csv(Header::Absent),
            (_, Some(_)) if whole.peek().is_none() => return Err(ReadError::BareValue),
            _ => {
                let text = Format::Json.decode(&self.payload, charset.as_deref())?;
                let fields = read_texts(whole.map(|(name, _)| (name, &*text)), rule, |_| {
                    ExternalField::default()
                })?;
                return Ok(vec![Posted { id: None, events: vec![fields] }]);
            }
        };
        let text = format.decode(&self.payload, charset.as_deref())?;
        let is_cloud_event = format == Format::Json
            && text.contains("\"specversion\"")
            && parse_json(&text)?.get("specversion").is_some();
        if is_cloud_event { Format::CloudEvent } else { format }.read(&text, rule)
    }

    /// The fields of its dead letter.
    pub fn to_fields(&self) -> Fields {
        let payload = match str::from_utf8(&self.payload) {
            Ok(text) => ("payload", Literal::from(text)),
            Err(_) => {
                let encoded = BASE64_STANDARD.encode(&self.payload);
                ("payloadBase64", Literal::new_typed_literal(encoded, xsd::BASE_64_BINARY))
            }
        };
        self.fields_with(payload)
    }

    /// The fields of the dead letter of a message that is too large to keep.
    pub fn to_excerpt(&self) -> Fields {
        let start = &self.payload[..self.payload.len().min(QUOTED_CHARS)];
        self.fields_with(("payloadStart", Literal::from(&*String::from_utf8_lossy(start))))
    }

    fn fields_with(&self, payload: (&str, Literal)) -> Fields {
        let content_type = self.content_type.as_deref().map(|text| ("contentType", text.into()));
        let fields =
            [("topic", Literal::from(&*self.topic)), payload].into_iter().chain(content_type);
        fields.map(|(name, literal)| (name.into(), Value::new(literal))).collect()
    }

    /// The inverse of [`Self::to_fields`].
    pub fn of_fields(fields: &Fields) -> Option<Self> {
        let text = |name| fields.get(name).map(Value::text);
        let payload = match text("payload") {
            Some(payload) => payload.into_bytes(),
            None => BASE64_STANDARD.decode(text("payloadBase64")?).ok()?,
        };
        Some(Self { topic: text("topic")?, payload, content_type: text("contentType") })
    }
}

/// A level names something, so `1.10` must not become `1.1`. Only an integer keeps its spelling as a number.
fn field_of_level(text: &str) -> ExternalField {
    let is_integer = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
    ExternalField { datatype: (!is_integer).then(|| xsd::STRING.into()), ..Default::default() }
}

fn read_texts<'a>(
    texts: impl Iterator<Item = (&'a Name, &'a str)>,
    rule: &External,
    untyped: impl Fn(&str) -> ExternalField,
) -> Result<Fields, ReadError> {
    let fields = texts.filter_map(|(name, text)| {
        let typed = rule.fields.get(name).filter(|field| field.datatype.is_some());
        Some(match value::of_text(text, typed.unwrap_or(&untyped(text))).transpose()? {
            Ok(value) => Ok((name.clone(), value)),
            Err(cause) => Err(InvalidField::new(name, cause).into()),
        })
    });
    fields.collect()
}
