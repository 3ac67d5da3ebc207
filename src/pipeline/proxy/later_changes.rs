//! What the changes that peers have shared since a write went into doubt tell about that write.
//!
//! Only the quads that rules read count. A peer fires the outside changes of those before it changes them itself, and
//! knows nothing of how any other quad came to be.

use std::collections::{HashMap, HashSet};

use triplewire_sparql::term::{Quad, Value};

use super::Proxy;
use super::peers::{Cause, Entry, PeersError};
use crate::store::Change;
use crate::store::upstream::Delta;

pub enum Verdict {
    /// It is in the log itself, so it is ours to fire.
    Shared {
        hidden: Vec<Option<Value>>,
    },
    /// A peer has made the same change, which it could only do if ours had not been made, or has found ours.
    Repeated {
        has_fired_elsewhere: bool,
    },
    AskStore,
    /// Peers may have overwritten its other quads, so it took effect if the store shows these.
    AskStoreFor(Witnesses),
}

/// The quads of a write that rules read.
pub struct Witnesses {
    pub untouched: Delta,
    pub undone: HashSet<Quad>,
}

impl Proxy {
    pub(super) fn judge_by_later_changes(
        &self,
        commit: u64,
        ours: &Change,
    ) -> Result<Verdict, PeersError> {
        let mut entries = self.unread_changes()?.peekable();
        if entries.peek().is_none() {
            return Ok(Verdict::AskStore);
        }
        let reads = self.triggers.borrow().reads(String::new());
        // An outside change has its quads in the form in which they are kept.
        let mut untouched = HashMap::new();
        for (quad, is_added) in ours.quads() {
            untouched.extend(reads.kept(quad).map(|kept| (kept, (quad, is_added))));
        }
        let has_witnesses = !untouched.is_empty();
        let mut undone = HashSet::new();
        let mut repeated = None;
        for entry in entries {
            match entry? {
                Entry { own_commit: Some(own), change, .. } if own == commit => {
                    return Ok(Verdict::Shared {
                        hidden: change.map(|it| it.hidden).unwrap_or_default(),
                    });
                }
                Entry { own_commit: None, change: Some(shared), .. } => {
                    for (quad, is_added) in shared.change.quads() {
                        match reads.kept(quad).and_then(|kept| untouched.remove(&kept)) {
                            Some((_, ours)) if ours == is_added => {
                                _ = repeated.get_or_insert(shared.cause)
                            }
                            Some((quad, _)) => _ = undone.insert(quad.clone()),
                            None => {}
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(match repeated {
            Some(cause) => Verdict::Repeated { has_fired_elsewhere: cause != Cause::Write },
            None if has_witnesses => Verdict::AskStoreFor(Witnesses {
                untouched: untouched.into_values().collect(),
                undone,
            }),
            None => Verdict::AskStore,
        })
    }
}
