//! Actions: payloads, signatures, order, retries and dead letters.

mod ids;
mod limits;

use std::net::TcpListener;
use std::time::Duration;

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use crate::harness::{PREFIXES, Received, Receiver, SECRET, Server, eventually, send};

fn counting(action: &str) -> String {
    format!(
        r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?key :n ?n" ; ev:partitionBy "?key" ; ev:takeAction :Tell . :Tell {action} ."#
    )
}

fn n(webhook: &Received) -> u64 {
    webhook.verified()["data"]["fields"]["n"].as_u64().unwrap()
}

fn dead_letters(server: &Server, count: usize) -> Vec<Json> {
    eventually("dead letters", || {
        Some(server.list("deliveries?state=dead")).filter(|dead| dead.len() >= count)
    })
}

#[test]
fn a_firing_arrives_as_a_signed_cloud_event_with_its_causes() {
    let receiver = Receiver::accepting();
    let rules = format!(
        r#":Priced a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :price ?price" .
           :Sold a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?item :soldTo []" .
           :Sale a ev:ComplexEvent ; ev:partitionBy "?item" ; ev:takeAction [ {} ] ;
             ev:stages ( [ ev:await :Priced ; ev:takeAction [ a ev:Log ; ev:body "on offer" ] ] [ ev:await :Sold ] ) ."#,
        receiver.action()
    );
    let server = Server::start(&rules, &[]);
    server.update("INSERT DATA { :hat :price 9.50 }");
    let sale = server.with_body(
        Method::POST,
        "/ds",
        "application/sparql-update",
        [PREFIXES, "INSERT DATA { :hat :soldTo 'hidden' }"].concat(),
    );
    send(sale.header("triplewire-origin", "till")).expect(204, "");

    let webhook = &receiver.wait_for(1)[0];
    let event = webhook.verified();
    let hat = "http://example.org/shop/hat";
    let directory = event["source"].as_str().unwrap().strip_prefix("urn:triplewire:").unwrap();
    let expected = json!({
        "specversion": "1.0", "id": format!("{directory}-4"), "source": event["source"],
        "type": "http://example.org/shop/Sale", "time": server.firings("Sold")[0]["time"], "datacontenttype": "application/json",
        "data": {
            "rule": "Sale", "commit": 2, "origin": "till", "user": "",
            "fields": {"item": hat, "price": 9.5},
            "bindings": {
                "item": {"type": "uri", "value": hat},
                "price": {"type": "literal", "value": "9.50", "datatype": "http://www.w3.org/2001/XMLSchema#decimal"},
            },
            "causes": [
                {"rule": "Priced", "time": server.firings("Priced")[0]["time"], "commit": 1, "fields": {"item": hat, "price": 9.5}},
                {"rule": "Sold", "time": event["time"], "commit": 2, "fields": {"item": hat}},
            ],
        },
    });
    assert_eq!(event, expected);
    assert_eq!(server.firings("Sale"), [expected]);
    assert_eq!(webhook.headers["content-type"], "application/cloudevents+json");
    eventually("the stage's log line", || server.log().contains("on offer").then_some(()));
    assert!(!server.log().contains(&SECRET[6..]));
}

#[test]
fn a_webhook_may_have_its_own_method_headers_and_body() {
    let receiver = Receiver::accepting();
    let action = format!(
        r#"{} ; ev:method "PUT" ; ev:header "X-Tenant: shop" ; ev:body "[1]" ; ev:contentType "text/plain""#,
        receiver.action()
    );
    let server = Server::start(&counting(&action), &[]);
    server.update("INSERT DATA { :a :n 1 }");
    let webhook = &receiver.wait_for(1)[0];
    assert_eq!((&webhook.method, webhook.verified()), (&Method::PUT, json!([1])));
    assert_eq!(
        [&webhook.headers["x-tenant"], &webhook.headers["content-type"]],
        ["shop", "text/plain"]
    );
}

#[test]
fn a_failing_key_keeps_its_order_and_holds_back_no_other() {
    // The first is refused until the other key has come through, and at least once.
    let receiver = Receiver::down().up(|webhook, earlier| {
        let has_come = |wanted| earlier.iter().any(|request| n(request) == wanted);
        let fails = n(webhook) == 1 && !(has_come(1) && has_come(9));
        (
            if fails { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK },
            [("retry-after", "2")],
        )
    });
    let server = Server::start(&counting(&receiver.action()), &[]);
    server.update("INSERT DATA { :a :n 1, 2 }");
    server.update("INSERT DATA { :a :n 3 . :b :n 9 }");
    server.wait_for_deliveries();
    let mut received = receiver.wait_for(5);
    received.retain(|webhook| n(webhook) != 9);
    let mut order: Vec<_> = received.iter().map(n).collect();
    order.dedup();
    assert_eq!(order, [1, 2, 3]);
    assert_eq!(
        (&received[0].body, &received[0].headers["webhook-id"]),
        (&received[1].body, &received[1].headers["webhook-id"])
    );
    assert!(
        received[1].at - received[0].at >= Duration::from_millis(1_990),
        "Retry-After was not honoured"
    );
}

#[test]
fn a_refused_payload_is_a_dead_letter_at_once_and_its_key_goes_on() {
    let receiver =
        Receiver::down().up(|webhook, _| StatusCode::from_u16(n(webhook) as u16).unwrap());
    let mut server = Server::start(&counting(&receiver.action()), &[]);
    server.update("INSERT DATA { :a :n 400, 410, 413, 415, 422, 202 }");
    server.wait_for_deliveries();
    server.restart();
    assert_eq!(
        receiver.wait_for(6).iter().map(n).collect::<Vec<_>>(),
        [400, 410, 413, 415, 422, 202]
    );
    let dead = server.list("deliveries?state=dead&limit=2");
    assert_eq!(dead.len(), 5);
    assert_eq!(
        (&dead[1]["error"], &dead[1]["attempts"]),
        (&json!("the receiver answered 410 Gone"), &json!(1))
    );
    assert_eq!(dead[1]["event"], server.firings("Counted")[1]);
}

#[test]
fn a_redirect_is_not_followed_and_retries_end_in_a_dead_letter() {
    let receiver =
        Receiver::down().up(|_, _| (StatusCode::TEMPORARY_REDIRECT, [("location", "/elsewhere")]));
    let server = Server::start(&counting(&format!("{} ; ev:retryFor 2", receiver.action())), &[]);
    server.update("INSERT DATA { :a :n 1 }");
    let dead = dead_letters(&server, 1);
    let received = receiver.wait_for(2);
    assert!(received.iter().all(|webhook| webhook.path == "/hook"));
    assert_eq!(dead[0]["attempts"], received.len());
}

#[test]
fn a_silent_receiver_times_out_and_holds_back_no_other_action() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let receiver = Receiver::accepting();
    let stuck = format!(
        r#":Counted ev:takeAction [ a ev:Webhook ; ev:url "http://{}/?token=private" ; ev:timeout 0.3 ; ev:retryFor 0 ] ."#,
        silent.local_addr().unwrap()
    );
    let server = Server::start(&(counting(&receiver.action()) + &stuck), &[]);
    server.update("INSERT DATA { :a :n 1, 2 }");
    receiver.wait_for(2);
    assert!(dead_letters(&server, 2)[0]["error"].as_str().unwrap().contains("timed out"));
    assert!(!server.log().contains("private"));
}

#[test]
fn waiting_deliveries_follow_a_corrected_url() {
    let wrong = Receiver::down().up(|_, _| (StatusCode::NOT_FOUND, [("retry-after", "3600")]));
    let right = Receiver::accepting();
    let inline = |actions: &str| {
        format!(
            r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?key :n ?n" ; ev:takeAction {actions} ."#
        )
    };
    let server = Server::start(&inline(&format!("[ {} ]", wrong.action())), &[]);
    server.update("INSERT DATA { :a :n 1, 2 }");
    eventually("a failed attempt", || {
        (server.list("deliveries?")[0]["attempts"] == 1).then_some(())
    });
    server.reload(&inline(&format!("[ a ev:Log ], [ {} ]", right.action())));
    assert_eq!(right.wait_for(2).iter().map(n).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_trigger_query_that_fails_refuses_the_whole_write() {
    let rules = r#":Wide a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :p []" ; ev:select "SELECT ?o { ?s :q ?o }" ."#;
    let server = Server::start(rules, &["--max-trigger-rows", "2"]);
    let refusal = server.try_update("INSERT DATA { :a :p 1 ; :q 1, 2, 3 . :b :p 1 ; :q 4 }");
    refusal.expect(400, "limit of 2 rows");
    assert_eq!((server.firings("Wide").len(), server.quads().len()), (0, 0));
}

#[test]
fn a_rule_whose_queries_time_out_cannot_hold_up_a_write_for_each_quad() {
    let rules = r#":Slow a ev:AtomicEvent ; ev:on ev:Insert ;
          ev:ask "ASK { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?n ?o FILTER(?c + ?f + ?i + ?l + ?o < 0) }" .
        :Quick a ev:AtomicEvent ; ev:on ev:Insert ; ev:ask "ASK { ?subj ?pred ?obj }" ."#;
    let server = Server::start(rules, &["--trigger-timeout", "1", "--query-timeout", "1"]);
    let quads = String::from_iter((0..50).map(|n| format!(":a :p {n} . ")));
    let refusal = server.try_update(&format!("INSERT DATA {{ {quads} }}"));
    refusal.expect(503, "the query timed out after 1 s (trigger-timeout)");
    assert_eq!(server.firings("Quick").len(), 0);
    assert_eq!(server.list("rules")[1]["misses"], json!({"queryFailed": 1}));
}
