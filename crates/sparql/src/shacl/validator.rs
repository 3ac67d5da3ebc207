//! The targets of shapes, and conformance to them, in one state of the data.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::iter;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::IndexSet;
use oxrdf::vocab::{rdf, rdfs};

use super::constraints::{Finding, Scope};
use super::fixpoint::{Check, Fixpoint};
use super::model::{Shape, ShapeId, Shapes, Target};
use super::path::{Direction, Nodes, Path, distinct};
use super::{Data, ValidationResult};
use crate::guard;
use crate::limits::Cap;
use crate::standing::{Changed, Evaluation, Graph, NoSummaries, Standing};
use crate::term::{Key, Time, Value};

pub static TYPE: LazyLock<Value> = LazyLock::new(|| Value::new(rdf::TYPE.into_owned()));
pub static SUBCLASS_OF: LazyLock<Value> =
    LazyLock::new(|| Value::new(rdfs::SUB_CLASS_OF.into_owned()));
static TYPES: LazyLock<Path> = LazyLock::new(|| Path::Predicate(TYPE.clone()));
static SUPERCLASSES: LazyLock<Path> =
    LazyLock::new(|| Path::ZeroOrMore(Path::Predicate(SUBCLASS_OF.clone()).into()));

pub struct Validator<'a> {
    pub shapes: &'a Shapes,
    /// It is an array, as [`Path::walk`] takes it.
    pub states: [&'a dyn Data; 1],
    pub now: Time,
    /// How many results, and how many rows of a target's query, there may be.
    pub most: Cap,
    types: Memo<Value, Rc<[Value]>>,
    superclasses: Memo<Value, Rc<IndexSet<Value>>>,
    focus_nodes: Memo<Check, bool>,
    conformance: Memo<Check, bool>,
    /// The fixpoints that are being worked out, by the stratum of their shapes.
    fixpoints: RefCell<HashMap<usize, Fixpoint>>,
}

struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    /// `compute` may use the memo too.
    fn get_or(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        let known = self.0.borrow().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = compute();
            self.0.borrow_mut().insert(key.clone(), value.clone());
            value
        })
    }
}

impl Shapes {
    /// All results for the data, or only for those targets that are the node `only`.
    pub fn validate(
        &self,
        data: &dyn Data,
        only: Option<&Value>,
        now: Time,
        most: Cap,
    ) -> Vec<ValidationResult> {
        let findings = Validator::new(self, data, now, most).all_findings(only);
        findings.iter().map(|finding| self.describe(finding)).collect()
    }
}

impl<'a> Validator<'a> {
    pub fn new(shapes: &'a Shapes, data: &'a dyn Data, now: Time, most: Cap) -> Self {
        Self {
            shapes,
            states: [data],
            now,
            most,
            types: Memo::new(),
            superclasses: Memo::new(),
            focus_nodes: Memo::new(),
            conformance: Memo::new(),
            fixpoints: RefCell::default(),
        }
    }

    pub fn data(&self) -> &'a dyn Data {
        self.states[0]
    }

    pub fn shape(&self, id: ShapeId) -> &'a Shape {
        &self.shapes.0[id]
    }

    /// The value nodes of a shape at a focus node.
    pub fn values(&self, id: ShapeId, focus: &Value) -> Nodes<'_> {
        self.shape(id).path.walk(&self.states, focus.clone(), Direction::Forward)
    }

    /// The nodes at which a shape has this value.
    pub fn owners(&self, id: ShapeId, value: &Value) -> Nodes<'_> {
        self.shape(id).path.walk(&self.states, value.clone(), Direction::Backward)
    }

    /// A finding comes once for each way from a target to its focus node.
    pub fn all_findings(&self, only: Option<&Value>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (id, _) in self.shapes.iter() {
            let targets: Nodes<'_> = match only {
                Some(node) => Box::new(self.is_target(id, node).then(|| node.clone()).into_iter()),
                None => self.targets(id),
            };
            targets.for_each(|focus| self.add_findings(id, &focus, &mut findings));
        }
        findings
    }

    fn add_findings(&self, id: ShapeId, focus: &Value, findings: &mut Vec<Finding>) {
        findings.extend(self.findings(id, focus, &Scope::All));
        self.check_size(findings.len());
        for property in &self.shape(id).properties {
            self.values(id, focus).for_each(|value| self.add_findings(*property, &value, findings));
        }
    }

    pub fn check_size(&self, results: usize) {
        guard::tick_current();
        if let Err(exceeded) = self.most.check(results, "the shapes give", "results") {
            guard::stop(exceeded.into());
        }
    }

    /// The class itself is among them.
    pub fn superclasses(&self, class: &Value) -> Rc<IndexSet<Value>> {
        self.superclasses.get_or(class, || {
            Rc::new(SUPERCLASSES.walk(&self.states, class.clone(), Direction::Forward).collect())
        })
    }

    pub fn is_instance(&self, node: &Value, class: &Value) -> bool {
        let types = self
            .types
            .get_or(node, || TYPES.walk(&self.states, node.clone(), Direction::Forward).collect());
        types.contains(class) || types.iter().any(|own| self.superclasses(own).contains(class))
    }

    /// An instance of several subclasses comes several times.
    pub fn instances(&self, class: &Value) -> Nodes<'_> {
        let classes = SUPERCLASSES.walk(&self.states, class.clone(), Direction::Backward);
        Box::new(classes.flat_map(|class| TYPES.walk(&self.states, class, Direction::Backward)))
    }

    pub fn targets(&self, id: ShapeId) -> Nodes<'_> {
        let triples = |predicate| self.data().quads(Graph::Unnamed, [None, Some(predicate), None]);
        distinct(self.shape(id).targets.iter().flat_map(move |target| -> Nodes<'_> {
            match target {
                Target::Nodes(nodes) => Box::new(nodes.iter().cloned()),
                Target::Class(class) => self.instances(class),
                Target::SubjectsOf(predicate) => {
                    Box::new(triples(predicate).filter_map(|[_, subject, ..]| subject))
                }
                Target::ObjectsOf(predicate) => {
                    Box::new(triples(predicate).filter_map(|[.., object]| object))
                }
                Target::Query(query) => self.evaluate(query, |evaluation| {
                    let mut nodes = Vec::new();
                    evaluation.result(|row| {
                        nodes.extend(row.get("this").cloned());
                        ControlFlow::Continue(())
                    });
                    Box::new(nodes.into_iter())
                }),
            }
        }))
    }

    fn is_target(&self, id: ShapeId, node: &Value) -> bool {
        let exists = |triple| self.data().quads(Graph::Unnamed, triple).next().is_some();
        self.shape(id).targets.iter().any(|target| match target {
            Target::Nodes(nodes) => nodes.contains(node),
            Target::Class(class) => self.is_instance(node, class),
            Target::SubjectsOf(predicate) => exists([Some(node), Some(predicate), None]),
            Target::ObjectsOf(predicate) => exists([None, Some(predicate), Some(node)]),
            Target::Query(query) => self.evaluate(query, |evaluation| {
                !evaluation.rows_of_key(&query.columns, &Key::One(Some(node.clone()))).is_empty()
            }),
        })
    }

    fn evaluate<T>(&self, query: &Standing, work: impl FnOnce(&Evaluation<'_>) -> T) -> T {
        let unchanged = Changed::default();
        let states = [self.data() as _, self.data() as _];
        work(&Evaluation::new(query, states, &NoSummaries, &unchanged, self.now, self.most))
    }

    /// Whether the results of a shape at a node are reported. The node is then a target of the shape, or a value of a
    /// parent at one of that parent's focus nodes.
    pub fn is_focus(&self, id: ShapeId, node: &Value) -> bool {
        let links = &self.shape(id).links;
        let is_value_of = |parent: &ShapeId| match self.shape(*parent) {
            shape if !shape.links.is_reported => false,
            shape if shape.path.is_empty() => self.is_focus(*parent, node),
            _ => self.owners(*parent, node).any(|owner| self.is_focus(*parent, &owner)),
        };
        links.is_reported
            && self.focus_nodes.get_or(&(id, node.clone()), || {
                self.is_target(id, node) || links.parents.iter().any(is_value_of)
            })
    }

    /// Every node that validation checks against a shape, also for the sake of another shape.
    pub fn checked_nodes(&self, id: ShapeId) -> Vec<Value> {
        let mut relevant = IndexSet::from([id]);
        let mut next = 0;
        while let Some(shape) = relevant.get_index(next).copied() {
            relevant.extend(self.shape(shape).predecessors());
            next += 1;
        }
        let targets = relevant.iter().flat_map(|id| iter::repeat(*id).zip(self.targets(*id)));
        let mut unvisited = Vec::from_iter(targets);
        let mut seen = HashSet::new();
        let mut nodes = Vec::new();
        while let Some((shape, node)) = unvisited.pop() {
            if !seen.insert((shape, node.clone())) {
                continue;
            }
            for successor in self.shape(shape).successors().filter(|id| relevant.contains(id)) {
                unvisited.extend(iter::repeat(successor).zip(self.values(shape, &node)));
            }
            nodes.extend((shape == id).then_some(node));
        }
        nodes
    }

    pub fn conforms(&self, id: ShapeId, node: &Value) -> bool {
        let check = (id, node.clone());
        let links = &self.shape(id).links;
        if !links.is_recursive {
            return self.conformance.get_or(&check, || self.has_no_results(id, node));
        }
        if let Some(answer) = self.conformance.0.borrow().get(&check) {
            return *answer;
        }
        if let Some(fixpoint) = self.fixpoints.borrow_mut().get_mut(&links.stratum) {
            return fixpoint.assume(check);
        }
        self.find_fixpoint(links.stratum, check);
        self.conforms(id, node)
    }

    fn find_fixpoint(&self, stratum: usize, check: Check) {
        self.fixpoints.borrow_mut().insert(stratum, Fixpoint::new(check));
        let next_check = || self.fixpoints.borrow_mut().get_mut(&stratum)?.next_check();
        while let Some((id, node)) = next_check() {
            if !self.has_no_results(id, &node) {
                self.fixpoints.borrow_mut().entry(stratum).and_modify(Fixpoint::refute);
            }
        }
        let finished = self.fixpoints.borrow_mut().remove(&stratum);
        self.conformance.0.borrow_mut().extend(finished.into_iter().flat_map(|done| done.answers));
    }

    fn has_no_results(&self, id: ShapeId, node: &Value) -> bool {
        let holds = |property: &ShapeId| {
            self.values(id, node).all(|value| self.conforms(*property, &value))
        };
        self.findings(id, node, &Scope::All).is_empty()
            && self.shape(id).properties.iter().all(holds)
    }
}
