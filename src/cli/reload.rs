//! Keeps the running rules equal to the rule files.
//!
//! It compares contents instead of waiting for file events, which are lost on network and
//! container mounts and when an editor or a link swap replaces the file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::block_in_place;
use tokio::time::sleep;
use tracing::error;
use triplewire_engine::rules::RuleDocument;

use crate::config::files::rule_sources;
use crate::rulebook::{RuleError, Rulebook};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the files must stay as they are, since a half-saved file would drop instances.
const DEBOUNCE: Duration = Duration::from_millis(200);

/// What one reading of the rule files found. Two readings are compared to detect a change.
#[derive(PartialEq)]
enum Reading {
    Files(Vec<RuleDocument>),
    Unreadable(String),
}

#[derive(Debug, thiserror::Error)]
enum ReloadError {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0} is now empty; to remove its rules on purpose, leave a comment in it")]
    Emptied(String),
    #[error("loading the files panicked; the log has the cause")]
    Panicked,
    #[error(transparent)]
    Rules(#[from] RuleError),
}

/// Polls the files for ever. `running` are the files whose rules are in force.
pub async fn watch(paths: Vec<PathBuf>, rulebook: Arc<Rulebook>, running: Vec<RuleDocument>) {
    let read = || match block_in_place(|| rule_sources(&paths)) {
        Ok(files) => Reading::Files(files),
        Err(error) => Reading::Unreadable(error.to_string()),
    };
    let mut handled = Reading::Files(running);
    let mut rules = rulebook.watch();
    loop {
        sleep(POLL_INTERVAL).await;
        let reading = read();
        // Files that were refused may become valid through a change of the stored rules.
        let should_retry =
            rules.borrow_and_update().has_changed() && rulebook.reload_error.borrow().is_some();
        if reading == handled && !should_retry {
            continue;
        }
        sleep(DEBOUNCE).await;
        if reading != read() {
            continue;
        }
        match block_in_place(|| reload(&reading, &rulebook)) {
            Ok(()) => drop(rulebook.reload_error.send_replace(None)),
            // The files are not at fault if the cluster or the journal fails, so they are tried again.
            Err(error @ ReloadError::Rules(RuleError::Cluster(_))) => {
                rulebook.reload_error.send_replace(Some(error.to_string()));
                continue;
            }
            Err(ReloadError::Rules(RuleError::Commit(_))) => continue,
            Err(error) => {
                error!("the rules were not reloaded, so the old ones keep running:\n{error}");
                rulebook.reload_error.send_replace(Some(error.to_string()));
            }
        }
        handled = reading;
    }
}

fn reload(reading: &Reading, rulebook: &Rulebook) -> Result<(), ReloadError> {
    let files = match reading {
        Reading::Files(files) => files,
        Reading::Unreadable(cause) => return Err(ReloadError::Unreadable(cause.clone())),
    };
    let running = rulebook.rules();
    let had_text =
        |name: &str| running.sources.iter().any(|old| old.name == name && !old.text.is_empty());
    if let Some(file) = files.iter().find(|file| file.text.is_empty() && had_text(&file.name)) {
        return Err(ReloadError::Emptied(file.name.clone()));
    }
    // A file that the loader cannot cope with must not end the watch for a better one.
    let loaded = catch_unwind(AssertUnwindSafe(|| rulebook.set_files(files)));
    loaded.map_err(|_| ReloadError::Panicked)??;
    Ok(())
}
