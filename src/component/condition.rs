use super::{Cause, Config, Expr, PropertySpec, Result, Setting};
use crate::expression::{self, Expression, ResultType};
use crate::flowfile::Text;

/// One expression, with no text around it, that gives true or false.
pub struct Condition(Expression);

impl Condition {
    pub fn parse(text: &str, config: &Config) -> Result<Self, Cause> {
        let expression = Expression::parse(text, config.bindings())?;
        let problem = match expression.result_type() {
            Some(ResultType::Boolean) => return Ok(Self(expression)),
            Some(other) => format!("the condition gives a {other:?}, not true or false"),
            None => "a condition is one ${...}, with no text or space around it".to_owned(),
        };
        Err(Cause::invalid(problem, "write it like ${size:gt(10)} or ${flag:equals('true')}"))
    }

    pub fn holds<'a>(&self, context: impl Into<expression::Context<'a>>) -> Result<bool> {
        Ok(self.0.evaluate(context)? == "true")
    }
}

impl Setting for Condition {
    fn describe(property: &mut PropertySpec) {
        Expr::<Text>::describe(property);
    }

    fn compile(text: &str, _: &PropertySpec, config: &Config) -> Result<Self, Cause> {
        Self::parse(text, config)
    }
}
