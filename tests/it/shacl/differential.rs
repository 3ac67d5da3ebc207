//! What fires is the difference between two whole validations.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::ops::Range;
use std::process::{ChildStdin, Command, Stdio};

use fastrand::Rng;
use oxrdf::{Graph, Quad, Triple};
use oxrdfio::{RdfFormat, RdfParser};
use serde_json::{Value as Json, json};

use super::{SHACL_PREFIXES, random, validate};
use crate::harness::{Lines, PREFIXES, Process, Server, project, term_in};
use crate::w3c::manifest::instance;

const RULES: &str =
    ":Broken a ev:AtomicEvent ; ev:on ev:Violation . :Mended a ev:AtomicEvent ; ev:on ev:Repair .";
const UPDATES: usize = 25;

/// The focus node, the value, the shape, the component, the severity, and the path if that is a predicate.
type Results = BTreeSet<[String; 6]>;

/// Who validates the whole data before and after each update.
#[derive(Clone, Copy, PartialEq)]
pub enum Oracle {
    /// It has rudof beside it, for where it differs from what has fired.
    PyShacl,
    /// The server's own SHACL service, which also knows recursive shapes.
    Own,
}

struct Validators {
    input: ChildStdin,
    output: Lines,
    _process: Process,
}

impl Validators {
    fn start() -> Self {
        let mut python = Command::new("python3");
        python.arg(project("tests/validators.py")).arg("serve");
        let mut process =
            Process(python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let output = Lines::of(process.0.stdout.take().unwrap());
        Self { input: process.0.stdin.take().unwrap(), output, _process: process }
    }

    fn results(&mut self, validator: &str, shapes: &str, data: &HashSet<Quad>) -> Results {
        let data = String::from_iter(
            data.iter().map(|quad| format!("{} .\n", Triple::from(quad.clone()))),
        );
        let shapes = [PREFIXES, SHACL_PREFIXES, shapes].concat();
        writeln!(self.input, "{}", json!({"validator": validator, "shapes": shapes, "data": data}))
            .unwrap();
        results_in(self.output.json().as_str().unwrap())
    }
}

fn results_in(report: &str) -> Results {
    let triples = RdfParser::from_format(RdfFormat::Turtle).for_slice(report);
    let graph: Graph = triples.map(|quad| Triple::from(quad.unwrap())).collect();
    let results = instance(&graph, "ValidationReport").unwrap().all("result");
    let properties = [
        "focusNode",
        "value",
        "sourceShape",
        "sourceConstraintComponent",
        "resultSeverity",
        "resultPath",
    ];
    let term = |result: crate::w3c::manifest::Node<'_>, property| {
        let value = result
            .find(property)
            .filter(|value| property != "resultPath" || value.term.is_named_node());
        value.map(|value| value.term.to_string()).unwrap_or_default()
    };
    results.into_iter().map(|result| properties.map(|property| term(result, property))).collect()
}

fn result_of(firing: &Json) -> [String; 6] {
    ["focus", "value", "shape", "component", "severity", "path"].map(|field| {
        let term = firing["data"]["bindings"].get(field).map(term_in);
        term.filter(|term| field != "path" || term.is_named_node())
            .map(|term| term.to_string())
            .unwrap_or_default()
    })
}

/// The firings after a cursor, which it moves on.
fn fired(server: &Server, cursor: &mut String) -> [Results; 2] {
    let page = server.get(&format!("/-/api/firings?limit=10000&after={cursor}")).json();
    *cursor = page["end"].as_str().unwrap().into();
    ["Broken", "Mended"].map(|rule| {
        let firings = page["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|firing| firing["data"]["rule"] == rule);
        let results = Results::from_iter(firings.clone().map(result_of));
        assert_eq!(results.len(), firings.count(), "a result has fired twice");
        results
    })
}

/// `dump` gives all quads of the server's store.
pub fn compare(
    server: &Server,
    dump: impl Fn() -> HashSet<Quad>,
    oracle: Oracle,
    has_blank_nodes: bool,
    seeds: Range<u64>,
) {
    let mut validators = (oracle == Oracle::PyShacl).then(Validators::start);
    let mut cursor = "0".to_owned();
    let mut totals = [0, 0];
    for seed in seeds.clone() {
        let mut random = Rng::with_seed(seed);
        let shapes = random::shapes(&mut random, oracle == Oracle::Own && seed % 2 == 0);
        server.update(
            "DELETE WHERE { GRAPH :g { ?s ?p ?o } } ; DELETE WHERE { GRAPH :h { ?s ?p ?o } }",
        );
        let loaded = server.put_rules("urn:shapes", &[SHACL_PREFIXES, RULES, &shapes].concat());
        assert!(loaded.status < 300, "seed {seed}: {}\n{shapes}", loaded.body);
        fired(server, &mut cursor);
        let state = |validators: &mut Option<Validators>| {
            let data = dump();
            let results = match validators {
                Some(validators) => validators.results("pyshacl", &shapes, &data),
                None => results_in(&validate(server, "", &shapes).expect(200, "").body),
            };
            (data, results)
        };
        let mut before = state(&mut validators);
        for _ in 0..UPDATES {
            let update = random::update(&mut random, has_blank_nodes);
            server.update(&[SHACL_PREFIXES, &update].concat());
            let after = state(&mut validators);
            let got = fired(server, &mut cursor);
            let difference = |old: &Results, new: &Results| [new - old, old - new];
            let mut expected = difference(&before.1, &after.1);
            if let Some(validators) = validators.as_mut().filter(|_| got != expected) {
                eprintln!("seed {seed}: pySHACL expects {expected:#?}, so rudof is asked");
                let [old, new] =
                    [&before.0, &after.0].map(|data| validators.results("rudof", &shapes, data));
                expected = difference(&old, &new);
            }
            let data = || String::from_iter(before.0.iter().map(|quad| format!("{quad} .\n")));
            assert!(
                got == expected,
                "seed {seed}: {update}\n{shapes}\n{}\n{got:#?}\nand not\n{expected:#?}",
                data()
            );
            totals = [0, 1].map(|at| totals[at] + got[at].len());
            before = after;
        }
    }
    assert!(totals.iter().all(|total| *total >= seeds.clone().count()), "only {totals:?} fired");
}
