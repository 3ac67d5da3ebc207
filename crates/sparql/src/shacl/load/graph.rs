//! Reads typed values from a shapes graph, and points at the triple of one that is wrong.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};

use indexmap::IndexSet;
use oxrdf::vocab::{rdf, rdfs, xsd};
use oxrdf::{Literal, NamedNode, NamedNodeRef, Term, Triple};

use crate::Parser;
use crate::limits::Syntax;
use crate::shacl::{SH, sh};
use crate::term::Value;

/// Why a shape cannot be checked, or what is doubtful about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}; {help}")]
pub struct ShapeError {
    /// The position of the triple in the shapes graph.
    pub triple: usize,
    pub message: String,
    pub help: String,
}

pub type Result<T> = std::result::Result<T, ShapeError>;

/// Gives the parser and the limits for the SPARQL in the triple at a position.
pub type SparqlContext<'g> = Box<dyn Fn(usize) -> (Parser, &'static Syntax) + 'g>;

pub struct ShapesGraph<'g> {
    /// Each subject, predicate and object.
    triples: Vec<[Term; 3]>,
    by_subject: HashMap<Term, Vec<usize>>,
    by_object: HashMap<Term, Vec<usize>>,
    pub(super) sparql_context: SparqlContext<'g>,
}

/// A term of the graph, with a triple that has it.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    pub graph: &'g ShapesGraph<'g>,
    pub triple: usize,
    pub term: &'g Term,
}

impl<'g> ShapesGraph<'g> {
    pub fn new(
        triples: impl IntoIterator<Item = Triple>,
        sparql_context: SparqlContext<'g>,
    ) -> Self {
        let triples = triples.into_iter().map(|Triple { subject, predicate, object }| {
            [subject.into(), predicate.into(), object]
        });
        let triples = Vec::from_iter(IndexSet::<[Term; 3]>::from_iter(triples));
        let index = |position: usize| {
            let mut index = HashMap::<_, Vec<_>>::new();
            for (at, triple) in triples.iter().enumerate() {
                index.entry(triple[position].clone()).or_default().push(at);
            }
            index
        };
        Self { by_subject: index(0), by_object: index(2), triples, sparql_context }
    }

    fn node(&'g self, triple: usize, position: usize) -> Node<'g> {
        Node { graph: self, triple, term: &self.triples[triple][position] }
    }

    /// The term as the subject of its first triple.
    pub(super) fn find(&'g self, term: &Term) -> Option<Node<'g>> {
        Some(self.node(*self.by_subject.get(term)?.first()?, 0))
    }

    /// Each subject once, in the order of the triples.
    pub(super) fn subjects(&'g self) -> impl Iterator<Item = Node<'g>> {
        let is_first = |at: &usize| self.by_subject[&self.triples[*at][0]][0] == *at;
        (0..self.triples.len()).filter(is_first).map(|at| self.node(at, 0))
    }
}

impl<'g> Node<'g> {
    /// The objects of its triples.
    pub fn properties(self) -> impl Iterator<Item = Self> {
        self.graph.by_subject.get(self.term).into_iter().flatten().map(|at| self.graph.node(*at, 2))
    }

    /// The subjects that have it as the value of a property of SHACL.
    pub fn holders(self, name: &str) -> impl Iterator<Item = Self> {
        let triples = self.graph.by_object.get(self.term).into_iter().flatten();
        triples
            .map(|at| self.graph.node(*at, 0))
            .filter(move |holder| holder.property() == Some(name))
    }

    /// The local name of the predicate of its triple, if that is of SHACL.
    pub fn property(self) -> Option<&'g str> {
        self.graph.node(self.triple, 1).sh_name()
    }

    pub fn sh_name(self) -> Option<&'g str> {
        self.iri().ok()?.as_str().strip_prefix(SH)
    }

    pub fn values_of(self, predicate: NamedNodeRef<'_>) -> Vec<Self> {
        let is_wanted =
            |value: &Self| self.graph.triples[value.triple][1].as_ref() == predicate.into();
        self.properties().filter(is_wanted).collect()
    }

    /// The values of a property of SHACL.
    pub fn all(self, name: &str) -> Vec<Self> {
        self.properties().filter(|value| value.property() == Some(name)).collect()
    }

    pub fn one(self, name: &str) -> Result<Option<Self>> {
        match self.all(name)[..] {
            [_, second, ..] => {
                Err(second.error(format!("sh:{name} has more than one value"), "keep one"))
            }
            ref values => Ok(values.first().copied()),
        }
    }

    /// Whether the one value of a property is `true`. As SHACL says, no other spelling counts.
    pub fn is_set(self, name: &str) -> Result<bool> {
        match self.one(name)? {
            Some(value) if value.literal()?.datatype() == xsd::BOOLEAN => {
                Ok(value.text()? == "true")
            }
            Some(value) => Err(value.wrong("true or false")),
            None => Ok(false),
        }
    }

    pub fn is_a(self, class: NamedNodeRef<'_>) -> bool {
        let mut seen = HashSet::new();
        let mut classes = self.values_of(rdf::TYPE);
        while let Some(own) = classes.pop() {
            if own.term.as_ref() == class.into() {
                return true;
            }
            if seen.insert(own.term) {
                classes.extend(own.values_of(rdfs::SUB_CLASS_OF));
            }
        }
        false
    }

    pub fn is_a_sh(self, class: &str) -> bool {
        self.is_a(sh(class).as_ref())
    }

    pub fn items(self) -> Result<Vec<Self>> {
        let mut items = Vec::new();
        let mut seen = HashSet::new();
        let mut cell = self;
        while cell.term.as_ref() != rdf::NIL.into() {
            let (&[first], &[rest], true) = (
                &cell.values_of(rdf::FIRST)[..],
                &cell.values_of(rdf::REST)[..],
                seen.insert(cell.term),
            ) else {
                return Err(self.wrong("a list, written as ( a b c )"));
            };
            // A message about an item names the property that has the list.
            items.push(Self { triple: self.triple, ..first });
            cell = rest;
        }
        Ok(items)
    }

    pub fn value(self) -> Value {
        Value::new(self.term.clone())
    }

    pub fn iri(self) -> Result<&'g NamedNode> {
        if let Term::NamedNode(iri) = self.term { Ok(iri) } else { Err(self.wrong("an IRI")) }
    }

    pub fn literal(self) -> Result<&'g Literal> {
        if let Term::Literal(literal) = self.term {
            Ok(literal)
        } else {
            Err(self.wrong("a literal"))
        }
    }

    pub fn text(self) -> Result<&'g str> {
        self.literal().map(Literal::value)
    }

    pub fn count(self) -> Result<usize> {
        let count = self.value().number().and_then(|_| self.text().ok()?.parse().ok());
        count.ok_or_else(|| self.wrong("a whole number, 0 or more"))
    }

    pub fn messages(self) -> Result<Vec<Literal>> {
        self.all("message").into_iter().map(|message| message.literal().cloned()).collect()
    }

    pub fn wrong(self, expected: &str) -> ShapeError {
        let property = self.graph.node(self.triple, 1);
        self.error(format!("{property} cannot have {self}"), format!("give it {expected}"))
    }

    pub fn error(self, message: impl Display, help: impl Display) -> ShapeError {
        ShapeError { triple: self.triple, message: message.to_string(), help: help.to_string() }
    }
}

impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.term {
            Term::NamedNode(iri) if let Some(name) = iri.as_str().strip_prefix(SH) => {
                write!(f, "sh:{name}")
            }
            Term::BlankNode(_) => f.write_str("[ … ]"),
            _ if self.value().integer().is_some() => f.write_str(&self.value().text()),
            term => term.fmt(f),
        }
    }
}
