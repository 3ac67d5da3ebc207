//! The mocks that answer for other servers in a rule test.

use std::collections::BTreeMap;
use std::error::Error;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, StatusCode};
use oxrdfio::RdfFormat;
use sparesults::{QueryResultsFormat, QueryResultsSerializer};
use spareval::QueryResults;
use triplewire_engine::rules::{Prefixes, declarations};
use triplewire_sparql::guard::Deadline;
use triplewire_sparql::{Binding, Part, Spelling};
use url::{Url, form_urlencoded};

use super::error::Result;
use super::file::Test;
use crate::action::{DeliveryError, FORWARD_PATH, Message, Reply};
use crate::config::Limits;
use crate::store::document::{Destination, Document};
use crate::store::{Operation, Store, Unnamed};

pub struct MockServers<'t> {
    test: &'t Test,
    endpoints: BTreeMap<Url, Store>,
}

/// Makes a store in memory that holds the quads of a TriG document.
pub fn store_of(trig: &str, prefixes: &Prefixes) -> Result<Store> {
    let text = declarations(prefixes) + trig;
    let document = Document::new(RdfFormat::TriG, text.as_bytes());
    let limits = Limits::default();
    let quads = document.quads(Destination::Dataset, Spelling::Normal, limits.quads())?;
    let store = Store::in_memory()?;
    store.execute(vec![Operation::Insert(quads)], &limits)?;
    Ok(store)
}

impl<'t> MockServers<'t> {
    pub fn new(test: &'t Test, prefixes: &Prefixes) -> Result<Self> {
        let mut endpoints = BTreeMap::new();
        for (url, trig) in &test.endpoints {
            endpoints.insert(url.parse()?, store_of(trig, prefixes)?);
        }
        Ok(Self { test, endpoints })
    }

    pub fn refuses(&self, action: &str) -> bool {
        self.test.fails.iter().any(|name| name == action)
    }

    pub fn accept(&self, action: &str) -> Result<(), DeliveryError> {
        if self.refuses(action) {
            Err(DeliveryError::permanent("the test makes it fail"))
        } else {
            Ok(())
        }
    }

    pub fn reply(&self, message: &Message) -> Result<Reply, DeliveryError> {
        self.accept(&message.sender)?;
        let is_forward = message.url.path().ends_with(FORWARD_PATH);
        let mut reply = Reply {
            status: if is_forward { StatusCode::ACCEPTED } else { StatusCode::OK },
            headers: HeaderMap::new(),
            body: String::new(),
            is_private: false,
        };
        let is_query =
            message.headers.get(ACCEPT).is_some_and(|accept| accept == crate::outside::RESULTS);
        let query = form_urlencoded::parse(message.body.as_bytes())
            .find(|(name, _)| is_query && name == "query");
        match (query, self.test.replies.get(&*message.sender)) {
            (Some((_, query)), _) => {
                reply.body =
                    self.results(&message.url, &query).map_err(DeliveryError::permanent)?;
                reply.headers.insert(
                    CONTENT_TYPE,
                    HeaderValue::from_static(QueryResultsFormat::Json.media_type()),
                );
            }
            (_, Some(toml::Value::String(text))) => reply.body = text.clone(),
            (_, Some(value)) => {
                reply.body = serde_json::to_string(value).map_err(DeliveryError::permanent)?
            }
            _ => {}
        }
        Ok(reply)
    }

    fn results(&self, endpoint: &Url, query: &str) -> Result<String, Box<dyn Error>> {
        let store =
            self.endpoints.get(endpoint).ok_or(format!("the test has no data for {endpoint}"))?;
        let mut query = triplewire_sparql::parse_query(&triplewire_sparql::parser(), query)?;
        triplewire_sparql::bind(
            Part::Pattern(triplewire_sparql::pattern_of(&mut query)),
            super::sandbox::START,
            &|_| Binding::Free,
        );
        let serializer = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
        let write = |results: QueryResults<'_>| -> Result<Vec<u8>, Box<dyn Error>> {
            let QueryResults::Solutions(rows) = results else {
                return Ok(serializer.serialize_boolean_to_writer(
                    Vec::new(),
                    matches!(results, QueryResults::Boolean(true)),
                )?);
            };
            let mut table =
                serializer.serialize_solutions_to_writer(Vec::new(), rows.variables().to_vec())?;
            for row in rows {
                table.serialize(&row?)?;
            }
            Ok(table.finish()?)
        };
        let deadline = Deadline::after(Limits::default().query_timeout);
        Ok(String::from_utf8(store.snapshot()?.query(
            Unnamed::AllGraphs,
            &triplewire_sparql::EVALUATOR,
            query,
            deadline,
            write,
        )??)?)
    }
}
