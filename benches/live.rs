//! Whether a write under a live query costs more in a larger store, or beside more subscriptions, and whether a
//! new rule costs more beside more rules.
//!
//! `docs/performance.md` has the method and the figures.

mod support;

use serde_json::json;
use support::harness::{PREFIXES, Server};
use support::{medians, quantile, seconds};
use tungstenite::Message;

const SIZES: [usize; 2] = [100_000, 1_000_000];
const WRITES: usize = 101;
const SUBSCRIPTIONS: usize = 10_000;
const RULES: [usize; 2] = [10, 10_000];

/// Each form, its query, and a triple that changes the result. `N` stands for the number of the write.
const FORMS: [(&str, &str, &str); 13] = [
    (
        "A join, `FILTER`",
        "SELECT * { ?o :status :Open ; :total ?n FILTER(?n > 10) }",
        ":oN :total 5000",
    ),
    ("`OPTIONAL`", "SELECT * { ?o :status :Open OPTIONAL { ?o :paid ?p } }", ":oN :paid 1"),
    (
        "`UNION`, `BIND`",
        "SELECT * { { ?o :total ?n } UNION { ?o :paid ?n } BIND(?n * 2 AS ?m) }",
        ":oN :paid 0",
    ),
    ("`MINUS`", "SELECT * { ?o :status :Open MINUS { ?o :paid [] } }", ":oN :paid 1"),
    (
        "`NOT EXISTS`",
        "SELECT * { ?o :status :Open FILTER NOT EXISTS { ?o :paid [] } }",
        ":oN :paid 1",
    ),
    (
        "`VALUES`, a subquery",
        "SELECT * { VALUES ?s { :Open } { SELECT ?o ?s { ?o :status ?s } } }",
        ":newN :status :Open",
    ),
    ("`DISTINCT`", "SELECT DISTINCT ?s { ?o :status ?s }", ":oN :status :Odd"),
    ("`COUNT` of one group", "SELECT (COUNT(*) AS ?n) { ?o :status :Open }", ":newN :status :Open"),
    (
        "`SUM`, `AVG`, `MAX`, `COUNT(DISTINCT)`, `HAVING`",
        "SELECT ?s (SUM(?n) AS ?a) (AVG(?n) AS ?b) (MAX(?n) AS ?c) (COUNT(DISTINCT ?n) AS ?d) { ?o :total ?n ; :status ?s } GROUP BY ?s HAVING(COUNT(*) > 1)",
        ":oN :total 5000",
    ),
    (
        "`ORDER BY`, `LIMIT 10`",
        "SELECT * { ?o :total ?n } ORDER BY DESC(?n) LIMIT 10",
        ":oN :total 5000",
    ),
    ("A closure, a new leaf", "SELECT * { ?a :broader+ ?b }", ":newN :broader :t1500"),
    (
        "A closure, an edge that joins a branch of 11 nodes",
        "SELECT * { ?a :broader+ ?b }",
        ":branch :broader :t1N",
    ),
    ("A path to a constant", "SELECT * { ?a :broader+ :t0 }", ":newN :broader :t1500"),
];

fn main() {
    forms();
    subscriptions();
    additions();
}

/// Open orders, of which a quarter have a total, and a tree whose closure has about as many rows as there are orders.
/// A branch of 11 nodes is not yet joined to it.
fn shop(size: usize) -> Server {
    let server = Server::start("", &["--query-timeout", "600"]);
    let statuses = (0..size).map(|n| format!(":o{n} :status :Open .\n"));
    let totals = (0..size / 4).map(|n| format!(":o{n} :total {} .\n", 1 + n % 1_000));
    let tree = (1..size / 4).map(|n| format!(":t{n} :broader :t{} .\n", n / 10));
    let branch = (0..10).map(|n| format!(":twig{n} :broader :branch .\n"));
    let data =
        PREFIXES.to_owned() + &String::from_iter(statuses.chain(totals).chain(tree).chain(branch));
    server.post("/ds", "text/turtle", data).commit().unwrap();
    server
}

/// The milliseconds that it takes to insert a triple, or to delete it again.
fn write(server: &Server, triple: &str) -> f64 {
    let both = || {
        ["INSERT", "DELETE"]
            .map(|verb| server.update(&format!("{verb} DATA {{ {triple} }}")).unwrap())
    };
    seconds(both) * 500.0
}

fn forms() {
    let shops = SIZES.map(shop);
    println!(
        "| Form | 100,000 | 1,000,000 | Ratio | The query itself | Ratio | Loading the rule |\n|---|---|---|---|---|---|---|"
    );
    for (number, (name, query, triple)) in FORMS.into_iter().enumerate() {
        let rule =
            format!(":R{number} a ev:AtomicEvent ; ev:on ev:Change ; ev:select \"{query}\" .");
        let [_, load] = shops
            .each_ref()
            .map(|shop| seconds(|| assert!(shop.put_rules("urn:rules", &rule).status < 300)));
        let [small, large] = medians(WRITES, |n| {
            shops.each_ref().map(|shop| write(shop, &triple.replace('N', &(100 + n).to_string())))
        });
        assert!(
            shops.iter().all(|shop| shop.metric(&format!("firings_total{{rule=\"R{number}\"}}"))
                == 2 * WRITES as u64),
            "{name}"
        );
        let whole = 1_000.0
            * seconds(|| shops[1].rows(&format!("SELECT (COUNT(*) AS ?rows) {{ {query} }}")));
        println!(
            "| {name} | {small:.2} ms | {large:.2} ms | {:.2} | {whole:.0} ms | {:.0} | {load:.1} s |",
            large / small,
            whole / large
        );
    }
}

fn subscriptions() {
    println!(
        "\n| Subscriptions | Write, beside 1 | Beside 10,000 | Ratio | Subscribing, to 10 | To 10,000 | Ratio |\n|---|---|---|---|---|---|---|"
    );
    for pattern in [":userN :note ?note", ":userN :owns ?item . ?item :note ?note"] {
        let triple = if pattern.contains(":owns") { ":item0 :note 1" } else { ":user0 :note 1" };
        let mut sides = [1, SUBSCRIPTIONS].map(|count| {
            let server = Server::start("", &[]);
            let owners = String::from_iter(
                (0..SUBSCRIPTIONS).map(|n| format!(":user{n} :owns :item{n} . ")),
            );
            server.update(&format!("INSERT DATA {{ {owners} }}"));
            let (mut socket, _) =
                tungstenite::connect(format!("{}/ds/subscribe", server.url.replace("http", "ws")))
                    .unwrap();
            let times = Vec::from_iter((0..count).map(|n| {
                let query =
                    format!("{PREFIXES} SELECT * {{ {} }}", pattern.replace('N', &n.to_string()));
                1_000.0
                    * seconds(|| {
                        socket
                            .send(Message::text(
                                json!({"subscribe": {"sparql": query}}).to_string(),
                            ))
                            .unwrap();
                        assert!(socket.read().unwrap().to_text().unwrap().contains("notification"));
                    })
            }));
            (server, socket, times)
        });
        let [few, many] = medians(WRITES, |_| {
            sides.each_mut().map(|(server, socket, _)| {
                let time = write(server, triple);
                assert!((0..2).all(|_| {
                    socket.read().unwrap().to_text().unwrap().contains("notification")
                }));
                time
            })
        });
        let times = &sides[1].2;
        let [first, last] =
            [&times[..20], &times[SUBSCRIPTIONS - 20..]].map(|times| quantile(times, 0.5));
        println!(
            "| `{pattern}` | {few:.2} ms | {many:.2} ms | {:.2} | {first:.2} ms | {last:.2} ms | {:.2} |",
            many / few,
            last / first
        );
    }
}

fn additions() {
    println!("\n| Rules | Adding one, to 10 | To 10,000 | Ratio |\n|---|---|---|---|");
    for (name, terms) in [
        ("Triggers", "a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s :p# ?o'"),
        (
            "Standing queries",
            "a ev:AtomicEvent ; ev:on ev:Change ; ev:select 'SELECT * { :user# :note ?note }'",
        ),
        (
            "Complex events that await one rule",
            "a ev:ComplexEvent ; ev:stages ( [ ev:await [ ev:event :Posted ; ev:where '?k = #' ] ] )",
        ),
    ] {
        let rule =
            |number: usize| format!(":R{number} {} .\n", terms.replace('#', &number.to_string()));
        let servers = RULES.map(|count| {
            let rules = String::from_iter((0..count).map(rule));
            Server::start(&format!(":Posted a ev:AtomicEvent ; ev:on ev:External . {rules}"), &[])
        });
        let [few, many] = medians(21, |round| {
            let graph = format!("urn:rules:{round}");
            let add =
                |server: &Server| server.put_rules(&graph, &rule(50_000 + round)).expect(201, "");
            servers.each_ref().map(|server| 1_000.0 * seconds(|| add(server)))
        });
        assert!(servers.iter().all(|server| server.get("/-/api/rules/R50020").status == 200));
        println!("| {name} | {few:.2} ms | {many:.2} ms | {:.2} |", many / few);
    }
}
