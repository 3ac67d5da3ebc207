//! Derives the triples of one firing or open instance.

use std::iter::once;

use oxrdf::{Literal, NamedNode};
use triplewire_engine::engine::OpenInstance;
use triplewire_engine::event::{Cause, Write};
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Fields, Name, Time, Value};

use super::term::{Class, HistoryTerm, Namespace, Property, RecordId, Resource};
use crate::history::FiringRecord;

/// What the history shows of a firing or of an open instance.
pub struct Record {
    pub id: RecordId,
    /// The name of its rule.
    rule: Name,
    fields: Fields,
    /// Sorted by number, and each once. They are described here, since their own firings may be long
    /// forgotten.
    causes: Vec<Cause>,
    details: Details,
}

enum Details {
    Firing { rule_iri: Name, time: Time, write: Option<Write> },
    Instance { stage: usize, deadline: Option<Time> },
}

/// A triple pattern. `None` matches any term.
pub struct Pattern {
    pub subject: Option<Resource>,
    pub property: Option<Property>,
    pub object: Option<HistoryTerm>,
}

pub struct Triple {
    pub subject: Resource,
    pub property: Property,
    pub object: HistoryTerm,
}

/// What turns the names and values of a record into terms.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub rules: &'a RuleSet,
    pub namespace: &'a Namespace,
}

impl Pattern {
    /// Gives nothing for a pattern that no triple of the history can match.
    pub fn new(
        subject: Option<&HistoryTerm>,
        predicate: Option<&HistoryTerm>,
        object: Option<&HistoryTerm>,
    ) -> Option<Self> {
        let mut subject = match subject {
            Some(HistoryTerm::Resource(resource)) => Some(*resource),
            Some(HistoryTerm::Value(_)) => return None,
            None => None,
        };
        let property = match predicate {
            Some(term) => Some(Property::of(term)?),
            None => None,
        };
        // A field or a cause belongs to one resource, which its IRI names.
        if let (Some(Property::Field | Property::WasDerivedFrom), Some(object)) = (property, object)
        {
            let HistoryTerm::Resource(part) = object else { return None };
            let (parent, link) = part.parent()?;
            if property != Some(link) || *subject.get_or_insert(parent) != parent {
                return None;
            }
        }
        Some(Self { subject, property, object: object.cloned() })
    }
}

impl From<FiringRecord> for Record {
    fn from(FiringRecord { event, iri, .. }: FiringRecord) -> Self {
        Self {
            id: RecordId::Firing(event.number),
            rule: event.rule,
            fields: event.fields,
            causes: distinct(event.causes.into_vec()),
            details: Details::Firing { rule_iri: iri, time: event.time, write: event.trace.write },
        }
    }
}

impl From<OpenInstance> for Record {
    fn from(instance: OpenInstance) -> Self {
        Self {
            id: RecordId::Instance(instance.id),
            rule: instance.rule,
            fields: instance.fields,
            causes: distinct(instance.causes),
            details: Details::Instance { stage: instance.stage, deadline: instance.deadline },
        }
    }
}

fn distinct(mut causes: Vec<Cause>) -> Vec<Cause> {
    causes.sort_by_key(|cause| cause.number);
    causes.dedup_by_key(|cause| cause.number);
    causes
}

impl Record {
    /// Roughly how much memory the record takes.
    pub fn bytes(&self) -> usize {
        let causes = self.causes.iter().map(|cause| size_of::<Cause>() + cause.fields.bytes());
        size_of::<Self>() + self.fields.bytes() + causes.sum::<usize>()
    }

    /// The record's triples that match a pattern. No other record has any of them.
    pub fn triples(&self, pattern: &Pattern, vocabulary: Vocabulary<'_>) -> Vec<Triple> {
        let subjects = match pattern.subject {
            Some(subject) if self.has(subject) => vec![subject],
            Some(_) => Vec::new(),
            None => self.resources(),
        };
        let mut triples = Vec::new();
        for subject in subjects {
            let is_wanted =
                |property: &Property| pattern.property.is_none_or(|own| own == *property);
            for property in Property::all().filter(is_wanted) {
                let objects = match &pattern.object {
                    // The link to one field or cause is found without listing all the others.
                    Some(HistoryTerm::Resource(part))
                        if part.parent() == Some((subject, property)) =>
                    {
                        Vec::from_iter(self.has(*part).then_some(HistoryTerm::Resource(*part)))
                    }
                    _ => self.objects(subject, property, vocabulary),
                };
                for object in objects {
                    if pattern.object.as_ref().is_none_or(|wanted| *wanted == object) {
                        triples.push(Triple { subject, property, object });
                    }
                }
            }
        }
        triples
    }

    /// The record itself, its causes, and the fields of them all.
    fn resources(&self) -> Vec<Resource> {
        let mut resources = Vec::new();
        for event in once(Resource::root(self.id)).chain(self.cause_resources()) {
            resources.push(event);
            resources.extend(self.field_resources(event));
        }
        resources
    }

    fn cause_resources(&self) -> impl Iterator<Item = Resource> {
        let root = Resource::root(self.id);
        self.causes.iter().map(move |cause| Resource { cause: Some(cause.number), ..root })
    }

    fn field_resources(&self, event: Resource) -> impl Iterator<Item = Resource> {
        let count = self.fields_of(event).map_or(0, |fields| fields.iter().count());
        (0..count).map(move |position| Resource { field: Some(position), ..event })
    }

    fn cause(&self, number: u64) -> Option<&Cause> {
        let index = self.causes.binary_search_by_key(&number, |cause| cause.number).ok()?;
        Some(&self.causes[index])
    }

    /// The fields of the record, or of the cause that `resource` is or belongs to.
    fn fields_of(&self, resource: Resource) -> Option<&Fields> {
        match resource.cause {
            Some(number) => self.cause(number).map(|cause| &cause.fields),
            None => Some(&self.fields),
        }
    }

    fn field(&self, resource: Resource) -> Option<(&Name, &Value)> {
        self.fields_of(resource)?.iter().nth(resource.field?)
    }

    /// Whether the cause and the field that a resource of this record names exist.
    fn has(&self, resource: Resource) -> bool {
        match resource.field {
            Some(_) => self.field(resource).is_some(),
            None => self.fields_of(resource).is_some(),
        }
    }

    /// The values of one property of a resource that the record has.
    fn objects(
        &self,
        subject: Resource,
        property: Property,
        vocabulary: Vocabulary<'_>,
    ) -> Vec<HistoryTerm> {
        if let Some((name, value)) = self.field(subject) {
            return match property {
                Property::Name => vec![literal(&**name)],
                Property::Value => vec![vocabulary.namespace.internalize(value.clone())],
                _ => Vec::new(),
            };
        }
        if property == Property::Field {
            return self.field_resources(subject).map(HistoryTerm::Resource).collect();
        }
        match subject.cause.and_then(|number| self.cause(number)) {
            Some(cause) => objects_of_cause(cause, property, vocabulary),
            None => self.own_objects(property, vocabulary),
        }
    }

    fn own_objects(&self, property: Property, vocabulary: Vocabulary<'_>) -> Vec<HistoryTerm> {
        use Details::{Firing, Instance};

        match (property, &self.details) {
            (Property::Name, _) => vec![literal(&*self.rule)],
            (Property::WasDerivedFrom, _) => {
                self.cause_resources().map(HistoryTerm::Resource).collect()
            }
            (Property::Type, Firing { rule_iri, .. }) => {
                vec![Class::Firing.term(), Class::Entity.term(), vocabulary.iri(rule_iri)]
            }
            (Property::Rule, Firing { rule_iri, .. }) => vec![vocabulary.iri(rule_iri)],
            (Property::GeneratedAtTime, Firing { time, .. }) => vec![literal(time.literal())],
            (Property::Commit, Firing { write: Some(write), .. }) => vec![literal(write.commit)],
            (Property::Origin, Firing { write: Some(write), .. }) => vec![literal(&*write.origin)],
            (Property::User, Firing { write: Some(write), .. }) => write
                .user
                .iter()
                .filter(|user| !user.is_empty())
                .map(|user| literal(&**user))
                .collect(),
            (Property::Type, Instance { .. }) => vec![Class::Instance.term(), Class::Entity.term()],
            (Property::Rule, Instance { .. }) => Vec::from_iter(vocabulary.rule(&self.rule)),
            (Property::Stage, Instance { stage, .. }) => vec![literal(*stage as u64)],
            (Property::Deadline, Instance { deadline: Some(time), .. }) => {
                vec![literal(time.literal())]
            }
            _ => Vec::new(),
        }
    }
}

fn objects_of_cause(
    cause: &Cause,
    property: Property,
    vocabulary: Vocabulary<'_>,
) -> Vec<HistoryTerm> {
    match property {
        Property::Type => vec![Class::Cause.term(), Class::Entity.term()],
        Property::Rule => Vec::from_iter(vocabulary.rule(&cause.rule)),
        Property::Name => vec![literal(&*cause.rule)],
        Property::GeneratedAtTime => vec![literal(cause.time.literal())],
        Property::Commit => Vec::from_iter(cause.commit.map(|commit| literal(commit.get()))),
        Property::AlternateOf => {
            vec![HistoryTerm::Resource(Resource::root(RecordId::Firing(cause.number)))]
        }
        _ => Vec::new(),
    }
}

impl Vocabulary<'_> {
    fn iri(self, iri: &str) -> HistoryTerm {
        self.namespace.internalize(Value::new(NamedNode::new_unchecked(iri)))
    }

    /// The IRI of the rule with this name, if it is still loaded.
    fn rule(self, name: &str) -> Option<HistoryTerm> {
        self.rules.get(name).map(|rule| self.iri(&rule.iri))
    }
}

fn literal(value: impl Into<Literal>) -> HistoryTerm {
    HistoryTerm::Value(Value::new(value.into()))
}
