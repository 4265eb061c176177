//! Flows that run inside one session of another flow, and commit with it.
//!
//! | File | Knows |
//! |---|---|
//! | `inner` | how to run one transaction after another, and leave each commit to the session around it |
//! | `execute_stateless`, `dataflow` | the processor, and where its flow is kept |
//! | `enclosure` | a process group that works as one unit |
//!
//! These are processors that need a runner, so the catalog and the compiler both reach up to this module.

mod dataflow;
mod enclosure;
mod execute_stateless;
mod inner;

pub use enclosure::{Enclosure, forget_way_in, mark_way_in};

use crate::component::ProcessorType;

pub const TYPES: &[ProcessorType] = &[execute_stateless::ExecuteStateless::TYPE];
