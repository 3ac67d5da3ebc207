//! Changes the tables one quad at a time, and keeps the dictionary free of unused terms.

use std::sync::atomic::Ordering;

use foldhash::HashMap;
use triplewire_sparql::standing::{Standing, Summaries};
use triplewire_sparql::term::{Quad, Value};

use super::Store;
use super::overlay::Overlay;
use super::tables::{TableSet, Tables, index_key, indexes_of, lookup_key};
use crate::disk::buffered::{ReadableTable, WriteTransaction};
use crate::disk::{DiskError, Result};
use crate::store::Change;
use crate::store::edit::{Edit, Item, Purpose, Touched};
use crate::store::live::{self, Followed, Notice, States, SubscriptionEnd};
use crate::store::quads::{DEFAULT_GRAPH, Id, Ids, Quads};

/// The tables in one write transaction, with a cache of the terms that it has used.
pub struct Editor<'t> {
    pub(super) tables: Tables<&'t WriteTransaction<'t>>,
    ids: HashMap<Value, Id>,
    values: HashMap<Id, Value>,
    /// How the number of uses of each term differs from the one in the tables.
    uses: HashMap<Id, i64>,
    next_id: Id,
    transaction: &'t WriteTransaction<'t>,
    /// The editor of the [known](super::known) quads, once it has been used.
    known: Option<Box<Self>>,
    store: &'t Store,
    /// What subscribers are told when the transaction has been committed.
    pub(super) notices: Vec<Notice>,
}

impl<'t> Editor<'t> {
    pub(super) fn open(
        store: &'t Store,
        transaction: &'t WriteTransaction<'t>,
        set: TableSet,
    ) -> Result<Self> {
        let tables = store.tables(transaction, set)?;
        let next_id = tables.terms.last()?.map_or(DEFAULT_GRAPH, |(id, _)| id.value()) + 1;
        Ok(Self {
            tables,
            ids: HashMap::default(),
            values: HashMap::default(),
            uses: HashMap::default(),
            next_id,
            transaction,
            known: None,
            store,
            notices: Vec::new(),
        })
    }

    pub(super) fn known(&mut self) -> Result<&mut Self> {
        let known = self.known.take().map_or_else(
            || Self::open(self.store, self.transaction, TableSet::Known).map(Box::new),
            Ok,
        )?;
        Ok(self.known.insert(known))
    }

    pub(super) fn has_known(&self) -> bool {
        self.known.is_some()
    }

    /// Adds a quad to its indexes or removes it, and tells whether that changed them.
    fn set_quad(&mut self, ids: Ids, present: bool) -> Result<bool> {
        for (index, table) in self.tables.indexes[..indexes_of(ids)].iter_mut().enumerate() {
            let key = index_key(ids, index);
            // The first index tells for all of them.
            if present && index > 0 {
                table.insert_new(&key, ())?;
                continue;
            }
            let before = if present { table.insert(&key, ())? } else { table.remove(&key)? };
            if before.is_some() == present {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The number of a term, if the store has it.
    fn id(&mut self, value: &Value) -> Result<Option<Id>> {
        if let Some(id) = self.ids.get(value) {
            return Ok(Some(*id));
        }
        Ok(self.tables.exact_id(value)?.inspect(|id| self.remember(*id, value)))
    }

    fn remember(&mut self, id: Id, value: &Value) {
        self.ids.insert(value.clone(), id);
        self.values.insert(id, value.clone());
    }

    /// Writes the last commit's number and the counts of uses, and removes unused terms.
    pub(super) fn finish(mut self, commit: u64) -> Result<Vec<Notice>> {
        if let Some(known) = self.known {
            self.notices.extend(known.finish(commit)?);
        }
        self.tables.commit.insert((), commit)?;
        let mut changed: Vec<_> =
            self.uses.into_iter().filter(|(_, difference)| *difference != 0).collect();
        changed.sort_unstable();
        for (id, difference) in changed {
            let entry = self
                .tables
                .terms
                .get(id)?
                .map(|entry| (entry.value().0, entry.value().1.to_owned()));
            match entry
                .and_then(|(uses, encoded)| Some((uses.checked_add_signed(difference)?, encoded)))
            {
                Some((0, encoded)) => {
                    self.tables.ids.remove(&*lookup_key(&encoded))?;
                    self.tables.terms.remove(id)?;
                }
                Some((uses, encoded)) => {
                    self.tables.terms.insert(id, (uses, &*encoded))?;
                }
                None => {
                    return Err(DiskError::Damaged(format!("the uses of term {id} do not add up")));
                }
            }
        }
        Ok(self.notices)
    }

    /// Ends the subscriptions whose queries fail a test.
    pub(super) fn end_subscriptions(&mut self, may_go_on: impl Fn(&Standing) -> bool) {
        let ended = self.store.live.all().into_iter().filter(|query| !may_go_on(&query.standing));
        self.notices.extend(ended.map(|query| Notice::end_of(&query, SubscriptionEnd::Forgotten)));
    }
}

impl Edit for Editor<'_> {
    fn read(&self, _: Purpose) -> impl Quads {
        &self.tables
    }

    fn read_before<'a>(&'a self, touched: &'a Touched) -> impl Quads {
        Overlay::new(&self.tables, touched)
    }

    fn summaries(&self) -> &dyn Summaries {
        &self.tables
    }

    fn follow(&mut self, commit: u64, change: &Change, touched: &Touched) -> Result<()> {
        let before = Overlay::new(&self.tables, touched);
        let affected = self.store.live.affected(change, [&before, &self.tables])?;
        let states = States { before: &before, after: &self.tables, summaries: &self.tables };
        let Followed { summaries, notices } = live::follow(affected, states, Some(commit));
        self.notices.extend(notices);
        for (id, changes) in summaries {
            match changes {
                Some(changes) => self.tables.add_amounts(id, changes)?,
                None => {
                    self.tables.summaries.remove(id)?;
                    self.store.needs_upkeep.store(true, Ordering::Relaxed);
                }
            }
        }
        Ok(())
    }

    fn intern(&mut self, value: &Value) -> Result<Id> {
        if let Some(id) = self.id(value)? {
            return Ok(id);
        }
        let id = self.next_id;
        let encoded = value.encode();
        self.next_id += 1;
        self.tables.ids.insert_new(&*lookup_key(&encoded), id)?;
        // Most terms are used once. Writing that count now saves writing them again.
        self.tables.terms.insert_new(id, (1, &*encoded))?;
        self.uses.insert(id, -1);
        self.remember(id, value);
        Ok(id)
    }

    fn ids(&mut self, quad: &Quad, inserting: bool) -> Result<Option<Ids>> {
        let mut ids = [DEFAULT_GRAPH; 4];
        for (id, value) in ids.iter_mut().zip(quad.terms()) {
            match value {
                Some(value) if inserting => *id = self.intern(value)?,
                Some(value) => match self.id(value)? {
                    Some(known) => *id = known,
                    None => return Ok(None),
                },
                None => {}
            }
        }
        Ok(Some(ids))
    }

    fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.values.get(&id) {
            return Ok(value.clone());
        }
        let value = self.tables.value(id)?;
        self.values.insert(id, value.clone());
        Ok(value)
    }

    fn set(&mut self, item: Item, present: bool) -> Result<Option<Item>> {
        let (changed, ids) = match &item {
            Item::Graph(id) if present => {
                (self.tables.graphs.insert(id, ())?.is_none(), std::slice::from_ref(id))
            }
            Item::Graph(id) => (self.tables.graphs.remove(id)?.is_some(), std::slice::from_ref(id)),
            Item::Quad(ids) => (self.set_quad(*ids, present)?, &ids[..]),
        };
        if !changed {
            return Ok(None);
        }
        for id in ids.iter().filter(|id| **id != DEFAULT_GRAPH) {
            *self.uses.entry(*id).or_default() += if present { 1 } else { -1 };
        }
        Ok(Some(item))
    }
}
