//! A worker has no store, so its rules' queries and updates go to a front end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::{Mutex, watch};

use super::call::{Answering, answering};
use super::{Cluster, insist};
use crate::action::{Ground, Rejection, Select, Update};
use crate::engine::Role;
use crate::event::Fields;
use crate::limits::{LOOK_TIME, ORDER_TIME};
use crate::outbox::{History, Notice};
use crate::rules::RuleSet;

const SELECT: &str = "select";
const UPDATE: &str = "update";

pub struct FarGround {
    pub cluster: Arc<Cluster>,
    pub rules: watch::Receiver<Arc<RuleSet>>,
    /// How long a query waits for its front end.
    pub patience: Duration,
}

impl FarGround {
    fn front(&self, notice: &Notice) -> Result<Role, Rejection> {
        let front = notice.event.front().or(self.rules.borrow().edition.main);
        front.map(Role::Front).ok_or(Rejection::passing("the cluster has no main front end"))
    }
}

impl Ground for FarGround {
    /// A condition waits while its store's front end is away, as it does while a single server is.
    fn rows(&self, select: Select) -> BoxFuture<'_, Result<Vec<Fields>, Rejection>> {
        async move {
            let (Select { notice, timeout, .. }, start) = (&select, Instant::now());
            let ask = || async {
                let front = match self.front(notice) {
                    Ok(front) => front,
                    Err(rejection) => return Ok(Err(rejection)),
                };
                let answer = self.cluster.call(front, SELECT, &select, *timeout + LOOK_TIME).await;
                let is_wanted =
                    self.rules.borrow().get(&notice.event.rule).is_some_and(|it| it.active);
                match answer {
                    Err(trouble) if !is_wanted || start.elapsed() > self.patience => {
                        Ok(Err(Rejection::passing(trouble)))
                    }
                    answer => answer,
                }
            };
            insist(&format!("put a query of {} to the dataset", notice.event.rule), ask).await
        }
        .boxed()
    }

    fn update(&self, update: Update) -> BoxFuture<'_, Result<(), Rejection>> {
        async move {
            let call = self.cluster.call(self.front(&update.notice)?, UPDATE, &update, ORDER_TIME);
            call.await.map_err(Rejection::passing)?
        }
        .boxed()
    }
}

/// A front end's side of it.
pub struct Host {
    ground: Arc<dyn Ground>,
    history: History,
    /// Two attempts at one delivery take turns, so that the later sees what the earlier did.
    turns: [Mutex<()>; 251],
}

impl Host {
    pub fn new(ground: Arc<dyn Ground>, history: History) -> Arc<Self> {
        Arc::new(Self { ground, history, turns: std::array::from_fn(|_| Mutex::new(())) })
    }

    pub fn answer(self: Arc<Self>, name: &str, request: Vec<u8>) -> Option<Answering> {
        match name {
            SELECT => Some(answering(request, |it| async move { Ok(self.ground.rows(it).await) })),
            UPDATE => Some(answering(request, |it: Update| async move {
                let _turn = self.turns[it.delivery as usize % self.turns.len()].lock().await;
                let is_due = self.history.is_pending(it.delivery)?;
                Ok(if is_due { self.ground.update(it).await } else { Ok(()) })
            })),
            _ => None,
        }
    }
}
