//! The validation results that a change adds or removes, at a cost that follows the change.
//!
//! 1. Each changed triple is followed back along the paths that it can be on. That marks shapes at nodes, mostly for
//!    single values. So one more dataset in a catalogue of a million has one value checked.
//! 2. Where a marked shape is tested by others, and its faults differ before and after, those others are marked too.
//! 3. A node that has become a focus node is marked whole, for its shape and for that shape's properties.
//! 4. What is marked is checked in both states, and the results are compared.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use indexmap::{IndexMap, IndexSet};

use super::constraints::{Finding, Identity, Scope};
use super::dependencies::Dependency;
use super::fixpoint::Check;
use super::load::ShapeError;
use super::model::{ShapeId, Shapes, Target, Test};
use super::path::{Direction, Path, Step, Visited};
use super::validator::{SUBCLASS_OF, TYPE, Validator};
use super::watchers::{ClassUse, Watcher, Watchers};
use super::{Data, ValidationResult};
use crate::Constants;
use crate::limits::Cap;
use crate::standing::{Changed, Evaluation, NoSummaries, Side};
use crate::term::{Quad, Time, Value};

/// For more values of a long path than this, reading all of them is cheaper than a search for each.
const FEW_VALUES: usize = 16;

/// Shapes, with an index of the changes that concern them.
pub struct WatchedShapes {
    shapes: Shapes,
    watchers: Watchers,
}

impl fmt::Debug for WatchedShapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.shapes.iter().map(|(_, shape)| &shape.node)).finish()
    }
}

impl WatchedShapes {
    pub fn new(shapes: Shapes) -> Self {
        Self { watchers: Watchers::new(&shapes), shapes }
    }

    /// A quad that fits none of these changes no result.
    pub fn patterns(&self) -> impl Iterator<Item = &Constants> {
        self.watchers.patterns.iter()
    }

    /// Whether no shape has a target, so that all data conforms.
    pub fn is_empty(&self) -> bool {
        self.shapes.iter().all(|(_, shape)| shape.targets.is_empty())
    }

    pub fn warnings(&self) -> &[ShapeError] {
        &self.watchers.warnings
    }

    /// Each distinct result of one state.
    pub fn results(&self, data: &dyn Data, now: Time, most: Cap) -> Vec<ValidationResult> {
        let mut seen = HashSet::new();
        let mut findings = Validator::new(&self.shapes, data, now, most).all_findings(None);
        findings.retain(|finding| seen.insert(finding.identity.clone()));
        findings.iter().map(|finding| self.shapes.describe(finding)).collect()
    }

    /// Each distinct result that the state `side` has, and the other has not.
    pub fn results_only_on(
        &self,
        side: Side,
        states: [&dyn Data; 2],
        changed: &Changed<'_>,
        now: Time,
        most: Cap,
    ) -> Vec<ValidationResult> {
        let validators = states.map(|data| Validator::new(&self.shapes, data, now, most));
        let mut search = Search {
            watchers: &self.watchers,
            states: &states,
            validators: &validators,
            side,
            marked: IndexMap::new(),
            unpropagated: BTreeMap::new(),
            may_be_new_focus: IndexSet::new(),
            marked_everywhere: HashSet::new(),
            long_walks: HashMap::new(),
            visited: Default::default(),
            visited_by_queries: Visited::default(),
        };
        changed.quads.iter().for_each(|(side, quad)| search.mark_for_triple(*side, quad));
        search.mark_for_classes(changed);
        search.mark_for_target_queries(changed);
        search.propagate();
        search.mark_new_focus_nodes();
        search.compare().iter().map(|finding| self.shapes.describe(finding)).collect()
    }
}

struct Search<'a> {
    watchers: &'a Watchers,
    /// Before and after the change.
    states: &'a [&'a dyn Data; 2],
    validators: &'a [Validator<'a>; 2],
    /// The state whose results are wanted.
    side: Side,
    /// What may have other results than before, of the shapes that are reported.
    marked: IndexMap<Check, Scope>,
    /// The same of those that are tested, by stratum, so that a shape comes before those that depend on it.
    unpropagated: BTreeMap<(usize, Check), Scope>,
    may_be_new_focus: IndexSet<Check>,
    /// The shapes that are marked at all their nodes.
    marked_everywhere: HashSet<ShapeId>,
    /// How often a path that repeats has been followed back, for each shape.
    long_walks: HashMap<ShapeId, usize>,
    /// In each state, and in both together.
    visited: [Visited; 2],
    visited_by_queries: Visited,
}

impl<'a> Search<'a> {
    fn on(&self, side: Side) -> &'a Validator<'a> {
        &self.validators[side as usize]
    }

    fn mark(&mut self, id: ShapeId, node: Value, scope: Scope) {
        let shape = self.on(self.side).shape(id);
        let widen = |known: &mut Scope| {
            known.widen(scope.clone());
            let is_many = matches!(known, Scope::Values(values) if values.len() > FEW_VALUES);
            if is_many && shape.path.single_step().is_none() {
                *known = Scope::All;
            }
        };
        let nothing = || Scope::Values(IndexSet::new());
        if shape.links.is_tested {
            let key = (shape.links.stratum, (id, node.clone()));
            widen(self.unpropagated.entry(key).or_insert_with(nothing));
        }
        if shape.links.is_reported {
            widen(self.marked.entry((id, node)).or_insert_with(nothing));
        }
    }

    /// Marks one value, at each node that has it after the change. A node that had it only before is marked for its path.
    fn mark_value(&mut self, id: ShapeId, value: &Value) {
        if self.mark_whole_if_many(id, &self.on(Side::After).shape(id).path, Side::After, value) {
            return;
        }
        for owner in self.on(Side::After).owners(id, value) {
            self.mark(id, owner, Scope::of(value.clone()));
        }
    }

    /// Walking back from each item of a long list would take quadratic time. So after a few walks, the nodes from which
    /// `path` leads to `end` are marked whole, and no triple is followed twice. Tells whether that is so.
    fn mark_whole_if_many(&mut self, id: ShapeId, path: &Path, side: Side, end: &Value) -> bool {
        if !path.repeats() {
            return false;
        }
        let walks = self.long_walks.entry(id).or_default();
        *walks += 1;
        if *walks <= FEW_VALUES {
            return false;
        }
        let states = &self.on(side).states;
        for owner in
            path.walk_on(states, end.clone(), Direction::Backward, &mut self.visited[side as usize])
        {
            self.mark(id, owner, Scope::All);
        }
        true
    }

    /// `side` is the state that has the triple.
    fn mark_for_triple(&mut self, side: Side, quad: &Quad) {
        let Quad { subject, predicate, object, .. } = quad;
        for (id, watcher) in self.watchers.of(predicate) {
            match watcher {
                Watcher::Path(step) => self.mark_for_step(*id, step, side, quad),
                Watcher::SameValues => self.mark(*id, subject.clone(), Scope::of(object.clone())),
                Watcher::Bound => self.mark(*id, subject.clone(), Scope::All),
                Watcher::Closed(position) => {
                    let test = &self.on(side).shape(*id).constraints[*position].test;
                    if matches!(test, Test::Closed(allowed) if !allowed.contains(predicate)) {
                        self.mark_value(*id, subject);
                    }
                }
                Watcher::Target(direction) if side == self.side => {
                    self.may_be_new_focus.insert((*id, direction.ends(subject, object)[0].clone()));
                }
                Watcher::Target(_) => {}
                Watcher::Query(dependency) => self.mark_for_query(*id, dependency, quad),
            }
        }
    }

    fn mark_for_step(&mut self, id: ShapeId, step: &Step, side: Side, quad: &Quad) {
        let validator = self.on(side);
        let [start, end] = step.direction.ends(&quad.subject, &quad.object);
        if !self.mark_whole_if_many(id, &step.before, side, start) {
            let mut owners =
                step.before.walk(&validator.states, start.clone(), Direction::Backward).peekable();
            if owners.peek().is_none() {
                return;
            }
            let values = step.after.walk(&validator.states, end.clone(), Direction::Forward);
            let scope = Scope::Values(values.take(FEW_VALUES + 1).collect());
            owners.for_each(|owner| self.mark(id, owner, scope.clone()));
        }
        let properties = &validator.shape(id).properties;
        if side == self.side && !properties.is_empty() {
            let visited = &mut self.visited[side as usize];
            for value in
                step.after.walk_on(&validator.states, end.clone(), Direction::Forward, visited)
            {
                self.may_be_new_focus
                    .extend(properties.iter().map(|property| (*property, value.clone())));
            }
        }
    }

    /// The solution that a triple changes may be made of triples of both states.
    fn mark_for_query(&mut self, id: ShapeId, dependency: &Dependency, quad: &Quad) {
        let mut terms =
            dependency.constants.iter().zip([&quad.subject, &quad.predicate, &quad.object]);
        if terms.any(|(wanted, term)| wanted.as_ref().is_some_and(|wanted| wanted != term)) {
            return;
        }
        let nodes = match &dependency.link {
            Some(step) => {
                let [_, end] = step.direction.ends(&quad.subject, &quad.object);
                step.after.walk_on(
                    self.states,
                    end.clone(),
                    Direction::Forward,
                    &mut self.visited_by_queries,
                )
            }
            None if self.marked_everywhere.insert(id) => self.on(Side::After).checked_nodes(id),
            None => Vec::new(),
        };
        nodes.into_iter().for_each(|node| self.mark(id, node, Scope::All));
    }

    /// Marks what depends on the nodes that are instances of a class in only one of the states.
    fn mark_for_classes(&mut self, changed: &Changed<'_>) {
        let by_class = &self.watchers.by_class;
        let mut candidates = IndexSet::new();
        for (side, Quad { subject, predicate, object, .. }) in &changed.quads {
            if by_class.is_empty() || ![&*TYPE, &*SUBCLASS_OF].contains(&predicate) {
                continue;
            }
            let classes = self.on(*side).superclasses(object);
            for class in classes.iter().filter(|class| by_class.contains_key(*class)) {
                if *predicate == *TYPE {
                    candidates.insert((*side, class.clone(), subject.clone()));
                } else if !self.on(side.opposite()).superclasses(subject).contains(class) {
                    let instances = self.on(*side).instances(subject);
                    candidates.extend(instances.map(|node| (*side, class.clone(), node)));
                }
            }
        }
        for (side, class, node) in candidates {
            if self.on(side.opposite()).is_instance(&node, &class) {
                continue;
            }
            for (id, usage) in &by_class[&class] {
                match usage {
                    ClassUse::Constraint => self.mark_value(*id, &node),
                    ClassUse::Target if side == self.side => {
                        self.may_be_new_focus.insert((*id, node.clone()));
                    }
                    ClassUse::Target => {}
                }
            }
        }
    }

    fn mark_for_target_queries(&mut self, changed: &Changed<'_>) {
        let Validator { shapes, now, most, .. } = self.on(self.side);
        for (id, shape) in shapes.iter() {
            for target in &shape.targets {
                let Target::Query(query) = target else { continue };
                let states = self.states.map(|data| data as _);
                let difference =
                    Evaluation::new(query, states, &NoSummaries, changed, *now, *most).difference();
                let rows =
                    if self.side == Side::After { difference.added } else { difference.removed };
                let nodes = rows.iter().filter_map(|row| row.get("this").cloned());
                self.may_be_new_focus.extend(nodes.map(|node| (id, node)));
            }
        }
    }

    /// A node conforms to a shape as it did before, unless its faults differ in what is marked.
    fn propagate(&mut self) {
        let mut propagated = HashSet::new();
        while let Some(((_, check), scope)) = self.unpropagated.pop_first() {
            if propagated.contains(&check) {
                continue;
            }
            let (id, node) = &check;
            let [before, after] = Side::BOTH.map(|side| faults(self.on(side), *id, node, &scope));
            if before != after {
                for predecessor in self.on(self.side).shape(*id).predecessors() {
                    self.mark_value(predecessor, node);
                }
                propagated.insert(check);
            }
        }
    }

    fn mark_new_focus_nodes(&mut self) {
        let validator = self.on(self.side);
        let mut next = 0;
        while let Some((id, node)) = self.may_be_new_focus.get_index(next).cloned() {
            next += 1;
            if validator.is_focus(id, &node) && !self.on(self.side.opposite()).is_focus(id, &node) {
                for property in &validator.shape(id).properties {
                    let values = validator.values(id, &node);
                    self.may_be_new_focus.extend(values.map(|value| (*property, value)));
                }
                self.marked.insert((id, node), Scope::All);
            }
        }
    }

    /// The other state is read only where the wanted one has results, so a valid write hardly reads it.
    fn compare(&self) -> Vec<Finding> {
        let mut new = Vec::new();
        for ((id, node), scope) in &self.marked {
            let findings_on = |side| match self.on(side) {
                validator if validator.is_focus(*id, node) => validator.findings(*id, node, scope),
                _ => Vec::new(),
            };
            let findings = findings_on(self.side);
            if findings.is_empty() {
                continue;
            }
            let other = findings_on(self.side.opposite()).into_iter();
            let mut known = HashSet::<_>::from_iter(other.map(|finding| finding.identity));
            new.extend(
                findings.into_iter().filter(|finding| known.insert(finding.identity.clone())),
            );
            self.on(self.side).check_size(new.len());
        }
        new
    }
}

/// A shape's own results at a node, and the values that do not conform to its properties.
fn faults(
    validator: &Validator<'_>,
    id: ShapeId,
    node: &Value,
    scope: &Scope,
) -> (HashSet<Identity>, HashSet<Check>) {
    let own = validator.findings(id, node, scope).into_iter().map(|finding| finding.identity);
    let properties = &validator.shape(id).properties;
    let values =
        if properties.is_empty() { IndexSet::new() } else { validator.values_in(id, node, scope) };
    let checks = properties.iter().flat_map(|id| values.iter().map(|value| (*id, value.clone())));
    (own.collect(), checks.filter(|(id, value)| !validator.conforms(*id, value)).collect())
}
