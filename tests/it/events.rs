//! The formats of posted events, and repeats.

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{Server, column, send};

const RULES: &str = r#":Any a ev:AtomicEvent ; ev:on ev:External .
    :Typed a ev:AtomicEvent ; ev:on ev:External ; ev:field "name", [ ev:name "size" ; ev:datatype xsd:double ],
      [ ev:name "ok" ; ev:datatype xsd:boolean ] ."#;

fn cloud_event(id: &str, data: Json) -> Json {
    json!({"specversion": "1.0", "type": "t", "source": "urn:s", "id": id, "data": data})
}

#[test]
fn every_format_gives_the_same_events_however_it_was_saved() {
    let server = Server::start(RULES, &[]);
    let [first, second] =
        [json!({"name": "a, b", "size": 1.5, "ok": true}), json!({"name": "c", "ok": false})];
    let encoded = json!({"specversion": "1.0", "type": "t", "source": "urn:s", "id": "2", "data_base64": "eyJuYW1lIjoiYyIsIm9rIjpmYWxzZX0="});
    for (media_type, body) in [
        ("application/json", json!([first, second]).to_string()),
        ("application/x-ndjson", format!("\u{feff}{first}\r\n\r\n{second}")),
        ("application/jsonl", format!("{first}\n{second}\n")),
        ("application/cloudevents+json", cloud_event("0", json!([first, second])).to_string()),
        (
            "application/cloudevents-batch+json",
            json!([cloud_event("1", first.clone()), encoded]).to_string(),
        ),
        ("text/csv", "name,size,ok\n\"a, b\",1.5,true\nc,,false\n".into()),
        (
            "text/csv; charset=utf-8",
            "\u{feff}sep=;\r\nname;size;ok\r\na, b;1,5;TRUE\r\n;;\r\nc;;FALSE".into(),
        ),
        (
            "text/csv",
            "Sizes of May,,\n\nname, size, ok,\n\"a, b\", 1.5, true,\nc,, false,\n".into(),
        ),
        ("text/tab-separated-values", "name\tsize\tok\na, b\t1.5\ttrue\nc\t\tfalse\n".into()),
    ] {
        for rule in ["Any", "Typed"] {
            let answer = server
                .post(&format!("/-/events/{rule}?wait=true"), media_type, &body)
                .expect(200, "")
                .json();
            let fields = answer["fired"]
                .as_array()
                .unwrap()
                .iter()
                .map(|firing| firing["data"]["fields"].clone());
            assert_eq!(Json::from_iter(fields), json!([first, second]), "{rule}: {body}");
        }
    }
    server
        .post("/-/events/Typed?wait=true", "text/csv", "NAME,Other\nx,y")
        .expect(200, r#""fields":{"name":"x"}"#);
}

#[test]
fn a_date_or_a_number_in_csv_is_read_as_spelt_unless_that_is_ambiguous() {
    let rules = r#":R a ev:AtomicEvent ; ev:on ev:External ;
        ev:field "n", [ ev:name "day" ; ev:datatype xsd:date ], [ ev:name "at" ; ev:datatype xsd:dateTime ] ."#;
    let server = Server::start(rules, &[]);
    let post =
        |rows: &str| server.post("/-/events/R?wait=true", "text/csv", format!("n;day;at\n{rows}"));
    for row in
        ["1,200;3 Feb 2026;2026/02/03 10:30+0100", "1.200;03.02.2026;2026-02-03T10:30:00+01:00"]
    {
        post(row).expect(
            200,
            r#""fields":{"n":1.2,"day":"2026-02-03","at":"2026-02-03T10:30:00+01:00"}"#,
        );
    }
    post("1;03/02/2026;").expect(400, "the day or the month first");
    post("1,5;;\n1.200;;").expect(400, "line 3");
}

#[test]
fn one_wrong_event_refuses_all_and_is_named() {
    let server = Server::start(RULES, &[]);
    for (media_type, body, cause) in [
        ("text/csv", "name,size\na,1\nb,big", "line 3, column 2: field \\\"size"),
        ("text/csv", "name,size\na,1,5", "line 2: it has 3 cells"),
        ("text/csv", "a,1\nb,2", "no header row"),
        ("text/csv", "name,Name\na,b", "two columns"),
        ("application/x-ndjson", "{}\n{", "line 2, column 1: not JSON"),
        (
            "application/cloudevents+json",
            r#"{"specversion": "1.0", "source": "s", "type": "t"}"#,
            "has no id",
        ),
        (
            "application/cloudevents-batch+json",
            &json!([cloud_event("1", json!({})), cloud_event("2", json!(3))]).to_string(),
            "CloudEvent 2",
        ),
    ] {
        server.post("/-/events/Typed", media_type, body).expect(400, cause);
    }
    server.post("/-/events/Typed", "text/plain", "x").expect(415, "text/csv");
    assert!(server.firings("Typed").is_empty());
}

#[test]
fn a_repeat_is_accepted_and_does_not_fire_even_after_a_kill() {
    let mut server = Server::start(RULES, &[]);
    let keyed = |server: &Server, key, n| {
        let request = server.with_body(
            Method::POST,
            "/-/events/Any",
            "application/json",
            json!({"n": n}).to_string(),
        );
        send(request.header("idempotency-key", key))
    };
    let batch = |server: &Server, ids: &[u8]| {
        let events =
            Json::from_iter(ids.iter().map(|id| cloud_event(&id.to_string(), json!({"n": id}))));
        server
            .post("/-/events/Any", "application/cloudevents-batch+json", events.to_string())
            .expect(202, "")
            .json()
    };
    keyed(&server, "a", json!([])).expect(400, "");
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| keyed(&server, "a", json!(1)).expect(202, ""));
        }
    });
    assert_eq!(batch(&server, &[2, 3, 2]), json!({"accepted": 3, "repeated": 1}));
    for _ in 0..2 {
        server.restart();
        keyed(&server, "a", json!(9)).expect(202, "repeated");
        batch(&server, &[3, 4]);
    }
    let binary = server.with_body(Method::POST, "/-/events/Any", "application/json", r#"{"n": 5}"#);
    let binary = [("specversion", "1.0"), ("type", "t"), ("source", "urn:s")]
        .iter()
        .fold(binary, |request, (name, value)| request.header(format!("ce-{name}"), *value));
    send(binary.try_clone().unwrap().header("ce-id", "4")).expect(202, "repeated");
    send(binary.header("ce-id", "5")).expect(202, "");
    assert_eq!(column(&server.firings("Any"), "n"), json!([1, 2, 3, 4, 5]));

    server.restart_with(&["--rules", "rules.ttl", "--keep-event-ids", "0"]);
    keyed(&server, "b", json!(6)).expect(202, "");
    keyed(&server, "a", json!(7)).expect(202, "");
    assert_eq!(server.firings("Any").len(), 7);
}

#[test]
fn csv_and_xml_are_decoded_as_their_charset_says() {
    let server = Server::start(":Room a ev:AtomicEvent ; ev:on ev:External .", &[]);
    let post = |media_type, body: &[u8]| server.post("/-/events/Room", media_type, body);
    post("text/csv; charset=ISO-8859-1", b"name\nK\xfcche\n").expect(202, "");
    post("text/xml; charset=windows-1252", b"<r><name>K\xfcche</name></r>").expect(202, "");
    post("application/xml", b"<?xml version='1.0' encoding='ISO-8859-1'?><r name='K\xfcche'/>")
        .expect(202, "");
    post("text/csv", b"name\nK\xfcche\n").expect(400, "name its encoding");
    post("text/csv; charset=klingon", b"name\na\n").expect(400, "is not known");
    post("text/csv; charset=shift_jis", b"name\n\x81\n").expect(400, "is not Shift_JIS");
    assert_eq!(column(&server.firings("Room"), "name"), json!(["Küche", "Küche", "Küche"]));
}

#[test]
fn all_instances_of_one_rule_are_aborted_at_once_and_stay_so() {
    let pair = |name| {
        format!(
            ":{name} a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :Ping ] [ ev:await :Ping ] ) ."
        )
    };
    let rules = format!(
        ":Ping a ev:AtomicEvent ; ev:on ev:External . {} {}",
        pair("Aborted"),
        pair("Kept")
    );
    let mut server = Server::start(&rules, &[]);
    server.event("Ping", (0..100).map(|k| json!({"k": k})).collect());
    server
        .api(Method::DELETE, "rules/Aborted/instances", Json::Null)
        .expect(200, r#"{"count":100}"#);
    server.api(Method::DELETE, "rules/Nobody/instances", Json::Null).expect(404, "Nobody");
    server.restart();
    server.event("Ping", json!({"k": 7}));
    assert_eq!([server.firings("Aborted").len(), server.firings("Kept").len()], [0, 1]);
}
