//! The runners.

mod harness;
mod step;

pub use harness::{Harness, ServiceSetup};
