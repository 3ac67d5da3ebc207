//! Tries a draft's complex events and streams on the firings that the history has kept. Nothing changes.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use serde::Serialize;
use tokio::runtime::Handle;
use triplewire_engine::event::Event;
use triplewire_engine::rules::{Kind, Rule, RuleDocument, RuleSet};
use triplewire_sparql::guard::Cancel;
use triplewire_sparql::term::Name;
use utoipa::ToSchema;

use super::firings::read_page;
use super::types::{Cause, Fields, Timestamp};
use crate::action::{DatasetClient, DatasetQuery};
use crate::config::{PAGE_ITEMS, SHOWN_ITEMS};
use crate::dispatch::LocalDataset;
use crate::history::FiringFilter;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::shards::Cursor;
use crate::replay::Replay;

/// What a draft would have fired for the kept history
#[derive(Default, Serialize, ToSchema)]
pub struct Replayed {
    /// How many kept firings each rule has that the draft awaits
    inputs: BTreeMap<String, u64>,
    /// The time of the first of them
    #[schema(required)]
    since: Option<Timestamp>,
    /// How often each of the draft's complex events and streams fired
    counts: BTreeMap<String, u64>,
    /// The first of those firings
    fired: Vec<ReplayedFiring>,
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ReplayedFiring {
    rule: String,
    time: Timestamp,
    fields: Fields,
    causes: Vec<Cause>,
}

/// It blocks, for up to `query-timeout`.
pub fn replay(
    app: &App,
    mut rules: RuleSet,
    draft: &RuleDocument,
    cancel: &Cancel,
) -> Result<Replayed> {
    let (tried, inputs) = isolate(&mut rules, draft);
    if tried.is_empty() {
        return Err(HttpError::bad_request("the draft has no active complex event or stream"));
    }
    let zeros = |names: &[Name]| names.iter().map(|name| (name.to_string(), 0)).collect();
    let mut result =
        Replayed { inputs: zeros(&inputs), counts: zeros(&tried), ..Replayed::default() };
    let runtime = Handle::current();
    let read = |after| {
        runtime.block_on(read_page(app, FiringFilter::default(), &inputs, after, PAGE_ITEMS, None))
    };
    let now = app.data.commits.clock.wall_time();
    let mut page = read(Cursor(vec![0; app.shards.count()]))?;
    let start = page.items.first().map(|record| record.event.time);
    result.since = start.map(Timestamp);

    let dataset = LocalDataset::new(app.data.clone(), app.allowed_hosts.clone(), &app.limits)
        .map_err(HttpError::internal)?;
    let rows = |query: DatasetQuery, _| runtime.block_on(dataset.rows(query));
    let started = std::time::Instant::now();
    let Replayed { inputs: seen, counts, fired, .. } = &mut result;
    let mut listener = |event: &Event| {
        if cancel.is_cancelled() || started.elapsed() > app.limits.query_timeout {
            return Err(io::Error::other("the replay took longer than query-timeout"));
        }
        if let Some(count) = counts.get_mut(&*event.rule) {
            *count += 1;
            fired.extend((fired.len() < SHOWN_ITEMS).then(|| ReplayedFiring::from(event)));
        }
        Ok(())
    };
    let stopped = |error| HttpError::new(http::StatusCode::SERVICE_UNAVAILABLE, error);
    let mut replay = Replay::new(Arc::new(rules), start.unwrap_or(now), &rows, &mut listener);
    loop {
        for record in page.items {
            *seen.entry(record.event.rule.to_string()).or_default() += 1;
            replay.fire(record.event, "the history").map_err(stopped)?;
        }
        if !page.has_more {
            break;
        }
        page = read(page.end)?;
    }
    result.warnings = replay.finish(Some(now)).map_err(stopped)?;
    Ok(result)
}

/// Leaves active only the draft's complex events and streams, and turns the rules that they await into plain
/// External rules, since their firings have passed all conditions already. Gives the names of both groups.
fn isolate(set: &mut RuleSet, draft: &RuleDocument) -> (Vec<Name>, Vec<Name>) {
    let is_tried = |rule: &Rule| {
        std::ptr::eq(&*rule.source, draft)
            && rule.active
            && matches!(rule.kind, Kind::Complex(_) | Kind::Stream(_))
    };
    let awaited = set.rules.iter().filter(|rule| is_tried(rule)).flat_map(|rule| rule.operands());
    let awaited = BTreeSet::from_iter(awaited.cloned());
    let (mut tried, mut inputs) = (Vec::new(), Vec::new());
    for rule in &mut set.rules {
        let rule = Arc::get_mut(rule).expect("the rules were loaded for this replay");
        if is_tried(rule) {
            tried.push(rule.name.clone());
            continue;
        }
        rule.active = awaited.contains(&rule.name);
        rule.kind = Kind::External(Box::default());
        rule.completion = Default::default();
        rule.rate_limits = Default::default();
        rule.event_time = None;
        inputs.extend(rule.active.then(|| rule.name.clone()));
    }
    (tried, inputs)
}

impl From<&Event> for ReplayedFiring {
    fn from(event: &Event) -> Self {
        Self {
            rule: event.rule.to_string(),
            time: Timestamp(event.time),
            fields: Fields::from(&event.fields),
            causes: event.causes.iter().map(Cause::from).collect(),
        }
    }
}
