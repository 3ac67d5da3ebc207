//! No firing is lost, late or false because of what happens on an ordinary day.

mod deliveries;
mod edits;
mod event_time;
mod explanations;
mod history;
mod hosts;
mod search;
mod sessions;
mod slowness;
mod two_people;

use serde_json::{Value as Json, json};

use crate::harness::{Server, column};

const EXTERNALS: &str =
    ":A a ev:AtomicEvent ; ev:on ev:External . :B a ev:AtomicEvent ; ev:on ev:External .
    :C a ev:AtomicEvent ; ev:on ev:External . ";

fn keys(numbers: impl IntoIterator<Item = u64>) -> Json {
    numbers.into_iter().map(|k| json!({"k": k})).collect()
}

/// One field of all of a rule's firings.
fn fired(server: &Server, rule: &str, field: &str) -> Json {
    column(&server.firings(rule), field)
}

fn rule_state(server: &Server, rule: &str) -> Json {
    server.get(&format!("/-/api/rules/{rule}")).expect(200, "").json()
}
