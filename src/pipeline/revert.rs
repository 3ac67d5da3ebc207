//! The write that undoes a commit.

use std::sync::Arc;

use triplewire_sparql::term::Name;

use super::{Origin, WriteRequest};
use crate::store::{Change, Edit, Operation, Pending, Request, UpdateError};

impl WriteRequest {
    /// `undone` is the commit's change, without the quads of views, which follow by themselves.
    pub fn revert(undone: Change, origin: Name, user: Name) -> Self {
        let mut operations = vec![
            Operation::keeping_labels_of(undone.quads().map(|(quad, _)| quad)),
            Operation::Delete(undone.added.clone()),
            Operation::Insert(undone.removed.clone()),
        ];
        let dropped = undone.dropped_graphs.iter().cloned();
        operations.extend(dropped.map(|graph| Operation::Create { graph, silent: true }));
        Self { request: Request { operations, origin }, by: Origin::Revert(Arc::new(undone)), user }
    }
}

/// Makes sure that the request has undone the whole change, since another write may have come after the look at the
/// history. Then it drops the graphs that the commit had created, unless they have been used since.
pub fn finish(undone: &Change, pending: &mut Pending<'_, impl Edit>) -> Result<(), UpdateError> {
    let Change { removed, added, .. } = pending.change()?;
    if (removed.len(), added.len()) != (undone.added.len(), undone.removed.len()) {
        return Err(UpdateError::NotRevertible);
    }
    undone.created_graphs.iter().try_for_each(|graph| Ok(pending.drop_if_empty(graph)?))
}
