//! One attempt at a webhook, signed as Standard Webhooks says.

use std::time::{Duration, SystemTime};

use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, Method};
use reqwest::Client;
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use super::Secrets;
use super::retry::Rejection;
use crate::event::Time;
use crate::outside::describe;
use crate::rules::Webhook;

/// Statuses that blame the payload. Retrying it would block its key for days.
const FINAL: [u16; 5] = [400, 410, 413, 415, 422];
/// How much of an answer is read, so that its connection can be used again.
const ANSWER_BYTES: usize = 64 << 10;

pub struct Attempt<'a> {
    pub webhook: &'a Webhook,
    pub id: &'a str,
    pub event: &'a str,
    pub timeout: Duration,
}

impl Attempt<'_> {
    pub async fn send(self, client: &Client, secrets: &Secrets) -> Result<(), Rejection> {
        let request = self.request(client, secrets).map_err(Rejection::passing)?;
        let mut response =
            request.send().await.map_err(|error| Rejection::passing(describe(error)))?;
        let mut read = 0;
        while read < ANSWER_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            read += chunk.len();
        }
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let wait = (!FINAL.contains(&status.as_u16()))
            .then(|| retry_after(response.headers()).unwrap_or_default());
        Err(Rejection { error: format!("the receiver answered {status}"), wait })
    }

    fn request(
        &self,
        client: &Client,
        secrets: &Secrets,
    ) -> Result<reqwest::RequestBuilder, String> {
        let Self { webhook, id, event, timeout } = *self;
        let method =
            Method::from_bytes(webhook.method.as_bytes()).map_err(|error| error.to_string())?;
        let (body, usual_type) = match &webhook.body {
            Some(body) => (body.as_str(), "application/json"),
            None => (event, "application/cloudevents+json"),
        };
        let timestamp = Time::from(SystemTime::now()).0 / 1_000;
        let mut request =
            client.request(method, &webhook.url).timeout(timeout).body(body.to_owned());
        request = request.header(HEADER_WEBHOOK_ID, id).header(HEADER_WEBHOOK_TIMESTAMP, timestamp);
        if let Some(name) = &webhook.secret {
            let signer = secrets
                .signer(name)
                .map_err(|help| format!("the secret {name:?} is not set up; {help}"))?;
            let signature =
                signer.sign(id, timestamp, body.as_bytes()).map_err(|error| error.to_string())?;
            request = request.header(HEADER_WEBHOOK_SIGNATURE, signature);
        }
        if webhook.headers.iter().all(|(name, _)| CONTENT_TYPE != name.as_str()) {
            request =
                request.header(CONTENT_TYPE, webhook.content_type.as_deref().unwrap_or(usual_type));
        }
        Ok(webhook
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(name, value)))
    }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until_date =
        || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().ok().map(Duration::from_secs).or_else(until_date)
}
