//! The clocks, a receiver of webhooks and an upstream store, all of which may misbehave.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Poll, Waker};
use std::time::Duration;

use fastrand::Rng;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxrdf::Literal;
use oxsdatatypes::{DateTime, DayTimeDuration};
use serde_json::Value as Json;
use triplewire_sparql::term::Time;

use crate::action::{DeliveryError, Reply};
use crate::clock::Source;
use crate::store::upstream::{Incoming, UpstreamError};

#[derive(Clone)]
pub struct Outside(Arc<Mutex<State>>);

pub struct State {
    random: Rng,
    pub wall: Time,
    steady: Duration,
    /// The tasks that wait, by the steady time at which they go on.
    timers: BTreeMap<Duration, Vec<Waker>>,
    /// The share of calls that go wrong.
    pub unreliability: f64,
    /// How long a call that hangs takes to fail.
    pub hang_time: Duration,
    /// The body of each webhook that has arrived.
    pub received: Vec<Json>,
    pub store: oxigraph::store::Store,
    /// Updates that the network still holds, with when they reach the store.
    late: Vec<(Duration, String)>,
    /// A store that hangs does so for a whole step of the proxy.
    pub is_hung: bool,
    /// Whether it then still answers `ASK {}`, so that its queries are merely too slow.
    answers_pings: bool,
    /// Until when the queries of conditions fail, in steady time.
    pub store_away_until: Duration,
    /// A planted bug: whether each of the next webhooks or queries of rules panics.
    pub panics: VecDeque<bool>,
}

/// What becomes of one call.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Pass,
    Refuse,
    /// The call takes effect or not, and no answer comes.
    Cut {
        arrives: bool,
    },
    Hang {
        arrives: bool,
    },
    /// The caller has given up when it takes effect.
    Late,
}

impl State {
    /// The fate of a call to the store, given that which it would have if the store did not hang already.
    fn hang(&mut self, fate: Fate, is_ping: bool) -> Fate {
        match fate {
            _ if self.is_hung && self.answers_pings && is_ping => return Fate::Pass,
            _ if self.is_hung => return Fate::Hang { arrives: false },
            Fate::Hang { arrives } => {
                self.is_hung = true;
                self.answers_pings = arrives;
            }
            _ => {}
        }
        fate
    }
}

impl Source for Outside {
    fn wall(&self) -> Time {
        self.state().wall
    }

    fn steady(&self) -> Duration {
        self.state().steady
    }

    /// Lets the time pass at once, and wakes the tasks whose timers have run out.
    fn sleep(&self, time: Duration) {
        let state = &mut *self.state();
        state.steady += time;
        // The wall clock has whole milliseconds, and must not fall behind by the fractions.
        let passed_millis = state.steady.as_millis() - (state.steady - time).as_millis();
        state.wall = state.wall + passed_millis as i64;
        for (_, update) in state.late.extract_if(.., |(at, _)| *at <= state.steady) {
            drop(run_update(&state.store, &update, store_time(state.steady)));
        }
        while let Some(timer) = state.timers.first_entry()
            && *timer.key() <= state.steady
        {
            for waker in timer.remove() {
                waker.wake();
            }
        }
    }
}

/// The store's own clock as a literal. It is never set, and has nothing to do with ours.
fn store_time(steady: Duration) -> String {
    let start: DateTime = "2001-01-01T00:00:00Z".parse().unwrap();
    let now = start.checked_add_day_time_duration(DayTimeDuration::try_from(steady).unwrap());
    Literal::from(now.unwrap()).to_string()
}

fn run_update(store: &oxigraph::store::Store, update: &str, now: String) -> Result<(), String> {
    let update = SparqlEvaluator::new().parse_update(&update.replace("NOW()", &now)).expect(update);
    update.on_store(store).execute().map_err(|error| error.to_string())
}

impl Outside {
    pub fn new(random: Rng, wall: Time) -> Self {
        Self(Arc::new(Mutex::new(State {
            random,
            wall,
            steady: Duration::ZERO,
            timers: BTreeMap::new(),
            unreliability: 0.0,
            hang_time: Duration::from_secs(40),
            received: Vec::new(),
            store: oxigraph::store::Store::new().unwrap(),
            late: Vec::new(),
            is_hung: false,
            answers_pings: false,
            store_away_until: Duration::ZERO,
            panics: VecDeque::new(),
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn draw_fate(&self, share: f64) -> Fate {
        let State { random, unreliability, .. } = &mut *self.state();
        let arrives = random.bool();
        let bad = random.choice([
            Fate::Refuse,
            Fate::Cut { arrives },
            Fate::Hang { arrives },
            Fate::Late,
        ]);
        bad.filter(|_| random.f64() < share * *unreliability).unwrap_or(Fate::Pass)
    }

    /// Ends when this much time has passed, counted from the call.
    pub fn wait(&self, time: Duration) -> impl Future<Output = ()> + use<> {
        let outside = self.clone();
        let end = self.steady() + time;
        let mut has_timer = false;
        std::future::poll_fn(move |context| {
            let mut state = outside.state();
            if state.steady >= end {
                return Poll::Ready(());
            }
            if !std::mem::replace(&mut has_timer, true) {
                state.timers.entry(end).or_default().push(context.waker().clone());
            }
            Poll::Pending
        })
    }

    /// The steady time at which the next [`Self::wait`] ends.
    pub fn next_timer(&self) -> Option<Duration> {
        self.state().timers.keys().next().copied()
    }

    pub fn is_store_away(&self) -> bool {
        let state = self.state();
        state.steady < state.store_away_until
    }

    fn hang_time(&self) -> Duration {
        self.state().hang_time
    }

    /// Takes no time, or where calls go wrong a fraction of the hang time.
    pub async fn delay(&self) {
        let panics = self.state().panics.pop_front().unwrap_or(false);
        assert!(!panics, "a planted bug");
        if self.draw_fate(1.0) != Fate::Pass {
            let max_millis = self.hang_time().as_millis() as u64 / 8;
            let time = Duration::from_millis(self.state().random.u64(..max_millis));
            self.wait(time).await;
        }
    }

    pub async fn receive(&self, body: &str) -> Result<Reply, DeliveryError> {
        self.delay().await;
        let fate = self.draw_fate(1.0);
        if fate == Fate::Late {
            self.wait(self.hang_time()).await;
        }
        if matches!(
            fate,
            Fate::Pass | Fate::Late | Fate::Cut { arrives: true } | Fate::Hang { arrives: true }
        ) {
            self.state().received.push(serde_json::from_str(body).unwrap());
        }
        if let Fate::Hang { .. } = fate {
            self.wait(self.hang_time()).await;
        }
        let status = match fate {
            Fate::Pass => StatusCode::OK,
            Fate::Refuse => StatusCode::INTERNAL_SERVER_ERROR,
            _ => return Err(DeliveryError::transient("no answer came")),
        };
        Ok(Reply { status, headers: Default::default(), body: String::new(), is_private: false })
    }

    /// Answers as the Oxigraph server does.
    pub fn call_store(
        &self,
        request: &Request<Bytes>,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let body = str::from_utf8(request.body()).unwrap();
        let is_update = request.uri().path() == "/update" && !body.is_empty();
        let fate = self.draw_fate(if is_update { 1.0 } else { 0.1 });
        let fate = self.state().hang(fate, body.contains("ASK"));
        let steady = self.steady();
        let mut failure = None;
        match fate {
            Fate::Pass | Fate::Cut { arrives: true } | Fate::Hang { arrives: true }
                if is_update =>
            {
                failure = run_update(&self.state().store, body, store_time(steady)).err();
            }
            Fate::Late if is_update => {
                let state = &mut *self.state();
                let delay = Duration::from_secs(1 << state.random.u32(1..10));
                state.late.push((steady + delay, body.into()))
            }
            _ => {}
        }
        let (status, body) = match fate {
            Fate::Pass if let Some(cause) = failure => {
                (StatusCode::INTERNAL_SERVER_ERROR, cause.into())
            }
            Fate::Pass if is_update || body.is_empty() => (StatusCode::NO_CONTENT, Vec::new()),
            Fate::Pass => {
                let form =
                    url::form_urlencoded::parse(body.as_bytes()).find(|(name, _)| name == "query");
                (StatusCode::OK, self.query(&form.map_or(body.into(), |(_, query)| query)))
            }
            Fate::Refuse if is_update => (StatusCode::INTERNAL_SERVER_ERROR, Vec::new()),
            Fate::Refuse => return Err(UpstreamError::Unreachable("it is down".into())),
            Fate::Cut { .. } | Fate::Late => {
                return Err(UpstreamError::Interrupted("it was reset".into()));
            }
            Fate::Hang { .. } => {
                self.sleep(self.hang_time());
                return Err(UpstreamError::Timeout(self.hang_time()));
            }
        };
        let body = Full::from(body).map_err(|never| match never {}).boxed();
        Ok(Response::builder().status(status).body(body).unwrap())
    }

    fn query(&self, query: &str) -> Vec<u8> {
        let store = self.state().store.clone();
        let json = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
        let query = &query.replace("NOW()", &store_time(self.steady()));
        match SparqlEvaluator::new()
            .parse_query(query)
            .expect(query)
            .on_store(&store)
            .execute()
            .unwrap()
        {
            QueryResults::Solutions(rows) => {
                let mut table = json
                    .serialize_solutions_to_writer(Vec::new(), rows.variables().to_vec())
                    .unwrap();
                for row in rows {
                    table.serialize(&row.unwrap()).unwrap();
                }
                table.finish().unwrap()
            }
            other => json
                .serialize_boolean_to_writer(
                    Vec::new(),
                    matches!(other, QueryResults::Boolean(true)),
                )
                .unwrap(),
        }
    }
}
