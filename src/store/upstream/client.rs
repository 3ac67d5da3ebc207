//! HTTP to the store. This adds no header of its own, so that forwarded requests stay as they were.

use std::path::Path;
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderValue, Request, Response, StatusCode as Status};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tokio::time::timeout;

use super::error::{SetupError, UpstreamError};
use super::login::Login;
use crate::causes::root_cause;
use crate::config::{UPSTREAM_IDLE_TIME, UPSTREAM_MESSAGE_CHARS};
use crate::tls;

/// On whose behalf the store is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Credentials {
    /// A client, by its `Authorization` header if it has one.
    Client(Option<HeaderValue>),
    /// Triplewire itself.
    Own,
}

impl Credentials {
    pub const NONE: Self = Self::Client(None);

    /// Makes a request carry these credentials, and no others.
    pub fn attach<B>(&self, request: &mut Request<B>) {
        request.headers_mut().remove(AUTHORIZATION);
        if let Self::Client(Some(header)) = self {
            request.headers_mut().insert(AUTHORIZATION, header.clone());
        }
        request.extensions_mut().insert(self.clone());
    }
}

pub type Incoming = BoxBody<Bytes, hyper::Error>;
/// Sends one request: to the network, or to what a simulation has in its place.
pub type Transport = Box<
    dyn Fn(Request<Bytes>) -> BoxFuture<'static, Result<Response<Incoming>, UpstreamError>>
        + Send
        + Sync,
>;

pub struct Client {
    pub transport: Transport,
    pub login: Option<Login>,
}

/// The transport over TCP. `authorities` is a PEM file of further certificates to trust.
pub fn network(authorities: Option<&Path>) -> Result<Transport, SetupError> {
    let mut tcp = HttpConnector::new();
    tcp.set_nodelay(true);
    tcp.enforce_http(false);
    let connector = HttpsConnectorBuilder::new().with_tls_config(tls::https_config(authorities)?);
    let http = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(UPSTREAM_IDLE_TIME)
        .build(connector.https_or_http().enable_http1().wrap_connector(tcp));
    Ok(Box::new(move |request| {
        let answer = http.request(request.map(Full::new));
        Box::pin(async {
            match answer.await {
                Ok(answer) => Ok(answer.map(BoxBody::new)),
                Err(error) if error.is_connect() => {
                    Err(UpstreamError::Unreachable(root_cause(&error)))
                }
                Err(error) => Err(UpstreamError::Interrupted(root_cause(&error))),
            }
        })
    }))
}

impl Client {
    /// Sends a request that may be repeated, and gives the answer once its head has come.
    pub async fn read(
        &self,
        request: &Request<Bytes>,
    ) -> Result<Response<Incoming>, UpstreamError> {
        match self.send(request.clone()).await {
            // The store may have closed an idle connection just as it was taken.
            Err(UpstreamError::Interrupted(_)) => self.send(request.clone()).await,
            answer => answer,
        }
    }

    /// As [`Self::read`], with Triplewire's own credentials if it has any.
    pub async fn read_for_rules(
        &self,
        request: &Request<Bytes>,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let mut request = request.clone();
        if self.login.is_some() {
            Credentials::Own.attach(&mut request);
        }
        self.read(&request).await
    }

    /// Sends a request once, or twice if the store first has to name its scheme of authentication.
    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Incoming>, UpstreamError> {
        let is_own = request.extensions().get() == Some(&Credentials::Own);
        let Some(login) = self.login.as_ref().filter(|_| is_own) else {
            return (self.transport)(request).await;
        };
        let attempt = async || {
            let header = login.header(request.method(), request.uri());
            let mut request = request.clone();
            let was_sent = header.is_some();
            if let Some(header) = header {
                request.headers_mut().insert(AUTHORIZATION, header);
            }
            Ok::<_, UpstreamError>(((self.transport)(request).await?, was_sent))
        };
        let (mut answer, was_sent) = attempt().await?;
        // The scheme is learnt while the store is detected, so a write comes here again only after a 401.
        if login.learn_scheme(&answer, was_sent) {
            (answer, _) = attempt().await?;
        }
        match answer.status() {
            status @ (Status::UNAUTHORIZED | Status::FORBIDDEN) => {
                Err(UpstreamError::Unusable(format!(
                    "answered {status} to Triplewire's own credentials (upstream-user, upstream-token)"
                )))
            }
            _ => Ok(answer),
        }
    }
}

pub async fn with_timeout<T>(
    time: Duration,
    call: impl Future<Output = Result<T, UpstreamError>>,
) -> Result<T, UpstreamError> {
    timeout(time, call).await.unwrap_or(Err(UpstreamError::Timeout(time)))
}

/// Reads the whole of an answer, and turns any status but a success into an error.
pub async fn successful_body(answer: Response<Incoming>) -> Result<Response<Bytes>, UpstreamError> {
    let (head, body) = answer.into_parts();
    let body = body
        .collect()
        .await
        .map_err(|error| UpstreamError::Interrupted(root_cause(&error)))?
        .to_bytes();
    match head.status {
        status if status.is_success() => Ok(Response::from_parts(head, body)),
        // A gateway cannot tell what the store behind it did.
        status @ (Status::BAD_GATEWAY | Status::SERVICE_UNAVAILABLE | Status::GATEWAY_TIMEOUT) => {
            Err(UpstreamError::Interrupted(format!("it answered {status}")))
        }
        status if status.is_redirection() => Err(UpstreamError::Unusable(format!(
            "answered {status}; give the URL that it redirects to"
        ))),
        status => {
            let message =
                String::from_utf8_lossy(&body).chars().take(UPSTREAM_MESSAGE_CHARS).collect();
            Err(UpstreamError::Refused { status, headers: head.headers.into(), message })
        }
    }
}
