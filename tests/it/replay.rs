//! `triplewire replay`.

use std::fs;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{PREFIXES, assert_has, exits_with, pulses, shared, triplewire};

const RULES: &str = r#"
    :Reading a ev:AtomicEvent ; ev:on ev:External ; ev:field "room", [ ev:name "celsius" ; ev:datatype xsd:decimal ] ;
      ev:takeAction [ a ev:Signal ; ev:event :Door ] .
    :Door a ev:AtomicEvent ; ev:on ev:External .
    :Meter a ev:AtomicEvent ; ev:on ev:External ; ev:field "at", "watts" .
    :Hourly a ev:Stream ; ev:from :Meter ; ev:timeFrom "?at" ; ev:lateness 60 ; ev:range "PT1H" ; ev:slide "PT1H" .
    :Mean a ev:Stream ; ev:from :Reading ; ev:range "PT1M" ; ev:slide "PT1M" ; ev:select "SELECT (AVG(?celsius) AS ?mean) {}" .
    :Known a ev:Stream ; ev:from :Door ; ev:partitionBy "?room" ; ev:hasCondition [ ev:ask "ASK { [] :name ?room }" ] ."#;
const READINGS: &str = "at,room,celsius\n2026-01-31T10:00:05Z,a,20.5\n2026-01-31T10:00:50Z,b,21.5\n2026-01-31T10:01:00Z,a,30\n";

#[track_caller]
fn replay(status: i32, arguments: &str, files: &[(&str, &[u8])]) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rules.ttl"), [PREFIXES, RULES].concat()).unwrap();
    fs::write(folder.path().join("r.csv"), READINGS).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    exits_with(
        status,
        triplewire(folder.path())
            .args(["replay", "--rules", "rules.ttl"])
            .args(arguments.split(' ')),
    )
}

#[test]
#[cfg_attr(not(has_shared_data), ignore = "needs SHARED_DATA")]
fn a_million_pulses_give_the_counts_of_other_engines() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("pulse.csv"), pulses(1_000_000)).unwrap();
    let mut command = triplewire(folder.path());
    command.args(["replay", "--event", "Pulse=pulse.csv", "--time", "t", "--count", "--rules"]);
    let counts: Json =
        serde_json::from_str(&exits_with(0, command.arg(shared("bench/pulse.ttl")))).unwrap();
    let expected = json!({"Pulse": 1_000_000, "High": 74_803, "BatchMax": 200_000, "Collapse": 15_325, "StaysHigh": 2_009, "Average": 1_000_000});
    assert_eq!(counts, expected);
}

#[test]
fn files_are_merged_by_time_and_no_action_runs() {
    let doors: &[u8] = b"{\"at\": 1769853610000, \"room\": \"a\"}\n{\"at\": \"2026-01-31T11:00:55+01:00\", \"room\": \"x\"}";
    let files = [("d.jsonl", doors), ("rooms.ttl", b":r :name 'a' .")];
    let output =
        replay(0, "--event Reading=r.csv Door=d.jsonl --time at --store rooms.ttl", &files);
    let lines =
        Vec::from_iter(output.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()));
    let rules = Json::from_iter(lines.iter().map(|line| line["rule"].clone()));
    assert_eq!(rules, json!(["Reading", "Door", "Known", "Reading", "Door", "Mean", "Reading"]));
    assert_eq!(lines[0]["fields"], json!({"room": "a", "celsius": 20.5}));
    assert_eq!(
        lines[5],
        json!({"rule": "Mean", "time": "2026-01-31T10:01:00.000Z", "fields": {"mean": 21.0}})
    );
}

#[test]
fn the_clock_stops_at_the_last_event_or_where_it_is_told() {
    let count = |more: &str| {
        replay(0, &format!("--event Reading=r.csv --count --only Mean --only Reading{more}"), &[])
    };
    assert_eq!(count(""), "{\"Mean\":0,\"Reading\":3}\n");
    assert_eq!(count(" --time at"), "{\"Mean\":1,\"Reading\":3}\n");
    assert_eq!(count(" --time at --until 2026-02-01"), "{\"Mean\":2,\"Reading\":3}\n");
    assert_eq!(count(" --time at --until 2026-01-31T10:00:50Z"), "{\"Mean\":0,\"Reading\":2}\n");
}

#[test]
fn files_as_people_save_them_give_the_same_firings() {
    let run = |text: &str| replay(0, "--event Reading=x --time at", &[("x", text.as_bytes())]);
    let json_lines = "\u{feff}\r\n{\"at\": \"2026-01-31T10:00:05Z\", \"room\": \"a\", \"celsius\": 20.5}\r\n\r\n\
        {\"at\": \"2026-01-31 10:00:50\", \"room\": \"b\", \"celsius\": 21.5}\r\n{\"at\": 1769853660000, \"room\": \"a\", \"celsius\": 30}";
    for text in [
        json_lines,
        &format!("\u{feff}{}", READINGS.replace('\n', "\r\n")),
        &READINGS.replace('\n', "\r").replace(',', "\t"),
        "Readings, January;;\n;;\nAt; Room ;CELSIUS;\n31.01.2026 10:00:05;a;20,5;\n\n2026/01/31 10:00:50;b;21,5;\n31 Jan 2026 10:01;a;30;\n;;;\n",
    ] {
        assert_eq!(run(text), run(READINGS), "{text}");
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_column() {
    let long = format!("at,room,celsius\n1,\"{}", "x".repeat(17 << 20));
    for (text, cause) in [
        (
            &b"at,room,celsius\n\n1,a,2\n2,a,warm"[..],
            "x: line 4, column 3: field \"celsius\": \"warm\" is not an xsd:decimal",
        ),
        (b"at,room,celsius\r\n1,a,2\r\n\r\n2,a,warm\r\n", "x: line 4, column 3"),
        (b"at,room,celsius\r1,a,2\r2,a,warm\r", "x: line 3, column 3"),
        (b"at,room,celsius\n1,caf\xe9,2", "x: line 2, column 2: the text is not UTF-8"),
        (
            b"at,room,celsius\n01/02/2026 10:00,a,2",
            "x: line 2: field \"at\": \"01/02/2026\" may have the day or the month first",
        ),
        (b"at,room,celsius\n,a,2", "x: line 2: the event has no field \"at\""),
        (b"{\"at\": 1}\n{\"at\": 2,}", "x: line 2, column 10: not JSON"),
        (b"at,celsius,room\n1,2,\"a\n3,4,b\n", "x: line 2, column 3: the quote is never closed"),
        (b"at,room,celsius\n1,\"a,2\n3,b,4", "x: line 2, column 2: the quote is never closed"),
        (b"[{\"at\": 1},\n{\"at\": 2,}]", "x: line 2: not JSON"),
        (long.as_bytes(), "x: line 2: the row is longer than the limit"),
    ] {
        assert_has(&replay(1, "--event Reading=x --time at --count", &[("x", text)]), &[cause]);
    }
    assert_has(&replay(1, "--event Readng=r.csv", &[]), &["did you mean Reading?"]);
    assert_has(&replay(1, "--event Reading=r.csv --only Men", &[]), &["did you mean Mean?"]);
    assert_has(&replay(1, "--event Reading=none.csv", &[]), &["none.csv"]);
    replay(2, "--event r.csv", &[]);
}

#[test]
fn what_was_out_of_order_or_dropped_is_told() {
    let output = replay(0, "--event Door=x --time at --count", &[("x", b"at,room\n5,a\n4,a\n6,")]);
    assert_has(
        &output,
        &[
            "x: events that were out of order, and took the clock's time: 1",
            "Known: events dropped, since the event lacks a field of ev:partitionBy: 1",
        ],
    );
}

#[test]
fn a_rule_s_own_clock_reads_times_as_people_spell_them_and_ends_at_until() {
    let arguments = "--event Meter=x --time at --count --only Hourly --until 2026-02-01";
    let output = replay(0, arguments, &[("x", b"at,wats\n31.01.2026 9:05,1\n31.01.2026 9:06,2")]);
    assert_has(&output, &["{\"Hourly\":2}", "x: no event has the field \"watts\""]);
}

#[test]
fn an_array_xml_another_encoding_and_day_first_dates_give_the_same_events() {
    let arguments = "--event Meter=m --time at --only Meter";
    let expected = replay(
        0,
        arguments,
        &[("m", "at,watts\n13/01/2026 08:00,Küche\n14/01/2026 08:00,4\n".as_bytes())],
    );
    assert_has(
        &expected,
        &[r#""time":"2026-01-13T08:00:00.000Z""#, r#""time":"2026-01-14T08:00:00.000Z""#],
    );
    let array = "\u{feff}[\r\n {\"at\": \"13/01/2026 08:00\",\r\n  \"watts\": \"Küche\"} ,\r\n {\"at\": \"14/01/2026 08:00\", \"watts\": 4}\r\n]\r\n";
    let xml = "<events><event at='13/01/2026 08:00' watts='Küche'/><event at='14/01/2026 08:00' watts='4'/></events>";
    for text in [array, xml] {
        assert_eq!(replay(0, arguments, &[("m", text.as_bytes())]), expected);
    }
    let latin: &[u8] = b"at;watts\r\n13/01/2026 08:00;K\xfcche\r\n14/01/2026 08:00;4\r\n";
    assert_eq!(replay(0, &format!("{arguments} --encoding latin-1"), &[("m", latin)]), expected);
    assert_has(&replay(1, arguments, &[("m", latin)]), &["line 2", "--encoding"]);
    let declared = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{xml}");
    let declared = encoding_rs::WINDOWS_1252.encode(&declared).0;
    assert_eq!(
        replay(0, &format!("{arguments} --encoding latin-1"), &[("m", &declared)]),
        expected
    );
    let damaged =
        replay(1, &format!("{arguments} --encoding euc-kr"), &[("m", b"at;watts\n1;\xff\n")]);
    assert_has(&damaged, &["line 2: the text is not EUC-KR"]);
    for (text, error) in [
        ("[{\"at\": 1},\n{\"at\": 2}", "line 2: not JSON"),
        ("[{\"at\": 1}]\n[{\"at\": 2}]", "line 2: not JSON"),
        ("[{\"at\": 1},\n\n7]", "line 3: an event must be"),
    ] {
        assert_has(&replay(1, arguments, &[("m", text.as_bytes())]), &[error]);
    }
}
