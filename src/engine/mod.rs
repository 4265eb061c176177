//! The runners.

pub mod durable;
mod harness;
mod retry;
pub mod stateless;
mod step;

pub use harness::Harness;
