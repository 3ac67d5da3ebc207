//! What is known of the solutions that are looked for.

use ecow::EcoVec;

use crate::term::{Fields, Name};

#[derive(Clone, Default)]
pub struct Given {
    /// A solution that binds one of these variables has this value for it.
    pub values: Fields,
    /// The variables that a solution must bind.
    pub required: EcoVec<Name>,
    /// The row that an `EXISTS` is tested for. Its values are among `values`, and expressions see them too.
    pub outer: Fields,
    /// Whether only triple patterns count, so that filters and optional parts are left out.
    pub is_loose: bool,
}

impl Given {
    /// For the solutions that can be joined with a row.
    pub fn fitting(values: Fields) -> Self {
        Self { values, ..Self::default() }
    }

    /// For the solutions that have all these values.
    pub fn requiring(values: Fields) -> Self {
        Self {
            required: values.iter().map(|(name, _)| name.clone()).collect(),
            ..Self::fitting(values)
        }
    }

    /// For the pattern of an `EXISTS`.
    pub fn inside(outer: Fields) -> Self {
        Self { outer: outer.clone(), ..Self::fitting(outer) }
    }

    /// For all that can be joined with a row, whatever else is given here.
    pub fn only_fitting(&self, row: &Fields) -> Self {
        Self { outer: self.outer.clone(), ..Self::fitting(merged(&self.outer, row)) }
    }

    /// Adds the values of a row that agrees with them.
    pub fn and(&self, row: &Fields) -> Self {
        Self { values: merged(&self.values, row), ..self.clone() }
    }

    pub fn requiring_only(&self, is_kept: impl Fn(&Name) -> bool) -> Self {
        let required = self.required.iter().filter(|name| is_kept(name)).cloned().collect();
        Self { required, ..self.clone() }
    }

    pub fn admits(&self, row: &Fields) -> bool {
        agree(row, &self.values) && self.required.iter().all(|name| row.get(name).is_some())
    }
}

/// Whether two rows have the same values for the variables that both bind.
pub fn agree(a: &Fields, b: &Fields) -> bool {
    a.iter().all(|(name, value)| b.get(name).is_none_or(|other| other == value))
}

pub fn merged(a: &Fields, b: &Fields) -> Fields {
    let mut all = a.clone();
    all.merge(b);
    all
}

pub fn only(row: &Fields, is_kept: impl Fn(&Name) -> bool) -> Fields {
    let kept = row.iter().filter(|(name, _)| is_kept(name));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}
