//! What the engine remembers of one rule.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Fields, Key, Time};

use super::agenda::Due;
use super::instance::Instance;
use super::stream::Window;
use super::timeline::Timeline;
use super::waiting::Waiting;
use crate::event::{Event, Listing};
use crate::rules::{Kind, Rule};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub waiting: Waiting,
    pub windows: HashMap<Key, Box<Window>>,
    pub timeline: Timeline,
    /// The keys that wait for a condition's answer.
    pub holds: HashMap<Key, Hold>,
    pub gathered: HashMap<Key, Gathering>,
    /// Until when each key's firings are dropped, and the id of that deadline.
    pub throttled: HashMap<Key, (Time, u64)>,
    /// The number of a period, and how often the rule has fired in it.
    pub recurrences: (i64, u64),
    /// A timer's next tick.
    pub tick: Option<Time>,
    /// The weight of all windows and holds.
    #[serde(skip)]
    pub weight: usize,
    /// A window's results on their way out. It is kept so that they need no list of their own.
    #[serde(skip)]
    pub results: Vec<Fields>,
}

#[derive(Serialize, Deserialize)]
pub struct Hold {
    /// The number of the question.
    pub question: u64,
    pub candidate: Candidate,
    pub backlog: Backlog,
}

/// What a key has yet to do, in order: by time, by [`Task::rank`], and by age.
pub type Backlog = BTreeMap<(Time, u8, u64), Task>;

#[derive(Serialize, Deserialize)]
pub enum Task {
    Check(Candidate),
    /// A deadline, with the id of what has it.
    Pass(u64, Deadline),
    Deliver(Event),
}

impl Task {
    pub fn rank(&self) -> u8 {
        match self {
            Self::Check(_) => 0,
            Self::Pass(..) => 1,
            Self::Deliver(_) => 2,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Deadline {
    /// That of an instance in this stage.
    Stage(usize),
    Gather,
    Throttle,
    Tick,
    Window,
}

/// A stage that completes, or a rule that fires, if its conditions hold.
#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub event: Event,
    /// The stage, and the instance, whose fields and causes are in `event` meanwhile.
    pub stage: Option<(usize, Box<Instance>)>,
    /// How many of the conditions have held.
    pub passed: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Gathering {
    pub until: Time,
    pub id: u64,
    pub latest: Event,
    /// The quads of all its Change events.
    pub listings: Vec<Listing>,
}

/// An open instance, for people to look at.
pub struct Open<'a> {
    pub id: u64,
    pub key: Key,
    /// From 1.
    pub stage: usize,
    pub deadline: Option<Time>,
    pub fields: &'a Fields,
    pub causes: &'a [crate::event::Cause],
    /// Whether its stage is complete, and waits for a condition.
    pub is_checking: bool,
}

impl Memory {
    /// In no order.
    pub fn open(&self) -> impl Iterator<Item = Open<'_>> {
        let waiting = self.waiting.iter().map(|(slot, stage, it)| Open {
            id: it.id(),
            key: self.waiting.key(slot),
            stage: stage + 1,
            deadline: it.deadline(),
            fields: it.standing().1,
            causes: it.causes(),
            is_checking: false,
        });
        waiting.chain(self.checking())
    }

    /// Stages, from 0, and numbers of instances in them, which add up.
    pub fn counts(&self) -> impl Iterator<Item = (usize, usize)> {
        let waiting = self.waiting.counts().iter().copied().enumerate();
        waiting.chain(self.checking().map(|open| (open.stage - 1, 1)))
    }

    fn checking(&self) -> impl Iterator<Item = Open<'_>> {
        let candidates = self.holds.iter().flat_map(|(key, hold)| {
            let later = hold
                .backlog
                .values()
                .filter_map(|task| if let Task::Check(it) = task { Some(it) } else { None });
            later.chain([&hold.candidate]).map(move |candidate| (key, candidate))
        });
        candidates.filter_map(
            |(key, Candidate { event: Event { fields, causes, .. }, stage, .. })| {
                let (stage, instance) = stage.as_ref()?;
                Some(Open {
                    id: instance.id,
                    key: key.clone(),
                    stage: stage + 1,
                    deadline: None,
                    fields,
                    causes,
                    is_checking: true,
                })
            },
        )
    }

    /// How many instances, events and firings it holds.
    pub fn len(&self) -> usize {
        let queued = self.held() + self.timeline.ahead.len();
        self.waiting.len() + self.windowed() + queued + self.gathered.len()
    }

    /// What counts towards [`super::Capacity::events`].
    #[inline]
    pub fn events(&self) -> usize {
        self.weight + self.timeline.ahead.len()
    }

    /// Works out what is not on disk.
    pub fn restore(&mut self, rule: &Rule) {
        self.waiting.names.clone_from(&rule.key);
        let windows = self.windows.values().map(|window| window.weight());
        self.weight = windows.chain(self.holds.values().map(|hold| 1 + hold.backlog.len())).sum();
    }

    /// How many events its windows stand for.
    pub fn windowed(&self) -> usize {
        self.windows.values().map(|window| window.size() as usize).sum()
    }

    /// How many events and instances wait for a condition, their own or an earlier one's.
    pub fn held(&self) -> usize {
        let held = |hold: &Hold| {
            1 + hold.backlog.values().filter(|it| !matches!(it, Task::Pass(..))).count()
        };
        self.holds.values().map(held).sum()
    }

    pub fn deadlines(&self) -> impl Iterator<Item = (Time, u64, Due)> {
        let stages = self.waiting.iter();
        let stages =
            stages.filter_map(|(slot, _, it)| Some((it.deadline()?, it.id(), Due::Instance(slot))));
        let gathered =
            self.gathered.iter().map(|(key, it)| (it.until, it.id, Deadline::Gather, key.clone()));
        let throttled = self
            .throttled
            .iter()
            .map(|(key, (until, id))| (*until, *id, Deadline::Throttle, key.clone()));
        let tick = self.tick.map(|tick| (tick, 0, Deadline::Tick, Key::Empty));
        let windows = self.windows.iter().filter_map(|(key, window)| {
            window.due.map(|(due, id)| (due, id, Deadline::Window, key.clone()))
        });
        let others = windows.chain(gathered).chain(throttled).chain(tick);
        stages.chain(others.map(|(time, id, what, key)| (time, id, Due::Other(what, key))))
    }

    /// How much of what waits [`Self::adapt`] would forget.
    pub fn loss(&self, old: &Rule, new: Option<&Rule>) -> usize {
        match new.filter(|new| new.active && is_keyed_alike(old, new)) {
            Some(new) if matches_alike(old, new) => 0,
            Some(_) => self.waiting.len() + self.windowed() + self.held(),
            None => self.len(),
        }
    }

    /// Forgets what no longer fits once the rule `old` has become `new`.
    pub fn adapt(&mut self, old: &Rule, new: Option<&Rule>) {
        let Some(new) = new.filter(|new| is_keyed_alike(old, new)) else {
            return *self = Self::default();
        };
        if !new.active {
            (self.gathered, self.tick, self.timeline.ahead) = Default::default();
        }
        if !new.active || !matches_alike(old, new) {
            (self.waiting, self.windows, self.holds) = Default::default();
        }
        if old.rate_limits.throttle != new.rate_limits.throttle {
            self.throttled.clear();
        }
        if (old.rate_limits.start, old.rate_limits.period)
            != (new.rate_limits.start, new.rate_limits.period)
            || !matches!((&old.kind, &new.kind), (Kind::Timer, Kind::Timer))
        {
            self.tick = None;
        }
        if (old.rate_limits.start, old.rate_limits.period)
            != (new.rate_limits.start, new.rate_limits.period)
        {
            self.recurrences = Default::default();
        }
    }
}

fn is_keyed_alike(old: &Rule, new: &Rule) -> bool {
    let clock = |rule: &Rule| rule.event_time.as_ref().map(|it| it.field.clone());
    new.key == old.key && clock(new) == clock(old)
}

fn matches_alike(old: &Rule, new: &Rule) -> bool {
    let has_pattern = match (&old.kind, &new.kind) {
        (Kind::Complex(old), Kind::Complex(new)) => old.pattern == new.pattern,
        (Kind::Stream(old), Kind::Stream(new)) => old == new,
        (old, new) => std::mem::discriminant(old) == std::mem::discriminant(new),
    };
    has_pattern
        && old.completions().zip(new.completions()).all(|(a, b)| a.conditions == b.conditions)
}
