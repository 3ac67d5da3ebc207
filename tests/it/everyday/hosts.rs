//! An administrator allows a host while the server runs.

use http::Method;
use serde_json::{Value as Json, json};

use crate::harness::{Daemon, JetStream, PREFIXES, Receiver, Server};

fn rule_for(receiver: &Receiver) -> String {
    format!(
        r#":Told a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ a ev:Webhook ; ev:url "{}/hook" ] ."#,
        receiver.url
    )
}

fn allow(server: &Server, host: &str) -> crate::harness::Answer {
    server.api(Method::POST, "hosts", json!({"host": host}))
}

#[test]
fn an_added_host_is_called_until_it_is_removed() {
    let receiver = Receiver::accepting();
    let rule = rule_for(&receiver);
    let mut server = Server::start("", &[]);
    let draft = json!({"graph": "urn:told", "turtle": format!("{PREFIXES}{rule}")});
    assert_eq!(
        server.api(Method::POST, "drafts/check", draft).json()["hosts"],
        json!(["127.0.0.1"])
    );
    server.put_rules("urn:told", &rule).expect(422, "allow-list");
    allow(&server, "127.0.0.1:80").expect(400, "no port");
    allow(&server, "127.0.0.1/32").expect(200, r#""added":["127.0.0.1"]"#);
    server.put_rules("urn:told", &rule).expect(201, "");
    server.reload(":Other a ev:AtomicEvent ; ev:on ev:External .");
    server.restart();
    server.event("Told", json!({}));
    receiver.wait_for(1);
    server.wait_for_deliveries();

    server.api(Method::DELETE, "hosts?host=127.0.0.1", Json::Null).expect(200, r#""added":[]"#);
    server.api(Method::DELETE, "hosts?host=127.0.0.1", Json::Null).expect(404, "");
    server.event("Told", json!({}));
    assert!(
        server.wait_for(1, "deliveries?state=dead")[0]["error"]
            .as_str()
            .unwrap()
            .contains("allow-list")
    );

    allow(&server, "127.0.0.1").expect(200, "");
    server.restart_with(&["--rules", "rules.ttl", "--fixed-hosts"]);
    allow(&server, "localhost").expect(403, "fixed-hosts");
    server.event("Told", json!({}));
    server.wait_for(2, "deliveries?state=dead");
    assert_eq!(receiver.received().len(), 1);
}

#[test]
#[ignore = "needs nats-server"]
fn an_added_host_reaches_the_workers_of_a_cluster() {
    let receiver = Receiver::accepting();
    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "2"];
    let front = Server::start("", &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    allow(&front, "127.0.0.1").expect(200, "");
    front.put_rules("urn:told", &rule_for(&receiver)).expect(201, "");
    front.event("Told", json!({"k": "wanted"}));
    receiver.wait_for(1);
    front.wait_for(1, "firings?about=wanted");
}
