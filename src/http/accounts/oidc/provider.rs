//! Finds a provider's signing keys by OpenID Connect Discovery, and keeps them current.

use std::path::Path;
use std::sync::Arc;

use http::header::CONTENT_TYPE;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use reqwest::Response;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep, sleep_until};
use tracing::warn;
use url::{Url, form_urlencoded};

use crate::config::{PROVIDER_BYTES, PROVIDER_PAUSE, PROVIDER_POLL, PROVIDER_TIME};
use crate::http::request::FORM;
use crate::outside::{self, RequestError};
use crate::tls::{self, TlsError};

#[derive(Debug, thiserror::Error)]
pub enum ProviderError {
    #[error("oidc-ca: {0}")]
    Tls(#[from] TlsError),
    #[error("the OIDC provider cannot be read: {0}")]
    Request(#[from] RequestError),
    #[error("the OIDC provider's answer is wrong: {0}")]
    Answer(#[from] serde_json::Error),
    #[error("the OIDC provider calls itself {0}, which is not oidc-issuer")]
    OtherIssuer(String),
    #[error("the OIDC provider names no endpoints for a login")]
    NoLogin,
}

#[derive(Default)]
pub struct Keys {
    /// The issuer, as the provider spells it.
    pub issuer: String,
    pub authorization_endpoint: Option<Url>,
    pub token_endpoint: Option<Url>,
    /// Each with its id.
    keys: Vec<(Option<String>, DecodingKey)>,
}

impl Keys {
    /// The keys that may have signed a token.
    pub fn candidates(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let keys = self.keys.iter().filter(|(id, _)| header.kid.is_none() || *id == header.kid);
        keys.map(|(_, key)| key).filter(|key| key.family() == header.alg.family())
    }
}

pub struct Provider {
    issuer: Url,
    client: reqwest::Client,
    keys: watch::Sender<Arc<Keys>>,
    /// It is locked during a fetch.
    last_fetch: Mutex<Option<Fetch>>,
}

struct Fetch {
    start: Instant,
    failure: Option<Arc<ProviderError>>,
}

#[derive(Deserialize)]
struct Configuration {
    issuer: String,
    jwks_uri: String,
    authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
}

#[derive(Deserialize)]
struct KeySet {
    /// A key of a kind that is not known must not hide the others.
    keys: Vec<serde_json::Value>,
}

impl Provider {
    /// Fetches the keys now and regularly, so that one that the provider has withdrawn stops working.
    pub fn start(issuer: Url, authorities: Option<&Path>) -> Result<Arc<Self>, ProviderError> {
        let tls = tls::https_config(authorities)?;
        let client = outside::client(|builder| {
            let builder = builder.timeout(PROVIDER_TIME).https_only(issuer.scheme() == "https");
            builder.tls_backend_preconfigured(tls.clone())
        });
        let client = client.map_err(RequestError::from)?;
        let provider = Arc::new(Self {
            issuer,
            client,
            keys: Default::default(),
            last_fetch: Mutex::default(),
        });
        let polled = provider.clone();
        tokio::spawn(async move {
            loop {
                if let Err(cause) = polled.newest_keys().await {
                    warn!("{cause}");
                }
                sleep(PROVIDER_POLL).await;
            }
        });
        Ok(provider)
    }

    /// The keys of the last fetch that succeeded.
    pub fn keys(&self) -> Arc<Keys> {
        self.keys.borrow().clone()
    }

    /// The same, or those of a new fetch if none has succeeded yet.
    pub async fn known_keys(self: &Arc<Self>) -> Result<Arc<Keys>, Arc<ProviderError>> {
        let keys = self.keys();
        if keys.issuer.is_empty() { self.newest_keys().await } else { Ok(keys) }
    }

    /// The keys of a fetch that starts after this call. Callers share it, so forged tokens cannot flood the provider.
    pub async fn newest_keys(self: &Arc<Self>) -> Result<Arc<Keys>, Arc<ProviderError>> {
        // A caller that goes away must not cut off the fetch that others wait for.
        let fetched = tokio::spawn(self.clone().fetch_after(Instant::now())).await;
        fetched.unwrap_or(Ok(())).map(|()| self.keys())
    }

    async fn fetch_after(self: Arc<Self>, asked: Instant) -> Result<(), Arc<ProviderError>> {
        let mut last = self.last_fetch.lock().await;
        if last.as_ref().is_none_or(|fetch| fetch.start < asked) {
            sleep_until(last.as_ref().map_or(asked, |fetch| fetch.start + PROVIDER_PAUSE)).await;
            let fetch = last.insert(Fetch { start: Instant::now(), failure: None });
            match self.fetch().await {
                Ok(keys) => _ = self.keys.send_replace(keys.into()),
                Err(failure) => fetch.failure = Some(failure.into()),
            }
        }
        last.as_ref().and_then(|fetch| fetch.failure.clone()).map_or(Ok(()), Err)
    }

    async fn fetch(&self) -> Result<Keys, ProviderError> {
        let root = self.issuer.as_str().trim_end_matches('/');
        let Configuration { issuer, jwks_uri, authorization_endpoint, token_endpoint } =
            self.get(&format!("{root}/.well-known/openid-configuration")).await?;
        if !Url::parse(&issuer).is_ok_and(|own| own.as_str().trim_end_matches('/') == root) {
            return Err(ProviderError::OtherIssuer(issuer));
        }
        let KeySet { keys } = self.get(&jwks_uri).await?;
        let keys = keys.into_iter().filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        let signing =
            keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption));
        let keys = signing
            .filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?)));
        // The console sends the browser to one of them, which must not run a script.
        let [authorization_endpoint, token_endpoint] = [authorization_endpoint, token_endpoint]
            .map(|url| {
                Url::parse(&url?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
            });
        Ok(Keys { issuer, authorization_endpoint, token_endpoint, keys: keys.collect() })
    }

    /// Posts a form as a client. A refusal has JSON too.
    pub async fn post<T: DeserializeOwned>(
        &self,
        url: &Url,
        parameters: &[(&str, &str)],
        client: &str,
        secret: Option<&str>,
    ) -> Result<T, ProviderError> {
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(parameters)
            .extend_pairs(secret.is_none().then_some(("client_id", client)))
            .finish();
        let mut request = self.client.post(url.clone()).header(CONTENT_TYPE, FORM).body(form);
        if let Some(secret) = secret {
            let encode =
                |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
            request = request.basic_auth(encode(client), Some(encode(secret)));
        }
        let answer =
            request.send().await.and_then(|answer| match answer.status().is_client_error() {
                true => Ok(answer),
                false => answer.error_for_status(),
            });
        read_json(answer).await
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T, ProviderError> {
        read_json(self.client.get(url).send().await.and_then(Response::error_for_status)).await
    }
}

async fn read_json<T: DeserializeOwned>(
    answer: reqwest::Result<Response>,
) -> Result<T, ProviderError> {
    let body = outside::read_body(&mut answer.map_err(RequestError::from)?, PROVIDER_BYTES).await?;
    Ok(serde_json::from_slice(&body)?)
}
