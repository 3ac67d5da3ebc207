//! The servers of a NATS system, and how to log in to them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use async_nats::{ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::tls::{self, ClientOptions, TlsError};

/// No message quotes a URL or a file, which may hold a password or a seed.
#[derive(Debug, thiserror::Error)]
pub enum NatsSettingError {
    #[error("write {0} as nats://host:4222, nats://token@host or tls://user:password@host")]
    Url(&'static str),
    #[error("{0}-creds, {0}-nkey, {0}-ca, {0}-cert and {0}-key need {0}")]
    NoServers(&'static str),
    #[error("give {0}-creds or {0}-nkey, not both")]
    TwoUsers(&'static str),
    #[error("give {0}-cert and {0}-key together")]
    HalfAnIdentity(&'static str),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not a credentials file with a user's JWT and seed", .0.display())]
    NoCredentials(PathBuf),
    #[error("{} has no line with a user's seed, which starts with SU", .0.display())]
    NoSeed(PathBuf),
    #[error(transparent)]
    Tls(#[from] TlsError),
}

/// The files of the settings `nats-creds` and so on.
pub struct NatsLogin<'a> {
    pub creds: Option<&'a Path>,
    pub nkey: Option<&'a Path>,
    pub ca: Option<&'a Path>,
    pub cert: Option<&'a Path>,
    pub key: Option<&'a Path>,
}

#[derive(Clone)]
pub struct NatsServers {
    pub addresses: Vec<ServerAddr>,
    pub options: ConnectOptions,
}

impl NatsServers {
    /// Gives nothing without URLs. The first may have a token, or a user and a password.
    pub fn new(
        setting: &'static str,
        urls: &[String],
        login: NatsLogin<'_>,
    ) -> Result<Option<Self>, NatsSettingError> {
        let addresses: io::Result<Vec<ServerAddr>> = urls.iter().map(|url| url.parse()).collect();
        let addresses = addresses.map_err(|_| NatsSettingError::Url(setting))?;
        let NatsLogin { creds, nkey, ca, cert, key } = login;
        let Some(first) = addresses.first() else {
            let has_files = [creds, nkey, ca, cert, key].iter().any(Option::is_some);
            return if has_files { Err(NatsSettingError::NoServers(setting)) } else { Ok(None) };
        };
        let options = options_of_url(first).name("triplewire");
        let mut options = match (creds, nkey) {
            (Some(_), Some(_)) => return Err(NatsSettingError::TwoUsers(setting)),
            (Some(path), None) => options
                .credentials(&read(path)?)
                .map_err(|_| NatsSettingError::NoCredentials(path.into()))?,
            (None, Some(path)) => options.nkey(read_seed(path)?),
            (None, None) => options,
        };
        if cert.is_some() != key.is_some() {
            return Err(NatsSettingError::HalfAnIdentity(setting));
        }
        if ca.is_some() || cert.is_some() {
            let config = tls::client_config(ClientOptions {
                authorities: ca,
                trusts_system: true,
                checks_name: true,
                identity: cert.zip(key),
            })?;
            options = options.require_tls(true).tls_client_config(config);
        }
        Ok(Some(Self { addresses, options }))
    }
}

fn options_of_url(url: &ServerAddr) -> ConnectOptions {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    match (url.username().map(decode), url.password().map(decode)) {
        (Some(user), Some(password)) => ConnectOptions::with_user_and_password(user, password),
        (Some(token), None) => ConnectOptions::with_token(token),
        _ => ConnectOptions::new(),
    }
}

fn read(path: &Path) -> Result<String, NatsSettingError> {
    fs::read_to_string(path)
        .map_err(|cause| NatsSettingError::Unreadable { path: path.into(), cause })
}

/// The file may also have the public key, or comments.
fn read_seed(path: &Path) -> Result<String, NatsSettingError> {
    let text = read(path)?;
    let seed = text.lines().map(str::trim).find(|line| line.starts_with("SU"));
    seed.map(str::to_owned).ok_or_else(|| NatsSettingError::NoSeed(path.into()))
}
