//! Keeps compiled regular expressions, since a query uses the same few for each of its rows.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use super::{Flavor, Regex, RegexError};
use crate::compat::guard;
use crate::limits::{QUOTED_CHARS, REGEX_BYTES, REGEX_CACHE, memory};
use crate::term::is_same;

/// How many regular expressions a thread finds without the lock.
const RECENT_REGEXES: usize = 8;

static SHARED: LazyLock<Mutex<SharedCache>> = LazyLock::new(Mutex::default);

thread_local! {
    /// The entries that this thread last took from [`SHARED`]. They are weak, so that the bounds of
    /// the shared cache hold however many threads there are.
    static RECENT: RefCell<VecDeque<Weak<Entry>>> = const { RefCell::new(VecDeque::new()) };
}

/// A regular expression, and what it was compiled from.
struct Entry {
    pattern: Arc<str>,
    flags: Box<str>,
    flavor: Flavor,
    regex: Arc<Regex>,
}

impl Entry {
    fn is_for(&self, pattern: &str, flags: &str, flavor: Flavor) -> bool {
        self.flavor == flavor && is_same(&self.flags, flags) && is_same(&self.pattern, pattern)
    }
}

#[derive(Default)]
struct SharedCache {
    by_pattern: HashMap<Arc<str>, Vec<Arc<Entry>>>,
    entries: usize,
    bytes: usize,
}

impl SharedCache {
    fn lock() -> MutexGuard<'static, Self> {
        SHARED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, pattern: &str, flags: &str, flavor: Flavor) -> Option<Arc<Entry>> {
        let entries = self.by_pattern.get(pattern)?;
        entries.iter().find(|entry| entry.is_for(pattern, flags, flavor)).cloned()
    }

    /// A full cache is emptied first.
    fn insert(&mut self, entry: Arc<Entry>, bytes: usize) {
        if self.entries >= REGEX_CACHE || self.bytes + bytes > REGEX_BYTES {
            *self = Self::default();
        }
        self.entries += 1;
        self.bytes += bytes;
        self.by_pattern.entry(entry.pattern.clone()).or_default().push(entry);
    }
}

/// Compiles a pattern, unless that has been done. One that this thread has just used costs neither
/// a lock nor an allocation.
pub(super) fn compile(
    pattern: &str,
    flags: &str,
    flavor: Flavor,
) -> Result<Arc<Regex>, RegexError> {
    let recent = RECENT.with_borrow(|recent| {
        recent.iter().filter_map(Weak::upgrade).find(|entry| entry.is_for(pattern, flags, flavor))
    });
    if let Some(entry) = recent {
        return Ok(entry.regex.clone());
    }
    let shared = SharedCache::lock().get(pattern, flags, flavor);
    let entry = match shared {
        Some(entry) => entry,
        None => compile_and_share(pattern, flags, flavor)?,
    };
    RECENT.with_borrow_mut(|recent| {
        recent.truncate(RECENT_REGEXES - 1);
        recent.push_front(Arc::downgrade(&entry));
    });
    Ok(entry.regex.clone())
}

fn compile_and_share(pattern: &str, flags: &str, flavor: Flavor) -> Result<Arc<Entry>, RegexError> {
    guard::check_current_deadline();
    let (regex, bytes) = memory::measure(|| Regex::new(pattern, flags, flavor));
    let regex = regex.map_err(|cause| RegexError::Pattern {
        pattern: pattern.chars().take(QUOTED_CHARS).collect(),
        cause,
    })?;
    let entry = Arc::new(Entry {
        pattern: pattern.into(),
        flags: flags.into(),
        flavor,
        regex: regex.into(),
    });
    SharedCache::lock().insert(entry.clone(), bytes);
    Ok(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_pattern_keeps_its_meaning_under_each_flag_and_flavor() {
        let is_match = |pattern: &str, flags, flavor, text: &str| {
            compile(pattern, flags, flavor).unwrap().is_match(text).unwrap()
        };
        // The other patterns push these out of both caches now and then.
        for number in 0..2 * REGEX_CACHE {
            assert!(!is_match("a$", "", Flavor::XPath, "A"));
            assert!(is_match("a$", "i", Flavor::XPath, "A"));
            assert!(!is_match("a$", "", Flavor::XPath, "a\n"));
            assert!(is_match("a$", "", Flavor::Java, "a\n"));
            assert!(is_match(&format!("^{number}$"), "", Flavor::XPath, &number.to_string()));
        }
    }
}
