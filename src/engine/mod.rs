//! The runners.

pub mod durable;
mod harness;
mod retry;
pub mod stateless;
mod step;

pub use harness::Harness;

/// Threads that run processors have the stack of a main thread, which the limits on nesting are set for.
const STACK_SIZE: usize = 8 << 20;
