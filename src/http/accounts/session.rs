//! The sessions of the console, each of which stands for a login. They are kept only in memory.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use indexmap::IndexMap;
use tokio::sync::watch;
use triplewire_sparql::term::Name;

use super::oidc::Grant;
use super::{AccessError, Accounts, Caller, random_text, token_hash};
use crate::config::{ALL_SESSIONS, SESSION_LIFE, USER_SESSIONS};

pub const SESSION_PREFIX: &str = "twl_";

/// By the hashes of their tokens, oldest first.
#[derive(Default)]
pub struct Sessions(Mutex<IndexMap<String, Arc<Session>>>);

struct Session {
    user: Name,
    end: SystemTime,
    login: Login,
    /// Feeds and subscriptions end when it is dropped.
    alive: watch::Sender<()>,
}

enum Login {
    /// The stored hash of the password. The session ends when the user gets another.
    Password(String),
    /// It is locked while it is renewed.
    Provider(tokio::sync::Mutex<Grant>),
}

impl Sessions {
    fn lock(&self) -> MutexGuard<'_, IndexMap<String, Arc<Session>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the new session's token.
    fn begin(&self, user: Name, login: Login) -> String {
        let now = SystemTime::now();
        let mut all = self.lock();
        all.retain(|_, session| session.end > now);
        let own = Vec::from_iter((0..all.len()).filter(|index| all[*index].user == user));
        if own.len() >= USER_SESSIONS {
            all.shift_remove_index(own[0]);
        } else if all.len() >= ALL_SESSIONS {
            all.shift_remove_index(0);
        }
        let token = [SESSION_PREFIX, &random_text()].concat();
        let session = Session { user, end: now + SESSION_LIFE, login, alive: Default::default() };
        all.insert(token_hash(&token), session.into());
        token
    }
}

impl Accounts {
    /// Gives the token of a new session.
    pub async fn log_in(
        &self,
        address: IpAddr,
        name: &str,
        password: &str,
    ) -> Result<String, AccessError> {
        let roster = self.roster();
        let caller = self.check_password(&roster, address, name, password).await?;
        if caller.require_any().is_err() {
            return Err(AccessError::Forbidden(format!("the user {name} has no right at all")));
        }
        let hash = roster.users.get(name).map(|user| user.password.clone()).unwrap_or_default();
        Ok(self.sessions.begin(name.into(), Login::Password(hash)))
    }

    /// The same for a user whom the OIDC provider has vouched for.
    pub fn log_in_with(&self, grant: Grant) -> String {
        self.sessions.begin(grant.caller.user(), Login::Provider(grant.into()))
    }

    pub fn log_out(&self, token: &str) {
        self.sessions.lock().shift_remove(&token_hash(token));
    }

    pub(super) async fn resume_session(&self, token: &str) -> Result<Caller, AccessError> {
        let ended = || AccessError::InvalidToken("the session has ended; log in again".into());
        let session = self.sessions.lock().get(&token_hash(token)).cloned();
        let session =
            session.filter(|session| session.end > SystemTime::now()).ok_or_else(ended)?;
        match &session.login {
            Login::Password(hash) => {
                let roster = self.roster();
                let user = roster.users.get(&*session.user).filter(|user| user.password == *hash);
                let rights = user.ok_or_else(ended)?.rights.clone();
                Ok(Caller::User {
                    name: session.user.to_string(),
                    rights,
                    expires: Some(session.end),
                    session: Some(session.alive.subscribe()),
                })
            }
            Login::Provider(grant) => {
                let mut grant = grant.lock().await;
                if grant.has_expired() {
                    let oidc = self.oidc.as_ref().ok_or_else(ended)?;
                    *grant = oidc.renew(&grant).await.map_err(|error| match error {
                        AccessError::Provider(_) => error,
                        _ => {
                            self.log_out(token);
                            ended()
                        }
                    })?;
                }
                let mut caller = grant.caller.clone();
                if let Caller::User { session: own, .. } = &mut caller {
                    *own = Some(session.alive.subscribe());
                }
                Ok(caller)
            }
        }
    }
}
