//! The watched tables, and the triggers on them.

use std::collections::HashMap;

use tokio_postgres::types::{Oid, Type};
use triplewire_engine::rules::On;

use super::Result;
use super::columns::Columns;
use super::schema::Txn;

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

impl Txn<'_> {
    /// Each watch that was set up.
    pub async fn watches(&self) -> Result<HashMap<String, Placed>> {
        let sql = "SELECT proname::text, min(tgrelid) FILTER (WHERE tgparentid = 0),
              coalesce(bool_or(tgenabled IN ('D', 'R')), false)
            FROM pg_proc own LEFT JOIN pg_trigger ON tgfoid = own.oid
            WHERE pronamespace = '{schema}'::regnamespace AND prorettype = 'trigger'::regtype
            GROUP BY proname";
        let rows = self.transaction.query_typed(&self.sql(sql), &[]).await?.into_iter();
        Ok(rows
            .map(|row| (row.get(0), Placed { table: row.get(1), is_disabled: row.get(2) }))
            .collect())
    }

    /// The table, or why it must not be watched.
    pub async fn find(&self, table: &str) -> Result<std::result::Result<Found, String>> {
        let sql = include_str!("find.sql");
        let Some(row) = self.transaction.query_typed_opt(sql, &[(&table, Type::TEXT)]).await?
        else {
            return Ok(Err("there is no such table".into()));
        };
        let obstacle: Option<String> = row.get(2);
        Ok(obstacle.map_or(Ok(Found { oid: row.get(0), name: row.get(1) }), Err))
    }

    /// It has none if the table is gone.
    pub async fn columns(&self, table: Oid) -> Result<Columns> {
        let sql = "WITH RECURSIVE columns (name, type) AS (
              SELECT attname::text, atttypid FROM pg_attribute
              WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
              UNION ALL SELECT name, typbasetype FROM columns JOIN pg_type ON oid = type WHERE typtype = 'd')
            SELECT name, type FROM columns JOIN pg_type ON oid = type WHERE typtype <> 'd'";
        let rows = self.transaction.query_typed(sql, &[(&table, Type::OID)]).await?;
        Ok(Columns(rows.iter().map(|row| (row.get(0), row.get(1))).collect()))
    }

    /// Makes or replaces the function of a watch. That locks no table.
    pub async fn define_function(&self, watch: &str) -> Result<()> {
        self.execute(&include_str!("watch.sql").replace("{watch}", watch)).await
    }

    /// Puts the triggers of a watch on a table, in place of any that it has. Triggers run in the order
    /// of their names, and these must see a row before another changes it again.
    pub async fn watch(&self, watch: &str, on: On, table: &Found) -> Result<()> {
        self.unwatch(watch).await?;
        self.define_function(watch).await?;
        let function = format!("{}.{watch}", self.schema);
        let table = &table.name;
        let mut sql = format!(
            "CREATE TRIGGER \"!{watch}\" AFTER {on:?} ON {table} FOR EACH ROW EXECUTE FUNCTION {function}();"
        );
        if on == On::Delete {
            sql += &format!(
                "CREATE TRIGGER {watch}_all BEFORE TRUNCATE ON {table} EXECUTE FUNCTION {function}();"
            );
        }
        self.transaction.batch_execute(&sql).await?;
        // Whoever may not read this table loses the queue before its first row is there.
        self.update_grants().await
    }

    pub async fn unwatch(&self, watch: &str) -> Result<()> {
        self.execute(&format!("DROP FUNCTION IF EXISTS {{schema}}.{watch} CASCADE")).await
    }
}
