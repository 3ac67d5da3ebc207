//! The checked model of actions. It is kept on disk, so that deliveries outlive their rule.

use oxrdf::NamedNode;
use serde::{Deserialize, Serialize};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use triplewire_sparql::term::{Millis, Name};
use triplewire_sparql::{Expr, SyntaxError};

use crate::limits::FORWARDED_FIRINGS;
use crate::template::Template;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Action {
    /// Its IRI, or for a blank node a name made from where it is used.
    pub id: Name,
    /// What rule tests and the log call it.
    pub name: Name,
    pub effect: ActionKind,
    pub filter: Option<Formula>,
    pub for_each: Option<ForEach>,
    pub delay: Option<Millis>,
    pub answers: Vec<Answer>,
    /// Ids of actions.
    pub then: Vec<Name>,
    pub on_failure: Vec<Name>,
    pub timeout: Option<Millis>,
    pub retry_for: Option<Millis>,
}

impl Action {
    /// How many firings go in one request, if they go as an array.
    pub fn batch(&self) -> Option<usize> {
        match &self.effect {
            ActionKind::Webhook(webhook) => webhook.batch,
            ActionKind::Forward(_) => Some(FORWARDED_FIRINGS),
            _ => None,
        }
    }

    /// Whether its receiver may drop a request whose `webhook-id` it has seen.
    pub fn sends_webhook_id(&self) -> bool {
        matches!(
            self.effect,
            ActionKind::Webhook(_)
                | ActionKind::Soap(_)
                | ActionKind::Update { endpoint: Some(_), .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ActionKind {
    Webhook(Webhook),
    Soap(Soap),
    Update {
        update: Sparql,
        endpoint: Option<Target>,
    },
    Mail(Mail),
    /// The name of an External rule.
    Signal(Name),
    Log(Option<Template>),
    Publish(Publish),
    /// Another Triplewire server.
    Forward(Target),
}

/// Where an HTTP request goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    /// The name of the secret that signs it, never its value.
    pub secret: Option<String>,
    /// Whether it comes from a file, and so may reach any host.
    pub is_trusted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub target: Target,
    pub method: String,
    pub body: Option<Template>,
    pub content_type: Option<String>,
    pub batch: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Soap {
    pub target: Target,
    pub method: String,
    pub namespace: Option<String>,
    pub soap_action: String,
    pub parameters: Vec<(String, Formula)>,
    /// XML that follows the parameters.
    pub body: Option<Template>,
    /// Whether the elements inside the operation's are in no namespace. It is left out when false,
    /// since the id of an action may be a digest of its JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unqualified: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub to: Vec<Template>,
    pub subject: Option<Template>,
    pub body: Option<Template>,
    pub content_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publish {
    pub subject: Template,
    pub body: Option<Template>,
    pub content_type: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForEach {
    pub select: Sparql,
    pub columns: Vec<Name>,
}

/// A part of a reply that becomes a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub name: Name,
    /// A JSON pointer, or the name of an XML element.
    pub path: String,
    pub datatype: Option<String>,
}

impl Answer {
    pub fn datatype(&self) -> Option<NamedNode> {
        self.datatype.as_ref().map(NamedNode::new_unchecked)
    }
}

/// A query or an update, after those declarations of its file that it uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sparql {
    pub text: String,
    /// Whether it comes from a file, so that its `SERVICE` and `LOAD` may reach any host.
    pub is_trusted: bool,
}

impl Sparql {
    pub fn query(&self) -> Result<Query, SyntaxError> {
        triplewire_sparql::parse_query(&triplewire_sparql::parser(), &self.text)
    }
}

/// An expression that is stored as the text of an ASK query which filters by it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Formula {
    pub expr: Expr,
    pub(super) text: String,
}

impl TryFrom<String> for Formula {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match triplewire_sparql::parse_query(&triplewire_sparql::parser(), &text)
            .map(super::query::body)
        {
            Ok(GraphPattern::Filter { expr, .. }) => Ok(Self { expr: Expr::from(expr), text }),
            _ => Err(format!("{text} is not an expression")),
        }
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.text
    }
}
