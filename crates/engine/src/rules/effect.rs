//! Reads the terms of each class of action.

use spargebra::GraphUpdateOperation as Operation;
use triplewire_sparql::{Part, Step, Usage};

use super::node::{Node, Result};
use super::stage::RuleName;
use super::target::{self, one_line, template};
use super::{ActionKind, Formula, Mail, Policy, Publish, Soap, Target, Webhook, query};
use crate::template::{Template, is_subject};

const CLASSES: [&str; 8] =
    ["Webhook", "SparqlUpdate", "Mail", "Soap", "Publish", "Forward", "Signal", "Log"];
const METHODS: [&str; 5] = ["POST", "PUT", "PATCH", "DELETE", "GET"];

fn classes(node: Node<'_>) -> impl Iterator<Item = &'static str> {
    let is_soap = node.is_a("Action") && node.has("methodename");
    CLASSES.into_iter().filter(move |class| node.is_a(class) || (is_soap && *class == "Soap"))
}

/// Gives nothing for a node that is no action.
pub fn class(node: Node<'_>) -> Option<&'static str> {
    classes(node).next()
}

pub fn read<'g>(node: Node<'g>, names: RuleName<'_, 'g>, policy: Policy<'_>) -> Result<ActionKind> {
    let class = match classes(node).collect::<Vec<_>>()[..] {
        [class] => class,
        [] => {
            let help = format!("define it with one of the classes ev:{}", CLASSES.join(", ev:"));
            return Err(node.problem(format!("the action {node} is not defined"), help));
        }
        _ => return Err(node.problem("an action has two classes", "make it two actions")),
    };
    Ok(match class {
        "Webhook" => ActionKind::Webhook(webhook(node, policy)?),
        "SparqlUpdate" => update(node, policy)?,
        "Mail" => ActionKind::Mail(mail(node)?),
        "Soap" => ActionKind::Soap(soap(node, policy)?),
        "Publish" => ActionKind::Publish(publish(node)?),
        "Forward" => ActionKind::Forward(forward(node, policy)?),
        "Signal" => {
            let event = required(node, "event", ":SomeExternalRule")?;
            let name = names(event)?;
            if !event.all(&["on"]).iter().any(|on| on.ev_term() == Some("External")) {
                return Err(
                    event.wrong("an External rule", "to follow another rule, await it in a stage")
                );
            }
            ActionKind::Signal(name)
        }
        _ => ActionKind::Log(node.get("body", template)?),
    })
}

fn required<'g>(node: Node<'g>, property: &str, example: &str) -> Result<Node<'g>> {
    let missing = || {
        node.problem(format!("{node} has no ev:{property}"), format!("add ev:{property} {example}"))
    };
    node.one(&[property])?.ok_or_else(missing)
}

fn webhook(node: Node<'_>, policy: Policy<'_>) -> Result<Webhook> {
    let no_url = || node.problem("the webhook has no URL", "add ev:url \"https://…\"");
    let webhook = Webhook {
        target: target::read(node, "url", policy)?.ok_or_else(no_url)?,
        method: node.get("method", method)?.unwrap_or_else(|| "POST".into()),
        body: node.get("body", template)?,
        content_type: node.get("contentType", content_type)?,
        batch: node.get("batch", Node::positive_count)?.map(|size| size as usize),
    };
    let has_fields = has_fields(&webhook.target);
    if webhook.batch.is_some() && (has_fields || webhook.body.is_some() || node.has("answer")) {
        let message = "a batch has many firings, so it cannot have ev:body, ev:answer, or fields in its URL or headers";
        return Err(node.problem(message, "remove those, or ev:batch"));
    }
    Ok(webhook)
}

fn has_fields(target: &Target) -> bool {
    let templates = target.headers.iter().map(|(_, value)| value).chain([&target.url]);
    templates.flat_map(Template::variables).any(|name| name != "secret")
}

fn forward(node: Node<'_>, policy: Policy<'_>) -> Result<Target> {
    let no_url = || node.problem("it names no centre", "add ev:url \"https://centre:3131\"");
    let centre = target::read(node, "url", policy)?.ok_or_else(no_url)?;
    if has_fields(&centre) {
        let message = "firings are forwarded together, so the URL and headers cannot have fields";
        return Err(node.problem(message, "remove those"));
    }
    match ["forEach", "retryFor", "onFailure"].iter().find(|term| node.has(term)) {
        Some(term) => Err(node.problem(
            format!("an ev:Forward sends each firing once and never gives up, so it cannot have ev:{term}"),
            "remove it",
        )),
        None => Ok(centre),
    }
}

fn method(value: Node<'_>) -> Result<String> {
    let method =
        Some(value.text()?.to_uppercase()).filter(|method| METHODS.contains(&method.as_str()));
    method
        .ok_or_else(|| value.wrong("an HTTP method", &format!("use one of {}", METHODS.join(", "))))
}

fn content_type(value: Node<'_>) -> Result<String> {
    let text = one_line(value, value.text()?)?;
    match mediatype::MediaType::parse(&text) {
        Ok(_) => Ok(text),
        Err(_) => Err(value.wrong("a media type", "write it as \"application/json\"")),
    }
}

fn update(node: Node<'_>, policy: Policy<'_>) -> Result<ActionKind> {
    let place = required(node, "update", "\"INSERT { … } WHERE { … }\"")?;
    let endpoint = target::read(node, "endpoint", policy)?;
    for step in query::update(place)?.into_iter().filter(|_| endpoint.is_none()) {
        match step {
            Step::Plain { operation: Operation::DeleteInsert { mut pattern, .. }, .. } => {
                query::check_functions(place, &Usage::of(Part::Pattern(&mut pattern)))?;
                target::permit_services(place, &mut pattern, policy)?;
            }
            Step::Plain { operation: Operation::Load { source, .. }, .. } => {
                let url = source.as_str().parse().map_err(|_| {
                    place.problem("LOAD must name a URL", "write an http or https one")
                })?;
                target::permit(place, &url, policy)?;
            }
            _ => {}
        }
    }
    Ok(ActionKind::Update { update: query::sparql(place)?, endpoint })
}

fn mail(node: Node<'_>) -> Result<Mail> {
    let to: Vec<_> = node.each("to")?.into_iter().map(recipient).collect::<Result<_>>()?;
    if to.is_empty() {
        return Err(node.problem("the mail has no recipient", "add ev:to \"{{ email }}\""));
    }
    Ok(Mail {
        to,
        subject: node.get("subject", template)?,
        body: node.get("body", template)?,
        content_type: node.get("contentType", content_type)?,
    })
}

fn recipient(value: Node<'_>) -> Result<Template> {
    let to = template(value)?;
    let fixed = to.start().strip_prefix("mailto:").unwrap_or(to.start());
    if to.is_fixed()
        && !fixed.parse::<lettre::message::Mailboxes>().is_ok_and(|all| all.iter().count() > 0)
    {
        return Err(
            value.wrong("a mail address", "write it as \"ops@example.org\" or \"{{ email }}\"")
        );
    }
    Ok(to)
}

fn publish(node: Node<'_>) -> Result<Publish> {
    let place = required(node, "subject", "\"orders.{{ region }}\"")?;
    let subject = template(place)?;
    let sample = if subject.is_fixed() {
        subject.start().to_owned()
    } else {
        format!("{}x", subject.start())
    };
    if !is_subject(&sample) {
        return Err(
            place.wrong("a NATS subject", "join tokens with dots, and leave out spaces, * and >")
        );
    }
    Ok(Publish {
        subject,
        body: node.get("body", template)?,
        content_type: node.get("contentType", content_type)?,
    })
}

fn soap(node: Node<'_>, policy: Policy<'_>) -> Result<Soap> {
    let no_url =
        || node.problem("the SOAP call has no URL", "add ev:endpointaddress \"https://…\"");
    let text = |value: Node<'_>| one_line(value, value.iri().map_or_else(|| value.text(), Ok)?);
    Ok(Soap {
        target: target::read(node, "endpointaddress", policy)?.ok_or_else(no_url)?,
        method: xml_name(required(node, "methodename", "\"theOperation\"")?)?,
        namespace: node.get("namespace", text)?,
        soap_action: node.get("soapAction", text)?.unwrap_or_default(),
        parameters: node.each("parameter")?.into_iter().map(parameter).collect::<Result<_>>()?,
        body: node.get("body", template)?,
        is_unqualified: node.get("qualified", Node::flag)? == Some(false),
    })
}

fn parameter(node: Node<'_>) -> Result<(String, Formula)> {
    Ok((
        xml_name(required(node, "name", "\"amount\"")?)?,
        query::formula(required(node, "value", "\"?amount\"")?)?,
    ))
}

fn xml_name(value: Node<'_>) -> Result<String> {
    let name = value.text()?;
    let is_sound = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_sound
        .then(|| name.to_owned())
        .ok_or_else(|| value.wrong("the name of an XML element", "use letters, digits and _"))
}
