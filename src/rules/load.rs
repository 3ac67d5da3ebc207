//! Finds the rules of a graph, reads each after those that it awaits, and collects the problems.

use std::collections::{BTreeMap, HashMap};

use oxrdf::Term;
use oxrdf::vocab::rdf;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::action::{Actions, is_action};
use super::complex::{self, Draft};
use super::graph::Graph;
use super::node::{Node, Result};
use super::shape::Shape;
use super::{
    Complex, Kind, On, Problem, Problems, Rule, RuleSet, SecretCheck, Slot, Source, atomic, lint,
    nearest,
};
use crate::event::Name;
use crate::limits::RULE_CHAIN;

pub fn load(
    sources: &[Source],
    secrets: SecretCheck<'_>,
) -> std::result::Result<RuleSet, Problems> {
    let graph = Graph::parse(sources)?;
    Problems::check(lint::unknown_terms(&graph))?;
    let mut loader = Loader {
        nodes: BTreeMap::new(),
        names: HashMap::new(),
        actions: Actions { by_id: BTreeMap::new(), secrets },
        loaded: BTreeMap::new(),
        path: Vec::new(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    let typed = graph.statements.iter().filter(|statement| statement.predicate == rdf::TYPE);
    let typed: Vec<_> = typed.map(|statement| Node::subject(&graph, statement)).collect();
    Problems::check(
        typed.iter().filter(|node| is_rule(**node)).filter_map(|node| loader.declare(*node).err()),
    )?;

    for name in loader.nodes.keys().cloned().collect::<Vec<_>>() {
        loader.load(&name);
    }
    Problems::check(loader.errors)?;
    let spare_actions = Actions { by_id: BTreeMap::new(), secrets: &|_| Ok(()) };
    Problems::check(
        typed
            .iter()
            .filter(|node| is_action(**node))
            .filter_map(|node| spare_actions.read(*node, "").err()),
    )?;
    loader.warnings.extend(lint::unread_terms(&graph)?);

    Ok(RuleSet {
        sources: Vec::new(),
        rules: loader.loaded.into_values().flatten().map(|(rule, _)| rule).collect(),
        actions: loader.actions.by_id,
        prefixes: graph.all_prefixes(),
        warnings: loader.warnings,
    })
}

pub fn is_rule(node: Node<'_>) -> bool {
    node.is_a("AtomicEvent") || node.is_a("ComplexEvent")
}

pub fn name_of<'g>(rule: Node<'g>) -> Result<&'g str> {
    let given = rule.one(&["name", "ceName", "triggername"])?.map(Node::text).transpose()?;
    let name = given.or(rule.local_name()).filter(|name| !name.trim().is_empty());
    name.ok_or_else(|| rule.problem("this rule has no name", "give it an IRI, or add ev:name"))
}

struct Loader<'g> {
    nodes: BTreeMap<Name, Node<'g>>,
    names: HashMap<&'g Term, Name>,
    actions: Actions<'g>,
    /// `None` for a rule that is wrong, or awaits one that is.
    loaded: BTreeMap<Name, Option<(Rule, Shape)>>,
    /// The rules being read, each awaiting the next.
    path: Vec<Name>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl<'g> Loader<'g> {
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
        let (kind, shape) = if !node.is_a("ComplexEvent") {
            let (kind, shape) = atomic::read(node)?;
            key.iter().try_for_each(|field| shape.require(field, "the event", key_node))?;
            if matches!(&kind, Kind::Trigger(trigger) if trigger.slots.contains(&Slot::Origin)) {
                let message = "?origin is pre-bound, so here it matches only the request's origin";
                let doubt = node
                    .one(&["match"])?
                    .unwrap_or(node)
                    .problem(message, "for a field, choose another name");
                self.warnings.push(doubt.in_rule(Some(name)).into_warning());
            }
            let is_change = matches!(&kind, Kind::Trigger(trigger) if trigger.on == On::Change);
            (kind, if is_change { Shape::of(&key) } else { shape })
        } else if node.is_a("AtomicEvent") {
            return Err(node
                .problem("it is both an ev:AtomicEvent and an ev:ComplexEvent", "keep one class"));
        } else {
            let draft = complex::read(node, &|operand| self.name_of_operand(operand))?;
            if !self.load_operands(&draft)? {
                return Ok(None);
            }
            self.complex(name, draft, &key, key_node)?
        };
        let minted =
            || format!("urn:triplewire:rule:{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
        let rule = Rule {
            name: name.clone(),
            iri: node.iri().map_or_else(minted, str::to_owned).into(),
            active: node.get("isActive", Node::flag)?.unwrap_or(true),
            actions: self.actions.of(node, name)?,
            key,
            kind,
        };
        Ok(Some((rule, shape)))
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
        let shape = draft.shape(key, |name| &awaited(name).1)?;
        self.warnings
            .extend(doubts.into_iter().map(|doubt| doubt.in_rule(Some(name)).into_warning()));
        let stages = draft.stage_nodes.iter().zip(1..);
        let stage_actions =
            stages.map(|(stage, number)| self.actions.of(*stage, &format!("{name}/{number}")));
        let stage_actions = stage_actions.collect::<Result<_>>()?;
        Ok((Kind::Complex(Complex { pattern: draft.pattern, stage_actions }), shape))
    }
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
