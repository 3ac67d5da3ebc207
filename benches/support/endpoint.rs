//! Any server that speaks SPARQL, Triplewire or a store, behind the same calls.

use std::time::Duration;

use url::form_urlencoded;

use super::harness::{Kind, PREFIXES, Server, Store};
use super::{client, rate};

const CSV: &str = "text/csv";

/// Fires for every write of [`Client::insert`].
pub const TRIGGER: &str = r#":Counted a ev:AtomicEvent ; ev:on ev:Insert ; ev:match "?s :n ?n" ."#;

/// A client belongs to the runtime on which it first makes a call.
pub struct Client {
    http: reqwest::Client,
    /// For queries, updates and the Graph Store Protocol.
    urls: [String; 3],
}

impl Client {
    pub fn at(host: &str, kind: Kind) -> Self {
        let [_, paths @ ..] = kind.paths();
        Self { http: client(), urls: paths.map(|path| format!("{host}{path}")) }
    }

    pub fn of_server(server: &Server) -> Self {
        Self::at(&server.url, Kind::Fuseki)
    }

    pub fn of_store(store: &Store) -> Self {
        Self::at(&store.url, store.kind)
    }

    /// Gives the rows as CSV.
    pub async fn query(&self, query: &str) -> String {
        self.post(&self.urls[0], "application/sparql-query", CSV, [PREFIXES, query].concat()).await
    }

    /// It posts a form, since Virtuoso never answers a query that is posted as it is.
    pub async fn count(&self, pattern: &str) -> usize {
        let query = format!("{PREFIXES}SELECT (COUNT(*) AS ?n) {{ {pattern} }}");
        let form =
            form_urlencoded::Serializer::new(String::new()).append_pair("query", &query).finish();
        let rows = self.post(&self.urls[0], "application/x-www-form-urlencoded", CSV, form).await;
        rows.lines().nth(1).and_then(|row| row.parse().ok()).expect(&rows)
    }

    pub async fn update(&self, update: &str) {
        self.post(&self.urls[1], "application/sparql-update", CSV, [PREFIXES, update].concat())
            .await;
    }

    pub async fn insert(&self, subject: &str, n: usize) {
        self.update(&format!("INSERT DATA {{ :{subject} :n {n} }}")).await;
    }

    pub async fn load(&self, parameters: &str, triples: String) {
        let url = format!("{}?{parameters}", self.urls[2]);
        // Virtuoso answers an upload to a filled graph with a web page, or else with 406.
        self.post(&url, "application/n-triples", "*/*", triples).await;
    }

    async fn post(&self, url: &str, media_type: &str, accept: &str, body: String) -> String {
        let request = self.http.post(url).header("content-type", media_type);
        let answer = request.header("accept", accept).body(body).send().await.unwrap();
        let status = answer.status();
        let body = answer.text().await.unwrap();
        assert!(status.is_success(), "{url} answered {status}: {body}");
        body
    }

    /// Each of 16 clients inserts one new triple after another. Gives how many a second, and in all.
    pub fn insert_for(self, round: usize, time: Duration) -> (f64, usize) {
        let insert = async |client, n| {
            self.insert(&format!("s{round}-{client}-{n}"), n).await;
            true
        };
        let (rate, count, _) = rate(16, time, insert);
        (rate, count)
    }
}
