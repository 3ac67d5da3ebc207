//! Reads where an HTTP request goes, and checks that it may go there.

use http::HeaderName;
use spargebra::algebra::GraphPattern;
use spargebra::term::NamedNodePattern;
use triplewire_sparql::Part;
use url::Url;

use super::node::{Result, RuleNode};
use super::{Need, Policy, SecretPurpose, Target};
use crate::template::Template;

/// The headers that the sender sets for every request.
const OWN_HEADERS: [&str; 5] =
    ["content-length", "transfer-encoding", "webhook-id", "webhook-timestamp", "webhook-signature"];

/// Reads the URL that `property` gives, if any, with the node's headers and secret.
pub fn read(node: RuleNode<'_>, property: &str, policy: Policy<'_>) -> Result<Option<Target>> {
    let Some(url_node) = node.one(&[property])? else { return Ok(None) };
    let url = url_node.template()?;
    let is_written_out = url.variable().is_none() && url.secret().is_none();
    let origin = is_written_out.then(|| origin(url_node, &url)).transpose()?;
    if let Some(origin) = &origin {
        permit_host(url_node, origin, policy)?;
    }
    let permit_secret = |literal: RuleNode<'_>, name: &str, purpose| {
        policy(literal.source(), Need::Secret { name, purpose, url: origin.as_ref() })
            .map_err(|help| literal.problem(format!("the secret {name:?} is not set up"), help))
    };
    if let Some(name) = url.secret() {
        permit_secret(url_node, name, SecretPurpose::Url)?;
    }
    let mut headers = Vec::new();
    for literal in node.all(&["header"]) {
        let (name, value) = header(literal)?;
        if name == "host" && !literal.source().is_file {
            return Err(literal.problem("only a rule file may set the header host", "remove it"));
        }
        let Some(secrets) = value.secrets() else {
            let help = "write it as {{ secret(\"name\") }}";
            return Err(literal.problem("the name of the secret is not written out", help));
        };
        for secret in secrets {
            permit_secret(literal, secret, SecretPurpose::Header)?;
        }
        headers.push((name, value));
    }
    headers.sort_by(|(left, _), (right, _)| left.cmp(right));
    let mut signing = Vec::new();
    for literal in node.each("secret")? {
        let name = literal.text()?;
        if name.starts_with("whsec_") {
            let help = "write a name here, and set the value as TRIPLEWIRE_SECRET_<NAME>";
            return Err(literal.problem("ev:secret holds a secret itself", help).without_excerpt());
        }
        if signing.len() == 2 {
            return Err(literal.problem("at most two secrets can sign", "remove the oldest"));
        }
        permit_secret(literal, name, SecretPurpose::Signature)?;
        signing.push(name.to_owned());
    }
    signing.sort();
    let mut signing = signing.into_iter();
    Ok(Some(Target {
        url,
        headers,
        secret: signing.next(),
        second_secret: signing.next(),
        is_trusted: url_node.source().is_file,
    }))
}

/// The part of a URL that no field can change.
fn origin(node: RuleNode<'_>, url: &Template) -> Result<Url> {
    let after_scheme = url.start().split_once("://").unwrap_or_default().1;
    if !url.is_fixed() && !after_scheme.trim_start_matches('/').contains(['/', '?']) {
        let help = "put fields after a / that ends the host, or make the whole URL one field";
        return Err(node.problem("a field cannot be part of a URL's host", help));
    }
    match Url::parse(url.start()) {
        Ok(origin) if matches!(origin.scheme(), "http" | "https") => Ok(origin),
        _ => Err(node.wrong("an http or https URL", "write it as \"https://example.org/hook\"")),
    }
}

pub fn permit_host(node: RuleNode<'_>, url: &Url, policy: Policy<'_>) -> Result<()> {
    let help = "have an administrator allow the host, or put the rule in a file";
    policy(node.source(), Need::Host(url)).map_err(|cause| node.problem(cause, help))
}

/// Checks the endpoint of each `SERVICE` in a pattern.
pub fn permit_services(
    node: RuleNode<'_>,
    pattern: &mut GraphPattern,
    policy: Policy<'_>,
) -> Result<()> {
    let mut parts = vec![Part::Pattern(pattern)];
    while let Some(part) = parts.pop() {
        if let Part::Pattern(GraphPattern::Service { name, .. }) = &part {
            let url = match name {
                NamedNodePattern::NamedNode(iri) => iri.as_str().parse().ok(),
                NamedNodePattern::Variable(_) => None,
            };
            let unnamed = || node.problem("SERVICE must name its endpoint", "write its URL");
            permit_host(node, &url.ok_or_else(unnamed)?, policy)?;
        }
        parts.extend(part.children());
    }
    Ok(())
}

fn header(literal: RuleNode<'_>) -> Result<(String, Template)> {
    let (name, value) = literal.text()?.split_once(':').unwrap_or_default();
    let Ok(name) = HeaderName::try_from(name) else {
        return Err(literal.wrong("a header", "write it as \"Name: value\""));
    };
    if OWN_HEADERS.contains(&name.as_str()) {
        let message = format!("the header {name} is set for each request");
        return Err(literal.problem(message, "remove it"));
    }
    literal.template()?;
    let value = Template::new(&literal.one_line(value.trim())?)
        .map_err(|cause| literal.wrong("a header", &cause.to_string()))?;
    Ok((name.to_string(), value))
}
