//! Lets a write of the rules depend on the version that its client has read, as HTTP's conditional requests do.

use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_sparql::term::digest;

use super::graphs::base_of;
use crate::store::Target;

/// The entity tag of some documents, with its quotes. It follows from their text, so every server of a cluster has the
/// same, and a restart keeps it.
pub fn etag<'d>(documents: impl IntoIterator<Item = &'d RuleDocument>) -> String {
    let parts = documents.into_iter().flat_map(|document| [&document.base, &document.text]);
    format!("\"{:032x}\"", digest(parts))
}

/// The tag of one graph, if it exists, or else that of all rules.
pub fn etag_of(rules: &RuleSet, target: &Target) -> Option<String> {
    let Target::Graph(graph) = target else {
        return Some(etag(rules.sources.iter().map(AsRef::as_ref)));
    };
    let base = base_of(graph.as_ref());
    let documents = Vec::from_iter(rules.sources_at(&base).map(AsRef::as_ref));
    (!documents.is_empty()).then(|| etag(documents))
}

/// The headers `If-Match` and `If-None-Match` of a write. Each is a list of tags, or `*`.
pub struct Precondition {
    pub target: Target,
    pub if_match: Option<String>,
    pub if_none_match: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum PreconditionFailed {
    #[error("these rules have changed since you read them (If-Match), so nothing was written")]
    Changed,
    #[error("this graph does not exist, or no longer does (If-Match), so nothing was written")]
    Missing,
    #[error("these rules exist already (If-None-Match), so nothing was written")]
    Exists,
}

impl Precondition {
    pub(super) fn check(&self, rules: &RuleSet) -> Result<(), PreconditionFailed> {
        if self.if_match.is_none() && self.if_none_match.is_none() {
            return Ok(());
        }
        let Some(current) = etag_of(rules, &self.target) else {
            return if self.if_match.is_some() { Err(PreconditionFailed::Missing) } else { Ok(()) };
        };
        // A reverse proxy that compresses an answer marks its tag as weak, and it is still ours.
        let has_current = |list: &String| {
            let mut tags = list.split(',').map(|tag| tag.trim().trim_start_matches("W/"));
            tags.any(|tag| tag == "*" || tag == current)
        };
        if !self.if_match.as_ref().is_none_or(has_current) {
            Err(PreconditionFailed::Changed)
        } else if self.if_none_match.as_ref().is_some_and(has_current) {
            Err(PreconditionFailed::Exists)
        } else {
            Ok(())
        }
    }
}
