//! Makes equal terms and names share their memory again when they are read from disk.
//!
//! They are written once for each use. Without this, a state could be too large to load that had
//! fitted before.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::Hash;

use super::{Name, Value};

#[derive(Default)]
struct Seen {
    values: HashSet<Value>,
    names: HashSet<Name>,
}

thread_local! {
    static SEEN: RefCell<Option<Seen>> = const { RefCell::new(None) };
}

/// It holds for all that `read` deserializes.
pub fn sharing<T>(read: impl FnOnce() -> T) -> T {
    /// Frees the terms even if `read` panics, since the thread may live on in a pool.
    struct Forget;

    impl Drop for Forget {
        fn drop(&mut self) {
            SEEN.take();
        }
    }

    SEEN.set(Some(Seen::default()));
    let _forget = Forget;
    read()
}

pub fn value(value: Value) -> Value {
    if value.shared().is_none() { value } else { first(value, |seen| &mut seen.values) }
}

pub fn name(name: Name) -> Name {
    if name.is_inline() { name } else { first(name, |seen| &mut seen.names) }
}

fn first<T: Clone + Eq + Hash>(item: T, kind: fn(&mut Seen) -> &mut HashSet<T>) -> T {
    SEEN.with_borrow_mut(|seen| {
        let Some(seen) = seen.as_mut().map(kind) else { return item };
        seen.get(&item).cloned().unwrap_or_else(|| {
            seen.insert(item.clone());
            item
        })
    })
}
