//! `ev:Soap`: a call by SOAP 1.1, in the wrapped document style.

use std::time::Duration;

use http::HeaderName;
use roxmltree::{Document, Node};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use triplewire_engine::rules::{
    ActionKind, ActionProperties, ActionReader, AnswerField, AnswerPath, Formula, Problem,
    RuleNode, Target, is_own_call, query,
};
use triplewire_engine::template::{EscapeContext, Template, escape_xml};
use triplewire_sparql::term::{Fields, json};

use crate::action::answers;
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::action::execute::{Attempt, Execute, Receipt};
use crate::action::http::{Message, Reply};
use crate::action::io::{ActionIo, ConditionIo};
use crate::outbox::Delivery;
use crate::xml;

const ENVELOPE: &str = "http://schemas.xmlsoap.org/soap/envelope/";
const NIL: (&str, &str) = ("http://www.w3.org/2001/XMLSchema-instance", "nil");
const ATTACHMENT: (&str, &str) = ("http://www.w3.org/2004/08/xop/include", "Include");

#[derive(Serialize, Deserialize)]
pub struct Soap {
    target: Target,
    method: String,
    namespace: Option<String>,
    soap_action: String,
    parameters: Vec<(String, Formula)>,
    /// XML that follows the parameters.
    body: Option<Template>,
    /// Whether the elements inside the operation's element are in no namespace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_unqualified: bool,
    /// Whether it is an `ev:ConditionQuery`, which does not hold if the method gives 0 or false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_condition: bool,
}

impl ActionKind for Soap {
    const CLASS: &str = "Soap";
    const TEMPLATE_TERMS: &[&str] = &["endpointaddress", "header", "body"];
    const OTHER_TERMS: &[&str] =
        &["secret", "methodename", "namespace", "soapAction", "parameter", "qualified"];
    const ANSWER_PATH: Option<AnswerPath> = Some(AnswerPath::XmlElement);

    /// The long form of the ontology gives a call only the class `ev:Action`.
    fn is_kind_of(node: RuleNode<'_>) -> bool {
        node.is_a(Self::CLASS)
            || (node.is_a("Action") && node.has("methodename"))
            || is_own_call(node)
    }

    fn read<'g>(node: RuleNode<'g>, reader: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        let no_url =
            || node.problem("the SOAP call has no URL", "add ev:endpointaddress \"https://…\"");
        let text =
            |value: RuleNode<'_>| value.one_line(value.iri().map_or_else(|| value.text(), Ok)?);
        Ok(Self {
            target: reader.target(node, "endpointaddress")?.ok_or_else(no_url)?,
            method: read_element_name(node.required("methodename", "\"theOperation\"")?)?,
            namespace: node.get("namespace", text)?,
            soap_action: node.get("soapAction", text)?.unwrap_or_default(),
            parameters: node
                .each("parameter")?
                .into_iter()
                .map(read_parameter)
                .collect::<Result<_, _>>()?,
            body: node.get("body", RuleNode::template)?,
            is_unqualified: node.get("qualified", RuleNode::flag)? == Some(false),
            is_condition: is_own_call(node),
        })
    }

    fn properties(&self) -> ActionProperties {
        ActionProperties {
            target: Some(self.target.url.text().into()),
            sends_webhook_id: true,
            ..ActionProperties::default()
        }
    }

    fn expressions(action: RuleNode<'_>) -> Result<Vec<RuleNode<'_>>, Problem> {
        let parameters = action.each("parameter")?;
        Ok(parameters.into_iter().flat_map(|parameter| parameter.all(&["value"])).collect())
    }
}

fn read_parameter(node: RuleNode<'_>) -> Result<(String, Formula), Problem> {
    let name = read_element_name(node.required("name", "\"amount\"")?)?;
    Ok((name, query::formula(node.required("value", "\"?amount\"")?)?))
}

fn read_element_name(literal: RuleNode<'_>) -> Result<String, Problem> {
    let name = literal.text()?;
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_alphanumeric() || "_-.".contains(character));
    if !is_name {
        return Err(literal.wrong("the name of an XML element", "use letters, digits and _"));
    }
    Ok(name.to_owned())
}

impl Execute for Soap {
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
        let rows = read_answers(&reply, &attempt.action.answers);
        let answers = answers::hide_secrets(attempt.io, rows)?;
        let is_negative = self.is_condition && gives_zero_or_false(&reply.body);
        Ok(Receipt { text: attempt.io.hide(reply.describe()), answers, is_negative })
    }
}

impl Soap {
    /// A parameter whose expression has no value is left out.
    fn request(&self, attempt: &Attempt<'_, impl ConditionIo>) -> Result<Message> {
        let mut message = attempt.message(&self.target)?;
        message.needs_exact_text = !attempt.action.answers.is_empty();
        let event = &attempt.firing().event;
        let mut content = String::new();
        for (name, formula) in &self.parameters {
            if let Some(value) = formula.expr.value(event.time, &event.fields) {
                let text = escape_xml(&value.text()).map_err(DeliveryError::permanent)?;
                content += &format!("<{name}>{text}</{name}>");
            }
        }
        if let Some(body) = &self.body {
            content += &attempt.templates.render("body", body, EscapeContext::Xml)?;
        }
        let method = &self.method;
        let namespace = self.namespace.as_deref().unwrap_or_default();
        let namespace = escape_xml(namespace).map_err(DeliveryError::permanent)?;
        // With a prefix, the namespace does not reach the elements inside.
        let operation = if self.is_unqualified && !namespace.is_empty() {
            format!("<m:{method} xmlns:m=\"{namespace}\">{content}</m:{method}>")
        } else {
            format!("<{method} xmlns=\"{namespace}\">{content}</{method}>")
        };
        let envelope = format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<soap:Envelope xmlns:soap=\"{ENVELOPE}\"><soap:Body>\
             {operation}</soap:Body></soap:Envelope>"
        );
        let soap_action = format!("\"{}\"", self.soap_action.trim_matches('"'));
        message
            .with_default_header(HeaderName::from_static("soapaction"), &soap_action)?
            .with_body("text/xml; charset=utf-8", envelope)
    }
}

/// An empty reply is that of a one-way operation. Any other must be an envelope without a fault.
fn read_answers(reply: &Reply, fields: &[AnswerField]) -> Result<Vec<Fields>> {
    let normalized = xml::normalize(&reply.body);
    let text = normalized.as_deref().unwrap_or(&reply.body).trim();
    let repaired;
    let document = match xml::parse(text) {
        Err(_) if fields.is_empty() => {
            repaired = without_forbidden_characters(text);
            xml::parse(&repaired)
        }
        parsed => parsed,
    };
    let body = document.as_ref().ok().and_then(body_of);
    if let Some(fault) = body.and_then(|body| child(body, "Fault")) {
        return Err(fault_error(fault, reply));
    }
    reply.check_status()?;
    if body.is_none() && !text.is_empty() {
        // A login page or a maintenance page stands in front of the service, which has not got the call.
        if is_web_page(reply) {
            return Err(DeliveryError::with_wait(
                format!("the reply is a web page, and no SOAP envelope{}", reply.quote(text)),
                Some(reply.retry_after().unwrap_or_default()),
            ));
        }
        let cause = document.as_ref().err().map(|error| format!(": {error}")).unwrap_or_default();
        return Err(DeliveryError::permanent(format!("the reply is not a SOAP envelope{cause}"))
            .of_kind(FailureKind::Unreadable));
    }
    if let Some(body) = body
        && let Some(field) = fields.iter().find(|field| is_attached(body, field))
    {
        let message = format!("the answer {} is an attachment, which is not read", field.name);
        return Err(DeliveryError::permanent(message));
    }
    answers::rows(fields, |field| {
        let elements = body.into_iter().flat_map(|body| descendants(body, &field.path));
        let mut values = Vec::from_iter(elements.map(|element| value_of(element, field)));
        if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
    })
}

/// A method's result is the first element of the body that has no others inside.
fn gives_zero_or_false(envelope: &str) -> bool {
    let text = without_forbidden_characters(envelope);
    let Ok(document) = xml::parse(text.trim()) else { return false };
    let mut elements = body_of(&document).into_iter().flat_map(|body| body.descendants());
    let result = elements.find(|node| node.is_element() && node.first_element_child().is_none());
    let value = result.map(|element| json::guess(&text_of(element)));
    value.is_some_and(|value| value == false || value.as_f64() == Some(0.0))
}

/// Some services write control characters, or references to them, which XML forbids. This spoils the
/// text of the elements, and leaves enough to tell an envelope and its fault.
fn without_forbidden_characters(text: &str) -> String {
    text.replace("&#", "#").replace(|character: char| character.is_ascii_control(), " ")
}

/// MTOM leaves only a reference in the envelope, which would read as an empty string.
fn is_attached(body: Node<'_, '_>, field: &AnswerField) -> bool {
    descendants(body, &field.path)
        .flat_map(|element| element.children())
        .any(|node| node.has_tag_name(ATTACHMENT))
}

fn body_of<'a, 'i>(document: &'a Document<'i>) -> Option<Node<'a, 'i>> {
    child(child(document.root(), "Envelope")?, "Body")
}

/// A fault is transient if it blames the server, or if the service says when to come back.
fn fault_error(fault: Node<'_, '_>, reply: &Reply) -> DeliveryError {
    let part = |name| child(fault, name).map(text_of).unwrap_or_default();
    let code = part("faultcode");
    let code = code.trim();
    let blames_server = code.rsplit(':').next().is_some_and(|name| name.starts_with("Server"));
    let explanation = reply.quote(&part("faultstring"));
    DeliveryError::with_wait(
        format!("the service answered with the fault {code:?}{explanation}"),
        reply.retry_after().or(blames_server.then_some(Duration::ZERO)),
    )
}

fn is_web_page(reply: &Reply) -> bool {
    let text = reply.body.trim_start();
    let starts_with =
        |tag: &str| text.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
    reply.is_html() || starts_with("<!doctype html") || starts_with("<html")
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    parent.children().find(|node| node.tag_name().name() == name)
}

fn descendants<'a, 'i>(outer: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> {
    outer.descendants().filter(move |node| node.tag_name().name() == name)
}

fn text_of(element: Node<'_, '_>) -> String {
    element.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn value_of(element: Node<'_, '_>, field: &AnswerField) -> Json {
    match (element.attribute(NIL), &field.datatype) {
        (Some("true" | "1"), _) => Json::Null,
        (_, Some(_)) => text_of(element).into(),
        (_, None) => json::guess(&text_of(element)),
    }
}
