//! Messages from and to a real Mosquitto.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use http::Method;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{
    Daemon, JetStream, Mosquitto, MqttClient, Server, assert_has, column, eventually, exits_with,
    free_address,
};

const READING: &str = r#":Reading a ev:AtomicEvent ; ev:on ev:External ; ev:topic "rooms/{{ room }}/reading" ;
    ev:field [ ev:name "n" ; ev:path "/payload/n" ; ev:datatype xsd:integer ]"#;

fn reading(n: impl Into<Json>) -> String {
    json!({"payload": {"n": n.into()}}).to_string()
}

fn start(broker: &Mosquitto, rules: &str) -> Server {
    Server::start(rules, &["--mqtt", &broker.url()])
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn each_message_fires_once_and_in_order_also_if_it_was_sent_while_the_server_was_down() {
    let broker = Mosquitto::start();
    let mut client = broker.client();
    assert!(client.try_publish("rooms/old/reading", reading(0), true));
    let overlapping =
        r#":Hall a ev:AtomicEvent ; ev:on ev:External ; ev:topic "+/hall/#" ; ev:field "none" ."#;
    let mut server = start(&broker, &format!("{READING} . {overlapping}"));
    client.publish("rooms/hall/reading", reading(1));
    client.publish("rooms/cellar/reading", reading(2));
    server.wait_for(2, "firings?rule=Reading");
    assert_eq!(server.terminate(), Some(0));
    for n in 3..6 {
        client.publish("rooms/hall/reading", reading(n));
    }
    server.restart();
    let firings = server.wait_for(5, "firings?rule=Reading");
    assert_eq!(column(&firings, "n"), json!([1, 2, 3, 4, 5]));
    assert_eq!(column(&firings, "room"), json!(["hall", "cellar", "hall", "hall", "hall"]));
    assert_eq!(server.firings("Hall").len(), 4);
    assert_eq!(server.metric("mqtt_up"), 1);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_filter_that_no_rule_has_any_more_is_removed_even_across_a_restart() {
    let broker = Mosquitto::start();
    let mut server = start(&broker, &format!("{} .", READING.replace("/reading", "/#")));
    server.kill();
    fs::write(server.file("rules.ttl"), format!("{}{READING} .", crate::harness::PREFIXES))
        .unwrap();
    server.restart();
    let mut client = broker.client();
    client.publish("rooms/hall/reading", reading(1));
    client.publish("rooms/hall/reading", reading(2));
    assert_eq!(column(&server.wait_for(2, "firings?rule=Reading"), "n"), json!([1, 2]));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_message_that_does_not_convert_is_a_dead_letter_that_a_corrected_rule_takes() {
    let broker = Mosquitto::start();
    let mut server = start(&broker, &format!("{READING} ."));
    let mut client = broker.client();
    client.publish("rooms/hall/reading", reading(1.5));
    client.publish("rooms/hall/reading", b"\xff\x00");
    client.publish("rooms/hall/reading", reading(2));
    assert_eq!(column(&server.wait_for(1, "firings?rule=Reading"), "n"), json!([2]));
    server.wait_for(2, "deliveries?state=dead");
    assert_eq!(server.terminate(), Some(0));
    server.restart();
    let dead = server.list("deliveries?state=dead");
    assert_has(
        dead[0]["error"].as_str().unwrap(),
        &["rooms/hall/reading", "\"1.5\" is not an xsd:integer"],
    );
    assert_eq!(dead[1]["event"]["data"]["fields"]["payloadBase64"], "/wA=");
    let retry = format!("deliveries/{}/retry", dead[0]["id"]);
    server.api(Method::POST, &retry, Json::Null).expect(404, "able to read it");
    server.reload(&format!("{} .", READING.replace("integer", "decimal")));
    server.api(Method::POST, &retry, Json::Null).expect(204, "");
    let fields = &server.firings("Reading").pop().unwrap()["data"]["fields"];
    assert_eq!(*fields, json!({"n": 1.5, "room": "hall"}));
    assert!(
        server.list("deliveries?state=dead").iter().all(|letter| letter["id"] != dead[0]["id"])
    );
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn every_confirmed_message_fires_though_either_side_is_killed_under_load() {
    let mut broker = Mosquitto::start();
    let mut server = start(&broker, &format!("{READING} ."));
    let address = broker.address;
    let (confirmed, is_done) = (AtomicU64::new(0), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                let mut client = eventually("the broker", || MqttClient::connect(address));
                // Mosquitto saves just after it confirms, so it can itself lose the last message before a kill.
                let mut n = confirmed.load(Ordering::Relaxed);
                while client.try_publish("rooms/hall/reading", reading(n), false) {
                    confirmed.store(n, Ordering::Relaxed);
                    n += 1;
                    if is_done.load(Ordering::Relaxed) {
                        return;
                    }
                }
            }
        });
        for round in 1..=7 {
            let goal = confirmed.load(Ordering::Relaxed) + 100;
            eventually("more messages", || {
                (confirmed.load(Ordering::Relaxed) > goal).then_some(())
            });
            match round {
                7 => is_done.store(true, Ordering::Relaxed),
                _ if round % 2 == 0 => broker.daemon.restart(),
                _ => server.restart(),
            }
        }
    });
    let last = confirmed.into_inner();
    let fired = eventually("the last message", || {
        let numbers = column(&server.list("firings?rule=Reading"), "n");
        let fired = BTreeSet::from_iter(numbers.as_array()?.iter().filter_map(Json::as_u64));
        fired.contains(&last).then_some(fired)
    });
    assert_eq!(fired, BTreeSet::from_iter(0..=last));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_published_message_waits_for_the_broker_and_keeps_a_value_within_its_level() {
    let mut broker = Mosquitto::start();
    let server = start(
        &broker,
        r#":Alarm a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction
            [ a ev:Publish ; ev:topic "alarms/{{ room }}" ; ev:body '{"n": {{ n }}}' ; ev:retain true ] ."#,
    );
    let mut client = broker.client();
    client.subscribe("alarms/+");
    server.event("Alarm", (0..50).map(|n| json!({"room": "Küche/#", "n": n})).collect());
    for n in 0..50 {
        let message = client.receive();
        assert_eq!(message.topic, "alarms/Küche%2F%23");
        assert_eq!(message.payload, format!(r#"{{"n": {n}}}"#));
    }
    server.wait_for_deliveries();
    broker.daemon.process.kill();
    server.event("Alarm", json!({"room": "hall", "n": 50}));
    eventually("a failed attempt", || {
        server.list("deliveries?").pop()?["error"].as_str().map(drop)
    });
    broker.daemon.restart();
    server.wait_for_deliveries();
    let mut client = broker.client();
    client.subscribe("alarms/hall");
    assert_eq!(client.receive().payload, r#"{"n": 50}"#);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn tls_and_a_password_let_it_in_and_what_the_broker_refuses_is_shown() {
    let port = free_address().port();
    let broker = Mosquitto::configured(|folder: &TempDir| {
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(folder.path().join("cert.pem"), issued.cert.pem()).unwrap();
        fs::write(folder.path().join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
        fs::write(folder.path().join("rights"), "user ann\ntopic read rooms/#\n").unwrap();
        let mut add_user = Command::new("mosquitto_passwd");
        exits_with(0, add_user.args(["-c", "-b", "users", "ann", "p@ss:word"]).current_dir(folder));
        // Without a cap on its queues, Mosquitto 2.0.11 hangs up in place of refusing a message.
        format!(
            "max_queued_messages 100\nlistener {port} 127.0.0.1\ncertfile cert.pem\nkeyfile key.pem\npassword_file users\nacl_file rights\n"
        )
    });
    let rules = format!(r#"{READING} ; ev:takeAction [ a ev:Publish ; ev:topic "forbidden" ] ."#);
    let authority = broker.daemon.folder().join("cert.pem");
    let start = |password: &str, flags: &[&str]| {
        let url = format!("mqtts://ann:{password}@127.0.0.1:{port}");
        Server::start(&rules, &[&["--mqtt", &url], flags].concat())
    };
    let trusting = ["--mqtt-ca", authority.to_str().unwrap()];
    for (server, cause) in [
        (start("wrong-one", &trusting), "NotAuthorized"),
        (start("p%40ss%3Aword", &[]), "certificate"),
    ] {
        let error = eventually("the rule's error", || {
            server.get("/-/api/rules/Reading").json()["lastError"]["error"]
                .as_str()
                .map(str::to_owned)
        });
        assert_has(&error, &["the MQTT broker is not being read", cause]);
        assert!(!server.log().contains("wrong-one"));
    }
    let server = start("p%40ss%3Aword", &trusting);
    broker.client().publish("rooms/hall/reading", reading(1));
    let error = eventually("a refused delivery", || {
        server.list("deliveries?").pop()?["error"].as_str().map(str::to_owned)
    });
    assert_has(&error, &["the broker refused the message: NotAuthorized"]);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn in_a_cluster_one_front_end_takes_each_message_and_a_worker_keeps_its_dead_letter() {
    let (broker, nats) = (Mosquitto::start(), JetStream::start(1));
    let flags = ["--nats", &nats.urls, "--partitions", "2", "--mqtt", &broker.url()];
    let fronts = [(); 2].map(|()| Server::start(&format!("{READING} ."), &flags));
    let worker = Daemon::worker(&flags);
    fronts[0].wait_for_workers([&worker]);
    let mut client = broker.client();
    for n in 0..10 {
        client.publish("rooms/hall/reading", reading(n));
    }
    client.publish("rooms/hall/reading", reading(10.5));
    fronts[0].wait_for(1, "deliveries?state=dead");
    fronts[0].reload(&format!("{} .", READING.replace("integer", "decimal")));
    eventually("the retry", || {
        let retried = fronts[0].api(Method::POST, "deliveries/dead/retry", Json::Null).json();
        (retried["count"] == 1).then_some(())
    });
    let numbers = column(&fronts[0].wait_for(11, "firings?rule=Reading"), "n");
    let mut numbers = Vec::from_iter(numbers.as_array().unwrap().iter().filter_map(Json::as_f64));
    numbers.sort_by(f64::total_cmp);
    assert_eq!(numbers, Vec::from_iter((0..10).map(f64::from).chain([10.5])));
}

#[test]
fn a_rule_that_publishes_to_its_own_topic_is_warned_of() {
    let rules = r#":Echo a ev:AtomicEvent ; ev:on ev:External ; ev:topic "rooms/{{ room }}/#" ;
        ev:takeAction [ a ev:Publish ; ev:topic "rooms/{{ room }}/seen" ] .
      :Door a ev:AtomicEvent ; ev:on ev:External ; ev:topic "doors/{{ door }}" ;
        ev:takeAction [ a ev:Publish ; ev:topic "doors/{{ door }}/seen" ] ."#;
    let log = Server::start(rules, &[]).log();
    assert_has(&log, &["Echo: it can feed itself in a loop: Echo → Echo"]);
    assert!(!log.contains("Door → Door"), "{log}");
}
