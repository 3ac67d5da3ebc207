//! Keeps recent firings and changes, and each delivery until its action has run. It sends nothing.

mod delivery;
mod exports;
mod firings;
mod history;
mod lanes;
mod ledger;
mod notice;
mod queue;
mod schedule;
mod tables;
mod trail;
mod trim;

use std::collections::HashMap;
use std::sync::Arc;

use redb::{Database, ReadableDatabase, ReadableTable};
use tokio::sync::watch;
use triplewire_engine::rules::{Action, ActionKinds, StoredAction};
use triplewire_sparql::term::{Name, Time};

use crate::config::{Limits, RUN_BYTES, RUN_DELIVERIES};
use crate::disk::{self, DiskError, Result};
pub use delivery::{Delivery, DeliveryBatch, DeliveryResult, Failure, OrderingKey, Outcome};
pub use exports::Export;
pub use history::{Choice, OutboxReader, Page};
pub use ledger::OutboxTxn;
pub use notice::{FiringRecord, firing_id};
use schedule::Schedule;
use tables::*;
pub use tables::{Patch, Progress, layouts};
pub use trail::{AttemptEvent, DeliveryLog, Entry};

pub struct Outbox {
    database: Arc<Database>,
    /// The id of the data directory.
    directory: String,
    limits: Limits,
    pub progress: Progress,
    /// The progress that readers can see.
    published: watch::Sender<Progress>,
    actions: HashMap<Name, Arc<Action>>,
    schedule: Schedule,
}

impl Outbox {
    pub fn open(
        database: Arc<Database>,
        directory: String,
        kinds: ActionKinds,
        limits: Limits,
    ) -> Result<Self> {
        let transaction = disk::lazy_transaction(&database)?;
        drop((transaction.open_table(DEAD)?, transaction.open_table(FORGOTTEN)?));
        drop((transaction.open_table(CHANGES)?, transaction.open_table(EVENT_IDS)?));
        drop((transaction.open_table(CURSORS)?, transaction.open_table(EXPORTS)?));
        drop(transaction.open_table(EVENT_IDS_BY_TIME)?);
        let progress = Progress::read(&transaction.open_table(PROGRESS)?)?;
        let mut actions = HashMap::new();
        for entry in transaction.open_table(ACTIONS)?.iter()? {
            let (id, action) = entry?;
            let action = disk::decode::<StoredAction>(action.value())?.restore(kinds);
            let action = action.map_err(|error| DiskError::Damaged(error.to_string()))?;
            actions.insert(id.value().into(), Arc::new(action));
        }
        transaction.commit()?;
        let (published, mut schedule) = (Default::default(), Schedule::default());
        progress.backlog.keys().for_each(|action| schedule.offer(action, Time::default()));
        let mut outbox =
            Self { database, directory, limits, progress, published, actions, schedule };
        outbox.write(|_| Ok(()))?;
        Ok(outbox)
    }

    pub fn history(&self) -> OutboxReader {
        let (database, directory) = (self.database.clone(), self.directory.as_str().into());
        OutboxReader { database, directory, progress: self.published.subscribe() }
    }

    /// Runs `work` in a transaction that the journal could do again.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut OutboxTxn<'_>) -> Result<T>) -> Result<T> {
        let transaction = disk::lazy_transaction(&self.database)?;
        let mut ledger = OutboxTxn::open(self, &transaction)?;
        let result = work(&mut ledger)?;
        ledger.finish()?;
        transaction.commit()?;
        self.published.send_replace(self.progress.clone());
        Ok(result)
    }

    pub fn action(&self, id: &str) -> Result<Arc<Action>> {
        let lost = || DiskError::Damaged(format!("the action {id} is not stored"));
        self.actions.get(id).cloned().ok_or_else(lost)
    }

    /// When [`Self::start`] will next have something to give, unless an outcome comes first.
    pub fn next_due(&self) -> Option<Time> {
        self.schedule.next_due().filter(|_| !self.progress.is_mute)
    }

    /// The runs that are due. A lane gives no other until its [`Outcome`] is settled.
    pub fn start(&mut self, now: Time) -> Result<Vec<DeliveryBatch>> {
        if self.next_due().is_none_or(|due| due > now) {
            return Ok(Vec::new());
        }
        let transaction = self.database.begin_read()?;
        let started = self.schedule.start(&transaction.open_table(TURNS)?, now)?;
        let (lanes, pending) = (transaction.open_table(LANES)?, transaction.open_table(PENDING)?);
        let run = |(id, lane): (Name, OrderingKey)| {
            let (action, mut deliveries, mut bytes) = (self.action(&id)?, Vec::new(), 0);
            let mut room = action.batch().unwrap_or(RUN_DELIVERIES);
            for delivery in in_lane(&lanes, &pending, lane)? {
                let delivery = delivery?;
                bytes += pending.get(delivery.id)?.map_or(0, |entry| entry.value().len());
                if deliveries.len() >= room || delivery.not_before > now {
                    break;
                }
                // A delivery that has failed before will likely fail again, and block the rest.
                if let Some(failure) = &delivery.failure {
                    room = room.min(deliveries.len() + failure.together);
                }
                deliveries.push(delivery);
                if bytes > RUN_BYTES {
                    break;
                }
            }
            Ok(DeliveryBatch { lane, action, deliveries })
        };
        started.into_iter().map(run).collect()
    }

    /// Whether every run has been settled.
    pub fn is_idle(&self) -> bool {
        self.schedule.is_idle()
    }
}

fn in_lane<'t>(
    lanes: &'t impl ReadableTable<(OrderingKey, u64, u64), i64>,
    pending: &'t impl ReadableTable<u64, &'static [u8]>,
    lane: OrderingKey,
) -> Result<impl Iterator<Item = Result<Delivery>>> {
    Ok(lanes.range((lane, 0, 0)..=(lane, u64::MAX, u64::MAX))?.map(|entry| {
        let id = entry?.0.value().2;
        let lost = || DiskError::Damaged(format!("delivery {id} is not stored"));
        disk::decode(pending.get(id)?.ok_or_else(lost)?.value())
    }))
}
