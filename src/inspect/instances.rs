//! Lists the open instances of complex events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Open;
use triplewire_engine::event::Cause;
use triplewire_sparql::term::{Fields, Name, Time};

use super::{AdminQuery, Node, Result};
use crate::outbox::Page;
use crate::pipeline::StateMachine;

/// Asks for a page of open instances, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListInstances {
    /// The rules whose instances are listed. An empty list stands for all rules.
    pub rules: Vec<Name>,
    /// The page starts after the instance with this id.
    pub after: u64,
    pub limit: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub id: u64,
    pub rule: Name,
    pub stage: usize,
    /// Whether the stage is complete, and the instance waits for the answer to a condition.
    pub is_checking: bool,
    pub deadline: Option<Time>,
    pub fields: Fields,
    pub causes: Vec<Cause>,
}

impl AdminQuery for ListInstances {
    const NAME: &str = "list-instances";
    type Found = Page<Instance>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        let Self { rules, after, limit } = self;
        let page = node.commits.inspect(move |StateMachine { engine, .. }| {
            let mut oldest = BTreeMap::new();
            let names = engine.rules().rules.iter().map(|rule| &rule.name);
            for name in names.filter(|name| rules.is_empty() || rules.contains(name)) {
                for open in engine.open(name).filter(|open| open.id > after) {
                    oldest.insert(open.id, (name, open));
                    if oldest.len() > limit + 1 {
                        oldest.pop_last();
                    }
                }
            }
            let next =
                oldest.keys().take(limit).next_back().copied().filter(|_| oldest.len() > limit);
            let items = oldest.into_values().take(limit).map(|(rule, open)| {
                let Open { id, stage, is_checking, deadline, .. } = open;
                let (rule, fields, causes) =
                    (rule.clone(), open.fields.clone(), open.causes.into());
                Instance { id, rule, stage, is_checking, deadline, fields, causes }
            });
            Page { items: items.collect(), next, has_gap: false }
        });
        page.await
    }
}
