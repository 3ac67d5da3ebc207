//! Lists the open instances of complex events, and the earlier versions that some of them belong to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::{FoundInstances, OpenInstance};
use triplewire_engine::rules::RuleSet;
use triplewire_engine::search::Search;
use triplewire_sparql::term::{Name, Time};

use super::{AdminQuery, Node, Result};
use crate::config::{PAGE_BYTES, SEARCH_STEPS};
use crate::history::Page;

const READ_TOGETHER: usize = 128;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct InstanceFilter {
    /// An empty list stands for all rules.
    pub rules: Vec<Name>,
    /// It goes by the time of an instance's first event.
    pub search: Search,
}

/// Asks for a page of open instances, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListInstances {
    pub filter: InstanceFilter,
    /// The page starts after the instance with this id.
    pub after: u64,
    pub limit: usize,
}

impl AdminQuery for ListInstances {
    const NAME: &str = "list-instances";
    type Output = Page<OpenInstance>;

    /// It reads a few at a time, so that no write waits for a whole page.
    async fn at(self, node: &Node) -> Result<Self::Output> {
        let filter = Arc::new(self.filter);
        let mut items = Vec::<OpenInstance>::new();
        let mut bytes = 0;
        let mut after = self.after;
        for _ in 0..SEARCH_STEPS {
            let is_full = items.len() >= self.limit || bytes > PAGE_BYTES;
            // A full page only looks whether another follows.
            let count = if is_full { 1 } else { (self.limit - items.len()).min(READ_TOGETHER) };
            let filter = filter.clone();
            let step = node.commits.inspect(move |machine| {
                let is_chosen =
                    |rule: &Name| filter.rules.is_empty() || filter.rules.contains(rule);
                machine.engine.find_instances(is_chosen, &filter.search, after, count)
            });
            let FoundInstances { instances, read_until } = step.await?;
            if is_full && !instances.is_empty() {
                break;
            }
            bytes += instances.iter().map(|instance| instance.fields.bytes()).sum::<usize>();
            items.extend(instances);
            let Some(last) = read_until else {
                return Ok(Page { items, next: None, has_gap: false });
            };
            after = last;
        }
        Ok(Page { items, next: Some(after), has_gap: false })
    }
}

/// Asks for the earlier versions of the named rule that still have instances.
#[derive(Serialize, Deserialize)]
pub struct ListVersions(pub Name);

#[derive(Serialize, Deserialize)]
pub struct Version {
    /// All rules, as they were then.
    #[serde(deserialize_with = "crate::action::deserialize_rules")]
    pub rules: Arc<RuleSet>,
    pub replaced: Time,
    pub instances: usize,
}

impl AdminQuery for ListVersions {
    const NAME: &str = "list-versions";
    type Output = Vec<Version>;

    async fn at(self, node: &Node) -> Result<Self::Output> {
        let versions =
            node.commits.inspect(move |machine| machine.engine.earlier_versions(&self.0));
        let versions = versions.await?.into_iter();
        Ok(versions
            .map(|own| Version {
                rules: own.rules,
                replaced: own.replaced,
                instances: own.instances,
            })
            .collect())
    }
}
