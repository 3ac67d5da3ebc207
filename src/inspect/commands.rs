//! An operator's commands about instances and deliveries.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{AdminQuery, InstanceFilter, ListInstances, Node, Result};
use crate::config::{ADMIN_COMMAND_TIMEOUT, PAGE_ITEMS};
use crate::log::AdminCommand;
use crate::outbox::{Delivery, DeliveryFilter};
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Resolution {
    Retry,
    Discard,
}

/// Retries, discards or counts the deliveries that pass a filter.
///
/// It takes only those that are there when it starts, so it ends even if they keep failing. A retry leaves alone those
/// that wait for the end of their `ev:delay`.
#[derive(Clone, Serialize, Deserialize)]
pub struct ResolveDeliveries {
    pub filter: DeliveryFilter,
    /// An earlier [`Resolved::as_of`], to take none that have come or died since.
    pub as_of: Option<u64>,
    pub resolution: Resolution,
    pub is_dry: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Resolved {
    pub count: usize,
    /// The highest [`Delivery::dead_number`], or for pending deliveries the highest id, that could have been taken.
    pub as_of: u64,
}

impl AdminQuery for ResolveDeliveries {
    const NAME: &str = "resolve-deliveries";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = Resolved;

    async fn at(self, node: &Node) -> Result<Resolved> {
        let Self { filter, as_of, resolution, is_dry } = self;
        let offsets = node.history.progress.borrow().offsets.clone();
        let latest = if filter.dead { offsets.last_dead } else { offsets.last_delivery };
        let as_of = as_of.unwrap_or(u64::MAX).min(latest);
        let is_chosen = |delivery: &&Delivery| {
            (if filter.dead { delivery.dead_number } else { delivery.id }) <= as_of
                && !(resolution == Resolution::Retry && delivery.is_delayed())
        };
        let mut next = Some(0);
        let mut count = 0;
        while let Some(after) = next.filter(|after| *after < offsets.last_delivery) {
            let filter = filter.clone();
            let page =
                node.read(move |outbox| outbox.find_deliveries(&filter, after, PAGE_ITEMS)).await?;
            let ids =
                Vec::from_iter(page.items.iter().filter(is_chosen).map(|delivery| delivery.id));
            count += match resolution {
                _ if is_dry || ids.is_empty() => ids.len(),
                Resolution::Retry => RunCommand(AdminCommand::Retry(ids)).at(node).await?,
                Resolution::Discard => RunCommand(AdminCommand::Discard(ids)).at(node).await?,
            };
            next = page.next;
        }
        Ok(Resolved { count, as_of })
    }
}

/// Aborts the instances that pass a filter. The answer is their number.
#[derive(Clone, Serialize, Deserialize)]
pub struct AbortInstances(pub InstanceFilter);

impl AdminQuery for AbortInstances {
    const NAME: &str = "abort-instances";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = usize;

    async fn at(self, node: &Node) -> Result<usize> {
        let mut next = Some(0);
        let mut count = 0;
        while let Some(after) = next {
            let page =
                ListInstances { filter: self.0.clone(), after, limit: PAGE_ITEMS }.at(node).await?;
            let ids = page.items.iter().map(|instance| instance.id).collect();
            count += RunCommand(AdminCommand::AbortSome(ids)).at(node).await?;
            next = page.next;
        }
        Ok(count)
    }
}
