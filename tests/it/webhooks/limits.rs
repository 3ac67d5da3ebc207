//! Secrets that are URLs or that sign together, and the limits on an action's calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http::{Method, StatusCode};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{
    Daemon, JetStream, PREFIXES, Receiver, SECRET, Server, eventually, free_address,
};

const NEW_SECRET: &str = "whsec_bmV3IGtleSBvZiB0aGlzIHRlc3Q=";

fn start(action: &str, secrets: [(&str, &str); 1]) -> Server {
    let folder = TempDir::new().unwrap();
    let rules = format!(
        "{PREFIXES} :Ping a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ {action} ] ."
    );
    std::fs::write(folder.path().join("rules.ttl"), rules).unwrap();
    Server::start_in(folder, &["--rules", "rules.ttl"], |command| command.envs(secrets))
}

fn pings(count: u32) -> Json {
    (0..count).map(|k| json!({"k": k})).collect()
}

#[test]
fn a_secret_that_is_the_whole_url_shows_nowhere() {
    let receiver =
        Receiver::down().up(|request, _| (StatusCode::GONE, format!("no {}", request.path)));
    let url = format!("{}/services/T0/very-private", receiver.url);
    let action = r#"a ev:Webhook ; ev:url "{{ secret('chat') }}""#;
    let server = start(action, [("TRIPLEWIRE_SECRET_CHAT", &url)]);
    server.event("Ping", json!({}));
    let dead = server.wait_for(1, "deliveries?state=dead");
    assert_eq!(receiver.received()[0].path, "/services/T0/very-private");
    let attempts = format!("/-/api/firings/{}/deliveries", dead[0]["firing"].as_str().unwrap());
    let pages = ["/-/api/deliveries?state=dead", "/-/api/rules/Ping", "/-/metrics", &attempts];
    for text in
        pages.map(|path| server.get(path).expect(200, "").body).into_iter().chain([server.log()])
    {
        assert!(!text.contains("very-private"), "{text}");
    }
    let borrowing =
        format!(":Other a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ {action} ] .");
    server.put_rules("urn:other", &borrowing).expect(422, "whose setting lists its hosts");
}

#[test]
fn a_receiver_can_verify_with_either_of_two_secrets() {
    let receiver = Receiver::accepting();
    let server =
        start(&format!("{}, 'new'", receiver.action()), [("TRIPLEWIRE_SECRET_NEW", NEW_SECRET)]);
    server.event("Ping", json!({}));
    let request = &receiver.wait_for(1)[0];
    for secret in [SECRET, NEW_SECRET] {
        standardwebhooks::Webhook::new(secret)
            .unwrap()
            .verify(request.body.as_bytes(), &request.headers)
            .unwrap();
    }
}

#[test]
fn deliveries_wait_for_their_rate_until_an_edit_raises_it() {
    let receiver = Receiver::accepting();
    let rules = |limit: &str| {
        format!(
            ":Ping a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy '?k' ; ev:takeAction :Tell . :Tell {} ; {limit} .",
            receiver.action()
        )
    };
    let server = Server::start(&rules("ev:maxRate 1 ; ev:per 'PT1H'"), &[]);
    server.event("Ping", pings(40));
    eventually("the first delivery", || (server.list("deliveries?").len() == 39).then_some(()));
    std::thread::sleep(Duration::from_millis(300));
    assert_eq!(receiver.received().len(), 1);
    assert!(server.list("deliveries?").iter().all(|delivery| delivery["attempts"] == 0));
    server.reload(&rules("ev:maxRate 500"));
    assert_eq!(receiver.wait_for(40).len(), 40);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn the_limit_on_calls_at_once_holds_for_all_partitions_of_a_worker() {
    let counts = Arc::new([0, 0, 0].map(AtomicUsize::new));
    let shared = counts.clone();
    let handle = async move || {
        let [open, most, done] = &*shared;
        most.fetch_max(open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        tokio::time::sleep(Duration::from_millis(30)).await;
        open.fetch_sub(1, Ordering::SeqCst);
        done.fetch_add(1, Ordering::SeqCst);
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let address = free_address();
    let listener = runtime.block_on(tokio::net::TcpListener::bind(address)).unwrap();
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());

    let nats = JetStream::start(1);
    let flags = ["--nats", &nats.urls, "--partitions", "4"];
    let rules = format!(
        ":Ping a ev:AtomicEvent ; ev:on ev:External ; ev:partitionBy '?k' ;
           ev:takeAction [ a ev:Webhook ; ev:url 'http://{address}/' ; ev:maxConcurrent 3 ] .
         :Pair a ev:ComplexEvent ; ev:partitionBy '?k' ; ev:stages ( [ ev:await :Ping ] [ ev:await :Ping ] ) ."
    );
    let front = Server::start(&rules, &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("Ping", pings(60));
    let [_, most, done] = &*counts;
    eventually("all calls", || (done.load(Ordering::SeqCst) == 60).then_some(()));
    assert_eq!(most.load(Ordering::SeqCst), 3);
    assert_eq!(
        front.api(Method::DELETE, "rules/Pair/instances", Json::Null).json(),
        json!({"count": 60})
    );
}
