//! Tells who a request comes from.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, SystemTime};

use argon2::Argon2;
use argon2::password_hash::PasswordVerifier;
use argon2::password_hash::phc::PasswordHash;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::sync::watch;
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};
use triplewire_sparql::term::{Name, digest};

use super::oidc::ProviderError;
use super::session::SESSION_PREFIX;
use super::{Accounts, Right, Roster, TOKEN_PREFIX, token_hash};
use crate::store::upstream::Credentials;

const WRONG_PASSWORD: AccessError =
    AccessError::Unauthenticated("the name or the password is wrong");

#[derive(Clone)]
pub enum Caller {
    /// Any client, while there are no users.
    Anybody,
    User {
        name: String,
        rights: BTreeSet<Right>,
        /// When its token ends, if it has come with one.
        expires: Option<SystemTime>,
        /// It is closed when its session ends, if it has one.
        session: Option<watch::Receiver<()>>,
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
    #[error("give a Bearer token, or a user's name and password")]
    NoToken,
    #[error("{0}")]
    InvalidToken(String),
    #[error("the OIDC provider has refused the login: {0}")]
    LoginRefused(String),
    #[error("the token cannot be checked now, because {0}")]
    Provider(Arc<ProviderError>),
    #[error("too many wrong passwords for this name have come from your address; try again later")]
    Throttled,
}

impl Caller {
    /// A caller without any right.
    pub fn nobody() -> Self {
        Self::User { name: String::new(), rights: [].into(), expires: None, session: None }
    }

    pub fn has(&self, right: Right) -> bool {
        self.require(right).is_ok()
    }

    /// Ends when the caller's token or session does, and so never for a caller without one.
    pub fn expiry(&self) -> impl Future<Output = ()> + use<> {
        let (expires, session) = match self {
            Self::User { expires, session, .. } => (*expires, session.clone()),
            _ => (None, None),
        };
        let left = expires
            .map_or(Duration::MAX, |end| end.duration_since(SystemTime::now()).unwrap_or_default());
        async move {
            match session {
                Some(mut session) => drop(timeout(left, session.changed()).await),
                None => sleep(left).await,
            }
        }
    }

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

    /// The name of the user if the caller is one, and else the empty string.
    pub fn user(&self) -> Name {
        if let Self::User { name, .. } = self { name.as_str().into() } else { Name::new() }
    }

    /// The name of the source if the caller is one, and else the empty string.
    pub fn source(&self) -> &str {
        if let Self::Source { name, .. } = self { name } else { "" }
    }
}

impl Accounts {
    /// Finds the caller that an `Authorization` header stands for.
    pub async fn identify(
        &self,
        address: IpAddr,
        authorization: Option<&str>,
    ) -> Result<Caller, AccessError> {
        let (scheme, value) =
            authorization.and_then(|header| header.split_once(' ')).unwrap_or_default();
        match (&*scheme.to_ascii_lowercase(), value.trim(), &self.oidc) {
            ("bearer", token, _) if token.starts_with(TOKEN_PREFIX) => {
                source(&self.roster(), token)
            }
            _ if !self.is_closed() => Ok(Caller::Anybody),
            ("bearer", token, _) if token.starts_with(SESSION_PREFIX) => {
                self.resume_session(token).await
            }
            ("bearer", token, Some(oidc)) => oidc.identify(token).await,
            ("basic", encoded, _) => {
                let decoded = BASE64_STANDARD
                    .decode(encoded)
                    .ok()
                    .and_then(|bytes| String::from_utf8(bytes).ok());
                let (name, password) = decoded
                    .as_deref()
                    .and_then(|text| text.split_once(':'))
                    .ok_or(WRONG_PASSWORD)?;
                self.check_password(&self.roster(), address, name, password).await
            }
            (_, _, Some(_)) => Err(AccessError::NoToken),
            (_, _, None) => Err(AccessError::Unauthenticated(
                "give a user's name and password, or a source's token",
            )),
        }
    }

    pub(super) async fn check_password(
        &self,
        roster: &Roster,
        address: IpAddr,
        name: &str,
        password: &str,
    ) -> Result<Caller, AccessError> {
        let turn = self.throttle.turn(address, name).await.ok_or(AccessError::Throttled)?;
        let caller = self.user(roster, name, password).await;
        if caller.is_none() {
            turn.was_wrong();
        }
        caller.ok_or(WRONG_PASSWORD)
    }

    async fn user(&self, roster: &Roster, name: &str, password: &str) -> Option<Caller> {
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
        Some(Caller::User {
            name: name.into(),
            rights: user?.rights.clone(),
            expires: None,
            session: None,
        })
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
