//! How the replies of SOAP services and of other servers are read.

use http::StatusCode;
use serde_json::{Value as Json, json};

use crate::harness::{Peer, Receiver, Server, assert_has, column, eventually};

fn envelope(content: &str) -> String {
    format!(
        r#"<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>{content}</s:Body></s:Envelope>"#
    )
}

fn fault(code: &str) -> String {
    envelope(&format!(
        "<s:Fault><faultcode>{code}</faultcode><faultstring>no</faultstring></s:Fault>"
    ))
}

fn latin1(text: &str) -> Vec<u8> {
    encoding_rs::mem::encode_latin1_lossy(text).into()
}

fn utf16_without_mark(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

const MTOM: &str =
    r#"multipart/related; type="application/xop+xml"; boundary="uuid:b"; start="<root@x>""#;

/// A body of the type [`MTOM`], in which a binary attachment comes before the envelope.
fn mtom(envelope: &str) -> Vec<u8> {
    latin1(&format!(
        "\r\n--uuid:b\r\nContent-ID: <file@x>\r\n\r\n\u{ff}\0\r\n--uuid:b\r\nContent-ID: <root@x>\r\n\
         Content-Type: application/xop+xml; charset=ISO-8859-1; type=\"text/xml\"\r\n\r\n{envelope}\r\n--uuid:b--"
    ))
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_service_gets_unqualified_parameters_and_answers_in_its_own_charset() {
    let service = Peer::start(&["unqualified_soap"]);
    let call = format!(
        r#"a ev:Soap ; ev:endpointaddress "http://{}/" ; ev:methodename "greet" ; ev:namespace "urn:desk" ;
          ev:parameter [ ev:name "name" ; ev:value "?name" ] ; ev:answer "greeting""#,
        service.address
    );
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ {call} ],
          [ {call} ; ev:qualified false ; ev:then [ a ev:Signal ; ev:event :Greeted ] ] .
        :Greeted a ev:AtomicEvent ; ev:on ev:External ."
    );
    let server = Server::start(&rules, &[]);
    server.event("A", json!({"name": "Jörg"}));
    let greeted = server.wait_for(1, "firings?rule=Greeted");
    assert_eq!(column(&greeted, "greeting"), json!(["Grüß dich, Jörg"]));
    assert_has(&server.wait_for(1, "deliveries?state=dead")[0].to_string(), &["not expected"]);
}

#[test]
fn a_reply_is_read_in_its_charset() {
    let soap = envelope("<x>Jörg</x>");
    let results = r#"<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head><variable name="x"/></head>
        <results><result><binding name="x"><literal>Jörg</literal></binding></result></results></sparql>"#;
    let declaration = r#"<?xml version="1.0" encoding="ISO-8859-1"?>"#;
    let utf16 = ["\u{feff}", &soap].concat().encode_utf16().flat_map(u16::to_be_bytes).collect();
    let object = r#"{"x": "Jörg"}"#;
    let by_soap =
        "ev:call [ a ev:Soap ; ev:endpointaddress 'URL' ; ev:methodename 'm' ; ev:answer 'x' ]";
    let by_webhook = "ev:call [ a ev:Webhook ; ev:url 'URL' ; ev:answer 'x' ]";
    let by_query = "ev:endpoint 'URL' ; ev:select 'SELECT ?x { ?s ?p ?x }'";
    let cases = [
        (by_soap, "text/xml; charset=ISO-8859-1", latin1(&soap)),
        (by_soap, "text/xml", latin1(&[declaration, &soap].concat())),
        (by_soap, "text/xml; charset=\"utf-8\"", [declaration, &soap].concat().into()),
        (by_soap, "text/xml", utf16),
        (by_soap, "text/xml; charset=utf-16", utf16_without_mark(&soap)),
        (by_soap, "text/xml; charset=utf-16", soap.clone().into()),
        (by_soap, MTOM, mtom(&soap)),
        (by_webhook, "application/json; charset=windows-1252", latin1(object)),
        (by_webhook, "application/json; charset=ISO-8859-1", object.into()),
        (by_webhook, "application/json; charset=none", object.into()),
        (by_webhook, "application/json", ["\u{feff}", object].concat().into()),
        (by_query, "application/sparql-results+xml", latin1(&[declaration, results].concat())),
        (by_query, "application/sparql-results+xml; charset=ISO-8859-1", latin1(results)),
    ];
    let replies = cases.clone();
    let service = Receiver::down().up(move |request, _| {
        let (_, media_type, body) = &replies[request.path[1..].parse::<usize>().unwrap()];
        ([("content-type", *media_type)], body.clone())
    });
    let rules = cases.iter().enumerate().map(|(number, (source, ..))| {
        let source = source.replace("URL", &format!("{}/{number}", service.url));
        format!(":R{number} a ev:AtomicEvent ; ev:on ev:External ; ev:hasCondition [ {source} ; ev:onError true ] .")
    });
    let server = Server::start(&String::from_iter(rules), &[]);
    for number in 0..cases.len() {
        server.event(&format!("R{number}"), json!({}));
        let firings = server.wait_for(1, &format!("firings?rule=R{number}"));
        assert_eq!(column(&firings, "x"), json!(["Jörg"]), "case {number}");
    }
}

/// What becomes of a SOAP call with this reply: `done`, `dead`, `retried`, or `postponed` by many minutes.
fn outcome(status: u16, headers: [(&'static str, &'static str); 1], body: Vec<u8>) -> &'static str {
    let status = StatusCode::from_u16(status).unwrap();
    let service = Receiver::down().up(move |_, _| (status, headers, body.clone()));
    // A wait that ends after `ev:retryFor` makes a dead letter, which tells it from a short one.
    let call = format!("a ev:Soap ; ev:endpointaddress '{}' ; ev:methodename 'm'", service.url);
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction :Patient, :Hasty .
        :Patient {call} . :Hasty {call} ; ev:retryFor 600 ."
    );
    let server = Server::start(&rules, &[]);
    server.event("A", json!({}));
    let has_failed = |delivery: &Json| delivery["error"].is_string();
    let waiting = eventually("both attempts", || {
        Some(server.list("deliveries?")).filter(|waiting| waiting.iter().all(has_failed))
    });
    match (waiting.len(), server.list("deliveries?state=dead").len()) {
        (0, 0) => "done",
        (0, 2) => "dead",
        (2, 0) => "retried",
        (1, 1) => "postponed",
        counts => panic!("{counts:?}"),
    }
}

#[test]
fn only_an_envelope_without_a_fault_or_an_empty_reply_counts_as_delivered() {
    let xml = [("content-type", "text/xml")];
    let html = [("content-type", "text/html")];
    let later = [("retry-after", "3600")];
    let utf8 = [("content-type", "text/xml; charset=utf-8")];
    let utf16 = [("content-type", "text/xml; charset=utf-16")];
    let related = [("content-type", MTOM)];
    let unquoted = [("content-type", "Multipart/Related; type=text/xml; boundary=a:b")];
    let one_part = format!("--a:b\r\nContent-Type: text/xml\r\n\r\n{}\r\n--a:b--", envelope(""));
    let cases = [
        (200, xml, envelope("<done/>").into(), "done"),
        (202, html, Vec::new(), "done"),
        (200, html, latin1("<title>Anmeldung für Gäste</title><form>"), "retried"),
        (200, xml, "<html><body><p>Sign in</p></body></html>".into(), "retried"),
        (200, xml, "<error>no such service</error>".into(), "dead"),
        (200, xml, latin1(&envelope("<x>ö</x>")), "done"),
        (200, utf8, latin1(&envelope("<x>ö</x>")), "done"),
        (200, utf8, latin1(&fault("s:Client.Größe")), "dead"),
        (200, xml, envelope("<x>&#x1B;\u{7}</x>").into(), "done"),
        (200, xml, fault("s:Server.&#x1B;").into(), "retried"),
        (200, utf16, utf16_without_mark(&envelope("<done/>")), "done"),
        (200, related, mtom(&envelope("<done/>")), "done"),
        (200, unquoted, one_part.into(), "done"),
        (200, related, mtom(&fault("s:Server")), "retried"),
        (500, related, mtom(&fault("s:Client")), "dead"),
        (500, xml, fault("\n  s:Server\n").into(), "retried"),
        (500, xml, fault(" Server.Busy ").into(), "retried"),
        (500, xml, fault(" s:Client ").into(), "dead"),
        (503, later, fault("s:Server").into(), "postponed"),
        (429, later, fault("s:Client.Throttled").into(), "postponed"),
    ];
    let expected = cases.each_ref().map(|(.., expected)| *expected);
    assert_eq!(cases.map(|(status, headers, body, _)| outcome(status, headers, body)), expected);
}

#[test]
fn an_answer_that_cannot_be_read_exactly_makes_a_dead_letter() {
    let reference =
        r#"<x><Include xmlns="http://www.w3.org/2004/08/xop/include" href="cid:file@x"/></x>"#;
    let cases = [
        ("text/xml", latin1(&envelope("<x>ö</x>")), "cannot be read"),
        (MTOM, mtom(&envelope(reference)), "is an attachment"),
    ];
    for (media_type, body, cause) in cases {
        let service =
            Receiver::down().up(move |_, _| ([("content-type", media_type)], body.clone()));
        let rules = format!(
            ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction
              [ a ev:Soap ; ev:endpointaddress '{}' ; ev:methodename 'm' ; ev:answer 'x' ] .",
            service.url
        );
        let server = Server::start(&rules, &[]);
        server.event("A", json!({}));
        assert_has(&server.wait_for(1, "deliveries?state=dead")[0].to_string(), &[cause]);
    }
}

#[test]
fn a_satellite_waits_as_long_as_its_centre_asks() {
    let busy = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]);
    let centre = Receiver::down().up(move |_, _| busy);
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ a ev:Forward ; ev:url '{}' ] .",
        centre.url
    );
    let server = Server::start(&rules, &[]);
    server.event("A", json!({}));
    let delivery = eventually("a failed attempt", || {
        server.list("deliveries?").pop().filter(|delivery| delivery["error"].is_string())
    });
    let next = delivery["nextAttempt"].as_str().unwrap();
    assert!(next > "2099", "{next}");
}

#[test]
fn a_soap_action_that_is_known_by_its_content_keeps_the_id_that_the_first_release_gave_it() {
    let down = "a ev:Soap ; ev:endpointaddress 'http://service.invalid/'";
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction
          [ {down} ; ev:methodename 'one' ], [ {down} ; ev:methodename 'two' ] ."
    );
    let server = Server::start(&rules, &[]);
    assert_has(&server.get("/-/api/rules/A").body, &["A/Soap/5163852d5b83", "A/Soap/a0fc280b9282"]);
}
