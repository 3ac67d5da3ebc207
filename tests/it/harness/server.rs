//! `triplewire serve` in a folder of its own, and a client for it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use http::{HeaderMap, Method};
use oxrdf::Quad;
use oxrdfio::{RdfFormat, RdfParser};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value as Json;
use tempfile::TempDir;

use super::{
    Lines, PREFIXES, PROGRAM, Process, assert_has, command_for, eventually, free_address, quad_of,
};

pub struct Server {
    process: Process,
    program: PathBuf,
    /// Holds `rules.ttl`, `triplewire-data` and `log`.
    pub folder: TempDir,
    pub flags: Vec<String>,
    pub url: String,
    client: Client,
}

pub fn use_ring() {
    #[allow(deprecated, reason = "it is the provider that the product uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub fn client() -> Client {
    use_ring();
    Client::builder().no_proxy().tls_certs_only([]).timeout(None).build().unwrap()
}

impl Server {
    pub fn start(rules: &str, flags: &[&str]) -> Self {
        Self::start_program(PROGRAM.into(), rules, flags)
    }

    /// The same with any build of Triplewire.
    pub fn start_program(program: PathBuf, rules: &str, flags: &[&str]) -> Self {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write(folder.path().join("rules.ttl"), [PREFIXES, rules].concat()).unwrap();
        let flags = [&["--rules", "rules.ttl"], flags].concat();
        Self::spawn(program, folder, &flags, |command| command)
    }

    pub fn start_in(
        folder: TempDir,
        flags: &[&str],
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        Self::spawn(PROGRAM.into(), folder, flags, prepare)
    }

    fn spawn(
        program: PathBuf,
        folder: TempDir,
        flags: &[&str],
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Self {
        let flags: Vec<_> = flags.iter().map(|flag| flag.to_string()).collect();
        let process = Process(prepare(&mut command(&program, &folder, &flags)).spawn().unwrap());
        let mut server =
            Self { process, program, folder, flags, url: String::new(), client: client() };
        server.wait_until_it_listens();
        server
    }

    pub fn restart_with(&mut self, flags: &[&str]) {
        self.flags = flags.iter().map(|flag| flag.to_string()).collect();
        self.restart();
    }

    /// As [`Self::restart`], on the port that it has.
    pub fn restart_in_place(&mut self) {
        if !self.flags.iter().any(|flag| flag == "--listen") {
            self.flags.extend(["--listen".into(), self.url.replace("http://", "")]);
        }
        self.restart();
    }

    /// Starts again on the same data, with a new port and a new log.
    pub fn restart(&mut self) {
        self.kill();
        self.process = Process(command(&self.program, &self.folder, &self.flags).spawn().unwrap());
        self.wait_until_it_listens();
    }

    fn wait_until_it_listens(&mut self) {
        self.url = eventually("the server to listen", || {
            assert!(
                self.process.0.try_wait().unwrap().is_none(),
                "the server ended:\n{}",
                self.log()
            );
            let log = self.log();
            Some(
                log.split_once("listening on ")?
                    .1
                    .split_once(['\n', '"'])?
                    .0
                    .rsplit_once('/')?
                    .0
                    .to_owned(),
            )
        });
    }

    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    /// The most memory that the process has had, in bytes. It needs Linux.
    pub fn peak_memory(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1_024
    }

    /// The value of a metric, given with its labels and without its prefix. The series must exist.
    #[track_caller]
    pub fn metric(&self, name: &str) -> u64 {
        self.try_metric(name).unwrap_or_else(|| panic!("there is no series {name}"))
    }

    /// The same for a series that may be missing, as a rule's are while a partition has no worker.
    pub fn try_metric(&self, name: &str) -> Option<u64> {
        let start = format!("triplewire_{name} ");
        let all = self.get("/-/metrics").body;
        all.lines().find_map(|line| line.strip_prefix(&start)).map(|value| value.parse().unwrap())
    }

    pub fn signal(&self, name: &str) {
        self.process.signal(name);
    }

    /// As `kill -9`.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Sends SIGTERM, and gives the exit status.
    pub fn terminate(&mut self) -> Option<i32> {
        self.process.signal("TERM");
        eventually("the server to stop", || self.process.0.try_wait().unwrap()).code()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.file("log")).unwrap()
    }

    /// Saves other rules, and gives the log from then until the server has taken or refused them.
    pub fn reload(&self, rules: &str) -> String {
        let before = self.log().len();
        fs::write(self.file("rules.new"), [PREFIXES, rules].concat()).unwrap();
        fs::rename(self.file("rules.new"), self.file("rules.ttl")).unwrap();
        eventually("a reload", || {
            Some(self.log().split_off(before)).filter(|log| log.contains("loaded"))
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn with_body(
        &self,
        method: Method,
        path: &str,
        media_type: &str,
        body: impl AsRef<[u8]>,
    ) -> RequestBuilder {
        self.request(method, path).header("content-type", media_type).body(body.as_ref().to_vec())
    }

    pub fn get(&self, path: &str) -> Answer {
        send(self.request(Method::GET, path))
    }

    pub fn post(&self, path: &str, media_type: &str, body: impl AsRef<[u8]>) -> Answer {
        send(self.with_body(Method::POST, path, media_type, body))
    }

    pub fn try_update(&self, update: &str) -> Answer {
        self.post("/ds/update", "application/sparql-update", [PREFIXES, update].concat())
    }

    /// Gives the commit number, if the update changed something.
    #[track_caller]
    pub fn update(&self, update: &str) -> Option<u64> {
        self.try_update(update).expect(204, "").commit()
    }

    pub fn query(&self, query: &str, accept: &str) -> Answer {
        let request = self.with_body(
            Method::POST,
            "/ds/query",
            "application/sparql-query",
            [PREFIXES, query].concat(),
        );
        send(request.header("accept", accept))
    }

    /// The rows of a SELECT, as lines of TSV.
    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<String> {
        let answer = self.query(query, "text/tab-separated-values").expect(200, "");
        answer.body.lines().skip(1).map(str::to_owned).collect()
    }

    /// The whole dataset, with the store's own blank node labels.
    pub fn quads(&self) -> HashSet<Quad> {
        let body = self.get("/ds?output=nq").expect(200, "").body;
        RdfParser::from_format(RdfFormat::NQuads).for_slice(&body).map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn event(&self, rule: &str, fields: Json) {
        self.post(&format!("/-/events/{rule}"), "application/json", fields.to_string())
            .expect(202, "");
    }

    /// A request to a path under `/-/api/`.
    pub fn api(&self, method: Method, path: &str, body: Json) -> Answer {
        send(self.with_body(
            method,
            &format!("/-/api/{path}"),
            "application/json",
            body.to_string(),
        ))
    }

    pub fn put_rules(&self, graph: &str, rules: &str) -> Answer {
        send(self.with_body(
            Method::PUT,
            &format!("/-/rules/data?graph={graph}"),
            "text/turtle",
            [PREFIXES, rules].concat(),
        ))
    }

    /// Waits until a list under `/-/api/` has this many items.
    #[track_caller]
    pub fn wait_for(&self, count: usize, path_and_query: &str) -> Vec<Json> {
        let items = eventually(path_and_query, || {
            Some(self.list(path_and_query)).filter(|it| it.len() >= count)
        });
        assert_eq!(items.len(), count, "{items:#?}");
        items
    }

    /// Server-sent events, after the given id.
    #[track_caller]
    pub fn follow(&self, path: &str, after: Option<&str>) -> Lines {
        let request = self.request(Method::GET, path).header("accept", "text/event-stream");
        let response =
            after.iter().fold(request, |it, id| it.header("last-event-id", *id)).send().unwrap();
        assert_eq!(response.status(), 200);
        Lines::of(response)
    }

    /// The items of all pages of a list under `/-/api/`.
    pub fn list(&self, path_and_query: &str) -> Vec<Json> {
        let (mut items, mut after) = (Vec::new(), String::new());
        loop {
            let mut page =
                self.get(&format!("/-/api/{path_and_query}{after}")).expect(200, "").json();
            items.append(page["items"].as_array_mut().unwrap());
            let Some(next) = page["next"].as_str() else { return items };
            after = format!("&after={next}");
        }
    }

    pub fn firings(&self, rule: &str) -> Vec<Json> {
        self.list(&format!("firings?rule={rule}"))
    }

    /// The quads for which a rule of [`super::EVERY_QUAD`] fired in one commit.
    pub fn fired_quads(&self, rule: &str, commit: Option<u64>) -> Vec<Quad> {
        let firings = self.firings(rule);
        firings
            .iter()
            .filter(|firing| firing["data"]["commit"].as_u64() == commit)
            .map(quad_of)
            .collect()
    }

    pub fn wait_for_deliveries(&self) {
        let is_done =
            || self.get("/-/api/deliveries?limit=1").json()["items"] == Json::Array(Vec::new());
        eventually("the outbox to empty", || is_done().then_some(()));
    }
}

fn command(program: &Path, folder: &TempDir, flags: &[String]) -> Command {
    let mut command = command_for(program, folder.path());
    command.arg("serve").args(flags);
    if !flags.iter().any(|flag| flag == "--listen") {
        command.args(["--listen", &free_address().to_string()]);
    }
    command.stderr(File::create(folder.path().join("log")).unwrap());
    command
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

pub fn send(request: RequestBuilder) -> Answer {
    let response = request.send().unwrap();
    Answer {
        status: response.status().as_u16(),
        headers: response.headers().clone(),
        body: response.text().unwrap(),
    }
}

impl Answer {
    #[track_caller]
    pub fn expect(self, status: u16, part: &str) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        assert_has(&self.body, &[part]);
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn commit(&self) -> Option<u64> {
        self.header("triplewire-commit").parse().ok()
    }

    pub fn json(&self) -> Json {
        serde_json::from_str(&self.body).unwrap()
    }
}
