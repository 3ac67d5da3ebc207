//! A real server, a real receiver, and the command line.

mod cluster;
mod mosquitto;
mod nginx;
mod oidc;
mod peer;
mod postgres;
pub mod random;
mod receiver;
mod server;
mod store;

use std::collections::HashSet;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use oxrdf::dataset::CanonicalizationAlgorithm;
use oxrdf::{BlankNode, Dataset, GraphName, Literal, NamedNode, NamedOrBlankNode, Quad, Term};
use oxrdfio::{RdfFormat, RdfParser};
use serde_json::Value as Json;

pub use cluster::*;
pub use mosquitto::{Mosquitto, MqttClient};
pub use nginx::Nginx;
pub use oidc::Provider;
pub use peer::{Lines, Peer, python};
pub use postgres::*;
pub use random::seeds;
pub use receiver::{Received, Receiver};
pub use server::{Answer, Server, client, send, use_ring};
pub use store::{Kind, Store};

pub const PREFIXES: &str = "PREFIX ev: <http://EventFramework/Schema/> \
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX : <http://example.org/shop/>\n";
/// The value of the secret `hook`, which every server has.
pub const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
/// Rules that fire for every changed quad.
pub const EVERY_QUAD: &str =
    ":Added a ev:AtomicEvent ; ev:on ev:Insert . :Removed a ev:AtomicEvent ; ev:on ev:Delete .";

/// Text that would be syntax wherever it lands.
pub const NASTY: &str = "a\"b' <c>&d\r\nBcc: e@example.org\n/../{{ 7 * 7 }}} ; DROP ALL #\\u0022é";

/// A process that ends with its test, even a failing one.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    pub fn kill(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// An address for a server that is told its port, or that starts again on it. The next port is free too,
/// which Virtuoso needs. Both are below the range from which the system gives ports to other sockets.
pub fn free_address() -> SocketAddr {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let pair =
            (std::process::id() % 10 * 1_000 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 10_000;
        let port = 10_000 + 2 * pair as u16;
        if [port, port + 1].iter().all(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()) {
            return ([127, 0, 0, 1], port).into();
        }
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of other people's test data, which is kept outside the project.
pub fn shared(path: &str) -> PathBuf {
    let folder =
        std::env::var("SHARED_DATA").expect("SHARED_DATA names the folder of w3c/ and schemaorg/");
    project(&folder).join(path).canonicalize().expect(path)
}

const PROGRAM: &str = env!("CARGO_BIN_EXE_triplewire");

pub fn triplewire(folder: &Path) -> Command {
    command_for(Path::new(PROGRAM), folder)
}

fn command_for(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TRIPLEWIRE_")) {
        command.env_remove(name);
    }
    command.current_dir(folder).env("TRIPLEWIRE_SECRET_HOOK", SECRET).env("NO_PROXY", "*");
    command
}

/// Runs a command to its end, checks its exit status, and gives its stdout and then its stderr.
#[track_caller]
pub fn exits_with(status: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Waits for something that must happen. The bound only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The quad in the CloudEvent of a rule that has no `ev:match`.
pub fn quad_of(firing: &Json) -> Quad {
    quad_in(&firing["data"]["bindings"])
}

/// The quad in a row of SPARQL's JSON results, with its terms as they are spelled there.
pub fn quad_in(row: &Json) -> Quad {
    let term = |name: &str| row.get(name).map(term_in);
    let node = |name| term(name).map(|term| NamedOrBlankNode::try_from(term).unwrap());
    let predicate = NamedNode::try_from(term("pred").unwrap()).unwrap();
    let graph = node("graph").map_or(GraphName::DefaultGraph, GraphName::from);
    Quad::new(node("subj").unwrap(), predicate, term("obj").unwrap(), graph)
}

pub fn term_in(binding: &Json) -> Term {
    let [kind, value, language, direction, datatype] =
        ["type", "value", "xml:lang", "its:dir", "datatype"].map(|key| binding[key].as_str());
    let Some(text) = value else {
        let [subject, predicate, object] =
            ["subject", "predicate", "object"].map(|part| term_in(&binding["value"][part]));
        return oxrdf::Triple::from_terms(subject, predicate, object).unwrap().into();
    };
    match (kind.unwrap(), language, direction, datatype) {
        ("uri", ..) => NamedNode::new_unchecked(text).into(),
        ("bnode", ..) => BlankNode::new_unchecked(text).into(),
        (_, Some(tag), Some(direction), _) => {
            let direction = if direction == "rtl" {
                oxrdf::BaseDirection::Rtl
            } else {
                oxrdf::BaseDirection::Ltr
            };
            Literal::new_directional_language_tagged_literal_unchecked(text, tag, direction).into()
        }
        (_, Some(tag), ..) => Literal::new_language_tagged_literal_unchecked(text, tag).into(),
        (.., Some(datatype)) => {
            Literal::new_typed_literal(text, NamedNode::new_unchecked(datatype)).into()
        }
        _ => Literal::from(text).into(),
    }
}

/// One field of each firing.
pub fn column(firings: &[Json], field: &str) -> Json {
    firings.iter().map(|firing| firing["data"]["fields"][field].clone()).collect()
}

/// Applies RDF Patch, in which every row must change something.
pub fn apply_patch(quads: &mut HashSet<Quad>, patch: &str) {
    for (sign, rest) in patch.lines().filter_map(|line| line.split_once(' ')) {
        let quad = || quad_of_row(rest);
        match sign {
            "A" => assert!(quads.insert(quad()), "{rest}"),
            "D" => assert!(quads.remove(&quad()), "{rest}"),
            _ => assert!(["H", "TX", "TC"].contains(&sign), "{sign} {rest}"),
        }
    }
}

/// A row of RDF Patch is one of N-Quads, but that a blank node is written as `<_:label>`.
fn quad_of_row(row: &str) -> Quad {
    let parser = RdfParser::from_format(RdfFormat::NQuads).lenient();
    let quad = parser.for_slice(row).next().unwrap().unwrap();
    let term = |term: Term| match term {
        Term::NamedNode(iri) if iri.as_str().starts_with("_:") => {
            BlankNode::new_unchecked(&iri.as_str()[2..]).into()
        }
        Term::BlankNode(node) => panic!("Jena would read {node} with another label"),
        term => term,
    };
    let node = |node: NamedOrBlankNode| NamedOrBlankNode::try_from(term(node.into())).unwrap();
    let graph = match quad.graph_name {
        GraphName::NamedNode(iri) => node(iri.into()).into(),
        GraphName::BlankNode(label) => node(label.into()).into(),
        GraphName::DefaultGraph => GraphName::DefaultGraph,
    };
    Quad::new(node(quad.subject), quad.predicate, term(quad.object), graph)
}

/// Whether two sets of quads are equal but for the labels of blank nodes.
pub fn isomorphic(mut got: Dataset, mut expected: Dataset) -> Result<(), String> {
    got.canonicalize(CanonicalizationAlgorithm::Unstable);
    expected.canonicalize(CanonicalizationAlgorithm::Unstable);
    let only = |own: &Dataset, other: &Dataset| {
        own.iter().filter(|it| !other.contains(*it)).take(20).collect::<Dataset>()
    };
    match got == expected {
        true => Ok(()),
        false => {
            Err(format!("got\n{}in place of\n{}", only(&got, &expected), only(&expected, &got)))
        }
    }
}

/// CSV with a pulse each millisecond, of a thousand patients in turn.
pub fn pulses(count: u64) -> String {
    let mut seed = 42;
    let rows = (0..count).map(|time| {
        seed = (seed * 1_103_515_245 + 12_345) % (1_u64 << 31);
        format!("{time},p{},{}\n", time % 1_000, 40 + (seed >> 16) % 120)
    });
    ["t,patient,pulse\n".to_owned()].into_iter().chain(rows).collect()
}
