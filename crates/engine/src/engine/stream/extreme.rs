//! The least or greatest of values that come and go.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use triplewire_sparql::Ranked;
use triplewire_sparql::term::{Number, Value};

use super::{RowId, Turnover};

#[derive(Serialize, Deserialize)]
pub struct Extreme {
    is_greatest: bool,
    rivals: Rivals,
}

/// The values that may yet be the best.
#[derive(Serialize, Deserialize)]
enum Rivals {
    /// Where none leaves, the best.
    One(Option<Ranked>),
    /// Where the oldest leaves first, those that no later one beats. The best is the oldest.
    Queue(VecDeque<(Ranked, RowId)>),
    All(BTreeSet<(Ranked, RowId)>),
}

impl Extreme {
    pub fn new(is_greatest: bool, turnover: Turnover) -> Self {
        let rivals = match turnover {
            Turnover::Never => Rivals::One(None),
            Turnover::InOrder => Rivals::Queue(VecDeque::new()),
            Turnover::Any => Rivals::All(BTreeSet::new()),
        };
        Self { is_greatest, rivals }
    }

    #[inline]
    pub fn take(&mut self, id: RowId, value: Value, is_added: bool) {
        if let Rivals::One(Some(best)) = &mut self.rivals
            && let Some((new, old)) = value.integer().zip(best.value.integer())
        {
            *best = Value::from(Number::Integer(if self.is_greatest {
                new.max(old)
            } else {
                new.min(old)
            }))
            .into();
        } else {
            self.rank(id, value, is_added);
        }
    }

    fn rank(&mut self, id: RowId, value: Value, is_added: bool) {
        let beats =
            |new: &Ranked, old: &Ranked| if self.is_greatest { new >= old } else { new <= old };
        match (&mut self.rivals, is_added) {
            (Rivals::One(best), _) => {
                let new = Ranked::from(value);
                if best.as_ref().is_none_or(|old| beats(&new, old)) {
                    *best = Some(new);
                }
            }
            (Rivals::Queue(queue), true) => {
                let new = Ranked::from(value);
                while queue.pop_back_if(|(old, _)| beats(&new, old)).is_some() {}
                queue.push_back((new, id));
            }
            (Rivals::Queue(queue), false) => drop(queue.pop_front_if(|(_, own)| *own == id)),
            (Rivals::All(all), true) => drop(all.insert((value.into(), id))),
            (Rivals::All(all), false) => drop(all.remove(&(value.into(), id))),
        }
    }

    pub fn value(&self) -> Option<Value> {
        let best = match &self.rivals {
            Rivals::One(best) => best.as_ref()?,
            Rivals::Queue(queue) => &queue.front()?.0,
            Rivals::All(all) if self.is_greatest => &all.last()?.0,
            Rivals::All(all) => &all.first()?.0,
        };
        Some(best.value.clone())
    }
}
