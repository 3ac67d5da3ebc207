//! SOAP 1.1, in the wrapped document style.

use http::HeaderName;
use roxmltree::Node;
use serde_json::Value as Json;

use super::wording::Wording;
use super::{Message, Rejection, Reply, Result, reply};
use crate::event::{Fields, json};
use crate::rules::{Answer, Soap};
use crate::template::{Place, xml};

const ENVELOPE: &str = "http://schemas.xmlsoap.org/soap/envelope/";
const NIL: (&str, &str) = ("http://www.w3.org/2001/XMLSchema-instance", "nil");

/// A parameter whose expression has no value is left out.
pub fn request(message: Message, soap: &Soap, wording: &Wording<'_>) -> Result<Message> {
    let (event, mut content) = (&wording.notice.event, String::new());
    for (name, formula) in &soap.parameters {
        if let Some(value) = formula.expr.value(event.time, &event.fields) {
            let text = xml(&value.text()).map_err(Rejection::last)?;
            content += &format!("<{name}>{text}</{name}>");
        }
    }
    content.extend(
        soap.body.as_ref().map(|body| wording.render("body", body, Place::Xml)).transpose()?,
    );
    let (method, namespace) = (
        &soap.method,
        xml(soap.namespace.as_deref().unwrap_or_default()).map_err(Rejection::last)?,
    );
    let body = format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<soap:Envelope xmlns:soap=\"{ENVELOPE}\"><soap:Body>\
         <{method} xmlns=\"{namespace}\">{content}</{method}></soap:Body></soap:Envelope>"
    );
    let action = format!("\"{}\"", soap.soap_action.trim_matches('"'));
    message
        .or_header(HeaderName::from_static("soapaction"), &action)?
        .finish("text/xml; charset=utf-8", body)
}

pub fn answers(reply: Reply, answers: &[Answer]) -> Result<Vec<Fields>> {
    let text = reply.body.clone();
    let document = crate::xml::parse(&text);
    let body = document.as_ref().ok().and_then(|document| named(document.root(), "Body").next());
    if let Some(fault) = body
        .and_then(|body| body.first_element_child())
        .filter(|it| it.tag_name().name() == "Fault")
    {
        let part = |name| named(fault, name).next().map(text_of).unwrap_or_default();
        let code = part("faultcode");
        let error = format!(
            "the service answered with the fault {code:?}{}",
            reply.quote(&part("faultstring"))
        );
        // Only a fault of the server may pass.
        let is_passing = code.rsplit(':').next().is_some_and(|code| code.starts_with("Server"));
        return Err(if is_passing { Rejection::passing(error) } else { Rejection::last(error) });
    }
    reply.success()?;
    if body.is_none() && !answers.is_empty() && !text.is_empty() {
        let cause = document.as_ref().err().map(|it| format!(": {it}")).unwrap_or_default();
        return Err(Rejection::last(format!("the reply is not a SOAP envelope{cause}")));
    }
    reply::rows(answers, |answer| {
        let elements = body.into_iter().flat_map(|body| named(body, &answer.path));
        let mut values: Vec<_> = elements.map(|element| value(element, answer)).collect();
        if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
    })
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
