//! The embedded store over HTTP, beside the Oxigraph server and Fuseki.

use std::fmt::Write;
use std::time::{Duration, Instant};

use crate::report::{Aim, Report};
use crate::support::endpoint::{Client, TRIGGER};
use crate::support::harness::{Kind, Server, Store};
use crate::support::{medians, on_one_thread, tdb2};

const ROUNDS: usize = 5;
const ROUND_TIME: Duration = Duration::from_secs(2);
const SUBJECTS: usize = 200_000;

/// A server whose every write must fire once.
struct Watched {
    server: Server,
    writes: usize,
}

impl Watched {
    fn start(rules: &str) -> Self {
        Self { server: Server::start(rules, &[]), writes: 0 }
    }

    fn round(&mut self, round: usize) -> f64 {
        let (rate, count) = Client::of_server(&self.server).insert_for(round, ROUND_TIME);
        self.writes += count;
        assert_eq!(self.server.get("/-/api/rules/Counted").json()["firings"], self.writes);
        rate
    }
}

pub fn triggers(report: &mut Report) {
    let other = |n| match n % 2 {
        0 => format!(r#":T{n} a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :p{n} ?o" ."#),
        _ => format!(
            r#":T{n} a ev:AtomicEvent ; ev:on ev:Insert ; ev:ask "ASK {{ ?subj a :C FILTER(?pred = :p{n}) }}" ."#
        ),
    };
    let others = Vec::from_iter((0..10_000).map(other)).join("\n");
    let mut servers = [&*others, ""].map(|more| Watched::start(&[TRIGGER, more].concat()));
    let [many, one] = medians(ROUNDS, |round| servers.each_mut().map(|server| server.round(round)));
    let what = "Writes beside 10,000 triggers that do not match, 16 clients: a second";
    report.rates(what, many, "with one trigger", one, Aim::AtLeast(0.9));
}

pub fn writes(report: &mut Report) {
    let mut server = Watched::start(TRIGGER);
    let mut stores = [Kind::Oxigraph, tdb2()].map(|kind| (Store::start(kind), 0));
    let mut round_of = |at: usize, round, time| {
        let (rate, count) = Client::of_store(&stores[at].0).insert_for(round, time);
        stores[at].1 += count;
        assert_eq!(on_one_thread(Client::of_store(&stores[at].0).count("?s :n ?o")), stores[at].1);
        rate
    };
    round_of(1, ROUNDS, 4 * ROUND_TIME);
    let [own, oxigraph, jena] = medians(ROUNDS, |round| {
        [server.round(round), round_of(0, round, ROUND_TIME), round_of(1, round, ROUND_TIME)]
    });
    let what = "Embedded synced writes, each firing, 16 clients: a second";
    report.rates(what, own, "Oxigraph", oxigraph, Aim::AtLeast(1.0));
    report.rates("The same", own, &format!("{:?} TDB2", tdb2()), jena, Aim::AtLeast(50.0));
}

/// Five triples for each subject.
fn people() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    let iri = |name: &str| format!("<http://example.org/shop/{name}>");
    for n in 0..SUBJECTS {
        let age = format!("\"{}\"^^<http://www.w3.org/2001/XMLSchema#integer>", random.u8(..100));
        let facts = [
            ("kind", iri(&format!("Kind{}", n % 20))),
            ("name", format!("\"Person number {n}\"")),
            ("age", age),
            ("city", iri(&format!("city{}", random.usize(..1_000)))),
            ("knows", iri(&format!("p{}", random.usize(..SUBJECTS)))),
        ];
        for (property, object) in facts {
            writeln!(text, "{} {} {object} .", iri(&format!("p{n}")), iri(property)).unwrap();
        }
    }
    text
}

/// 1,000 lookups, 100 joins and 10 aggregates.
fn queries(round: usize) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(round as u64);
    let query = |n| match (n % 111, random.usize(..SUBJECTS)) {
        (0, any) => format!(
            "SELECT ?city (COUNT(*) AS ?n) (SUM(?age) AS ?years) {{ ?p :kind :Kind{} ; :city ?city ; :age ?age }} GROUP BY ?city",
            any % 20
        ),
        (1..=10, any) => format!(
            "SELECT ?name {{ ?p :city :city{} ; :knows ?q . ?q :name ?name ; :age ?age FILTER(?age > 50) }}",
            any % 1_000
        ),
        (_, any) => format!("SELECT ?property ?value {{ :p{any} ?property ?value }}"),
    };
    (0..1_110).map(query).collect()
}

pub fn bulk(report: &mut Report) {
    let triples = people();
    let mut loaded = None;
    let load = |client: Client, parameters| {
        let triples = triples.clone();
        on_one_thread(async {
            let start = Instant::now();
            client.load(parameters, triples).await;
            let rate = 5.0 * SUBJECTS as f64 / start.elapsed().as_secs_f64();
            assert_eq!(client.count("?s ?p ?o").await, 5 * SUBJECTS);
            rate
        })
    };
    let [own, atomic, loose] = medians(3, |_| {
        loaded = None;
        let loose = load(Client::of_store(&Store::start(Kind::Oxigraph)), "default&no_transaction");
        let (server, store) = loaded.insert((Server::start("", &[]), Store::start(Kind::Oxigraph)));
        [
            load(Client::of_server(server), "default"),
            load(Client::of_store(store), "default"),
            loose,
        ]
    });
    let figures =
        [format!("{own:.0}"), format!("Oxigraph {atomic:.0} ({loose:.0} with no transaction)")];
    report.row(
        "Embedded load of 1,000,000 triples: a second",
        figures,
        Some(own / atomic),
        Aim::AtLeast(0.7),
    );

    let (server, store) = loaded.unwrap();
    let [own, oxigraph] = medians(ROUNDS, |round| {
        let queries = queries(round);
        let [own, peer] = [Client::of_server(&server), Client::of_store(&store)].map(|client| {
            on_one_thread(async {
                let start = Instant::now();
                let mut answers = Vec::new();
                for query in &queries {
                    answers.push(client.query(query).await);
                }
                (queries.len() as f64 / start.elapsed().as_secs_f64(), answers)
            })
        });
        for ((own, peer), query) in own.1.iter().zip(&peer.1).zip(&queries) {
            assert!(rows(own).len() > 1 && rows(own) == rows(peer), "{query}");
        }
        [own.0, peer.0]
    });
    let what = "Lookups, joins and aggregates on them: queries a second";
    report.rates(what, own, "Oxigraph", oxigraph, Aim::AtLeast(0.7));
}

fn rows(answer: &str) -> Vec<&str> {
    let mut rows = Vec::from_iter(answer.lines());
    rows.sort_unstable();
    rows
}
