//! NiFi's Expression Language: parsed once, evaluated many times.

mod context;
mod error;
mod parameters;

pub use context::{Context, Lookup};
pub use error::{EvalError, ParseError};
pub use parameters::{Bindings, Parameter, parameter_references};

use crate::flowfile::Text;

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
#[derive(Debug, Clone)]
pub struct Expression(Text);

impl Expression {
    pub fn parse(text: &str, bindings: &Bindings) -> Result<Self, ParseError> {
        let (text, _) = bindings.replace(text, parameters::Reach::OutsideExpressions)?;
        if text.contains("${") {
            return Err(ParseError::Unsupported { what: "Expression Language".to_owned() });
        }
        Ok(Self(text.into()))
    }

    /// The value, if the text holds no `${}`.
    pub fn constant(&self) -> Option<&str> {
        Some(&self.0)
    }

    /// The type of the one `${}` that is the whole text; `None` if there are none, several, or text around it.
    pub fn result_type(&self) -> Option<ResultType> {
        None
    }

    /// The value for a `&FlowFile`, for bare `&Attributes` (which have no `fileSize`) or for a [`Context`].
    /// A null result is empty.
    pub fn evaluate<'a>(&self, _context: impl Into<Context<'a>>) -> Result<Text, EvalError> {
        Ok(self.0.clone())
    }
}
