//! A real store, started by `fuseki-compat/stores.sh`.

use std::collections::HashSet;
use std::net::TcpListener;
use std::process::Command;
use std::sync::Mutex;

use oxrdf::Quad;
use reqwest::blocking::Client;
use tempfile::TempDir;
use url::form_urlencoded;

use super::{Answer, PREFIXES, Server, client, exits_with, project, quad_in, send};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Fuseki,
    /// Jena's engine and TDB2 behind `JenaEndpoint.java`. It is not Fuseki.
    Jena,
    Virtuoso,
    Oxigraph,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What `--upstream` ends in, and the paths for queries, updates and the Graph Store Protocol.
    pub fn paths(self) -> [&'static str; 4] {
        match self {
            Self::Fuseki | Self::Jena => ["/ds", "/ds/sparql", "/ds/update", "/ds/data"],
            Self::Virtuoso => ["/sparql", "/sparql", "/sparql", "/sparql-graph-crud"],
            Self::Oxigraph => ["", "/query", "/update", "/store"],
        }
    }
}

pub struct Store {
    pub kind: Kind,
    pub port: u16,
    pub url: String,
    folder: TempDir,
    client: Client,
}

impl Store {
    pub fn start(kind: Kind) -> Self {
        Self::start_with(kind, &[])
    }

    /// The variables are those of `stores.sh`.
    pub fn start_with(kind: Kind, variables: &[(&str, &str)]) -> Self {
        let (port, folder) = (two_ports(), TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let store =
            Self { kind, port, url: format!("http://127.0.0.1:{port}"), folder, client: client() };
        store.run(variables);
        store
    }

    pub fn run(&self, variables: &[(&str, &str)]) {
        let mut script = self.script("start");
        exits_with(
            0,
            script
                .arg(self.port.to_string())
                .arg(self.folder.path())
                .envs(variables.iter().copied()),
        );
    }

    pub fn stop(&self) {
        drop(self.script("stop").arg(self.folder.path()).status());
    }

    fn script(&self, verb: &str) -> Command {
        let mut script = Command::new(project("fuseki-compat/stores.sh"));
        script.args([verb, &self.kind.name()]);
        script
    }

    /// Triplewire in front of this store, or of something at `url` that stands for it.
    pub fn proxy_at(&self, url: &str, rules: &str, flags: &[&str]) -> Server {
        let upstream = format!("{url}{}", self.kind.paths()[0]);
        Server::start(
            rules,
            &[&["--upstream", &upstream, "--keep-firings", "1000000"], flags].concat(),
        )
    }

    pub fn proxy(&self, rules: &str) -> Server {
        self.proxy_at(&self.url, rules, &[])
    }

    fn post(&self, path: &str, name: &str, text: &str) -> Answer {
        let form = form_urlencoded::Serializer::new(String::new())
            .append_pair(name, &[PREFIXES, text].concat())
            .finish();
        let request = self.client.post(format!("{}{path}", self.url)).body(form);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        send(request.header("accept", "application/sparql-results+json"))
    }

    pub fn query(&self, query: &str) -> Answer {
        self.post(self.kind.paths()[1], "query", query)
    }

    pub fn update(&self, update: &str) -> Answer {
        self.post(self.kind.paths()[2], "update", update)
    }

    /// Every quad of the users, asked of the store itself.
    pub fn dump(&self) -> HashSet<Quad> {
        let rows = |query: &str| {
            self.query(query).expect(200, "").json()["results"]["bindings"]
                .as_array()
                .unwrap()
                .clone()
        };
        if self.kind != Kind::Virtuoso {
            return rows(
                "SELECT * { { ?subj ?pred ?obj } UNION { GRAPH ?graph { ?subj ?pred ?obj } } }",
            )
            .iter()
            .map(quad_in)
            .collect();
        }
        let mut quads = HashSet::new();
        loop {
            let page = rows(&format!(
                "SELECT * {{ {{ SELECT * {{ GRAPH ?graph {{ ?subj ?pred ?obj }} FILTER(?graph NOT IN (
                   <http://www.openlinksw.com/schemas/virtrdf#>, <http://www.w3.org/ns/ldp#>,
                   <http://localuriqaserver/sparql>)) }} ORDER BY ?graph ?subj ?pred ?obj }} }}
                 OFFSET {} LIMIT 10000",
                quads.len()
            ));
            let before = quads.len();
            quads.extend(page.iter().map(quad_in));
            if quads.len() == before {
                return quads;
            }
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Virtuoso takes the next port too. These are below the range that the system hands out.
fn two_ports() -> u16 {
    static TAKEN: Mutex<u16> = Mutex::new(0);
    let mut taken = TAKEN.lock().unwrap();
    loop {
        *taken += 2;
        let port = 10_000 + (std::process::id() % 40) as u16 * 500 + *taken;
        if [port, port + 1].iter().all(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()) {
            return port;
        }
    }
}
