//! Runs the tasks of all simulated processes on one thread, in an order that follows from the seed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Wake, Waker};
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use redb::backends::InMemoryBackend;
use triplewire_sparql::term::Time;

use crate::clock::Source;
use crate::cluster::runtime::{Executor, Runtime};
use crate::disk::{self, Backend};
use crate::simulation::outside::Outside;

/// After this many polls in which no time has passed, some task is taken to spin.
const MAX_POLLS_AT_ONE_TIME: usize = 100_000;

/// The process of a task, and the task's own number.
type TaskId = (u64, u64);

#[derive(Clone)]
pub struct Scheduler {
    outside: Outside,
    /// The instant that stands for the steady time 0.
    origin: Instant,
    state: Arc<Mutex<State>>,
    woken: Arc<Mutex<BTreeSet<TaskId>>>,
}

struct State {
    random: Rng,
    last_id: u64,
    tasks: BTreeMap<TaskId, (BoxFuture<'static, ()>, Waker)>,
    /// The steady time at which each paused process goes on.
    paused_until: BTreeMap<u64, Duration>,
}

/// A failed run has poisoned its locks, and must still be dropped.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct TaskWaker {
    task: TaskId,
    woken: Arc<Mutex<BTreeSet<TaskId>>>,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        lock(&self.woken).insert(self.task);
    }
}

impl Scheduler {
    pub fn new(random: Rng, outside: Outside) -> Self {
        let state =
            State { random, last_id: 0, tasks: BTreeMap::new(), paused_until: BTreeMap::new() };
        Self {
            outside,
            origin: Instant::now(),
            state: Arc::new(state.into()),
            woken: Arc::default(),
        }
    }

    pub fn now(&self) -> Duration {
        self.outside.steady()
    }

    /// A new process, whose wall clock is ahead by `skew_millis`.
    pub fn process(&self, skew_millis: i64) -> Process {
        Process { scheduler: self.clone(), id: self.next_id(), skew_millis }
    }

    /// Polls tasks and passes timers until this much time has gone by.
    pub fn run_for(&self, time: Duration) {
        let end = self.now() + time;
        loop {
            self.poll_woken_tasks();
            let now = self.now();
            if now >= end {
                return;
            }
            let next_resume = lock(&self.state).paused_until.values().min().copied();
            let next = [self.outside.next_timer(), next_resume].into_iter().flatten();
            self.outside.sleep(next.fold(end, Duration::min).saturating_sub(now));
        }
    }

    /// Drops all tasks, which hold the scheduler and would otherwise never be freed.
    pub fn shut_down(&self) {
        let tasks = std::mem::take(&mut lock(&self.state).tasks);
        drop(tasks);
    }

    fn poll_woken_tasks(&self) {
        let now = self.now();
        lock(&self.state).paused_until.retain(|_, until| *until > now);
        for _ in 0..MAX_POLLS_AT_ONE_TIME {
            let Some(id) = self.choose_woken_task() else { return };
            let Some((mut task, waker)) = lock(&self.state).tasks.remove(&id) else { continue };
            if task.poll_unpin(&mut Context::from_waker(&waker)).is_pending() {
                lock(&self.state).tasks.insert(id, (task, waker));
            }
        }
        panic!("a task spins while no time passes");
    }

    fn choose_woken_task(&self) -> Option<TaskId> {
        let State { random, paused_until, .. } = &mut *lock(&self.state);
        let mut woken = lock(&self.woken);
        let runnable = woken.iter().filter(|(process, _)| !paused_until.contains_key(process));
        let id = *random.choice(Vec::from_iter(runnable))?;
        woken.take(&id)
    }

    fn next_id(&self) -> u64 {
        let mut state = lock(&self.state);
        state.last_id += 1;
        state.last_id
    }
}

/// One life of a front end or a worker, or the network between them.
#[derive(Clone)]
pub struct Process {
    scheduler: Scheduler,
    id: u64,
    skew_millis: i64,
}

impl Process {
    pub fn runtime(&self) -> Runtime {
        Runtime(Arc::new(self.clone()))
    }

    /// None of its tasks runs for this long, while its clocks go on.
    pub fn pause(&self, time: Duration) {
        let until = self.scheduler.now() + time;
        lock(&self.scheduler.state).paused_until.insert(self.id, until);
    }

    pub fn kill(&self) {
        let own = (self.id, 0)..=(self.id, u64::MAX);
        let tasks = Vec::from_iter(lock(&self.scheduler.state).tasks.extract_if(own, |_, _| true));
        // A task may use the scheduler while it is dropped, so the lock is released first.
        drop(tasks);
    }
}

impl Executor for Process {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        let id = (self.id, self.scheduler.next_id());
        let waker =
            Waker::from(Arc::new(TaskWaker { task: id, woken: self.scheduler.woken.clone() }));
        waker.wake_by_ref();
        lock(&self.scheduler.state).tasks.insert(id, (task, waker));
    }

    fn sleep(&self, time: Duration) -> BoxFuture<'static, ()> {
        self.scheduler.outside.wait(time).boxed()
    }

    fn now(&self) -> Instant {
        self.scheduler.origin + self.scheduler.now()
    }

    fn clock(&self) -> Arc<dyn Source> {
        Arc::new(SkewedClock { outside: self.scheduler.outside.clone(), millis: self.skew_millis })
    }

    fn random(&self) -> u64 {
        lock(&self.scheduler.state).random.u64(..)
    }

    fn temporary_file(&self) -> disk::Result<Backend> {
        Ok(Arc::new(InMemoryBackend::new()))
    }
}

struct SkewedClock {
    outside: Outside,
    millis: i64,
}

impl Source for SkewedClock {
    fn wall(&self) -> Time {
        self.outside.wall() + self.millis
    }

    fn steady(&self) -> Duration {
        self.outside.steady()
    }

    fn sleep(&self, _: Duration) {
        unreachable!("only the writer of an upstream store blocks its thread");
    }
}
