//! The graphs that are known to hold nothing but what a view has put there. A view may delete from those.

use redb::TableDefinition;
use triplewire_sparql::term::Value;

use super::Store;
use crate::disk::Result;
use crate::disk::buffered::ReadableTable;

pub(super) const VIEW_GRAPHS: TableDefinition<'_, &str, ()> = TableDefinition::new("view graphs");

impl Store {
    pub fn is_view_graph(&self, graph: &Value) -> Result<bool> {
        Ok(self.database.begin_read().open_table(VIEW_GRAPHS)?.get(&*graph.encode())?.is_some())
    }

    /// The journal has no record of this, so it is synced before the view writes anything.
    pub fn add_view_graph(&self, graph: &Value) -> Result<()> {
        let transaction = self.database.begin_write()?;
        transaction.open_table(VIEW_GRAPHS)?.insert(&*graph.encode(), ())?;
        transaction.commit()?;
        self.database.start_checkpoint();
        self.database.flush()
    }

    /// Makes all other graphs ordinary ones again.
    pub fn keep_view_graphs<'g>(&self, graphs: impl Iterator<Item = &'g Value>) -> Result<()> {
        let kept = Vec::from_iter(graphs.map(Value::encode));
        let transaction = self.database.begin_write()?;
        let mut has_dropped = false;
        transaction.open_table(VIEW_GRAPHS)?.retain_in(.., |graph, ()| {
            let is_kept = kept.iter().any(|kept| kept == graph);
            has_dropped |= !is_kept;
            is_kept
        })?;
        if has_dropped {
            transaction.commit()?;
        }
        Ok(())
    }
}
