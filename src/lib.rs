//! Headrace's engine. The crate is internal: its users are the `headrace` Python package and command.
//!
//! Each group of modules uses only the groups below it; `docs/architecture.md` has the picture.

#[cfg(feature = "python")]
pub mod python;

pub mod cli;

pub mod server;

pub mod cluster;
pub mod launch;

pub mod engine;

pub mod flow;

pub mod processors;
pub mod services;

pub mod component;
pub mod prelude;

pub mod compression;
pub mod entropy;
pub mod expression;
pub mod flowfile;
pub mod java;
pub mod json;
pub mod net;
pub mod record;
pub mod scratch;
pub mod site_to_site;
pub mod sql;
pub mod xml;

/// Threads that work on FlowFiles have the stack of a main thread, which the limits on nesting are set for.
const STACK_SIZE: usize = 8 << 20;
