//! Mangled rules, events and records are taken or refused, and never cause a panic.
//!
//! `SEEDS=0..100000 cargo test fuzz` tries more of them.

mod mangle;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{Kind, RuleDocument, RuleSet};
use triplewire_sparql::limits::Syntax;
use triplewire_sparql::term::Time;

use crate::action::KINDS;
use crate::config::Limits;
use crate::disk;
use crate::input::{self, Format, Header};
use crate::log::{EventBatch, Record};
use crate::outbox::Outbox;
use crate::pipeline::StateMachine;
use crate::simulation::{self, seeds};
use crate::trigger::Triggers;

const NOW: Time = Time(1_767_225_600_000);

/// `take` tells whether it took the input, as it must now and then.
fn fuzz(quick: u64, samples: &[Vec<u8>], take: impl Fn(&[u8]) -> bool + Sync) {
    let run = || {
        let is_taken = |seed: &u64| {
            let mut random = Rng::with_seed(*seed);
            let [sample, other] = [(); 2].map(|()| random.choice(samples).unwrap());
            let input = mangle::mangle(&mut random, sample, other);
            catch_unwind(AssertUnwindSafe(|| take(&input)))
                .unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&input)))
        };
        seeds(quick).filter(is_taken).count()
    };
    let thread = std::thread::Builder::new().stack_size(Syntax::get().stack_bytes());
    let taken =
        std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap());
    println!("{taken} of {} were taken", seeds(quick).count());
    assert!(taken >= seeds(quick).count() / 20);
}

fn load(text: &str) -> Result<RuleSet, String> {
    let source =
        RuleDocument { name: "a".into(), base: "urn:a".into(), text: text.into(), is_file: true };
    RuleSet::load(vec![source], KINDS).map_err(|problems| problems.to_string())
}

/// Applies records to a new engine and outbox.
fn apply(records: impl IntoIterator<Item = Record>) {
    let mut outbox = Outbox::open(
        disk::database_in_memory().unwrap().into(),
        "a".into(),
        KINDS,
        Limits::default(),
    )
    .unwrap();
    let mut machine = StateMachine::default();
    _ = outbox.write(|txn| {
        records.into_iter().try_for_each(|record| machine.apply(record, Some(txn)).map(drop))
    });
}

#[test]
fn rules() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap();
    let mut paths = Vec::from_iter(
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "ttl"),
    );
    paths.sort();
    let uncommented = |path| {
        let text = std::fs::read_to_string(path).unwrap();
        Vec::from_iter(text.lines().filter(|line| !line.starts_with('#'))).join("\n").into_bytes()
    };
    fuzz(1_500, &Vec::from_iter(paths.into_iter().map(uncommented)), |input| {
        let Ok(rules) = load(&String::from_utf8_lossy(input)).map(Arc::new) else { return false };
        for warning in &rules.warnings {
            assert!(!warning.to_string().is_empty());
        }
        Triggers::new(rules.clone());
        let event = |rule: &triplewire_engine::rules::Rule| {
            let fields = rule.completion.declared.iter().map(|name| {
                (name.clone(), triplewire_sparql::term::Value::new(oxrdf::Literal::from(50)))
            });
            Event::new(rule.name.clone(), NOW, fields.collect())
        };
        let atomic = rules
            .rules
            .iter()
            .filter(|rule| !matches!(rule.kind, Kind::Complex(_) | Kind::Stream(_)));
        let post = |time| {
            Record::Events(
                time,
                EventBatch {
                    events: atomic.clone().map(|rule| event(rule)).collect(),
                    ..EventBatch::default()
                },
            )
        };
        apply([Record::Rules(NOW, rules.clone()), post(NOW), post(NOW + 500), post(NOW + 40_000)]);
        true
    });
}

#[test]
fn events() {
    let rules = load(
        r#"PREFIX ev: <http://EventFramework/Schema/> PREFIX x: <http://www.w3.org/2001/XMLSchema#>
        <urn:Any> a ev:AtomicEvent ; ev:on ev:External ; ev:name "Any" .
        <urn:Typed> a ev:AtomicEvent ; ev:on ev:External ; ev:name "Typed" ; ev:field
          [ ev:name "a" ; ev:datatype x:dateTime ], [ ev:name "b" ; ev:datatype x:decimal ], [ ev:name "c" ; ev:datatype ev:IRI ],
          [ ev:name "d" ; ev:datatype x:integer ], [ ev:name "e" ; ev:datatype x:date ], [ ev:name "f" ; ev:datatype x:boolean ] ."#,
    ).unwrap();
    let object = r#"{"a": "2026-01-31T10:00:00.5+01:00", "b": 1.5e2, "c": {"@id": "urn:a"}, "d": 7, "e": {"@value": "2026-01-31", "@type": "xsd:date"}, "f": null}"#;
    let cloud_event = format!(
        r#"{{"specversion": "1.0", "id": "1", "source": "s", "type": "t", "data": {object}}}"#
    );
    let samples = [
        "a,b,c,d,e,f\n2026-01-31 9:05 PM +0100,1.5,urn:a,7,31 Jan 2026,TRUE\n",
        "\u{feff}Title;;\r\nA;B;e\r\n\"31.01.2026 10:00:00\";1,25;2026/01/31\r\n",
        &format!("{object}\n{object}\n"),
        &format!("[{object}]"),
        r#"<events><event d="7"><b unit="m">1.5</b><e>31/01/2026</e></event></events>"#,
        &format!("[{cloud_event}]"),
        r#"{"specversion": "1.0", "id": "1", "source": "s", "type": "t", "datacontenttype": "text/csv", "data_base64": "ZAox"}"#,
    ];
    fuzz(4_000, &samples.map(Vec::from), |input| {
        let text = String::from_utf8_lossy(input);
        let mut is_taken = false;
        for rule in ["Any", "Typed"].map(|name| rules.external(name).unwrap()) {
            let rows = input::rows(input, rule.clone(), Header::Unstated, None)
                .into_iter()
                .flatten()
                .map_while(Result::ok);
            for (_, fields) in rows {
                for (_, value) in fields.iter() {
                    _ = Time::read(&value.text());
                }
            }
            for format in [
                Format::Json,
                Format::JsonLines,
                Format::Csv(Header::Unstated),
                Format::Csv(Header::Absent),
                Format::Xml,
                Format::CloudEvent,
                Format::CloudEvents,
            ] {
                is_taken |= format.read(&text, rule).is_ok();
            }
        }
        is_taken
    });
}

/// The checksums keep damage from ever getting this far.
#[test]
fn records() {
    let frames = simulation::frames();
    let rules = || disk::decode::<Vec<Record>>(&frames[0]).unwrap();
    fuzz(2_000, &frames, |input| {
        disk::decode::<Vec<Record>>(input)
            .map(|records| apply(rules().into_iter().chain(records)))
            .is_ok()
    });
}
