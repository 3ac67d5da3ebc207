//! Keeps the users and the event sources, with their passwords and tokens as hashes, in one file.

mod caller;
mod oidc;
mod session;
mod throttle;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs, io};

use argon2::Argon2;
use argon2::password_hash::PasswordHasher;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::{Semaphore, watch};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::config::PASSWORD_CHECKS;
use crate::disk;
pub use caller::{AccessError, Caller};
pub use oidc::{Authorization, Oidc, OidcSettings};
use session::Sessions;
use throttle::Throttle;

const TOKEN_PREFIX: &str = "tws_";
const SHORTEST_PASSWORD: usize = 8;
const LONGEST_NAME: usize = 100;

#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum, ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Right {
    /// Query the dataset and follow its changes
    Read,
    /// Change the dataset and post events
    Write,
    /// Read and change rules, firings, instances and deliveries
    Rules,
    /// Manage event sources
    Sources,
    /// Manage users
    Accounts,
    /// Scrape the metrics
    Metrics,
}

impl Right {
    pub const ALL: [Self; 6] =
        [Self::Read, Self::Write, Self::Rules, Self::Sources, Self::Accounts, Self::Metrics];

    /// The word for the right in messages and in the OpenAPI document.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Rules => "rules",
            Self::Sources => "sources",
            Self::Accounts => "accounts",
            Self::Metrics => "metrics",
        }
    }
}

impl fmt::Display for Right {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// All users and sources, as the file holds them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roster {
    pub users: BTreeMap<String, User>,
    pub sources: BTreeMap<String, Source>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct User {
    /// The Argon2id hash of the password.
    password: String,
    pub rights: BTreeSet<Right>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    /// The SHA-256 hash of its token. A token is random, so it needs no slow hash.
    token: String,
    /// The names of the External rules that it may post to.
    pub events: BTreeSet<String>,
    pub active: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Conflict(String),
    #[error("nobody is named {0:?}")]
    Missing(String),
    #[error("the accounts cannot be read or saved: {0}")]
    Io(#[from] io::Error),
}

pub type Result<T> = std::result::Result<T, AccountError>;

pub struct Accounts {
    path: PathBuf,
    roster: watch::Sender<Arc<Roster>>,
    /// Held while the roster changes.
    editing: Mutex<()>,
    /// A digest of each name, stored hash and password that have been found to fit, which spares later
    /// requests the slow hash.
    verified: Mutex<BTreeSet<u128>>,
    /// Limits how many passwords are hashed at once.
    hashing: Semaphore,
    throttle: Throttle,
    sessions: Sessions,
    pub oidc: Option<Oidc>,
}

impl Accounts {
    pub fn open(path: PathBuf, oidc: Option<Oidc>) -> Result<Self> {
        let roster = toml::from_str(&fs::read_to_string(&path)?)
            .map_err(|error| io::Error::other(error.message()))?;
        Ok(Self {
            path,
            roster: watch::Sender::new(Arc::new(roster)),
            editing: Mutex::default(),
            verified: Mutex::default(),
            hashing: Semaphore::new(PASSWORD_CHECKS),
            throttle: Throttle::default(),
            sessions: Sessions::default(),
            oidc,
        })
    }

    pub fn roster(&self) -> Arc<Roster> {
        self.roster.borrow().clone()
    }

    /// Whether every request needs credentials.
    pub fn is_closed(&self) -> bool {
        self.oidc.is_some() || !self.roster.borrow().users.is_empty()
    }

    /// Refuses a roster with which nobody could manage the users. A token can always have that right.
    pub fn check_has_administrator(&self, roster: &Roster) -> Result<()> {
        if self.oidc.is_some() { Ok(()) } else { roster.check_has_administrator() }
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Roster>> {
        self.roster.subscribe()
    }

    /// Edits the roster. The edit takes effect only once it is saved. It blocks.
    pub fn change<T>(&self, edit: impl FnOnce(&mut Roster) -> Result<T>) -> Result<T> {
        let _editing = self.editing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut roster = (*self.roster()).clone();
        let result = edit(&mut roster)?;
        disk::replace_file(&self.path, &toml::to_string(&roster).map_err(io::Error::other)?)?;
        self.roster.send_replace(roster.into());
        Ok(result)
    }
}

impl Roster {
    pub fn add_user(&mut self, name: &str, password: &str, rights: BTreeSet<Right>) -> Result<()> {
        let mut user = User { password: String::new(), rights };
        user.set_password(password)?;
        add(&mut self.users, name, user)
    }

    /// Adds a source, and gives its token.
    pub fn add_source(
        &mut self,
        name: &str,
        events: BTreeSet<String>,
        active: bool,
    ) -> Result<String> {
        let mut source = Source { events, active, ..Source::default() };
        let token = source.new_token();
        add(&mut self.sources, name, source).map(|()| token)
    }

    /// Refuses a roster in which no user could manage the users.
    pub fn check_has_administrator(&self) -> Result<()> {
        if self.users.values().any(|user| user.rights.contains(&Right::Accounts)) {
            Ok(())
        } else {
            Err(AccountError::Conflict("some user must have the right accounts".into()))
        }
    }
}

fn add<T>(all: &mut BTreeMap<String, T>, name: &str, entry: T) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c));
    if !is_plain || !name.starts_with(char::is_alphanumeric) || name.len() > LONGEST_NAME {
        return Err(AccountError::Invalid(format!(
            "{name:?} is no name; use up to {LONGEST_NAME} letters, digits and -_.@"
        )));
    }
    match all.insert(name.to_owned(), entry) {
        Some(_) => Err(AccountError::Conflict(format!("the name {name} is taken"))),
        None => Ok(()),
    }
}

impl User {
    pub fn set_password(&mut self, password: &str) -> Result<()> {
        if password.chars().count() < SHORTEST_PASSWORD {
            return Err(AccountError::Invalid(format!(
                "a password must have at least {SHORTEST_PASSWORD} characters"
            )));
        }
        self.password = Argon2::default()
            .hash_password(password.as_bytes())
            .map_err(|error| io::Error::other(error.to_string()))?
            .to_string();
        Ok(())
    }
}

impl Source {
    /// Replaces the token, and gives the new one.
    pub fn new_token(&mut self) -> String {
        let token = [TOKEN_PREFIX, &random_text()].concat();
        self.token = token_hash(&token);
        token
    }
}

/// A text that nobody can guess.
fn random_text() -> String {
    let random = [Uuid::new_v4(), Uuid::new_v4()].map(Uuid::into_bytes);
    BASE64_URL_SAFE_NO_PAD.encode(random.as_flattened())
}

fn token_hash(token: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}
