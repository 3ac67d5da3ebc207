//! The earlier versions of an edited rule, under which what they started is finished.
//!
//! A version is a rule's pattern or window, its key and its conditions, with the actions that it last had. All
//! versions share the rule's state, its clock and its limits on firing. Each instance, window and candidate has the
//! number of its version. An event that has to wait is processed under the version that was in force when it came.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use triplewire_sparql::term::{Key, Miss, Name, Time};

use super::Engine;
use super::context::EngineContext;
use super::key_context::KeyContext;
use super::matcher::Offered;
use super::rule_state::RuleState;
use crate::event::Event;
use crate::rules::{Kind, Rule, RuleSet, StoredRules};
use crate::state::{Pages, plain};

/// The name of the row that has all retired versions. No rule can have it.
const ROW: &str = "\0versions";

/// A rule's versions count up from 0.
pub type Version = u32;

/// The retired versions of each rule, oldest first, in the order of the rules.
pub type AllRetired = Arc<Vec<Vec<Retired>>>;

#[derive(Clone)]
pub struct Retired {
    pub span: Span,
    /// The rules as they were while this version was in force, and its position there.
    pub rules: Arc<RuleSet>,
    pub position: usize,
}

/// The number of a version, and where it ended.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Span {
    pub version: Version,
    pub last_id: u64,
    pub until: Time,
}

impl Retired {
    pub fn rule(&self) -> &Rule {
        &self.rules.rules[self.position]
    }
}

/// Each earlier set of rules once, with the names and the spans of the versions that come from it.
#[derive(Default, Serialize, Deserialize)]
struct StoredVersions(Vec<(StoredRules, Vec<(Name, Span)>)>);

plain!(StoredVersions);

pub fn read_retired(rules: &RuleSet, pages: Pages<'_>) -> AllRetired {
    let mut all = vec![Vec::new(); rules.rules.len()];
    let StoredVersions(sets) = pages.read(&pages.named_key(ROW)).unwrap_or_default().0;
    for (stored, spans) in sets {
        let old =
            Arc::new(stored.load(rules.kinds).unwrap_or_else(|problems| pages.damaged(problems)));
        for (name, span) in spans {
            if let (Some(current), Some(position)) = (rules.position(&name), old.position(&name)) {
                all[current].push(Retired { span, rules: old.clone(), position });
            }
        }
    }
    for retired in &mut all {
        retired.sort_by_key(|retired| retired.span.version);
    }
    all.into()
}

impl Engine {
    pub(super) fn write_retired(&self) {
        let mut sets = Vec::<(&Arc<RuleSet>, Vec<_>)>::new();
        for retired in self.retired.iter().flatten() {
            let entry = (retired.rule().name.clone(), retired.span);
            match sets.iter_mut().find(|(set, _)| Arc::ptr_eq(set, &retired.rules)) {
                Some((_, spans)) => spans.push(entry),
                None => sets.push((&retired.rules, vec![entry])),
            }
        }
        let pages = self.pager.pages(0);
        if sets.is_empty() {
            return pages.delete(pages.named_key(ROW));
        }
        let sets = sets.into_iter().map(|(set, spans)| (StoredRules::from(&**set), spans));
        pages.write(pages.named_key(ROW), pages.encode(&mut StoredVersions(sets.collect())));
    }
}

impl EngineContext<'_> {
    /// Offers an event to the instances of retired versions that have other keys than the current one.
    #[inline(never)]
    pub fn deliver_to_old_keys(
        &mut self,
        states: &mut [Box<RuleState>],
        position: usize,
        event: &Event,
    ) {
        let mut done = vec![event.fields.key(&self.rules.rules[position].key)];
        for rule in self.retired[position].iter().map(Retired::rule) {
            let key = event.fields.key(&rule.key);
            if !done.contains(&key) && key.iter().all(Option::is_some) && takes(rule, event) {
                self.hand_to_key(states, position, &key, event);
                done.push(key);
            }
        }
    }
}

impl<'a> KeyContext<'_, 'a> {
    #[inline]
    pub fn current_rule(&self) -> &'a Rule {
        &self.engine.rules.rules[self.position]
    }

    fn retired(&self) -> &'a [Retired] {
        &self.engine.retired[self.position]
    }

    /// A version and its rule. The current one stands in for a version that is no longer kept.
    pub fn rule_of(&self, version: Version) -> (Version, &'a Rule) {
        match self.retired().iter().find(|retired| retired.span.version == version) {
            Some(retired) => (version, retired.rule()),
            None => (self.state.version, self.current_rule()),
        }
    }

    /// The version that was in force when this id was given.
    pub fn version_at_id(&self, id: u64) -> Version {
        self.first_version(|span| id <= span.last_id)
    }

    /// The version that was in force when a deadline passed.
    pub fn version_at_time(&self, time: Time) -> Version {
        self.first_version(|span| time <= span.until)
    }

    fn first_version(&self, covers: impl Fn(&Span) -> bool) -> Version {
        let span = self.retired().iter().map(|retired| retired.span).find(covers);
        span.map_or(self.state.version, |span| span.version)
    }

    /// Does `work` under a version of the rule.
    #[inline]
    pub fn under<T>(&mut self, version: Version, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.version, self.rule);
        if version != self.version {
            (self.version, self.rule) = self.rule_of(version);
        }
        let result = work(self);
        (self.version, self.rule) = outer;
        result
    }

    /// Offers an event to the instances of all versions. Only the version at hand may start something with it.
    #[inline(never)]
    pub fn process_for_all_versions(&mut self, event: &Event) {
        let mut all = Offered::default();
        let versions = self.retired().iter().map(|retired| retired.span.version);
        for version in versions.chain([self.state.version]) {
            let rule = self.rule_of(version).1;
            if let Kind::Complex(complex) = &rule.kind
                && has_key(rule, event, self.key)
                && (!complex.pattern.contiguous || takes(rule, event))
            {
                let offered = self.under(version, |context| context.offer(&complex.pattern, event));
                all.may_start &= offered.may_start || rule.key != self.rule.key;
                if offered.outcome != Err(Miss::NotAwaited) {
                    all.outcome = all.outcome.or(offered.outcome);
                }
            }
        }
        if !has_key(self.rule, event, self.key) || !takes(self.rule, event) {
            return;
        }
        match &self.rule.kind {
            Kind::Complex(complex) => {
                // An instance that awaited a rule which is gone would take its silence for an absence.
                let rules = self.engine.rules;
                all.may_start &= self.rule.operands().iter().all(|name| rules.get(name).is_some());
                self.start_if_allowed(&complex.pattern, event, all);
            }
            Kind::Stream(_) => self.add_to_edited_stream(event),
            _ => self.propose(&mut event.clone()),
        }
    }
}

fn has_key(rule: &Rule, event: &Event, key: &Key) -> bool {
    event.fields.key(&rule.key) == *key
}

/// Whether a rule awaits events like this one, or it is an atomic rule's own.
fn takes(rule: &Rule, event: &Event) -> bool {
    match rule.kind {
        Kind::Complex(_) | Kind::Stream(_) => rule.operands().contains(&&event.rule),
        _ => rule.name == event.rule,
    }
}
