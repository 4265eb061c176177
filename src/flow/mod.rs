//! Flow definitions: reading them, giving their parameters values, and validating them into a graph that can run.

pub mod bindings;
pub mod definition;
mod parameters;

pub use definition::{Definition, Unreadable};
pub use parameters::{Parameters, ParametersError};
