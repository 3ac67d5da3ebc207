//! Decides conformance to shapes that refer to themselves, which SHACL leaves undefined.
//!
//! Every node is assumed to conform until its own check fails, and then the checks that relied on it run again. So a
//! cycle in the data conforms unless some node on it, or behind it, has a fault of its own. This is the greatest
//! fixpoint, and it does not depend on the order of the checks, since the loader refuses negation in such a cycle.

use std::collections::{HashMap, HashSet, VecDeque};

use super::model::ShapeId;
use crate::term::Value;

/// The question whether a node conforms to a shape.
pub type Check = (ShapeId, Value);

pub struct Fixpoint {
    pub answers: HashMap<Check, bool>,
    /// The checks that have relied on each answer.
    dependents: HashMap<Check, Vec<Check>>,
    queue: VecDeque<Check>,
    queued: HashSet<Check>,
    running: Check,
}

impl Fixpoint {
    pub fn new(check: Check) -> Self {
        Self {
            answers: HashMap::from([(check.clone(), true)]),
            dependents: HashMap::new(),
            queue: VecDeque::from([check.clone()]),
            queued: HashSet::new(),
            running: check,
        }
    }

    /// The next check to run, until all answers are final.
    pub fn next_check(&mut self) -> Option<Check> {
        self.running = self.queue.pop_front()?;
        self.queued.remove(&self.running);
        Some(self.running.clone())
    }

    /// The answer so far, on which the running check then relies.
    pub fn assume(&mut self, check: Check) -> bool {
        self.dependents.entry(check.clone()).or_default().push(self.running.clone());
        if !self.answers.contains_key(&check) {
            self.answers.insert(check.clone(), true);
            self.schedule(check.clone());
        }
        self.answers[&check]
    }

    /// Notes that the running check has failed.
    pub fn refute(&mut self) {
        self.answers.insert(self.running.clone(), false);
        for dependent in self.dependents.remove(&self.running).unwrap_or_default() {
            self.schedule(dependent);
        }
    }

    fn schedule(&mut self, check: Check) {
        if self.answers[&check] && self.queued.insert(check.clone()) {
            self.queue.push_back(check);
        }
    }
}
