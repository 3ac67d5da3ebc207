//! Keeps recent firings, and each delivery until its action has run. It sends nothing itself.

mod cloud_event;
mod delivery;
mod history;
mod ledger;
mod schedule;
mod tables;

use std::collections::HashMap;
use std::sync::Arc;

use redb::{Database, ReadableDatabase, ReadableTable};

pub use cloud_event::firing_id;
pub use delivery::{Delivery, Failure, Lane, Outcome, Run};
pub use history::{History, Page};
pub use ledger::Ledger;
use schedule::Schedule;
use tables::{ACTIONS, DEAD, LANES, PENDING, RECORDED};

use crate::disk::{self, DiskError, Result};
use crate::event::{Name, Time};
use crate::limits::{RUN_BYTES, RUN_DELIVERIES};
use crate::rules::Action;

pub struct Outbox {
    database: Arc<Database>,
    /// The id of the data directory.
    directory: String,
    keep_firings: u64,
    recorded: u64,
    actions: HashMap<Name, Arc<Action>>,
    schedule: Schedule,
}

impl Outbox {
    pub fn open(database: Arc<Database>, directory: String, keep_firings: u64) -> Result<Self> {
        let transaction = disk::lazy_transaction(&database)?;
        transaction.open_table(DEAD)?;
        let recorded =
            transaction.open_table(RECORDED)?.get(())?.map_or(0, |number| number.value());
        let mut actions = HashMap::new();
        for entry in transaction.open_table(ACTIONS)?.iter()? {
            let (id, action) = entry?;
            actions.insert(id.value().into(), disk::decode(action.value())?);
        }
        transaction.commit()?;
        let mut outbox = Self {
            database,
            directory,
            keep_firings,
            recorded,
            actions,
            schedule: Schedule::default(),
        };
        outbox.write(|ledger| {
            let mut next = Some(Lane::MIN);
            while let Some(from) = next {
                next =
                    ledger.schedule_first(from..=Lane::MAX)?.and_then(|lane| lane.checked_add(1));
            }
            Ok(())
        })?;
        Ok(outbox)
    }

    pub fn history(&self) -> History {
        History(self.database.clone())
    }

    /// Runs `work` in a transaction that the journal could do again.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Ledger<'_>) -> Result<T>) -> Result<T> {
        let transaction = disk::lazy_transaction(&self.database)?;
        let mut ledger = Ledger::open(self, &transaction)?;
        let result = work(&mut ledger)?;
        ledger.finish()?;
        transaction.commit()?;
        Ok(result)
    }

    /// When [`Self::start`] will next have something to give, unless an outcome comes first.
    pub fn next_due(&self) -> Option<Time> {
        self.schedule.next_due()
    }

    /// The runs that are due. A lane gives no other until its [`Outcome`] is settled.
    pub fn start(&mut self, now: Time) -> Result<Vec<Run>> {
        let started = self.schedule.start(now);
        if started.is_empty() {
            return Ok(Vec::new());
        }
        let transaction = self.database.begin_read()?;
        let (lanes, pending) = (transaction.open_table(LANES)?, transaction.open_table(PENDING)?);
        let run = |(id, lane): (Name, Lane)| {
            let action = self.actions.get(&id).cloned();
            let action = action
                .ok_or_else(|| DiskError::Damaged(format!("the action {id} is not stored")))?;
            let (mut deliveries, mut bytes) = (Vec::new(), 0);
            for entry in lanes.range((lane, 0)..=(lane, u64::MAX))?.take(RUN_DELIVERIES) {
                let delivery = delivery_in(&pending, entry?.0.value().1, &id)?;
                bytes += delivery.event.len();
                // A delivery that has failed before will likely fail again, and block the rest.
                let is_last = bytes > RUN_BYTES || delivery.failure.is_some();
                deliveries.push(delivery);
                if is_last {
                    break;
                }
            }
            Ok(Run { lane, action, deliveries })
        };
        started.into_iter().map(run).collect()
    }

    /// Whether every run has been settled.
    pub fn is_idle(&self) -> bool {
        self.schedule.is_idle()
    }
}

fn delivery_in(
    pending: &impl ReadableTable<(u64, &'static str), &'static [u8]>,
    number: u64,
    action: &str,
) -> Result<Delivery> {
    let lost = || DiskError::Damaged(format!("delivery {number} of {action} is not stored"));
    disk::decode(pending.get((number, action))?.ok_or_else(lost)?.value())
}
