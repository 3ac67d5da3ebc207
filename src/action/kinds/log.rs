//! `ev:Log`: a line in the server's log.

use serde::{Deserialize, Serialize};
use tracing::info;
use triplewire_engine::rules::{ActionKind, ActionReader, Problem, RuleNode};
use triplewire_engine::template::{EscapeContext, Template};

use crate::action::error::Result;
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::io::ActionIo;
use crate::outbox::Delivery;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Log {
    /// Without a body, the line is the firing's CloudEvent.
    body: Option<Template>,
}

impl ActionKind for Log {
    const CLASS: &str = "Log";
    const TEMPLATE_TERMS: &[&str] = &["body"];

    fn read<'g>(node: RuleNode<'g>, _: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        Ok(Self { body: node.get("body", RuleNode::template)? })
    }
}

impl Execute for Log {
    type Client = ();

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        _: &[Delivery],
    ) -> Result<Receipt> {
        let line = match &self.body {
            Some(body) => attempt.templates.render("body", body, EscapeContext::Line)?,
            None => attempt.templates.cloud_event(),
        };
        // A draft that is tried out on a server must leave nothing in the log.
        if attempt.io.clients().is_some() {
            let action = &*attempt.action.name;
            info!(action, rule = &*attempt.firing().event.rule, "{action}: {line}");
        }
        Ok(Receipt::new("the line was logged"))
    }
}
