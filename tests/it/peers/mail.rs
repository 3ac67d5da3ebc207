//! Which refusals of a real SMTP server make a dead letter, and which are retried.

use serde_json::{Value as Json, json};

use crate::harness::{Peer, Server, assert_has, eventually};

const RULES: &str = r#":A a ev:AtomicEvent ; ev:on ev:External ;
    ev:takeAction [ a ev:Mail ; ev:to "{{ to }}", "{{ also }}" ] ."#;

fn mail(to: &str) -> Json {
    json!({"to": to, "also": ""})
}

/// The error of the first failed attempt, and whether it made a dead letter.
fn first_failure(server: &Server) -> (String, bool) {
    let error_in = |list| Some(server.list(list).first()?["error"].as_str()?.to_owned());
    eventually("a failed attempt", || match error_in("deliveries?state=dead") {
        Some(error) => Some((error, true)),
        None => Some((error_in("deliveries?")?, false)),
    })
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_mail_that_the_server_can_never_take_is_a_dead_letter_and_its_key_goes_on() {
    let smtp = Peer::start(&["smtp"]);
    let url = format!("smtp://{}", smtp.address);
    let server = Server::start(RULES, &["--smtp", &url, "--mail-from", "shop@bücher.example"]);
    let crowd = json!({"to": "a@example.org", "also": "one-too-many@example.org"});
    server.event("A", json!([mail("jörg@example.org"), crowd, mail("joerg@müller.example")]));
    let (error, is_dead) = first_failure(&server);
    assert!(is_dead, "{error}");
    let dead = json!(server.wait_for(2, "deliveries?state=dead")).to_string();
    assert_has(&dead, &["SMTPUTF8", "too many recipients"]);
    let taken = smtp.got.json();
    assert_eq!(taken["to"], json!(["joerg@xn--mller-kva.example"]));
    assert_eq!(taken["headers"]["from"], "shop@xn--bcher-kva.example");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_server_with_smtputf8_takes_any_address() {
    let smtp = Peer::start(&["smtp", "utf8"]);
    let server = Server::start(RULES, &["--smtp", &format!("smtp://{}", smtp.address)]);
    server.event("A", mail("jörg@example.org"));
    assert_eq!(smtp.got.json()["to"], json!(["jörg@example.org"]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn what_is_no_fault_of_the_mail_is_retried() {
    let open = Peer::start(&["smtp"]);
    let closed = Peer::start(&["smtp", "closed"]);
    let plain = format!("smtp://{}", open.address);
    let usual = "a@example.org";
    for (url, from, to, cause) in [
        (plain.clone(), usual, "busy@example.org", "try again later"),
        (plain.clone(), "jörg@example.org", usual, "SMTPUTF8"),
        (plain + "?tls=required", usual, "jörg@example.org", "STARTTLS"),
        (format!("smtp://ann:secret@{}", open.address), usual, usual, "authentication"),
        (format!("smtp://{}", closed.address), usual, usual, "no service for you"),
    ] {
        let server = Server::start(RULES, &["--smtp", &url, "--mail-from", from]);
        server.event("A", mail(to));
        let (error, is_dead) = first_failure(&server);
        assert!(error.contains(cause) && !is_dead, "{cause}: {error}");
    }
}
