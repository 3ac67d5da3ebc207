//! Against other people's implementations: SMTP, SOAP, Standard Webhooks, CloudEvents and OpenAPI.

mod mail;
mod replies;

use http::Method;
use serde_json::json;

use crate::harness::{
    NASTY, Peer, Receiver, SECRET, Server, assert_has, column, exits_with, python,
};

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_field_stays_text_in_a_mail_and_adds_no_recipient() {
    let smtp = Peer::start(&["smtp"]);
    let rules = r#":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction
        [ a ev:Mail ; ev:to "{{ to }}" ; ev:subject "On {{ x }}" ; ev:body "<p>{{ x }}</p>\n.\n" ; ev:contentType "text/html" ;
          ev:then [ a ev:Mail ; ev:to "{{ 'Desk, (Sales)' }} <desk@example.org>, {{ to }}" ; ev:body "{{ x }}" ] ] ."#;
    let server = Server::start(
        rules,
        &["--smtp", &format!("smtp://{}", smtp.address), "--mail-from", "Shop <shop@example.org>"],
    );
    let to = [
        "a@example.org, b@example.org",
        "a@example.org\r\nBcc: b@example.org",
        "nobody@example.org",
        "mailto:c@example.org",
    ];
    server.event("A", to.iter().map(|to| json!({"to": to, "x": NASTY})).collect());
    let html = smtp.got.json();
    let plain = smtp.got.json();
    assert_eq!(
        (&html["to"], &plain["to"]),
        (&json!(["c@example.org"]), &json!(["desk@example.org", "c@example.org"]))
    );
    assert_eq!(
        html["headers"]["subject"],
        format!("On {}", NASTY.replace('\r', "\\r").replace('\n', "\\n"))
    );
    assert_eq!(
        (&html["headers"]["from"], html["headers"].get("bcc")),
        (&json!("Shop <shop@example.org>"), None)
    );
    let page = html["body"].as_str().unwrap().trim_end().strip_suffix('.').unwrap();
    assert_eq!(roxmltree::Document::parse(page).unwrap().root_element().text(), Some(NASTY));
    assert_eq!(
        plain["body"].as_str().unwrap().replace('\r', "").trim_end(),
        NASTY.replace('\r', "")
    );
    assert_has(
        &json!(server.wait_for(3, "deliveries?state=dead")).to_string(),
        &["not one address", "no such mailbox"],
    );
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_soap_condition_and_a_soap_action_work() {
    let bank = Peer::start(&["soap"]);
    let rules = format!(
        r#":Pay a ev:AtomicEvent ; ev:on ev:External ; ev:field "note", "sum" ;
          ev:hasCondition [ ev:call :Approve ; ev:where "?ok" ] ; ev:takeAction :Book .
        :Approve a ev:Action ; ev:endpointaddress "http://{0}/" ; ev:methodename "approve" ; ev:namespace "urn:bank" ;
          ev:parameter ( [ ev:name "customer" ; ev:value "'c'" ] [ ev:name "amount" ; ev:value "?sum" ] ) ;
          ev:answer [ ev:name "ok" ; ev:path "approveResult" ] .
        :Book a ev:Soap ; ev:endpointaddress "http://{0}/" ; ev:methodename "book" ; ev:namespace "urn:bank" ;
          ev:parameter [ ev:name "note" ; ev:value "?note" ], [ ev:name "amount" ; ev:value "?sum * 100" ] ;
          ev:answer [ ev:name "receipt" ; ev:path "bookResult" ] ; ev:then [ a ev:Signal ; ev:event :Booked ] .
        :Booked a ev:AtomicEvent ; ev:on ev:External ."#,
        bank.address
    );
    let server = Server::start(&rules, &[]);
    server.event("Pay", json!([{"note": "large", "sum": 101}, {"note": "empty", "sum": 0}, {"note": NASTY, "sum": 2}]));
    assert_eq!(bank.got.json(), json!({"note": NASTY, "amount": 200}));
    assert_eq!(
        column(&server.wait_for(1, "firings?rule=Booked"), "receipt"),
        json!([format!("booked {NASTY}")])
    );
    assert_has(
        &server.wait_for(1, "deliveries?state=dead")[0].to_string(),
        &["Client.Empty", "nothing to book"],
    );
    assert_eq!(column(&server.firings("Pay"), "sum"), json!([0, 2]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn pythons_libraries_accept_our_webhooks_and_we_their_events() {
    let hook = Peer::start(&["hook", SECRET]);
    let action = format!("a ev:Webhook ; ev:url 'http://{}/' ; ev:secret 'hook'", hook.address);
    let rules = format!(
        ":A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ {action} ; ev:then [ {action} ; ev:batch 5 ] ] ."
    );
    let server = Server::start(&rules, &[]);
    exits_with(0, &mut python(&["post", &format!("{}/-/events/A", server.url)]));
    let mut got = [(); 4].map(|()| hook.got.json());
    got.sort_by_key(|event| event["fields"]["n"].as_u64());
    assert_eq!(
        got,
        [1, 1, 2, 2].map(|n| json!({"type": "http://example.org/shop/A", "fields": {"n": n}}))
    );
    assert_eq!(server.firings("A").len(), 2);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_openapi_document_is_valid_and_true_and_the_metrics_parse() {
    let down = Receiver::down();
    let rules = format!(
        r#":A a ev:AtomicEvent ; ev:on ev:Change ; ev:name "a \"b\"" ; ev:takeAction [ {} ] .
        :R a ev:ComplexEvent ; ev:stages ( [ ev:await :A ] [ ev:await :A ; ev:within 999 ] ) ."#,
        down.action()
    );
    let server = Server::start(&rules, &[]);
    server.update("INSERT DATA { :s :p 1 }");
    server.api(Method::POST, "sources", json!({"name": "s", "events": []})).expect(201, "");
    assert_has(&exits_with(0, &mut python(&["check", &server.url])), &["triplewire_firings"]);
}
