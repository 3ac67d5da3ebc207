//! Reads the constraints of SHACL Core.

use std::cmp::Ordering;

use super::Loader;
use super::graph::{Node, Result};
use crate::regex;
use crate::shacl::model::{Constraint, Qualifier, ShapeId, Test, ValueTest};
use crate::shacl::path::Path;
use crate::shacl::sh;

/// Each value of one of these is a constraint.
pub const PARAMETERS: &str = "class datatype nodeKind minCount maxCount minExclusive minInclusive maxExclusive \
    maxInclusive minLength maxLength pattern languageIn uniqueLang equals disjoint lessThan lessThanOrEquals not and \
    or xone node qualifiedMinCount qualifiedMaxCount closed hasValue in";

const NEED_PATH: [&str; 5] = ["minCount", "maxCount", "uniqueLang", "lessThan", "lessThanOrEquals"];

impl<'g> Loader<'g> {
    pub(super) fn core_constraints(
        &mut self,
        shape: Node<'g>,
        path: &Path,
    ) -> Result<Vec<Constraint>> {
        let mut constraints = Vec::new();
        for value in shape.properties() {
            let Some(name) = value.property() else { continue };
            if path.is_empty() && NEED_PATH.contains(&name) {
                let message = format!("sh:{name} has no meaning on a shape without sh:path");
                return Err(value.error(message, "move it into sh:property [ sh:path … ]"));
            }
            let test = match self.value_test(name, shape, value)? {
                Some((test, requirement)) => Some((Test::Each(test), requirement)),
                None => self.other_test(name, shape, value)?,
            };
            if let Some((test, requirement)) = test {
                let component =
                    format!("{}{}ConstraintComponent", name[..1].to_uppercase(), &name[1..]);
                constraints.push(Constraint { component: sh(&component), test, requirement });
            }
        }
        Ok(constraints)
    }

    /// A test of each value by itself, with its requirement in words.
    fn value_test(
        &mut self,
        name: &str,
        shape: Node<'g>,
        value: Node<'g>,
    ) -> Result<Option<(ValueTest, String)>> {
        let iri = || value.iri().map(|_| value.value());
        let range = |allows: fn(Ordering) -> bool, words: &str| {
            Ok((
                ValueTest::Range(value.literal()?.clone(), allows),
                format!("must be {words} {value}"),
            ))
        };
        let of_shapes = |words: &str| format!("must conform to {words} of the shapes of sh:{name}");
        let named_shape =
            || value.iri().map_or(format!("the shape of sh:{name}"), ToString::to_string);
        Ok(Some(match name {
            "class" => (ValueTest::Class(iri()?), format!("must be an instance of {value}")),
            "datatype" => {
                (ValueTest::Datatype(value.iri()?.clone()), format!("must be a valid {value}"))
            }
            "nodeKind" => (node_kind(value)?, format!("must be of the kind {value}")),
            "minExclusive" => range(Ordering::is_gt, "greater than")?,
            "minInclusive" => range(Ordering::is_ge, "at least")?,
            "maxExclusive" => range(Ordering::is_lt, "less than")?,
            "maxInclusive" => range(Ordering::is_le, "at most")?,
            "minLength" => (
                ValueTest::MinLength(value.count()?),
                format!("must have a length of at least {value}"),
            ),
            "maxLength" => (
                ValueTest::MaxLength(value.count()?),
                format!("must have a length of at most {value}"),
            ),
            "pattern" => {
                let flags = shape.one("flags")?.map_or(Ok(""), Node::text)?;
                let regex = regex::of_xpath(value.text()?, flags)
                    .map_err(|cause| value.error(cause, "write it as XPath does"))?;
                (ValueTest::Pattern(regex), format!("must match {value}"))
            }
            "languageIn" => {
                let ranges =
                    value.items()?.into_iter().map(|range| Ok(range.text()?.to_ascii_lowercase()));
                let ranges = ranges.collect::<Result<Vec<_>>>()?;
                let requirement = format!("must be in one of the languages {}", ranges.join(", "));
                (ValueTest::LanguageIn(ranges), requirement)
            }
            "in" => {
                let allowed = value.items()?.into_iter().map(Node::value).collect();
                (ValueTest::In(allowed), "must be among the values of sh:in".into())
            }
            "disjoint" => {
                (ValueTest::Disjoint(iri()?), format!("must not be a value of {value} too"))
            }
            "not" => (
                ValueTest::Not(self.shape_id(value)?),
                format!("must not conform to {}", named_shape()),
            ),
            "node" => (
                ValueTest::All(vec![self.shape_id(value)?]),
                format!("must conform to {}", named_shape()),
            ),
            "and" => (ValueTest::All(self.shape_ids(value)?), of_shapes("all")),
            "or" => (ValueTest::Any(self.shape_ids(value)?), of_shapes("one or more")),
            "xone" => (ValueTest::ExactlyOne(self.shape_ids(value)?), of_shapes("exactly one")),
            _ => return Ok(None),
        }))
    }

    fn other_test(
        &mut self,
        name: &str,
        shape: Node<'g>,
        value: Node<'g>,
    ) -> Result<Option<(Test, String)>> {
        let iri = || value.iri().map(|_| value.value());
        let values =
            || format!("{value} value{}", if value.count().ok() == Some(1) { "" } else { "s" });
        Ok(Some(match name {
            "minCount" => {
                (Test::MinCount(value.count()?), format!("must have at least {}", values()))
            }
            "maxCount" => {
                (Test::MaxCount(value.count()?), format!("must have at most {}", values()))
            }
            "hasValue" => (Test::HasValue(value.value()), format!("must have the value {value}")),
            "uniqueLang" if shape.is_set(name)? => {
                (Test::UniqueLang, "must have only one value".into())
            }
            "equals" => {
                (Test::Equals(iri()?), format!("must be a value of both this path and {value}"))
            }
            "lessThan" => (
                Test::LessThan { other: iri()?, or_equal: false },
                format!("must be less than each value of {value}"),
            ),
            "lessThanOrEquals" => (
                Test::LessThan { other: iri()?, or_equal: true },
                format!("must not be greater than any value of {value}"),
            ),
            "closed" if shape.is_set(name)? => {
                (closed(shape)?, "is not allowed by the closed shape".into())
            }
            "qualifiedMinCount" if let Some(qualifier) = self.qualifier(shape)? => (
                Test::QualifiedMinCount(qualifier, value.count()?),
                format!("must have at least {} of its qualified shape", values()),
            ),
            "qualifiedMaxCount" if let Some(qualifier) = self.qualifier(shape)? => (
                Test::QualifiedMaxCount(qualifier, value.count()?),
                format!("must have at most {} of its qualified shape", values()),
            ),
            _ => return Ok(None),
        }))
    }

    fn shape_ids(&mut self, list: Node<'g>) -> Result<Vec<ShapeId>> {
        list.items()?.into_iter().map(|item| self.shape_id(item)).collect()
    }

    fn qualifier(&mut self, shape: Node<'g>) -> Result<Option<Qualifier>> {
        let Some(own) = shape.one("qualifiedValueShape")? else { return Ok(None) };
        let mut qualifier = Qualifier { shape: self.shape_id(own)?, siblings: Vec::new() };
        if shape.is_set("qualifiedValueShapesDisjoint")? {
            let properties = shape.holders("property").flat_map(|parent| parent.all("property"));
            let siblings = properties.flat_map(|property| property.all("qualifiedValueShape"));
            for sibling in siblings.filter(|sibling| sibling.term != own.term) {
                qualifier.siblings.push(self.shape_id(sibling)?);
            }
        }
        Ok(Some(qualifier))
    }
}

fn node_kind(value: Node<'_>) -> Result<ValueTest> {
    let kinds =
        ["IRI", "BlankNode", "Literal", "BlankNodeOrIRI", "BlankNodeOrLiteral", "IRIOrLiteral"];
    let kind = value.sh_name().filter(|kind| kinds.contains(kind));
    let kind = kind.ok_or_else(|| value.wrong(&format!("one of sh:{}", kinds.join(", sh:"))))?;
    let [iri, blank_node, literal] =
        ["IRI", "BlankNode", "Literal"].map(|part| kind.contains(part));
    Ok(ValueTest::NodeKind { iri, blank_node, literal })
}

fn closed(shape: Node<'_>) -> Result<Test> {
    let mut allowed = shape.one("ignoredProperties")?.map_or(Ok(Vec::new()), Node::items)?;
    allowed.extend(shape.all("property").into_iter().flat_map(|property| property.all("path")));
    Ok(Test::Closed(allowed.into_iter().map(Node::value).collect()))
}
