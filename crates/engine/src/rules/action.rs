//! Reads actions, with the terms that every class of them has, and gives them their ids.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use oxrdf::Term;
use sha2::{Digest, Sha256};
use triplewire_sparql::term::Name;

use super::node::{Node, Result};
use super::shape::Shape;
use super::stage::RuleName;
use super::{Action, ActionKind, Answer, ForEach, Policy, atomic, effect, query, target};
use crate::limits::NESTING;

/// The actions found so far.
pub struct Actions<'a, 'g> {
    pub by_id: BTreeMap<Name, Found<'g>>,
    pub policy: Policy<'a>,
    names: RuleName<'a, 'g>,
    /// The id of each node that has been read, so that a shared one is read once.
    ids: HashMap<&'g Term, Name>,
    /// The actions being read, each followed by the next.
    path: Vec<&'g Term>,
}

pub struct Found<'g> {
    pub action: Arc<Action>,
    pub node: Node<'g>,
    /// The fields that any of its uses can have, or nothing while it has no use.
    pub given: Option<Shape>,
}

impl<'a, 'g> Actions<'a, 'g> {
    pub fn new(names: RuleName<'a, 'g>, policy: Policy<'a>) -> Self {
        Self { by_id: BTreeMap::new(), policy, names, ids: HashMap::new(), path: Vec::new() }
    }

    /// Reads the actions that `property` lists, for events of this shape, and gives their ids.
    pub fn of(
        &mut self,
        node: Node<'g>,
        property: &str,
        owner: &str,
        shape: &Shape,
    ) -> Result<Vec<Name>> {
        let ids = self.read_all(node.each(property)?, owner)?;
        ids.iter().for_each(|id| self.give(id, shape));
        Ok(ids)
    }

    pub fn has(&self, node: Node<'g>) -> bool {
        self.ids.contains_key(node.term)
    }

    /// Notes that an action, and those that follow it, may get events of this shape.
    pub fn give(&mut self, id: &Name, shape: &Shape) {
        let Some(Found { action, given, .. }) = self.by_id.get_mut(id) else { return };
        let wider = given.clone().unwrap_or_default().with(shape);
        if given.replace(wider.clone()).as_ref() != Some(&wider) {
            let action = action.clone();
            let row = wider.with(&action.columns());
            let (answered, failed) =
                (row.clone().with(&action.answered()), row.with(&Shape::of(["error"])));
            action.then.iter().for_each(|next| self.give(next, &answered));
            action.on_failure.iter().for_each(|next| self.give(next, &failed));
        }
    }

    /// Waiting deliveries follow the latest definition under their action's id. An owner's only
    /// blank node of a class keeps its id when edited. Several differ only in content.
    pub fn read_all(&mut self, nodes: Vec<Node<'g>>, owner: &str) -> Result<Vec<Name>> {
        let blank: Vec<_> =
            nodes.iter().filter(|it| it.iri().is_none()).map(|it| effect::class(*it)).collect();
        let mut ids = Vec::new();
        for node in nodes {
            let has_twin = blank.iter().filter(|class| **class == effect::class(node)).count() > 1;
            let id = match self.ids.get(node.term) {
                Some(id) => id.clone(),
                None => self.add(node, owner, has_twin)?,
            };
            ids.extend(Some(id).filter(|id| !ids.contains(id)));
        }
        Ok(ids)
    }

    fn add(&mut self, node: Node<'g>, owner: &str, has_twin: bool) -> Result<Name> {
        if self.path.contains(&node.term) || self.path.len() >= NESTING {
            let message =
                format!("the action {node} follows itself, or more than {NESTING} others");
            return Err(node.problem(
                message,
                "check ev:then and ev:onFailure; a failed action is retried by itself",
            ));
        }
        self.path.push(node.term);
        let action = self.read(node, owner, has_twin);
        self.path.pop();
        let action = Arc::new(action?);
        let id = action.id.clone();
        let found = self.by_id.entry(id.clone()).or_insert(Found {
            action: action.clone(),
            node,
            given: None,
        });
        if found.action != action {
            return Err(node.problem(
                format!("two actions have the id {id}"),
                "give this one an IRI of its own",
            ));
        }
        self.ids.insert(node.term, id.clone());
        Ok(id)
    }

    fn read(&mut self, node: Node<'g>, owner: &str, has_twin: bool) -> Result<Action> {
        let effect = effect::read(node, self.names, self.policy)?;
        let mut action = Action {
            id: node
                .iri()
                .map_or_else(
                    || format!("{owner}/{}", effect::class(node).unwrap_or_default()),
                    str::to_owned,
                )
                .into(),
            name: "".into(),
            filter: node.get("where", query::formula)?,
            for_each: node.get("forEach", |select| self.for_each(select))?,
            delay: node.get("delay", Node::duration)?,
            answers: answers(node, &effect)?,
            then: Vec::new(),
            on_failure: Vec::new(),
            timeout: node.get("timeout", Node::positive_duration)?,
            retry_for: node.get("retryFor", Node::duration)?,
            effect,
        };
        let name = node.get("name", Node::text)?.or(node.local_name());
        if has_twin && node.iri().is_none() {
            let digest = Sha256::digest(serde_json::to_vec(&(&action, name)).unwrap_or_default());
            let digest: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
            action.id = format!("{}/{digest}", action.id).into();
        }
        action.name = name.map_or(action.id.clone(), Name::from);
        action.then = self.sequels(node, "then", &action.id)?;
        action.on_failure = self.sequels(node, "onFailure", &action.id)?;
        Ok(action)
    }

    fn sequels(&mut self, node: Node<'g>, property: &str, id: &str) -> Result<Vec<Name>> {
        let sequels = node.each(property)?;
        if let Some(forward) = sequels.iter().find(|it| it.is_a("Forward")) {
            let message = "an ev:Forward keeps the order of firings, so it cannot follow an action";
            return Err(forward.problem(message, "signal an External rule, and forward that"));
        }
        self.read_all(sequels, &format!("{id}/{property}"))
    }

    fn for_each(&self, node: Node<'_>) -> Result<ForEach> {
        let mut select = query::query(node)?;
        query::check_functions(node, &query::usage(&select))?;
        target::permit_services(node, triplewire_sparql::pattern_of(&mut select), self.policy)?;
        Ok(ForEach { select: query::sparql(node)?, columns: query::columns(&select) })
    }
}

impl Action {
    pub(super) fn columns(&self) -> Shape {
        Shape::of(self.for_each.iter().flat_map(|for_each| &for_each.columns))
    }

    pub(super) fn answered(&self) -> Shape {
        Shape::of(self.answers.iter().map(|answer| &answer.name))
    }
}

fn answers(node: Node<'_>, effect: &ActionKind) -> Result<Vec<Answer>> {
    let is_json = match effect {
        ActionKind::Webhook(_) => true,
        ActionKind::Soap(_) => false,
        _ => return Ok(Vec::new()),
    };
    let read = |answer: Node<'_>| {
        let (name, datatype) = atomic::field(answer)?;
        let path = answer.get("path", |path| match path.text()? {
            text if is_json && !text.is_empty() && !text.starts_with('/') => {
                Err(path.wrong("a JSON pointer", "start it with a slash, as in \"/items/0/id\""))
            }
            text => Ok(text.to_owned()),
        })?;
        let path = path.unwrap_or_else(|| format!("{}{name}", if is_json { "/" } else { "" }));
        Ok(Answer { name, path, datatype: datatype.map(oxrdf::NamedNode::into_string) })
    };
    node.each("answer")?.into_iter().map(read).collect()
}
