//! Numbers for terms in the form in which the store keeps them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term};
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::term::Value;

use crate::store::quads::Id;
use crate::store::upstream::dialect::{Dialect, Form};

pub struct Terms {
    dialect: &'static dyn Dialect,
    /// A term's number is its position.
    values: IndexSet<Value>,
    /// The stored form of each term for which that is known.
    forms: HashMap<Value, Id>,
    /// Blank nodes that the store does not have yet.
    unborn: HashSet<Id>,
    twins: HashMap<String, Vec<Id>>,
    /// Whether the store has shown a string only with `^^xsd:string`.
    typed: HashMap<Id, bool>,
}

impl Terms {
    pub fn new(dialect: &'static dyn Dialect) -> Self {
        let values = IndexSet::from([Value::new(triplewire_sparql::DEFAULT_GRAPH)]);
        let (forms, unborn, twins, typed) = Default::default();
        Self { dialect, values, forms, unborn, twins, typed }
    }

    pub fn value(&self, id: Id) -> &Value {
        &self.values[id as usize]
    }

    /// Takes a term that the store has shown.
    pub fn learn(&mut self, shown: &Value) -> Id {
        let value = untyped(shown);
        let id = self.number(&value);
        if value.is_string() {
            *self.typed.entry(id).or_insert(true) &= value != *shown;
        }
        self.forms.insert(value, id);
        id
    }

    /// Takes the store's answer on how it would keep `given`.
    pub fn learn_form(&mut self, given: &Value, echo: &Value) {
        // Virtuoso leaves out the datatype of XML.
        let id = match (&*given.term(), &*untyped(echo).term()) {
            (Term::Literal(given), Term::Literal(echo)) if echo.datatype() == xsd::STRING => {
                self.learn(&Value::new(Literal::new_typed_literal(echo.value(), given.datatype())))
            }
            _ => self.learn(echo),
        };
        self.forms.insert(given.clone(), id);
    }

    /// The number of a term's stored form. If the store must be asked, the error holds a guess.
    pub fn id(&mut self, given: &Value) -> Result<Id, Id> {
        let given = untyped(given);
        if let Some(id) = self.forms.get(&given) {
            return Ok(*id);
        }
        let stored = match self.dialect.form(&given.term()) {
            Form::AsGiven => given.clone(),
            Form::Known(term) => Value::new(term),
            Form::Unknown => return Err(self.number(&given)),
        };
        let id = self.number(&stored);
        if given.is_blank_node() {
            self.unborn.insert(id);
        }
        self.forms.extend([(given, id), (stored, id)]);
        Ok(id)
    }

    pub fn is_unborn(&self, id: Id) -> bool {
        self.unborn.contains(&id)
    }

    /// The objects that the store takes for the same as this one.
    pub fn twins(&self, id: Id) -> &[Id] {
        self.dialect
            .twin_key(&self.value(id).term())
            .and_then(|key| self.twins.get(&key))
            .map_or(&[], Vec::as_slice)
    }

    /// An object in the spelling to send.
    pub fn spelled(&self, id: Id, was_written_typed: bool) -> Value {
        match self.value(id) {
            value if was_written_typed || self.typed.get(&id) == Some(&true) => {
                Value::new(Literal::new_typed_literal(value.text(), TYPED_STRING))
            }
            value => value.clone(),
        }
    }

    fn number(&mut self, value: &Value) -> Id {
        let (position, is_new) = self.values.insert_full(value.clone());
        if let Some(key) = is_new.then(|| self.dialect.twin_key(&value.term())).flatten() {
            self.twins.entry(key).or_default().push(position as Id);
        }
        position as Id
    }
}

pub fn is_typed_string(value: &Value) -> bool {
    matches!(value.shared(), Some(Term::Literal(literal)) if literal.datatype() == TYPED_STRING)
}

fn untyped(value: &Value) -> Value {
    if is_typed_string(value) { Value::new(Literal::from(value.text())) } else { value.clone() }
}
