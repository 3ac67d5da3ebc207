//! How a rule is built, for a diagram.

use serde_json::{Map, Value as Json, json};
use triplewire_engine::rules::{
    Completion, Condition, ConditionSource, Kind, Operand, Rule, RuleSet, Set,
};
use triplewire_sparql::term::Name;

use super::documents::graph_of;

pub fn outline(rule: &Rule, rules: &RuleSet) -> Json {
    let (mut stages, mut from) = (Vec::new(), Vec::new());
    match &rule.kind {
        Kind::Complex(complex) => {
            for (stage, end) in complex.pattern.stages.iter().zip(&complex.completions) {
                stages.push(json!({
                    "set": set(&stage.set, &stage.operands),
                    "within": stage.within,
                    "waitsTillEnd": stage.wait_till_end,
                    "repeats": stage.repeats,
                    "optional": stage.optional,
                    "finish": finish(end),
                }));
            }
        }
        Kind::Stream(stream) => from.extend(stream.inputs.iter().map(|input| {
            let filter = input.filter.as_ref().map(|it| it.text());
            json!({"event": input.event, "where": filter, "alias": input.alias})
        })),
        _ => {}
    }
    let inputs = rule.operands().into_iter().filter_map(|name| rules.get(name));
    let inputs = inputs.map(|it| (&*it.name, json!({"kind": it.kind.name(), "terms": it.wording})));
    let takers = rules.rules.iter().filter(|other| other.operands().contains(&&rule.name));
    json!({
        "graph": graph_of(&rules.sources[rule.source]),
        "terms": rule.wording,
        "stages": stages,
        "from": from,
        "finish": finish(&rule.finish),
        "inputs": Json::from_iter(inputs),
        "actions": actions(rule, rules),
        "awaitedBy": Vec::from_iter(takers.map(|it| &it.name)),
    })
}

fn set(own: &Set, operands: &[Operand]) -> Json {
    match own {
        Set::Operand(at) => {
            let Operand { event, filter, alias, min, max, .. } = &operands[*at];
            let filter = filter.as_ref().map(|it| it.text());
            json!({"event": event, "where": filter, "alias": alias, "min": min, "max": max})
        }
        Set::Of(operator, members) => {
            let members = Json::from_iter(members.iter().map(|it| set(it, operands)));
            json!({"operator": format!("{operator:?}"), "members": members})
        }
    }
}

fn finish(Completion { conditions, actions, on_timeout, .. }: &Completion) -> Json {
    let condition = |Condition { inquiry, filter, .. }: &Condition| {
        let (query, call) = match inquiry.as_ref().map(|it| &it.source) {
            Some(ConditionSource::Query(query, _)) => (Some(&query.text), None),
            Some(ConditionSource::Call(action)) => (None, Some(action)),
            None => (None, None),
        };
        json!({"query": query, "call": call, "where": filter.as_ref().map(|it| it.text())})
    };
    let conditions = Json::from_iter(conditions.iter().map(condition));
    json!({"conditions": conditions, "actions": actions, "onTimeout": on_timeout})
}

/// Its own, and all that can follow them, by their ids.
fn actions(rule: &Rule, rules: &RuleSet) -> Map<String, Json> {
    let own = rule.completions().flat_map(|it| it.actions.iter().chain(&it.on_timeout));
    let (mut left, mut found): (Vec<&Name>, _) = (own.collect(), Map::new());
    while let Some(id) = left.pop() {
        let Some(action) = rules.actions.get(id).filter(|_| !found.contains_key(&**id)) else {
            continue;
        };
        let described = json!({
            "name": action.name,
            "kind": action.definition.class,
            "target": action.properties().target,
            "where": action.filter.as_ref().map(|it| it.expr.text()),
            "forEach": action.for_each.is_some(),
            "delay": action.delay,
            "then": action.then,
            "onFailure": action.on_failure,
        });
        found.insert(id.to_string(), described);
        left.extend(action.then.iter().chain(&action.on_failure));
    }
    found
}
