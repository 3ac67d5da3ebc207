//! The tests of RDF's own syntaxes, as uploads.

use std::fs;

use http::Method;
use oxrdfio::{RdfFormat, RdfParser};

use super::manifest::{self, Node};
use super::{Verdict, ensure, isomorphic};
use crate::harness::{Server, send};

pub fn upload(server: &Server, test: Node<'_>, class: &str) -> Verdict {
    let file = test.get("action").path();
    let format = RdfFormat::from_extension(file.extension().unwrap().to_str().unwrap()).unwrap();
    let request =
        server.with_body(Method::PUT, "/ds", format.media_type(), fs::read(file).unwrap());
    let answer = send(request);
    ensure(answer.status == if class.contains("Negative") { 400 } else { 200 }, answer)?;
    let Some(expected) = test.find("result") else { return Ok(()) };
    let dump = send(server.request(Method::GET, "/ds").header("accept", "application/n-quads"));
    let stored = RdfParser::from_format(RdfFormat::NQuads).for_slice(&dump.body);
    isomorphic(
        stored.map(Result::unwrap).collect(),
        manifest::read(&expected.path()).into_iter().collect(),
    )
}
