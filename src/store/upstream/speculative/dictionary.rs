//! Numbers for terms in the form in which the store keeps them.

use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use indexmap::IndexSet;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, Term};
use triplewire_sparql::TYPED_STRING;
use triplewire_sparql::term::{Value, nested};

use crate::store::quads::Id;
use crate::store::upstream::dialect::{Dialect, StoredForm, untyped};

pub struct Dictionary {
    dialect: Arc<dyn Dialect>,
    /// A term's number is its position.
    values: IndexSet<Value, RandomState>,
    /// The stored form of each term for which that is known.
    forms: HashMap<Value, Id>,
    /// Blank nodes that the store does not have yet.
    new_blank_nodes: HashSet<Id>,
    /// The numbers of the terms with each [`Dialect::value_key`].
    equal_values: HashMap<String, Vec<Id>>,
    /// Whether the store has shown a string only with `^^xsd:string`.
    typed: HashMap<Id, bool>,
}

impl Dictionary {
    pub fn new(dialect: Arc<dyn Dialect>) -> Self {
        let values = IndexSet::from_iter([Value::new(triplewire_sparql::DEFAULT_GRAPH)]);
        Self {
            dialect,
            values,
            forms: HashMap::new(),
            new_blank_nodes: HashSet::new(),
            equal_values: HashMap::new(),
            typed: HashMap::new(),
        }
    }

    pub fn value(&self, id: Id) -> &Value {
        &self.values[id as usize]
    }

    /// Records a term that the store has shown, and gives its number.
    pub fn record(&mut self, shown: &Value) -> Id {
        let value = untyped(shown);
        let id = self.number(&value);
        for leaf in
            value.shared().filter(|term| term.is_triple()).into_iter().flat_map(nested::leaves)
        {
            if leaf.is_blank_node() {
                self.record(&Value::new(leaf));
            }
        }
        if value.is_string() {
            *self.typed.entry(id).or_insert(true) &= value != *shown;
        }
        self.forms.insert(value, id);
        id
    }

    /// Records that a client's blank node is one that the store may have, under the label that the client gave it.
    pub fn record_labelled(&mut self, given: &Value) {
        if let Term::BlankNode(node) = &*given.term() {
            let id = self.record(&Value::new(self.dialect.labelled_node(node.as_str())));
            self.forms.insert(given.clone(), id);
        }
    }

    /// Records the store's answer on how it would keep `given`.
    pub fn record_form(&mut self, given: &Value, answer: &Value) {
        // Virtuoso leaves out the datatype of XML.
        let id = match (&*given.term(), &*untyped(answer).term()) {
            (Term::Literal(given), Term::Literal(answer)) if answer.datatype() == xsd::STRING => {
                self.record(&Value::new(Literal::new_typed_literal(
                    answer.value(),
                    given.datatype(),
                )))
            }
            _ => self.record(answer),
        };
        self.forms.insert(given.clone(), id);
    }

    /// The number of a term's stored form, or nothing if the store must be asked for that form.
    pub fn stored_id(&mut self, given: &Value) -> Option<Id> {
        let given = untyped(given);
        if let Some(id) = self.forms.get(&given) {
            return Some(*id);
        }
        let stored = match self.dialect.form(&given.term()) {
            StoredForm::AsGiven => given.clone(),
            StoredForm::Known(term) => Value::new(term),
            StoredForm::Unknown => return None,
        };
        let id = self.number(&stored);
        if given.is_blank_node() {
            self.new_blank_nodes.insert(id);
        }
        self.forms.extend([(given, id), (stored, id)]);
        Some(id)
    }

    /// The number of a term that has been shown, or made from stored forms.
    pub fn known_id(&self, value: &Value) -> Option<Id> {
        self.forms.get(value).copied()
    }

    /// The number of a term as it is given, for as long as its stored form is not known.
    pub fn guess_id(&mut self, given: &Value) -> Id {
        self.number(&untyped(given))
    }

    pub fn is_new_blank_node(&self, id: Id) -> bool {
        self.new_blank_nodes.contains(&id)
    }

    /// The objects that the store takes for the same as this one.
    pub fn equal_values(&self, id: Id) -> &[Id] {
        self.dialect
            .value_key(&self.value(id).term())
            .and_then(|key| self.equal_values.get(&key))
            .map_or(&[], Vec::as_slice)
    }

    /// An object in the spelling in which the store has shown it.
    pub fn spelled(&self, id: Id) -> Value {
        match self.value(id) {
            value if self.typed.get(&id) == Some(&true) => {
                Value::new(Literal::new_typed_literal(value.text(), TYPED_STRING))
            }
            value => value.clone(),
        }
    }

    fn number(&mut self, value: &Value) -> Id {
        let (position, is_new) = self.values.insert_full(value.clone());
        if is_new && let Some(key) = self.dialect.value_key(&value.term()) {
            self.equal_values.entry(key).or_default().push(position as Id);
        }
        position as Id
    }
}
