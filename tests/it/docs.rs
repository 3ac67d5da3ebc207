//! The examples of the README and the manual.

mod tutorial;

use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{PREFIXES, Receiver, Server, assert_has, exits_with, project, triplewire};

const TUTORIAL: &str = "docs/tutorial.md";

/// The language and the text of each code block.
pub fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(project(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, text)| (language.to_owned(), text.to_owned())).collect()
}

fn block(page: &str, language: &str) -> String {
    blocks(page).into_iter().find(|(own, _)| own == language).unwrap().1
}

fn pages() -> Vec<String> {
    let docs = fs::read_dir(project("docs"))
        .unwrap()
        .map(|page| format!("docs/{}", page.unwrap().file_name().display()));
    docs.filter(|page| page.ends_with(".md")).chain(["README.md".into()]).collect()
}

/// A folder with a copy of the example rules.
pub fn checkout() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("rules")).unwrap();
    for file in fs::read_dir(project("rules")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join("rules").join(file.file_name())).unwrap();
    }
    folder
}

/// Whether `output` is `shown`, where `…` stands for anything and space does not count.
pub fn fits(output: &str, shown: &str) -> bool {
    let [output, shown] =
        [output, shown].map(|text| format!("^{}$", text.split_whitespace().collect::<String>()));
    shown.split('…').try_fold(&*output, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}

#[test]
#[cfg_attr(not(has_curl), ignore = "needs curl")]
fn each_curl_example_gives_what_is_shown() {
    let serve = block("README.md", "sh");
    let flags: Vec<_> =
        serve.strip_prefix("cargo run --release -- serve").unwrap().split_whitespace().collect();
    let mut count = 0;
    // The tutorial starts a server of its own.
    for page in pages().into_iter().filter(|page| page != TUTORIAL) {
        let server = Server::start_in(checkout(), &flags, |command| command);
        let blocks = blocks(&page);
        for (index, (_, lines)) in
            blocks.iter().enumerate().filter(|(_, (_, text))| text.starts_with("curl"))
        {
            let lines = lines.replace("localhost:3131", &server.url);
            let output =
                Command::new("sh").args(["-ec", &lines]).env("no_proxy", "*").output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            assert!(
                output.status.success() && fits(&text, &blocks[index + 1].1),
                "{page}:\n{lines}\n{text}"
            );
            count += 1;
        }
    }
    assert!(count >= 6);
}

#[test]
fn each_turtle_example_is_a_sound_rule_set() {
    let folder = TempDir::new().unwrap();
    let examples: Vec<_> = pages()
        .iter()
        .flat_map(|page| blocks(page))
        .filter(|(language, _)| language == "turtle")
        .collect();
    assert!(examples.len() >= 10);
    for (_, rules) in examples {
        fs::write(folder.path().join("example.ttl"), [PREFIXES, &rules].concat()).unwrap();
        let output = exits_with(0, triplewire(folder.path()).args(["check", "example.ttl"]));
        assert!(!output.contains("warning"), "{output}");
    }
}

#[test]
fn each_counterpart_of_another_engine_s_construct_is_a_sound_rule() {
    let page = fs::read_to_string(project("docs/from-esper.md")).unwrap();
    let mut rules = [PREFIXES, &block("docs/from-esper.md", "turtle")].concat();
    rules += ":A a ev:Stream ; ev:from :Pulse . :B a ev:Stream ; ev:from :Pulse .\n";
    let (mut frame, mut count) = ("", 0);
    for line in page.lines() {
        if let Some(rest) = line.strip_prefix("The last column goes in `:R") {
            frame = rest.trim_end_matches('`');
        } else if let Some(row) = line.strip_suffix("` |") {
            count += 1;
            rules += &format!(":R{count}{}\n", frame.replace('…', row.rsplit_once('`').unwrap().1));
        }
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("all.ttl"), rules).unwrap();
    let output = exits_with(0, triplewire(folder.path()).args(["check", "all.ttl"]));
    assert!(count >= 30 && !output.contains("warning"), "{output}");
}

#[test]
fn the_example_for_mu_semte_ch_sends_its_delta_format() {
    let receiver = Receiver::accepting();
    let rules = fs::read_to_string(project("rules/mu-deltas.ttl")).unwrap();
    let own_action = "a ev:Webhook ;\n  ev:url \"https://service.invalid/delta\"";
    let server = Server::start(&rules.replace(own_action, &receiver.action()), &[]);
    server.update("INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:p> 1 } }");
    server.update("DELETE { GRAPH <urn:g> { ?s ?p 1 } } INSERT { GRAPH <urn:g> { ?s ?p '\"'@en } } WHERE { GRAPH <urn:g> { ?s ?p 1 } }");
    let iri = |value: &str| json!({"type": "uri", "value": value});
    let quad = |object: Json| json!({"subject": iri("urn:a"), "predicate": iri("urn:p"), "object": object, "graph": iri("urn:g")});
    let inserted = quad(json!({"type": "literal", "value": "\"", "xml:lang": "en"}));
    let deleted = quad(
        json!({"type": "literal", "value": "1", "datatype": "http://www.w3.org/2001/XMLSchema#integer"}),
    );
    assert_eq!(
        receiver.wait_for(2)[1].verified(),
        json!([{"inserts": [inserted], "deletes": [deleted]}])
    );
}

#[test]
fn the_example_of_a_replay_gives_what_is_shown() {
    let program = format!("| '{}'", env!("CARGO_BIN_EXE_triplewire"));
    let lines = block("docs/replay.md", "sh").replace("| triplewire", &program);
    let output = exits_with(0, Command::new("sh").current_dir(project("")).args(["-ec", &lines]));
    assert_eq!(output, block("docs/replay.md", "text"));
}

#[test]
fn the_example_of_a_backup_gives_what_is_shown() {
    let (server, lines) = (Server::start("", &[]), block("docs/operations.md", "sh"));
    let run = |line: &str| {
        let line = line.replace("localhost:3131", &server.url);
        exits_with(0, triplewire(server.folder.path()).args(line.split(' ').skip(1)))
    };
    let output = String::from_iter(lines.lines().map(run));
    assert!(fits(&output, &block("docs/operations.md", "text")), "{output}");
}

#[test]
fn the_example_of_a_rule_test_passes() {
    let folder = checkout();
    fs::write(folder.path().join("example.test.toml"), block("docs/rule-tests.md", "toml"))
        .unwrap();
    assert_has(
        &exits_with(0, triplewire(folder.path()).args(["test", "example.test.toml"])),
        &["3 passed"],
    );
}

#[test]
fn the_example_of_a_settings_file_serves() {
    let folder = checkout();
    fs::write(folder.path().join("example.toml"), block("docs/settings.md", "toml")).unwrap();
    fs::write(
        folder.path().join("rules/crm.ttl"),
        [PREFIXES, &block("docs/webhooks.md", "turtle")].concat(),
    )
    .unwrap();
    let server = Server::start_in(folder, &["--config", "example.toml"], |command| command);
    assert!(server.file("data/journal").exists());
    server.get("/-/api/rules").expect(200, "Registered");
}
