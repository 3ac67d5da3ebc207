//! The reply to a request, and what its status means for the delivery.

use std::time::{Duration, SystemTime};

use http::header::RETRY_AFTER;
use http::{HeaderMap, StatusCode};
use triplewire_sparql::limits::QUOTED_CHARS;

use super::charset;
use crate::action::error::{DeliveryError, FailureKind, Result};

/// The statuses that blame the payload. Retrying it would block its key for days.
const PERMANENT_STATUSES: [u16; 5] = [400, 410, 413, 415, 422];
/// The client errors that say nothing about the request itself: it needs a login, came too slowly or too often.
const UNDECIDED_STATUSES: [u16; 5] = [401, 407, 408, 425, 429];

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
    /// Whether the request had a secret in a header, which the reply might repeat.
    pub is_private: bool,
}

impl Reply {
    /// The start of a part of the reply, to follow an error message, unless it could hold a secret.
    pub fn quote(&self, text: &str) -> String {
        let start: String = text.trim().chars().take(QUOTED_CHARS).collect();
        if self.is_private || start.is_empty() { String::new() } else { format!(": {start:?}") }
    }

    /// The body of a 2xx.
    pub fn into_success(self) -> Result<String> {
        self.check_status()?;
        Ok(self.body)
    }

    pub fn check_status(&self) -> Result<()> {
        if self.status.is_success() {
            return Ok(());
        }
        let status = self.status.as_u16();
        let wait =
            (!PERMANENT_STATUSES.contains(&status)).then(|| self.retry_after().unwrap_or_default());
        let is_refusal = self.status.is_client_error() && !UNDECIDED_STATUSES.contains(&status);
        let kind = if is_refusal { FailureKind::Refusal } else { FailureKind::Other };
        Err(DeliveryError::with_wait(self.describe(), wait).of_kind(kind))
    }

    pub fn describe(&self) -> String {
        format!("the receiver answered {}{}", self.status, self.quote(&self.body))
    }

    pub fn is_html(&self) -> bool {
        charset::is_html(&self.headers)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.headers.get(RETRY_AFTER)?.to_str().ok()?;
        if let Ok(seconds) = value.parse() {
            return Some(Duration::from_secs(seconds));
        }
        let date = httpdate::parse_http_date(value).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    }
}
