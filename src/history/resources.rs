//! Finds the kept commits that have touched a resource, by an index of the subjects, objects and graphs of their quads.

use std::collections::{BTreeSet, HashSet};

use triplewire_sparql::term::{Quad, Value, digest};

use super::tables::{CHANGES, COMMITS_BY_RESOURCE};
use super::{HistoryReader, Page, Patch};
use crate::disk::buffered::{ReadableTable, WriteTransaction};
use crate::disk::{Result, decode};

/// Whether a quad has a resource as its subject, object or graph.
pub fn touches(quad: &Quad, resource: &Value) -> bool {
    resources(quad).any(|own| own == resource)
}

fn resources(quad: &Quad) -> impl Iterator<Item = &Value> {
    let terms = [&quad.subject, &quad.object].into_iter().chain(&quad.graph);
    terms.filter(|term| !term.is_literal())
}

/// Past this length, the rest of a key is replaced by a digest.
const KEY_BYTES: usize = 96;

/// Resources whose names count up get neighbouring entries, which a B-tree writes far more cheaply than scattered ones.
fn key(resource: &Value) -> Vec<u8> {
    let mut key = resource.encode().into_bytes();
    if key.len() > KEY_BYTES {
        let rest = digest([key.split_off(KEY_BYTES)]);
        key.extend(rest.to_be_bytes());
    }
    key
}

/// The key of a resource, and a commit that has touched it.
pub(super) type Entry = (Vec<u8>, u64);

pub(super) fn entries(patch: &Patch) -> impl Iterator<Item = Entry> {
    let touched = patch.change.quads().flat_map(|(quad, _)| resources(quad));
    foldhash::HashSet::from_iter(touched).into_iter().map(|resource| (key(resource), patch.commit))
}

pub(super) fn add_to_index(
    transaction: &WriteTransaction<'_>,
    mut entries: Vec<Entry>,
) -> Result<()> {
    let mut index = transaction.open_table(COMMITS_BY_RESOURCE)?;
    entries.sort_unstable();
    entries.into_iter().try_for_each(|(key, commit)| index.insert_new((&*key, commit), ()))
}

pub(super) fn remove_from_index(transaction: &WriteTransaction<'_>, patch: &Patch) -> Result<()> {
    let mut index = transaction.open_table(COMMITS_BY_RESOURCE)?;
    BTreeSet::from_iter(entries(patch))
        .into_iter()
        .try_for_each(|(key, commit)| index.remove((&*key, commit)).map(drop))
}

/// Neither a backup nor a directory of format 1 has the index.
pub(super) fn build_missing_index(transaction: &WriteTransaction<'_>) -> Result<()> {
    let changes = transaction.open_table(CHANGES)?;
    if transaction.open_table(COMMITS_BY_RESOURCE)?.len()? == 0 {
        for row in changes.iter()? {
            add_to_index(transaction, entries(&decode(row?.1.value())?).collect())?;
        }
    }
    Ok(())
}

impl HistoryReader {
    /// The kept commits after one that have touched a resource, oldest first.
    pub fn changes_of(&self, resource: &Value, after: u64, limit: usize) -> Result<Page<Patch>> {
        let transaction = self.database.begin_read();
        let changes = transaction.open_table(CHANGES)?;
        let index = transaction.open_table(COMMITS_BY_RESOURCE)?;
        let key = &*key(resource);
        let rows = index.range((key, after.saturating_add(1))..=(key, u64::MAX))?.map(|row| {
            let (_, commit) = row?.0.value();
            Ok(changes.get(commit)?.map(|bytes| (commit, bytes.value().to_vec())))
        });
        Page::of_rows(rows.filter_map(Result::transpose), limit)
    }

    /// The first kept commit after `commit` that has changed one of these quads, with that quad.
    pub fn next_change_of(
        &self,
        quads: &HashSet<&Quad>,
        commit: u64,
    ) -> Result<Option<(u64, Quad)>> {
        let transaction = self.database.begin_read();
        let changes = transaction.open_table(CHANGES)?;
        let index = transaction.open_table(COMMITS_BY_RESOURCE)?;
        let mut candidates = BTreeSet::new();
        for key in
            HashSet::<_>::from_iter(quads.iter().map(|quad| &quad.subject)).into_iter().map(key)
        {
            for row in index.range((&*key, commit + 1)..=(&*key, u64::MAX))? {
                candidates.insert(row?.0.value().1);
            }
        }
        for later in candidates {
            let Some(bytes) = changes.get(later)? else { continue };
            let Patch { change, .. } = decode(bytes.value())?;
            if let Some((quad, _)) = change.quads().find(|(quad, _)| quads.contains(quad)) {
                return Ok(Some((later, quad.clone())));
            }
        }
        Ok(None)
    }
}
