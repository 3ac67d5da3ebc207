//! Subscriptions over a WebSocket, in the protocol of SEPA: SPARQL 1.1 Subscribe.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::extract::{ConnectInfo, State};
use axum::response::Response;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue, StatusCode};
use serde::Deserialize;
use serde_json::json;
use spargebra::algebra::QueryDataset;
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::task::{AbortHandle, JoinSet, block_in_place};
use tokio::time::{Instant, interval_at};
use triplewire_sparql::limits::check_json;
use triplewire_sparql::term::{Fields, lexical};
use uuid::Uuid;

use super::{Client, results, start};
use crate::config::{SEPA_MESSAGE_BYTES, try_acquire};
use crate::http::accounts::Right;
use crate::http::error::{HttpError, Result};
use crate::http::{App, access, protocol};
use crate::pipeline::Subscribed;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Subscribe(Subscribe),
    Unsubscribe { spuid: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Subscribe {
    sparql: String,
    alias: Option<String>,
    /// In place of the header of that name, which a browser cannot give to a WebSocket.
    authorization: Option<String>,
    #[serde(default)]
    default_graph_uri: Vec<String>,
    #[serde(default)]
    named_graph_uri: Vec<String>,
}

pub async fn upgrade(
    State(app): State<Arc<App>>,
    ConnectInfo(address): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response> {
    access::check_origin_to("subscribe", &app, &headers)?;
    // The connection's own permit ends with the upgrade.
    let permit = try_acquire(&app.connections, "max-connections", "connections are open")?;
    let (outgoing, queue) = mpsc::channel(1);
    let connection = Connection {
        authorization: headers.get(AUTHORIZATION).cloned(),
        address: address.ip(),
        is_local: access::is_local(address.ip(), &headers),
        app,
        outgoing,
        tasks: JoinSet::new(),
        subscriptions: HashMap::new(),
    };
    let upgrade = upgrade.max_message_size(SEPA_MESSAGE_BYTES).max_frame_size(SEPA_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        connection.serve(socket, queue).await;
        drop(permit);
    }))
}

struct Connection {
    app: Arc<App>,
    authorization: Option<HeaderValue>,
    address: IpAddr,
    is_local: bool,
    outgoing: mpsc::Sender<String>,
    /// One for each subscription, which gives its id when it ends by itself.
    tasks: JoinSet<String>,
    subscriptions: HashMap<String, AbortHandle>,
}

impl Connection {
    /// It ends when rights may have changed, and when the client has had no subscription for `client-timeout`.
    async fn serve(
        mut self,
        mut socket: WebSocket,
        mut queue: mpsc::Receiver<String>,
    ) -> Option<()> {
        let mut closing = self.app.closing.clone();
        let mut roster = self.app.accounts.watch();
        let period = self.app.limits.client_timeout;
        let mut ticks = interval_at(Instant::now() + period, period);
        loop {
            let message = tokio::select! {
                received = socket.recv() => match received?.ok()? {
                    Message::Text(text) => self.answer(&text).await.map(Message::text),
                    _ => None,
                },
                Some(text) = queue.recv() => Some(Message::text(text)),
                Some(ended) = self.tasks.join_next() => {
                    ended.map(|spuid| self.subscriptions.remove(&spuid)).ok();
                    None
                }
                _ = ticks.tick() => Some(Some(Message::Ping(Vec::new().into())).filter(|_| !self.tasks.is_empty())?),
                _ = closing.changed() => return None,
                _ = roster.changed() => return None,
            };
            if let Some(message) = message {
                socket.send(message).await.ok()?;
            }
        }
    }

    /// The answer to a request, unless that goes with the notifications.
    async fn answer(&mut self, text: &str) -> Option<String> {
        let request = check_json(text.as_bytes()).map_err(HttpError::from).and_then(|()| {
            serde_json::from_str(text)
                .map_err(|error| HttpError::bad_request(format!("the message is wrong: {error}")))
        });
        match request {
            Ok(Request::Subscribe(request)) => {
                let alias = request.alias.clone();
                self.subscribe(request)
                    .await
                    .err()
                    .map(|error| error_message(&error, alias.as_deref()))
            }
            Ok(Request::Unsubscribe { spuid }) => Some(match self.subscriptions.remove(&spuid) {
                Some(task) => {
                    task.abort();
                    json!({"unsubscribed": {"spuid": spuid}}).to_string()
                }
                None => error_message(
                    &HttpError::not_found("this connection has no such subscription"),
                    None,
                ),
            }),
            Err(error) => Some(error_message(&error, None)),
        }
    }

    async fn subscribe(&mut self, request: Subscribe) -> Result<()> {
        let given = request
            .authorization
            .map(HeaderValue::try_from)
            .transpose()
            .map_err(HttpError::bad_request)?;
        let authorization = given.or_else(|| self.authorization.clone());
        let caller = self
            .app
            .accounts
            .identify(self.address, authorization.as_ref().and_then(|it| it.to_str().ok()))
            .await?;
        caller.require(Right::Read)?;
        let iris = |texts: &[String]| {
            texts
                .iter()
                .map(|text| lexical::iri(text).map_err(HttpError::bad_request))
                .collect::<Result<Vec<_>>>()
        };
        let (default, named) = (iris(&request.default_graph_uri)?, iris(&request.named_graph_uri)?);
        let dataset = (!default.is_empty() || !named.is_empty())
            .then_some(QueryDataset { default, named: Some(named) });
        let query = block_in_place(|| protocol::parse_query_over(&request.sparql, dataset))?;
        let client =
            Client { credentials: caller.credentials(authorization), is_local: self.is_local };
        let (subscribed, permit) = start(&self.app, query, &client).await?;
        let spuid = format!("sepa://spuid/{}", Uuid::new_v4());
        let notifying = notify(
            subscribed,
            permit,
            caller.expiry(),
            spuid.clone(),
            request.alias,
            self.outgoing.clone(),
        );
        self.subscriptions.insert(spuid, self.tasks.spawn(notifying));
        Ok(())
    }
}

async fn notify(
    mut subscribed: Subscribed,
    _permit: OwnedSemaphorePermit,
    expiry: impl Future<Output = ()>,
    spuid: String,
    alias: Option<String>,
    outgoing: mpsc::Sender<String>,
) -> String {
    let standing = subscribed.changes.query.standing.clone();
    let notification = |sequence: u64, commit: u64, added: &[Fields], removed: &[Fields]| {
        let alias =
            alias.as_ref().map(|alias| format!(r#""alias":{},"#, json!(alias))).unwrap_or_default();
        let [added, removed] = [added, removed].map(|rows| results(&standing.columns, rows));
        format!(
            r#"{{"notification":{{"spuid":"{spuid}",{alias}"sequence":{sequence},"commit":{commit},"addedResults":{added},"removedResults":{removed}}}}}"#
        )
    };
    let mut next = Ok(block_in_place(|| {
        notification(0, subscribed.commit, &std::mem::take(&mut subscribed.rows), &[])
    }));
    let mut expiry = std::pin::pin!(expiry);
    for sequence in 1.. {
        let has_ended = next.is_err();
        if outgoing.send(next.unwrap_or_else(|error| error)).await.is_err() || has_ended {
            break;
        }
        let change = tokio::select! {
            biased;
            () = &mut expiry => Err(HttpError::new(StatusCode::UNAUTHORIZED, "the token has expired")),
            change = subscribed.changes.next() => change.map_err(|end| HttpError::new(StatusCode::GONE, end)),
        };
        next = match change {
            Ok(change) => Ok(notification(
                sequence,
                change.commit,
                &change.difference.added,
                &change.difference.removed,
            )),
            Err(end) => Err(error_message(&end, alias.as_deref())),
        };
    }
    spuid
}

fn error_message(HttpError { status, message, .. }: &HttpError, alias: Option<&str>) -> String {
    let name = status.canonical_reason().unwrap_or_default().to_lowercase().replace(' ', "_");
    json!({"error": name, "error_description": message, "status_code": status.as_u16(), "alias": alias}).to_string()
}
