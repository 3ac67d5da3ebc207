//! Reads the conditions of a stage or a rule.

use triplewire_sparql::Usage;

use super::action::Actions;
use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Condition, ConditionQuery, ConditionSource, query, uses};

/// The terms of an action that make no sense when a condition calls it.
const NOT_IN_CALLS: [&str; 6] = ["where", "forEach", "delay", "batch", "then", "onFailure"];

/// A condition whose variables are not checked yet.
struct UncheckedCondition<'g> {
    node: RuleNode<'g>,
    condition: Condition,
    /// The literal of the condition's expression.
    filter: Option<RuleNode<'g>>,
    /// The literal of the condition's query, and how that uses its variables.
    query: Option<(RuleNode<'g>, Usage)>,
    /// The names that the action of `ev:call` reads.
    call_variables: Vec<String>,
    /// The fields that the condition adds to the event.
    adds: Shape,
}

/// Gives the conditions in the order in which they are checked, and adds their fields to `shape`.
pub fn read<'g>(
    owner: RuleNode<'g>,
    name: &str,
    shape: &mut Shape,
    actions: &mut Actions<'_, 'g>,
) -> Result<Vec<Condition>> {
    let nodes = owner.each("hasCondition")?;
    let calls = nodes.iter().filter_map(|node| called_action(*node).transpose());
    actions.read_all(calls.collect::<Result<_>>()?, &format!("{name}/call"))?;
    let unchecked = nodes.into_iter().map(|node| UncheckedCondition::read(node, actions));
    let mut unchecked = unchecked.collect::<Result<Vec<_>>>()?;
    let is_ordered = matches!(owner.all(&["hasCondition"])[..], [list] if list.is_list());
    if !is_ordered {
        unchecked.sort_by_cached_key(UncheckedCondition::rank);
    }
    let mut conditions = Vec::new();
    while !unchecked.is_empty() {
        let is_ready = |position: &usize| {
            let is_added_by_another = |name: &String| {
                let mut others =
                    unchecked.iter().enumerate().filter(|(other, _)| other != position);
                !shape.declares(name) && others.any(|(_, other)| other.adds.declares(name))
            };
            is_ordered || !unchecked[*position].reads().iter().any(is_added_by_another)
        };
        let next = unchecked.remove((0..unchecked.len()).find(is_ready).unwrap_or(0));
        conditions.push(next.check(shape, actions)?);
    }
    Ok(conditions)
}

/// In the long form, a condition may itself name a SOAP method.
pub fn is_own_call(condition: RuleNode<'_>) -> bool {
    condition.is_a("ConditionQuery") && condition.has("methodename")
}

fn called_action(condition: RuleNode<'_>) -> Result<Option<RuleNode<'_>>> {
    Ok(condition.one(&["call"])?.or(is_own_call(condition).then_some(condition)))
}

impl<'g> UncheckedCondition<'g> {
    fn read(node: RuleNode<'g>, actions: &mut Actions<'_, 'g>) -> Result<Self> {
        let filter = if node.term.is_literal() { Some(node) } else { node.one(&["where"])? };
        let mut unchecked = Self {
            node,
            condition: Condition {
                query: None,
                filter: filter.map(query::expression).transpose()?,
                on_error: None,
            },
            filter,
            query: None,
            call_variables: Vec::new(),
            adds: Shape::default(),
        };
        let source = match node.one(&["ask", "select", "call"])? {
            None if is_own_call(node) => unchecked.read_call(node, actions)?,
            Some(call) if call.via.term() == Some("call") => unchecked.read_call(call, actions)?,
            Some(literal) => unchecked.read_query(literal, actions)?,
            None if filter.is_some() => return Ok(unchecked),
            None => {
                return Err(node.problem(
                    format!("the condition {node} is not defined"),
                    "write an expression in quotes, or give it ev:where, ev:ask, ev:select or ev:call",
                ));
            }
        };
        let timeout = node.get("timeout", RuleNode::positive_duration)?;
        unchecked.condition.query = Some(ConditionQuery { source, timeout, declared: [].into() });
        unchecked.condition.on_error = node.get("onError", RuleNode::flag)?;
        Ok(unchecked)
    }

    fn read_call(
        &mut self,
        call: RuleNode<'g>,
        actions: &mut Actions<'_, 'g>,
    ) -> Result<ConditionSource> {
        let id = actions.read_all(vec![call], "")?.remove(0);
        let found = &actions.by_id[&id];
        if found.kind.answer_path.is_none() {
            let callable = actions.kinds.iter().filter(|kind| kind.answer_path.is_some());
            let classes = Vec::from_iter(callable.map(|kind| kind.class)).join(" or a ");
            let help = "to read the store, use ev:ask or ev:select";
            return Err(call.wrong(&format!("a {classes} action"), help));
        }
        if let Some(term) = NOT_IN_CALLS
            .iter()
            .find(|term| call.has(term) && !(is_own_call(call) && **term == "where"))
        {
            let message = format!("an action that a condition calls cannot have ev:{term}");
            return Err(call.problem(message, "remove it"));
        }
        self.adds = found.action.answered();
        self.call_variables = uses::variables(found)?;
        Ok(ConditionSource::Call(id))
    }

    fn read_query(
        &mut self,
        literal: RuleNode<'g>,
        actions: &Actions<'_, 'g>,
    ) -> Result<ConditionSource> {
        let mut query = query::query(literal)?;
        let endpoint = actions.reader.target(self.node, "endpoint")?;
        let usage = query::usage(&query);
        if endpoint.is_none() {
            query::check_functions(literal, &usage)?;
            actions.reader.permit_services(literal, triplewire_sparql::pattern_of(&mut query))?;
        }
        self.adds = Shape::of(query::columns(&query));
        self.query = Some((literal, usage));
        Ok(ConditionSource::Query(query::sparql(literal)?, endpoint))
    }

    /// RDF gives several values no order, so they get one: the cheapest first, and then by text.
    fn rank(&self) -> (u8, String, Option<String>) {
        let (cost, text) = match self.condition.query.as_ref().map(|query| &query.source) {
            None => (0, String::new()),
            Some(ConditionSource::Query(query, None)) => (1, query.text.clone()),
            Some(ConditionSource::Query(query, Some(_))) => (2, query.text.clone()),
            Some(ConditionSource::Call(id)) => (3, id.to_string()),
        };
        (cost, text, self.condition.filter.as_ref().map(|filter| filter.0.to_string()))
    }

    /// The variables that the condition uses, and does not add itself.
    fn reads(&self) -> Vec<String> {
        let filter = self.condition.filter.as_ref().map(query::expression_usage);
        let usages = filter.iter().chain(self.query.iter().map(|(_, usage)| usage));
        let names = usages.flat_map(|usage| usage.read.union(&usage.matched));
        names
            .chain(&self.call_variables)
            .filter(|name| !self.adds.declares(name))
            .cloned()
            .collect()
    }

    fn check(mut self, shape: &mut Shape, actions: &mut Actions<'_, 'g>) -> Result<Condition> {
        if let Some((literal, usage)) = &self.query {
            query::check_variables(*literal, usage, shape)?;
            uses::check_templates(self.node, &["endpoint", "header"], shape)?;
        }
        if let Some(query) = &mut self.condition.query {
            query.declared = shape.declared();
            if let ConditionSource::Call(id) = &query.source {
                actions.add_use(id, shape);
            }
        }
        *shape = std::mem::take(shape).with(&self.adds);
        if let (Some(literal), Some(filter)) = (self.filter, &self.condition.filter) {
            query::check_expression(literal, filter, shape, "the event or an earlier condition")?;
        }
        Ok(self.condition)
    }
}
