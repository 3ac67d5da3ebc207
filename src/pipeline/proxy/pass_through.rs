//! Sends requests on as they are, without working out their change.

use super::in_doubt::InDoubtWrite;
use super::queue::Waiting;
use super::{Answer, Proxy, UpstreamWriteError};
use crate::pipeline::Applied;
use crate::store::upstream::{Delta, Session};
use crate::store::{Operation, UpdateError};

impl Proxy {
    /// Sends requests that no trigger can match. Nobody knows what they change, so each is a commit.
    pub(super) fn pass_through(
        &mut self,
        session: &Session<'_>,
        batch: &[Waiting],
    ) -> Result<Vec<Answer>, UpstreamWriteError> {
        // The Graph Store Protocol's statuses tell whether the graph was there.
        let graphs =
            batch.iter().filter_map(|write| match write.update.request.operations.first()? {
                Operation::Create { graph, .. } | Operation::Require(graph) => Some(graph),
                _ => None,
            });
        let existing = session.existing_graphs(&graphs.collect::<Vec<_>>())?;
        let mut scripts = Vec::new();
        let mut commit = self.last_commit;
        let answers = batch.iter().map(|write| {
            let created_graph = match write.update.request.operations.first() {
                Some(Operation::Require(graph)) if !existing.contains(graph) => {
                    return Err(UpdateError::NoSuchGraph(graph.clone()));
                }
                Some(Operation::Create { graph, .. }) => !existing.contains(graph),
                _ => false,
            };
            scripts.extend(&write.script);
            let may_change = write.script.as_ref().is_some_and(|script| !script.is_empty());
            commit += u64::from(may_change);
            Ok(Applied {
                commit: may_change.then_some(commit),
                created_graph,
                ..Applied::default()
            })
        });
        let answers = answers.collect();
        let outcome = session.pass_through(&scripts);
        self.record_outcome(InDoubtWrite::new(Delta::default(), commit, session), outcome)
            .map(|()| answers)
    }
}
