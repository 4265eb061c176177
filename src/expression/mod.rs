//! NiFi's Expression Language: parsed once, evaluated many times.

mod call;
mod clock;
mod context;
mod error;
mod functions;
mod lexer;
mod node;
mod parameters;
mod parser;
mod scan;
mod selection;
#[cfg(test)]
mod tests;
mod value;

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

pub use clock::PinnedTime;
pub use context::Context;
use context::Scope;
pub use error::{EvalError, ParseError};
use parameters::Reach;
pub use parameters::{Bindings, Parameter, parameter_references};
use parser::{Parser, Part};

use crate::flowfile::Text;

/// How deep `${}` may lie within `${}`.
const MAX_NESTING: usize = 100;
/// The most bytes in a result, and in each text on the way to it.
const MAX_RESULT_SIZE: usize = 256 << 20;

type Result<T, E = EvalError> = std::result::Result<T, E>;

/// The type that an expression has before it is turned into text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultType {
    String,
    Boolean,
    WholeNumber,
    Decimal,
    /// Whole or decimal, as the operands turn out.
    Number,
    Date,
    Instant,
}

/// A property's whole value: text with any number of `${}` in it.
#[derive(Clone)]
pub struct Expression(Arc<Parsed>);

struct Parsed {
    parts: Vec<Part>,
    /// The group's variables, for the names that are computed.
    bindings: Bindings,
    /// The text as it was written, so without the values of its parameters.
    source: Text,
    sensitive: bool,
}

impl Expression {
    pub fn parse(text: &str, bindings: &Bindings) -> Result<Self, ParseError> {
        let (replaced, sensitive) = bindings.replace(text, Reach::OutsideExpressions)?;
        let parts = Parser { bindings, depth: 0, is_data: false }.property(&replaced);
        let parts = parts.map_err(|error| if sensitive { ParseError::Sensitive } else { error })?;
        let bindings = Bindings { variables: bindings.variables.clone(), ..Bindings::default() };
        Ok(Self(Arc::new(Parsed { parts, bindings, source: text.into(), sensitive })))
    }

    /// The value, if the text holds no `${}`.
    pub fn constant(&self) -> Option<&str> {
        match self.0.parts.as_slice() {
            [Part::Literal(literal)] => Some(literal),
            _ => None,
        }
    }

    /// The type of the one `${}` that is the whole text; `None` if there are none, several, or text around it.
    pub fn result_type(&self) -> Option<ResultType> {
        match self.0.parts.as_slice() {
            [Part::Expression(node)] => Some(node.result_type()),
            _ => None,
        }
    }

    /// The value for a `&FlowFile`, for bare `&Attributes` (which have no `fileSize`) or for a [`Context`].
    /// A null result is empty.
    #[inline]
    pub fn evaluate<'a>(&self, context: impl Into<Context<'a>>) -> Result<Text> {
        self.evaluate_in(&context.into())
    }

    fn evaluate_in(&self, context: &Context) -> Result<Text> {
        let scope = Scope { context, bindings: &self.0.bindings, depth: 0, evaluations: &Cell::new(0), repeats: 1 };
        match node::concatenate(&self.0.parts, &scope, context.decorator) {
            Ok(text) => Ok(text.unwrap_or_default()),
            Err(_) if self.0.sensitive => Err(EvalError::new("a value that holds a sensitive parameter failed")),
            Err(error) => Err(error),
        }
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Expression").field(&self.0.source).finish()
    }
}
