//! Keeps one database's triggers in step with the rules, and moves its queue into the log.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::sync::LazyLock;

use backon::{ConstantBuilder, RetryableWithContext};
use prometheus::{IntGaugeVec, register_int_gauge_vec};
use tokio::sync::oneshot;
use tokio::task::block_in_place;
use tokio::time::{Instant, timeout};
use tracing::{info, warn};
use triplewire_engine::rules::{RuleSet, Table};
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::term::{Name, digest};

use super::columns::Columns;
use super::connect::Connector;
use super::error::{DatabaseError, Result};
use super::queue::QueueBatch;
use super::schema::Schema;
use super::triggers::InstalledTrigger;
use crate::config::{
    CAUGHT_UP_PERIOD, DATABASE_PAUSE, DATABASE_TIME, TABLE_CHECK_PAUSE, TABLE_POLL,
};
use crate::pipeline::Proposal;
use crate::source::event_source::SourceContext;
use crate::source::rule_errors::{ErrorLog, RuleErrors};
use crate::trigger::table_rules;

static DATABASE_UP: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let help = "Whether the changes of a database are being read";
    register_int_gauge_vec!("triplewire_database_up", help, &["database"])
        .expect("no other metric has this name")
});

/// A *watch* is one operation on one table. These are the rules of each, by its name in the database.
type Watches<'r> = BTreeMap<String, Vec<(&'r Name, &'r Table)>>;

pub struct Watcher {
    database: Name,
    connector: Connector,
    context: SourceContext,
    /// Sets this process apart from one with a copy of its data directory.
    lease_holder: String,
    /// This is dropped once the triggers are in place, or once that has failed.
    starting: Option<oneshot::Sender<Infallible>>,
    errors: ErrorLog,
}

impl Watcher {
    pub fn new(
        database: Name,
        connector: Connector,
        context: SourceContext,
        starting: oneshot::Sender<Infallible>,
    ) -> Self {
        Self {
            database,
            connector,
            context,
            lease_holder: uuid::Uuid::new_v4().to_string(),
            starting: Some(starting),
            errors: ErrorLog::default(),
        }
    }

    /// Connects again after each failure, and never ends.
    pub async fn run(self) {
        let attempt = |mut watcher: Self| async move {
            let Err(error) = watcher.follow().await;
            watcher.report_outage(&error);
            (watcher, Err::<Infallible, _>(error))
        };
        let pauses = ConstantBuilder::new().with_delay(DATABASE_PAUSE).without_max_times();
        _ = attempt.retry(pauses).context(self).await;
    }

    /// Sets the schema, the triggers and the cursor apart from those of any other server or database.
    fn id(&self) -> u128 {
        digest(["postgres", &self.context.history.directory, &self.database])
    }

    fn watches<'r>(&self, rules: &'r RuleSet) -> Watches<'r> {
        let id = self.id();
        let mut watches = Watches::new();
        for (rule, table) in table_rules(rules).filter(|(_, table)| table.database == self.database)
        {
            let name = sql_name(digest([format!("{id} {} {}", table.on.name(), table.name)]));
            watches.entry(name).or_default().push((rule, table));
        }
        watches
    }

    /// Reads the database over one connection, until something fails.
    async fn follow(&mut self) -> Result<Infallible> {
        let mut schema = self.open_schema().await?;
        loop {
            let rules = self.context.rules.borrow_and_update().clone();
            let next_check = Instant::now() + TABLE_CHECK_PAUSE;
            let watches = self.watches(&rules);
            // The errors are reported after the first batch, which shows that the database can be read.
            let mut unreported =
                Some(with_timeout(self.sync_triggers(&mut schema, &watches)).await?);
            self.starting = None;
            let mut caught_up_at = Instant::now();
            while !self.context.rules.has_changed()?
                && (unreported.is_some() || Instant::now() < next_check)
            {
                let had_batch = with_timeout(self.submit_batch(&mut schema, &watches)).await?;
                DATABASE_UP.with_label_values(&[&*self.database]).set(1);
                if let Some(errors) = unreported.take() {
                    self.report(errors);
                }
                if !had_batch {
                    if caught_up_at.elapsed() > CAUGHT_UP_PERIOD {
                        caught_up_at = Instant::now();
                        self.context.commits.submit(Proposal::CaughtUp(self.id()), None).await?;
                    }
                    _ = timeout(TABLE_POLL, self.context.rules.clone().changed()).await;
                }
            }
        }
    }

    async fn open_schema(&self) -> Result<Schema> {
        let database = &self.database;
        let name = sql_name(self.id());
        let is_starting = self.starting.is_some();
        let schema =
            with_timeout(Schema::open(&self.connector, &name, &self.lease_holder, is_starting))
                .await?;
        if is_starting {
            info!("the changes of the database {database} wait in its schema {name}");
            for other in with_timeout(schema.other_schemas()).await? {
                warn!(
                    "the database {database} also has {other}; if its server is gone for good, run DROP SCHEMA {other} CASCADE"
                );
            }
        }
        Ok(schema)
    }

    /// Installs and drops triggers as the rules require. An error with one table does not hold up the others.
    async fn sync_triggers(
        &self,
        schema: &mut Schema,
        watches: &Watches<'_>,
    ) -> Result<RuleErrors> {
        let txn = schema.begin().await?;
        let mut to_drop = txn.installed_triggers().await?;
        txn.update_grants().await?;
        txn.name_relations().await?;
        txn.commit().await?;
        let mut errors = RuleErrors::new();
        for (watch, rules) in watches {
            let (_, watched) = rules[0];
            let columns = install(schema, watch, watched, &mut to_drop).await;
            for (rule, table) in rules {
                let error = match &columns {
                    Ok(columns) => columns.check(table).err().map(|error| error.to_string()),
                    Err(error) => Some(format!("{} is not watched: {error}", watched.name)),
                };
                if let Some(error) = error {
                    errors.insert((*rule).clone(), error);
                }
            }
        }
        for watch in to_drop.keys() {
            if let Err(error) = uninstall(schema, watch).await {
                warn!("the trigger {watch} cannot be dropped yet: {error}");
            }
        }
        Ok(errors)
    }

    /// Tells whether there was a batch. One that the log has already is only removed from the queue.
    async fn submit_batch(&self, schema: &mut Schema, watches: &Watches<'_>) -> Result<bool> {
        let SourceContext { rules, commits, history, .. } = &self.context;
        if !schema.has_rows().await? {
            return Ok(false);
        }
        let last = history.cursor(self.id())?;
        let txn = schema.begin().await?;
        let Some(QueueBatch { number, rows }) = txn.next_batch(last).await? else {
            return Ok(false);
        };
        // These rows may be for a rule that has just come.
        if rules.has_changed()? {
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
        // The database must keep which rows the batch has before the log gets its number.
        txn.commit().await?;
        let now = commits.clock.wall_time();
        let mut events = Vec::new();
        let mut misses = Statistics::default();
        block_in_place(|| {
            for row in &rows {
                let change = tables[&row.table].change(&row.versions)?;
                let fired = change.events(&watches[&row.watch], now, &mut misses);
                events.extend(fired.into_iter().map(|event| (number, event)));
            }
            Ok::<_, serde_json::Error>(())
        })?;
        commits.submit(Proposal::Numbered(self.id(), events), None).await?;
        commits.note(misses);
        let txn = schema.begin().await?;
        txn.finish_batch(number).await?;
        txn.commit().await?;
        Ok(true)
    }

    fn report_outage(&mut self, error: &DatabaseError) {
        DATABASE_UP.with_label_values(&[&*self.database]).set(0);
        let message = format!("the database {} is not being read: {error}", self.database);
        let rules = self.context.rules.borrow().clone();
        let affected = self.watches(&rules).into_values().flatten();
        self.report(affected.map(|(rule, _)| (rule.clone(), message.clone())).collect());
        self.starting = None;
    }

    fn report(&mut self, errors: RuleErrors) {
        self.errors.report(errors, &self.context.commits);
    }
}

/// Makes sure that a watch has its trigger. It takes the watch out of `to_drop`, unless the table is gone
/// or must no longer be watched.
async fn install(
    schema: &mut Schema,
    watch: &str,
    table: &Table,
    to_drop: &mut HashMap<String, InstalledTrigger>,
) -> Result<Columns> {
    let installed = to_drop.remove(watch);
    let txn = schema.begin().await?;
    let found = txn.find_table(&table.name).await;
    if let (Err(DatabaseError::NoTable | DatabaseError::Unsuitable(_)), Some(installed)) =
        (&found, installed)
    {
        to_drop.insert(watch.into(), installed);
    }
    let found = found?;
    let columns = txn.columns(found.oid).await?;
    if let Some(installed) = installed.filter(|installed| installed.table == Some(found.oid)) {
        txn.commit().await?;
        return if installed.is_disabled {
            Err(DatabaseError::TriggerDisabled)
        } else {
            Ok(columns)
        };
    }
    txn.watch(watch, table.on, &found).await?;
    txn.commit().await?;
    let Table { on, name, database, .. } = table;
    let what = format!("each {} of {name} in the database {database}", on.name());
    match installed {
        None => info!("watching {what}"),
        Some(_) => warn!("watching {what} again; changes since it lost its trigger are missed"),
    }
    Ok(columns)
}

async fn uninstall(schema: &mut Schema, watch: &str) -> Result<()> {
    let txn = schema.begin().await?;
    txn.unwatch(watch).await?;
    txn.commit().await
}

fn sql_name(id: u128) -> String {
    format!("triplewire_{:016x}", id as u64)
}

async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(DATABASE_TIME, work).await.map_err(|_| DatabaseError::Timeout)?
}
