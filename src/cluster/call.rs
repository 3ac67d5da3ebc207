//! Requests to a front end or a partition, and their answers, over plain NATS and of any length.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_nats::{Message, Subject, Subscriber};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, timeout};
use triplewire_engine::engine::Role;

use super::{Cluster, ClusterError, Result, decode};
use crate::config::{NATS_PIECE_BYTES, ORDER_TIME};
use crate::disk::encode;
use crate::inspect::{self, AdminQuery, Node};

/// The encoded answer to an encoded request.
pub type Answering = BoxFuture<'static, Result<Vec<u8>>>;

#[derive(Serialize, Deserialize)]
struct Piece {
    /// That of the whole, since two workers may answer while a partition changes hands.
    id: u128,
    offset: usize,
    length: usize,
    bytes: ByteBuf,
}

/// Puts pieces together again. What has lost a piece never arrives.
struct Listener {
    messages: Subscriber,
    unfinished: HashMap<u128, (Instant, Vec<u8>)>,
}

impl Listener {
    /// Gives the last message of the next whole, and its bytes. The server's own messages have none.
    async fn next(&mut self) -> Option<(Message, Option<Vec<u8>>)> {
        loop {
            let message = self.messages.next().await?;
            let Ok(Piece { id, offset, length, bytes }) = decode(&message.payload) else {
                return Some((message, None));
            };
            self.unfinished.retain(|_, (since, _)| since.elapsed() < ORDER_TIME);
            let (since, mut whole) =
                self.unfinished.remove(&id).unwrap_or((Instant::now(), Vec::new()));
            if whole.len() == offset {
                whole.extend_from_slice(&bytes);
                if whole.len() == length {
                    return Some((message, Some(whole)));
                }
                self.unfinished.insert(id, (since, whole));
            }
        }
    }
}

fn address(role: Role) -> String {
    match role {
        Role::Front(id) => format!("call.front.{id}"),
        Role::Partition(number) => format!("call.partition.{number}"),
    }
}

impl Cluster {
    pub async fn look<L: AdminQuery>(&self, at: Role, look: &L) -> Result<L::Found> {
        self.call(at, L::NAME, look, L::TIME).await
    }

    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        to: Role,
        name: &str,
        request: &(impl Serialize + Sync),
        time: Duration,
    ) -> Result<T> {
        self.check_connection()?;
        let answer = async {
            let inbox = self.client.new_inbox();
            let mut answers = self.listen(inbox.clone()).await?;
            let subject = self.subject(format_args!("{}.{name}", address(to)));
            self.send(subject.into(), Some(&inbox), &encode(request)?).await?;
            Result::Ok(answers.next().await.and_then(|(_, bytes)| bytes))
        };
        let silent = || match to {
            Role::Front(id) => ClusterError(format!("front end {id} does not answer")),
            Role::Partition(number) => {
                ClusterError(format!("no worker answers for partition {number}"))
            }
        };
        let answer = timeout(time, answer).await.map_err(|_| silent())??.ok_or_else(silent)?;
        decode(&decode::<std::result::Result<ByteBuf, String>>(&answer)?.map_err(ClusterError)?)
    }

    /// Answers for a node until it is dropped. `more` takes the requests that are no looks.
    pub(super) async fn answer(
        self: Arc<Self>,
        role: Role,
        node: Node,
        more: impl Fn(&str, Vec<u8>) -> Option<Answering>,
    ) -> Result<()> {
        let mut requests = self.listen(self.subject(address(role) + ".*")).await?;
        let mut tasks = JoinSet::new();
        while let Some((Message { subject, reply, .. }, request)) = requests.next().await {
            while tasks.try_join_next().is_some() {}
            let Some((reply, request)) = reply.zip(request) else { continue };
            let name = subject.rsplit('.').next().unwrap_or_default();
            let answer = match look_named(name) {
                Some(look) => Some(look(node.clone(), request)),
                None => more(name, request),
            };
            let unknown = || ClusterError(format!("its version knows no request {name}"));
            let (cluster, answer) = (self.clone(), answer.ok_or_else(unknown));
            tasks.spawn(async move {
                // The caller is told of a panic at once, and need not wait for its timeout.
                let answer = AssertUnwindSafe(async { answer?.await }).catch_unwind().await;
                let panicked =
                    |_| Err(ClusterError("the request panicked; the log has the cause".into()));
                let answer = answer.unwrap_or_else(panicked);
                let answer = answer.map(ByteBuf::from).map_err(|trouble| trouble.0);
                cluster.send(reply, None, &encode(&answer)?).await
            });
        }
        Ok(())
    }

    async fn listen(&self, subject: String) -> Result<Listener> {
        Ok(Listener { messages: self.client.subscribe(subject).await?, unfinished: HashMap::new() })
    }

    async fn send(&self, subject: Subject, reply: Option<&str>, whole: &[u8]) -> Result<()> {
        let (id, length) = (uuid::Uuid::new_v4().as_u128(), whole.len());
        for (offset, bytes) in (0..).step_by(NATS_PIECE_BYTES).zip(whole.chunks(NATS_PIECE_BYTES)) {
            let piece = encode(&Piece { id, offset, length, bytes: ByteBuf::from(bytes) })?.into();
            match reply.map(str::to_owned) {
                Some(reply) => {
                    self.client.publish_with_reply(subject.clone(), reply, piece).await?
                }
                None => self.client.publish(subject.clone(), piece).await?,
            }
        }
        Ok(())
    }
}

/// Decodes a request, and encodes what `work` makes of it.
pub fn answering<
    R: DeserializeOwned + Send + 'static,
    T: Serialize,
    F: Future<Output = Result<T>> + Send,
>(
    request: Vec<u8>,
    work: impl FnOnce(R) -> F + Send + 'static,
) -> Answering {
    async move {
        // It may hold rules, which take a while to load.
        let request = spawn_blocking(move || decode(&request)).await??;
        Ok(encode(&work(request).await?)?)
    }
    .boxed()
}

type Answerer = fn(Node, Vec<u8>) -> Answering;

fn look_named(name: &str) -> Option<Answerer> {
    use inspect::*;
    fn of<L: AdminQuery>() -> (&'static str, Answerer) {
        (L::NAME, |node, request| {
            answering(request, |look: L| async move { Ok(look.at(&node).await?) })
        })
    }
    let all = [
        of::<Totals>(),
        of::<States>(),
        of::<Losses>(),
        of::<Firings>(),
        of::<Firing>(),
        of::<Latest>(),
        of::<Kept>(),
        of::<Trails>(),
        of::<Deliveries>(),
        of::<Instances>(),
        of::<Evidence>(),
        of::<Obey>(),
        of::<DeadLetters>(),
    ];
    all.into_iter().find(|(own, _)| *own == name).map(|(_, answerer)| answerer)
}
