//! The changed rows of PostgreSQL tables, as events.
//!
//! Triggers copy each change to a queue table, which holds it until the journal does.

mod columns;
mod connect;
mod queue;
mod schema;
mod triggers;
mod watcher;

use std::error::Error;
use std::iter::successors;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::warn;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Name;

use crate::config::DATABASE_START_TIME;
use crate::outbox::OutboxReader;
use crate::pipeline::Handle;
use crate::trigger::table_rules;
use connect::Connector;
use watcher::Watcher;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

#[derive(clap::Args)]
#[group(id = "databases")]
#[command(next_help_heading = "PostgreSQL")]
pub struct Options {
    /// Database whose tables rules may watch, as shop=postgres://user:password@host/shop; repeatable
    #[arg(long, value_name = "NAME=URL", value_delimiter = ' ', hide_env_values = true)]
    postgres: Vec<String>,
    /// PEM file of more certificate authorities, or of a server's self-signed certificate
    #[arg(long, value_name = "FILE")]
    postgres_ca: Option<PathBuf>,
}

struct Database {
    name: Name,
    connector: Connector,
}

pub struct Databases(Vec<Database>);

impl Databases {
    pub fn new(options: Options) -> std::result::Result<Self, String> {
        let mut all = Self(Vec::new());
        for entry in &options.postgres {
            // No message may repeat the entry, which can hold a password.
            let is_sound = |(name, url): &(&str, &str)| !name.contains(':') && url.contains("://");
            let (name, url) = (entry.split_once('=').filter(is_sound))
                .ok_or("write postgres as name=postgres://user:password@host/database")?;
            let connector = Connector::new(url, options.postgres_ca.as_deref())
                .map_err(|error| format!("the URL of {name}: {}", describe(&error)))?;
            if all.names().contains(&name.into()) {
                return Err(format!("postgres names {name} twice"));
            }
            all.0.push(Database { name: name.into(), connector });
        }
        Ok(all)
    }

    pub fn names(&self) -> Vec<Name> {
        self.0.iter().map(|database| database.name.clone()).collect()
    }

    /// Gives each database a moment, so that its tables are watched once the server listens.
    pub async fn watch(
        self,
        rules: watch::Receiver<Arc<RuleSet>>,
        commits: &Handle,
        history: &OutboxReader,
    ) -> JoinSet<()> {
        for (rule, table) in table_rules(&rules.borrow()) {
            if !self.names().contains(&table.database) {
                warn!(%rule, "rule {rule} cannot fire, since postgres does not name {}", table.database);
            }
        }
        let (mut watchers, mut starts) = (JoinSet::new(), Vec::new());
        for database in self.0 {
            let (starting, start) = oneshot::channel();
            let watcher = Watcher {
                database,
                lease_holder: uuid::Uuid::new_v4().to_string(),
                rules: rules.clone(),
                commits: commits.clone(),
                history: history.clone(),
                starting: Some(starting),
                troubles: Default::default(),
            };
            watchers.spawn(watcher.run());
            starts.push(start);
        }
        _ = timeout(DATABASE_START_TIME, futures_util::future::join_all(starts)).await;
        watchers
    }
}

/// An error with its causes.
fn describe(error: &(dyn Error + 'static)) -> String {
    let causes = successors(Some(error), |&it| it.source()).map(ToString::to_string);
    let text = Vec::from_iter(causes.filter(|it| it != "db error")).join(": ");
    match text.contains("invalid peer certificate") {
        true => text + "; give its authority as postgres-ca, or add ?sslmode=disable to the URL",
        false => text,
    }
}
