//! What the shapes of a data catalogue add to a small valid write, beside a whole validation.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use std::fs;
use std::process::Command;

use support::harness::{PREFIXES, Server, Store, project};
use support::{medians, scratch, seconds, tdb2};

const SIZES: [usize; 2] = [100_000, 1_000_000];
const WRITES: usize = 301;
const SH: &str = "PREFIX sh: <http://www.w3.org/ns/shacl#>\n";

/// Each class, and for each of its properties the least and the most values, and what they must be.
const MODEL: &str = "
    Catalog title 1 * string | description 1 * string | publisher 1 1 Agent | dataset 1 * Dataset | homepage 0 1 IRI
    Catalog issued 0 1 date | modified 0 1 date | language 0 * IRI | service 0 * Service
    Dataset title 1 * string | description 1 * string | identifier 1 1 string | publisher 1 1 Agent | keyword 0 * string
    Dataset theme 0 * Concept | issued 0 1 date | modified 0 1 date | distribution 1 * Distribution | contact 0 * Kind
    Dataset language 0 * IRI | landingPage 0 * IRI | version 0 1 string | temporal 0 * Period | source 0 * Dataset
    Distribution accessURL 1 * IRI | title 0 * string | format 0 1 IRI | license 0 1 Licence | byteSize 0 1 integer
    Distribution downloadURL 0 * IRI | issued 0 1 date | modified 0 1 date | checksum 0 1 string
    Service title 1 * string | endpointURL 1 * IRI | servesDataset 0 * Dataset
    Agent name 1 * string | homepage 0 1 IRI
    Concept label 1 * string | broader 0 * Concept
    Licence title 0 1 string
    Kind email 1 1 IRI
    Period start 0 1 date | end 0 1 date";

struct Property<'m> {
    class: &'m str,
    name: &'m str,
    least: &'m str,
    most: &'m str,
    range: &'m str,
}

fn properties() -> impl Iterator<Item = Property<'static>> {
    MODEL.lines().filter_map(|line| line.trim().split_once(' ')).flat_map(|(class, list)| {
        list.split(" | ").map(move |text| {
            let [name, least, most, range] = Vec::from_iter(text.split(' '))[..] else {
                panic!("{text}")
            };
            Property { class, name, least, most, range }
        })
    })
}

/// 44 property shapes under 9 node shapes.
fn shapes() -> String {
    let shapes = properties().map(|Property { class, name, least, most, range }| {
        let most = if most == "*" { String::new() } else { format!("sh:maxCount {most} ;") };
        let range = match range {
            "IRI" => "sh:nodeKind sh:IRI".into(),
            "string" | "date" | "integer" => format!("sh:datatype xsd:{range}"),
            "Distribution" | "Agent" => format!("sh:class :{range} ; sh:node :{range}Shape"),
            _ => format!("sh:class :{range}"),
        };
        format!(
            ":{class}Shape a sh:NodeShape ; sh:targetClass :{class} ;
               sh:property [ sh:path :{name} ; sh:minCount {least} ; {most} {range} ] .\n"
        )
    });
    SH.to_owned() + &String::from_iter(shapes)
}

fn as_shapes() -> String {
    shapes() + ":Guard a ev:AtomicEvent ; ev:on ev:Violation ; ev:refuse '{{ message }}' ."
}

/// The same constraints as standing queries, but without `sh:node`, and without checking lexical forms.
fn as_standing_queries() -> String {
    let instance = "a/<http://www.w3.org/2000/01/rdf-schema#subClassOf>*";
    let mut rules = String::new();
    for Property { class, name, least, most, range } in properties() {
        let is_wrong = match range {
            "IRI" => "!isIRI(?v)".into(),
            "string" | "date" | "integer" => {
                format!("!isLiteral(?v) || DATATYPE(?v) != xsd:{range}")
            }
            _ => format!("NOT EXISTS {{ ?v {instance} :{range} }}"),
        };
        let faults = [
            Some(format!("?s :{name} ?v FILTER({is_wrong})")),
            (least == "1").then(|| format!("FILTER NOT EXISTS {{ ?s :{name} [] }}")),
            (most == "1").then(|| format!("?s :{name} ?v, ?w FILTER(!sameTerm(?v, ?w))")),
        ];
        for (number, fault) in faults.into_iter().flatten().enumerate() {
            rules += &format!(
                ":{class}_{name}_{number} a ev:AtomicEvent ; ev:on ev:Appear ; ev:refuse 'no' ;
                   ev:select 'SELECT ?s {{ ?s {instance} :{class} . {fault} }}' .\n"
            );
        }
    }
    rules
}

/// A dataset with its distribution, in 16 triples.
fn dataset(n: usize) -> String {
    format!(
        ":catalog :dataset :d{n} .
         :d{n} a :Dataset ; :title 'Dataset {n}' ; :description 'All about {n}' ; :identifier 'id-{n}' ;
           :publisher :agent{} ; :keyword 'word{}' ; :theme :theme{} ; :issued '2026-01-01'^^xsd:date ; :distribution :f{n} .
         :f{n} a :Distribution ; :accessURL <https://data.example.org/{n}> ; :title 'File {n}' ; :format :csv ;
           :license :open ; :byteSize {n} .\n",
        n % 20,
        n % 500,
        n % 20
    )
}

fn catalogue(size: usize) -> String {
    let head = ":catalog a :Catalog ; :title 'All' ; :description 'All data' ; :publisher :agent0 . :open a :Licence .\n";
    let others = (0..20).map(|n| {
        format!(":agent{n} a :Agent ; :name 'Agent {n}' . :theme{n} a :Concept ; :label 'T{n}' .\n")
    });
    [PREFIXES, head].concat() + &String::from_iter(others.chain((0..size / 16).map(dataset)))
}

/// Gives the update with a number.
type Write = fn(usize) -> String;

const KINDS: [(&str, Write); 3] = [
    ("Replace a dataset's title", |n| {
        format!(
            "DELETE DATA {{ :d{n} :title 'Dataset {n}' }} ; INSERT DATA {{ :d{n} :title 'New {n}' }}"
        )
    }),
    ("Add a dataset and its distribution, 16 triples", |n| {
        format!("INSERT DATA {{ {} }}", dataset(1_000_000 + n))
    }),
    ("Add a name to a publisher of 5 % of the datasets", |n| {
        format!("INSERT DATA {{ :agent1 :name 'Name {n}' }}")
    }),
];

/// The milliseconds of the same writes on each server, taken in turns.
fn times<const N: usize>(servers: [&Server; N], writes: usize, write: Write) -> [f64; N] {
    medians(writes, |n| {
        servers.map(|server| 1_000.0 * seconds(|| server.update(&write(n)).unwrap()))
    })
}

fn guarded(server: Server, data: &str, rules: &str) -> Server {
    server.post("/ds?default", "text/turtle", data).commit().unwrap();
    if !rules.is_empty() {
        server.put_rules("urn:rules", rules).expect(201, "");
        server.try_update("INSERT DATA { :d1 :identifier 'second' }").expect(422, "");
    }
    server
}

fn main() {
    let [small, large] = SIZES.map(catalogue);
    let embedded = |data: &str, rules: &str| {
        guarded(Server::start("", &["--query-timeout", "600"]), data, rules)
    };
    let servers = [
        embedded(&small, ""),
        embedded(&small, &as_shapes()),
        embedded(&large, ""),
        embedded(&large, &as_shapes()),
        embedded(&small, &as_standing_queries()),
    ];
    println!(
        "| Write | 100,000: no shapes | Shapes | Ratio | 1,000,000: no shapes | Shapes | Ratio | To 100,000 | As standing queries |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for (name, write) in KINDS {
        let [plain, shaped, large_plain, large_shaped, standing] =
            times(servers.each_ref(), WRITES, write);
        println!(
            "| {name} | {plain:.2} ms | {shaped:.2} ms | {:.2} | {large_plain:.2} ms | {large_shaped:.2} ms | {:.2} | {:.2} | {:.1} |",
            shaped / plain,
            large_shaped / large_plain,
            large_shaped / shaped,
            standing / plain
        );
    }
    println!("\n| Whole validation | Triplewire | rudof |\n|---|---|---|");
    for (size, server) in SIZES.into_iter().zip([&servers[1], &servers[3]]) {
        whole_validation(size, server);
    }
    drop(servers);
    in_front_of_jena(&small);
}

fn whole_validation(size: usize, server: &Server) {
    let shapes = [PREFIXES, &shapes()].concat();
    let own = seconds(|| server.post("/ds/shacl", "text/turtle", &shapes).expect(200, "true"));
    let folder = scratch();
    fs::write(folder.path().join("shapes.ttl"), shapes).unwrap();
    fs::write(folder.path().join("data.nt"), server.get("/ds?default&output=nt").body).unwrap();
    let mut python = Command::new("python3");
    python.arg(project("tests/validators.py")).args(["time_rudof", "shapes.ttl", "data.nt"]);
    let output = python.current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let rudof: f64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
    println!("| {size} | {own:.2} s | {rudof:.2} s |");
}

fn in_front_of_jena(data: &str) {
    let stores = [(); 2].map(|()| Store::start(tdb2()));
    let servers =
        [guarded(stores[0].proxy(""), data, ""), guarded(stores[1].proxy(""), data, &as_shapes())];
    // The first scan of the quads that the shapes read would run beside the writes.
    servers[1].post("/-/api/reconcile", "text/plain", "").expect(200, "");
    println!("\n| Write, in front of Jena | No shapes | Shapes | Ratio |\n|---|---|---|---|");
    for (name, write) in KINDS {
        let [plain, shaped] = times(servers.each_ref(), WRITES / 3, write);
        println!("| {name} | {plain:.1} ms | {shaped:.1} ms | {:.2} |", shaped / plain);
    }
}
