//! The changed rows of PostgreSQL tables, as events.
//!
//! Triggers copy each change to a queue table, which holds it until the log does.

mod columns;
mod connect;
mod error;
mod queue;
mod schema;
mod triggers;
mod watcher;

use std::path::PathBuf;

use futures_util::future::join_all;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::warn;
use triplewire_sparql::term::Name;

use super::event_source::{EventSource, SetupError, SourceContext};
use crate::config::SOURCE_START_TIME;
use crate::trigger::table_rules;
use connect::{Connector, UrlError};
use watcher::Watcher;

#[derive(clap::Args)]
#[command(next_help_heading = "PostgreSQL")]
pub struct PostgresSettings {
    /// Database whose tables rules may watch, as shop=postgres://user:password@host/shop; repeatable
    #[arg(long, value_name = "NAME=URL", value_delimiter = ' ', hide_env_values = true)]
    postgres: Vec<String>,
    /// PEM file of more certificate authorities, or of a server's self-signed certificate
    #[arg(long, value_name = "FILE")]
    postgres_ca: Option<PathBuf>,
}

/// No message repeats a setting, which can hold a password.
#[derive(Debug, thiserror::Error)]
enum PostgresSettingError {
    #[error("write postgres as name=postgres://user:password@host/database")]
    Malformed,
    #[error("the URL of {name}: {cause}")]
    Url { name: Name, cause: UrlError },
    #[error("postgres names {0} twice")]
    RepeatedName(Name),
}

/// The connector of each database, with the name that rules call it by.
pub struct Databases(Vec<(Name, Connector)>);

impl EventSource for Databases {
    type Settings = PostgresSettings;

    fn new(settings: PostgresSettings) -> Result<Self, SetupError> {
        let mut all = Self(Vec::new());
        for entry in &settings.postgres {
            let (name, url) = match entry.split_once('=') {
                Some((name, url)) if !name.contains(':') && url.contains("://") => {
                    (Name::from(name), url)
                }
                _ => return Err(PostgresSettingError::Malformed.into()),
            };
            let connector = Connector::new(url, settings.postgres_ca.as_deref())
                .map_err(|cause| PostgresSettingError::Url { name: name.clone(), cause })?;
            if all.databases().contains(&name) {
                return Err(PostgresSettingError::RepeatedName(name).into());
            }
            all.0.push((name, connector));
        }
        Ok(all)
    }

    fn databases(&self) -> Vec<Name> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Gives each database a moment, so that its tables are watched once the server listens.
    async fn start(self, context: &SourceContext, tasks: &mut JoinSet<()>) {
        for (rule, table) in table_rules(&context.rules.borrow()) {
            if !self.databases().contains(&table.database) {
                warn!(%rule, "rule {rule} cannot fire, since postgres does not name {}", table.database);
            }
        }
        let mut starts = Vec::new();
        for (name, connector) in self.0 {
            let (starting, started) = oneshot::channel();
            tasks.spawn(Watcher::new(name, connector, context.clone(), starting).run());
            starts.push(started);
        }
        _ = timeout(SOURCE_START_TIME, join_all(starts)).await;
    }
}
