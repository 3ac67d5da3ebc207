//! One life of a server: the real driver, proxy and runner, taking turns on one thread.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::mpsc::UnboundedReceiver;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::EVALUATOR;

use super::disk::Disk;
use super::io::{SimulatedDataset, SimulatedIo, run_effect};
use super::outside::Outside;
use crate::action::Runner;
use crate::config::Limits;
use crate::disk::DiskError;
use crate::outbox::OutboxReader;
use crate::pipeline::{
    Applied, CommitError, Driver, Effect, Feed, Handle, JournalLog, Proposal, Proxy, Queue,
    Storage, StoreHandle, Writer,
};
use crate::store::upstream::{Options, Transport, Upstream, UpstreamError};

/// More batches than can be waiting ahead of a proposal.
const MOST_STEPS: usize = 50;

pub struct Node {
    pub data: Arc<StoreHandle>,
    pub history: OutboxReader,
    driver: SharedDriver,
    proxy: Option<(Proxy, Queue)>,
    runner: Arc<Runner<SimulatedIo>>,
    effects: UnboundedReceiver<Effect>,
    tasks: Vec<LocalBoxFuture<'static, ()>>,
}

/// The driver, until its process dies. The proxy steps it too, while it waits for it or for the store.
#[derive(Clone)]
struct SharedDriver {
    driver: Arc<Mutex<Option<Driver<JournalLog>>>>,
    disk: Disk,
}

impl SharedDriver {
    fn step(&self) {
        let mut driver = self.driver.lock().unwrap();
        if let Some(Err(error)) = driver.as_mut().map(Driver::step) {
            assert!(self.disk.state().is_broken(), "the driver ended: {error}");
            self.disk.state().is_dead = true;
        }
        if self.disk.state().is_dead {
            *driver = None;
        }
    }

    /// Steps the driver until it has answered a proposal, unless it holds that back or has died.
    fn submit(&self, commits: &Handle, proposal: Proposal) -> Option<Result<Applied, CommitError>> {
        let mut answer = Box::pin(commits.submit(proposal, None));
        (0..MOST_STEPS).find_map(|step| {
            if step > 0 {
                self.step();
            }
            (&mut answer).now_or_never()
        })
    }
}

impl Node {
    pub fn start(
        disk: &Disk,
        outside: &Outside,
        rules: &Arc<RuleSet>,
        limits: &Limits,
        has_upstream: bool,
    ) -> Result<Self, DiskError> {
        let storage = Storage::recover(disk.files(), limits)?;
        let store = storage.store.clone();
        let history = storage.outbox.history();
        let writer =
            Writer::new(storage.machine.engine.rules().clone(), EVALUATOR.clone(), limits.clone());
        let (driver, commits, effects) =
            Driver::new(storage, writer, Arc::new(outside.clone()), true)?;
        commits.start_dispatch();
        let shared = SharedDriver { driver: Arc::default(), disk: disk.clone() };
        let mut proxy = None;
        let mut writes = None;
        if has_upstream {
            let upstream = upstream(&shared, outside, limits);
            let shared = shared.clone();
            let commits = commits.clone();
            let submit = Box::new(move |proposal| {
                shared.submit(&commits, proposal).unwrap_or(Err(CommitError::Stopped))
            });
            let (sender, queue) = Queue::new(upstream.clone());
            proxy = Some((Proxy::new(upstream, Feed::On, None, &driver, submit)?, queue));
            writes = Some(sender);
        }
        *shared.driver.lock().unwrap() = Some(driver);
        let data = StoreHandle::new(store, writes, commits.clone());
        let dataset = Arc::new(SimulatedDataset { data: data.clone(), outside: outside.clone() });
        let io = SimulatedIo { dataset, commits, outside: outside.clone(), rules: rules.clone() };
        let directory = history.directory.clone();
        let runner = Arc::new(Runner { io, directory, limits: limits.clone() });
        Ok(Self { data, history, driver: shared, proxy, runner, effects, tasks: Vec::new() })
    }

    pub fn spawn(&mut self, task: impl Future<Output = ()> + 'static) {
        self.tasks.push(task.boxed_local());
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
            && self.effects.is_empty()
            && self.history.count_deliveries().unwrap().0 == 0
            && !self.waits_for_answers()
    }

    pub fn waits_for_answers(&self) -> bool {
        let driver = self.driver.driver.lock().unwrap();
        let mut engines = driver.iter().map(|driver| &driver.state.machine.engine);
        engines.any(|engine| {
            engine.rules().rules.iter().any(|rule| engine.held_events(&rule.name) > 0)
        })
    }

    pub fn submit_now(&self, proposal: Proposal) -> Option<Result<Applied, CommitError>> {
        self.driver.submit(&self.data.commits, proposal)
    }

    pub fn commit(&self) {
        self.driver.step();
    }

    pub fn write_upstream(&mut self) {
        if let Some((proxy, queue)) = &mut self.proxy {
            proxy.step(queue.waiting());
        }
        self.runner.io.outside.state().is_hung = false;
    }

    /// Lets clients, actions and conditions go on as far as they can.
    pub fn poll(&mut self) {
        while let Ok(effect) = self.effects.try_recv() {
            self.spawn(run_effect(self.runner.clone(), effect));
        }
        self.tasks.retain_mut(|task| task.now_or_never().is_none());
    }
}

/// The driver goes on while the store is being called.
fn upstream(driver: &SharedDriver, outside: &Outside, limits: &Limits) -> Arc<Upstream> {
    let driver = driver.clone();
    let time = Arc::new(outside.clone());
    let outside = outside.clone();
    let transport: Transport = Box::new(move |request| {
        let is_dead = driver.disk.state().is_dead;
        let answer = if is_dead {
            Err(UpstreamError::Interrupted("the process is dead".into()))
        } else {
            outside.call_store(&request)
        };
        driver.step();
        Box::pin(async { answer })
    });
    let kind = clap::ValueEnum::from_str("oxigraph", true).unwrap();
    let options = Options { upstream_kind: Some(kind), ..Options::default() };
    Upstream::over(
        transport,
        time,
        "http://store.invalid/query".parse().unwrap(),
        options,
        limits.clone(),
    )
    .unwrap()
    .into()
}
