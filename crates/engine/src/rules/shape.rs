//! Which fields a rule's events can have, so that a misspelt variable is caught on load.

use std::collections::BTreeSet;
use std::sync::Arc;

use triplewire_sparql::term::Name;

use super::nearest;
use super::node::{Result, RuleNode};

#[derive(Clone, Default, PartialEq)]
pub struct Shape {
    names: BTreeSet<String>,
    /// An event can also have any field that starts with one of these. An External rule without `ev:field` has `""`.
    open: BTreeSet<String>,
    /// Whether `ev:user()` has a value beside the fields.
    pub has_user: bool,
}

impl Shape {
    pub fn of<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        Self { names, ..Self::default() }
    }

    pub fn any() -> Self {
        Self { open: BTreeSet::from([String::new()]), ..Self::default() }
    }

    /// What the filters and queries of a trigger know of the request.
    pub fn of_request() -> Self {
        Self { has_user: true, ..Self::of(["origin"]) }
    }

    /// A rule that declares no field can have any.
    pub fn of_declared<'n>(names: impl IntoIterator<Item = &'n Name>) -> Self {
        let declared = Self::of(names);
        if declared.names.is_empty() { Self::any() } else { declared }
    }

    pub fn with(mut self, other: &Self) -> Self {
        self.names.extend(other.names.iter().cloned());
        self.open.extend(other.open.iter().cloned());
        self.has_user |= other.has_user;
        self
    }

    /// The same fields under an alias.
    pub fn aliased(&self, alias: &str) -> Self {
        let rename = |name: &String| format!("{alias}_{name}");
        let names = self.names.iter().map(rename).collect();
        Self { names, open: self.open.iter().map(rename).collect(), has_user: false }
    }

    pub fn declared(&self) -> Arc<[Name]> {
        self.names.iter().map(|name| name.as_str().into()).collect()
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn declares(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Refuses, at `node`, a variable that is not among these fields of `whose`.
    pub fn require(&self, name: &str, whose: &str, node: RuleNode<'_>) -> Result<()> {
        if self.declares(name) || self.open.iter().any(|start| name.starts_with(start)) {
            return Ok(());
        }
        let names = || self.names.iter().map(String::as_str);
        let help = match nearest(name, names()) {
            Some(nearest) => format!("did you mean ?{nearest}?"),
            None if self.names.is_empty() => format!("give {whose} that field, or do not use it"),
            None => format!("use one of ?{}", names().collect::<Vec<_>>().join(", ?")),
        };
        Err(node.problem(format!("nothing in {whose} can bind ?{name}"), help))
    }
}
