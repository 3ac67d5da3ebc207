//! RDF terms that are cheap to copy, and their stored form.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use oxrdf::vocab::xsd;
use oxrdf::{
    BlankNode, GraphName, GraphNameRef, Literal, NamedNode, NamedOrBlankNodeRef, QuadRef, Term,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A shared RDF term. Two are equal when they are the same term, not the same number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value(Arc<Term>);

impl Value {
    pub fn new(term: impl Into<Term>) -> Self {
        Self(Arc::new(term.into()))
    }

    /// The name of a graph, or nothing for the default graph.
    pub fn of_graph(graph: GraphName) -> Option<Self> {
        match graph {
            GraphName::NamedNode(iri) => Some(Self::new(iri)),
            GraphName::BlankNode(node) => Some(Self::new(node)),
            GraphName::DefaultGraph => None,
        }
    }

    pub fn into_term(self) -> Term {
        Arc::unwrap_or_clone(self.0)
    }

    /// The IRI, the lexical form, or `_:` and the blank node's label.
    pub fn text(&self) -> String {
        match &*self.0 {
            Term::NamedNode(iri) => iri.as_str().to_owned(),
            Term::BlankNode(node) => node.to_string(),
            Term::Literal(literal) => literal.value().to_owned(),
        }
    }

    /// The bytes of its IRI, label or lexical form.
    pub fn size(&self) -> usize {
        match &*self.0 {
            Term::NamedNode(iri) => iri.as_str().len(),
            Term::BlankNode(node) => node.as_str().len(),
            Term::Literal(literal) => literal.value().len(),
        }
    }

    /// The form on disk: a tag, then the parts, the last of which may hold any text.
    pub fn encode(&self) -> String {
        match &*self.0 {
            Term::NamedNode(iri) => ["<", iri.as_str()].concat(),
            Term::BlankNode(node) => ["_", node.as_str()].concat(),
            Term::Literal(literal) => match literal.language() {
                Some(language) => ["@", language, " ", literal.value()].concat(),
                None if literal.datatype() == xsd::STRING => ["\"", literal.value()].concat(),
                None => ["^", literal.datatype().as_str(), " ", literal.value()].concat(),
            },
        }
    }

    pub fn decode(encoded: &str) -> Option<Self> {
        Some(match encoded.split_at_checked(1)? {
            ("<", iri) => Self::new(NamedNode::new_unchecked(iri)),
            ("_", label) => Self::new(BlankNode::new_unchecked(label)),
            ("\"", text) => Self::new(Literal::new_simple_literal(text)),
            ("@", rest) => {
                let (language, text) = rest.split_once(' ')?;
                Self::new(Literal::new_language_tagged_literal_unchecked(text, language))
            }
            ("^", rest) => {
                let (datatype, text) = rest.split_once(' ')?;
                Self::new(Literal::new_typed_literal(text, NamedNode::new_unchecked(datatype)))
            }
            _ => return None,
        })
    }
}

impl Deref for Value {
    type Target = Term;

    fn deref(&self) -> &Term {
        &self.0
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.encode())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(&String::deserialize(deserializer)?)
            .map(super::share::value)
            .ok_or_else(|| de::Error::custom("not a stored RDF term"))
    }
}

/// A triple and its graph, which is `None` for the default graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Quad {
    #[serde(rename = "g")]
    pub graph: Option<Value>,
    #[serde(rename = "s")]
    pub subject: Value,
    #[serde(rename = "p")]
    pub predicate: Value,
    #[serde(rename = "o")]
    pub object: Value,
}

impl Quad {
    /// The terms in the order of [`super::POSITIONS`].
    pub fn terms(&self) -> [Option<&Value>; 4] {
        [self.graph.as_ref(), Some(&self.subject), Some(&self.predicate), Some(&self.object)]
    }

    /// Gives nothing only for a term where RDF forbids it, which no parser or store lets by.
    pub fn as_rdf(&self) -> Option<QuadRef<'_>> {
        fn node(term: &Term) -> Option<NamedOrBlankNodeRef<'_>> {
            match term {
                Term::NamedNode(iri) => Some(iri.into()),
                Term::BlankNode(node) => Some(node.into()),
                Term::Literal(_) => None,
            }
        }
        let Term::NamedNode(predicate) = &*self.predicate else { return None };
        let graph = self
            .graph
            .as_ref()
            .map_or(Some(GraphNameRef::DefaultGraph), |name| node(name).map(Into::into))?;
        Some(QuadRef::new(node(&self.subject)?, predicate, &*self.object, graph))
    }
}

impl From<oxrdf::Quad> for Quad {
    fn from(quad: oxrdf::Quad) -> Self {
        Self {
            graph: Value::of_graph(quad.graph_name),
            subject: Value::new(quad.subject),
            predicate: Value::new(quad.predicate),
            object: Value::new(quad.object),
        }
    }
}
