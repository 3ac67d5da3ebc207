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
use triplewire_engine::rules::Source;

use super::files::rule_sources;
use crate::rulebook::{RuleError, Rulebook};

const POLL: Duration = Duration::from_millis(500);
/// How long the files must stay as they are, since a half-saved file would drop instances.
const SETTLE: Duration = Duration::from_millis(200);

pub async fn watch(paths: Vec<PathBuf>, rulebook: Arc<Rulebook>, running: Vec<Source>) {
    let read = || block_in_place(|| rule_sources(&paths));
    let (mut seen, mut rules) = (Ok(running), rulebook.watch());
    loop {
        sleep(POLL).await;
        let found = read();
        // A change of the stored rules may be the cure for files that were refused.
        let may_be_cured =
            rules.borrow_and_update().has_changed() && rulebook.reload_error.borrow().is_some();
        if found == seen && !may_be_cured {
            continue;
        }
        sleep(SETTLE).await;
        if found != read() {
            continue;
        }
        match found
            .clone()
            .map_err(RuleError::Invalid)
            .and_then(|files| block_in_place(|| reload(files, &rulebook)))
        {
            Ok(()) => drop(rulebook.reload_error.send_replace(None)),
            Err(RuleError::Invalid(problems)) => {
                error!("the rules were not reloaded, so the old ones keep running:\n{problems}");
                rulebook.reload_error.send_replace(Some(problems));
            }
            Err(error @ RuleError::Cluster(_)) => {
                rulebook.reload_error.send_replace(Some(error.to_string()));
                continue;
            }
            // If the journal fails, the files are not at fault, so they are tried again.
            Err(RuleError::Commit(_)) => continue,
        }
        seen = found;
    }
}

fn reload(files: Vec<Source>, rulebook: &Rulebook) -> Result<(), RuleError> {
    let running = rulebook.rules();
    let had_text =
        |name: &str| running.sources.iter().any(|old| old.name == name && !old.text.is_empty());
    match files.iter().find(|source| source.text.is_empty() && had_text(&source.name)) {
        Some(Source { name, .. }) => Err(RuleError::Invalid(format!(
            "{name} is now empty; to remove its rules on purpose, leave a comment in it"
        ))),
        None => {
            // A file that the loader cannot cope with must not end the watch for a better one.
            let loaded = catch_unwind(AssertUnwindSafe(|| rulebook.set_files(files).map(drop)));
            let panicked = "loading the files panicked; the log has the cause";
            loaded.unwrap_or_else(|_| Err(RuleError::Invalid(panicked.into())))
        }
    }
}
