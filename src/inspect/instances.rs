//! Lists the open instances of complex events.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::OpenInstance;
use triplewire_sparql::term::Name;

use super::{AdminQuery, Node, Result};
use crate::config::PAGE_BYTES;
use crate::history::Page;

const READ_TOGETHER: usize = 128;

/// Asks for a page of open instances, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListInstances {
    /// The rules whose instances are listed. An empty list stands for all rules.
    pub rules: Vec<Name>,
    /// The page starts after the instance with this id.
    pub after: u64,
    pub limit: usize,
}

impl AdminQuery for ListInstances {
    const NAME: &str = "list-instances";
    type Output = Page<OpenInstance>;

    /// It reads a few at a time, so that no write waits for a whole page.
    async fn at(self, node: &Node) -> Result<Self::Output> {
        let rules: Arc<[Name]> = self.rules.into();
        let mut items = Vec::<OpenInstance>::new();
        let mut bytes = 0;
        loop {
            let after = items.last().map_or(self.after, |last| last.id);
            let is_full = items.len() >= self.limit || bytes > PAGE_BYTES;
            // A full page only looks whether another follows.
            let count = if is_full { 1 } else { (self.limit - items.len()).min(READ_TOGETHER) };
            let rules = rules.clone();
            let read = node.commits.inspect(move |machine| {
                machine.engine.open_instances(
                    |rule| rules.is_empty() || rules.contains(rule),
                    after,
                    count,
                )
            });
            let more = read.await?;
            if is_full || more.is_empty() {
                return Ok(Page { items, next: more.first().map(|_| after), has_gap: false });
            }
            bytes += more.iter().map(|instance| instance.fields.bytes()).sum::<usize>();
            items.extend(more);
        }
    }
}
