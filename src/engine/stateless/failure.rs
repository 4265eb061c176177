use std::fmt::{self, Display};
use std::time::Duration;

use super::Input;
use crate::component::{ComponentRef, Context, Error};
use crate::flowfile::{FILENAME, FlowFile};

/// Why a run was rolled back, and what that leaves to do again.
#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    /// How many inputs were committed. They are the first ones.
    pub acknowledged: u64,
    /// The inputs that were taken after those.
    pub unacknowledged: Vec<Input>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("FlowFile {:?} reached the failure port {:?}", .file.get(FILENAME).unwrap_or_default(), .port.label())]
    FailurePort { port: ComponentRef, file: FlowFile },
    /// `cause` is the error's message without the component's secrets.
    #[error("{component}: {cause}")]
    Component { component: ComponentRef, cause: String, error: Error },
    #[error("{0} is disabled, and a FlowFile reached it")]
    Disabled(ComponentRef),
    #[error("{component} still holds {count} FlowFiles, and no more input will come")]
    Stuck { component: ComponentRef, count: usize },
    #[error("the run took longer than its time-out of {0:?}")]
    TimedOut(Duration),
}

impl Fault {
    pub fn of(context: &Context, error: Error) -> Box<Self> {
        let (component, cause) = (context.component().clone(), context.redact(error.to_string()));
        Box::new(Self::Component { component, cause, error })
    }

    pub fn component(&self) -> Option<&ComponentRef> {
        match self {
            Self::FailurePort { port: component, .. }
            | Self::Component { component, .. }
            | Self::Disabled(component)
            | Self::Stuck { component, .. } => Some(component),
            Self::TimedOut(_) => None,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.fault)?;
        let first = self.acknowledged + 1;
        match self.unacknowledged.len() as u64 {
            0 => Ok(()),
            1 => write!(formatter, "\n  input {first} was not acknowledged"),
            count => write!(formatter, "\n  inputs {first} to {} were not acknowledged", self.acknowledged + count),
        }
    }
}
