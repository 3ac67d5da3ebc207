//! Takes connections, as many as the limit allows, and ends those whose clients have gone quiet.

use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::{Duration, Instant};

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
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_io_timeout::TimeoutStream;
use tokio_rustls::TlsAcceptor;
use triplewire_sparql::limits::LimitExceeded;

use super::error::HttpError;
use super::long_url::{self, Exchange};
use super::socket::{CutFlag, Socket};
use super::{App, api, router};
use crate::config::{REFUSAL_TIME, count_limit_hit, try_acquire};

/// Serves until the server closes, and then waits for the requests under way.
pub async fn listen(mut listener: TcpListener, tls: Option<TlsAcceptor>, app: App) {
    let app = Arc::new(app);
    let routes = router(&app);
    // Each connection holds a receiver, until it has ended.
    let shutdown = watch::Sender::new(());
    let mut closing = app.closing.clone();
    loop {
        let (socket, client) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            _ = closing.changed() => break,
        };
        let permit = try_acquire(&app.connections, "max-connections", "connections are open");
        let (routes, client_timeout) = match &permit {
            Ok(_) => (routes.clone(), app.limits.client_timeout),
            Err(exceeded) => (refusal(exceeded.clone()), REFUSAL_TIME),
        };
        let connection =
            Connection { client, routes, client_timeout, shutdown: shutdown.subscribe() };
        let tls = tls.clone();
        tokio::spawn(async move {
            let served = connection.open(socket, tls).await;
            if permit.is_ok() && served.is_err_and(|error| error.kind() == io::ErrorKind::TimedOut)
            {
                count_limit_hit("client-timeout");
            }
        });
    }
    drop(listener);
    shutdown.send_replace(());
    shutdown.closed().await;
}

/// Answers any request with the refusal of its connection.
fn refusal(exceeded: LimitExceeded) -> Router {
    Router::new().fallback(async move || {
        ([(CONNECTION, "close")], HttpError::from(exceeded)).into_response()
    })
}

struct Connection {
    client: SocketAddr,
    routes: Router,
    client_timeout: Duration,
    shutdown: watch::Receiver<()>,
}

impl Connection {
    async fn open(self, socket: TcpStream, tls: Option<TlsAcceptor>) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let cut = CutFlag::default();
        let mut socket = TimeoutStream::new(Pin::new(Socket::new(socket, cut.clone())));
        socket.set_write_timeout(Some(self.client_timeout));
        let socket = Box::pin(socket);
        match tls {
            Some(tls) => {
                let secured = timeout(self.client_timeout, tls.accept(socket)).await??;
                self.serve(secured, cut).await
            }
            None => self.serve(socket, cut).await,
        }
    }

    async fn serve(
        mut self,
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        cut: CutFlag,
    ) -> io::Result<()> {
        let routes = TowerToHyperService::new(self.routes);
        let exchange = Exchange::default();
        let (reader, writer) = tokio::io::split(socket);
        let socket = tokio::io::join(long_url::Reader::new(reader, exchange.clone()), writer);
        let service = service_fn(move |mut request| {
            if let Some(query) = exchange.take_query() {
                request.extensions_mut().insert(query);
            }
            let exchange = exchange.clone();
            request.extensions_mut().insert(ConnectInfo(self.client));
            let cut = (request.version() == Version::HTTP_10).then(|| cut.clone());
            let start = Instant::now();
            let method = request.method().clone();
            let uri = request.uri().clone();
            routes.call(request).map_ok(move |response| {
                api::observe(&method, &uri, response.status(), start);
                exchange.end_request();
                match cut {
                    Some(cut) => response.map(|body| cut.watch(body)),
                    None => response,
                }
            })
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.client_timeout);
        let mut connection =
            pin!(http.serve_connection(TokioIo::new(socket), service).with_upgrades());
        let served = tokio::select! {
            served = &mut connection => served,
            _ = self.shutdown.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        };
        // Only a timeout of the socket is reported as one. A client that sends no further request is idle,
        // and not slow.
        served.map_err(|error| {
            let cause = std::error::Error::source(&error)
                .and_then(|source| source.downcast_ref::<io::Error>());
            cause.map_or(io::ErrorKind::Other, io::Error::kind).into()
        })
    }
}
