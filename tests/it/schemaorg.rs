//! Real changes: every release of the schema.org vocabulary from 9.0 to 30.0.

use std::collections::{HashMap, HashSet};
use std::fs;

use crate::harness::{Receiver, Server, apply_patch, quad_of, shared};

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
    for line in fs::read_to_string(shared("schemaorg/counts.csv")).unwrap().lines().skip(1) {
        let (file, counts) = line.split_once(',').unwrap();
        let counts: Vec<usize> = counts.split(',').map(|count| count.parse().unwrap()).collect();
        let media_type = if file.ends_with(".nt") {
            "application/n-triples"
        } else {
            "application/sparql-update"
        };
        let load = || {
            server.post("/ds", media_type, fs::read(shared(&format!("schemaorg/{file}"))).unwrap())
        };
        let (first, second) = (load(), load());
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
