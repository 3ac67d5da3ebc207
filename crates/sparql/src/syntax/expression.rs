//! Expressions, with their functions and aggregates.

use std::ops::RangeInclusive;

use spargebra::algebra::{AggregateExpression, AggregateFunction, Expression, Function};

use super::term::{self, LiteralUse};
use super::{Reader, Result};
use crate::algebra::fresh_variable;

type Binary = fn(Box<Expression>, Box<Expression>) -> Expression;

/// The longer signs come first.
const COMPARISONS: [(&str, Binary); 6] = [
    ("=", Expression::Equal),
    ("!=", |a, b| Expression::Not(Expression::Equal(a, b).into())),
    ("<=", Expression::LessOrEqual),
    (">=", Expression::GreaterOrEqual),
    ("<", Expression::Less),
    (">", Expression::Greater),
];

/// What a keyword that stands before brackets calls.
enum BuiltIn {
    /// A function, and how many arguments it may have.
    Function(Function, RangeInclusive<usize>),
    Aggregate(AggregateFunction),
    Bound,
    Coalesce,
    If,
    SameTerm,
}

impl Reader<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.chain(&[("||", Expression::Or)], |reader| {
            reader.chain(&[("&&", Expression::And)], Self::comparison)
        })
    }

    /// Reads operands with operators of one precedence between them, which bind from the left.
    fn chain(
        &mut self,
        operators: &[(&str, Binary)],
        operand: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let mut left = operand(self)?;
        while let Some(operator) = self.operator(operators)? {
            left = operator(left.into(), operand(self)?.into());
        }
        Ok(left)
    }

    fn operator(&mut self, operators: &[(&str, Binary)]) -> Result<Option<Binary>> {
        for (sign, operator) in operators {
            if self.cursor.eat(sign)? {
                return Ok(Some(*operator));
            }
        }
        Ok(None)
    }

    fn comparison(&mut self) -> Result<Expression> {
        let left = self.sum()?;
        if let Some(operator) = self.operator(&COMPARISONS)? {
            Ok(operator(left.into(), self.sum()?.into()))
        } else if self.keyword("IN")? {
            Ok(Expression::In(left.into(), self.arguments()?))
        } else if self.keyword("NOT")? {
            self.expect_keyword("IN")?;
            Ok(Expression::Not(Expression::In(left.into(), self.arguments()?).into()))
        } else {
            Ok(left)
        }
    }

    fn sum(&mut self) -> Result<Expression> {
        self.chain(&[("+", Expression::Add), ("-", Expression::Subtract)], |reader| {
            reader.chain(&[("*", Expression::Multiply), ("/", Expression::Divide)], Self::unary)
        })
    }

    fn unary(&mut self) -> Result<Expression> {
        if term::number(self.cursor.rest()).is_some() {
            self.primary()
        } else if self.cursor.sees("!") {
            // It is counted as a bracket, since the operand may start with another.
            self.cursor.open("!")?;
            let operand = self.unary()?;
            self.cursor.leave();
            Ok(Expression::Not(operand.into()))
        } else if self.cursor.eat("+")? {
            Ok(Expression::UnaryPlus(self.primary()?.into()))
        } else if self.cursor.eat("-")? {
            Ok(Expression::UnaryMinus(self.primary()?.into()))
        } else {
            self.primary()
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.cursor.sees("<<(") {
            return self.triple_term_expression();
        }
        if let Some(variable) = self.try_variable()? {
            return Ok(variable.into());
        }
        if let Some(iri) = self.try_iri()? {
            return if self.cursor.sees("(") { self.custom_call(iri) } else { Ok(iri.into()) };
        }
        if let Some(literal) = self.try_literal(LiteralUse::Evaluated)? {
            return Ok(literal.into());
        }
        self.try_constraint()?.ok_or_else(|| self.missing_expression("an expression"))
    }

    pub(super) fn bracketed(&mut self) -> Result<Expression> {
        self.cursor.open("(")?;
        let expression = self.expression()?;
        self.cursor.close(")", "an operator or ")?;
        Ok(expression)
    }

    pub(super) fn constraint(&mut self) -> Result<Expression> {
        let constraint = self.try_constraint()?;
        constraint.ok_or_else(|| self.missing_expression("`(` or a call of a function"))
    }

    fn missing_expression(&self, wanted: &str) -> super::SyntaxError {
        let name = self.function_name();
        if !name.is_empty() && self.cursor.rest()[name.len()..].trim_start().starts_with('(') {
            return self.cursor.error(self.cursor.offset(), format!("{name} is no function"));
        }
        self.cursor.expected(wanted)
    }

    fn function_name(&self) -> &str {
        let rest = self.cursor.rest();
        &rest[..rest.bytes().take_while(|c| c.is_ascii_alphanumeric() || *c == b'_').count()]
    }

    /// An expression in brackets or a call, if one comes next.
    pub(super) fn try_constraint(&mut self) -> Result<Option<Expression>> {
        if self.cursor.sees("(") {
            return self.bracketed().map(Some);
        }
        if let Some(iri) = self.try_iri()? {
            return self.custom_call(iri).map(Some);
        }
        let is_negated = self.keyword("NOT")?;
        if is_negated || self.sees_keyword("EXISTS") {
            self.expect_keyword("EXISTS")?;
            let exists = Expression::Exists(self.group()?.into());
            return Ok(Some(if is_negated { Expression::Not(exists.into()) } else { exists }));
        }
        let start = self.cursor.offset();
        let name = self.function_name().to_ascii_uppercase();
        let Some(built_in) = built_in(&name) else { return Ok(None) };
        self.cursor.advance(name.len())?;
        let mut arguments = |counts: RangeInclusive<usize>| {
            let arguments = self.arguments()?;
            if counts.contains(&arguments.len()) {
                return Ok(arguments);
            }
            let (least, most) = counts.into_inner();
            let count = if least == most { most.to_string() } else { format!("{least} or {most}") };
            let plural = if most == 1 { "" } else { "s" };
            let cause = format!("{name} takes {count} argument{plural}, not {}", arguments.len());
            Err(self.cursor.error(start, cause))
        };
        Ok(Some(match built_in {
            BuiltIn::Function(function, counts) => {
                Expression::FunctionCall(function, arguments(counts)?)
            }
            BuiltIn::Coalesce => Expression::Coalesce(self.arguments()?),
            BuiltIn::If => {
                let [condition, then, otherwise] = boxed(arguments(3..=3)?);
                Expression::If(condition, then, otherwise)
            }
            BuiltIn::SameTerm => {
                let [a, b] = boxed(arguments(2..=2)?);
                Expression::SameTerm(a, b)
            }
            BuiltIn::Bound => {
                self.cursor.open("(")?;
                let variable = self.variable()?;
                self.cursor.close(")", "")?;
                Expression::Bound(variable)
            }
            BuiltIn::Aggregate(function) => self.aggregate(function, start)?,
        }))
    }

    fn custom_call(&mut self, iri: oxrdf::NamedNode) -> Result<Expression> {
        if self.declared.aggregates.contains(&iri) {
            return self.aggregate(AggregateFunction::Custom(iri), self.cursor.offset());
        }
        Ok(Expression::FunctionCall(Function::Custom(iri), self.arguments()?))
    }

    fn arguments(&mut self) -> Result<Vec<Expression>> {
        self.cursor.open("(")?;
        let mut arguments = Vec::new();
        let mut has_more = !self.cursor.sees(")");
        while has_more {
            arguments.push(self.expression()?);
            has_more = self.cursor.eat(",")?;
        }
        self.cursor.close(")", "an operator, `,` or ")?;
        Ok(arguments)
    }

    /// Reads the brackets of an aggregate, and gives the variable that stands for its result.
    fn aggregate(&mut self, mut name: AggregateFunction, start: usize) -> Result<Expression> {
        let Some(mut aggregates) = self.aggregates.take() else {
            if self.cursor.is_stored() {
                self.aggregates = Some(Vec::new());
                self.aggregate(name, start)?;
                self.aggregates = None;
                // An empty `COALESCE` has no value.
                return Ok(Expression::Coalesce(Vec::new()));
            }
            let cause =
                "an aggregate may stand only in SELECT, HAVING or ORDER BY, and not in another";
            return Err(self.cursor.error(start, cause));
        };
        self.cursor.open("(")?;
        let distinct = self.keyword("DISTINCT")?;
        let aggregate = if name == AggregateFunction::Count && self.cursor.eat("*")? {
            AggregateExpression::CountSolutions { distinct }
        } else {
            let expr = self.expression()?;
            if let AggregateFunction::GroupConcat { separator } = &mut name
                && self.cursor.eat(";")?
            {
                self.expect_keyword("SEPARATOR")?;
                if !self.cursor.eat("=")? {
                    return Err(self.cursor.expected("`=`"));
                }
                *separator = Some(self.string()?);
            }
            AggregateExpression::FunctionCall { name, expr, distinct }
        };
        self.cursor.close(")", "an operator or ")?;
        let known = aggregates.iter().position(|(_, earlier)| *earlier == aggregate);
        let position = known.unwrap_or_else(|| {
            aggregates.push((fresh_variable(), aggregate));
            aggregates.len() - 1
        });
        let variable = aggregates[position].0.clone();
        self.aggregates = Some(aggregates);
        Ok(variable.into())
    }
}

fn boxed<const N: usize>(arguments: Vec<Expression>) -> [Box<Expression>; N] {
    let arguments: [Expression; N] = arguments.try_into().expect("the arguments were counted");
    arguments.map(Box::new)
}

fn built_in(name: &str) -> Option<BuiltIn> {
    use Function as F;
    let fixed = |function, count| BuiltIn::Function(function, count..=count);
    Some(match name {
        "BOUND" => BuiltIn::Bound,
        "COALESCE" => BuiltIn::Coalesce,
        "IF" => BuiltIn::If,
        "SAMETERM" => BuiltIn::SameTerm,
        "COUNT" => BuiltIn::Aggregate(AggregateFunction::Count),
        "SUM" => BuiltIn::Aggregate(AggregateFunction::Sum),
        "MIN" => BuiltIn::Aggregate(AggregateFunction::Min),
        "MAX" => BuiltIn::Aggregate(AggregateFunction::Max),
        "AVG" => BuiltIn::Aggregate(AggregateFunction::Avg),
        "SAMPLE" => BuiltIn::Aggregate(AggregateFunction::Sample),
        "GROUP_CONCAT" => BuiltIn::Aggregate(AggregateFunction::GroupConcat { separator: None }),
        "BNODE" => BuiltIn::Function(F::BNode, 0..=1),
        "CONCAT" => BuiltIn::Function(F::Concat, 0..=usize::MAX),
        "REGEX" => BuiltIn::Function(F::Regex, 2..=3),
        "REPLACE" => BuiltIn::Function(F::Replace, 3..=4),
        "SUBSTR" => BuiltIn::Function(F::SubStr, 2..=3),
        "NOW" => fixed(F::Now, 0),
        "RAND" => fixed(F::Rand, 0),
        "STRUUID" => fixed(F::StrUuid, 0),
        "UUID" => fixed(F::Uuid, 0),
        "ABS" => fixed(F::Abs, 1),
        "CEIL" => fixed(F::Ceil, 1),
        "DATATYPE" => fixed(F::Datatype, 1),
        "DAY" => fixed(F::Day, 1),
        "ENCODE_FOR_URI" => fixed(F::EncodeForUri, 1),
        "FLOOR" => fixed(F::Floor, 1),
        "HASLANG" => fixed(F::HasLang, 1),
        "HASLANGDIR" => fixed(F::HasLangDir, 1),
        "HOURS" => fixed(F::Hours, 1),
        "IRI" | "URI" => fixed(F::Iri, 1),
        "ISBLANK" => fixed(F::IsBlank, 1),
        "ISIRI" | "ISURI" => fixed(F::IsIri, 1),
        "ISLITERAL" => fixed(F::IsLiteral, 1),
        "ISNUMERIC" => fixed(F::IsNumeric, 1),
        "ISTRIPLE" => fixed(F::IsTriple, 1),
        "LANG" => fixed(F::Lang, 1),
        "LANGDIR" => fixed(F::LangDir, 1),
        "LCASE" => fixed(F::LCase, 1),
        "MD5" => fixed(F::Md5, 1),
        "MINUTES" => fixed(F::Minutes, 1),
        "MONTH" => fixed(F::Month, 1),
        "OBJECT" => fixed(F::Object, 1),
        "PREDICATE" => fixed(F::Predicate, 1),
        "ROUND" => fixed(F::Round, 1),
        "SECONDS" => fixed(F::Seconds, 1),
        "SHA1" => fixed(F::Sha1, 1),
        "SHA256" => fixed(F::Sha256, 1),
        "SHA384" => fixed(F::Sha384, 1),
        "SHA512" => fixed(F::Sha512, 1),
        "STR" => fixed(F::Str, 1),
        "STRLEN" => fixed(F::StrLen, 1),
        "SUBJECT" => fixed(F::Subject, 1),
        "TIMEZONE" => fixed(F::Timezone, 1),
        "TZ" => fixed(F::Tz, 1),
        "UCASE" => fixed(F::UCase, 1),
        "YEAR" => fixed(F::Year, 1),
        "ADJUST" => fixed(F::Adjust, 2),
        "CONTAINS" => fixed(F::Contains, 2),
        "LANGMATCHES" => fixed(F::LangMatches, 2),
        "STRAFTER" => fixed(F::StrAfter, 2),
        "STRBEFORE" => fixed(F::StrBefore, 2),
        "STRDT" => fixed(F::StrDt, 2),
        "STRENDS" => fixed(F::StrEnds, 2),
        "STRLANG" => fixed(F::StrLang, 2),
        "STRSTARTS" => fixed(F::StrStarts, 2),
        "STRLANGDIR" => fixed(F::StrLangDir, 3),
        "TRIPLE" => fixed(F::Triple, 3),
        _ => return None,
    })
}
