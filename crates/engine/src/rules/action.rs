//! Reads actions, with the terms that every kind has, and gives them their ids.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use oxrdf::{NamedNode, Term};
use sha2::{Digest, Sha256};
use triplewire_sparql::term::Name;

use super::action_kind::kind_of;
use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{
    Action, ActionKinds, ActionReader, AnswerField, AnswerPath, ForEach, Rate, RegisteredKind,
    Wait, atomic, query,
};
use crate::limits::{ACTION_CONCURRENCY, NESTING};

/// The actions found so far.
pub struct Actions<'a, 'g> {
    pub by_id: BTreeMap<Name, FoundAction<'g>>,
    pub kinds: ActionKinds,
    pub reader: ActionReader<'a, 'g>,
    /// The id of each node that has been read, so that a shared action is read once.
    ids: HashMap<&'g Term, Name>,
    /// The actions being read, each followed by the next.
    path: Vec<&'g Term>,
}

pub struct FoundAction<'g> {
    pub action: Arc<Action>,
    pub kind: &'static RegisteredKind,
    pub node: RuleNode<'g>,
    /// The fields that any use of the action can give it, or nothing while it has no use.
    pub fields: Option<Shape>,
}

impl<'a, 'g> Actions<'a, 'g> {
    pub fn new(kinds: ActionKinds, reader: ActionReader<'a, 'g>) -> Self {
        Self { by_id: BTreeMap::new(), kinds, reader, ids: HashMap::new(), path: Vec::new() }
    }

    /// Reads the actions that `property` lists, for events of this shape, and gives their ids.
    pub fn read_property(
        &mut self,
        node: RuleNode<'g>,
        property: &str,
        owner: &str,
        shape: &Shape,
    ) -> Result<Vec<Name>> {
        let ids = self.read_all(node.each(property)?, owner)?;
        for id in &ids {
            self.add_use(id, shape);
        }
        Ok(ids)
    }

    pub fn has(&self, node: RuleNode<'g>) -> bool {
        self.ids.contains_key(node.term)
    }

    /// Notes that an action, and those that follow it, may get events of this shape.
    pub fn add_use(&mut self, id: &Name, shape: &Shape) {
        let Some(found) = self.by_id.get_mut(id) else { return };
        let wider = found.fields.clone().unwrap_or_default().with(shape);
        if found.fields.as_ref() == Some(&wider) {
            return;
        }
        found.fields = Some(wider.clone());
        let action = found.action.clone();
        let row = wider.with(&action.columns());
        let after_success = row.clone().with(&action.answered());
        for next in &action.then {
            self.add_use(next, &after_success);
        }
        let after_failure = row.with(&Shape::of(["error"]));
        for next in &action.on_failure {
            self.add_use(next, &after_failure);
        }
    }

    /// Waiting deliveries follow the latest definition under their action's id. An owner's only blank
    /// action of a kind keeps its id when it is edited. Several can be told apart only by their content.
    pub fn read_all(&mut self, nodes: Vec<RuleNode<'g>>, owner: &str) -> Result<Vec<Name>> {
        let kinds = self.kinds;
        let class_of = |node| kind_of(node, kinds).map(|kind| kind.class);
        let blank_nodes = nodes.iter().copied().filter(|node| node.iri().is_none());
        let blank_classes = Vec::from_iter(blank_nodes.map(class_of));
        let mut ids = Vec::new();
        for node in nodes {
            let is_ambiguous = node.iri().is_none()
                && blank_classes.iter().filter(|class| **class == class_of(node)).count() > 1;
            let id = match self.ids.get(node.term) {
                Some(id) => id.clone(),
                None => self.add(node, owner, is_ambiguous)?,
            };
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn add(&mut self, node: RuleNode<'g>, owner: &str, is_ambiguous: bool) -> Result<Name> {
        if self.path.contains(&node.term) || self.path.len() >= NESTING {
            return Err(node.problem(
                format!("the action {node} follows itself, or more than {NESTING} others"),
                "check ev:then and ev:onFailure; a failed action is retried by itself",
            ));
        }
        let kind = self.only_kind(node)?;
        self.path.push(node.term);
        let action = self.read(node, kind, owner, is_ambiguous);
        self.path.pop();
        let action = Arc::new(action?);
        let id = action.id.clone();
        let found = FoundAction { action: action.clone(), kind, node, fields: None };
        if self.by_id.entry(id.clone()).or_insert(found).action != action {
            let message = format!("two actions have the id {id}");
            return Err(node.problem(message, "give this one an IRI of its own"));
        }
        self.ids.insert(node.term, id.clone());
        Ok(id)
    }

    fn only_kind(&self, node: RuleNode<'_>) -> Result<&'static RegisteredKind> {
        match Vec::from_iter(self.kinds.iter().filter(|kind| (kind.is_kind_of)(node)))[..] {
            [kind] => Ok(kind),
            [] => {
                let classes = Vec::from_iter(self.kinds.iter().map(|kind| kind.class));
                let help =
                    format!("define it with one of the classes ev:{}", classes.join(", ev:"));
                Err(node.problem(format!("the action {node} is not defined"), help))
            }
            _ => Err(node.problem("an action has two classes", "make it two actions")),
        }
    }

    fn read(
        &mut self,
        node: RuleNode<'g>,
        kind: &RegisteredKind,
        owner: &str,
        is_ambiguous: bool,
    ) -> Result<Action> {
        let (delay, computed_delay) = match node.get("delay", Wait::read)? {
            Some(Wait::Fixed(millis)) => (Some(millis), None),
            Some(Wait::Computed(formula)) => (None, Some(*formula)),
            None => (None, None),
        };
        let mut action = Action {
            id: node.iri().map_or_else(|| format!("{owner}/{}", kind.class).into(), Name::from),
            name: "".into(),
            definition: (kind.read)(node, self.reader)?,
            // That of a condition is checked after its call.
            filter: node.get("where", query::formula)?.filter(|_| !super::is_own_call(node)),
            for_each: node.get("forEach", |select| self.read_for_each(select))?,
            delay,
            answers: read_answers(node, kind)?,
            then: Vec::new(),
            on_failure: Vec::new(),
            timeout: node.get("timeout", RuleNode::positive_duration)?,
            retry_for: node.get("retryFor", RuleNode::duration)?,
            computed_delay,
            max_rate: node.get("maxRate", |calls| read_rate(node, calls))?,
            max_concurrent: node.get("maxConcurrent", read_concurrency)?,
        };
        let name = node.get("name", RuleNode::text)?.or(node.local_name());
        if is_ambiguous {
            let digest = Sha256::digest(serde_json::to_vec(&(&action, name)).unwrap_or_default());
            let digest: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
            action.id = format!("{}/{digest}", action.id).into();
        }
        action.name = name.map_or(action.id.clone(), Name::from);
        action.then = self.read_follow_ups(node, "then", &action.id)?;
        action.on_failure = self.read_follow_ups(node, "onFailure", &action.id)?;
        Ok(action)
    }

    fn read_follow_ups(
        &mut self,
        node: RuleNode<'g>,
        property: &str,
        id: &str,
    ) -> Result<Vec<Name>> {
        let follow_ups = node.each(property)?;
        for follow_up in &follow_ups {
            if let Some(kind) = kind_of(*follow_up, self.kinds) {
                (kind.check_follow_up)(*follow_up)?;
            }
        }
        self.read_all(follow_ups, &format!("{id}/{property}"))
    }

    fn read_for_each(&self, node: RuleNode<'_>) -> Result<ForEach> {
        let mut select = query::query(node)?;
        query::check_functions(node, &query::usage(&select))?;
        self.reader.permit_services(node, triplewire_sparql::pattern_of(&mut select))?;
        Ok(ForEach { select: query::sparql(node)?, columns: query::columns(&select) })
    }
}

impl Action {
    /// The fields that `ev:forEach` adds.
    pub(super) fn columns(&self) -> Shape {
        Shape::of(self.for_each.iter().flat_map(|for_each| &for_each.columns))
    }

    /// The fields that `ev:answer` adds.
    pub(super) fn answered(&self) -> Shape {
        Shape::of(self.answers.iter().map(|answer| &answer.name))
    }
}

fn read_rate(action: RuleNode<'_>, calls: RuleNode<'_>) -> Result<Rate> {
    let period = action.get("per", RuleNode::positive_duration)?.unwrap_or(1_000);
    Ok(Rate { calls: calls.positive_count()?, period })
}

fn read_concurrency(literal: RuleNode<'_>) -> Result<usize> {
    match literal.positive_count()? as usize {
        calls @ ..=ACTION_CONCURRENCY => Ok(calls),
        _ => Err(literal.wrong(&format!("at most {ACTION_CONCURRENCY}"), "lower it, or remove it")),
    }
}

fn read_answers(action: RuleNode<'_>, kind: &RegisteredKind) -> Result<Vec<AnswerField>> {
    let Some(answer_path) = kind.answer_path else { return Ok(Vec::new()) };
    let is_json = answer_path == AnswerPath::JsonPointer;
    let read = |answer: RuleNode<'_>| {
        let (name, datatype) = atomic::field(answer)?;
        let path = answer.get("path", |path| match path.text()? {
            text if is_json && !text.is_empty() && !text.starts_with('/') => {
                Err(path.wrong("a JSON pointer", "start it with a slash, as in \"/items/0/id\""))
            }
            text => Ok(text.to_owned()),
        })?;
        let path = path.unwrap_or_else(|| format!("{}{name}", if is_json { "/" } else { "" }));
        Ok(AnswerField { name, path, datatype: datatype.map(NamedNode::into_string) })
    };
    action.each("answer")?.into_iter().map(read).collect()
}
