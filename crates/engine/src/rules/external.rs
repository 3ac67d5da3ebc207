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
    /// Gives one event's fields for an object and for each item of an array, or none if any is wrong.
    pub fn read_all(&self, posted: &Json) -> Result<Vec<Fields>, String> {
        let objects = posted.as_array().map_or(std::slice::from_ref(posted), Vec::as_slice);
        let read = |(object, number)| {
            self.read(object).map_err(|cause| format!("event {number}: {cause}"))
        };
        objects.iter().zip(1..).map(read).collect()
    }

    pub fn read(&self, object: &Json) -> Result<Fields, String> {
        let object = object.as_object().ok_or("an event must be a JSON object")?;
        self.convert(object.iter().map(|(name, value)| (name.as_str(), value)), json::term)
    }

    /// Takes the fields of another rule's firing.
    pub fn adopt(&self, fields: &Fields) -> Result<Fields, String> {
        self.convert(
            fields.iter().map(|(name, value)| (&**name, value)),
            |value: &Value, datatype| {
                let term = value.clone().into_term();
                datatype.map_or(Ok(term.clone()), |datatype| json::cast(term, datatype)).map(Some)
            },
        )
    }

    /// The name and the datatype of a field that it keeps.
    pub fn field(&self, name: &str) -> Option<(Name, Option<&NamedNode>)> {
        match self.fields.get_key_value(name) {
            Some((name, datatype)) => Some((name.clone(), datatype.as_ref())),
            None => self.fields.is_empty().then(|| (name.into(), None)),
        }
    }

    fn convert<'v, V: 'v>(
        &self,
        given: impl Iterator<Item = (&'v str, &'v V)>,
        term: impl Fn(&V, Option<&NamedNode>) -> Result<Option<Term>, json::ValueError>,
    ) -> Result<Fields, String> {
        let fields = given.filter_map(|(name, value)| {
            let (name, datatype) = self.field(name)?;
            let term = term(value, datatype).map_err(|cause| format!("field {name:?}: {cause}"));
            term.map(|term| term.map(|term| (name, Value::new(term)))).transpose()
        });
        fields.collect()
    }
}
