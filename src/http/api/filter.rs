//! The parameters that narrow a list or a stream: `rule`, `about`, `from` and `to`.

use std::collections::BTreeSet;

use tokio::task::block_in_place;
use triplewire_engine::rules::{RuleSet, hint};
use triplewire_engine::search::Search;
use triplewire_sparql::term::{Name, Time};
use utoipa::IntoParams;

use super::extract::Parameters;
use crate::history::FiringFilter;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::http::shards::Shards;
use crate::inspect::{ListDeliveries, ListFirings};
use crate::outbox::DeliveryFilter;

const DAY_MILLIS: i64 = 24 * 60 * 60 * 1_000;

/// The parameters that firings, instances and deliveries share.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchParameters {
    /// An IRI or a lexical form, written bare, that some field must have
    about: Option<String>,
    /// The earliest time, such as 2026-01-31T10:00:00Z, or a day. Without a zone it is in UTC.
    #[param(value_type = Option<String>)]
    from: Option<Time>,
    /// The latest time, or the last day. It is included.
    #[param(value_type = Option<String>)]
    to: Option<Time>,
}

impl Parameters for SearchParameters {
    fn parse(request: &HttpRequest, _: &Shards) -> Result<Self> {
        // An empty one is mostly a script's unset variable, which must not make a request take everything.
        let given = |name| match request.one(name)? {
            Some("") => Err(HttpError::bad_request(format!("{name} is empty; leave it out"))),
            text => Ok(text),
        };
        let time = |name: &'static str, end_of_day: i64| {
            let Some(text) = given(name)? else { return Ok(None) };
            // A plus sign that was not escaped has become a space.
            let time = Time::of_date(&text.replace(' ', "+")).map_or_else(|| Time::read(text), Ok);
            let time = time.map_err(|error| HttpError::bad_request(format!("{name} {error}")))?;
            let is_day = !text.contains(':') && text.parse::<f64>().is_err();
            Ok::<_, HttpError>(Some(if is_day { time + end_of_day } else { time }))
        };
        let (from, to) = (time("from", 0)?, time("to", DAY_MILLIS - 1)?);
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(HttpError::bad_request("from is later than to"));
        }
        Ok(Self { about: given("about")?.map(str::to_owned), from, to })
    }
}

impl From<SearchParameters> for Search {
    fn from(SearchParameters { about, from, to }: SearchParameters) -> Self {
        Self { about, from, to }
    }
}

/// The names that a request gives in `rule`, each once.
pub struct RuleFilter(BTreeSet<Name>);

impl RuleFilter {
    pub fn of(request: &HttpRequest) -> Self {
        Self(request.all("rule").map(Name::from).collect())
    }

    /// Gives the names. A misspelt one is refused, since it would match nothing.
    pub async fn check(self, app: &App) -> Result<Vec<Name>> {
        for name in &self.0 {
            if !is_loaded(app, name)
                && !has_fired(app, name).await?
                && !has_dead_letters(app, name).await?
            {
                return Err(no_such_rule(name, &app.rulebook.rules()));
            }
        }
        Ok(self.0.into_iter().collect())
    }
}

pub fn no_such_rule(name: &str, rules: &RuleSet) -> HttpError {
    let hint = hint(name, rules.rules.iter().map(|rule| &*rule.name));
    HttpError::not_found(format!("no rule is named {name:?}{hint}"))
}

fn is_loaded(app: &App, name: &str) -> bool {
    let is_known = || app.rulebook.rules().get(name).is_some();
    // Another front end may have added the rule a moment ago.
    is_known() || (block_in_place(|| app.rulebook.refresh()).is_ok() && is_known())
}

/// Whether a rule with this name has ever fired. Its firings stay in the list when it is removed.
async fn has_fired(app: &App, name: &Name) -> Result<bool> {
    let query = |_| ListFirings {
        choice: FiringFilter::default(),
        rules: vec![name.clone()],
        limit: 1,
        follower: None,
    };
    let pages = app.shards.ask_all(query).await?;
    Ok(pages.iter().any(|page| page.has_gap || !page.items.is_empty()))
}

/// A rule may have set events aside, and been removed before it fired.
async fn has_dead_letters(app: &App, name: &Name) -> Result<bool> {
    let filter =
        DeliveryFilter { dead: true, rules: vec![name.clone()], ..DeliveryFilter::default() };
    let query = |_| ListDeliveries { filter: filter.clone(), after: 0, limit: 1 };
    Ok(app.shards.ask_all(query).await?.iter().any(|page| !page.items.is_empty()))
}
