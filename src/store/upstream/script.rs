//! The texts of the updates that make up one write, and the sending of them.

use std::collections::HashSet;
use std::time::Duration;

use triplewire_sparql::term::{Quad, Value};

use super::delta::Delta;
use super::dialect::{Verb, text};
use super::error::UpstreamError;
use super::precondition::Assertion;
use super::session::Session;
use crate::config::{STORE_CLOCK_AGE, UPSTREAM_BYTES_PER_SECOND, UPSTREAM_OPERATION_QUADS};

/// Updates that go to the store one after another. Only a store that cannot take a large update gets several.
#[derive(Default)]
pub struct Script {
    prologue: String,
    /// The operations of each update, joined.
    updates: Vec<String>,
    /// How many of the first updates have assertions, which all come before any change.
    guarded: usize,
    /// How long after it is sent an update may still start. Without one, it never expires.
    life: Option<Duration>,
    /// Whether the expiry is among the assertions already. Otherwise each update gets its own when it is sent.
    includes_expiry: bool,
    /// How much longer than `upstream-timeout` the store may take for the quads, beside the time for the text.
    extra_time: Duration,
}

/// Why a script was not taken whole.
pub struct SendError {
    pub cause: UpstreamError,
    /// Whether the store is certain to be as it was.
    pub is_untouched: bool,
}

impl Session<'_> {
    /// A script of these operations, with no precondition.
    pub(super) fn plain_script(&self, prologue: String, operations: &[String]) -> Script {
        Script { prologue, updates: self.join(operations), ..Script::default() }
    }

    /// A script that fails, and changes nothing, unless the delta's precondition holds.
    pub(super) fn script(&self, delta: &Delta) -> Result<Script, UpstreamError> {
        let life = delta.life();
        // A small write is one update, which is sent at once. One check less makes it quicker for the store.
        let includes_expiry = self.dialect.profile().takes_large_updates
            && delta.quads().count() <= UPSTREAM_OPERATION_QUADS;
        let mut assertions = delta.precondition.assertions.clone();
        if includes_expiry {
            assertions.extend(self.expiry(life)?);
        }
        let checks = self.dialect.checks(&assertions);
        let mut updates = if checks.is_empty() { Vec::new() } else { self.join(&checks) };
        let guarded = updates.len();
        let steps = self.operations(delta)?;
        let mut changes = steps.iter().flat_map(|operations| self.join(operations));
        // The closer the first change is to the last check, the less can come between them.
        let adjacent = Vec::from_iter(updates.pop().into_iter().chain(changes.next()));
        updates.extend(self.join(&adjacent).into_iter().chain(changes));
        Ok(Script {
            prologue: delta.precondition.prologue.clone(),
            updates,
            guarded,
            life: Some(life),
            includes_expiry,
            extra_time: delta.time_for_quads(),
        })
    }

    /// Sends the updates in order, up to the first that fails.
    pub(super) fn send(&self, script: &Script) -> Result<(), SendError> {
        let first_change = script.guarded.saturating_sub(1);
        for (number, update) in script.updates.iter().enumerate() {
            let is_untouched = number <= first_change;
            let expiry =
                self.expiry_checks(script).map_err(|cause| SendError { cause, is_untouched })?;
            let text = format!("{}\n{expiry}{update}", script.prologue);
            let time_for_text =
                Duration::from_secs((text.len() / UPSTREAM_BYTES_PER_SECOND) as u64);
            let Err(cause) = self.update(&text, script.extra_time + time_for_text) else {
                continue;
            };
            let (cause, had_no_effect) = match cause {
                UpstreamError::Refused { message, .. }
                    if script.life.is_some() && self.dialect.is_failed_check(&message) =>
                {
                    (UpstreamError::Conflict, true)
                }
                UpstreamError::Refused { status, .. } => {
                    let is_atomic = self.dialect.profile().is_atomic;
                    (
                        cause,
                        status.is_client_error()
                            && (is_atomic || matches!(status.as_u16(), 401 | 403)),
                    )
                }
                UpstreamError::Unreachable(_) | UpstreamError::ReadOnly(_) => (cause, true),
                _ => (cause, false),
            };
            let is_untouched = number < first_change || (had_no_effect && is_untouched);
            return Err(SendError { cause, is_untouched });
        }
        Ok(())
    }

    /// The operations that make an update fail once its life is over, each with its semicolon.
    fn expiry_checks(&self, script: &Script) -> Result<String, UpstreamError> {
        let Some(life) = script.life.filter(|_| !script.includes_expiry) else {
            return Ok(String::new());
        };
        let checks = self.dialect.checks(self.expiry(life)?.as_slice());
        Ok(checks.iter().map(|check| format!("{check} ;\n")).collect())
    }

    /// An assertion that holds for this long from now, if the store tells the time.
    fn expiry(&self, life: Duration) -> Result<Option<Assertion>, UpstreamError> {
        let store_time = self.store_time(STORE_CLOCK_AGE)?;
        Ok(store_time.at(self.upstream.time.steady() + life).map(Assertion::until))
    }

    /// Joins operations into updates: into one, if the store takes any size. With no operations, the update still
    /// asks whether the client may write.
    fn join(&self, operations: &[String]) -> Vec<String> {
        match operations {
            [] => vec![self.dialect.no_op_update().to_owned()],
            _ if self.dialect.profile().takes_large_updates => vec![operations.join("\n;\n")],
            _ => text::pack(self.dialect(), operations, " ;\n"),
        }
    }

    /// The operations of a delta, in steps that must not share an update.
    fn operations(&self, delta: &Delta) -> Result<Vec<Vec<String>>, UpstreamError> {
        let Delta { change, emptied, .. } = delta;
        let dialect = self.dialect();
        let cleared = HashSet::<_>::from_iter(emptied);
        // Jena 5's `CLEAR` misses a decimal that it shows in another spelling. Dropping a named graph does not.
        let is_missed = |quad: &Quad| dialect.keeps_spelling(&quad.object.term());
        let missed = change.removed.iter().filter(|quad| is_missed(quad));
        let dropped = HashSet::<_>::from_iter(missed.filter_map(|quad| quad.graph.as_ref()));
        let is_named = |quad: &&Quad| {
            !cleared.contains(&quad.graph) || (quad.graph.is_none() && is_missed(quad))
        };
        let removed = Vec::from_iter(change.removed.iter().filter(is_named));
        let added: Vec<_> = change.added.iter().collect();
        let mut terms = removed.iter().chain(&added).flat_map(|quad| quad.terms()).flatten();
        if let Some(term) = terms.find(|term| !dialect.can_name(&term.term())) {
            return Err(UpstreamError::Inexact(format!(
                "the store would read {term} as another term"
            )));
        }
        let on_graphs = |verb: &str, graphs: &[Value]| {
            let graphs = graphs
                .iter()
                .filter(|graph| dialect.profile().keeps_empty_graphs && graph.is_named_node());
            graphs
                .map(|graph| {
                    Ok(format!("{verb} SILENT GRAPH {}", text::term(dialect, &graph.term())?))
                })
                .collect::<Result<Vec<_>, UpstreamError>>()
        };
        let clear = |graph: &Option<Value>| {
            let verb = if graph.as_ref().is_some_and(|name| dropped.contains(name)) {
                "DROP"
            } else {
                "CLEAR"
            };
            Ok(format!("{verb} SILENT {}", text::graph(dialect, graph)?))
        };
        let steps = [
            emptied.iter().map(clear).collect::<Result<_, UpstreamError>>()?,
            dialect.data(Verb::Delete, &removed)?,
            on_graphs("DROP", &change.dropped_graphs)?,
            on_graphs("CREATE", &change.created_graphs)?,
            dialect.data(Verb::Insert, &added)?,
        ];
        // In one transaction, Virtuoso would bring a deleted object back in place of an
        // inserted one of the same value.
        let statement_by_value = |quad: &Quad| {
            let value = dialect.value_key(&quad.object.term())?;
            Some((quad.subject.clone(), quad.predicate.clone(), value))
        };
        let removed_values: HashSet<_> =
            change.removed.iter().filter_map(statement_by_value).collect();
        let mut added_values = change.added.iter().filter_map(statement_by_value);
        Ok(match added_values.any(|added| removed_values.contains(&added)) {
            true => vec![steps[..2].concat(), steps[2..].concat()],
            false => vec![steps.concat()],
        })
    }
}
