//! Seeded random changes to trees and tables in a tiny cache, against plain maps.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use oxrdf::Literal;
use triplewire_sparql::term::{Key, Value};

use super::{
    KeyedTable, MemoryStore, Pager, StateError, StateStore, Stored, Tree, Upkeep, catch_state_error,
};

type Table = KeyedTable<Tree<u64, Value>>;

/// Now and then it is larger than a page.
fn random_value(random: &mut Rng) -> Value {
    let length = if random.u8(..20) == 0 { random.usize(..1_500) } else { random.usize(..12) };
    Value::new(Literal::from("x".repeat(length)))
}

/// Some keys differ only past the length that a key has in the store.
fn key_of(number: u64) -> Key {
    Key::One(Some(Value::new(Literal::from(format!(
        "{}{number}",
        "k".repeat(number as usize % 2 * 200)
    )))))
}

fn change_both(
    tree: &mut Tree<u64, Value>,
    plain: &mut BTreeMap<u64, Value>,
    random: &mut Rng,
    pager: &Pager,
) {
    let pages = pager.pages(1);
    let key = random.u64(..60);
    let owned = |(key, value): (&u64, &Value)| (*key, value.clone());
    match random.u8(..12) {
        0..5 => {
            let value = random_value(random);
            assert_eq!(tree.insert(key, value.clone(), pages), plain.insert(key, value));
        }
        5 | 6 => assert_eq!(tree.remove(&key, pages), plain.remove(&key)),
        7 => assert_eq!(tree.pop_first(pages), plain.pop_first()),
        8 => assert_eq!(tree.pop_last(pages), plain.pop_last()),
        9 => {
            let value = random_value(random);
            for own in [tree.get_mut(&key, pages), plain.get_mut(&key)].into_iter().flatten() {
                own.clone_from(&value);
            }
        }
        _ => {
            assert_eq!(tree.first_from(&key, pages).cloned(), plain.range(key..).next().map(owned));
            assert_eq!(
                tree.last_until(&key, pages).cloned(),
                plain.range(..=key).next_back().map(owned)
            );
            let mut entries = Vec::new();
            tree.for_each(pages, |key, value| entries.push(owned((key, value))));
            assert_eq!(entries, Vec::from_iter(plain.iter().map(owned)));
        }
    }
    assert_eq!(tree.len(), plain.len());
}

#[test]
fn a_table_of_trees_is_a_map_of_maps_whatever_is_cached_and_leaves_nothing_behind() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let store = Arc::new(MemoryStore::default());
        let capacity = random.choice([0, 4_000, 40_000, usize::MAX]).unwrap();
        let mut pager = Pager::new(store.clone(), capacity);
        let mut table = Table::default();
        let mut plain = BTreeMap::<u64, BTreeMap<u64, Value>>::new();
        for _ in 0..1_500 {
            let pages = pager.pages(1);
            let number = random.u64(..6);
            let found = table.find(&key_of(number), pages);
            assert_eq!(found.is_some(), plain.contains_key(&number), "seed {seed}");
            let slot =
                found.unwrap_or_else(|| table.insert(&key_of(number), Tree::default(), pages));
            change_both(
                table.edit(slot, pages),
                plain.entry(number).or_default(),
                &mut random,
                &pager,
            );
            if random.u8(..200) == 0 {
                table.remove(slot, pages).clear(pages);
                plain.remove(&number);
            }
            pager.make_room(|eviction| _ = table.upkeep(eviction, pages));
            assert!(pager.cached() <= capacity, "seed {seed}");
            pager.set_quota(random.usize(..3_000));
            if random.u8(..20) == 0 && table.upkeep(Upkeep::SaveSome, pages) {
                table = rmp_serde::from_slice(&pages.encode(&mut table)).unwrap();
                let last_number = pager.last_number.get();
                pager = Pager::new(store.clone(), capacity);
                pager.last_number.set(last_number);
            }
        }
        let pages = pager.pages(1);
        for number in plain.into_keys() {
            let slot = table.find(&key_of(number), pages).unwrap();
            table.remove(slot, pages).clear(pages);
        }
        assert_eq!((store.bytes(), pager.cached()), (0, 0), "seed {seed}");
    }
}

#[test]
fn one_long_operation_on_a_tree_stays_near_the_capacity() {
    let pager = Pager::new(Arc::new(MemoryStore::default()), 100_000);
    let mut tree = Tree::<u64, u64>::default();
    for number in 0..20_000 {
        tree.insert(number, number, pager.pages(1));
        assert!(pager.cached() < 200_000, "{} bytes at {number}", pager.cached());
    }
}

#[test]
fn a_page_that_is_lost_is_an_error() {
    let store = Arc::new(MemoryStore::default());
    let pager = Pager::new(store.clone(), 0);
    let mut tree = Tree::from_entries((0..20_u64).map(|number| (number, number)), pager.pages(1));
    pager.make_room(|eviction| _ = tree.upkeep(eviction, pager.pages(1)));
    store.delete_prefix(&[]).unwrap();
    let result = catch_state_error(|| tree.get(&3, pager.pages(1)).copied());
    assert!(matches!(result, Err(StateError::Damaged(_))));
}
