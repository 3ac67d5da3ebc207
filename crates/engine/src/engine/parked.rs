//! An instance while it waits. Most have taken one event and nothing since, and those are kept small.

use smallvec::SmallVec;
use triplewire_sparql::term::{Fields, Time};

use super::instance::Instance;
use crate::event::Cause;

const NEVER: Time = Time(i64::MAX);

pub enum Parked {
    Small(Small),
    Whole(Box<Instance>),
}

#[derive(Clone)]
pub struct Small {
    id: u64,
    since: Time,
    /// That of its stage, and that of its rule.
    deadlines: [Time; 2],
    fields: Fields,
    cause: Cause,
}

impl From<Instance> for Parked {
    fn from(mut instance: Instance) -> Self {
        if !instance.is_new() {
            return Self::Whole(instance.into());
        }
        let cause = instance.causes.remove(0);
        let Instance { id, since, stage_deadline, rule_deadline, fields, .. } = instance;
        // Reading a snapshot makes two lists of them.
        let fields = if fields == cause.fields { cause.fields.clone() } else { fields };
        let deadlines = [stage_deadline, rule_deadline].map(|it| it.unwrap_or(NEVER));
        Self::Small(Small { id, since, deadlines, fields, cause })
    }
}

impl From<Parked> for Instance {
    fn from(parked: Parked) -> Self {
        match parked {
            Parked::Whole(instance) => *instance,
            Parked::Small(Small { id, since, deadlines, fields, cause }) => {
                let [stage_deadline, rule_deadline] = deadlines.map(unless_never);
                let (causes, repeats) = (SmallVec::from_buf([cause]), 1);
                Self {
                    id,
                    since,
                    stage_deadline,
                    rule_deadline,
                    fields,
                    causes,
                    repeats,
                    ..Self::default()
                }
            }
        }
    }
}

impl Parked {
    pub fn to_instance(&self) -> Instance {
        match self {
            Self::Whole(instance) => Instance::clone(instance),
            Self::Small(small) => Self::Small(small.clone()).into(),
        }
    }

    pub fn as_mut(&mut self) -> &mut Instance {
        match self {
            Self::Whole(instance) => instance,
            Self::Small(_) => {
                *self = Self::Whole(self.to_instance().into());
                self.as_mut()
            }
        }
    }

    #[inline]
    pub fn id(&self) -> u64 {
        match self {
            Self::Small(it) => it.id,
            Self::Whole(it) => it.id,
        }
    }

    /// When it entered its stage, and its fields.
    #[inline]
    pub fn standing(&self) -> (Time, &Fields) {
        match self {
            Self::Small(it) => (it.since, &it.fields),
            Self::Whole(it) => (it.since, &it.fields),
        }
    }

    pub fn causes(&self) -> &[Cause] {
        match self {
            Self::Small(it) => std::slice::from_ref(&it.cause),
            Self::Whole(it) => &it.causes,
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        match self {
            Self::Small(it) => unless_never(it.deadlines[0].min(it.deadlines[1])),
            Self::Whole(it) => it.deadline(),
        }
    }
}

fn unless_never(time: Time) -> Option<Time> {
    (time != NEVER).then_some(time)
}
