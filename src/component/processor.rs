use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cause, Config, Context, Result, Session};
use crate::flowfile::{IntoText, Text};

/// One configured processor.
///
/// Unless it is pure, one trigger runs at a time and FlowFiles arrive in order; what it remembers between triggers
/// sits behind a `Mutex`. After a failed run it is dropped, with whatever it holds, and configured afresh.
pub trait Processor: Send + Sync {
    /// Checks the properties against each other, and derives what triggers need. It contacts nothing.
    fn prepare(&mut self, _config: &mut Config) -> Result<(), Cause> {
        Ok(())
    }

    /// The relationships, where they depend on the configuration.
    fn relationships(&self, declared: Vec<Relationship>) -> Vec<Relationship> {
        declared
    }

    /// Whether the processor is pure, where that depends on the configuration.
    fn is_pure(&self, declared: bool) -> bool {
        declared
    }

    /// Opens what triggers need. A stopped processor may be started again.
    fn start(&mut self, _context: &Context) -> Result<()> {
        Ok(())
    }

    /// Does one piece of work: most processors take one FlowFile. The engine calls again while input is left.
    fn trigger(&self, session: &mut Session) -> Result<()>;

    fn stop(&mut self, _context: &Context) {}
}

/// A way out of a processor.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Relationship(Text);

impl Relationship {
    pub const fn fixed(name: &'static str) -> Self {
        Self(Text::new_static(name))
    }

    pub fn named(name: impl IntoText) -> Self {
        Self(name.into_text())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl IntoText for &Relationship {
    fn into_text(self) -> Text {
        self.0.clone()
    }
}

impl fmt::Display for Relationship {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
