//! The functions of a compiled expression, on operands that are no errors. Nothing stands for an error.

use oxiri::Iri;
use oxrdf::{Literal, LiteralRef, NamedNode, Term, TermRef, Variable};
use smallvec::SmallVec;
use spareval::ExpressionTerm;
use spargebra::algebra::Function;
use sparopt::algebra::Expression;

use crate::compat::EVALUATOR;
use crate::compat::function::seal::{seal, unseal};
use crate::compat::function::{self, regex, simple_string, string, with_language_of};
use crate::term::{Number, Value, lexical};

/// Whether [`test`] has the function.
pub fn is_test(function: &Function) -> bool {
    use Function as F;
    matches!(
        function,
        F::Contains
            | F::StrStarts
            | F::StrEnds
            | F::Regex
            | F::LangMatches
            | F::IsIri
            | F::IsBlank
            | F::IsLiteral
            | F::IsTriple
    )
}

pub fn test(function: &Function, operands: &[Value]) -> Option<bool> {
    use Function as F;
    with_terms(operands, |terms| {
        Some(match (function, terms) {
            (F::Contains, &[text, part]) => {
                compatible(text, part).map(|(text, part)| text.value().contains(part))?
            }
            (F::StrStarts, &[text, part]) => {
                compatible(text, part).map(|(text, part)| text.value().starts_with(part))?
            }
            (F::StrEnds, &[text, part]) => {
                compatible(text, part).map(|(text, part)| text.value().ends_with(part))?
            }
            (F::Regex, &[text, pattern, ref options @ ..]) => {
                regex::of_operands(pattern, options)?.is_match(string(text)?.value())?
            }
            (F::LangMatches, &[tag, range]) => {
                lexical::language_matches(simple_string(tag)?, simple_string(range)?)
            }
            (F::IsIri, [term]) => term.is_named_node(),
            (F::IsBlank, [term]) => term.is_blank_node(),
            (F::IsLiteral, [term]) => term.is_literal(),
            (F::IsTriple, [term]) => term.is_triple(),
            _ => return None,
        })
    })
}

/// `base` is for `IRI()`.
pub fn apply(function: &Function, operands: &[Value], base: Option<&Iri<String>>) -> Option<Value> {
    use Function as F;
    if let [operand] = operands
        && let Some(value) = of_integer(function, operand)
    {
        return Some(value);
    }
    with_terms(operands, |terms| {
        Some(match (function, terms) {
            (F::Str, [TermRef::NamedNode(iri)]) => iri.as_str().into(),
            (F::Str, [TermRef::Literal(literal)]) => literal.value().into(),
            (F::Lang, [TermRef::Literal(literal)]) => literal.language().unwrap_or_default().into(),
            (F::StrLen, &[text]) => (string(text)?.value().chars().count() as u64).into(),
            (F::UCase, &[text]) => {
                string(text).map(|text| like(text, &text.value().to_uppercase()))?
            }
            (F::LCase, &[text]) => {
                string(text).map(|text| like(text, &text.value().to_lowercase()))?
            }
            (F::StrBefore | F::StrAfter, &[text, part]) => {
                let (text, part) = compatible(text, part)?;
                match text.value().split_once(part) {
                    Some((before, _)) if *function == F::StrBefore => like(text, before),
                    Some((_, after)) => like(text, after),
                    None => "".into(),
                }
            }
            (F::Concat, _) => concat(terms)?,
            (F::Iri, &[term]) => Value::new(iri(term, base)?),
            (F::Custom(datatype), &[term]) if function::is_cast(datatype.as_ref()) => {
                operation("cast", &[term, datatype.as_ref().into()])?
            }
            _ => match function::operation_of(function) {
                Some(name) => operation(name, terms)?,
                None => by_evaluator(function, terms)?,
            },
        })
    })
}

/// One of the operations that the evaluator also leaves to us, with the result in the spelling that it then gives.
pub fn operation(name: &str, operands: &[TermRef<'_>]) -> Option<Value> {
    let result = ExpressionTerm::from(function::call(name, operands)?);
    Some(Value::new(unseal(result.into())))
}

#[inline]
pub fn with_terms<T>(operands: &[Value], work: impl FnOnce(&[TermRef<'_>]) -> T) -> T {
    match operands {
        [only] => work(&[only.lend().get()]),
        [first, second] => work(&[first.lend().get(), second.lend().get()]),
        _ => {
            let lent = SmallVec::<[_; 4]>::from_iter(operands.iter().map(Value::lend));
            work(&SmallVec::<[_; 4]>::from_iter(lent.iter().map(|term| term.get())))
        }
    }
}

/// The functions that need no text for an integer.
fn of_integer(function: &Function, operand: &Value) -> Option<Value> {
    let integer = operand.integer()?;
    match function {
        Function::Abs => Some(Number::Integer(integer.checked_abs()?).into()),
        Function::Ceil | Function::Floor | Function::Round => Some(operand.clone()),
        _ => None,
    }
}

/// Has the evaluator compute one call, which needs no plan.
fn by_evaluator(function: &Function, operands: &[TermRef<'_>]) -> Option<Value> {
    let variables =
        Vec::from_iter((0..operands.len()).map(|at| Variable::new_unchecked(at.to_string())));
    let call = Expression::FunctionCall(
        function.clone(),
        variables.iter().cloned().map(Into::into).collect(),
    );
    let takes_values = function::takes_values(function);
    let terms = operands
        .iter()
        .map(|term| if takes_values { term.into_owned() } else { seal(term.into_owned()) });
    EVALUATOR
        .evaluate_expression(&call, variables.iter().zip(terms))
        .map(|term| Value::new(unseal(term)))
}

fn language(literal: LiteralRef<'_>) -> impl PartialEq {
    (literal.language(), literal.direction())
}

/// A string, and the text of another that has no language or the same.
fn compatible<'t>(text: TermRef<'t>, part: TermRef<'t>) -> Option<(LiteralRef<'t>, &'t str)> {
    let (text, part) = string(text).zip(string(part))?;
    (part.language().is_none() || language(text) == language(part)).then(|| (text, part.value()))
}

/// A string with the language of another.
fn like(model: LiteralRef<'_>, text: &str) -> Value {
    match model.language() {
        None => text.into(),
        Some(_) => Value::new(with_language_of(model, text.to_owned())),
    }
}

fn concat(terms: &[TermRef<'_>]) -> Option<Value> {
    let parts: SmallVec<[_; 4]> = terms.iter().map(|term| string(*term)).collect::<Option<_>>()?;
    let text = String::from_iter(parts.iter().map(|part| part.value()));
    Some(match parts.first() {
        Some(first) if parts.iter().all(|part| language(*part) == language(*first)) => {
            like(*first, &text)
        }
        _ => Value::new(Literal::from(text)),
    })
}

fn iri(term: TermRef<'_>, base: Option<&Iri<String>>) -> Option<Term> {
    if term.is_named_node() {
        return Some(term.into());
    }
    let text = simple_string(term)?;
    let resolved = || Some(NamedNode::from(base?.resolve(text).ok()?));
    lexical::iri(text).ok().or_else(resolved).map(Term::from)
}
