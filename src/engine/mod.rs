//! The runners.

mod harness;
pub mod stateless;
mod step;

pub use harness::Harness;
