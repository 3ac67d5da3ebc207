//! The firings in blocks, against a plain list of them.

use std::sync::Arc;

use fastrand::Rng;
use triplewire_engine::engine::{Firing, Occasion};
use triplewire_engine::event::Event;
use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_engine::search::Search;
use triplewire_sparql::term::{Fields, Name, Time};

use super::*;
use crate::disk::{database_in_memory, encode};

/// How many values the field of the firings has.
const VALUES: u64 = 7;
const RULES: [&str; 3] = ["A", "B", "C"];

/// Two versions of the rules, which differ in their IRIs.
fn versions() -> [RuleSet; 2] {
    ["urn:one#", "urn:two#"].map(|base| {
        let rules =
            RULES.map(|name| format!("<{base}{name}> a ev:AtomicEvent ; ev:on ev:External ."));
        let text = format!("PREFIX ev: <http://EventFramework/Schema/> {}", rules.join(" "));
        let document = RuleDocument {
            name: "rules".into(),
            base: base.into(),
            text: text.as_str().into(),
            is_file: true,
        };
        RuleSet::load(vec![document], &[]).unwrap()
    })
}

fn bytes<'f>(firings: impl IntoIterator<Item = &'f FiringRecord>) -> Vec<Vec<u8>> {
    firings.into_iter().map(|firing| encode(firing).unwrap()).collect()
}

fn check(reader: &HistoryReader, all: &[FiringRecord], keep: usize, random: &mut Rng) {
    let count = reader.count_firings().unwrap() as usize;
    assert!((keep.min(all.len())..=keep + keep / 100).contains(&count), "{count} of {keep}");
    let (forgotten, kept) = all.split_at(all.len() - count);
    let number = |firing: &FiringRecord| firing.event.number;
    let after = random.u64(..=all.last().map_or(0, number) + 1);
    let rule = random.bool().then(|| Name::from(random.choice(RULES).unwrap()));
    let is_newest_first = random.bool();
    let limit = random.usize(1..12);

    let is_of_rule =
        |firing: &&FiringRecord| rule.as_ref().is_none_or(|rule| *rule == firing.event.rule);
    let about = random.bool().then(|| random.u64(..VALUES).to_string());
    let [from, to] = [(); 2].map(|()| (random.u8(..3) == 0).then(|| Time(random.i64(0..130))));
    let is_found = |FiringRecord { event, .. }: &&FiringRecord| {
        about.as_ref().is_none_or(|about| event.fields.get("n").unwrap().text() == *about)
            && (from.unwrap_or_default()..=to.unwrap_or(Time(i64::MAX))).contains(&event.time)
    };
    let mut expected = Vec::from_iter(kept.iter().filter(is_of_rule).filter(is_found));
    if is_newest_first {
        expected.retain(|firing| after == 0 || number(firing) < after);
        expected.reverse();
    } else {
        expected.retain(|firing| number(firing) > after);
    }
    let search = Search { about, from, to };
    let filter = FiringFilter { rule: rule.clone(), search, commit: None, after, is_newest_first };
    let page = reader.choose(&filter, limit).unwrap();
    assert_eq!(bytes(&page.items), bytes(expected.iter().copied().take(limit)));
    assert_eq!(page.next, (expected.len() > limit).then(|| number(expected[limit - 1])));
    assert_eq!(
        page.has_gap,
        forgotten.iter().filter(is_of_rule).any(|firing| number(firing) > after)
    );

    assert_eq!(
        bytes(&reader.firing(after).unwrap()),
        bytes(kept.iter().find(|firing| number(firing) == after))
    );
    assert_eq!(reader.before_latest(limit).unwrap(), kept.iter().nth_back(limit).map_or(0, number));
}

#[test]
fn blocks_list_and_forget_firings_as_a_plain_list_does() {
    let versions = versions();
    for (seed, keep) in [0, 1, 3, 10, 250].into_iter().enumerate() {
        let mut random = Rng::with_seed(seed as u64);
        let database = Arc::new(database_in_memory().unwrap());
        let reader = HistoryReader::new(database.clone());
        let limits = Limits { keep_firings: keep, ..Limits::default() };
        let mut retention = Retention::default();
        let mut all = Vec::<FiringRecord>::new();
        let mut unindexed = SegmentBuilder::default();
        for round in 0..120 {
            let transaction = database.begin_write().unwrap();
            HistoryTxn::create_tables(&transaction).unwrap();
            let mut history =
                HistoryTxn::open(&transaction, retention, unindexed, &limits, &reader).unwrap();
            if round == 3 || (round > 3 && random.u8(..10) == 0) {
                history.unindexed = SegmentBuilder::default();
                history.resume_index().unwrap();
            }
            for _ in 0..random.usize(..15) {
                let rules = &versions[usize::from(random.u8(..10) == 0)];
                let rule = rules.get(random.choice(RULES).unwrap()).unwrap();
                let number = all.last().map_or(0, |last| last.event.number) + random.u64(1..3);
                let fields = Fields::from_iter([("n".into(), random.u64(..VALUES).into())]);
                // The events of a rule with `ev:timeFrom` may be behind the others.
                let time = Time(round + random.i64(0..10));
                let event = &Event { number, ..Event::new(rule.name.clone(), time, fields) };
                let declared = &rule.completion.declared;
                let firing = Firing {
                    rule,
                    event,
                    occasion: Occasion::Fired,
                    actions: &[],
                    declared,
                    now: event.time,
                };
                let record = FiringRecord::from(&firing);
                // The history begins with rows of format 1.
                if round < 3 {
                    history
                        .firings
                        .insert(number, (&*rule.name, &*encode(&record).unwrap()))
                        .unwrap();
                    history.firings_by_rule.insert((&*rule.name, number), ()).unwrap();
                } else {
                    history.record_firing(&firing).unwrap();
                }
                all.push(record);
            }
            (retention, unindexed) = history.finish().unwrap();
            transaction
                .open_table(PROGRESS)
                .unwrap()
                .insert((), &*encode(&retention).unwrap())
                .unwrap();
            transaction.commit().unwrap();
            (0..10).for_each(|_| check(&reader, &all, keep as usize, &mut random));
        }
    }
}
