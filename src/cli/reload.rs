//! Keeps the running rules equal to the rule files.
//!
//! It compares contents instead of waiting for file events, which are lost on network and
//! container mounts and when an editor or a link swap replaces the file.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::sleep;
use tracing::{error, info, warn};

use super::files::rule_sources;
use crate::action::{Runner, Secrets};
use crate::commit::{CommitError, Handle, Input};
use crate::rules::{RuleSet, Source};

const POLL: Duration = Duration::from_millis(500);
/// How long the files must stay as they are, since a half-saved file would drop instances.
const SETTLE: Duration = Duration::from_millis(200);

pub fn load(sources: Vec<Source>, secrets: &Secrets) -> Result<RuleSet, String> {
    RuleSet::load_with_secrets(sources, &|name| secrets.signer(name).map(drop))
        .map_err(|problems| problems.to_string())
}

pub async fn install(rules: RuleSet, commits: &Handle) -> Result<(), CommitError> {
    rules.warnings.iter().for_each(|warning| warn!("\n{warning}"));
    let summary = super::summary(&rules);
    for (rule, count) in commits.submit(Input::Rules(Arc::new(rules)), None).await?.dropped {
        warn!(
            "rule {rule} was changed or removed, which dropped {}",
            super::counted(count, "open instance")
        );
    }
    info!("loaded {summary}");
    Ok(())
}

pub struct Watcher {
    pub paths: Vec<PathBuf>,
    pub commits: Handle,
    pub runner: Arc<Runner>,
    pub error: watch::Sender<Option<String>>,
}

impl Watcher {
    pub async fn run(self, mut running: Vec<Source>) {
        let read = || block_in_place(|| rule_sources(&self.paths));
        let mut seen = Ok(running.clone());
        loop {
            sleep(POLL).await;
            let found = read();
            if found == seen {
                continue;
            }
            sleep(SETTLE).await;
            if found != read() {
                continue;
            }
            match found.clone().and_then(|sources| self.check(sources, &running)) {
                Ok(rules) => {
                    let sources = rules.sources.clone();
                    // If the journal fails, the files are not at fault, so they are tried again.
                    if install(rules, &self.commits).await.is_err() {
                        continue;
                    }
                    running = sources;
                    self.error.send_replace(None);
                }
                Err(problems) => {
                    error!(
                        "the rules were not reloaded, so the old ones keep running:\n{problems}"
                    );
                    self.error.send_replace(Some(problems));
                }
            }
            seen = found;
        }
    }

    fn check(&self, sources: Vec<Source>, running: &[Source]) -> Result<RuleSet, String> {
        let had_text =
            |name: &str| running.iter().any(|old| old.name == name && !old.text.is_empty());
        match sources.iter().find(|source| source.text.is_empty() && had_text(&source.name)) {
            Some(Source { name, .. }) => Err(format!(
                "{name} is now empty; to remove its rules on purpose, leave a comment in it"
            )),
            None => block_in_place(|| load(sources, &self.runner.secrets)),
        }
    }
}
