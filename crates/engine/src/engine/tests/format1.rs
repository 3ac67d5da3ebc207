//! Snapshots that the engine of format 1 wrote, against what that engine fired afterwards.
//!
//! `format1.msgpack` has random rules with every kind of state, some of them full. It is never written again.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_bytes::ByteBuf;
use triplewire_sparql::term::{Fields, digest};

use super::{Firings, reopened};
use crate::engine::format1::Snapshot;
use crate::event::Event;
use crate::rules::{StoredRules, test_kinds};
use crate::state::MemoryStore;

/// A snapshot, the events after it, and the number and the digest of the firings that those gave.
type Case = (ByteBuf, Vec<Event>, usize, String);

#[test]
fn an_imported_snapshot_fires_what_it_would_have_fired() {
    let cases: Vec<Case> = rmp_serde::from_slice(include_bytes!("format1.msgpack")).unwrap();
    assert!(cases.len() > 10);
    for (number, (snapshot, events, count, expected)) in cases.into_iter().enumerate() {
        let snapshot: Snapshot<StoredRules> = rmp_serde::from_slice(&snapshot).unwrap();
        let rules = snapshot.rules.clone().load(test_kinds::KINDS).unwrap();
        let text = rules.sources[0].text.clone();
        let mut engine =
            reopened(snapshot.import(rules.into(), Arc::new(MemoryStore::default()), 3_000));
        let mut fired = Firings::default();
        let mut requests = VecDeque::new();
        for (index, mut event) in events.into_iter().enumerate() {
            engine.fire(&mut event, &mut fired);
            requests.extend(engine.take_requests());
            if let Some(request) = requests.pop_front_if(|_| index % 2 == 0) {
                engine.answer(request.answer(Ok(Some(Fields::default()))), &mut fired);
            }
        }
        engine.advance(engine.now() + 7_000, &mut fired);
        let firings =
            Vec::from_iter(fired.0.iter().map(|event| serde_json::to_string(event).unwrap()));
        assert_eq!(
            (firings.len(), digest(&firings).to_string()),
            (count, expected),
            "case {number}: {text}"
        );
    }
}
