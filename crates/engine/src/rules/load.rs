//! Finds the rules of a graph, reads each after those that it awaits, and collects the problems.

use std::collections::BTreeMap;
use std::sync::Arc;

use oxrdf::vocab::rdf;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use triplewire_sparql::term::Name;

use super::action::Actions;
use super::action_kind::kind_of;
use super::graph::Graph;
use super::names::{CLASSES, RuleIndex, is_rule};
use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::stage::{OperandRef, RuleName};
use super::{
    Action, ActionKinds, ActionReader, Completion, Kind, On, Policy, Problem, Problems,
    RegisteredKind, Rule, RuleSet, Switches, atomic, complex, condition, event_time, lint, loops,
    rate_limits, refusal, stream, uses, view, warnings,
};
use crate::event::OUTSIDE;
use crate::limits::RULE_CHAIN;

pub struct Loaded {
    /// It lacks its sources and their prefixes.
    pub set: RuleSet,
    /// Each action with its kind, and the position of the source that defines it.
    pub actions: Vec<(Arc<Action>, &'static RegisteredKind, usize)>,
}

pub fn load(
    graph: &Graph,
    kinds: ActionKinds,
    mut switched: Switches,
    policy: Policy<'_>,
) -> std::result::Result<Loaded, Problems> {
    Problems::check(lint::unknown_terms(graph, kinds).chain(lint::additions_to_files(graph)))?;
    let typed = graph
        .statements
        .iter()
        .filter(|statement| statement.predicate == rdf::TYPE && statement.may_be_read());
    let typed: Vec<_> = typed.map(|statement| RuleNode::subject(graph, statement)).collect();
    let mut index = RuleIndex::default();
    Problems::check(
        typed.iter().filter(|node| is_rule(**node)).filter_map(|node| index.declare(*node).err()),
    )?;
    let names = &|operand| index.name_of_operand(operand);
    let mut loader = Loader {
        nodes: &index.nodes,
        names,
        actions: Actions::new(kinds, ActionReader { names, policy }),
        loaded: BTreeMap::new(),
        path: Vec::new(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    for name in index.nodes.keys() {
        loader.load(name);
    }
    let Loader { actions, loaded, mut errors, mut warnings, .. } = loader;
    for found in actions.by_id.values() {
        let owner = |problem: Problem| problem.in_rule(lint::owner(graph, found.node.via));
        match uses::check(found) {
            Ok(warning) => warnings.extend(warning.map(owner).map(Problem::into_warning)),
            Err(problem) => errors.push(owner(problem)),
        }
    }
    Problems::check(errors)?;
    let definitions = actions.by_id.values().map(|found| (&found.action.definition, found.node));
    let definitions = Vec::from_iter(definitions);
    for kind in kinds {
        warnings.extend((kind.warnings)(&definitions).into_iter().map(Problem::into_warning));
    }
    // An action that no rule uses must be sound too, but it needs no host and no secret.
    let unused =
        typed.iter().filter(|node| kind_of(**node, kinds).is_some() && !actions.has(**node));
    let reader = ActionReader { names, policy: &|_, _| Ok(()) };
    Problems::check(
        unused.filter_map(|node| Actions::new(kinds, reader).read_all(vec![*node], "").err()),
    )?;
    warnings.extend(lint::unread_terms(graph, kinds)?);
    warnings.extend(graph.tolerated.take().into_values().map(Problem::into_warning));
    // A switch is forgotten once its rule is gone, or agrees with it.
    switched.retain(|name, active| {
        loaded.contains_key(name) && loaded_rule(&loaded, name).0.active != *active
    });
    let rules = loaded.into_values().flatten().map(|(rule, _)| {
        let active = switched.get(&rule.name).copied().unwrap_or(rule.active);
        Arc::new(Rule { active, ..rule })
    });
    let mut set = RuleSet {
        rules: rules.collect(),
        actions: actions
            .by_id
            .iter()
            .map(|(id, found)| (id.clone(), found.action.clone()))
            .collect(),
        switched,
        kinds,
        ..RuleSet::default()
    };
    set.has_shapes = set.rules.iter().any(|rule| matches!(rule.kind, Kind::Validation(_)));
    match view::order(&set.rules) {
        Ok(views) => set.views = views,
        Err((position, cause, help)) => {
            let name = &set.rules[position].name;
            Problems::check([index.nodes[name].problem(cause, help).in_rule(Some(name))])?
        }
    }
    let updates_store =
        |rule: &Rule| matches!(rule.kind, Kind::View(_)) || loops::updates_store(rule, &set);
    if set.get(OUTSIDE).is_some_and(updates_store) {
        let node = index.nodes[OUTSIDE];
        let cause = "its updates would have the origin of writes that went past Triplewire";
        let problem = node.problem(cause, "rename the rule").in_rule(Some(OUTSIDE));
        if !graph.syntax[node.via.source].is_stored {
            Problems::check([problem])?;
        }
    }
    for (position, path) in loops::find(&set, 0..set.rules.len()) {
        let name = &set.rules[position].name;
        let help =
            "make sure that it settles, as with ev:where, or FILTER(?origin != \"…\") in a trigger";
        let warning =
            index.nodes[name].problem(format!("it can feed itself in a loop: {path}"), help);
        warnings.push(warning.in_rule(Some(name)).into_warning());
    }
    set.warnings = warnings;
    let actions = actions.by_id.into_values().map(|found| {
        let definition = graph.about(found.node.term).next().unwrap_or(found.node.via);
        (found.action, found.kind, definition.source)
    });
    Ok(Loaded { set, actions: actions.collect() })
}

/// Each rule with the fields of its events, or `None` if it is wrong or awaits a rule that is.
type ReadRules = BTreeMap<Name, Option<(Rule, Shape)>>;

struct Loader<'a, 'g> {
    nodes: &'a BTreeMap<Name, RuleNode<'g>>,
    names: RuleName<'a, 'g>,
    actions: Actions<'a, 'g>,
    loaded: ReadRules,
    /// The rules being read, each awaiting the next.
    path: Vec<Name>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl<'g> Loader<'_, 'g> {
    /// Reads a rule unless that is done, and tells whether it is sound.
    fn load(&mut self, name: &Name) -> bool {
        if !self.loaded.contains_key(name) {
            self.path.push(name.clone());
            let rule = self.read(name).unwrap_or_else(|problem| {
                self.errors.push(problem.in_rule(Some(name)));
                None
            });
            self.path.pop();
            self.loaded.insert(name.clone(), rule);
        }
        self.loaded[name].is_some()
    }

    fn read(&mut self, name: &Name) -> Result<Option<(Rule, Shape)>> {
        let node = self.nodes[name];
        if node.is_a("View") && CLASSES.into_iter().filter(|class| node.is_a(class)).count() == 1 {
            return self.read_view(name, node).map(Some);
        }
        let key_node = node.one(&["partitionBy"])?;
        let key = key_node.map_or(Ok(Vec::new()), RuleNode::variables)?;
        let key_node = key_node.unwrap_or(node);
        let classes = Vec::from_iter(CLASSES.into_iter().filter(|class| node.is_a(class)));
        let event_time = if classes == ["AtomicEvent"] { None } else { event_time::read(node)? };
        let mut required = Vec::from_iter(key.iter().map(|field| (field, key_node)));
        required.extend(event_time.iter().map(|(time, literal)| (&time.field, *literal)));
        let (kind, mut shape) = match classes[..] {
            ["ComplexEvent"] => {
                let unchecked = complex::read(node, self.names)?;
                if !self.load_operands(node, &unchecked.awaited(), &required, &key)? {
                    return Ok(None);
                }
                self.finish_complex(name, unchecked, &key)?
            }
            ["Stream"] => {
                let unchecked = stream::read(node, self.names)?;
                if !self.load_operands(node, &unchecked.awaited(), &required, &key)? {
                    return Ok(None);
                }
                let (stream, shape) =
                    unchecked.finish(&key, |name| loaded_rule(&self.loaded, name).1.clone())?;
                (Kind::Stream(Box::new(stream)), shape)
            }
            [one, other, ..] => {
                let message = format!("it is both an ev:{one} and an ev:{other}");
                return Err(node.problem(message, "keep one class"));
            }
            _ => {
                let (kind, shape) = atomic::read(node, self.actions.reader.policy)?;
                for field in &key {
                    shape.require(field, "the event", key_node)?;
                }
                let shape = if kind.on() == Some(On::Change) { Shape::of(&key) } else { shape };
                (kind, shape)
            }
        };
        let completion = read_completion(node, name, &mut shape, &mut self.actions)?;
        let rate_limits = rate_limits::read(node, &kind)?;
        let mut rule = Rule {
            completion,
            rate_limits,
            event_time: event_time.map(|(time, _)| time),
            key,
            ..bare_rule(name, node, kind)?
        };
        rule.refusal = refusal::read(node, &rule, &shape)?;
        self.warn(warnings::of_rule(&rule, node));
        Ok(Some((rule, shape)))
    }

    fn read_view(&mut self, name: &Name, node: RuleNode<'g>) -> Result<(Rule, Shape)> {
        let rule = bare_rule(name, node, Kind::View(view::read(node)?.into()))?;
        self.warn(warnings::of_rule(&rule, node));
        Ok((rule, Shape::default()))
    }

    /// Warns about the rule that is being read.
    fn warn(&mut self, problems: Vec<Problem>) {
        let rule = self.path.last().map(|name| &**name);
        self.warnings
            .extend(problems.into_iter().map(|problem| problem.in_rule(rule).into_warning()));
    }

    /// Loads the rules that a rule awaits, and tells whether they are all sound. Each must be able to have the `required` fields.
    fn load_operands(
        &mut self,
        rule: RuleNode<'g>,
        operands: &[OperandRef<'g>],
        required: &[(&Name, RuleNode<'g>)],
        key: &[Name],
    ) -> Result<bool> {
        let mut sound = true;
        for OperandRef { name, node, .. } in operands {
            if let Some(start) = self.path.iter().position(|outer| outer == name) {
                let cycle = format!("{} awaits {name}", self.path[start..].join(" awaits "));
                return Err(
                    node.problem(format!("it is its own operand: {cycle}"), "break the cycle")
                );
            }
            if self.path.len() > RULE_CHAIN {
                let message =
                    format!("rules await each other deeper than the limit of {RULE_CHAIN}");
                return Err(node.problem(message, "make one rule of several stages"));
            }
            sound &= self.load(name);
        }
        if !sound {
            return Ok(false);
        }
        let loaded =
            operands.iter().map(|operand| (operand, loaded_rule(&self.loaded, &operand.name)));
        let loaded = Vec::from_iter(loaded);
        for (field, literal) in required {
            for (operand, (_, shape)) in &loaded {
                shape.require(field, &operand.name, *literal)?;
            }
        }
        let warnings = warnings::of_operands(rule, key, &loaded)?;
        self.warn(warnings);
        Ok(true)
    }

    fn finish_complex(
        &mut self,
        name: &Name,
        unchecked: complex::UncheckedComplex<'g>,
        key: &[Name],
    ) -> Result<(Kind, Shape)> {
        self.warn(unchecked.warnings());
        let end = |stage, number, shape: &mut Shape| {
            let owner = format!("{name}/{number}");
            let on_timeout = self.actions.read_property(
                stage,
                "onTimeout",
                &format!("{owner}/onTimeout"),
                shape,
            )?;
            Ok(Completion {
                on_timeout,
                ..read_completion(stage, &owner, shape, &mut self.actions)?
            })
        };
        let (complex, shape) =
            unchecked.finish(key, |name| loaded_rule(&self.loaded, name).1.clone(), end)?;
        Ok((Kind::Complex(complex), shape))
    }
}

/// A rule without a key, limits, conditions or actions.
fn bare_rule(name: &Name, node: RuleNode<'_>, kind: Kind) -> Result<Rule> {
    let generated_iri =
        || format!("urn:triplewire:rule:{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    Ok(Rule {
        name: name.clone(),
        iri: node.iri().map_or_else(generated_iri, str::to_owned).into(),
        active: node.get("isActive", RuleNode::flag)?.unwrap_or(true),
        rate_limits: Default::default(),
        event_time: None,
        key: Vec::new(),
        kind,
        completion: Completion::default(),
        refusal: None,
        source: node.graph.sources[node.via.source].clone(),
        literals: node.literals().collect(),
    })
}

fn loaded_rule<'a>(loaded: &'a ReadRules, name: &str) -> &'a (Rule, Shape) {
    loaded[name].as_ref().expect("operands are loaded first")
}

/// Reads the conditions and actions of a stage or a rule that is called `owner`.
fn read_completion<'g>(
    node: RuleNode<'g>,
    owner: &str,
    shape: &mut Shape,
    actions: &mut Actions<'_, 'g>,
) -> Result<Completion> {
    Ok(Completion {
        conditions: condition::read(node, owner, shape, actions)?,
        actions: actions.read_property(node, "takeAction", owner, shape)?,
        on_timeout: Vec::new(),
        declared: shape.declared(),
    })
}
