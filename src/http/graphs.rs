//! The two datasets that both protocols read and write: the user's data, and the rules.

use std::sync::Arc;

use axum::response::AppendHeaders;
use http::header::{ETAG, HeaderName, IF_MATCH, IF_NONE_MATCH};
use http::{Method, StatusCode};
use oxrdfio::RdfFormat;
use triplewire_sparql::Spelling;

use super::error::{HttpError, Result};
use super::request::HttpRequest;
use super::stream::COMMIT;
use super::upload::{File, Upload};
use super::{App, negotiate, shacl};
use crate::pipeline::{Applied, CommitError, Origin, WriteRequest};
use crate::rulebook::{Precondition, RuleError, SourceText, etag_of};
use crate::store::{Request, Store, Target, Unnamed, UpdateError};

/// The size up to which an update is parsed on the task that read it.
const LIGHT_UPDATE_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Graphs {
    Data,
    Rules,
}

/// A write that has taken effect.
pub struct Written<T> {
    pub applied: Applied,
    /// What the function that built it has passed on, for the response.
    pub extra: T,
    etag: Option<String>,
}

impl<T> Written<T> {
    pub fn headers(&self) -> (WriteHeaders, Option<[(HeaderName, String); 1]>) {
        (write_headers(&self.applied), self.etag.clone().map(|etag| [(ETAG, etag)]))
    }
}

/// Why a write did not take effect.
pub enum WriteError {
    /// The request was refused before it reached the store.
    Request(HttpError),
    Commit(CommitError),
}

impl From<HttpError> for WriteError {
    fn from(error: HttpError) -> Self {
        Self::Request(error)
    }
}

impl From<WriteError> for HttpError {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Request(error) => error,
            WriteError::Commit(error) => error.into(),
        }
    }
}

impl Graphs {
    /// The store to read, and what a pattern outside `GRAPH` reads in it. It blocks.
    pub fn store(self, app: &App) -> Result<(Arc<Store>, Unnamed)> {
        Ok(match self {
            Self::Data => (app.data.store.clone(), Unnamed::DefaultGraph),
            Self::Rules => (app.rulebook.dataset()?, Unnamed::AllGraphs),
        })
    }

    pub fn spelling(self, app: &App) -> Spelling {
        match self {
            Self::Data => app.data.spelling(),
            Self::Rules => Spelling::Normal,
        }
    }

    /// The version of what a request names. Only the rules have versions.
    pub fn etag(self, app: &App, target: &Target) -> Option<String> {
        match self {
            Self::Data => None,
            Self::Rules => etag_of(&app.rulebook.rules(), target),
        }
    }

    /// Commits the operations that `build` makes of a request. `target` is what the request's URL names.
    pub async fn write<T: Send + 'static>(
        self,
        app: Arc<App>,
        request: HttpRequest,
        target: Target,
        build: impl FnOnce(&App, &HttpRequest) -> Result<(Request, T)> + Send + 'static,
    ) -> Result<Written<T>, WriteError> {
        match self {
            Self::Data => write_data(app, request, build).await,
            Self::Rules => write_rules(app, request, target, build).await,
        }
    }
}

async fn write_data<T: Send + 'static>(
    app: Arc<App>,
    request: HttpRequest,
    build: impl FnOnce(&App, &HttpRequest) -> Result<(Request, T)> + Send + 'static,
) -> Result<Written<T>, WriteError> {
    let credentials = request.credentials();
    let user = request.caller.user();
    let report_format = negotiate::named_rdf_format(&request);
    let default_graphs =
        if app.data.proxy.is_some() { request.graphs("default-graph-uri")? } else { Vec::new() };
    let ((operations, extra), permit) = if is_light(&request) {
        let permit = app.data.commits.reserve().map_err(HttpError::from)?;
        (build(&app, &request)?, permit)
    } else {
        app.prepare(move |app| build(app, &request)).await?
    };
    let write = WriteRequest { request: operations, by: Origin::Client, user };
    match (app.data.write(write, credentials, &default_graphs, Some(permit)).await, report_format) {
        (Err(CommitError::Refused(UpdateError::Refused(refusal))), Some(format))
            if !refusal.violations.is_empty() =>
        {
            Err(tokio::task::block_in_place(|| shacl::refusal_with_report(refusal, format)).into())
        }
        (applied, _) => {
            Ok(Written { applied: applied.map_err(WriteError::Commit)?, extra, etag: None })
        }
    }
}

/// Whether the request is an update that takes less time to parse than to hand to another thread.
/// `LOAD` waits for the network, and a regular expression may take long to compile.
fn is_light(request: &HttpRequest) -> bool {
    let is_light = |text: &str| {
        let mentions = |word: &&str| triplewire_sparql::mentions(text, word);
        text.len() <= LIGHT_UPDATE_BYTES && !["load", "regex", "replace"].iter().any(mentions)
    };
    request.body.len() <= 3 * LIGHT_UPDATE_BYTES
        && request.is_update()
        && request.update_text().is_ok_and(is_light)
}

async fn write_rules<T: Send + 'static>(
    app: Arc<App>,
    request: HttpRequest,
    target: Target,
    build: impl FnOnce(&App, &HttpRequest) -> Result<(Request, T)> + Send + 'static,
) -> Result<Written<T>, WriteError> {
    let precondition = Precondition {
        target,
        if_match: joined_header(&request, IF_MATCH),
        if_none_match: joined_header(&request, IF_NONE_MATCH),
    };
    let files = Upload::read(&request, &app.limits).await.unwrap_or_default().files;
    let written = app.prepare(move |app| {
        let source = source_text(&request, &files);
        // A document that does not parse is a set of rules that is wrong.
        let (update, extra) = build(app, &request).map_err(|error| match error.status {
            StatusCode::BAD_REQUEST if !files.is_empty() => {
                HttpError { status: StatusCode::UNPROCESSABLE_ENTITY, ..error }
            }
            _ => error,
        })?;
        Ok((app.rulebook.write(&update.operations, &source, &precondition), extra))
    });
    let ((outcome, extra), _permit) = written.await?;
    match outcome {
        Ok((applied, etag)) => Ok(Written { applied, extra, etag }),
        Err(RuleError::Commit(error)) => Err(WriteError::Commit(error)),
        Err(invalid) => Err(WriteError::Request(invalid.into())),
    }
}

/// All lines of a header that is a list, as one.
fn joined_header(request: &HttpRequest, name: HeaderName) -> Option<String> {
    let lines = request.head.headers.get_all(name).iter();
    let lines = Vec::from_iter(lines.map(|line| String::from_utf8_lossy(line.as_bytes())));
    (!lines.is_empty()).then(|| lines.join(","))
}

/// What the rules keep of how a request was written: its prefixes, and the text of a whole document.
fn source_text(request: &HttpRequest, files: &[File]) -> SourceText {
    let mut source = SourceText::default();
    if let Ok(update) = request.update_text() {
        source.prefixes.extend(triplewire_sparql::prefixes(update));
    }
    source.prefixes.extend(files.iter().flat_map(|file| file.document().prefixes()));
    if let [File { format: RdfFormat::Turtle, bytes, .. }] = files
        && request.head.method == Method::PUT
        && let Ok(text) = str::from_utf8(bytes)
    {
        source.turtle = Some(text.trim_start_matches('\u{feff}').to_owned());
    }
    source
}

pub type WriteHeaders = AppendHeaders<Vec<(&'static str, u64)>>;

/// The headers with the commit's number, and with how many open instances a change of rules dropped.
pub fn write_headers(applied: &Applied) -> WriteHeaders {
    let mut headers = Vec::new();
    if let Some(commit) = applied.commit {
        headers.push((COMMIT, commit));
    }
    let dropped: usize = applied.dropped.values().sum();
    if dropped > 0 {
        headers.push(("triplewire-dropped", dropped as u64));
    }
    AppendHeaders(headers)
}
