//! Requests to a front end or a partition, and their answers, over plain NATS and of any length.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use triplewire_engine::engine::Role;

use super::broker::PlainMessage;
use super::pieces::{Assembler, Piece, cut};
use super::runtime::{Runtime, Task, blocking};
use super::{Cluster, ClusterError, Result, decode};
use crate::config::ADMIN_COMMAND_TIMEOUT;
use crate::disk::encode;
use crate::inspect::{self, AdminQuery, Node};

/// The encoded answer to an encoded request.
pub type Answering = BoxFuture<'static, Result<Vec<u8>>>;

/// The calls that are not an [`AdminQuery`], which has a name of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    /// Asks a partition for the name of its worker, and for its position in its stream.
    Owner,
    /// Runs a rule's query on a front end's dataset.
    Select,
    /// Runs an action's update on a front end's dataset.
    Update,
}

impl Call {
    /// The last token of the call's subject.
    pub fn name(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Select => "select",
            Self::Update => "update",
        }
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Owner, Self::Select, Self::Update].into_iter().find(|call| call.name() == name)
    }
}

#[derive(Serialize, Deserialize)]
enum Answer {
    #[serde(rename = "Ok")]
    Encoded(ByteBuf),
    #[serde(rename = "Err")]
    Failed(String),
}

/// Joins the pieces that come to a subject. A message that has lost a piece never arrives.
struct Listener {
    messages: BoxStream<'static, PlainMessage>,
    runtime: Runtime,
    /// The unfinished messages by their random numbers, each with the time of its first piece. There may
    /// be several, since two workers may answer while a partition changes hands.
    unfinished: HashMap<u64, (Instant, Assembler)>,
}

enum Received {
    Whole(PlainMessage),
    /// A message of the NATS server itself, which says that nobody listens.
    Status,
}

impl Listener {
    async fn next(&mut self) -> Option<Received> {
        loop {
            let message = self.messages.next().await?;
            let Ok(piece) = decode::<Piece>(&message.payload) else {
                return Some(Received::Status);
            };
            let now = self.runtime.now();
            self.unfinished.retain(|_, (start, _)| now < *start + ADMIN_COMMAND_TIMEOUT);
            let number = piece.number;
            let (_, assembler) =
                self.unfinished.entry(number).or_insert((now, Assembler::default()));
            if let Some(payload) = assembler.push(piece) {
                self.unfinished.remove(&number);
                return Some(Received::Whole(PlainMessage { payload, ..message }));
            }
        }
    }
}

impl Cluster {
    /// Puts an admin query to a front end or a partition.
    pub async fn ask<Q: AdminQuery>(&self, at: Role, query: &Q) -> Result<Q::Output> {
        self.call(at, Q::NAME, query, Q::TIME).await
    }

    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        to: Role,
        name: &str,
        request: &(impl Serialize + Sync),
        timeout: Duration,
    ) -> Result<T> {
        let inbox = self.connected()?.new_inbox();
        let exchange = async {
            let mut answers = self.listen(inbox.clone()).await?;
            self.send(self.call_subject(to, name), Some(inbox), &encode(request)?).await?;
            Ok::<_, ClusterError>(answers.next().await)
        };
        let received = self.runtime.timeout(timeout, exchange).await.transpose()?.flatten();
        let Some(Received::Whole(message)) = received else {
            return Err(match to {
                Role::Front(id) => ClusterError::SilentFront(id),
                Role::Partition(number) => ClusterError::SilentPartition(number),
            });
        };
        match decode(&message.payload)? {
            Answer::Encoded(bytes) => decode(&bytes),
            Answer::Failed(cause) => Err(ClusterError::Remote(cause)),
        }
    }

    /// Answers the admin queries for a node, and the other calls through `answer_call`, until it is dropped.
    pub(super) async fn serve(
        self: Arc<Self>,
        role: Role,
        node: Node,
        answer_call: impl Fn(Call, Vec<u8>) -> Option<Answering>,
    ) -> Result<()> {
        let mut requests = self.listen(self.call_subject(role, "*")).await?;
        let mut tasks = Vec::<Task<Result<()>>>::new();
        while let Some(received) = requests.next().await {
            tasks.retain_mut(|task| task.try_join().is_none());
            let Received::Whole(PlainMessage { subject, reply: Some(reply), payload }) = received
            else {
                continue;
            };
            let name = subject.rsplit('.').next().unwrap_or_default();
            let answering = match Call::named(name) {
                Some(call) => answer_call(call, payload),
                None => admin_query_named(name).map(|answer| answer(node.clone(), payload)),
            };
            let answering = answering.ok_or_else(|| ClusterError::UnknownCall(name.into()));
            tasks.push(self.runtime.start(self.clone().reply(reply, answering)));
        }
        Ok(())
    }

    async fn reply(self: Arc<Self>, subject: String, answering: Result<Answering>) -> Result<()> {
        // The caller is told of a panic at once, and need not wait for its timeout.
        let result = AssertUnwindSafe(async { answering?.await }).catch_unwind().await;
        let answer = match result.unwrap_or(Err(ClusterError::CallPanicked)) {
            Ok(bytes) => Answer::Encoded(bytes.into()),
            Err(error) => Answer::Failed(error.to_string()),
        };
        self.send(subject, None, &encode(&answer)?).await
    }

    fn call_subject(&self, role: Role, name: &str) -> String {
        match role {
            Role::Front(id) => self.subject(format_args!("call.front.{id}.{name}")),
            Role::Partition(number) => self.subject(format_args!("call.partition.{number}.{name}")),
        }
    }

    async fn listen(&self, subject: String) -> Result<Listener> {
        let messages = self.broker.subscribe(subject).await?;
        Ok(Listener { messages, runtime: self.runtime.clone(), unfinished: HashMap::new() })
    }

    async fn send(&self, subject: String, reply: Option<String>, whole: &[u8]) -> Result<()> {
        for piece in cut(self.runtime.random(), whole) {
            self.broker.send(subject.clone(), reply.clone(), encode(&piece)?).await?;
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
        // The request may hold rules, which take a while to load.
        let request = blocking(|| decode(&request))?;
        Ok(encode(&work(request).await?)?)
    }
    .boxed()
}

type Answerer = fn(Node, Vec<u8>) -> Answering;

fn admin_query_named(name: &str) -> Option<Answerer> {
    use inspect::*;
    fn of<Q: AdminQuery>() -> (&'static str, Answerer) {
        (Q::NAME, |node, request| {
            answering(request, |query: Q| async move { Ok(query.at(&node).await?) })
        })
    }
    let all = [
        of::<GetTotals>(),
        of::<GetUsage>(),
        of::<GetRuleCounts>(),
        of::<CountLosses>(),
        of::<ListTakenAway>(),
        of::<ListFirings>(),
        of::<GetFiring>(),
        of::<GetLatestFirings>(),
        of::<CheckFiringsKept>(),
        of::<ListDeliveryLogs>(),
        of::<ListDeliveries>(),
        of::<ListInstances>(),
        of::<GetEvidence>(),
        of::<RunCommand>(),
        of::<ResolveDeliveries>(),
        of::<AbortInstances>(),
        of::<ListVersions>(),
        of::<ListRefusals>(),
    ];
    all.into_iter().find(|(own, _)| *own == name).map(|(_, answerer)| answerer)
}
