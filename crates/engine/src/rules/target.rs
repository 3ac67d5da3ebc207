//! Reads where an HTTP request goes, and checks that it may go there.

use http::{HeaderName, HeaderValue};
use spargebra::algebra::GraphPattern;
use spargebra::term::NamedNodePattern;
use triplewire_sparql::Part;
use url::Url;

use super::node::{Node, Result};
use super::{Need, Policy, Target};
use crate::template::Template;

/// Headers that every request gets from the sender.
const OWN_HEADERS: [&str; 5] =
    ["content-length", "transfer-encoding", "webhook-id", "webhook-timestamp", "webhook-signature"];

/// Reads the URL that `property` gives, if any, with the node's headers and secret.
pub fn read(node: Node<'_>, property: &str, policy: Policy<'_>) -> Result<Option<Target>> {
    let Some(place) = node.one(&[property])? else { return Ok(None) };
    let url = template(place)?;
    let origin = url.variable().is_none().then(|| origin(place, &url)).transpose()?;
    origin.iter().try_for_each(|origin| permit(place, origin, policy))?;
    let check = |place: Node<'_>, name: &str, signs| {
        let unusable = |help| place.problem(format!("the secret {name:?} is not set up"), help);
        policy(place.source(), Need::Secret { name, signs, url: origin.as_ref() }).map_err(unusable)
    };
    let mut headers = Vec::new();
    for place in node.all(&["header"]) {
        let (name, value) = header(place)?;
        if name == "host" && !place.source().is_file {
            return Err(place.problem("only a rule file may set the header host", "remove it"));
        }
        let unclear = || {
            place.problem(
                "the name of the secret is not written out",
                "write it as {{ secret(\"name\") }}",
            )
        };
        value
            .secrets()
            .ok_or_else(unclear)?
            .iter()
            .try_for_each(|name| check(place, name, false))?;
        headers.push((name, value));
    }
    headers.sort_by(|(a, _), (b, _)| a.cmp(b));
    let secret = node.get("secret", |place| match place.text()? {
        name if name.starts_with("whsec_") => {
            let help = "write a name here, and set the value as TRIPLEWIRE_SECRET_<NAME>";
            Err(place.problem("ev:secret holds a secret itself", help).without_excerpt())
        }
        name => check(place, name, true).map(|()| name.to_owned()),
    })?;
    Ok(Some(Target { url, headers, secret, is_trusted: place.source().is_file }))
}

pub fn template(value: Node<'_>) -> Result<Template> {
    let property = value.via.term().unwrap_or_default();
    let text = value.iri().filter(|_| property != "body").map_or_else(|| value.text(), Ok)?;
    Template::new(text).map_err(|cause| {
        value.problem(
            format!("ev:{property} is not a sound template: {cause}"),
            "write a field as {{ name }}",
        )
    })
}

/// The part of a URL that no field can change.
fn origin(place: Node<'_>, url: &Template) -> Result<Url> {
    let after_scheme = url.start().split_once("://").unwrap_or_default().1;
    if !url.is_fixed() && !after_scheme.trim_start_matches('/').contains(['/', '?']) {
        let help = "put fields after a / that ends the host, or make the whole URL one field";
        return Err(place.problem("a field cannot be part of a URL's host", help));
    }
    let origin =
        Url::parse(url.start()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    origin.ok_or_else(|| {
        place.wrong("an http or https URL", "write it as \"https://example.org/hook\"")
    })
}

pub fn permit(place: Node<'_>, url: &Url, policy: Policy<'_>) -> Result<()> {
    let help = "add the host to that setting, or put the rule in a file";
    policy(place.source(), Need::Host(url)).map_err(|cause| place.problem(cause, help))
}

/// Checks the endpoint of each `SERVICE` in a pattern.
pub fn permit_services(
    place: Node<'_>,
    pattern: &mut GraphPattern,
    policy: Policy<'_>,
) -> Result<()> {
    let mut parts = vec![Part::Pattern(pattern)];
    while let Some(part) = parts.pop() {
        if let Part::Pattern(GraphPattern::Service { name, .. }) = &part {
            let url = if let NamedNodePattern::NamedNode(iri) = name {
                iri.as_str().parse().ok()
            } else {
                None
            };
            let unclear = || place.problem("SERVICE must name its endpoint", "write its URL");
            permit(place, &url.ok_or_else(unclear)?, policy)?;
        }
        parts.extend(part.children());
    }
    Ok(())
}

pub fn header(place: Node<'_>) -> Result<(String, Template)> {
    let (name, value) = place.text()?.split_once(':').unwrap_or_default();
    match HeaderName::try_from(name) {
        Ok(name) if OWN_HEADERS.contains(&name.as_str()) => {
            Err(place.problem(format!("the header {name} is set for each request"), "remove it"))
        }
        Ok(name) => {
            template(place)?;
            let value = Template::new(&one_line(place, value.trim())?);
            Ok((name.to_string(), value.map_err(|cause| place.wrong("a header", &cause))?))
        }
        Err(_) => Err(place.wrong("a header", "write it as \"Name: value\"")),
    }
}

pub fn one_line(place: Node<'_>, text: &str) -> Result<String> {
    let wrong = |_| place.wrong("one line of text", "remove line breaks and control characters");
    HeaderValue::try_from(text).map(|_| text.to_owned()).map_err(wrong)
}
