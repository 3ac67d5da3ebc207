//! A real store, started by `fuseki-compat/stores.sh`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use oxrdf::Quad;
use reqwest::blocking::Client;
use tempfile::TempDir;
use url::form_urlencoded;

use super::{Answer, PREFIXES, Server, client, exits_with, free_address, project, quad_in, send};

const SCRIPT: &str = "fuseki-compat/stores.sh";
/// Tests are too short for Java's optimising compiler to pay.
const QUICK_JVM: (&str, &str) = ("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
/// Leaves out the graphs that Virtuoso comes with.
const USERS_GRAPHS: &str = "FILTER(?graph NOT IN (<http://www.openlinksw.com/schemas/virtrdf#>,
    <http://www.w3.org/ns/ldp#>, <http://localuriqaserver/sparql>,
    <urn:activitystreams-owl:map>, <urn:core:services:sparql>))";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Fuseki,
    /// Jena's engine and TDB2 behind `JenaEndpoint.java`. It is not Fuseki.
    Jena,
    Virtuoso,
    Oxigraph,
    /// `rdflib-endpoint`, which stands for a store that has no dialect of its own.
    Rdflib,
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
            Self::Rdflib => ["/", "/", "/", "/"],
        }
    }
}

/// The stores that tests have finished with, and that [`Store::shared`] hands out again.
static IDLE: Mutex<Vec<Instance>> = Mutex::new(Vec::new());

/// A store's process and files. It is stopped when this is dropped, or when the tests end.
struct Instance {
    kind: Kind,
    port: u16,
    folder: PathBuf,
    /// A shell that stops the store and removes its folder once its input is closed.
    janitor: Child,
}

impl Instance {
    fn start(kind: Kind, parent: &Path, variables: &[(&str, &str)]) -> Self {
        let folder = TempDir::new_in(parent).unwrap().keep();
        let mut janitor = Command::new("sh");
        janitor.args(["-c", r#"read -r _; "$0" stop "$1" "$2"; rm -rf "$2""#]);
        janitor.arg(project(SCRIPT)).arg(kind.name()).arg(&folder);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let instance =
            Self { kind, port: free_address().port(), folder, janitor: janitor.spawn().unwrap() };
        instance.run(variables);
        instance
    }

    fn run(&self, variables: &[(&str, &str)]) {
        let mut script = self.script("start");
        script.arg(self.port.to_string()).arg(&self.folder).envs(variables.iter().copied());
        exits_with(0, &mut script);
    }

    fn script(&self, verb: &str) -> Command {
        let mut script = Command::new(project(SCRIPT));
        script.args([verb, &self.kind.name()]);
        script
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Waiting closes its input.
        drop(self.janitor.wait());
    }
}

pub struct Store {
    pub kind: Kind,
    pub port: u16,
    pub url: String,
    /// It is `None` only while the store is dropped.
    instance: Option<Instance>,
    is_shared: bool,
    client: Client,
}

impl Store {
    /// An empty store with the usual settings, which earlier tests may have used. No other test has
    /// it at the same time.
    pub fn shared(kind: Kind) -> Self {
        let idle = IDLE.lock().unwrap().extract_if(.., |instance| instance.kind == kind).next();
        let instance =
            idle.unwrap_or_else(|| Instance::start(kind, &memory_folder(), &[QUICK_JVM]));
        let store = Self::of(instance, true);
        store.empty();
        store
    }

    /// A new store on disk, as a benchmark needs it.
    #[allow(dead_code, reason = "the benchmarks use this harness too")]
    pub fn start(kind: Kind) -> Self {
        Self::of(Instance::start(kind, Path::new(env!("CARGO_TARGET_TMPDIR")), &[]), false)
    }

    /// A store for a test that stops it, or gives it variables of `stores.sh`.
    pub fn private(kind: Kind, variables: &[(&str, &str)]) -> Self {
        Self::of(
            Instance::start(kind, &memory_folder(), &[variables, &[QUICK_JVM]].concat()),
            false,
        )
    }

    fn of(instance: Instance, is_shared: bool) -> Self {
        let Instance { kind, port, .. } = instance;
        let url = format!("http://127.0.0.1:{port}");
        Self { kind, port, url, instance: Some(instance), is_shared, client: client() }
    }

    fn empty(&self) {
        if self.kind == Kind::Virtuoso {
            let query =
                format!("SELECT DISTINCT ?graph {{ GRAPH ?graph {{ ?s ?p ?o }} {USERS_GRAPHS} }}");
            for row in self.query(&query).json()["results"]["bindings"].as_array().unwrap() {
                self.update(&format!("CLEAR GRAPH <{}>", row["graph"]["value"].as_str().unwrap()));
            }
        } else {
            self.update("DROP ALL");
        }
        assert_eq!(self.dump(), HashSet::new());
    }

    /// Starts it again after [`Self::stop`].
    pub fn run(&self) {
        self.instance.as_ref().unwrap().run(&[QUICK_JVM]);
    }

    pub fn stop(&self) {
        assert!(!self.is_shared, "a test that stops its store needs a private one");
        let instance = self.instance.as_ref().unwrap();
        exits_with(0, instance.script("stop").arg(&instance.folder));
    }

    /// Triplewire in front of this store, or of something at `url` that stands for it. It reconciles only by request.
    pub fn proxy_at(&self, url: &str, rules: &str, flags: &[&str]) -> Server {
        let upstream = format!("{url}{}", self.kind.paths()[0]);
        let usual =
            ["--upstream", &upstream, "--keep-firings", "1000000", "--reconcile-every", "0"];
        Server::start(rules, &[&usual, flags].concat())
    }

    pub fn proxy(&self, rules: &str) -> Server {
        self.proxy_at(&self.url, rules, &[])
    }

    fn post(&self, path: &str, name: &str, text: &str) -> Answer {
        self.post_form(path, name, &[PREFIXES, text].concat())
    }

    fn post_form(&self, path: &str, name: &str, text: &str) -> Answer {
        let form = form_urlencoded::Serializer::new(String::new()).append_pair(name, text).finish();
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

    /// Whether Jena's parser for SPARQL 1.1 takes a text as a query or an update.
    pub fn is_standard_sparql(&self, text: &str) -> bool {
        self.post_form("/ds", "parse", text).status == 204
    }

    /// Every quad of the users, asked of the store itself.
    pub fn dump(&self) -> HashSet<Quad> {
        let rows = |query: &str| {
            self.query(query).expect(200, "").json()["results"]["bindings"]
                .as_array()
                .unwrap()
                .clone()
        };
        if self.kind == Kind::Rdflib {
            return rows("SELECT * { GRAPH ?graph { ?subj ?pred ?obj } }")
                .iter()
                .map(quad_in)
                .collect();
        }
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
                "SELECT * {{ {{ SELECT * {{ GRAPH ?graph {{ ?subj ?pred ?obj }} {USERS_GRAPHS} }}
                 ORDER BY ?graph ?subj ?pred ?obj }} }}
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
        // A failed test may have left requests under way.
        if self.is_shared && !std::thread::panicking() {
            IDLE.lock().unwrap().extend(self.instance.take());
        }
    }
}

/// A folder in memory, where a store's syncs take no time.
fn memory_folder() -> PathBuf {
    let folder = Path::new("/dev/shm");
    if folder.is_dir() { folder.into() } else { env!("CARGO_TARGET_TMPDIR").into() }
}
