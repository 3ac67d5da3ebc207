//! Puts many questions to the store in few queries, and files its answers as facts.

use std::mem::{Discriminant, discriminant};
use std::time::{Duration, Instant};

use indexmap::{IndexMap, IndexSet};
use oxrdf::Literal;
use triplewire_sparql::term::Value;

use super::facts::{Facts, Question};
use crate::config::{TRIGGER_QUERY_TIME, UPSTREAM_QUESTIONS, UPSTREAM_SAMPLE_ROWS};
use crate::store::quads::{DEFAULT_GRAPH, Id, Pattern, Purpose};
use crate::store::upstream::UpstreamError;
use crate::store::upstream::delta::is_anchor;
use crate::store::upstream::dialect::DefaultGraph;
use crate::store::upstream::session::{Row, Select, Session, Table};
use crate::store::upstream::text::{Shape, Terms, VARIABLES};

const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Questions of one kind and shape, which make one query.
struct Inquiry {
    purpose: Purpose,
    questions: Vec<Question>,
}

impl Facts {
    pub fn inquire(
        &mut self,
        session: &Session<'_>,
        questions: IndexSet<(Purpose, Question)>,
    ) -> Result<(), UpstreamError> {
        let of_rules = questions.iter().filter(|(purpose, _)| *purpose == Purpose::Rule).count();
        self.time_for_rules += TRIGGER_QUERY_TIME * of_rules as u32;
        let mut queue = self.group(questions);
        while !queue.is_empty() {
            let inquiries =
                queue.split_off(queue.len().saturating_sub(self.dialect.profile().queries_at_once));
            let (start, has_rules) = (Instant::now(), inquiries[0].purpose == Purpose::Rule);
            let tables =
                session.together(inquiries.iter().map(async |Inquiry { purpose, questions }| {
                    if *purpose == Purpose::Rule && self.time_for_rules.is_zero() {
                        return Err(UpstreamError::Timeout(session.limits().query_timeout));
                    }
                    session
                        .select(*purpose, &self.select(questions)?, limit(questions, session), 0)
                        .await
                }));
            for (inquiry, table) in std::iter::zip(inquiries, tables).rev() {
                let more = table.and_then(|table| self.take(session, &inquiry, table));
                queue.extend(match more {
                    Err(fault) if inquiry.purpose == Purpose::Rule => {
                        self.retry(session, inquiry, &fault)?
                    }
                    more => more?,
                });
            }
            if has_rules {
                self.time_for_rules = self.time_for_rules.saturating_sub(start.elapsed());
            }
        }
        Ok(())
    }

    /// Those of rules come first, and so are asked last.
    fn group(&self, questions: IndexSet<(Purpose, Question)>) -> Vec<Inquiry> {
        let mut groups =
            IndexMap::<(Purpose, Discriminant<Question>, Option<Shape>, usize), Vec<_>>::new();
        for (position, (purpose, question)) in questions.into_iter().enumerate() {
            let shape = self.pattern(&question).map(|(shape, _)| shape);
            let goes_alone = match &question {
                Question::Quads(pattern) => {
                    self.wide.contains(pattern)
                        || shape.is_some_and(|it| self.dialect.asks_alone(it))
                }
                Question::Solutions(..) => true,
                _ => false,
            };
            let key = (
                purpose,
                discriminant(&question),
                shape,
                if goes_alone { position + 1 } else { 0 },
            );
            groups.entry(key).or_default().push(question);
        }
        groups.sort_by_key(|(purpose, ..), _| *purpose != Purpose::Rule);
        let chunks = groups.iter().flat_map(|((purpose, ..), questions)| {
            questions
                .chunks(UPSTREAM_QUESTIONS)
                .map(|it| Inquiry { purpose: *purpose, questions: it.to_vec() })
        });
        chunks.collect()
    }

    fn pattern(&self, question: &Question) -> Option<(Shape, Terms<'_>)> {
        let pattern: Pattern = match question {
            Question::Quads(pattern) => *pattern,
            Question::Graph(graph) => [Some(*graph), None, None, None],
            _ => return None,
        };
        let terms =
            pattern.map(|id| id.filter(|id| *id != DEFAULT_GRAPH).map(|id| self.terms.value(id)));
        Some((Shape::of(terms, pattern[0] == Some(DEFAULT_GRAPH)), terms))
    }

    fn select(&self, questions: &[Question]) -> Result<Select, UpstreamError> {
        let (shapes, rows): (Vec<_>, Vec<_>) =
            questions.iter().filter_map(|it| self.pattern(it)).unzip();
        let dialect = self.dialect;
        Ok(match (&questions[0], dialect.profile().default_graph) {
            (Question::Form(_), _) => Select::new(&["i", "o"], &dialect.echo(&forms(questions))?),
            (Question::Quads(_), _) => Select::new(&VARIABLES, &dialect.quads(shapes[0], &rows)?),
            (Question::Graph(_), _) => {
                Select::new(&["g"], &dialect.graphs(Some((shapes[0], &rows)))?)
            }
            (Question::AllGraphs, _) => Select::new(&["g"], &dialect.graphs(None)?),
            (Question::Union, DefaultGraph::OwnOrUnion(pattern)) => Select::new(&["o"], pattern),
            (Question::Union, _) => unreachable!("the profile has the answer"),
            (Question::Solutions(_, select), _) => (**select).clone(),
        })
    }

    /// Files an answer, and gives what must be asked again because the answer was cut.
    fn take(
        &mut self,
        session: &Session<'_>,
        inquiry: &Inquiry,
        table: Table,
    ) -> Result<Vec<Inquiry>, UpstreamError> {
        let (Inquiry { purpose, questions }, mut rows) = (inquiry, table.rows);
        let by_client = session.reads_as_client(*purpose);
        match (&questions[..], table.is_cut) {
            (_, false) => {}
            ([Question::Solutions(..)], _) => {
                return Err(session.limits().quads().exceeded("the request reads", "rows").into());
            }
            // A few of its quads may do, or the store may evaluate the whole `WHERE` instead.
            ([Question::Quads(pattern)], _) if self.wide.insert(*pattern) => {
                return self.file_quads(&rows, by_client).map(|()| Vec::new());
            }
            ([_], _) => rows = session.select_all(*purpose, &self.select(questions)?)?,
            _ => {
                let halves = questions.chunks(questions.len().div_ceil(2));
                return Ok(halves
                    .map(|it| Inquiry { purpose: *purpose, questions: it.to_vec() })
                    .collect());
            }
        }
        rows.retain(|row| !row.iter().flatten().any(is_anchor));
        match &questions[0] {
            Question::Form(_) => self.file_forms(&forms(questions), &rows)?,
            Question::Quads(_) => self.file_quads(&rows, by_client)?,
            Question::Union => {
                self.is_union = Some(rows.contains(&vec![Some(Value::new(Literal::from(true)))]))
            }
            Question::Graph(_) | Question::AllGraphs => {
                let graphs = rows.iter().flatten().flatten();
                self.graphs.extend(graphs.map(|graph| (self.terms.learn(graph), true)));
            }
            question @ Question::Solutions(..) => {
                // Other terms may be computed, and so not in their stored form.
                let nodes = rows.iter().flatten().flatten().filter(|term| term.is_blank_node());
                nodes.for_each(|node| _ = self.terms.learn(node));
                self.solutions.insert(question.clone(), rows);
            }
        }
        for question in questions {
            match question {
                Question::Quads(pattern) => *self.covered.entry(*pattern).or_default() |= by_client,
                Question::Graph(graph) => _ = self.graphs.entry(*graph).or_default(),
                Question::AllGraphs => self.has_all_graphs = true,
                _ => {}
            }
        }
        Ok(Vec::new())
    }

    fn file_quads(&mut self, rows: &[Row], by_client: bool) -> Result<(), UpstreamError> {
        for row in rows {
            let ids: Vec<Option<Id>> =
                row.iter().map(|term| term.as_ref().map(|it| self.terms.learn(it))).collect();
            let [graph, Some(subject), Some(predicate), Some(object)] = ids[..] else {
                return Err(UpstreamError::Unusable("gave a quad that lacks a term".into()));
            };
            let ids = [graph.unwrap_or(DEFAULT_GRAPH), subject, predicate, object];
            self.index.insert(ids);
            *self.quads.entry(ids).or_default() |= by_client;
        }
        Ok(())
    }

    fn file_forms(&mut self, given: &[&Value], rows: &[Row]) -> Result<(), UpstreamError> {
        let echoes = rows
            .iter()
            .filter_map(|row| Some((row[0].as_ref()?.text().parse().ok()?, row[1].as_ref()?)));
        let echoes: IndexMap<usize, _> = echoes.collect();
        for (position, given) in given.iter().enumerate() {
            match echoes.get(&position) {
                Some(echo) => self.terms.learn_form(given, echo),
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

    /// A rule's question is asked again for a while. Then its query fails, and no request does, unless
    /// the store answers nothing at all: a write that is refused loses no firing.
    fn retry(
        &mut self,
        session: &Session<'_>,
        mut inquiry: Inquiry,
        fault: &UpstreamError,
    ) -> Result<Vec<Inquiry>, UpstreamError> {
        let is_passing = match fault {
            UpstreamError::Refused { status, .. } => status.is_server_error(),
            fault => matches!(fault, UpstreamError::Unreachable(_) | UpstreamError::Cut(_)),
        };
        let time = &session.upstream.time;
        let since = *self.rules_failing_since.get_or_insert_with(|| time.steady());
        if is_passing && time.steady() - since < session.limits().trigger_timeout {
            time.sleep(RETRY_PAUSE);
            return Ok(vec![inquiry]);
        }
        if fault.is_outage() && !self.time_for_rules.is_zero() {
            session.ping()?;
        }
        self.failures
            .extend(inquiry.questions.drain(..).map(|question| (question, fault.to_string())));
        Ok(Vec::new())
    }
}

fn limit(questions: &[Question], session: &Session<'_>) -> usize {
    match questions {
        [Question::Solutions(..)] => session.limits().max_quads.saturating_add(1),
        _ => UPSTREAM_SAMPLE_ROWS + 10 * questions.len(),
    }
}

fn forms(questions: &[Question]) -> Vec<&Value> {
    questions
        .iter()
        .filter_map(|it| if let Question::Form(term) = it { Some(term) } else { None })
        .collect()
}
