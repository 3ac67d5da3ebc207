//! Takes an RDF Patch as one write.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use http::Method;
use indexmap::IndexSet;
use oxrdf::{BlankNode, Term};
use sha2::{Digest, Sha256};
use triplewire_sparql::term::{Quad, Value, nested};
use triplewire_sparql::{PatchRow, parse_patch};

use super::App;
use super::error::Result;
use super::graphs::Graphs;
use super::request::HttpRequest;
use crate::store::{Operation, Request, Target};

pub const MEDIA_TYPE: &str = "application/rdf-patch";

pub async fn apply(app: Arc<App>, request: HttpRequest) -> Result<Response> {
    if !matches!(request.head.method, Method::POST | Method::PATCH) {
        return Err(request.wrong_method("POST, PATCH", "for a patch"));
    }
    if !request.is(MEDIA_TYPE) {
        return Err(request.wrong_media_type(MEDIA_TYPE));
    }
    let written = Graphs::Data.write(app, request, Target::All, |app, request| {
        let rows = parse_patch(request.text()?, app.data.spelling())?;
        let operations = operations(rows, app.data.proxy.is_none());
        Ok((Request { operations, origin: request.origin()? }, ()))
    });
    Ok((written.await?.headers(), ()).into_response())
}

/// A blank node of a patch is the store's own node with that label.
fn operations(rows: Vec<PatchRow>, is_embedded: bool) -> Vec<Operation> {
    let mut nodes = IndexSet::new();
    let mut keep_label = |term: Term| match term {
        Term::BlankNode(node) => {
            let node = if is_embedded { with_valid_label(node) } else { node };
            nodes.insert(Value::new(node.clone()));
            node.into()
        }
        term => term,
    };
    let mut value = |term: Term| Value::new(nested::map_leaves(term, &mut keep_label));
    let mut operations = Vec::new();
    for PatchRow { is_added, quad } in rows {
        let quad = Quad {
            graph: Value::of_graph(quad.graph_name).map(|name| value(name.into_term())),
            subject: value(quad.subject.into()),
            predicate: Value::new(quad.predicate),
            object: value(quad.object),
        };
        match (operations.last_mut(), is_added) {
            (Some(Operation::Insert(quads)), true) | (Some(Operation::Delete(quads)), false) => {
                quads.push(quad)
            }
            (_, true) => operations.push(Operation::Insert(vec![quad])),
            (_, false) => operations.push(Operation::Delete(vec![quad])),
        }
    }
    if !nodes.is_empty() {
        operations.insert(0, Operation::KeepLabels(Vec::from_iter(nodes)));
    }
    operations
}

/// A label that Turtle cannot spell is replaced by its digest, so that it names the same node in every patch.
fn with_valid_label(node: BlankNode) -> BlankNode {
    if BlankNode::new(node.as_str()).is_ok() && !node.as_str().contains(':') {
        return node;
    }
    let digest = Sha256::digest(node.as_str());
    BlankNode::new_from_unique_id(u128::from_be_bytes(digest.as_chunks().0[0]))
}
