//! Reads typed values from the rule graph, and points at them when they are wrong.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use http::HeaderValue;
use oxrdf::vocab::rdf;
use oxrdf::{NamedNodeRef, Term, Variable};
use triplewire_sparql::term::{Millis, Name, parse_duration};

use super::graph::{Graph, Statement};
use super::vocabulary::EV;
use super::{Problem, RuleDocument};
use crate::template::Template;

pub type Result<T> = std::result::Result<T, Problem>;

/// A term of the rule graph, with the statement through which it was reached.
#[derive(Clone, Copy)]
pub struct RuleNode<'g> {
    pub(super) graph: &'g Graph,
    pub(super) via: &'g Statement,
    pub(super) term: &'g Term,
}

impl<'g> RuleNode<'g> {
    pub(super) fn subject(graph: &'g Graph, via: &'g Statement) -> Self {
        Self { graph, via, term: &via.subject }
    }

    pub(super) fn object(graph: &'g Graph, via: &'g Statement) -> Self {
        Self { graph, via, term: &via.object }
    }

    /// The values of a property, under any of its spellings. Their statements then count as read.
    pub fn all(self, spellings: &[&str]) -> Vec<Self> {
        let statements = self.graph.about(self.term);
        let statements = statements
            .filter(|statement| statement.term().is_some_and(|term| spellings.contains(&term)));
        let read = statements.inspect(|statement| statement.read.set(true));
        read.map(|statement| Self::object(self.graph, statement)).collect()
    }

    pub fn one(self, spellings: &[&str]) -> Result<Option<Self>> {
        let values = self.all(spellings);
        match values.iter().find(|value| value.term != values[0].term) {
            Some(second) => {
                let message = format!("ev:{} has more than one value", spellings.join(" or ev:"));
                Err(second.problem(message, "keep one of them"))
            }
            None => Ok(values.first().copied()),
        }
    }

    /// The values of a property, with the items of a list in its place.
    pub fn each(self, property: &str) -> Result<Vec<Self>> {
        let lists = self.all(&[property]).into_iter().map(Self::items);
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The document of the statement through which the node was reached.
    pub fn source(self) -> &'g RuleDocument {
        &self.graph.sources[self.via.source]
    }

    /// Reads the one value of a property, if there is one.
    pub fn get<T>(self, property: &str, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.one(&[property])?.map(read).transpose()
    }

    /// The one value of a property that must be there. The error shows `example` as its value.
    pub fn required(self, property: &str, example: &str) -> Result<Self> {
        self.one(&[property])?.ok_or_else(|| {
            let help = format!("add ev:{property} {example}");
            self.problem(format!("{self} has no ev:{property}"), help)
        })
    }

    /// Each literal of the node, after the name of its property in the event ontology.
    pub fn literals(self) -> impl Iterator<Item = (Name, Name)> {
        self.graph.about(self.term).filter_map(|statement| match &statement.object {
            Term::Literal(literal) => Some((statement.term()?.into(), literal.value().into())),
            _ => None,
        })
    }

    pub fn has(self, property: &str) -> bool {
        self.graph.about(self.term).any(|statement| statement.term() == Some(property))
    }

    pub fn is_a(self, class: &str) -> bool {
        self.values(rdf::TYPE).any(|value| value.ev_term() == Some(class))
    }

    pub fn values(self, predicate: NamedNodeRef<'static>) -> impl Iterator<Item = Self> {
        let statements =
            self.graph.about(self.term).filter(move |statement| statement.predicate == predicate);
        statements.map(move |statement| Self::object(self.graph, statement))
    }

    pub fn is_list(self) -> bool {
        self.iri() == Some(rdf::NIL.as_str()) || self.values(rdf::FIRST).next().is_some()
    }

    /// The items of an RDF list, or else this node alone.
    pub fn items(self) -> Result<Vec<Self>> {
        if !self.is_list() {
            return Ok(vec![self]);
        }
        let mut items = Vec::new();
        let mut seen = HashSet::new();
        let mut cell = self;
        while cell.iri() != Some(rdf::NIL.as_str()) {
            let parts: Vec<_> = cell.values(rdf::FIRST).chain(cell.values(rdf::REST)).collect();
            let (&[first, rest], true) = (&parts[..], seen.insert(cell.term)) else {
                return Err(self.problem("this RDF list is broken", "write it as ( a b c )"));
            };
            items.push(first);
            cell = rest;
        }
        Ok(items)
    }

    pub fn iri(self) -> Option<&'g str> {
        match self.term {
            Term::NamedNode(iri) => Some(iri.as_str()),
            _ => None,
        }
    }

    pub fn ev_term(self) -> Option<&'g str> {
        self.iri()?.strip_prefix(EV).filter(|term| !term.is_empty())
    }

    pub fn local_name(self) -> Option<&'g str> {
        self.iri()?.rsplit(['#', '/', ':']).next().filter(|name| !name.is_empty())
    }

    pub fn text(self) -> Result<&'g str> {
        match self.term {
            Term::Literal(literal) => Ok(literal.value()),
            _ => Err(self.wrong("a string", "put the value in quotes")),
        }
    }

    /// Reads a literal, or for any property but `ev:body` an IRI, as a template.
    pub fn template(self) -> Result<Template> {
        let property = self.via.term().unwrap_or_default();
        let text = self.iri().filter(|_| property != "body").map_or_else(|| self.text(), Ok)?;
        Template::new(text).map_err(|cause| {
            let message = format!("ev:{property} is not a sound template: {cause}");
            self.problem(message, "write a field as {{ name }}")
        })
    }

    /// Checks that `text`, which is all or part of this value, can be the value of a header.
    pub fn one_line(self, text: &str) -> Result<String> {
        match HeaderValue::try_from(text) {
            Ok(_) => Ok(text.to_owned()),
            Err(_) => {
                Err(self.wrong("one line of text", "remove line breaks and control characters"))
            }
        }
    }

    pub fn duration(self) -> Result<Millis> {
        let text = self
            .text()
            .map_err(|_| self.wrong("a duration", "write it as \"PT10S\", or in seconds"))?;
        parse_duration(text).map_err(|error| {
            let help = error.help().unwrap_or("write it as \"PT10S\" or \"P30D\", or in seconds");
            self.problem(error.0.to_string(), help)
        })
    }

    pub fn positive_duration(self) -> Result<Millis> {
        let duration = Some(self.duration()?).filter(|millis| *millis > 0);
        duration.ok_or_else(|| self.wrong("more than 0", "raise it, or remove it"))
    }

    pub fn flag(self) -> Result<bool> {
        match self.text() {
            Ok("true" | "1") => Ok(true),
            Ok("false" | "0") => Ok(false),
            _ => Err(self.wrong("a flag", "write true or false")),
        }
    }

    pub fn count(self) -> Result<u64> {
        let count = self.text().ok().and_then(|text| text.parse::<u32>().ok());
        count.map(u64::from).ok_or_else(|| self.wrong("a count", "write a whole number, 0 or more"))
    }

    pub fn positive_count(self) -> Result<u64> {
        let count = Some(self.count()?).filter(|count| *count > 0);
        count.ok_or_else(|| self.wrong("more than 0", "raise it, or remove it"))
    }

    /// The names in a text such as `"?a ?b"`, sorted.
    pub fn variables(self) -> Result<Vec<Name>> {
        let names = self.text()?.split_whitespace().map(|word| self.variable(word));
        Ok(Vec::from_iter(names.collect::<Result<BTreeSet<_>>>()?))
    }

    /// `word`, which is all or part of this value, as a variable's name.
    pub fn variable(self, word: &str) -> Result<Name> {
        match Variable::new(word.strip_prefix(['?', '$']).unwrap_or(word)) {
            Ok(variable) => Ok(variable.as_str().into()),
            Err(_) => Err(self.problem(
                format!("{word:?} cannot be the name of a variable"),
                "use letters, digits and _, and put spaces between several variables",
            )),
        }
    }

    pub fn wrong(self, expected: &str, help: &str) -> Problem {
        let property = self.via.term().unwrap_or("value");
        self.problem(format!("ev:{property} must be {expected}, not {self}"), help)
    }

    /// An error that points at this node, or at the property that has it.
    pub fn problem(self, message: impl Into<String>, help: impl Into<String>) -> Problem {
        let source = self.source();
        let before = source.text[..self.via.offset].trim_end();
        let line = before.rfind('\n').map_or(0, |end| end + 1);
        let last = |word: &str| {
            let ends_word =
                |offset: &usize| !before[offset + word.len()..].starts_with(char::is_alphanumeric);
            let start = before.rmatch_indices(word).map(|(offset, _)| offset).find(ends_word)?;
            let prefix = before[..start].trim_end_matches(char::is_alphanumeric);
            Some(prefix.len()..start + word.len())
        };
        let by_name = || last(&format!(":{}", self.local_name()?));
        let by_property = || last(&format!(":{}", self.via.term()?));
        let whole_line = before.len() - before[line..].trim_start().len()..before.len();
        let span = by_name().or_else(by_property).unwrap_or(whole_line);
        Problem::new(source, span, message.into(), help.into())
            .about(vec![self.via.subject.clone(), self.term.clone()])
    }

    /// An error that points at the property through which this node was reached.
    pub fn problem_with_property(
        self,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        let property = Term::from(self.via.predicate.clone());
        RuleNode { term: &property, ..self }.problem(message, help)
    }
}

/// The node as its file would write it.
impl fmt::Display for RuleNode<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.term {
            Term::NamedNode(iri) => {
                let prefixes = self.via.prefixes.iter();
                let forms = prefixes
                    .filter_map(|(name, start)| Some((iri.as_str().strip_prefix(start)?, name)));
                match forms.min_by_key(|(local, _)| local.len()) {
                    Some((local, prefix)) => write!(formatter, "{prefix}:{local}"),
                    None => iri.fmt(formatter),
                }
            }
            Term::BlankNode(_) if self.is_list() => formatter.write_str("( … )"),
            Term::BlankNode(_) => formatter.write_str("[ … ]"),
            Term::Literal(literal) => write!(formatter, "{:?}", literal.value()),
            Term::Triple(_) => formatter.write_str("<<( … )>>"),
        }
    }
}
