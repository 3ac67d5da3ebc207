//! Runs recorded events through the engine, with no journal, no outbox and no network.

mod offline;

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::Arc;

use futures_util::FutureExt;
use triplewire_engine::engine::{Answer, Engine, Firing, Occasion, Sink};
use triplewire_engine::event::Event;
use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::{Fields, Miss, Misses, Name, Time};

use crate::action::Runner;
use crate::config::Limits;
use offline::{Offline, QueryRows};

/// A function that is called for each firing.
pub type Listener<'a> = &'a mut dyn FnMut(&Event) -> io::Result<()>;

pub struct Replay<'a> {
    engine: Engine,
    runner: Runner<Offline<'a>>,
    out: Output<'a>,
    /// Each warning, and how often its cause occurred.
    warnings: BTreeMap<String, u64>,
}

struct Output<'a> {
    listener: Listener<'a>,
    result: io::Result<()>,
    dropped: BTreeMap<(Name, Miss), u64>,
}

impl<'a> Replay<'a> {
    /// Conditions get their rows from `rows`.
    pub fn new(
        rules: Arc<RuleSet>,
        start: Time,
        rows: QueryRows<'a>,
        listener: Listener<'a>,
    ) -> Self {
        let io = Offline { rows, now: start };
        let mut replay = Self {
            engine: Engine::starting_at(start),
            runner: Runner { io, directory: "replay".into(), limits: Limits::default() },
            out: Output { listener, result: Ok(()), dropped: BTreeMap::new() },
            warnings: BTreeMap::new(),
        };
        replay.engine.replace_rules(rules, &mut replay.out);
        replay
    }

    /// Moves all clocks to `until`, if that is given, and returns the warnings for the user.
    pub fn finish(mut self, until: Option<Time>) -> io::Result<Vec<String>> {
        if let Some(end) = until {
            self.advance(end)?;
            self.engine.advance_watermarks(end, &mut self.out);
            self.answer_conditions()?;
        }
        Ok(self.report())
    }

    /// `source` is what a warning calls the origin of the event.
    pub fn fire(&mut self, event: Event, source: &str) -> io::Result<()> {
        if event.time < self.engine.now() {
            let warning =
                format!("{source}: events that were out of order, and took the clock's time");
            *self.warnings.entry(warning).or_default() += 1;
        }
        self.advance(event.time)?;
        self.engine.fire(&mut Event { time: self.engine.now(), ..event }, &mut self.out);
        self.answer_conditions()
    }

    /// Stops at each deadline, so that its conditions are answered at its time.
    fn advance(&mut self, to: Time) -> io::Result<()> {
        while let Some(due) = self.engine.next_deadline().filter(|due| *due <= to) {
            self.engine.advance(due, &mut self.out);
            self.answer_conditions()?;
        }
        self.engine.advance(to, &mut self.out);
        Ok(())
    }

    fn answer_conditions(&mut self) -> io::Result<()> {
        self.runner.io.now = self.engine.now();
        let mut requests = VecDeque::from(self.engine.take_requests());
        while let Some(request) = requests.pop_front() {
            let answer =
                self.runner.answer(&request).now_or_never().expect("nothing offline waits");
            if let Err(cause) = &answer.result {
                let warning = format!("{}: conditions that failed, since {cause}", answer.rule);
                *self.warnings.entry(warning).or_default() += 1;
            }
            // Asking again would get no answer either.
            self.engine.answer(Answer { is_missing: false, ..answer }, &mut self.out);
            requests.extend(self.engine.take_requests());
        }
        std::mem::replace(&mut self.out.result, Ok(()))
    }

    fn report(mut self) -> Vec<String> {
        for ((rule, why), count) in self.out.dropped {
            self.warnings
                .insert(format!("{rule}: events dropped, since {}", why.explanation()), count);
        }
        for rule in &self.engine.rules().rules {
            if let Some((_, ahead @ 1..)) = self.engine.watermark(&rule.name) {
                let warning =
                    format!("{}: events that its clock has not reached (ev:lateness)", rule.name);
                self.warnings.insert(warning, ahead as u64);
            }
        }
        self.warnings.into_iter().map(|(warning, count)| format!("{warning}: {count}")).collect()
    }
}

impl Sink for Output<'_> {
    fn fired(&mut self, firing: Firing<'_>) {
        if firing.occasion == Occasion::Fired && self.result.is_ok() {
            self.result = (self.listener)(firing.event);
        }
    }
}

/// Only those misses count that point to a flaw in the recording.
impl Misses for Output<'_> {
    fn missed(&mut self, rule: &Name, why: Miss, _: &Fields) {
        use Miss::{ExpressionError, Late, NoKey, NoTime, TooEarly};
        if matches!(why, ExpressionError | NoKey | NoTime | Late | TooEarly) {
            *self.dropped.entry((rule.clone(), why)).or_default() += 1;
        }
    }
}
