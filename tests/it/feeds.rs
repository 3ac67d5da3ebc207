//! Following a server: firings, changes, `tail`, metrics and the log.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{
    EVERY_QUAD, Lines, Nginx, Process, Server, apply_patch, assert_has, client, column, exits_with,
    free_address, send, triplewire,
};

#[test]
fn a_follower_that_resumes_misses_nothing_across_kills() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    server.update("INSERT DATA { :before :p 0 }");
    let (mut mirror, mut seen) = (server.quads(), Vec::new());
    let mut firing = server.follow("/-/stream?rule=Added", None).event().0;
    let mut commit = server.follow("/-/changes", None).event().0;
    for round in 0..3 {
        let write = |server: &Server, n| {
            server.update(&format!("DELETE WHERE {{ GRAPH :g {{ ?s :n ?n }} }} ; INSERT DATA {{ GRAPH :g {{ [] :n '{round}\\n{n}' }} }}"))
        };
        write(&server, 0);
        server.restart();
        write(&server, 1);
        let (firings, changes) = (
            server.follow("/-/stream?rule=Added", Some(&firing)),
            server.follow("/-/changes?after=0", Some(&commit)),
        );
        write(&server, 2);
        for _ in 0..3 {
            let (data, patch);
            ((firing, data), (commit, patch)) = (firings.event(), changes.event());
            seen.push(serde_json::from_str::<Json>(&data).unwrap());
            apply_patch(&mut mirror, &patch);
        }
    }
    assert_eq!((&seen[..], mirror), (&server.firings("Added")[1..], server.quads()));
    let _open = server.follow("/-/stream", None);
    assert_eq!(server.terminate(), Some(0));
    assert!(!server.log().contains("did not finish"));
}

#[test]
fn followers_that_share_their_reads_each_get_all_of_their_own_list() {
    let server = Server::start(EVERY_QUAD, &[]);
    let paths = ["/-/stream", "/-/stream?rule=Added", "/-/stream?rule=Removed"];
    let mut followers = Vec::new();
    for round in 0..30 {
        // The last write has more firings than one read gives.
        let values = Vec::from_iter(
            (0..if round == 29 { 1_200 } else { 2 }).map(|n| format!("'{round}-{n}'")),
        );
        server.update(&format!(
            "DELETE WHERE {{ :s :p ?o }} ; INSERT DATA {{ :s :p {} }}",
            values.join(", ")
        ));
        let path = paths[round % 3];
        followers.push((
            path,
            server.follow(path, Some(&(round / 2).to_string())),
            round as u64 / 2,
        ));
    }
    for (path, follower, after) in followers {
        let list =
            path.replace("/-/stream", "firings") + if path.contains('?') { "&" } else { "?" };
        let number = |firing: &Json| {
            firing["id"].as_str().unwrap().rsplit('-').next().unwrap().parse::<u64>().unwrap()
        };
        for firing in
            server.list(&(list + "limit=10000")).iter().filter(|firing| number(firing) > after)
        {
            let (id, data) = follower.event();
            assert_eq!(
                (&json!(id), &serde_json::from_str::<Json>(&data).unwrap()),
                (&firing["id"], firing)
            );
        }
    }
}

#[test]
fn what_is_no_longer_kept_is_gone_and_never_skipped() {
    let server = Server::start(EVERY_QUAD, &["--keep-firings", "2", "--keep-changes", "600"]);
    (0..10).for_each(|n| _ = server.update(&format!("INSERT DATA {{ :s :p {n} }}")));
    server.get("/-/changes?after=0").expect(410, "keep-changes");
    server.get("/-/changes?after=11").expect(410, "ahead");
    server.get("/-/changes?after=x").expect(400, "");
    let (last, mut quads) = (server.get("/-/changes?after=9").expect(200, "TX"), HashSet::new());
    apply_patch(&mut quads, &last.body);
    assert_eq!(
        (quads.len(), last.commit(), last.header("content-type")),
        (1, Some(10), "application/rdf-patch")
    );
    server.get("/-/stream?after=7").expect(410, "keep-firings");
    send(server.request(Method::GET, "/-/stream").header("last-event-id", "other-9"))
        .expect(410, "data directory");
    assert!(server.follow("/-/stream?after=8", None).event().0.ends_with("-9"));
    server.follow("/-/stream?rule=Removed", Some("0"));
}

#[test]
fn tail_prints_firings_and_goes_on_after_a_restart() {
    let address = free_address().to_string();
    let mut server = Server::start(EVERY_QUAD, &[]);
    assert_has(
        &exits_with(1, triplewire(server.folder.path()).args(["tail", &address])),
        &["cannot reach"],
    );
    server.restart_with(&["--rules", "rules.ttl", "--listen", &address]);
    let mut tail = triplewire(server.folder.path());
    tail.args(["tail", &format!("{}/ds", server.url), "--rule", "Added"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut tail = Process(tail.spawn().unwrap());
    let (out, notes) =
        (Lines::of(tail.0.stdout.take().unwrap()), Lines::of(tail.0.stderr.take().unwrap()));
    assert_has(&notes.next(), &["following"]);
    for n in 0..2 {
        server.restart();
        server.update(&format!("DROP ALL ; INSERT DATA {{ :s :p {n} }}"));
        assert_eq!(out.json(), server.firings("Added")[n]);
    }
}

#[test]
fn metrics_count_and_the_log_is_json() {
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition "?n > 0" ; ev:takeAction :Say .
        :Say a ev:Log ; ev:body "got {{ text }}" ."#;
    let server = Server::start(rules, &["--log-format", "json"]);
    server.event("A", json!([{"n": 1, "text": "a\"\nb"}, {"n": 0}]));
    server.update("INSERT DATA { :s :p 1 }");
    server.wait_for_deliveries();
    assert_has(
        &server.get("/-/metrics").expect(200, "").body,
        &[
            "triplewire_firings_total{rule=\"A\"} 1\n",
            "triplewire_misses_total{reason=\"conditionFalse\",rule=\"A\"} 1\n",
            "triplewire_delivery_attempts_total{action=\"Say\",outcome=\"done\"} 1\n",
            "triplewire_commits_total 1\n",
            "triplewire_http_request_duration_seconds_count{area=\"events\",status=\"202\"} 1\n",
        ],
    );
    let log = Vec::from_iter(
        server.log().lines().map(|line| serde_json::from_str::<Json>(line).unwrap()),
    );
    assert!(
        log.iter().any(|line| line["action"] == "Say"
            && line["rule"] == "A"
            && line["message"] == "Say: got a\"\\nb"),
        "{log:?}"
    );
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn events_pass_through_nginx_as_they_happen() {
    let server = Server::start(EVERY_QUAD, &[]);
    let nginx = Nginx::before(&server.url);
    let feeds = ["/-/stream", "/-/changes"].map(|path| {
        let request = client().get(format!("{}{path}?after=0", nginx.url));
        // The bound only keeps a failure from hanging.
        let request = request.timeout(Duration::from_secs(60));
        Lines::of(request.header("accept", "text/event-stream").send().unwrap())
    });
    server.update("INSERT DATA { :a :p 'news' }");
    for feed in feeds {
        assert_has(&feed.event().1, &["news"]);
    }
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_answer_that_was_cut_off_does_not_pass_for_a_whole_one_through_nginx() {
    let server = Server::start("", &[]);
    let nginx = Nginx::before(&server.url);
    let quads = String::from_iter((0..500).map(|n| format!(":s{n} :p '{}' . ", "x".repeat(500))));
    server.update(&format!("INSERT DATA {{ {quads} }}"));
    let read = |query: &str| {
        let request = client().post(format!("{}/ds/query", nginx.url)).body(query.to_owned());
        let request = request.header("content-type", "application/sparql-query");
        let response = request.header("accept", "text/csv").send()?;
        assert_eq!(response.status(), 200);
        response.text()
    };
    assert_eq!(read("SELECT * { ?s ?p ?o }").unwrap().lines().count(), 501);
    // The server refuses the service when it has sent the rows before it.
    let cut =
        read("SELECT * { { ?s ?p ?o } UNION { SERVICE <http://refused.invalid/> { ?a ?b ?c } } }");
    assert!(cut.is_err(), "it ended cleanly after {:?} bytes", cut.map(|text| text.len()));
}

const THREE: &str = r#":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
    :C a ev:AtomicEvent ; ev:on ev:External ."#;

#[test]
fn several_rules_can_be_chosen_at_once() {
    let waits = ["A", "B", "C"].map(|name| {
        format!(":After{name} a ev:ComplexEvent ; ev:stages ( [ ev:await :{name} ] [ ev:await :Never ] ) .")
    });
    let rules = [THREE, ":Never a ev:AtomicEvent ; ev:on ev:External .", &waits.concat()].concat();
    let server = Server::start(&rules, &[]);
    let live = server.follow("/-/stream?rule=A&rule=C&rule=A", Some("0"));
    for (n, rule) in "AAACBCCCBA".chars().enumerate() {
        server.event(&rule.to_string(), json!({"n": n}));
    }
    let chosen = server.list("firings?rule=A&rule=C");
    assert_eq!(column(&chosen, "n"), json!([0, 1, 2, 3, 5, 6, 7, 9]));
    for limit in [1, 2, 3, 8] {
        let path = format!("firings?rule=C&rule=A&limit={limit}");
        assert_eq!(server.list(&path), chosen);
        assert!(server.list(&format!("{path}&order=newest")).iter().rev().eq(&chosen));
    }
    let mut tail = triplewire(server.folder.path());
    tail.args(["tail", &server.url, "--after", "0", "--rule", "A", "--rule", "C"]);
    let mut tail = Process(tail.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let printed = Lines::of(tail.0.stdout.take().unwrap());
    for firing in &chosen {
        assert_eq!(serde_json::from_str::<Json>(&live.event().1).unwrap(), *firing);
        assert_eq!(printed.json(), *firing);
    }
    let open = server.list("instances?rule=AfterA&rule=AfterB");
    assert_eq!(Vec::from_iter(open.iter().map(|instance| &instance["rule"])), ["AfterA", "AfterB"]);
}

#[test]
fn a_rule_that_does_not_exist_is_refused_unless_it_has_fired() {
    let server = Server::start(&[THREE, EVERY_QUAD].concat(), &[]);
    for path in ["/-/api/firings", "/-/api/instances", "/-/stream"] {
        let request = server.request(Method::GET, &format!("{path}?rule=Aded"));
        let response = request.send().unwrap();
        assert_eq!(response.status(), 404, "{path}");
        assert_has(&response.text().unwrap(), &["did you mean Added?"]);
    }
    let mut tail = triplewire(server.folder.path());
    let refusal = exits_with(1, tail.args(["tail", &server.url, "--rule", "A", "--rule", "Aded"]));
    assert_has(&refusal, &["did you mean Added?"]);

    server.event("A", json!({}));
    server.reload(EVERY_QUAD);
    assert_eq!(server.firings("A").len(), 1);
    server.follow("/-/stream?rule=A", Some("0")).event();
    server.get("/-/api/firings?rule=B").expect(404, "no rule is named");
}

#[test]
fn blank_nodes_are_written_as_jena_reads_them_in_a_patch() {
    let server = Server::start("", &[]);
    let document = "_:s <urn:p> _:o _:g .\n<urn:s> <urn:p> \"_:text\"@en .\n";
    server.post("/ds", "application/n-quads", document).expect(200, "");
    let patch = server.get("/-/changes?after=0").expect(200, "").body;
    assert_eq!(patch.matches("<_:").count(), 3, "{patch}");
    let mut quads = HashSet::new();
    apply_patch(&mut quads, &patch);
    assert_eq!(quads, server.quads());
}
