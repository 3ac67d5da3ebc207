//! The least or greatest of values that come and go.

use serde::{Deserialize, Serialize};
use triplewire_sparql::Ranked;
use triplewire_sparql::term::{Number, Value};

use super::RowId;
use super::plan::EvictionOrder;
use crate::state::{Pages, Stored, Tree, Upkeep};

#[derive(Serialize, Deserialize)]
pub struct Extreme {
    pub(super) is_greatest: bool,
    pub(super) candidates: Candidates,
}

/// The values that may yet be the extreme.
#[derive(Serialize, Deserialize)]
pub enum Candidates {
    /// Where no row leaves, the extreme itself.
    One(Option<Ranked>),
    /// Where the oldest row leaves first, the values that no later one beats. The extreme is the oldest.
    Queue(Tree<RowId, Ranked>),
    All(Tree<(Ranked, RowId), ()>),
}

impl Extreme {
    #[inline]
    pub(super) fn new(is_greatest: bool, order: EvictionOrder) -> Self {
        let candidates = match order {
            EvictionOrder::Never => Candidates::One(None),
            EvictionOrder::OldestFirst => Candidates::Queue(Tree::default()),
            EvictionOrder::Any => Candidates::All(Tree::default()),
        };
        Self { is_greatest, candidates }
    }

    #[inline]
    pub fn update(&mut self, id: RowId, value: Value, is_added: bool, pages: Pages<'_>) {
        if let Candidates::One(Some(extreme)) = &mut self.candidates
            && let Some((new, old)) = value.integer().zip(extreme.value.integer())
        {
            let integer = if self.is_greatest { new.max(old) } else { new.min(old) };
            *extreme = Value::from(Number::Integer(integer)).into();
        } else {
            self.update_candidates(id, value, is_added, pages);
        }
    }

    fn update_candidates(&mut self, id: RowId, value: Value, is_added: bool, pages: Pages<'_>) {
        let beats =
            |new: &Ranked, old: &Ranked| if self.is_greatest { new >= old } else { new <= old };
        match (&mut self.candidates, is_added) {
            (Candidates::One(extreme), _) => {
                let new = Ranked::from(value);
                if extreme.as_ref().is_none_or(|old| beats(&new, old)) {
                    *extreme = Some(new);
                }
            }
            (Candidates::Queue(queue), true) => {
                let new = Ranked::from(value);
                while queue.last(pages).is_some_and(|(_, old)| beats(&new, old)) {
                    queue.pop_last(pages);
                }
                queue.insert(id, new, pages);
            }
            (Candidates::Queue(queue), false) => {
                if queue.first(pages).is_some_and(|(oldest, _)| *oldest == id) {
                    queue.pop_first(pages);
                }
            }
            (Candidates::All(all), true) => _ = all.insert((value.into(), id), (), pages),
            (Candidates::All(all), false) => _ = all.remove(&(value.into(), id), pages),
        }
    }

    pub fn value(&mut self, pages: Pages<'_>) -> Option<Value> {
        let extreme = match &mut self.candidates {
            Candidates::One(extreme) => extreme.as_ref()?,
            Candidates::Queue(queue) => &queue.first(pages)?.1,
            Candidates::All(all) => {
                &if self.is_greatest { all.last(pages) } else { all.first(pages) }?.0.0
            }
        };
        Some(extreme.value.clone())
    }
}

impl Stored for Extreme {
    fn upkeep(&mut self, upkeep: Upkeep, pages: Pages<'_>) -> bool {
        match &mut self.candidates {
            Candidates::One(_) => true,
            Candidates::Queue(queue) => queue.upkeep(upkeep, pages),
            Candidates::All(all) => all.upkeep(upkeep, pages),
        }
    }
}
