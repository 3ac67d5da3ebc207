//! RDF Patch, whose terms are written as in SPARQL, without prefixed names.

use oxrdf::{BlankNode, GraphName, NamedOrBlankNode, Quad, Term, Triple};

use super::term::LiteralUse;
use super::{Reader, Result, Spelling, escape, parser};

/// A row of a patch that changes a quad.
pub struct PatchRow {
    pub is_added: bool,
    pub quad: Quad,
}

/// Gives the changes of a patch in order. A patch that aborts a transaction has none, as in Fuseki.
pub fn parse_patch(text: &str, spelling: Spelling) -> Result<Vec<PatchRow>> {
    Reader::new(&parser(), text, spelling)?.patch()
}

impl Reader<'_> {
    fn patch(&mut self) -> Result<Vec<PatchRow>> {
        let mut rows = Vec::new();
        let mut is_open = false;
        while !self.cursor.rest().is_empty() {
            self.cursor.start_operation();
            match self.word().as_str() {
                code @ ("A" | "D") => {
                    self.cursor.advance(1)?;
                    rows.push(PatchRow { is_added: code == "A", quad: self.patch_quad()? });
                }
                "TA" => return Ok(Vec::new()),
                code @ ("TX" | "TB" | "TC") => {
                    is_open = code != "TC";
                    self.cursor.advance(2)?;
                }
                code @ ("H" | "PA" | "PD" | "Z") => {
                    self.cursor.advance(code.len())?;
                    self.skip_row()?;
                }
                _ => return Err(self.cursor.expected("a row such as `A`, `D`, `TX` or `TC`")),
            }
            if !self.cursor.eat(".")? {
                return Err(self.cursor.expected("the `.` that ends a row"));
            }
        }
        if is_open {
            Err(self.cursor.expected("`TC .`, without which the patch may be cut off"))
        } else {
            Ok(rows)
        }
    }

    /// The letters that come next, in upper case.
    fn word(&self) -> String {
        let letters = self.cursor.rest().chars().take_while(char::is_ascii_alphabetic);
        letters.map(|letter| letter.to_ascii_uppercase()).collect()
    }

    /// Passes over the names and terms of a header or a prefix.
    fn skip_row(&mut self) -> Result<()> {
        while !self.cursor.sees(".") {
            let rest = self.cursor.rest();
            if rest.starts_with(char::is_alphabetic) {
                self.cursor.advance(rest.find(char::is_whitespace).unwrap_or(rest.len()))?;
            } else {
                self.patch_term()?;
            }
        }
        Ok(())
    }

    fn patch_quad(&mut self) -> Result<Quad> {
        let triple = self.patch_triple()?;
        let has_graph = self.cursor.sees("<") || self.cursor.sees("_:");
        Ok(triple.in_graph(if has_graph {
            self.patch_node()?.into()
        } else {
            GraphName::DefaultGraph
        }))
    }

    fn patch_triple(&mut self) -> Result<Triple> {
        Ok(Triple::new(self.patch_node()?, self.iri_reference()?, self.patch_term()?))
    }

    fn patch_term(&mut self) -> Result<Term> {
        if self.cursor.sees("<<(") {
            self.cursor.open("<<(")?;
            let triple = self.patch_triple()?;
            self.cursor.close(")>>", "")?;
            return Ok(triple.into());
        }
        match self.try_literal(LiteralUse::Stored)? {
            Some(literal) => Ok(literal.into()),
            None => self.patch_node().map(Term::from),
        }
    }

    /// An IRI, or a blank node as `_:label` or `<_:label>`.
    fn patch_node(&mut self) -> Result<NamedOrBlankNode> {
        if let Some(rest) = self.cursor.rest().strip_prefix("<_:") {
            let Some((written, _)) = rest.split_once('>').filter(|(label, _)| !label.is_empty())
            else {
                return Err(self.cursor.expected("a label and its `>`"));
            };
            self.cursor.advance(written.len() + "<_:>".len())?;
            return Ok(BlankNode::new_unchecked(escape::resolve_outside_terms(written)).into());
        }
        match self.try_labelled_node()? {
            Some(node) => Ok(node.into()),
            None => self.iri_reference().map(NamedOrBlankNode::from),
        }
    }
}
