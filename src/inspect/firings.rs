//! Reads the firings that the outbox keeps.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Name;

use super::{AdminQuery, Node, Result};
use crate::disk;
use crate::history::{FiringFilter, FiringRecord, Page};
use crate::outbox::OutboxReader;

/// Asks for the firing with this number.
#[derive(Serialize, Deserialize)]
pub struct GetFiring(pub u64);

impl AdminQuery for GetFiring {
    const NAME: &str = "get-firing";
    type Output = Option<FiringRecord>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| history.firing(self.0)).await
    }
}

/// Asks which of the firings with these numbers are still kept.
#[derive(Clone, Serialize, Deserialize)]
pub struct CheckFiringsKept(pub Vec<u64>);

impl AdminQuery for CheckFiringsKept {
    const NAME: &str = "check-firings-kept";
    type Output = Vec<bool>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| {
            self.0.iter().map(|number| Ok(history.firing(*number)?.is_some())).collect()
        })
        .await
    }
}

/// Asks between which numbers the latest `count` firings lie.
#[derive(Serialize, Deserialize)]
pub struct GetLatestFirings {
    pub count: usize,
}

/// The firings whose numbers are greater than `after`, and at most `last`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FiringRange {
    pub after: u64,
    pub last: u64,
    /// Whether there have been no earlier ones.
    pub is_whole: bool,
}

impl AdminQuery for GetLatestFirings {
    const NAME: &str = "get-latest-firings";
    type Output = FiringRange;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| {
            let retention = history.progress.borrow().retention.clone();
            let after = history.before_latest(self.count)?;
            let is_whole = after == 0 && retention.forgotten_firing == 0;
            Ok(FiringRange { after, last: retention.last_firing, is_whole })
        })
        .await
    }
}

/// Asks for a page of firings.
#[derive(Serialize, Deserialize)]
pub struct ListFirings {
    pub choice: FiringFilter,
    /// The rules whose firings are listed. An empty list stands for all rules.
    pub rules: Vec<Name>,
    pub limit: usize,
    /// The id of a live follower, for which the later firings are kept.
    pub follower: Option<u64>,
}

impl AdminQuery for ListFirings {
    const NAME: &str = "list-firings";
    type Output = Page<FiringRecord>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        node.read(move |history| self.read_for_follower(history)).await
    }
}

impl ListFirings {
    fn read_for_follower(&self, history: &OutboxReader) -> disk::Result<Page<FiringRecord>> {
        let Some(follower) = self.follower else { return self.read(history) };
        history.firing_followers.set(follower, self.choice.after);
        let last = history.progress.borrow().retention.last_firing;
        let page = self.read(history)?;
        if page.items.is_empty() && page.next.is_none() {
            history.firing_followers.set(follower, last);
        }
        Ok(page)
    }

    fn read(&self, history: &OutboxReader) -> disk::Result<Page<FiringRecord>> {
        if self.rules.is_empty() {
            return history.choose(&self.choice, self.limit);
        }
        // The rules are read one after another. A firing that comes meanwhile is left for the next page,
        // or it could move the cursor past one of a rule that was read before.
        let last = history.progress.borrow().retention.last_firing;
        let mut choice = self.choice.clone();
        if choice.is_newest_first && choice.after == 0 {
            choice.after = last + 1;
        }
        let mut merged = Page { items: Vec::new(), next: None, has_gap: false };
        for rule in &self.rules {
            choice.rule = Some(rule.clone());
            let mut page = history.choose(&choice, self.limit)?;
            if !choice.is_newest_first {
                page.items.retain(|firing| firing.event.number <= last);
                page.next = page.next.map(|next| next.min(last.max(choice.after)));
            }
            self.merge(&mut merged, page);
        }
        Ok(merged)
    }

    /// The merged page ends where the shorter page ends, since the firings after that are not all known.
    fn merge(&self, merged: &mut Page<FiringRecord>, page: Page<FiringRecord>) {
        let rank =
            |number: u64| if self.choice.is_newest_first { u64::MAX - number } else { number };
        merged.has_gap |= page.has_gap;
        merged.next = merged.next.into_iter().chain(page.next).min_by_key(|next| rank(*next));
        merged.items.extend(page.items);
        merged.items.sort_by_key(|firing| rank(firing.event.number));
        if let Some(next) = merged.next {
            merged.items.retain(|firing| rank(firing.event.number) <= rank(next));
        }
        if merged.items.len() > self.limit {
            merged.items.truncate(self.limit);
            merged.next = merged.items.last().map(|firing| firing.event.number);
        }
    }
}
