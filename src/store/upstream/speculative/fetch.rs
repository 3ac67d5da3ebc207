//! Sends many reads to the store in few queries, and caches the answers.

use std::iter;
use std::mem::{Discriminant, discriminant};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use oxrdf::Literal;
use triplewire_sparql::term::Value;

use super::cache::{ReadCache, ReadRequest};
use super::shortcuts::Reads;
use crate::config::{TRIGGER_QUERY_TIME, UPSTREAM_READS_PER_QUERY, UPSTREAM_SAMPLE_ROWS};
use crate::store::edit::Purpose;
use crate::store::quads::{DEFAULT_GRAPH, Id, Pattern};
use crate::store::upstream::delta::is_probe;
use crate::store::upstream::dialect::DefaultGraph;
use crate::store::upstream::dialect::text::{Shape, TermRow, VARIABLES};
use crate::store::upstream::error::UpstreamError;
use crate::store::upstream::select::{ResultPage, Row, SelectQuery};
use crate::store::upstream::session::Session;

const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Reads of one kind and shape, which make one query.
struct ReadBatch {
    purpose: Purpose,
    reads: Vec<ReadRequest>,
}

/// What the reads of one batch have in common.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    purpose: Purpose,
    kind: Discriminant<ReadRequest>,
    shape: Option<Shape>,
    /// The position of a read that needs a query of its own.
    alone: Option<usize>,
}

impl ReadCache {
    pub fn fetch(&mut self, session: &Session<'_>, reads: Reads) -> Result<(), UpstreamError> {
        let rule_reads = reads.iter().filter(|(purpose, _)| *purpose == Purpose::Rule).count();
        self.time_for_rules += TRIGGER_QUERY_TIME * rule_reads as u32;
        let mut queue = self.group(reads);
        while !queue.is_empty() {
            let batches =
                queue.split_off(queue.len().saturating_sub(self.dialect.profile().queries_at_once));
            let start = Instant::now();
            let has_rules = batches[0].purpose == Purpose::Rule;
            let pages =
                session.concurrently(batches.iter().map(|batch| self.query(session, batch)));
            for (batch, page) in std::iter::zip(batches, pages).rev() {
                match page.and_then(|(select, page)| self.record(session, &batch, &select, page)) {
                    Ok(follow_ups) => queue.extend(follow_ups),
                    Err(error)
                        if batch.purpose == Purpose::Rule
                            && !matches!(error, UpstreamError::Conflict) =>
                    {
                        queue.extend(self.retry(session, batch, &error)?);
                    }
                    Err(error) => return Err(error),
                }
            }
            if has_rules {
                self.time_for_rules = self.time_for_rules.saturating_sub(start.elapsed());
            }
        }
        Ok(())
    }

    /// Caches, without asking the store, that these quads are missing and that these graphs exist.
    pub fn assume(&mut self, session: &Session<'_>, reads: Reads) -> Result<(), UpstreamError> {
        for batch in self.group(reads) {
            let mut page = ResultPage::default();
            for read in &batch.reads {
                if let ReadRequest::Graph(graph) = read {
                    page.push(vec![Some(self.terms.value(*graph).clone())], None);
                }
            }
            self.record(session, &batch, &self.select(&batch.reads)?, page)?;
        }
        Ok(())
    }

    /// Tells whether the store has no quad of a pattern, and only then caches its answer.
    pub fn fetch_if_empty(
        &mut self,
        session: &Session<'_>,
        pattern: Pattern,
    ) -> Result<bool, UpstreamError> {
        let batch =
            ReadBatch { purpose: Purpose::Change, reads: vec![ReadRequest::Quads(pattern)] };
        let select = self.select(&batch.reads)?;
        let is_empty = !session.ask(&select.pattern)?;
        if is_empty {
            self.record(session, &batch, &select, ResultPage::default())?;
        }
        Ok(is_empty)
    }

    /// Groups reads into batches. The batches of rules come first in the list, and so are sent
    /// last.
    fn group(&self, reads: Reads) -> Vec<ReadBatch> {
        let mut groups = IndexMap::<BatchKey, Vec<_>>::new();
        for (position, (purpose, read)) in reads.into_iter().enumerate() {
            let shape = self.pattern(&read).map(|(shape, _)| shape);
            let goes_alone = match &read {
                ReadRequest::Quads(pattern) => {
                    self.large_patterns.contains(pattern)
                        || shape.is_some_and(|shape| self.dialect.needs_own_query(shape))
                }
                ReadRequest::Solutions(..) => true,
                _ => false,
            };
            let key = BatchKey {
                purpose,
                kind: discriminant(&read),
                shape,
                alone: goes_alone.then_some(position),
            };
            groups.entry(key).or_default().push(read);
        }
        groups.sort_by_key(|key, _| key.purpose != Purpose::Rule);
        let mut batches = Vec::new();
        for (key, reads) in groups {
            for chunk in reads.chunks(UPSTREAM_READS_PER_QUERY) {
                batches.push(ReadBatch { purpose: key.purpose, reads: chunk.to_vec() });
            }
        }
        batches
    }

    async fn query(
        &self,
        session: &Session<'_>,
        batch: &ReadBatch,
    ) -> Result<(SelectQuery, ResultPage), UpstreamError> {
        if batch.purpose == Purpose::Rule && self.time_for_rules.is_zero() {
            return Err(UpstreamError::Timeout(session.limits().query_timeout));
        }
        let mut select = self.select(&batch.reads)?;
        // For one graph, the number of rows tells all.
        if !self.is_relied_on(session, batch) || matches!(batch.reads[..], [ReadRequest::Graph(_)])
        {
            select.checked.clear();
        } else if !matches!(batch.reads[0], ReadRequest::Solutions(..)) {
            select.checked.clone_from(&select.variables);
        }
        let page = session.select(batch.purpose, &select, limit(&batch.reads, session), 0).await?;
        Ok((select, page))
    }

    /// Whether the answer goes into the precondition. That is checked with the client's credentials, which may not
    /// show all that a rule's query has seen. A rule that may refuse the write must be confirmed all the same.
    fn is_relied_on(&self, session: &Session<'_>, batch: &ReadBatch) -> bool {
        self.precondition.is_some()
            && !matches!(batch.reads[0], ReadRequest::StoredForm(_) | ReadRequest::Union)
            && (batch.purpose != Purpose::Rule
                || self.rules_may_refuse
                || session.reads_as_client(Purpose::Rule))
    }

    /// The terms that a read of quads or of a graph fixes.
    fn pattern(&self, read: &ReadRequest) -> Option<(Shape, TermRow<'_>)> {
        let pattern: Pattern = match read {
            ReadRequest::Quads(pattern) => *pattern,
            ReadRequest::Graph(graph) => [Some(*graph), None, None, None],
            _ => return None,
        };
        let terms =
            pattern.map(|id| id.filter(|id| *id != DEFAULT_GRAPH).map(|id| self.terms.value(id)));
        Some((Shape::of(terms, pattern[0] == Some(DEFAULT_GRAPH)), terms))
    }

    fn select(&self, reads: &[ReadRequest]) -> Result<SelectQuery, UpstreamError> {
        let (shapes, rows): (Vec<_>, Vec<_>) =
            reads.iter().filter_map(|read| self.pattern(read)).unzip();
        let dialect = &*self.dialect;
        Ok(match (&reads[0], dialect.profile().default_graph) {
            (ReadRequest::StoredForm(_), _) => {
                SelectQuery::new(&["i", "o"], &dialect.stored_forms(&forms(reads))?)
            }
            (ReadRequest::Quads(_), _) => {
                SelectQuery::new(&VARIABLES, &dialect.quads(shapes[0], &rows)?)
            }
            (ReadRequest::Graph(_), _) => {
                SelectQuery::new(&["g"], &dialect.graphs(Some((shapes[0], &rows)))?)
            }
            (ReadRequest::AllGraphs, _) => SelectQuery::new(&["g"], &dialect.graphs(None)?),
            (ReadRequest::Union, DefaultGraph::OwnOrUnion(pattern)) => {
                SelectQuery::new(&["o"], pattern)
            }
            (ReadRequest::Union, _) => unreachable!("the profile has the answer"),
            (ReadRequest::Solutions(_, select), _) => (**select).clone(),
        })
    }

    /// Caches an answer. If the answer was truncated, it gives the batches to send in its place.
    fn record(
        &mut self,
        session: &Session<'_>,
        batch: &ReadBatch,
        select: &SelectQuery,
        mut page: ResultPage,
    ) -> Result<Vec<ReadBatch>, UpstreamError> {
        let ReadBatch { purpose, reads } = batch;
        let by_client = session.reads_as_client(*purpose);
        match (&reads[..], page.is_truncated) {
            (_, false) => {}
            ([ReadRequest::Solutions(..)], _) if page.rows.len() <= session.limits().max_quads => {
                let cause = format!(
                    "the store gives only {} of the solutions of the WHERE",
                    page.rows.len()
                );
                return Err(UpstreamError::Inexact(cause));
            }
            ([ReadRequest::Solutions(..)], _) => {
                return Err(session.limits().quads().exceeded("the request reads", "rows").into());
            }
            // A few of its quads may do, or the store may evaluate the whole `WHERE` instead.
            ([ReadRequest::Quads(pattern)], _) if self.large_patterns.insert(*pattern) => {
                page.remove_rows(|row| row.iter().flatten().any(is_probe));
                self.record_quads(&page.rows, by_client)?;
                return Ok(Vec::new());
            }
            ([_], _) => page = session.select_all(*purpose, select)?,
            _ => {
                let halves = reads.chunks(reads.len().div_ceil(2));
                return Ok(halves
                    .map(|half| ReadBatch { purpose: *purpose, reads: half.to_vec() })
                    .collect());
            }
        }
        page.remove_rows(|row| row.iter().flatten().any(is_probe));
        if self.is_relied_on(session, batch)
            && let Some(precondition) = &mut self.precondition
        {
            precondition.add(&*self.dialect, select, &page);
        }
        let rows = page.rows;
        match &reads[0] {
            ReadRequest::StoredForm(_) => self.record_forms(&forms(reads), &rows)?,
            ReadRequest::Quads(_) => {
                self.forget_samples(reads);
                self.record_quads(&rows, by_client)?
            }
            ReadRequest::Union => {
                self.was_union_asked = true;
                self.is_union =
                    rows.first().map(|row| *row == [Some(Value::new(Literal::from(true)))]);
            }
            ReadRequest::Graph(_) | ReadRequest::AllGraphs => {
                let graphs = rows.iter().flatten().flatten();
                self.graphs.extend(graphs.map(|graph| (self.terms.record(graph), true)));
            }
            read @ ReadRequest::Solutions(..) => {
                // Other terms may be computed, and so not in their stored form.
                let nodes = rows.iter().flatten().flatten().filter(|term| term.has_blank_node());
                for node in nodes {
                    self.terms.record(node);
                }
                if self.dialect.features().has_quoted_triples {
                    self.has_quoted_subject |=
                        rows.iter().flatten().flatten().any(Value::is_triple);
                }
                self.solutions.insert(read.clone(), rows);
            }
        }
        for read in reads {
            match read {
                ReadRequest::Quads(pattern) => {
                    *self.covered.entry(*pattern).or_default() |= by_client
                }
                ReadRequest::Graph(graph) => {
                    self.graphs.entry(*graph).or_default();
                }
                ReadRequest::AllGraphs => self.has_all_graphs = true,
                _ => {}
            }
        }
        Ok(Vec::new())
    }

    /// Forgets the quads that only a sample has shown, and that these reads are about to confirm.
    fn forget_samples(&mut self, reads: &[ReadRequest]) {
        if self.large_patterns.is_empty() {
            return;
        }
        for read in reads {
            if let ReadRequest::Quads(pattern) = read {
                let cached = iter::successors(self.index.next(*pattern, None), |ids| {
                    self.index.next(*pattern, Some(*ids))
                });
                let in_pattern =
                    cached.filter(|ids| pattern[0].is_some() || ids[0] != DEFAULT_GRAPH);
                for ids in
                    Vec::from_iter(in_pattern.filter(|ids| !self.covers(ids.map(Some), false)))
                {
                    self.quads.remove(&ids);
                }
            }
        }
    }

    fn record_quads(&mut self, rows: &[Row], by_client: bool) -> Result<(), UpstreamError> {
        for row in rows {
            let ids: Vec<Option<Id>> =
                row.iter().map(|term| term.as_ref().map(|term| self.terms.record(term))).collect();
            let [graph, Some(subject), Some(predicate), Some(object)] = ids[..] else {
                return Err(UpstreamError::Unusable("gave a quad that lacks a term".into()));
            };
            let ids = [graph.unwrap_or(DEFAULT_GRAPH), subject, predicate, object];
            self.has_quoted_subject |= self.terms.value(subject).is_triple();
            self.index.insert(ids);
            *self.quads.entry(ids).or_default() |= by_client;
        }
        Ok(())
    }

    fn record_forms(&mut self, given: &[&Value], rows: &[Row]) -> Result<(), UpstreamError> {
        let stored_forms = rows
            .iter()
            .filter_map(|row| Some((row[0].as_ref()?.text().parse().ok()?, row[1].as_ref()?)));
        let stored_forms: IndexMap<usize, _> = stored_forms.collect();
        for (position, given) in given.iter().enumerate() {
            match stored_forms.get(&position) {
                Some(form) => self.terms.record_form(given, form),
                None if rows.is_empty() => return Err(UpstreamError::Empty),
                None => {
                    return Err(UpstreamError::Inexact(format!(
                        "the store does not tell how it would keep {given}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Gives a rule's batch back to be sent again, for up to `trigger-timeout`. After that the
    /// rule's query fails, and no request does. But if the store answers nothing at all, the
    /// requests fail, since a write that is refused loses no firing.
    fn retry(
        &mut self,
        session: &Session<'_>,
        batch: ReadBatch,
        error: &UpstreamError,
    ) -> Result<Vec<ReadBatch>, UpstreamError> {
        let time = &session.upstream.time;
        let since = *self.rules_failing_since.get_or_insert_with(|| time.steady());
        if error.is_transient() && time.steady() - since < session.limits().trigger_timeout {
            time.sleep(RETRY_PAUSE);
            return Ok(vec![batch]);
        }
        if error.is_outage() && !self.time_for_rules.is_zero() {
            session.ping()?;
        }
        self.failures.extend(batch.reads.into_iter().map(|read| (read, error.clone())));
        Ok(Vec::new())
    }
}

/// The `LIMIT` of the first query for some reads.
fn limit(reads: &[ReadRequest], session: &Session<'_>) -> usize {
    match reads {
        [ReadRequest::Solutions(..)] => session.limits().max_quads.saturating_add(1),
        _ => UPSTREAM_SAMPLE_ROWS + 10 * reads.len(),
    }
}

/// The terms whose stored forms are requested.
fn forms(reads: &[ReadRequest]) -> Vec<&Value> {
    reads
        .iter()
        .filter_map(|read| if let ReadRequest::StoredForm(term) = read { Some(term) } else { None })
        .collect()
}
