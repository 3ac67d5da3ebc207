//! Changing a store, whether it is embedded or upstream.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use triplewire_sparql::standing::Summaries;
use triplewire_sparql::term::{Quad, Value};

use super::Unnamed;
use super::change::Change;
use super::error::UpdateError;
use super::modify::{Context, Grounded, Modify};
use super::quads::{Id, Ids, Quads};
use crate::disk::Result;

/// Something that a store either holds or does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Quad(Ids),
    Graph(Id),
}

/// Why the store is read, which decides whose credentials apply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// For a client's `WHERE` or graph operation.
    Request,
    /// To learn what a request changes.
    Change,
    /// For a rule's query.
    Rule,
}

/// A store with changes that nobody else sees yet.
pub trait Edit {
    /// The store with all changes so far.
    fn read(&self, purpose: Purpose) -> impl Quads;

    /// The store as a rule's query would have found it before the latest request, which touched
    /// these items. This is an overlay, and changes nothing.
    fn read_before<'a>(&'a self, touched: &'a Touched) -> impl Quads;

    /// The summaries of live queries, as they were before the latest request.
    fn summaries(&self) -> &dyn Summaries;

    /// Brings the live queries up to date with a commit, which has touched these items.
    fn follow(&mut self, commit: u64, change: &Change, touched: &Touched) -> Result<()>;

    /// The number of a term, which is added if it is new.
    fn intern(&mut self, value: &Value) -> Result<Id>;

    /// The numbers of a quad to insert or delete. There may be none for a quad that is absent.
    fn ids(&mut self, quad: &Quad, inserting: bool) -> Result<Option<Ids>>;

    fn value(&mut self, id: Id) -> Result<Value>;

    /// Makes an item present or absent, and gives the item that changed, if one did.
    fn set(&mut self, item: Item, present: bool) -> Result<Option<Item>>;

    /// Evaluates the `WHERE` of an operation, and gives the quads to delete and to insert.
    fn ground(&mut self, modify: Modify, context: &Context<'_>) -> Result<Grounded, UpdateError> {
        modify.ground(&self.read(Purpose::Request), Unnamed::DefaultGraph, context)
    }

    /// Takes these blank nodes for the store's own, with these labels, and not for new ones.
    fn keep_labels(&mut self, _nodes: &[Value]) {}

    /// Refuses a quad that the store cannot take exactly.
    fn check(&self, _: &Quad, _inserting: bool) -> Result<(), UpdateError> {
        Ok(())
    }
}

/// The items that one request has changed, in the order of their first changes.
#[derive(Default)]
pub struct Touched(IndexMap<Item, Presence, RandomState>);

/// Whether the store holds an item before and after a request.
struct Presence {
    before: bool,
    after: bool,
}

impl Touched {
    /// Makes an item present or absent, and tells whether that has changed the store.
    pub fn set(&mut self, editor: &mut impl Edit, item: Item, present: bool) -> Result<bool> {
        let Some(item) = editor.set(item, present)? else { return Ok(false) };
        self.0.entry(item).or_insert(Presence { before: !present, after: present }).after = present;
        Ok(true)
    }

    /// How many items were touched, with those that are back in their first state.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether the store held an item before the request, or nothing if the item is untouched.
    pub fn was_present(&self, item: Item) -> Option<bool> {
        self.0.get(&item).map(|presence| presence.before)
    }

    /// The items that the store holds now and did not before.
    pub fn added(&self) -> impl Iterator<Item = Item> {
        self.items_where(|presence| presence.after && !presence.before)
    }

    /// The items that the store held before and does not now.
    pub fn removed(&self) -> impl Iterator<Item = Item> {
        self.items_where(|presence| presence.before && !presence.after)
    }

    fn items_where(&self, is_wanted: fn(&Presence) -> bool) -> impl Iterator<Item = Item> {
        self.0.iter().filter(move |(_, presence)| is_wanted(presence)).map(|(item, _)| *item)
    }
}
