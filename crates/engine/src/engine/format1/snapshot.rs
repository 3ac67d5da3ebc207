//! The engine's whole state as one value, as format 1 has stored it. The names of these fields are that format.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use triplewire_sparql::term::{Key, Time};

use super::replay::{Capacity, Replay, UnalignedIds};
use crate::engine::conditions::{BacklogKey, Candidate, Task};
use crate::engine::event_time::KeyTask;
use crate::engine::instance::Instance;
use crate::engine::rule_state::RuleState;
use crate::engine::stream::format1::Window;
use crate::engine::timers::Deadline;
use crate::engine::{Engine, PartitionAssignment, rate_limits};
use crate::event::{Event, Listing};
use crate::limits::UNINDEXED_INSTANCES;
use crate::rules::{Rule, RuleSet};
use crate::state::{Pager, StateStore, Tree};

/// `R` is the stored form of the rules.
#[derive(Deserialize)]
pub struct Snapshot<R> {
    pub rules: R,
    now: Time,
    numbers: u64,
    ids: u64,
    capacity: Capacity,
    memories: Vec<Memory>,
    #[serde(default)]
    seat: Option<PartitionAssignment>,
    has_unaligned_ids: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Memory {
    waiting: Waiting,
    windows: BTreeMap<Key, Box<Window>>,
    timeline: Timeline,
    holds: BTreeMap<Key, Hold>,
    gathered: BTreeMap<Key, Gathering>,
    throttled: BTreeMap<Key, (Time, u64)>,
    recurrences: (i64, u64),
    tick: Option<Time>,
}

#[derive(Default, Deserialize)]
struct Waiting {
    stages: Vec<BTreeMap<Key, Box<[Instance]>>>,
}

#[derive(Default, Deserialize)]
struct Timeline {
    clock: Option<Time>,
    ahead: BTreeMap<(Time, u64), Event>,
}

#[derive(Deserialize)]
struct Hold {
    question: u64,
    candidate: Candidate,
    backlog: BTreeMap<BacklogKey, Task>,
}

#[derive(Deserialize)]
struct Gathering {
    until: Time,
    id: u64,
    latest: Event,
    listings: Vec<Listing>,
}

impl<R> Snapshot<R> {
    /// An engine with this state, which is ready for the records that came after it. `rules` are the loaded
    /// [`Self::rules`], and the store must be empty.
    pub fn import(
        self,
        rules: Arc<RuleSet>,
        store: Arc<dyn StateStore>,
        cache_bytes: usize,
    ) -> Engine {
        let mut engine = Engine::open(rules, store, cache_bytes);
        let header = &mut engine.shared.header;
        header.now = self.now;
        header.last_number = self.numbers;
        header.last_id = self.ids;
        header.partition = self.seat;
        let mut ids = UnalignedIds::of(header).filter(|_| self.has_unaligned_ids != Some(false));
        if let Some(ids) = &mut ids {
            for id in self.memories.iter().flat_map(Memory::instance_ids).chain([self.ids]) {
                ids.note(id);
            }
            header.last_id = ids.align(self.ids);
        }
        header.format1 = Some(Replay { capacity: self.capacity, ids });
        let states = engine.rules.rules.iter().zip(&mut engine.states);
        for (memory, (rule, state)) in self.memories.into_iter().zip(states) {
            state.is_changed = true;
            Importer { rule, state, pager: &engine.pager, ids }.import(memory);
        }
        engine.index_rules();
        engine
    }
}

impl Memory {
    fn instance_ids(&self) -> impl Iterator<Item = u64> {
        let waiting = self.waiting.stages.iter().flat_map(BTreeMap::values).flatten();
        let candidates = self.holds.values().flat_map(|hold| {
            let later = hold.backlog.values().filter_map(|task| match task {
                Task::Check(candidate) => Some(candidate),
                _ => None,
            });
            later.chain([&hold.candidate])
        });
        let checking = candidates.filter_map(|candidate| Some(&*candidate.stage.as_ref()?.1));
        waiting.chain(checking).map(|instance| instance.id)
    }
}

struct Importer<'a> {
    rule: &'a Rule,
    state: &'a mut RuleState,
    pager: &'a Pager,
    ids: Option<UnalignedIds>,
}

impl Importer<'_> {
    fn import(&mut self, memory: Memory) {
        self.state.recurrences = memory.recurrences;
        self.state.tick = memory.tick;
        if let Some(tick) = memory.tick {
            self.set_timer((tick, 0), Deadline::Tick, &Key::Empty);
        }
        self.import_instances(memory.waiting);
        for (key, mut window) in memory.windows {
            window.due = window.due.map(|(time, id)| (time, self.align(id)));
            if let Some(due) = window.due {
                self.set_timer(due, Deadline::Window, &key);
            }
            let (windows, pages) = self.state.windows.open(self.pager);
            windows.import(&key, *window, pages);
            self.state.make_room(self.pager);
        }
        self.import_timeline(memory.timeline);
        for (key, hold) in memory.holds {
            self.import_hold(&key, hold);
        }
        for (key, Gathering { until, id, latest, listings }) in memory.gathered {
            let id = self.align(id);
            let (gathered, pages) = self.state.gathered.open(self.pager);
            let listings = Tree::from_entries(listings.into_iter().enumerate(), pages);
            gathered.insert(&key, rate_limits::Gathering { until, id, latest, listings }, pages);
            self.set_timer((until, id), Deadline::Gather, &key);
        }
        for (key, (until, id)) in memory.throttled {
            let due = (until, self.align(id));
            let (throttled, pages) = self.state.throttled.open(self.pager);
            throttled.insert(&key, due, pages);
            self.set_timer(due, Deadline::Throttle, &key);
        }
    }

    /// They go in oldest first, so that the timers and the index of ids are written in order.
    fn import_instances(&mut self, waiting: Waiting) {
        let mut all = Vec::new();
        for (stage, by_key) in waiting.stages.into_iter().enumerate() {
            for (key, instances) in by_key {
                all.extend(
                    instances.into_iter().map(|instance| (stage, key.clone(), Box::new(instance))),
                );
            }
        }
        all.sort_unstable_by_key(|(_, _, instance)| instance.id);
        for (stage, key, mut instance) in all {
            instance.id = self.align(instance.id);
            if let Some(deadline) = instance.deadline() {
                self.set_timer((deadline, instance.id), Deadline::Stage(stage), &key);
            }
            let (instances, pages) = self.state.instances.open(self.pager);
            instances.park(&key, stage, *instance, pages);
            instances.index_oldest(UNINDEXED_INSTANCES, pages);
            self.state.make_room(self.pager);
        }
    }

    fn import_hold(&mut self, key: &Key, Hold { question, mut candidate, backlog }: Hold) {
        self.import_candidate(key, &mut candidate);
        let pages = self.state.conditions.pages(self.pager);
        let slot =
            self.state.conditions.hold(key, question, candidate.event.time, candidate, pages);
        for ((time, rank, age), mut task) in backlog {
            match &mut task {
                Task::Check(candidate) => self.import_candidate(key, candidate),
                Task::Pass(id, _) => *id = self.align(*id),
                Task::Deliver(_) => {}
            }
            let place = (time, rank, self.align(age));
            self.state.conditions.defer(slot, place, task, pages);
        }
        self.state.make_room(self.pager);
    }

    fn import_candidate(&mut self, key: &Key, candidate: &mut Candidate) {
        if let Some((stage, instance)) = &mut candidate.stage {
            instance.id = self.align(instance.id);
            let (instances, pages) = self.state.instances.open(self.pager);
            instances.hold(key, *stage, instance, pages);
        }
    }

    fn import_timeline(&mut self, Timeline { clock, ahead }: Timeline) {
        let Some(watermark) = clock else { return };
        let ahead = Vec::from_iter(
            ahead.into_iter().map(|((time, age), event)| (time, self.align(age), event)),
        );
        let (clocks, pages) = self.state.clocks.open(self.pager);
        let slot = clocks.find_or_insert(&Key::Empty, pages);
        clocks.raise(slot, watermark, pages);
        for (time, age, event) in ahead {
            let task = KeyTask(event.fields.key(&self.rule.key), Task::Deliver(event));
            clocks.push(slot, time, age, task, pages);
        }
    }

    fn set_timer(&mut self, timer: (Time, u64), deadline: Deadline, key: &Key) {
        self.state.set_format1_timer(self.rule, timer, deadline, key, self.pager);
        self.state.make_room(self.pager);
    }

    fn align(&self, id: u64) -> u64 {
        self.ids.map_or(id, |ids| ids.align(id))
    }
}
