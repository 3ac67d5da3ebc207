//! `ev:Forward`: a satellite's firings, sent in order to its centre, which is another Triplewire server.

use std::collections::HashSet;
use std::time::Duration;

use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use triplewire_engine::limits::FORWARDED_FIRINGS;
use triplewire_engine::rules::{
    ActionKind, ActionProperties, ActionReader, Problem, RuleNode, Target,
};
use triplewire_sparql::limits::QUOTED_CHARS;
use triplewire_sparql::term::json::bindings;

use crate::action::error::{DeliveryError, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::http::Message;
use crate::action::io::ActionIo;
use crate::outbox::Delivery;

pub const FORWARD_PATH: &str = "/-/api/forwarded";

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct Forward {
    centre: Target,
}

impl ActionKind for Forward {
    const CLASS: &str = "Forward";
    const TEMPLATE_TERMS: &[&str] = &["url", "header"];
    const OTHER_TERMS: &[&str] = &["secret"];

    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let no_url = || node.problem("it names no centre", "add ev:url \"https://centre:3131\"");
        let centre = reader.target(node, "url")?.ok_or_else(no_url)?;
        if centre.has_fields() {
            let message =
                "firings are forwarded together, so the URL and headers cannot have fields";
            return Err(node.problem(message, "remove those"));
        }
        if let Some(term) = ["forEach", "retryFor", "onFailure"].iter().find(|term| node.has(term))
        {
            let message = format!(
                "an ev:Forward sends each firing once and never gives up, so it cannot have ev:{term}"
            );
            return Err(node.problem(message, "remove it"));
        }
        if let Some(delay) = node.one(&["delay"])?.filter(|delay| delay.duration().is_err()) {
            let message =
                "an ev:Forward keeps the order of firings, so its ev:delay must be one duration";
            return Err(delay.problem(message, "write it as \"PT10S\""));
        }
        Ok(Self { centre })
    }

    fn properties(&self) -> ActionProperties {
        ActionProperties {
            target: Some(self.centre.url.text().into()),
            batch_size: Some(FORWARDED_FIRINGS),
            // The centre would take a retried dead letter for a repeat, once later firings have come.
            never_gives_up: true,
            reports_when_caught_up: true,
            ..ActionProperties::default()
        }
    }

    fn check_follow_up(action: RuleNode<'_>) -> Result<(), Problem> {
        let message = "an ev:Forward keeps the order of firings, so it cannot follow an action";
        Err(action.problem(message, "signal an External rule, and forward that"))
    }

    const COMPARES_ACTIONS: bool = true;

    /// Order holds only within one action, so a second one to the same centre is likely a mistake.
    fn warnings(actions: &[(&Self, RuleNode<'_>)]) -> Vec<Problem> {
        let mut centres = HashSet::new();
        let repeats =
            actions.iter().filter(|(forward, _)| !centres.insert(forward.centre.url.text()));
        let message =
            "another ev:Forward goes to this centre, and their firings may pass each other";
        repeats.map(|(_, node)| node.problem(message, "give one an IRI, and share it")).collect()
    }
}

impl Execute for Forward {
    type Client = ();

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        deliveries: &[Delivery],
    ) -> Result<Receipt> {
        let reply = attempt.io.send(self.request(attempt, deliveries)?).await?;
        if reply.status == StatusCode::ACCEPTED {
            return Ok(Receipt::new("the centre took the firing"));
        }
        let problem = serde_json::from_str::<Json>(&reply.body).unwrap_or_default();
        let detail = problem["detail"].as_str().unwrap_or("is that a Triplewire server?");
        let detail = String::from_iter(attempt.io.hide(detail.into()).chars().take(QUOTED_CHARS));
        let wait =
            reply.retry_after().or((!reply.status.is_client_error()).then_some(Duration::ZERO));
        Err(DeliveryError::with_wait(
            format!("the centre answered {}: {detail}", reply.status),
            wait,
        ))
    }
}

impl Forward {
    fn request(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        deliveries: &[Delivery],
    ) -> Result<Message> {
        let firings = deliveries.iter().map(|delivery| {
            let event = &delivery.firing.event;
            json!({
                "number": delivery.id,
                "rule": event.rule,
                "time": event.time.to_string(),
                "bindings": bindings(&event.fields),
            })
        });
        let sender = format!("{}/{:032x}", attempt.templates.directory, attempt.ordering_key);
        let body = json!({"sender": sender, "firings": Json::from_iter(firings)});
        let mut message = attempt.message(&self.centre)?;
        message.id = attempt.templates.id();
        let path = format!("{}{FORWARD_PATH}", message.url.path().trim_end_matches('/'));
        message.url.set_path(&path);
        message.with_body("application/json", body.to_string())
    }
}
