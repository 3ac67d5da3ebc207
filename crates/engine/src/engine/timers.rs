//! The deadlines of each rule, and the order in which those of all rules pass.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triplewire_sparql::term::{Key, Time};

use super::Engine;
use super::conditions::Task;
use super::context::EngineContext;
use super::event_time::KeyTask;
use super::key_context::KeyContext;
use super::rule_state::RuleState;
use crate::state::{Pages, Stored, Tree, Upkeep, plain};

/// What a timer ends. The names of the variants are stored.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Deadline {
    /// The wait of an instance in this stage.
    Stage(usize),
    Gather,
    Throttle,
    Tick,
    Window,
}

#[derive(Serialize, Deserialize)]
struct Timer(Deadline, Key);

plain!(Timer);

/// One rule's timers, by time and then by the id of what has the deadline. A tick has the id 0.
///
/// A timer may outlive what it was set for, so whatever it wakes checks the id.
#[derive(Default, Serialize, Deserialize)]
pub struct TimerQueue {
    timers: Tree<(Time, u64), Timer>,
    next_time: Option<Time>,
}

impl TimerQueue {
    #[inline]
    pub fn next_time(&self) -> Option<Time> {
        self.next_time
    }

    #[inline]
    pub fn insert(&mut self, time: Time, id: u64, deadline: Deadline, key: Key, pages: Pages<'_>) {
        self.timers.insert((time, id), Timer(deadline, key), pages);
        self.next_time = Some(self.next_time.map_or(time, |next| next.min(time)));
    }

    /// Tells whether the timer was there.
    #[inline]
    pub fn cancel(&mut self, time: Time, id: u64, pages: Pages<'_>) -> bool {
        let was_there = self.timers.remove(&(time, id), pages).is_some();
        if self.next_time == Some(time) {
            self.find_next_time(pages);
        }
        was_there
    }

    /// The time, the id and the key of the timer that comes after this one.
    pub fn next_after(
        &mut self,
        (time, id): (Time, u64),
        pages: Pages<'_>,
    ) -> Option<((Time, u64), Key)> {
        self.timers
            .first_from(&(time, id + 1), pages)
            .map(|(timer, Timer(_, key))| (*timer, key.clone()))
    }

    fn pop(&mut self, pages: Pages<'_>) -> Option<((Time, u64), Timer)> {
        let timer = self.timers.pop_first(pages);
        self.find_next_time(pages);
        timer
    }

    fn find_next_time(&mut self, pages: Pages<'_>) {
        self.next_time = self.timers.first(pages).map(|((time, _), _)| *time);
    }
}

impl Stored for TimerQueue {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        self.timers.upkeep(upkeep, pages)
    }
}

/// The next deadline of each rule.
///
/// It is a tournament tree. Node 1 is the root, each node has the earlier of its two children, and each rule
/// has a leaf with its deadline and its position. So a change costs the logarithm of the number of rules.
pub struct Schedule {
    nodes: Vec<(Time, usize)>,
    root: (Time, usize),
}

const NO_DEADLINE: (Time, usize) = (Time(i64::MAX), usize::MAX);

impl Default for Schedule {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// From the deadline of each rule.
impl From<Vec<Option<Time>>> for Schedule {
    fn from(deadlines: Vec<Option<Time>>) -> Self {
        let leaves = deadlines.len().next_power_of_two();
        let mut nodes = vec![NO_DEADLINE; 2 * leaves];
        for (position, deadline) in deadlines.into_iter().enumerate() {
            nodes[leaves + position] = deadline.map_or(NO_DEADLINE, |time| (time, position));
        }
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]);
        }
        Self { root: nodes[1], nodes }
    }
}

impl Schedule {
    /// The deadline of each rule. Empty leaves may follow.
    pub fn deadlines(&self) -> impl Iterator<Item = Option<Time>> {
        let leaves = &self.nodes[self.nodes.len() / 2..];
        leaves.iter().map(|leaf| (*leaf != NO_DEADLINE).then_some(leaf.0))
    }

    #[inline]
    pub fn next_time(&self) -> Option<Time> {
        (self.root.1 != NO_DEADLINE.1).then_some(self.root.0)
    }

    /// The position of the first rule whose deadline has come.
    #[inline]
    pub fn due_at(&self, now: Time) -> Option<usize> {
        self.next_time().filter(|time| *time <= now).map(|_| self.root.1)
    }

    /// The positions of the rules that have a deadline before a time.
    pub fn due_before(&self, time: Time) -> Vec<usize> {
        let mut positions = Vec::new();
        let mut unvisited = SmallVec::<[usize; 16]>::from_slice(&[1]);
        while let Some(node) = unvisited.pop() {
            match self.nodes[node] {
                (earliest, _) if earliest >= time => {}
                (_, position) if node >= self.nodes.len() / 2 => positions.push(position),
                _ => unvisited.extend([2 * node, 2 * node + 1]),
            }
        }
        positions
    }

    #[inline]
    pub fn set(&mut self, position: usize, deadline: Option<Time>) {
        let mut node = self.nodes.len() / 2 + position;
        self.nodes[node] = deadline.map_or(NO_DEADLINE, |time| (time, position));
        while node > 1 {
            node /= 2;
            self.nodes[node] = self.nodes[2 * node].min(self.nodes[2 * node + 1]);
        }
        self.root = self.nodes[1];
    }
}

impl KeyContext<'_, '_> {
    /// A key that is catching up takes a deadline that the clock has passed into its backlog.
    #[inline]
    pub fn set_timer(&mut self, time: Time, id: u64, deadline: Deadline) {
        if self.backlog.is_some() || self.current_rule().event_time.is_some() {
            return self.set_timer_of_key(time, id, deadline);
        }
        let key = self.key.clone();
        self.change_timers(|timers, pages| timers.insert(time, id, deadline, key, pages));
    }

    #[inline(never)]
    fn set_timer_of_key(&mut self, time: Time, id: u64, deadline: Deadline) {
        let has_own_clock = self.current_rule().event_time.is_some();
        let pages = self.state.conditions.pages(self.engine.pager);
        // The slow inputs are known to be done only up to the last task that has got past them.
        let has_slow_inputs =
            self.state.has_slow_inputs && self.engine.shared.header.format1.is_none();
        let clock = match &mut self.backlog {
            _ if has_own_clock => self.watermark().unwrap_or(self.engine.now()),
            Some(backlog) if has_slow_inputs => {
                backlog.last(pages).map_or(self.now, |((last, ..), _)| *last)
            }
            _ => self.engine.now(),
        };
        let task = Task::Pass(id, deadline);
        if let Some(backlog) = self.backlog.as_mut().filter(|_| time <= clock) {
            backlog.insert((time, task.rank(), id), task, pages);
        } else if has_own_clock {
            self.wait_for_clock(time, id, task, Some(self.now));
        } else {
            let key = self.key.clone();
            self.change_timers(|timers, pages| timers.insert(time, id, deadline, key, pages));
        }
    }

    #[inline]
    pub fn cancel_timer(&mut self, time: Time, id: u64) {
        if !self.change_timers(|timers, pages| timers.cancel(time, id, pages)) {
            self.cancel_task((time, Task::Pass(id, Deadline::Tick).rank(), id));
        }
    }

    #[inline]
    fn change_timers<T>(&mut self, change: impl FnOnce(&mut TimerQueue, Pages<'_>) -> T) -> T {
        let (timers, pages) = self.state.timers.open(self.engine.pager);
        let before = timers.next_time;
        let result = change(timers, pages);
        if timers.next_time != before {
            self.reschedule();
        }
        result
    }

    #[inline]
    pub fn reschedule(&mut self) {
        let shared = &mut *self.engine.shared;
        shared.schedule.set(self.position, self.state.next_deadline(&shared.header));
    }
}

impl EngineContext<'_> {
    /// Does what is due next for a rule, whatever its key.
    pub fn pass_next_deadline(&mut self, states: &mut [Box<RuleState>], position: usize) {
        if states[position].timers.next_time().is_none_or(|time| time > self.now()) {
            return self.wake_next_key(states, position);
        }
        let mut context = self.for_key(states, position, &Key::Empty);
        if let Some(((time, id), Timer(deadline, key))) = context.change_timers(TimerQueue::pop) {
            let task = Task::Pass(id, deadline);
            match context.state.has_slow_inputs {
                true => self.run_after_inputs(states, position, time, KeyTask(key, task)),
                false => context.for_key(&key, time).run(task),
            }
        }
    }
}

impl Engine {
    /// Moves a timer rule's next tick to its last one up to a time.
    pub(super) fn postpone_tick(&mut self, position: usize, until: Time) {
        if self.states[position].tick.is_some_and(|next| next < until) {
            let wall_time = self.shared.header.wall_time(until);
            self.move_tick(position, self.rules.rules[position].tick_until(wall_time));
        }
    }

    /// Moves a timer rule's next tick to where it is by the wall clock as that is now set.
    pub(super) fn realign_tick(&mut self, position: usize) {
        if self.states[position].tick.is_some() {
            self.move_tick(position, self.rules.rules[position].tick_after(self.wall_time()));
        }
    }

    fn move_tick(&mut self, position: usize, wall_time: Option<Time>) {
        let header = &self.shared.header;
        let state = &mut self.states[position];
        let (Some(from), Some(wall_time)) = (state.tick, wall_time) else { return };
        let to = wall_time - header.clock_offset;
        let (timers, pages) = state.timers.open(&self.pager);
        // A tick that waits behind a condition has no timer.
        if timers.cancel(from, 0, pages) {
            timers.insert(to, 0, Deadline::Tick, Key::Empty, pages);
            state.tick = Some(to);
            state.is_changed = true;
            self.shared.schedule.set(position, state.next_deadline(header));
        }
    }
}
