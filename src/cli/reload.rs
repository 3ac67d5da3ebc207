//! Keeps the running rules equal to the rule files.
//!
//! It compares contents instead of waiting for file events, which are lost on network and
//! container mounts and when an editor or a link swap replaces the file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use tokio::time::sleep;
use tracing::error;
use triplewire_engine::rules::{RuleDocument, RuleSet};

use crate::config::files::rule_sources;
use crate::rulebook::{InvalidRules, RuleError, Rulebook};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long the files must stay as they are, so that a file is not read while it is being saved.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// The same if a file is gone or has lost its end, as during a checkout. Its rules would miss what happens meanwhile.
pub const REMOVAL_DEBOUNCE: Duration = Duration::from_secs(2);
/// How often files are tried again that would take away a rule which holds state.
const STATE_POLL: Duration = Duration::from_secs(5);

/// What one reading of the rule files found. Two readings are compared to detect a change.
#[derive(PartialEq)]
enum Reading {
    Files(Vec<RuleDocument>),
    Unreadable(String),
}

/// Whether a file of the running rules is gone, or is only the start of what it was.
pub fn lack_text_of(files: &[RuleDocument], running: &RuleSet) -> bool {
    running.sources.iter().filter(|old| old.is_file).any(|old| {
        let text = files.iter().find(|file| file.name == old.name).map_or("", |file| &file.text);
        text.len() < old.text.len() && old.text.starts_with(text)
    })
}

#[derive(Debug, thiserror::Error)]
enum ReloadError {
    #[error("{0}")]
    Unreadable(String),
    #[error("loading the files panicked; the log has the cause")]
    Panicked,
    #[error(transparent)]
    Rules(#[from] RuleError),
}

/// Polls the files for ever. `running` are the files whose rules are in force, if they are those of any.
pub async fn watch(
    paths: Vec<PathBuf>,
    rulebook: Arc<Rulebook>,
    running: Option<Vec<RuleDocument>>,
) {
    let read = || match block_in_place(|| rule_sources(&paths)) {
        Ok(files) => Reading::Files(files),
        Err(error) => Reading::Unreadable(error.to_string()),
    };
    let mut handled = running.map(Reading::Files);
    let mut rules = rulebook.watch();
    let mut retry_at = None;
    loop {
        sleep(POLL_INTERVAL).await;
        let reading = read();
        let is_new = handled.as_ref() != Some(&reading);
        // Files that were refused may become valid through a change of the stored rules.
        let should_retry =
            rules.borrow_and_update().has_changed() && rulebook.reload_error.borrow().is_some();
        let should_retry = should_retry || retry_at.is_some_and(|time| Instant::now() >= time);
        if !is_new && !should_retry {
            continue;
        }
        let is_cut = is_new
            && matches!(&reading, Reading::Files(files) if lack_text_of(files, &rulebook.rules()));
        sleep(if is_cut { REMOVAL_DEBOUNCE } else { DEBOUNCE }).await;
        if reading != read() {
            continue;
        }
        let result = block_in_place(|| reload(&reading, &rulebook));
        let holds_state = matches!(
            result,
            Err(ReloadError::Rules(RuleError::Invalid(InvalidRules::HoldsState(_))))
        );
        retry_at = holds_state.then(|| Instant::now() + STATE_POLL);
        match result {
            Ok(()) => drop(rulebook.reload_error.send_replace(None)),
            // The files are not at fault if the cluster or the journal fails, so they are tried again.
            Err(error @ ReloadError::Rules(RuleError::Cluster(_))) => {
                rulebook.reload_error.send_replace(Some(error.to_string()));
                continue;
            }
            Err(ReloadError::Rules(RuleError::Commit(_))) => continue,
            Err(error) => {
                let known = rulebook.reload_error.send_replace(Some(error.to_string()));
                if is_new || known != Some(error.to_string()) {
                    error!("the rules were not reloaded, so the old ones keep running:\n{error}");
                }
            }
        }
        handled = Some(reading);
    }
}

fn reload(reading: &Reading, rulebook: &Rulebook) -> Result<(), ReloadError> {
    let files = match reading {
        Reading::Files(files) => files,
        Reading::Unreadable(cause) => return Err(ReloadError::Unreadable(cause.clone())),
    };
    // A file that the loader cannot cope with must not end the watch for a better one.
    let loaded = catch_unwind(AssertUnwindSafe(|| rulebook.set_files(files)));
    loaded.map_err(|_| ReloadError::Panicked)??;
    Ok(())
}
