//! A table of any types, as rows of bytes that can be copied out and in.

use redb::{
    Key, ReadTransaction, ReadableTable, TableDefinition, TableHandle, Value, WriteTransaction,
};
use serde_bytes::ByteBuf;

use super::Result;

pub type Row = (ByteBuf, ByteBuf);
type Sink<'a> = &'a mut dyn FnMut(Row) -> Result<()>;

pub trait Layout {
    fn table_name(&self) -> &str;
    fn dump(&self, from: &ReadTransaction, sink: Sink<'_>) -> Result<()>;
    fn load(&self, into: &WriteTransaction, rows: &[Row]) -> Result<()>;
}

impl<K: Key + 'static, V: Value + 'static> Layout for TableDefinition<'_, K, V> {
    fn table_name(&self) -> &str {
        self.name()
    }

    fn dump(&self, from: &ReadTransaction, sink: Sink<'_>) -> Result<()> {
        for entry in from.open_table(*self)?.iter()? {
            let (key, value) = entry?;
            let (key, value) = (key.value(), value.value());
            sink((
                ByteBuf::from(K::as_bytes(&key).as_ref()),
                ByteBuf::from(V::as_bytes(&value).as_ref()),
            ))?;
        }
        Ok(())
    }

    fn load(&self, into: &WriteTransaction, rows: &[Row]) -> Result<()> {
        let mut table = into.open_table(*self)?;
        for (key, value) in rows {
            table.insert(K::from_bytes(key), V::from_bytes(value))?;
        }
        Ok(())
    }
}

/// A table whose rows are not copied, since they can be worked out again.
pub struct Derived(pub &'static str);

impl Layout for Derived {
    fn table_name(&self) -> &str {
        self.0
    }

    fn dump(&self, _: &ReadTransaction, _: Sink<'_>) -> Result<()> {
        Ok(())
    }

    fn load(&self, _: &WriteTransaction, _: &[Row]) -> Result<()> {
        Ok(())
    }
}
