//! Keeps a front end's rules equal to its cluster's. A single server has no shelf, and so nothing to do here.

use std::sync::Arc;

use tokio::task::block_in_place;
use triplewire_engine::rules::{RuleSet, Source};
use triplewire_sparql::term::digest;

use super::{Editing, RuleError, Rulebook};
use crate::config::HEARTBEAT;
use crate::pipeline::{AdminCommand, Proposal};

/// The same files may lie elsewhere on another machine.
fn fingerprint(files: &[Source]) -> u128 {
    digest(files.iter().map(|file| &file.text))
}

impl Rulebook {
    /// Starts a front end. With no `files`, or those that it has `supplied` before, it leaves the cluster's
    /// rules alone, and so needs no NATS. `is_main` makes it the main front end.
    pub fn join(
        &self,
        files: Option<Vec<Source>>,
        supplied: Option<u128>,
        is_main: bool,
    ) -> Result<(), RuleError> {
        let is_new = self.rules().edition.number == 0;
        let files = files.filter(|files| is_new || Some(fingerprint(files)) != supplied);
        let main = self.shelf.as_ref().map(|it| it.front).filter(|_| is_main);
        let files_of =
            |rules: &RuleSet| Vec::from_iter(rules.sources.iter().filter(|it| it.is_file).cloned());
        let is_fine = |rules: &RuleSet| {
            rules.edition.number > 0
                && files
                    .as_ref()
                    .is_none_or(|files| fingerprint(files) == fingerprint(&files_of(rules)))
                && main.is_none_or(|own| rules.edition.main == Some(own))
        };
        let make = |old: &RuleSet| {
            let files = files.clone().unwrap_or_else(|| files_of(old));
            let mut rules = self.gate.with_files(files, old).map_err(RuleError::Invalid)?;
            rules.edition.main = main;
            Ok(Some(rules).filter(|_| !is_fine(old)))
        };
        if !is_fine(&self.rules()) {
            self.change(make)?;
        }
        files.iter().for_each(|files| self.note_supplied(files));
        Ok(())
    }

    /// Without the note, the next start would only give the cluster these files again.
    pub(super) fn note_supplied(&self, files: &[Source]) {
        if self.shelf.is_some() {
            let order = Proposal::Order(AdminCommand::Supplied(fingerprint(files)));
            drop(self.gate.runtime.block_on(self.commits.submit(order, None)));
        }
    }

    /// Takes each edition that another front end writes.
    pub async fn follow(self: Arc<Self>) {
        while let Some(shelf) = &self.shelf {
            // The lease's own warning tells of trouble with NATS.
            if let Ok(Some(rules)) = shelf.fetch(self.rules().edition.number).await {
                _ = block_in_place(|| self.adopt(&mut self.edit(), rules));
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// Takes the cluster's latest edition now.
    pub fn refresh(&self) -> Result<(), RuleError> {
        if self.shelf.is_some() { self.catch_up(&mut self.edit()) } else { Ok(()) }
    }

    pub(super) fn catch_up(&self, editing: &mut Editing<'_>) -> Result<(), RuleError> {
        let Some(shelf) = &self.shelf else { return Ok(()) };
        let newer = self.gate.runtime.block_on(shelf.fetch(self.rules().edition.number));
        newer.map_err(RuleError::Cluster)?.map_or(Ok(()), |rules| self.adopt(editing, rules))
    }

    fn adopt(&self, editing: &mut Editing<'_>, rules: RuleSet) -> Result<(), RuleError> {
        if rules.edition.number > self.rules().edition.number {
            self.install(editing, rules)?;
        }
        Ok(())
    }

    /// Makes them the cluster's next edition. Gives nothing if another front end has come first.
    pub(super) fn share(
        &self,
        mut rules: RuleSet,
        old: &RuleSet,
    ) -> Result<Option<RuleSet>, RuleError> {
        let Some(shelf) = &self.shelf else { return Ok(Some(rules)) };
        rules.edition.main = rules.edition.main.or(old.edition.main).or(Some(shelf.front));
        let number = self.gate.runtime.block_on(shelf.put(&rules, old.edition.number));
        Ok(number.map_err(RuleError::Cluster)?.map(|number| {
            rules.edition.number = number;
            rules
        }))
    }
}
