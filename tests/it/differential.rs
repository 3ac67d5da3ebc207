//! Random updates, against Oxigraph's in-memory store. `SEEDS=0..500 cargo test differential` runs more.

use std::collections::HashSet;

use fastrand::Rng;
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use oxrdf::{NamedNode, Quad};

use crate::harness::{EVERY_QUAD, PREFIXES, Server, quad_of, seeds};

const NODES: [&str; 3] = [":a", ":b", ":g"];
const PREDICATES: [&str; 2] = [":p", ":q"];
const OBJECTS: [&str; 6] = [":a", ":b", ":g", "1", "'x'", "'x'@en"];
const GRAPHS: [&str; 3] = ["", ":g", ":h"];
pub const RULES: &str = r#"
    :Replaced a ev:AtomicEvent ; ev:on ev:Update .
    :Gained a ev:AtomicEvent ; ev:on ev:Insert ; ev:ask "ASK { ?obj :q [] FILTER(?pred = :p) }" .
    :Lost a ev:AtomicEvent ; ev:on ev:Delete ; ev:ask "ASK { ?obj :q [] FILTER(?pred = :p) }" ."#;

#[test]
fn random_updates_change_and_fire_what_oxigraph_changes() {
    let mut refused = 0;
    let mut rules_seen = HashSet::new();
    for seed in seeds(0..8) {
        let mut server = Server::start(&[EVERY_QUAD, RULES].concat(), &[]);
        let mut random = Rng::with_seed(seed);
        let mut oracle = Store::new().unwrap();
        let mut cursor = "0".to_owned();
        for round in 0..100 {
            let before = quads(&oracle);
            let attempt = copy(&oracle);
            let operations: Vec<_> =
                (0..random.usize(1..5)).map(|_| operation(&mut random, &attempt)).collect();
            let update =
                operations.iter().map(|(text, _)| &**text).collect::<Vec<_>>().join(" ;\n");
            let succeeds = operations.iter().all(|(_, succeeds)| *succeeds);
            let context = format!("seed {seed}, round {round}:\n{update}");
            assert_eq!(
                server.try_update(&update).status,
                if succeeds { 204 } else { 400 },
                "{context}"
            );
            if succeeds {
                oracle = attempt
            } else {
                refused += 1
            }
            if round == 50 {
                server.restart();
            }

            let after = quads(&oracle);
            assert_eq!(server.quads(), after, "{context}");
            let graphs = oracle.named_graphs().map(|graph| graph.unwrap().to_string());
            assert_eq!(
                HashSet::from_iter(server.rows("SELECT ?g { GRAPH ?g {} }")),
                graphs.collect::<HashSet<_>>(),
                "{context}"
            );
            let firings = server.get(&format!("/-/api/firings?limit=10000&after={cursor}")).json()
                ["items"]
                .take();
            let mut expected = expected_firings(&before, &after);
            for firing in firings.as_array().unwrap() {
                let rule = firing["data"]["rule"].as_str().unwrap().to_owned();
                assert!(
                    expected.remove(&(rule.clone(), quad_of(firing))),
                    "{context}\nfired {firing}"
                );
                rules_seen.insert(rule);
                cursor = firing["id"].as_str().unwrap().to_owned();
            }
            assert!(expected.is_empty(), "{context}\ndid not fire {expected:?}");
        }
    }
    assert!(refused > 0 && rules_seen.len() == 5, "the updates are too tame");
}

pub fn expected_firings(before: &HashSet<Quad>, after: &HashSet<Quad>) -> HashSet<(String, Quad)> {
    let added = after - before;
    let removed = before - after;
    let holds = |quad: &Quad, store: &HashSet<Quad>| {
        let has_q = |other: &Quad| {
            other.predicate == iri(":q") && quad.object == other.subject.clone().into()
        };
        quad.predicate == iri(":p") && store.iter().any(has_q)
    };
    let property =
        |quad: &Quad| (quad.graph_name.clone(), quad.subject.clone(), quad.predicate.clone());
    let mut firings = HashSet::new();
    let mut expect = |rule: &str, quads: &HashSet<Quad>, when: &dyn Fn(&Quad) -> bool| {
        firings.extend(
            quads.iter().filter(|quad| when(quad)).map(|quad| (rule.to_owned(), quad.clone())),
        );
    };
    expect("Added", &added, &|_| true);
    expect("Removed", &removed, &|_| true);
    expect("Gained", &added, &|quad| holds(quad, after));
    expect("Lost", &removed, &|quad| holds(quad, before));
    expect("Replaced", &added, &|quad| removed.iter().any(|lost| property(lost) == property(quad)));
    firings
}

/// Makes up an operation, runs it on the oracle, and tells whether it succeeds.
pub fn operation(random: &mut Rng, oracle: &Store) -> (String, bool) {
    let run = |update: &str| {
        let update = SparqlEvaluator::new().parse_update(&for_oracle(update)).unwrap();
        update.on_store(oracle).execute().is_ok()
    };
    let silent = pick(random, &["", "SILENT"]);
    let graph = pick(random, &GRAPHS);
    let other = pick(random, &GRAPHS);
    let name = |graph: &str| {
        if graph.is_empty() { "DEFAULT".to_owned() } else { format!("GRAPH {graph}") }
    };
    let target =
        if random.u8(..5) == 0 { pick(random, &["ALL", "NAMED"]).to_owned() } else { name(graph) };
    let text = match random.u8(..20) {
        0..7 => format!("INSERT DATA {{ {} }}", data(random)),
        7..10 => format!("DELETE DATA {{ {} }}", data(random)),
        10 => format!("DELETE WHERE {{ {} }}", render(pattern(random))),
        11 => format!(
            "WITH :g INSERT {{ {} }} {} WHERE {{ {} }}",
            render(pattern(random)),
            pick(random, &["", "USING :h", "USING NAMED :h"]),
            condition(random)
        ),
        12..16 => {
            // Oxigraph interleaves deletes and inserts, so it gets its own solutions as data.
            let delete = pattern(random);
            let insert = pattern(random);
            let condition = condition(random);
            let deletes = ground(delete, &condition, oracle);
            let inserts = ground(insert, &condition, oracle);
            let text = format!(
                "DELETE {{ {} }} INSERT {{ {} }} WHERE {{ {condition} }}",
                render(delete),
                render(insert)
            );
            return (
                text,
                run(&format!("DELETE DATA {{ {deletes} }} ; INSERT DATA {{ {inserts} }}")),
            );
        }
        16 => format!("CLEAR {silent} {target}"),
        // As in Fuseki, dropping a missing graph succeeds.
        17 => return (format!("DROP {silent} {target}"), run(&format!("DROP SILENT {target}"))),
        18 => format!("CREATE {silent} GRAPH {}", pick(random, &GRAPHS[1..])),
        _ => {
            // Oxigraph takes a missing source for an empty one, and makes no empty target.
            let text = format!(
                "{} {silent} {} TO {}",
                pick(random, &["ADD", "COPY", "MOVE"]),
                name(graph),
                name(other)
            );
            if graph != other
                && !graph.is_empty()
                && !oracle.contains_named_graph(&iri(graph)).unwrap()
            {
                return (text, !silent.is_empty());
            }
            let create = |()| {
                graph == other || other.is_empty() || run(&format!("CREATE SILENT GRAPH {other}"))
            };
            let succeeds = create(()) && run(&text) && create(());
            return (text, succeeds);
        }
    };
    let succeeds = run(&text);
    (text, succeeds)
}

pub fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    random.choice(choices).unwrap()
}

fn data(random: &mut Rng) -> String {
    let quads = (0..random.usize(1..6)).map(|_| {
        render([&GRAPHS[..], &NODES, &PREDICATES, &OBJECTS].map(|choices| pick(random, choices)))
    });
    quads.collect()
}

fn pattern(random: &mut Rng) -> [&'static str; 4] {
    let choices: [&[_]; 4] = [
        &["", "", ":g", "?g"],
        &["?s", "?s", "?o", ":a"],
        &["?p", ":p", ":q"],
        &["?o", "?o", "?s", "1"],
    ];
    choices.map(|choices| pick(random, choices))
}

fn condition(random: &mut Rng) -> String {
    let first = render([pick(random, &["", ":h", "?g"]), "?s", "?p", "?o"]);
    let second = render(pattern(random));
    let condition = match pick(random, &["", "", "JOIN", "UNION", "OPTIONAL", "FILTER NOT EXISTS"])
    {
        "" => first,
        "JOIN" => first + &second,
        keyword => format!("{{ {first} }} {keyword} {{ {second} }}"),
    };
    if random.u8(..4) == 0 { condition + &long_filter() } else { condition }
}

/// A filter that is always true, and makes a pattern so large that it is run without the planner.
fn long_filter() -> String {
    format!(" FILTER({}1)", "1*".repeat(420))
}

/// The oracle is spared the long filter, which needs more stack than a test's thread has.
fn for_oracle(request: &str) -> String {
    [PREFIXES, &request.replace(&long_filter(), "")].concat()
}

fn render<S: std::fmt::Display>([graph, subject, predicate, object]: [S; 4]) -> String {
    match &*graph.to_string() {
        "" => format!("{subject} {predicate} {object} . "),
        graph => format!("GRAPH {graph} {{ {subject} {predicate} {object} }} "),
    }
}

/// The quads that a template gives for the oracle's solutions.
fn ground(template: [&str; 4], condition: &str, oracle: &Store) -> String {
    let query = SparqlEvaluator::new()
        .parse_query(&for_oracle(&format!("SELECT * {{ {condition} }}")))
        .unwrap();
    let QueryResults::Solutions(rows) = query.on_store(oracle).execute().unwrap() else {
        unreachable!()
    };
    let quads = rows.map(Result::unwrap).filter_map(|row| {
        let [graph, subject, predicate, object] =
            template.map(|term| match term.strip_prefix('?') {
                Some(variable) => row.get(variable).map(ToString::to_string),
                None => Some(term.to_owned()),
            });
        Some(render([graph?, subject.filter(|term| !term.starts_with('"'))?, predicate?, object?]))
    });
    quads.collect()
}

fn iri(name: &str) -> NamedNode {
    NamedNode::new(name.replace(':', "http://example.org/shop/")).unwrap()
}

fn quads(store: &Store) -> HashSet<Quad> {
    store.iter().map(Result::unwrap).collect()
}

fn copy(store: &Store) -> Store {
    let copy = Store::new().unwrap();
    copy.extend(quads(store)).unwrap();
    for graph in store.named_graphs() {
        copy.insert_named_graph(&graph.unwrap()).unwrap();
    }
    copy
}
