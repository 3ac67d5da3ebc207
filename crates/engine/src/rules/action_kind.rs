//! What the loader asks of a kind of action. It knows none itself: its caller passes them in.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};
use spargebra::algebra::GraphPattern;
use triplewire_sparql::term::Name;
use url::Url;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::stage::RuleName;
use super::{Policy, Problem, Sparql, Target, target};

/// A class of actions in the event ontology. A value holds the checked terms of one such action.
///
/// Its serialized form is kept on disk, so that deliveries outlive their rule, and the id of a blank
/// action may be a digest of it. So a field that is added later must be left out while it has its default.
pub trait ActionKind: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The local name of the class, which is also what the API calls the kind.
    const CLASS: &str;
    /// The name that marks the kind on disk.
    const STORED_NAME: &str = Self::CLASS;
    /// The properties whose values are templates. The loader checks the fields that they read.
    const TEMPLATE_TERMS: &[&str];
    /// The other properties that [`Self::read`] reads.
    const OTHER_TERMS: &[&str] = &[];
    /// How `ev:answer` finds a value in a reply. A condition can call only a kind that has this.
    const ANSWER_PATH: Option<AnswerPath> = None;

    fn is_kind_of(node: RuleNode<'_>) -> bool {
        node.is_a(Self::CLASS)
    }

    /// Reads the kind's own terms. The loader reads those that every action has.
    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self>;

    fn properties(&self) -> ActionProperties {
        ActionProperties::default()
    }

    /// The literals of an action that are SPARQL expressions. The loader checks the fields that they read.
    fn expressions(_action: RuleNode<'_>) -> Result<Vec<RuleNode<'_>>> {
        Ok(Vec::new())
    }

    /// Checks any other use of the event's fields, and may give a warning.
    fn check_fields(_action: RuleNode<'_>, _fields: &Shape) -> Result<Option<Problem>> {
        Ok(None)
    }

    /// Checks an action that is the `ev:then` or `ev:onFailure` of another.
    fn check_follow_up(_action: RuleNode<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether the kind has [`Self::warnings`].
    const COMPARES_ACTIONS: bool = false;

    /// Warnings about all actions of this kind together.
    fn warnings(_actions: &[(&Self, RuleNode<'_>)]) -> Vec<Problem> {
        Vec::new()
    }
}

/// What the `ev:path` of an `ev:answer` is.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerPath {
    JsonPointer,
    XmlElement,
}

/// What the loader, the outbox and the API must know of an action, whatever its kind.
#[derive(Clone, Debug, Default)]
pub struct ActionProperties {
    /// Where the action sends to, as its rule writes it, for people to read.
    pub target: Option<String>,
    /// How many firings go in one request, if they go together.
    pub batch_size: Option<usize>,
    /// Whether the receiver may drop a request whose `webhook-id` it has seen.
    pub sends_webhook_id: bool,
    /// The field that names the receiver. Deliveries to different receivers do not wait for each other.
    pub receiver_field: Option<Name>,
    /// Whether every failure is retried for ever, so that no delivery becomes a dead letter.
    pub never_gives_up: bool,
    /// Whether it is also run without deliveries, every so often while none wait.
    pub reports_when_caught_up: bool,
    pub feedback: Option<Feedback>,
}

/// How an action makes rules fire.
#[derive(Clone, Debug)]
pub enum Feedback {
    /// It makes an event of the External rule with this name.
    Event(Name),
    /// It runs this update on the dataset.
    Update(Sparql),
    /// It publishes to the MQTT topic of this template.
    Message(String),
}

impl Feedback {
    /// Whether the action is written to the log as it takes effect.
    pub fn is_logged(&self) -> bool {
        !matches!(self, Self::Message(_))
    }
}

/// The parts of reading an action that depend on the other rules or on the server's settings.
#[derive(Clone, Copy)]
pub struct ActionReader<'a, 'g> {
    pub(super) names: RuleName<'a, 'g>,
    pub(super) policy: Policy<'a>,
}

impl<'g> ActionReader<'_, 'g> {
    /// The name of the rule that `node` is.
    pub fn rule_name(self, node: RuleNode<'g>) -> Result<Name> {
        (self.names)(node)
    }

    /// Reads the URL that `property` gives, if any, with the action's `ev:header` and `ev:secret`.
    pub fn target(self, action: RuleNode<'_>, property: &str) -> Result<Option<Target>> {
        target::read(action, property, self.policy)
    }

    /// Checks that the rule may reach the host of a URL that is written in `node`.
    pub fn permit_host(self, node: RuleNode<'_>, url: &Url) -> Result<()> {
        target::permit_host(node, url, self.policy)
    }

    /// Checks that the rule may reach the endpoint of each `SERVICE` in a pattern.
    pub fn permit_services(self, node: RuleNode<'_>, pattern: &mut GraphPattern) -> Result<()> {
        target::permit_services(node, pattern, self.policy)
    }
}

/// The kinds that rules may use, in the order in which messages list them.
pub type ActionKinds = &'static [RegisteredKind];

/// An [`ActionKind`] as a value, so that several fit in one list.
pub struct RegisteredKind {
    pub(super) class: &'static str,
    pub(super) stored_name: &'static str,
    pub(super) template_terms: &'static [&'static str],
    other_terms: &'static [&'static str],
    pub(super) answer_path: Option<AnswerPath>,
    pub(super) is_kind_of: fn(RuleNode<'_>) -> bool,
    pub(super) read: for<'g> fn(RuleNode<'g>, ActionReader<'_, 'g>) -> Result<ActionDefinition>,
    pub(super) restore: fn(&Json) -> serde_json::Result<ActionDefinition>,
    pub(super) expressions: fn(RuleNode<'_>) -> Result<Vec<RuleNode<'_>>>,
    pub(super) check_fields: fn(RuleNode<'_>, &Shape) -> Result<Option<Problem>>,
    pub(super) check_follow_up: fn(RuleNode<'_>) -> Result<()>,
    pub(super) compares_actions: bool,
    pub(super) warnings: fn(&[DefinedAt<'_, '_>]) -> Vec<Problem>,
}

/// An action's definition, with the node that it was read from.
type DefinedAt<'a, 'g> = (&'a ActionDefinition, RuleNode<'g>);

impl RegisteredKind {
    pub const fn of<K: ActionKind>() -> Self {
        Self {
            class: K::CLASS,
            stored_name: K::STORED_NAME,
            template_terms: K::TEMPLATE_TERMS,
            other_terms: K::OTHER_TERMS,
            answer_path: K::ANSWER_PATH,
            is_kind_of: K::is_kind_of,
            read: |node, reader| {
                ActionDefinition::new(K::read(node, reader)?).map_err(|error| {
                    node.problem(format!("the action cannot be stored: {error}"), "simplify it")
                })
            },
            restore: |stored| ActionDefinition::new(K::deserialize(stored)?),
            expressions: K::expressions,
            check_fields: K::check_fields,
            check_follow_up: K::check_follow_up,
            compares_actions: K::COMPARES_ACTIONS,
            warnings: |actions| {
                let of_this_kind = actions
                    .iter()
                    .filter_map(|(definition, node)| Some((definition.downcast::<K>()?, *node)));
                K::warnings(&Vec::from_iter(of_this_kind))
            },
        }
    }

    /// The local names of the kind's properties.
    pub(super) fn terms(&self) -> impl Iterator<Item = &'static str> {
        self.template_terms.iter().chain(self.other_terms).copied()
    }
}

/// The kind of a node. A node that is no action has none.
pub(super) fn kind_of(node: RuleNode<'_>, kinds: ActionKinds) -> Option<&'static RegisteredKind> {
    kinds.iter().find(|kind| (kind.is_kind_of)(node))
}

/// The part of an action that belongs to its kind.
#[derive(Clone)]
pub struct ActionDefinition {
    /// See [`ActionKind::CLASS`].
    pub class: &'static str,
    pub properties: ActionProperties,
    value: Arc<dyn Any + Send + Sync>,
    /// An object whose only member has the kind's stored name, and the serialized `value`.
    stored: Json,
}

impl ActionDefinition {
    fn new<K: ActionKind>(value: K) -> serde_json::Result<Self> {
        Ok(Self {
            class: K::CLASS,
            properties: value.properties(),
            stored: json!({K::STORED_NAME: serde_json::to_value(&value)?}),
            value: Arc::new(value),
        })
    }

    pub fn downcast<K: ActionKind>(&self) -> Option<&K> {
        self.value.downcast_ref()
    }
}

impl PartialEq for ActionDefinition {
    fn eq(&self, other: &Self) -> bool {
        self.stored == other.stored
    }
}

impl fmt::Debug for ActionDefinition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stored.fmt(formatter)
    }
}

impl Serialize for ActionDefinition {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        WithPlainNumbers(&self.stored).serialize(serializer)
    }
}

/// With `arbitrary_precision`, serde_json would write each number to MessagePack as a map of its own.
struct WithPlainNumbers<'a>(&'a Json);

impl Serialize for WithPlainNumbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0 {
            Json::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(unsigned), _) => unsigned.serialize(serializer),
                (_, Some(signed)) => signed.serialize(serializer),
                _ => number.as_f64().serialize(serializer),
            },
            Json::Array(items) => serializer.collect_seq(items.iter().map(WithPlainNumbers)),
            Json::Object(members) => serializer
                .collect_map(members.iter().map(|(name, value)| (name, WithPlainNumbers(value)))),
            scalar => scalar.serialize(serializer),
        }
    }
}
