//! Triple terms, and the short forms of SPARQL 1.2 that describe a triple through a reifier.

use oxrdf::vocab::rdf;
use oxrdf::{BlankNode, Term};
use spargebra::algebra::{Expression, Function};
use spargebra::term::{GroundTerm, TermPattern, TriplePattern};

use super::triples::{Block, Triples, size, triple};
use super::{Reader, Result};

impl Reader<'_> {
    /// Reads `<<( s p o )>>`.
    pub(super) fn triple_term(&mut self, triples: &mut Triples) -> Result<TriplePattern> {
        self.cursor.open("<<(")?;
        let inner = self.inner_triple(triples, false)?;
        self.cursor.close(")>>", "")?;
        Ok(inner)
    }

    /// Reads `<< s p o >>`, and gives its reifier.
    pub(super) fn reified_triple(&mut self, triples: &mut Triples) -> Result<TermPattern> {
        self.cursor.open("<<")?;
        let inner = self.inner_triple(triples, true)?;
        let reifier = self.reify(inner, triples)?;
        self.cursor.close(">>", "`~` or ")?;
        Ok(reifier)
    }

    pub(super) fn sees_annotation(&self) -> bool {
        self.cursor.sees("~") || self.cursor.sees("{|")
    }

    /// Reads the reifiers and the blocks of annotations that follow a triple.
    pub(super) fn annotations(
        &mut self,
        annotated: &TriplePattern,
        triples: &mut Triples,
    ) -> Result<()> {
        while self.sees_annotation() {
            self.cursor.reserve(size(&annotated.clone().into()))?;
            let reifier = self.reify(annotated.clone(), triples)?;
            if self.cursor.sees("{|") {
                self.cursor.open("{|")?;
                self.properties(&reifier, triples)?;
                self.cursor.close("|}", "`;`, `,` or ")?;
            }
        }
        Ok(())
    }

    /// A triple term in `VALUES`.
    pub(super) fn ground_triple_term(&mut self) -> Result<GroundTerm> {
        let start = self.cursor.offset();
        let pattern = TermPattern::from(self.triple_term(&mut Triples::new(Block::Pattern))?);
        let ground = Term::try_from(pattern).ok().and_then(|term| term.try_into().ok());
        let cause = "a triple term in VALUES needs an IRI as its subject, and has no variable or blank node";
        ground.ok_or_else(|| self.cursor.error(start, cause))
    }

    /// A triple term in an expression, which is a call of `TRIPLE`.
    pub(super) fn triple_term_expression(&mut self) -> Result<Expression> {
        let start = self.cursor.offset();
        let pattern = self.triple_term(&mut Triples::new(Block::Pattern))?;
        let cause = "a triple term in an expression needs an IRI or a variable as its subject, and has no blank node";
        expression_of(pattern.into()).ok_or_else(|| self.cursor.error(start, cause))
    }

    /// Reads any `~` and its reifier, and adds the triple that links the reifier to `reified`.
    fn reify(&mut self, reified: TriplePattern, triples: &mut Triples) -> Result<TermPattern> {
        let start = self.cursor.offset();
        let is_named = self.cursor.eat("~")?
            && (self.sees_variable()
                || self.cursor.prefix().is_some()
                || ["<", "_:", "["].iter().any(|sign| self.cursor.sees(sign)));
        let reifier = if is_named {
            self.inner_node(triples, "a reifier", false)?
        } else {
            self.allow_blank_node(triples.block, start)?;
            BlankNode::default().into()
        };
        if let TermPattern::Triple(_) = reifier {
            return Err(self.cursor.error(start, "a triple term cannot be a reifier"));
        }
        triples.plain.push(triple(reifier.clone(), rdf::REIFIES.into_owned(), reified.into()));
        Ok(reifier)
    }

    fn inner_triple(&mut self, triples: &mut Triples, may_reify: bool) -> Result<TriplePattern> {
        let start = self.cursor.offset();
        let subject = self.inner_node(triples, "a subject", may_reify)?;
        if triples.block.is_data() && cannot_be_subject(&subject) {
            return Err(self.cursor.error(start, "a subject must be an IRI or a blank node"));
        }
        let predicate = self.plain_verb(triples.block)?;
        Ok(triple(subject, predicate, self.inner_node(triples, "an object", may_reify)?))
    }

    /// A term that is no list and has no properties of its own. With `may_reify`, it may be a reified triple.
    fn inner_node(
        &mut self,
        triples: &mut Triples,
        role: &str,
        may_reify: bool,
    ) -> Result<TermPattern> {
        let start = self.cursor.offset();
        let is_list = self.cursor.sees("(");
        let is_reified = may_reify && self.cursor.sees("<<");
        let (node, has_triples) = self.node(triples, role)?;
        if is_list || (has_triples && !is_reified) {
            return Err(self.cursor.error(start, format!("{role} must be a single term here")));
        }
        Ok(node)
    }
}

fn cannot_be_subject(term: &TermPattern) -> bool {
    matches!(term, TermPattern::Literal(_) | TermPattern::Triple(_))
}

fn expression_of(term: TermPattern) -> Option<Expression> {
    Some(match term {
        TermPattern::NamedNode(iri) => iri.into(),
        TermPattern::Literal(literal) => literal.into(),
        TermPattern::Variable(variable) => variable.into(),
        TermPattern::Triple(triple) if !cannot_be_subject(&triple.subject) => {
            let parts = [triple.subject, triple.predicate.into(), triple.object];
            let arguments = parts.into_iter().map(expression_of).collect::<Option<_>>()?;
            Expression::FunctionCall(Function::Triple, arguments)
        }
        TermPattern::Triple(_) | TermPattern::BlankNode(_) => return None,
    })
}
