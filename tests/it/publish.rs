//! `ev:Publish`, against a real NATS server.

use std::io::Write;
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::harness::{Lines, NASTY, Process, Server, assert_has, eventually};

const CONFIG: &str = r#"host: 127.0.0.1, max_payload: 4096, jetstream { store_dir: "." }
    authorization { users: [{ user: ann, password: "p@ss", permissions: { publish: { deny: "closed.>" } } }] }"#;
const RULES: &str = r#"
    :A a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ a ev:Publish ; ev:subject "{{ area }}.{{ id }}" ; ev:retryFor 0 ; ev:timeout 2 ;
      ev:then [ a ev:Publish ; ev:subject "orders.done" ; ev:body '{"note": "{{ note }}"}' ] ] .
    :B a ev:AtomicEvent ; ev:on ev:External ; ev:takeAction [ a ev:Publish ; ev:subject "orders.late" ; ev:timeout 1 ] ."#;

struct Nats {
    port: String,
    process: Process,
    _log: Lines,
    _folder: TempDir,
}

impl Nats {
    /// The port -1 is any free one.
    fn start(port: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut command = Command::new("nats-server");
        std::fs::write(folder.path().join("config"), CONFIG).unwrap();
        command
            .args(["--port", port, "--config", "config"])
            .current_dir(&folder)
            .stderr(Stdio::piped());
        let mut process = Process(command.spawn().unwrap());
        let log = Lines::of(process.0.stderr.take().unwrap());
        let port = eventually("NATS to listen", || {
            Some(log.next().split_once("connections on 127.0.0.1:")?.1.to_owned())
        });
        Self { port, process, _log: log, _folder: folder }
    }

    /// Makes a stream of `orders.*`, and gives what is published there.
    fn open_stream(&self) -> Lines {
        let mut socket = TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap();
        let hello = json!({"user": "ann", "pass": "p@ss", "headers": true, "verbose": false});
        let stream = json!({"name": "orders", "subjects": ["orders.*"]}).to_string();
        let create = format!("PUB $JS.API.STREAM.CREATE.orders made {}\r\n{stream}", stream.len());
        write!(socket, "CONNECT {hello}\r\nSUB orders.* 1\r\nSUB made 2\r\n{create}\r\n").unwrap();
        let lines = Lines::of(socket);
        while !lines.next().contains("stream_create_response") {}
        lines
    }
}

/// The subject, the headers and the body of the next message.
fn message(lines: &Lines) -> (String, String, Json) {
    let subject = eventually("a message", || {
        Some(lines.next().strip_prefix("HMSG ")?.split(' ').next()?.to_owned())
    });
    let headers = std::iter::repeat_with(|| lines.next()).take_while(|line| !line.is_empty());
    (subject, headers.collect(), lines.json())
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_field_stays_one_token_and_a_refused_message_is_a_dead_letter() {
    let nats = Nats::start("-1");
    let lines = nats.open_stream();
    let url = format!("nats://ann:p%40ss@127.0.0.1:{}", nats.port);
    let server = Server::start(RULES, &["--publish-nats", &url]);
    server.event("A", json!({"area": "orders", "id": "a.* >\r\n", "note": NASTY}));
    let (subject, headers, body) = message(&lines);
    assert_eq!(
        (&*subject, &body["data"]["fields"]["note"]),
        ("orders.a%2E%2A%20%3E%0D%0A", &json!(NASTY))
    );
    assert_has(
        &headers,
        &[
            "application/cloudevents+json",
            &format!("Nats-Msg-Id: {}", body["id"].as_str().unwrap()),
        ],
    );
    assert_eq!(message(&lines).2, json!({"note": NASTY}));
    server.event("A", json!([{"area": "orders"}, {"area": "closed", "id": 1}, {"area": "unheard", "id": 1}, {"area": "orders", "id": 1, "note": "x".repeat(5_000)}]));
    let dead = json!(server.wait_for(4, "deliveries?state=dead")).to_string();
    assert_has(
        &dead,
        &[
            "a token that is empty",
            "no stream confirmed closed.1",
            "unheard.1: no stream found",
            "size limit",
        ],
    );
    assert!(!(dead + &server.log()).contains("ss@127"));
}

#[test]
#[cfg_attr(not(has_stores), ignore = "needs STORES")]
fn a_message_waits_while_the_server_is_away() {
    let mut nats = Nats::start("-1");
    let server = Server::start(
        RULES,
        &["--publish-nats", &format!("nats://ann:p%40ss@127.0.0.1:{}", nats.port)],
    );
    nats.open_stream();
    server.event("B", json!({"n": 1}));
    server.wait_for_deliveries();
    nats.process.kill();
    server.event("B", json!({"n": 2}));
    eventually("a failed attempt", || {
        server.get("/-/api/deliveries").body.contains("NATS").then_some(())
    });
    let back = Nats::start(&nats.port);
    back.open_stream();
    server.wait_for_deliveries();
    assert_eq!(server.list("deliveries?state=dead"), Vec::<Json>::new());
}
