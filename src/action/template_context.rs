//! Fills the templates of actions and conditions with a firing.

use std::sync::OnceLock;
use std::time::Duration;

use http::{HeaderMap, Method};
use serde_json::{Value as Json, json};
use triplewire_engine::rules::{Action, Target};
use triplewire_engine::template::{self, Context, EscapeContext, Template};
use triplewire_sparql::term::json::{plain, plain_value};
use triplewire_sparql::term::{Name, Value, digest};
use url::Url;

use super::error::{DeliveryError, Result};
use super::http::Message;
use super::io::ConditionIo;
use super::secrets::parse_url;
use crate::history::FiringRecord;

pub struct TemplateContext<'a> {
    /// The id of the data directory.
    pub directory: &'a str,
    pub firing: &'a FiringRecord,
    /// Most templates are fixed text, so the variables are made only when one needs them.
    variables: OnceLock<Context>,
}

impl<'a> TemplateContext<'a> {
    pub fn new(directory: &'a str, firing: &'a FiringRecord) -> Self {
        Self { directory, firing, variables: OnceLock::new() }
    }

    /// The id of the firing.
    pub fn id(&self) -> String {
        self.firing.id(self.directory)
    }

    /// Mail programs and JetStream drop a second message with the same id, so each action has its own.
    pub fn id_for(&self, action: &Action) -> String {
        format!("{}.{:08x}", self.id(), digest([&*action.id]) as u32)
    }

    pub fn cloud_event(&self) -> String {
        self.firing.cloud_event(self.directory).to_string()
    }

    /// A field hides any other variable of its name.
    fn variables(&self) -> &Context {
        self.variables.get_or_init(|| {
            let event = &self.firing.event;
            let cloud_event = self.firing.cloud_event(self.directory);
            let mut variables = json!({
                "rule": event.rule,
                "time": cloud_event["time"],
                "causes": cloud_event["data"]["causes"],
                "inserted": [], "deleted": [], "added": [], "removed": [], "rows": [],
                "fields": cloud_event["data"]["fields"],
                "event": cloud_event,
            });
            for (name, list) in event.lists() {
                variables[name] = list.iter().map(plain).collect();
            }
            for (name, value) in event.fields.iter() {
                variables[&**name] = field_value(value);
            }
            template::context(&variables)
        })
    }

    /// The same firing gives the same text, so a failure is permanent.
    pub fn render(
        &self,
        property: &str,
        template: &Template,
        escape: EscapeContext,
    ) -> Result<String> {
        if template.is_fixed() {
            return Ok(template.text().to_owned());
        }
        template
            .render(escape, self.variables())
            .map_err(|cause| DeliveryError::permanent(format!("ev:{property}: {cause}")))
    }

    /// A POST to the target that still lacks its body.
    pub fn message(
        &self,
        io: &impl ConditionIo,
        sender: &Name,
        target: &Target,
        timeout: Duration,
    ) -> Result<Message> {
        let is_url_a_field = target.url.variable().is_some();
        let not_set_up = |name: &str, help: String| {
            // A restart with other settings may cure this, unless the data chose the host.
            let wait = (!is_url_a_field).then_some(Duration::ZERO);
            DeliveryError::with_wait(format!("the secret {name:?} is not set up; {help}"), wait)
        };
        let url = match target.url.secret() {
            Some(name) => {
                secret_url(io, name, target.is_trusted).map_err(|help| not_set_up(name, help))?
            }
            None => {
                let escape = if is_url_a_field { EscapeContext::Text } else { EscapeContext::Url };
                let url = self.render("url", &target.url, escape)?;
                Url::parse(&url).map_err(|error| {
                    DeliveryError::permanent(format!("ev:url: {url:?} is not a URL: {error}"))
                })?
            }
        };
        let secret = |name: &str| {
            io.secret(name, Some(&url), target.is_trusted).map_err(|help| not_set_up(name, help))
        };
        let mut message = Message {
            sender: sender.clone(),
            method: Method::POST,
            url: url.clone(),
            is_guarded: is_url_a_field || !target.is_trusted,
            headers: HeaderMap::new(),
            body: String::new(),
            timeout,
            wants_reply: true,
            needs_exact_text: true,
            is_private: target.url.secret().is_some(),
            id: self.id(),
            signing_keys: Vec::new(),
        };
        for (name, template) in &target.headers {
            let mut secrets = Vec::new();
            for secret_name in template.secrets().unwrap_or_default() {
                secrets.push((secret_name.to_owned(), secret(secret_name)?));
                message.is_private = true;
            }
            let value = template
                .render(EscapeContext::Header, &template::with_secrets(self.variables(), secrets))
                .map_err(|cause| DeliveryError::permanent(format!("ev:header {name}: {cause}")))?;
            message.append_header(name, &value)?;
        }
        for name in target.secret.iter().chain(&target.second_secret) {
            message.signing_keys.push(secret(name)?);
        }
        Ok(message)
    }
}

/// The URL that a secret is, if its setting allows that URL's host.
fn secret_url(io: &impl ConditionIo, name: &str, is_trusted: bool) -> Result<Url, String> {
    let url = parse_url(&io.secret(name, None, is_trusted)?).map_err(|error| error.to_string())?;
    io.secret(name, Some(&url), is_trusted).map(|_| url)
}

/// A decimal that was written without a fraction is shown without one.
fn field_value(value: &Value) -> Json {
    let plain = plain_value(value);
    match value.text().parse::<i64>() {
        Ok(whole) if plain.is_number() => whole.into(),
        _ => plain,
    }
}
