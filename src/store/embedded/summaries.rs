//! The summaries of live queries, as two tables beside the quads. They change in the transactions that change the quads,
//! so no record is needed for them, and a backup leaves them out.

use std::collections::HashSet;
use std::io::{BufReader, BufWriter, Seek};
use std::ops::{Bound, ControlFlow};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use triplewire_engine::rules::Rule;
use triplewire_sparql::guard::{self, Deadline, Stopped};
use triplewire_sparql::limits::{Cap, memory};
use triplewire_sparql::standing::{
    Amount, Changed, Entries, Standing, Summaries, SummaryChanges, SummaryState, after_prefix,
};
use triplewire_sparql::term::{Fields, Time};

use super::Store;
use super::tables::{Access, TableSet, Tables};
use crate::config::{SUMMARY_POLL, SUMMARY_SPOOL_BYTES, SUMMARY_STEP_ROWS};
use crate::disk::buffered::{ReadableTable, WriteTransaction};
use crate::disk::{DiskError, Result};
use crate::store::UpdateError;
use crate::store::live::{LiveQuery, States, lock};

fn stored_key(id: u128, key: &[u8]) -> Vec<u8> {
    [&id.to_be_bytes(), key].concat()
}

fn amount(text: &str) -> Result<Amount> {
    text.parse().map_err(|_| DiskError::Damaged("a summary has an amount that is no number".into()))
}

fn or_stop<T>(read: Result<T>) -> T {
    guard::tick_current();
    read.unwrap_or_else(|error| guard::stop(Stopped::Upstream(error.to_string())))
}

impl<A: Access> Tables<A> {
    fn summary_state(&self, id: u128) -> Result<Option<SummaryState>> {
        let is_ready = self.summaries.get(id)?.map(|is_ready| is_ready.value());
        Ok(is_ready
            .map(|is_ready| if is_ready { SummaryState::Ready } else { SummaryState::Building }))
    }

    fn amounts_of(
        &self,
        id: u128,
        prefix: &[u8],
    ) -> Result<impl DoubleEndedIterator<Item = Result<(Vec<u8>, Amount)>> + use<'_, A>> {
        let first = stored_key(id, prefix);
        let end = after_prefix(&first);
        let end = end.as_deref().map_or(Bound::Unbounded, Bound::Excluded);
        Ok(self.amounts.range((Bound::Included(&first[..]), end))?.map(|entry| {
            let (key, text) = entry?;
            Ok((key.value()[size_of::<u128>()..].to_vec(), amount(text.value())?))
        }))
    }

    /// The id of some amounts that belong to no summary.
    fn first_dropped(&self) -> Result<Option<u128>> {
        let mut next = Some(0_u128);
        while let Some(from) = next
            && let Some(entry) = self.amounts.range(&from.to_be_bytes()[..]..)?.next()
        {
            let id = u128::from_be_bytes(entry?.0.value().as_chunks().0[0]);
            if self.summary_state(id)?.is_none() {
                return Ok(Some(id));
            }
            next = id.checked_add(1);
        }
        Ok(None)
    }
}

impl<A: Access> Summaries for Tables<A> {
    fn state(&self, id: u128) -> Option<SummaryState> {
        or_stop(self.summary_state(id))
    }

    fn entries(&self, id: u128, prefix: &[u8], is_descending: bool) -> Entries<'_> {
        let entries = or_stop(self.amounts_of(id, prefix)).map(or_stop);
        if is_descending { Box::new(entries.rev()) } else { Box::new(entries) }
    }
}

impl Tables<&WriteTransaction<'_>> {
    pub(super) fn add_amounts(&mut self, id: u128, changes: SummaryChanges) -> Result<()> {
        for (key, change) in changes {
            let key = stored_key(id, &key);
            let stored = self.amounts.get(&*key)?.map(|text| amount(text.value())).transpose()?;
            match change + stored.unwrap_or_default() {
                sum if sum.is_zero() => drop(self.amounts.remove(&*key)?),
                sum => drop(self.amounts.insert(&*key, &*sum.to_string())?),
            }
        }
        Ok(())
    }

    /// Deletes some amounts of a summary that was dropped, and tells whether there were any.
    fn delete_amounts(&mut self, id: u128) -> Result<bool> {
        let keys = self.amounts_of(id, &[])?.take(SUMMARY_STEP_ROWS).map(|entry| Ok(entry?.0));
        let keys: Vec<_> = keys.collect::<Result<_>>()?;
        for key in &keys {
            self.amounts.remove(&*stored_key(id, key))?;
        }
        Ok(!keys.is_empty())
    }
}

/// The right to build one summary.
struct Claim<'s>(&'s Store, u128);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.0.building).remove(&self.1);
    }
}

impl Store {
    /// Follows the queries of these rules in place of those of the earlier ones.
    pub fn set_rules(&self, rules: &[Arc<Rule>]) -> Result<()> {
        self.live.set_rules(rules.iter().filter_map(|rule| rule.summarised_query()));
        self.needs_upkeep.store(true, Ordering::Relaxed);
        self.drop_unused_summaries()
    }

    /// Follows the queries of these rules too.
    pub fn add_rules(&self, rules: &[Arc<Rule>]) {
        for standing in rules.iter().filter_map(|rule| rule.summarised_query()) {
            self.live.add_rule(standing);
            self.needs_upkeep.store(true, Ordering::Relaxed);
        }
    }

    pub fn needs_upkeep(&self) -> bool {
        self.needs_upkeep.load(Ordering::Relaxed) || self.live.has_unheld()
    }

    /// Frees what nobody uses any more, and builds the summaries that rules lack. Writes go on meanwhile.
    pub fn upkeep(&self, deadline: &Deadline) -> Result<(), UpdateError> {
        self.needs_upkeep.store(false, Ordering::Relaxed);
        let work = || {
            self.drop_unused_summaries()?;
            while let Some(id) = self.live_tables()?.first_dropped()? {
                self.delete_dropped(id, deadline)?;
            }
            self.live.of_rules().iter().try_for_each(|query| self.build_summaries(query, deadline))
        };
        work().inspect_err(|_| self.needs_upkeep.store(true, Ordering::Relaxed))
    }

    /// Returns when all summaries of a query are ready. Writes go on meanwhile.
    pub fn build_summaries(
        &self,
        query: &LiveQuery,
        deadline: &Deadline,
    ) -> Result<(), UpdateError> {
        for &id in &query.standing.summaries {
            while self.live_tables()?.summary_state(id)? != Some(SummaryState::Ready) {
                deadline.check()?;
                if lock(&self.building).insert(id) {
                    self.build(&Claim(self, id), &query.standing, deadline)?;
                } else {
                    std::thread::sleep(SUMMARY_POLL);
                }
            }
        }
        Ok(())
    }

    /// The summary takes all changes from the moment of a snapshot, and then the members that the snapshot has. Those
    /// wait in a file, since no page of the database can be used again while the snapshot is open.
    fn build(
        &self,
        &Claim(_, id): &Claim<'_>,
        standing: &Standing,
        deadline: &Deadline,
    ) -> Result<(), UpdateError> {
        if self.live_tables()?.summary_state(id)? == Some(SummaryState::Ready) {
            return Ok(());
        }
        self.edit_summaries(|tables| tables.summaries.remove(id).map(drop))?;
        self.delete_dropped(id, deadline)?;
        let snapshot = self.edit_summaries(|tables| {
            tables.summaries.insert(id, false)?;
            self.live_tables()
        })?;
        let mut file = BufWriter::new(tempfile::spooled_tempfile(SUMMARY_SPOOL_BYTES));
        let mut count = Ok(0_usize);
        let bounds = (Time::default(), deadline.clone(), Cap::NONE);
        States::unchanged(&snapshot, &snapshot).evaluate(
            standing,
            &Changed::default(),
            bounds,
            |evaluation| {
                evaluation.members(id, |row| {
                    match (rmp_serde::encode::write(&mut file, row), &mut count) {
                        (Ok(()), Ok(count)) => *count += 1,
                        (written, _) => count = written.map(|()| 0),
                    }
                    if count.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                })
            },
        )?;
        drop(snapshot);
        let mut left = count.map_err(|error| DiskError::from(std::io::Error::other(error)))?;
        let mut file = file.into_inner().map_err(|error| DiskError::from(error.into_error()))?;
        file.rewind().map_err(DiskError::from)?;
        let mut file = BufReader::new(file);
        loop {
            let read = (0..left.min(SUMMARY_STEP_ROWS)).map(|_| rmp_serde::from_read(&mut file));
            let rows: Vec<Fields> = read
                .collect::<Result<_, _>>()
                .map_err(|error| DiskError::from(std::io::Error::other(error)))?;
            left -= rows.len();
            memory::has_room()?;
            let is_over = self.edit_summaries(|tables| {
                // A write may have had to drop it.
                if tables.summary_state(id)?.is_none() {
                    return Ok(true);
                }
                let changes =
                    guard::run(deadline.clone(), |_| standing.summarise(id, &rows, tables))?;
                tables.add_amounts(id, changes)?;
                tables.summaries.insert(id, left == 0)?;
                Ok::<_, UpdateError>(left == 0)
            })?;
            if is_over {
                return Ok(());
            }
            deadline.check()?;
        }
    }

    fn delete_dropped(&self, id: u128, deadline: &Deadline) -> Result<(), UpdateError> {
        let step = |tables: &mut Tables<&WriteTransaction<'_>>| {
            Ok::<_, DiskError>(tables.summary_state(id)?.is_none() && tables.delete_amounts(id)?)
        };
        while self.edit_summaries(step)? {
            deadline.check()?;
            // A write that waits gets its turn.
            std::thread::sleep(SUMMARY_POLL / 10);
        }
        Ok(())
    }

    fn drop_unused_summaries(&self) -> Result<()> {
        let transaction = self.database.begin_write()?;
        self.live.remove_unheld();
        let mut used = HashSet::<u128>::new();
        used.extend(self.live.all().iter().flat_map(|query| &query.standing.summaries));
        let mut has_dropped = false;
        for set in [TableSet::Own, TableSet::Known] {
            Tables::open(&transaction, set)?.summaries.retain_in(.., |id, _| {
                has_dropped |= !used.contains(&id);
                used.contains(&id)
            })?;
        }
        if has_dropped {
            transaction.commit()?;
        }
        Ok(())
    }

    /// No change of the quads is under way meanwhile.
    pub(super) fn edit_summaries<T, E: From<DiskError>>(
        &self,
        work: impl FnOnce(&mut Tables<&WriteTransaction<'_>>) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.database.begin_write()?;
        let result = work(&mut self.tables(&transaction, self.live_set())?)?;
        transaction.commit()?;
        Ok(result)
    }
}
