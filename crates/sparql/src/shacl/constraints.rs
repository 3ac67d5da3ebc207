//! Checks the constraints of one shape at one focus node. Those of its `sh:property` shapes are not among them.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use oxrdf::{Literal, LiteralRef, Term};

use super::literals;
use super::model::{Qualifier, ShapeId, SparqlTest, Test, ValueTest};
use super::path::{Nodes, has_triple};
use super::validator::Validator;
use crate::guard::{self, Stopped};
use crate::standing::Graph;
use crate::term::{Fields, Value, lexical};
use crate::{Binding, Part, bind, pattern_of};

/// How much of a shape is checked at a node.
#[derive(Clone)]
pub enum Scope {
    All,
    /// Only these values, and the constraints on all values together, such as `sh:maxCount`. No SELECT is run.
    Values(IndexSet<Value>),
}

/// A validation result, as far as it can differ from others.
#[derive(Clone)]
pub struct Finding {
    pub identity: Identity,
    /// The variables of a query's solution, which may go into the message.
    pub bindings: Fields,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    pub shape: ShapeId,
    /// The position of the constraint in its shape.
    pub constraint: usize,
    pub focus: Value,
    pub fault: Fault,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Fault {
    pub value: Option<Value>,
    /// It takes the place of the shape's path.
    pub predicate: Option<Value>,
    /// The tag that breaks `sh:uniqueLang`.
    pub language: Option<String>,
}

impl Fault {
    fn of(value: &Value) -> Self {
        Self { value: Some(value.clone()), ..Self::default() }
    }
}

impl Scope {
    pub fn of(value: Value) -> Self {
        Self::Values(IndexSet::from([value]))
    }

    pub fn widen(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Values(own), Self::Values(more)) => own.extend(more),
            _ => *self = Self::All,
        }
    }
}

/// A shape at a focus node. It reads the values once, and only if a constraint needs them.
struct Focus<'v> {
    validator: &'v Validator<'v>,
    shape: ShapeId,
    node: &'v Value,
    scope: &'v Scope,
    values: OnceCell<IndexSet<Value>>,
}

impl Validator<'_> {
    pub fn findings(&self, shape: ShapeId, node: &Value, scope: &Scope) -> Vec<Finding> {
        guard::tick_current();
        let focus = Focus { validator: self, shape, node, scope, values: OnceCell::new() };
        let mut findings = Vec::new();
        for (constraint, own) in self.shape(shape).constraints.iter().enumerate() {
            findings.extend(focus.faults(&own.test).into_iter().map(|(fault, bindings)| {
                let identity = Identity { shape, constraint, focus: node.clone(), fault };
                Finding { identity, bindings }
            }));
        }
        findings
    }

    /// Those values of a shape at a node that are within a scope.
    pub fn values_in(&self, shape: ShapeId, node: &Value, scope: &Scope) -> IndexSet<Value> {
        let Scope::Values(candidates) = scope else { return self.values(shape, node).collect() };
        let path = &self.shape(shape).path;
        candidates.iter().filter(|value| path.connects(self.data(), node, value)).cloned().collect()
    }
}

impl Focus<'_> {
    fn values(&self) -> &IndexSet<Value> {
        self.values.get_or_init(|| self.validator.values_in(self.shape, self.node, self.scope))
    }

    /// All values, whatever the scope.
    fn all_values(&self) -> Nodes<'_> {
        match self.scope {
            Scope::All => Box::new(self.values().iter().cloned()),
            Scope::Values(_) => self.validator.values(self.shape, self.node),
        }
    }

    /// The values of another property of the focus node.
    fn others(&self, predicate: &Value) -> impl Iterator<Item = Value> {
        let triple = [Some(self.node), Some(predicate), None];
        self.validator.data().quads(Graph::Unnamed, triple).filter_map(|[.., object]| object)
    }

    fn has_other(&self, predicate: &Value, value: &Value) -> bool {
        has_triple(self.validator.data(), self.node, predicate, value)
    }

    fn faults(&self, test: &Test) -> Vec<(Fault, Fields)> {
        let unless = |holds: bool| Vec::from_iter((!holds).then(Fault::default));
        let faults = match test {
            Test::Each(test) => self
                .values()
                .iter()
                .filter(|value| !self.passes(test, value))
                .map(Fault::of)
                .collect(),
            Test::MinCount(least) => unless(self.all_values().take(*least).count() == *least),
            Test::MaxCount(most) => unless(self.all_values().nth(*most).is_none()),
            Test::HasValue(value) => {
                let path = &self.validator.shape(self.shape).path;
                unless(path.connects(self.validator.data(), self.node, value))
            }
            Test::UniqueLang => self.repeated_languages(),
            Test::Equals(other) => self.unequal(other),
            Test::LessThan { other, or_equal } => self.not_less(other, *or_equal),
            Test::Closed(allowed) => {
                let properties = self.values().iter().flat_map(|value| {
                    self.validator.data().quads(Graph::Unnamed, [Some(value), None, None])
                });
                properties
                    .map(|[_, _, predicate, value]| Fault { value, predicate, language: None })
                    .filter(|fault| {
                        fault.predicate.as_ref().is_some_and(|own| !allowed.contains(own))
                    })
                    .collect()
            }
            Test::QualifiedMinCount(qualifier, least) => {
                unless(self.qualified(qualifier).take(*least).count() == *least)
            }
            Test::QualifiedMaxCount(qualifier, most) => {
                unless(self.qualified(qualifier).nth(*most).is_none())
            }
            Test::Ask(ask) => {
                let fails = |value: &&Value| self.rows(ask, Some(value)).is_empty();
                self.values().iter().filter(fails).map(Fault::of).collect()
            }
            Test::Select(_) if matches!(self.scope, Scope::Values(_)) => Vec::new(),
            Test::Select(select) => {
                let rows = self.rows(select, None).into_iter();
                return rows.map(|row| (self.fault_in(&row), row)).collect();
            }
        };
        faults.into_iter().map(|fault| (fault, Fields::default())).collect()
    }

    fn passes(&self, test: &ValueTest, value: &Value) -> bool {
        let validator = self.validator;
        let conforms = |id: &ShapeId| validator.conforms(*id, value);
        let length = || literals::text(value).map(|text| text.chars().count());
        match test {
            ValueTest::Class(class) => validator.is_instance(value, class),
            ValueTest::Datatype(datatype) => {
                let Term::Literal(literal) = &*value.term() else { return false };
                // A store may keep an `xsd:int` as an `xsd:integer`.
                let declared = LiteralRef::new_typed_literal(literal.value(), datatype);
                let has_type = literal.datatype() == *datatype
                    || (literals::is_derived(datatype.as_ref())
                        && validator.data().keeps_as(&Value::new(declared), value));
                has_type && literals::is_well_formed(declared)
            }
            ValueTest::NodeKind { iri, blank_node, literal } => {
                (*iri && value.is_named_node())
                    || (*blank_node && value.is_blank_node())
                    || (*literal && value.is_literal())
            }
            ValueTest::Range(bound, allows) => {
                literals::order(Term::as_ref(&value.term()), bound.as_ref().into())
                    .is_some_and(allows)
            }
            ValueTest::MinLength(least) => length().is_some_and(|length| length >= *least),
            ValueTest::MaxLength(most) => length().is_some_and(|length| length <= *most),
            ValueTest::Pattern(regex) => {
                literals::text(value).and_then(|text| regex.is_match(&text)) == Some(true)
            }
            ValueTest::LanguageIn(ranges) => literals::language(value).is_some_and(|tag| {
                ranges.iter().any(|range| lexical::language_matches(&tag, range))
            }),
            ValueTest::In(allowed) => {
                let is_respelt = |own| validator.data().keeps_as(own, value);
                allowed.contains(value) || (value.is_literal() && allowed.iter().any(is_respelt))
            }
            ValueTest::Disjoint(other) => !self.has_other(other, value),
            ValueTest::Not(id) => !conforms(id),
            ValueTest::All(ids) => ids.iter().all(conforms),
            ValueTest::Any(ids) => ids.iter().any(conforms),
            ValueTest::ExactlyOne(ids) => ids.iter().filter(|id| conforms(id)).take(2).count() == 1,
        }
    }

    fn qualified(&self, qualifier: &Qualifier) -> impl Iterator<Item = Value> {
        self.all_values().filter(|value| {
            let conforms = |id: &ShapeId| self.validator.conforms(*id, value);
            conforms(&qualifier.shape) && !qualifier.siblings.iter().any(conforms)
        })
    }

    fn repeated_languages(&self) -> Vec<Fault> {
        let mut counts = BTreeMap::<_, usize>::new();
        for tag in self.all_values().filter_map(|value| literals::language(&value)) {
            *counts.entry(tag).or_default() += 1;
        }
        let repeated = counts.into_iter().filter(|(_, count)| *count > 1);
        repeated.map(|(tag, _)| Fault { language: Some(tag), ..Fault::default() }).collect()
    }

    /// The values that only one of the two properties has.
    fn unequal(&self, other: &Value) -> Vec<Fault> {
        let others: IndexSet<_> = match self.scope {
            Scope::All => self.others(other).collect(),
            Scope::Values(candidates) => {
                candidates.iter().filter(|value| self.has_other(other, value)).cloned().collect()
            }
        };
        self.values().symmetric_difference(&others).map(Fault::of).collect()
    }

    fn not_less(&self, other: &Value, or_equal: bool) -> Vec<Fault> {
        let mut faults = Vec::new();
        for value in self.values() {
            for bound in self.others(other) {
                let order =
                    literals::order(Term::as_ref(&value.term()), Term::as_ref(&bound.term()));
                if !order.is_some_and(|order| order.is_lt() || (or_equal && order.is_eq())) {
                    faults.push(Fault::of(value));
                }
            }
        }
        faults
    }

    fn rows(&self, test: &SparqlTest, value: Option<&Value>) -> Vec<Fields> {
        let lookup = |name: &str| {
            let bound = match name {
                "this" => Some(self.node),
                "value" => value,
                _ => test.parameters.get(name),
            };
            bound.cloned().map_or(Binding::Free, Binding::Bound)
        };
        let mut query = test.query.clone();
        bind(Part::Pattern(pattern_of(&mut query)), self.validator.now, &lookup);
        self.validator.data().rows(query)
    }

    fn fault_in(&self, row: &Fields) -> Fault {
        let shape = self.validator.shape(self.shape);
        if row.get("failure") == Some(&Value::new(Literal::from(true))) {
            let cause = format!("a query of the shape {} has bound ?failure", shape.node);
            guard::stop(Stopped::Unsupported(cause));
        }
        Fault {
            value: row.get("value").or(shape.path.is_empty().then_some(self.node)).cloned(),
            predicate: row.get("path").filter(|path| path.is_named_node()).cloned(),
            language: None,
        }
    }
}
