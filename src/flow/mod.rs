//! Flow definitions: reading them, giving their parameters values, and validating them into a graph that can run.

mod compile;
pub mod definition;
mod graph;
mod parameters;

pub use compile::{Options, Outline, ProcessorStandIn, ServiceStandIn, StandIns, Substitute, compile, services_alone};
pub use definition::{Definition, Unreadable};
pub use graph::*;
pub use parameters::{Parameters, ParametersError};
