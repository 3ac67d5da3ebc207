//! Finds kept commits, by an index of their origins and of the subjects, objects and graphs of their quads.

use std::collections::{BTreeSet, HashSet};

use triplewire_sparql::term::{Name, Quad, Value, digest};

use super::page::{in_order, numbers_after};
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

/// An origin is filed as a literal, which no resource is.
fn origin_key(origin: &str) -> Vec<u8> {
    key(&origin.into())
}

/// The key of a resource or an origin, and a commit that has it.
pub(super) type Entry = (Vec<u8>, u64);

pub(super) fn entries(patch: &Patch) -> impl Iterator<Item = Entry> {
    let touched = patch.change.quads().flat_map(|(quad, _)| resources(quad));
    let origin = (!patch.origin.is_empty()).then(|| origin_key(&patch.origin));
    let keys = foldhash::HashSet::from_iter(touched).into_iter().map(key).chain(origin);
    keys.map(|key| (key, patch.commit))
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

/// Which commits to read.
pub struct CommitFilter {
    /// A resource that they must have touched.
    pub about: Option<Value>,
    pub origin: Option<Name>,
    /// The commit to go on from, or 0.
    pub after: u64,
    pub is_newest_first: bool,
}

impl HistoryReader {
    /// With both a resource and an origin, a page may be short and still have a next one.
    pub fn find_changes(&self, filter: &CommitFilter, limit: usize) -> Result<Page<Patch>> {
        let CommitFilter { about, origin, after, is_newest_first } = filter;
        let transaction = self.database.begin_read();
        let changes = transaction.open_table(CHANGES)?;
        let index = transaction.open_table(COMMITS_BY_RESOURCE)?;
        let (first, last) = numbers_after(*after, *is_newest_first).into_inner();
        let key = about
            .as_ref()
            .map(key)
            .or(origin.as_deref().filter(|origin| !origin.is_empty()).map(origin_key));
        let commits: Box<dyn DoubleEndedIterator<Item = Result<u64>>> = match key.as_deref() {
            Some(key) => {
                Box::new(index.range((key, first)..=(key, last))?.map(|row| Ok(row?.0.value().1)))
            }
            None => Box::new(changes.range(first..=last)?.map(|row| Ok(row?.0.value()))),
        };
        let rows = in_order(commits, *is_newest_first).map(|commit| {
            let commit = commit?;
            Ok(changes.get(commit)?.map(|bytes| (commit, bytes.value().to_vec())))
        });
        let mut page = Page::<Patch>::of_rows(rows.filter_map(Result::transpose), limit)?;
        page.items.retain(|patch| origin.as_ref().is_none_or(|origin| *origin == patch.origin));
        Ok(page)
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
