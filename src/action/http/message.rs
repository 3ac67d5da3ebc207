//! An HTTP request, signed as Standard Webhooks says.

use std::time::{Duration, SystemTime};

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};
use triplewire_sparql::term::{Name, Time};
use url::Url;

use crate::action::error::{DeliveryError, Result};
use crate::action::secrets;

pub struct Message {
    /// The name of the action, or of the rule whose condition sends the request.
    pub sender: Name,
    pub method: Method,
    pub url: Url,
    /// Whether the request may go only to a host of the allow-list.
    pub is_guarded: bool,
    pub headers: HeaderMap,
    pub body: String,
    pub timeout: Duration,
    /// Whether the body of the reply matters.
    pub wants_reply: bool,
    /// Whether values are taken from that body, so that none of its characters may be lost.
    pub needs_exact_text: bool,
    /// Whether the URL or a header has a secret, which the reply might repeat.
    pub is_private: bool,
    /// The `webhook-id`.
    pub id: String,
    /// The values of the secrets that sign the request, until they have done so.
    pub signing_keys: Vec<String>,
}

impl Message {
    pub fn append_header(&mut self, name: &str, value: &str) -> Result<()> {
        let name = HeaderName::try_from(name).map_err(DeliveryError::permanent)?;
        self.headers.append(name, header_value(value)?);
        Ok(())
    }

    /// Adds a header, unless the rule has given it.
    pub fn with_default_header(mut self, name: HeaderName, value: &str) -> Result<Self> {
        self.headers.entry(name).or_insert(header_value(value)?);
        Ok(self)
    }

    /// Completes the request, and signs it.
    pub fn with_body(mut self, content_type: &str, body: String) -> Result<Self> {
        let seconds = Time::from(SystemTime::now()).0 / 1_000;
        self.headers.insert(HEADER_WEBHOOK_ID, header_value(&self.id)?);
        self.headers.insert(HEADER_WEBHOOK_TIMESTAMP, seconds.into());
        let mut signatures = Vec::new();
        for key in self.signing_keys.drain(..) {
            let signer = secrets::signer(&key).map_err(DeliveryError::transient)?;
            signatures.push(
                signer
                    .sign(&self.id, seconds, body.as_bytes())
                    .map_err(DeliveryError::permanent)?,
            );
        }
        if !signatures.is_empty() {
            self.headers.insert(HEADER_WEBHOOK_SIGNATURE, header_value(&signatures.join(" "))?);
        }
        self.body = body;
        self.with_default_header(CONTENT_TYPE, content_type)
    }
}

fn header_value(value: &str) -> Result<HeaderValue> {
    value.try_into().map_err(DeliveryError::permanent)
}
