//! One run: clients call, faults strike, the server starts again, and in the end all is at rest.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use futures_util::FutureExt;
use serde_json::Value as Json;
use triplewire_engine::rules::RuleSet;

use super::START;
use super::checks::stored_quads;
use super::disk::Disk;
use super::node::Node;
use super::outside::Outside;
use super::workload::Call;
use crate::clock::Source;
use crate::config::Limits;
use crate::pipeline::{CommitError, Proposal, UpstreamWriteError};
use crate::store::UpdateError;

/// What a client was told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    Nothing,
    Done(Option<u64>),
    NotDone,
}

pub struct World {
    random: Rng,
    pub disk: Disk,
    pub outside: Outside,
    rules: Arc<RuleSet>,
    pub limits: Limits,
    has_upstream: bool,
    node: Option<Node>,
    pub calls: Rc<RefCell<BTreeMap<usize, (Call, Response)>>>,
    /// Every firing that the server has ever listed, by its number.
    pub listed: BTreeMap<u64, Json>,
    /// The last firing that this life of the server has listed.
    seen: u64,
    /// How often the server has started.
    pub lives: usize,
}

impl World {
    pub fn new(seed: u64, rules: &Arc<RuleSet>, has_upstream: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let limits = Limits {
            max_journal: random.choice([1, 4_000, 20_000, 1 << 20]).unwrap(),
            // Small caches make the engine and the databases write and read between checkpoints too.
            max_memory: random.choice([8 << 10, 2 << 20, 1 << 30]).unwrap(),
            ..Limits::default()
        };
        Self {
            disk: Disk::new(random.fork()),
            outside: Outside::new(random.fork(), START),
            random,
            rules: rules.clone(),
            limits,
            has_upstream,
            node: None,
            calls: Rc::default(),
            listed: BTreeMap::new(),
            seen: 0,
            lives: 0,
        }
    }

    pub fn run_with_faults(&mut self, steps: usize) {
        self.outside.state().unreliability = self.random.choice([0.0, 0.1, 0.4]).unwrap();
        for _ in 0..steps {
            if self.random.u8(..8) == 0 {
                self.inject_fault();
            }
            let number = self.calls.borrow().len();
            match (self.random.u8(..10), &mut self.node) {
                (_, None) => self.start(),
                (0..2, _) => {
                    let call = Call::random(&mut self.random, number);
                    self.call_as(number, call);
                }
                (2..5, Some(node)) => node.commit(),
                (5..7, Some(node)) => node.poll(),
                (7..9, Some(node)) => node.write_upstream(),
                _ => self.outside.sleep(Duration::from_millis(self.random.u64(..1_500))),
            }
            self.observe();
        }
    }

    fn inject_fault(&mut self) {
        let mut disk_state = self.disk.state();
        let random = &mut self.random;
        match random.u8(..12) {
            0 => disk_state.is_dead = true,
            1 | 2 => disk_state.writes_until_death = Some(random.u32(..5)),
            3 | 4 => disk_state.writes_until_death = Some(random.u32(..150)),
            5 => disk_state.fails_to_sync = true,
            6 => disk_state.is_full = true,
            7 => {
                let mut outside = self.outside.state();
                outside.wall = outside.wall
                    + random.i64(-3_600_000..3_600_000) / random.choice([1, 1_000]).unwrap();
            }
            _ => disk_state.is_full = false,
        }
    }

    fn start(&mut self) {
        self.disk.state().revive(self.random.bool());
        self.seen = 0;
        self.lives += 1;
        let node = match Node::start(
            &self.disk,
            &self.outside,
            &self.rules,
            &self.limits,
            self.has_upstream,
        ) {
            Ok(node) => node,
            Err(error) => {
                return assert!(self.disk.state().is_broken(), "recovery failed: {error}");
            }
        };
        let mut loaded =
            Box::pin(node.data.commits.submit(Proposal::Rules(self.rules.clone()), None));
        (&mut loaded).now_or_never();
        node.commit();
        let is_loaded = loaded.now_or_never().is_some_and(|answer| answer.is_ok());
        // As `serve` does, it starts on a full disk only with the rules that it has.
        self.disk.state().is_dead |= !is_loaded && self.listed.is_empty();
        self.node = Some(node);
    }

    pub fn call_as(&mut self, number: usize, call: Call) {
        self.calls.borrow_mut().insert(number, (call, Response::Nothing));
        self.send(number);
    }

    fn send(&mut self, number: usize) {
        let Some(node) = &mut self.node else { return };
        let data = node.data.clone();
        let calls = self.calls.clone();
        let disk = self.disk.clone();
        node.spawn(async move {
            let call = calls.borrow()[&number].0.clone();
            let response = match call.send(number, &data).await {
                Ok(commit) => Response::Done(commit),
                Err(_) if disk.state().is_dead => Response::Nothing,
                Err(
                    CommitError::Stopped | CommitError::Upstream(UpstreamWriteError::InDoubt(_)),
                ) => Response::Nothing,
                Err(CommitError::Refused(UpdateError::Disk(error))) => panic!("{error}"),
                Err(_) => Response::NotDone,
            };
            calls.borrow_mut().insert(number, (call, response));
        });
        node.poll();
    }

    /// Lists the new firings, as a follower does, and clears a dead server away.
    fn observe(&mut self) {
        let Some(node) = &mut self.node else { return };
        let firings = node.history.firings(self.seen);
        if self.disk.state().is_broken() {
            self.disk.state().is_dead = true;
            node.commit();
            self.node = None;
            return self.outside.sleep(Duration::from_millis(self.random.u64(..3_000)));
        }
        for record in firings.unwrap().items {
            let firing = record.cloud_event(&node.history.directory);
            self.seen = record.event.number;
            assert_eq!(
                *self.listed.entry(self.seen).or_insert_with(|| firing.clone()),
                firing,
                "an id is not stable"
            );
        }
    }

    pub fn round(&mut self) {
        if self.node.is_none() {
            self.start();
        }
        if let Some(node) = &mut self.node {
            node.poll();
            node.write_upstream();
            node.commit();
            node.poll();
        }
        self.observe();
    }

    /// Ends the faults, lets clients post again what was not accepted, and waits until nothing is left to do.
    pub fn rest(&mut self) {
        let mut disk_state = self.disk.state();
        disk_state.writes_until_death = None;
        disk_state.is_full = false;
        disk_state.fails_to_sync = false;
        drop(disk_state);
        self.outside.state().unreliability = 0.0;
        self.settle();
        let calls = self.calls.borrow().clone();
        for (number, call) in calls {
            if let (Call::Post(_), Response::Nothing | Response::NotDone) = call {
                self.send(number);
            }
        }
        self.settle();
    }

    fn settle(&mut self) {
        let mut idle = 0;
        for _ in 0..1_000 {
            self.round();
            idle = if self.node.as_ref().is_some_and(Node::is_idle) { idle + 1 } else { 0 };
            if idle == 3 {
                return;
            }
            self.outside.sleep(Duration::from_secs(30));
        }
        panic!("the server does not come to rest");
    }

    pub fn node(&self) -> &Node {
        self.node.as_ref().unwrap()
    }

    pub fn quads(&self) -> BTreeSet<String> {
        if self.has_upstream {
            return self
                .outside
                .state()
                .store
                .iter()
                .map(|quad| quad.unwrap().to_string())
                .collect();
        }
        stored_quads(&self.node().data.store)
    }
}
