//! Moves the nodes of a tree between the cache and the store.

use serde::{Deserialize, Serialize};

use super::node::Node;
use super::{FANOUT, TreeKey};
use crate::state::pager::PAGE_BYTES;
use crate::state::{Pages, Stored, Upkeep};

/// What an entry counts for until its page is first written, beside its fixed size.
const NEW_ENTRY_BYTES: usize = 256;

#[derive(Serialize, Deserialize)]
pub struct Child<K, V> {
    /// See [`Node::least`].
    pub least: K,
    page: u64,
    is_leaf: bool,
    #[serde(skip, default = "Option::default")]
    cached: Option<Box<CachedPage<K, V>>>,
}

pub struct CachedPage<K, V> {
    pub node: Node<K, V>,
    /// If a page has changed, so have all that lead to it.
    pub is_changed: bool,
    is_in_store: bool,
    used_at: u64,
    weight: u32,
}

impl<K: TreeKey, V: Stored> CachedPage<K, V> {
    const FIXED_BYTES: usize = (FANOUT + 1) * size_of::<(K, V)>();

    fn new(node: Node<K, V>, bytes: usize, is_in_store: bool, pages: Pages<'_>) -> Box<Self> {
        let mut weight = 0;
        pages.reweigh(&mut weight, Self::FIXED_BYTES + bytes);
        Box::new(Self { node, is_changed: !is_in_store, is_in_store, used_at: pages.now(), weight })
    }

    #[cold]
    fn read(page: u64, pages: Pages<'_>) -> Box<Self> {
        let (node, bytes) = pages.read_page(page);
        Self::new(node, bytes, true, pages)
    }
}

impl<K: TreeKey, V: Stored> Child<K, V> {
    pub fn new(node: Node<K, V>, pages: Pages<'_>) -> Self {
        Self {
            least: node.least().clone(),
            page: pages.pager.next_number(),
            is_leaf: !node.is_branch(),
            cached: Some(CachedPage::new(node, FANOUT * NEW_ENTRY_BYTES, false, pages)),
        }
    }

    #[inline]
    pub fn load(&mut self, pages: Pages<'_>) -> &mut CachedPage<K, V> {
        let cached = self.cached.get_or_insert_with(|| CachedPage::read(self.page, pages));
        cached.used_at = pages.now();
        cached
    }

    /// Reads the node without caching it.
    pub fn peek<T>(&self, pages: Pages<'_>, read: impl FnOnce(&Node<K, V>) -> T) -> T {
        match &self.cached {
            Some(cached) => read(&cached.node),
            None => read(&pages.read_page(self.page).0),
        }
    }

    /// Deletes the page, and gives what it held.
    pub fn into_node(mut self, pages: Pages<'_>) -> Node<K, V> {
        let node = std::mem::take(&mut self.load(pages).node);
        self.delete_page(pages);
        node
    }

    fn delete_page(&mut self, pages: Pages<'_>) {
        if self.cached.as_ref().is_none_or(|cached| cached.is_in_store) {
            pages.delete(pages.page_key(self.page));
        }
        self.uncache(pages);
    }

    fn uncache(&mut self, pages: Pages<'_>) {
        if let Some(mut cached) = self.cached.take() {
            pages.reweigh(&mut cached.weight, 0);
        }
    }
}

/// What became of one child.
enum Progress<K, V> {
    Done,
    Unfinished,
    /// Its page was too large to be written. Both halves are yet to be done.
    Split(Child<K, V>),
}

pub fn upkeep_children<K: TreeKey, V: Stored>(
    children: &mut Vec<Child<K, V>>,
    upkeep: Upkeep,
    pages: Pages<'_>,
) -> bool {
    let mut is_done = true;
    let mut index = 0;
    while let Some(child) = children.get_mut(index) {
        match child.upkeep(upkeep, pages) {
            Progress::Done => index += 1,
            Progress::Unfinished => {
                is_done = false;
                index += 1;
            }
            Progress::Split(later) => children.insert(index + 1, later),
        }
    }
    is_done
}

impl<K: TreeKey, V: Stored> Child<K, V> {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> Progress<K, V> {
        if upkeep == Upkeep::Delete {
            if !(self.is_leaf && V::IS_PLAIN) {
                self.load(pages).node.upkeep(upkeep, pages);
            }
            self.delete_page(pages);
        }
        let Some(cached) = &mut self.cached else { return Progress::Done };
        match upkeep {
            Upkeep::Save | Upkeep::SaveSome if cached.is_changed => {
                if pages.may_write(upkeep) && cached.node.upkeep(upkeep, pages) {
                    self.write(pages)
                } else {
                    Progress::Unfinished
                }
            }
            Upkeep::Evict { unused_since } => {
                if !(pages.needs_room()
                    && cached.node.upkeep(upkeep, pages)
                    && cached.used_at < unused_since)
                {
                    return Progress::Unfinished;
                }
                let written = self.write(pages);
                if let Progress::Done = written {
                    // Writing may have moved trees inside it to new pages.
                    self.upkeep(Upkeep::Forget, pages);
                }
                written
            }
            Upkeep::Forget => {
                cached.node.upkeep(upkeep, pages);
                self.uncache(pages);
                Progress::Done
            }
            _ => Progress::Done,
        }
    }

    fn write(&mut self, pages: Pages<'_>) -> Progress<K, V> {
        let Some(cached) = self.cached.as_mut().filter(|cached| cached.is_changed) else {
            return Progress::Done;
        };
        let encoded = pages.encode(&mut cached.node);
        if encoded.len() > PAGE_BYTES && cached.node.can_split() {
            return Progress::Split(cached.node.split(false, pages));
        }
        let bytes = pages.write(pages.page_key(self.page), encoded);
        pages.reweigh(&mut cached.weight, CachedPage::<K, V>::FIXED_BYTES + bytes);
        cached.is_changed = false;
        cached.is_in_store = true;
        Progress::Done
    }
}
