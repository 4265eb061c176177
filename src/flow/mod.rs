//! Flow definitions: reading them, giving their parameters values, and validating them into a graph that can run.

mod compile;
mod cron;
pub mod definition;
mod graph;
pub mod origin;
mod parameters;

pub use compile::{
    Options, Outline, ProcessorStandIn, Regime, ServiceStandIn, StandIns, Substitute, Wiring, compile, services_alone,
    single,
};
pub use cron::Cron;
pub use definition::{Definition, Unreadable};
pub use graph::*;
pub use parameters::Parameters;
