//! Statuses and media types, against those of Fuseki.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde::Deserialize;

use crate::harness::{Process, Server, eventually, free_address, project};

#[derive(Deserialize)]
struct Answers {
    requests: Vec<Request>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    send: String,
    r#type: Option<String>,
    accept: Option<String>,
    #[serde(default)]
    body: String,
    fuseki: String,
    triplewire: Option<String>,
    why: Option<String>,
}

#[test]
fn the_embedded_endpoint_answers_as_fuseki_but_for_listed_reasons() {
    let server = Server::start("", &[]);
    compare(server.url.trim_start_matches("http://"), |request| {
        assert_eq!(request.triplewire.is_some(), request.why.is_some(), "{request:?}");
        request.triplewire.as_ref().unwrap_or(&request.fuseki)
    });
}

#[test]
#[cfg_attr(not(has_fuseki_jar), ignore = "needs FUSEKI_JAR")]
fn fuseki_itself_answers_as_listed() {
    let address = free_address();
    let mut java = Command::new("java");
    java.args([
        "-jar",
        &std::env::var("FUSEKI_JAR").unwrap(),
        "--port",
        &address.port().to_string(),
    ]);
    java.args(["--localhost", "--ping", "--update", "--mem", "/ds"])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _fuseki = Process(java.spawn().unwrap());
    eventually("Fuseki to listen", || TcpStream::connect(address).ok());
    compare(&address.to_string(), |request| &request.fuseki);
}

fn compare(address: &str, expected: impl Fn(&Request) -> &String) {
    let text = std::fs::read_to_string(project("fuseki-compat/answers.toml")).unwrap();
    let Answers { requests } = toml::from_str(&text).unwrap();
    assert!(requests.len() > 100);
    let answers = requests.iter().map(|request| (exchange(address, request), request));
    let wrong: Vec<_> = answers.filter(|(answer, request)| answer != expected(request)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Written by hand, since HTTP clients add an `Accept` of their own.
fn exchange(address: &str, request: &Request) -> String {
    let Request { send, body, .. } = request;
    let mut head = format!(
        "{send} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nContent-Length: {}\r\n",
        body.len()
    );
    for (name, value) in [("Content-Type", &request.r#type), ("Accept", &request.accept)] {
        head.extend(value.iter().map(|value| format!("{name}: {value}\r\n")));
    }
    let (mut connection, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    connection.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
    connection.read_to_string(&mut answer).unwrap();
    let head = answer.split("\r\n\r\n").next().unwrap().to_lowercase();
    let media_type =
        head.lines().find_map(|line| line.strip_prefix("content-type: ")?.split(';').next());
    format!("{} {}", &head[9..12], media_type.unwrap_or_default()).trim().to_owned()
}
