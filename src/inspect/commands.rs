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
}

/// Retries or discards dead letters, and answers with their number.
///
/// It takes only the deliveries that exist when it starts, so it ends even if they keep failing.
#[derive(Clone, Serialize, Deserialize)]
pub struct ResolveDeadLetters {
    /// If this is given, only the dead letters of the action with this id are taken.
    pub action: Option<Name>,
    pub resolution: Resolution,
}

impl AdminQuery for ResolveDeadLetters {
    const NAME: &str = "resolve-dead-letters";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = usize;

    async fn at(self, node: &Node) -> Result<usize> {
        let last = node.history.progress.borrow().offsets.last_delivery;
        let is_chosen = |delivery: &&Delivery| {
            delivery.id <= last && (self.action.is_none() || delivery.action == self.action)
        };
        let mut next = Some(0);
        let mut count = 0;
        while let Some(after) = next.filter(|after| *after < last) {
            let page = ListDeliveries { dead: true, after, limit: PAGE_ITEMS }.at(node).await?;
            let ids = page
                .items
                .iter()
                .map(|listed| &listed.delivery)
                .filter(is_chosen)
                .map(|delivery| delivery.id)
                .collect();
            let command = match self.resolution {
                Resolution::Retry => AdminCommand::Retry(ids),
                Resolution::Discard => AdminCommand::Discard(ids),
            };
            count += RunCommand(command).at(node).await?;
            next = page.next;
        }
        Ok(count)
    }
}
