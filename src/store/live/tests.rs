//! Random queries follow random updates, and must give the difference of Oxigraph's results.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use futures_util::FutureExt;
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::standing::{Standing, Unnamed};
use triplewire_sparql::term::Fields;
use triplewire_sparql::{Spelling, parse_query, parser};

use super::{States, Subscription};
use crate::config::Limits;
use crate::store::{Request, Store};
use random::{Oracle, PREFIX, Row, random_query, random_update, seeds};

#[path = "../../../tests/it/harness/random.rs"]
mod random;

fn rows(rows: &[Fields]) -> BTreeSet<Row> {
    let row = |row: &Fields| {
        row.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    };
    let distinct = BTreeSet::from_iter(rows.iter().map(row));
    assert_eq!(distinct.len(), rows.len(), "a row came twice");
    distinct
}

fn update(store: &Store, text: &str) {
    let text = [PREFIX, text].concat();
    let request =
        Request::parse(&parser(), &text, Spelling::Normal, None, "".into(), &|_, _| unreachable!());
    store.execute(request.unwrap().operations, &Limits::default()).unwrap();
}

fn subscribe(store: &Store, query: &str, has_summaries: bool) -> (BTreeSet<Row>, Subscription) {
    let parsed = parse_query(&parser(), &[PREFIX, query].concat()).expect(query);
    let standing = Arc::new(Standing::new(parsed, Unnamed::AllGraphs));
    // A subscription alone gets less time than the worst of these queries take in a debug build.
    store.live.add_rule(&standing);
    let held = store.live.hold(&standing);
    if has_summaries {
        store.build_summaries(&held, &Deadline::never()).unwrap();
    }
    let (_, snapshot, subscription) = store.subscribe(held).unwrap();
    let mut result = Vec::new();
    let states = States::unchanged(snapshot.tables(), snapshot.summaries());
    states.each_row(&standing, Deadline::never(), |row| result.push(row)).unwrap();
    (rows(&result), subscription)
}

#[test]
fn every_form_of_select_gives_the_difference_of_its_results() {
    let mut changed_rows = 0;
    let seeds = seeds(0..150);
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        let store = Store::in_memory().unwrap();
        let mut oracle = Oracle::default();
        let mut watched = Vec::new();
        for round in 0..16 {
            let text = random_update(&mut random, &["", ":g", ":h"]);
            update(&store, &text);
            oracle.update(&text);
            for (query, before, subscription) in &mut watched {
                let subscription: &mut Subscription = subscription;
                let after = oracle.result(&String::clone(query));
                let news = subscription.next().now_or_never();
                let news =
                    news.transpose().unwrap_or_else(|end| panic!("seed {seed}: {end:?}\n{query}"));
                let got = news.map(|it| [rows(&it.difference.added), rows(&it.difference.removed)]);
                let expected = [&after - before, &*before - &after];
                assert_eq!(
                    got.unwrap_or_default(),
                    expected,
                    "seed {seed}, round {round}:\n{query}\n{text}"
                );
                changed_rows += expected[0].len();
                *before = after;
            }
            for _ in 0..[3, 0, 0, 0, 3].get(round).copied().unwrap_or(0) {
                let query = random_query(&mut random);
                let (result, subscription) = subscribe(&store, &query, random.bool());
                assert_eq!(result, oracle.result(&query), "seed {seed}, round {round}:\n{query}");
                watched.push((query, result, subscription));
            }
        }
    }
    assert!(changed_rows > 20 * seeds.count(), "the queries are too tame: {changed_rows}");
    println!("{changed_rows} rows were added");
}

#[test]
fn a_summary_takes_the_writes_that_come_while_it_is_built() {
    let query = "SELECT ?g (COUNT(DISTINCT ?n) AS ?kinds) (SUM(?n) AS ?sum) (MAX(?n) AS ?most) { ?s :in ?g ; :size ?n } GROUP BY ?g";
    let store = Store::in_memory().unwrap();
    let mut oracle = Oracle::default();
    let mut write = |text: String| {
        update(&store, &text);
        oracle.update(&text);
    };
    let members = (0..600).map(|n| format!(":s{n} :in :g{} ; :size {} . ", n % 3, n % 50));
    write(format!("INSERT DATA {{ {} }}", String::from_iter(members)));
    let _built = std::thread::scope(|scope| {
        let build = scope.spawn(|| subscribe(&store, query, true));
        for n in 0..200 {
            write(format!(
                "DELETE WHERE {{ :s{n} :size ?n }} ; INSERT DATA {{ :s{n} :size {} }}",
                n % 70
            ));
        }
        build.join().unwrap()
    });
    assert_eq!(subscribe(&store, query, true).0, oracle.result(query));
}

#[test]
fn a_query_has_the_same_ids_each_time_that_it_is_parsed() {
    let query = "SELECT ?g (COUNT(*) AS ?n) (SUM(?o + 1) AS ?sum) { ?s ?g ?o } GROUP BY ?g";
    let ids = (0..200).map(|_| {
        let standing = Standing::new(parse_query(&parser(), query).unwrap(), Unnamed::AllGraphs);
        (standing.id, standing.summaries)
    });
    assert_eq!(BTreeSet::from_iter(ids).len(), 1);
}
