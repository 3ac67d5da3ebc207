//! Makes equal terms and names share their memory again when they are read from disk.
//!
//! They are written once for each use. Without this, a state could be too large to load that had
//! fitted before.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::Hash;

use super::{Name, Value};

#[derive(Default)]
struct Interned {
    values: HashSet<Value>,
    names: HashSet<Name>,
}

thread_local! {
    static INTERNED: RefCell<Option<Interned>> = const { RefCell::new(None) };
}

/// Runs `read`, and makes the equal terms and names that it deserializes share their memory.
pub fn sharing<T>(read: impl FnOnce() -> T) -> T {
    /// Frees the terms even if `read` panics, since the thread may live on in a pool.
    struct Forget;

    impl Drop for Forget {
        fn drop(&mut self) {
            INTERNED.take();
        }
    }

    INTERNED.set(Some(Interned::default()));
    let _forget = Forget;
    read()
}

pub fn value(value: Value) -> Value {
    if value.shared().is_none() { value } else { intern(value, |interned| &mut interned.values) }
}

pub fn name(name: Name) -> Name {
    if name.is_inline() { name } else { intern(name, |interned| &mut interned.names) }
}

fn intern<T: Clone + Eq + Hash>(item: T, kind: fn(&mut Interned) -> &mut HashSet<T>) -> T {
    INTERNED.with_borrow_mut(|interned| {
        let Some(interned) = interned.as_mut().map(kind) else { return item };
        interned.get(&item).cloned().unwrap_or_else(|| {
            interned.insert(item.clone());
            item
        })
    })
}
