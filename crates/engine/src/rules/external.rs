//! An External rule: the fields that it declares, and where in a message they are.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use oxrdf::NamedNode;
use oxrdf::vocab::xsd;
use triplewire_sparql::term::{Fields, Name, Value, dates, json};

use super::node::{Result, RuleNode};
use super::{Kind, RuleSet, Topic, atomic, calendar, hint};

#[derive(Clone, Debug, Default)]
pub struct External {
    /// With none declared, any field is kept.
    pub fields: BTreeMap<Name, ExternalField>,
    /// The names of the fields in their order, if they are written as a list.
    pub order: Option<Vec<Name>>,
    /// The JSON pointer of `ev:each`.
    pub each: Option<String>,
    pub topic: Option<Topic>,
}

#[derive(Clone, Debug, Default)]
pub struct ExternalField {
    pub datatype: Option<NamedNode>,
    /// A JSON pointer, perhaps after `../`, or else a heading.
    pub path: Option<String>,
    /// How its dates are spelt.
    pub format: Option<String>,
    /// The zone of its times that name none.
    pub zone: Option<TimeZone>,
}

#[derive(Debug, thiserror::Error)]
#[error("no External rule is named {name:?}{hint}")]
pub struct UnknownExternal {
    name: String,
    hint: String,
}

/// Why a value does not fit its field.
#[derive(Debug, thiserror::Error)]
#[error("field {name:?}: {cause}")]
pub struct InvalidField {
    name: Name,
    cause: String,
}

impl InvalidField {
    pub fn new(name: &str, cause: impl ToString) -> Self {
        Self { name: name.into(), cause: cause.to_string() }
    }
}

impl RuleSet {
    /// The External rule that an event names.
    pub fn external(&self, name: &str) -> std::result::Result<&External, UnknownExternal> {
        if let Some(Kind::External(external)) = self.get(name).map(|rule| &rule.kind) {
            return Ok(external);
        }
        let externals = self.rules.iter().filter(|rule| matches!(rule.kind, Kind::External(_)));
        let hint = hint(name, externals.map(|rule| &*rule.name));
        Err(UnknownExternal { name: name.into(), hint })
    }

    /// The active rules that take messages of MQTT.
    pub fn subscribers(&self) -> impl Iterator<Item = (&Name, &External, &Topic)> {
        self.rules.iter().filter(|rule| rule.active).filter_map(|rule| match &rule.kind {
            Kind::External(external) => Some((&rule.name, &**external, external.topic.as_ref()?)),
            _ => None,
        })
    }
}

impl External {
    pub(super) fn read(rule: RuleNode<'_>) -> Result<Self> {
        let each = rule.get("each", |literal| match literal.text()? {
            text if text.is_empty() || text.starts_with('/') => Ok(text.to_owned()),
            _ => Err(literal.wrong("a JSON pointer", "start it with a slash, as in \"/alerts\"")),
        })?;
        let mut external = Self { each, topic: rule.get("topic", Topic::read)?, ..Self::default() };
        let mut order = Vec::new();
        for (node, (name, datatype)) in atomic::fields(rule)? {
            order.push(name.clone());
            external.fields.insert(name, external.read_field(node, datatype)?);
        }
        if !order.is_empty() {
            for name in external.topic.iter().flat_map(Topic::fields) {
                external.fields.entry(name.clone()).or_default();
            }
        }
        let is_listed =
            matches!(rule.all(&["field"])[..], [only] if only.is_list() || order.len() == 1);
        Ok(Self { order: is_listed.then_some(order), ..external })
    }

    fn read_field(&self, node: RuleNode<'_>, datatype: Option<NamedNode>) -> Result<ExternalField> {
        let depth = self.each.as_deref().unwrap_or_default().matches('/').count();
        let path = node.get("path", |literal| match literal.text()? {
            text if text.split('/').take_while(|step| *step == "..").count() > depth => {
                Err(literal.problem(
                    format!("the path {text:?} leads out of the message"),
                    "use ../ only beside ev:each, and at most once for each step of that",
                ))
            }
            text => Ok(text.to_owned()),
        })?;
        let mut field = ExternalField { datatype, path, ..ExternalField::default() };
        if let Some(literal) = node.one(&["format"])? {
            let help = "write it as \"%d/%m/%Y\" or \"%m/%d/%y %I:%M %p\"";
            let implied = dates::datatype_of(literal.text()?)
                .ok_or_else(|| literal.wrong("the spelling of a whole date", help))?;
            let datatype = field.datatype.get_or_insert(implied.into()).as_ref();
            if ![xsd::DATE, xsd::DATE_TIME, xsd::DATE_TIME_STAMP].contains(&datatype) {
                let help = "make its ev:datatype xsd:date or xsd:dateTime";
                return Err(literal.problem("ev:format is for dates", help));
            }
            field.format = Some(literal.text()?.into());
        }
        if let Some(literal) = node.one(&["timeZone"])? {
            let datatype = field.datatype.get_or_insert(xsd::DATE_TIME.into()).as_ref();
            if ![xsd::DATE_TIME, xsd::DATE_TIME_STAMP].contains(&datatype) {
                let help = "make its ev:datatype xsd:dateTime";
                return Err(literal.problem("ev:timeZone is for a field with a time of day", help));
            }
            field.zone = Some(calendar::zone(literal)?);
        }
        Ok(field)
    }

    /// Takes the fields of another rule's firing by their names, and casts them to the declared datatypes.
    pub fn adopt(&self, fields: &Fields) -> std::result::Result<Fields, InvalidField> {
        let kept = fields.iter().filter(|(name, _)| self.keeps(name));
        let cast = |(name, value): (&Name, &Value)| {
            let Some(datatype) = self.fields.get(name).and_then(|field| field.datatype.as_ref())
            else {
                return Ok((name.clone(), value.clone()));
            };
            let term = json::cast(value.clone().into_term(), datatype)
                .map_err(|cause| InvalidField::new(name, cause))?;
            Ok((name.clone(), Value::new(term)))
        };
        kept.map(cast).collect()
    }

    fn keeps(&self, field: &str) -> bool {
        self.fields.is_empty() || self.fields.contains_key(field)
    }
}
