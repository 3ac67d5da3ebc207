//! Describes how a rule is built, so that the console can draw it.

use indexmap::IndexMap;
use serde::Serialize;
use triplewire_engine::rules::{self as model, ConditionSource, Kind, On, RuleSet, Wait};
use triplewire_sparql::Expr;
use triplewire_sparql::term::Name;
use utoipa::ToSchema;

use super::documents::graph_of;

/// How a rule is built. Durations are in milliseconds.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    /// The graph that declares the rule
    graph: String,
    terms: Terms,
    stages: Vec<Stage>,
    /// A stream's inputs
    from: Vec<Operand>,
    finish: Finish,
    /// The kind and the terms of each rule that it awaits
    inputs: IndexMap<String, AwaitedRule>,
    /// The rule's own actions, and all that can follow them, by id
    actions: IndexMap<String, Action>,
    awaited_by: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub enum RuleKind {
    Insert,
    Delete,
    Update,
    Change,
    Appear,
    Disappear,
    Violation,
    Repair,
    Table,
    External,
    Timer,
    Complex,
    Stream,
    View,
}

/// Each property that has a literal, and that literal
#[derive(Serialize, ToSchema)]
struct Terms(Vec<(String, String)>);

#[derive(Serialize, ToSchema)]
struct AwaitedRule {
    kind: RuleKind,
    terms: Terms,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Stage {
    set: EventSet,
    #[schema(required)]
    within: Option<i64>,
    /// The expression that gives the deadline in place of `within`
    #[schema(required)]
    computed_within: Option<String>,
    fires_each_time: bool,
    waits_till_end: bool,
    repeats: bool,
    optional: bool,
    finish: Finish,
}

/// One awaited event, or an operator over members
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum EventSet {
    Operand(Operand),
    Group {
        operator: Operator,
        #[schema(no_recursion)]
        members: Vec<EventSet>,
    },
}

#[derive(Serialize, ToSchema)]
enum Operator {
    And,
    Or,
    Xor,
    Not,
}

/// An event that a stage awaits, or that a stream takes
#[derive(Serialize, ToSchema)]
struct Operand {
    event: String,
    #[serde(rename = "where")]
    #[schema(required)]
    filter: Option<String>,
    #[schema(required)]
    alias: Option<String>,
    /// How many of the events a stage needs
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    min: Option<u64>,
    /// How many of the events a stage allows, or null for any number
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<u64>)]
    max: Option<UpperBound>,
}

#[derive(Serialize)]
struct UpperBound(Option<u64>);

/// What follows when a stage or a rule is complete
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Finish {
    conditions: Vec<Condition>,
    /// The ids of the actions
    actions: Vec<String>,
    on_timeout: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Condition {
    #[schema(required)]
    query: Option<String>,
    /// The id of the action that is called
    #[schema(required)]
    call: Option<String>,
    #[serde(rename = "where")]
    #[schema(required)]
    filter: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Action {
    name: String,
    /// The action's class in the ontology
    kind: String,
    /// The URL, address, subject or rule that it goes to
    #[schema(required)]
    target: Option<String>,
    #[serde(rename = "where")]
    #[schema(required)]
    filter: Option<String>,
    for_each: bool,
    #[schema(required)]
    delay: Option<i64>,
    /// The expression that gives the delay in place of `delay`
    #[schema(required)]
    computed_delay: Option<String>,
    then: Vec<String>,
    on_failure: Vec<String>,
}

impl Outline {
    pub fn new(rule: &model::Rule, rules: &RuleSet) -> Self {
        let stages = match &rule.kind {
            Kind::Complex(complex) => {
                complex.pattern.stages.iter().zip(&complex.completions).map(Stage::new).collect()
            }
            _ => Vec::new(),
        };
        let from = match &rule.kind {
            Kind::Stream(stream) => {
                let inputs = stream.inputs.iter();
                inputs
                    .map(|input| Operand::new(&input.event, &input.filter, &input.alias))
                    .collect()
            }
            _ => Vec::new(),
        };
        let awaited = rule.operands().into_iter().filter_map(|name| rules.get(name));
        let inputs = awaited.map(|input| {
            let kind = RuleKind::from(&input.kind);
            (input.name.to_string(), AwaitedRule { kind, terms: Terms::of(input) })
        });
        let awaiting = rules.rules.iter().filter(|other| other.operands().contains(&&rule.name));
        Self {
            graph: graph_of(&rule.source).into(),
            terms: Terms::of(rule),
            stages,
            from,
            finish: Finish::from(&rule.completion),
            inputs: inputs.collect(),
            actions: reachable_actions(rule, rules),
            awaited_by: awaiting.map(|other| other.name.to_string()).collect(),
        }
    }
}

impl From<&Kind> for RuleKind {
    fn from(kind: &Kind) -> Self {
        let on = |on: On| match on {
            On::Insert => Self::Insert,
            On::Delete => Self::Delete,
            On::Update => Self::Update,
            On::Change => Self::Change,
            On::Appear => Self::Appear,
            On::Disappear => Self::Disappear,
            On::Violation => Self::Violation,
            On::Repair => Self::Repair,
        };
        match kind {
            Kind::Trigger(trigger) => on(trigger.on),
            Kind::Standing(change, _) => on(*change),
            Kind::Validation(validation) => on(validation.on),
            Kind::View(_) => Self::View,
            Kind::Table(_) => Self::Table,
            Kind::External(_) => Self::External,
            Kind::Timer(_) => Self::Timer,
            Kind::Complex(_) => Self::Complex,
            Kind::Stream(_) => Self::Stream,
        }
    }
}

impl Terms {
    fn of(rule: &model::Rule) -> Self {
        let terms = rule.literals.iter();
        Self(terms.map(|(property, text)| (property.to_string(), text.to_string())).collect())
    }
}

impl Stage {
    fn new((stage, completion): (&model::Stage, &model::Completion)) -> Self {
        Self {
            set: EventSet::new(&stage.set, &stage.operands),
            within: stage.within.as_ref().and_then(Wait::fixed),
            computed_within: match &stage.within {
                Some(Wait::Computed(formula)) => Some(text_of(&formula.expr)),
                _ => None,
            },
            fires_each_time: stage.fires_each_time,
            waits_till_end: stage.wait_till_end,
            repeats: stage.repeats,
            optional: stage.optional,
            finish: Finish::from(completion),
        }
    }
}

impl EventSet {
    fn new(set: &model::Set, operands: &[model::Operand]) -> Self {
        match set {
            model::Set::Operand(index) => {
                let model::Operand { event, filter, alias, min, max, .. } = &operands[*index];
                Self::Operand(Operand {
                    min: Some(*min),
                    max: Some(UpperBound(*max)),
                    ..Operand::new(event, filter, alias)
                })
            }
            model::Set::Of(operator, members) => Self::Group {
                operator: match operator {
                    model::Operator::And => Operator::And,
                    model::Operator::Or => Operator::Or,
                    model::Operator::Xor => Operator::Xor,
                    model::Operator::Not => Operator::Not,
                },
                members: members.iter().map(|member| Self::new(member, operands)).collect(),
            },
        }
    }
}

impl Operand {
    fn new(event: &str, filter: &Option<Expr>, alias: &Option<Name>) -> Self {
        Self {
            event: event.into(),
            filter: filter.as_ref().map(text_of),
            alias: alias.as_deref().map(str::to_owned),
            min: None,
            max: None,
        }
    }
}

impl From<&model::Completion> for Finish {
    fn from(completion: &model::Completion) -> Self {
        Self {
            conditions: completion.conditions.iter().map(Condition::from).collect(),
            actions: strings(&completion.actions),
            on_timeout: strings(&completion.on_timeout),
        }
    }
}

impl From<&model::Condition> for Condition {
    fn from(condition: &model::Condition) -> Self {
        let (query, call) = match condition.query.as_ref().map(|query| &query.source) {
            Some(ConditionSource::Query(query, _)) => (Some(query.text.clone()), None),
            Some(ConditionSource::Call(action)) => (None, Some(action.to_string())),
            None => (None, None),
        };
        Self { query, call, filter: condition.filter.as_ref().map(text_of) }
    }
}

impl From<&model::Action> for Action {
    fn from(action: &model::Action) -> Self {
        Self {
            name: action.name.to_string(),
            kind: action.definition.class.into(),
            target: action.properties().target.clone(),
            filter: action.filter.as_ref().map(|filter| text_of(&filter.expr)),
            for_each: action.for_each.is_some(),
            delay: action.delay,
            computed_delay: action.computed_delay.as_ref().map(|delay| text_of(&delay.expr)),
            then: strings(&action.then),
            on_failure: strings(&action.on_failure),
        }
    }
}

/// A rule's own actions, and all that can follow them, by their ids.
fn reachable_actions(rule: &model::Rule, rules: &RuleSet) -> IndexMap<String, Action> {
    let mut pending: Vec<&Name> = rule
        .completions()
        .flat_map(|completion| completion.actions.iter().chain(&completion.on_timeout))
        .collect();
    let mut found = IndexMap::new();
    while let Some(id) = pending.pop() {
        if let Some(action) = rules.actions.get(id)
            && !found.contains_key(id.as_str())
        {
            found.insert(id.to_string(), Action::from(&**action));
            pending.extend(action.then.iter().chain(&action.on_failure));
        }
    }
    found
}

fn text_of(expression: &Expr) -> String {
    expression.text().to_string()
}

fn strings(names: &[Name]) -> Vec<String> {
    names.iter().map(Name::to_string).collect()
}
