//! `ev:Webhook`: an HTTP request, whose body is the firing as a CloudEvent unless the rule writes one.

use http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use triplewire_engine::rules::{
    ActionKind, ActionProperties, ActionReader, AnswerField, AnswerPath, Problem, RuleNode, Target,
};
use triplewire_engine::template::{EscapeContext, Template};
use triplewire_sparql::term::{Fields, Name};

use crate::action::answers;
use crate::action::content_type::read_content_type;
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::http::Message;
use crate::action::io::{ActionIo, ConditionIo};
use crate::outbox::Delivery;

const METHODS: [&str; 5] = ["POST", "PUT", "PATCH", "DELETE", "GET"];

#[derive(Serialize, Deserialize)]
pub struct Webhook {
    target: Target,
    method: String,
    body: Option<Template>,
    content_type: Option<String>,
    batch: Option<usize>,
}

impl ActionKind for Webhook {
    const CLASS: &str = "Webhook";
    const TEMPLATE_TERMS: &[&str] = &["url", "header", "body"];
    const OTHER_TERMS: &[&str] = &["secret", "method", "contentType", "batch"];
    const ANSWER_PATH: Option<AnswerPath> = Some(AnswerPath::JsonPointer);

    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let no_url = || node.problem("the webhook has no URL", "add ev:url \"https://…\"");
        let webhook = Self {
            target: reader.target(node, "url")?.ok_or_else(no_url)?,
            method: node.get("method", read_method)?.unwrap_or_else(|| "POST".into()),
            body: node.get("body", RuleNode::template)?,
            content_type: read_content_type(node)?,
            batch: node.get("batch", RuleNode::positive_count)?.map(|size| size as usize),
        };
        let is_for_one_firing =
            webhook.target.has_fields() || webhook.body.is_some() || node.has("answer");
        if webhook.batch.is_some() && is_for_one_firing {
            return Err(node.problem(
                "a batch has many firings, so it cannot have ev:body, ev:answer, or fields in its URL or headers",
                "remove those, or ev:batch",
            ));
        }
        Ok(webhook)
    }

    fn properties(&self) -> ActionProperties {
        ActionProperties {
            target: Some(self.target.url.text().into()),
            batch_size: self.batch,
            sends_webhook_id: true,
            receiver_field: self.target.url.variable().map(Name::from),
            ..ActionProperties::default()
        }
    }
}

fn read_method(literal: RuleNode<'_>) -> Result<String, Problem> {
    let method = literal.text()?.to_uppercase();
    if !METHODS.contains(&method.as_str()) {
        return Err(literal.wrong("an HTTP method", &format!("use one of {}", METHODS.join(", "))));
    }
    Ok(method)
}

impl Execute for Webhook {
    type Client = ();

    async fn execute(
        &self,
        attempt: &Attempt<'_, impl ActionIo>,
        _: &[Delivery],
    ) -> Result<Receipt> {
        self.call(attempt).await
    }

    async fn call(&self, attempt: &Attempt<'_, impl ConditionIo>) -> Result<Receipt> {
        let reply = attempt.io.send(self.request(attempt)?).await?;
        let text = attempt.io.hide(reply.describe());
        let rows = read_answers(&reply.into_success()?, &attempt.action.answers);
        Ok(Receipt { text, answers: answers::hide_secrets(attempt.io, rows)?, is_negative: false })
    }
}

impl Webhook {
    fn request(&self, attempt: &Attempt<'_, impl ConditionIo>) -> Result<Message> {
        let templates = &attempt.templates;
        let mut message = attempt.message(&self.target)?;
        message.wants_reply = !attempt.action.answers.is_empty();
        let default_type = match (&self.body, self.batch) {
            (Some(_), _) => "application/json",
            (None, Some(_)) => "application/cloudevents-batch+json",
            (None, None) => "application/cloudevents+json",
        };
        let header = message.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type =
            header.or(self.content_type.as_deref()).unwrap_or(default_type).to_owned();
        let body = match (&self.body, self.batch) {
            (Some(body), _) => {
                templates.render("body", body, EscapeContext::of_media_type(&content_type))?
            }
            (None, Some(_)) => {
                let events =
                    attempt.firings.iter().map(|firing| firing.cloud_event(templates.directory));
                Json::from_iter(events).to_string()
            }
            (None, None) => templates.cloud_event(),
        };
        message.method = self.method.parse().map_err(DeliveryError::permanent)?;
        message.with_body(&content_type, body)
    }
}

fn read_answers(body: &str, fields: &[AnswerField]) -> Result<Vec<Fields>> {
    let reply = match body.trim() {
        body if body.is_empty() || fields.is_empty() => Json::Null,
        body => serde_json::from_str(body).map_err(|error| {
            DeliveryError::permanent(format!("the reply is not JSON: {error}"))
                .of_kind(FailureKind::Unreadable)
        })?,
    };
    answers::rows(fields, |field| reply.pointer(&field.path).cloned().unwrap_or_default())
}
