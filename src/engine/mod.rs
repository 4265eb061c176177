//! The runners.

pub mod durable;
mod harness;
pub mod nested;
mod retry;
pub mod stateless;
mod step;

pub use harness::Harness;
