//! The watched tables, and the triggers on them.

use std::collections::HashMap;

use tokio_postgres::types::{Oid, Type};
use triplewire_engine::rules::On;

use super::columns::Columns;
use super::error::{DatabaseError, Result};
use super::schema::Txn;

pub struct FoundTable {
    pub oid: Oid,
    /// The name, in a form that is safe in SQL.
    name: String,
}

/// The trigger of a watch.
#[derive(Clone, Copy)]
pub struct InstalledTrigger {
    /// The table that has the trigger, or nothing if the trigger has been dropped.
    pub table: Option<Oid>,
    pub is_disabled: bool,
}

impl Txn<'_> {
    /// The trigger of each watch that was set up.
    pub async fn installed_triggers(&self) -> Result<HashMap<String, InstalledTrigger>> {
        let sql = "SELECT proname::text, min(tgrelid) FILTER (WHERE tgparentid = 0),
              coalesce(bool_or(tgenabled IN ('D', 'R')), false)
            FROM pg_proc own LEFT JOIN pg_trigger ON tgfoid = own.oid
            WHERE pronamespace = '{schema}'::regnamespace AND prorettype = 'trigger'::regtype
            GROUP BY proname";
        let rows = self.transaction.query_typed(&self.sql(sql), &[]).await?.into_iter();
        Ok(rows
            .map(|row| {
                (row.get(0), InstalledTrigger { table: row.get(1), is_disabled: row.get(2) })
            })
            .collect())
    }

    /// Finds a table, unless it must not be watched.
    pub async fn find_table(&self, table: &str) -> Result<FoundTable> {
        let sql = include_str!("find.sql");
        let Some(row) = self.transaction.query_typed_opt(sql, &[(&table, Type::TEXT)]).await?
        else {
            return Err(DatabaseError::NoTable);
        };
        match row.get(2) {
            Some(reason) => Err(DatabaseError::Unsuitable(reason)),
            None => Ok(FoundTable { oid: row.get(0), name: row.get(1) }),
        }
    }

    /// A table that is gone has no columns.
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
    pub async fn watch(&self, watch: &str, on: On, table: &FoundTable) -> Result<()> {
        self.unwatch(watch).await?;
        self.define_function(watch).await?;
        let function = format!("{}.{watch}", self.schema);
        let table = &table.name;
        let operation = on.name();
        let mut sql = format!(
            "CREATE TRIGGER \"!{watch}\" AFTER {operation} ON {table} FOR EACH ROW EXECUTE FUNCTION {function}();"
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
