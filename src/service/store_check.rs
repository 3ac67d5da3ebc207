//! Keeps a data directory with the store that its writes have gone to.
//!
//! With a setting left out or mistyped, a server would acknowledge writes that the store never gets.

use crate::disk::{self, DiskError};
use crate::pipeline::Storage;
use crate::store::Target;
use crate::store::upstream::{Options, StoreLocation};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "it belongs to {}, and the settings name {}; correct --upstream or --data, or if the \
         dataset has moved, add --store-moved-from {known}",
        known.describe(),
        given.describe()
    )]
    Other { known: StoreLocation, given: StoreLocation },
    #[error("a write to an upstream store is in doubt; give --upstream again to settle it")]
    InDoubt,
    #[error(transparent)]
    Disk(#[from] DiskError),
}

/// Returns the store that the settings name, if the directory may be used with it.
///
/// `store-moved-from` names the old store, and so permits nothing once the new one is recorded.
pub fn check(
    recorded: Option<&StoreLocation>,
    options: &Options,
    storage: &Storage,
) -> Result<StoreLocation, StoreError> {
    let given = StoreLocation::of(options);
    if given == StoreLocation::Embedded && storage.has_intent() {
        return Err(StoreError::InDoubt);
    }
    let known = match recorded {
        Some(recorded) => Some(recorded.clone()),
        None => infer(storage)?,
    };
    let Some(known) = known else { return Ok(given) };
    let has_moved = options.store_moved_from.as_ref().is_some_and(|old| known.admits(old));
    if has_moved || known.admits(&given) {
        Ok(given)
    } else {
        Err(StoreError::Other { known, given })
    }
}

/// Tells the kind of store from what a directory holds, if its manifest does not name one.
fn infer(storage: &Storage) -> disk::Result<Option<StoreLocation>> {
    if storage.has_intent() {
        return Ok(Some(StoreLocation::SomeUpstream));
    }
    if storage.store.snapshot()?.quads(&Target::All)?.next().is_some() {
        return Ok(Some(StoreLocation::Embedded));
    }
    let progress = &storage.outbox.progress;
    // A write that is passed on unread is a commit whose change is not known.
    let was_passed_on = progress.retention.last_commit > 0
        && progress.retention.forgotten_commit == progress.retention.last_commit;
    let has_upstream =
        progress.retention.is_followed || was_passed_on || has_quads_elsewhere(storage)?;
    Ok(has_upstream.then_some(StoreLocation::SomeUpstream))
}

/// Whether the kept changes leave quads behind, which the empty embedded store does not have.
fn has_quads_elsewhere(storage: &Storage) -> disk::Result<bool> {
    let history = storage.outbox.history();
    let mut next = Some(storage.outbox.progress.retention.forgotten_commit);
    let mut fewest_quads = 0_usize;
    while let Some(after) = next {
        let page = history.changes(after, usize::MAX)?;
        for change in page.items.iter().map(|patch| &patch.change) {
            fewest_quads = fewest_quads.saturating_sub(change.removed.len()) + change.added.len();
        }
        next = page.next;
    }
    Ok(fewest_quads > 0)
}
