//! One run: clients call, faults strike, the server starts again, and in the end all is at rest.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value as Json;
use triplewire_engine::rules::RuleSet;

use super::START;
use super::checks::stored_quads;
use super::disk::Disk;
use super::node::Node;
use super::outside::Outside;
use super::script::{self, Input};
use super::workload::{Call, Version};
use crate::clock::Source;
use crate::config::Limits;
use crate::log::{AdminCommand, EventBatch};
use crate::outbox::Delivery;
use crate::pipeline::{CommitError, Proposal, UpstreamWriteError};
use crate::store::UpdateError;
use triplewire_sparql::term::Time;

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
    /// What the rule files have.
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
    /// How many dead letters have been retried.
    pub retried: usize,
}

impl World {
    pub fn new(seed: u64, rules: &Arc<RuleSet>, has_upstream: bool) -> Self {
        let mut random = Rng::with_seed(seed);
        let limits = Limits {
            max_journal: random.choice([1, 4_000, 20_000, 1 << 20]).unwrap(),
            // Small caches make the engine and the databases write and read between checkpoints too.
            max_memory: random.choice([8 << 10, 2 << 20, 1 << 30]).unwrap(),
            retry_for: Duration::from_secs(random.choice([2, 1 << 20]).unwrap()),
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
            retried: 0,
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
                (0, _) if self.random.u8(..6) == 0 => self.edit_rules(),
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

    /// Changes the files, or has an operator remove a rule whose state does not depend on the answers of conditions.
    fn edit_rules(&mut self) {
        let version = Version::random(&mut self.random);
        self.rules = version.rules();
        let is_explicit = version.has_conditions && self.random.bool();
        let propose = if is_explicit { Proposal::Rules } else { Proposal::FileRules };
        let proposal = propose(self.rules.clone());
        let Some(node) = &mut self.node else { return };
        let commits = node.data.commits.clone();
        node.spawn(async move {
            if let Ok(applied) = commits.submit(proposal, None).await {
                assert!(
                    is_explicit || applied.dropped.is_empty(),
                    "files have dropped {:?}",
                    applied.dropped
                );
            }
        });
        node.poll();
    }

    fn inject_fault(&mut self) {
        let mut disk_state = self.disk.state();
        let random = &mut self.random;
        match random.u8(..15) {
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
            8 => {
                let until = self.outside.steady() + Duration::from_secs(random.u64(..15));
                self.outside.state().store_away_until = until;
            }
            // From the next start on, the query of a trigger fails, or no longer does.
            9 => self.limits.max_trigger_rows = random.usize(..2),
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
        let loaded = node.submit_now(Proposal::FileRules(self.rules.clone()));
        let is_loaded = matches!(loaded, Some(Ok(_) | Err(CommitError::HoldsState(_))));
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

    /// Ends the faults, lets clients post again what was not accepted, retries all dead letters, and waits until
    /// nothing is left to do.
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
        self.retry_dead_letters(|_| true);
        self.settle();
    }

    fn retry_dead_letters(&mut self, is_chosen: fn(&Delivery) -> bool) {
        let Some(node) = &self.node else { return };
        let dead = node.history.deliveries(true, 0, usize::MAX).unwrap().items;
        let ids = Vec::from_iter(dead.into_iter().filter(is_chosen).map(|delivery| delivery.id));
        if !ids.is_empty() {
            self.retried += ids.len();
            node.submit_now(Proposal::Admin(AdminCommand::Retry(ids)));
        }
    }

    /// What this run was given.
    pub fn script(&self) -> Vec<(Time, Input)> {
        let last = self.node().history.progress.borrow().offsets.frame;
        script::read(&Vec::from_iter(
            self.disk.state().frames.range(..=last).map(|(_, frame)| frame.clone()),
        ))
    }

    /// Lets the time pass until an input of another run, and then gives it to this one.
    pub fn repeat(&mut self, time: Time, input: Input, calls: &BTreeMap<usize, (Call, Response)>) {
        self.outside.sleep(self.outside.wall().until(time));
        // A record without events moves the engine's clock.
        self.node().submit_now(Proposal::Signal(EventBatch::default()));
        match input {
            Input::Call(number) => self.call_as(number, calls[&number].0.clone()),
            Input::Rules(rules) => drop(self.node().submit_now(Proposal::Rules(rules))),
            Input::Clock(command) => drop(self.node().submit_now(Proposal::Admin(command))),
        }
        self.round();
        while self.node().waits_for_answers() {
            self.round();
        }
    }

    pub fn settle(&mut self) {
        let mut idle = 0;
        for _ in 0..1_000 {
            self.round();
            self.retry_dead_letters(|delivery| delivery.is_in_order());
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
