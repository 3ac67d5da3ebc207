//! Reads all quads of some patterns, in bounded memory and past any cap on the rows of an answer.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::io::{self, BufReader, Read};
use std::time::Duration;

use foldhash::HashSet;
use http_body_util::BodyExt;
use hyper::body::{Buf, Bytes};
use indexmap::IndexMap;
use serde_json::de::IoRead;
use tokio::sync::mpsc;
use triplewire_sparql::term::{Quad, Value};

use super::client::{Incoming, successful_body, with_timeout};
use super::delta::is_probe;
use super::dialect::text::{Shape, TermRow, VARIABLES};
use super::dialect::{DefaultGraph, Features, untyped};
use super::select::{Row, SelectQuery};
use super::{Session, UpstreamError, results};
use crate::causes::root_cause;
use crate::config::{SCAN_OVERLAP_ROWS, SCAN_PIECE_BYTES, UPSTREAM_READS_PER_QUERY};

/// The `LIMIT` of a query for all rows. Virtuoso takes no `OFFSET` without one.
const ALL_ROWS: usize = 1_000_000_000;

/// The terms that a quad must have. An open graph is any graph, the default one too.
pub type ScanPattern = [Option<Value>; 4];

/// Which of the quads that fit the patterns are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// Those with a blank node, in one answer, since the store's labels may hold for no longer.
    WithBlankNodes,
}

impl Session<'_> {
    /// Whether the store has more than this many quads that fit the patterns.
    pub fn has_more_than(
        &self,
        patterns: &[ScanPattern],
        count: usize,
    ) -> Result<bool, UpstreamError> {
        self.has_row_at(&self.scan_query(patterns, Wanted::All)?, count)
    }

    /// Gives `take` each quad that fits a pattern and is in the store from the start of the scan to its end. It may
    /// give a quad twice. Tells whether all came in one answer.
    pub fn scan<E: From<UpstreamError>>(
        &self,
        patterns: &[ScanPattern],
        wanted: Wanted,
        take: &mut dyn FnMut(Quad) -> Result<(), E>,
    ) -> Result<bool, E> {
        let select = self.scan_query(patterns, wanted)?;
        let hasher = foldhash::quality::RandomState::default();
        let mut read_page = |offset, earlier: &HashSet<u64>| {
            let mut page = Page::default();
            let mut refusal = None;
            let streamed = self.stream(&select, ALL_ROWS, offset, |row| {
                page.add(hasher.hash_one(&row), earlier);
                self.quad_of(row)?.map_or(Ok(()), &mut *take).map_err(|error| {
                    refusal = Some(error);
                    UpstreamError::Interrupted("the scan was given up".into())
                })
            });
            streamed.map_err(|error| refusal.unwrap_or(error.into()))?;
            Ok::<_, E>(page)
        };
        let mut page = read_page(0, &HashSet::default())?;
        let cap = page.rows;
        if cap == 0 || !self.dialect.profile().may_cap_rows || !self.has_row_at(&select, cap)? {
            return Ok(true);
        }
        // Writes move the rows. A page that repeats a row of the one before has skipped none.
        let overlap = (cap / 2).min(SCAN_OVERLAP_ROWS.max(cap / 10));
        let mut offset = 0;
        while page.rows == cap {
            offset += cap - overlap;
            page = read_page(offset, &HashSet::from_iter(page.last_rows))?;
            if overlap > 0 && !page.has_earlier_row {
                return Err(UpstreamError::Unusable(
                    "moved its rows between two pages of a scan".into(),
                )
                .into());
            }
        }
        Ok(false)
    }

    fn scan_query(
        &self,
        patterns: &[ScanPattern],
        wanted: Wanted,
    ) -> Result<SelectQuery, UpstreamError> {
        let has_default_graph = self.dialect.profile().default_graph != DefaultGraph::Union;
        let mut by_shape = IndexMap::<_, Vec<TermRow<'_>>>::new();
        for pattern in patterns {
            let row = pattern.each_ref().map(Option::as_ref);
            by_shape.entry(Shape::of(row, false)).or_default().push(row);
            if has_default_graph && row[0].is_none() {
                by_shape.entry(Shape::of(row, true)).or_default().push(row);
            }
        }
        let mut branches = Vec::new();
        for (shape, rows) in by_shape {
            for rows in rows.chunks(UPSTREAM_READS_PER_QUERY) {
                branches.push(format!("{{ {} }}", self.dialect.quads(shape, rows)?));
            }
        }
        let mut pattern = branches.join(" UNION ");
        if wanted == Wanted::WithBlankNodes {
            let Features { has_triple_terms, has_quoted_triples, .. } = self.dialect.features();
            let inside =
                if has_triple_terms || has_quoted_triples { " || isTRIPLE(?o)" } else { "" };
            pattern += &format!(
                " FILTER(isBlank(?s) || isBlank(?o) || (BOUND(?g) && isBlank(?g)){inside})"
            );
        }
        Ok(SelectQuery::new(&VARIABLES, &pattern))
    }

    fn has_row_at(&self, select: &SelectQuery, offset: usize) -> Result<bool, UpstreamError> {
        let mut is_found = false;
        // The store would compute the columns of each row that it skips.
        let select = SelectQuery { variables: Vec::new(), ..select.clone() };
        self.stream(&select, 1, offset, |_| {
            is_found = true;
            Ok(())
        })?;
        Ok(is_found)
    }

    /// Gives nothing for a quad that is not the user's.
    fn quad_of(&self, row: Row) -> Result<Option<Quad>, UpstreamError> {
        let Ok([graph, Some(subject), Some(predicate), Some(object)]) = <[_; 4]>::try_from(row)
        else {
            return Err(UpstreamError::Unusable("gave a quad that lacks a term".into()));
        };
        let is_system =
            graph.as_ref().is_some_and(|graph| self.dialect.is_system_graph(&graph.term()));
        let is_users = !is_system && !is_probe(&subject);
        Ok(is_users.then(|| Quad { graph, subject, predicate, object: untyped(&object) }))
    }

    /// `query-timeout` limits the wait for the answer to start, and for each further part of it.
    fn stream(
        &self,
        select: &SelectQuery,
        limit: usize,
        offset: usize,
        mut take: impl FnMut(Row) -> Result<(), UpstreamError>,
    ) -> Result<(), UpstreamError> {
        let request = self.query_request(&select.text(self.dialect(), limit, offset))?;
        let start = async || {
            let answer = self.upstream.client.read_for_rules(&request).await?;
            if answer.status().is_success() { Ok(answer) } else { Err(refusal_in(answer).await) }
        };
        let answer = self
            .upstream
            .runtime
            .block_on(with_timeout(self.limits().query_timeout, self.retry_transient(start)))?;
        self.dialect.is_truncated(answer.headers())?;
        let body = BodyReader::new(self, answer.into_body());
        let read = select.reader(self.dialect());
        results::each_solution(IoRead::new(BufReader::new(body)), |solution| {
            take(read(solution)?.0)
        })
    }
}

async fn refusal_in(answer: http::Response<Incoming>) -> UpstreamError {
    successful_body(answer).await.expect_err("its status is no success")
}

/// What is kept of one answer, to tell whether the next follows it without a gap.
#[derive(Default)]
struct Page {
    rows: usize,
    /// The hashes of its last rows.
    last_rows: VecDeque<u64>,
    has_earlier_row: bool,
}

impl Page {
    fn add(&mut self, hash: u64, earlier: &HashSet<u64>) {
        self.rows += 1;
        self.has_earlier_row |= earlier.contains(&hash);
        self.last_rows.push_back(hash);
        if self.last_rows.len() > 100 * SCAN_OVERLAP_ROWS {
            self.last_rows.pop_front();
        }
    }
}

/// A task reads the answer ahead, in large pieces. Some stores send a frame for every few rows, and waking this thread
/// for each would take longer than reading it.
struct BodyReader {
    pieces: mpsc::Receiver<Result<Bytes, UpstreamError>>,
    unread: Bytes,
}

impl BodyReader {
    fn new(session: &Session<'_>, mut body: Incoming) -> Self {
        let (sender, pieces) = mpsc::channel(1);
        let timeout = session.limits().query_timeout;
        session.upstream.runtime.spawn(async move {
            while let Some(piece) = next_piece(&mut body, timeout).await.transpose() {
                let has_failed = piece.is_err();
                if sender.send(piece).await.is_err() || has_failed {
                    break;
                }
            }
        });
        Self { pieces, unread: Bytes::new() }
    }
}

async fn next_piece(
    body: &mut Incoming,
    timeout: Duration,
) -> Result<Option<Bytes>, UpstreamError> {
    let mut piece = Vec::new();
    while piece.len() < SCAN_PIECE_BYTES {
        let next = async {
            let frame = body.frame().await.transpose();
            frame.map_err(|error| UpstreamError::Interrupted(root_cause(&error)))
        };
        let Some(frame) = with_timeout(timeout, next).await? else { break };
        piece.extend_from_slice(&frame.into_data().unwrap_or_default());
    }
    Ok((!piece.is_empty()).then(|| piece.into()))
}

impl Read for BodyReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let piece = self.pieces.blocking_recv().transpose().map_err(io::Error::other)?;
            self.unread = piece.unwrap_or_default();
        }
        let length = buffer.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}
