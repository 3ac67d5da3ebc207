//! An index from a triple's predicate, and from a class, to the parts of shapes that depend on it.

use indexmap::{IndexMap, IndexSet};

use super::dependencies::{self, Dependency};
use super::load::ShapeError;
use super::model::{Shape, ShapeId, Shapes, SparqlTest, Target, Test, ValueTest};
use super::path::{Direction, Path, Step};
use super::validator::{SUBCLASS_OF, TYPE};
use crate::Constants;
use crate::term::Value;

/// What a changed triple means to a shape.
pub enum Watcher {
    /// The triple may be on the shape's path.
    Path(Step),
    /// It is of the other property of `sh:equals` or `sh:disjoint`.
    SameValues,
    /// It is of the other property of `sh:lessThan` or `sh:lessThanOrEquals`.
    Bound,
    /// It may break the `sh:closed` at this position among the constraints.
    Closed(usize),
    /// The node from which it is followed in this direction is a target.
    Target(Direction),
    Query(Dependency),
}

pub enum ClassUse {
    Target,
    Constraint,
}

#[derive(Default)]
pub struct Watchers {
    /// Those without a predicate watch all triples.
    by_predicate: IndexMap<Option<Value>, Vec<(ShapeId, Watcher)>>,
    pub by_class: IndexMap<Value, Vec<(ShapeId, ClassUse)>>,
    /// A triple that fits none of these changes no result.
    pub patterns: IndexSet<Constants>,
    /// The shapes that are not defined, and the queries for which some changes concern all focus nodes.
    pub warnings: Vec<ShapeError>,
}

impl Watchers {
    pub fn new(shapes: &Shapes) -> Self {
        let mut watchers = Self::default();
        for (id, shape) in shapes.iter() {
            for step in shape.path.steps() {
                watchers.add(step.predicate.clone(), id, Watcher::Path(step));
            }
            shape.targets.iter().for_each(|target| watchers.add_target(id, target));
            watchers.add_constraints(id, shape);
            watchers.warnings.extend(
                (!shape.is_defined).then(|| ShapeError {
                    triple: shape.triple,
                    message: format!(
                        "the shape <{}> is not defined, so everything conforms to it",
                        shape.node.text()
                    ),
                    help: "correct its IRI, or put it among the rules; owl:imports fetches nothing"
                        .into(),
                }),
            );
        }
        watchers
    }

    pub fn of(&self, predicate: &Value) -> impl Iterator<Item = &(ShapeId, Watcher)> {
        let lists = [Some(predicate.clone()), None].map(|key| self.by_predicate.get(&key));
        lists.into_iter().flatten().flatten()
    }

    fn add(&mut self, predicate: Option<Value>, shape: ShapeId, watcher: Watcher) {
        self.patterns.insert([None, None, predicate.clone(), None]);
        self.by_predicate.entry(predicate).or_default().push((shape, watcher));
    }

    fn add_class(&mut self, class: &Value, shape: ShapeId, usage: ClassUse) {
        let predicates = [&*TYPE, &*SUBCLASS_OF];
        self.patterns.extend(predicates.map(|own| [None, None, Some(own.clone()), None]));
        self.by_class.entry(class.clone()).or_default().push((shape, usage));
    }

    fn add_target(&mut self, id: ShapeId, target: &Target) {
        match target {
            Target::Nodes(_) => {}
            Target::Class(class) => self.add_class(class, id, ClassUse::Target),
            Target::SubjectsOf(predicate) => {
                self.add(Some(predicate.clone()), id, Watcher::Target(Direction::Forward))
            }
            Target::ObjectsOf(predicate) => {
                self.add(Some(predicate.clone()), id, Watcher::Target(Direction::Backward))
            }
            Target::Query(query) => self.patterns.extend(query.patterns.iter().cloned()),
        }
    }

    fn add_constraints(&mut self, id: ShapeId, shape: &Shape) {
        for (position, constraint) in shape.constraints.iter().enumerate() {
            match &constraint.test {
                Test::Each(ValueTest::Class(class)) => {
                    self.add_class(class, id, ClassUse::Constraint)
                }
                Test::Equals(other) | Test::Each(ValueTest::Disjoint(other)) => {
                    self.add(Some(other.clone()), id, Watcher::SameValues)
                }
                Test::LessThan { other, .. } => self.add(Some(other.clone()), id, Watcher::Bound),
                Test::Closed(_) => self.add(None, id, Watcher::Closed(position)),
                Test::Select(select) => self.add_query(id, select, None),
                Test::Ask(ask) => self.add_query(id, ask, Some(&shape.path)),
                _ => {}
            }
        }
    }

    fn add_query(&mut self, id: ShapeId, test: &SparqlTest, value_path: Option<&Path>) {
        let dependencies = dependencies::of(test, value_path);
        // A change to a setting, such as `:config :limit ?n`, does concern every focus node.
        let is_unlinked = |own: &&Dependency| own.link.is_none() && own.constants[0].is_none();
        if let Some(Dependency { constants: [_, predicate, _], .. }) =
            dependencies.iter().find(is_unlinked)
        {
            let changed = predicate.as_ref().map_or("any triple".into(), Value::to_string);
            self.warnings.push(ShapeError {
                triple: test.triple,
                message: format!(
                    "each change of {changed} runs the query for all focus nodes, since no shared variable leads from there to $this"
                ),
                help: "link the triple patterns by variables".into(),
            });
        }
        for dependency in dependencies {
            self.add(dependency.constants[1].clone(), id, Watcher::Query(dependency));
        }
    }
}
