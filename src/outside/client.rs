//! The HTTP client of actions, conditions, `LOAD`, `SERVICE` and the commands.

use std::sync::Arc;

use http::Method;
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response};
use url::Url;

use super::allow::{AllowList, NotAllowed};
use crate::causes::{find_cause, root_cause};

/// No message has the URL, which may hold a token.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error(transparent)]
    NotAllowed(#[from] NotAllowed),
    #[error("{}", root_cause(.0))]
    Network(reqwest::Error),
    #[error("the answer is over the limit of {0} bytes")]
    TooLong(usize),
}

impl From<reqwest::Error> for RequestError {
    fn from(error: reqwest::Error) -> Self {
        match find_cause::<NotAllowed>(&error) {
            Some(refusal) => Self::NotAllowed(refusal.clone()),
            None => Self::Network(error.without_url()),
        }
    }
}

/// Every HTTP client but that of an upstream store is built here.
pub fn client(configure: impl Fn(ClientBuilder) -> ClientBuilder) -> reqwest::Result<Client> {
    let user_agent = concat!("triplewire/", env!("CARGO_PKG_VERSION"));
    let builder = || configure(Client::builder().user_agent(user_agent));
    // A machine without CA certificates can still speak plain HTTP.
    builder().build().or_else(|_| builder().tls_certs_only([]).build())
}

#[derive(Clone, Copy)]
pub enum Redirects {
    /// A redirect is the answer.
    Return,
    FollowUpTo(usize),
}

/// A client that keeps to an allow-list, if it has one, also in redirects and in resolving names.
#[derive(Clone)]
pub struct HttpClient {
    client: Client,
    allowed: Option<AllowList>,
}

impl HttpClient {
    pub fn new(allowed: Option<AllowList>, redirects: Redirects) -> reqwest::Result<Self> {
        let client = client(|builder| {
            let builder = builder.redirect(redirect_policy(redirects, allowed.clone()));
            match &allowed {
                // A proxy would resolve the name itself, past the check.
                Some(list) => builder.no_proxy().dns_resolver(Arc::new(list.clone())),
                None => builder,
            }
        })?;
        Ok(Self { client, allowed })
    }

    pub fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, NotAllowed> {
        if let Some(list) = &self.allowed {
            list.check(&url)?;
        }
        Ok(self.client.request(method, url))
    }
}

fn redirect_policy(redirects: Redirects, allowed: Option<AllowList>) -> Policy {
    match (redirects, allowed) {
        (Redirects::Return, _) => Policy::none(),
        (Redirects::FollowUpTo(count), None) => Policy::limited(count),
        (Redirects::FollowUpTo(count), Some(list)) => {
            Policy::custom(move |attempt| match list.check(attempt.url()) {
                Ok(()) => Policy::limited(count).redirect(attempt),
                Err(refusal) => attempt.error(refusal),
            })
        }
    }
}

pub async fn read_body(response: &mut Response, limit: usize) -> Result<Vec<u8>, RequestError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > limit {
            return Err(RequestError::TooLong(limit));
        }
    }
    Ok(body)
}
