//! One quad against one trigger's `ev:match`.

use oxrdf::Term;
use smallvec::SmallVec;
use triplewire_engine::rules::{Kind, On, Rule, Slot, Trigger};
use triplewire_sparql::Binding;
use triplewire_sparql::term::{Fields, Miss, POSITIONS, Quad, Time, Value, nested};

use super::Requester;

/// A quad that fits a trigger's pattern.
pub struct Match<'a> {
    pub trigger: &'a Trigger,
    pub fields: Fields,
    quad: &'a Quad,
    requester: &'a Requester,
}

impl<'a> Match<'a> {
    /// `old` is the value that an update replaced. `keeps_as` tells whether the store would keep a
    /// constant as a given term.
    pub fn new(
        rule: &'a Rule,
        quad: &'a Quad,
        old: Option<&Value>,
        requester: &'a Requester,
        keeps_as: impl Fn(&Value, &Value) -> bool,
    ) -> Option<Self> {
        let Kind::Trigger(trigger) = &rule.kind else { return None };
        let mut positions = SmallVec::new();
        for (slot, term) in trigger.slots.iter().zip(quad.terms()) {
            add_position(&mut positions, slot, term.cloned())?;
        }
        let fits = positions.iter().all(|(slot, term)| match slot {
            Slot::Any | Slot::Triple(_) => true,
            Slot::Term(wanted) => term.as_ref().is_some_and(|term| keeps_as(wanted, term)),
            Slot::Origin => term.as_ref() == Some(&requester.origin),
            Slot::Field(_) | Slot::Hidden(_) => {
                positions.iter().all(|(other, other_term)| other != slot || other_term == term)
            }
        });
        if !fits || (trigger.named_graphs_only && quad.graph.is_none()) {
            return None;
        }
        let mut fields = Fields::default();
        for position in positions {
            if let (Slot::Field(name), Some(term)) = position {
                fields.set(name.clone(), term);
            }
        }
        if trigger.has_old
            && let Some(old) = old
        {
            fields.set("old".into(), old.clone());
        }
        Some(Self { trigger, fields, quad, requester })
    }

    /// Passes if all filters of the trigger are true.
    pub fn filter(&self, now: Time) -> Result<(), Miss> {
        self.trigger
            .filters
            .iter()
            .try_for_each(|filter| filter.test(now, &|name: &str| self.lookup(name)))
    }

    /// Why [`Self::filter`] raises an error.
    pub fn filter_error(&self, now: Time) -> Option<String> {
        let lookup = |name: &str| self.lookup(name);
        self.trigger.filters.iter().find_map(|filter| filter.error(now, &lookup))
    }

    /// What a variable of the trigger's filters and queries stands for.
    pub fn lookup(&self, name: &str) -> Binding {
        if let Some(value) = self.fields.get(name) {
            return Binding::Bound(value.clone());
        }
        match (name, POSITIONS.iter().position(|own| *own == name)) {
            (_, Some(position)) => {
                self.quad.terms()[position].cloned().map_or(Binding::DefaultGraph, Binding::Bound)
            }
            ("old", _) if self.trigger.on == On::Update => Binding::Missing,
            _ => self.requester.lookup(name),
        }
    }

    /// The quad as fields, without the positions that the trigger hides.
    pub fn visible_quad(&self) -> Fields {
        self.trigger.visible(self.quad)
    }
}

/// Each slot of a pattern, with the term of a quad that it meets.
type Positions<'a> = SmallVec<[(&'a Slot, Option<Value>); 4]>;

/// Gives nothing if the slot is a triple term, and the term is none.
fn add_position<'a>(
    positions: &mut Positions<'a>,
    slot: &'a Slot,
    term: Option<Value>,
) -> Option<()> {
    let Slot::Triple(slots) = slot else {
        positions.push((slot, term));
        return Some(());
    };
    let Term::Triple(triple) = term.as_ref()?.shared()? else { return None };
    let mut parts = slots.iter().zip(nested::parts(triple));
    parts.try_for_each(|(slot, part)| add_position(positions, slot, Some(Value::new(part))))
}

/// The graph, subject and predicate of a quad, which an update leaves as they are.
pub fn property(quad: &Quad) -> (&Option<Value>, &Value, &Value) {
    (&quad.graph, &quad.subject, &quad.predicate)
}
