//! Which column of a CSV file each field reads.

use csv::StringRecord;
use triplewire_engine::rules::{External, ExternalField};
use triplewire_sparql::term::Name;

use super::ReadError;
use super::document::{has_positions, position};

pub struct Column {
    pub index: usize,
    pub name: Name,
    pub field: ExternalField,
}

/// The heading of a field's column. A pointer such as `/payload/celsius` has the heading `payload.celsius`.
pub fn heading(name: &str, field: &ExternalField) -> String {
    let path = field.path.as_deref().unwrap_or(name);
    match path.trim_start_matches("../").strip_prefix('/') {
        Some(pointer) => pointer.replace('/', ".").replace("~1", "/").replace("~0", "~"),
        None => path.trim_start_matches("../").into(),
    }
}

/// Letter case and the amount of white space do not matter.
pub fn is_same_heading(one: &str, other: &str) -> bool {
    let words = |text| str::split_whitespace(text).map(str::to_lowercase);
    words(one).eq(words(other))
}

pub fn by_heading(header: &StringRecord, rule: &External) -> Result<Vec<Column>, ReadError> {
    let headings = Vec::from_iter(rule.fields.iter().map(|(name, field)| heading(name, field)));
    let mut columns = Vec::<Column>::new();
    for (index, cell) in
        header.iter().map(str::trim).enumerate().filter(|(_, cell)| !cell.is_empty())
    {
        let is_exact = headings.iter().any(|heading| heading == cell);
        let readers = rule.fields.iter().zip(&headings).filter(|(_, heading)| {
            if is_exact { *heading == cell } else { is_same_heading(heading, cell) }
        });
        let readers = readers.map(|((name, field), _)| (name.clone(), field.clone()));
        let undeclared = rule.fields.is_empty().then(|| (cell.into(), ExternalField::default()));
        for (name, field) in readers.chain(undeclared) {
            if columns.iter().any(|earlier| earlier.name == name) {
                return Err(ReadError::RepeatedColumn(heading(&name, &field)));
            }
            columns.push(Column { index, name, field });
        }
    }
    Ok(columns)
}

/// The columns of a file without a header: those that the paths name, or else the fields in their order.
pub fn by_position(rule: &External) -> Result<Vec<Column>, ReadError> {
    let order = rule.order.as_deref().filter(|_| !has_positions(rule));
    let columns = rule.fields.iter().filter_map(|(name, field)| {
        let index = match order {
            Some(order) => order.iter().position(|listed| listed == name),
            None => position(field),
        };
        Some(Column { index: index?, name: name.clone(), field: field.clone() })
    });
    let mut columns = Vec::from_iter(columns);
    columns.sort_by_key(|column| column.index);
    if columns.is_empty() { Err(ReadError::NoOrder) } else { Ok(columns) }
}
