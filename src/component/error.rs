use std::any::Any;
use std::fmt::Display;
use std::io;
use std::sync::Arc;

use super::Cause;
use crate::expression::EvalError;
use crate::flowfile::Text;
use crate::java::regex;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a running component could not do its work, by whose fault it is. The engine adds which component it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The FlowFile is not what the component can work on.
    #[error("{0}")]
    Data(String),
    /// A property's expression gave, for this FlowFile, no value that the component can use.
    #[error("property {property:?}: {cause}")]
    Property { property: Text, cause: Box<Cause> },
    #[error(transparent)]
    Expression(#[from] EvalError),
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Something outside the engine failed: a server, a command, a worker process.
    #[error("{0}")]
    Outside(String),
    /// A user's own code failed. The exception is the interpreter's object, where that is in this process.
    #[error("{message}")]
    UserCode { message: String, exception: Option<Arc<dyn Any + Send + Sync>> },
    /// The component broke a rule of the session.
    #[error("{0}")]
    Contract(String),
    #[error("the run was cancelled")]
    Cancelled,
}

impl From<regex::Error> for Error {
    fn from(error: regex::Error) -> Self {
        Self::data(error)
    }
}

impl Error {
    /// For `map_err` on a parser's result.
    pub fn data(cause: impl Display) -> Self {
        Self::Data(cause.to_string())
    }

    pub fn outside(cause: impl Display) -> Self {
        Self::Outside(cause.to_string())
    }

    /// For `map_err` on a file operation, whose own error does not say which file it was.
    pub fn at(path: &std::path::Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Io(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}
