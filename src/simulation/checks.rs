//! What the verdicts on a single server and on a cluster have in common. A firing is its CloudEvent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use crate::store::{Store, Target};

pub fn rule(firing: &Json) -> &str {
    firing["data"]["rule"].as_str().unwrap()
}

/// The number of the client's call that led to the firing.
pub fn number(firing: &Json) -> usize {
    firing["data"]["fields"]["n"].as_u64().unwrap() as usize
}

pub fn stored_quads(store: &Store) -> BTreeSet<String> {
    let snapshot = store.snapshot().unwrap();
    let quads = snapshot.quads(&Target::All).unwrap();
    quads.map(|quad| quad.unwrap().into_rdf().unwrap().to_string()).collect()
}

/// Only firings were sent, and those of each rule and key all arrived, for the first time in their order.
///
/// `ordering_key` gives a firing's key, or `None` if its rule sends no webhook.
pub fn check_webhooks(
    received: &[Json],
    firings: &[Json],
    ordering_key: impl Fn(&Json) -> Option<String>,
) {
    for webhook in received {
        assert!(firings.contains(webhook), "this was sent, and is no firing: {webhook}");
        assert!(ordering_key(webhook).is_some(), "this was sent, and has no action: {webhook}");
    }
    let ids_by_key = |all: &[Json]| {
        let mut seen = BTreeSet::new();
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for firing in all {
            let id = firing["id"].to_string();
            if let Some(key) = ordering_key(firing)
                && seen.insert(id.clone())
            {
                by_key.entry((rule(firing).to_owned(), key)).or_default().push(id);
            }
        }
        by_key
    };
    assert_eq!(
        ids_by_key(received),
        ids_by_key(firings),
        "a key's webhooks are missing or out of order"
    );
}
