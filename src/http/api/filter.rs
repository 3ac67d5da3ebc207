//! The parameter `rule`, which narrows a list or a stream to some rules.

use std::collections::BTreeSet;

use tokio::task::block_in_place;
use triplewire_engine::rules::{RuleSet, hint};
use triplewire_sparql::term::Name;

use crate::history::FiringFilter;
use crate::http::App;
use crate::http::error::{HttpError, Result};
use crate::http::request::HttpRequest;
use crate::inspect::ListFirings;

/// The names that a request gives in `rule`, each once.
pub struct RuleFilter(BTreeSet<Name>);

impl RuleFilter {
    pub fn of(request: &HttpRequest) -> Self {
        Self(request.all("rule").map(Name::from).collect())
    }

    /// Gives the names. A misspelt one is refused, since it would match nothing.
    pub async fn check(self, app: &App) -> Result<Vec<Name>> {
        for name in &self.0 {
            if !is_loaded(app, name) && !has_fired(app, name).await? {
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
