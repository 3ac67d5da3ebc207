//! `triplewire check` and `triplewire test`.

use std::fs;

use tempfile::TempDir;

use crate::harness::{PREFIXES, assert_has, exits_with, project, triplewire};

/// Runs the command in a folder that has these files.
#[track_caller]
fn run(status: i32, arguments: &[&str], files: &[(&str, &str)]) -> (String, TempDir) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    (exits_with(status, triplewire(folder.path()).args(arguments)), folder)
}

#[track_caller]
fn test(status: i32, tests: &str) -> String {
    let rules = fs::read_to_string(project("rules/takeover.ttl")).unwrap();
    let file = format!("rules = ['r.ttl']\n[[test]]\nname = 'it'\n{tests}");
    run(status, &["test", "."], &[("r.ttl", &rules), ("r.test.toml", &file)]).0
}

#[test]
fn the_examples_and_the_cases_pass() {
    let output = exits_with(0, triplewire(&project("")).args(["test", "rules", "tests"]));
    assert_has(
        &output,
        &[
            "takeover.test",
            "triggers.test",
            "stages.test",
            "streams.test",
            "invalid.test",
            "wrong.test",
            " 0 failed",
        ],
    );
}

#[test]
fn a_wrong_expectation_shows_the_step_what_fired_why_not_and_what_is_open() {
    let output = test(
        1,
        r#"data = ":ann a :Customer ; :email 'a' . :bot :email 'b' ."
           steps = [
             { wait = 60 },
             { update = "DELETE WHERE { ?s :email ?e }", fires.Takeover = [{ user = ":ann" }], fires.EmailRemoved = [{ email = "a" }] },
           ]"#,
    );
    let expected = r#"FAIL ./r.test.toml: it

    step 2, at 2026-01-01T00:01:00.000Z: update DELETE WHERE { ?s :email ?e }
    fires.Takeover expected:
      { user = ":ann" }
    fires.Takeover got: none
    fired in this step:
      EmailRemoved { user = ":ann", email = "a" }
    did not fire:
      EmailRemoved { user = ":bot", email = "b" }: its ev:ask was false
    open instances:
      Takeover { user = ":ann", email = "a" } waits in stage 2 until 2026-01-31T00:01:00.000Z


0 passed, 1 failed
"#;
    assert_eq!(output, expected);
}

#[test]
fn every_kind_of_wrong_expectation_fails() {
    let insert = r#"update = "INSERT DATA { :ann :passwordHash 1 }""#;
    let with_rows = |lists: &str| {
        let rule = r#":R a ev:AtomicEvent ; ev:on ev:Change ; ev:select "SELECT ?n { [] :passwordHash ?n }" ."#;
        format!("turtle = '{rule}'\nsteps = [{{ {insert}, fires.R = [{{ {lists} }}] }}]")
    };
    for (tests, cause) in [
        (with_rows("added = [{ n = 2 }]"), "{ added = [{ n = 1 }], removed = [] } at"),
        (with_rows("added = []"), "fires.R got"),
        (with_rows("removed = [{ n = 1 }]"), "fires.R got"),
        (
            format!("steps = [{{ {insert}, fires.PasswordChanged = [{{ user = ':bob' }}] }}]"),
            r#"{ user = ":ann" } at"#,
        ),
        (
            format!("steps = [{{ {insert}, fires.PasswordChanged = [{{ user = [] }}] }}]"),
            "fires.PasswordChanged got",
        ),
        (
            format!("steps = [{{ {insert}, fires.PasswordChanged = [{{}}, {{}}] }}]"),
            "fires.PasswordChanged got",
        ),
        (format!("steps = [{{ {insert} }}, {{ fires.PasswordChanged = [] }}]"), "step 1"),
        (format!("watch = ['PasswordChanged']\nsteps = [{{ {insert} }}]"), "expected: none"),
        (format!("steps = [{{ {insert}, calls.Warn = [{{}}] }}]"), "calls.Warn got: none"),
        (format!("steps = [{{ {insert}, refused = true }}]"), "was accepted"),
        (format!("steps = [{{ {insert} }}]"), "expects nothing and watches nothing"),
        (format!("steps = [{{ {insert}, fires.Takover = [] }}]"), "did you mean Takeover?"),
        (format!("steps = [{{ {insert}, fire.Takeover = [] }}]"), "unknown field `fire`"),
        (
            "steps = [{ update = 'INSERT', fires.Takeover = [] }]".into(),
            "it was refused: SPARQL syntax error",
        ),
        ("invalid = 'anything'".into(), "were accepted"),
        ("turtle = ':X a ev:AtomicEvent .'\ninvalid = 'other'".into(), "r.test.toml:4"),
    ] {
        assert_has(&test(1, &tests), &[cause]);
    }
}

#[test]
fn only_firings_of_one_time_may_come_in_any_order() {
    let rules = r#"turtle = ''':E a ev:AtomicEvent ; ev:on ev:External .
        :Later a ev:ComplexEvent ; ev:partitionBy "?n" ; ev:stages ( [ ev:await :E ; ev:within 10 ; ev:waitTillEnd true ] ) .'''"#;
    let steps = |gap: u32| {
        format!(
            "{rules}\nsteps = [{{ event = 'E', fields.n = 1 }}, {{ wait = {gap}, event = 'E', fields.n = 2 }}, {{ wait = 20, fires.Later = [{{}}, {{ n = 1.0 }}] }}]"
        )
    };
    assert_has(&test(0, &steps(0)), &["1 passed"]);
    assert_has(&test(1, &steps(1)), &["step 3"]);
}

#[test]
fn junit_has_each_test_and_each_failure() {
    let file = "[[test]]\nname = 'a <b> & c'\ninvalid = 'syntax'\nturtle = '<'\n[[test]]\nname = 'd'\ninvalid = 'x'";
    let (_, folder) =
        run(1, &["test", "t.test.toml", "--junit", "out.xml"], &[("t.test.toml", file)]);
    let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
    assert_has(
        &xml,
        &[r#"tests="2""#, r#"failures="1""#, "a &lt;b&gt; &amp; c", "<failure message="],
    );
}

#[test]
fn check_shows_the_file_the_line_the_rule_and_what_to_change() {
    let first = format!("\u{feff}{PREFIXES}:A a ev:AtomicEvent ; ev:on ev:Insert .\r\n");
    let second = |term| {
        format!(
            "{PREFIXES}:B a ev:ComplexEvent ; ev:stages (\r\n  [ ev:await :A ;\r\n    {term} 10 ] ) ."
        )
    };
    let check = |status, term| {
        run(
            status,
            &["check", "."],
            &[("a.ttl", &first), ("b.ttl", &second(term)), (".#b.ttl", "<")],
        )
        .0
    };
    assert_eq!(check(0, "ev:within"), "ok: 2 rules from 2 files\n");
    assert_has(
        &check(1, "ev:withn"),
        &["b.ttl:4:5", "rule B", "ev:withn 10", "did you mean ev:within?"],
    );
    assert_has(&check(1, "ev:repeat"), &["b.ttl:4:5", "rule B", "ev:repeat must be a flag"]);
    assert_has(&check(1, "ev:match"), &["b.ttl:4:5", "rule B", "ev:match has no meaning here"]);
    assert_has(&check(1, ", ,"), &["b.ttl:4", "Turtle syntax error"]);
}

#[test]
fn wrong_usage_is_two_and_nothing_to_do_is_a_failure() {
    run(2, &["check"], &[]);
    assert_has(&run(1, &["check", "."], &[]).0, &["no *.ttl"]);
    assert_has(&run(1, &["test", "."], &[]).0, &["no *.test.toml"]);
    assert_has(&run(1, &["test", "."], &[("t.test.toml", "")]).0, &["no [[test]]"]);
}

#[test]
fn check_warns_of_a_field_that_is_named_origin() {
    let rules = format!(
        "{PREFIXES}:Flight a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?flight :from ?origin' ."
    );
    assert_has(
        &run(0, &["check", "."], &[("r.ttl", &rules)]).0,
        &["warning: rule Flight: ?origin is pre-bound"],
    );
}
