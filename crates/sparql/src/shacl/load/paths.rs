//! Reads the value of `sh:path`.

use oxrdf::vocab::rdf;

use super::graph::{Node, Result};
use crate::limits::SHAPE_PATH_PARTS;
use crate::shacl::path::Path;

const FORMS: &str = "a predicate, a list of paths, or a form such as [ sh:inversePath :p ]";

pub fn read(node: Node<'_>) -> Result<Path> {
    PathReader { whole: node, parts: 0 }.read(node)
}

struct PathReader<'g> {
    whole: Node<'g>,
    /// The count also ends a path that contains itself.
    parts: usize,
}

impl PathReader<'_> {
    fn read(&mut self, node: Node<'_>) -> Result<Path> {
        self.parts += 1;
        if self.parts > SHAPE_PATH_PARTS {
            let message =
                format!("the path contains itself, or has more than {SHAPE_PATH_PARTS} parts");
            return Err(self.whole.error(message, "shorten it"));
        }
        if node.iri().is_ok_and(|iri| *iri != rdf::NIL) {
            return Ok(Path::Predicate(node.value()));
        }
        if !node.values_of(rdf::FIRST).is_empty() {
            return self.read_list(node).map(Path::Sequence);
        }
        let operands = Vec::from_iter(node.properties().filter(|value| value.property().is_some()));
        let [operand] = operands[..] else { return Err(node.wrong(FORMS)) };
        Ok(match operand.property() {
            Some("alternativePath") => Path::Alternative(self.read_list(operand)?),
            Some("inversePath") => Path::Inverse(self.read(operand)?.into()),
            Some("zeroOrMorePath") => Path::ZeroOrMore(self.read(operand)?.into()),
            Some("oneOrMorePath") => Path::OneOrMore(self.read(operand)?.into()),
            Some("zeroOrOnePath") => Path::ZeroOrOne(self.read(operand)?.into()),
            _ => return Err(node.wrong(FORMS)),
        })
    }

    fn read_list(&mut self, list: Node<'_>) -> Result<Vec<Path>> {
        match list.items()? {
            items if items.is_empty() => Err(list.wrong("a list of paths")),
            items => items.into_iter().map(|item| self.read(item)).collect(),
        }
    }
}
