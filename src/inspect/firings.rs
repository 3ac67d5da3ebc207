//! A page of the firings of some rules, or of all.

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::Name;

use super::{AdminQuery, Node, Result};
use crate::disk;
use crate::outbox::{Choice, FiringRecord, OutboxReader, Page};

#[derive(Serialize, Deserialize)]
pub struct Firings {
    pub choice: Choice,
    /// If there are any, the choice is made for each of these rules.
    #[serde(default)]
    pub rules: Vec<Name>,
    pub limit: usize,
}

impl AdminQuery for Firings {
    const NAME: &str = "Firings";
    type Found = Page<FiringRecord>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        node.read(move |history| self.read(history)).await
    }
}

impl Firings {
    fn read(&self, history: &OutboxReader) -> disk::Result<Page<FiringRecord>> {
        if self.rules.is_empty() {
            return history.choose(&self.choice, self.limit);
        }
        // The rules are read one after another. A firing that comes meanwhile is left for the next page,
        // or it could move the cursor past one of a rule that was read before.
        let last = history.progress.borrow().last_firing;
        let mut choice = self.choice.clone();
        if choice.is_newest_first && choice.after == 0 {
            choice.after = last + 1;
        }
        let mut merged = Page { items: Vec::new(), next: None, has_gap: false };
        for rule in &self.rules {
            choice.rule = Some(rule.clone());
            let mut page = history.choose(&choice, self.limit)?;
            if !choice.is_newest_first {
                page.items.retain(|notice| notice.event.number <= last);
                page.next = page.next.map(|next| next.min(last.max(choice.after)));
            }
            self.merge(&mut merged, page);
        }
        Ok(merged)
    }

    /// The result ends where the first of the two ends, since the items after that are not all known.
    fn merge(&self, merged: &mut Page<FiringRecord>, page: Page<FiringRecord>) {
        let rank =
            |number: u64| if self.choice.is_newest_first { u64::MAX - number } else { number };
        merged.has_gap |= page.has_gap;
        merged.next = merged.next.into_iter().chain(page.next).min_by_key(|next| rank(*next));
        merged.items.extend(page.items);
        merged.items.sort_by_key(|notice| rank(notice.event.number));
        if let Some(next) = merged.next {
            merged.items.retain(|notice| rank(notice.event.number) <= rank(next));
        }
        if merged.items.len() > self.limit {
            merged.items.truncate(self.limit);
            merged.next = merged.items.last().map(|notice| notice.event.number);
        }
    }
}
