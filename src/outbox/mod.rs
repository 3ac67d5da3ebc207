//! Keeps each delivery until its action has run, and says which deliveries go next. It sends nothing.
//!
//! Its database also has the history, the ids by which repeated events are recognised, and a cluster's
//! exports, so that one transaction applies a batch of records to all of them.

mod dedup;
mod delivery;
mod exports;
mod ordering;
mod progress;
mod queue;
mod reader;
mod schedule;
mod search;
mod tables;
mod txn;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tokio::sync::watch;
use triplewire_engine::rules::{Action, ActionKinds, StoredAction};
use triplewire_sparql::term::{Name, Time};

use crate::config::{BATCH_DELIVERIES, BATCH_DELIVERY_BYTES, CAUGHT_UP_PERIOD, Limits};
use crate::disk::buffered::{Database, ReadableTable};
use crate::disk::{self, DiskError, Result};
use crate::history::{HistoryReader, HistoryTxn, PROGRESS, SegmentBuilder};
pub use delivery::{Delivery, DeliveryBatch, DeliveryResult, Failure, OrderingKey, Outcome};
use exports::ClusterState;
pub use exports::Export;
pub use progress::{Failures, Progress};
pub use reader::{DeliveryLog, ListedDelivery, OutboxReader};
use schedule::Schedule;
pub use search::DeliveryFilter;
use search::IndexProgress;
pub use tables::layouts;
use tables::*;
pub use txn::OutboxTxn;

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
    reader: HistoryReader,
    index: IndexProgress,
    /// What the history's transactions hand on to each other.
    unindexed_firings: SegmentBuilder,
    /// When [`Self::caught_up`] last looked, and the id of the last delivery then.
    last_report: (Time, u64),
}

impl Outbox {
    pub fn open(
        database: Arc<Database>,
        directory: String,
        kinds: ActionKinds,
        limits: Limits,
    ) -> Result<Self> {
        let transaction = database.begin_write()?;
        // A backup cannot read a table that has never been opened.
        HistoryTxn::create_tables(&transaction)?;
        transaction.open_table(DEAD)?;
        transaction.open_table(EVENT_IDS)?;
        transaction.open_table(EVENT_IDS_BY_TIME)?;
        transaction.open_table(CURSORS)?;
        transaction.open_table(EXPORTS)?;
        let mut progress: Progress = match transaction.open_table(PROGRESS)?.get(())? {
            Some(row) => disk::decode(row.value())?,
            None => Progress::default(),
        };
        if progress.failures.is_none() {
            progress.failures = Some(BTreeMap::new());
            for table in [PENDING, DEAD] {
                for row in transaction.open_table(table)?.iter()? {
                    progress.count_failure(&disk::decode(row?.1.value())?, 1);
                }
            }
        }
        let mut actions = HashMap::new();
        for entry in transaction.open_table(ACTIONS)?.iter()? {
            let (id, action) = entry?;
            let action = disk::decode::<StoredAction>(action.value())?.restore(kinds);
            let action = action.map_err(|error| DiskError::Damaged(error.to_string()))?;
            actions.insert(id.value().into(), Arc::new(action));
        }
        transaction.commit()?;
        let mut schedule = Schedule::default();
        for action in progress.backlog.keys() {
            schedule.offer(action, Time::default());
        }
        let published = watch::Sender::default();
        let mut outbox = Self {
            reader: HistoryReader::new(database.clone()),
            database,
            directory,
            limits,
            progress,
            published,
            actions,
            schedule,
            index: IndexProgress::default(),
            unindexed_firings: SegmentBuilder::default(),
            last_report: (Time::default(), 0),
        };
        outbox.write(|txn| txn.history.resume_index())?;
        Ok(outbox)
    }

    pub fn history(&self) -> OutboxReader {
        OutboxReader {
            database: self.database.clone(),
            history: self.reader.clone(),
            directory: self.directory.as_str().into(),
            progress: self.published.subscribe(),
        }
    }

    /// Runs `work` in a transaction that a crash may undo, since the log can repeat it.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut OutboxTxn<'_>) -> Result<T>) -> Result<T> {
        let database = self.database.clone();
        let transaction = database.begin_write()?;
        let mut txn = OutboxTxn::open(self, &transaction)?;
        let result = work(&mut txn)?;
        txn.finish()?;
        transaction.commit()?;
        self.published.send_replace(self.progress.clone());
        Ok(result)
    }

    pub fn action(&self, id: &str) -> Result<Arc<Action>> {
        let missing = || DiskError::Damaged(format!("the action {id} is not stored"));
        self.actions.get(id).cloned().ok_or_else(missing)
    }

    /// When [`Self::start`] will next have something to give, unless an outcome comes first.
    pub fn next_due(&self) -> Option<Time> {
        self.schedule.next_due().filter(|_| !self.progress.actions_disabled)
    }

    /// The batches that are due. An ordering key gets no other batch until its [`Outcome`] is settled.
    pub fn start(&mut self, now: Time) -> Result<Vec<DeliveryBatch>> {
        if self.next_due().is_none_or(|due| due > now) {
            return Ok(Vec::new());
        }
        let transaction = self.database.begin_read();
        let started = self.schedule.start(&transaction.open_table(READY)?, now)?;
        let ordered = transaction.open_table(ORDERED)?;
        let pending = transaction.open_table(PENDING)?;
        let mut batches = Vec::new();
        for (action, key) in started {
            batches.push(read_batch(&ordered, &pending, self.action(&action)?, key, now)?);
        }
        Ok(batches)
    }

    /// Every so often, those actions that report to their receivers and have sent all that they had the last time,
    /// each with its ordering key.
    pub fn caught_up<'a>(
        &mut self,
        actions: impl Iterator<Item = &'a Arc<Action>>,
        now: Time,
    ) -> Result<Vec<(Arc<Action>, OrderingKey)>> {
        let (time, last_id) = self.last_report;
        if now < time + CAUGHT_UP_PERIOD
            || self.progress.actions_disabled
            || self.progress.cluster.is_front_end()
        {
            return Ok(Vec::new());
        }
        self.last_report = (now, self.progress.offsets.last_delivery);
        let mut caught_up = Vec::new();
        for action in actions.filter(|action| action.properties().reports_when_caught_up) {
            let key =
                delivery::batch_key(action) ^ OrderingKey::from(self.progress.cluster.first_id());
            let ordered = self.database.begin_read().open_table(ORDERED)?;
            let oldest =
                ordered.range((key, 0, 0)..=(key, u64::MAX, u64::MAX))?.next().transpose()?;
            if oldest.is_none_or(|(place, _)| last_id > 0 && place.value().2 > last_id) {
                caught_up.push((action.clone(), key));
            }
        }
        Ok(caught_up)
    }

    /// Whether every batch that was started has been settled.
    pub fn is_idle(&self) -> bool {
        self.schedule.is_idle()
    }
}

/// The first deliveries of an ordering key that are due, as many as go together.
fn read_batch(
    ordered: &impl ReadableTable<OrderedKey, i64>,
    pending: &impl ReadableTable<u64, &'static [u8]>,
    action: Arc<Action>,
    key: OrderingKey,
    now: Time,
) -> Result<DeliveryBatch> {
    let mut deliveries = Vec::new();
    let mut bytes = 0;
    let mut max_deliveries = action.batch().unwrap_or(BATCH_DELIVERIES);
    for row in ordered.range((key, 0, 0)..=(key, u64::MAX, u64::MAX))? {
        if deliveries.len() >= max_deliveries || bytes > BATCH_DELIVERY_BYTES {
            break;
        }
        let (place, due) = row?;
        if due.value() == NEVER_DUE {
            break;
        }
        let (_, _, id) = place.value();
        let missing = || DiskError::Damaged(format!("delivery {id} is not stored"));
        let stored = pending.get(id)?.ok_or_else(missing)?;
        let delivery: Delivery = disk::decode(stored.value())?;
        if delivery.not_before > now || delivery.action.as_ref() != Some(&action.id) {
            break;
        }
        // A delivery that has failed before will likely fail again, and block the rest.
        if let Some(failure) = &delivery.failure {
            max_deliveries = max_deliveries.min(deliveries.len() + failure.together);
        }
        bytes += stored.value().len();
        deliveries.push(delivery);
    }
    Ok(DeliveryBatch { ordering_key: key, action, deliveries })
}
