//! Pre-bound variables in the templates of an update.

use indexmap::IndexMap;
use oxrdf::Variable;
use spargebra::algebra::GraphPattern;
use spargebra::term::{
    GraphNamePattern, GroundQuadPattern, GroundTermPattern, NamedNodePattern, QuadPattern,
    TermPattern,
};

use super::table;
use crate::event::Fields;

/// Gives the templates of an update their fields, through a table that is joined to its pattern.
pub fn fill_templates(
    delete: &mut [GroundQuadPattern],
    insert: &mut [QuadPattern],
    pattern: &mut GraphPattern,
    fields: &Fields,
) {
    let mut variables = Vec::new();
    macro_rules! collect {
        ($quads:ident, $term:ident) => {
            for quad in $quads {
                for end in [&mut quad.subject, &mut quad.object] {
                    if let $term::Variable(variable) = end {
                        variables.push(variable);
                    }
                }
                if let NamedNodePattern::Variable(variable) = &mut quad.predicate {
                    variables.push(variable);
                }
                if let GraphNamePattern::Variable(variable) = &mut quad.graph_name {
                    variables.push(variable);
                }
            }
        };
    }
    collect!(delete, GroundTermPattern);
    collect!(insert, TermPattern);
    let mut row = IndexMap::new();
    for variable in variables {
        if let Some(value) = fields.get(variable.as_str()) {
            // The pattern may still have the variable, with a number in another spelling.
            *variable = Variable::new_unchecked(format!("{}__field", variable.as_str()));
            row.insert(variable.clone(), Some(value.clone()));
        }
    }
    if !row.is_empty() {
        let (variables, values) = row.into_iter().unzip();
        let (left, right) = (table(variables, &[values]).into(), std::mem::take(pattern).into());
        *pattern = GraphPattern::Join { left, right };
    }
}
