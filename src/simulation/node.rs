//! One life of a server: the real commit thread, proxy and runner, taking turns on one thread.

use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

use super::drive::Drive;
use super::outside::Outside;
use crate::action::{
    Act, Letter, Message, Publication, Reach, Rejection, Reply, Runner, Select, Update,
};
use crate::commit::{
    Arrival, By, CommitError, Committer, Dataset, Durable, Errand, Feed, Input, Proxy, Queue, Work,
    Writer,
};
use crate::disk::DiskError;
use crate::event::{Fields, Time};
use crate::limits::Limits;
use crate::outbox::{History, Notice};
use crate::rules::{Action, RuleSet};
use crate::sparql::{EVALUATOR, Spelling};
use crate::upstream::{Credentials, Fault, Options, Transport, Upstream};

pub struct Node {
    pub data: Rc<Dataset>,
    pub history: History,
    thread: Thread,
    proxy: Option<(Proxy, Queue)>,
    runner: Rc<Runner<Link>>,
    errands: UnboundedReceiver<Errand>,
    tasks: Vec<LocalBoxFuture<'static, ()>>,
}

/// The commit thread, until it ends.
#[derive(Clone)]
struct Thread(Arc<Mutex<Option<Committer>>>, Drive);

impl Thread {
    fn turn(&self) {
        let mut committer = self.0.lock().unwrap();
        if let Some(Err(error)) = committer.as_mut().map(|it| it.turn(Duration::ZERO)) {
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
        let durable = Durable::recover(drive.files(), limits)?;
        let (store, history) = (durable.store.clone(), durable.outbox.history());
        let writer =
            Writer::new(durable.core.engine.rules().clone(), EVALUATOR.clone(), limits.clone());
        let (committer, commits, errands) =
            Committer::new(durable, writer, Arc::new(outside.clone()), true);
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
        Ok(Self { data, history, thread, proxy, runner, errands, tasks: Vec::new() })
    }

    pub fn spawn(&mut self, task: impl Future<Output = ()> + 'static) {
        self.tasks.push(task.boxed_local());
    }

    pub fn is_idle(&self) -> bool {
        self.tasks.is_empty()
            && self.errands.is_empty()
            && self.history.count_deliveries().unwrap().0 == 0
    }

    pub fn commit(&self) {
        self.thread.turn();
    }

    pub fn write_upstream(&mut self) {
        self.proxy.iter_mut().for_each(|(proxy, queue)| proxy.turn(queue.waiting()));
        self.runner.reach.outside.state().is_hung = false;
    }

    /// Lets clients, actions and conditions go on as far as they can.
    pub fn poll(&mut self) {
        while let Ok(errand) = self.errands.try_recv() {
            let (runner, commits) = (self.runner.clone(), self.data.commits.clone());
            self.spawn(async move {
                match errand {
                    Errand::Run(run) => commits.settle(runner.run(&run).await),
                    Errand::Ask(question) => commits.answer(runner.answer(&question).await),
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
            Err(Fault::Cut("the process is dead".into()))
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

impl Reach for Link {
    fn now(&self) -> Time {
        self.data.commits.clock.now()
    }

    fn secret(&self, name: &str, _: &Url, _: bool) -> Result<String, String> {
        Err(format!("{name} is not set"))
    }

    fn hide(&self, text: String) -> String {
        text
    }

    async fn rows(&self, select: Select) -> Result<Vec<Fields>, Rejection> {
        let now = self.now();
        self.outside.dawdle().await;
        select.rows_in(&self.data.store, now, &Default::default())
    }

    async fn send(&self, message: Message) -> Result<Reply, Rejection> {
        self.outside.receive(&message.body).await
    }
}

impl Act for Link {
    fn rules(&self) -> Arc<RuleSet> {
        self.rules.clone()
    }

    async fn update(&self, update: Update) -> Result<(), Rejection> {
        let request =
            update.request(Spelling::Normal, &|_, _| unreachable!()).map_err(Rejection::last)?;
        let by = By::Action {
            delivery: update.delivery,
            chain: update.chain,
            evaluator: EVALUATOR.clone().into(),
        };
        Ok(self.data.write(Work { request, by }, Credentials::Own, &[], None).await.map(drop)?)
    }

    async fn signal(&self, signal: Arrival) -> Result<(), Rejection> {
        Ok(self.data.commits.submit(Input::Signal(signal), None).await.map(drop)?)
    }

    async fn mail(&self, _: Letter) -> Result<(), Rejection> {
        Err(Rejection::last("there is no mail server"))
    }

    async fn publish(&self, _: Publication) -> Result<(), Rejection> {
        Err(Rejection::last("there is no NATS server"))
    }

    fn log(&self, _: &Action, _: &Notice, _: &str) {}
}
