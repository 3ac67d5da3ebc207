//! All SQL: the triggers on watched tables, and the queue that they fill.

use std::collections::HashMap;

use tokio::task::JoinSet;
use tokio_postgres::types::Oid;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Result;
use super::columns::Columns;
use crate::limits::{TABLE_BATCH_BYTES, TABLE_BATCH_ROWS, memory};
use crate::rules::On;

/// A change of triggers must not keep the table's users waiting, a batch must outlive a crash, and the
/// session of a machine that has gone must end.
const SESSION: &str = "SET lock_timeout = '100ms'; SET default_transaction_isolation = 'read committed';
    SET client_min_messages = 'error'; SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// Whether the schema is new, and why the database cannot be used, if so.
const ENTRY: &str = "SELECT is_new, CASE
    WHEN NOT pg_try_advisory_lock(hashtextextended($1, 0)) THEN
      'a server with a copy of this data directory is reading it'
    WHEN getdatabaseencoding() = 'SQL_ASCII' THEN 'its encoding is SQL_ASCII, so its text may be unreadable'
    WHEN is_new AND EXISTS (SELECT FROM pg_publication WHERE puballtables) THEN
      'it has a publication FOR ALL TABLES, whose subscribers would stop at the queue; publish tables by name'
    END FROM (SELECT to_regclass($1 || '.queue') IS NULL AS is_new) own";

const BYTES: &str =
    "coalesce(octet_length(old_row), 0)::bigint + coalesce(octet_length(new_row), 0)";

pub struct Queue {
    client: Client,
    schema: String,
    /// Ends the session, and so frees its lock, even if a request hangs.
    _connection: JoinSet<()>,
}

pub struct Found {
    pub oid: Oid,
    /// In a form that is safe in SQL.
    name: String,
}

/// The trigger of a watch.
#[derive(Clone, Copy)]
pub struct Placed {
    /// Nothing if it has been dropped.
    pub table: Option<Oid>,
    pub is_disabled: bool,
}

/// Rows stay in the same batch until that is finished.
pub struct Batch {
    pub number: u64,
    pub rows: Vec<Queued>,
}

pub struct Queued {
    pub watch: String,
    pub table: Oid,
    /// The old row and the new, as JSON.
    pub versions: [Option<String>; 2],
}

impl Queue {
    /// Connects, and makes the schema unless that is done.
    pub async fn open(config: &Config, tls: MakeRustlsConnect, schema: &str) -> Result<Self> {
        let (client, connection) = config.connect(tls).await?;
        let _connection = JoinSet::from_iter([async { drop(connection.await) }]);
        let queue = Self { client, schema: schema.into(), _connection };
        queue.client.batch_execute(SESSION).await?;
        let entry = queue.client.query_one(ENTRY, &[&schema]).await?;
        if let Some(obstacle) = entry.get::<_, Option<&str>>(1) {
            return Err(obstacle.into());
        }
        if entry.get(0) {
            queue.client.batch_execute(&queue.sql(include_str!("queue.sql"))).await?;
        }
        Ok(queue)
    }

    fn sql(&self, text: &str) -> String {
        text.replace("{schema}", &self.schema)
    }

    /// The schemas of other data directories.
    pub async fn neighbours(&self) -> Result<Vec<String>> {
        let sql = "SELECT nspname::text FROM pg_namespace
            WHERE nspname ~ '^triplewire_[0-9a-f]{16}$' AND nspname::text <> $1";
        Ok(self.client.query_scalar(sql, &[&self.schema]).await?)
    }

    /// Each watch that was set up.
    pub async fn watches(&self) -> Result<HashMap<String, Placed>> {
        let sql = "SELECT proname::text, min(tgrelid) FILTER (WHERE tgparentid = 0),
              coalesce(bool_or(tgenabled IN ('D', 'R')), false)
            FROM pg_proc own LEFT JOIN pg_trigger ON tgfoid = own.oid
            WHERE pronamespace = '{schema}'::regnamespace GROUP BY proname";
        let rows = self.client.query(&self.sql(sql), &[]).await?.into_iter();
        Ok(rows
            .map(|it| (it.get(0), Placed { table: it.get(1), is_disabled: it.get(2) }))
            .collect())
    }

    /// The table, or why it must not be watched.
    pub async fn find(&self, table: &str) -> Result<std::result::Result<Found, String>> {
        let row = self.client.query_opt(include_str!("find.sql"), &[&table]).await?;
        Ok(row.ok_or("there is no such table".into()).and_then(|row| {
            row.get::<_, Option<_>>(2).map_or(Ok(Found { oid: row.get(0), name: row.get(1) }), Err)
        }))
    }

    /// It has none if the table is gone.
    pub async fn columns(&self, table: Oid) -> Result<Columns> {
        let sql = "WITH RECURSIVE columns (name, type) AS (
              SELECT attname::text, atttypid FROM pg_attribute
              WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
              UNION ALL SELECT name, typbasetype FROM columns JOIN pg_type ON oid = type WHERE typtype = 'd')
            SELECT name, type FROM columns JOIN pg_type ON oid = type WHERE typtype <> 'd'";
        let rows = self.client.query(sql, &[&table]).await?;
        Ok(Columns(rows.iter().map(|row| (row.get(0), row.get(1))).collect()))
    }

    /// Puts the triggers of a watch on a table, in place of any that it has. Triggers run in the order
    /// of their names, and these must see a row before another changes it again.
    pub async fn watch(
        &self,
        watch: &str,
        on: On,
        Found { name: table, .. }: &Found,
    ) -> Result<()> {
        let function = format!("{}.{watch}", self.schema);
        let mut sql = format!("DROP FUNCTION IF EXISTS {function} CASCADE;");
        sql += &self.sql(include_str!("watch.sql")).replace("{watch}", watch);
        sql += &format!(
            "CREATE TRIGGER \"!{watch}\" AFTER {on:?} ON {table} FOR EACH ROW EXECUTE FUNCTION {function}();"
        );
        if on == On::Delete {
            sql += &format!(
                "CREATE TRIGGER {watch}_all BEFORE TRUNCATE ON {table} EXECUTE FUNCTION {function}();"
            );
        }
        Ok(self.client.batch_execute(&sql).await?)
    }

    pub async fn unwatch(&self, watch: &str) -> Result<()> {
        let sql = format!("DROP FUNCTION {}.{watch} CASCADE", self.schema);
        Ok(self.client.batch_execute(&sql).await?)
    }

    /// The unfinished batch, or else a new one. Its number is above `last` even if the database has lost count.
    pub async fn take(&self, last: u64) -> Result<Option<Batch>> {
        let (schema, last) = (&self.schema, last as i64);
        let claim = format!(
            "UPDATE {schema}.batch SET number = greatest(number, $1) + 1, ids = ARRAY(
              SELECT id FROM (SELECT id, sum({BYTES}) OVER (ORDER BY id) - ({BYTES}) AS earlier
                FROM (SELECT * FROM {schema}.queue ORDER BY id LIMIT {TABLE_BATCH_ROWS}) oldest) sized
              WHERE earlier < {TABLE_BATCH_BYTES})
            WHERE ids = '{{}}' AND (SELECT min(id) FROM {schema}.queue) IS NOT NULL"
        );
        self.client.execute(&claim, &[&last]).await?;
        let open = format!(
            "SELECT number, ids, (SELECT coalesce(sum({BYTES}), 0)::bigint FROM {schema}.queue WHERE id = ANY(ids))
            FROM {schema}.batch WHERE ids <> '{{}}'"
        );
        let Some(batch) = self.client.query_opt(&open, &[]).await? else { return Ok(None) };
        let (number, ids, bytes): (i64, Vec<i64>, i64) = (batch.get(0), batch.get(1), batch.get(2));
        memory::afford_term(bytes as usize)?;
        let read = format!(
            "SELECT watch, relation, old_row, new_row FROM {schema}.queue WHERE id = ANY($1) ORDER BY id"
        );
        let rows = self.client.query(&read, &[&ids]).await?.into_iter();
        let rows = rows.map(|row| Queued {
            watch: row.get(0),
            table: row.get(1),
            versions: [row.get(2), row.get(3)],
        });
        Ok(Some(Batch { number: number as u64, rows: rows.collect() }))
    }

    pub async fn finish(&self, batch: u64) -> Result<()> {
        let sql = "WITH gone AS (DELETE FROM {schema}.queue
              WHERE id = ANY((SELECT ids FROM {schema}.batch WHERE number = $1)::bigint[]))
            UPDATE {schema}.batch SET ids = '{}' WHERE number = $1";
        Ok(self.client.execute(&self.sql(sql), &[&(batch as i64)]).await.map(drop)?)
    }
}
