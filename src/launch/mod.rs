//! Runs stateless flows where NiFi's stateless runtime does: from a Registry, in OpenWhisk and on YARN.
//!
//! | File | Knows |
//! |---|---|
//! | `config`, `keys`, `ssl` | the JSON that describes a launch |
//! | `launched` | a flow that is ready to run, with what reports on it |
//! | `warm` | how to run one transaction after another without stopping the processors |
//! | `reports`, `events`, `outlet` | logs, metrics and provenance, and their way to other flows |
//! | `openwhisk`, `yarn` | those systems' protocols |

mod config;
mod events;
mod keys;
mod launched;
pub mod openwhisk;
mod outlet;
mod reports;
mod ssl;
mod warm;
pub mod yarn;

use std::time::Duration;

pub use config::{Destination, Launch};
pub use launched::Launched;
pub use reports::Reports;

pub use crate::flow::origin::{Error, Result};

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
