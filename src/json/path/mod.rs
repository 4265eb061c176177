//! JSONPath in the dialect of Jayway's library, which is older than RFC 9535 and differs from it.

mod compile;
mod filter;
mod function;
mod set;
mod update;
mod walk;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

pub use compile::PathSyntaxError;
pub use set::PathSet;
use smol_str::SmolStr;

use super::Value;

/// A compiled JSONPath expression.
#[derive(Debug, Clone)]
pub struct JsonPath {
    source: SmolStr,
    path: Path,
}

/// Why a path has no result on a document.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum PathError {
    /// Jayway's `PathNotFoundException`, which NiFi treats as "no match" rather than as an error.
    #[error("the path matches nothing")]
    NotFound,
    /// The path asks for something that makes no sense here. Inside a filter, this only rejects the item.
    #[error("{0}")]
    Inapplicable(String),
    #[error("{0}")]
    Failed(String),
    #[error("the path takes steps or finds values out of all proportion to the document")]
    Excessive,
}

impl PathError {
    /// For where NiFi overlooks a path's errors: it has no limit to overlook.
    pub fn unless_excessive<T>(outcome: Result<T, Self>) -> Result<Result<T, Self>, Self> {
        if let Err(Self::Excessive) = outcome { Err(Self::Excessive) } else { Ok(outcome) }
    }
}

impl JsonPath {
    pub fn compile(source: &str) -> Result<Self, PathSyntaxError> {
        Ok(Self { source: source.into(), path: compile::path(source)? })
    }

    /// Whether the path names one place. Any other path yields an array of all that it matches.
    pub fn is_definite(&self) -> bool {
        self.path.definite
    }

    /// The value that a definite path names, or the array, perhaps empty, of all that another path matches.
    pub fn read<'a>(&self, document: &'a Value) -> Result<Cow<'a, Value>, PathError> {
        let found = walk::Scope::new(document, &walk::Effort::default()).read(&self.path, document)?;
        // Jayway returns `keys()` as a Java set, which NiFi takes for a scalar and prints as `[a, b]`.
        let is_keys = matches!(self.path.steps.last(), Some(Step::Call(call)) if call.name == "keys");
        Ok(match is_keys && self.is_definite() && !found.is_null() {
            true => Cow::Owned(Value::String(found.to_java_string())),
            false => found,
        })
    }
}

impl FromStr for JsonPath {
    type Err = PathSyntaxError;

    fn from_str(source: &str) -> Result<Self, Self::Err> {
        Self::compile(source)
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}

#[derive(Debug, Clone)]
struct Path {
    /// Starts at the document (`$`) rather than at the item being filtered (`@`).
    absolute: bool,
    definite: bool,
    steps: Vec<Step>,
}

impl Path {
    fn new(absolute: bool, steps: Vec<Step>) -> Self {
        let definite = steps.iter().enumerate().all(|(index, step)| step.is_definite(index + 1 == steps.len()));
        Self { absolute, definite, steps }
    }
}

#[derive(Debug, Clone)]
enum Step {
    /// `.a` or `['a','b']`. Several names at the end of a path make one object of those members.
    Names(Vec<SmolStr>),
    Indexes(Vec<i64>),
    Slice(Option<i64>, Option<i64>),
    Wildcard,
    /// `..`: the next step applies at every depth.
    Scan,
    Filter(filter::Filter),
    Call(function::Call),
}

impl Step {
    fn is_definite(&self, last: bool) -> bool {
        match self {
            Self::Names(names) => last || names.len() == 1,
            Self::Indexes(indexes) => indexes.len() == 1,
            Self::Call(_) => true,
            Self::Slice(..) | Self::Wildcard | Self::Scan | Self::Filter(_) => false,
        }
    }
}
