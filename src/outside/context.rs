//! Fetches the remote contexts of a JSON-LD document.

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError};

use http::header::LINK;
use oxrdfio::{JsonLdProfileSet, LoadedDocument, RdfFormat};
use triplewire_sparql::limits::check_json;

use super::fetcher::{Fetched, Fetcher};
use crate::config::REMOTE_CONTEXTS;
use crate::store::document::ContextLoader;

const JSON_LD: &str = "application/ld+json";

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

impl Fetcher {
    /// A loader for one document. It asks for each context once, whatever comes of that.
    pub fn context_loader(&self) -> ContextLoader {
        let fetcher = self.clone();
        let fetched = Mutex::new(HashMap::new());
        Arc::new(move |url| {
            let mut fetched = fetched.lock().unwrap_or_else(PoisonError::into_inner);
            if fetched.len() == REMOTE_CONTEXTS && !fetched.contains_key(url) {
                return Err(
                    format!("the document has more than the limit of {REMOTE_CONTEXTS}").into()
                );
            }
            let fetch = || fetcher.context(url).map_err(|error| error.to_string());
            let context = fetched.entry(url.to_owned()).or_insert_with(fetch).as_ref();
            let Fetched { url, body, .. } = context.map_err(String::as_str)?;
            let content = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).to_vec();
            let format = RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() };
            Ok(LoadedDocument { url: url.to_string(), content, format })
        })
    }

    fn context(&self, url: &str) -> Result<Fetched> {
        let accept = format!("{JSON_LD}, application/json;q=0.9, */*;q=0.1");

        let mut context = self.get(url, &accept)?;
        if let Some(alternate) = context.json_ld_alternate() {
            context = self.get(context.url.join(alternate)?.as_str(), &accept)?;
        }
        check_json(&context.body)?;
        Ok(context)
    }
}

impl Fetched {
    /// Where a page that is no JSON, such as that of schema.org, says that its JSON-LD is.
    fn json_ld_alternate(&self) -> Option<&str> {
        if self.content_type.as_ref().is_some_and(|content_type| content_type.contains("json")) {
            return None;
        }
        let headers =
            self.headers.get_all(LINK).into_iter().filter_map(|value| value.to_str().ok());
        let mut links =
            headers.flat_map(|links| links.split('<')).filter_map(|link| link.split_once('>'));
        let (target, _) = links.find(|(_, parameters)| {
            parameters.contains("alternate") && parameters.contains(JSON_LD)
        })?;
        Some(target)
    }
}
