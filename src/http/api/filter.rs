//! The parameter `rule`, which narrows a list or a stream to some rules.

use std::collections::BTreeSet;

use tokio::task::block_in_place;
use triplewire_sparql::term::Name;

use super::rules::no_such_rule;
use crate::http::App;
use crate::http::failure::Result;
use crate::http::incoming::Incoming;
use crate::inspect::ListFirings;
use crate::outbox::Choice;

/// The rules that a request names, each once. A misspelt name is refused, since it would match nothing.
pub async fn rules(app: &App, request: &Incoming) -> Result<Vec<Name>> {
    let names = BTreeSet::from_iter(request.all("rule").map(Name::from));
    for name in &names {
        if !is_running(app, name) && !has_fired(app, name).await? {
            return Err(no_such_rule(name, &app.rulebook.rules()));
        }
    }
    Ok(names.into_iter().collect())
}

fn is_running(app: &App, name: &str) -> bool {
    let is_known = || app.rulebook.rules().get(name).is_some();
    // Another front end may have added the rule a moment ago.
    is_known() || (block_in_place(|| app.rulebook.refresh()).is_ok() && is_known())
}

/// The firings of a rule outlive it.
async fn has_fired(app: &App, name: &Name) -> Result<bool> {
    let look = |_| ListFirings { choice: Choice::default(), rules: vec![name.clone()], limit: 1 };
    let pages = app.parts.all(look).await?;
    Ok(pages.iter().any(|page| page.has_gap || !page.items.is_empty()))
}
