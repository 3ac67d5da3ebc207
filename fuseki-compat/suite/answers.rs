//! The same requests, sent to a store directly and through Triplewire.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Command;

use http::Method;
use oxrdf::Quad;
use serde::Deserialize;
use url::form_urlencoded;

use super::mirror::Mirror;
use crate::docs::{blocks, checkout, fits};
use crate::harness::{
    Answer, EVERY_QUAD, Kind, PREFIXES, Server, Store, client, exits_with, isomorphic, project,
    send,
};

#[derive(Deserialize)]
struct Requests {
    requests: Vec<Request>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    query: Option<String>,
    update: Option<String>,
    /// A method of the Graph Store Protocol.
    graph: Option<String>,
    #[serde(default)]
    parameters: String,
    #[serde(default)]
    turtle: String,
    accept: Option<String>,
    #[serde(default)]
    differs: BTreeMap<String, String>,
}

impl Request {
    /// Only the host differs between the two ways.
    fn send(&self, host: &str, kind: Kind) -> Answer {
        let [_, queries, updates, graphs] =
            kind.paths().map(|path| format!("{host}{path}?{}", self.parameters));
        let form = |url, name, text: &str| {
            let form = form_urlencoded::Serializer::new(String::new())
                .append_pair(name, &[PREFIXES, text].concat())
                .finish();
            client()
                .post(url)
                .header("content-type", "application/x-www-form-urlencoded")
                .body(form)
        };
        let request = match self {
            Self { query: Some(query), .. } => form(queries, "query", query),
            Self { update: Some(update), .. } => form(updates, "update", update),
            Self { graph: Some(method), turtle, .. } if turtle.is_empty() => {
                client().request(method.parse().unwrap(), graphs)
            }
            Self { graph, turtle, .. } => {
                let method: Method = graph.as_ref().unwrap().parse().unwrap();
                client()
                    .request(method, graphs)
                    .header("content-type", "text/turtle")
                    .body(turtle.clone())
            }
        };
        send(request.header("accept", self.accept.as_deref().unwrap_or("*/*")))
    }

    /// A read must be answered alike. A write must succeed or fail alike, and leave the same data.
    fn compare(&self, [direct, proxied]: [&(Answer, HashSet<Quad>); 2]) -> Result<(), String> {
        let is_read = self.query.is_some() || self.graph.as_deref() == Some("GET");
        let gist = |(answer, _): &(Answer, _)| match answer.status {
            200 if is_read => format!("{} {}", answer.header("content-type"), answer.body),
            status if is_read || matches!(status, 201 | 404) => status.to_string(),
            status => (status < 300).to_string(),
        };
        if gist(direct) != gist(proxied) {
            return Err(format!(
                "{} {:.200} became {} {:.200}",
                direct.0.status, direct.0.body, proxied.0.status, proxied.0.body
            ));
        }
        isomorphic(proxied.1.iter().collect(), direct.1.iter().collect())
    }
}

pub fn compare(kind: Kind) {
    let text = std::fs::read_to_string(project("fuseki-compat/requests.toml")).unwrap();
    let Requests { requests } = toml::from_str(&text).unwrap();
    let mut wrong = Vec::new();
    // Each way has a store of its own, which is given the same data again after any difference.
    let stores = [(); 3].map(|()| Store::shared(kind));
    let proxies = [stores[1].proxy(EVERY_QUAD), stores[2].proxy("")];
    let hosts = [&stores[0].url, &proxies[0].url, &proxies[1].url];
    let mut mirror = Mirror::default();
    for request in &requests {
        let results: Vec<_> = hosts
            .iter()
            .zip(&stores)
            .map(|(host, store)| (request.send(host, kind), store.dump()))
            .collect();
        mirror.check(&proxies[0], &stores[1], &format!("{request:?}"));
        let verdicts = [1, 2].map(|way| request.compare([&results[0], &results[way]]));
        if verdicts.iter().any(Result::is_err) != request.differs.contains_key(&kind.name()) {
            wrong.push(format!("{request:?}\n{verdicts:?}\n"));
        }
        for proxy in proxies.iter().filter(|_| verdicts.iter().any(Result::is_err)) {
            let quads: String = results[0].1.iter().map(|quad| format!("{quad} .\n")).collect();
            send(proxy.with_body(Method::PUT, "/ds", "application/n-quads", quads)).expect(200, "");
        }
    }
    assert!(wrong.is_empty() && requests.len() > 40, "{}", wrong.join("\n"));
}

/// It is written by hand, since HTTP clients refuse such a URL. The connection is used for several requests.
pub fn long_url(kind: Kind) {
    let store = Store::shared(kind);
    for server in [store.proxy(""), Server::start("", &[])] {
        let address = server.url.trim_start_matches("http://");
        let mut connection = BufReader::new(TcpStream::connect(address).unwrap());
        for (length, name, status) in [
            (10, "query", "200"),
            (61_000, "query", "200"),
            (500_000, "query", "200"),
            (70_000, "update", "414"),
        ] {
            let url = format!("/ds?{name}=ASK{}%7B%7D", "+".repeat(length));
            let request = format!(
                "GET {url} HTTP/1.1\r\nHost: {address}\r\nAccept: application/sparql-results+json\r\n\r\n"
            );
            connection.get_mut().write_all(request.as_bytes()).unwrap();
            let mut lines = connection.by_ref().lines().map(Result::unwrap);
            let first =
                lines.find_map(|line| Some(line.split_once("HTTP/1.1 ")?.1.to_owned())).unwrap();
            assert!(first.starts_with(status), "{length}: {first}");
        }
    }
}

pub fn python_clients(kind: Kind) {
    let store = Store::shared(kind);
    let server = store.proxy(EVERY_QUAD);
    let [_, queries, updates, _] = kind.paths();
    for [queries, updates] in [[queries, updates], ["/ds/sparql", "/ds/update"]] {
        let mut python = Command::new("python3");
        python.arg(project("fuseki-compat/clients.py")).env("no_proxy", "*");
        exits_with(0, python.args([queries, updates].map(|path| format!("{}{path}", server.url))));
    }
    assert_eq!(Mirror::default().count(&server, &store, "clients.py"), [16, 16]);
}

pub fn guide(kind: Kind) {
    let store = Store::shared(kind);
    let blocks = blocks("fuseki-compat/README.md");
    let serve = blocks[0]
        .1
        .replace("http://localhost:3030/ds", &format!("{}{}", store.url, kind.paths()[0]));
    let server = Server::start_in(
        checkout(),
        &Vec::from_iter(serve.split_whitespace().skip(2)),
        |command| command,
    );
    let lines = blocks[1].1.replace("localhost:3131", &server.url).replace("curl", "curl -s");
    let output = exits_with(0, Command::new("sh").args(["-ec", &lines]).env("no_proxy", "*"));
    assert!(fits(&output, &blocks[2].1) && store.dump().len() == 1, "{output}");
}
