//! All SQL: the triggers on watched tables, and the queue that they fill.

use std::collections::HashMap;

use tokio_postgres::types::Oid;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Result;
use super::columns::Columns;
use crate::limits::{TABLE_BATCH_BYTES, TABLE_BATCH_ROWS, memory};
use crate::rules::{On, Table};

/// A change of triggers must not keep the table's users waiting, and a batch must outlive a crash.
const SESSION: &str = "SET lock_timeout = '1s'; SET default_transaction_isolation = 'read committed';
    SET client_min_messages = 'error';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const BYTES: &str =
    "coalesce(octet_length(old_row), 0)::bigint + coalesce(octet_length(new_row), 0)";

pub struct Queue {
    client: Client,
    schema: String,
}

/// Rows stay in the same batch until that is finished.
pub struct Batch {
    pub number: u64,
    pub rows: Vec<Queued>,
}

pub struct Queued {
    pub watch: String,
    /// The old row and the new, as JSON.
    pub versions: [Option<String>; 2],
}

impl Queue {
    /// Connects, and makes the schema unless that is done.
    pub async fn open(config: &Config, tls: MakeRustlsConnect, schema: &str) -> Result<Self> {
        let (client, connection) = config.connect(tls).await?;
        tokio::spawn(connection);
        client.batch_execute(SESSION).await?;
        let (queue, table) = (Self { client, schema: schema.into() }, format!("{schema}.queue"));
        let is_new = "SELECT to_regclass($1) IS NULL";
        if queue.client.query_one_scalar(is_new, &[&table]).await? {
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

    /// Each watch that was set up, with the table that still has its trigger.
    pub async fn watches(&self) -> Result<HashMap<String, Option<Oid>>> {
        let sql = "SELECT proname::text, (SELECT min(tgrelid) FROM pg_trigger WHERE tgfoid = own.oid AND tgparentid = 0)
            FROM pg_proc own WHERE pronamespace = '{schema}'::regnamespace";
        let rows = self.client.query(&self.sql(sql), &[]).await?;
        Ok(rows.iter().map(|row| (row.get(0), row.get(1))).collect())
    }

    /// A table's number, and its name in a form that is safe in SQL.
    pub async fn find(&self, table: &str) -> Result<(Oid, String)> {
        let sql = "SELECT own::oid, own::text, has_table_privilege(own, 'SELECT')
            FROM CAST($1::text AS regclass) own";
        let row = self.client.query_one(sql, &[&table]).await?;
        match row.get(2) {
            true => Ok((row.get(0), row.get(1))),
            false => Err(format!("the user may not read {table}; grant it SELECT").into()),
        }
    }

    /// It has none if there is no such table.
    pub async fn columns(&self, table: &str) -> Result<Columns> {
        let sql = "WITH RECURSIVE columns (name, type) AS (
              SELECT attname::text, atttypid FROM pg_attribute
              WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped
              UNION ALL SELECT name, typbasetype FROM columns JOIN pg_type ON oid = type WHERE typtype = 'd')
            SELECT name, type FROM columns JOIN pg_type ON oid = type WHERE typtype <> 'd'";
        let rows = self.client.query(sql, &[&table]).await?;
        Ok(Columns(rows.iter().map(|row| (row.get(0), row.get(1))).collect()))
    }

    /// Puts the triggers of a watch on the table that [`Self::find`] named, in place of any that it has.
    pub async fn watch(&self, watch: &str, Table { on, .. }: &Table, table: &str) -> Result<()> {
        let function = format!("{}.{watch}", self.schema);
        let mut sql = format!("DROP FUNCTION IF EXISTS {function} CASCADE;");
        sql += &self.sql(include_str!("watch.sql")).replace("{watch}", watch);
        sql += &format!(
            "CREATE TRIGGER {watch} AFTER {on:?} ON {table} FOR EACH ROW EXECUTE FUNCTION {function}();"
        );
        if *on == On::Delete {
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
            "SELECT watch, old_row, new_row FROM {schema}.queue WHERE id = ANY($1) ORDER BY id"
        );
        let rows = self.client.query(&read, &[&ids]).await?.into_iter();
        let rows = rows.map(|row| Queued { watch: row.get(0), versions: [row.get(1), row.get(2)] });
        Ok(Some(Batch { number: number as u64, rows: rows.collect() }))
    }

    pub async fn finish(&self, batch: u64) -> Result<()> {
        let sql = "WITH gone AS (DELETE FROM {schema}.queue
              WHERE id = ANY((SELECT ids FROM {schema}.batch WHERE number = $1)::bigint[]))
            UPDATE {schema}.batch SET ids = '{}' WHERE number = $1";
        Ok(self.client.execute(&self.sql(sql), &[&(batch as i64)]).await.map(drop)?)
    }
}
