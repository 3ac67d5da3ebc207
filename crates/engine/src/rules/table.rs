//! Reads an atomic event that watches a table of a database.

use oxrdf::NamedNode;
use triplewire_sparql::Expr;
use triplewire_sparql::term::Name;

use super::node::{Result, RuleNode};
use super::shape::Shape;
use super::{Kind, Need, On, Policy, atomic, query};

#[derive(Debug)]
pub struct Table {
    /// The operation that is watched: Insert, Delete or Update.
    pub on: On,
    /// The name that the settings give the database.
    pub database: Name,
    /// The table's name, as SQL would write it.
    pub name: Name,
    /// If there are any, an update counts only when it changes one of them.
    pub columns: Vec<Name>,
    pub filter: Option<Expr>,
    /// With none declared, an event has the whole row.
    pub fields: Vec<RowField>,
}

#[derive(Debug)]
pub struct RowField {
    pub name: Name,
    /// Without an expression, the field is the column of its name.
    pub value: Option<Expr>,
    pub datatype: Option<NamedNode>,
}

impl Table {
    /// The names that the rule expects a row to have.
    pub fn reads(&self) -> Vec<String> {
        let expressions = self.fields.iter().flat_map(|field| &field.value).chain(&self.filter);
        let read = expressions.flat_map(|expr| query::expression_usage(expr).read);
        let plain =
            self.fields.iter().filter(|field| field.value.is_none()).map(|field| &field.name);
        plain.chain(&self.columns).map(Name::to_string).chain(read).collect()
    }
}

pub fn read(
    rule: RuleNode<'_>,
    name: RuleNode<'_>,
    on: On,
    policy: Policy<'_>,
) -> Result<(Kind, Shape)> {
    if !matches!(on, On::Insert | On::Delete | On::Update) {
        let message = format!("a table cannot be watched with ev:{}", on.name());
        return Err(name.problem(message, "use ev:Insert, ev:Delete or ev:Update"));
    }
    let database = rule.one(&["database"])?.ok_or_else(|| {
        name.problem(
            "the table has no database",
            "add ev:database with a name of the setting postgres",
        )
    })?;
    let unknown = |help| database.problem("this database is not set up", help);
    policy(database.source(), Need::Database(database.text()?)).map_err(unknown)?;
    let columns = if on == On::Update { rule.each("column")? } else { Vec::new() };
    let mut fields = Vec::new();
    for (node, (name, datatype)) in atomic::fields(rule)? {
        fields.push(RowField { name, value: node.get("value", of_row)?, datatype });
    }
    let shape = Shape::of_declared(fields.iter().map(|field| &field.name));
    let table = Table {
        on,
        database: database.text()?.into(),
        name: name.text()?.into(),
        columns: columns
            .iter()
            .map(|column| column.text().map(Name::from))
            .collect::<Result<_>>()?,
        filter: rule.get("where", of_row)?,
        fields,
    };
    Ok((Kind::Table(Box::new(table)), shape))
}

/// Only the database knows which columns there are.
fn of_row(node: RuleNode<'_>) -> Result<Expr> {
    let expression = query::expression(node)?;
    query::check_expression(node, &expression, &Shape::any(), "the row").map(|()| expression)
}
