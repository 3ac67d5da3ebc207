//! A kind of action for the tests of this crate, which never run one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    ActionKind, ActionKinds, ActionReader, Problem, RegisteredKind, RuleNode, RuleSet, StoredRules,
};

pub const KINDS: ActionKinds = &[RegisteredKind::of::<Log>()];

#[derive(Serialize, Deserialize)]
struct Log;

impl ActionKind for Log {
    const CLASS: &str = "Log";
    const TEMPLATE_TERMS: &[&str] = &[];

    fn read<'g>(_: RuleNode<'g>, _: ActionReader<'_, 'g>) -> Result<Self, Problem> {
        Ok(Self)
    }
}

impl From<StoredRules> for Arc<RuleSet> {
    fn from(stored: StoredRules) -> Self {
        stored.load(KINDS).unwrap().into()
    }
}
