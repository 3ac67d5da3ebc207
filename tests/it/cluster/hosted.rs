//! NATS as a hosted service runs it: with credentials, TLS and limits on the account.

use std::fs;

use async_nats::ConnectOptions;
use async_nats::jetstream::stream;
use http::StatusCode;
use nkeys::KeyPair;
use serde_json::json;
use tempfile::TempDir;

use super::{PAIR, PING, pings};
use crate::harness::{
    Certificates, Daemon, JetStream, Operator, Receiver, Server, assert_has, eventually,
    exits_with, triplewire, use_ring,
};

const PUBLISH: &str = ":Ping ev:takeAction [ a ev:Publish ; ev:subject 'pings' ] .";

/// Makes a stream for the subject `pings` unless it is there, and counts its messages.
fn count_pings(nats: &JetStream, login: &ConnectOptions) -> u64 {
    use_ring();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let jetstream =
            async_nats::jetstream::new(login.clone().connect(&nats.urls).await.unwrap());
        let config =
            stream::Config { name: "pings".into(), max_bytes: 1 << 20, ..Default::default() };
        jetstream.get_or_create_stream(config).await.unwrap().cached_info().state.messages
    })
}

/// With these settings for `nats`, a cluster publishes. With the same for `publish-nats`, a single server does.
fn assert_both_publish(nats: &JetStream, login: &ConnectOptions, files: &[(&str, String)]) {
    let flags_of = |setting: &str| {
        let files = files.iter().map(|(name, path)| format!("--{setting}-{name}={path}"));
        Vec::from_iter(files.chain([format!("--{setting}={}", nats.urls)]))
    };
    let rules = [PING, PUBLISH].concat();
    assert_eq!(count_pings(nats, login), 0);

    let flags = flags_of("nats");
    let flags = Vec::from_iter(flags.iter().map(String::as_str).chain(["--partitions=2"]));
    let front = Server::start(&rules, &flags);
    let _worker = Daemon::worker(&flags);
    front.event("Ping", json!({}));

    let flags = flags_of("publish-nats");
    let single = Server::start(&rules, &Vec::from_iter(flags.iter().map(String::as_str)));
    single.event("Ping", json!({}));
    eventually("both messages", || (count_pings(nats, login) == 2).then_some(()));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_credentials_file_opens_an_account_with_small_limits() {
    let operator = Operator::new(json!({
        "disk_storage": 256 << 20, "disk_max_stream_bytes": 20 << 20, "max_bytes_required": true,
        "streams": 10, "consumer": 10,
    }));
    let nats = JetStream::configured(&operator.config);
    let creds = nats.nodes[0].folder().join("user.creds");
    fs::write(&creds, &operator.creds).unwrap();
    let login = ConnectOptions::with_credentials(&operator.creds).unwrap();
    assert_both_publish(&nats, &login, &[("creds", creds.display().to_string())]);
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_nkey_a_private_authority_and_a_client_certificate_work_together() {
    let certificates = Certificates::with_authority();
    certificates.signed("server", "nats", 1, Some("subjectAltName = IP:127.0.0.1"));
    certificates.signed("client", "client", 1, Some("extendedKeyUsage = clientAuth"));
    let user = KeyPair::new_user();
    let [ca, server_cert, server_key, cert, key, nkey] =
        ["authority.crt", "server.crt", "server.key", "client.crt", "client.key", "user.nk"]
            .map(|file| certificates.path(file));
    fs::write(&nkey, format!("{}\n{}\n", user.seed().unwrap(), user.public_key())).unwrap();
    let nats = JetStream::configured(&format!(
        "tls {{ cert_file: {server_cert:?}, key_file: {server_key:?}, ca_file: {ca:?}, verify: true, timeout: 60 }}
        authorization {{ users: [{{ nkey: {} }}] }}",
        user.public_key()
    ));
    let login = ConnectOptions::with_nkey(user.seed().unwrap())
        .add_root_certificates(ca.clone().into())
        .add_client_certificate(cert.clone().into(), key.clone().into());
    assert_both_publish(&nats, &login, &[("nkey", nkey), ("ca", ca), ("cert", cert), ("key", key)]);

    let untrusting = Server::start(&[PING, PUBLISH].concat(), &["--publish-nats", &nats.urls]);
    untrusting.event("Ping", json!({}));
    let is_refused = || untrusting.get("/-/api/deliveries").body.contains("certificate");
    eventually("a refusal", || is_refused().then_some(()));
}

#[test]
fn a_file_of_a_login_is_checked_at_the_start_and_never_quoted() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("conf")).unwrap();
    fs::write(folder.path().join("conf/wrong"), "hush").unwrap();
    for (settings, cause) in [
        ("nats-creds = 'wrong'", "conf/wrong is not a credentials file"),
        ("nats-nkey = 'wrong'", "conf/wrong has no line with a user's seed"),
        ("nats-ca = 'wrong'", "conf/wrong holds no PEM certificate"),
        ("nats-cert = 'wrong'", "give nats-cert and nats-key together"),
        ("nats-creds = 'wrong'\nnats-nkey = 'wrong'", "not both"),
        ("publish-nats-creds = 'wrong'", "need publish-nats"),
    ] {
        let settings = format!("nats = 'nats://nats.invalid'\n{settings}");
        fs::write(folder.path().join("conf/all.toml"), settings).unwrap();
        let output =
            exits_with(2, triplewire(folder.path()).args(["worker", "--config", "conf/all.toml"]));
        assert!(output.contains(cause) && !output.contains("hush"), "{output}");
    }
}

fn requiring_max_bytes(limits: &str) -> JetStream {
    JetStream::configured(&format!(
        "accounts {{ shop {{ users: [{{ user: ann }}], jetstream {{ max_bytes_required: true, {limits} }} }} }}
        no_auth_user: ann"
    ))
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn default_settings_found_a_cluster_in_an_account_that_requires_max_bytes() {
    let nats = requiring_max_bytes("");
    let flags = ["--nats", &nats.urls];
    let front = Server::start(&format!("{PING} {PAIR} ."), &flags);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("Ping", pings(0..20));
    front.wait_for(20, "instances?");
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_bounded_stream_holds_events_back_and_loses_none() {
    let nats = requiring_max_bytes("disk_max_stream_bytes: 16MB");
    let flags = ["--nats", &nats.urls, "--partitions", "1", "--keep-firings", "1"];
    let front = Server::start(PING, &flags);
    for _ in 0..40 {
        front.event("Ping", json!({"text": "x".repeat(500_000)}));
    }
    eventually("the relay to wait", || front.log().contains("holds").then_some(()));
    assert_has(&front.log(), &["the stream's max_bytes"]);
    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    wait_for_firings(&front, 40);
}

/// With one partition, its stream gets 2 MiB.
const SMALL_STREAMS: &str = "max_file: 12MB";
const INSERTED: &str = ":Inserted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match '?s ?p ?o' .";

fn wait_for_firings(front: &Server, count: u64) {
    let firings = || front.get("/-/api/status").json()["firings"].as_u64();
    eventually("all firings", || (firings() == Some(count)).then_some(()));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_bounded_stream_forgets_history_and_keeps_deliveries() {
    let nats = requiring_max_bytes(SMALL_STREAMS);
    let flags = ["--nats", &nats.urls, "--partitions", "1"];
    let receiver = Receiver::down().up(|request, _| {
        if request.path == "/gone" { StatusCode::GONE } else { StatusCode::SERVICE_UNAVAILABLE }
    });
    let hook = |path| format!("[ a ev:Webhook ; ev:url '{}/{path}' ]", receiver.url);
    let rules =
        format!("{INSERTED} {PING} :Ping ev:takeAction {}, {} .", hook("gone"), hook("busy"));
    let front = Server::start(&rules, &flags);
    let mut worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    front.event("Ping", json!({}));
    front.wait_for(1, "deliveries?state=dead");

    // The events of this one write are larger than the whole stream.
    let note = "x".repeat(2_000);
    let triples = String::from_iter((0..1_500).map(|n| format!("<urn:s{n}> <urn:p> '{note}' .")));
    front.update(&format!("INSERT DATA {{ {triples} }}"));
    wait_for_firings(&front, 1_501);
    worker.restart();
    front.update("INSERT DATA { <urn:last> <urn:p> 1 }");
    wait_for_firings(&front, 1_502);
    assert!((2..1_000).contains(&front.firings("Inserted").len()));
    assert_eq!(
        [front.list("deliveries?").len(), front.list("deliveries?state=dead").len()],
        [1, 1]
    );
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn an_event_that_is_too_large_for_a_bounded_stream_is_refused() {
    let nats = requiring_max_bytes(SMALL_STREAMS);
    let flags = ["--nats", &nats.urls, "--partitions", "1"];
    let mut front = Server::start(&format!("{INSERTED} {PING}"), &flags);
    let insert = |bytes| format!("INSERT DATA {{ <urn:s> <urn:p> '{}' }}", "x".repeat(bytes));
    front.try_update(&insert(300_000)).expect(413, "max_bytes");
    let ping = json!({"text": "x".repeat(300_000)}).to_string();
    front.post("/-/events/Ping", "application/json", ping).expect(413, "max_bytes");
    assert!(front.quads().is_empty());

    let worker = Daemon::worker(&flags);
    front.wait_for_workers([&worker]);
    for bytes in 250_000..250_010 {
        front.update(&insert(bytes));
    }
    wait_for_firings(&front, 10);

    nats.nodes[0].signal("KILL");
    front.restart();
    front.try_update(&insert(300_000)).expect(413, "max_bytes");
}
