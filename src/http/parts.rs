//! The engines that the API shows: this server's own, or each partition of its cluster.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use futures_util::future::{join_all, try_join_all};
use triplewire_engine::engine::Role;
use triplewire_engine::event::FrontId;
use triplewire_sparql::term::{Name, Time};

use super::failure::Result;
use crate::cluster::Front;
use crate::inspect::{AdminQuery, GetRuleCounts, GetTotals, Instance, Node, RuleCounts, Totals};
use crate::outbox::{Delivery, FiringRecord, Page};

pub struct Shards {
    pub own: Node,
    pub front: Option<Arc<Front>>,
}

/// A number for each part.
#[derive(Clone)]
pub struct Cursor(pub Vec<u64>);

impl Cursor {
    /// An item's number tells its part.
    pub fn pass(&mut self, number: u64) {
        let part = number % self.0.len() as u64;
        self.0[part as usize] = number;
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(u64::to_string)).join("."))
    }
}

/// A page of the items of all parts.
pub struct Merged<T> {
    pub items: Vec<T>,
    /// Where to go on, now or when more has come.
    pub end: Cursor,
    pub has_more: bool,
    pub has_gap: bool,
}

/// Something in a list. The parts' lists are merged by time.
pub trait Listed {
    fn place(&self) -> (Time, u64);
}

impl Listed for FiringRecord {
    fn place(&self) -> (Time, u64) {
        (self.event.time, self.event.number)
    }
}

impl Listed for Delivery {
    fn place(&self) -> (Time, u64) {
        (self.notice.event.time, self.id)
    }
}

impl Listed for Instance {
    fn place(&self) -> (Time, u64) {
        (self.causes.first().map(|cause| cause.time).unwrap_or_default(), self.id)
    }
}

impl Shards {
    pub fn count(&self) -> usize {
        self.front.as_ref().map_or(1, |front| front.cluster.partitions as usize)
    }

    /// What the ids of firings start with.
    pub fn source(&self) -> &Name {
        self.front.as_ref().map_or(&self.own.history.directory, |front| &front.cluster.id)
    }

    pub fn front_id(&self) -> Option<FrontId> {
        self.front.as_ref().map(|front| front.id)
    }

    /// Reads a cursor's numbers, or 0 for the start.
    pub fn cursor(&self, text: &str) -> Option<Cursor> {
        let numbers: Vec<_> = text.split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let numbers = if numbers == [0] { vec![0; self.count()] } else { numbers };
        (numbers.len() == self.count()).then_some(Cursor(numbers))
    }

    /// Looks at the part that has this number, or the firing, instance or delivery with it.
    pub async fn one<L: AdminQuery>(&self, number: u64, look: L) -> Result<L::Found> {
        match &self.front {
            Some(front) => {
                let partition = Role::Partition((number % self.count() as u64) as u32);
                Ok(front.cluster.look(partition, &look).await?)
            }
            None => Ok(look.at(&self.own).await?),
        }
    }

    pub async fn all<L: AdminQuery>(&self, look: impl Fn(usize) -> L) -> Result<Vec<L::Found>> {
        let looks = Vec::from_iter((0..self.count()).map(|part| self.one(part as u64, look(part))));
        try_join_all(looks).await
    }

    pub async fn at_front<L: AdminQuery>(&self, id: Option<FrontId>, look: L) -> Result<L::Found> {
        match self.front.as_ref().zip(id).filter(|(own, id)| own.id != *id) {
            Some((own, id)) => Ok(own.cluster.look(Role::Front(id), &look).await?),
            None => Ok(look.at(&self.own).await?),
        }
    }

    /// What this server finds, and whoever else of its cluster answers. Tells whether all partitions did.
    async fn survey<L: AdminQuery + Clone>(&self, look: L) -> Result<(Vec<L::Found>, bool)> {
        let mut found = vec![look.clone().at(&self.own).await?];
        let Some(front) = &self.front else { return Ok((found, true)) };
        let partitions = (0..front.cluster.partitions).map(Role::Partition);
        let roles =
            partitions.chain(front.others().await.unwrap_or_default().into_iter().map(Role::Front));
        let looks = Vec::from_iter(roles.map(|role| front.cluster.look(role, &look)));
        let answers = join_all(looks).await;
        let is_whole = answers[..self.count()].iter().all(|answer| answer.is_ok());
        found.extend(answers.into_iter().flatten());
        Ok((found, is_whole))
    }

    pub async fn total(&self) -> Result<(Totals, bool)> {
        let (totals, is_whole) = self.survey(GetTotals).await?;
        Ok((totals.into_iter().fold(Totals::default(), Totals::merge), is_whole))
    }

    pub async fn states(&self, only: Option<Name>) -> Result<(BTreeMap<Name, RuleCounts>, bool)> {
        let (found, is_whole) = self.survey(GetRuleCounts(only)).await?;
        let mut states = BTreeMap::<_, RuleCounts>::new();
        found
            .into_iter()
            .flatten()
            .for_each(|(rule, state)| states.entry(rule).or_default().add(state));
        Ok((states, is_whole))
    }

    /// `look` gets a part's number of the cursor. Each part's items keep their order.
    pub async fn list<T: Listed, L: AdminQuery<Found = Page<T>>>(
        &self,
        (mut end, limit): (Cursor, usize),
        is_newest_first: bool,
        look: impl Fn(u64) -> L,
    ) -> Result<Merged<T>> {
        let pages = self.all(|part| look(end.0[part])).await?;
        let has_gap = pages.iter().any(|page| page.has_gap);
        let mut pages =
            Vec::from_iter(pages.into_iter().map(|it| (VecDeque::from(it.items), it.next)));
        let mut items = Vec::new();
        // What a part has beyond its page may come before the others' items.
        while items.len() < limit
            && !pages.iter().any(|(rest, next)| rest.is_empty() && next.is_some())
        {
            let heads = pages
                .iter()
                .enumerate()
                .filter_map(|(part, it)| Some((it.0.front()?.place(), part)));
            let Some(((_, number), part)) =
                (if is_newest_first { heads.max() } else { heads.min() })
            else {
                break;
            };
            items.extend(pages[part].0.pop_front());
            end.0[part] = number;
        }
        for ((rest, next), number) in pages.iter().zip(&mut end.0) {
            *number = next.filter(|_| rest.is_empty()).unwrap_or(*number);
            // Going back from 0 would start at whatever is newest by then.
            if is_newest_first && *number == 0 {
                *number = rest.front().map_or(0, |item| item.place().1) + 1;
            }
        }
        let has_more = pages.iter().any(|(rest, next)| !rest.is_empty() || next.is_some());
        Ok(Merged { items, end, has_more, has_gap })
    }
}
