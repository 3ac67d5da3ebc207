//! Rule tests: steps as data, run through the real write path and engine on a virtual clock.

mod compare;
mod file;
mod outside;
mod report;
mod step;
mod terms;
mod trial;
mod world;

use std::sync::Arc;

use toml::Spanned;
use triplewire_engine::rules::{Problem, RuleSet, Source, declarations, nearest, prefixes_of};

use crate::action::{ConditionIo, KINDS};
use crate::config::Limits;
use file::Test;
pub use file::TestFile;
pub use outside::store_of;
use report::Watched;
pub use trial::trial;
use world::World;

impl TestFile {
    /// Gives each test's name, and the report of its failure. `own` is the test file itself.
    pub fn run(&self, rule_files: &[Source], own: &Source) -> Vec<(String, Result<(), String>)> {
        let prefixes = declarations(&prefixes_of(rule_files));
        let results = self.tests.iter().map(|test| {
            let inline = inline(&prefixes, own, self.turtle.iter().chain(&test.turtle));
            (test.name.clone(), run(test, rule_files.iter().cloned().chain([inline]).collect()))
        });
        results.collect()
    }
}

/// The inline rules, with the prefixes of the rule files, on the lines that they have in the file.
fn inline<'a>(
    prefixes: &str,
    own: &Source,
    pieces: impl Iterator<Item = &'a Spanned<String>>,
) -> Source {
    let mut text = prefixes.to_owned();
    for piece in pieces {
        let lines = |text: &str| text.matches('\n').count();
        let first_line =
            lines(&own.text[..piece.span().end]).saturating_sub(lines(piece.get_ref()));
        let least = usize::from(!text.is_empty() && !text.ends_with('\n'));
        text += &"\n".repeat(first_line.saturating_sub(lines(&text)).max(least));
        text += piece.get_ref();
    }
    Source { text, ..own.clone() }
}

fn run(test: &Test, sources: Vec<Source>) -> Result<(), String> {
    let rules = match (RuleSet::load(sources, KINDS), test.invalid.as_deref()) {
        (_, Some(_)) if !test.steps.is_empty() => {
            return Err("a test has steps or invalid, not both".into());
        }
        (Ok(rules), None) => Arc::new(rules),
        (Err(problems), None) => return Err(problems.to_string()),
        (Ok(_), Some(text)) => {
            return Err(format!(
                "the rules were expected to be refused with {text:?}, and were accepted"
            ));
        }
        (Err(problems), Some(text))
            if problems.0.iter().map(Problem::summary).any(|it| it.contains(text)) =>
        {
            return Ok(());
        }
        (Err(problems), Some(text)) => {
            return Err(format!("the rules were refused, but not with {text:?}:\n{problems}"));
        }
    };
    let watched = watched(test, &rules)?;
    let runner = World::start(rules.clone(), test, Limits::default(), None, Default::default())
        .map_err(|error| error.to_string())?;
    for (step, number) in test.steps.iter().zip(1..) {
        let report = match runner.step(step) {
            Ok(observed) => {
                report::judge(step, &observed, &watched, &mut runner.reach.core.borrow_mut())
            }
            Err(error) => error.to_string(),
        };
        if !report.is_empty() {
            return Err(format!(
                "step {number}, at {}: {}\n{report}",
                runner.reach.now(),
                step.describe()
            ));
        }
    }
    Ok(())
}

/// A misspelt name would never fire, and so pass in silence.
fn watched<'a>(test: &'a Test, rules: &RuleSet) -> Result<Watched<'a>, String> {
    let rule_names: Vec<_> = rules.rules.iter().map(|rule| &*rule.name).collect();
    let action_names: Vec<_> = rules.actions.values().map(|action| &*action.name).collect();
    let known =
        |name: &'a String, kind: &str, names: &[&str]| match nearest(name, names.iter().copied()) {
            _ if names.contains(&name.as_str()) => Ok(name.as_str()),
            Some(like) => Err(format!("no {kind} is named {name}; did you mean {like}?")),
            None => Err(format!("no {kind} is named {name}")),
        };
    let mut watched = Watched::default();
    for name in &test.watch {
        let name = known(name, "rule or action", &[&rule_names[..], &action_names].concat())?;
        watched.rules.extend(rule_names.contains(&name).then_some(name));
        watched.actions.extend(action_names.contains(&name).then_some(name));
    }
    for name in test.replies.keys().chain(&test.fails) {
        known(name, "action of a rule", &action_names)?;
    }
    for step in &test.steps {
        for name in step.fires.keys() {
            watched.rules.insert(known(name, "rule", &rule_names)?);
        }
        for name in step.calls.keys() {
            watched.actions.insert(known(name, "action of a rule", &action_names)?);
        }
    }
    let expects_refusal = test.steps.iter().any(|step| step.refused);
    if test.steps.is_empty()
        || (watched.rules.is_empty() && watched.actions.is_empty() && !expects_refusal)
    {
        return Err(
            "the test expects nothing and watches nothing; add fires, calls or watch".into()
        );
    }
    Ok(watched)
}
