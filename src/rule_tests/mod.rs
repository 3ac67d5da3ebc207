//! Rule tests: steps as data, run through the real write path and engine on a virtual clock.

mod compare;
mod error;
mod file;
mod mocks;
mod notation;
mod report;
mod sandbox;
mod step;
mod trial;
mod watched;

use std::sync::Arc;

use toml::Spanned;
use triplewire_engine::rules::{RuleDocument, RuleSet, declarations, prefixes_of};

use crate::action::{ConditionIo, KINDS};
use crate::config::Limits;
use error::{Result, TestError};
use file::Test;
pub use file::TestFile;
pub use mocks::store_of;
use sandbox::Sandbox;
pub use trial::trial;
use watched::Watched;

pub struct TestResult {
    pub name: String,
    /// Why the test failed, if it did.
    pub failure: Option<String>,
}

impl TestFile {
    /// Runs each test on `rule_files` and its inline rules. `test_file` is this file's own text.
    pub fn run(&self, rule_files: &[RuleDocument], test_file: &RuleDocument) -> Vec<TestResult> {
        let prefixes = declarations(&prefixes_of(rule_files));
        let results = self.tests.iter().map(|test| {
            let inline = inline_rules(&prefixes, test_file, self.turtle.iter().chain(&test.turtle));
            let failure = run(test, rule_files.iter().cloned().chain([inline]).collect()).err();
            TestResult { name: test.name.clone(), failure: failure.map(|error| error.to_string()) }
        });
        results.collect()
    }
}

/// Joins the inline rules into one document, with the prefixes of the rule files. Each piece stays on
/// the lines that it has in the test file, so that errors point there.
fn inline_rules<'a>(
    prefixes: &str,
    test_file: &RuleDocument,
    pieces: impl Iterator<Item = &'a Spanned<String>>,
) -> RuleDocument {
    let mut text = prefixes.to_owned();
    for piece in pieces {
        let lines = |text: &str| text.matches('\n').count();
        let first_line =
            lines(&test_file.text[..piece.span().end]).saturating_sub(lines(piece.get_ref()));
        let separator = usize::from(!text.is_empty() && !text.ends_with('\n'));
        text += &"\n".repeat(first_line.saturating_sub(lines(&text)).max(separator));
        text += piece.get_ref();
    }
    RuleDocument { text, ..test_file.clone() }
}

fn run(test: &Test, sources: Vec<RuleDocument>) -> Result<()> {
    let loaded = RuleSet::load(sources, KINDS);
    let Some(expected) = test.invalid.clone() else {
        return run_steps(test, loaded.map_err(TestError::Rules)?.into());
    };
    if !test.steps.is_empty() {
        return Err(TestError::Malformed("a test has steps or invalid, not both"));
    }
    let Err(problems) = loaded else { return Err(TestError::RulesAccepted(expected)) };
    if problems.0.iter().any(|problem| problem.summary().contains(&expected)) {
        Ok(())
    } else {
        Err(TestError::OtherRefusal { expected, problems })
    }
}

fn run_steps(test: &Test, rules: Arc<RuleSet>) -> Result<()> {
    let watched = Watched::of(test, &rules)?;
    let runner = Sandbox::start(rules, test, Limits::default(), None, Default::default())?;
    let sandbox = &runner.io;
    for (step, number) in test.steps.iter().zip(1..) {
        let report = match runner.step(step) {
            Ok(observed) => {
                report::check_step(step, &observed, &watched, &mut sandbox.machine.borrow_mut())
            }
            Err(error) => error.to_string(),
        };
        if !report.is_empty() {
            let description = step.describe();
            return Err(TestError::Step { number, time: sandbox.now(), description, report });
        }
    }
    Ok(())
}
