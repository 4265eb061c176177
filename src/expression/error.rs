//! Why a property's value cannot be parsed or evaluated.

use std::fmt;

use super::{MAX_NESTING, ResultType};

/// A column counts characters from 1, in the value with its parameters replaced.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ParseError {
    #[error("there is no parameter {name:?}")]
    UnknownParameter { name: String },
    #[error("parameter {name:?} has no value")]
    UnsetParameter { name: String },
    #[error("expected {expected} at column {column}, found {found}")]
    Syntax { expected: &'static str, found: String, column: usize },
    #[error("unknown function {name:?} at column {column}")]
    UnknownFunction { name: String, column: usize, similar: Option<&'static str> },
    #[error("{name:?} at column {column} cannot stand bare as an attribute's name")]
    ReservedName { name: String, column: usize },
    #[error("{function} at column {column} {}", if *.needs_subject { "needs a subject" } else { "takes no subject" })]
    Misplaced { function: &'static str, column: usize, needs_subject: bool },
    #[error("{function} at column {column} takes {expected}, not {given}")]
    ArgumentCount { function: &'static str, column: usize, expected: String, given: usize },
    #[error("{function} at column {column} cannot work on a value of type {found:?}")]
    WrongType { function: &'static str, column: usize, found: ResultType },
    #[error("{function} at column {column}: {cause}")]
    BadArgument { function: &'static str, column: usize, cause: String },
    #[error("{function} at column {column} selects several values, and nothing makes one result of them")]
    Unreduced { function: &'static str, column: usize },
    #[error("{function} at column {column} follows join or count")]
    AfterReduction { function: &'static str, column: usize },
    #[error("expressions are nested more than {MAX_NESTING} deep at column {column}")]
    TooDeep { column: usize },
    #[error("{what} at column {column} is not supported")]
    Unsupported { what: String, column: usize },
    #[error("the value, which holds a sensitive parameter, is not a valid expression")]
    Sensitive,
}

impl ParseError {
    /// Whether NiFi would accept the value.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, Self::Unsupported { .. } | Self::TooDeep { .. })
    }

    pub fn remedy(&self) -> String {
        match self {
            Self::UnknownParameter { name } | Self::UnsetParameter { name } => format!("give {name:?} a value"),
            Self::Syntax { .. } => "write it as ${subject:function('argument')}, or write $${ for a plain ${".into(),
            Self::UnknownFunction { similar: Some(name), .. } => format!("did you mean {name:?}?"),
            Self::UnknownFunction { .. } => "use a function of NiFi's Expression Language".into(),
            Self::ReservedName { name, .. } => format!("put it in quotes, as in ${{'{name}'}}"),
            Self::Misplaced { function, needs_subject: true, .. } => format!("write ${{attribute:{function}(...)}}"),
            Self::Misplaced { function, .. } => format!("start an expression with it: ${{{function}(...)}}"),
            Self::ArgumentCount { expected, .. } => format!("give it {expected}"),
            Self::WrongType { .. } => "convert the value first, with toString(), toNumber() or toInstant()".into(),
            Self::BadArgument { .. } => "correct the argument".into(),
            Self::Unreduced { function, .. } if function.starts_with("any") => "end with a condition".into(),
            Self::Unreduced { .. } => "end with a condition, join or count".into(),
            Self::AfterReduction { function, .. } => format!("write ${{literal(${{...}}):{function}(...)}}"),
            Self::TooDeep { .. } => "compute a part of it in an attribute of its own".into(),
            Self::Unsupported { .. } => "rewrite the expression without it".into(),
            Self::Sensitive => "in the parameter's value, write $${ for a plain ${".into(),
        }
    }
}

/// It is boxed, so that results stay small on the path that does not fail.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct EvalError(Box<Fault>);

#[derive(Debug, Clone)]
struct Fault {
    cause: String,
    place: Option<(&'static str, usize)>,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some((function, column)) = self.place {
            write!(formatter, "{function} at column {column}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}

impl EvalError {
    /// The function that failed, if one did.
    pub fn function(&self) -> Option<&'static str> {
        self.0.place.map(|(function, _)| function)
    }

    #[cold]
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Fault { cause: cause.to_string(), place: None }))
    }

    /// For a value that is not what it should be.
    #[cold]
    pub(super) fn expected(what: &str, value: &str) -> Self {
        Self::new(format_args!("{} is not {what}", excerpt(value)))
    }

    /// Names the function that failed, unless one inside it is named already.
    #[cold]
    pub(super) fn at(mut self, function: &'static str, column: usize) -> Self {
        self.0.place.get_or_insert((function, column));
        self
    }
}

/// The start of a value, in quotes.
pub(super) fn excerpt(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}
