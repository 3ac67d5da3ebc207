//! Reads the firings and instances that one query of the history sees, through a small cache.
//!
//! Each shard shows its share of `max-history`: its latest firings, and its oldest open instances. The
//! rules go on meanwhile, so a long query may see only a part of an instance that ends while it runs.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::{iter, mem};

use tokio::runtime::Handle;
use triplewire_engine::engine::OpenInstance;
use triplewire_sparql::guard::{self, Guard, Stopped};

use super::record::Record;
use super::term::RecordId;
use crate::history::{FiringFilter, Page};
use crate::http::error::HttpError;
use crate::http::shards::Shards;
use crate::inspect::{
    AdminQuery, FiringRange, GetFiring, GetLatestFirings, GetRuleCounts, ListFirings, ListInstances,
};

/// How many firings or instances are read at once.
const PAGE_RECORDS: usize = 256;
/// How many bytes of records each of the cache's two generations holds.
const GENERATION_BYTES: usize = 4 << 20;

/// How many instances a shard has, from its answer to [`GetRuleCounts`].
pub fn open_instances(rules: &<GetRuleCounts as AdminQuery>::Output) -> usize {
    rules.iter().map(|(_, counts)| counts.open_instances()).sum()
}

/// The reader of one evaluation. Its methods block.
pub struct RecordReader<'a> {
    shards: &'a Shards,
    guard: &'a Guard,
    runtime: Handle,
    /// How many firings, and how many instances, each shard shows.
    share: usize,
    bounds: Vec<ShardBounds>,
    cache: RefCell<Cache>,
    /// Takes the error of a shard that does not answer, before the evaluation is stopped.
    error: &'a Cell<Option<HttpError>>,
}

/// What is known so far of which records a shard shows.
#[derive(Default)]
struct ShardBounds {
    firings: OnceCell<FiringRange>,
    /// The greatest id that a shown instance can have.
    last_instance: OnceCell<u64>,
    /// The greatest id of an instance that has been listed, and so is shown.
    listed_instance: Cell<u64>,
}

impl<'a> RecordReader<'a> {
    pub fn new(
        shards: &'a Shards,
        max_history: usize,
        guard: &'a Guard,
        error: &'a Cell<Option<HttpError>>,
    ) -> Self {
        Self {
            shards,
            guard,
            runtime: Handle::current(),
            share: max_history.div_ceil(shards.count()),
            bounds: iter::repeat_with(ShardBounds::default).take(shards.count()).collect(),
            cache: RefCell::default(),
            error,
        }
    }

    /// The firing or instance with this number or id, if the history shows it.
    pub fn get(&self, id: RecordId) -> Option<Rc<Record>> {
        let cached = self.cache.borrow_mut().get(id);
        cached.unwrap_or_else(|| {
            let record = match id {
                RecordId::Firing(number) => self.read_firing(number),
                RecordId::Instance(id) => self.read_instance(id),
            };
            let record = record.map(Rc::new);
            self.cache.borrow_mut().insert(id, record.clone());
            record
        })
    }

    pub fn firings(&self) -> impl Iterator<Item = Rc<Record>> {
        let firings = (0..self.bounds.len()).flat_map(move |shard| {
            let range = self.firing_range(shard);
            let query = |after| ListFirings {
                follower: None,
                choice: FiringFilter { after, ..FiringFilter::default() },
                rules: Vec::new(),
                limit: PAGE_RECORDS,
            };
            let firings = self.items(shard, range.after, query);
            firings.take_while(move |firing| firing.event.number <= range.last)
        });
        firings.map(|firing| self.remember(firing.into()))
    }

    pub fn instances(&self) -> impl Iterator<Item = Rc<Record>> {
        let instances = (0..self.bounds.len()).flat_map(|shard| self.instances_of(shard));
        instances.map(|instance| self.remember(instance.into()))
    }

    fn instances_of(&self, shard: usize) -> impl Iterator<Item = OpenInstance> {
        let query =
            |after| ListInstances { filter: Default::default(), after, limit: PAGE_RECORDS };
        let listed = &self.bounds[shard].listed_instance;
        let instances = self.items(shard, 0, query).take(self.share);
        instances.inspect(move |instance| listed.set(listed.get().max(instance.id)))
    }

    fn read_firing(&self, number: u64) -> Option<Record> {
        let shard = self.shard_of(number);
        let range = self.firing_range(shard);
        if number <= range.after || number > range.last {
            return None;
        }
        self.ask(shard, GetFiring(number)).map(Record::from)
    }

    fn read_instance(&self, id: u64) -> Option<Record> {
        let shard = self.shard_of(id);
        let query =
            ListInstances { filter: Default::default(), after: id.checked_sub(1)?, limit: 1 };
        let instance = self.ask(shard, query).items.pop().filter(|instance| instance.id == id)?;
        let is_shown =
            id <= self.bounds[shard].listed_instance.get() || id <= self.last_instance(shard);
        is_shown.then(|| instance.into())
    }

    fn firing_range(&self, shard: usize) -> FiringRange {
        let read = || self.ask(shard, GetLatestFirings { count: self.share });
        *self.bounds[shard].firings.get_or_init(read)
    }

    /// Only a shard with more instances than it shows has to list them to find the last one.
    fn last_instance(&self, shard: usize) -> u64 {
        *self.bounds[shard].last_instance.get_or_init(|| {
            if open_instances(&self.ask(shard, GetRuleCounts(None))) <= self.share {
                return u64::MAX;
            }
            self.instances_of(shard).last().map_or(0, |instance| instance.id)
        })
    }

    fn shard_of(&self, number: u64) -> usize {
        (number % self.bounds.len() as u64) as usize
    }

    /// The items of one shard's list after a number. A page is read when the one before it is used up.
    fn items<T, Q: AdminQuery<Output = Page<T>>>(
        &self,
        shard: usize,
        after: u64,
        query_after: impl Fn(u64) -> Q,
    ) -> impl Iterator<Item = T> {
        let mut next = Some(after);
        let pages = iter::from_fn(move || {
            let page = self.ask(shard, query_after(next?));
            next = page.next;
            Some(page.items)
        });
        pages.flatten()
    }

    /// A shard that does not answer stops the evaluation, since the evaluator would drop an error
    /// inside `EXISTS`, and give a wrong answer.
    fn ask<Q: AdminQuery>(&self, shard: usize, query: Q) -> Q::Output {
        self.guard.tick();
        self.runtime.block_on(self.shards.ask(shard as u64, query)).unwrap_or_else(|error| {
            self.error.set(Some(error));
            guard::stop(Stopped::Cancelled)
        })
    }

    /// Caches a listed record, since the next patterns of a query usually ask for the same one.
    fn remember(&self, record: Record) -> Rc<Record> {
        let record = Rc::new(record);
        self.cache.borrow_mut().insert(record.id, Some(record.clone()));
        record
    }
}

/// The records that were used last. `None` stands for a record that the history does not show.
///
/// When the young generation is full, it replaces the old one, so whatever has not been used since the
/// last time is dropped.
#[derive(Default)]
struct Cache {
    young: HashMap<RecordId, Option<Rc<Record>>>,
    young_bytes: usize,
    old: HashMap<RecordId, Option<Rc<Record>>>,
}

impl Cache {
    fn get(&mut self, id: RecordId) -> Option<Option<Rc<Record>>> {
        if let Some(record) = self.young.get(&id) {
            return Some(record.clone());
        }
        let record = self.old.remove(&id)?;
        self.insert(id, record.clone());
        Some(record)
    }

    fn insert(&mut self, id: RecordId, record: Option<Rc<Record>>) {
        if self.young_bytes >= GENERATION_BYTES {
            self.old = mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        let bytes = record.as_ref().map_or(size_of::<Record>(), |record| record.bytes());
        if self.young.insert(id, record).is_none() {
            self.young_bytes += bytes;
        }
    }
}
