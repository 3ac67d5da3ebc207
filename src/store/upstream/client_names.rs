//! Finds the name under which the store accepts a client's write.
//!
//! An open store takes any `Authorization` header, so the name in one proves nothing by itself. It counts only if the
//! store turns down the same header with a name that it cannot know. The write is then sent with the real header, and
//! becomes a commit only if the store accepts that.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderValue;
use triplewire_sparql::term::{Name, digest};

use super::{Credentials, Upstream, UpstreamError};
use crate::config::{NAME_CHECK_AGE, NAME_CHECKS};

const UNKNOWN_NAME: &str = "triplewire-no-such-user";

/// Whether the store has turned down each kind of header with the unknown name, and when.
#[derive(Default)]
pub struct NameChecks(Mutex<HashMap<u128, (bool, Duration)>>);

/// The name in a header.
struct Claim {
    name: Name,
    /// The same header with the unknown name.
    forged: String,
    /// It is the same for headers that the store would treat alike.
    key: u128,
}

impl Claim {
    fn of(header: &HeaderValue) -> Option<Self> {
        let (scheme, value) = header.to_str().ok()?.split_once(' ')?;
        if scheme.eq_ignore_ascii_case("basic") {
            let decoded = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
            let (name, password) = decoded.split_once(':')?;
            // Some stores take a token as the password, with any name.
            let forged =
                format!("Basic {}", BASE64_STANDARD.encode(format!("{UNKNOWN_NAME}:{password}")));
            return Some(Self { name: name.into(), key: digest([&forged]), forged });
        }
        // With a second name anywhere in it, the store might read another one than we do.
        let is_plain = value.to_ascii_lowercase().matches("username").count() == 1;
        let (name, rest) = value.strip_prefix("username=\"")?.split_once('"')?;
        (scheme.eq_ignore_ascii_case("digest") && is_plain && !name.contains('\\')).then(|| Self {
            name: name.into(),
            forged: format!("Digest username=\"{UNKNOWN_NAME}\"{rest}"),
            key: digest(["Digest"]),
        })
    }
}

impl Upstream {
    /// The name is empty if it cannot be known.
    pub async fn name_of_client(&self, header: &HeaderValue) -> Result<Name, UpstreamError> {
        let Some(Claim { name, forged, key }) = Claim::of(header) else { return Ok(Name::new()) };
        let checks = || self.name_checks.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = self.time.steady();
        let known = checks().get(&key).copied().filter(|(_, time)| now < *time + NAME_CHECK_AGE);
        let is_checked = match known {
            Some((is_checked, _)) => is_checked,
            None => {
                // The endpoint is looked for with the client's own header.
                self.update_url(&Credentials::Client(Some(header.clone()))).await?;
                let is_checked =
                    match self.try_writing(&Credentials::Client(forged.try_into().ok())).await {
                        Err(error) if error.is_outage() => return Err(error),
                        answer => answer.is_err_and(|error| error.is_denial()),
                    };
                let mut checks = checks();
                if checks.len() >= NAME_CHECKS {
                    checks.clear();
                }
                checks.insert(key, (is_checked, now));
                is_checked
            }
        };
        Ok(if is_checked { name } else { Name::new() })
    }
}
