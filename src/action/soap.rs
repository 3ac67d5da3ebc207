//! SOAP 1.1, in the wrapped document style.

use std::time::Duration;

use http::HeaderName;
use roxmltree::{Document, Node};
use serde_json::Value as Json;
use triplewire_engine::rules::{Answer, Soap};
use triplewire_engine::template::{Place, xml};
use triplewire_sparql::term::{Fields, json};

use super::wording::TemplateContext;
use super::{DeliveryError, Message, Reply, Result, charset, reply};

const ENVELOPE: &str = "http://schemas.xmlsoap.org/soap/envelope/";
const NIL: (&str, &str) = ("http://www.w3.org/2001/XMLSchema-instance", "nil");
const ATTACHMENT: (&str, &str) = ("http://www.w3.org/2004/08/xop/include", "Include");

/// A parameter whose expression has no value is left out.
pub fn request(message: Message, soap: &Soap, wording: &TemplateContext<'_>) -> Result<Message> {
    let (event, mut content) = (&wording.notice.event, String::new());
    for (name, formula) in &soap.parameters {
        if let Some(value) = formula.expr.value(event.time, &event.fields) {
            let text = xml(&value.text()).map_err(DeliveryError::last)?;
            content += &format!("<{name}>{text}</{name}>");
        }
    }
    content.extend(
        soap.body.as_ref().map(|body| wording.render("body", body, Place::Xml)).transpose()?,
    );
    let method = &soap.method;
    let namespace =
        xml(soap.namespace.as_deref().unwrap_or_default()).map_err(DeliveryError::last)?;
    // With a prefix, the namespace does not reach the elements inside.
    let operation = if soap.is_unqualified && !namespace.is_empty() {
        format!("<m:{method} xmlns:m=\"{namespace}\">{content}</m:{method}>")
    } else {
        format!("<{method} xmlns=\"{namespace}\">{content}</{method}>")
    };
    let body = format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<soap:Envelope xmlns:soap=\"{ENVELOPE}\"><soap:Body>\
         {operation}</soap:Body></soap:Envelope>"
    );
    let action = format!("\"{}\"", soap.soap_action.trim_matches('"'));
    message
        .or_header(HeaderName::from_static("soapaction"), &action)?
        .finish("text/xml; charset=utf-8", body)
}

/// An empty reply is a one-way operation's. Any other must be an envelope without a fault.
pub fn answers(reply: Reply, answers: &[Answer]) -> Result<Vec<Fields>> {
    let normal = crate::xml::normalize(&reply.body);
    let text = normal.as_deref().unwrap_or(&reply.body).trim();
    let repaired;
    let document = match crate::xml::parse(text) {
        Err(_) if answers.is_empty() => {
            repaired = without_forbidden_characters(text);
            crate::xml::parse(&repaired)
        }
        parsed => parsed,
    };
    let body = document.as_ref().ok().and_then(body_of);
    if let Some(fault) = body.and_then(|body| child(body, "Fault")) {
        return Err(rejection_of(fault, &reply));
    }
    reply.check_status()?;
    if body.is_none() && !text.is_empty() {
        // A login page or a maintenance page stands in front of the service, which has not got the call.
        if is_web_page(&reply) {
            return Err(DeliveryError {
                error: format!(
                    "the reply is a web page, and no SOAP envelope{}",
                    reply.quote(text)
                ),
                wait: Some(reply.retry_after().unwrap_or_default()),
            });
        }
        let cause = document.as_ref().err().map(|error| format!(": {error}")).unwrap_or_default();
        return Err(DeliveryError::last(format!("the reply is not a SOAP envelope{cause}")));
    }
    if let Some(answer) =
        answers.iter().find(|answer| body.is_some_and(|body| is_attached(body, answer)))
    {
        return Err(DeliveryError::last(format!(
            "the answer {} is an attachment, which is not read",
            answer.name
        )));
    }
    reply::rows(answers, |answer| {
        let elements = body.into_iter().flat_map(|body| named(body, &answer.path));
        let mut values: Vec<_> = elements.map(|element| value(element, answer)).collect();
        if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
    })
}

/// Some services write control characters, or references to them, which XML forbids. This spoils the
/// text of the elements, and leaves enough to tell an envelope and its fault.
fn without_forbidden_characters(text: &str) -> String {
    text.replace("&#", "#").replace(|character: char| character.is_ascii_control(), " ")
}

/// MTOM leaves only a reference in the envelope, which would read as an empty string.
fn is_attached(body: Node<'_, '_>, answer: &Answer) -> bool {
    named(body, &answer.path)
        .flat_map(|element| element.children())
        .any(|node| node.has_tag_name(ATTACHMENT))
}

fn body_of<'a, 'i>(document: &'a Document<'i>) -> Option<Node<'a, 'i>> {
    child(child(document.root(), "Envelope")?, "Body")
}

/// A fault may pass if it blames the server, or if the service says when to come back.
fn rejection_of(fault: Node<'_, '_>, reply: &Reply) -> DeliveryError {
    let part = |name| child(fault, name).map(text_of).unwrap_or_default();
    let code = part("faultcode");
    let code = code.trim();
    let blames_server = code.rsplit(':').next().is_some_and(|name| name.starts_with("Server"));
    let explanation = reply.quote(&part("faultstring"));
    DeliveryError {
        error: format!("the service answered with the fault {code:?}{explanation}"),
        wait: reply.retry_after().or(blames_server.then_some(Duration::ZERO)),
    }
}

fn is_web_page(reply: &Reply) -> bool {
    let text = reply.body.trim_start();
    let starts_with =
        |tag: &str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    charset::is_html(&reply.headers) || starts_with("<!doctype html") || starts_with("<html")
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    parent.children().find(|node| node.tag_name().name() == name)
}

fn named<'a, 'i>(outer: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> {
    outer.descendants().filter(move |node| node.tag_name().name() == name)
}

fn text_of(element: Node<'_, '_>) -> String {
    element.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn value(element: Node<'_, '_>, answer: &Answer) -> Json {
    match (element.attribute(NIL), &answer.datatype) {
        (Some("true" | "1"), _) => Json::Null,
        (_, Some(_)) => text_of(element).into(),
        (_, None) => json::guess(&text_of(element)),
    }
}
