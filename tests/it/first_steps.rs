//! What a new user meets first: `init`, the help, completions, the start-up lines and the console.

use std::fs;
use std::process::Command;

use http::Method;
use tempfile::TempDir;

use crate::harness::{Server, assert_has, eventually, exits_with, send, triplewire};

#[test]
fn init_writes_what_passes_and_serves() {
    let folder = TempDir::new().unwrap();
    let run =
        |status, line: &str| exits_with(status, triplewire(folder.path()).args(line.split(' ')));
    assert_has(&run(0, "init"), &["wrote rules/orders.ttl", "serve --config triplewire.toml"]);
    assert_eq!(run(0, "check rules"), "ok: 3 rules from 1 file\n");
    assert_has(&run(0, "test rules"), &["1 passed, 0 failed"]);

    let server = Server::start_in(folder, &["--config", "triplewire.toml"], |command| command);
    server.update("INSERT DATA { :o1 :total 30 }");
    let log =
        eventually("the action", || Some(server.log()).filter(|it| it.contains("placed for 30")));
    assert_has(&log, &["the store is embedded", &format!("the console is at {}/-/ui", server.url)]);
    server.get("/").expect(404, "the console at /-/ui");
}

#[test]
fn init_writes_nothing_where_one_of_its_files_exists() {
    let folder = TempDir::new().unwrap();
    let init = |status| exits_with(status, triplewire(folder.path()).args(["init", "a/b"]));
    init(0);
    let [settings, rules] =
        ["triplewire.toml", "rules/orders.ttl"].map(|it| folder.path().join("a/b").join(it));
    fs::remove_file(&settings).unwrap();
    fs::write(&rules, "mine").unwrap();
    assert_has(&init(1), &["orders.ttl exists, so nothing was written"]);
    assert_eq!((settings.exists(), fs::read_to_string(rules).unwrap()), (false, "mine".into()));
}

#[test]
fn the_help_has_examples_and_bash_completes_flags() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &[&str]| exits_with(0, triplewire(folder.path()).args(arguments));
    assert_has(&run(&["--help"]), &["Examples:", "  triplewire init"]);
    assert_has(&run(&["serve", "-h"]), &["Examples:", "--upstream http://localhost:3030/ds"]);

    fs::write(folder.path().join("script"), run(&["completions", "bash"])).unwrap();
    let complete = ". ./script; COMP_WORDS=(triplewire serve --no-a); COMP_CWORD=2
        _triplewire triplewire --no-a serve; echo ${COMPREPLY[@]}";
    let bash = exits_with(0, Command::new("bash").current_dir(&folder).args(["-c", complete]));
    assert_eq!(bash, "--no-actions\n");
}

#[test]
fn the_console_comes_from_the_binary_and_may_load_nothing_else() {
    let server = Server::start("", &[]);
    let page = server.get("/-/ui/").expect(200, "ui/console.js");
    assert_has(
        page.header("content-security-policy"),
        &["default-src 'none'", "script-src 'self';"],
    );
    let script = server.get("/-/ui/console.js").expect(200, "");
    assert_eq!(script.header("content-type"), "text/javascript; charset=utf-8");
    let again = server.request(Method::GET, "/-/ui/console.js");
    send(again.header("if-none-match", script.header("etag"))).expect(304, "");
    server.get("/-/ui/licences.txt").expect(200, "preact");
    server.get("/-/ui/other.js").expect(404, "it is at /-/ui");
}
