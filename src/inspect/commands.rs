//! An operator's commands about instances and deliveries.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use triplewire_engine::search::Search;
use triplewire_sparql::term::Name;

use super::{AdminQuery, InstanceFilter, ListInstances, Node, Result};
use crate::config::{ADMIN_COMMAND_TIMEOUT, PAGE_ITEMS};
use crate::log::AdminCommand;
use crate::outbox::{Delivery, DeliveryFilter};
use crate::pipeline::Proposal;

/// Writes wait while so many instances are aborted.
const ABORTED_TOGETHER: usize = 1_000;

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
    /// The highest [`Delivery::arrival`], or the highest id of an instance, that could have been taken.
    pub as_of: u64,
}

impl AdminQuery for ResolveDeliveries {
    const NAME: &str = "resolve-deliveries";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = Resolved;

    async fn at(self, node: &Node) -> Result<Resolved> {
        let Self { filter, as_of, resolution, is_dry } = self;
        let offsets = node.history.progress.borrow().offsets.clone();
        let as_of = as_of.unwrap_or(u64::MAX).min(offsets.last_arrival);
        let is_chosen = |delivery: &&Delivery| {
            delivery.arrival <= as_of && !(resolution == Resolution::Retry && delivery.is_delayed())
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

/// Aborts or counts the instances of a rule that a search finds.
#[derive(Clone, Serialize, Deserialize)]
pub struct AbortInstances {
    pub rule: Name,
    pub search: Search,
    /// An earlier [`Resolved::as_of`], to take none that have opened since.
    pub as_of: Option<u64>,
    pub is_dry: bool,
}

impl AdminQuery for AbortInstances {
    const NAME: &str = "abort-instances";
    const TIME: Duration = ADMIN_COMMAND_TIMEOUT;
    type Output = Resolved;

    async fn at(self, node: &Node) -> Result<Resolved> {
        let Self { rule, search, as_of, is_dry } = self;
        let name = rule.clone();
        let present = node.commits.inspect(move |machine| Resolved {
            count: machine.engine.count_open(&name).into_iter().sum(),
            as_of: machine.engine.last_id(),
        });
        let present = present.await?;
        if search.finds_all() && as_of.is_none() {
            let count = match is_dry {
                true => present.count,
                false => RunCommand(AdminCommand::AbortAll(rule)).at(node).await?,
            };
            return Ok(Resolved { count, ..present });
        }
        let as_of = as_of.unwrap_or(u64::MAX).min(present.as_of);
        let filter = InstanceFilter { rules: vec![rule], search };
        let mut next = Some(0);
        let mut count = 0;
        while let Some(after) = next.filter(|after| *after < as_of) {
            let query = ListInstances { filter: filter.clone(), after, limit: ABORTED_TOGETHER };
            let page = query.at(node).await?;
            let ids = page.items.iter().map(|instance| instance.id);
            let ids = Vec::from_iter(ids.filter(|id| *id <= as_of));
            count += match is_dry || ids.is_empty() {
                true => ids.len(),
                false => RunCommand(AdminCommand::AbortSome(ids)).at(node).await?,
            };
            next = page.next;
        }
        Ok(Resolved { count, as_of })
    }
}
