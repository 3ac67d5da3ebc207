//! The queue between the thread that changes the store and one client. It never makes that thread wait.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use triplewire_sparql::limits::memory;
use triplewire_sparql::standing::Difference;
use triplewire_sparql::term::Fields;

use super::{LiveQuery, lock};
use crate::config::SUBSCRIPTION_BACKLOG_BYTES;

/// How one commit has changed a result.
pub struct ResultChange {
    pub commit: u64,
    pub difference: Difference,
}

impl ResultChange {
    fn bytes(&self) -> usize {
        self.difference.added.iter().chain(&self.difference.removed).map(Fields::bytes).sum()
    }
}

/// Why a subscription has ended. A new one starts with the whole result, so nothing is lost.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SubscriptionEnd {
    #[error("the client has fallen too far behind; subscribe again")]
    Behind,
    #[error(
        "a write's effect on the result could not be worked out in its time, so subscribe again: {0}"
    )]
    Failed(String),
    #[error("the quads that the query reads must be read from the store anew; subscribe again")]
    Forgotten,
}

type News = Result<Arc<ResultChange>, SubscriptionEnd>;

pub struct Subscriber {
    queue: UnboundedSender<News>,
    /// How many bytes of rows are in the queue.
    backlog: AtomicUsize,
    has_ended: AtomicBool,
}

/// News for those who had subscribed when it was worked out.
pub struct Notice {
    pub(super) subscribers: Vec<Arc<Subscriber>>,
    pub(super) news: News,
}

impl Notice {
    pub fn end_of(query: &LiveQuery, cause: SubscriptionEnd) -> Self {
        Self { subscribers: query.subscribers(), news: Err(cause) }
    }

    pub fn send(self) {
        let bytes = self.news.as_ref().map_or(0, |change| change.bytes());
        for subscriber in self.subscribers.iter().filter(|it| it.is_active()) {
            let backlog = subscriber.backlog.fetch_add(bytes, Ordering::Relaxed);
            let is_behind = backlog > SUBSCRIPTION_BACKLOG_BYTES
                || (backlog > 0 && memory::has_room().is_err());
            let news = if is_behind { Err(SubscriptionEnd::Behind) } else { self.news.clone() };
            subscriber.has_ended.store(news.is_err(), Ordering::Relaxed);
            drop(subscriber.queue.send(news));
        }
    }
}

impl Subscriber {
    fn is_active(&self) -> bool {
        !self.queue.is_closed() && !self.has_ended.load(Ordering::Relaxed)
    }
}

/// The client's end of the queue.
pub struct Subscription {
    pub query: Arc<LiveQuery>,
    subscriber: Arc<Subscriber>,
    queue: UnboundedReceiver<News>,
}

impl Subscription {
    /// No change may be under way meanwhile.
    pub(in crate::store) fn start(query: Arc<LiveQuery>) -> Self {
        let (sender, queue) = unbounded_channel();
        let subscriber =
            Arc::new(Subscriber { queue: sender, backlog: 0.into(), has_ended: false.into() });
        let mut subscribers = lock(&query.subscribers);
        // Those that have left are dropped each time the list would grow.
        if subscribers.len() == subscribers.capacity() {
            subscribers.retain(|other| other.is_active());
        }
        subscribers.push(subscriber.clone());
        drop(subscribers);
        Self { query, subscriber, queue }
    }

    pub async fn next(&mut self) -> News {
        let change = self.queue.recv().await.expect("it holds its own sender")?;
        self.subscriber.backlog.fetch_sub(change.bytes(), Ordering::Relaxed);
        Ok(change)
    }
}

impl LiveQuery {
    pub(super) fn subscribers(&self) -> Vec<Arc<Subscriber>> {
        let mut subscribers = lock(&self.subscribers);
        subscribers.retain(|subscriber| subscriber.is_active());
        subscribers.clone()
    }
}
