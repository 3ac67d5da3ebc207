//! `backup` and `restore`, and a data directory of each format that was ever released.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::harness::{
    EVERY_QUAD, Process, Receiver, Server, assert_has, eventually, exits_with, project, triplewire,
};

const PAIR: &str = ":A a ev:AtomicEvent ; ev:on ev:External . :Pair a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] [ ev:await :A ] ) .";

fn run(server: &Server, status: i32, arguments: &str) -> String {
    exits_with(
        status,
        triplewire(server.folder.path()).args(arguments.replace("URL", &server.url).split(' ')),
    )
}

fn restore(server: &mut Server) {
    server.kill();
    fs::remove_dir_all(server.file("triplewire-data")).unwrap();
    run(server, 0, "restore b");
    server.restart();
}

#[test]
fn a_backup_under_load_holds_one_commit_with_its_firings() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    let is_done = AtomicBool::new(false);
    let said = thread::scope(|scope| {
        scope.spawn(|| {
            for n in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                server.update(&format!(
                    "INSERT DATA {{ :a :p {n} . GRAPH :g {{ [] :p '{n}{}' }} }}",
                    "x".repeat(20_000)
                ));
            }
        });
        eventually("writes", || (server.metric("commits_total") > 60).then_some(()));
        (run(&server, 0, "backup URL --to b"), is_done.store(true, Ordering::Relaxed)).0
    });
    let (commit, firings) =
        (said.split(' ').nth(2).unwrap().parse::<usize>().unwrap(), server.firings("Added"));
    restore(&mut server);
    assert_eq!(server.quads().len(), 2 * commit);
    assert_eq!(server.firings("Added"), firings[..2 * commit]);
}

#[test]
fn a_restored_server_keeps_its_views_of_aggregates_current() {
    let view = r#":Count a ev:View ; ev:into :count ;
        ev:construct "CONSTRUCT { :shop :items ?n } WHERE { SELECT (COUNT(*) AS ?n) { [] :stock [] } }" ."#;
    let mut server = Server::start(view, &[]);
    server.update("INSERT DATA { :pen :stock 1 . :ink :stock 2 }");
    run(&server, 0, "backup URL --to b");
    restore(&mut server);
    server.update("INSERT DATA { :pad :stock 3 }");
    assert_eq!(server.rows("SELECT ?n { GRAPH :count { :shop :items ?n } }"), ["3"]);
    server.reload(&view.replace(":items", ":articles"));
    assert_eq!(server.rows("SELECT ?n { GRAPH :count { :shop :articles ?n } }"), ["3"]);
}

#[test]
fn a_restored_server_goes_on_and_gives_no_id_twice() {
    let receiver = Receiver::down();
    let mut server = Server::start(
        &format!("{EVERY_QUAD} {PAIR} :Added ev:takeAction [ {} ] .", receiver.action()),
        &[],
    );
    server.update("INSERT DATA { :a :p 1 }");
    server.event("A", json!({}));
    server.put_rules("urn:g", ":B a ev:AtomicEvent ; ev:on ev:External .").expect(201, "");
    assert_has(&run(&server, 0, "backup URL --to b"), &["saved commit 1 to b"]);
    server.update("INSERT DATA { :a :p 2 }");
    let lost = server.firings("Added");
    restore(&mut server);
    server.event("B", json!({}));
    server.event("A", json!({}));
    assert_eq!(server.firings("Pair").len(), 1);
    assert!(server.update("INSERT DATA { :a :p 3 }") > Some(2));
    let sent = Vec::from_iter(receiver.up(|_, _| ()).wait_for(2).iter().map(|it| it.verified()));
    assert_eq!(sent[0], lost[0]);
    assert!(
        sent[1]["data"]["fields"]["obj"] == 3 && lost.iter().all(|it| it["id"] != sent[1]["id"])
    );
    server.get("/-/changes?after=1").expect(200, "\"3\"");
    server.get("/-/changes?after=2").expect(410, "undone by a restore");
}

#[test]
fn a_wrong_backup_or_place_is_refused_and_nothing_is_left_of_the_attempt() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    server.update("INSERT DATA { :a :p 1 }");
    run(&server, 0, "backup URL --to b");
    assert_has(&run(&server, 1, "restore b"), &["another process holds it"]);
    server.kill();
    assert_has(&run(&server, 1, "restore b"), &["it holds data"]);
    assert_has(&run(&server, 1, "backup URL --to b"), &["cannot reach"]);
    let whole = fs::read(server.file("b")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for (bytes, cause) in
        [(&whole[..whole.len() - 33], "cut off"), (&flipped, "damaged"), (b"text", "not a backup")]
    {
        fs::write(server.file("bad"), bytes).unwrap();
        assert_has(&run(&server, 1, "restore bad --data new"), &[cause]);
    }
    run(&server, 0, "restore b --data new");
    fs::remove_file(server.file("new/triplewire.toml")).unwrap();
    for command in ["restore b --data new", "serve --listen 127.0.0.1:0 --data new"] {
        assert_has(&run(&server, 1, command), &["if a restore was cut off, delete the directory"]);
    }
}

/// `tests/formats/README.md` says what they hold.
#[test]
fn what_each_released_format_stored_opens_whole() {
    for (name, kills) in [("triplewire-data", 0), ("restored", 0), ("triplewire-data", 12)] {
        let folder = TempDir::new().unwrap();
        exits_with(
            0,
            Command::new("tar")
                .arg("-xzf")
                .arg(project("tests/formats/1.tar.gz"))
                .current_dir(&folder),
        );
        exits_with(0, triplewire(folder.path()).args(["restore", "backup", "--data", "restored"]));
        let receiver = Receiver::accepting();
        let rules = fs::read_to_string(folder.path().join("rules.ttl")).unwrap();
        let (rules, _) = rules.split_once(":Hook a ev:Webhook").unwrap();
        fs::write(
            folder.path().join("rules.ttl"),
            format!("{rules} :Hook {} .", receiver.action()),
        )
        .unwrap();
        // Each of these starts is killed a little later in the migration. The simulation cuts it off at each write.
        for attempt in 0..kills {
            let mut command = triplewire(folder.path());
            command
                .args(["serve", "--listen", "127.0.0.1:0", "--rules", "rules.ttl"])
                .stderr(Stdio::piped());
            let mut process = Process(command.spawn().unwrap());
            let mut log =
                BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
            if !log
                .find(|line| line.contains("migrating") || line.contains("listening"))
                .unwrap()
                .contains("migrating")
            {
                assert!(attempt > 0, "nothing was migrated");
                break;
            }
            std::thread::sleep(Duration::from_millis(attempt * 2));
            process.kill();
        }
        let server = Server::start_in(folder, &["--rules", "rules.ttl", "--data", name], |it| it);
        let stored = fs::read_to_string(server.file("quads.nq")).unwrap();
        let mut quads = Vec::from_iter(server.quads().iter().map(|it| format!("{it} .")));
        quads.sort();
        assert_eq!(quads, Vec::from_iter(stored.lines()));
        let firings: Vec<serde_json::Value> =
            serde_json::from_slice(&fs::read(server.file("firings.json")).unwrap()).unwrap();
        assert_eq!(server.list("firings?"), firings);
        assert_eq!(receiver.wait_for(2)[0].verified(), firings[0]);
        assert_eq!(server.list("deliveries?state=dead").len(), 2);
        server.get("/-/changes?after=0").expect(200, "\"one\"@en");
        server.get("/-/api/sources").expect(200, "meter");
        let repeat =
            server.with_body(http::Method::POST, "/-/events/Reading", "application/json", "{}");
        crate::harness::send(repeat.header("idempotency-key", "first")).expect(202, "repeated");
        server.event("Reading", json!({"k": "a", "v": 9, "at": 9_000}));
        let last = |rule| server.firings(rule).pop().unwrap()["data"]["fields"].take();
        assert_eq!(last("Third")["first_v"], 1);
        assert_eq!(
            last("Summary"),
            json!({"k": "a", "sum": 12, "max": 9, "median": 2.0, "all": "1 2 9", "kinds": 3})
        );
        assert_eq!([&last("Sorted")["v"], &last("Written")["v"]], [2, 9]);
    }
}

#[test]
fn stored_rules_with_faults_in_their_sparql_still_load() {
    let folder = TempDir::new().unwrap();
    let archive = project("tests/formats/sparql-1.tar.gz");
    exits_with(0, Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder));
    let server = Server::start_in(folder, &[], |command| command);
    assert!(server.log().contains("the regular expression \"(\" is wrong"), "{}", server.log());
    server.event("Ping", json!({"n": 7}));
    server.wait_for_deliveries();
    assert_eq!(server.rows("SELECT ?n { ?s :n ?n }"), ["7", "7"]);

    // The changelog's step moves the quads of the named graph into the default graph.
    let dump = server.get("/ds?output=nq").expect(200, "<urn:x-arq:DefaultGraph> .").body;
    crate::harness::send(server.with_body(http::Method::PUT, "/ds", "application/n-quads", dump))
        .expect(200, "");
    assert_eq!(server.rows("SELECT ?o { <urn:a> <urn:p> ?o }"), ["1"]);
    assert_eq!(server.quads().len(), 3);
}
