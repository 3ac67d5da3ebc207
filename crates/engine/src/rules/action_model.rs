//! The checked model of actions. It is kept on disk, so that deliveries outlive their rule.

use oxrdf::NamedNode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::{Millis, Name};
use triplewire_sparql::{Expr, Spelling, Step, SyntaxError};

use super::{ActionDefinition, ActionKinds, ActionProperties};
use crate::template::Template;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action<Definition = ActionDefinition> {
    /// The action's IRI, or for a blank node a name made from where it is used.
    pub id: Name,
    /// What rule tests and the log call the action.
    pub name: Name,
    #[serde(rename = "effect")]
    pub definition: Definition,
    pub filter: Option<Formula>,
    pub for_each: Option<ForEach>,
    pub delay: Option<Millis>,
    pub answers: Vec<AnswerField>,
    /// The ids of the actions that run once this one has succeeded.
    pub then: Vec<Name>,
    /// The ids of the actions that run once this one has failed for good.
    pub on_failure: Vec<Name>,
    pub timeout: Option<Millis>,
    pub retry_for: Option<Millis>,
    /// An `ev:delay` that is an expression.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub computed_delay: Option<Formula>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_rate: Option<Rate>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_concurrent: Option<usize>,
}

/// At most this many calls in any period of this length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    pub calls: u64,
    pub period: Millis,
}

impl Action {
    pub fn properties(&self) -> &ActionProperties {
        &self.definition.properties
    }

    /// See [`ActionProperties::batch_size`].
    pub fn batch(&self) -> Option<usize> {
        self.properties().batch_size
    }

    /// See [`ActionProperties::sends_webhook_id`].
    pub fn sends_webhook_id(&self) -> bool {
        self.properties().sends_webhook_id
    }
}

/// What a serialized [`Action`] is read as, until its kind is looked up.
pub type StoredAction = Action<Map<String, Json>>;

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    #[error("the action {0} is of a kind that this version does not have")]
    UnknownKind(Name),
    #[error("the action {id} cannot be read: {cause}")]
    Malformed { id: Name, cause: serde_json::Error },
}

impl StoredAction {
    pub fn restore(self, kinds: ActionKinds) -> Result<Action, RestoreError> {
        let restored =
            kinds.iter().find_map(|kind| self.definition.get(kind.stored_name).map(kind.restore));
        let definition = match restored {
            Some(Ok(definition)) => definition,
            Some(Err(cause)) => return Err(RestoreError::Malformed { id: self.id, cause }),
            None => return Err(RestoreError::UnknownKind(self.id)),
        };
        Ok(Action {
            id: self.id,
            name: self.name,
            definition,
            filter: self.filter,
            for_each: self.for_each,
            delay: self.delay,
            answers: self.answers,
            then: self.then,
            on_failure: self.on_failure,
            timeout: self.timeout,
            retry_for: self.retry_for,
            computed_delay: self.computed_delay,
            max_rate: self.max_rate,
            max_concurrent: self.max_concurrent,
        })
    }
}

/// Where an HTTP request goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    /// The name of the secret that signs the request, never its value.
    pub secret: Option<String>,
    /// The name of another that signs it too, while a receiver changes from one to the other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_secret: Option<String>,
    /// Whether the target comes from a file, and so may be any host.
    pub is_trusted: bool,
}

impl Target {
    /// Whether the URL or a header depends on the firing.
    pub fn has_fields(&self) -> bool {
        let templates = self.headers.iter().map(|(_, value)| value).chain([&self.url]);
        templates.flat_map(Template::variables).any(|name| name != "secret")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForEach {
    pub select: Sparql,
    pub columns: Vec<Name>,
}

/// An `ev:answer`: a part of a reply that becomes a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnswerField {
    pub name: Name,
    /// A JSON pointer, or the name of an XML element.
    pub path: String,
    pub datatype: Option<String>,
}

impl AnswerField {
    pub fn datatype(&self) -> Option<NamedNode> {
        self.datatype.as_ref().map(NamedNode::new_unchecked)
    }
}

/// The text of a query or an update, after those declarations of its file that it uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sparql {
    pub text: String,
    /// Whether the text comes from a file, so that its `SERVICE` and `LOAD` may reach any host.
    pub is_trusted: bool,
}

impl Sparql {
    /// Runs a parser on the text. The text was accepted once, so limits that have been lowered since
    /// do not hold for it.
    pub fn parse_with<T>(&self, parse: impl FnOnce(&str) -> T) -> T {
        Syntax::stored().apply(|| parse(&self.text))
    }

    pub fn query(&self) -> Result<Query, SyntaxError> {
        self.parse_with(|text| triplewire_sparql::parse_query(&triplewire_sparql::parser(), text))
    }

    pub fn update(&self) -> Result<Vec<Step>, SyntaxError> {
        let parser = triplewire_sparql::parser();
        self.parse_with(|text| triplewire_sparql::parse_update(&parser, text, Spelling::Normal))
    }
}

/// An expression that is stored as the text of an ASK query which filters by it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Formula {
    pub expr: Expr,
    pub(super) text: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is not an expression")]
pub struct NotAnExpression(String);

impl TryFrom<String> for Formula {
    type Error = NotAnExpression;

    fn try_from(text: String) -> Result<Self, NotAnExpression> {
        let ask = Sparql { text, is_trusted: false };
        match ask.query().map(super::query::body) {
            Ok(GraphPattern::Filter { expr, .. }) => Ok(Self { expr: expr.into(), text: ask.text }),
            _ => Err(NotAnExpression(ask.text)),
        }
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.text
    }
}
