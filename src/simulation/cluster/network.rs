//! Each process's connection to the simulated JetStream, on which requests are lost, late or unanswered.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use tokio::sync::{mpsc, oneshot};

use super::jetstream::JetStream;
use super::scheduler::{Scheduler, lock};
use crate::cluster::ClusterError;
use crate::cluster::broker::{
    Broker, Consumer, PlainMessage, Response, RollingStream, StoredMessage, StreamInfo,
};
use crate::cluster::runtime::Runtime;
use crate::config::NATS_TIME;

/// How long a pull waits for messages.
const PULL_TIME: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Network {
    scheduler: Scheduler,
    /// Runs the requests that are on their way, which outlive the processes that sent them.
    runtime: Runtime,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub jetstream: JetStream,
    /// The share of requests that go wrong.
    pub fault_rate: f64,
    random: Rng,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Answered,
    /// JetStream refuses at once, as it does while a stream has no leader.
    Refused,
    Lost,
    /// The request takes effect, and its answer is lost. So its sender makes a duplicate.
    Unacknowledged,
    /// The request takes effect after its sender has given up, and so after later requests.
    Late,
}

impl Network {
    pub fn new(scheduler: &Scheduler, jetstream: JetStream, random: Rng) -> Self {
        let state = Arc::new(State { jetstream, fault_rate: 0.0, random }.into());
        Self { scheduler: scheduler.clone(), runtime: scheduler.process(0).runtime(), state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn connect(&self) -> Connection {
        Connection { network: self.clone(), outage: Arc::default(), stall: Arc::default() }
    }

    fn is_faulty(&self) -> bool {
        let mut state = self.state();
        state.random.f64() < state.fault_rate
    }

    /// What becomes of the next request, and how long it takes to reach the server.
    fn draw_fate(&self) -> (Fate, Duration) {
        let is_faulty = self.is_faulty();
        let random = &mut self.state().random;
        let faults = [Fate::Refused, Fate::Lost, Fate::Unacknowledged, Fate::Late];
        let fate = if is_faulty { faults[random.usize(..faults.len())] } else { Fate::Answered };
        let millis = match fate {
            Fate::Late => random.u64(2_000..8_000),
            _ if random.u8(..20) == 0 => random.u64(..200),
            _ => random.u64(..10),
        };
        (fate, Duration::from_millis(millis))
    }

    /// Runs `request` on the server after `delay`.
    fn deliver(&self, delay: Duration, request: impl FnOnce(&mut JetStream) + Send + 'static) {
        let network = self.clone();
        let arrive = async move {
            network.runtime.sleep(delay).await;
            let now = network.scheduler.now();
            let jetstream = &mut network.state().jetstream;
            jetstream.expire(now);
            request(jetstream);
        };
        self.runtime.spawn(arrive.boxed());
    }
}

#[derive(Clone)]
pub struct Connection {
    network: Network,
    outage: Arc<Mutex<Outage>>,
    /// See [`Self::stall_at_next_entry`].
    stall: Arc<Mutex<Option<Duration>>>,
}

#[derive(Clone, Copy, Default)]
struct Outage {
    /// The steady time at which it ends.
    end: Duration,
    /// Whether the client knows that it has no connection. If not, its requests time out.
    is_noticed: bool,
}

impl Connection {
    pub fn cut(&self, time: Duration, is_noticed: bool) {
        *lock(&self.outage) = Outage { end: self.network.scheduler.now() + time, is_noticed };
    }

    /// The next write to a partition sticks in the connection for this long, and then arrives. Nothing
    /// else gets through meanwhile. So an owner's record often comes after another worker's claim.
    pub fn stall_at_next_entry(&self, time: Duration) {
        *lock(&self.stall) = Some(time);
    }

    fn outage(&self) -> Option<Outage> {
        let outage = *lock(&self.outage);
        (self.network.scheduler.now() < outage.end).then_some(outage)
    }

    fn request<T: Send + 'static>(
        &self,
        request: impl FnOnce(&mut JetStream) -> Result<T, ClusterError> + Send + 'static,
    ) -> Response<'_, T> {
        async move {
            let timeout = self.network.runtime.sleep(NATS_TIME);
            let (fate, delay) = self.network.draw_fate();
            let fate = if self.outage().is_some() { Fate::Lost } else { fate };
            let (sender, answer) = oneshot::channel();
            match fate {
                Fate::Refused => return Err(ClusterError::nats("no responders")),
                Fate::Lost => {}
                _ => self.network.deliver(delay, |jetstream| drop(sender.send(request(jetstream)))),
            }
            if fate == Fate::Answered {
                return answer.await.expect("the network runs until the end");
            }
            timeout.await;
            Err(ClusterError::nats("timed out"))
        }
        .boxed()
    }
}

impl Broker for Connection {
    fn is_connected(&self) -> bool {
        !self.outage().is_some_and(|outage| outage.is_noticed)
    }

    fn publish(
        &self,
        subject: String,
        payload: Vec<u8>,
        expected_last: Option<u64>,
    ) -> Response<'_, u64> {
        let scheduler = self.network.scheduler.clone();
        let stall = if subject.ends_with(".entry") { lock(&self.stall).take() } else { None };
        let publish = move |server: &mut JetStream| {
            server.publish(subject, payload, expected_last, scheduler.now())
        };
        let Some(time) = stall else { return self.request(publish) };
        self.cut(time, false);
        self.network.deliver(time, |server| drop(publish(server)));
        self.network.runtime.sleep(NATS_TIME).map(|()| Err(ClusterError::nats("timed out"))).boxed()
    }

    fn ensure_stream(&self, _: RollingStream) -> Response<'_, ()> {
        unreachable!("only a front end with an upstream store makes a stream")
    }

    fn info(&self, stream: String) -> Response<'_, StreamInfo> {
        self.request(move |server| Ok(server.stream(&stream).info()))
    }

    fn subjects(&self, stream: String, prefix: String) -> Response<'_, Vec<String>> {
        self.request(move |server| {
            let subjects = server.stream(&stream).messages_from(0).map(|message| &message.subject);
            let distinct = BTreeSet::from_iter(subjects.filter(|own| own.starts_with(&prefix)));
            Ok(distinct.into_iter().cloned().collect())
        })
    }

    fn message(&self, stream: String, number: u64) -> Response<'_, StoredMessage> {
        self.request(move |server| match server.stream(&stream).messages.get(&number) {
            Some((message, _)) => Ok(message.clone()),
            None => Err(ClusterError::nats("no message found")),
        })
    }

    fn last_message(&self, stream: String, subject: String) -> Response<'_, Option<StoredMessage>> {
        self.request(move |server| Ok(server.stream(&stream).last_message(&subject).cloned()))
    }

    fn delete(&self, stream: String, number: u64) -> Response<'_, ()> {
        self.request(move |server| {
            server.stream(&stream).messages.remove(&number);
            Ok(())
        })
    }

    fn consumer(&self, stream: String, first: u64) -> Response<'_, Box<dyn Consumer>> {
        let reader = Reader { connection: self.clone(), stream, next: first, is_deleted: false };
        self.request(|_| Ok(Box::new(reader) as Box<dyn Consumer>))
    }

    fn send(&self, subject: String, reply: Option<String>, payload: Vec<u8>) -> Response<'_, ()> {
        async move {
            let message = PlainMessage { subject, reply, payload };
            match self.network.draw_fate() {
                _ if self.outage().is_some() => {}
                (Fate::Lost, _) => {}
                // The messages of one connection keep their order, so the next one waits for this one.
                (_, delay) => {
                    self.network.deliver(delay, |server| server.send(message));
                    self.network.runtime.sleep(delay + Duration::from_millis(1)).await;
                }
            }
            Ok(())
        }
        .boxed()
    }

    fn subscribe(&self, subject: String) -> Response<'_, BoxStream<'static, PlainMessage>> {
        let (sender, mut messages) = mpsc::unbounded_channel();
        self.network.state().jetstream.subscribe(subject, sender);
        let connection = self.clone();
        let messages = stream::poll_fn(move |context| messages.poll_recv(context))
            .filter(move |_| std::future::ready(connection.outage().is_none()));
        std::future::ready(Ok(messages.boxed())).boxed()
    }

    fn new_inbox(&self) -> String {
        format!("_INBOX.{}", self.network.state().random.u64(..))
    }
}

/// A consumer without acknowledgements: a message that is lost on its way is not sent again.
struct Reader {
    connection: Connection,
    stream: String,
    next: u64,
    /// A server that restarts forgets its consumers, whose pulls then stay empty.
    is_deleted: bool,
}

impl Consumer for Reader {
    fn pull(&mut self) -> Response<'_, BoxStream<'static, StoredMessage>> {
        async move {
            let network = &self.connection.network;
            self.is_deleted |= network.is_faulty() && network.is_faulty();
            if self.is_deleted {
                network.runtime.sleep(PULL_TIME).await;
                return Ok(stream::empty().boxed());
            }
            let next = self.next;
            let mut last = network.state().jetstream.stream(&self.stream).last.subscribe();
            let arrival = async { last.wait_for(|last| *last >= next).await.is_ok() };
            network.runtime.timeout(PULL_TIME, arrival).await;
            let name = self.stream.clone();
            let read = move |server: &mut JetStream| {
                Ok(Vec::from_iter(server.stream(&name).messages_from(next).cloned()))
            };
            let mut messages = self.connection.request(read).await?;
            self.next = messages.last().map_or(next, |message| message.number + 1);
            messages.retain(|_| !network.is_faulty());
            Ok(stream::iter(messages).boxed())
        }
        .boxed()
    }
}
