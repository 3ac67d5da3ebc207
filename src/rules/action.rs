//! Reads actions.

use std::collections::BTreeMap;

use http::{HeaderName, HeaderValue};
use sha2::{Digest, Sha256};

use super::node::{Node, Result};
use super::{Action, Effect, SecretCheck, Webhook};
use crate::event::{Millis, Name};

const METHODS: [&str; 5] = ["POST", "PUT", "PATCH", "DELETE", "GET"];
/// Headers that every request gets from the sender.
const OWN_HEADERS: [&str; 5] =
    ["content-length", "transfer-encoding", "webhook-id", "webhook-timestamp", "webhook-signature"];

/// The actions found so far.
pub struct Actions<'a> {
    pub by_id: BTreeMap<Name, Action>,
    pub secrets: SecretCheck<'a>,
}

pub fn is_action(node: Node<'_>) -> bool {
    node.is_a("Webhook") || node.is_a("Log")
}

impl Actions<'_> {
    /// Reads the `ev:takeAction`s of a rule or stage that is called `owner`, and gives their ids.
    pub fn of(&mut self, node: Node<'_>, owner: &str) -> Result<Vec<Name>> {
        let mut nodes = Vec::new();
        for value in node.all(&["takeAction"]) {
            nodes.extend(value.items()?);
        }
        let actions =
            nodes.into_iter().map(|node| self.read(node, owner)).collect::<Result<Vec<_>>>()?;
        let mut ids = Vec::new();
        for action in &actions {
            // Waiting deliveries follow the latest definition under their action's id. An owner's
            // only blank node of a class keeps its id when edited. Several differ only in content.
            let mut action = action.clone();
            if actions.iter().any(|other| other.id == action.id && *other != action) {
                let digest = Sha256::digest(serde_json::to_vec(&action).unwrap_or_default());
                let digest: String = digest[..6].iter().map(|byte| format!("{byte:02x}")).collect();
                action.id = format!("{}/{digest}", action.id).into();
            }
            if !ids.contains(&action.id) {
                ids.push(action.id.clone());
            }
            self.by_id.insert(action.id.clone(), action);
        }
        Ok(ids)
    }

    pub fn read(&self, node: Node<'_>, owner: &str) -> Result<Action> {
        let (class, effect) = match (node.is_a("Webhook"), node.is_a("Log")) {
            (true, false) => ("Webhook", Effect::Webhook(self.webhook(node)?)),
            (false, true) => ("Log", Effect::Log { body: node.get("body", plain_text)? }),
            (true, true) => {
                return Err(node.problem("an action has two classes", "make it two actions"));
            }
            (false, false) => {
                let help = "define it with `a ev:Webhook` or `a ev:Log`";
                return Err(node.problem(format!("the action {node} is not defined"), help));
            }
        };
        if let Some(guard) = node.one(&["where"])? {
            let help =
                "put the ev:where on an operand of a complex event, and the action on that event";
            return Err(guard.problem("ev:where on an action is not supported yet", help));
        }
        let id = node.iri().map_or_else(|| format!("{owner}/{class}"), str::to_owned);
        Ok(Action {
            name: node.get("name", Node::text)?.or(node.local_name()).unwrap_or(&id).into(),
            id: id.into(),
            timeout: node.get("timeout", timeout)?,
            retry_for: node.get("retryFor", Node::duration)?,
            effect,
        })
    }

    fn webhook(&self, node: Node<'_>) -> Result<Webhook> {
        let no_url = || node.problem("the webhook has no URL", "add ev:url \"https://…\"");
        let secret = |name: Node<'_>| {
            let text = name.text()?;
            if text.starts_with("whsec_") {
                let help = "write a name here, and set the value as TRIPLEWIRE_SECRET_<NAME>";
                return Err(name
                    .problem("ev:secret holds a secret itself", help)
                    .without_excerpt());
            }
            let unusable = |help| name.problem(format!("the secret {text:?} is not set up"), help);
            (self.secrets)(text).map_err(unusable).map(|()| text.to_owned())
        };
        Ok(Webhook {
            url: node.get("url", url)?.ok_or_else(no_url)?,
            method: node.get("method", method)?.unwrap_or_else(|| "POST".into()),
            headers: node.all(&["header"]).into_iter().map(header).collect::<Result<_>>()?,
            secret: node.get("secret", secret)?,
            body: node.get("body", plain_text)?,
            content_type: node.get("contentType", |value| header_value(value, value.text()?))?,
        })
    }
}

fn timeout(value: Node<'_>) -> Result<Millis> {
    let timeout = Some(value.duration()?).filter(|millis| *millis > 0);
    timeout.ok_or_else(|| value.wrong("more than 0", "raise it, or remove it to use the setting"))
}

/// Text that means the same as a template and as it stands.
fn plain_text(value: Node<'_>) -> Result<String> {
    let text = value.text()?;
    if ["{{", "{%", "{#"].iter().any(|sign| text.contains(sign)) {
        let property = value.via.term().unwrap_or_default();
        let help = "use fixed text; the default body has all the fields";
        return Err(
            value.problem(format!("a template in ev:{property} is not supported yet"), help)
        );
    }
    Ok(text.to_owned())
}

fn url(value: Node<'_>) -> Result<String> {
    let text = value.iri().map_or_else(|| plain_text(value), |iri| Ok(iri.to_owned()))?;
    match url::Url::parse(&text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(text),
        _ => Err(value.wrong("an http or https URL", "write it as \"https://example.org/hook\"")),
    }
}

fn method(value: Node<'_>) -> Result<String> {
    let method =
        Some(value.text()?.to_uppercase()).filter(|method| METHODS.contains(&method.as_str()));
    method
        .ok_or_else(|| value.wrong("an HTTP method", &format!("use one of {}", METHODS.join(", "))))
}

fn header(value: Node<'_>) -> Result<(String, String)> {
    let text = plain_text(value)?;
    let (name, rest) = text.split_once(':').unwrap_or_default();
    match HeaderName::try_from(name) {
        Ok(name) if OWN_HEADERS.contains(&name.as_str()) => {
            Err(value.problem(format!("the header {name} is set for each request"), "remove it"))
        }
        Ok(name) => Ok((name.to_string(), header_value(value, rest.trim())?)),
        Err(_) => Err(value.wrong("a header", "write it as \"Name: value\"")),
    }
}

fn header_value(place: Node<'_>, text: &str) -> Result<String> {
    let wrong = |_| place.wrong("one line of text", "remove line breaks and control characters");
    HeaderValue::try_from(text).map(|_| text.to_owned()).map_err(wrong)
}
