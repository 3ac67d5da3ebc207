//! The rules and actions that a test checks.

use std::collections::BTreeSet;

use triplewire_engine::rules::{RuleSet, hint};

use super::error::{Result, TestError};
use super::file::Test;

/// The rules and actions that a test names anywhere. Every step must list all that they do.
#[derive(Default)]
pub struct Watched<'a> {
    pub rules: BTreeSet<&'a str>,
    pub actions: BTreeSet<&'a str>,
}

impl<'a> Watched<'a> {
    /// Refuses an unknown name, because a misspelt rule would never fire, and so pass in silence.
    pub fn of(test: &'a Test, rules: &RuleSet) -> Result<Self> {
        let rule_names: Vec<_> = rules.rules.iter().map(|rule| &*rule.name).collect();
        let action_names: Vec<_> = rules.actions.values().map(|action| &*action.name).collect();
        let all_names = [&rule_names[..], &action_names].concat();
        let mut watched = Self::default();
        for name in &test.watch {
            let name = check_name(name, "rule or action", &all_names)?;
            if rule_names.contains(&name) {
                watched.rules.insert(name);
            }
            if action_names.contains(&name) {
                watched.actions.insert(name);
            }
        }
        for name in test.replies.keys().chain(&test.fails) {
            check_name(name, "action of a rule", &action_names)?;
        }
        for step in &test.steps {
            for name in step.fires.keys() {
                watched.rules.insert(check_name(name, "rule", &rule_names)?);
            }
            for name in step.calls.keys() {
                watched.actions.insert(check_name(name, "action of a rule", &action_names)?);
            }
        }
        let expects_refusal = test.steps.iter().any(|step| step.refused.is_expected());
        let watches_nothing = watched.rules.is_empty() && watched.actions.is_empty();
        if test.steps.is_empty() || (watches_nothing && !expects_refusal) {
            return Err(TestError::Malformed(
                "the test expects nothing and watches nothing; add fires, calls or watch",
            ));
        }
        Ok(watched)
    }
}

fn check_name<'a>(name: &'a str, kind: &'static str, known: &[&str]) -> Result<&'a str> {
    if known.contains(&name) {
        return Ok(name);
    }
    Err(TestError::UnknownName { kind, name: name.into(), hint: hint(name, known.iter().copied()) })
}
