//! The transactions of a buffered database.

use std::cell::OnceCell;
use std::sync::{Arc, MutexGuard};

use redb::TableDefinition;

use super::buffer::Version;
use super::view::View;
use super::{Database, Key, ReadOnlyTable, Table, Value};
use crate::disk::{Result, lazy_transaction};

/// The database as one commit has left it. Later commits do not change it.
#[derive(Clone)]
pub struct ReadTransaction {
    pub(super) view: Arc<View>,
    pub(super) version: Version,
}

impl ReadTransaction {
    /// A table that has never been written is empty.
    pub fn open_table<K: Key, V: Value>(
        &self,
        definition: TableDefinition<'_, K, V>,
    ) -> Result<ReadOnlyTable<K, V>> {
        Ok(ReadOnlyTable { layers: self.view.table(definition)?, version: self.version })
    }
}

/// It is undone if it is dropped without a commit.
pub struct WriteTransaction<'d> {
    database: &'d Database,
    /// Its version is one that no reader has yet.
    own: ReadTransaction,
    /// The weight of the open buffer at which the transaction has outgrown it.
    max_weight: usize,
    /// The transaction of the file, once this one has outgrown the buffer.
    direct: OnceCell<redb::WriteTransaction>,
    is_committed: bool,
    _writer: MutexGuard<'d, ()>,
}

impl<'d> WriteTransaction<'d> {
    pub(super) fn new(database: &'d Database, writer: MutexGuard<'d, ()>) -> Self {
        let ReadTransaction { view, version } = database.begin_read();
        Self {
            database,
            max_weight: view.open_buffer().weight() + 2 * database.full_weight,
            own: ReadTransaction { view, version: version + 1 },
            direct: OnceCell::new(),
            is_committed: false,
            _writer: writer,
        }
    }

    /// A table must not be open twice at a time.
    pub fn open_table<K: Key, V: Value>(
        &self,
        definition: TableDefinition<'_, K, V>,
    ) -> Result<Table<'_, K, V>> {
        let direct = self.direct.get().map(|direct| direct.open_table(definition)).transpose()?;
        Ok(Table { transaction: self, buffered: self.own.open_table(definition)?, direct })
    }

    /// Whether the buffer takes a further change of this weight.
    pub(super) fn has_room(&self, weight: usize) -> bool {
        self.direct.get().is_none()
            && self.own.view.open_buffer().weight() + weight <= self.max_weight
    }

    /// The transaction of the file, which has all changes so far and gets all later ones.
    pub fn direct(&self) -> Result<&redb::WriteTransaction> {
        if let Some(direct) = self.direct.get() {
            return Ok(direct);
        }
        self.database.flush()?;
        let direct = lazy_transaction(&self.database.shared.file)?;
        // The earlier commits stay in the buffer too, in case this transaction is undone.
        self.own.view.open_buffer().write_to(&direct, &|| {})?;
        Ok(self.direct.get_or_init(|| direct))
    }

    pub fn commit(mut self) -> Result<()> {
        let shared = &self.database.shared;
        let mut view = None;
        if let Some(direct) = self.direct.take() {
            direct.commit()?;
            view = Some(View::of_file(&shared.file)?);
        }
        shared.publish(self.own.version, view);
        self.is_committed = true;
        Ok(())
    }
}

impl Drop for WriteTransaction<'_> {
    fn drop(&mut self) {
        if !self.is_committed {
            self.own.view.open_buffer().undo(self.own.version);
        }
    }
}
