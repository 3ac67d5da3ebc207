//! The terms of the history: the IRIs of its resources, its properties and its classes.

use std::fmt::Write;
use std::sync::LazyLock;

use oxrdf::vocab::rdf;
use oxrdf::{NamedNode, Term};
use triplewire_engine::rules::EV;
use triplewire_sparql::guard;
use triplewire_sparql::term::Value;

const PROV: &str = "http://www.w3.org/ns/prov#";

/// A firing by its number, or an open instance by its id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RecordId {
    Firing(u64),
    Instance(u64),
}

/// A firing or an instance, one of its causes, or a field of either.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Resource {
    pub record: RecordId,
    /// The number of the firing that the cause was.
    pub cause: Option<u64>,
    /// The position of the field.
    pub field: Option<usize>,
}

impl Resource {
    pub fn root(record: RecordId) -> Self {
        Self { record, cause: None, field: None }
    }

    /// The resource that has this one as a field or as a cause, and the property by which it does.
    pub fn parent(self) -> Option<(Self, Property)> {
        match (self.cause, self.field) {
            (_, Some(_)) => Some((Self { field: None, ..self }, Property::Field)),
            (Some(_), None) => Some((Self::root(self.record), Property::WasDerivedFrom)),
            (None, None) => None,
        }
    }
}

/// A term during evaluation. The IRI of a resource is always a `Resource`, so equal terms compare equal.
#[derive(PartialEq, Eq, Hash)]
pub enum HistoryTerm {
    Resource(Resource),
    Value(Value),
}

/// The evaluator copies terms for every row that it builds, so a copy is where it can be stopped.
impl Clone for HistoryTerm {
    fn clone(&self) -> Self {
        guard::tick_current();
        match self {
            Self::Resource(resource) => Self::Resource(*resource),
            Self::Value(value) => Self::Value(value.clone()),
        }
    }
}

/// The start that the IRIs of all resources share.
pub struct Namespace(String);

impl Namespace {
    /// `source` is the id of the data directory or of the cluster.
    pub fn new(source: &str) -> Self {
        Self(format!("urn:triplewire:{source}:"))
    }

    pub fn internalize(&self, value: Value) -> HistoryTerm {
        let resource = match value.shared() {
            Some(Term::NamedNode(iri)) => self.parse(iri.as_str()),
            _ => None,
        };
        resource.map_or(HistoryTerm::Value(value), HistoryTerm::Resource)
    }

    pub fn externalize(&self, term: HistoryTerm) -> Term {
        match term {
            HistoryTerm::Resource(resource) => NamedNode::new_unchecked(self.iri(resource)).into(),
            HistoryTerm::Value(value) => value.into_term(),
        }
    }

    fn iri(&self, resource: Resource) -> String {
        let mut iri = match resource.record {
            RecordId::Firing(number) => format!("{}firing:{number}", self.0),
            RecordId::Instance(id) => format!("{}instance:{id}", self.0),
        };
        if let Some(number) = resource.cause {
            _ = write!(iri, ":cause:{number}");
        }
        if let Some(position) = resource.field {
            _ = write!(iri, ":field:{position}");
        }
        iri
    }

    fn parse(&self, iri: &str) -> Option<Resource> {
        let mut segments = iri.strip_prefix(&self.0)?.split(':');
        let mut resource = Resource::root(match segments.next()? {
            "firing" => RecordId::Firing(segments.next()?.parse().ok()?),
            "instance" => RecordId::Instance(segments.next()?.parse().ok()?),
            _ => return None,
        });
        while let Some(segment) = segments.next() {
            match segment {
                "cause" => resource.cause = Some(segments.next()?.parse().ok()?),
                "field" => resource.field = Some(segments.next()?.parse().ok()?),
                _ => return None,
            }
        }
        // Another spelling, as with a leading zero, is another IRI.
        (self.iri(resource) == iri).then_some(resource)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Type,
    Rule,
    Name,
    Field,
    Value,
    Commit,
    Origin,
    User,
    Stage,
    Deadline,
    GeneratedAtTime,
    WasDerivedFrom,
    AlternateOf,
}

/// The IRI of each property, in the order of their declaration.
static PROPERTIES: LazyLock<[(Property, Value); 13]> = LazyLock::new(|| {
    [
        (Property::Type, Value::new(rdf::TYPE.into_owned())),
        (Property::Rule, iri(EV, "rule")),
        (Property::Name, iri(EV, "name")),
        (Property::Field, iri(EV, "field")),
        (Property::Value, iri(EV, "value")),
        (Property::Commit, iri(EV, "commit")),
        (Property::Origin, iri(EV, "origin")),
        (Property::User, iri(EV, "user")),
        (Property::Stage, iri(EV, "stage")),
        (Property::Deadline, iri(EV, "deadline")),
        (Property::GeneratedAtTime, iri(PROV, "generatedAtTime")),
        (Property::WasDerivedFrom, iri(PROV, "wasDerivedFrom")),
        (Property::AlternateOf, iri(PROV, "alternateOf")),
    ]
});

impl Property {
    pub fn all() -> impl Iterator<Item = Self> {
        PROPERTIES.iter().map(|(property, _)| *property)
    }

    pub fn of(term: &HistoryTerm) -> Option<Self> {
        let HistoryTerm::Value(value) = term else { return None };
        PROPERTIES.iter().find(|(_, iri)| iri == value).map(|(property, _)| *property)
    }

    pub fn term(self) -> HistoryTerm {
        HistoryTerm::Value(PROPERTIES[self as usize].1.clone())
    }
}

#[derive(Clone, Copy)]
pub enum Class {
    Firing,
    Instance,
    Cause,
    Entity,
}

/// The IRI of each class, in the order of their declaration.
static CLASSES: LazyLock<[Value; 4]> = LazyLock::new(|| {
    [iri(EV, "Firing"), iri(EV, "Instance"), iri(EV, "Cause"), iri(PROV, "Entity")]
});

impl Class {
    pub fn term(self) -> HistoryTerm {
        HistoryTerm::Value(CLASSES[self as usize].clone())
    }
}

fn iri(namespace: &str, name: &str) -> Value {
    Value::new(NamedNode::new_unchecked([namespace, name].concat()))
}
