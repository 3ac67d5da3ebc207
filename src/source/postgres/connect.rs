//! A database's URL, with libpq's TLS parameters, and the connection that it describes.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use tokio::task::JoinSet;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::error::describe;
use crate::tls::{self, ClientOptions, TlsError};

/// No message repeats the URL, which can hold a password.
#[derive(Debug, thiserror::Error)]
pub enum UrlError {
    #[error("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")]
    UnknownMode,
    #[error("sslmode=verify-ca needs a file of authorities, as sslrootcert or postgres-ca")]
    NoAuthority,
    #[error("give sslcert and sslkey together")]
    HalfAnIdentity,
    #[error("{}", describe(.0))]
    Config(#[from] tokio_postgres::Error),
    #[error(transparent)]
    Tls(#[from] TlsError),
}

pub struct Connector {
    config: Config,
    /// How to connect if the server refuses `config`. Only `sslmode=allow` has a second way.
    fallback: Option<Config>,
    tls: MakeRustlsConnect,
}

pub struct Connection {
    pub client: Client,
    /// Closes the socket when it is dropped, even if a request hangs.
    _task: JoinSet<()>,
}

/// The parameters of a URL that tokio-postgres does not know, or knows only in part.
#[derive(Default)]
struct TlsParameters {
    mode: Option<String>,
    root_certificate: Option<PathBuf>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
}

impl Connector {
    /// `authorities` is the setting `postgres-ca`.
    pub fn new(url: &str, authorities: Option<&Path>) -> Result<Self, UrlError> {
        let (url, parameters) = split_tls_parameters(url);
        let mut config: Config = url.parse()?;
        if config.get_application_name().is_none() {
            config.application_name("triplewire");
        }
        let (mode, fallback_mode) = parameters.modes()?;
        config.ssl_mode(mode);
        let fallback = fallback_mode.map(|mode| config.clone().ssl_mode(mode).clone());
        let tls = tls::client_config(parameters.client_options(authorities)?)?;
        Ok(Self { config, fallback, tls: MakeRustlsConnect::new(tls) })
    }

    pub async fn connect(&self) -> Result<Connection, tokio_postgres::Error> {
        let (client, socket) = match (self.config.connect(self.tls.clone()).await, &self.fallback) {
            (Err(refusal), Some(fallback)) if refusal.as_db_error().is_some() => {
                fallback.connect(self.tls.clone()).await?
            }
            (connected, _) => connected?,
        };
        Ok(Connection { client, _task: JoinSet::from_iter([async { drop(socket.await) }]) })
    }
}

impl TlsParameters {
    fn names_system_roots(&self) -> bool {
        self.root_certificate.as_deref() == Some(Path::new("system"))
    }

    /// The mode of the first attempt, and of the second if there is one.
    fn modes(&self) -> Result<(SslMode, Option<SslMode>), UrlError> {
        let default = if self.names_system_roots() { "verify-full" } else { "prefer" };
        match self.mode.as_deref().unwrap_or(default) {
            "disable" => Ok((SslMode::Disable, None)),
            "allow" => Ok((SslMode::Disable, Some(SslMode::Require))),
            "prefer" => Ok((SslMode::Prefer, None)),
            "require" | "verify-ca" | "verify-full" => Ok((SslMode::Require, None)),
            _ => Err(UrlError::UnknownMode),
        }
    }

    fn client_options<'a>(
        &'a self,
        setting: Option<&'a Path>,
    ) -> Result<ClientOptions<'a>, UrlError> {
        let mode = self.mode.as_deref();
        let (authorities, trusts_system) = match self.root_certificate.as_deref() {
            Some(_) if self.names_system_roots() => (None, true),
            Some(file) => (Some(file), false),
            None => (setting, mode != Some("verify-ca")),
        };
        if mode == Some("verify-ca") && authorities.is_none() {
            return Err(UrlError::NoAuthority);
        }
        if self.certificate.is_some() != self.key.is_some() {
            return Err(UrlError::HalfAnIdentity);
        }
        Ok(ClientOptions {
            authorities,
            trusts_system,
            // Anybody can get a certificate for some name from a public authority.
            checks_name: trusts_system || mode == Some("verify-full"),
            identity: self.certificate.as_deref().zip(self.key.as_deref()),
        })
    }
}

/// The `url` crate cannot do this, since a URL of libpq may have several hosts, or none.
fn split_tls_parameters(url: &str) -> (String, TlsParameters) {
    let mut parameters = TlsParameters::default();
    // A password may have a question mark.
    let host_start = url.find('@').unwrap_or(0);
    let Some(query_start) = url[host_start..].find('?') else { return (url.into(), parameters) };
    let (address, query) = url.split_at(host_start + query_start + 1);
    let mut others = Vec::new();
    for pair in query.split('&') {
        let (name, value) = pair.split_once('=').unwrap_or_default();
        let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
        match name {
            "sslmode" => parameters.mode = Some(value),
            "sslrootcert" => parameters.root_certificate = Some(value.into()),
            "sslcert" => parameters.certificate = Some(value.into()),
            "sslkey" => parameters.key = Some(value.into()),
            _ => others.push(pair),
        }
    }
    (format!("{address}{}", others.join("&")), parameters)
}
