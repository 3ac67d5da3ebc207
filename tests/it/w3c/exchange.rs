//! The tests of the two protocols: requests, each with its expected response.

use http::StatusCode;
use oxrdfio::{RdfFormat, RdfParser};
use sparesults::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput as Parsed};

use super::manifest::Node;
use super::{Verdict, ensure, isomorphic};
use crate::harness::{Answer, Server, send};

pub fn run(server: &Server, test: Node<'_>) -> Verdict {
    // As in Fuseki, a POST to /ds/data adds to the dataset. One to /ds/data/ makes a new graph.
    let store = if test.all("requires").iter().any(|it| it.local_name() == "POSTGraphCreation") {
        "/ds/data/"
    } else {
        "/ds/data"
    };
    let mut location = String::new();
    for step in test.get("action").list("requests") {
        let path = step.get("absolutePath").text().replace("$LOCATION$", &location);
        let path = match path.strip_prefix("/gsp") {
            Some(rest) => [store, rest].concat(),
            None => path.replacen("/sparql/", "/ds", 1),
        };
        let mut request = server.request(step.get("methodName").text().parse().unwrap(), &path);
        for (name, value) in headers(step) {
            request = request.header(name, value);
        }
        if let Some(body) = step.find("body") {
            let text = body.get("chars").text();
            request = request.body(match body.get("characterEncoding").text() {
                "UTF-16" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                _ => text.as_bytes().to_vec(),
            });
        }
        let answer = send(request);
        check(step.get("resp"), &answer).map_err(|cause| format!("{path}: {cause}"))?;
        location = answer.header("location").to_owned();
    }
    Ok(())
}

fn headers(message: Node<'_>) -> impl Iterator<Item = (&str, &str)> {
    message
        .list("headers")
        .into_iter()
        .map(|header| (header.get("fieldName").text(), header.get("fieldValue").text()))
}

fn check(expected: Node<'_>, answer: &Answer) -> Verdict {
    let reason =
        StatusCode::from_u16(answer.status).unwrap().canonical_reason().unwrap().replace(' ', "");
    let names = [reason, format!("StatusCode{}xx", answer.status / 100)];
    ensure(
        expected
            .all("expectedStatus")
            .iter()
            .any(|status| names.contains(&status.local_name().into())),
        answer,
    )?;
    ensure(headers(expected).all(|(name, value)| answer.header(name) == value), answer)?;
    ensure(
        expected.find("expectedLocation").is_none() || !answer.header("location").is_empty(),
        answer,
    )?;

    let media_type = answer.header("content-type");
    let parse = |format, text: &str| {
        RdfParser::from_format(format).for_slice(text).collect::<Result<_, _>>()
    };
    if let Some(format) = expected.find("expectedFormat") {
        let results =
            QueryResultsFormat::from_media_type(media_type).map(QueryResultsParser::from_format);
        let fits =
            match (format.text(), results.map(|parser| parser.for_slice(&answer.body).unwrap())) {
                ("boolean", Some(Parsed::Boolean(got))) => {
                    expected.find("expectedBoolean").is_none_or(|it| it.text() == got.to_string())
                }
                ("tabular", Some(Parsed::Solutions(_))) => true,
                ("RDF", None) => RdfFormat::from_media_type(media_type)
                    .is_some_and(|format| parse(format, &answer.body).is_ok()),
                _ => false,
            };
        ensure(fits, answer)?;
    }
    expected.find("body").map_or(Ok(()), |body| {
        let [got, expected] = [&answer.body, body.get("chars").text()]
            .map(|text| parse(RdfFormat::Turtle, text).unwrap());
        isomorphic(got, expected)
    })
}
