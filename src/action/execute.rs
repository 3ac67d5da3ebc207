//! How a kind of action runs, and what it has at hand for one attempt.

use std::time::Duration;

use triplewire_engine::rules::{Action, ActionKind, Target};
use triplewire_sparql::limits::{LimitExceeded, LimitKind};
use triplewire_sparql::term::{Fields, Name};

use super::clients::Client;
use super::error::{DeliveryError, Result};
use super::http::Message;
use super::io::{ActionIo, ConditionIo};
use super::template_context::TemplateContext;
use crate::config::{Counted, Limits};
use crate::history::FiringRecord;
use crate::outbox::{Delivery, OrderingKey};

pub trait Execute: ActionKind {
    /// The kind's own client, or `()` if HTTP and the dataset are all that it needs.
    type Client: Client;

    /// Makes one attempt. There is one delivery, unless the action has a batch size.
    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        deliveries: &[Delivery],
    ) -> Result<Receipt>;

    /// Runs the action for a condition. Only a kind with an [`ActionKind::ANSWER_PATH`] needs this.
    async fn call(&self, _attempt: &Attempt<'_, impl ConditionIo>) -> Result<Receipt> {
        Err(DeliveryError::permanent(format!("a condition cannot call an ev:{}", Self::CLASS)))
    }
}

/// What came of an attempt that succeeded.
pub struct Receipt {
    /// The words for the delivery's log.
    pub text: String,
    /// The rows of `ev:answer`. The actions of `ev:then` run once for each.
    pub answers: Vec<Fields>,
    /// Whether the reply itself says that a condition does not hold.
    pub is_negative: bool,
}

impl Receipt {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), answers: vec![Fields::default()], is_negative: false }
    }
}

/// One attempt to run an action.
pub struct Attempt<'a, Io> {
    pub io: &'a Io,
    pub action: &'a Action,
    /// One firing, or all those of a batch.
    pub firings: Vec<&'a FiringRecord>,
    /// The context of the first firing.
    pub templates: TemplateContext<'a>,
    /// The `webhook-id`, which is the same on every attempt.
    pub request_id: String,
    pub ordering_key: OrderingKey,
    pub timeout: Duration,
    pub limits: &'a Limits,
}

impl<Io: ConditionIo> Attempt<'_, Io> {
    pub fn firing(&self) -> &FiringRecord {
        self.templates.firing
    }

    /// A POST to the target that still lacks its body.
    pub fn message(&self, target: &Target) -> Result<Message> {
        let mut message =
            self.templates.message(self.io, &self.action.name, target, self.timeout)?;
        message.id.clone_from(&self.request_id);
        Ok(message)
    }

    /// The rules that have led to an event which this action makes, the firing's own rule last.
    pub fn chain(&self) -> Result<Vec<Name>> {
        let event = &self.firing().event;
        let chain = [&event.trace.chain[..], std::slice::from_ref(&event.rule)].concat();
        let limit = self.limits.max_chain;
        if chain.len() <= limit {
            return Ok(chain);
        }
        let rules = match event.trace.chain.iter().rposition(|rule| *rule == event.rule) {
            Some(start) => format!("loop {}", chain[start..].join(" → ")),
            None => format!("chain {}", chain.join(" → ")),
        };
        let message =
            format!("the {rules} was stopped at the limit of {limit} updates and signals");
        Err(DeliveryError::permanent(
            LimitExceeded::new(LimitKind::TooComplex, "max-chain", message).counted(),
        ))
    }
}

impl<Io: ActionIo> Attempt<'_, Io> {
    /// The client to send with. A test has none, and decides by itself whether the attempt fails.
    pub fn client<C: Client>(&self) -> Result<Option<&C>> {
        let Some(clients) = self.io.clients() else {
            return self.io.pretend_to_send(self.action).map(|()| None);
        };
        let missing = || DeliveryError::permanent("the client is not that of a kind of action");
        clients.get().map(Some).ok_or_else(missing)
    }
}
