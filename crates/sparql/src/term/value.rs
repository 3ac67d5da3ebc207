//! RDF terms that are cheap to copy and to compare, and their stored form.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, GraphName, Literal, LiteralRef, NamedNode, Term, TermRef};
use oxsdatatypes::{Decimal, Double};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::compact::ValueVisitor;
use super::{Number, lexical, nested};

/// What fills up a short string. No UTF-8 has it.
const PADDING: u8 = 0xFF;

/// An RDF term. Two are equal when they are the same term, not the same number.
#[derive(Clone, PartialEq, Eq)]
pub struct Value(Form);

/// Short strings, and numbers in the spelling that they print in, need no text. A term that has such a
/// form never has another. Each form is one word, so a value travels in two registers.
#[derive(Clone, PartialEq, Eq)]
enum Form {
    Integer(i64),
    /// The bits of a finite one.
    Double(u64),
    Decimal(Arc<Decimal>),
    String(u64),
    Shared(Arc<Term>),
}

impl Form {
    fn rank(&self) -> u8 {
        match self {
            Self::Integer(_) => 0,
            Self::Double(_) => 1,
            Self::Decimal(_) => 2,
            Self::String(_) => 3,
            Self::Shared(_) => 4,
        }
    }

    #[inline]
    fn of_number(number: Number) -> Option<Self> {
        match number {
            Number::Integer(n) => Some(Self::Integer(n)),
            Number::Double(n) => n.is_finite().then(|| Self::Double(n.to_bits())),
            Number::Decimal(n) => Some(Self::Decimal(n.into())),
            Number::Float(_) => None,
        }
    }

    #[inline]
    fn of_string(text: &str) -> Option<Self> {
        let mut bytes = [PADDING; 8];
        bytes.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self::String(u64::from_le_bytes(bytes)))
    }

    fn of_literal(literal: &Literal) -> Option<Self> {
        let (text, datatype) = (literal.value(), literal.datatype());
        if datatype == xsd::STRING {
            return Self::of_string(text);
        }
        let number = Number::of(literal).filter(|number| match number {
            Number::Integer(n) => {
                let is_padded = text.strip_prefix('-').unwrap_or(text).starts_with(['0', '+']);
                datatype == xsd::INTEGER && (!is_padded || (*n == 0 && text == "0"))
            }
            Number::Decimal(n) => n.to_string() == text,
            Number::Double(n) => Double::from(*n).to_string() == text,
            Number::Float(_) => false,
        });
        Self::of_number(number?)
    }
}

/// The term of a [`Value`], which takes memory only for the text of a number.
pub struct LentTerm<'v>(Lent<'v>);

enum Lent<'v> {
    String([u8; 8]),
    Other(Cow<'v, Term>),
}

impl LentTerm<'_> {
    #[inline]
    pub fn get(&self) -> TermRef<'_> {
        match &self.0 {
            Lent::String(bytes) => LiteralRef::new_simple_literal(unpadded(bytes)).into(),
            Lent::Other(term) => Term::as_ref(term),
        }
    }
}

#[inline]
fn unpadded(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

impl Value {
    pub fn new(term: impl Into<Term>) -> Self {
        let term = term.into();
        let inline = if let Term::Literal(it) = &term { Form::of_literal(it) } else { None };
        Self(inline.unwrap_or_else(|| Form::Shared(term.into())))
    }

    /// The name of a graph, or nothing for the default graph.
    pub fn of_graph(graph: GraphName) -> Option<Self> {
        match graph {
            GraphName::NamedNode(iri) => Some(Self::new(iri)),
            GraphName::BlankNode(node) => Some(Self::new(node)),
            GraphName::DefaultGraph => None,
        }
    }

    pub fn term(&self) -> Cow<'_, Term> {
        match (&self.0, self.inline_number()) {
            (Form::Shared(term), _) => Cow::Borrowed(term),
            (_, Some(number)) => Cow::Owned(number.into()),
            _ => Cow::Owned(Literal::from(self.string().unwrap_or_default().into_owned()).into()),
        }
    }

    #[inline]
    pub fn lend(&self) -> LentTerm<'_> {
        LentTerm(match &self.0 {
            Form::String(word) => Lent::String(word.to_le_bytes()),
            Form::Shared(term) => Lent::Other(Cow::Borrowed(term)),
            _ => Lent::Other(self.term()),
        })
    }

    pub fn into_term(self) -> Term {
        match self.0 {
            Form::Shared(term) => Arc::unwrap_or_clone(term),
            _ => self.term().into_owned(),
        }
    }

    /// The term, unless it is a short string or a number as it prints.
    #[inline]
    pub fn shared(&self) -> Option<&Term> {
        if let Form::Shared(term) = &self.0 { Some(term) } else { None }
    }

    #[inline]
    pub fn is_literal(&self) -> bool {
        self.shared().is_none_or(Term::is_literal)
    }

    #[inline]
    pub fn is_blank_node(&self) -> bool {
        self.shared().is_some_and(Term::is_blank_node)
    }

    #[inline]
    pub fn is_named_node(&self) -> bool {
        self.shared().is_some_and(Term::is_named_node)
    }

    #[inline]
    pub fn is_triple(&self) -> bool {
        self.shared().is_some_and(Term::is_triple)
    }

    /// Whether it is a blank node, or a triple term with one inside.
    pub fn has_blank_node(&self) -> bool {
        self.shared().is_some_and(|term| nested::leaves(term).any(|leaf| leaf.is_blank_node()))
    }

    #[inline]
    pub fn is_string(&self) -> bool {
        matches!(self.0, Form::String(_)) || self.string().is_some()
    }

    /// Nothing for an integer that is spelled in another way, as `01` is.
    #[inline]
    pub fn integer(&self) -> Option<i64> {
        if let Form::Integer(n) = self.0 { Some(n) } else { None }
    }

    /// The same for a finite double.
    #[inline]
    pub fn double(&self) -> Option<f64> {
        if let Form::Double(bits) = self.0 { Some(f64::from_bits(bits)) } else { None }
    }

    #[inline]
    pub fn number(&self) -> Option<Number> {
        self.inline_number().or_else(|| Number::of(self.shared()?))
    }

    #[inline]
    fn inline_number(&self) -> Option<Number> {
        match self.0 {
            Form::Integer(n) => Some(Number::Integer(n)),
            Form::Double(bits) => Some(Number::Double(f64::from_bits(bits))),
            Form::Decimal(ref n) => Some(Number::Decimal(**n)),
            Form::String(_) | Form::Shared(_) => None,
        }
    }

    /// The text of an `xsd:string`.
    pub fn string(&self) -> Option<Cow<'_, str>> {
        match (&self.0, self.shared()) {
            (Form::String(word), _) => Some(unpadded(&word.to_le_bytes()).to_owned().into()),
            (_, Some(Term::Literal(it))) if it.datatype() == xsd::STRING => Some(it.value().into()),
            _ => None,
        }
    }

    /// The IRI, the lexical form, `_:` and the blank node's label, or the triple term as in N-Triples.
    pub fn text(&self) -> String {
        match &*self.term() {
            Term::NamedNode(iri) => iri.as_str().to_owned(),
            Term::BlankNode(node) => node.to_string(),
            Term::Literal(literal) => literal.value().to_owned(),
            triple @ Term::Triple(_) => triple.to_string(),
        }
    }

    /// As Turtle has it, for a message, and cut if it is long.
    pub fn quoted(&self) -> String {
        const MOST_CHARS: usize = 100;
        let mut text = match self.0 {
            Form::Integer(n) => n.to_string(),
            _ => self.to_string(),
        };
        if let Some((end, _)) = text.char_indices().nth(MOST_CHARS) {
            text.replace_range(end.., "…");
        }
        text
    }

    /// Visits its [`Self::text`], or that of each term inside a triple term. The usual values need no memory for that.
    #[inline]
    pub fn visit_texts(&self, visit: &mut impl FnMut(&[u8])) {
        match &self.0 {
            Form::String(word) => visit(unpadded(&word.to_le_bytes()).as_bytes()),
            Form::Integer(n) => visit(itoa::Buffer::new().format(*n).as_bytes()),
            Form::Double(_) | Form::Decimal(_) => visit(self.text().as_bytes()),
            Form::Shared(term) if term.is_triple() => {
                nested::leaves(term).for_each(|leaf| visit(Self::new(leaf).text().as_bytes()))
            }
            Form::Shared(term) if term.is_blank_node() => visit(self.text().as_bytes()),
            Form::Shared(term) => visit(parts(Term::as_ref(term)).1.as_bytes()),
        }
    }

    /// The bytes of its IRI, label or lexical form, where those take memory of their own.
    #[inline]
    pub fn size(&self) -> usize {
        match self.shared() {
            None => 0,
            Some(triple @ Term::Triple(_)) => {
                nested::leaves(triple).map(|leaf| parts(leaf).1.len()).sum()
            }
            Some(term) => parts(term.as_ref()).1.len(),
        }
    }

    /// The form on disk: a tag, then the parts, the last of which may hold any text.
    pub fn encode(&self) -> String {
        match self.0 {
            Form::Integer(n) => format!("^{} {n}", xsd::INTEGER.as_str()),
            _ => encode(self.lend().get()),
        }
    }

    pub fn decode(encoded: &str) -> Option<Self> {
        match encoded.strip_prefix('"') {
            Some(text) => Some(text.into()),
            None => Self::decode_term(encoded).map(Self::new),
        }
    }

    pub fn decode_term(encoded: &str) -> Option<Term> {
        Some(match encoded.split_at_checked(1)? {
            ("<", iri) => NamedNode::new_unchecked(iri).into(),
            ("_", label) => BlankNode::new_unchecked(label).into(),
            ("\"", text) => Literal::new_simple_literal(text).into(),
            ("@", rest) => {
                let (tag, text) = rest.split_once(' ')?;
                lexical::with_full_tag(text, tag).into()
            }
            ("(", rest) => {
                let (subject, rest) = split_counted(rest)?;
                let (predicate, object) = split_counted(rest)?;
                let [subject, predicate, object] =
                    [subject, predicate, object].map(Self::decode_term);
                nested::triple_term(subject?, predicate?, object?)?
            }
            ("^", rest) => {
                let (datatype, text) = rest.split_once(' ')?;
                Literal::new_typed_literal(text, NamedNode::new_unchecked(datatype)).into()
            }
            _ => return None,
        })
    }
}

fn encode(term: TermRef<'_>) -> String {
    match term {
        TermRef::NamedNode(iri) => ["<", iri.as_str()].concat(),
        TermRef::BlankNode(node) => ["_", node.as_str()].concat(),
        TermRef::Literal(literal) => match lexical::full_tag(literal) {
            Some(tag) => ["@", &tag, " ", literal.value()].concat(),
            None if literal.datatype() == xsd::STRING => ["\"", literal.value()].concat(),
            None => ["^", literal.datatype().as_str(), " ", literal.value()].concat(),
        },
        TermRef::Triple(triple) => {
            let [subject, predicate, object] = nested::parts(triple).map(encode);
            format!("({} {subject}{} {predicate}{object}", subject.len(), predicate.len())
        }
    }
}

/// Splits a text that starts with a length and a space into the part of that length, and the rest.
fn split_counted(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_once(' ')?;
    rest.split_at_checked(length.parse().ok()?)
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Self {
        Self(Form::of_number(number).unwrap_or_else(|| Form::Shared(Arc::new(number.into()))))
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Self {
        let long = || Form::Shared(Arc::new(Literal::from(text).into()));
        Self(Form::of_string(text).unwrap_or_else(long))
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        count
            .try_into()
            .map_or_else(|_| Self::new(Literal::from(count)), |n| Self(Form::Integer(n)))
    }
}

/// A cheap order for the keys of maps, which means nothing to users; [`crate::Ranked`] has that of SPARQL.
/// Stored trees are in this order, so a change to it, or to which terms have which form, needs a migration.
impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Form::Integer(own), Form::Integer(other)) => own.cmp(other),
            (Form::Double(own), Form::Double(other)) => own.cmp(other),
            (Form::Decimal(own), Form::Decimal(other)) => own.cmp(other),
            (Form::String(own), Form::String(other)) => own.swap_bytes().cmp(&other.swap_bytes()),
            (Form::Shared(own), Form::Shared(other)) => compare_terms(own, other),
            (own, other) => own.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

fn compare_terms(own: &Term, other: &Term) -> Ordering {
    let leaves = |term| nested::leaves(term).map(parts);
    match own.is_triple() || other.is_triple() {
        true => {
            own.is_triple().cmp(&other.is_triple()).then_with(|| leaves(own).cmp(leaves(other)))
        }
        false => parts(own.as_ref()).cmp(&parts(other.as_ref())),
    }
}

/// The kind of a term, its text, its datatype, and its language with any direction.
fn parts(term: TermRef<'_>) -> (u8, &str, &str, Option<Cow<'_, str>>) {
    match term {
        TermRef::NamedNode(iri) => (0, iri.as_str(), "", None),
        TermRef::BlankNode(node) => (1, node.as_str(), "", None),
        TermRef::Literal(literal) => {
            (2, literal.value(), literal.datatype().as_str(), lexical::full_tag(literal))
        }
        TermRef::Triple(_) => (3, "", "", None),
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Form::Integer(n) => n.hash(state),
            Form::Double(word) | Form::String(word) => word.hash(state),
            Form::Decimal(n) => hash_apart(n, state),
            Form::Shared(term) => hash_apart(term, state),
        }
    }
}

/// Leaves the hash of a word short enough to be inlined.
#[inline(never)]
pub(super) fn hash_apart(value: &impl Hash, state: &mut impl Hasher) {
    value.hash(state);
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term().fmt(f)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Form::String(word) = self.0 else { return serializer.serialize_str(&self.encode()) };
        // The same as `encode`, without its allocation.
        let mut bytes = [b'"'; 9];
        bytes[1..].copy_from_slice(&word.to_le_bytes());
        serializer.serialize_str(unpadded(&bytes))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(ValueVisitor)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn values_keep_the_order_that_stored_trees_have() {
        let xsd = "^http://www.w3.org/2001/XMLSchema#";
        let numbers = ["integer -1", "integer 2", "double 1.5", "decimal -0.5", "decimal 0.5"];
        let others = ["\"ab", "\"b", "<urn:a", "<urn:b", "_a", "@de a", "@en a", "\"a longer text"];
        let encoded = numbers
            .map(|number| format!("{xsd}{number}"))
            .into_iter()
            .chain(others.map(String::from));
        let values = Vec::from_iter(encoded.map(|text| Value::decode(&text).unwrap()));
        assert!(values.is_sorted_by(|earlier, later| earlier < later), "{values:?}");
    }

    #[test]
    fn a_value_is_its_term_in_any_spelling() {
        let edges = "0 -0 +0 00 01 +1 -01 1. 1.0 1.50 .5 -0.0 1e0 1E3 INF -INF NaN inf x \
            9223372036854775807 -9223372036854775808 9223372036854775808 170141183460469231731.687303715884105727 \
            170141183460469231732.5 -170141183460469231731.687303715884105728 0.000000000000000001 0.0000000000000000001 \
            8letters 9-letters 6-andé 7-and-é a\0 ";
        let mut random = Rng::with_seed(1);
        let mut numeral = || {
            let length = random.usize(1..24);
            String::from_iter(
                (0..length).filter_map(|_| random.choice(*b"000112345679.-").map(char::from)),
            )
        };
        let texts = edges.split(' ').map(String::from).chain((0..5_000).map(|_| numeral()));
        for text in texts {
            for datatype in
                [xsd::STRING, xsd::INTEGER, xsd::INT, xsd::DECIMAL, xsd::DOUBLE, xsd::FLOAT]
            {
                let term = Term::from(Literal::new_typed_literal(&text, datatype));
                let value = Value::new(term.clone());
                assert_eq!(*value.term(), term);
                assert_eq!(value.lend().get(), term.as_ref());
                assert_eq!(value.encode(), encode(term.as_ref()));
                let mut visited = Vec::new();
                value.visit_texts(&mut |text| visited.push(text.to_vec()));
                assert_eq!(visited, [text.as_bytes()]);
                assert_eq!(Value::decode(&value.encode()).as_ref(), Some(&value));
                assert_eq!(
                    value.string().as_deref(),
                    Some(&*text).filter(|_| datatype == xsd::STRING)
                );
                assert_eq!(value.number().map(Term::from), Number::of(&term).map(Term::from));
                if let Some(number) = value.number() {
                    assert_eq!(Value::from(number), Value::new(number), "{term}");
                }
            }
        }
        assert_eq!(size_of::<Option<Value>>(), 16);
    }
}
