//! The library's API, used as a program that embeds Triplewire uses it.

use std::time::{Duration, SystemTime};
use std::{fs, iter, thread};

use serde_json::Value as Json;
use tempfile::TempDir;
use triplewire::oxrdf::Literal;
use triplewire::{Builder, Dataset, Error, Firing, Firings, QueryResults, Rules, Start};

use crate::harness::{EVERY_QUAD, PREFIXES, Receiver, SECRET, Server, assert_has};

#[path = "../../examples/orders.rs"]
#[expect(dead_code, reason = "the test calls what the example's `main` calls")]
mod example;

/// `Pair` fires for every second `Ping`.
const PAIRS: &str = ":Ping a ev:AtomicEvent ; ev:on ev:External . \
    :Pair a ev:ComplexEvent ; ev:stages ( [ ev:await :Ping ] [ ev:await :Ping ; ev:within 600 ] ) .";

fn rules(turtle: &str) -> Rules {
    Rules::from_turtle("rules.ttl", [PREFIXES, turtle].concat())
}

fn builder(folder: &TempDir, turtle: &str) -> Builder {
    Dataset::builder(folder.path().join("triplewire-data")).rules(rules(turtle))
}

fn update(dataset: &Dataset, sparql: &str) -> triplewire::Result<Option<u64>> {
    dataset.update(&[PREFIXES, sparql].concat())
}

fn query(dataset: &Dataset, sparql: &str) -> triplewire::Result<QueryResults> {
    dataset.query(&[PREFIXES, sparql].concat())
}

/// The firings that have already happened.
fn drain(firings: &mut Firings) -> Vec<Firing> {
    iter::from_fn(|| firings.next_timeout(Duration::ZERO).unwrap()).collect()
}

fn rule_names(firings: &[Firing]) -> Vec<&str> {
    firings.iter().map(Firing::rule).collect()
}

#[track_caller]
fn limit_of(error: Error) -> &'static str {
    let Error::Limit { setting, .. } = error else { panic!("{error:?}") };
    setting
}

#[test]
fn the_example_program_finds_the_unpaid_order() {
    let folder = TempDir::new().unwrap();
    let mut output = Vec::new();
    example::run(folder.path(), &mut output).unwrap();
    let expected = "placed two orders in commit 1\n\
        <http://example.org/shop/o2> was not paid in time\n\
        <http://example.org/shop/o2> is marked as overdue\n";
    assert_eq!(String::from_utf8(output).unwrap(), expected);
}

#[test]
fn only_a_real_change_commits_and_fires() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, EVERY_QUAD).open().unwrap();
    let mut firings = dataset.firings(Start::Now).unwrap();
    let start = SystemTime::now() - Duration::from_secs(1);
    assert_eq!(update(&dataset, "INSERT DATA { :a :p 1 }").unwrap(), Some(1));
    assert_eq!(
        update(&dataset, "INSERT DATA { :a :p 1 } ; DELETE DATA { :b :p 1 }").unwrap(),
        None
    );

    let [firing] = &drain(&mut firings)[..] else { panic!("one quad was added") };
    assert_eq!((firing.rule(), firing.commit()), ("Added", Some(1)));
    assert_eq!(firing.field("obj"), Some(Literal::from(1).into()));
    assert!(firing.fields().any(|(name, _)| name == "subj"));
    assert!(start < firing.time() && firing.time() < SystemTime::now() + Duration::from_secs(1));
}

#[test]
fn each_form_of_query_has_its_results() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, "").open().unwrap();
    update(&dataset, "INSERT DATA { :a :p 1, 2 GRAPH :g { :a :p 3 } }").unwrap();
    let selected = query(&dataset, "SELECT ?n { :a :p ?n } ORDER BY DESC(?n)").unwrap();
    let QueryResults::Solutions { variables, rows } = selected else { panic!("{selected:?}") };
    assert_eq!(variables[0].as_str(), "n");
    let numbers: Vec<_> = rows.iter().map(|row| row["n"].clone()).collect();
    assert_eq!(numbers, [2, 1].map(|number| Literal::from(number).into()));
    assert_eq!(query(&dataset, "ASK { :a :p 3 }").unwrap(), QueryResults::Boolean(false));
    let graph = query(&dataset, "CONSTRUCT { ?s :q ?o } { GRAPH :g { ?s :p ?o } }").unwrap();
    assert!(matches!(graph, QueryResults::Graph(triples) if triples.len() == 1));
}

#[test]
fn a_reopened_dataset_has_its_quads_instances_keys_and_firings() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, PAIRS).open().unwrap();
    update(&dataset, "INSERT DATA { :a :p 1 }").unwrap();
    assert_eq!(dataset.post_once("Ping", "first", "{}").unwrap(), 1);
    let mut old_follower = dataset.firings(Start::Oldest).unwrap();
    let last = drain(&mut old_follower).pop().unwrap().number();
    assert!(matches!(builder(&folder, PAIRS).open(), Err(Error::Locked(_))));
    dataset.close().unwrap();

    let without_rules = Dataset::builder(folder.path().join("triplewire-data")).open();
    assert!(matches!(without_rules, Err(Error::RulesOmitted(rule)) if rule == "Pair"));

    let dataset = builder(&folder, PAIRS).open().unwrap();
    assert_eq!(query(&dataset, "ASK { :a :p 1 }").unwrap(), QueryResults::Boolean(true));
    assert_eq!(dataset.post_once("Ping", "first", "{}").unwrap(), 0);
    assert_eq!(dataset.post("Ping", "{}").unwrap(), 1);
    assert!(matches!(old_follower.next_timeout(Duration::ZERO), Err(Error::Closed)));
    // Dropping a dataset releases its directory too.
    drop(dataset);

    let dataset = builder(&folder, PAIRS).open().unwrap();
    let resumed = drain(&mut dataset.firings(Start::After(last)).unwrap());
    assert_eq!(rule_names(&resumed), ["Ping", "Pair"]);
    assert_eq!(update(&dataset, "CLEAR ALL").unwrap(), Some(2));
}

#[test]
fn the_library_and_the_server_take_turns_on_one_directory() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rules.ttl"), [PREFIXES, PAIRS].concat()).unwrap();
    let open = |folder: &TempDir| {
        let rules = Rules::read(folder.path().join("rules.ttl")).unwrap();
        Dataset::builder(folder.path().join("triplewire-data")).rules(rules).open().unwrap()
    };
    let dataset = open(&folder);
    dataset.post("Ping", "{}").unwrap();
    dataset.close().unwrap();

    let mut server = Server::start_in(folder, &["--rules", "rules.ttl"], |command| command);
    server.event("Ping", serde_json::json!({}));
    let served = server.firings("Pair");
    server.kill();

    let recovered = drain(&mut open(&server.folder).firings(Start::Oldest).unwrap());
    assert_eq!(rule_names(&recovered), ["Ping", "Ping", "Pair"]);
    assert_eq!(served, [serde_json::from_str::<Json>(&recovered[2].to_cloud_event()).unwrap()]);
}

#[test]
fn a_delivery_that_waits_is_signed_and_sent_after_a_reopen() {
    let folder = TempDir::new().unwrap();
    let receiver = Receiver::down();
    let turtle = format!("{EVERY_QUAD} :Added ev:takeAction [ {} ] .", receiver.action());
    let without_secret = builder(&folder, &turtle).open();
    assert!(matches!(without_secret, Err(Error::Rules(message)) if message.contains("hook")));

    let open = || builder(&folder, &turtle).secret("hook", SECRET).open().unwrap();
    update(&open(), "INSERT DATA { :a :p 7 }").unwrap();
    let receiver = receiver.up(|_, _| ());
    let _dataset = open();
    assert_eq!(receiver.wait_for(1)[0].verified()["data"]["fields"]["obj"], 7);
}

#[test]
fn wrong_rules_and_settings_make_no_directory() {
    let folder = TempDir::new().unwrap();
    let wrong_rules = builder(&folder, ":A a ev:AtomicEvent ; ev:onn ev:Insert .").open();
    assert!(matches!(wrong_rules, Err(Error::Rules(message)) if message.contains("rules.ttl:2")));
    assert!(matches!(Rules::read(folder.path().join("nowhere")), Err(Error::Io(_))));
    // The first dataset of a process fixes the syntax limits.
    builder(&TempDir::new().unwrap(), "").open().unwrap();
    for (name, value, cause) in [
        ("max-quadz", "1", "did you mean max-quads?"),
        ("max-quads", "many", "invalid value 'many'"),
        ("listen", "127.0.0.1:0", "not of the library"),
        ("upstream-user", "ann", "not of the library"),
        ("partitions", "2", "not of the library"),
        ("max-nesting", "5", "the whole process"),
    ] {
        let opened = builder(&folder, "").set(name, value).open();
        let Err(Error::Settings(message)) = opened else { panic!("{name}: {opened:?}") };
        assert_has(&message, &[cause]);
    }
    assert!(!folder.path().join("triplewire-data").exists());
}

#[test]
fn a_refused_request_names_its_cause_and_changes_nothing() {
    let folder = TempDir::new().unwrap();
    let builder = builder(&folder, &[EVERY_QUAD, PAIRS].concat());
    let dataset = builder.set("max-quads", 2).set("max_body", 1_000).open().unwrap();
    assert!(matches!(update(&dataset, "INSERT DATA {"), Err(Error::Syntax(_))));
    assert!(matches!(query(&dataset, "CLEAR ALL"), Err(Error::Syntax(_))));
    let half_done = update(&dataset, "INSERT DATA { :a :p 1 } ; CLEAR GRAPH :missing");
    assert!(matches!(half_done, Err(Error::Refused(_))));
    assert_eq!(
        limit_of(update(&dataset, "INSERT DATA { :a :p 1, 2, 3 }").unwrap_err()),
        "max-quads"
    );
    assert_eq!(limit_of(dataset.post("Ping", &" ".repeat(1_001)).unwrap_err()), "max-body");
    assert!(matches!(dataset.post("Pair", "{}"), Err(Error::UnknownEvent(_))));
    assert!(matches!(dataset.post("Ping", "[{}, 1]"), Err(Error::Refused(_))));

    let receiver = Receiver::accepting();
    let load = update(&dataset, &format!("LOAD <{}/data.ttl>", receiver.url));
    assert!(matches!(load, Err(Error::Refused(message)) if message.contains("allow-hosts")));
    assert!(receiver.received().is_empty());

    assert_eq!(query(&dataset, "ASK { ?s ?p ?o }").unwrap(), QueryResults::Boolean(false));
    assert!(drain(&mut dataset.firings(Start::Oldest).unwrap()).is_empty());
}

#[test]
fn replaced_rules_take_effect_unless_they_are_wrong() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, PAIRS).open().unwrap();
    dataset.post("Ping", "{}").unwrap();
    assert!(matches!(dataset.replace_rules(rules(":A a ev:Stream .")), Err(Error::Rules(_))));
    let quads = Rules::from_turtle("more rules", [PREFIXES, EVERY_QUAD].concat());
    dataset.replace_rules(rules(PAIRS).and(quads)).unwrap();

    let mut firings = dataset.firings(Start::Now).unwrap();
    dataset.post("Ping", "{}").unwrap();
    update(&dataset, "INSERT DATA { :a :p 1 }").unwrap();
    assert_eq!(rule_names(&drain(&mut firings)), ["Ping", "Pair", "Added"]);
}

#[test]
fn a_follower_sees_every_write_of_several_threads_and_ends_at_the_close() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, EVERY_QUAD).open().unwrap();
    let mut firings = dataset.firings(Start::Now).unwrap();
    let mut commits = thread::scope(|scope| {
        for writer in 0..4 {
            let dataset = &dataset;
            scope.spawn(move || {
                for number in 0..10 {
                    update(dataset, &format!("INSERT DATA {{ :w{writer} :p {number} }}")).unwrap();
                }
            });
        }
        Vec::from_iter(firings.by_ref().take(40).map(|firing| firing.unwrap().commit().unwrap()))
    });
    commits.dedup();
    assert_eq!(commits, Vec::from_iter(1..=40));

    let waiting = thread::spawn(move || firings.count());
    dataset.close().unwrap();
    assert_eq!(waiting.join().unwrap(), 0);
}

#[test]
fn a_follower_that_has_fallen_behind_is_told() {
    let folder = TempDir::new().unwrap();
    let builder = builder(&folder, EVERY_QUAD).set("keep-firings", 2).set("client-timeout", 0.1);
    let dataset = builder.open().unwrap();
    let mut slow = dataset.firings(Start::Now).unwrap();
    for number in 0..5 {
        thread::sleep(Duration::from_millis(150));
        update(&dataset, &format!("INSERT DATA {{ :a :p {number} }}")).unwrap();
    }
    assert!(matches!(slow.next(), Some(Err(Error::FiringsUnavailable { after: 0 }))));
    assert!(slow.next().is_none());
    assert_eq!(drain(&mut dataset.firings(Start::Oldest).unwrap()).len(), 2);
    assert!(matches!(dataset.firings(Start::After(99)), Err(Error::FiringsUnavailable { .. })));
}

#[test]
fn the_deepest_sparql_needs_no_stack_of_the_caller() {
    let chain = vec!["1"; 2_400].join(" + ");
    let work = move || {
        let folder = TempDir::new().unwrap();
        let turtle = format!(
            ":A a ev:AtomicEvent ; ev:on ev:Insert ; ev:select 'SELECT ({chain} AS ?n) {{}}' ."
        );
        let dataset = builder(&folder, &turtle).open().unwrap();
        update(&dataset, &format!("INSERT {{ :a :p ?n }} WHERE {{ BIND({chain} AS ?n) }}"))
            .unwrap();
        let found = query(&dataset, &format!("ASK {{ :a :p ?n FILTER(?n = {chain}) }}"));
        assert_eq!(found.unwrap(), QueryResults::Boolean(true));
        let nested = format!("ASK {{ FILTER({}1{}) }}", "(".repeat(10_000), ")".repeat(10_000));
        assert_eq!(limit_of(query(&dataset, &nested).unwrap_err()), "max-nesting");
    };
    thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}

#[tokio::test]
async fn a_dataset_works_inside_the_caller_s_async_runtime() {
    let folder = TempDir::new().unwrap();
    let dataset = builder(&folder, EVERY_QUAD).open().unwrap();
    update(&dataset, "INSERT DATA { :a :p 1 }").unwrap();
    assert_eq!(dataset.firings(Start::Oldest).unwrap().next().unwrap().unwrap().rule(), "Added");
    dataset.close().unwrap();
}
