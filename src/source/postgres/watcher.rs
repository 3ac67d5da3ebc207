//! Keeps one database's triggers in step with the rules, and moves its queue into the journal.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use prometheus::{IntGaugeVec, register_int_gauge_vec};
use tokio::sync::{oneshot, watch};
use tokio::task::block_in_place;
use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};
use triplewire_engine::rules::{RuleSet, Table};
use triplewire_sparql::term::{Name, digest};

use super::columns::Columns;
use super::queue::Batch;
use super::schema::Schema;
use super::triggers::Placed;
use super::{Database, Result, describe};
use crate::config::{DATABASE_PAUSE, DATABASE_TIME, TABLE_CHECK_PAUSE, TABLE_POLL};
use crate::outbox::OutboxReader;
use crate::pipeline::{Handle, Proposal, Statistics};
use crate::trigger::table_rules;

static READING: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "Whether the changes of a database are being read";
    register_int_gauge_vec!("triplewire_database_up", help, &["database"])
        .expect("its name is its own")
});

/// A *watch* is one operation on one table. These are the rules of each, by its name in the database.
type Watches<'r> = BTreeMap<String, Vec<(&'r Name, &'r Table)>>;

pub struct Watcher {
    pub database: Database,
    /// Sets this process apart from one with a copy of its data directory.
    pub lease_holder: String,
    pub rules: watch::Receiver<Arc<RuleSet>>,
    pub commits: Handle,
    pub history: OutboxReader,
    /// It is dropped once the triggers are in place, or that has failed.
    pub starting: Option<oneshot::Sender<Infallible>>,
    /// What was last logged of each rule that is in trouble.
    pub troubles: HashMap<Name, String>,
}

impl Watcher {
    pub async fn run(mut self) {
        loop {
            let Err(error) = self.follow().await;
            let (name, rules) = (self.database.name.clone(), self.rules.borrow().clone());
            READING.with_label_values(&[&*name]).set(0);
            let cause = format!("the database {name} is not being read: {}", describe(&*error));
            let rules = self.watches(&rules).into_values().flatten();
            self.report(rules.map(|(rule, _)| (rule.clone(), cause.clone())).collect());
            self.starting = None;
            sleep(DATABASE_PAUSE).await;
        }
    }

    /// Sets its schema, its triggers and its cursor apart from those of any other server or database.
    fn id(&self) -> u128 {
        digest(["postgres", &self.history.directory, &self.database.name])
    }

    fn watches<'r>(&self, rules: &'r RuleSet) -> Watches<'r> {
        let (mut watches, id) = (Watches::new(), self.id());
        for (rule, table) in table_rules(rules).filter(|it| it.1.database == self.database.name) {
            let name = name_of(digest([format!("{id} {:?} {}", table.on, table.name)]));
            watches.entry(name).or_default().push((rule, table));
        }
        watches
    }

    async fn follow(&mut self) -> Result<Infallible> {
        let name = self.database.name.clone();
        let schema_name = name_of(self.id());
        let is_starting = self.starting.is_some();
        let opening =
            Schema::open(&self.database.connector, &schema_name, &self.lease_holder, is_starting);
        let mut schema = in_time(opening).await?;
        if is_starting {
            info!("the changes of the database {name} wait in its schema {schema_name}");
            for other in in_time(schema.neighbours()).await? {
                warn!(
                    "the database {name} also has {other}; if its server is gone for good, run DROP SCHEMA {other} CASCADE"
                );
            }
        }
        loop {
            let (rules, end) =
                (self.rules.borrow_and_update().clone(), Instant::now() + TABLE_CHECK_PAUSE);
            let watches = self.watches(&rules);
            let troubles = in_time(self.align(&mut schema, &watches)).await?;
            self.starting = None;
            let mut troubles = Some(troubles);
            while !self.rules.has_changed()? && (troubles.is_some() || Instant::now() < end) {
                let was_empty = !in_time(self.forward(&mut schema, &watches)).await?;
                READING.with_label_values(&[&*name]).set(1);
                troubles.take().into_iter().for_each(|it| self.report(it));
                if was_empty {
                    _ = timeout(TABLE_POLL, self.rules.clone().changed()).await;
                }
            }
        }
    }

    /// Gives the trouble of each rule that has any. One table's does not hold up the others.
    async fn align(
        &self,
        schema: &mut Schema,
        watches: &Watches<'_>,
    ) -> Result<HashMap<Name, String>> {
        let txn = schema.begin().await?;
        let mut present = txn.watches().await?;
        txn.update_grants().await?;
        txn.name_relations().await?;
        txn.commit().await?;
        let mut troubles = HashMap::new();
        for (watch, rules) in watches {
            let table = rules[0].1;
            let columns = self.place(schema, watch, table, &mut present).await;
            let columns =
                columns.map_err(|it| format!("{} is not watched: {}", table.name, describe(&*it)));
            for (rule, table) in rules {
                let checked =
                    columns.as_ref().map_err(String::clone).and_then(|it| it.check(table));
                troubles.extend(checked.err().map(|cause| ((*rule).clone(), cause)));
            }
        }
        for watch in present.keys() {
            if let Err(error) = unwatch(schema, watch).await {
                warn!("the trigger {watch} cannot be dropped yet: {}", describe(&*error));
            }
        }
        Ok(troubles)
    }

    /// Takes the watch out of `present`, unless its trigger must go.
    async fn place(
        &self,
        schema: &mut Schema,
        watch: &str,
        table: &Table,
        present: &mut HashMap<String, Placed>,
    ) -> Result<Columns> {
        let placed = present.remove(watch);
        let txn = schema.begin().await?;
        let found = txn.find(&table.name).await?;
        let found = found.inspect_err(|_| present.extend(placed.map(|it| (watch.into(), it))))?;
        let columns = txn.columns(found.oid).await?;
        if let Some(placed) = placed.filter(|placed| placed.table == Some(found.oid)) {
            txn.commit().await?;
            return if placed.is_disabled {
                Err("its trigger is disabled".into())
            } else {
                Ok(columns)
            };
        }
        txn.watch(watch, table.on, &found).await?;
        txn.commit().await?;
        let Table { on, name, database, .. } = table;
        let what = format!("each {on:?} of {name} in the database {database}");
        match placed {
            None => info!("watching {what}"),
            _ => warn!("watching {what} again; changes since it lost its trigger are missed"),
        }
        Ok(columns)
    }

    /// Tells whether there was a batch. One that the journal has already is only finished.
    async fn forward(&self, schema: &mut Schema, watches: &Watches<'_>) -> Result<bool> {
        if !schema.has_rows().await? {
            return Ok(false);
        }
        let last = self.history.cursor(self.id())?;
        let txn = schema.begin().await?;
        let Some(Batch { number, rows }) = txn.take(last).await? else { return Ok(false) };
        // These rows may be for a rule that has just come.
        if self.rules.has_changed()? {
            return Ok(true);
        }
        let (rows, unwatched): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| watches.contains_key(&row.watch));
        if !unwatched.is_empty() {
            warn!("{} changed rows are dropped, since their rules are gone", unwatched.len());
        }
        let mut tables = HashMap::new();
        for row in &rows {
            if let Entry::Vacant(entry) = tables.entry(row.table) {
                entry.insert(txn.columns(row.table).await?);
            }
        }
        // The database must keep which rows the batch has before the journal gets its number.
        txn.commit().await?;
        let (mut events, mut misses, now) =
            (Vec::new(), Statistics::default(), self.commits.clock.now());
        block_in_place(|| {
            for row in &rows {
                let change = tables[&row.table].change(&row.versions)?;
                let fired = change.events(&watches[&row.watch], now, &mut misses);
                events.extend(fired.into_iter().map(|event| (number, event)));
            }
            Ok::<_, serde_json::Error>(())
        })?;
        self.commits.submit(Proposal::Numbered(self.id(), events), None).await?;
        self.commits.note(misses);
        let txn = schema.begin().await?;
        txn.finish(number).await?;
        txn.commit().await?;
        Ok(true)
    }

    /// Makes each trouble its rule's last error, and logs those that come or go.
    fn report(&mut self, troubles: HashMap<Name, String>) {
        let (mut tally, now) = (Statistics::default(), self.commits.clock.now());
        for (rule, cause) in &troubles {
            tally.of(rule).error = Some((now, cause.clone()));
            if self.troubles.get(rule) != Some(cause) {
                warn!(%rule, "rule {rule}: {cause}");
            }
        }
        for rule in self.troubles.keys().filter(|rule| !troubles.contains_key(*rule)) {
            info!(%rule, "rule {rule} has no more trouble with its table");
        }
        self.commits.note(tally);
        self.troubles = troubles;
    }
}

async fn unwatch(schema: &mut Schema, watch: &str) -> Result<()> {
    let txn = schema.begin().await?;
    txn.unwatch(watch).await?;
    txn.commit().await
}

fn name_of(id: u128) -> String {
    format!("triplewire_{:016x}", id as u64)
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(DATABASE_TIME, work).await.map_err(|_| format!("no answer in {DATABASE_TIME:?}"))?
}
