//! Takes connections, as many as the limit allows, and ends those whose clients have gone quiet.

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::IntoResponse;
use axum::serve::Listener;
use futures_util::TryFutureExt;
use http::Version;
use http::header::CONNECTION;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;
use triplewire_sparql::limits::LimitExceeded;

use super::failure::HttpError;
use super::socket::{Cut, Socket};
use super::{App, router};
use crate::config::{REFUSAL_TIME, count_limit_hit, try_acquire};

pub fn tls(certificate: &Path, key: &Path) -> Result<TlsAcceptor, String> {
    let unreadable = |path: &Path, error| format!("cannot read {}: {error}", path.display());
    let chain =
        CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain = chain.map_err(|error| unreadable(certificate, error))?;
    let secret = PrivateKeyDer::from_pem_file(key).map_err(|error| unreadable(key, error))?;
    let provider = CryptoProvider::get_default().ok_or("TLS is not set up")?.clone();
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config
        .map_err(|error| error.to_string())?
        .with_no_client_auth()
        .with_single_cert(chain, secret);
    Ok(Arc::new(config.map_err(|error| format!("cannot use tls-cert with tls-key: {error}"))?)
        .into())
}

/// Serves until the server closes, and then waits for the requests under way.
pub async fn listen(mut listener: TcpListener, tls: Option<TlsAcceptor>, app: App) {
    let (app, all) = (Arc::new(app), GracefulShutdown::new());
    let (routes, mut closing) = (router(&app), app.closing.clone());
    loop {
        let (socket, client) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            _ = closing.changed() => break,
        };
        let place = try_acquire(&app.connections, "max-connections", "connections are open");
        let (routes, patience) = match &place {
            Ok(_) => (routes.clone(), app.limits.client_timeout),
            Err(excess) => (refusal(excess.clone()), REFUSAL_TIME),
        };
        let (connection, tls) =
            (Connection { client, routes, patience, watcher: all.watcher() }, tls.clone());
        tokio::spawn(async move {
            if connection
                .open(socket, tls)
                .await
                .is_err_and(|it| it.kind() == io::ErrorKind::TimedOut)
                && place.is_ok()
            {
                count_limit_hit("client-timeout");
            }
        });
    }
    drop(listener);
    all.shutdown().await;
}

fn refusal(excess: LimitExceeded) -> Router {
    Router::new()
        .fallback(async move || ([(CONNECTION, "close")], HttpError::from(excess)).into_response())
}

struct Connection {
    client: SocketAddr,
    routes: Router,
    patience: Duration,
    watcher: Watcher,
}

impl Connection {
    async fn open(self, socket: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let cut = Cut::default();
        let mut socket = TimeoutStream::new(Pin::new(Socket::new(socket, cut.clone())));
        socket.set_write_timeout(Some(self.patience));
        let socket = Box::pin(socket);
        match tls {
            Some(tls) => {
                let secured = timeout(self.patience, tls.accept(socket)).await??;
                self.serve(secured, cut).await
            }
            None => self.serve(socket, cut).await,
        }
    }

    async fn serve(
        self,
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        cut: Cut,
    ) -> io::Result<()> {
        let routes = TowerToHyperService::new(self.routes);
        let service = service_fn(move |mut request| {
            request.extensions_mut().insert(ConnectInfo(self.client));
            let cut = (request.version() == Version::HTTP_10).then(|| cut.clone());
            routes.call(request).map_ok(|response| match cut {
                Some(cut) => response.map(|body| cut.watch(body)),
                None => response,
            })
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.patience);
        let served = self.watcher.watch(http.serve_connection(TokioIo::new(socket), service)).await;
        // A client that sends no further request is idle, and not slow.
        served.map_err(|error| {
            let cause =
                std::error::Error::source(&error).and_then(|it| it.downcast_ref::<io::Error>());
            cause.map_or(io::ErrorKind::Other, io::Error::kind).into()
        })
    }
}
