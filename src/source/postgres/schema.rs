//! Triplewire's schema in a database, and the transactions in which it is used.
//!
//! A connection pool may give each transaction another backend. So nothing here outlasts its transaction:
//! no setting, no lock and no prepared statement.

use tokio_postgres::types::Type;
use tokio_postgres::{Client, IsolationLevel, Transaction};

use super::connect::{Connection, Connector};
use super::error::{DatabaseError, Result};
use crate::config::{DATABASE_LEASE, DATABASE_TIME};

/// A change of triggers must not keep the table's users waiting, and a batch must outlive a crash.
const SETTINGS: &str = "SET LOCAL lock_timeout = '100ms'; SET LOCAL client_min_messages = 'error';
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

/// Whether the schema has the queue and the lease, and why the database cannot be used, if so.
const STATE: &str = "WITH tables AS (
      SELECT relname, relowner FROM pg_class JOIN pg_namespace schema ON schema.oid = relnamespace
      WHERE nspname = '{schema}')
    SELECT has_queue, EXISTS (SELECT FROM tables WHERE relname = 'lease'), CASE
    WHEN getdatabaseencoding() = 'SQL_ASCII' THEN 'its encoding is SQL_ASCII, so its text may be unreadable'
    WHEN NOT has_queue AND EXISTS (SELECT FROM pg_publication WHERE puballtables) THEN
      'it has a publication FOR ALL TABLES, whose subscribers would stop at the queue; publish tables by name'
    WHEN EXISTS (SELECT FROM tables WHERE NOT pg_has_role(relowner, 'USAGE')) THEN
      'the tables of {schema} belong to another role, as after a restore with --no-owner; give the user '
      'that schema with its tables and functions, or drop it'
    END FROM (SELECT EXISTS (SELECT FROM tables WHERE relname = 'queue') AS has_queue) own";

/// A dump has a `regclass` as its table's name, so waiting rows find their table after a restore. The
/// subscribers of a publication keep the type that they have.
const NAME_RELATIONS: &str = "DO $$ BEGIN
    IF (SELECT atttypid = 'oid'::regtype FROM pg_attribute
        WHERE attrelid = '{schema}.queue'::regclass AND attname = 'relation')
      AND NOT EXISTS (SELECT FROM pg_publication WHERE puballtables) THEN
      ALTER TABLE {schema}.queue ALTER relation TYPE regclass;
    END IF;
    EXCEPTION WHEN lock_not_available THEN NULL;
    END $$";

pub struct Schema {
    connection: Connection,
    name: String,
    /// The name under which this process holds the lease.
    holder: String,
}

/// A transaction in the schema.
pub struct Txn<'s> {
    pub transaction: Transaction<'s>,
    pub schema: &'s str,
    holder: &'s str,
}

impl Schema {
    /// Connects, makes what the schema lacks, and takes the lease.
    pub async fn open(
        connector: &Connector,
        name: &str,
        holder: &str,
        is_starting: bool,
    ) -> Result<Self> {
        let connection = connector.connect().await?;
        let mut schema = Self { connection, name: name.into(), holder: holder.into() };
        let txn = schema.begin_without_lease().await?;
        let state = txn.transaction.query_typed_one(&txn.sql(STATE), &[]).await?;
        let has_queue: bool = state.get(0);
        let has_lease: bool = state.get(1);
        if let Some(reason) = state.get(2) {
            return Err(DatabaseError::Unsuitable(reason));
        }
        if !has_queue {
            txn.execute(include_str!("queue.sql")).await?;
        }
        if !has_lease {
            txn.execute(include_str!("support.sql")).await?;
            for watch in txn.installed_triggers().await?.keys() {
                txn.define_function(watch).await?;
            }
        }
        txn.take_lease(is_starting).await?;
        txn.commit().await?;
        Ok(schema)
    }

    /// Starts a transaction, which renews the lease. No other server can take that before it ends.
    pub async fn begin(&mut self) -> Result<Txn<'_>> {
        let txn = self.begin_without_lease().await?;
        txn.take_lease(false).await?;
        Ok(txn)
    }

    async fn begin_without_lease(&mut self) -> Result<Txn<'_>> {
        let builder = self.connection.client.build_transaction();
        let transaction = builder.isolation_level(IsolationLevel::ReadCommitted).start().await?;
        // The transaction of a machine that has gone must end.
        let millis = DATABASE_TIME.as_millis();
        let settings =
            format!("SET LOCAL idle_in_transaction_session_timeout = {millis}; {SETTINGS}");
        transaction.batch_execute(&settings).await?;
        Ok(Txn { transaction, schema: &self.name, holder: &self.holder })
    }

    fn client(&self) -> &Client {
        &self.connection.client
    }

    /// Whether any row waits. This writes nothing, so an idle database can be asked often.
    pub async fn has_rows(&self) -> Result<bool> {
        let sql = format!(
            "SELECT min(id) IS NOT NULL OR EXISTS (SELECT FROM {0}.batch WHERE ids <> '{{}}') FROM {0}.queue",
            self.name
        );
        Ok(self.client().query_typed_one(&sql, &[]).await?.get(0))
    }

    /// The schemas of other data directories.
    pub async fn other_schemas(&self) -> Result<Vec<String>> {
        let sql = "SELECT nspname::text FROM pg_namespace
            WHERE nspname ~ '^triplewire_[0-9a-f]{16}$' AND nspname::text <> $1";
        let rows = self.client().query_typed(sql, &[(&self.name, Type::TEXT)]).await?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }
}

impl Txn<'_> {
    pub fn sql(&self, template: &str) -> String {
        template.replace("{schema}", self.schema)
    }

    /// Runs statements in which `{schema}` stands for the schema. They must hold no text of a user's.
    pub async fn execute(&self, template: &str) -> Result<()> {
        Ok(self.transaction.batch_execute(&self.sql(template)).await?)
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.transaction.commit().await?)
    }

    async fn take_lease(&self, is_starting: bool) -> Result<()> {
        let sql = self.sql(include_str!("lease.sql"));
        let seconds = DATABASE_LEASE.as_secs_f64();
        let parameters = [
            (&self.holder as _, Type::TEXT),
            (&seconds as _, Type::FLOAT8),
            (&is_starting as _, Type::BOOL),
        ];
        if self.transaction.execute_typed(&sql, &parameters).await? == 0 {
            return Err(DatabaseError::LeaseHeld);
        }
        Ok(())
    }

    /// Gives the column `relation` of the queue its type, unless writers keep the queue locked just now.
    pub async fn name_relations(&self) -> Result<()> {
        self.execute(NAME_RELATIONS).await
    }

    /// Keeps the schema from failing the application's `pg_dump`, and from showing rows to anybody new.
    pub async fn update_grants(&self) -> Result<()> {
        let grants = self.sql(include_str!("grants.sql"));
        for row in self.transaction.query_typed(&grants, &[]).await? {
            let schema = self.schema;
            let role: &str = row.get(0);
            let may_read: bool = row.get(1);
            let sql = if may_read {
                format!(
                    "GRANT USAGE ON SCHEMA {schema} TO {role};
                    GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO {role};
                    GRANT SELECT ON ALL SEQUENCES IN SCHEMA {schema} TO {role}"
                )
            } else {
                format!(
                    "REVOKE USAGE ON SCHEMA {schema} FROM {role} CASCADE;
                    REVOKE SELECT ON ALL TABLES IN SCHEMA {schema} FROM {role} CASCADE;
                    REVOKE SELECT ON ALL SEQUENCES IN SCHEMA {schema} FROM {role} CASCADE"
                )
            };
            self.transaction.batch_execute(&sql).await?;
        }
        Ok(())
    }
}
