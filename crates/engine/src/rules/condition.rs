//! Reads the conditions of a stage or a rule.

use triplewire_sparql::{Part, Usage};

use super::action::Actions;
use super::node::{Node, Result};
use super::shape::Shape;
use super::{ActionKind, Condition, ConditionQuery, ConditionSource, query, target, uses};

/// A condition whose variables are not checked yet.
struct Draft<'g> {
    node: Node<'g>,
    condition: Condition,
    /// Where its expression and its query were written.
    filter: Option<Node<'g>>,
    query: Option<(Node<'g>, Usage)>,
    /// The fields that it adds.
    adds: Shape,
}

/// Gives the conditions in the order in which they are checked, and adds their fields to `shape`.
pub fn read<'g>(
    owner: Node<'g>,
    name: &str,
    shape: &mut Shape,
    actions: &mut Actions<'_, 'g>,
) -> Result<Vec<Condition>> {
    let nodes = owner.each("hasCondition")?;
    let calls =
        nodes.iter().filter_map(|node| node.one(&["call"]).transpose()).collect::<Result<_>>()?;
    actions.read_all(calls, &format!("{name}/call"))?;
    let mut drafts =
        nodes.into_iter().map(|node| draft(node, actions)).collect::<Result<Vec<_>>>()?;
    let is_ordered = matches!(owner.all(&["hasCondition"])[..], [list] if list.is_list());
    if !is_ordered {
        drafts.sort_by_cached_key(Draft::rank);
    }
    let mut conditions = Vec::new();
    while !drafts.is_empty() {
        let is_ready = |own: &usize| {
            let is_added_by_another = |name: &String| {
                let mut others = drafts.iter().enumerate().filter(|(other, _)| other != own);
                !shape.declares(name) && others.any(|(_, other)| other.adds.declares(name))
            };
            is_ordered || !drafts[*own].reads().iter().any(is_added_by_another)
        };
        let next = drafts.remove((0..drafts.len()).find(is_ready).unwrap_or(0));
        conditions.push(next.check(shape, actions)?);
    }
    Ok(conditions)
}

fn draft<'g>(node: Node<'g>, actions: &mut Actions<'_, 'g>) -> Result<Draft<'g>> {
    let filter = if node.term.is_literal() { Some(node) } else { node.one(&["where"])? };
    let condition = Condition {
        inquiry: None,
        filter: filter.map(query::expression).transpose()?,
        on_error: false,
    };
    let mut draft = Draft { node, condition, filter, query: None, adds: Shape::default() };
    let source = match node.one(&["ask", "select", "call"])? {
        None if filter.is_some() => return Ok(draft),
        None => {
            let help =
                "write an expression in quotes, or give it ev:where, ev:ask, ev:select or ev:call";
            return Err(node.problem(format!("the condition {node} is not defined"), help));
        }
        Some(place) if place.via.term() == Some("call") => {
            let id = actions.read_all(vec![place], "")?.remove(0);
            let action = &actions.by_id[&id].action;
            if !matches!(action.effect, ActionKind::Webhook(_) | ActionKind::Soap(_)) {
                return Err(place.wrong(
                    "a Webhook or a Soap action",
                    "to read the store, use ev:ask or ev:select",
                ));
            }
            if let Some(term) = ["where", "forEach", "delay", "batch", "then", "onFailure"]
                .iter()
                .find(|it| place.has(it))
            {
                return Err(place.problem(
                    format!("an action that a condition calls cannot have ev:{term}"),
                    "remove it",
                ));
            }
            draft.adds = action.answered();
            ConditionSource::Call(id)
        }
        Some(place) => {
            let (mut query, endpoint) =
                (query::query(place)?, target::read(node, "endpoint", actions.policy)?);
            let usage = query::usage(&query);
            if endpoint.is_none() {
                query::check_functions(place, &usage)?;
                target::permit_services(
                    place,
                    triplewire_sparql::pattern_of(&mut query),
                    actions.policy,
                )?;
            }
            (draft.adds, draft.query) = (Shape::of(query::columns(&query)), Some((place, usage)));
            ConditionSource::Query(query::sparql(place)?, endpoint)
        }
    };
    let timeout = node.get("timeout", Node::positive_duration)?;
    draft.condition.inquiry = Some(ConditionQuery { source, timeout, declared: [].into() });
    draft.condition.on_error = node.get("onError", Node::flag)?.unwrap_or(false);
    Ok(draft)
}

impl<'g> Draft<'g> {
    /// RDF gives several values no order, so they get one: the cheapest first, and then by text.
    fn rank(&self) -> (u8, String, Option<String>) {
        let (cost, text) = match self.condition.inquiry.as_ref().map(|inquiry| &inquiry.source) {
            None => (0, String::new()),
            Some(ConditionSource::Query(query, endpoint)) => {
                (1 + u8::from(endpoint.is_some()), query.text.clone())
            }
            Some(ConditionSource::Call(id)) => (3, id.to_string()),
        };
        (cost, text, self.condition.filter.as_ref().map(|filter| filter.0.to_string()))
    }

    /// The variables that it uses, and does not add itself.
    fn reads(&self) -> Vec<String> {
        let filter =
            self.condition.filter.clone().map(|mut it| Usage::of(Part::Expression(&mut it.0)));
        let usages = filter.iter().chain(self.query.iter().map(|(_, usage)| usage));
        let names = usages.flat_map(|usage| usage.read.union(&usage.matched).cloned());
        let call = self.node.all(&["call"]).into_iter().flat_map(uses::variables);
        names.chain(call).filter(|name| !self.adds.declares(name)).collect()
    }

    fn check(mut self, shape: &mut Shape, actions: &mut Actions<'_, 'g>) -> Result<Condition> {
        if let Some((place, usage)) = &self.query {
            query::check_variables(*place, usage, shape)?;
            uses::templates(self.node, shape)?;
        }
        if let Some(inquiry) = &mut self.condition.inquiry {
            inquiry.declared = shape.declared();
            if let ConditionSource::Call(id) = &inquiry.source {
                actions.give(id, shape);
            }
        }
        *shape = std::mem::take(shape).with(&self.adds);
        if let (Some(place), Some(filter)) = (self.filter, &self.condition.filter) {
            query::check_expression(place, filter, shape, "the event or an earlier condition")?;
        }
        Ok(self.condition)
    }
}
