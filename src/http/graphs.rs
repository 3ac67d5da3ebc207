//! The three datasets that the two protocols serve.

use std::sync::Arc;

use axum::response::AppendHeaders;
use http::{Method, StatusCode};
use oxrdfio::RdfFormat;
use triplewire_sparql::Spelling;

use super::App;
use super::failure::{HttpError, Result};
use super::incoming::Incoming;
use super::protocol::{self, UPDATE};
use super::upload::{File, Upload};
use crate::pipeline::{Applied, CommitError, Origin, WriteRequest};
use crate::rulebook::{RuleError, SourceText};
use crate::store::{Request, Store, Unnamed};

const LIGHT_UPDATE_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Graphs {
    Data,
    Rules,
    History,
}

impl Graphs {
    /// The store to read here, and what a pattern outside `GRAPH` reads in it. It blocks.
    pub fn store(self, app: &App) -> Result<(Arc<Store>, Unnamed)> {
        Ok(match self {
            Self::Data => (app.data.store.clone(), Unnamed::DefaultGraph),
            Self::Rules => (app.rulebook.dataset()?, Unnamed::AllGraphs),
            Self::History => (app.chronicle.update(app)?, Unnamed::DefaultGraph),
        })
    }

    pub fn spelling(self, app: &App) -> Spelling {
        if self == Self::Data { app.data.spelling() } else { Spelling::Normal }
    }

    /// Commits the operations that `build` makes of a request. `T` is for the answer.
    pub async fn write<T: Send + 'static>(
        self,
        app: Arc<App>,
        incoming: Incoming,
        build: impl FnOnce(&App, &Incoming) -> Result<(Request, T)> + Send + 'static,
    ) -> Result<(Result<Applied, CommitError>, T)> {
        if self == Self::Rules {
            return write_rules(app, incoming, build).await;
        }
        let (credentials, default) = (incoming.credentials(), incoming.graphs("default-graph-uri"));
        let default = if app.data.proxy.is_some() { default? } else { Vec::new() };
        let ((request, extra), place) = if is_light(&incoming) {
            let place = app.data.commits.reserve()?;
            (build(&app, &incoming)?, place)
        } else {
            app.prepare(move |app| build(app, &incoming)).await?
        };
        Ok((
            app.data
                .write(
                    WriteRequest { request, by: Origin::Client },
                    credentials,
                    &default,
                    Some(place),
                )
                .await,
            extra,
        ))
    }
}

/// Whether it is an update that takes less time to parse than to hand to another thread.
/// `LOAD` waits for the network, and a regular expression may take long to compile.
fn is_light(incoming: &Incoming) -> bool {
    let is_light = |text: &str| {
        text.len() <= LIGHT_UPDATE_BYTES
            && !["load", "regex", "replace"]
                .iter()
                .any(|word| triplewire_sparql::mentions(text, word))
    };
    incoming.body.len() <= 3 * LIGHT_UPDATE_BYTES
        && protocol::is_update(incoming)
        && incoming.sparql("update", UPDATE).is_ok_and(is_light)
}

async fn write_rules<T: Send + 'static>(
    app: Arc<App>,
    incoming: Incoming,
    build: impl FnOnce(&App, &Incoming) -> Result<(Request, T)> + Send + 'static,
) -> Result<(Result<Applied, CommitError>, T)> {
    let files = Upload::read(&incoming, &app.limits).await.unwrap_or_default().files;
    let written = app.prepare(move |app| {
        let mut wording = SourceText::default();
        wording.prefixes.extend(
            incoming.sparql("update", UPDATE).map(triplewire_sparql::prefixes).unwrap_or_default(),
        );
        wording.prefixes.extend(files.iter().flat_map(|file| file.document().prefixes()));
        if let ([File { format: RdfFormat::Turtle, bytes: text, .. }], &Method::PUT) =
            (&files[..], &incoming.head.method)
        {
            wording.turtle = str::from_utf8(text)
                .ok()
                .map(|text| text.trim_start_matches('\u{feff}').to_owned());
        }
        // A document that does not parse is a set of rules that is wrong.
        let (request, extra) = build(app, &incoming).map_err(|failure| match failure.status {
            StatusCode::BAD_REQUEST if !files.is_empty() => {
                HttpError { status: StatusCode::UNPROCESSABLE_ENTITY, ..failure }
            }
            _ => failure,
        })?;
        match app.rulebook.write(&request.operations, &wording) {
            Ok(applied) => Ok((Ok(applied), extra)),
            Err(RuleError::Commit(error)) => Ok((Err(error), extra)),
            Err(invalid) => Err(invalid.into()),
        }
    });
    Ok(written.await?.0)
}

/// The commit's number, or how many open instances a change of rules dropped.
pub fn report(applied: &Applied) -> AppendHeaders<Vec<(&'static str, u64)>> {
    let dropped = Some(applied.dropped.values().sum::<usize>() as u64).filter(|count| *count > 0);
    let headers = [("triplewire-commit", applied.commit), ("triplewire-dropped", dropped)];
    AppendHeaders(headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
