//! An operator's commands about instances and deliveries.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Name;

use super::deliveries::ListDeliveries;
use super::{AdminQuery, Node, Result};
use crate::config::{ADMIN_COMMAND_TIMEOUT, PAGE_ITEMS};
use crate::log::AdminCommand;
use crate::outbox::Delivery;
use crate::pipeline::Proposal;

/// Commits a command. The answer is the number of instances or deliveries that it concerned.
#[derive(Serialize, Deserialize)]
pub struct RunCommand(pub AdminCommand);

impl AdminQuery for RunCommand {
    const NAME: &str = "run-command";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = usize;

    async fn at(self, node: &Node) -> Result<usize> {
        Ok(node.commits.submit(Proposal::Admin(self.0), None).await?.count)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Resolution {
    Retry,
    Discard,
    /// Leaves them as they are.
    Count,
}

/// Retries, discards or counts dead letters.
///
/// It takes only those that are dead when it starts, so it ends even if they keep failing.
#[derive(Clone, Serialize, Deserialize)]
pub struct ResolveDeadLetters {
    /// If this is given, only the dead letters of the action with this id are taken.
    pub action: Option<Name>,
    /// An earlier [`Resolved::as_of`], to take none that have died since.
    pub as_of: Option<u64>,
    pub resolution: Resolution,
}

#[derive(Serialize, Deserialize)]
pub struct Resolved {
    pub count: usize,
    /// The highest [`Delivery::dead_number`] that was taken or could have been.
    pub as_of: u64,
}

impl AdminQuery for ResolveDeadLetters {
    const NAME: &str = "resolve-dead-letters";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = Resolved;

    async fn at(self, node: &Node) -> Result<Resolved> {
        let offsets = node.history.progress.borrow().offsets.clone();
        let as_of = self.as_of.unwrap_or(u64::MAX).min(offsets.last_dead);
        let is_chosen = |delivery: &&Delivery| {
            delivery.dead_number <= as_of
                && (self.action.is_none() || delivery.action == self.action)
        };
        let mut next = Some(0);
        let mut count = 0;
        while let Some(after) = next.filter(|after| *after < offsets.last_delivery) {
            let page = ListDeliveries { dead: true, after, limit: PAGE_ITEMS }.at(node).await?;
            let chosen = page.items.iter().map(|listed| &listed.delivery).filter(is_chosen);
            let ids = Vec::from_iter(chosen.map(|delivery| delivery.id));
            count += match self.resolution {
                Resolution::Retry => RunCommand(AdminCommand::Retry(ids)).at(node).await?,
                Resolution::Discard => RunCommand(AdminCommand::Discard(ids)).at(node).await?,
                Resolution::Count => ids.len(),
            };
            next = page.next;
        }
        Ok(Resolved { count, as_of })
    }
}
