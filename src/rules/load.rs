//! Finds the rules of a graph, reads each after those that it awaits, and collects the problems.

use std::collections::{BTreeMap, HashMap};

use oxrdf::Term;
use oxrdf::vocab::rdf;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::action::Actions;
use super::complex::{self, Draft};
use super::graph::Graph;
use super::node::{Node, Result};
use super::shape::Shape;
use super::stage::RuleName;
use super::{
    Finish, Informant, Kind, On, Policy, Problem, Problems, Rule, RuleSet, Slot, Source, atomic,
    condition, effect, lint, loops, nearest, pace, uses,
};
use crate::event::Name;
use crate::limits::RULE_CHAIN;

pub fn load(sources: &[Source], policy: Policy<'_>) -> std::result::Result<RuleSet, Problems> {
    let graph = Graph::parse(sources)?;
    Problems::check(lint::unknown_terms(&graph).chain(lint::intrusions(&graph)))?;
    let typed = graph.statements.iter().filter(|statement| statement.predicate == rdf::TYPE);
    let typed: Vec<_> = typed.map(|statement| Node::subject(&graph, statement)).collect();
    let mut index = Index::default();
    Problems::check(
        typed.iter().filter(|node| is_rule(**node)).filter_map(|node| index.declare(*node).err()),
    )?;
    let names = &|operand| index.name_of_operand(operand);
    let mut loader = Loader {
        nodes: &index.nodes,
        names,
        actions: Actions::new(names, policy),
        loaded: BTreeMap::new(),
        path: Vec::new(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    index.nodes.keys().for_each(|name| _ = loader.load(name));
    let Loader { actions, loaded, mut errors, mut warnings, .. } = loader;
    for found in actions.by_id.values() {
        let owner = |problem: Problem| problem.in_rule(lint::owner(&graph, found.node.via));
        match uses::check(found) {
            Ok(doubt) => warnings.extend(doubt.map(owner).map(Problem::into_warning)),
            Err(problem) => errors.push(owner(problem)),
        }
    }
    Problems::check(errors)?;
    let spare = typed.iter().filter(|node| effect::class(**node).is_some() && !actions.has(**node));
    Problems::check(
        spare
            .filter_map(|node| Actions::new(names, &|_, _| Ok(())).read_all(vec![*node], "").err()),
    )?;
    warnings.extend(lint::unread_terms(&graph)?);
    let mut set = RuleSet {
        rules: loaded.into_values().flatten().map(|(rule, _)| rule).collect(),
        actions: actions.by_id.into_iter().map(|(id, found)| (id, found.action)).collect(),
        prefixes: graph.all_prefixes(),
        ..RuleSet::default()
    };
    for (position, path) in loops::find(&set) {
        let name = &set.rules[position].name;
        let help =
            "make sure that it settles, as with ev:where, or FILTER(?origin != \"…\") in a trigger";
        let doubt =
            index.nodes[name].problem(format!("it can feed itself in a loop: {path}"), help);
        warnings.push(doubt.in_rule(Some(name)).into_warning());
    }
    set.warnings = warnings;
    Ok(set)
}

pub fn is_rule(node: Node<'_>) -> bool {
    node.is_a("AtomicEvent") || node.is_a("ComplexEvent")
}

pub fn name_of<'g>(rule: Node<'g>) -> Result<&'g str> {
    let given = rule.one(&["name", "ceName", "triggername"])?.map(Node::text).transpose()?;
    let name = given.or(rule.local_name()).filter(|name| !name.trim().is_empty());
    name.ok_or_else(|| rule.problem("this rule has no name", "give it an IRI, or add ev:name"))
}

/// The rules of a graph, before any is read.
#[derive(Default)]
struct Index<'g> {
    nodes: BTreeMap<Name, Node<'g>>,
    names: HashMap<&'g Term, Name>,
}

impl<'g> Index<'g> {
    fn declare(&mut self, node: Node<'g>) -> Result<()> {
        let name = Name::from(name_of(node)?);
        let first = *self.nodes.entry(name.clone()).or_insert(node);
        self.names.insert(node.term, name.clone());
        if first.term == node.term {
            return Ok(());
        }
        let file = &node.graph.sources[first.via.source].name;
        let help = format!("the other is {first} in {file}; give one of them another ev:name");
        Err(node.problem(format!("two rules are named {name}"), help))
    }

    fn name_of_operand(&self, operand: Node<'g>) -> Result<Name> {
        self.names.get(operand.term).cloned().ok_or_else(|| {
            let known = self.nodes.values().filter_map(|rule| rule.local_name());
            let like = operand.local_name().and_then(|name| nearest(name, known));
            let help = match self
                .nodes
                .values()
                .find(|rule| like.is_some() && rule.local_name() == like)
            {
                Some(rule) => format!("did you mean {}?", Node { term: rule.term, ..operand }),
                None if operand.term.is_blank_node() => {
                    "give it ev:event, or ev:operator and ev:operands".into()
                }
                None => {
                    "define it as an ev:AtomicEvent or ev:ComplexEvent, or load the file that does"
                        .into()
                }
            };
            operand.problem(format!("the operand {operand} is not a rule"), help)
        })
    }
}

struct Loader<'a, 'g> {
    nodes: &'a BTreeMap<Name, Node<'g>>,
    names: RuleName<'a, 'g>,
    actions: Actions<'a, 'g>,
    /// `None` for a rule that is wrong, or awaits one that is.
    loaded: BTreeMap<Name, Option<(Rule, Shape)>>,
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
        let key_node = node.one(&["partitionBy"])?;
        let key = key_node.map_or(Ok(Vec::new()), key)?;
        let key_node = key_node.unwrap_or(node);
        let (kind, mut shape) = if !node.is_a("ComplexEvent") {
            let (kind, shape) = atomic::read(node)?;
            key.iter().try_for_each(|field| shape.require(field, "the event", key_node))?;
            if matches!(&kind, Kind::Trigger(trigger) if trigger.slots.contains(&Slot::Origin)) {
                let message = "?origin is pre-bound, so here it matches only the request's origin";
                self.warn(
                    node.one(&["match"])?
                        .unwrap_or(node)
                        .problem(message, "for a field, choose another name"),
                );
            }
            let is_change = matches!(&kind, Kind::Trigger(trigger) if trigger.on == On::Change);
            (kind, if is_change { Shape::of(&key) } else { shape })
        } else if node.is_a("AtomicEvent") {
            return Err(node
                .problem("it is both an ev:AtomicEvent and an ev:ComplexEvent", "keep one class"));
        } else {
            let draft = complex::read(node, self.names)?;
            if !self.load_operands(&draft)? {
                return Ok(None);
            }
            self.complex(name, draft, &key, key_node)?
        };
        let minted =
            || format!("urn:triplewire:rule:{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
        let finish = finish(node, name, &mut shape, &mut self.actions)?;
        let rule = Rule {
            name: name.clone(),
            iri: node.iri().map_or_else(minted, str::to_owned).into(),
            active: node.get("isActive", Node::flag)?.unwrap_or(true),
            pace: pace::read(node, &kind)?,
            key,
            kind,
            finish,
        };
        if let Some((message, help)) = pace::doubt(&rule.pace, &rule.kind) {
            self.warn(node.problem(message, help));
        }
        let mut inquiries = rule.finish.conditions.iter().filter_map(|it| it.inquiry.as_ref());
        if matches!(&rule.kind, Kind::Trigger(trigger) if trigger.on == On::Delete)
            && inquiries.any(|it| matches!(it.source, Informant::Query(_, None)))
        {
            let message = "a condition reads the store after the quad was deleted";
            self.warn(
                node.all(&["hasCondition"])[0]
                    .problem(message, "to read it as it was before, put ev:ask on the rule itself"),
            );
        }
        Ok(Some((rule, shape)))
    }

    /// Warns about the rule that is being read.
    fn warn(&mut self, doubt: Problem) {
        self.warnings.push(doubt.in_rule(self.path.last().map(|name| &**name)).into_warning());
    }

    fn load_operands(&mut self, draft: &Draft<'g>) -> Result<bool> {
        let mut sound = true;
        for (operand, places) in draft.operands() {
            if let Some(start) = self.path.iter().position(|name| *name == operand.event) {
                let cycle =
                    format!("{} awaits {}", self.path[start..].join(" awaits "), operand.event);
                return Err(places
                    .event
                    .problem(format!("it is its own operand: {cycle}"), "break the cycle"));
            }
            if self.path.len() > RULE_CHAIN {
                let message =
                    format!("rules await each other deeper than the limit of {RULE_CHAIN}");
                return Err(places.event.problem(message, "make one rule of several stages"));
            }
            sound &= self.load(&operand.event);
        }
        Ok(sound)
    }

    fn complex(
        &mut self,
        name: &Name,
        draft: Draft<'g>,
        key: &[Name],
        key_node: Node<'g>,
    ) -> Result<(Kind, Shape)> {
        let awaited = |name: &str| self.loaded[name].as_ref().expect("operands are loaded first");
        let operands: Vec<_> =
            draft.operands().map(|(operand, _)| awaited(&operand.event)).collect();
        let watches_store = operands.iter().any(|(rule, _)| matches!(rule.kind, Kind::Trigger(_)));
        let mut doubts = draft.doubts();
        for ((rule, _), (operand, places)) in operands.iter().zip(draft.operands()) {
            if !rule.active
                && !operand.negated
                && self.nodes[name].get("isActive", Node::flag)? != Some(false)
            {
                doubts.push(places.event.problem(
                    format!("it awaits {}, which is switched off", rule.name),
                    "remove that rule's ev:isActive, or switch this one off too",
                ));
            }
        }
        for field in key {
            for (rule, shape) in &operands {
                shape.require(field, &rule.name, key_node)?;
            }
            if let (true, Some((rule, _))) =
                (watches_store, operands.iter().find(|(_, shape)| !shape.declares(field)))
            {
                doubts.push(key_node.problem(
                    format!(
                        "?{field} of {} is not declared, and a posted string never equals an IRI",
                        rule.name
                    ),
                    format!(
                        "declare it with ev:field [ ev:name \"{field}\" ; ev:datatype ev:IRI ]"
                    ),
                ));
            }
        }
        let end = |stage, number, shape: &mut Shape| {
            let owner = format!("{name}/{number}");
            let on_timeout =
                self.actions.of(stage, "onTimeout", &format!("{owner}/onTimeout"), shape)?;
            Ok(Finish { on_timeout, ..finish(stage, &owner, shape, &mut self.actions)? })
        };
        let (complex, shape) = draft.finish(key, |name| awaited(name).1.clone(), end)?;
        doubts.into_iter().for_each(|doubt| self.warn(doubt));
        Ok((Kind::Complex(complex), shape))
    }
}

/// Reads the conditions and actions of a stage or a rule that is called `owner`.
fn finish<'g>(
    node: Node<'g>,
    owner: &str,
    shape: &mut Shape,
    actions: &mut Actions<'_, 'g>,
) -> Result<Finish> {
    Ok(Finish {
        conditions: condition::read(node, owner, shape, actions)?,
        actions: actions.of(node, "takeAction", owner, shape)?,
        on_timeout: Vec::new(),
        declared: shape.declared(),
    })
}

fn key(value: Node<'_>) -> Result<Vec<Name>> {
    let mut key = value
        .text()?
        .split_whitespace()
        .map(|word| value.variable(word))
        .collect::<Result<Vec<_>>>()?;
    key.sort();
    key.dedup();
    Ok(key)
}
