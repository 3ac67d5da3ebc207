//! One life of a server: the real commit thread, proxy and runner, taking turns on one thread.

use std::rc::Rc;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::mpsc::UnboundedReceiver;
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Fields, Time};
use triplewire_sparql::{EVALUATOR, Spelling};
use url::Url;

use super::drive::Drive;
use super::outside::Outside;
use crate::action::{ActionIo, ConditionIo, DeliveryError, Message, Reply, Runner, Select, Update};
use crate::config::Limits;
use crate::disk::DiskError;
use crate::outbox::OutboxReader;
use crate::pipeline::{
    CommitError, Committer, Dataset, Effect, EventBatch, Feed, Origin, Proposal, Proxy, Queue,
    Storage, WriteRequest, Writer,
};
use crate::store::upstream::{Credentials, Options, Transport, Upstream, UpstreamError};

pub struct Node {
    pub data: Rc<Dataset>,
    pub history: OutboxReader,
    thread: Thread,
    proxy: Option<(Proxy, Queue)>,
    runner: Rc<Runner<Link>>,
    effects: UnboundedReceiver<Effect>,
    tasks: Vec<LocalBoxFuture<'static, ()>>,
}

/// The commit thread, until it ends.
#[derive(Clone)]
struct Thread(Arc<Mutex<Option<Committer>>>, Drive);

impl Thread {
    fn turn(&self) {
        let mut committer = self.0.lock().unwrap();
        if let Some(Err(error)) = committer.as_mut().map(|it| it.step()) {
            assert!(self.1.platter().is_broken(), "the commit thread ended: {error}");
            self.1.platter().is_dead = true;
        }
        if self.1.platter().is_dead {
            *committer = None;
        }
    }
}

impl Node {
    pub fn start(
        drive: &Drive,
        outside: &Outside,
        rules: &Arc<RuleSet>,
        limits: &Limits,
        has_upstream: bool,
    ) -> Result<Self, DiskError> {
        let durable = Storage::recover(drive.files(), limits)?;
        let (store, history) = (durable.store.clone(), durable.outbox.history());
        let writer =
            Writer::new(durable.machine.engine.rules().clone(), EVALUATOR.clone(), limits.clone());
        let (committer, commits, effects) =
            Committer::new(durable, writer, Arc::new(outside.clone()), true)?;
        commits.start_dispatch();
        let (thread, mut proxy, mut writes) = (Thread(Arc::default(), drive.clone()), None, None);
        if has_upstream {
            let (upstream, (own, handle)) =
                (upstream(&thread, outside, limits), (thread.clone(), commits.clone()));
            let record = Box::new(move |input| {
                let mut answer = Box::pin(handle.submit(input, None));
                (&mut answer).now_or_never().unwrap_or_else(|| {
                    own.turn();
                    answer.now_or_never().unwrap_or(Err(CommitError::Stopped))
                })
            });
            let (sender, queue) = Queue::new(upstream.clone());
            (proxy, writes) =
                (Some((Proxy::new(upstream, Feed::On, &committer, record)?, queue)), Some(sender));
        }
        *thread.0.lock().unwrap() = Some(committer);
        let data = Rc::new(Dataset { store, proxy: writes, commits });
        let reach = Link { data: data.clone(), outside: outside.clone(), rules: rules.clone() };
        let runner =
            Rc::new(Runner { reach, directory: history.directory.clone(), limits: limits.clone() });
        Ok(Self { data, history, thread, proxy, runner, effects, tasks: Vec::new() })
    }

    pub fn spawn(&mut self, task: impl Future<Output = ()> + 'static) {
        self.tasks.push(task.boxed_local());
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
            && self.effects.is_empty()
            && self.history.count_deliveries().unwrap().0 == 0
    }

    pub fn commit(&self) {
        self.thread.turn();
    }

    pub fn write_upstream(&mut self) {
        self.proxy.iter_mut().for_each(|(proxy, queue)| proxy.step(queue.waiting()));
        self.runner.reach.outside.state().is_hung = false;
    }

    /// Lets clients, actions and conditions go on as far as they can.
    pub fn poll(&mut self) {
        while let Ok(effect) = self.effects.try_recv() {
            let (runner, commits) = (self.runner.clone(), self.data.commits.clone());
            self.spawn(async move {
                match effect {
                    Effect::Run(run) => commits.settle(runner.run(&run).await),
                    Effect::Ask(question) => commits.answer(runner.answer(&question).await),
                }
            });
        }
        self.tasks.retain_mut(|task| task.now_or_never().is_none());
    }
}

/// The commit thread goes on while the store is being called.
fn upstream(thread: &Thread, outside: &Outside, limits: &Limits) -> Arc<Upstream> {
    let (thread, time, outside) = (thread.clone(), Arc::new(outside.clone()), outside.clone());
    let transport: Transport = Box::new(move |request| {
        let is_dead = thread.1.platter().is_dead;
        let answer = if is_dead {
            Err(UpstreamError::Cut("the process is dead".into()))
        } else {
            outside.call_store(&request)
        };
        thread.turn();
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

struct Link {
    data: Rc<Dataset>,
    outside: Outside,
    rules: Arc<RuleSet>,
}

impl ConditionIo for Link {
    fn now(&self) -> Time {
        self.data.commits.clock.now()
    }

    fn secret(&self, name: &str, _: &Url, _: bool) -> Result<String, String> {
        Err(format!("{name} is not set"))
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: Select) -> Result<Vec<Fields>, DeliveryError> {
        let now = self.now();
        self.outside.dawdle().await;
        select.rows_in(&self.data.store, now, &Default::default())
    }

    async fn send(&self, message: Message) -> Result<Reply, DeliveryError> {
        self.outside.receive(&message.body).await
    }
}

impl ActionIo for Link {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.clone()
    }

    async fn update(&self, update: Update) -> Result<(), DeliveryError> {
        let request = update
            .request(Spelling::Normal, &|_, _| unreachable!())
            .map_err(DeliveryError::last)?;
        let by = Origin::Action {
            delivery: update.delivery,
            chain: update.chain,
            evaluator: EVALUATOR.clone().into(),
        };
        Ok(self
            .data
            .write(WriteRequest { request, by }, Credentials::Own, &[], None)
            .await
            .map(drop)?)
    }

    async fn signal(&self, event: Event, delivery: u64) -> Result<(), DeliveryError> {
        let signal = EventBatch::signal(event, delivery);
        Ok(self.data.commits.submit(Proposal::Signal(signal), None).await.map(drop)?)
    }
}
