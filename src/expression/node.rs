//! A parsed expression, and its evaluation.

use super::call::Call;
use super::context::{Attribute, Scope};
use super::parser::Part;
use super::selection::Selection;
use super::value::{Builder, Value};
use super::{Result, ResultType};
use crate::flowfile::Text;

pub enum Node {
    Constant(Value),
    Attribute(Attribute),
    /// The attribute whose name is computed.
    Indirect(Box<Node>),
    /// A string with expressions in it.
    Text(Vec<Part>),
    /// Several values. It is only ever the subject of a chain.
    Selection(Selection),
    Chain(Box<Chain>),
}

/// A subject and the functions that it passes through.
pub struct Chain {
    pub subject: Node,
    pub calls: Vec<Call>,
}

impl Node {
    pub fn result_type(&self) -> ResultType {
        match self {
            Self::Constant(Value::Boolean(_)) => ResultType::Boolean,
            Self::Constant(Value::Whole(_)) => ResultType::WholeNumber,
            Self::Constant(Value::Decimal(_)) => ResultType::Decimal,
            Self::Chain(chain) => chain.calls.last().map_or(ResultType::String, |call| call.function.result),
            _ => ResultType::String,
        }
    }

    pub fn evaluate(&self, scope: &Scope) -> Result<Value> {
        Ok(match self {
            Self::Constant(value) => value.clone(),
            Self::Attribute(attribute) => attribute.read(scope).into(),
            Self::Indirect(name) => name.evaluate(scope)?.text().and_then(|name| scope.look_up(&name)).into(),
            Self::Text(parts) => concatenate(parts, scope, None)?.into(),
            Self::Selection(_) => Value::Null,
            Self::Chain(chain) => {
                let mut value = match &chain.subject {
                    Self::Attribute(attribute) => attribute.read(scope).into(),
                    Self::Selection(selection) => return selection.evaluate(&chain.calls, scope),
                    subject => subject.evaluate(scope)?,
                };
                for call in &chain.calls {
                    value = call.apply(value, scope)?;
                }
                value
            }
        })
    }
}

/// The parts as one text, which is null only if a lone expression is.
pub fn concatenate(parts: &[Part], scope: &Scope, decorator: Option<&dyn Fn(Text) -> Text>) -> Result<Option<Text>> {
    let evaluate = |node: &Node| {
        let text = node.evaluate(scope)?.text();
        Ok(match (text, decorator) {
            (Some(text), Some(decorate)) => Some(decorate(text)),
            (text, _) => text,
        })
    };
    match parts {
        [Part::Literal(literal)] => Ok(Some(literal.clone())),
        [Part::Expression(node)] => evaluate(node),
        _ => {
            let mut text = Builder::default();
            for part in parts {
                match part {
                    Part::Literal(literal) => text.push(literal)?,
                    Part::Expression(node) => text.push(evaluate(node)?.as_deref().unwrap_or_default())?,
                }
            }
            Ok(Some(text.finish()))
        }
    }
}
