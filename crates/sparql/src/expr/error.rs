//! Says why an expression raises an error, which in SPARQL has no message.

use super::compiled::{CompiledExpr, Context};
use super::{Bindings, Expr};
use crate::term::{Miss, Time};

impl Expr {
    /// Why [`Self::test`] gives [`Miss::ExpressionError`], if it does.
    #[cold]
    pub fn error(&self, now: Time, lookup: &impl Bindings) -> Option<String> {
        if self.test(now, lookup) != Err(Miss::ExpressionError) {
            return None;
        }
        let context = Context { bindings: lookup, now, base: self.3.as_deref() };
        Some(match &self.1 {
            Some(compiled) => compiled.why_no_truth(&context),
            None => "it uses a function that is not known".into(),
        })
    }
}

impl CompiledExpr {
    fn why_no_truth(&self, context: &Context<'_, impl Bindings>) -> String {
        match self.value(context) {
            Some(_) => format!("{} is neither true nor false", self.quote(context)),
            None => self.why_no_value(context),
        }
    }

    /// Names the innermost part that has no value.
    fn why_no_value(&self, context: &Context<'_, impl Bindings>) -> String {
        let of_operands = |operands: &[&Self], problem: &str| match operands
            .iter()
            .find(|operand| operand.value(context).is_none())
        {
            Some(failed) => failed.why_no_value(context),
            None => {
                let quoted = operands.iter().map(|operand| operand.quote(context));
                format!("{problem} {}", Vec::from_iter(quoted).join(" and "))
            }
        };
        match self {
            Self::Field(name) => format!("?{name} has no value"),
            Self::Not(inner) => inner.why_no_truth(context),
            Self::Logical(_, operands) => {
                operands[usize::from(operands[0].truth(context).is_some())].why_no_truth(context)
            }
            Self::If(parts) => match parts[0].truth(context) {
                Some(holds) => parts[if holds { 1 } else { 2 }].why_no_value(context),
                None => parts[0].why_no_truth(context),
            },
            Self::CompareField(name, _, constant) => {
                let operands = [&Self::Field(name.clone()), &Self::Constant(constant.clone())];
                of_operands(&operands, "it cannot compare")
            }
            Self::Compare(_, operands) | Self::SameTerm(operands) => {
                of_operands(&operands.each_ref(), "it cannot compare")
            }
            Self::In(wanted, members) => {
                let operands = Vec::from_iter([&**wanted].into_iter().chain(members));
                of_operands(&operands, "it cannot compare")
            }
            Self::Arithmetic(operator, operands) => {
                of_operands(&operands.each_ref(), &format!("{} does not take", operator.sign()))
            }
            Self::Sign(sign, operand) => of_operands(&[operand], &format!("{sign} does not take")),
            Self::Test(function, operands) | Self::Call(function, operands) => {
                of_operands(&Vec::from_iter(operands), &format!("{function} does not take"))
            }
            Self::Coalesce(_) => "no argument of COALESCE has a value".into(),
            Self::Constant(_) | Self::Bound(_) | Self::Now => "it has no value".into(),
        }
    }

    /// Its value as Turtle has it, after the name if it is a field.
    fn quote(&self, context: &Context<'_, impl Bindings>) -> String {
        let value = self.value(context).map(|value| value.quoted()).unwrap_or_default();
        match self {
            Self::Field(name) => format!("?{name} = {value}"),
            _ => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Fields;

    #[test]
    fn an_error_names_the_innermost_part_and_its_values() {
        let fields = Fields::from_iter([("n".into(), 7.into()), ("text".into(), "7".into())]);
        for (expression, expected) in [
            ("?n > 5", None),
            ("?n > 9", None),
            ("?gone > 5", Some("?gone has no value")),
            ("?n > 5 && ?text > 5", Some(r#"it cannot compare ?text = "7" and 5"#)),
            ("!(?n / 0 > 1)", Some("/ does not take ?n = 7 and 0")),
            ("STRLEN(?n) = 1", Some("STRLEN does not take ?n = 7")),
            ("IF(?n > 5, <urn:a>, true)", Some("<urn:a> is neither true nor false")),
        ] {
            let error = Expr::from(crate::expr::tests::parse(expression)).error(Time(0), &fields);
            assert_eq!(error.as_deref(), expected, "{expression}");
        }
    }
}
