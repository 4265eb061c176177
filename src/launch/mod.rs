//! Runs stateless flows where NiFi's stateless runtime does: from a Registry, in OpenWhisk and on YARN.
//!
//! | File | Knows |
//! |---|---|
//! | `config` | the JSON that describes a launch |
//! | `source`, `registry`, `git` | where a flow and its nested groups are kept |
//! | `launched` | a flow that is ready to run, with what reports on it |
//! | `warm` | how to run one transaction after another without stopping the processors |
//! | `reports`, `events`, `outlet` | logs, metrics and provenance, and their way to other flows |
//! | `openwhisk`, `yarn` | those systems' protocols |

mod config;
mod events;
mod git;
mod launched;
pub mod openwhisk;
mod outlet;
mod registry;
mod reports;
mod source;
mod warm;
pub mod yarn;

use std::fmt::Display;
use std::time::Duration;

pub use config::{Destination, Launch};
pub use launched::Launched;
pub use registry::{Coordinates, Registry, remove_state};
pub use reports::Reports;
pub use source::Source;

use crate::component::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a launch failed. No message holds a sensitive value.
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
    fn failed(cause: impl Display) -> Self {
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
fn excerpt(answer: &str) -> String {
    let line = answer.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().filter(|character| !character.is_control()).take(300).collect()
}

/// Pauses that double, for as long as the failures go on.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    const FIRST: Duration = Duration::from_millis(250);
    pub const LONGEST: Duration = Duration::from_secs(30);

    pub fn next_pause(&mut self) -> Duration {
        self.failures = self.failures.saturating_add(1);
        Self::FIRST.saturating_mul(2_u32.saturating_pow(self.failures - 1)).min(Self::LONGEST)
    }
}
