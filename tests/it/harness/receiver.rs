//! An HTTP server that notes what it gets, and answers as a test tells it to.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use axum::response::{IntoResponse, Response};
use http::{HeaderMap, Method, Uri};
use serde_json::Value as Json;
use tokio::net::TcpSocket;
use tokio::runtime::Runtime;

use super::{SECRET, eventually};

#[derive(Clone)]
pub struct Received {
    pub at: Instant,
    pub method: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    /// The body, once its signature has been checked.
    #[track_caller]
    pub fn verified(&self) -> Json {
        standardwebhooks::Webhook::new(SECRET)
            .unwrap()
            .verify(self.body.as_bytes(), &self.headers)
            .unwrap();
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Receiver {
    pub url: String,
    /// Holds the port, and refuses connections, until the receiver is up.
    socket: Option<TcpSocket>,
    received: Arc<Mutex<Vec<Received>>>,
    runtime: Runtime,
}

impl Receiver {
    pub fn down() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        Self { url, socket: Some(socket), received: Arc::default(), runtime }
    }

    pub fn accepting() -> Self {
        Self::down().up(|_, _| ())
    }

    /// `answer` gets each request, and those before it.
    pub fn up<R: IntoResponse>(
        mut self,
        answer: impl Fn(&Received, &[Received]) -> R + Clone + Send + Sync + 'static,
    ) -> Self {
        let received = self.received.clone();
        let handle =
            async move |method: Method, uri: Uri, headers: HeaderMap, body: String| -> Response {
                let request =
                    Received { at: Instant::now(), method, path: uri.to_string(), headers, body };
                let mut received = received.lock().unwrap();
                let response = answer(&request, &received).into_response();
                received.push(request);
                response
            };
        let _inside = self.runtime.enter();
        let listener = self.socket.take().unwrap().listen(1_024).unwrap();
        self.runtime
            .spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
        self
    }

    /// A signed webhook to this receiver, as Turtle.
    pub fn action(&self) -> String {
        format!(r#"a ev:Webhook ; ev:url "{}/hook" ; ev:secret "hook""#, self.url)
    }

    pub fn received(&self) -> MutexGuard<'_, Vec<Received>> {
        self.received.lock().unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<Received> {
        eventually("webhooks", || {
            Some(self.received()).filter(|all| all.len() >= count).map(|all| all.clone())
        })
    }
}
