//! Why a database, or one of its tables, cannot be read.

use std::error::Error;

use tokio::sync::watch;
use triplewire_sparql::limits::LimitExceeded;
use triplewire_sparql::term::Name;

use crate::causes::{find_cause, root_cause};
use crate::config::{DATABASE_LEASE, DATABASE_TIME};
use crate::disk::DiskError;
use crate::pipeline::CommitError;

pub type Result<T, E = DatabaseError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum DatabaseError {
    #[error("{}", describe(.0))]
    Postgres(#[from] tokio_postgres::Error),
    #[error("no answer in {DATABASE_TIME:?}")]
    Timeout,
    /// One of the queries that check a database or a table has given this reason not to use it.
    #[error("{0}")]
    Unsuitable(String),
    #[error(
        "a server with a copy of this data directory is reading it, or one stopped less than {} s ago",
        DATABASE_LEASE.as_secs_f64()
    )]
    LeaseHeld,
    #[error("there is no such table")]
    NoTable,
    #[error("its trigger is disabled")]
    TriggerDisabled,
    #[error(transparent)]
    Row(#[from] serde_json::Error),
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error(transparent)]
    Disk(#[from] DiskError),
    #[error("the server is stopping")]
    Stopping(#[from] watch::error::RecvError),
}

#[derive(Debug, thiserror::Error)]
#[error("{table} has no column {column}{hint}")]
pub struct UnknownColumn {
    pub table: Name,
    pub column: String,
    pub hint: String,
}

/// The client's own message says only what it was doing, so the cause is added to it.
pub fn describe(error: &tokio_postgres::Error) -> String {
    if let Some(refusal) = error.as_db_error() {
        return refusal.to_string();
    }
    if error.source().is_none() {
        return error.to_string();
    }
    let help = match find_cause(error) {
        Some(rustls::Error::InvalidCertificate(_)) => {
            "; give its authority as postgres-ca, or add ?sslmode=disable to the URL"
        }
        _ => "",
    };
    format!("{error}: {}{help}", root_cause(error))
}
