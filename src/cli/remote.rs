//! How a command reaches a running server.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::{Certificate, Client, RequestBuilder, Response};
use serde_json::Value as Json;
use url::Url;

use super::{Failure, Outcome};
use crate::config::files::FileError;
use crate::outside::{self, RequestError};

/// A server with something to send is never silent for this long.
const READ_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[group(id = "remote")]
pub struct Options {
    /// The server
    #[arg(default_value = "http://127.0.0.1:3131", value_parser = parse_url)]
    url: Url,
    /// Log in as this user. The password is asked for, or read from standard input
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// PEM file of the certificate authorities to trust, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<PathBuf>,
}

fn parse_url(text: &str) -> Result<Url, url::ParseError> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&[scheme, text].concat())?.join("/")
}

pub struct Remote {
    pub url: Url,
    client: Client,
    login: Option<(String, String)>,
}

impl Options {
    pub fn run(self, work: impl AsyncFnOnce(Remote) -> Outcome) -> Outcome {
        crate::service::install_tls_provider();
        let authorities = match &self.ca {
            Some(path) => {
                let pem = std::fs::read(path).map_err(FileError::at(path))?;
                Some(Certificate::from_pem_bundle(&pem)?)
            }
            None => None,
        };
        let client = outside::client(|builder| {
            let builder = builder.read_timeout(READ_TIMEOUT);
            match &authorities {
                Some(authorities) => builder.tls_certs_only(authorities.clone()),
                None => builder,
            }
        })?;
        let login = match self.user {
            Some(name) => Some((name, super::user::password()?)),
            None => None,
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(work(Remote { url: self.url, client, login }))
    }
}

impl Remote {
    pub fn name(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        let mut url = self.url.clone();
        url.set_path(path);
        let request = self.client.get(url);
        match &self.login {
            Some((name, password)) => request.basic_auth(name, Some(password)),
            None => request,
        }
    }

    pub async fn refusal(&self, response: Response) -> Failure {
        let status = response.status();
        let body = response.text().await.unwrap_or_default();
        let problem: Json = serde_json::from_str(&body).unwrap_or_default();
        let detail = problem["detail"].as_str().unwrap_or("is it Triplewire?");
        format!("{} answered {status}: {detail}", self.name()).into()
    }

    pub fn unreachable(&self, error: reqwest::Error) -> Failure {
        format!("cannot reach {}: {}", self.name(), RequestError::from(error)).into()
    }
}
