//! The queue that the triggers fill, which is read in numbered batches.

use tokio_postgres::types::{Oid, Type};
use triplewire_sparql::limits::memory;

use super::error::Result;
use super::schema::Txn;
use crate::config::{TABLE_BATCH_BYTES, TABLE_BATCH_ROWS};

const BYTES: &str =
    "coalesce(octet_length(old_row), 0)::bigint + coalesce(octet_length(new_row), 0)";

/// Rows stay in the same batch until that is finished.
pub struct QueueBatch {
    pub number: u64,
    pub rows: Vec<QueuedRow>,
}

pub struct QueuedRow {
    pub watch: String,
    pub table: Oid,
    /// The old row and the new, as JSON.
    pub versions: [Option<String>; 2],
}

impl Txn<'_> {
    /// The unfinished batch, or else a new one. Its number is above `last` even if the database has lost count.
    pub async fn next_batch(&self, last: u64) -> Result<Option<QueueBatch>> {
        let schema = self.schema;
        let claim = format!(
            "UPDATE {schema}.batch SET number = greatest(number, $1) + 1, ids = ARRAY(
              SELECT id FROM (SELECT id, sum({BYTES}) OVER (ORDER BY id) - ({BYTES}) AS earlier
                FROM (SELECT * FROM {schema}.queue ORDER BY id LIMIT {TABLE_BATCH_ROWS}) oldest) sized
              WHERE earlier < {TABLE_BATCH_BYTES})
            WHERE ids = '{{}}' AND (SELECT min(id) FROM {schema}.queue) IS NOT NULL"
        );
        self.transaction.execute_typed(&claim, &[(&(last as i64), Type::INT8)]).await?;
        let open = format!(
            "SELECT number, ids, (SELECT coalesce(sum({BYTES}), 0)::bigint FROM {schema}.queue WHERE id = ANY(ids))
            FROM {schema}.batch WHERE ids <> '{{}}'"
        );
        let Some(batch) = self.transaction.query_typed_opt(&open, &[]).await? else {
            return Ok(None);
        };
        let number: i64 = batch.get(0);
        let ids: Vec<i64> = batch.get(1);
        let bytes: i64 = batch.get(2);
        memory::check_term_size(bytes as usize)?;
        let read = format!(
            "SELECT watch, relation::oid, old_row, new_row FROM {schema}.queue WHERE id = ANY($1) ORDER BY id"
        );
        let rows = self.transaction.query_typed(&read, &[(&ids, Type::INT8_ARRAY)]).await?;
        let rows = rows.into_iter().map(|row| QueuedRow {
            watch: row.get(0),
            table: row.get(1),
            versions: [row.get(2), row.get(3)],
        });
        Ok(Some(QueueBatch { number: number as u64, rows: rows.collect() }))
    }

    pub async fn finish_batch(&self, batch: u64) -> Result<()> {
        let sql = "WITH gone AS (DELETE FROM {schema}.queue
              WHERE id = ANY((SELECT ids FROM {schema}.batch WHERE number = $1)::bigint[]))
            UPDATE {schema}.batch SET ids = '{}' WHERE number = $1";
        self.transaction.execute_typed(&self.sql(sql), &[(&(batch as i64), Type::INT8)]).await?;
        Ok(())
    }
}
