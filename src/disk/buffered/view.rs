//! One state of the file, with the buffers that lie over it.

use std::any::Any;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use redb::{ReadableDatabase, TableDefinition, TableError, TableHandle};

use super::buffer::{Buffer, Changes};
use super::{Key, Value, lock};
use crate::disk::Result;

pub struct View {
    file: Arc<redb::ReadTransaction>,
    /// The oldest is first. All but the last are frozen.
    buffers: Vec<Arc<Buffer>>,
    /// The [`Layers`] of each table that has been opened.
    tables: Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>,
}

/// One table of a view.
pub struct Layers<K: Key, V: Value> {
    pub name: String,
    /// It is missing if the file does not have the table yet.
    pub stored: Option<redb::ReadOnlyTable<K, V>>,
    /// Those of the open buffer are first, and the oldest are last.
    pub changes: Vec<Arc<Changes<K, V>>>,
    pub open_buffer: Arc<Buffer>,
}

impl View {
    fn new(file: Arc<redb::ReadTransaction>, buffers: Vec<Arc<Buffer>>) -> Arc<Self> {
        Arc::new(Self { file, buffers, tables: Mutex::default() })
    }

    pub fn of_file(file: &redb::Database) -> Result<Arc<Self>> {
        Ok(Self::new(file.begin_read()?.into(), vec![Arc::default()]))
    }

    pub fn with_new_buffer(&self) -> Arc<Self> {
        Self::new(self.file.clone(), [&self.buffers[..], &[Arc::default()]].concat())
    }

    /// `file` must have the rows of that buffer.
    pub fn without_oldest_buffer(&self, file: redb::ReadTransaction) -> Arc<Self> {
        Self::new(file.into(), self.buffers[1..].to_vec())
    }

    pub fn open_buffer(&self) -> &Arc<Buffer> {
        &self.buffers[self.buffers.len() - 1]
    }

    pub fn frozen_buffers(&self) -> &[Arc<Buffer>] {
        &self.buffers[..self.buffers.len() - 1]
    }

    pub fn table<K: Key, V: Value>(
        &self,
        definition: TableDefinition<'_, K, V>,
    ) -> Result<Arc<Layers<K, V>>> {
        let name = definition.name();
        if let Some(layers) = lock(&self.tables).get(name) {
            return Ok(layers.clone().downcast().expect("a table has one definition"));
        }
        let stored = match self.file.open_table(definition) {
            Err(TableError::TableDoesNotExist(_)) => None,
            opened => Some(opened?),
        };
        let layers = Arc::new(Layers {
            name: name.into(),
            stored,
            changes: self.buffers.iter().rev().map(|buffer| buffer.table(name)).collect(),
            open_buffer: self.open_buffer().clone(),
        });
        lock(&self.tables).insert(name.into(), layers.clone());
        Ok(layers)
    }
}
