//! Property paths.

use oxrdf::NamedNode;
use oxrdf::vocab::rdf;
use spargebra::algebra::PropertyPathExpression as Path;

use super::{Reader, Result, term};

impl Reader<'_> {
    pub(super) fn path(&mut self) -> Result<Path> {
        let mut path = self.path_sequence()?;
        while self.cursor.eat("|")? {
            path = Path::Alternative(path.into(), self.path_sequence()?.into());
        }
        Ok(path)
    }

    fn path_sequence(&mut self) -> Result<Path> {
        let mut path = self.path_step()?;
        while self.cursor.eat("/")? {
            path = Path::Sequence(path.into(), self.path_step()?.into());
        }
        Ok(path)
    }

    fn path_step(&mut self) -> Result<Path> {
        let is_reversed = self.cursor.eat("^")?;
        let mut path = if self.cursor.eat("!")? {
            self.negated_set()?
        } else if self.cursor.sees("(") {
            self.cursor.open("(")?;
            let inner = self.path()?;
            self.cursor.close(")", "`/`, `|` or ")?;
            inner
        } else {
            self.predicate()?.into()
        };
        // The `?` of `?x` and the `+` of `+1` belong to the object.
        if self.cursor.eat("*")? {
            path = Path::ZeroOrMore(path.into());
        } else if !self.sees_variable() && self.cursor.eat("?")? {
            path = Path::ZeroOrOne(path.into());
        } else if term::number(self.cursor.rest()).is_none() && self.cursor.eat("+")? {
            path = Path::OneOrMore(path.into());
        }
        Ok(if is_reversed { Path::Reverse(path.into()) } else { path })
    }

    fn negated_set(&mut self) -> Result<Path> {
        let mut forward = Vec::new();
        let mut reversed = Vec::new();
        let mut read_member = |reader: &mut Self| {
            let list = if reader.cursor.eat("^")? { &mut reversed } else { &mut forward };
            reader.predicate().map(|iri| list.push(iri))
        };
        if self.cursor.sees("(") {
            self.cursor.open("(")?;
            let mut has_more = !self.cursor.sees(")");
            while has_more {
                read_member(self)?;
                has_more = self.cursor.eat("|")?;
            }
            self.cursor.close(")", "`|` or ")?;
        } else {
            read_member(self)?;
        }
        let backward = |iris| Path::Reverse(Path::NegatedPropertySet(iris).into());
        Ok(match (forward.is_empty(), reversed.is_empty()) {
            (_, true) => Path::NegatedPropertySet(forward),
            (true, false) => backward(reversed),
            (false, false) => Path::Alternative(
                Path::NegatedPropertySet(forward).into(),
                backward(reversed).into(),
            ),
        })
    }

    /// An IRI, or `a`.
    pub(super) fn predicate(&mut self) -> Result<NamedNode> {
        if self.cursor.sees("a") && self.keyword("a")? {
            return Ok(rdf::TYPE.into_owned());
        }
        self.try_iri()?.ok_or_else(|| self.cursor.expected("a predicate"))
    }
}
