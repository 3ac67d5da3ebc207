//! Tells who a request comes from.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use argon2::Argon2;
use argon2::password_hash::PasswordVerifier;
use argon2::password_hash::phc::PasswordHash;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::task::block_in_place;
use triplewire_sparql::term::digest;

use super::{Accounts, Right, Roster, TOKEN_PREFIX, token_hash};
use crate::store::upstream::Credentials;

#[derive(Clone)]
pub enum Caller {
    /// Any client, while there are no users.
    Anybody,
    User {
        name: String,
        rights: BTreeSet<Right>,
    },
    Source {
        name: String,
        events: BTreeSet<String>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("{0}")]
    Forbidden(String),
}

impl Caller {
    pub fn require(&self, right: Right) -> Result<(), AccessError> {
        match self {
            Self::Anybody => Ok(()),
            Self::User { rights, .. } if rights.contains(&right) => Ok(()),
            Self::User { .. } => {
                Err(AccessError::Forbidden(format!("this needs the right {right}")))
            }
            Self::Source { .. } => Err(AccessError::Forbidden(format!(
                "this needs the right {right}, and a source may only post its events"
            ))),
        }
    }

    /// What an upstream store is shown on behalf of a caller who has sent this `Authorization`.
    pub fn credentials(&self, authorization: Option<http::HeaderValue>) -> Credentials {
        if let Self::Anybody = self { Credentials::Client(authorization) } else { Credentials::Own }
    }

    pub fn require_any(&self) -> Result<(), AccessError> {
        match self {
            Self::User { rights, .. } if !rights.is_empty() => Ok(()),
            _ => self.require(Right::Read),
        }
    }

    pub fn may_post(&self, event: &str) -> Result<(), AccessError> {
        match self {
            Self::Source { events, .. } if events.contains(event) => Ok(()),
            Self::Source { name, .. } => Err(AccessError::Forbidden(format!(
                "the source {name} is not registered for {event}"
            ))),
            _ => self.require(Right::Write),
        }
    }

    /// The name of the source if the caller is one, and else the empty string.
    pub fn source(&self) -> &str {
        if let Self::Source { name, .. } = self { name } else { "" }
    }
}

impl Accounts {
    /// Finds the caller that an `Authorization` header stands for.
    pub async fn identify(&self, authorization: Option<&str>) -> Result<Caller, AccessError> {
        let roster = self.roster();
        let (scheme, value) =
            authorization.and_then(|header| header.split_once(' ')).unwrap_or_default();
        match (&*scheme.to_ascii_lowercase(), value.trim()) {
            ("bearer", token) if token.starts_with(TOKEN_PREFIX) => source(&roster, token),
            _ if roster.users.is_empty() => Ok(Caller::Anybody),
            ("basic", encoded) => self
                .user(&roster, encoded)
                .await
                .ok_or(AccessError::Unauthenticated("the name or the password is wrong")),
            _ => Err(AccessError::Unauthenticated(
                "give a user's name and password, or a source's token",
            )),
        }
    }

    async fn user(&self, roster: &Roster, encoded: &str) -> Option<Caller> {
        let decoded = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
        let (name, password) = decoded.split_once(':')?;
        // An unknown name takes as long as a known one, so that time does not tell them apart.
        let user = roster.users.get(name);
        let hash = &user.or(roster.users.values().next())?.password;
        let proof = digest([name, hash, password]);
        let verified = || self.verified.lock().unwrap_or_else(PoisonError::into_inner);
        if !verified().contains(&proof) {
            let _permit = self.hashing.acquire().await;
            let fits = || {
                Argon2::default()
                    .verify_password(password.as_bytes(), &PasswordHash::new(hash).ok()?)
                    .ok()
            };
            // Another request may have verified the same password while this one waited.
            if !verified().contains(&proof) {
                block_in_place(fits).and(user)?;
                verified().insert(proof);
            }
        }
        Some(Caller::User { name: name.into(), rights: user?.rights.clone() })
    }
}

fn source(roster: &Roster, token: &str) -> Result<Caller, AccessError> {
    let hash = token_hash(token);
    match roster.sources.iter().find(|(_, source)| source.token == hash) {
        Some((name, source)) if source.active => {
            Ok(Caller::Source { name: name.clone(), events: source.events.clone() })
        }
        Some((name, _)) => {
            Err(AccessError::Forbidden(format!("the source {name} is switched off")))
        }
        None => Err(AccessError::Unauthenticated("no source has this token")),
    }
}
