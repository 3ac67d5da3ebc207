//! The buffered database, against plain maps.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use fastrand::Rng;
use redb::{ReadableTableMetadata, TableDefinition};

use super::*;
use crate::disk::{self, Spool, database_in_memory};

/// The bytes of these keys are in another order than the keys.
const TABLES: [TableDefinition<'_, u64, &[u8]>; 2] =
    [TableDefinition::new("one"), TableDefinition::new("two")];
const KEYS: u64 = 600;

type Map = BTreeMap<u64, Vec<u8>>;

fn random_range(random: &mut Rng) -> (Bound<u64>, Bound<u64>) {
    let mut bound = || match (random.u8(..5), random.u64(..KEYS)) {
        (0, _) => Bound::Unbounded,
        (1 | 2, key) => Bound::Included(key),
        (_, key) => Bound::Excluded(key),
    };
    (bound(), bound())
}

fn check(table: &impl ReadableTable<u64, &'static [u8]>, map: &Map, random: &mut Rng) {
    assert_eq!(table.len().unwrap(), map.len() as u64);
    let key = random.u64(..KEYS);
    assert_eq!(table.get(key).unwrap().map(|value| value.value().to_vec()).as_ref(), map.get(&key));
    let keys = random_range(random);
    let mut expected = map.iter().filter(|(key, _)| keys.contains(*key));
    let mut rows = table.range(keys).unwrap();
    let percent_from_back = random.choice([0, 50, 100]).unwrap();
    loop {
        let (row, expected) = match random.u8(..100) < percent_from_back {
            true => (rows.next_back(), expected.next_back()),
            false => (rows.next(), expected.next()),
        };
        let row = row.map(Result::unwrap).map(|(key, value)| (key.value(), value.value().to_vec()));
        assert_eq!(row, expected.map(|(key, value)| (*key, value.clone())), "{keys:?}");
        if row.is_none() {
            return;
        }
    }
}

fn change(table: &mut Table<'_, u64, &'static [u8]>, map: &mut Map, random: &mut Rng) {
    let key = random.u64(..KEYS);
    let value = vec![random.u8(..); random.usize(..80)];
    match random.u8(..100) {
        0 => {
            let keys = random_range(random);
            let mut tested = Vec::new();
            let is_kept = |key: u64, _: &[u8]| {
                tested.push(key);
                key.is_multiple_of(3)
            };
            table.retain_in(keys, is_kept).unwrap();
            assert!(tested.iter().eq(map.keys().filter(|key| keys.contains(*key))));
            map.retain(|key, _| !keys.contains(key) || key.is_multiple_of(3));
        }
        1..30 => {
            let old = table.remove(key).unwrap().map(|old| old.value().to_vec());
            assert_eq!(old, map.remove(&key));
        }
        30..60 if !map.contains_key(&key) => {
            table.insert_new(key, &*value).unwrap();
            map.insert(key, value);
        }
        _ => {
            let old = table.insert(key, &*value).unwrap().map(|old| old.value().to_vec());
            assert_eq!(old, map.insert(key, value));
        }
    }
}

#[test]
fn each_transaction_reads_as_a_plain_map_of_its_time() {
    for (seed, has_thread) in [(1, false), (2, false), (3, true), (4, true)] {
        let mut random = Rng::with_seed(seed);
        let database = database_in_memory().unwrap();
        if has_thread {
            database.start_thread("test").unwrap();
        }
        let mut committed = [Map::new(), Map::new()];
        let mut readers = VecDeque::new();
        let mut direct_transactions = 0;
        for _ in 0..300 {
            let transaction = database.begin_write().unwrap();
            let mut maps = committed.clone();
            // The tables are opened again, since the transaction may have outgrown the buffer meanwhile.
            for _ in 0..2 {
                let mut tables = TABLES.map(|table| transaction.open_table(table).unwrap());
                for _ in 0..random.choice([0, 1, 2, 3, 5, 90]).unwrap() {
                    let at = random.usize(..2);
                    change(&mut tables[at], &mut maps[at], &mut random);
                }
                tables.iter().zip(&maps).for_each(|(table, map)| check(table, map, &mut random));
            }
            direct_transactions += usize::from(!transaction.has_room(0));
            readers.push_front((database.begin_read(), committed.clone()));
            if random.u8(..5) > 0 {
                transaction.commit().unwrap();
                committed = maps;
            } else {
                drop(transaction);
            }
            match random.u8(..20) {
                0 => database.start_checkpoint(),
                1 => database.flush().unwrap(),
                _ => {}
            }
            readers.push_front((database.begin_read(), committed.clone()));
            readers.truncate(12);
            for (reader, maps) in [&readers[0], &readers[random.usize(..readers.len())]] {
                let at = random.usize(..2);
                check(&reader.open_table(TABLES[at]).unwrap(), &maps[at], &mut random);
            }
        }
        assert!((50..250).contains(&direct_transactions), "{direct_transactions}");
        let file = database.read_file().unwrap();
        for (table, map) in TABLES.into_iter().zip(&committed) {
            assert_eq!(file.open_table(table).unwrap().len().unwrap(), map.len() as u64);
        }
    }
}

#[test]
fn a_crash_leaves_just_the_commits_before_the_last_checkpoint() {
    let file = disk::temporary_file().unwrap();
    let open = |spool: &Spool| disk::buffered_database(spool.clone(), usize::MAX).unwrap();
    let spool = Spool::new(Arc::clone(&file));
    let database = open(&spool);
    for key in 0..200 {
        if key == 120 {
            database.start_checkpoint();
        }
        let transaction = database.begin_write().unwrap();
        transaction.open_table(TABLES[0]).unwrap().insert(key, &[1][..]).unwrap();
        transaction.commit().unwrap();
    }
    database.flush().unwrap();
    spool.refuse_writes();
    drop(database);

    let reopened = open(&Spool::new(file));
    let table = reopened.begin_read().open_table(TABLES[0]).unwrap();
    assert!(table.iter().unwrap().map(|row| row.unwrap().0.value()).eq(0..120));
}

#[test]
fn a_queue_is_soon_rid_of_its_removed_rows() {
    let database = database_in_memory().unwrap();
    let transaction = database.begin_write().unwrap();
    let mut table = transaction.open_table(TABLES[0]).unwrap();
    for key in 0..12 {
        table.insert(key, &[][..]).unwrap();
    }
    for key in 0..12 {
        assert_eq!(table.iter().unwrap().next().unwrap().unwrap().0.value(), key);
        table.remove(key).unwrap();
    }
    assert!(table.direct.is_some());
}

#[test]
fn a_failure_of_the_thread_ends_all_later_writes_with_its_cause() {
    let spool = Spool::new(disk::temporary_file().unwrap());
    let database = disk::buffered_database(spool.clone(), usize::MAX).unwrap();
    database.start_thread("test").unwrap();
    spool.refuse_writes();
    database.start_checkpoint();
    while !database.thread.get().unwrap().1.is_finished() {
        std::thread::yield_now();
    }
    for result in [database.check(), database.begin_write().map(drop), database.flush()] {
        assert!(result.unwrap_err().to_string().contains("the file is closed"));
    }
}
