//! The clocks, a receiver of webhooks and an upstream store, all of which may misbehave.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;
use std::time::Duration;

use fastrand::Rng;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use serde_json::Value as Json;
use triplewire_sparql::term::Time;

use crate::action::{DeliveryError, Reply};
use crate::clock::Source;
use crate::store::upstream::{Incoming, UpstreamError};

const HANG: Duration = Duration::from_secs(40);

#[derive(Clone)]
pub struct Outside(Arc<Mutex<State>>);

pub struct State {
    random: Rng,
    pub wall: Time,
    steady: Duration,
    /// The share of calls that go wrong.
    pub unreliability: f64,
    pub received: Vec<Json>,
    pub store: oxigraph::store::Store,
    /// Updates that the network still holds, with when they reach the store.
    late: Vec<(Duration, String)>,
    /// A store that hangs does so for a whole turn of the proxy. One slow query alone is a dead letter.
    pub is_hung: bool,
    /// A planted bug: whether each of the next webhooks or queries of rules panics.
    pub panics: VecDeque<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Deed {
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

impl Source for Outside {
    fn wall(&self) -> Time {
        self.state().wall
    }

    fn steady(&self) -> Duration {
        self.state().steady
    }

    fn sleep(&self, time: Duration) {
        let state = &mut *self.state();
        (state.wall, state.steady) = (state.wall + time, state.steady + time);
        for (_, update) in state.late.extract_if(.., |(at, _)| *at <= state.steady) {
            state.store.update(&update).unwrap();
        }
    }
}

impl Outside {
    pub fn new(random: Rng, wall: Time) -> Self {
        let (steady, unreliability, received, late, is_hung) = Default::default();
        let store = oxigraph::store::Store::new().unwrap();
        Self(Arc::new(Mutex::new(State {
            random,
            wall,
            steady,
            unreliability,
            received,
            store,
            late,
            is_hung,
            panics: VecDeque::new(),
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    fn deed(&self, share: f64) -> Deed {
        let State { random, unreliability, .. } = &mut *self.state();
        let arrives = random.bool();
        let bad = random.choice([
            Deed::Refuse,
            Deed::Cut { arrives },
            Deed::Hang { arrives },
            Deed::Late,
        ]);
        bad.filter(|_| random.f64() < share * *unreliability).unwrap_or(Deed::Pass)
    }

    async fn wait(&self, time: Duration) {
        let end = self.steady() + time;
        std::future::poll_fn(|_| if self.steady() < end { Poll::Pending } else { Poll::Ready(()) })
            .await;
    }

    /// Takes no time, or where calls go wrong a few seconds.
    pub async fn dawdle(&self) {
        let panics = self.state().panics.pop_front().unwrap_or(false);
        assert!(!panics, "a planted bug");
        if self.deed(1.0) != Deed::Pass {
            let time = Duration::from_millis(self.state().random.u64(..5_000));
            self.wait(time).await;
        }
    }

    pub async fn receive(&self, body: &str) -> Result<Reply, DeliveryError> {
        self.dawdle().await;
        let deed = self.deed(1.0);
        if deed == Deed::Late {
            self.wait(HANG).await;
        }
        if matches!(
            deed,
            Deed::Pass | Deed::Late | Deed::Cut { arrives: true } | Deed::Hang { arrives: true }
        ) {
            self.state().received.push(serde_json::from_str(body).unwrap());
        }
        if let Deed::Hang { .. } = deed {
            self.wait(HANG).await;
        }
        let status = match deed {
            Deed::Pass => StatusCode::OK,
            Deed::Refuse => StatusCode::INTERNAL_SERVER_ERROR,
            _ => return Err(DeliveryError::passing("no answer came")),
        };
        Ok(Reply { status, headers: Default::default(), body: String::new(), is_private: false })
    }

    /// Answers as the Oxigraph server does.
    pub fn call_store(
        &self,
        request: &Request<Bytes>,
    ) -> Result<Response<Incoming>, UpstreamError> {
        let body = str::from_utf8(request.body()).unwrap();
        let is_update = request.uri().path() == "/update";
        let deed = self.deed(if is_update { 1.0 } else { 0.1 });
        let deed = if self.state().is_hung { Deed::Hang { arrives: false } } else { deed };
        self.state().is_hung = matches!(deed, Deed::Hang { .. });
        let steady = self.steady();
        match deed {
            Deed::Pass | Deed::Cut { arrives: true } | Deed::Hang { arrives: true }
                if is_update =>
            {
                self.state().store.update(body).unwrap()
            }
            // The manual states that one which comes later than the doubt lasts is not seen.
            Deed::Late if is_update => {
                self.state().late.push((steady + Duration::from_secs(2), body.into()))
            }
            _ => {}
        }
        let (status, body) = match deed {
            Deed::Pass if is_update || body.is_empty() => (StatusCode::NO_CONTENT, Vec::new()),
            Deed::Pass => {
                let form =
                    url::form_urlencoded::parse(body.as_bytes()).find(|(name, _)| name == "query");
                (StatusCode::OK, self.query(&form.map_or(body.into(), |(_, query)| query)))
            }
            Deed::Refuse if is_update => (StatusCode::INTERNAL_SERVER_ERROR, Vec::new()),
            Deed::Refuse => return Err(UpstreamError::Unreachable("it is down".into())),
            Deed::Cut { .. } | Deed::Late => return Err(UpstreamError::Cut("it was reset".into())),
            Deed::Hang { .. } => {
                self.sleep(HANG);
                return Err(UpstreamError::Timeout(HANG));
            }
        };
        let body = Full::from(body).map_err(|never| match never {}).boxed();
        Ok(Response::builder().status(status).body(body).unwrap())
    }

    fn query(&self, query: &str) -> Vec<u8> {
        let (store, json) = (
            self.state().store.clone(),
            QueryResultsSerializer::from_format(QueryResultsFormat::Json),
        );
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
                rows.for_each(|row| table.serialize(&row.unwrap()).unwrap());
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
