//! The rules as they were written, and drafts that might take their place.

use std::collections::BTreeMap;
use std::iter::once;

use axum::extract::State;
use http::StatusCode as Status;
use oxrdf::NamedNode;
use serde::Deserialize;
use serde_json::{Value, json};
use triplewire_engine::rules::{Prefixes, Problem, Problems, RuleSet, Source, prefixes_of};

use super::{Answer, Shared, compute};
use crate::action::KINDS;
use crate::http::App;
use crate::http::failure::{HttpError, Result};
use crate::http::incoming::Incoming;
use crate::inspect::CountLosses;
use crate::rulebook::with_draft;
use crate::testing::trial;

const DEFAULT: &str = "default";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    graph: String,
    turtle: String,
    sample: Option<Value>,
}

/// As the parameter `graph` has it.
pub fn graph_of(source: &Source) -> &str {
    if source.base.is_empty() { DEFAULT } else { &source.base }
}

pub async fn list(State(app): Shared, request: Result<Incoming>) -> Answer {
    let request = request?;
    request.allow_only(&["graph"])?;
    compute(app, move |app, _| {
        let (only, rules) = (request.one("graph")?, app.rulebook.rules());
        let sources = rules.sources.iter().filter(|it| only.is_none_or(|own| own == graph_of(it)));
        let items = sources.clone().map(|source| {
            let mut item =
                json!({"graph": graph_of(source), "name": source.name, "isFile": source.is_file});
            if only.is_some() {
                item["turtle"] = (*source.text).into();
            }
            item
        });
        Ok(json!({"items": Value::from_iter(items), "prefixes": prefixes(sources)}))
    })
    .await
}

/// A name means what the first document says, and files come first. Its other meanings get numbers.
fn prefixes<'s>(sources: impl Iterator<Item = &'s Source>) -> Prefixes {
    let mut all = Prefixes::new();
    for (name, iri) in sources.flat_map(|it| prefixes_of(std::slice::from_ref(it))) {
        let stem = if name.is_empty() { "ns" } else { &name };
        let mut names = once(name.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = names.find(|name| all.get(name).is_none_or(|own| *own == iri));
        all.extend(name.map(|name| (name, iri)));
    }
    all
}

pub async fn check(State(app): Shared, request: Result<Incoming>) -> Answer {
    let draft: Draft = request?.json()?;
    compute(app, move |app, _| {
        let (old, (sources, at)) = (app.rulebook.rules(), draft.sources(app)?);
        let name = sources[at].name.clone();
        let loaded = app.rulebook.gate.load(sources, old.switched.clone(), &old);
        let mut answer = verdict(&loaded, at, &name);
        if let Ok(new) = loaded {
            let removed = old.rules.iter().map(|it| &*it.name).filter(|it| new.get(it).is_none());
            answer["removes"] = removed.collect();
            let (look, mut drops) = (CountLosses(new.into()), BTreeMap::<_, usize>::new());
            let losses = app.rulebook.gate.runtime.block_on(app.parts.all(|_| look.clone()))?;
            losses
                .into_iter()
                .flatten()
                .for_each(|(rule, it)| *drops.entry(rule).or_default() += it);
            answer["drops"] = json!(drops);
        }
        Ok(answer)
    })
    .await
}

/// A trial reaches no host, so it needs no host to be allowed, and no secret.
pub async fn try_out(State(app): Shared, request: Result<Incoming>) -> Answer {
    let mut draft: Draft = request?.json()?;
    let sample =
        draft.sample.take().ok_or_else(|| HttpError::bad_request("the body has no sample"))?;
    compute(app, move |app, cancel| {
        let (sources, at) = draft.sources(app)?;
        let name = sources[at].name.clone();
        let running = app.rulebook.rules();
        let loaded =
            RuleSet::load_under(sources, KINDS, Default::default(), &running.sources, &|_, _| {
                Ok(())
            });
        let mut answer = verdict(&loaded, at, &name);
        let steps =
            loaded.map_or(Ok(json!([])), |rules| trial(rules, at, sample, &app.limits, cancel));
        answer["steps"] =
            steps.map_err(|cause| HttpError::new(Status::UNPROCESSABLE_ENTITY, cause))?;
        Ok(answer)
    })
    .await
}

impl Draft {
    fn sources(self, app: &App) -> Result<(Vec<Source>, usize)> {
        let Self { graph, turtle, .. } = self;
        let base = match NamedNode::new(&graph) {
            _ if graph == DEFAULT => String::new(),
            Ok(iri) => iri.into_string(),
            Err(error) => {
                return Err(HttpError::bad_request(format!(
                    "the graph {graph:?} is not an IRI: {error}"
                )));
            }
        };
        Ok(with_draft(&app.rulebook.rules(), base, turtle.trim_start_matches('\u{feff}').into()))
    }
}

/// Other documents' warnings are left out. Their errors are not, since only the draft can cause them.
fn verdict(loaded: &Result<RuleSet, Problems>, draft: usize, name: &str) -> Value {
    let problems = loaded.as_ref().map_or_else(|problems| &problems.0, |set| &set.warnings);
    let problems = problems.iter().map(Problem::to_json);
    let problems = problems.filter(|it| loaded.is_err() || it["document"] == name);
    let rules = loaded.iter().flat_map(|set| &set.rules).filter(|rule| rule.source == draft);
    json!({
        "valid": loaded.is_ok(),
        "document": name,
        "problems": Value::from_iter(problems),
        "inactive": Vec::from_iter(rules.clone().filter(|it| !it.active).map(|it| &it.name)),
        "rules": Vec::from_iter(rules.map(|rule| &rule.name)),
    })
}
