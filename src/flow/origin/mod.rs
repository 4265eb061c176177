//! Where a flow and its nested groups are kept: a file, a URL, a NiFi Registry or a Git repository.

mod git;
mod registry;
mod source;

use std::fmt::Display;

pub use git::GitFile;
pub use registry::{Coordinates, Registry, remove_state};
use serde_json::Value;
pub use source::Source;

use crate::component::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a flow cannot be had, or launched. No message holds a sensitive value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The configuration is wrong, so trying again cannot help.
    #[error("{0}")]
    Configuration(String),
    /// The Registry answered that it lacks what was asked for.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Failed(String),
    #[error("the flow is not valid: {}", one_line(.0))]
    Invalid(Vec<Problem>),
}

impl Error {
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Invalid(vec![problem])
    }
}

fn one_line(problems: &[Problem]) -> String {
    problems.iter().map(|problem| problem.to_string().replace("\n  ", "; ")).collect::<Vec<_>>().join(". ")
}

/// What another system said, cut to fit a line of a message.
pub fn excerpt(answer: &str) -> String {
    let line = answer.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().filter(|character| !character.is_control()).take(300).collect()
}

/// A string, or a number or a boolean written in its place.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}
