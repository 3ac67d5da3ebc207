//! Puts the API's queries to the engines that hold the state, and merges their answers.
//!
//! A shard is one such engine: a single server's own, or a partition of a cluster. Each shard numbers
//! its firings, instances and deliveries in steps of the number of shards, so a number names its shard.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use futures_util::future::{join_all, try_join_all};
use triplewire_engine::engine::{OpenInstance, Role};
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time};
use utoipa::ToSchema;

use super::error::Result;
use crate::cluster::Front;
use crate::history::{FiringRecord, Page};
use crate::inspect::{AdminQuery, GetRuleCounts, GetTotals, Node, Totals};
use crate::outbox::ListedDelivery;
use crate::pipeline::RuleCounts;

pub struct Shards {
    /// This server's own engine and outbox.
    pub own: Node,
    /// This server's membership, if it is the front end of a cluster.
    pub front: Option<Arc<Front>>,
}

/// A position in a merged list: for each shard, the number of the last item that has been seen.
#[derive(Clone)]
pub struct Cursor(pub Vec<u64>);

impl Cursor {
    /// Moves past the item with this number.
    pub fn advance_to(&mut self, number: u64) {
        let shard = number % self.0.len() as u64;
        self.0[shard as usize] = number;
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(u64::to_string)).join("."))
    }
}

/// Which items come first
#[derive(Clone, Copy, PartialEq, ToSchema)]
#[schema(rename_all = "lowercase")]
pub enum Order {
    Oldest,
    Newest,
}

/// A page of the items of all shards.
pub struct MergedPage<T> {
    pub items: Vec<T>,
    /// Where the next page starts, now or when more has come.
    pub end: Cursor,
    pub has_more: bool,
    /// Whether some of the items that were asked for are no longer kept.
    pub has_gap: bool,
}

/// A sum over the members of a cluster that answered.
pub struct Survey<T> {
    pub value: T,
    /// Whether every partition answered.
    pub is_whole: bool,
}

/// An item of a list. The lists of the shards are merged by time.
pub trait Listed {
    fn time(&self) -> Time;
    fn number(&self) -> u64;
}

impl Listed for FiringRecord {
    fn time(&self) -> Time {
        self.event.time
    }

    fn number(&self) -> u64 {
        self.event.number
    }
}

impl Listed for ListedDelivery {
    fn time(&self) -> Time {
        self.delivery.firing.event.time
    }

    fn number(&self) -> u64 {
        self.delivery.id
    }
}

impl Listed for OpenInstance {
    fn time(&self) -> Time {
        self.start()
    }

    fn number(&self) -> u64 {
        self.id
    }
}

impl Shards {
    pub fn count(&self) -> usize {
        self.front.as_ref().map_or(1, |front| front.cluster.partitions as usize)
    }

    /// The id of the data directory or of the cluster, with which the ids of firings start.
    pub fn source(&self) -> &Name {
        self.front.as_ref().map_or(&self.own.history.directory, |front| &front.cluster.id)
    }

    pub fn front_id(&self) -> Option<FrontId> {
        self.front.as_ref().map(|front| front.id)
    }

    /// Reads a cursor. A single 0 stands for the start, whatever the number of shards.
    pub fn cursor(&self, text: &str) -> Option<Cursor> {
        let numbers = text.split('.').map(|number| number.parse().ok());
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        let numbers = if numbers == [0] { vec![0; self.count()] } else { numbers };
        (numbers.len() == self.count()).then_some(Cursor(numbers))
    }

    /// Asks the shard with this number, or the one that has the firing, instance or delivery with it.
    pub async fn ask<Q: AdminQuery>(&self, number: u64, query: Q) -> Result<Q::Output> {
        match &self.front {
            Some(front) => {
                let partition = Role::Partition((number % self.count() as u64) as u32);
                Ok(front.cluster.ask(partition, &query).await?)
            }
            None => Ok(query.at(&self.own).await?),
        }
    }

    /// Asks every shard the query that `query_for` makes for its index.
    pub async fn ask_all<Q: AdminQuery>(
        &self,
        query_for: impl Fn(usize) -> Q,
    ) -> Result<Vec<Q::Output>> {
        let calls = (0..self.count()).map(|shard| self.ask(shard as u64, query_for(shard)));
        let calls = Vec::from_iter(calls);
        try_join_all(calls).await
    }

    /// Asks the front end with this id, or without an id this server.
    pub async fn ask_front<Q: AdminQuery>(
        &self,
        id: Option<FrontId>,
        query: Q,
    ) -> Result<Q::Output> {
        match self.front.as_ref().zip(id).filter(|(own, id)| own.id != *id) {
            Some((own, id)) => Ok(own.cluster.ask(Role::Front(id), &query).await?),
            None => Ok(query.at(&self.own).await?),
        }
    }

    /// Collects the answers of this server, and of the other members of its cluster that answer.
    pub async fn survey<Q: AdminQuery + Clone>(&self, query: Q) -> Result<Survey<Vec<Q::Output>>> {
        let mut value = vec![query.clone().at(&self.own).await?];
        let Some(front) = &self.front else { return Ok(Survey { value, is_whole: true }) };
        let other_fronts = front.others().await.unwrap_or_default();
        let partitions = (0..front.cluster.partitions).map(Role::Partition);
        let roles = partitions.chain(other_fronts.into_iter().map(Role::Front));
        let calls = Vec::from_iter(roles.map(|role| front.cluster.ask(role, &query)));
        let answers = join_all(calls).await;
        let is_whole = answers[..self.count()].iter().all(|answer| answer.is_ok());
        value.extend(answers.into_iter().flatten());
        Ok(Survey { value, is_whole })
    }

    pub async fn totals(&self) -> Result<Survey<Totals>> {
        let Survey { value, is_whole } = self.survey(GetTotals).await?;
        Ok(Survey { value: value.into_iter().fold(Totals::default(), Totals::merge), is_whole })
    }

    /// The counts of all rules, or those of the named rule with the samples of its misses.
    pub async fn rule_counts(
        &self,
        rule: Option<Name>,
    ) -> Result<Survey<BTreeMap<Name, RuleCounts>>> {
        let Survey { value, is_whole } = self.survey(GetRuleCounts(rule)).await?;
        let mut sums = BTreeMap::<_, RuleCounts>::new();
        for (rule, counts) in value.into_iter().flatten() {
            sums.entry(rule).or_default().add(counts);
        }
        if self.front.is_some() {
            sums.values_mut().for_each(|sum| sum.stats.end_outdated_error());
        }
        Ok(Survey { value: sums, is_whole })
    }

    /// Merges a page of each shard. `query_after` makes the query for one number of the cursor.
    pub async fn list<T: Listed, Q: AdminQuery<Output = Page<T>>>(
        &self,
        after: Cursor,
        limit: usize,
        order: Order,
        query_after: impl Fn(u64) -> Q,
    ) -> Result<MergedPage<T>> {
        let pages = self.ask_all(|shard| query_after(after.0[shard])).await?;
        Ok(merge(pages, after, limit, order))
    }
}

/// The part of a shard's page that has not been merged yet.
struct Remainder<T> {
    items: VecDeque<T>,
    /// Where the shard's next page starts, if it has one.
    next: Option<u64>,
}

/// Merges one page of each shard by time. The items of each shard keep their order.
fn merge<T: Listed>(
    pages: Vec<Page<T>>,
    mut end: Cursor,
    limit: usize,
    order: Order,
) -> MergedPage<T> {
    let has_gap = pages.iter().any(|page| page.has_gap);
    let remainders =
        pages.into_iter().map(|page| Remainder { items: page.items.into(), next: page.next });
    let mut remainders = Vec::from_iter(remainders);
    let mut items = Vec::new();
    // The merge stops at the end of a page that has a next one, whose items may be the next in time.
    while items.len() < limit
        && !remainders.iter().any(|rest| rest.items.is_empty() && rest.next.is_some())
    {
        let heads = remainders.iter().enumerate().filter_map(|(shard, rest)| {
            let head = rest.items.front()?;
            Some((head.time(), head.number(), shard))
        });
        let head = match order {
            Order::Oldest => heads.min(),
            Order::Newest => heads.max(),
        };
        let Some((_, number, shard)) = head else { break };
        items.extend(remainders[shard].items.pop_front());
        end.0[shard] = number;
    }
    for (rest, number) in remainders.iter().zip(&mut end.0) {
        if let Some(next) = rest.next.filter(|_| rest.items.is_empty()) {
            *number = next;
        }
        // Going back from 0 would start at whatever is newest by then.
        if order == Order::Newest && *number == 0 {
            *number = rest.items.front().map_or(0, Listed::number) + 1;
        }
    }
    let has_more = remainders.iter().any(|rest| !rest.items.is_empty() || rest.next.is_some());
    MergedPage { items, end, has_more, has_gap }
}
