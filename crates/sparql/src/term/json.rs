//! Fields to and from JSON.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, NamedNodeRef, Term, TermRef};
use oxsdatatypes as xs;
use serde::Deserialize;
use serde_json::{Map, Number, Value as Json, json};

use super::lexical::{self, BadTerm};
use super::{Fields, Value, nested};

/// The datatype that turns a posted string into an IRI.
pub const IRI: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("http://EventFramework/Schema/IRI");
pub const XSD: &str = "http://www.w3.org/2001/XMLSchema#";

/// Why a value does not give a term.
#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("a field holds one value, not an array; ev:each makes an event of each item")]
    Array,
    #[error(r#"an object must be {{"@id": …}}, or {{"@value": …}} with "@type" or "@language"; ev:path reads inside any other"#)]
    Object,
    #[error("{0:?} is not a uri, a bnode, a literal or a triple")]
    TermType(String),
    #[error("{0:?} is not a blank node label")]
    BlankNodeLabel(String),
    #[error("{node} is a blank node, not a {datatype}")]
    BlankNodeCast { node: BlankNode, datatype: NamedNode },
    #[error("a triple term is not a {0}")]
    TripleCast(NamedNode),
    #[error("{text:?} is not an xsd:{datatype}")]
    LexicalForm { text: String, datatype: String },
    #[error(transparent)]
    Term(#[from] BadTerm),
}

/// Fields as plain JSON.
pub fn plain(fields: &Fields) -> Json {
    fields.iter().map(|(name, value)| (name.to_string(), plain_value(value))).collect()
}

/// A number or boolean where a double holds it exactly enough, else its text.
pub fn plain_value(value: &Value) -> Json {
    let Term::Literal(literal) = &*value.term() else { return value.text().into() };
    let text = literal.value();
    let double = || Number::from_f64(text.parse().ok()?).map(Json::Number);
    let native = match literal.datatype().as_str().strip_prefix(XSD) {
        Some("boolean") => text.parse::<xs::Boolean>().ok().map(|flag| bool::from(flag).into()),
        Some("double" | "float") => double(),
        Some("decimal") if significant_digits(text) <= 15 => double(),
        Some(name) if integer_range(name).is_some() => {
            text.parse::<i64>().ok().filter(|n| n.unsigned_abs() < 1 << 53).map(Json::from)
        }
        _ => None,
    };
    native.unwrap_or_else(|| text.into())
}

fn significant_digits(decimal: &str) -> usize {
    decimal.replace(['+', '-', '.'], "").trim_matches('0').len()
}

/// Fields without loss, as a row of SPARQL's JSON results.
pub fn bindings(fields: &Fields) -> Json {
    fields
        .iter()
        .map(|(name, value)| (name.to_string(), binding(Term::as_ref(&value.term()))))
        .collect()
}

fn binding(term: TermRef<'_>) -> Json {
    match term {
        TermRef::NamedNode(iri) => json!({"type": "uri", "value": iri.as_str()}),
        TermRef::BlankNode(node) => json!({"type": "bnode", "value": node.as_str()}),
        TermRef::Literal(literal) => {
            let mut binding = json!({"type": "literal", "value": literal.value()});
            if let Some(language) = literal.language() {
                binding["xml:lang"] = language.into();
            } else if literal.datatype() != xsd::STRING {
                binding["datatype"] = literal.datatype().as_str().into();
            }
            if let Some(direction) = literal.direction() {
                binding["its:dir"] = direction.to_string().into();
            }
            binding
        }
        TermRef::Triple(triple) => {
            let [subject, predicate, object] = nested::parts(triple).map(binding);
            json!({"type": "triple", "value": {"subject": subject, "predicate": predicate, "object": object}})
        }
    }
}

/// One term of SPARQL's JSON results, as [`bindings`] writes it.
#[derive(Deserialize)]
pub struct Binding {
    pub r#type: String,
    pub value: BindingValue,
    pub datatype: Option<String>,
    #[serde(rename = "xml:lang")]
    pub language: Option<String>,
    #[serde(rename = "its:dir")]
    pub direction: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum BindingValue {
    Text(String),
    Triple { subject: Box<Binding>, predicate: Box<Binding>, object: Box<Binding> },
}

impl Binding {
    pub fn term(self) -> Result<Term, ValueError> {
        self.term_with(&blank_node)
    }

    /// `node` gives the blank node of a label.
    pub fn term_with(
        self,
        node: &dyn Fn(&str) -> Result<Term, ValueError>,
    ) -> Result<Term, ValueError> {
        let text = match self.value {
            BindingValue::Text(text) => text,
            BindingValue::Triple { subject, predicate, object } => {
                let [subject, predicate, object] =
                    [subject, predicate, object].map(|part| part.term_with(node));
                return nested::triple_term(subject?, predicate?, object?)
                    .ok_or(ValueError::TermType(self.r#type));
            }
        };
        match (&*self.r#type, self.datatype, self.language.filter(|tag| !tag.is_empty())) {
            ("uri", ..) => iri(text.trim()).map(Term::from),
            ("bnode", ..) => node(text.trim()),
            ("literal" | "typed-literal", _, Some(language)) => {
                Ok(lexical::directed(text, &language, self.direction.as_deref())?.into())
            }
            ("literal" | "typed-literal", Some(datatype), _) => {
                Ok(Literal::new_typed_literal(text, iri(&datatype)?).into())
            }
            ("literal", ..) => Ok(Literal::from(text).into()),
            _ => Err(ValueError::TermType(self.r#type)),
        }
    }
}

/// The term that a posted value stands for, converted to `datatype` if one is declared.
pub fn term(json: &Json, datatype: Option<&NamedNode>) -> Result<Option<Term>, ValueError> {
    let (text, own): (&str, NamedNodeRef<'_>) = match json {
        Json::Null => return Ok(None),
        Json::Bool(flag) => (if *flag { "true" } else { "false" }, xsd::BOOLEAN),
        Json::Number(n) if n.as_str().contains(['.', 'e', 'E']) => (n.as_str(), xsd::DOUBLE),
        Json::Number(n) => (n.as_str(), xsd::INTEGER),
        Json::String(text) => (text, xsd::STRING),
        Json::Array(_) => return Err(ValueError::Array),
        Json::Object(object) => {
            return match (json_ld(object)?, datatype) {
                (Some(term), Some(datatype)) => cast(term, datatype).map(Some),
                (term, _) => Ok(term),
            };
        }
    };
    convert(text, datatype.map_or(own, NamedNode::as_ref)).map(Some)
}

/// Reads text that has no types of its own, as in CSV or XML. What JSON would take for a number or
/// a boolean becomes one.
pub fn guess(text: &str) -> Json {
    match (text.trim().parse(), text.trim().to_ascii_lowercase().parse()) {
        (Ok(number), _) => Json::Number(number),
        (_, Ok(flag)) => Json::Bool(flag),
        _ => text.into(),
    }
}

/// A term as a value of another datatype.
pub fn cast(term: Term, datatype: &NamedNode) -> Result<Term, ValueError> {
    match term {
        Term::Literal(literal) => convert(literal.value(), datatype.as_ref()),
        Term::NamedNode(iri) => convert(iri.as_str(), datatype.as_ref()),
        Term::Triple(_) => Err(ValueError::TripleCast(datatype.clone())),
        node if *datatype == IRI => Ok(node),
        Term::BlankNode(node) => {
            Err(ValueError::BlankNodeCast { node, datatype: datatype.clone() })
        }
    }
}

fn json_ld(object: &Map<String, Json>) -> Result<Option<Term>, ValueError> {
    let text = |key| object.get(key).and_then(Json::as_str);
    let value = object.get("@value").filter(|value| !value.is_object());
    match (object.len(), text("@id"), value, text("@type"), text("@language")) {
        (1, Some(id), ..) => match id.strip_prefix("_:") {
            Some(label) => blank_node(label).map(Some),
            None => convert(id, IRI).map(Some),
        },
        (1, _, Some(value), ..) => term(value, None),
        (2, _, Some(value), Some(datatype), _) => match datatype.strip_prefix("xsd:") {
            Some(name) => term(value, Some(&iri(&format!("{XSD}{name}"))?)),
            None => term(value, Some(&iri(datatype)?)),
        },
        (members, _, Some(Json::String(value)), _, Some(language))
            if members == 2 + usize::from(text("@direction").is_some()) =>
        {
            Ok(Some(lexical::directed(value, language, text("@direction"))?.into()))
        }
        _ => Err(ValueError::Object),
    }
}

fn blank_node(label: &str) -> Result<Term, ValueError> {
    let wrong = |_| ValueError::BlankNodeLabel(format!("_:{label}"));
    BlankNode::new(label).map(Term::from).map_err(wrong)
}

fn iri(text: &str) -> Result<NamedNode, ValueError> {
    Ok(lexical::iri(text)?)
}

fn convert(text: &str, datatype: NamedNodeRef<'_>) -> Result<Term, ValueError> {
    if datatype == IRI {
        return iri(text).map(Term::from);
    }
    let lexical = match datatype.as_str().strip_prefix(XSD) {
        Some(name) => lexical_form(text, name)
            .ok_or_else(|| ValueError::LexicalForm { text: text.into(), datatype: name.into() })?,
        None => text.to_owned(),
    };
    Ok(Literal::new_typed_literal(lexical, datatype).into())
}

/// Checks a lexical form. Numbers and booleans become canonical, so that equal ones are one key.
fn lexical_form(text: &str, datatype: &str) -> Option<String> {
    fn canonical<T: std::str::FromStr + ToString>(text: &str) -> Option<String> {
        text.parse::<T>().ok().map(|value| value.to_string())
    }
    fn checked<T: std::str::FromStr>(text: &str) -> Option<String> {
        text.parse::<T>().ok().map(|_| text.to_owned())
    }
    if let Some((min, max)) = integer_range(datatype) {
        let whole = match text.split_once('.') {
            Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole,
            _ => text,
        };
        return whole
            .parse::<i128>()
            .ok()
            .filter(|n| (min..=max).contains(n))
            .map(|n| n.to_string());
    }
    match datatype {
        "boolean" => canonical::<xs::Boolean>(text),
        "decimal" => canonical::<xs::Decimal>(text)
            .or_else(|| Some(text.parse::<f64>().ok().filter(|n| n.is_finite())?.to_string())),
        "double" => canonical::<xs::Double>(text),
        "float" => canonical::<xs::Float>(text),
        "dateTime" | "dateTimeStamp" => checked::<xs::DateTime>(text),
        "date" => checked::<xs::Date>(text),
        "time" => checked::<xs::Time>(text),
        "gYear" => checked::<xs::GYear>(text),
        "gYearMonth" => checked::<xs::GYearMonth>(text),
        "duration" => checked::<xs::Duration>(text),
        "dayTimeDuration" => checked::<xs::DayTimeDuration>(text),
        "yearMonthDuration" => checked::<xs::YearMonthDuration>(text),
        _ => Some(text.to_owned()),
    }
}

/// The least and greatest value of an XSD integer type, as far as 128 bits reach.
pub fn integer_range(datatype: &str) -> Option<(i128, i128)> {
    let signed = |bits: u32| (-1 << (bits - 1), (1 << (bits - 1)) - 1);
    let unsigned = |bits: u32| (0, (1 << bits) - 1);
    Some(match datatype {
        "integer" => (i128::MIN, i128::MAX),
        "nonNegativeInteger" => (0, i128::MAX),
        "positiveInteger" => (1, i128::MAX),
        "nonPositiveInteger" => (i128::MIN, 0),
        "negativeInteger" => (i128::MIN, -1),
        "long" => signed(64),
        "int" => signed(32),
        "short" => signed(16),
        "byte" => signed(8),
        "unsignedLong" => unsigned(64),
        "unsignedInt" => unsigned(32),
        "unsignedShort" => unsigned(16),
        "unsignedByte" => unsigned(8),
        _ => return None,
    })
}
