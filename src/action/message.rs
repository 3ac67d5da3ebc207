//! HTTP requests, signed as Standard Webhooks says.

use std::time::{Duration, SystemTime};

use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use oxrdf::Literal;
use serde_json::Value as Json;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};
use triplewire_engine::rules::{Action, ActionKind, Target, Webhook};
use triplewire_engine::template::{self, Place};
use triplewire_sparql::limits::QUOTED_CHARS;
use triplewire_sparql::term::{Fields, Name, Value};
use url::Url;

use super::wording::TemplateContext;
use super::{ConditionIo, DeliveryError, Result, Runner, reply, secrets, soap};
use crate::outbox::FiringRecord;

/// Statuses that blame the payload. Retrying it would block its key for days.
const FINAL: [u16; 5] = [400, 410, 413, 415, 422];

pub struct Message {
    /// The name of its action, or of the rule whose condition it is.
    pub sender: Name,
    pub method: Method,
    pub url: Url,
    /// Whether it may go only to a host of the allow-list.
    pub is_guarded: bool,
    pub headers: HeaderMap,
    pub body: String,
    pub timeout: Duration,
    /// Whether the body of the reply matters.
    pub wants_reply: bool,
    /// Whether values are taken from that body, so that none of its characters may be lost.
    pub needs_exact_text: bool,
    /// Whether a header has a secret, which the reply might repeat.
    pub is_private: bool,
    /// Its `webhook-id`.
    pub(super) id: String,
    time: i64,
    key: Option<String>,
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
    /// Whether its message was.
    pub is_private: bool,
}

impl<R: ConditionIo> Runner<R> {
    /// Runs a Webhook or Soap action. Gives its answers, and its reply in words.
    pub(super) async fn call(
        &self,
        action: &Action,
        id: String,
        notices: &[&FiringRecord],
        timeout: Duration,
    ) -> Result<(Vec<Fields>, String)> {
        let wording = TemplateContext::new(&self.directory, notices[0]);
        let message = match &action.effect {
            ActionKind::Webhook(webhook) => {
                let mut message = self.message(&action.name, &webhook.target, &wording, timeout)?;
                message.id = id;
                message.wants_reply = !action.answers.is_empty();
                self.webhook(message, webhook, &wording, notices)?
            }
            ActionKind::Soap(call) => {
                let message = self.message(&action.name, &call.target, &wording, timeout)?;
                let needs_exact_text = !action.answers.is_empty();
                soap::request(Message { id, needs_exact_text, ..message }, call, &wording)?
            }
            _ => return Err(DeliveryError::last("only a Webhook or a Soap action can be called")),
        };
        let reply = self.reach.send(message).await?;
        let receipt = self.reach.hide(reply.describe());
        let answers = match action.effect {
            ActionKind::Soap(_) => soap::answers(reply, &action.answers),
            _ => reply::of_json(&reply.success()?, &action.answers),
        };
        Ok((self.screen(answers)?, receipt))
    }

    /// A reply may repeat a secret in any encoding, so they are looked for once it is decoded.
    pub(super) fn screen(&self, answers: Result<Vec<Fields>>) -> Result<Vec<Fields>> {
        let field = |(name, value): (&Name, &Value)| {
            let shown = Some(self.reach.hide(value.text())).filter(|text| *text != value.text());
            (name.clone(), shown.map_or(value.clone(), |text| Value::new(Literal::from(text))))
        };
        let answers =
            answers.map_err(|it| DeliveryError { error: self.reach.hide(it.error), ..it })?;
        Ok(answers.iter().map(|row| row.iter().map(field).collect()).collect())
    }

    fn webhook(
        &self,
        mut message: Message,
        webhook: &Webhook,
        wording: &TemplateContext<'_>,
        notices: &[&FiringRecord],
    ) -> Result<Message> {
        let usual = match webhook {
            Webhook { body: Some(_), .. } => "application/json",
            Webhook { batch: Some(_), .. } => "application/cloudevents-batch+json",
            _ => "application/cloudevents+json",
        };
        let given = message.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = given.or(webhook.content_type.as_deref()).unwrap_or(usual).to_owned();
        let body = match webhook {
            Webhook { body: Some(body), .. } => {
                wording.render("body", body, Place::of_media_type(&content_type))?
            }
            Webhook { batch: Some(_), .. } => {
                Json::from_iter(notices.iter().map(|it| it.cloud_event(&self.directory)))
                    .to_string()
            }
            _ => wording.cloud_event(),
        };
        message.method = webhook.method.parse().map_err(DeliveryError::last)?;
        message.finish(&content_type, body)
    }

    /// A POST that still lacks its body.
    pub(super) fn message(
        &self,
        sender: &Name,
        target: &Target,
        wording: &TemplateContext<'_>,
        timeout: Duration,
    ) -> Result<Message> {
        let is_field = target.url.variable().is_some();
        let url =
            wording.render("url", &target.url, if is_field { Place::Text } else { Place::Url })?;
        let url = Url::parse(&url).map_err(|error| {
            DeliveryError::last(format!("ev:url: {url:?} is not a URL: {error}"))
        })?;
        // A restart with other settings may cure it, unless the data chose the host.
        let unusable = |name: &str, help| DeliveryError {
            wait: (!is_field).then_some(Duration::ZERO),
            error: format!("the secret {name:?} is not set up; {help}"),
        };
        let secret = |name: &str| {
            self.reach.secret(name, &url, target.is_trusted).map_err(|help| unusable(name, help))
        };
        let mut headers = HeaderMap::new();
        for (name, value) in &target.headers {
            let used = value
                .secrets()
                .into_iter()
                .flatten()
                .map(|name| Ok((name.to_owned(), secret(name)?)));
            let context = template::with_secrets(wording.context(), used.collect::<Result<_>>()?);
            let value = value
                .render(Place::Header, &context)
                .map_err(|cause| DeliveryError::last(format!("ev:header {name}: {cause}")))?;
            headers
                .append(HeaderName::try_from(name).map_err(DeliveryError::last)?, header(&value)?);
        }
        Ok(Message {
            sender: sender.clone(),
            method: Method::POST,
            key: target.secret.as_deref().map(secret).transpose()?,
            url,
            is_guarded: is_field || !target.is_trusted,
            headers,
            body: String::new(),
            timeout,
            wants_reply: true,
            needs_exact_text: true,
            is_private: target
                .headers
                .iter()
                .any(|(_, value)| value.secrets().is_some_and(|names| !names.is_empty())),
            id: wording.id(),
            time: triplewire_sparql::term::Time::from(SystemTime::now()).0 / 1_000,
        })
    }
}

impl Message {
    /// Adds a header, unless the rule has given it.
    pub(super) fn or_header(mut self, name: HeaderName, value: &str) -> Result<Self> {
        self.headers.entry(name).or_insert(header(value)?);
        Ok(self)
    }

    pub(super) fn finish(mut self, content_type: &str, body: String) -> Result<Self> {
        self.headers.insert(HEADER_WEBHOOK_ID, header(&self.id)?);
        self.headers.insert(HEADER_WEBHOOK_TIMESTAMP, self.time.into());
        if let Some(key) = self.key.take() {
            let signer = secrets::signer(&key).map_err(DeliveryError::passing)?;
            let signature =
                signer.sign(&self.id, self.time, body.as_bytes()).map_err(DeliveryError::last)?;
            self.headers.insert(HEADER_WEBHOOK_SIGNATURE, header(&signature)?);
        }
        Self { body, ..self }.or_header(CONTENT_TYPE, content_type)
    }
}

fn header(value: &str) -> Result<HeaderValue> {
    value.try_into().map_err(DeliveryError::last)
}

impl Reply {
    /// The start of some of its text, to follow an error, unless that could hold a secret.
    pub(super) fn quote(&self, text: &str) -> String {
        let start: String = text.trim().chars().take(QUOTED_CHARS).collect();
        if self.is_private || start.is_empty() { String::new() } else { format!(": {start:?}") }
    }

    /// The body of a 2xx.
    pub(super) fn success(self) -> Result<String> {
        self.check_status()?;
        Ok(self.body)
    }

    pub(super) fn check_status(&self) -> Result<()> {
        if self.status.is_success() {
            return Ok(());
        }
        let wait = (!FINAL.contains(&self.status.as_u16()))
            .then(|| self.retry_after().unwrap_or_default());
        Err(DeliveryError { error: self.describe(), wait })
    }

    fn describe(&self) -> String {
        format!("the receiver answered {}{}", self.status, self.quote(&self.body))
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.headers.get(RETRY_AFTER)?.to_str().ok()?;
        if let Ok(seconds) = value.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    }
}
