//! Seeds, random queries of every form, random updates, and Oxigraph's results for them.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use oxigraph::model::{GraphName, Quad};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;

pub const PREFIX: &str = "PREFIX : <http://example.org/shop/> ";

/// `SEEDS`, or else these.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("SEEDS") else { return usual };
    let (first, end) = seeds.split_once("..").expect("write SEEDS as 0..100");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Each variable, and its term as N-Triples has it.
pub type Row = BTreeMap<String, String>;

pub struct Oracle {
    store: Store,
    /// Its default graph is the merge of all graphs, which is what a rule's query reads.
    merged: Store,
}

impl Default for Oracle {
    fn default() -> Self {
        Self { store: Store::new().unwrap(), merged: Store::new().unwrap() }
    }
}

impl Oracle {
    pub fn update(&mut self, update: &str) {
        self.store.update(&[PREFIX, update].concat()).unwrap();
        self.merged = Store::new().unwrap();
        for quad in self.store.iter().map(Result::unwrap) {
            let copy = Quad { graph_name: GraphName::DefaultGraph, ..quad.clone() };
            self.merged.extend([copy, quad]).unwrap();
        }
    }

    pub fn result(&self, query: &str) -> BTreeSet<Row> {
        let parsed =
            SparqlEvaluator::new().without_optimizations().parse_query(&[PREFIX, query].concat());
        let Ok(QueryResults::Solutions(rows)) =
            parsed.expect(query).on_store(&self.merged).execute()
        else {
            panic!("{query}")
        };
        rows.map(|row| {
            row.unwrap()
                .iter()
                .map(|(name, term)| (name.as_str().into(), term.to_string()))
                .collect()
        })
        .collect()
    }
}

fn one<'a>(random: &mut Rng, texts: &[&'a str]) -> &'a str {
    random.choice(texts).unwrap()
}

fn triple(random: &mut Rng, variables: &[&str]) -> String {
    let end = |random: &mut Rng| if random.u8(..9) == 0 { ":n0" } else { one(random, variables) };
    let [subject, object] = [end(random), end(random)];
    let text = match random.u8(..12) {
        0..7 => format!(
            "{subject} {} {object}",
            one(random, &[":p", ":p", ":q", ":q", "?link", ":p/:q", "!:p"])
        ),
        7..9 => format!("{subject} :size {}", one(random, &["?n", "?n", "?m", "1", "[]"])),
        9..11 => format!(
            "{subject} {} {object}",
            one(random, &[":p+", "(:p|:q)+", "(:p/^:q)+", ":p|^:q", "(!:size)+"])
        ),
        // Oxigraph departs from the standard on an empty path from a term that the graph does not have.
        _ => {
            let [near, far] = [one(random, variables), one(random, variables)];
            let anchor = one(random, &["", "", ":q/"]);
            format!("{near} {anchor}{} {far}", one(random, &[":p*", ":q?", "(:p|^:q)*"]))
        }
    };
    match one(random, &["", "", "", "", "", "", ":g", "?graph"]) {
        "" => text + " . ",
        // Oxigraph repeats a match of a closure between two constants if the graph is a variable.
        "?graph" if subject == ":n0" && object == ":n0" && text.contains('+') => text + " . ",
        graph => format!("GRAPH {graph} {{ {text} }} "),
    }
}

fn existence(random: &mut Rng, depth: u8) -> String {
    let variables = ["?a", "?b", "?x", "?y"];
    let plain = |random: &mut Rng| loop {
        let text = triple(random, &variables);
        if !text.contains(['*']) && !text.contains(":q?") {
            return text;
        }
    };
    let mut inner = String::from_iter((0..random.u8(1..3)).map(|_| plain(random)));
    match random.u8(..10) {
        0 | 1 if depth > 0 => inner += &format!("FILTER({})", existence(random, depth - 1)),
        2 => inner += "?x :size ?k FILTER(?k > ?n)",
        3 => inner += "FILTER(?x != ?a)",
        4 => inner = format!("{{ {inner} }} UNION {{ {} }}", plain(random)),
        5 => inner += "OPTIONAL { ?x :size ?k } FILTER(!BOUND(?k))",
        6 => inner += "{ SELECT ?x { ?x :p ?z } GROUP BY ?x HAVING(COUNT(*) > 1) }",
        _ => {}
    }
    format!("{} EXISTS {{ {inner} }}", one(random, &["NOT", "NOT", ""]))
}

fn group(random: &mut Rng, depth: u8) -> String {
    let variables = ["?a", "?a", "?b", "?b", "?c"];
    let mut text = triple(random, &variables);
    for at in 0..random.u8(..3) {
        let inner = |random: &mut Rng| group(random, depth - 1);
        text += &match random.u8(..if depth == 0 { 7 } else { 16 }) {
            0..3 => triple(random, &variables),
            3 => format!("FILTER({}) ", existence(random, 1)),
            4 => format!(
                "FILTER({}) ",
                one(random, &["?a != ?b", "?n > 0", "!BOUND(?c)", "?a = :n1", "?b IN (:n0, :n2)"])
            ),
            5 => one(
                random,
                &["VALUES ?a { :n0 :n1 :n1 } ", "VALUES (?b ?n) { (:n2 UNDEF) (UNDEF 1) } "],
            )
            .into(),
            6 => {
                let exists = existence(random, 0);
                format!(
                    "BIND({} AS ?v{depth}{at}x{}) ",
                    one(random, &["?n + 1", "?b", ":n1", &exists]),
                    random.u32(..)
                )
            }
            7..10 => format!("OPTIONAL {{ {} }} ", inner(random)),
            10 | 11 => format!("{{ {} }} UNION {{ {} }} ", inner(random), inner(random)),
            12 => format!("MINUS {{ {} }} ", inner(random)),
            13 => format!(
                "GRAPH ?graph {{ ?a :p ?b {} {{ ?b :q ?c }} }} ",
                one(random, &["OPTIONAL", "FILTER NOT EXISTS"])
            ),
            _ => format!("{{ {} }} ", select(random, depth - 1)),
        };
    }
    text
}

fn select(random: &mut Rng, depth: u8) -> String {
    let body = group(random, depth);
    let columns = one(random, &["?a", "?b", "?a ?b", "?a ?c", "?a ?n", "?b ?c ?n"]);
    let distinct = one(random, &["", "DISTINCT "]);
    match random.u8(..10) {
        0..3 => {
            let aggregate = match one(
                random,
                &["COUNT", "COUNT", "SUM", "AVG", "MIN", "MAX", "*", "concat", "sample"],
            ) {
                "*" => "COUNT(*)".into(),
                // Their values depend on the order of the rows.
                "concat" => format!("STRLEN(GROUP_CONCAT({distinct}STR(?a)))"),
                "sample" => "COALESCE(STRLEN(STR(SAMPLE(?c))) > 0, false)".into(),
                // An average is a decimal, whose last digit and spelling are the engine's to choose.
                "AVG" => format!("(AVG({distinct}?n) > 0.9)"),
                // Oxigraph leaves the count of an expression unbound if it fails for one row.
                "COUNT" => format!("COUNT({distinct}{})", one(random, &["?n", "?b"])),
                function => {
                    format!("{function}({distinct}{})", one(random, &["?n", "?n", "?n * 2", "?b"]))
                }
            };
            let keys = one(random, &["", "?a", "?a", "?b ?a", "?c"]);
            let grouping = if keys.is_empty() { String::new() } else { format!("GROUP BY {keys}") };
            let having = one(random, &["", "", "HAVING(COUNT(*) > 1)"]);
            let shown = one(random, &[keys, keys, ""]);
            format!(
                "SELECT {shown} ({aggregate} AS ?total{depth}) {{ {body} }} {grouping} {having}"
            )
        }
        3 | 4 => {
            let first = one(random, &["", "DESC(?n)", "DESC(?a)", "(?n + 1)"]);
            let slice = one(random, &["LIMIT 2", "LIMIT 1", "LIMIT 3 OFFSET 1", "OFFSET 2", ""]);
            format!("SELECT {distinct}{columns} {{ {body} }} ORDER BY {first} {columns} {slice}")
        }
        5 => format!("SELECT {distinct}* {{ {body} }}"),
        _ => format!("SELECT {distinct}{columns} {{ {body} }}"),
    }
}

pub fn random_query(random: &mut Rng) -> String {
    let depth = random.u8(1..3);
    select(random, depth)
}

/// Writes to these graphs, of which "" is the default graph.
pub fn random_update(random: &mut Rng, graphs: &[&str]) -> String {
    let quads = |random: &mut Rng, count| {
        let nodes = [":n0", ":n1", ":n2", ":n3"];
        String::from_iter((0..count).map(|_| {
            let subject = one(random, &nodes);
            let predicate = one(random, &[":p", ":q", ":size"]);
            let object = one(random, if predicate == ":size" { &["0", "1", "2"] } else { &nodes });
            match one(random, graphs) {
                "" => format!("{subject} {predicate} {object} . "),
                graph => format!("GRAPH {graph} {{ {subject} {predicate} {object} }} "),
            }
        }))
    };
    let insert = format!("INSERT DATA {{ {} }}", quads(random, 4));
    match random.u8(..10) {
        0 => format!("DROP SILENT GRAPH :h ; {insert}"),
        1 | 2 => format!("DELETE WHERE {{ GRAPH :g {{ :n{} ?p ?o }} }}", random.u8(..4)),
        3..7 => format!("DELETE DATA {{ {} }} ; {insert}", quads(random, 20)),
        _ => insert,
    }
}
