//! HTTP to the store. It adds no header of its own, so that forwarded requests stay as they were.

use std::error::Error;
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
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio::time::timeout;

use super::UpstreamError;
use super::login::Login;
use crate::config::{UPSTREAM_IDLE_TIME, UPSTREAM_MESSAGE_CHARS};

/// As whom the store is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Credentials {
    /// A client, by its `Authorization` header if it has one.
    Client(Option<HeaderValue>),
    /// Triplewire itself.
    Own,
}

impl Credentials {
    pub const NONE: Self = Self::Client(None);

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

/// TLS that trusts the system's authorities, and those of a PEM file.
pub fn trusting(authorities: Option<&Path>) -> Result<ClientConfig, String> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(path) = authorities {
        let found = CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if let (0, _) = roots.add_parsable_certificates(found) {
            return Err(format!("{} holds no PEM certificate", path.display()));
        }
    }

    let provider = CryptoProvider::get_default().ok_or("TLS is not set up")?.clone();
    let tls = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    Ok(tls.map_err(|error| error.to_string())?.with_root_certificates(roots).with_no_client_auth())
}

pub fn network(authorities: Option<&Path>) -> Result<Transport, String> {
    let mut tcp = HttpConnector::new();
    tcp.set_nodelay(true);
    tcp.enforce_http(false);
    let connector = HttpsConnectorBuilder::new().with_tls_config(trusting(authorities)?);
    let http = legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(UPSTREAM_IDLE_TIME)
        .build(connector.https_or_http().enable_http1().wrap_connector(tcp));
    Ok(Box::new(move |request| {
        let answer = http.request(request.map(Full::new));
        Box::pin(async {
            answer.await.map(|it| it.map(BoxBody::new)).map_err(|error| match error.is_connect() {
                true => UpstreamError::Unreachable(cause(&error)),
                false => UpstreamError::Cut(cause(&error)),
            })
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
            Err(UpstreamError::Cut(_)) => self.send(request.clone()).await,
            answer => answer,
        }
    }

    /// As [`Self::read`], with Triplewire's own credentials if it has any.
    pub async fn read_for_rules(
        &self,
        request: &Request<Bytes>,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let mut request = request.clone();
        self.login.iter().for_each(|_| Credentials::Own.attach(&mut request));
        self.read(&request).await
    }

    pub async fn send(&self, request: Request<Bytes>) -> Result<Response<Incoming>, UpstreamError> {
        let is_own = request.extensions().get() == Some(&Credentials::Own);
        let Some(login) = self.login.as_ref().filter(|_| is_own) else {
            return (self.transport)(request).await;
        };
        let attempt = async || {
            let (mut request, header) =
                (request.clone(), login.header(request.method(), request.uri()));
            let was_sent = header.is_some();
            request.headers_mut().extend(header.map(|header| (AUTHORIZATION, header)));
            Ok::<_, UpstreamError>(((self.transport)(request).await?, was_sent))
        };
        let (mut answer, was_sent) = attempt().await?;
        // The scheme is learnt while the store is found, so a write comes here again only after a 401.
        if login.learn(&answer, was_sent) {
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

pub async fn within<T>(
    time: Duration,
    call: impl Future<Output = Result<T, UpstreamError>>,
) -> Result<T, UpstreamError> {
    timeout(time, call).await.unwrap_or(Err(UpstreamError::Timeout(time)))
}

/// The whole of an answer that is a success.
pub async fn success(answer: Response<Incoming>) -> Result<Response<Bytes>, UpstreamError> {
    let (head, body) = answer.into_parts();
    let body = body.collect().await.map_err(|error| UpstreamError::Cut(cause(&error)))?.to_bytes();
    match head.status {
        status if status.is_success() => Ok(Response::from_parts(head, body)),
        // A gateway cannot tell what the store behind it did.
        status @ (Status::BAD_GATEWAY | Status::SERVICE_UNAVAILABLE | Status::GATEWAY_TIMEOUT) => {
            Err(UpstreamError::Cut(format!("it answered {status}")))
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

fn cause(error: &(dyn Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
