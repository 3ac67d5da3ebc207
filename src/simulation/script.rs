//! What a run was given, as its journal has it. A run without faults is then given the same, at the same times.

use std::sync::Arc;

use triplewire_engine::rules::RuleSet;
use triplewire_sparql::term::Time;

use crate::disk::decode;
use crate::log::{AdminCommand, Commit, Record};

pub enum Input {
    /// The client's call with this number.
    Call(usize),
    Rules(Arc<RuleSet>),
    /// A start after downtime, or a change of the wall clock.
    Clock(AdminCommand),
}

/// The inputs, each with the engine's time when it took effect.
pub fn read(frames: &[Vec<u8>]) -> Vec<(Time, Input)> {
    let mut script = Script::default();
    let mut intent = Vec::new();
    for record in frames.iter().flat_map(|frame| decode::<Vec<Record>>(frame).unwrap()) {
        match record {
            Record::Write(commit) => script.add_commit(&commit),
            Record::Intent(next) => intent = next.commits,
            Record::IntentResolved(resolution) => {
                for commit in intent.drain(..).filter(|commit| commit.number <= resolution.commit) {
                    script.add_commit(&commit);
                }
            }
            Record::Events(time, batch) => {
                script.add(time, batch.ids.first().map(|id| Input::Call(*id as usize)))
            }
            Record::Rules(time, rules) => script.add(time, Some(Input::Rules(rules))),
            Record::Admin(
                _,
                command @ (AdminCommand::Started(_) | AdminCommand::SetClockOffset(_)),
            ) => {
                script.add(script.now, Some(Input::Clock(command)));
            }
            Record::Tick(time) | Record::Answer(time, _) => script.add(time, None),
            _ => {}
        }
    }
    script.inputs
}

#[derive(Default)]
struct Script {
    now: Time,
    inputs: Vec<(Time, Input)>,
}

impl Script {
    fn add(&mut self, time: Time, input: Option<Input>) {
        self.now = self.now.max(time);
        self.inputs.extend(input.map(|input| (self.now, input)));
    }

    /// An action's update has no mark.
    fn add_commit(&mut self, commit: &Commit) {
        let mark = commit.detected.events.iter().find(|event| event.rule == "Marked");
        let number = mark.map(|mark| mark.fields.get("n").unwrap().integer().unwrap());
        self.add(commit.time, number.map(|number| Input::Call(number as usize)));
    }
}
