//! Who has sent a request, as the expressions and queries of triggers see it.

use oxrdf::Literal;
use triplewire_sparql::term::Value;
use triplewire_sparql::{Binding, USER};

#[derive(Clone)]
pub struct Requester {
    /// The value of `?origin`, which a client chooses.
    pub origin: Value,
    /// The value of `ev:user()`.
    user: Value,
}

impl Requester {
    pub fn new(origin: &str, user: &str) -> Self {
        Self { origin: Value::new(Literal::from(origin)), user: Value::new(Literal::from(user)) }
    }

    pub fn lookup(&self, name: &str) -> Binding {
        match name {
            "origin" => Binding::Bound(self.origin.clone()),
            USER => Binding::Bound(self.user.clone()),
            _ => Binding::Free,
        }
    }
}
