//! Firings, instances and deliveries, and an operator's orders about them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use triplewire_engine::engine::Open;
use triplewire_engine::event::Cause;
use triplewire_sparql::term::{Fields, Name, Time};

use super::{AdminQuery, Node, Result};
use crate::config::{ORDER_TIME, PAGE_ITEMS, SHOWN_ITEMS};
use crate::outbox::{Delivery, DeliveryLog, FiringRecord, Page, Patch};
use crate::pipeline::{AdminCommand, Proposal, StateMachine};
use crate::store::Side;
use crate::trigger::evidence;

/// Declares a look that only reads the history.
macro_rules! reads {
    ($(#[$doc:meta])* $name:ident($($field:ident: $type:ty),*) -> $found:ty, |$history:ident| $read:expr) => {
        $(#[$doc])*
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name { $(pub $field: $type),* }

        impl AdminQuery for $name {
            const NAME: &str = stringify!($name);
            type Found = $found;

            async fn at(self, node: &Node) -> Result<$found> {
                let Self { $($field),* } = self;
                node.read(move |$history| $read).await
            }
        }
    };
}

reads!(Firing(number: u64) -> Option<FiringRecord>, |it| it.firing(number));
reads!(
    /// The numbers between which the latest firings lie: the one before them, and their last.
    Latest(count: usize) -> (u64, u64),
    |it| {
        let last = it.progress.borrow().last_firing;
        Ok((it.before_latest(count)?, last))
    }
);
reads!(
    /// Which of these firings are kept.
    Kept(numbers: Vec<u64>) -> Vec<bool>,
    |it| numbers.iter().map(|number| Ok(it.firing(*number)?.is_some())).collect()
);
reads!(Trails(firing: u64, after: u64, limit: usize) -> Page<DeliveryLog>, |it| it.trails(firing, after, limit));
reads!(
    Deliveries(dead: bool, after: u64, limit: usize) -> Page<Delivery>,
    |it| it.deliveries(dead, after, limit)
);

/// Open instances, oldest first.
#[derive(Serialize, Deserialize)]
pub struct Instances {
    /// With none here or in `rule`, those of all rules.
    #[serde(default)]
    pub rules: Vec<Name>,
    /// How a front end that is not upgraded yet names its one rule.
    pub rule: Option<Name>,
    pub after: u64,
    pub limit: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Instance {
    pub id: u64,
    pub rule: Name,
    pub stage: usize,
    pub is_checking: bool,
    pub deadline: Option<Time>,
    pub fields: Fields,
    pub causes: Vec<Cause>,
}

impl AdminQuery for Instances {
    const NAME: &str = "instances";
    type Found = Page<Instance>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        let Self { mut rules, rule, after, limit } = self;
        rules.extend(rule);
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

/// What made each of these firings happen, if its rule watches this node's store.
#[derive(Serialize, Deserialize)]
pub struct Evidence(pub Vec<Cause>);

#[derive(Serialize, Deserialize)]
pub enum Shown {
    Backfill,
    Forgotten,
    Kept { origin: Name, size: usize, deleted: Vec<Fields>, inserted: Vec<Fields> },
}

impl AdminQuery for Evidence {
    const NAME: &str = "evidence";
    type Found = Vec<Option<Shown>>;

    async fn at(self, node: &Node) -> Result<Self::Found> {
        let rules = node.commits.inspect(|core| core.engine.rules().clone()).await?;
        node.read(move |history| {
            let mut patch: Option<Patch> = None;
            let show = |firing: Cause| {
                let rule = rules.get(&firing.rule).filter(|rule| rule.kind.on().is_some());
                let Some((rule, commit)) = rule.zip(firing.commit) else { return Ok(None) };
                if patch.as_ref().is_none_or(|it| it.commit != commit.get()) {
                    patch = history.change(commit.get())?;
                }
                let Some(Patch { change, origin, time, .. }) = &patch else {
                    let is_backfill = commit.get() > history.progress.borrow().forgotten_commit;
                    return Ok(Some(if is_backfill { Shown::Backfill } else { Shown::Forgotten }));
                };
                let quads = evidence(rule, &firing.fields, (change, origin, *time), SHOWN_ITEMS);
                let [deleted, inserted] = [Side::Before, Side::After].map(|side| {
                    quads.iter().filter(|it| it.0 == side).map(|it| it.1.clone()).collect()
                });
                let size = change.removed.len() + change.added.len();
                Ok(Some(Shown::Kept { origin: origin.clone(), size, deleted, inserted }))
            };
            self.0.into_iter().map(show).collect()
        })
        .await
    }
}

/// It finds how many instances or deliveries the order concerned.
#[derive(Serialize, Deserialize)]
pub struct Obey(pub AdminCommand);

impl AdminQuery for Obey {
    const NAME: &str = "obey";
    const TIME: Duration = ORDER_TIME;
    type Found = usize;

    async fn at(self, node: &Node) -> Result<usize> {
        Ok(node.commits.submit(Proposal::Order(self.0), None).await?.count)
    }
}

/// Retries or discards the dead letters that are there now, so that it ends even if they die again.
#[derive(Clone, Serialize, Deserialize)]
pub struct DeadLetters {
    pub action: Option<Name>,
    pub retry: bool,
}

impl AdminQuery for DeadLetters {
    const NAME: &str = "dead-letters";
    const TIME: Duration = ORDER_TIME;
    type Found = usize;

    async fn at(self, node: &Node) -> Result<usize> {
        let last = node.history.progress.borrow().last_delivery;
        let order = if self.retry { AdminCommand::Retry } else { AdminCommand::Discard };
        let is_chosen =
            |it: &&Delivery| it.id <= last && (self.action.is_none() || it.action == self.action);
        let (mut next, mut count) = (Some(0), 0);
        while let Some(after) = next.filter(|after| *after < last) {
            let page = Deliveries { dead: true, after, limit: PAGE_ITEMS }.at(node).await?;
            let ids = page.items.iter().filter(is_chosen).map(|it| it.id).collect();
            count += Obey(order(ids)).at(node).await?;
            next = page.next;
        }
        Ok(count)
    }
}
