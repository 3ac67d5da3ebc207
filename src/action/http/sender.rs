//! Sends a request over the network, and reads its reply as text.

use http::HeaderMap;

use triplewire_engine::limits::MESSAGE_BYTES;

use super::{Message, Reply, charset, multipart};
use crate::action::error::{DeliveryError, FailureKind, Result};
use crate::outside::{AllowList, HttpClient, Redirects, RequestError, read_body};
use crate::xml::XmlError;

/// How much of a reply that nobody needs is read, so that its connection can be used again.
const UNWANTED_BYTES: usize = 64 << 10;

pub struct HttpSender {
    /// The client for any host.
    trusted: HttpClient,
    /// The client for the hosts of the allow-list.
    guarded: HttpClient,
}

impl HttpSender {
    pub fn new(allowed: AllowList) -> reqwest::Result<Self> {
        Ok(Self {
            trusted: HttpClient::new(None, Redirects::Return)?,
            guarded: HttpClient::new(Some(allowed), Redirects::Return)?,
        })
    }

    pub async fn send(&self, message: Message) -> Result<Reply> {
        let client = if message.is_guarded { &self.guarded } else { &self.trusted };
        let request = client
            .request(message.method, message.url)
            .map_err(DeliveryError::permanent)?
            .headers(message.headers)
            .body(message.body)
            .timeout(message.timeout);
        let mut response = request.send().await.map_err(|error| match error.into() {
            RequestError::NotAllowed(refusal) => DeliveryError::permanent(refusal),
            error => DeliveryError::transient(error),
        })?;
        let is_needed = message.wants_reply && response.status().is_success();
        let limit = if message.wants_reply { MESSAGE_BYTES } else { UNWANTED_BYTES };
        let bytes = match read_body(&mut response, limit).await {
            Ok(bytes) => bytes,
            Err(cause) if is_needed => return Err(DeliveryError::transient(cause)),
            Err(_) => Vec::new(),
        };
        let must_be_exact = is_needed && message.needs_exact_text;
        let body = match multipart::root(response.headers(), &bytes) {
            Some(root) => decode(&root.headers, &root.bytes, must_be_exact)?,
            None => decode(response.headers(), &bytes, must_be_exact)?,
        };
        Ok(Reply {
            status: response.status(),
            headers: response.headers().clone(),
            body,
            is_private: message.is_private,
        })
    }
}

fn decode(headers: &HeaderMap, bytes: &[u8], must_be_exact: bool) -> Result<String> {
    match charset::decode(headers, bytes) {
        Ok(text) => Ok(text),
        Err(XmlError::Limit(exceeded)) if must_be_exact => Err(DeliveryError::transient(exceeded)),
        // A web page may name its encoding in its own markup, and is only ever quoted.
        Err(error) if must_be_exact && !charset::is_html(headers) => {
            Err(DeliveryError::permanent(format!("the reply cannot be read: {error}"))
                .of_kind(FailureKind::Unreadable))
        }
        Err(_) => Ok(charset::decode_lossy(headers, bytes)),
    }
}
