//! Gives an External rule's events the fields that it declares.

use oxrdf::{NamedNode, Term};
use serde_json::Value as Json;
use triplewire_sparql::term::{Fields, Name, Value, json};

use super::{External, Kind, RuleSet, hint};

#[derive(Debug, thiserror::Error)]
#[error("no External rule is named {name:?}{hint}")]
pub struct UnknownExternal {
    name: String,
    hint: String,
}

/// Why an event does not fit its External rule.
#[derive(Debug, thiserror::Error)]
pub enum InvalidEvent {
    #[error("an event must be a JSON object")]
    NotAnObject,
    #[error("field {name:?}: {cause}")]
    Field { name: Name, cause: String },
    /// One of several events, which count from 1.
    #[error("event {number}: {cause}")]
    Numbered { number: usize, cause: Box<InvalidEvent> },
}

impl RuleSet {
    /// The External rule that an event names.
    pub fn external(&self, name: &str) -> Result<&External, UnknownExternal> {
        if let Some(Kind::External(external)) = self.get(name).map(|rule| &rule.kind) {
            return Ok(external);
        }
        let externals = self.rules.iter().filter(|rule| matches!(rule.kind, Kind::External(_)));
        let hint = hint(name, externals.map(|rule| &*rule.name));
        Err(UnknownExternal { name: name.into(), hint })
    }
}

impl External {
    /// Reads an object as one event, and an array as one for each item.
    pub fn read_all(&self, posted: &Json) -> Result<Vec<Fields>, InvalidEvent> {
        let objects = posted.as_array().map_or(std::slice::from_ref(posted), Vec::as_slice);
        let read = |(object, number)| {
            self.read(object)
                .map_err(|cause| InvalidEvent::Numbered { number, cause: cause.into() })
        };
        objects.iter().zip(1..).map(read).collect()
    }

    pub fn read(&self, object: &Json) -> Result<Fields, InvalidEvent> {
        let object = object.as_object().ok_or(InvalidEvent::NotAnObject)?;
        self.convert(object.iter().map(|(name, value)| (name.as_str(), value)), json::term)
    }

    /// Takes the fields of another rule's firing, and casts them to the declared datatypes.
    pub fn adopt(&self, fields: &Fields) -> Result<Fields, InvalidEvent> {
        let cast = |value: &Value, datatype: Option<&NamedNode>| {
            let term = value.clone().into_term();
            match datatype {
                Some(datatype) => json::cast(term, datatype).map(Some),
                None => Ok(Some(term)),
            }
        };
        self.convert(fields.iter().map(|(name, value)| (&**name, value)), cast)
    }

    /// The name and the datatype of a field, if the rule keeps it.
    pub fn field(&self, name: &str) -> Option<(Name, Option<&NamedNode>)> {
        match self.fields.get_key_value(name) {
            Some((name, datatype)) => Some((name.clone(), datatype.as_ref())),
            None => self.fields.is_empty().then(|| (name.into(), None)),
        }
    }

    fn convert<'v, V: 'v, E: ToString>(
        &self,
        given: impl Iterator<Item = (&'v str, &'v V)>,
        to_term: impl Fn(&V, Option<&NamedNode>) -> Result<Option<Term>, E>,
    ) -> Result<Fields, InvalidEvent> {
        let fields = given.filter_map(|(name, value)| {
            let (name, datatype) = self.field(name)?;
            Some(match to_term(value, datatype).transpose()? {
                Ok(term) => Ok((name, Value::new(term))),
                Err(cause) => Err(InvalidEvent::Field { name, cause: cause.to_string() }),
            })
        });
        fields.collect()
    }
}
