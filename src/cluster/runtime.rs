//! Tasks, timers, random numbers and temporary files: Tokio's in a server, and seeded ones in the simulation.
//!
//! The protocol uses no other source of them, and its `select!`s are `biased`, so that a simulated run
//! repeats from its seed.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{AbortHandle, BoxFuture, abortable};
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::oneshot;
use tokio::sync::oneshot::error::TryRecvError;

use super::{ClusterError, Result};
use crate::clock::Source;
use crate::disk::{self, Backend};

pub trait Executor: Send + Sync {
    fn spawn(&self, task: BoxFuture<'static, ()>);
    fn sleep(&self, time: Duration) -> BoxFuture<'static, ()>;
    fn now(&self) -> Instant;
    fn clock(&self) -> Arc<dyn Source>;
    fn random(&self) -> u64;
    /// An empty file that goes with its last user.
    fn temporary_file(&self) -> disk::Result<Backend>;
}

struct Tokio;

impl Executor for Tokio {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        tokio::spawn(task);
    }

    fn sleep(&self, time: Duration) -> BoxFuture<'static, ()> {
        tokio::time::sleep(time).boxed()
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn clock(&self) -> Arc<dyn Source> {
        Arc::new(Instant::now())
    }

    fn random(&self) -> u64 {
        let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
        high ^ low
    }

    fn temporary_file(&self) -> disk::Result<Backend> {
        Ok(disk::temporary_file()?)
    }
}

#[derive(Clone)]
pub struct Runtime(pub Arc<dyn Executor>);

impl std::ops::Deref for Runtime {
    type Target = dyn Executor;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Runtime {
    pub fn tokio() -> Self {
        Self(Arc::new(Tokio))
    }

    /// Starts a task that runs until it ends or the returned [`Task`] is dropped.
    pub fn start<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Task<T> {
        let (sender, result) = oneshot::channel();
        let (task, abort) = abortable(async move { drop(sender.send(work.await)) });
        self.spawn(task.map(drop).boxed());
        Task { result, abort }
    }

    /// Returns `None` if `work` takes longer than `time`.
    pub async fn timeout<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        let end = self.sleep(time);
        tokio::select! {
            biased;
            done = work => Some(done),
            () = end => None,
        }
    }

    pub fn since(&self, start: Instant) -> Duration {
        self.now().saturating_duration_since(start)
    }
}

pub struct Task<T> {
    result: oneshot::Receiver<T>,
    abort: AbortHandle,
}

impl<T> Task<T> {
    /// The task's result, if it has ended.
    pub fn try_join(&mut self) -> Option<Result<T>> {
        match self.result.try_recv() {
            Ok(result) => Some(Ok(result)),
            Err(TryRecvError::Closed) => Some(Err(ClusterError::TaskPanicked)),
            Err(TryRecvError::Empty) => None,
        }
    }
}

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        self.result.poll_unpin(context).map_err(|_| ClusterError::TaskPanicked)
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

/// Does work that may take long, while other threads take over this thread's tasks, if there are any.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}
