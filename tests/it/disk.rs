//! A disk that is full, and files that are damaged.

use std::fs;

use crate::harness::{EVERY_QUAD, Server, assert_has, exits_with, triplewire};

fn refusal(server: &Server) -> String {
    let flags = ["serve", "--listen", "127.0.0.1:0", "--rules", "rules.ttl"];
    exits_with(1, triplewire(server.folder.path()).args(flags))
}

/// A limit on the size of its files fails a process's writes as a full disk does.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_writes_serves_reads_and_recovers() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let mut server = Server::start(EVERY_QUAD, &["--max-journal", "30000"]);
    let (pid, mut stored) = (Pid::from_raw(server.pid() as i32), 0);
    let allow = |current| prlimit(pid, Resource::Fsize, Rlimit { current, maximum: None }).unwrap();
    let write = |server: &Server, n| {
        server.try_update(&format!("INSERT DATA {{ :a :p '{n}{}' }}", "x".repeat(2_000)))
    };
    // The first stops the journal, and the second only the databases.
    for room in [10_000, 60_000] {
        allow(Some(room));
        while write(&server, stored).status == 204 {
            stored += 1;
            assert!(stored < 1_000, "the disk never filled");
        }
        write(&server, stored).expect(507, "nothing was changed");
        assert_eq!([server.quads().len(), server.firings("Added").len()], [stored; 2]);
        assert_eq!(server.metric("disk_full"), 1);
        allow(None);
        write(&server, stored).expect(204, "");
        stored += 1;
        assert_eq!(server.metric("disk_full"), 0);
    }
    server.restart();
    assert_eq!([server.quads().len(), server.firings("Added").len()], [stored; 2]);
}

#[test]
fn damage_in_the_middle_of_the_journal_is_reported_and_left_as_it_is() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    for word in ["first", "second", "third"] {
        server.update(&format!("INSERT DATA {{ :a :p '{word}' }}"));
    }
    server.kill();
    let path = server.file("triplewire-data/journal");
    let whole = fs::read(&path).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.windows(6).position(|it| it == b"second").unwrap()] ^= 1;
    fs::write(&path, &damaged).unwrap();
    assert_has(&refusal(&server), &["damaged", "the journal fails its checksum at byte"]);
    assert_eq!(fs::read(&path).unwrap(), damaged);
    fs::write(&path, &whole).unwrap();
    server.restart();
    assert_eq!([server.quads().len(), server.firings("Added").len()], [3; 2]);
}

#[test]
fn a_database_that_was_emptied_is_not_taken_for_a_new_one() {
    for (file, cause) in [
        ("store.redb", "commit 1"),
        ("state.redb", "commit 1"),
        ("engine.redb", "the state of the rules"),
    ] {
        let mut server = Server::start(EVERY_QUAD, &[]);
        server.update("INSERT DATA { :a :p 1 }");
        server.terminate();
        fs::write(server.file("triplewire-data").join(file), "").unwrap();
        assert_has(&refusal(&server), &["damaged", cause]);
    }
}

#[test]
fn an_emptied_list_of_accounts_does_not_open_the_server() {
    let mut server = Server::start(EVERY_QUAD, &[]);
    server.kill();
    fs::write(server.file("triplewire-data/accounts.toml"), "").unwrap();
    assert_has(&refusal(&server), &["accounts.toml is missing or empty"]);
}

#[test]
fn overwritten_pages_are_reported_as_damage() {
    for file in ["store.redb", "state.redb", "engine.redb"] {
        let mut server = Server::start(EVERY_QUAD, &[]);
        server.terminate();
        let path = server.file("triplewire-data").join(file);
        let mut bytes = fs::read(&path).unwrap();
        bytes[4_096..].fill(7);
        fs::write(path, bytes).unwrap();
        assert_has(&refusal(&server), &["damaged", "restore a backup"]);
    }
}
