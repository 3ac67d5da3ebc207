//! Real changes: every release of the schema.org vocabulary from 9.0 to 30.0.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::harness::{Answer, Peer, Receiver, Server, apply_patch, client, quad_of, send, shared};
use crate::standing::rows_in;

/// Each release's file, with the numbers of triples that it adds, removes and leaves.
fn releases() -> Vec<(String, Vec<usize>)> {
    let release = |line: &str| {
        let (file, counts) = line.split_once(',').unwrap();
        (file.to_owned(), counts.split(',').map(|count| count.parse().unwrap()).collect())
    };
    fs::read_to_string(shared("schemaorg/counts.csv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(release)
        .collect()
}

fn load(server: &Server, file: &str) -> Answer {
    let media_type =
        if file.ends_with(".nt") { "application/n-triples" } else { "application/sparql-update" };
    server.post("/ds", media_type, fs::read(shared(&format!("schemaorg/{file}"))).unwrap())
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn a_receiver_gets_exactly_the_changes_of_each_release() {
    let receiver = Receiver::accepting();
    let rules = format!(
        ":Added a ev:AtomicEvent ; ev:on ev:Insert ; ev:takeAction :Tell .
         :Removed a ev:AtomicEvent ; ev:on ev:Delete ; ev:takeAction :Tell . :Tell {} .",
        receiver.action()
    );
    let server = Server::start(&rules, &[]);
    let (mut mirror, mut ids, mut totals) = (HashSet::new(), HashSet::new(), Vec::new());
    for (file, counts) in releases() {
        let (first, second) = (load(&server, &file), load(&server, &file));
        assert!(first.status < 300 && second.status < 300, "{first:?} {second:?}");
        assert_eq!(second.commit(), None, "{file} changed something the second time");

        server.wait_for_deliveries();
        let mut fired = HashMap::from([("Added".to_owned(), 0), ("Removed".to_owned(), 0)]);
        for webhook in receiver.received().drain(..) {
            let firing = webhook.verified();
            assert!(ids.insert(firing["id"].clone()), "{firing} came twice");
            assert_eq!(firing["data"]["commit"].as_u64(), first.commit());
            let (rule, quad) = (firing["data"]["rule"].as_str().unwrap(), quad_of(&firing));
            assert!(
                if rule == "Added" { mirror.insert(quad) } else { mirror.remove(&quad) },
                "{firing}"
            );
            *fired.get_mut(rule).unwrap() += 1;
        }
        assert_eq!([fired["Added"], fired["Removed"], mirror.len()][..], counts, "{file}");
        totals.push((fired["Added"], fired["Removed"]));
    }
    let (feed, mut rebuilt) = (server.get("/-/changes?after=0").expect(200, ""), HashSet::new());
    apply_patch(&mut rebuilt, &feed.body);
    assert_eq!(rebuilt, server.quads());
    assert_eq!(totals[0], (15_163, 0));
    assert_eq!(
        totals[1..].iter().fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1)),
        (5_692, 2_906)
    );
    assert!(mirror == server.quads(), "the webhooks do not add up to the store");
}

#[test]
#[cfg_attr(not(all(has_shared_data, has_stores)), ignore = "needs SHARED_DATA and STORES")]
fn a_view_and_an_sqlite_index_are_right_after_each_release() {
    const RDFS: &str = "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>";
    let closure = "{ ?a rdfs:subClassOf+ ?b }";
    let entries = format!(
        "{RDFS} SELECT ?class ?label ?parent {{ ?class a rdfs:Class ; rdfs:label ?label \
         OPTIONAL {{ ?class rdfs:subClassOf/rdfs:label ?parent }} }}"
    );
    let peer = Peer::start(&["index"]);
    let index = format!("http://{}/", peer.address);
    let rules = format!(
        r#":Ancestors a ev:View ; ev:into :ancestors ;
             ev:construct "{RDFS} CONSTRUCT {{ ?a :under ?b }} WHERE {closure}" .
           :Entry a ev:AtomicEvent ; ev:on ev:Change ; ev:partitionBy "?class" ;
             ev:select "{entries}" ; ev:takeAction [ a ev:Webhook ; ev:url "{index}" ; ev:batch 100 ] ."#
    );
    let server = Server::start(&rules, &[]);
    let result = |query: &str| {
        rows_in(&server.query(query, "application/json").json()["results"]["bindings"])
    };
    for (file, _) in releases() {
        assert!(load(&server, &file).status < 300);
        let view = result("SELECT * { GRAPH :ancestors { ?a :under ?b } }");
        assert!(view.len() > 2_000, "{file}");
        assert!(view == result(&format!("{RDFS} SELECT * {closure}")), "{file}");

        server.wait_for_deliveries();
        let indexed = rows_in(&send(client().get(&index)).json());
        assert!(indexed.len() > 800 && indexed == result(&entries), "{file}");
    }
}
