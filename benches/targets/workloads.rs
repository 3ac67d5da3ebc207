//! The engine in process, on one thread, beside Esper, Siddhi and a loop that is written by hand.

use std::fs;
use std::mem::swap;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use oxrdf::{Literal, NamedNode};
use triplewire_engine::engine::{Engine, Firing, Sink};
use triplewire_engine::event::Event;
use triplewire_engine::rules::{RuleDocument, RuleSet};
use triplewire_engine::statistics::Statistics;
use triplewire_sparql::limits::memory;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time, Value};

use crate::pulse::{self, EVENTS, PATIENTS, Reading};
use crate::report::{Aim, Report};
use crate::support::{medians, quantile, seconds};

const WARM_UP_TIME: Duration = Duration::from_secs(1);
/// As the peers' programs have them.
const PASSES: usize = 5;
const BETWEEN_PASSES: i64 = 3_600_000;

/// What it is, the names of its rules, their firings, and its loop.
type Workload = (&'static str, &'static str, usize, fn(&[Reading]) -> usize);

const WORKLOADS: [Workload; 6] = [
    ("filter", "High", 74_803, pulse::high),
    ("batch", "BatchMax", 200_000, pulse::batch_max),
    ("keyed pattern", "Collapse", 15_325, pulse::collapse),
    ("absence", "StaysHigh", 2_009, pulse::stays_high),
    ("sliding average", "Average", 1_000_000, pulse::average),
    ("a thousand rules", "Patient", 74_803, pulse::thousand_rules),
];

/// Filters that call functions. Each lets the same events through as that of workload 1.
const EXPRESSIONS: [(&str, &str); 4] = [
    ("`CONTAINS`", "CONTAINS(?patient, 'p') && ?pulse > 150"),
    ("`REGEX`", "REGEX(?patient, '^p[0-9]+$') && ?pulse > 150"),
    ("`STRSTARTS` of `UCASE`", "STRSTARTS(UCASE(?patient), 'P') && ?pulse > 150"),
    ("`IF` and `ABS`", "IF(ABS(?pulse) > 150, true, false)"),
];

/// An engine that gets the same events again and again.
struct Passes {
    engine: Engine,
    events: Vec<Fields>,
    start: Time,
    firings: usize,
}

impl Passes {
    fn new(engine: Engine, readings: &[Reading], firings: usize) -> Self {
        Self { engine, events: readings.iter().map(fields).collect(), start: Time(0), firings }
    }

    /// Gives the seconds of one pass.
    fn run(&mut self) -> f64 {
        let mut count = Count::default();
        let mut event = Event::new("Pulse".into(), self.start, Fields::default());
        let time = seconds(|| {
            for (t, fields) in (0_i64..).zip(&mut self.events) {
                event.time = self.start + t;
                swap(&mut event.fields, fields);
                self.engine.fire(&mut event, &mut count);
                swap(&mut event.fields, fields);
            }
        });
        assert_eq!(count.firings() - EVENTS, self.firings);
        self.start = self.start + BETWEEN_PASSES;
        self.engine.advance(self.start, &mut count);
        time
    }
}

pub fn speed(report: &mut Report) {
    let readings = pulse::readings();
    for (number, (what, rules, firings, by_hand)) in (1..).zip(WORKLOADS) {
        let mut passes = Passes::new(engine(rules, &shared_rules()), &readings, firings);
        let before = rate(|| passes.run());
        let tuned = esper_rate(number, firings, true).unwrap_or(f64::NAN);
        let plain = esper_rate(number, firings, false).unwrap_or(f64::NAN);
        let between = rate(|| passes.run());
        let siddhi = siddhi_rate(number, firings, |n| by_hand(&readings[..n])).unwrap_or(f64::NAN);
        let own = quantile(&[before, between, rate(|| passes.run())], 0.5);
        let limit = rate(|| seconds(|| assert_eq!(by_hand(&readings), firings, "{what}")));
        let esper = tuned.max(plain);
        let others = [("Esper", esper), ("Siddhi", siddhi), ("by hand", limit)].into_iter();
        let others = others.filter(|(_, rate)| !rate.is_nan());
        let others = Vec::from_iter(others.map(|(name, rate)| format!("{name} {rate:.2}")));
        report.row(
            &format!("Engine {number}, {what}: million events a second"),
            [format!("{own:.2}"), others.join(", ")],
            (!(esper + siddhi).is_nan()).then(|| own / esper.max(siddhi)),
            Aim::AtLeast(4.0),
        );
    }
}

pub fn expressions(report: &mut Report) {
    let readings = pulse::readings();
    let (_, rules, firings, _) = WORKLOADS[0];
    let mut plain = Passes::new(engine(rules, &shared_rules()), &readings, firings);
    for (what, filter) in EXPRESSIONS {
        let text = shared_rules().replacen("?pulse > 150", filter, 1);
        assert!(text.lines().any(|line| line.starts_with(":High ") && line.contains(filter)));
        let mut passes = Passes::new(engine(rules, &text), &readings, firings);
        let [own, comparison] =
            medians(PASSES, |_| [passes.run(), plain.run()].map(|time| time * 1e9 / EVENTS as f64));
        report.row(
            &format!("Engine 1 with {what}: ns for each event"),
            [format!("{own:.0}"), format!("with a comparison {comparison:.0}")],
            Some(own / comparison),
            Aim::AtMost(3.0),
        );
    }
}

pub fn memory(report: &mut Report) {
    let own = bytes_per_instance(|name| Value::new(Literal::from(name)));
    let iri = |name: &str| NamedNode::new_unchecked(["http://example.org/ward/", name].concat());
    let with_iris = bytes_per_instance(|name| Value::new(iri(name)));
    let peers =
        [("Esper", esper("7", false)), ("Siddhi", siddhi("7", EVENTS))].map(|(name, line)| {
            let line =
                line.inspect(|it| assert_eq!(field(it, "probesMatched"), "1000/1000", "{name}"))?;
            Some(format!("{name} {}", field(&line, "bytesPerInstance")))
        });
    let peers = Vec::from_iter(peers.into_iter().flatten()).join(", ");
    report.row(
        "Bytes for each cached instance, at 1,000,000 IRIs as keys",
        [format!("{with_iris:.0} ({own:.0} with short strings)"), peers],
        Some(with_iris),
        Aim::AtMost(250.0),
    );
}

/// Million events a second, from passes that each tell their seconds.
fn rate(mut pass: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    while start.elapsed() < WARM_UP_TIME {
        pass();
    }
    EVENTS as f64 / quantile(&[(); PASSES].map(|()| pass()), 0.5) / 1e6
}

fn fields(Reading { t, patient, pulse }: &Reading) -> Fields {
    let terms =
        [("t", Literal::from(*t)), ("patient", (&**patient).into()), ("pulse", (*pulse).into())];
    terms.into_iter().map(|(name, term)| (name.into(), Value::new(term))).collect()
}

fn shared_rules() -> String {
    let folder = std::env::var("SHARED_DATA").unwrap_or("../shared".into());
    let own = (0..PATIENTS).map(|n| {
        let filter = format!("?patient = 'p{n}' && ?pulse > 150");
        format!(":Patient{n} a ev:Stream ; ev:from [ ev:event :Pulse ; ev:where {filter:?} ] .\n")
    });
    let shared = fs::read_to_string(Path::new(&folder).join("bench/pulse.ttl"));
    shared.expect("SHARED_DATA has bench/pulse.ttl") + &String::from_iter(own)
}

/// It has only `Pulse`, and the rules whose names start so.
fn engine(names: &str, text: &str) -> Engine {
    let source = RuleDocument {
        name: "pulse".into(),
        base: "urn:pulse".into(),
        text: text.into(),
        is_file: true,
    };
    let (mut set, mut engine) = (RuleSet::load(vec![source], &[]).unwrap(), Engine::default());
    set.rules.retain(|rule| rule.name == "Pulse" || rule.name.starts_with(names));
    engine.replace_rules(Arc::new(set), &mut triplewire_engine::engine::Discard);
    engine
}

/// All that the heap grows by, with the room that its lists and tables have to spare.
fn bytes_per_instance(key: impl Fn(&str) -> Value) -> f64 {
    let mut engine = engine("Collapse", &shared_rules().replace("PT10S", "P30D"));
    let (mut count, before) = (Count::default(), memory::used());
    let mut send = |t: usize, n: usize, pulse| {
        let reading = Reading { t: t as i64, patient: format!("p{n}"), pulse };
        let mut event = Event::new("Pulse".into(), Time(reading.t), fields(&reading));
        event.fields.set("patient".into(), key(&reading.patient));
        engine.fire(&mut event, &mut count);
    };
    (0..EVENTS).for_each(|n| send(n, n, 155));
    let bytes = memory::used() - before;
    (0..EVENTS).step_by(1_000).for_each(|n| send(EVENTS, n, 41));
    assert_eq!(
        (count.firings() - EVENTS - 1_000, engine.highest_usage().instances),
        (1_000, EVENTS - 1_000)
    );
    bytes as f64 / EVENTS as f64
}

/// Counts the firings and misses of each rule, with the code that `serve` uses.
#[derive(Default)]
struct Count(Statistics);

impl Count {
    /// Those of `Pulse` are among them.
    fn firings(&self) -> usize {
        self.0.iter().map(|(_, stats)| stats.firings as usize).sum()
    }
}

impl Sink for Count {
    fn fired(&mut self, firing: Firing<'_>) {
        self.0.count_firing(&firing);
    }
}

impl Misses for Count {
    fn missed(&mut self, rule: &Name, why: Miss, fields: &Fields) {
        self.0.missed(rule, why, fields);
    }
}

fn esper_rate(number: u8, firings: usize, is_tuned: bool) -> Option<f64> {
    let workload = if number == 5 { "5b".into() } else { number.to_string() };
    Some(rate_in(&esper(&workload, is_tuned)?, firings))
}

/// It would take minutes for each pass of a thousand rules, so that gets fewer events.
fn siddhi_rate(number: u8, firings: usize, firings_of: impl Fn(usize) -> usize) -> Option<f64> {
    let (events, firings) =
        if number == 6 { (20_000, firings_of(20_000)) } else { (EVENTS, firings) };
    Some(rate_in(&siddhi(&number.to_string(), events)?, firings))
}

fn rate_in(line: &str, firings: usize) -> f64 {
    assert_eq!(field(line, "outputs"), format!("[{firings}]"), "{line}");
    field(line, "median").parse::<f64>().unwrap() / 1e6
}

fn field<'a>(line: &'a str, name: &str) -> &'a str {
    line.split_whitespace().find_map(|it| it.strip_prefix(name)?.strip_prefix('=')).expect(line)
}

fn esper(workload: &str, is_tuned: bool) -> Option<String> {
    java("ESPER_CLASSPATH", &format!("-Dtuned={is_tuned}"), "EsperBench", workload)
}

fn siddhi(workload: &str, events: usize) -> Option<String> {
    java("SIDDHI_CLASSPATH", &format!("-Dn={events}"), "SiddhiBench", workload)
}

/// Gives what a peer's program prints, if the variable has its class path.
fn java(variable: &str, option: &str, program: &str, workload: &str) -> Option<String> {
    let (mut command, heap) = (Command::new("java"), if workload == "7" { 3 } else { 1 });
    command.args([format!("-Xms{heap}g"), format!("-Xmx{heap}g")]);
    command.args(["-XX:+AlwaysPreTouch", "-XX:+UseParallelGC", option, "-cp"]);
    let output =
        command.arg(std::env::var_os(variable)?).args([program, workload]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}
