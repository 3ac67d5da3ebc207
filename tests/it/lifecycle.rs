//! Starting, settings, reloading and stopping.

use std::fs;

use tempfile::TempDir;

use crate::harness::{
    EVERY_QUAD, Kind, Process, Receiver, SECRET, Server, Store, assert_has, eventually, exits_with,
    triplewire,
};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];

fn pairs(within: &str, extra: &str) -> String {
    format!(
        ":A a ev:AtomicEvent ; ev:on ev:External . :Pair a ev:ComplexEvent {extra} ; ev:stages ( [ ev:await :A ] [ ev:await :A ; ev:within {within} ] ) ."
    )
}

fn post(server: &Server) {
    server.post("/-/events/A", "application/json", "{}").expect(202, "");
}

#[test]
fn a_reload_keeps_instances_until_their_rule_is_switched_off() {
    let server = Server::start(&pairs("600", ""), &[]);
    post(&server);
    let log = server.reload(
        &(pairs("'PT10M'", "; ev:description 'new' ; ev:takeAction [ a ev:Log ]") + EVERY_QUAD),
    );
    assert!(log.contains("loaded 4 rules") && !log.contains("dropped"), "{log}");
    post(&server);
    assert_eq!(server.firings("Pair").len(), 1);

    post(&server);
    let log = server.reload(&pairs("601", "; ev:isActive false"));
    assert_has(&log, &["rule Pair", "dropped 1 open instance"]);
    server.reload(&pairs("601", ""));
    post(&server);
    assert_eq!(server.firings("Pair").len(), 1);
}

#[test]
fn a_bad_reload_keeps_the_old_rules_and_says_why() {
    let server = Server::start(&pairs("600", ""), &[]);
    post(&server);
    assert_has(
        &server.reload(&pairs("600", "; ev:withn 1")),
        &["old ones keep running", "rules.ttl:2", "ev:within?"],
    );
    let error = || server.get("/-/api/rules").json()["reloadError"].take();
    assert_has(
        eventually("the error", || error().as_str().map(str::to_owned)).as_str(),
        &["ev:withn"],
    );
    fs::write(server.file("rules.ttl"), "").unwrap();
    eventually("the next error", || error().as_str()?.contains("is now empty").then_some(()));
    post(&server);
    assert_eq!(server.firings("Pair").len(), 1);
    server.reload(&pairs("600", ""));
    eventually("the error to clear", || error().is_null().then_some(()));
}

#[test]
fn recovery_replays_each_event_under_the_rules_of_its_time() {
    let mut server = Server::start(&pairs("600", ""), &[]);
    (0..3).for_each(|_| post(&server));
    server.reload(&pairs("600", "; ev:isActive false"));
    server.reload(&pairs("601", "; ev:name 'Twins'"));
    (0..3).for_each(|_| post(&server));
    let firings = server.list("firings?");
    server.restart();
    assert_eq!(server.list("firings?"), firings);
    post(&server);
    assert_eq!(server.firings("Twins").len(), 2);
}

#[test]
fn a_clean_stop_keeps_everything_and_repeats_no_webhook() {
    let receiver = Receiver::accepting();
    let mut server = Server::start(
        &format!(
            "{EVERY_QUAD} :Added ev:takeAction [ {} ] . {}",
            receiver.action(),
            pairs("600", "")
        ),
        &[],
    );
    post(&server);
    let objects: Vec<_> = (0..500).map(|n| n.to_string()).collect();
    server.update(&format!("INSERT DATA {{ :a :p {} }}", objects.join(",")));
    assert_eq!(server.terminate(), Some(0));
    assert_eq!(fs::metadata(server.file("triplewire-data/journal")).unwrap().len(), 0);
    let without_rules = exits_with(1, triplewire(server.folder.path()).args(SERVE));
    assert_has(&without_rules, &["rule Pair has open instances", "--rules"]);

    server.restart();
    server.wait_for_deliveries();
    assert_eq!((receiver.received().len(), server.quads().len()), (500, 500));
    assert_eq!(server.update("CLEAR ALL"), Some(2));
    post(&server);
    assert_eq!(server.firings("Pair").len(), 1);
}

#[test]
fn a_data_directory_that_is_held_newer_or_incomplete_is_refused() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    server.update("INSERT DATA { :a :p 1 }");
    let refusal = |server: &Server| exits_with(1, triplewire(server.folder.path()).args(SERVE));
    assert_has(&refusal(&server), &["triplewire-data", "another process holds it"]);
    server.kill();

    let manifest = server.file("triplewire-data/triplewire.toml");
    let text = fs::read_to_string(&manifest).unwrap();
    fs::write(&manifest, text.replace("format = 2", "format = 3")).unwrap();
    assert_has(&refusal(&server), &["format 3", "newer version"]);
    fs::write(&manifest, text).unwrap();
    for name in
        ["triplewire.toml", "journal", "journal.2", "store.redb", "state.redb", "engine.redb"]
    {
        let (file, aside) = (server.file("triplewire-data").join(name), server.file("aside"));
        fs::rename(&file, &aside).unwrap();
        assert_has(&refusal(&server), &[&format!("{name} is missing")]);
        fs::rename(&aside, &file).unwrap();
    }
    server.restart();
    assert_eq!((server.quads().len(), server.firings("Added").len()), (1, 1));
}

#[test]
fn flags_come_before_variables_and_variables_before_the_file() {
    let (folder, receiver) = (TempDir::new().unwrap(), Receiver::accepting());
    let rules = format!(
        "{} {EVERY_QUAD} :Added ev:takeAction [ {} ] .",
        crate::harness::PREFIXES,
        receiver.action()
    );
    let settings = format!(
        "\u{feff}dataset = 'file'\r\nmax_body = 1\r\nmax-quads = 1\r\nrules = ['r']\r\n[secrets]\r\nhook = '{SECRET}'"
    );
    fs::create_dir_all(folder.path().join("etc/r/deep")).unwrap();
    fs::write(folder.path().join("etc/r/deep/rules.TTL"), rules).unwrap();
    fs::write(folder.path().join("etc/settings.toml"), settings).unwrap();
    let variables = [
        ("TRIPLEWIRE_CONFIG", "etc/settings.toml"),
        ("TRIPLEWIRE_DATASET", "variable"),
        ("TRIPLEWIRE_MAX_BODY", "900"),
    ];
    let server = Server::start_in(folder, &["--dataset", "ds"], |command| {
        command.envs(variables).env_remove("TRIPLEWIRE_SECRET_HOOK")
    });
    server.try_update("INSERT DATA { :a :p 1, 2 }").expect(413, "limit of 1 quads");
    server.update("INSERT DATA { :a :p 1 }");
    assert_eq!(receiver.wait_for(1)[0].verified()["data"]["rule"], "Added");
}

#[test]
fn wrong_settings_and_rules_stop_the_start_before_any_data_is_made() {
    let folder = TempDir::new().unwrap();
    let serve = || {
        let mut command = triplewire(folder.path());
        command.args(SERVE);
        command
    };
    for (settings, cause) in [
        ("lisen = 'x'", "unknown setting lisen; did you mean listen?"),
        ("max_body = 'big'", "in the settings file: invalid value 'big' for '--max-body"),
        ("[secrets]\nhook = whsec_private", "s.toml: line 2"),
    ] {
        fs::write(folder.path().join("s.toml"), settings).unwrap();
        let output = exits_with(2, serve().args(["--config", "s.toml"]));
        assert!(output.contains(cause) && !output.contains("private"), "{output}");
    }
    assert_has(
        &exits_with(2, serve().env("TRIPLEWIRE_DATTA", "x")),
        &["did you mean TRIPLEWIRE_DATA?"],
    );
    assert_has(&exits_with(2, serve().args(["--upstream", "x"])), &["write a URL"]);
    let half_a_login = ["--upstream", "http://127.0.0.1:1/ds", "--upstream-user", "ann"];
    assert_has(&exits_with(2, serve().args(half_a_login)), &["upstream-password"]);
    assert_has(&exits_with(1, serve().args(["--rules", "nowhere"])), &["nowhere: "]);

    let rules = format!(
        "{} {EVERY_QUAD} :Added ev:takeAction [ {} ] .",
        crate::harness::PREFIXES,
        Receiver::down().action()
    );
    fs::write(folder.path().join("r.ttl"), rules).unwrap();
    assert_has(
        &exits_with(1, serve().args(["--rules", "r.ttl"]).env_remove("TRIPLEWIRE_SECRET_HOOK")),
        &["set TRIPLEWIRE_SECRET_HOOK"],
    );
    let output =
        exits_with(1, serve().args(["--rules", "r.ttl"]).env("TRIPLEWIRE_SECRET_HOOK", "private!"));
    assert!(output.contains("base64") && !output.contains("private"), "{output}");
    assert!(!folder.path().join("triplewire-data").exists());
}

/// Stops the server, and gives the refusal of a start with these flags.
#[track_caller]
fn refusal(server: &mut Server, flags: &[&str]) -> String {
    server.kill();
    let mut command = triplewire(server.folder.path());
    let log = fs::File::create(server.file("log")).unwrap();
    let mut process = Process(command.args(SERVE).args(flags).stderr(log).spawn().unwrap());
    let status = eventually("the refusal", || {
        assert!(!server.log().contains("listening on"), "it started with {flags:?}");
        process.0.try_wait().unwrap()
    });
    assert_eq!(status.code(), Some(1));
    server.log()
}

/// Leaves of the manifest what the first release wrote.
fn forget_the_store(server: &mut Server) {
    server.kill();
    let path = server.file("triplewire-data/triplewire.toml");
    let text = fs::read_to_string(&path).unwrap();
    let kept = text.lines().filter(|line| line.starts_with("format") || line.starts_with("id"));
    fs::write(path, Vec::from_iter(kept).join("\n")).unwrap();
}

#[test]
fn a_data_directory_starts_only_with_its_own_store() {
    let store = Receiver::down();
    let own = format!("{}/ds", store.url);
    let other = format!("{}/other", store.url);
    let named = own.replace("127.0.0.1", "localhost");
    let mut server = Server::start("", &["--upstream", &own.replace("//", "//ann:s3cret@")]);
    for flags in [
        &[][..],
        &["--upstream", &other.replace("//", "//ann:s3cret@")],
        &["--upstream-query", &other],
        &["--upstream", &own, "--upstream-update", &format!("{other}/update")],
        &["--store-moved-from", &other],
    ] {
        let refusal = refusal(&mut server, flags);
        assert_has(&refusal, &[&format!("--store-moved-from {named}\n")]);
        assert!(!refusal.contains("s3cret"), "{refusal}");
    }
    let manifest = fs::read_to_string(server.file("triplewire-data/triplewire.toml")).unwrap();
    assert!(!manifest.contains("ann") && !manifest.contains("s3cret"), "{manifest}");
    server.restart_with(&["--upstream", &own.replace("//", "//bob:changed@")]);
    let [query, update] = ["sparql/", "update"].map(|endpoint| format!("{named}/{endpoint}"));
    server.restart_with(&["--upstream-query", &query, "--upstream-update", &update]);

    // The flag may stay in the settings, since it permits no further move.
    server.restart_with(&["--upstream", &other, "--store-moved-from", &own]);
    server.restart();
    assert_has(&refusal(&mut server, &["--store-moved-from", &own]), &["/other"]);
    assert_has(&refusal(&mut server, &["--upstream", &own]), &["/other"]);

    server.restart_with(&["--store-moved-from", &other]);
    assert_has(&refusal(&mut server, &["--upstream", &own]), &["--store-moved-from embedded"]);
    server.restart_with(&["--upstream", &own, "--store-moved-from", "embedded"]);
}

#[test]
fn a_restored_directory_starts_only_with_the_store_of_its_backup() {
    let store = Receiver::down();
    let mut server = Server::start("", &["--upstream", &store.url]);
    exits_with(0, triplewire(server.folder.path()).args(["backup", &server.url, "--to", "b"]));
    exits_with(0, triplewire(server.folder.path()).args(["restore", "b", "--data", "restored"]));
    let other = format!("{}/other", store.url);
    for flags in [&["--data", "restored"][..], &["--data", "restored", "--upstream", &other]] {
        assert_has(&refusal(&mut server, flags), &["it belongs to the store at"]);
    }
    server.restart_with(&["--data", "restored", "--upstream", &store.url]);
}

#[test]
fn an_embedded_store_is_known_by_its_quads_if_none_is_recorded() {
    let mut server = Server::start("", &[]);
    server.update("INSERT DATA { :a :p 1 }");
    forget_the_store(&mut server);
    let store = Receiver::down();
    assert_has(&refusal(&mut server, &["--upstream", &store.url]), &["the embedded store"]);
    server.restart();
    server.update("DELETE DATA { :a :p 1 }");
    forget_the_store(&mut server);
    server.restart();
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_upstream_store_is_known_by_its_commits_if_none_is_recorded() {
    let store = Store::start(Kind::Oxigraph);
    // With rules a write is read, and without any it is passed on.
    for (n, rules) in [EVERY_QUAD, ""].into_iter().enumerate() {
        let mut server = store.proxy(rules);
        server.update(&format!("INSERT DATA {{ :a :p {n} }}"));
        forget_the_store(&mut server);
        assert_has(&refusal(&mut server, &[]), &["it belongs to an upstream store"]);
        server.restart();
        let other = format!("{}/other", store.url);
        assert_has(&refusal(&mut server, &["--upstream", &other]), &["it belongs to the store at"]);
    }
}
